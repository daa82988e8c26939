//! Comparisons and selects whose outcome is known.

use sinter_ir::{CastOp, Const, IntPredicate, Op, Type, Value};

use crate::analysis::{Bounds, View, implied};

pub(super) fn icmp(view: View<'_>, ty: Type, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    if left == right {
        return Some(view.truth(ty, predicate.accepts(std::cmp::Ordering::Equal)));
    }
    if let Some(constant) = view.int(right)
        && matches!((predicate, constant.to_u64()), (IntPredicate::Ne, Some(0)) | (IntPredicate::Eq, Some(1)))
    {
        let widened = view.cast(left).filter(|&(op, _)| op == CastOp::ZExt).map(|(_, source)| source);
        if let Some(condition) = [Some(left), widened].into_iter().flatten().find(|&value| view.ty(value) == ty) {
            return Some(condition);
        }
    }
    Bounds::of(view, left)?.compare(predicate, Bounds::of(view, right)?).map(|truth| view.truth(ty, truth))
}

pub(super) fn select(view: View<'_>, condition: Value, yes: Value, no: Value) -> Option<Value> {
    if let Some(truth) = view.int(condition) {
        return Some(if truth.is_one() { yes } else { no });
    }
    // Anything may stand for poison, but what might be poison may not stand for `undef`.
    let covers = |kept, other| view.is_poison(other) || (view.is_undefined(other) && view.is_number(kept));
    if yes == no || covers(yes, no) {
        return Some(yes);
    }
    if covers(no, yes) {
        return Some(no);
    }
    if view.ty(condition) == view.ty(yes) {
        let (gives_true, gives_false) =
            (view.is_all_ones(yes) || yes == condition, view.is_zero(no) || no == condition);
        let is_needless = match (gives_true, gives_false) {
            (true, true) => true,
            _ if view.ty(condition) != Type::I1 => false,
            (false, true) => no == Const::FALSE.into() && implied(view, condition, true, yes) == Some(true),
            (true, false) => yes == Const::TRUE.into() && implied(view, condition, false, no) == Some(false),
            (false, false) => false,
        };
        if is_needless {
            return Some(condition);
        }
    }
    // Equal pointers may be based on different objects, so this holds of integers alone.
    view.width(yes)?;
    match view.definition(condition)? {
        (Op::ICmp(IntPredicate::Eq), sides) if sides == [yes, no] || sides == [no, yes] => Some(no),
        (Op::ICmp(IntPredicate::Ne), sides) if sides == [yes, no] || sides == [no, yes] => Some(yes),
        _ => None,
    }
}
