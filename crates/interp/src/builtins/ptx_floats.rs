//! PTX's float instructions, as `llvm.nvvm` intrinsics or as a line of inline assembly.
//!
//! Both spell an operation and then its modifiers, as in `mul.rz.ftz.f32`; the types are taken from the call. An
//! approximate instruction gives the exact result, rounded.

use rustc_apfloat::Round;
use sinter_ir::{BinaryOp, Int};

use super::Call;
use crate::error::Result;
use crate::lower::{Conversion, Lowering, Number};
use crate::real::Real;

#[derive(Clone, Copy, Default)]
struct Modifiers {
    round: Option<Round>,
    /// `.ftz`: subnormal operands and results become zero.
    flushes: bool,
    /// `.sat`: the result is clamped to [0, 1], and a NaN becomes 0.
    saturates: bool,
    /// `.nan`: a minimum or maximum with a NaN is a NaN.
    keeps_nan: bool,
}

impl Modifiers {
    fn parse<'a>(words: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut modifiers = Self::default();
        for word in words {
            match word {
                "rn" => modifiers.round = Some(Round::NearestTiesToEven),
                "rz" => modifiers.round = Some(Round::TowardZero),
                "rp" => modifiers.round = Some(Round::TowardPositive),
                "rm" => modifiers.round = Some(Round::TowardNegative),
                "ftz" => modifiers.flushes = true,
                "sat" => modifiers.saturates = true,
                "nan" | "NaN" => modifiers.keeps_nan = true,
                "approx" | "full" | "f" | "d" | "f16" | "f16x2" | "v2f16" | "f32" | "f64" => {}
                _ => return None,
            }
        }
        Some(modifiers)
    }

    fn flush(self, real: Real, bits: u64) -> u64 {
        const SUBNORMAL: u64 = 0x90;
        if self.flushes && real.class(bits) & SUBNORMAL != 0 { bits & 1 << (real.width() - 1) } else { bits }
    }

    fn finish(self, real: Real, bits: u64) -> u64 {
        let (bits, value) = (self.flush(real, bits), real.decode(bits));
        match self.saturates {
            true if value > 1.0 => real.encode(1.0),
            true if value <= 0.0 || value.is_nan() => 0,
            _ => bits,
        }
    }
}

type Formula = Box<dyn Fn(&[u64]) -> u64 + Send + Sync>;

fn formula(name: &str, operands: usize, real: Real, modifiers: Modifiers) -> Option<Formula> {
    let round = modifiers.round.unwrap_or(Round::NearestTiesToEven);
    let binary = |op| -> Formula { Box::new(move |x| real.rounded(op, x[0], x[1], round)) };
    let in_doubles =
        |function: fn(f64) -> f64| -> Formula { Box::new(move |x| real.encode(function(real.decode(x[0])))) };
    let choose = |function: fn(f64, f64) -> f64| -> Formula {
        Box::new(move |x| real.encode(function(real.decode(x[0]), real.decode(x[1]))))
    };
    Some(match (name, operands) {
        ("add", 2) => binary(BinaryOp::FAdd),
        ("sub", 2) => binary(BinaryOp::FSub),
        ("mul", 2) => binary(BinaryOp::FMul),
        ("div", 2) => binary(BinaryOp::FDiv),
        ("rcp", 1) => Box::new(move |x| real.rounded(BinaryOp::FDiv, real.encode(1.0), x[0], round)),
        ("fma", 3) => Box::new(move |x| real.fused([x[0], x[1], x[2]], round)),
        ("sqrt", 1) => Box::new(move |x| real.root(x[0], round)),
        ("fmin" | "min", 2) => choose(if modifiers.keeps_nan { libm::fminimum } else { libm::fminimum_num }),
        ("fmax" | "max", 2) => choose(if modifiers.keeps_nan { libm::fmaximum } else { libm::fmaximum_num }),
        ("fabs" | "abs", 1) => Box::new(move |x| x[0] & !(1 << (real.width() - 1))),
        ("saturate", 1) => Box::new(move |x| Modifiers { saturates: true, ..modifiers }.finish(real, x[0])),
        ("rsqrt", 1) => in_doubles(|x| 1.0 / x.sqrt()),
        ("floor", 1) => in_doubles(f64::floor),
        ("ceil", 1) => in_doubles(f64::ceil),
        ("trunc", 1) => in_doubles(f64::trunc),
        // This is `cvt.rni`, whatever C's function of the same name does.
        ("round", 1) => in_doubles(f64::round_ties_even),
        ("ex2", 1) => in_doubles(libm::exp2),
        ("lg2", 1) => in_doubles(libm::log2),
        ("sin", 1) => in_doubles(libm::sin),
        ("cos", 1) => in_doubles(libm::cos),
        ("tanh", 1) => in_doubles(libm::tanh),
        _ => return None,
    })
}

/// How a type is read, by its name in an intrinsic such as `d2ull` or in a `cvt`, and its width.
fn number(name: &str) -> Option<(Number, u32)> {
    Some(match name {
        "h" | "f16" => (Number::Float(Real::Half), 16),
        "bf16" => (Number::Float(Real::BFloat), 16),
        "f" | "f32" => (Number::Float(Real::Single), 32),
        "d" | "f64" => (Number::Float(Real::Double), 64),
        "i" => (Number::Signed, 32),
        "ui" => (Number::Unsigned, 32),
        "ll" => (Number::Signed, 64),
        "ull" => (Number::Unsigned, 64),
        _ => return None,
    })
}

/// Lowers a call whose name is an instruction with its modifiers, and says whether that is one of these.
pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let mut words = call.name.split('.');
    let name = words.next().unwrap_or_default();
    let types = match name {
        "cvt" => words.next_back().zip(words.next_back()),
        _ => name.split_once('2'),
    };
    let Some(modifiers) = Modifiers::parse(words) else { return Ok(false) };
    if let Some((from, to)) = types.and_then(|(from, to)| number(from).zip(number(to))) {
        return Ok(convert(lowering, call, from, to, modifiers));
    }
    let Ok(real) = lowering.real(call.result) else { return Ok(false) };
    let formula = formula(name, call.arguments.len(), real, modifiers);
    let Some(formula) = formula.filter(|_| call.all(|reg| reg.ty == call.result.ty)) else { return Ok(false) };
    lowering.lanewise(call.result, call.arguments, move |x| {
        let operands: smallvec::SmallVec<[u64; 3]> = x.iter().map(|x| modifiers.flush(real, x.low_u64())).collect();
        Some(Int::new(real.width().into(), modifiers.finish(real, formula(&operands))))
    });
    Ok(true)
}

/// A half may come in an integer register, so only the widths of the call's types count.
fn convert(
    lowering: &mut Lowering<'_>,
    call: Call<'_>,
    (from, from_width): (Number, u32),
    (to, to_width): (Number, u32),
    modifiers: Modifiers,
) -> bool {
    let &[value] = call.arguments else { return false };
    if (lowering.width_of(value.ty), lowering.width_of(call.result.ty)) != (from_width, to_width) {
        return false;
    }
    let conversion = Conversion { from, to, saturates: true, round: modifiers.round };
    lowering.lanewise(call.result, &[value], move |x| {
        // In a conversion, `.ftz` concerns only single precision.
        let flush = |number, value: &Int| match number {
            Number::Float(Real::Single) => Int::new(32, modifiers.flush(Real::Single, value.low_u64())),
            _ => value.clone(),
        };
        let converted = flush(to, &conversion.apply(&flush(from, &x[0]), to_width)?);
        Some(match to {
            Number::Float(real) => {
                Int::new(to_width, Modifiers { flushes: false, ..modifiers }.finish(real, converted.low_u64()))
            }
            // PTX turns a NaN into the top bit alone, except from `f32` to 32 bits.
            _ if is_nan(from, &x[0]) && from_width.max(to_width) == 64 => Int::signed_min(to_width),
            _ => converted,
        })
    });
    true
}

fn is_nan(number: Number, value: &Int) -> bool {
    matches!(number, Number::Float(real) if real.decode(value.low_u64()).is_nan())
}
