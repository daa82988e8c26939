//! The walk over a body, and the rules of its blocks and plain terminators.
//!
//! - A body has its function's parameters and at least one block.
//! - A block has phis first, and one terminator, last. Nothing jumps to the entry.
//! - Operands are values: labels stand only where the operation takes them, and metadata only in calls and pads.
//! - `ret` gives the function's result, `br` takes an `i1`, and `indirectbr` a pointer.
//! - The cases of a `switch` are distinct constants of the integer type that it takes.
//! - Only results have names.

use rustc_hash::FxHashSet;

use super::operation::Operation;
use super::types::{TypeClass, expect_type};
use super::{Fault, Site, Verdict, Verifier, shape};
use crate::body::{Body, InstData};
use crate::handle::{Attachments, Block, Func, Inst, Type};
use crate::op::Op;
use crate::value::{Value, ValueKind};

/// An instruction and where it is.
pub(super) struct Placed<'a> {
    pub(super) func: Func,
    pub(super) block: Block,
    pub(super) inst: Inst,
    operation: Operation<'a>,
}

impl<'a> std::ops::Deref for Placed<'a> {
    type Target = Operation<'a>;

    #[inline]
    fn deref(&self) -> &Operation<'a> {
        &self.operation
    }
}

impl Placed<'_> {
    #[inline]
    pub(super) fn data(&self) -> &InstData {
        &self.body[self.inst]
    }

    #[inline]
    pub(super) fn site(&self) -> Site {
        Site::Inst(self.func, self.inst)
    }

    /// Whether nothing but phis and debug instructions comes before it in its block.
    pub(super) fn follows_only_phis(&self) -> bool {
        let earlier = std::iter::successors(self.body.prev_inst(self.inst), |&inst| self.body.prev_inst(inst));
        earlier.map(|inst| &self.body[inst].op).find(|op| !op.is_debug()).is_none_or(Op::is_phi)
    }
}

impl Verifier<'_> {
    pub(super) fn check_body(&mut self, func: Func, body: &Body) {
        let module = self.module;
        // A function without a function type has been reported with its header.
        let Some(signature) = module.as_signature(module[func].value_type()) else { return };
        if !body.params().map(|param| body[param].ty).eq(signature.params.iter().copied()) {
            self.faults.push((Site::Global(func.into()), Fault::ParamsDiffer));
        }
        if body.blocks().next().is_none() {
            self.faults.push((Site::Global(func.into()), Fault::NoBlocks));
        }
        // The graph cannot be built while a terminator names a block that there is no room for.
        let has_graph =
            body.blocks().flat_map(|block| body.successors(block)).all(|to| shape::is_present(body, to.into()));
        self.ssa.enter(body, has_graph);
        self.debug.enter(module, func);
        self.exception_type = None;
        body.blocks().for_each(|block| self.check_block(func, body, block));
    }

    fn check_block(&mut self, func: Func, body: &Body, block: Block) {
        self.ssa.enter_block();
        for inst in body.block_insts(block) {
            let InstData { ref op, ty, flags, loc, attachments, .. } = body[inst];
            let operation = Operation { module: self.module, body, op, ty, flags, operands: body.operands(inst) };
            let at = Placed { func, block, inst, operation };
            let verdict = self.check_inst(&at);
            self.report(at.site(), verdict);
            self.ssa.define(inst, &body[inst]);
            if loc.is_some() || attachments != Attachments::NONE || self.debug.expects_locations() {
                self.check_inst_debug_info(&at);
            }
        }
        if body.terminator(block).is_none() {
            self.faults.push((Site::Block(func, block), Fault::MissingTerminator));
        }
    }

    #[inline]
    fn check_inst(&mut self, at: &Placed<'_>) -> Verdict {
        if let Op::Debug(debug) = *at.op {
            return self.check_debug_inst(at, debug);
        }
        ensure!(shape::has_shape(at.module, at.op, at.operands), MalformedOperands);
        self.check_operands(at)?;
        self.check_type(at.ty)?;
        self.check_op(at)?;
        at.check_flags()?;
        if at.op.is_terminator() {
            self.check_edges(at)?;
        }
        let data = at.data();
        ensure!(data.name.is_none() || data.ty != Type::VOID, NamedVoid);
        if data.attachments == Attachments::NONE { Ok(()) } else { self.check_attachments(at, data.attachments) }
    }

    #[inline]
    fn check_operands(&mut self, at: &Placed<'_>) -> Verdict {
        let takes_anything = || at.op.as_call().is_some() || at.op.is_exception_pad();
        let (is_phi, mut undominated) = (at.op.is_phi(), None);
        for (position, &operand) in at.operands.iter().enumerate() {
            let is_known_good = match operand.as_inst() {
                Some(definition) => self.ssa.is_plainly_available(definition, is_phi),
                None => operand.as_const().is_some_and(|constant| self.seen.constants.contains(constant)),
            };
            if is_known_good {
                continue;
            }
            ensure!(shape::is_present(at.body, operand), MissingOperand { position });
            match operand.kind() {
                ValueKind::Inst(definition) => {
                    ensure!(at.body[definition].ty != Type::VOID, MalformedOperands);
                    undominated.get_or_insert(position);
                }
                ValueKind::Param(_) => {}
                ValueKind::Const(constant) => {
                    if position + 1 < at.operands.len() || at.op.as_call().is_none() {
                        self.check_constant(constant)?;
                    }
                }
                ValueKind::Block(_) => {
                    ensure!(at.op.is_terminator() || at.op.is_phi() || takes_anything(), MalformedOperands);
                }
                ValueKind::Node(_) | ValueKind::String(_) => ensure!(takes_anything(), MalformedOperands),
            }
        }
        undominated.map_or(Ok(()), |first| self.ssa.check_dominance(at, first))
    }

    #[inline(always)]
    fn check_op(&mut self, at: &Placed<'_>) -> Verdict {
        match *at.op {
            Op::Load(access) => at.check_load(access),
            Op::Store(access) => at.check_store(access),
            Op::Alloca { ty, .. } => self.check_type(ty).and_then(|()| at.check_alloca(ty)),
            Op::Fence(ordering, _) => at.check_fence(ordering),
            Op::CmpXchg(access, on_failure) => at.check_cmpxchg(access, on_failure),
            Op::AtomicRmw(op, access) => at.check_rmw(op, access),
            Op::Gep(source) => self.check_type(source).and_then(|()| at.check_pure()),
            Op::Call(ref call) | Op::Invoke(ref call) | Op::CallBr(ref call) => self.check_call(at, call),
            Op::Phi => self.ssa.check_phi(at),
            Op::VaArg => TypeClass::Value.expect(at.module, "the result", at.ty),
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::Unreachable => check_branch(at),
            Op::LandingPad { .. } | Op::Resume => self.check_landing(at),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchRet | Op::CleanupRet => {
                at.check_funclet()
            }
            _ => at.check_pure(),
        }
    }

    fn check_edges(&mut self, at: &Placed<'_>) -> Verdict {
        ensure!(at.body.next_inst(at.inst).is_none(), EarlyTerminator);
        ensure!(at.body.targets(at.inst).all(|target| target != at.body.entry()), EntryHasPredecessor);
        // Without a personality every pad is refused, whatever leads to it.
        let may_have_pads = matches!(at.op, Op::Invoke(_)) || at.module.function(at.func).personality.is_some();
        if may_have_pads { self.check_edges_to_pads(at) } else { Ok(()) }
    }
}

fn check_branch(at: &Placed<'_>) -> Verdict {
    match at.op {
        Op::Ret => {
            let returned = if at.operands.is_empty() { Type::VOID } else { at.operand_type(0) };
            expect_type("what is returned", returned, at.module.signature(at.func).result)?;
        }
        Op::CondBr => expect_type("the condition", at.operand_type(0), Type::I1)?,
        Op::IndirectBr => TypeClass::Pointer.expect(at.module, "the address", at.operand_type(0))?,
        Op::Switch => check_cases(at)?,
        _ => {}
    }
    at.gives(Type::VOID)
}

fn check_cases(at: &Placed<'_>) -> Verdict {
    let ty = at.operand_of(0, "the value", TypeClass::Int)?;
    let mut cases = FxHashSet::<Value>::with_capacity_and_hasher(at.operands.len() / 2, Default::default());
    for (case, _) in at.body.entries(at.inst) {
        expect_type("a case", at.module.type_of(at.body, case), ty)?;
        ensure!(at.module.as_int(case).is_some(), CaseNotConstant { case });
        ensure!(cases.insert(case), DuplicateCase { case });
    }
    Ok(())
}
