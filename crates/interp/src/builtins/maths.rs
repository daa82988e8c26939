//! Functions of floats, by their OpenCL names. They come from the `libm` crate, so every host gives the same bits.

use std::f64::consts::PI;

use rustc_apfloat::Round;
use sinter_ir::{Access, Align, BinaryOp, Flags, Int};

use super::Call;
use crate::error::Result;
use crate::lower::{Lowering, Reg};
use crate::real::Real;

/// The OpenCL name of a function of CUDA's or ROCm's device library, of an AMDGCN intrinsic, or of C's `float` maths.
pub(super) fn library_name(name: &str, result: Option<Real>) -> Option<&str> {
    let name = if let Some(name) = name.strip_prefix("__ocml_") {
        name.rsplit_once('_')?.0
    } else if let Some(name) = name.strip_prefix("llvm.amdgcn.") {
        let (name, modifiers) = name.split_once('.')?;
        matches!(modifiers, "f16" | "f32" | "f64").then_some(())?;
        match name {
            "sqrt" | "exp2" => name,
            "rsq" => "rsqrt",
            "rcp" => "recip",
            "log" => "log2",
            _ => return None,
        }
    } else {
        let plain = name.strip_prefix("__nv_fast_").or(name.strip_prefix("__nv_"));
        let is_known = |name: &&str| unary(name).is_some() || binary(name).is_some() || *name == "fma";
        let single = plain.unwrap_or(name).strip_suffix('f').filter(|_| result == Some(Real::Single)).filter(is_known);
        single.or(plain)?
    };
    Some(name)
}

pub(super) fn unary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sqrt" => f64::sqrt,
        "rsqrt" => |x| 1.0 / x.sqrt(),
        "recip" => |x| 1.0 / x,
        "cbrt" => libm::cbrt,
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "trunc" => f64::trunc,
        "round" => f64::round,
        "rint" | "nearbyint" | "roundeven" => f64::round_ties_even,
        "canonicalize" => |x| x,
        "fabs" => f64::abs,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "exp10" => libm::exp10,
        "expm1" => libm::expm1,
        "log" => libm::log,
        "log2" => libm::log2,
        "log10" => libm::log10,
        "log1p" => libm::log1p,
        "logb" => |x| if x.is_normal() || x.is_subnormal() { libm::ilogb(x).into() } else { libm::log2(x.abs()) },
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "asin" => libm::asin,
        "acos" => libm::acos,
        "atan" => libm::atan,
        "sinh" => libm::sinh,
        "cosh" => libm::cosh,
        "tanh" => libm::tanh,
        "asinh" => libm::asinh,
        "acosh" => libm::acosh,
        "atanh" => libm::atanh,
        "sinpi" => sin_pi,
        "cospi" => |x| sin_pi(0.5 - x.abs() % 2.0) + 0.0,
        "tanpi" => |x| sin_pi(x) / (sin_pi(0.5 - x.abs() % 2.0) + 0.0),
        "asinpi" => |x| libm::asin(x) / PI,
        "acospi" => |x| libm::acos(x) / PI,
        "atanpi" => |x| libm::atan(x) / PI,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        "tgamma" => libm::tgamma,
        "lgamma" => libm::lgamma,
        "degrees" => f64::to_degrees,
        "radians" => f64::to_radians,
        "sign" => |x| match x {
            _ if x.is_nan() => 0.0,
            0.0 => x,
            _ => x.signum(),
        },
        _ => return None,
    })
}

/// Reducing before multiplying keeps the zeros exact.
fn sin_pi(x: f64) -> f64 {
    let whole = x.round();
    let value = libm::sin((x - whole) * PI);
    match value {
        0.0 => 0.0_f64.copysign(x),
        _ if whole % 2.0 == 0.0 => value,
        _ => -value,
    }
}

fn binary(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "fmin" | "min" | "fmin_common" | "minnum" => |x, y| if y < x || x.is_nan() { y } else { x },
        "fmax" | "max" | "fmax_common" | "maxnum" => |x, y| if y > x || x.is_nan() { y } else { x },
        "minimum" => libm::fminimum,
        "maximum" => libm::fmaximum,
        "minimumnum" => libm::fminimum_num,
        "maximumnum" => libm::fmaximum_num,
        "minmag" => |x, y| {
            if x.abs() < y.abs() {
                x
            } else if y.abs() < x.abs() {
                y
            } else {
                x.min(y)
            }
        },
        "maxmag" => |x, y| {
            if x.abs() > y.abs() {
                x
            } else if y.abs() > x.abs() {
                y
            } else {
                x.max(y)
            }
        },
        "copysign" => f64::copysign,
        "divide" => |x, y| x / y,
        "fdim" => libm::fdim,
        "fmod" => libm::fmod,
        "remainder" => libm::remainder,
        "hypot" => libm::hypot,
        "atan2" => libm::atan2,
        "atan2pi" => |y, x| libm::atan2(y, x) / PI,
        "pow" | "pown" | "powi" => libm::pow,
        "powr" => |x, y| if x < 0.0 { f64::NAN } else { libm::pow(x.abs(), y) },
        "rootn" => |x, n| match n {
            0.0 => f64::NAN,
            _ if n % 2.0 != 0.0 => libm::pow(x.abs(), 1.0 / n).copysign(x),
            _ => libm::pow(x, 1.0 / n),
        },
        "ldexp" => |x, exponent| libm::ldexp(x, exponent as i32),
        "step" => |edge, x| if x < edge { 0.0 } else { 1.0 },
        _ => return None,
    })
}

fn ternary(name: &str) -> Option<fn(f64, f64, f64) -> f64> {
    Some(match name {
        "clamp" | "fclamp" => |x, low, high| x.max(low).min(high),
        "mix" => |x, y, share| x + (y - x) * share,
        "smoothstep" => |low, high, x| {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        },
        _ => return None,
    })
}

/// The tests, under their names in OpenCL and in SPIR-V. Those of one value get it twice.
fn test(name: &str) -> Option<fn(f64, f64) -> bool> {
    Some(match name.strip_prefix("__spirv_").unwrap_or(name) {
        "isequal" | "FOrdEqual" => |x, y| x == y,
        "isnotequal" | "FUnordNotEqual" => |x, y| x != y,
        "isgreater" | "FOrdGreaterThan" => |x, y| x > y,
        "isgreaterequal" | "FOrdGreaterThanEqual" => |x, y| x >= y,
        "isless" | "FOrdLessThan" => |x, y| x < y,
        "islessequal" | "FOrdLessThanEqual" => |x, y| x <= y,
        "islessgreater" | "LessOrGreater" | "FOrdNotEqual" => {
            |x, y| x.partial_cmp(&y).is_some_and(|order| order.is_ne())
        }
        "isordered" | "Ordered" => |x, y| x.partial_cmp(&y).is_some(),
        "isunordered" | "Unordered" | "isnan" | "IsNan" => |x, y| x.partial_cmp(&y).is_none(),
        "isinf" | "IsInf" => |x, _| x.is_infinite(),
        "isfinite" | "IsFinite" => |x, _| x.is_finite(),
        "signbit" | "SignBitSet" => |x, _| x.is_sign_negative(),
        _ => return None,
    })
}

impl Lowering<'_> {
    /// Computes each lane in `f64`. Integer operands are signed, and an integer result is truncated.
    pub(super) fn in_doubles(
        &mut self,
        result: Reg,
        operands: &[Reg],
        formula: impl Fn([f64; 3]) -> f64 + Send + Sync + 'static,
    ) -> Result<()> {
        let format = |reg| if self.is_int(reg) { Ok(None) } else { self.real(reg).map(Some) };
        let formats = operands.iter().map(|&operand| format(operand)).collect::<Result<Vec<_>>>()?;
        let (width, result_format) = (self.width_of(result.ty), format(result)?);
        self.lanewise(result, operands, move |x| {
            let mut values = [0.0; 3];
            for ((value, bits), format) in values.iter_mut().zip(x).zip(&formats) {
                *value =
                    format.map_or(bits.to_i64().map(|int| int as f64), |real| Some(real.decode(bits.low_u64())))?;
            }
            let value = formula(values);
            Some(
                result_format
                    .map_or_else(|| Int::from_i64(width, value as i64), |real| Int::new(width, real.encode(value))),
            )
        });
        Ok(())
    }
}

pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let Call { result, arguments, .. } = call;
    let name = call.name.strip_prefix("native_").or(call.name.strip_prefix("half_")).unwrap_or(call.name);
    let Some(&first) = arguments.first().filter(|&&first| lowering.is_float(first)) else { return Ok(false) };
    if let &[value, pointer] = arguments
        && lowering.is_pointer(pointer)
        && result.ty == value.ty
    {
        return with_second_result(lowering, name, result, value, pointer);
    }
    if lowering.is_int(result) {
        return classify(lowering, call, first);
    }
    if !call.all(|reg| lowering.is_float(reg) || lowering.is_int(reg)) {
        return Ok(false);
    }
    let is_uniform = call.all(|reg| lowering.module.scalar_type(reg.ty) == lowering.module.scalar_type(result.ty));
    let sign = Int::signed_min(lowering.width_of(result.ty));
    match (name, arguments) {
        // These two leave the payload of a NaN alone.
        ("fabs", [_]) if is_uniform => lowering.lanewise(result, arguments, move |x| Some(x[0].and(&sign.not()))),
        ("copysign", [_, _]) if is_uniform => {
            lowering.lanewise(result, arguments, move |x| Some(x[0].and(&sign.not()).or(&x[1].and(&sign))));
        }
        ("fma", [_, _, _]) if is_uniform => {
            let real = lowering.real(result)?;
            lowering.lanewise(result, arguments, move |x| {
                Some(Int::new(x[0].width(), real.fused([0, 1, 2].map(|at| x[at].low_u64()), Round::NearestTiesToEven)))
            });
        }
        ("mad" | "fmuladd", &[a, b, c]) if is_uniform => {
            lowering.binary(BinaryOp::FMul, Flags::empty(), result, a, b)?;
            lowering.binary(BinaryOp::FAdd, Flags::empty(), result, result, c)?;
        }
        ("nextafter", [_, _]) if is_uniform => {
            let real = lowering.real(result)?;
            lowering.lanewise(result, arguments, move |x| Some(Int::new(x[0].width(), next_after(real, &x[0], &x[1]))));
        }
        _ => match (arguments.len(), unary(name), binary(name), ternary(name)) {
            (1, Some(function), ..) => lowering.in_doubles(result, arguments, move |[x, ..]| function(x))?,
            (2, _, Some(function), _) => lowering.in_doubles(result, arguments, move |[x, y, _]| function(x, y))?,
            (3, .., Some(function)) => lowering.in_doubles(result, arguments, move |[x, y, z]| function(x, y, z))?,
            _ => return Ok(false),
        },
    }
    Ok(true)
}

fn next_after(real: Real, from: &Int, towards: &Int) -> u64 {
    let (x, y) = (real.decode(from.low_u64()), real.decode(towards.low_u64()));
    match x.partial_cmp(&y) {
        None => real.encode(x + y),
        Some(order) if order.is_eq() => towards.low_u64(),
        Some(_) if x == 0.0 => real.encode(0.0_f64.copysign(y)) | 1,
        Some(order) if order.is_lt() == (x > 0.0) => from.low_u64() + 1,
        Some(_) => from.low_u64() - 1,
    }
}

/// The functions from floats to integers. As in OpenCL, truth is 1 for a scalar and all ones in a vector.
fn classify(lowering: &mut Lowering<'_>, call: Call<'_>, first: Reg) -> Result<bool> {
    let last = call.arguments[call.arguments.len() - 1];
    let truth = if lowering.vector_len(call.result) > 1 { -1 } else { 1 };
    match (call.name, test(call.name)) {
        _ if call.arguments.len() > 2 || last.ty != first.ty => return Ok(false),
        (_, Some(test)) => {
            lowering
                .in_doubles(call.result, &[first, last], move |[x, y, _]| f64::from(truth * i8::from(test(x, y))))?;
        }
        ("isnormal" | "__spirv_IsNormal", _) => {
            const NORMAL: u64 = 0x108;
            let (real, width) = (lowering.real(first)?, lowering.width_of(call.result.ty));
            lowering.lanewise(call.result, &[first], move |x| {
                Some(Int::from_i64(width, (truth * i8::from(real.class(x[0].low_u64()) & NORMAL != 0)).into()))
            });
        }
        ("ilogb", _) => lowering
            .in_doubles(call.result, &[first], |[x, ..]| if x.is_nan() { i32::MAX } else { libm::ilogb(x) }.into())?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn with_second_result(lowering: &mut Lowering<'_>, name: &str, result: Reg, value: Reg, pointer: Reg) -> Result<bool> {
    let (module, real) = (lowering.module, lowering.real(value)?);
    let below_one = real.decode(real.encode(1.0) - 1);
    let parts: fn(f64) -> (f64, f64) = match name {
        "sincos" => libm::sincos,
        "modf" => libm::modf,
        "fract" => |x| (if x.is_infinite() || x == 0.0 { 0.0_f64.copysign(x) } else { x - x.floor() }, x.floor()),
        "frexp" => |x| (libm::frexp(x).0, libm::frexp(x).1.into()),
        "lgamma_r" => |x| (libm::lgamma_r(x).0, libm::lgamma_r(x).1.into()),
        _ => return Ok(false),
    };
    let is_int = matches!(name, "frexp" | "lgamma_r");
    let second =
        lowering.temporary(if is_int { module.shaped_like(value.ty, sinter_ir::Type::I32) } else { value.ty })?;
    let limit = if name == "fract" { below_one } else { f64::INFINITY };
    lowering.in_doubles(result, &[value], move |[x, ..]| parts(x).0.clamp(f64::NEG_INFINITY, limit))?;
    lowering.in_doubles(second, &[value], move |[x, ..]| parts(x).1)?;
    lowering.store(second, pointer, Access::from(Align::ONE))?;
    Ok(true)
}
