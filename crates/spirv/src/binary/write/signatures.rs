//! The types that each builtin instruction takes and gives.
//!
//! A call is written as the instruction that it is named after, whatever its types, so they are checked here. The
//! pointees and handles are the writer's own choice, and are not looked at; nor are most of the vendors' extensions.

use rspirv::spirv::Op;
use sinter_ir::{Module, Type};

use self::Want::*;
use crate::binary::counterparts::storage_class;
use crate::binary::grammar::{Builtin, PLAIN_ACCESS};
use crate::binary::refusal::{Result, refuse};
use crate::names::lanes;

/// An argument that becomes an operand.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) ty: Type,
    /// Its value, if it is a constant integer.
    pub(super) number: Option<u64>,
    pub(super) is_constant: bool,
}

const PRIVATE: u32 = 0;
const GLOBAL: u32 = 1;
const CONSTANT: u32 = 2;
const LOCAL: u32 = 3;
const GENERIC: u32 = 4;
const WRITABLE: &[u32] = &[PRIVATE, GLOBAL, LOCAL, GENERIC];

/// What a result or an operand must be. The plurals allow a scalar or a vector, and count no `i1` as an integer.
#[derive(Clone, Copy)]
enum Want {
    Anything,
    Exactly(Type),
    Floats,
    Ints,
    Numbers,
    /// `i1`s, or the integers that OpenCL has in their place, which the writer converts.
    Truths,
    Scalar,
    Vector,
    /// Up to this many lanes.
    AtMost(u32),
    /// Exactly this many.
    Lanes(u32),
    /// Lanes of one of these types.
    Of(&'static [Type]),
    /// As wide as a pointer.
    Size,
    /// A pointer into one of these address spaces.
    Pointer(&'static [u32]),
    /// The type of the result, or of the first operand.
    AsResult,
    AsFirst,
    /// As many lanes as the result, or the same type of lane, or lanes that are as wide.
    ShapedAsResult,
    LanesOfResult,
    AsWideAsResult,
    /// An `i32` that, if it is a constant, is below this.
    Below(u64),
    /// Likewise, one of these.
    OneOf(&'static [u64]),
    /// An `i32` that, if it is a constant, names at most one order.
    Semantics,
    Each(&'static [Want]),
}

const I32: Want = Exactly(Type::I32);
const VOID: Want = Exactly(Type::VOID);
const SCOPE: Want = Below(5);
/// A work-group or a sub-group.
const GROUP: Want = OneOf(&[2, 3]);
const INT: Want = Each(&[Ints, Scalar]);
const TRUTH: Want = Each(&[Truths, Scalar]);
const BALLOT: Want = Each(&[Of(&[Type::I32]), Lanes(4)]);
const ANY_POINTER: Want = Pointer(&[PRIVATE, GLOBAL, CONSTANT, LOCAL, GENERIC]);
const EXPONENTS: Want = Each(&[Of(&[Type::I32]), ShapedAsResult]);
const HALF_SOURCES: Want = Of(&[Type::F32, Type::F64]);

/// The result, and then each operand. The last stands for any that follow.
type Signature = &'static [Want];

fn extended(name: &str) -> Signature {
    let stem = name.strip_prefix("s_").or(name.strip_prefix("u_"));
    match stem.unwrap_or(name) {
        "mad24" | "mul24" => &[Of(&[Type::I32]), AsResult],
        "upsample" => &[Ints, Each(&[Ints, ShapedAsResult]), AsFirst],
        "clz" | "ctz" | "popcount" | "rotate" => &[Ints, AsResult],
        _ if stem.is_some() => &[Ints, AsResult],
        "fract" | "modf" | "sincos" | "frexp" | "lgamma_r" => &[Floats, AsResult, Pointer(WRITABLE)],
        "remquo" => &[Floats, AsResult, AsResult, Pointer(WRITABLE)],
        "ilogb" => &[Of(&[Type::I32]), Each(&[Floats, ShapedAsResult])],
        "ldexp" | "pown" | "rootn" => &[Floats, AsResult, EXPONENTS],
        "nan" => &[Floats, Each(&[Ints, ShapedAsResult, AsWideAsResult])],
        "cross" | "normalize" | "fast_normalize" => &[Each(&[Floats, AtMost(4)]), AsResult],
        "distance" | "length" | "fast_distance" | "fast_length" => {
            &[Each(&[Floats, Scalar]), Each(&[LanesOfResult, AtMost(4)]), AsFirst]
        }
        "bitselect" => &[Numbers, AsResult],
        "select" => &[Numbers, AsResult, AsResult, Each(&[Ints, ShapedAsResult, AsWideAsResult])],
        "shuffle" => {
            &[Each(&[Numbers, Vector]), Each(&[Vector, LanesOfResult]), Each(&[Ints, ShapedAsResult, AsWideAsResult])]
        }
        "shuffle2" => &[
            Each(&[Numbers, Vector]),
            Each(&[Vector, LanesOfResult]),
            AsFirst,
            Each(&[Ints, ShapedAsResult, AsWideAsResult]),
        ],
        "vloadn" => &[Each(&[Numbers, Vector]), Size, ANY_POINTER, I32],
        "vload_half" => &[Each(&[Floats, Scalar]), Size, ANY_POINTER],
        "vload_halfn" | "vloada_halfn" => &[Each(&[Floats, Vector]), Size, ANY_POINTER, I32],
        "vstoren" => &[VOID, Each(&[Numbers, Vector]), Size, Pointer(WRITABLE)],
        "vstore_half" | "vstore_half_r" => &[VOID, Each(&[HALF_SOURCES, Scalar]), Size, Pointer(WRITABLE), Below(4)],
        _ if name.starts_with("vstore") => &[VOID, Each(&[HALF_SOURCES, Vector]), Size, Pointer(WRITABLE), Below(4)],
        "printf" => &[I32, Pointer(&[CONSTANT]), Anything],
        "prefetch" => &[VOID, Pointer(&[GLOBAL]), Size],
        _ => &[Floats, AsResult],
    }
}

fn core(op: Op) -> Signature {
    use Op::*;
    const ATOM: Want = Each(&[Of(&[Type::I32, Type::I64]), Scalar]);
    const ANY_ATOM: Want = Each(&[Of(&[Type::I32, Type::I64, Type::F16, Type::F32, Type::F64]), Scalar]);
    const PLACE: Want = Pointer(WRITABLE);
    match op {
        ConvertFToU | ConvertFToS => &[Ints, Each(&[Floats, ShapedAsResult])],
        ConvertSToF | ConvertUToF => &[Floats, Each(&[Ints, ShapedAsResult])],
        UConvert | SConvert | SatConvertSToU | SatConvertUToS => &[Ints, Each(&[Ints, ShapedAsResult])],
        FConvert => &[Floats, Each(&[Floats, ShapedAsResult])],
        ConvertPtrToU => &[INT, ANY_POINTER],
        ConvertUToPtr => &[ANY_POINTER, INT],
        PtrCastToGeneric => &[Pointer(&[GENERIC]), Pointer(&[PRIVATE, GLOBAL, LOCAL])],
        GenericCastToPtr | GenericCastToPtrExplicit => &[Pointer(&[PRIVATE, GLOBAL, LOCAL]), Pointer(&[GENERIC]), I32],
        GenericPtrMemSemantics => &[I32, Pointer(&[GENERIC])],
        FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod | FmaKHR | ArithmeticFenceEXT => &[Floats, AsResult],
        SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod => &[Ints, AsResult],
        BitwiseOr | BitwiseXor | BitwiseAnd | Not | BitReverse => &[Ints, AsResult],
        ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => &[Ints, AsResult, Each(&[Ints, ShapedAsResult])],
        BitFieldInsert => &[Ints, AsResult, AsResult, INT],
        BitFieldSExtract | BitFieldUExtract => &[Ints, AsResult, INT],
        BitCount => &[Ints, Each(&[Ints, ShapedAsResult])],
        VectorTimesScalar => &[Each(&[Floats, Vector]), AsResult, Each(&[Scalar, LanesOfResult])],
        Dot => &[Each(&[Floats, Scalar]), Each(&[Vector, LanesOfResult]), AsFirst],
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => &[Anything, Ints, AsFirst],
        Any | All => &[TRUTH, Each(&[Truths, Vector])],
        _ if (IsNan..=Unordered).contains(&op) || (FOrdEqual..=FUnordGreaterThanEqual).contains(&op) => {
            &[Truths, Each(&[Floats, ShapedAsResult]), AsFirst]
        }
        _ if (IEqual..=SLessThanEqual).contains(&op) => &[Truths, Each(&[Ints, ShapedAsResult]), AsFirst],
        _ if (LogicalEqual..=LogicalNot).contains(&op) => &[Truths, Each(&[Of(&[Type::I1]), ShapedAsResult])],
        Select => &[Anything, Each(&[Of(&[Type::I1]), ShapedAsResult]), AsResult],
        ControlBarrier => &[VOID, SCOPE, SCOPE, Semantics],
        MemoryBarrier => &[VOID, SCOPE, Semantics],
        AtomicLoad => &[ANY_ATOM, PLACE, SCOPE, Semantics],
        AtomicStore => &[VOID, PLACE, SCOPE, Semantics, ANY_ATOM],
        AtomicExchange => &[ANY_ATOM, PLACE, SCOPE, Semantics, AsResult],
        AtomicCompareExchange => &[ATOM, PLACE, SCOPE, Semantics, Semantics, AsResult],
        _ if (AtomicIIncrement..=AtomicXor).contains(&op) => &[ATOM, PLACE, SCOPE, Semantics, AsResult],
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => &[Each(&[Floats, Scalar]), PLACE, SCOPE, Semantics, AsResult],
        AtomicFlagTestAndSet => &[TRUTH, PLACE, SCOPE, Semantics],
        AtomicFlagClear => &[VOID, PLACE, SCOPE, Semantics],
        GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformElect => &[TRUTH, GROUP, TRUTH],
        GroupNonUniformAllEqual => &[TRUTH, GROUP, Anything],
        GroupNonUniformBallot => &[BALLOT, GROUP, TRUTH],
        GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => &[TRUTH, GROUP, BALLOT, INT],
        GroupNonUniformBallotBitCount => &[INT, GROUP, Below(3), BALLOT],
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => &[INT, GROUP, BALLOT],
        GroupBroadcast | GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformRotateKHR => {
            &[Anything, GROUP, AsResult, Ints]
        }
        _ if (GroupNonUniformShuffle..=GroupNonUniformShuffleDown).contains(&op) => &[Anything, GROUP, AsResult, INT],
        GroupFAdd | GroupFMin | GroupFMax | GroupFMulKHR => &[Floats, GROUP, Below(3), AsResult],
        _ if (GroupIAdd..=GroupSMax).contains(&op) => &[Ints, GROUP, Below(3), AsResult],
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            &[Floats, GROUP, Below(4), AsResult, INT]
        }
        _ if (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&op) => {
            &[Truths, GROUP, Below(4), AsResult, INT]
        }
        GroupAsyncCopy => {
            &[Anything, SCOPE, Pointer(&[GLOBAL, LOCAL]), Pointer(&[GLOBAL, LOCAL]), Size, Size, Anything]
        }
        GroupWaitEvents => &[VOID, SCOPE, I32, ANY_POINTER],
        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => &[Anything, GROUP, AsResult, INT],
        _ if (GroupIMulKHR..=GroupLogicalXorKHR).contains(&op) => &[Truths, GROUP, Below(3), AsResult],
        SDot | UDot | SUDot => &[INT, Ints, Ints, Below(1)],
        SDotAccSat | UDotAccSat | SUDotAccSat => &[INT, Ints, Ints, AsResult, Below(1)],
        Bitcast => &[Numbers],
        ImageRead => &[Numbers, Anything, Ints, Anything],
        ImageWrite => &[VOID, Anything, Ints, Numbers, Anything],
        ImageSampleExplicitLod => &[Numbers, Anything, Numbers, Anything],
        ImageQuerySize | ImageQuerySizeLod => &[Ints, Anything, INT],
        ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples => &[INT, Anything],
        // The scope is the device or a sub-group.
        ReadClockKHR => &[Ints, OneOf(&[1, 3])],
        AssumeTrueKHR => &[VOID, Exactly(Type::I1)],
        ExpectKHR => &[Truths, AsResult],
        _ => &[Anything],
    }
}

struct Call<'a> {
    module: &'a Module,
    result: Type,
    operands: &'a [Operand],
}

impl Call<'_> {
    fn width(&self, ty: Type) -> Option<u64> {
        self.module.layout(self.module.scalar_type(ty)).map(|layout| layout.bits())
    }

    fn holds(&self, want: Want, operand: Operand) -> bool {
        let Operand { ty, number, .. } = operand;
        let (module, result) = (self.module, self.result);
        let lane = module.scalar_type(ty);
        let is_int = module.int_width(lane).is_some_and(|width| width > 1);
        match want {
            Anything => true,
            Exactly(wanted) => ty == wanted,
            Floats => module.float_kind(lane).is_some(),
            Ints => is_int,
            Numbers => is_int || module.float_kind(lane).is_some(),
            Truths => module.int_width(lane).is_some(),
            Scalar => lane == ty,
            Vector => lane != ty,
            AtMost(most) => lanes(module, ty).is_none_or(|len| len <= most),
            Lanes(len) => lanes(module, ty) == Some(len),
            Of(types) => types.contains(&lane),
            Size => module.int_width(ty) == Some(module.data_layout().pointer_bits(0)),
            Pointer(spaces) => {
                let class = module.address_space(ty).and_then(storage_class);
                spaces.iter().any(|&space| storage_class(space) == class)
            }
            AsResult => ty == result,
            AsFirst => ty == self.operands[0].ty,
            ShapedAsResult => lanes(module, ty) == lanes(module, result),
            LanesOfResult => lane == module.scalar_type(result),
            AsWideAsResult => self.width(ty) == self.width(result),
            Below(limit) => ty == Type::I32 && number.is_none_or(|number| number < limit),
            OneOf(numbers) => ty == Type::I32 && number.is_none_or(|number| numbers.contains(&number)),
            Semantics => {
                ty == Type::I32
                    && number.is_none_or(|bits| bits & !VALID_SEMANTICS == 0 && (bits & ORDERS).count_ones() <= 1)
            }
            Each(wants) => wants.iter().all(|&want| self.holds(want, operand)),
        }
    }

    /// The rules that tie a result to an operand in a way of their own.
    fn is_consistent(&self, builtin: Builtin) -> bool {
        let (module, result) = (self.module, self.result);
        let (len, number) =
            (lanes(module, result), |position: usize| self.operands.get(position).and_then(|operand| operand.number));
        let Some(first) = self.operands.first().map(|first| first.ty) else { return true };
        let lacks_order = |position, orders: u64| number(position).is_none_or(|bits| bits & orders == 0);
        match builtin.name {
            "UConvert" | "SConvert" | "FConvert" => self.width(result) != self.width(first),
            "s_upsample" | "u_upsample" => self.width(result) == self.width(first).map(|width| 2 * width),
            "cross" => matches!(len, Some(3 | 4)),
            "shuffle" | "shuffle2" => len != Some(3) && lanes(module, first) != Some(3),
            "vloadn" | "vload_halfn" | "vloada_halfn" => number(2) == len.map(u64::from),
            "GenericCastToPtrExplicit" => {
                number(1) == module.address_space(result).and_then(storage_class).map(|class| class as u64)
            }
            "IAddCarry" | "ISubBorrow" | "UMulExtended" | "SMulExtended" => {
                module.struct_body(result).is_some_and(|body| *body.fields == [first; 2])
            }
            "Bitcast" => self.width(result).zip(self.width(first)).is_some_and(|(to, from)| {
                to * u64::from(len.unwrap_or(1)) == from * u64::from(lanes(module, first).unwrap_or(1))
            }),
            "ReadClockKHR" => [Type::I64, module.vector_type(Type::I32, 2)].contains(&result),
            _ if builtin.memory_mask().is_some_and(|at| at < self.operands.len()) => {
                const ALIGNED: u64 = 2;
                let tail = &self.operands[builtin.memory_mask().unwrap_or(0)..];
                tail[0].number.is_some_and(|mask| {
                    mask <= PLAIN_ACCESS.into() && tail.len() == 1 + usize::from(mask & ALIGNED != 0)
                })
            }
            "GroupNonUniformRotateKHR" => self.operands.len() < 4 || number(3).is_some_and(u64::is_power_of_two),
            "AtomicFlagClear" => lacks_order(2, ACQUIRE | ACQUIRE_RELEASE),
            "AtomicCompareExchange" => lacks_order(3, RELEASE | ACQUIRE_RELEASE),
            _ => true,
        }
    }
}

const ACQUIRE: u64 = 0x2;
const RELEASE: u64 = 0x4;
const ACQUIRE_RELEASE: u64 = 0x8;
const ORDERS: u64 = 0x1E;
/// The orders, and the memories of sub-groups, work-groups, the device and images.
const VALID_SEMANTICS: u64 = ORDERS | 0xB80;

pub(super) fn check(module: &Module, builtin: Builtin, result: Type, operands: &[Operand]) -> Result {
    let signature = if builtin.extended.is_some() { extended(builtin.name) } else { core(builtin.op) };
    let (call, name) = (Call { module, result, operands }, builtin.name);
    if !call.holds(signature[0], Operand { ty: result, number: None, is_constant: false }) {
        return refuse(format!("SPIR-V's {name} cannot give a `{}`", module.speller().ty(result)));
    }
    for (position, &operand) in operands.iter().enumerate() {
        if !call.holds(signature[(position + 1).min(signature.len() - 1)], operand) {
            return refuse(format!("SPIR-V's {name} cannot take what it gets as operand {position}"));
        }
    }
    if call.is_consistent(builtin) {
        Ok(())
    } else {
        refuse(format!("its operands and its result do not fit SPIR-V's {name}"))
    }
}
