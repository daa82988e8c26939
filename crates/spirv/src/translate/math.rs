//! The extended instructions of `OpenCL.std`, and the bit operations of core SPIR-V.

use sinter_ir::{Op, Type};

use super::site::{CONSTANT, Names, Outcome, Site, Skip, opencl_name, refuse, require, spirv_name, vector_of};
use crate::names::ROUNDINGS;

const SAME_NAME: &str = "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos \
    cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma \
    lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo rint rootn \
    round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees mix radians step smoothstep sign cross \
    distance length normalize fast_distance fast_length fast_normalize clz ctz rotate shuffle shuffle2 prefetch \
    bitselect select printf";
/// These also exist after `half_` and `native_`.
const APPROXIMATE: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";
/// SPIR-V has these after `s_` and `u_`.
const BY_SIGN: &str =
    "abs abs_diff add_sat sub_sat hadd rhadd clamp max min mad_hi mad_sat mul_hi mad24 mul24 upsample";
/// OpenCL lets these mix scalars with vectors; SPIR-V does not.
const WIDENING: &str = "fmin fmax min max clamp mix step smoothstep ldexp";

const CORE: &Names = &[
    ("popcount", "BitCount"),
    ("bit_reverse", "BitReverse"),
    ("bitfield_insert", "BitFieldInsert"),
    ("bitfield_extract_signed", "BitFieldSExtract"),
    ("bitfield_extract_unsigned", "BitFieldUExtract"),
];

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn has_same_name(name: &str) -> bool {
    let approximate = name.strip_prefix("half_").or(name.strip_prefix("native_"));
    approximate.map_or_else(|| lists(SAME_NAME, name), |stem| lists(APPROXIMATE, stem))
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let name = site.name;
    let marker = match name {
        // Anywhere else, the format is not OpenCL's.
        "printf" if site.space(0) != Ok(CONSTANT) => return Err(Skip::Unknown),
        _ if has_same_name(name) => "",
        "clamp" | "max" | "min" if site.is_float(site.result) => "f",
        _ if lists(BY_SIGN, name) => {
            require(site.is_int(site.ty(0)?))?;
            if site.is_unsigned(0)? { "u_" } else { "s_" }
        }
        _ => return site.rename(spirv_name(CORE, name)?),
    };
    let mut editor = site.edit(&format!("ocl_{marker}{name}"));
    if let Some(len) = site.lanes(site.result).filter(|_| lists(WIDENING, name)) {
        for position in 0..site.args.len() {
            let (value, ty) = (site.value(position)?, site.ty(position)?);
            require(site.is_int(ty) || site.is_float(ty))?;
            if site.lanes(ty).is_none() {
                let (ty, mask) = (site.module.vector_type(ty, len), site.module.vector_type(Type::I32, len));
                let first = vector_of(&mut site.build, ty, &[value]);
                let operands = [first, site.module.undef(ty).into(), site.module.const_zero(mask).into()];
                let splat = site.build.inst(Op::ShuffleVector, ty, &operands);
                editor = editor.replace_arg(position, site.arg(splat));
            }
        }
    }
    site.commit(editor)
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let Some(name) = site.name.strip_prefix("ocl_") else { return site.rename(opencl_name(CORE, site.name)?) };
    if site.suffixes.iter().any(|suffix| ROUNDINGS.contains(suffix)) {
        return refuse("OpenCL's functions have no rounding modes");
    }
    let has_sign = name.strip_prefix("s_").or(name.strip_prefix("u_")).is_some_and(|stem| lists(BY_SIGN, stem));
    match name {
        "printf" if site.space(0)? != CONSTANT => refuse("its format is not in the constant address space"),
        "fmax_common" => site.rename("max"),
        "fmin_common" => site.rename("min"),
        _ if has_sign || has_same_name(name) || matches!(name, "fclamp" | "popcount") => site.rename(name),
        _ => Err(Skip::Unknown),
    }
}
