//! The functions of device libraries and back ends that know nothing of the launch, and what they do to memory.
//!
//! A function is known by its whole signature, on a target that has it. `step(float, float)` is OpenCL's in a module
//! of OpenCL C; in CUDA, or with other parameters, it is the user's own and may do anything.

use sinter_ir::{Body, ConstKind, Func, Inst, Intrinsic, Module};
use sinter_spirv::mangle;

use crate::target::Target;

/// What a function that does not depend on the launch does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// Its result depends on its arguments alone.
    Pure,
    /// Likewise, and index arithmetic is often written with it.
    Integer(IntegerFunction, Signedness),
    /// Likewise, but it leaves a second result behind its pointer, as `sincos` does.
    SecondResult,
    /// `vloadn(index, pointer)` and its kin.
    VectorLoad(VectorLayout),
    /// `vstoren(data, index, pointer)` and its kin.
    VectorStore(VectorLayout),
    /// Reads through its first argument, by a cache that does not see writes of the same launch.
    CachedLoad,
    /// Updates what its first argument points to, atomically.
    Atomic,
    /// Reads the image that is its first argument.
    ImageRead,
    /// Writes the image that is its first argument.
    ImageWrite,
    /// `printf`
    Print,
    /// Ends the whole launch with an error.
    Trap,
}

/// An integer function, with OpenCL's name and meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum IntegerFunction {
    Min,
    Max,
    Clamp,
    Abs,
    SubSat,
    Mul24,
    Mad24,
}

/// How a function reads its integer operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Signedness {
    Signed,
    Unsigned,
}

/// How the lanes of a vector lie in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorLayout {
    /// Side by side, as they are.
    Packed,
    /// Side by side, each as a `half`.
    Halves,
    /// Likewise, but an index steps over three lanes as over four.
    AlignedHalves,
}

/// OpenCL C's functions of numbers and vectors alone, by how many they take.
const OPENCL_PURE: [&str; 3] = [
    "abs acos acosh acospi all any asin asinh asinpi atan atanh atanpi cbrt ceil clz cos cosh cospi ctz degrees erf erfc \
     exp exp10 exp2 expm1 fabs fast_length fast_normalize floor ilogb isfinite isinf isnan isnormal length lgamma log log10 \
     log1p log2 logb nan normalize popcount radians recip rint round rsqrt sign signbit sin sinh sinpi sqrt tan tanh tanpi \
     tgamma trunc",
    "abs_diff add_sat atan2 atan2pi copysign cross distance divide dot fast_distance fdim fmax fmax_common fmin fmin_common \
     fmod hadd hypot isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered isunordered \
     ldexp max maxmag min minmag mul24 mul_hi nextafter pow pown powr remainder rhadd rootn rotate shuffle step sub_sat \
     upsample",
    "bitselect clamp fclamp fma mad mad24 mad_hi mad_sat mix select shuffle2 smoothstep",
];

/// Those whose last parameter is a pointer, with how many they take.
const OPENCL_SECOND_RESULT: [(&str, usize); 6] =
    [("fract", 2), ("frexp", 2), ("lgamma_r", 2), ("modf", 2), ("sincos", 2), ("remquo", 3)];

const OPENCL_ATOMICS: &str = "add and cmpxchg dec inc max min or sub xchg xor exchange load store fetch_add fetch_and \
    fetch_max fetch_min fetch_or fetch_sub fetch_xor compare_exchange_strong compare_exchange_weak flag_clear \
    flag_test_and_set init";

/// SPIR-V's instructions that only compute, as they are called after `__spirv_`.
const SPIRV_PURE: &str = "All Any BitCount BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse ConvertBF16ToFINTEL \
    ConvertFToBF16INTEL ConvertFToS ConvertFToU ConvertSToF ConvertUToF Dot FConvert FMod FOrdEqual FOrdGreaterThan \
    FOrdGreaterThanEqual FOrdLessThan FOrdLessThanEqual FOrdNotEqual FUnordEqual FUnordGreaterThan FUnordGreaterThanEqual \
    FUnordLessThan FUnordLessThanEqual FUnordNotEqual IsFinite IsInf IsNan IsNormal LessOrGreater Ordered SConvert SDot \
    SUDot SampledImage SatConvertSToU SatConvertUToS SignBitSet UConvert UDot Unordered VectorTimesScalar ImageQueryFormat \
    ImageQueryOrder ImageQuerySize ImageQuerySizeLod ImageQueryLevels ImageQuerySamples";

/// The first word of the `llvm.nvvm.` intrinsics and PTX instructions that only compute.
const PTX_PURE: &str = "abs add addc and bf2h bfe bfi bfind bitcast brev ceil clz cnot copysign cos cvt d2f d2i d2ll d2ui \
    d2ull div dp2a dp4a ex2 f2bf16 f2h f2i f2ll f2tf32 f2ui f2ull fabs ff2bf16x2 ff2f16x2 floor fma fmax fmin fns h2f i2d \
    i2f idp2a idp4a lg2 ll2d ll2f lohi lop3 mad mad24 madc max min mov mul mul24 mulhi neg not or popc prmt rcp reflect rem \
    rotate round rsqrt sad saturate selp set setp shf shl shr sin slct sqrt sub subc tanh testp trunc ui2d ui2f ull2d ull2f \
    xor";

/// Likewise after `llvm.amdgcn.`.
const AMDGCN_PURE: &str = "alignbyte class cos cubeid cubema cubesc cubetc cvt div exp2 fdiv fdot2 fma fmad fmed3 fmul fract \
    frexp ldexp lerp log mul mulhi perm rcp rsq sad sbfe sdot2 sdot4 sdot8 sffbh sin sqrt sudot4 sudot8 trig ubfe udot2 udot4 \
    udot8 wavefrontsize";

/// Likewise after `llvm.`, beyond those that [`Intrinsic`] names.
const GENERIC_PURE: &str = "acos arithmetic asin atan atan2 convert cosh exp10 fptrunc is llrint llround lrint lround modf \
    sincos sinh smul sshl tanh umul ushl vector";

fn is_among(words: &str, word: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

fn first_word(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// Whether the names of OpenCL C are reserved in `module`.
pub(crate) fn speaks_opencl(module: &Module, target: Target) -> bool {
    target == Target::Spir || module.named_metadata("opencl.ocl.version").is_some()
}

impl Library {
    /// What `inst` calls, be that a function or inline assembly.
    pub fn called_by(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let target = Target::from_triple(&module.triple)?;
        match module.const_kind(body.callee(inst)?) {
            Some(ConstKind::Asm(asm)) => {
                let (text, constraints) = (module.text(asm.text), module.text(asm.constraints));
                (target == Target::Nvptx && !constraints.contains("memory") && only_computes(&text))
                    .then_some(Self::Pure)
            }
            _ => Self::of(module, target, module.called_function(body, inst)?),
        }
    }

    /// What `func` is. A function that the module defines is none of these.
    pub fn of(module: &Module, target: Target, func: Func) -> Option<Self> {
        if module.is_defined(func) {
            return None;
        }
        let symbol = str::from_utf8(module.global_name(func)).ok()?;
        let pointers = module.signature(func).params.iter().filter(|&&ty| module.is_pointer(ty)).count();
        if let Some(intrinsic) = module.intrinsic(func) {
            return Self::intrinsic(intrinsic, symbol, target, pointers);
        }
        let is_vendors = match target {
            Target::Nvptx => symbol.starts_with("__nv_"),
            Target::Amdgcn => symbol.starts_with("__ocml_"),
            Target::Spir => false,
        };
        match symbol {
            "printf" | "vprintf" => Some(Self::Print),
            "__nvvm_reflect" | "__translate_sampler_initializer" => Some(Self::Pure),
            "__assertfail" | "__assert_fail" => Some(Self::Trap),
            "__nv_nan" | "__nv_nanf" => Some(Self::Pure),
            _ if is_vendors => Some(if pointers == 0 { Self::Pure } else { Self::SecondResult }),
            _ => {
                let signature = mangle::Signature::demangle(symbol.as_bytes()).ok()?;
                match signature.name.strip_prefix("__spirv_") {
                    Some(operation) => Self::spirv(operation, &signature.params.types),
                    None if speaks_opencl(module, target) => Self::opencl(&signature.name, &signature.params.types),
                    None => None,
                }
            }
        }
    }

    fn intrinsic(intrinsic: Intrinsic, symbol: &str, target: Target, pointers: usize) -> Option<Self> {
        use {IntegerFunction::*, Signedness::*};
        Some(match intrinsic {
            Intrinsic::SMin => Self::Integer(Min, Signed),
            Intrinsic::UMin => Self::Integer(Min, Unsigned),
            Intrinsic::SMax => Self::Integer(Max, Signed),
            Intrinsic::UMax => Self::Integer(Max, Unsigned),
            Intrinsic::Abs => Self::Integer(Abs, Signed),
            Intrinsic::USubSat => Self::Integer(SubSat, Unsigned),
            Intrinsic::Trap => Self::Trap,
            Intrinsic::Other => match (target, symbol["llvm.".len()..].split_once('.')?) {
                (Target::Nvptx, ("nvvm", name)) => match first_word(name) {
                    "ldg" | "ldu" => Self::CachedLoad,
                    "atomic" => Self::Atomic,
                    _ if name == "read.ptx.sreg.warpsize" => Self::Pure,
                    word => (is_among(PTX_PURE, word) && (pointers == 0 || word == "reflect")).then_some(Self::Pure)?,
                },
                (Target::Amdgcn, ("amdgcn", name)) => is_among(AMDGCN_PURE, first_word(name)).then_some(Self::Pure)?,
                (_, (word, _)) => (is_among(GENERIC_PURE, word) && pointers == 0).then_some(Self::Pure)?,
            },
            _ => intrinsic.is_pure().then_some(Self::Pure)?,
        })
    }

    fn spirv(operation: &str, params: &[mangle::Type]) -> Option<Self> {
        // The type of the result follows `_R` where the parameters do not tell it.
        let operation = operation.split_once("_R").map_or(operation, |(operation, _)| operation);
        let Some(name) = operation.strip_prefix("ocl_") else {
            return match operation {
                "ImageRead" | "ImageSampleExplicitLod" => Some(Self::ImageRead),
                "ImageWrite" => Some(Self::ImageWrite),
                _ if operation.starts_with("Atomic") => params.first()?.pointee().map(|_| Self::Atomic),
                _ => is_among(SPIRV_PURE, operation.split('_').next()?).then_some(Self::Pure),
            };
        };
        // The instruction tells the signedness, whatever the parameters are mangled as.
        let (signedness, name) = match name.split_once('_') {
            Some(("s", name)) => (Signedness::Signed, name),
            Some(("u", name)) => (Signedness::Unsigned, name),
            _ if name == "printf" => return Some(Self::Print),
            _ => return Self::opencl(name, params),
        };
        match Self::opencl(name, params)? {
            Self::Integer(function, _) => Some(Self::Integer(function, signedness)),
            other => Some(other),
        }
    }

    fn opencl(name: &str, params: &[mangle::Type]) -> Option<Self> {
        let is_number = |ty: &mangle::Type| matches!(ty, mangle::Type::Scalar(_) | mangle::Type::Vector(..));
        let numbers = params.iter().take_while(|ty| is_number(ty)).count();
        let has_pointer_at =
            |position: usize| numbers == position && params.get(position).is_some_and(|ty| ty.pointee().is_some());
        let takes_image = matches!(params.first(), Some(mangle::Type::Named(path)) if path.iter().any(|part| part.starts_with("ocl_image")));
        if let Some(rest) = name.strip_prefix("vload") {
            return vector_layout(rest).filter(|_| has_pointer_at(1)).map(Self::VectorLoad);
        } else if let Some(rest) = name.strip_prefix("vstore") {
            return vector_layout(rest).filter(|_| has_pointer_at(2)).map(Self::VectorStore);
        } else if let Some(rest) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
            let is_known = is_among(OPENCL_ATOMICS, rest.trim_end_matches("_explicit"));
            return (is_known && has_pointer_at(0)).then_some(Self::Atomic);
        } else if takes_image {
            let families =
                [("read_image", Self::ImageRead), ("write_image", Self::ImageWrite), ("get_image_", Self::Pure)];
            return families.into_iter().find(|family| name.starts_with(family.0)).map(|family| family.1);
        } else if OPENCL_SECOND_RESULT.contains(&(name, params.len())) {
            return has_pointer_at(params.len() - 1).then_some(Self::SecondResult);
        } else if name == "prefetch" {
            return has_pointer_at(0).then_some(Self::Pure);
        }
        let exact = name.strip_prefix("native_").or(name.strip_prefix("half_")).unwrap_or(name);
        let is_listed = OPENCL_PURE.get(params.len().checked_sub(1)?).is_some_and(|names| is_among(names, exact));
        let is_conversion = params.len() == 1 && name.starts_with("convert_");
        (numbers == params.len() && (is_listed || is_conversion))
            .then(|| integer_function(name, &params[0]).unwrap_or(Self::Pure))
    }
}

/// `suffix` is what follows `vload` or `vstore`, such as `a_half4_rte`.
fn vector_layout(suffix: &str) -> Option<VectorLayout> {
    let layouts =
        [("a_half", VectorLayout::AlignedHalves), ("_half", VectorLayout::Halves), ("", VectorLayout::Packed)];
    let (rest, layout) = layouts.into_iter().find_map(|(word, layout)| Some((suffix.strip_prefix(word)?, layout)))?;
    let (lanes, rounding) = rest.split_once('_').unwrap_or((rest, "r"));
    (is_among(" n 2 3 4 8 16", lanes) && is_among("r rte rtz rtp rtn", rounding)).then_some(layout)
}

fn integer_function(name: &str, first: &mangle::Type) -> Option<Library> {
    use mangle::Scalar::*;
    let signedness = match first {
        mangle::Type::Scalar(lane) | mangle::Type::Vector(_, lane) => match lane {
            Char | SChar | Short | Int | Long => Signedness::Signed,
            UChar | UShort | UInt | ULong => Signedness::Unsigned,
            _ => return None,
        },
        _ => return None,
    };
    let function = match name {
        "min" => IntegerFunction::Min,
        "max" => IntegerFunction::Max,
        "clamp" => IntegerFunction::Clamp,
        "abs" => IntegerFunction::Abs,
        "sub_sat" => IntegerFunction::SubSat,
        "mul24" => IntegerFunction::Mul24,
        "mad24" => IntegerFunction::Mad24,
        _ => return None,
    };
    Some(Library::Integer(function, signedness))
}

/// Whether each instruction of this PTX only computes, and none reads a special register, whose name starts with `%`.
fn only_computes(text: &str) -> bool {
    let computes = |statement: &str| {
        let mut words = statement.split(|c: char| c.is_whitespace() || c == '{' || c == '}');
        let opcode = words.find(|word| !word.is_empty() && !word.starts_with('@'));
        opcode.is_none_or(|opcode| opcode.starts_with(".reg") || is_among(PTX_PURE, first_word(opcode)))
    };
    !text.contains('%') && !text.contains("//") && text.split(';').all(computes)
}
