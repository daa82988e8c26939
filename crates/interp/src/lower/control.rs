//! Whole functions: their parameters, blocks, phis and terminators.

use sinter_ir::{Align, AttrKind, Block, Body, Flags, Func, Handle, Inst, IntPredicate, Op, SideTable, Type};

use super::{Lowering, Reg};
use crate::attributes::function_attribute;
use crate::code::{Pc, Step};
use crate::error::{Fault, Result, unsupported};
use crate::shape::lane_count;

impl Lowering<'_> {
    pub(super) fn function(&mut self, func: Func, body: &Body) {
        self.source = body.first_inst(body.entry()).map(|inst| (func, inst));
        let is_unsafe = function_attribute(self.module, func, "unsafe-fp-math").is_some_and(|value| value == "true");
        self.implied_flags = if is_unsafe { Flags::CONTRACT } else { Flags::empty() };
        self.or_fail(|this| this.parameters(func, body).and_then(|()| this.find_loops(body)));
        let (mut starts, mut exits) = (SideTable::<Block, Pc>::default(), Vec::new());
        for block in body.blocks() {
            (starts[block], self.point) = (self.here(), self.nest.points[block]);
            self.or_fail(|this| this.count_iteration(block));
            for inst in body.block_insts(block).filter(|&inst| !body[inst].op.is_debug()) {
                self.source = Some((func, inst));
                if body[inst].op.is_terminator() {
                    self.or_fail(|this| this.terminator(func, body, inst));
                    exits.push(self.here() as usize - 1);
                } else {
                    self.or_fail(|this| this.instruction(body, inst));
                }
            }
        }
        // Until now, the last step of each block has named its targets by their index.
        let resolve = |target: &mut Pc| *target = starts[Block::from_index(*target as usize)];
        for exit in exits {
            match &mut self.program.steps[exit] {
                Step::Jump(target) => resolve(target),
                Step::Branch { if_true, if_false, .. } => [if_true, if_false].into_iter().for_each(resolve),
                Step::Switch { default, cases, .. } => {
                    cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(resolve);
                }
                _ => {}
            }
        }
    }

    fn parameters(&mut self, func: Func, body: &Body) -> Result<()> {
        let registers = body.params().map(|param| self.operand(body, param.into())).collect::<Vec<_>>();
        if self.module.signature(func).variadic {
            return Err(unsupported("the definitions of variadic functions"));
        }
        for (position, reg) in registers.into_iter().enumerate() {
            let (reg, attrs) = (reg?, self.module.param_attrs(self.module.function(func).attrs, position));
            if let Some(ty) = attrs.type_of(AttrKind::ByVal) {
                let stated = attrs.bytes(AttrKind::Align).and_then(Align::new);
                let align = stated.unwrap_or(self.module.align_of(ty));
                let (own, one) = (self.temporary(reg.ty)?, self.number(Type::I64, 1)?);
                let len = self.number(Type::I64, self.size_of(ty)? as i64)?;
                self.alloca(own, ty, one, align)?;
                self.emit(Step::Memmove { to: own.slot, from: reg.slot, len: len.slot, may_overlap: true });
                self.copy(reg, own);
            }
        }
        Ok(())
    }

    pub(super) fn phi_input(&mut self, body: &Body, phi: Inst) -> Result<Reg> {
        if let Some(&input) = self.phi_inputs.get(&phi) {
            return Ok(input);
        }
        let input = self.temporary(body[phi].ty)?;
        self.phi_inputs.insert(phi, input);
        Ok(input)
    }

    /// Feeding a successor that is not taken does no harm, so edges need no code of their own.
    fn feed_phis(&mut self, body: &Body, block: Block) -> Result<()> {
        let mut successors: Vec<Block> = body.successors(block).collect();
        successors.sort_unstable();
        successors.dedup();
        for phi in successors.into_iter().flat_map(|successor| body.phis(successor)) {
            if let Some(value) = body.incoming(phi, block).filter(|_| lane_count(self.module, body[phi].ty).is_ok()) {
                let (input, value) = (self.phi_input(body, phi)?, self.operand(body, value)?);
                self.copy(input, value);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, func: Func, body: &Body, inst: Inst) -> Result<()> {
        if let Op::Invoke(call) = body[inst].op {
            self.call(body, inst, call.ty)?;
        }
        self.feed_phis(body, body.block_of(inst))?;
        self.reset_counters(body.block_of(inst))?;
        let targets: Vec<Pc> = body.targets(inst).map(|block| block.index() as Pc).collect();
        let step = match (body[inst].op, body.operands(inst)) {
            (Op::Ret, []) => Step::Return { first: 0, count: 0 },
            (Op::Ret, &[value]) => {
                let (module, value) = (self.module, self.operand(body, value)?);
                if module.attrs(module.attr_sets(module.function(func).attrs).result()).has(AttrKind::NoUndef) {
                    self.require_defined(value, "a `noundef` result");
                }
                Step::Return { first: value.slot, count: value.slots().len() as u32 }
            }
            // Nothing can unwind, so an `invoke` always goes on normally.
            (Op::Br | Op::Invoke(_), _) => Step::Jump(targets[0]),
            (Op::CondBr, &[condition, ..]) => Step::Branch {
                condition: self.operand(body, condition)?.slot,
                if_true: targets[0],
                if_false: targets[1],
            },
            (Op::Switch, _) => self.switch(body, inst, targets[0])?,
            (Op::Unreachable, _) => return Err(Fault::Undefined("`unreachable` was reached").into()),
            (op, _) => return Err(unsupported(format!("`{}`", op.keyword()))),
        };
        self.emit(step);
        Ok(())
    }

    fn switch(&mut self, body: &Body, inst: Inst, default: Pc) -> Result<Step> {
        let value = self.operand(body, body.operand(inst, 0))?;
        let targets = body.entries(inst).map(|(case, block)| (case, block.index() as Pc));
        if value.slots().len() == 1 {
            let mut cases: Box<[_]> =
                targets.filter_map(|(case, block)| Some((self.module.as_u64(case)?, block))).collect();
            cases.sort_unstable();
            return Ok(Step::Switch { value: value.slot, default, cases });
        }
        // A wide value is first reduced to the number of its case, from 1.
        self.require_defined(value, "the value of a switch");
        let (chosen, equal, none) = (self.temporary(Type::I32)?, self.temporary(Type::I1)?, self.number(Type::I32, 0)?);
        self.copy(chosen, none);
        let mut cases = Vec::new();
        for (number, (case, block)) in (1..).zip(targets) {
            let (case, found) = (self.operand(body, case)?, self.number(Type::I32, number)?);
            self.icmp(IntPredicate::Eq, Flags::empty(), equal, value, case);
            self.select(chosen, equal, found, chosen);
            cases.push((number as u64, block));
        }
        Ok(Step::Switch { value: chosen.slot, default, cases: cases.into() })
    }

    pub(crate) fn require_defined(&mut self, value: Reg, what: &'static str) {
        value.slots().for_each(|slot| self.emit(Step::RequireDefined(slot, what)));
    }
}
