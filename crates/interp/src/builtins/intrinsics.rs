//! LLVM's target-independent intrinsics. The verifier has checked their types.

use sinter_ir::{BinaryOp, Flags, Int, Intrinsic};

use super::integers::{self, Domain};
use super::{Call, maths};
use crate::code::Step;
use crate::error::{Fault, Result};
use crate::lower::{Conversion, Lowering, Number, Reg};

pub(super) fn lower(lowering: &mut Lowering<'_>, intrinsic: Intrinsic, call: Call<'_>) -> Result<bool> {
    use Intrinsic::*;
    let Call { result, arguments, .. } = call;
    let is_signed = !intrinsic.keyword().trim_start_matches("vector.reduce.").starts_with('u');
    let domain = Domain { width: arguments.first().map_or(0, |first| lowering.width_of(first.ty)), is_signed };
    let like_opencl = |lowering: &mut Lowering<'_>, name| integers::lower(lowering, Call { name, is_signed, ..call });
    match (intrinsic, arguments) {
        (SMin | UMin, _) => return like_opencl(lowering, "min"),
        (SMax | UMax, _) => return like_opencl(lowering, "max"),
        (SAddSat | UAddSat, _) => return like_opencl(lowering, "add_sat"),
        (SSubSat | USubSat, _) => return like_opencl(lowering, "sub_sat"),
        (CtPop, _) => return like_opencl(lowering, "popcount"),
        (BitReverse, _) => return like_opencl(lowering, "bit_reverse"),
        (BSwap | FShl | FShr, _) => return like_opencl(lowering, intrinsic.keyword()),
        (Abs, [_, _]) => lowering.lanewise(result, arguments, move |x| {
            (x[1].is_zero() || x[0] != Int::signed_min(domain.width)).then(|| x[0].unsigned_abs())
        }),
        (Ctlz | Cttz, [_, _]) => lowering.lanewise(result, arguments, move |x| {
            let zeros = if intrinsic == Ctlz { x[0].leading_zeros() } else { x[0].trailing_zeros() };
            (x[1].is_zero() || !x[0].is_zero()).then(|| Int::new(domain.width, zeros.into()))
        }),
        (SCmp | UCmp, [_, _]) => {
            let width = lowering.width_of(result.ty);
            lowering.lanewise(result, arguments, move |x| {
                let order = i64::from(domain.is_less(&x[1], &x[0])) - i64::from(domain.is_less(&x[0], &x[1]));
                Some(Int::from_i64(width, order))
            });
        }
        (SAddOverflow | UAddOverflow, [_, _]) => with_overflow(lowering, call, domain, Domain::sum),
        (SSubOverflow | USubOverflow, [_, _]) => with_overflow(lowering, call, domain, Domain::difference),
        (SMulOverflow | UMulOverflow, [_, _]) => with_overflow(lowering, call, domain, Domain::product),
        (FpToSiSat | FpToUiSat, &[value]) => {
            let to = if intrinsic == FpToSiSat { Number::Signed } else { Number::Unsigned };
            let from = Number::Float(lowering.real(value)?);
            lowering.convert(Conversion { from, to, saturates: true, round: None }, result, value)?;
        }
        (IsFpClass, &[value, _]) => {
            let real = lowering.real(value)?;
            lowering.lanewise(result, arguments, move |x| {
                Some(Int::new(1, (real.class(x[0].low_u64()) & x[1].low_u64() != 0).into()))
            });
        }
        (Frexp, [_]) => {
            lowering.in_doubles(lowering.member(result, 0), arguments, |[x, ..]| libm::frexp(x).0)?;
            lowering.in_doubles(lowering.member(result, 1), arguments, |[x, ..]| libm::frexp(x).1.into())?;
        }
        (ReduceAdd, _) => reduce(lowering, call, BinaryOp::Add)?,
        (ReduceMul, _) => reduce(lowering, call, BinaryOp::Mul)?,
        (ReduceAnd, _) => reduce(lowering, call, BinaryOp::And)?,
        (ReduceOr, _) => reduce(lowering, call, BinaryOp::Or)?,
        (ReduceXor, _) => reduce(lowering, call, BinaryOp::Xor)?,
        (ReduceFAdd, _) => reduce(lowering, call, BinaryOp::FAdd)?,
        (ReduceFMul, _) => reduce(lowering, call, BinaryOp::FMul)?,
        (ReduceSMin | ReduceUMin, _) => {
            lowering.across(result, arguments, move |x| x.iter().cloned().reduce(|a, b| domain.min(&a, &b)));
        }
        (ReduceSMax | ReduceUMax, _) => {
            lowering.across(result, arguments, move |x| x.iter().cloned().reduce(|a, b| domain.max(&a, &b)));
        }
        (ReduceFMin | ReduceFMax, _) => {
            let (real, choose) = (lowering.real(result)?, if intrinsic == ReduceFMin { f64::min } else { f64::max });
            lowering.across(result, arguments, move |x| {
                Some(Int::new(
                    domain.width,
                    real.encode(x.iter().map(|lane| real.decode(lane.low_u64())).reduce(choose)?),
                ))
            });
        }
        (Expect, &[value, _]) => lowering.copy(result, value),
        (PtrMask, &[pointer, mask]) => lowering.binary(BinaryOp::And, Flags::empty(), result, pointer, mask)?,
        (Memcpy | Memmove, &[to, from, len, ..]) => {
            lowering.emit(Step::Memmove {
                to: to.slot,
                from: from.slot,
                len: len.slot,
                may_overlap: intrinsic == Memmove,
            });
        }
        (Memset, &[to, byte, len, ..]) => lowering.emit(Step::Memset { to: to.slot, byte: byte.slot, len: len.slot }),
        (LifetimeStart | LifetimeEnd, &[.., pointer]) => lowering.emit(Step::Forget(pointer.slot)),
        (Assume, &[condition]) => lowering.emit(Step::Require(condition.slot, "an `llvm.assume` that does not hold")),
        (StackSave, []) => lowering.emit(Step::StackSave(result.slot)),
        (StackRestore, &[saved]) => lowering.emit(Step::StackRestore(saved.slot)),
        (Trap, _) => lowering.emit(Step::Fail(Fault::Trap.into())),
        (DoNothing, _) => {}
        _ => return maths::lower(lowering, Call { name: intrinsic.keyword(), ..call }),
    }
    Ok(true)
}

fn with_overflow(lowering: &mut Lowering<'_>, call: Call<'_>, domain: Domain, exact: fn(Domain, &[Int]) -> Int) {
    let (value, overflowed) = (lowering.member(call.result, 0), lowering.member(call.result, 1));
    lowering.lanewise(value, call.arguments, move |x| Some(exact(domain, x).trunc(domain.width)));
    lowering
        .lanewise(overflowed, call.arguments, move |x| Some(Int::new(1, (!domain.holds(&exact(domain, x))).into())));
}

/// Combines a start value, if there is one, and then the lanes in order.
fn reduce(lowering: &mut Lowering<'_>, call: Call<'_>, op: BinaryOp) -> Result<()> {
    let lanes = call.arguments.iter().flat_map(|&reg| (0..lowering.vector_len(reg)).map(move |lane| (reg, lane)));
    let lanes: Vec<Reg> = lanes.map(|(reg, lane)| lowering.element(reg, lane)).collect();
    lowering.copy(call.result, lanes[0]);
    lanes[1..].iter().try_for_each(|&lane| lowering.binary(op, Flags::empty(), call.result, call.result, lane))
}
