//! Dot products.

use sinter_ir::{BinaryOp, Flags, Op};

use super::site::{Names, Outcome, Site, Skip, known, opencl_name, require, spirv_name};

/// The signs of the two factors.
const SIGNS: &Names = &[("ss", "S"), ("uu", "U"), ("su", "SU"), ("us", "SU")];
/// SPIR-V's number for four bytes in an `i32`.
const PACKED_4X8: u32 = 0;

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let rest = known(site.name.strip_prefix("dot"))?;
    let (rest, accumulate) = rest.strip_prefix("_acc_sat").map_or((rest, ""), |rest| (rest, "AccSat"));
    let packed = rest.strip_prefix("_4x8packed_").and_then(|rest| rest.split_once('_'));
    let signs = match packed {
        Some((signs, _)) => signs.to_owned(),
        None if !rest.is_empty() => return Err(Skip::Unknown),
        None if site.is_float(site.result) && accumulate.is_empty() => return floats_to_spirv(site),
        None => [site.is_unsigned(0)?, site.is_unsigned(1)?].map(|unsigned| if unsigned { "u" } else { "s" }).concat(),
    };
    let editor = site.edit(&format!("{}Dot{accumulate}KHR", spirv_name(SIGNS, &signs)?));
    require(site.args.len() >= 2)?;
    let editor = if signs == "us" { editor.move_arg(1, 0) } else { editor };
    site.commit(editor.append_args(packed.map(|_| site.int(PACKED_4X8))))
}

fn floats_to_spirv(site: &mut Site<'_>) -> Outcome {
    let [left, right] = site.exactly()?;
    if site.ty(0)? != site.result || site.ty(1)? != site.result {
        return site.rename("Dot");
    }
    let product = site.build.inst(Op::Binary(BinaryOp::FMul), site.result, &[left.value, right.value]);
    site.build.body[product].flags = site.build.body[site.call].flags & Flags::FAST;
    site.replace(product.into())
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let (signs, stem, count) = match known(site.name.trim_end_matches("KHR").split_once("Dot"))? {
        ("", "") => return site.rename("dot"),
        (signs, "") => (signs, "dot", 2),
        (signs, "AccSat") => (signs, "dot_acc_sat", 3),
        _ => return Err(Skip::Unknown),
    };
    let signs = opencl_name(SIGNS, signs)?;
    require(site.args.len() >= count)?;
    let name = match site.lanes(site.ty(0)?) {
        Some(_) => format!("{stem}_{signs}"),
        None => format!("{stem}_4x8packed_{signs}_{}", if signs == "uu" { "uint" } else { "int" }),
    };
    site.commit(site.edit(&name).remove_args(count..))
}
