//! The operations that are worth a fast path: LLVM's own, on scalars of up to 64 bits.

use sinter_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate};

use crate::error::{Fault, Result};
use crate::lane::{Lane, NOWHERE, mask, signed};
use crate::real::Real;

pub(crate) const BAD_DIVISION: &str = "a division by zero, or one that overflows";

#[inline]
pub(crate) fn int(op: BinaryOp, flags: Flags, width: u8, left: Lane, right: Lane) -> Result<Lane> {
    let (a, b, all) = (left.bits, right.bits, mask(width));
    let (sa, sb) = (signed(a, width), signed(b, width));
    if op.can_trap() {
        let overflows = matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && sb == -1 && a == 1 << (width - 1);
        if right.decide("a divisor")? == 0 || overflows {
            return Err(Fault::Undefined(BAD_DIVISION).into());
        }
    }
    let fits = |value: Option<u64>| value.is_some_and(|value| value <= all);
    let fits_signed = |value: Option<i64>| value.is_some_and(|value| signed(value as u64, width) == value);
    let wraps =
        |unsigned: bool, signed: bool| flags.contains(Flags::NUW) && !unsigned || flags.contains(Flags::NSW) && !signed;
    let inexact = |lost: u64| flags.contains(Flags::EXACT) && lost != 0;
    let (bits, poison) = match op {
        BinaryOp::Add => (a.wrapping_add(b), wraps(fits(a.checked_add(b)), fits_signed(sa.checked_add(sb)))),
        BinaryOp::Sub => (a.wrapping_sub(b), wraps(a >= b, fits_signed(sa.checked_sub(sb)))),
        BinaryOp::Mul => (a.wrapping_mul(b), wraps(fits(a.checked_mul(b)), fits_signed(sa.checked_mul(sb)))),
        BinaryOp::UDiv => (a / b, inexact(a % b)),
        BinaryOp::SDiv => ((sa / sb) as u64, inexact((sa % sb) as u64)),
        BinaryOp::URem => (a % b, false),
        BinaryOp::SRem => ((sa % sb) as u64, false),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if b >= width.into() => (0, true),
        BinaryOp::Shl => (a << b, wraps((a << b & all) >> b == a, signed(a << b, width) >> b == sa)),
        BinaryOp::LShr => (a >> b, inexact(a & ((1 << b) - 1))),
        BinaryOp::AShr => ((sa >> b) as u64, inexact(a & ((1 << b) - 1))),
        BinaryOp::And => (a & b, false),
        BinaryOp::Or => (a | b, flags.contains(Flags::DISJOINT) && a & b != 0),
        _ => (a ^ b, false),
    };
    let unknown = if left.unknown | right.unknown == 0 { 0 } else { unknown_bits(op, width, left, right) & all };
    // A pointer that is moved or masked as an integer still belongs to its object.
    let origin = if left.origin == NOWHERE || right.origin == NOWHERE { left.origin | right.origin } else { NOWHERE };
    Ok(Lane {
        bits: bits & all & !unknown,
        unknown,
        origin,
        poison: poison | left.poison | right.poison,
        ..Lane::default()
    })
}

/// Tracking single bits lets bit-fields and padded structs pass through integers.
#[cold]
fn unknown_bits(op: BinaryOp, width: u8, left: Lane, right: Lane) -> u64 {
    let either = left.unknown | right.unknown;
    let amount = right.bits.min(63);
    match op {
        BinaryOp::And => either & (left.bits | left.unknown) & (right.bits | right.unknown),
        BinaryOp::Or => either & !(left.bits | right.bits),
        BinaryOp::Xor => either,
        BinaryOp::Mul if [left, right].iter().any(|side| side.bits | side.unknown == 0) => 0,
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => u64::MAX << either.trailing_zeros(),
        BinaryOp::Shl if right.unknown == 0 => left.unknown << amount,
        BinaryOp::LShr if right.unknown == 0 => left.unknown >> amount,
        BinaryOp::AShr if right.unknown == 0 => (signed(left.unknown, width) >> amount) as u64,
        _ => u64::MAX,
    }
}

/// A result of `width` bits that is as ill-defined as the worse of its operands.
#[inline]
fn derived(bits: u64, width: u8, poison: bool, left: Lane, right: Lane) -> Lane {
    let lane = if left.unknown | right.unknown == 0 { Lane::of(bits) } else { Lane::undef(width) };
    Lane { poison: poison | left.poison | right.poison, ..lane }
}

/// Whether `nnan` or `ninf` rule out one of these values.
#[inline]
fn breaks_promise(flags: Flags, values: &[f64]) -> bool {
    flags.contains(Flags::NNAN) && values.iter().any(|value| value.is_nan())
        || flags.contains(Flags::NINF) && values.iter().any(|value| value.is_infinite())
}

#[inline]
pub(crate) fn float(op: BinaryOp, flags: Flags, real: Real, left: Lane, right: Lane) -> Lane {
    let (a, b) = (real.decode(left.bits), real.decode(right.bits));
    let bits = real.encode(match op {
        BinaryOp::FAdd => a + b,
        BinaryOp::FSub => a - b,
        BinaryOp::FMul => a * b,
        BinaryOp::FDiv => a / b,
        _ => a % b,
    });
    derived(
        bits,
        real.width(),
        flags.intersects(Flags::NNAN | Flags::NINF) && breaks_promise(flags, &[a, b, real.decode(bits)]),
        left,
        right,
    )
}

/// A negated product can be contracted as well as the product can, so the freedom stays.
#[inline]
pub(crate) fn negate(flags: Flags, real: Real, value: Lane) -> Lane {
    let poison = breaks_promise(flags, &[real.decode(value.bits)]);
    Lane { freedom: value.freedom, ..derived(value.bits ^ 1 << (real.width() - 1), real.width(), poison, value, value) }
}

#[inline]
pub(crate) fn icmp(predicate: IntPredicate, flags: Flags, width: u8, left: Lane, right: Lane) -> Lane {
    let (sa, sb) = (signed(left.bits, width), signed(right.bits, width));
    let order = if predicate.is_signed() { sa.cmp(&sb) } else { left.bits.cmp(&right.bits) };
    let poison = flags.contains(Flags::SAMESIGN) && (sa < 0) != (sb < 0);
    // The highest bit that is known to differ settles it, whatever lies below.
    let (unknown, differing) = (left.unknown | right.unknown, left.bits ^ right.bits);
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let settled = unknown == 0 || differing & !unknown > if is_equality { 0 } else { unknown };
    let lane = if settled { Lane::of(predicate.accepts(order).into()) } else { Lane::undef(1) };
    Lane { poison: poison | left.poison | right.poison, ..lane }
}

#[inline]
pub(crate) fn fcmp(predicate: FloatPredicate, flags: Flags, real: Real, left: Lane, right: Lane) -> Lane {
    let (a, b) = (real.decode(left.bits), real.decode(right.bits));
    derived(predicate.accepts(a.partial_cmp(&b)).into(), 1, breaks_promise(flags, &[a, b]), left, right)
}

/// Truncates or extends an integer or a pointer.
#[inline]
pub(crate) fn resize(from: u8, to: u8, is_signed: bool, flags: Flags, lane: Lane) -> Lane {
    let convert = |bits| if is_signed { signed(bits, from) as u64 } else { bits } & mask(to);
    let bits = convert(lane.bits);
    let poison = flags.contains(Flags::NUW) && bits != lane.bits
        || flags.contains(Flags::NSW) && signed(bits, to) != signed(lane.bits, from)
        || flags.contains(Flags::NNEG) && signed(lane.bits, from) < 0;
    Lane { bits, unknown: convert(lane.unknown), origin: lane.origin, poison: poison | lane.poison, ..Lane::default() }
}

#[inline]
pub(crate) fn select(condition: Lane, if_true: Lane, if_false: Lane) -> Lane {
    if condition.is_defined() {
        return if condition.bits != 0 { if_true } else { if_false };
    }
    let unknown = if_true.unknown | if_false.unknown | if_true.bits ^ if_false.bits;
    let poison = condition.poison || if_true.poison && if_false.poison;
    Lane { bits: if_true.bits & !unknown, unknown, origin: if_true.origin, poison, ..Lane::default() }
}
