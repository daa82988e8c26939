//! Instructions that an older LLVM lacks.

use rustc_hash::FxHashMap;

use super::constants::known_flags;
use super::error::Lacking;
use super::settings::known_attachments;
use super::{atomics, debug_insts, intrinsics};
use crate::body::Body;
use crate::builder::Builder;
use crate::constant::{ConstData, ConstKind};
use crate::dialect::Feature;
use crate::float::{Float, FloatKind};
use crate::handle::{Attachments, Handle, HandleSet, Inst, Name, Type};
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::op::{BinaryOp, CastOp, Flags, Op};
use crate::value::{Const, Value};

#[derive(Default)]
pub(super) struct Rewriter {
    attachments: FxHashMap<(Attachments, Type), Attachments>,
    intrinsics: intrinsics::Plans,
    /// The instructions of this body that can no longer give poison for a `freeze` to stop.
    defined: HandleSet<Inst>,
}

impl Rewriter {
    pub(super) fn body(&mut self, module: &Module, body: &mut Body) -> Result<(), Lacking> {
        self.defined = HandleSet::default();
        drop_undeclarable_scopes(module, body);
        // What a step adds comes last in the table, and so is looked at in its turn.
        let mut index = 0;
        while index < body.inst_bound() {
            let inst = Inst::from_index(index);
            if body.contains(inst) {
                self.inst(module, body, inst)?;
            }
            index += 1;
        }
        Ok(())
    }

    fn inst(&mut self, module: &Module, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
        let (dialect, data) = (module.dialect, &mut body[inst]);
        if data.attachments != Attachments::NONE {
            let known = || known_attachments(module, data.attachments, data.ty);
            data.attachments = *self.attachments.entry((data.attachments, data.ty)).or_insert_with(known);
        }
        if matches!(data.op, Op::Load(_) | Op::Store(_) | Op::CmpXchg(..) | Op::AtomicRmw(..)) {
            return atomics::downgrade(module, body, inst);
        }
        if !data.flags.is_empty() {
            data.flags = known_flags(module, &data.op, data.flags);
            if module.is_aggregate(data.ty) && !dialect.has(Feature::FastMathStructs) {
                data.flags -= Flags::FAST;
            }
        }
        match data.op {
            Op::FNeg if !dialect.has(Feature::FNeg) => subtract_from_zero(module, body, inst),
            Op::Freeze if !dialect.has(Feature::Freeze) => self.thaw(module, body, inst),
            // `ptrtoint` truncates to the width of an address, and only exposes more.
            Op::Cast(CastOp::PtrToAddr) if !dialect.has(Feature::PtrToAddr) => data.op = Op::Cast(CastOp::PtrToInt),
            Op::Debug(debug) => debug_insts::downgrade(module, body, inst, debug),
            Op::Call(_) | Op::Invoke(_) => return self.intrinsics.downgrade(module, body, inst),
            _ => {}
        }
        Ok(())
    }

    /// Without `freeze`, its operand must not be poison in the first place. So the instructions that compute it lose
    /// their promises, and their `undef` and `poison` become zero.
    fn thaw(&mut self, module: &Module, body: &mut Body, freeze: Inst) {
        let mut pending = vec![freeze];
        while let Some(inst) = pending.pop() {
            if !self.defined.insert(inst) {
                continue;
            }
            let is_argument_of_intrinsic = module.called_intrinsic(body, inst).is_some_and(Intrinsic::is_pure);
            let data = &mut body[inst];
            data.flags -= Flags::POISON_GENERATING;
            data.attachments =
                module.retain_attachments(data.attachments, |kind| !matches!(kind, Name::RANGE | Name::NONNULL));
            if is_argument_of_intrinsic || (data.op.as_call().is_none() && data.op.access().is_none()) {
                body.map_operands(inst, |operand| {
                    operand.as_const().map_or(operand, |used| defined(module, used).into())
                });
                pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            }
        }
        // Unreachable code may freeze its own result.
        let value = Some(body.operand(freeze, 0)).filter(|&value| value != freeze.into());
        body.replace(freeze, value.unwrap_or(module.const_zero(body[freeze].ty).into()));
    }
}

/// `constant` with zero for what is `undef` or `poison`.
fn defined(module: &Module, constant: Const) -> Const {
    let ConstData { ty, kind } = module.constant(constant);
    match kind {
        ConstKind::Undef | ConstKind::Poison => module.const_zero(*ty),
        ConstKind::Aggregate(members) => {
            module.const_aggregate(*ty, &members.iter().map(|&member| defined(module, member)).collect::<Vec<_>>())
        }
        _ => constant,
    }
}

/// This is how an LLVM without `fneg` spells it.
fn subtract_from_zero(module: &Module, body: &mut Body, inst: Inst) {
    let ty = body[inst].ty;
    let kind = module.float_kind(module.scalar_type(ty)).expect("`fneg` takes floats");
    // The sign of a pair of doubles is that of its first.
    let sign = if kind == FloatKind::PpcFp128 { 63 } else { kind.bits() - 1 };
    let zero: Value = module.const_splat(ty, module.const_float(Float::from_bits(kind, 1 << sign))).into();
    body[inst].op = Op::Binary(BinaryOp::FSub);
    body.set_operands(inst, &[zero, body.operand(inst, 0)]);
}

/// A scope holds from its declaration to the next. Without the declarations it would seem to hold for whole loops.
fn drop_undeclarable_scopes(module: &Module, body: &mut Body) {
    if module.dialect.has(Feature::ScopeDeclarations) {
        return;
    }
    let insts: Vec<Inst> = body.insts().collect();
    let is_declaration = |body: &Body, inst| module.called_intrinsic(body, inst) == Some(Intrinsic::NoAliasScopeDecl);
    if insts.iter().any(|&inst| is_declaration(body, inst)) {
        for inst in insts {
            let is_scope = |kind| matches!(kind, Name::ALIAS_SCOPE | Name::NOALIAS);
            body[inst].attachments = module.retain_attachments(body[inst].attachments, |kind| !is_scope(kind));
            if is_declaration(body, inst) {
                Builder::erase(module, body, inst);
            }
        }
    }
}
