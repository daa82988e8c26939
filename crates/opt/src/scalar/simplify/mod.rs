//! Finding an existing value, or a constant, that an instruction is equal to. Nothing here makes instructions.

mod arithmetic;
mod compare;
mod members;

pub(super) use members::trace_lane;
use sinter_ir::{CastOp, Const, Dominators, Flags, Inst, Intrinsic, Op, Type, Value, ValueKind};

use crate::analysis::{Bounds, View, fold};

/// What can stand for `inst`, which must be reachable.
pub(super) fn simplify(view: View<'_>, dominators: &Dominators, inst: Inst) -> Option<Value> {
    let (data, operands) = (&view.body[inst], view.body.operands(inst));
    if data.ty == Type::VOID {
        return None;
    }
    if operands.iter().all(|operand| operand.as_const().is_some())
        && let Some(constant) = fold(view.module, data, operands)
    {
        return Some(constant.into());
    }
    let found = match (data.op, operands) {
        (Op::Binary(op), &[left, right]) if op.is_float() => arithmetic::float(view, op, data.flags, left, right),
        (Op::Binary(op), &[left, right]) => arithmetic::int(view, op, left, right),
        (Op::FNeg, &[value]) => view.definition(value).filter(|inner| inner.0 == Op::FNeg).map(|inner| inner.1[0]),
        (Op::ICmp(predicate), &[left, right]) => compare::icmp(view, data.ty, predicate, left, right),
        (Op::Select, &[condition, yes, no]) => compare::select(view, condition, yes, no),
        (Op::Cast(op), &[source]) => cast(view, op, source, data.ty),
        (Op::Phi, _) => phi(view, dominators, inst),
        (Op::Gep(_), &[base, ref indices @ ..]) => {
            (indices.iter().all(|&index| view.is_zero(index)) && view.ty(base) == data.ty).then_some(base)
        }
        (Op::Freeze, &[value]) => view.definition(value).filter(|inner| inner.0 == Op::Freeze).map(|_| value),
        (Op::Call(_), _) => intrinsic(view, inst),
        _ => members::simplify(view, inst),
    };
    found.filter(|&value| value != inst.into() && !view.is_redefined(inst))
}

fn cast(view: View<'_>, op: CastOp, source: Value, ty: Type) -> Option<Value> {
    if view.ty(source) == ty {
        return Some(source);
    }
    let (inner, original) = view.cast(source).filter(|&(_, original)| view.ty(original) == ty)?;
    let bits = |ty| view.module.layout(ty).map(|layout| layout.bits());
    let survives = |signed, promise| {
        view.flags(source).contains(promise)
            || Bounds::of(view, original)
                .zip(view.width(source))
                .is_some_and(|(bounds, width)| bounds.fits(width, signed))
    };
    let is_round_trip = match (inner, op) {
        (CastOp::ZExt | CastOp::SExt, CastOp::Trunc) | (CastOp::FpExt, CastOp::FpTrunc) => true,
        (CastOp::Bitcast, CastOp::Bitcast) | (CastOp::AddrSpaceCast, CastOp::AddrSpaceCast) => true,
        (CastOp::IntToPtr, CastOp::PtrToInt) => bits(ty) <= bits(view.ty(source)),
        (CastOp::Trunc, CastOp::ZExt) => survives(false, Flags::NUW),
        (CastOp::Trunc, CastOp::SExt) => survives(true, Flags::NSW),
        _ => false,
    };
    is_round_trip.then_some(original)
}

fn phi(view: View<'_>, dominators: &Dominators, phi: Inst) -> Option<Value> {
    let (mut only, mut undefined) = (None, None);
    for (value, _) in view.body.entries(phi).filter(|&(value, _)| value != phi.into()) {
        if view.is_undefined(value) {
            undefined = undefined.filter(|&other| !view.is_poison(other)).or(Some(value));
        } else if *only.get_or_insert(value) != value {
            return None;
        }
    }
    let (Some(value), Some(undefined)) = (only, undefined) else { return only.or(undefined) };
    let is_available = match value.kind() {
        ValueKind::Inst(inst) => {
            let (above, below) = (view.body.block_of(inst), view.body.block_of(phi));
            above != below && dominators.dominates(above, below) && !view.body[inst].op.is_terminator()
        }
        _ => true,
    };
    // Anything may stand for poison, but what might be poison may not stand for `undef`.
    (is_available && (view.is_poison(undefined) || view.is_number(value))).then_some(value)
}

fn intrinsic(view: View<'_>, call: Inst) -> Option<Value> {
    use sinter_ir::IntPredicate::{Sge, Sle, Uge, Ule};
    let intrinsic = view.module.called_intrinsic(view.body, call)?;
    let &[first, second] = view.body.arguments(call) else { return None };
    let predicate = match intrinsic {
        Intrinsic::Expect => return Some(first),
        Intrinsic::SMax => Sge,
        Intrinsic::SMin => Sle,
        Intrinsic::UMax => Uge,
        Intrinsic::UMin => Ule,
        _ => return None,
    };
    let wins = |this, other| compare::icmp(view, Type::I1, predicate, this, other) == Some(Const::TRUE.into());
    if wins(first, second) { Some(first) } else { wins(second, first).then_some(second) }
}
