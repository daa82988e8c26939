//! What LLVM and SPIR-V both have, in pairs that the reader and the writer look up from opposite sides.

use rspirv::spirv::{Decoration, ExecutionMode, FunctionParameterAttribute, Op as Spv, StorageClass};
use sinter_ir::{AttrKind, BinaryOp, CastOp, DataLayout, Flags, FloatPredicate, IntPredicate, Op, Type};

macro_rules! operations {
    ($($table:ident { $($kind:ident($variant:path) = $spirv:ident,)* })*) => {
        $(fn $table(op: Op) -> Option<Spv> {
            match op {
                $(Op::$kind($variant) => Some(Spv::$spirv),)*
                _ => None,
            }
        })*

        /// The IR's operation for one of SPIR-V's that has the same operands and the same meaning.
        pub(super) fn to_ir(op: Spv) -> Option<Op> {
            match op {
                $($(Spv::$spirv => Some(Op::$kind($variant)),)*)*
                _ => None,
            }
        }
    };
}

operations! {
    on_numbers {
        Binary(BinaryOp::Add) = IAdd, Binary(BinaryOp::Sub) = ISub, Binary(BinaryOp::Mul) = IMul,
        Binary(BinaryOp::UDiv) = UDiv, Binary(BinaryOp::SDiv) = SDiv,
        Binary(BinaryOp::URem) = UMod, Binary(BinaryOp::SRem) = SRem,
        Binary(BinaryOp::Shl) = ShiftLeftLogical,
        Binary(BinaryOp::LShr) = ShiftRightLogical, Binary(BinaryOp::AShr) = ShiftRightArithmetic,
        Binary(BinaryOp::And) = BitwiseAnd, Binary(BinaryOp::Or) = BitwiseOr, Binary(BinaryOp::Xor) = BitwiseXor,
        Binary(BinaryOp::FAdd) = FAdd, Binary(BinaryOp::FSub) = FSub, Binary(BinaryOp::FMul) = FMul,
        Binary(BinaryOp::FDiv) = FDiv, Binary(BinaryOp::FRem) = FRem,
        ICmp(IntPredicate::Eq) = IEqual, ICmp(IntPredicate::Ne) = INotEqual,
        ICmp(IntPredicate::Ugt) = UGreaterThan, ICmp(IntPredicate::Uge) = UGreaterThanEqual,
        ICmp(IntPredicate::Ult) = ULessThan, ICmp(IntPredicate::Ule) = ULessThanEqual,
        ICmp(IntPredicate::Sgt) = SGreaterThan, ICmp(IntPredicate::Sge) = SGreaterThanEqual,
        ICmp(IntPredicate::Slt) = SLessThan, ICmp(IntPredicate::Sle) = SLessThanEqual,
        FCmp(FloatPredicate::Ord) = Ordered, FCmp(FloatPredicate::Uno) = Unordered,
        FCmp(FloatPredicate::Oeq) = FOrdEqual, FCmp(FloatPredicate::Ueq) = FUnordEqual,
        FCmp(FloatPredicate::One) = FOrdNotEqual, FCmp(FloatPredicate::Une) = FUnordNotEqual,
        FCmp(FloatPredicate::Ogt) = FOrdGreaterThan, FCmp(FloatPredicate::Ugt) = FUnordGreaterThan,
        FCmp(FloatPredicate::Oge) = FOrdGreaterThanEqual, FCmp(FloatPredicate::Uge) = FUnordGreaterThanEqual,
        FCmp(FloatPredicate::Olt) = FOrdLessThan, FCmp(FloatPredicate::Ult) = FUnordLessThan,
        FCmp(FloatPredicate::Ole) = FOrdLessThanEqual, FCmp(FloatPredicate::Ule) = FUnordLessThanEqual,
        Cast(CastOp::FpToUi) = ConvertFToU, Cast(CastOp::FpToSi) = ConvertFToS,
        Cast(CastOp::UiToFp) = ConvertUToF, Cast(CastOp::SiToFp) = ConvertSToF,
        Cast(CastOp::PtrToInt) = ConvertPtrToU, Cast(CastOp::IntToPtr) = ConvertUToPtr,
    }
    on_truths {
        Binary(BinaryOp::And) = LogicalAnd, Binary(BinaryOp::Or) = LogicalOr,
        ICmp(IntPredicate::Eq) = LogicalEqual, ICmp(IntPredicate::Ne) = LogicalNotEqual,
    }
}

/// SPIR-V's operation for `op` on operands whose lanes are `lane`.
pub(super) fn to_spirv(op: Op, lane: Type) -> Option<Spv> {
    match (op, lane) {
        (Op::Binary(BinaryOp::Xor), Type::I1) => Some(Spv::LogicalNotEqual),
        (_, Type::I1) => on_truths(op),
        (Op::Cast(CastOp::Trunc | CastOp::ZExt), _) => Some(Spv::UConvert),
        (Op::Cast(CastOp::SExt), _) => Some(Spv::SConvert),
        (Op::Cast(CastOp::FpTrunc | CastOp::FpExt), _) => Some(Spv::FConvert),
        (Op::Cast(CastOp::PtrToAddr), _) => Some(Spv::ConvertPtrToU),
        (Op::FNeg, _) => Some(Spv::FNegate),
        _ => on_numbers(op),
    }
}

/// The first row with a space or a class is the one that it means. Global memory on the device (5) and on the host (6)
/// is global memory, and so are the builtin variables.
const SPACES: [(u32, StorageClass); 10] = [
    (0, StorageClass::Function),
    (1, StorageClass::CrossWorkgroup),
    (2, StorageClass::UniformConstant),
    (3, StorageClass::Workgroup),
    (4, StorageClass::Generic),
    (5, StorageClass::CrossWorkgroup),
    (6, StorageClass::CrossWorkgroup),
    (1, StorageClass::Input),
    (1, StorageClass::DeviceOnlyINTEL),
    (1, StorageClass::HostOnlyINTEL),
];

pub(super) fn storage_class(space: u32) -> Option<StorageClass> {
    SPACES.iter().find(|row| row.0 == space).map(|row| row.1)
}

pub(super) fn address_space(class: u32) -> Option<u32> {
    SPACES.iter().find(|row| row.1 as u32 == class).map(|row| row.0)
}

/// How OpenCL lays out its types.
pub(super) fn data_layout(pointer_bits: u32) -> DataLayout {
    let pointers = if pointer_bits == 32 { "-p:32:32" } else { "" };
    let vectors = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    format!("e{pointers}-i64:64-{vectors}").parse().expect("the layout is well formed")
}

/// Whether the IR says with flags, attributes or names what this decoration says.
pub(super) fn has_counterpart(decoration: u32) -> bool {
    use Decoration::*;
    const OWN: [Decoration; 12] = [
        Alignment,
        AlignmentId,
        BuiltIn,
        Constant,
        FPFastMathMode,
        FPRoundingMode,
        FuncParamAttr,
        LinkageAttributes,
        NoSignedWrap,
        NoUnsignedWrap,
        SaturatedConversion,
        SpecId,
    ];
    OWN.iter().any(|&own| own as u32 == decoration)
}

/// The bits of `FPFastMathMode`.
pub(super) const FAST_MATH: [(Flags, u32); 5] =
    [(Flags::NNAN, 0x1), (Flags::NINF, 0x2), (Flags::NSZ, 0x4), (Flags::ARCP, 0x8), (Flags::FAST, 0x10)];

/// What a mask of `FPFastMathMode` allows, with the bits that `SPV_KHR_float_controls2` adds.
pub(super) fn fast_math_flags(mask: u32) -> Flags {
    let newer = [(Flags::CONTRACT, 0x1_0000), (Flags::REASSOC, 0x2_0000)];
    FAST_MATH.iter().chain(&newer).filter(|row| mask & row.1 != 0).map(|row| row.0).collect()
}

/// The extension that lets a binary older than 1.4 have `NoSignedWrap` and `NoUnsignedWrap`.
pub(super) const WRAP_EXTENSION: &str = "SPV_KHR_no_integer_wrap_decoration";

/// The list of extensions that the binary had, and that hints may therefore use again.
pub(super) const KEPT_EXTENSIONS: &str = "spirv.HintExtensions";

pub(super) const PARAM_ATTRS: [(AttrKind, FunctionParameterAttribute); 8] = [
    (AttrKind::ZeroExt, FunctionParameterAttribute::Zext),
    (AttrKind::SignExt, FunctionParameterAttribute::Sext),
    (AttrKind::ByVal, FunctionParameterAttribute::ByVal),
    (AttrKind::StructRet, FunctionParameterAttribute::Sret),
    (AttrKind::NoAlias, FunctionParameterAttribute::NoAlias),
    (AttrKind::NoCapture, FunctionParameterAttribute::NoCapture),
    (AttrKind::ReadOnly, FunctionParameterAttribute::NoWrite),
    (AttrKind::ReadNone, FunctionParameterAttribute::NoReadWrite),
];

/// The execution modes that are attachments of a kernel with the same numbers, and how many those are.
pub(super) const SIZE_MODES: [(&str, ExecutionMode, usize); 3] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize, 3),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint, 3),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, 1),
];

/// The lanes that `VecTypeHint` can name, in the order of its numbers.
pub(super) const HINT_LANES: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

/// The list of all other execution modes, each a kernel and numbers, as the Khronos translator has it.
pub(super) const LISTED_MODES: &str = "spirv.ExecutionMode";

/// The attribute in which the text of earlier releases has those modes, as in `4460 32,4459 64`.
pub(super) const OTHER_MODES: &str = "spirv-execution-modes";

/// The attribute of a kernel that came without `ContractionOff`. Flags on its instructions would say the same, but
/// fusion would carry those over, and let a product of one kernel contract with a sum of the next.
pub(super) const MAY_CONTRACT: &str = "spirv-may-contract";

/// The function that makes a sampler from OpenCL's `CLK_*` bits.
pub(super) const SAMPLER_INITIALIZER: &str = "__translate_sampler_initializer";

/// The bits of a sampler with SPIR-V's addressing mode, normalisation and filter mode.
pub(super) fn sampler_bits([addressing, normalized, filter]: [u32; 3]) -> Option<u32> {
    (addressing <= 4 && normalized <= 1 && filter <= 1).then(|| normalized | addressing << 1 | (filter + 1) << 4)
}

/// The inverse of [`sampler_bits`]. A sampler that names no filter takes the nearest texel.
pub(super) fn sampler_modes(bits: u64) -> Option<[u32; 3]> {
    let modes = [bits >> 1 & 7, bits & 1, (bits >> 4).saturating_sub(1).min(2)].map(|mode| mode as u32);
    sampler_bits(modes).map(|_| modes)
}
