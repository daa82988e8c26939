//! LLVM's target-independent intrinsics. The verifier has checked their types.

use rustc_apfloat::Round;
use sinter_gpu::Target;
use sinter_ir::{BinaryOp, Flags, Int, Intrinsic, Op, Type};

use super::integers::{self, Domain};
use super::{Call, maths};
use crate::code::Step;
use crate::error::{Fault, Result};
use crate::lower::{Conversion, Lowering, Number, Reg};
use crate::real::Real;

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

/// Lowers a call whose name is what follows `llvm.`, if it is one of those that [`Intrinsic`] may not tell apart. Their
/// types have not been verified.
pub(super) fn lower_by_name(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let Call { result, arguments, .. } = call;
    let module = lowering.module;
    match (&call.name.split('.').collect::<Vec<_>>()[..], arguments) {
        (["arithmetic", "fence", ..], &[value]) if value.ty == result.ty => {
            if is_lost_in_ptx(lowering, call) {
                lowering.copy(result, value);
            } else {
                lowering.fix_rounding(result, value);
            }
        }
        (["ssa", "copy", ..] | ["launder" | "strip", "invariant", "group", ..], &[value]) if value.ty == result.ty => {
            lowering.copy(result, value);
        }
        (["sideeffect" | "prefetch", ..] | ["invariant", "start" | "end", ..], _) => {}
        (&[name @ ("asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh"), ..], _) => {
            return maths::lower(lowering, Call { name, ..call });
        }
        (&[name @ ("sincos" | "sincospi" | "modf"), ..], &[value])
            if result.ty == module.struct_type(&[value.ty; 2]) =>
        {
            let parts = match name {
                "sincos" => ["sin", "cos"].map(maths::unary),
                "sincospi" => ["sinpi", "cospi"].map(maths::unary),
                _ => [|x| libm::modf(x).0, f64::trunc].map(Some),
            };
            for (index, part) in (0..).zip(parts.into_iter().flatten()) {
                lowering.in_doubles(lowering.member(result, index), arguments, move |[x, ..]| part(x))?;
            }
        }
        (&[name @ ("lround" | "llround" | "lrint" | "llrint"), ..], &[value]) if lowering.is_int(result) => {
            let round = Some(if name.ends_with("round") { Round::NearestTiesToAway } else { Round::NearestTiesToEven });
            let from = Number::Float(lowering.real(value)?);
            lowering.convert(Conversion { from, to: Number::Signed, saturates: true, round }, result, value)?;
        }
        (["vector", "reduce", name @ ("fminimum" | "fmaximum"), ..], &[vector])
            if module.scalar_type(vector.ty) == result.ty =>
        {
            let (real, choose) =
                (lowering.real(result)?, if *name == "fminimum" { libm::fminimum } else { libm::fmaximum });
            lowering.across(result, arguments, move |x| {
                Some(Int::new(
                    real.width().into(),
                    real.encode(x.iter().map(|lane| real.decode(lane.low_u64())).reduce(choose)?),
                ))
            });
        }
        (["convert", "from", "fp16", ..], &[value]) if value.ty == Type::I16 => {
            let (from, to) = (Number::Float(Real::Half), Number::Float(lowering.real(result)?));
            lowering.convert(Conversion { from, to, saturates: false, round: None }, result, value)?;
        }
        (["convert", "to", "fp16", ..], &[value]) if result.ty == Type::I16 => {
            let (from, to) = (Number::Float(lowering.real(value)?), Number::Float(Real::Half));
            lowering.convert(Conversion { from, to, saturates: false, round: None }, result, value)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Whether a fence stands right behind a product on NVPTX. It leaves no trace in the PTX, so ptxas contracts across it
/// unless the product or the sum lacks `contract`.
fn is_lost_in_ptx(lowering: &Lowering<'_>, fence: Call<'_>) -> bool {
    let producer = fence.values[0].as_inst().map(|inst| &fence.body[inst]);
    Target::of(lowering.module) == Ok(Target::Nvptx)
        && producer.is_some_and(|data| data.op == Op::Binary(BinaryOp::FMul) && !data.flags.contains(Flags::REASSOC))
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
