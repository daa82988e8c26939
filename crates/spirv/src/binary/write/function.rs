//! The body of a function: the order of its blocks, its variables, phis and terminators.

use rspirv::spirv::{LoopControl, Op as Spv, StorageClass};
use sinter_ir::{Block, Body, Cfg, Func, HandleSet, Inst, Op, Value};

use super::constants::literal;
use super::decorations::Subject;
use super::error::Place;
use super::globals::Placed;
use super::locals::{Locals, Transfer, Typed};
use super::loops::{self, LoopMerge};
use super::options::Version;
use super::sections::Id;
use super::writer::Writer;
use crate::binary::refusal::{Result, needed, refuse};
use crate::decorations::Decorations;

/// The reachable blocks, each after its dominators. The function's own order stays if it does that.
fn block_order(body: &Body, cfg: &Cfg) -> Vec<Block> {
    let own: Vec<Block> = body.blocks().filter(|&block| cfg.is_reachable(block)).collect();
    let mut entered: HandleSet<Block> = [body.entry()].into_iter().collect();
    for &block in &own {
        if !entered.contains(block) {
            return cfg.reverse_postorder().to_vec();
        }
        cfg.successors(block).iter().for_each(|&successor| _ = entered.insert(successor));
    }
    own
}

fn is_in_loop(cfg: &Cfg, block: Block) -> bool {
    let (mut seen, mut pending) = (HandleSet::default(), vec![block]);
    while let Some(next) = pending.pop() {
        pending.extend(cfg.successors(next).iter().filter(|&&successor| seen.insert(successor)));
    }
    seen.contains(block)
}

impl<'m> Writer<'m> {
    pub(super) fn body(&mut self, func: Func, body: &'m Body, params: &[Typed]) -> Placed {
        let cfg = Cfg::new(body);
        let order = block_order(body, &cfg);
        let at = |inst| move |refusal| (Place::Inst(func, inst), refusal);
        let freezes = body.insts().any(|inst| body[inst].op == Op::Freeze);
        self.locals = Locals {
            freezes,
            loops: loops::find(self.module, body, &cfg),
            params: params.to_vec(),
            ..Locals::default()
        };
        self.function = Some((func, body));
        order.iter().for_each(|&block| self.locals.labels[block] = self.out.fresh_id());
        for phi in order.iter().flat_map(|&block| body.phis(block)) {
            self.plan_phi(func, body, phi).map_err(at(phi))?;
        }
        for &block in &order {
            self.out.code.push(Spv::Label, [self.locals.labels[block]]);
            self.name(body, block.into(), self.locals.labels[block]);
            self.locals.line = None;
            if block == body.entry() {
                self.stack_slots(func, body, &cfg, &order)?;
            }
            body.block_insts(block).try_for_each(|inst| self.instruction(body, inst).map_err(at(inst)))?;
        }
        for &(_, value, place) in &self.locals.transferred {
            self.out.code.0[place] = value;
        }
        (self.function, self.locals.freezes) = (None, false);
        Ok(())
    }

    fn name(&mut self, body: &Body, value: Value, id: Id) {
        if let Some(name) = body.name(value) {
            self.out.names.push_described(Spv::Name, id, self.module.bytes(name));
        }
    }

    fn define(&mut self, body: &Body, inst: Inst, mut result: Typed, mut is_new: bool) -> Result {
        // A value that exists already must not get the name and the decorations of another.
        if !is_new && Decorations::listed_in(self.module, body[inst].attachments).nodes().next().is_some() {
            (result, is_new) = (self.add(Spv::CopyObject, result.ty, &[result.id])?, true);
        }
        if is_new {
            self.name(body, inst.into(), result.id);
            let is_pointer = self.types.as_pointer(result.ty).is_some();
            let subject = match body[inst].op {
                Op::Alloca { .. } => Subject::Variable,
                _ if is_pointer => Subject::Pointer,
                _ => Subject::Number,
            };
            self.decorate_as_listed(result.id, subject, body[inst].attachments)?;
        }
        self.locals.results[inst] = result;
        Ok(())
    }

    /// All variables come first in the function, whichever block has their `alloca`.
    fn stack_slots(&mut self, func: Func, body: &Body, cfg: &Cfg, blocks: &[Block]) -> Placed {
        for &home in blocks {
            let mut slots =
                body.block_insts(home).filter(|&inst| matches!(body[inst].op, Op::Alloca { .. })).peekable();
            let repeats = home != body.entry() && slots.peek().is_some() && is_in_loop(cfg, home);
            for slot in slots {
                self.stack_slot(func, body, slot, repeats).map_err(|refusal| (Place::Inst(func, slot), refusal))?;
            }
        }
        Ok(())
    }

    fn stack_slot(&mut self, func: Func, body: &Body, slot: Inst, repeats: bool) -> Result {
        let (module, Op::Alloca { ty, align }) = (self.module, body[slot].op) else {
            unreachable!("it is an `alloca`")
        };
        let count = module.as_u64(body.operand(slot, 0)).filter(|_| !repeats);
        let pointee = match needed(count, "SPIR-V's variables have a fixed size, and are made once in each call")? {
            _ if module.address_space(body[slot].ty) != Some(0) => {
                return refuse("it is not in the private address space");
            }
            1 if module.is_pointer(ty) => self.inferred_type(func, Some(slot.into()), ty)?,
            1 => self.memory_type(ty)?,
            count => self.memory_type(module.array_type(ty, count))?,
        };
        let ty = self.pointer(StorageClass::Function, pointee)?;
        let variable = self.add(Spv::Variable, ty, &[StorageClass::Function as u32])?;
        self.decorate_align(variable.id, align.bytes())?;
        self.define(body, slot, variable, true)
    }

    fn plan_phi(&mut self, func: Func, body: &Body, phi: Inst) -> Result {
        let ty = self.inferred_type(func, Some(phi.into()), body[phi].ty)?;
        let (locals, id) = (&mut self.locals, self.out.fresh_id());
        let first = locals.transferred.len();
        for (value, from) in body.entries(phi) {
            if locals.labels[from] != 0 {
                locals.transfers[from].push(Transfer { value, ty, slot: locals.transferred.len() });
                locals.transferred.push((from, 0, 0));
            }
        }
        locals.phi_slots[phi] = (first, locals.transferred.len());
        self.define(body, phi, Typed { id, ty }, true)
    }

    fn phi(&mut self, phi: Inst) -> Result {
        let (locals, start) = (&mut self.locals, self.out.code.0.len() + 3);
        let (Typed { id, ty }, (first, end)) = (locals.results[phi], locals.phi_slots[phi]);
        let mut operands = Vec::with_capacity(2 * (end - first));
        for (from, _, place) in &mut locals.transferred[first..end] {
            *place = start + operands.len();
            operands.extend([0, locals.labels[*from]]);
        }
        self.out.code.push_all(Spv::Phi, &[&[ty, id], &operands])
    }

    fn instruction(&mut self, body: &'m Body, inst: Inst) -> Result {
        match body[inst].op {
            Op::Debug(_) | Op::Alloca { .. } => return Ok(()),
            Op::Phi => return self.phi(inst),
            _ => self.locate(body[inst].loc),
        }
        if body[inst].op.is_terminator() {
            for Transfer { value, ty, slot } in std::mem::take(&mut self.locals.transfers[body.block_of(inst)]) {
                self.locals.transferred[slot].1 = self.value_as(value, ty)?;
            }
            return self.terminator(body, inst);
        }
        self.locals.last_added = 0;
        match self.step(body, inst)? {
            Some(result) => self.define(body, inst, result, result.id == self.locals.last_added),
            None => Ok(()),
        }
    }

    fn terminator(&mut self, body: &Body, inst: Inst) -> Result {
        let (module, operands) = (self.module, body.operands(inst));
        let mut words = Vec::with_capacity(operands.len());
        let op = match (body[inst].op, operands) {
            (Op::Ret, &[value]) => {
                let result = self.function.map_or(0, |(func, _)| self.headers[&func].result);
                let value = self.value_as(value, result)?;
                return self.out.code.push_all(Spv::ReturnValue, &[&[value]]);
            }
            (Op::Ret, _) => Spv::Return,
            (Op::Unreachable, _) => Spv::Unreachable,
            (Op::Br, _) => Spv::Branch,
            (Op::CondBr, _) => Spv::BranchConditional,
            (Op::Switch, _) => Spv::Switch,
            (op, _) => return refuse(format!("SPIR-V has no `{}`", op.keyword())),
        };
        for (position, &operand) in operands.iter().enumerate() {
            match (operand.as_block(), module.as_int(operand)) {
                (Some(block), _) => words.push(self.locals.labels[block]),
                (_, Some(case)) if position > 0 => words.extend(literal(case.low_u64(), case.width())),
                _ => words.push(self.value(operand)?.id),
            }
        }
        if let Some(merge) = self.locals.loops[body.block_of(inst)].take() {
            self.loop_merge(merge)?;
        }
        self.out.code.push_all(op, &[&words])
    }

    fn loop_merge(&mut self, LoopMerge { exit, latch, mut hints }: LoopMerge) -> Result {
        hints.retain(|hint| {
            let version = match hint.control {
                LoopControl::UNROLL | LoopControl::DONT_UNROLL => Version::V1_0,
                LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH => Version::V1_1,
                _ => Version::V1_4,
            };
            self.out.admits_hint(version)
        });
        let mask = hints.iter().map(|hint| hint.control.bits()).sum();
        let counts: Vec<u32> = hints.iter().filter_map(|hint| hint.count).collect();
        let head = [self.locals.labels[exit], self.locals.labels[latch], mask];
        if hints.is_empty() { Ok(()) } else { self.out.code.push_all(Spv::LoopMerge, &[&head, &counts]) }
    }
}
