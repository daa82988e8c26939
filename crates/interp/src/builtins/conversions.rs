//! `convert_int4_sat_rte` and its kin, and SPIR-V's conversions, whose names carry the same suffixes.

use rustc_apfloat::Round;

use super::Call;
use crate::error::Result;
use crate::lower::{Conversion, Lowering, Number};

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
