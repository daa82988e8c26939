//! Identities of the binary operations.

use sinter_ir::BinaryOp::{self, *};
use sinter_ir::{ConstKind, Flags, FloatKind, Int, IntPredicate, Type, Value};

use crate::analysis::{Bounds, View, implied};

pub(super) fn int(view: View<'_>, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    if !op.can_trap()
        && let Some(poison) = [left, right].into_iter().find(|&side| view.is_poison(side))
    {
        return Some(poison);
    }
    let either_way = || op.is_commutative().then(|| ordered(view, op, right, left))?;
    ordered(view, op, left, right).or_else(either_way).or_else(|| by_bounds(view, op, left, right))
}

fn ordered(view: View<'_>, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    let ty = view.ty(x);
    let number = |value| Some(view.module.const_int(ty, value).into());
    let is_one = view.int(y).is_some_and(Int::is_one);
    let promises = |value, flag| view.flags(value).contains(flag);
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if view.is_zero(y) => Some(x),
        Mul | And if view.is_zero(y) => Some(y),
        Shl | LShr | AShr | UDiv | SDiv | URem | SRem if view.is_zero(x) => Some(x),
        Mul | UDiv | SDiv if is_one => Some(x),
        URem | SRem if is_one || x == y => number(0),
        And | Or if x == y => Some(x),
        Sub | Xor if x == y => number(0),
        And if view.is_all_ones(y) => Some(x),
        Or if view.is_all_ones(y) => Some(y),
        And | Mul if view.is_undefined(y) => number(0),
        Or if view.is_undefined(y) => number(-1),
        And if view.negated(y) == Some(x) => number(0),
        Or | Xor if view.negated(y) == Some(x) => number(-1),
        And | Or if view.other_operand(y, op, x).is_some() => Some(y),
        And | Or if view.other_operand(y, if op == And { Or } else { And }, x).is_some() => Some(x),
        And | Or if ty == Type::I1 => {
            // `y` only counts where `x` has not settled the result.
            let open = op == And;
            implied(view, x, open, y).map(|answer| if answer == open { x } else { view.truth(ty, answer) })
        }
        Xor => view.other_operand(x, Xor, y),
        Add => view.binary(x, Sub).filter(|&(_, taken)| taken == y).map(|(minuend, _)| minuend),
        Sub => view
            .other_operand(x, Add, y)
            .or_else(|| view.binary(y, Sub).filter(|inner| inner.0 == x).map(|inner| inner.1)),
        UDiv if promises(x, Flags::NUW) => view.other_operand(x, Mul, y),
        SDiv if promises(x, Flags::NSW) => view.other_operand(x, Mul, y),
        URem | SRem => view.binary(x, op).filter(|&(_, divisor)| divisor == y).map(|_| x),
        LShr | AShr if promises(x, if op == LShr { Flags::NUW } else { Flags::NSW }) => {
            view.binary(x, Shl).filter(|&(_, amount)| amount == y).map(|(source, _)| source)
        }
        _ => None,
    }
}

fn by_bounds(view: View<'_>, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    if !matches!(op, And | Or | UDiv | URem | SDiv | SRem | LShr) {
        return None;
    }
    let (x, y) = (Bounds::of(view, left)?, Bounds::of(view, right)?);
    let zero = || Some(view.module.const_zero(view.ty(left)).into());
    let is_below =
        || x.compare(IntPredicate::Ult, y) == Some(true) && (matches!(op, UDiv | URem) || y.is_non_negative());
    let is_within = |inner: Bounds, outer: Bounds| inner.possible_ones() & !outer.ones() == 0;
    match op {
        And if x.possible_ones() & y.possible_ones() == 0 => zero(),
        And | Or if is_within(x, y) => Some(if op == And { left } else { right }),
        And | Or if is_within(y, x) => Some(if op == And { right } else { left }),
        UDiv | SDiv if is_below() => zero(),
        URem | SRem if is_below() => Some(left),
        LShr if x.unsigned().1 >> y.unsigned().0.min(63) == 0 => zero(),
        _ => None,
    }
}

/// The bits of the float that `value` is or has in every lane, with its format.
fn float_bits(view: View<'_>, value: Value) -> Option<(FloatKind, u128)> {
    let module = view.module;
    match *module.const_kind(value)? {
        ConstKind::Zero => Some((module.float_kind(module.scalar_type(view.ty(value)))?, 0)),
        ConstKind::Splat(lane) => module.as_float(lane).map(|float| (float.kind(), float.bits())),
        _ => module.as_float(value).map(|float| (float.kind(), float.bits())),
    }
}

pub(super) fn float(view: View<'_>, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
    let ordered = |x: Value, y: Value| {
        let (kind, bits) = float_bits(view, y)?;
        let one = match kind {
            FloatKind::Half => 0x3C00,
            FloatKind::Float => 1f32.to_bits().into(),
            FloatKind::Double => 1f64.to_bits().into(),
            _ => return None,
        };
        let minus_zero = 1 << (kind.bits() - 1);
        let is_any_zero = bits & !minus_zero == 0 && flags.contains(Flags::NSZ);
        match op {
            FAdd if bits == minus_zero || is_any_zero => Some(x),
            FSub if bits == 0 || is_any_zero => Some(x),
            FMul | FDiv if bits == one => Some(x),
            FMul if is_any_zero && flags.contains(Flags::NNAN) => Some(y),
            _ => None,
        }
    };
    ordered(left, right).or_else(|| op.is_commutative().then(|| ordered(right, left))?)
}
