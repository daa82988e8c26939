//! `convert_int4_sat_rte` and its kin, and SPIR-V's conversions and arithmetic, whose names carry the same suffixes.

use rustc_apfloat::Round;
use sinter_ir::{BinaryOp, Int};
use smallvec::SmallVec;

use super::Call;
use crate::error::Result;
use crate::lower::{Conversion, Lowering, Number};
use crate::real::Real;

/// The rounding mode among the words of a name.
pub(super) fn rounding(name: &str) -> Option<Round> {
    name.split('_').find_map(|word| match word {
        "rte" => Some(Round::NearestTiesToEven),
        "rtz" => Some(Round::TowardZero),
        "rtp" => Some(Round::TowardPositive),
        "rtn" => Some(Round::TowardNegative),
        _ => None,
    })
}

/// SPIR-V's arithmetic in a rounding mode, such as `__spirv_FAdd_Rfloat_rtp` and `__spirv_ocl_fma_Rfloat_rtz`.
pub(super) fn lower_rounded(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let (Some(round), Ok(real)) = (rounding(call.name), lowering.real(call.result)) else { return Ok(false) };
    let name = call.name.trim_start_matches("__spirv_").split('_').next().unwrap_or_default();
    let compute: fn(Real, &[u64], Round) -> u64 = match (name, call.arguments.len()) {
        _ if !call.all(|reg| reg.ty == call.result.ty) => return Ok(false),
        ("FAdd", 2) => |real, x, round| real.rounded(BinaryOp::FAdd, x[0], x[1], round),
        ("FSub", 2) => |real, x, round| real.rounded(BinaryOp::FSub, x[0], x[1], round),
        ("FMul", 2) => |real, x, round| real.rounded(BinaryOp::FMul, x[0], x[1], round),
        ("FDiv", 2) => |real, x, round| real.rounded(BinaryOp::FDiv, x[0], x[1], round),
        ("fma", 3) => |real, x, round| real.fused([x[0], x[1], x[2]], round),
        ("sqrt", 1) => |real, x, round| real.root(x[0], round),
        _ => return Ok(false),
    };
    lowering.lanewise(call.result, call.arguments, move |x| {
        let operands: SmallVec<[u64; 3]> = x.iter().map(Int::low_u64).collect();
        Some(Int::new(real.width().into(), compute(real, &operands, round)))
    });
    Ok(true)
}

pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let &[value] = call.arguments else { return Ok(false) };
    let operation = call.name.strip_prefix("__spirv_").and_then(|name| name.split('_').next());
    let (from_signed, to_signed) = match (call.name.strip_prefix("convert_"), operation) {
        (Some(target), _) => (call.is_signed, !target.starts_with('u')),
        (_, Some("ConvertFToS" | "ConvertSToF" | "SConvert" | "FConvert")) => (true, true),
        (_, Some("ConvertFToU" | "ConvertUToF" | "UConvert")) => (false, false),
        (_, Some("SatConvertSToU")) => (true, false),
        (_, Some("SatConvertUToS")) => (false, true),
        _ => return Ok(false),
    };
    let number = |reg, is_signed| match lowering.is_int(reg) {
        true if is_signed => Ok(Number::Signed),
        true => Ok(Number::Unsigned),
        false => lowering.real(reg).map(Number::Float),
    };
    let (from, to) = (number(value, from_signed)?, number(call.result, to_signed)?);
    let saturates = call.name.split('_').any(|word| word == "sat" || word.starts_with("SatConvert"));
    lowering.convert(Conversion { from, to, saturates, round: rounding(call.name) }, call.result, value)?;
    Ok(true)
}
