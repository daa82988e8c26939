//! The body of a function: its blocks, phis and terminators, and what every instruction may carry.

use rspirv::spirv::{Decoration, Op as Spv};
use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{
    Block, Body, Builder, Cfg, Dominators, Flags, Func, Handle, Inst, Module, Node, Op, Position, Type, Value,
};

use super::constants::integer;
use super::error::{ReadError, Result, ensure, needed};
use super::file::{Entry, File};
use super::globals::Definition;
use super::lines::Lines;
use super::scope::{Callees, Scope, Typed};
use super::stream::{Id, Instruction, Operands};
use crate::binary::counterparts::fast_math_flags;
use crate::binary::grammar::has_typed_result;
use crate::binary::loop_hints;

/// The word that each instruction of a body came from.
pub(super) struct Words(Vec<usize>);

pub(super) type Origins = FxHashMap<Func, Words>;

impl Words {
    pub(super) fn of(&self, inst: Inst) -> usize {
        self.0[inst.index()]
    }
}

struct Reader<'r, 'a> {
    scope: Scope<'r, 'a>,
    func: Func,
    lines: Option<Lines>,
    /// `None` after a terminator.
    block: Option<Block>,
    phis: Vec<(Inst, Instruction<'a>)>,
    /// How many edges lead from one block to another. The IR wants a phi entry for each.
    edges: FxHashMap<(Block, Block), usize>,
    /// The blocks that have loop controls, and the `!llvm.loop` that those become.
    hinted: FxHashMap<Block, Node>,
}

pub(super) fn read<'a>(
    file: &File<'a>,
    func: Func,
    definition: &Definition<'_, 'a>,
    lines: Option<Lines>,
    callees: &mut Callees,
) -> Result<(Body, Words), ReadError> {
    let mut body = file.module.new_body(func);
    let nowhere = Position::End(body.create_block(None));
    let mut scope = Scope::new(file, Builder::new(&file.module, &mut body, nowhere), definition.code, callees);
    for (param, &[ty, id]) in scope.build.body.params().zip(&definition.params) {
        scope.build.body.set_name(param, file.annotations.name(id));
        definition.header.read(|_, _| scope.define(id, Typed { value: param.into(), ty }))?;
    }
    for label in definition.code.iter().filter(|inst| inst.op == Spv::Label) {
        label.read(|_, mut operands| scope.add_block(operands.word()?))?;
    }

    let mut reader = Reader {
        scope,
        func,
        hinted: FxHashMap::default(),
        lines,
        block: None,
        phis: Vec::new(),
        edges: FxHashMap::default(),
    };
    let mut words = Vec::with_capacity(definition.code.len());
    for &inst in definition.code {
        inst.read(|_, _| reader.instruction(inst))?;
        words.resize(reader.scope.build.body.inst_bound(), inst.at);
    }
    definition.header.read(|_, _| ensure(reader.block.is_none(), "its last block does not end"))?;
    for (phi, inst) in std::mem::take(&mut reader.phis) {
        inst.read(|_, operands| reader.complete_phi(phi, &operands.0[2..]))?;
        words.resize(reader.scope.build.body.inst_bound(), inst.at);
    }
    definition.header.read(|_, _| reader.scope.finish())?;
    let hinted = reader.hinted;
    attach_loop_hints(&file.module, &mut body, &hinted);
    Ok((body, Words(words)))
}

/// SPIR-V has a loop's controls in its header, and the IR on each branch back to that.
fn attach_loop_hints(module: &Module, body: &mut Body, hinted: &FxHashMap<Block, Node>) {
    if hinted.is_empty() {
        return;
    }
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    for &latch in cfg.reverse_postorder() {
        let header =
            cfg.successors(latch).iter().find(|&&next| hinted.contains_key(&next) && dominators.dominates(next, latch));
        if let Some((header, branch)) = header.zip(body.terminator(latch)) {
            let (own, id) = (body[branch].attachments, Some(hinted[header]));
            body[branch].attachments = module.with_attachment(own, module.name("llvm.loop"), id);
        }
    }
}

impl<'a> Reader<'_, 'a> {
    fn instruction(&mut self, inst: Instruction<'a>) -> Result {
        let (scope, mut operands) = (&mut self.scope, inst.operands);
        let set = operands.0.get(2).filter(|_| inst.op == Spv::ExtInst).and_then(|set| scope.file.entries.get(set));
        match inst.op {
            // Hints about branches and lifetimes are not kept.
            Spv::Nop | Spv::SelectionMerge | Spv::LifetimeStart | Spv::LifetimeStop => return Ok(()),
            Spv::LoopMerge | Spv::LoopControlINTEL => {
                // The merge block and the continue target only say what the branches do.
                operands.take(if inst.op == Spv::LoopMerge { 2 } else { 0 })?;
                let hints = loop_hints::to_metadata(scope.module, operands.word()?, operands.0);
                self.hinted.extend(self.block.zip(hints));
                return Ok(());
            }
            Spv::ExtInst if matches!(set, Some(Entry::DescriptiveSet)) => return Ok(()),
            Spv::Line => {
                scope.build.loc = self.lines.as_mut().map(|lines| lines.location(scope.file, operands)).transpose()?;
                return Ok(());
            }
            Spv::NoLine | Spv::Label => {
                scope.build.loc = self.lines.as_ref().map(|lines| lines.nowhere(scope.module));
                if inst.op == Spv::Label {
                    let block = scope.block(operands.word()?)?;
                    scope.build.position = Position::End(block);
                    ensure(self.block.replace(block).is_none(), "the block before it does not end")?;
                }
                return Ok(());
            }
            _ => {}
        }
        let block = needed(self.block, "it lies in no block")?;
        if let Some(terminator) = self.terminator(inst.op, operands)? {
            for target in self.scope.build.body.targets(terminator) {
                *self.edges.entry((block, target)).or_default() += 1;
            }
            self.block = None;
            return Ok(());
        }
        if !has_typed_result(inst.op) {
            return self.scope.effect(inst.op, operands);
        }
        let ([ty, id], first_new) = (operands.array()?, self.scope.build.body.inst_bound());
        let value = if inst.op == Spv::Phi {
            let phi = self.scope.build.inst(Op::Phi, self.scope.file.sized(ty)?, &[]);
            self.phis.push((phi, inst));
            phi.into()
        } else {
            self.scope.compute(inst.op, [ty, id], operands)?
        };
        if self.scope.file.ty(ty)? == Type::VOID {
            return Ok(());
        }
        let value = self.annotate(id, value, first_new)?;
        self.scope.define(id, Typed { value, ty })
    }

    fn terminator(&mut self, op: Spv, mut operands: Operands<'_>) -> Result<Option<Inst>> {
        let scope = &mut self.scope;
        let (op, values): (Op, Vec<Value>) = match op {
            Spv::Return => (Op::Ret, Vec::new()),
            Spv::ReturnValue => (Op::Ret, vec![scope.value(&mut operands)?]),
            Spv::Unreachable => (Op::Unreachable, Vec::new()),
            Spv::Branch => (Op::Br, vec![scope.block(operands.word()?)?.into()]),
            Spv::BranchConditional => {
                let (condition, [yes, no]) = (scope.value(&mut operands)?, operands.array()?);
                (Op::CondBr, vec![condition, scope.block(yes)?.into(), scope.block(no)?.into()])
            }
            Spv::Switch => {
                let mut values = vec![scope.value(&mut operands)?, scope.block(operands.word()?)?.into()];
                let width = needed(scope.module.int_width(scope.build.type_of(values[0])), "it tests no integer")?;
                while !operands.0.is_empty() {
                    values.push(scope.module.const_wide(integer(&mut operands, width)?).into());
                    values.push(scope.block(operands.word()?)?.into());
                }
                (Op::Switch, values)
            }
            _ => return Ok(None),
        };
        Ok(Some(scope.build.inst(op, Type::VOID, &values)))
    }

    /// Gives the result `id` its name and decorations. Instructions from `first_new` on were made for it.
    fn annotate(&mut self, id: Id, value: Value, first_new: usize) -> Result<Value> {
        let Scope { file, module, .. } = self.scope;
        let decorated = file.annotations.of(id);
        let foreign = decorated.to_metadata(module)?;
        let is_early = self.scope.is_stand_in(value);
        let build = &mut self.scope.build;
        let inst = match value.as_inst().filter(|inst| inst.index() >= first_new && !is_early) {
            Some(inst) => inst,
            // The result is a value that exists already, and an instruction of its own is needed to tell it apart.
            None if foreign.is_some() && module.is_pointer(build.type_of(value)) => {
                build.inst(Op::Gep(Type::I8), build.type_of(value), &[value, build.int(Type::I32, 0)])
            }
            None if is_early => build.inst(Op::Freeze, build.type_of(value), &[value]),
            None => return Ok(value),
        };
        let data = &mut build.body[inst];
        data.name = file.annotations.name(id);
        if foreign.is_some() {
            data.attachments = module.with_attachment(data.attachments, module.name("spirv.Decorations"), foreign);
        }
        if let Op::Binary(op) = data.op {
            let by_default = || file.default_flags.get(&(self.func, module.scalar_type(data.ty))).copied();
            let stated = decorated.number(Decoration::FPFastMathMode)?.map(fast_math_flags);
            let mut flags = stated.or_else(by_default).unwrap_or_default();
            flags.set(Flags::NSW, decorated.has(Decoration::NoSignedWrap));
            flags.set(Flags::NUW, decorated.has(Decoration::NoUnsignedWrap));
            data.flags = flags & op.allowed_flags();
        }
        Ok(inst.into())
    }

    fn complete_phi(&mut self, phi: Inst, entries: &[u32]) -> Result {
        let (scope, (pairs, rest)) = (&mut self.scope, entries.as_chunks::<2>());
        ensure(rest.is_empty(), "a value lacks its block")?;
        let (block, mut seen) = (scope.build.body.block_of(phi), FxHashSet::default());
        let mut operands = Vec::with_capacity(entries.len());
        for &[id, from] in pairs {
            let from = scope.block(from)?;
            if seen.insert(from) {
                scope.build.position = scope.build.body.before_terminator(from);
                scope.build.loc = scope.build.body[phi].loc;
                let (value, edges) = (scope.typed(id)?.value, self.edges.get(&(from, block)).copied().unwrap_or(1));
                scope.file.spend(edges - 1)?;
                operands.extend(std::iter::repeat_n([value, from.into()], edges).flatten());
            }
        }
        scope.build.body.set_operands(phi, &operands);
        Ok(())
    }
}
