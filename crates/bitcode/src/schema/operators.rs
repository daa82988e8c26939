//! Operators, orderings, and the flags of each operation.

use sinter_ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, RmwOp};

use super::coded;
use crate::error::{Decoded, Fault};

coded! { CastOp, "conversion":
    0 => Trunc, 1 => ZExt, 2 => SExt, 3 => FpToUi, 4 => FpToSi, 5 => UiToFp, 6 => SiToFp, 7 => FpTrunc, 8 => FpExt,
    9 => PtrToInt, 10 => IntToPtr, 11 => Bitcast, 12 => AddrSpaceCast, 13 => PtrToAddr,
}
coded! { RmwOp, "atomic operation":
    0 => Xchg, 1 => Add, 2 => Sub, 3 => And, 4 => Nand, 5 => Or, 6 => Xor, 7 => Max, 8 => Min, 9 => UMax, 10 => UMin,
    11 => FAdd, 12 => FSub, 13 => FMax, 14 => FMin, 15 => UIncWrap, 16 => UDecWrap, 17 => USubCond, 18 => USubSat,
    19 => FMaximum, 20 => FMinimum, 21 => FMaximumNum, 22 => FMinimumNum,
}
coded! { Ordering, "atomic ordering":
    1 => Unordered, 2 => Monotonic, 3 => Acquire, 4 => Release, 5 => AcqRel, 6 => SeqCst,
}

/// Operations on floats share the codes of those on integers.
#[inline]
pub(crate) fn binary_code(op: BinaryOp) -> u64 {
    use BinaryOp::*;
    match op {
        Add | FAdd => 0,
        Sub | FSub => 1,
        Mul | FMul => 2,
        UDiv => 3,
        SDiv | FDiv => 4,
        URem => 5,
        SRem | FRem => 6,
        Shl => 7,
        LShr => 8,
        AShr => 9,
        And => 10,
        Or => 11,
        Xor => 12,
    }
}

#[inline]
pub(crate) fn decode_binary(code: u64, is_float: bool) -> Decoded<BinaryOp> {
    use BinaryOp::*;
    const ON_INTS: [BinaryOp; 13] = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
    const ON_FLOATS: [BinaryOp; 13] = [FAdd, FSub, FMul, UDiv, FDiv, URem, FRem, Shl, LShr, AShr, And, Or, Xor];
    let op = (if is_float { &ON_FLOATS } else { &ON_INTS }).get(code.min(u8::MAX.into()) as usize);
    op.copied().ok_or_else(|| Fault::unknown("binary operation", code))
}

const FIRST_INT_PREDICATE: u64 = 32;

/// The predicate of an `icmp` or `fcmp`.
#[inline]
pub(crate) fn predicate_code(op: &Op) -> u64 {
    match *op {
        Op::ICmp(predicate) => FIRST_INT_PREDICATE + predicate as u64,
        Op::FCmp(predicate) => predicate as u64,
        _ => unreachable!("only comparisons have predicates"),
    }
}

#[inline]
pub(crate) fn decode_comparison(code: u64) -> Decoded<Op> {
    let small = code.min(u8::MAX.into());
    let op = match small.checked_sub(FIRST_INT_PREDICATE) {
        Some(position) => IntPredicate::ALL.get(position as usize).copied().map(Op::ICmp),
        None => FloatPredicate::ALL.get(small as usize).copied().map(Op::FCmp),
    };
    op.ok_or_else(|| Fault::unknown("predicate", code))
}

/// What each bit of the flags of `op` sets, from the lowest.
#[inline]
fn flag_bits(op: &Op) -> &'static [Flags] {
    // The first bit is how LLVM 5 and before said `fast`.
    const CONVERSION: [Flags; 9] = [
        Flags::NNEG,
        Flags::FAST,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
    ];
    match op {
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) | Op::Cast(CastOp::Trunc) => {
            &[Flags::NUW, Flags::NSW]
        }
        Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr) => &[Flags::EXACT],
        Op::Binary(BinaryOp::Or) => &[Flags::DISJOINT],
        Op::Cast(CastOp::ZExt) => &[Flags::NNEG],
        Op::Cast(CastOp::UiToFp) => &CONVERSION,
        Op::ICmp(_) => &[Flags::SAMESIGN],
        Op::Gep(_) => &[Flags::GEP_INBOUNDS, Flags::NUSW, Flags::NUW],
        _ => &CONVERSION[1..],
    }
}

#[inline]
pub(crate) fn flags_code(op: &Op, mut flags: Flags) -> u64 {
    let mut code = 0;
    for (place, &flag) in flag_bits(op).iter().enumerate() {
        if flag != Flags::FAST && flags.contains(flag) {
            code |= 1 << place;
            flags -= flag;
        }
    }
    code
}

#[inline]
pub(crate) fn decode_flags(op: &Op, mut code: u64) -> Flags {
    let mut flags = Flags::empty();
    while code != 0 {
        // LLVM, too, ignores the bits that it does not know.
        flags |= flag_bits(op).get(code.trailing_zeros() as usize).copied().unwrap_or_default();
        code &= code - 1;
    }
    flags
}
