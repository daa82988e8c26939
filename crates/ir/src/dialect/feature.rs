//! The table of what each LLVM brought and retired.
//!
//! The parser infers a dialect from it, the printer and the bitcode crate choose their spellings by it, and conversion
//! and linking rewrite what it says a version lacks. Attributes and the fields of debug info have their versions as a
//! column of their own tables; intrinsics and the words of debug info are listed in the files beside this one.

use crate::conv::CallingConv;
use crate::float::FloatKind;
use crate::op::{BinaryOp, CastOp, Flags, Op, RmwOp};
use crate::types::TypeKind;

macro_rules! features {
    ($($variant:ident = $since:literal..$($retired:literal)?, $text:literal;)*) => {
        /// Something that not every supported LLVM has.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = $text] $variant,)*
        }

        impl Feature {
            /// The versions that have it.
            #[inline]
            const fn versions(self) -> std::ops::Range<u8> {
                match self {
                    $(Self::$variant => $since..[$($retired,)? u8::MAX][0],)*
                }
            }
        }

        impl std::fmt::Display for Feature {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}

features! {
    // Types.
    TypedPointers = 7..17, "typed pointers";
    OpaquePointers = 15.., "opaque pointers";
    ScalableVectors = 9.., "scalable vectors";
    BFloat = 11.., "the type `bfloat`";
    X86Amx = 12.., "the type `x86_amx`";
    X86Mmx = 7..20, "the type `x86_mmx`";
    TargetTypes = 16.., "target types";
    ByteTypes = 23.., "byte types";

    // Instructions.
    FNeg = 8.., "`fneg`";
    CallBr = 9.., "`callbr`";
    CallBrLabelConstraints = 15.., "`callbr` with label constraints";
    CallBrLabelArguments = 9..15, "`callbr` with its labels as arguments";
    Freeze = 10.., "`freeze`";
    PtrToAddr = 22.., "`ptrtoaddr`";
    AllocaSpaces = 15.., "an `alloca` outside the data layout's address space";
    AtomicAlignment = 13.., "an alignment on `cmpxchg` and `atomicrmw`";
    AnyFailureOrdering = 13.., "a `cmpxchg` that is ordered more strongly when it fails";
    AtomicFloats = 9.., "`atomicrmw` on floats";
    AtomicFloatMinMax = 15.., "`atomicrmw fmax` and `fmin`";
    // LLVM 15 reads it, and then prints it in a way that it cannot read.
    AtomicPointerExchange = 16.., "`atomicrmw xchg` on pointers";
    AtomicWrapping = 16.., "`atomicrmw uinc_wrap` and `udec_wrap`";
    AtomicFloatVectors = 19.., "`atomicrmw` on vectors";
    AtomicUnsignedSub = 20.., "`atomicrmw usub_cond` and `usub_sat`";
    AtomicFloatExtremes = 21.., "`atomicrmw fmaximum` and `fminimum`";
    AtomicVectorAccess = 22.., "atomic loads and stores of vectors";
    AtomicFloatNumbers = 23.., "`atomicrmw fmaximumnum` and `fminimumnum`";
    ElementwiseAtomics = 23.., "`atomicrmw elementwise`";
    AssumeBundles = 11.., "operand bundles on `llvm.assume`";
    SeparateStorage = 16.., "the assumption \"separate_storage\"";
    ScopeDeclarations = 12.., "`llvm.experimental.noalias.scope.decl`";
    AnnotationArguments = 12.., "the fifth argument of annotations";
    AnnotationSpaces = 16.., "annotations outside address space 0";
    DynamicObjectSize = 9.., "the fourth argument of `llvm.objectsize`";
    MaskedAlignmentArgument = 7..22, "the alignment of a masked access as an argument";
    MetadataInBundles = 20.., "metadata in operand bundles";
    UnwindingAsm = 13.., "inline assembly that unwinds";
    UnsizedLifetimes = 22.., "lifetime markers without a size";

    // Flags.
    FastMathChoices = 10.., "fast-math flags on `phi` and `select`";
    Disjoint = 18.., "`or disjoint`";
    NonNegativeExtension = 18.., "`zext nneg`";
    NonNegativeConversion = 19.., "`uitofp nneg`";
    TruncFlags = 19.., "`trunc nuw` and `nsw`";
    GepFlags = 19.., "`getelementptr nuw` and `nusw`";
    SameSign = 20.., "`icmp samesign`";
    FastMathResizing = 20.., "fast-math flags on `fptrunc` and `fpext`";
    FastMathStructs = 20.., "fast-math flags on values that are structs";
    FastMathConversions = 23.., "fast-math flags on `sitofp` and `uitofp`";

    // Constants.
    Poison = 12.., "`poison`";
    DsoLocalEquivalent = 12.., "`dso_local_equivalent`";
    NoCfi = 14.., "`no_cfi`";
    Splats = 18.., "`splat`";
    PrintedSplats = 20.., "`splat` in what LLVM prints";
    PtrAuth = 19.., "`ptrauth`";
    PtrAuthDeactivation = 22.., "`ptrauth` with a deactivation symbol";
    IndexRanges = 7..19, "`inrange` on an index";
    ByteRanges = 19.., "`inrange` in bytes";
    FloatLiterals = 23.., "rounded, named and `f0x` float literals";
    NullSplats = 23.., "`splat (ptr null)` in what LLVM prints";
    ConstantAggregateOps = 7..15, "constant `extractvalue` and `insertvalue`";
    ConstantDivisionAndFloats = 7..15, "constant divisions and float arithmetic";
    ConstantFNeg = 8..16, "constant `fneg`";
    ConstantSelect = 7..17, "constant `select`";
    ConstantLogic = 7..18, "constant `and`, `or`, `lshr` and `ashr`";
    ConstantConversions = 7..18, "constant extensions and float conversions";
    ConstantComparisons = 7..19, "constant `icmp`, `fcmp` and `shl`";
    ConstantMul = 7..21, "constant `mul`";

    // Attributes, beyond their kinds.
    TypedAttributes = 9.., "a type on `byval`, `sret` and `inalloca`";
    StackAlignedValues = 13.., "`alignstack` on a parameter or result";
    ReservedFramePointer = 19.., "the frame pointer \"reserved\"";
    UnreservedFramePointer = 22.., "the frame pointer \"non-leaf-no-reserve\"";
    UwTableKinds = 15.., "`uwtable(sync)`";
    OldMemoryAttributes = 7..16, "`readnone`, `argmemonly` and their kin on functions";
    NoCapture = 7..21, "`nocapture`";
    ErrnoMemory = 21.., "`errnomem`";
    TargetMemory = 22.., "`target_mem0` and `target_mem1`";
    AllTargetMemory = 23.., "`target_mem`";
    SizedDeadOnReturn = 23.., "`dead_on_return` with a size";
    BareUniformGroups = 23.., "`\"uniform-work-group-size\"` without a value";
    NvvmAttributes = 21.., "launch bounds as `\"nvvm.*\"` attributes";
    GridConstantAttribute = 22.., "`\"nvvm.grid_constant\"`";

    // Globals and the module.
    CodeSpaces = 8.., "functions outside address space 0";
    Partitions = 9.., "partitions";
    NumberedLabels = 9.., "labels such as `1:`";
    NumberedParameters = 10.., "parameters such as `%0`";
    NoDeduplicate = 13.., "the comdat kind `nodeduplicate` under that name";
    HugeAlignments = 14.., "alignments above 2²⁹";
    GlobalSanitizers = 15.., "sanitizer words on variables";
    CodeModels = 18.., "`code_model`";
    PreferredAlignment = 23.., "`prefalign`";
    AsmBlocks = 23.., "`module asm` with properties or several lines";
    MinFlags = 15.., "the module flag behaviour `Min`";
    FunctionPointerLayout = 9.., "`F` in a data layout";
    GlobalsSpaceLayout = 12.., "`G` in a data layout";
    PointerPropertyLayout = 22.., "`pe` and `pu` in a data layout";

    // Metadata, beyond the kinds and fields of debug info.
    VectorRanges = 17.., "`!range` on vectors";
    AnnotationTuples = 17.., "tuples in `!annotation`";
    UnknownWeights = 22.., "`!\"unknown\"` for a profile";
    WeightOrigins = 19.., "`!\"expected\"` in branch weights";
    SubprogramFlags = 8.., "`spFlags`";
    DeclaredSubprograms = 9.., "`!dbg` on a function declaration";
    WideEnumerators = 11.., "enumerators of more than 64 bits";
    ComputedBounds = 11.., "computed and missing bounds of a subrange";
    MoreTypeTags = 14.., "immutable, set, string and namelist types";
    UnnamedDebugGlobals = 15.., "a `DIGlobalVariable` without a name";
    RetainedImports = 17.., "imported entities among `retainedNodes`";
    StaticMemberVariables = 18.., "`DW_TAG_variable` for a static member";
    TemplateAliases = 19.., "`DW_TAG_template_alias`";
    DebugRecords = 19.., "debug records";
    ComputedSizes = 21.., "computed sizes and offsets of debug types";
    VariantComposites = 21.., "`DW_TAG_variant` on a composite type";
    DeviceKernelConvention = 21.., "`DW_CC_LLVM_DeviceKernel`";
    DeclareValue = 22.., "`#dbg_declare_value`";
    RetainedTypes = 23.., "types and globals among `retainedNodes`";
}

impl Feature {
    /// The first LLVM that has it; 7 stands for every earlier one too.
    #[inline]
    pub const fn since(self) -> u8 {
        self.versions().start
    }

    /// Whether LLVM `version` has it.
    #[inline]
    pub const fn is_in(self, version: u8) -> bool {
        self.versions().start <= version && version < self.versions().end
    }

    /// Whether LLVM `version` no longer has it.
    #[inline]
    pub const fn is_retired_in(self, version: u8) -> bool {
        self.versions().end <= version
    }

    /// What a type needs, its parts aside.
    pub fn of_type(kind: &TypeKind) -> Option<Self> {
        Some(match kind {
            TypeKind::Vector { scalable: true, .. } => Self::ScalableVectors,
            TypeKind::Float(FloatKind::BFloat) => Self::BFloat,
            TypeKind::X86Amx => Self::X86Amx,
            TypeKind::X86Mmx => Self::X86Mmx,
            TypeKind::Target(_) => Self::TargetTypes,
            TypeKind::Byte(_) => Self::ByteTypes,
            _ => return None,
        })
    }

    /// What an operation needs, its types and flags aside.
    #[inline]
    pub fn of_op(op: &Op) -> Option<Self> {
        Some(match op {
            Op::FNeg => Self::FNeg,
            Op::Freeze => Self::Freeze,
            Op::CallBr(_) => Self::CallBr,
            Op::Cast(CastOp::PtrToAddr) => Self::PtrToAddr,
            Op::AtomicRmw(RmwOp::FAdd | RmwOp::FSub, _) => Self::AtomicFloats,
            Op::AtomicRmw(RmwOp::FMax | RmwOp::FMin, _) => Self::AtomicFloatMinMax,
            Op::AtomicRmw(RmwOp::UIncWrap | RmwOp::UDecWrap, _) => Self::AtomicWrapping,
            Op::AtomicRmw(RmwOp::USubCond | RmwOp::USubSat, _) => Self::AtomicUnsignedSub,
            Op::AtomicRmw(RmwOp::FMaximum | RmwOp::FMinimum, _) => Self::AtomicFloatExtremes,
            Op::AtomicRmw(RmwOp::FMaximumNum | RmwOp::FMinimumNum, _) => Self::AtomicFloatNumbers,
            _ => return None,
        })
    }

    /// The newest thing that the flags of an operation need, with the flags that need it.
    #[inline]
    pub fn of_flags(op: &Op, flags: Flags) -> Option<(Self, Flags)> {
        let (feature, concerned) = match op {
            Op::Phi | Op::Select => (Self::FastMathChoices, Flags::FAST),
            Op::Binary(BinaryOp::Or) => (Self::Disjoint, Flags::DISJOINT),
            Op::ICmp(_) => (Self::SameSign, Flags::SAMESIGN),
            Op::Gep(_) => (Self::GepFlags, if flags.contains(Flags::INBOUNDS) { Flags::NUW } else { flags }),
            Op::Cast(CastOp::ZExt) => (Self::NonNegativeExtension, Flags::NNEG),
            Op::Cast(CastOp::Trunc) => (Self::TruncFlags, Flags::NUW | Flags::NSW),
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => (Self::FastMathResizing, Flags::FAST),
            Op::Cast(_) if flags.intersects(Flags::FAST) => (Self::FastMathConversions, Flags::FAST),
            Op::Cast(_) => (Self::NonNegativeConversion, Flags::NNEG),
            Op::AtomicRmw(..) => (Self::ElementwiseAtomics, Flags::ELEMENTWISE),
            _ => return None,
        };
        flags.intersects(concerned).then_some((feature, concerned))
    }

    /// What a constant expression of this operation needs, if some LLVM has retired it.
    pub fn of_constant_op(op: &Op) -> Option<Self> {
        use BinaryOp::{AShr, And, LShr, Mul, Or, Shl};
        use CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SExt, SiToFp, UiToFp, ZExt};
        Some(match op {
            Op::ExtractValue(_) | Op::InsertValue(_) => Self::ConstantAggregateOps,
            Op::Binary(op) if op.is_float() || op.can_trap() => Self::ConstantDivisionAndFloats,
            Op::FNeg => Self::ConstantFNeg,
            Op::Select => Self::ConstantSelect,
            Op::Binary(And | Or | LShr | AShr) => Self::ConstantLogic,
            Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => Self::ConstantConversions,
            Op::ICmp(_) | Op::FCmp(_) | Op::Binary(Shl) => Self::ConstantComparisons,
            Op::Binary(Mul) => Self::ConstantMul,
            _ => return None,
        })
    }
}

impl CallingConv {
    /// The oldest LLVM that knows it.
    pub fn since(self) -> u8 {
        match self.0 {
            97 => 8,
            18 | 19 | 98 => 10,
            100 => 12,
            20 => 13,
            102 | 103 => 16,
            104 | 105 => 17,
            106 | 107 => 18,
            21 | 110 | 111 => 19,
            112..=123 => 21,
            124..=127 => 22,
            _ => 7,
        }
    }
}
