//! What the functions of device libraries do with their arguments, by name.

use sinter_ir::{Body, Inst, Module, Value};
use sinter_spirv::mangle;

/// OpenCL C's functions that neither look at the launch nor reach memory other than through an argument.
const SELF_CONTAINED: &str = "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh \
    atanpi bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 \
    expm1 fabs fast_distance fast_length fast_normalize fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal \
    isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered \
    isunordered ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 mad_hi mad_sat max maxmag min minmag mix \
    modf mul24 mul_hi nan nextafter normalize popcount pow pown powr prefetch radians remainder remquo rhadd rint rootn \
    rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step sub_sat tan tanh \
    tanpi tgamma trunc upsample";

const SELF_CONTAINED_FAMILIES: [&str; 14] = [
    "convert_",
    "native_",
    "half_",
    "vload",
    "vstore",
    "atomic_",
    "atom_",
    "read_image",
    "write_image",
    "get_image_",
    "__spirv_",
    "__nv_",
    "__ocml_",
    "__translate_sampler_initializer",
];

fn base_name<'a>(module: &'a Module, body: &Body, call: Inst) -> Option<(&'a str, bool)> {
    let name = module.global_name(module.strip_const_casts(body.callee(call)?.as_const()?).as_global()?);
    let base = mangle::base_name(name);
    Some((str::from_utf8(base.unwrap_or(name)).ok()?, base.is_some()))
}

/// Whether `call` is known to depend on its arguments alone, to reach no other memory, and to keep no pointer.
pub(super) fn is_self_contained(module: &Module, body: &Body, call: Inst) -> bool {
    base_name(module, body, call).is_some_and(|(name, is_mangled)| {
        let is_listed = || {
            SELF_CONTAINED.split(' ').any(|known| known == name)
                || SELF_CONTAINED_FAMILIES.iter().any(|family| name.starts_with(family))
        };
        (is_mangled || name.starts_with("__")) && !is_printf(module, body, call) && is_listed()
    })
}

/// Whether `call` reads through the cache for constants.
pub(super) fn reads_as_constant(module: &Module, body: &Body, call: Inst) -> bool {
    base_name(module, body, call)
        .is_some_and(|(name, _)| name.starts_with("llvm.nvvm.ldg.") || name.starts_with("llvm.nvvm.ldu."))
}

/// The bytes that a library function touches behind a pointer.
pub(super) struct Extent {
    /// A value and a stride that are added to the pointer.
    pub(super) index: Option<(Value, u64)>,
    pub(super) size: u64,
    pub(super) reads: bool,
    pub(super) writes: bool,
}

/// What `call` touches behind its argument at `position`, if it is a vector load or store or an atomic.
pub(super) fn extent(module: &Module, body: &Body, call: Inst, position: usize) -> Option<Extent> {
    let (name, _) = base_name(module, body, call).filter(|_| is_self_contained(module, body, call))?;
    let (name, arguments) = (name.strip_prefix("__spirv_ocl_").unwrap_or(name), body.arguments(call));
    let size_of = |value: Value| module.store_size(module.type_of(body, value));
    let vector = |data: Value, index: Value, writes: bool| {
        let ty = module.type_of(body, data);
        let (lanes, lane) = (
            module.member_count(ty).unwrap_or(1),
            if name.contains("half") { 2 } else { module.store_size(module.scalar_type(ty))? },
        );
        // The aligned forms step over three lanes as over four.
        let stride = if lanes == 3 && name.contains("a_half") { 4 } else { lanes };
        Some(Extent { index: Some((index, stride * lane)), size: lanes * lane, reads: !writes, writes })
    };
    match (position, arguments) {
        (1, &[index, ..]) if name.starts_with("vload") => vector(call.into(), index, false),
        (2, &[data, index, ..]) if name.starts_with("vstore") => vector(data, index, true),
        // An atomic that returns a truth value or nothing does not show its width.
        (0, _) if is_atomic(module, body, call) => {
            let size = size_of(call.into()).filter(|&size| size > 1)?;
            Some(Extent { index: None, size, reads: true, writes: true })
        }
        _ => None,
    }
}

pub(super) fn is_printf(module: &Module, body: &Body, call: Inst) -> bool {
    base_name(module, body, call).is_some_and(|(name, _)| matches!(name, "printf" | "vprintf" | "__spirv_ocl_printf"))
}

pub(super) fn is_atomic(module: &Module, body: &Body, call: Inst) -> bool {
    base_name(module, body, call)
        .is_some_and(|(name, _)| name.starts_with("atom") || name.starts_with("__spirv_Atomic"))
}
