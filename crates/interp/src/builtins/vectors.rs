//! Builtins that load, store, choose between or combine the lanes of vectors.

use rustc_apfloat::Round;
use sinter_ir::{Align, BinaryOp, Flags, Int, Type};

use super::Call;
use super::conversions::rounding;
use crate::error::{AccessKind, Result};
use crate::lower::{Conversion, Lowering, Number, Reg};
use crate::real::Real;

pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let Call { result, arguments, .. } = call;
    let name = call.name.trim_start_matches("fast_").trim_start_matches("__spirv_");
    let is_number = |reg| lowering.is_int(reg) || lowering.is_float(reg);
    let is_place = |index: Reg, pointer| lowering.module.int_width(index.ty).is_some() && lowering.is_pointer(pointer);
    let has_lanes_of_result = |reg: Reg| lowering.module.scalar_type(reg.ty) == lowering.module.scalar_type(result.ty);
    match (name, arguments) {
        (_, &[index, pointer, ..]) if name.starts_with("vload") && is_place(index, pointer) && is_number(result) => {
            transfer(lowering, call, AccessKind::Read, result, [index, pointer])?;
        }
        (_, &[value, index, pointer, ..])
            if name.starts_with("vstore") && is_place(index, pointer) && is_number(value) =>
        {
            transfer(lowering, call, AccessKind::Write, value, [index, pointer])?;
        }
        ("prefetch", [_, _]) | ("SubgroupBlockPrefetchINTEL", [_, _, ..]) => {}
        _ if !call.all(is_number) => return Ok(false),
        ("select", &[a, b, mask]) if [a.ty, b.ty] == [result.ty; 2] => {
            let is_vector = lowering.vector_len(mask) > 1;
            let chosen = lowering.temporary(lowering.module.shaped_like(result.ty, Type::I1))?;
            lowering.lanewise(chosen, &[mask], move |x| {
                Some(Int::new(1, if is_vector { x[0].is_negative() } else { !x[0].is_zero() }.into()))
            });
            lowering.select(result, chosen, b, a);
        }
        ("bitselect", [_, _, _]) if call.all(has_lanes_of_result) => {
            lowering.lanewise(result, arguments, |x| Some(x[0].and(&x[2].not()).or(&x[1].and(&x[2]))));
        }
        ("any" | "all" | "Any" | "All", [_]) if lowering.module.int_width(result.ty).is_some() => {
            let (needs_all, width) = (name.ends_with("ll"), lowering.width_of(result.ty));
            let test: fn(&Int) -> bool = if name.starts_with('a') { Int::is_negative } else { |lane| !lane.is_zero() };
            lowering.across(result, arguments, move |x| {
                Some(Int::new(width, if needs_all { x.iter().all(test) } else { x.iter().any(test) }.into()))
            });
        }
        ("shuffle", &[source, mask]) | ("shuffle2", &[source, _, mask])
            if lowering.is_int(mask)
                && has_lanes_of_result(source)
                && arguments[arguments.len() - 2].ty == source.ty =>
        {
            let sources = &arguments[..arguments.len() - 1];
            let last = lowering.number(mask.ty, i64::from(lowering.vector_len(source)) * sources.len() as i64 - 1)?;
            let indices = lowering.temporary(mask.ty)?;
            lowering.binary(BinaryOp::And, Flags::empty(), indices, mask, last)?;
            for lane in 0..lowering.vector_len(result) {
                lowering.choose_lane(lowering.element(result, lane), sources, lowering.element(indices, lane))?;
            }
        }
        (_, &[first] | &[first, _])
            if lowering.is_float(result) && arguments.iter().all(|other| other.ty == first.ty) =>
        {
            return if has_lanes_of_result(first) { geometric(lowering, name, result, arguments) } else { Ok(false) };
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// `vload4`, `vstorea_half3_rtz` and the like.
fn transfer(
    lowering: &mut Lowering<'_>,
    call: Call<'_>,
    kind: AccessKind,
    value: Reg,
    [index, base]: [Reg; 2],
) -> Result<()> {
    let (module, is_half) = (lowering.module, call.name.contains("_half"));
    let stored = if is_half { lowering.temporary(module.shaped_like(value.ty, Type::F16))? } else { value };
    let (lanes, lane_size) =
        (u64::from(lowering.vector_len(value)), u64::from(lowering.width_of(stored.ty).div_ceil(8)));
    let stride = lane_size * if call.name.contains("a_half") { lanes.next_power_of_two() } else { lanes };
    let pointer = lowering.temporary(base.ty)?;
    lowering.advance(pointer, base, (index, stride), false);
    let conversion = |from, to| Conversion {
        from: Number::Float(from),
        to: Number::Float(to),
        saturates: false,
        round: rounding(call.name),
    };
    if let (true, &[_, _, _, mode]) = (is_half && kind.writes(), call.arguments) {
        // SPIR-V passes the rounding mode as an operand.
        const MODES: [Round; 4] =
            [Round::NearestTiesToEven, Round::TowardZero, Round::TowardPositive, Round::TowardNegative];
        let real = lowering.real(value)?;
        lowering.lanewise(stored, &[value, mode], move |x| {
            let round = *MODES.get(x[1].low_u64() as usize)?;
            Some(Int::new(16, Real::Half.encode_rounding(real.decode(x[0].low_u64()), round)))
        });
    } else if is_half && kind.writes() {
        lowering.convert(conversion(lowering.real(value)?, Real::Half), stored, value)?;
    }
    lowering.transfer(kind, stored, pointer, 0, Align::covering(lane_size))?;
    if is_half && !kind.writes() {
        lowering.convert(conversion(Real::Half, lowering.real(value)?), value, stored)?;
    }
    Ok(())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn geometric(lowering: &mut Lowering<'_>, name: &str, result: Reg, arguments: &[Reg]) -> Result<bool> {
    let (real, len) = (lowering.real(result)?, lowering.vector_len(arguments[0]) as usize);
    let is_vector = result.ty == arguments[0].ty;
    // Each gets the lanes of the first and of the last argument, and which lane of the result is wanted.
    let function: fn(&[f64], &[f64], usize) -> f64 = match (name, arguments.len()) {
        ("dot" | "Dot", 2) => |a, b, _| dot(a, b),
        ("length", 1) => |a, _, _| dot(a, a).sqrt(),
        ("distance", 2) => |a, b, _| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt(),
        ("normalize", 1) if is_vector => {
            |a, _, lane| if dot(a, a) == 0.0 { a[lane] } else { a[lane] / dot(a, a).sqrt() }
        }
        ("cross", 2) if is_vector && len >= 3 => |a, b, lane| {
            let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
            if lane < 3 { a[next] * b[last] - a[last] * b[next] } else { 0.0 }
        },
        _ => return Ok(false),
    };
    for lane in 0..lowering.vector_len(result) {
        lowering.across(lowering.element(result, lane), arguments, move |x| {
            let values: Vec<f64> = x.iter().map(|value| real.decode(value.low_u64())).collect();
            let value = function(&values[..len], &values[values.len() - len..], lane as usize);
            Some(Int::new(real.width().into(), real.encode(value)))
        });
    }
    Ok(true)
}
