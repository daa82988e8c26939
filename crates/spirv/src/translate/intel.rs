//! Intel's sub-group shuffles and block accesses.

use sinter_ir::Type;

use super::site::{Names, Outcome, Site, Skip, expected, known, opencl_name, require, spirv_name};
use crate::names::length_suffix;

const RENAMED: &Names = &[
    ("intel_sub_group_shuffle", "SubgroupShuffleINTEL"),
    ("intel_sub_group_shuffle_down", "SubgroupShuffleDownINTEL"),
    ("intel_sub_group_shuffle_up", "SubgroupShuffleUpINTEL"),
    ("intel_sub_group_shuffle_xor", "SubgroupShuffleXorINTEL"),
];

/// Clang's header declares this one function of motion estimation without its `avc_` too.
const WINDOW_SIZE: &str = "SubgroupAvcImeRefWindowSizeINTEL";

const ELEMENTS: [(Type, &str); 4] = [(Type::I8, "uc"), (Type::I16, "us"), (Type::I32, "ui"), (Type::I64, "ul")];

/// The letters for the element type and the length of the data, which a write has at `position`.
fn data_suffix(site: &Site<'_>, position: usize) -> Outcome<(&'static str, String)> {
    let data = if site.result == Type::VOID { site.ty(position)? } else { site.result };
    let (_, letters) = expected(ELEMENTS.into_iter().find(|row| row.0 == site.module.scalar_type(data)))?;
    Ok((letters, length_suffix(site.module, data)))
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let name = known(site.name.strip_prefix("intel_sub_group_"))?;
    let (name, is_media) = name.strip_prefix("media_").map_or((name, false), |name| (name, true));
    let is_data_suffix = |rest: &str| {
        let letters = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
        letters.is_empty() || ELEMENTS.iter().any(|row| letters.strip_prefix('_') == Some(row.1))
    };
    let verb = match name {
        "ime_ref_window_size" => return site.rename(WINDOW_SIZE),
        _ if name.strip_prefix("block_read").is_some_and(is_data_suffix) => "Read",
        _ if name.strip_prefix("block_write").is_some_and(is_data_suffix) => "Write",
        _ => return site.rename(spirv_name(RENAMED, site.name)?),
    };
    let last = expected(site.args.len().checked_sub(1))?;
    if is_media {
        let name = format!("SubgroupImageMediaBlock{verb}INTEL{}", site.result_suffix(site.result)?);
        return site.commit(site.edit(&name).move_arg(last, 0));
    }
    let image = if site.args[0].ty.as_opaque().is_some() { "Image" } else { "" };
    let (letters, len) = data_suffix(site, last)?;
    let letters = if letters == "ui" { String::new() } else { format!("_{letters}") };
    site.rename(&format!("Subgroup{image}Block{verb}INTEL_{letters}{len}"))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let Some((kind, verb)) = known(site.name.strip_prefix("Subgroup"))?.split_once("Block") else {
        let window_size = (site.name == WINDOW_SIZE).then_some("intel_sub_group_avc_ime_ref_window_size");
        return site.rename(window_size.map_or_else(|| opencl_name(RENAMED, site.name), Ok)?);
    };
    let verb = match (kind, verb) {
        ("" | "Image" | "ImageMedia", "ReadINTEL") => "read",
        ("" | "Image" | "ImageMedia", "WriteINTEL") => "write",
        _ => return Err(Skip::Unknown),
    };
    require(!site.args.is_empty())?;
    let last = site.args.len() - 1;
    let (letters, len) = data_suffix(site, last)?;
    site.commit(match (kind, letters) {
        ("ImageMedia", _) => site.edit(&format!("intel_sub_group_media_block_{verb}_{letters}{len}")).move_arg(0, last),
        (_, "ui") => site.edit(&format!("intel_sub_group_block_{verb}{len}")),
        _ => site.edit(&format!("intel_sub_group_block_{verb}_{letters}{len}")),
    })
}
