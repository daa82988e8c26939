//! The atomic functions of OpenCL 1 and 2 and of SPIR-V. Orderings and scopes make no difference here.

use sinter_ir::{Align, Flags, RmwOp};

use super::Call;
use crate::error::{AccessKind, Result};
use crate::lower::Lowering;

pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let (result, Some((&pointer, rest))) = (call.result, call.arguments.split_first()) else { return Ok(false) };
    let opencl = call.name.strip_prefix("atomic_").or(call.name.strip_prefix("atom_"));
    let opencl = opencl.map(|name| name.trim_start_matches("fetch_").trim_end_matches("_explicit"));
    // SPIR-V puts the scope and the semantics before the values.
    let (name, values) = match (opencl, call.name.strip_prefix("__spirv_Atomic")) {
        _ if !lowering.is_pointer(pointer) => return Ok(false),
        (Some(name), _) => (name, rest),
        (_, Some(name)) => (name, rest.get(if name.starts_with("Compare") { 3.. } else { 2.. }).unwrap_or_default()),
        _ => return Ok(false),
    };
    let align_of = |ty| Align::covering(lowering.module.store_size(ty).unwrap_or(1));
    let (align, has_result) = (align_of(result.ty), lowering.width_of(result.ty) > 0);
    match (name, values) {
        ("load" | "Load", _) if has_result => lowering.transfer(AccessKind::AtomicRead, result, pointer, 0, align)?,
        ("store" | "Store", &[value, ..]) => {
            lowering.transfer(AccessKind::AtomicWrite, value, pointer, 0, align_of(value.ty))?
        }
        ("init", &[value]) => lowering.transfer(AccessKind::Write, value, pointer, 0, align_of(value.ty))?,
        ("inc" | "IIncrement" | "dec" | "IDecrement", []) if lowering.is_int(result) => {
            let step = lowering.number(result.ty, if matches!(name, "inc" | "IIncrement") { 1 } else { -1 })?;
            lowering.update(RmwOp::Add, result, pointer, step, align)?;
        }
        ("cmpxchg" | "CompareExchange" | "CompareExchangeWeak", &[a, b])
            if has_result && [a.ty, b.ty] == [result.ty; 2] =>
        {
            lowering.compare_exchange(result, pointer, if opencl.is_some() { [a, b] } else { [b, a] }, align)?;
        }
        ("compare_exchange_strong" | "compare_exchange_weak", &[place, new, ..])
            if lowering.is_pointer(place) && lowering.is_int(result) && lowering.width_of(new.ty) > 0 =>
        {
            let (align, expected, old) = (align_of(new.ty), lowering.temporary(new.ty)?, lowering.temporary(new.ty)?);
            lowering.load(expected, place, align.into())?;
            let equal = lowering.compare_exchange(old, pointer, [expected, new], align)?;
            lowering.store(old, place, align.into())?;
            lowering.resize(false, Flags::empty(), result, equal);
        }
        (_, &[value, ..]) if has_result && value.ty == result.ty => {
            let Some(op) = operation(name, lowering.is_float(value), call.is_signed) else { return Ok(false) };
            lowering.update(op, result, pointer, value, align)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn operation(name: &str, is_float: bool, is_signed: bool) -> Option<RmwOp> {
    Some(match (name, is_float) {
        ("xchg" | "exchange" | "Exchange", _) => RmwOp::Xchg,
        ("add" | "FAddEXT", true) => RmwOp::FAdd,
        ("sub", true) => RmwOp::FSub,
        ("min" | "FMinEXT", true) => RmwOp::FMin,
        ("max" | "FMaxEXT", true) => RmwOp::FMax,
        (_, true) => return None,
        ("add" | "IAdd", _) => RmwOp::Add,
        ("sub" | "ISub", _) => RmwOp::Sub,
        ("and" | "And", _) => RmwOp::And,
        ("or" | "Or", _) => RmwOp::Or,
        ("xor" | "Xor", _) => RmwOp::Xor,
        ("min", _) if is_signed => RmwOp::Min,
        ("max", _) if is_signed => RmwOp::Max,
        ("SMin", _) => RmwOp::Min,
        ("SMax", _) => RmwOp::Max,
        ("min" | "UMin", _) => RmwOp::UMin,
        ("max" | "UMax", _) => RmwOp::UMax,
        _ => return None,
    })
}
