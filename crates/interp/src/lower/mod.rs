//! Turning functions into steps.
//!
//! What cannot be lowered becomes a step that fails, so it matters only if the program gets there.

mod arithmetic;
mod calls;
mod constants;
mod control;
mod loops;
mod memory;
mod registers;
mod vectors;

use rustc_hash::FxHashMap;
use sinter_ir::{Body, Flags, Func, Global, Inst, Module, Op, Type, Value};

pub(crate) use self::arithmetic::{Conversion, Number};
pub(crate) use self::calls::Library;
use self::loops::Nest;
pub(crate) use self::registers::Reg;
use crate::code::{Pc, Point, Program, Routine, Slot, Step};
use crate::error::{Result, unsupported};
use crate::lane::Lane;
use crate::memory::Memory;

pub(crate) struct Lowered {
    /// The address of the root.
    pub(crate) address: Lane,
    /// The variables that are new, each with the routine that must fill it before anything else runs.
    pub(crate) initialisers: Vec<(Lane, Routine)>,
}

/// Lowers what `root` mentions, directly or not, unless that has been done before.
pub(crate) fn reachable_from(
    module: &Module,
    program: &mut Program,
    memory: &mut Memory,
    library: Library<'_>,
    root: Global,
) -> Result<Lowered> {
    let mut lowering = Lowering {
        module,
        program,
        memory,
        library,
        pending: Vec::new(),
        routine: Routine::default(),
        source: None,
        registers: FxHashMap::default(),
        phi_inputs: FxHashMap::default(),
        nest: Nest::default(),
        point: Point::default(),
        implied_flags: Flags::empty(),
    };
    let mut lowered = Lowered { address: lowering.address(root)?, initialisers: Vec::new() };
    while let Some((global, address)) = lowering.pending.pop() {
        lowering.routine.entry = lowering.here();
        if let Some((func, body)) = module.as_func(global).and_then(|func| Some((func, module.body(func)?))) {
            lowering.function(func, body);
            lowering.program.routines[func] = Some(lowering.finish());
        } else if let Some(value) = module[global].as_variable().and_then(|variable| variable.initializer) {
            lowering.initialiser(address, value)?;
            lowered.initialisers.push((address, lowering.finish()));
        }
    }
    Ok(lowered)
}

pub(crate) struct Lowering<'a> {
    pub(crate) module: &'a Module,
    program: &'a mut Program,
    memory: &'a mut Memory,
    library: Library<'a>,
    /// The globals that have an address, but no code or contents yet.
    pending: Vec<(Global, Lane)>,
    routine: Routine,
    source: Option<(Func, Inst)>,
    registers: FxHashMap<Value, Reg>,
    /// Where predecessors leave the value of each phi, so that the phis of a block all change at once.
    phi_inputs: FxHashMap<Inst, Reg>,
    nest: Nest,
    /// Where the block that is being lowered lies.
    pub(crate) point: Point,
    /// What a compiler assumes of the function's float instructions, whether they say it or not.
    implied_flags: Flags,
}

impl Lowering<'_> {
    pub(crate) fn emit(&mut self, step: Step) {
        self.program.steps.push(step);
        self.program.sources.push(self.source);
    }

    pub(crate) fn here(&self) -> Pc {
        self.program.steps.len() as Pc
    }

    fn finish(&mut self) -> Routine {
        self.registers.clear();
        self.phi_inputs.clear();
        (self.source, self.nest) = (None, Nest::default());
        std::mem::take(&mut self.routine)
    }

    /// Emits steps that run only if `condition` holds.
    pub(crate) fn when(&mut self, condition: Slot, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let branch = self.here();
        self.emit(Step::Jump(branch));
        then(self)?;
        self.program.steps[branch as usize] = Step::Branch { condition, if_true: branch + 1, if_false: self.here() };
        Ok(())
    }

    /// Emits what `lower` does, or else a step that reports why it could not.
    fn or_fail(&mut self, lower: impl FnOnce(&mut Self) -> Result<()>) {
        let start = self.program.steps.len();
        if let Err(fault) = lower(self) {
            self.program.steps.truncate(start);
            self.program.sources.truncate(start);
            self.emit(Step::Fail(fault));
        }
    }

    fn instruction(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let data = &body[inst];
        if let Op::Call(call) = data.op {
            return self.call(body, inst, call.ty);
        }
        let result = self.operand(body, inst.into())?;
        if data.op.is_phi() {
            let input = self.phi_input(body, inst)?;
            self.copy(result, input);
            return Ok(());
        }
        let operands = body.operands(inst);
        let registers = operands.iter().map(|&operand| self.operand(body, operand)).collect::<Result<Vec<_>>>()?;
        self.operation(data.op, data.flags, result, &registers, operands)
    }

    /// Lowers what an instruction or a constant expression does with `operands`, which are in `registers`.
    fn operation(&mut self, op: Op, flags: Flags, result: Reg, registers: &[Reg], operands: &[Value]) -> Result<()> {
        match (op, registers) {
            (Op::Binary(op), &[left, right]) if op.is_float() => {
                self.float_instruction(op, flags, result, [left, right])?
            }
            (Op::Binary(op), &[left, right]) => self.binary(op, flags, result, left, right)?,
            (Op::FNeg, &[value]) => self.negate(flags, result, value)?,
            (Op::ICmp(predicate), &[left, right]) => self.icmp(predicate, flags, result, left, right),
            (Op::FCmp(predicate), &[left, right]) => self.fcmp(predicate, flags, result, left, right)?,
            (Op::Cast(op), &[value]) => self.cast(op, flags, result, value)?,
            (Op::Select, &[condition, if_true, if_false]) => self.select(result, condition, if_true, if_false),
            (Op::Freeze, &[value]) => {
                result.slots().zip(value.slots()).for_each(|(to, from)| self.emit(Step::Freeze { to, from }));
            }
            (Op::ExtractElement, &[vector, index]) => self.extract_element(result, vector, index, operands[1])?,
            (Op::InsertElement, &[vector, element, index]) => {
                self.insert_element(result, vector, element, index, operands[2])?;
            }
            (Op::ShuffleVector, &[first, second, _]) => self.shuffle(result, [first, second], operands[2])?,
            (Op::ExtractValue(path), &[aggregate]) => self.copy(result, self.member_at(aggregate, path)),
            (Op::InsertValue(path), &[aggregate, member]) => {
                self.copy(result, aggregate);
                self.copy(self.member_at(result, path), member);
            }
            (Op::Gep(source), _) => self.gep(source, flags, result, registers, operands)?,
            (Op::Alloca { ty, align }, &[count]) => self.alloca(result, ty, count, align)?,
            (Op::Load(access), &[pointer]) => {
                self.load(result, pointer, access)?;
                if flags.contains(Flags::VOLATILE) {
                    self.fix_rounding(result, result);
                }
            }
            (Op::Store(access), &[value, pointer]) => self.store(value, pointer, access)?,
            (Op::AtomicRmw(op, access), &[pointer, value]) => self.update(op, result, pointer, value, access.align)?,
            (Op::CmpXchg(access, _), &[pointer, expected, new]) => {
                let (old, succeeded) = (self.member(result, 0), self.member(result, 1));
                let equal = self.compare_exchange(old, pointer, [expected, new], access.align)?;
                self.copy(succeeded, equal);
            }
            // Work-items take turns, so every write is seen at once.
            (Op::Fence(..), _) => {}
            _ => return Err(unsupported(format!("`{}`", op.keyword()))),
        }
        Ok(())
    }

    fn size_of(&self, ty: Type) -> Result<u64> {
        self.module
            .alloc_size(ty)
            .ok_or_else(|| unsupported(format!("objects of type `{}`", self.module.speller().ty(ty))))
    }
}
