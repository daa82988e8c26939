//! `convert_*`.

use sinter_ir::{Body, Builder, CastOp, Cursor, Func, Module, Op};

use super::site::{Outcome, Site, Skip, expected, known, require};
use crate::editor::{call_builtin, replace_call};
use crate::mangle::base_name;
use crate::names::{ROUNDINGS, lanes, type_name};
use crate::recorded::Arg;
use crate::rules::Rules;

fn suffixes(saturates: bool, rounding: Option<&str>) -> String {
    saturates.then_some("sat").into_iter().chain(rounding).map(|word| format!("_{word}")).collect()
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let mut words = known(site.name.strip_prefix("convert_"))?.split('_').peekable();
    let target = known(words.next())?;
    let (saturates, rounding) = (words.next_if_eq(&"sat").is_some(), words.next_if(|word| ROUNDINGS.contains(word)));
    let to_unsigned = target.starts_with('u');
    if words.next().is_some() || type_name(site.module, site.result, to_unsigned).as_deref() != Some(target) {
        return Err(Skip::Unknown);
    }
    let ([source], from) = (site.exactly()?, site.ty(0)?);
    require(site.lanes(from) == site.lanes(site.result) && (site.is_int(from) || site.is_float(from)))?;
    let from_unsigned = site.is_unsigned(0)?;
    let changes_sign = saturates && from_unsigned != to_unsigned;
    let (op, suffixes) = match (site.is_float(from), site.is_float(site.result)) {
        _ if from == site.result && !changes_sign => return site.replace(source.value),
        (false, false) if changes_sign => {
            (if to_unsigned { "SatConvertSToU" } else { "SatConvertUToS" }, String::new())
        }
        (false, false) => (if from_unsigned { "UConvert" } else { "SConvert" }, suffixes(saturates, None)),
        (false, true) => (if from_unsigned { "ConvertUToF" } else { "ConvertSToF" }, suffixes(saturates, rounding)),
        (true, false) => (if to_unsigned { "ConvertFToU" } else { "ConvertFToS" }, suffixes(saturates, rounding)),
        (true, true) => ("FConvert", suffixes(saturates, rounding)),
    };
    site.rename(&format!("{op}_R{target}{suffixes}"))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let (from_unsigned, to_unsigned) = match site.name {
        "SConvert" | "FConvert" | "ConvertSToF" | "ConvertFToS" => (false, false),
        "ConvertFToU" | "SatConvertSToU" => (false, true),
        "ConvertUToF" | "SatConvertUToS" => (true, false),
        "UConvert" => (true, true),
        _ => return Err(Skip::Unknown),
    };
    let saturates = site.name.starts_with("Sat") || site.suffixes.contains(&"sat");
    let rounding = ROUNDINGS.into_iter().find(|mode| site.suffixes.contains(mode));
    let stem = stem(from_unsigned, &expected(type_name(site.module, site.result, to_unsigned))?);
    site.rename(&(stem + &suffixes(saturates, rounding)))
}

fn stem(from_unsigned: bool, target: &str) -> String {
    format!("{}convert_{target}", if from_unsigned { "u" } else { "" })
}

/// Turns LLVM's casts between OpenCL's vector types into calls.
pub(super) fn vector_casts_to_calls(module: &Module, func: Func, body: &mut Body) {
    use CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SExt, SiToFp, Trunc, UiToFp, ZExt};
    // A library's own conversions would call themselves.
    if base_name(module.global_name(func)).is_some_and(|name| name.starts_with(b"convert_")) {
        return;
    }
    let mut cursor = Cursor::new(body);
    while let Some(cast) = cursor.next_inst(body) {
        let Op::Cast(op @ (Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp)) = body[cast].op
        else {
            continue;
        };
        let (source, ty) = (body.operand(cast, 0), body[cast].ty);
        let exists = lanes(module, ty).and_then(|_| type_name(module, module.type_of(body, source), false));
        let Some(target) = exists.and_then(|_| type_name(module, ty, op == FpToUi)) else { continue };
        let mut build = Builder::before(module, body, cast);
        let args = [Arg::new(&build, source)];
        // If the name is taken, the cast still means the same.
        if let Ok(call) =
            call_builtin(&mut build, Rules::OpenCl, &stem(matches!(op, ZExt | UiToFp), &target), ty, &args)
        {
            replace_call(body, cast, call.value);
        }
    }
}
