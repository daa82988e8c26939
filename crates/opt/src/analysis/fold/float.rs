//! Float arithmetic, rounded to nearest as IEEE 754 says.
//!
//! Whatever reads or gives a subnormal number is left alone, since a GPU may flush those to zero. So is whatever gives
//! a NaN, whose bits are the hardware's choice.

use std::cmp::Ordering;

use rustc_apfloat::{Float as Arithmetic, FloatConvert, Round, Status, ieee};
use sinter_ir::{BinaryOp, Const, Float, FloatKind, Int, Intrinsic, Module};

/// Evaluates `$body` with `$format` as the type that computes in `$kind`.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half Half, BFloat BFloat, Float Single, Double Double)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $ty:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = ieee::$ty;
                $body
            })*
            _ => None,
        }
    };
}

fn read<F: Arithmetic>(value: Float) -> Option<F> {
    Some(F::from_bits(value.bits())).filter(|value| !value.is_denormal())
}

fn write<F: Arithmetic>(kind: FloatKind, value: F) -> Option<Float> {
    (!value.is_nan() && !value.is_denormal()).then(|| Float::from_bits(kind, value.to_bits()))
}

pub(super) fn binary(op: BinaryOp, left: Float, right: Float) -> Option<Float> {
    in_format!(left.kind(), F => {
        let (x, y) = (read::<F>(left)?, read::<F>(right)?);
        let result = match op {
            BinaryOp::FAdd => x + y,
            BinaryOp::FSub => x - y,
            BinaryOp::FMul => x * y,
            BinaryOp::FDiv => x / y,
            _ => x.c_fmod(y),
        };
        write(left.kind(), result.value)
    })
}

pub(super) fn negate(value: Float) -> Option<Float> {
    in_format!(value.kind(), F => Some(Float::from_bits(value.kind(), (-F::from_bits(value.bits())).to_bits())))
}

/// The order of two numbers, which is `Some(None)` if one is a NaN.
pub(super) fn compare(left: Float, right: Float) -> Option<Option<Ordering>> {
    in_format!(left.kind(), F => Some(read::<F>(left)?.partial_cmp(&read::<F>(right)?)))
}

pub(super) fn convert(value: Float, kind: FloatKind) -> Option<Float> {
    in_format!(value.kind(), From => in_format!(kind, To => {
        write::<To>(kind, read::<From>(value)?.convert(&mut false).value)
    }))
}

pub(super) fn to_int(value: Float, width: u32, signed: bool) -> Option<Int> {
    let bits = (2..=64).contains(&width).then_some(width as usize)?;
    let result = in_format!(value.kind(), F => {
        let value = read::<F>(value)?;
        Some(if signed { value.to_i128(bits).map(|int| int as u128) } else { value.to_u128(bits) })
    })?;
    (!result.status.contains(Status::INVALID_OP)).then(|| Int::from_u128(width, result.value))
}

pub(super) fn from_int(int: &Int, kind: FloatKind, signed: bool) -> Option<Float> {
    let int = if signed { i128::from(int.to_i64()?) } else { i128::from(int.to_u64()?) };
    in_format!(kind, F => write(kind, F::from_i128(int).value))
}

pub(super) fn intrinsic(module: &Module, intrinsic: Intrinsic, arguments: &[Const]) -> Option<Const> {
    let kind = module.as_float(*arguments.first()?)?.kind();
    let result = in_format!(kind, F => {
        let argument = |position: usize| read::<F>(module.as_float(*arguments.get(position)?)?);
        write(kind, exact_function(intrinsic, argument)?)
    });
    result.map(|result| module.const_float(result))
}

/// The functions whose result is the same on every target.
fn exact_function<F: Arithmetic>(intrinsic: Intrinsic, argument: impl Fn(usize) -> Option<F>) -> Option<F> {
    let x = argument(0)?;
    let rounded = |mode| Some(x.round_to_integral(mode).value);
    match intrinsic {
        Intrinsic::FAbs => Some(x.abs()),
        Intrinsic::CopySign => Some(x.copy_sign(argument(1)?)),
        Intrinsic::Floor => rounded(Round::TowardNegative),
        Intrinsic::Ceil => rounded(Round::TowardPositive),
        Intrinsic::Trunc => rounded(Round::TowardZero),
        Intrinsic::Round => rounded(Round::NearestTiesToAway),
        Intrinsic::Rint | Intrinsic::NearbyInt | Intrinsic::RoundEven => rounded(Round::NearestTiesToEven),
        Intrinsic::MinNum | Intrinsic::Minimum | Intrinsic::MaxNum | Intrinsic::Maximum => {
            let y = argument(1)?;
            // Targets disagree about NaNs, and about zeros of opposite sign.
            let order = x.partial_cmp(&y).filter(|order| order.is_ne() || x.bitwise_eq(y))?;
            Some(if order.is_lt() == matches!(intrinsic, Intrinsic::MinNum | Intrinsic::Minimum) { x } else { y })
        }
        Intrinsic::Fma => Some(x.mul_add(argument(1)?, argument(2)?).value),
        Intrinsic::FMulAdd => {
            let (product, addend) = ((x * argument(1)?).value, argument(2)?);
            let fused = x.mul_add(argument(1)?, addend).value;
            // The target may round once or twice.
            (!product.is_denormal() && fused.bitwise_eq((product + addend).value)).then_some(fused)
        }
        _ => None,
    }
}
