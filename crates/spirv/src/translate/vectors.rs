//! `vload*` and `vstore*`. OpenCL has the length and the rounding in the name; SPIR-V passes them.

use super::site::{Outcome, Site, Skip, expected, known, require};
use crate::names::{ROUNDINGS, length_suffix};

const STEMS: [&str; 6] = ["vload", "vload_half", "vloada_half", "vstore", "vstore_half", "vstorea_half"];

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let rounded = |(mode, number)| Some((site.name.strip_suffix(mode)?.strip_suffix('_')?, Some(number)));
    let (name, rounding) = ROUNDINGS.into_iter().zip(0..).find_map(rounded).unwrap_or((site.name, None));
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let len = name[stem.len()..].parse::<u32>().ok();
    let len = match known(STEMS.into_iter().find(|&known| known == stem))? {
        "vload_half" | "vstore_half" => len,
        "vloada_half" | "vstorea_half" => len.or(Some(1)),
        _ => Some(known(len)?),
    };
    let op = format!("ocl_{stem}{}", if len.is_some() { "n" } else { "" });
    let (name, extra) = match rounding {
        None if stem.starts_with("vload") => (format!("{op}_{}", site.result_suffix(site.result)?), len),
        None => (op, None),
        Some(_) if stem.starts_with("vstore") && stem.ends_with("half") => (op + "_r", rounding),
        Some(_) => return Err(Skip::Unknown),
    };
    site.commit(site.edit(&name).append_args(extra.map(|extra| site.int(extra))))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let name = known(site.name.strip_prefix("ocl_"))?;
    let (name, is_rounded) = name.strip_suffix("_r").map_or((name, false), |name| (name, true));
    let stem = known(STEMS.into_iter().find(|&stem| stem == name.strip_suffix('n').unwrap_or(name)))?;
    let (data, count) = if stem.starts_with("vload") { (site.result, 2) } else { (site.ty(0)?, 3) };
    require(site.args.len() >= count)?;
    let mut name = format!("{stem}{}", length_suffix(site.module, data));
    if is_rounded {
        name = format!("{name}_{}", expected(ROUNDINGS.get(site.constant(count)? as usize))?);
    }
    site.commit(site.edit(&name).remove_args(count..))
}
