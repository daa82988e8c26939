//! Constant folding.
//!
//! Results are exact. An operation that is undefined, such as a division by zero, is left for the program to run.
//! Flags are ignored, since any value may stand for the poison that they allow.

mod float;
mod int;
mod memory;

use memory::fold_load;
use sinter_ir::{BinaryOp, CastOp, Const, ConstKind, InstData, Int, IntPredicate, Module, Op, Type, Value};
use smallvec::SmallVec;

type Consts = SmallVec<[Const; 4]>;

/// The most members of a vector or aggregate that folding spells out.
const MEMBER_LIMIT: u64 = 256;
/// How deeply the addresses that folding makes may nest.
const ADDRESS_DEPTH: usize = 4;

/// What an instruction like `data` gives for `operands`, if they are all constants and that can be worked out.
pub(crate) fn fold(module: &Module, data: &InstData, operands: &[Value]) -> Option<Const> {
    let operands: Consts = operands.iter().map(|operand| operand.as_const()).collect::<Option<_>>()?;
    let ty = data.ty;
    match (data.op, &operands[..]) {
        _ if super::is_redefined(module, data) => None,
        (Op::Load(access), &[pointer]) if access.ordering.is_none() && data.flags.is_empty() => {
            fold_load(module, ty, pointer.into())
        }
        (Op::Gep(_), &[base, ref indices @ ..])
            if module.const_type(base) == ty && indices.iter().all(|&index| module.is_zero(index)) =>
        {
            Some(base)
        }
        (Op::Gep(_), &[base, ref indices @ ..]) => {
            let is_fixed = indices.iter().all(|&index| module.as_int(index).is_some());
            (is_fixed && is_shallow_address(module, base))
                .then(|| module.const_expr(ty, data.op, data.flags, &operands))
        }
        (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), &[source]) if module.is_pointer(ty) => {
            let is_word =
                matches!(module.constant(source).kind, ConstKind::Zero | ConstKind::Undef | ConstKind::Poison);
            (is_word || is_shallow_address(module, source)).then(|| module.const_pointer_cast(source, ty))
        }
        (Op::Cast(CastOp::Bitcast), &[source]) => memory::reinterpret(module, source, ty),
        (Op::Select, &[condition, yes, no]) if module.as_int(condition).is_some() => {
            Some(if condition == Const::TRUE { yes } else { no })
        }
        (Op::ExtractElement, &[vector, index]) => module.const_member(vector, module.as_u64(index)?),
        (Op::InsertElement, &[vector, lane, index]) => with_member(module, vector, module.as_u64(index)?, lane),
        (Op::ShuffleVector, &[first, second, mask]) => shuffle(module, ty, [first, second], mask),
        (Op::ExtractValue(path), &[aggregate]) => member_at(module, aggregate, module.indices(path)),
        (Op::InsertValue(path), &[aggregate, member]) => {
            let path = module.indices(path);
            (0..path.len()).rev().try_fold(member, |inner, depth| {
                with_member(module, member_at(module, aggregate, &path[..depth])?, path[depth].into(), inner)
            })
        }
        (Op::Call(call), &[ref arguments @ .., callee]) if call.bundles.is_none() => {
            let func = module.as_func(callee.as_global()?).filter(|&func| module[func].value_type() == call.ty)?;
            let intrinsic = module.intrinsic(func).filter(|intrinsic| intrinsic.is_pure())?;
            by_lane(module, ty, arguments, |_, lanes| {
                int::intrinsic(module, intrinsic, lanes).or_else(|| float::intrinsic(module, intrinsic, lanes))
            })
        }
        (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze, _) => {
            by_lane(module, ty, &operands, |ty, lanes| scalar(module, data.op, ty, lanes))
        }
        _ => None,
    }
}

/// Applies `fold` to scalars, or to each lane of vectors.
fn by_lane(
    module: &Module,
    ty: Type,
    operands: &[Const],
    fold: impl Fn(Type, &[Const]) -> Option<Const>,
) -> Option<Const> {
    let lane_type = module.scalar_type(ty);
    if lane_type == ty {
        return fold(ty, operands);
    }
    let lane = |index| {
        let of = |&operand: &Const| match module.as_int(operand) {
            Some(_) => Some(operand),
            None => module.const_member(operand, index),
        };
        fold(lane_type, &operands.iter().map(of).collect::<Option<Consts>>()?)
    };
    from_members(module, ty, lane)
}

fn from_members(module: &Module, ty: Type, member: impl FnMut(u64) -> Option<Const>) -> Option<Const> {
    let count = module.member_count(ty).filter(|&count| count <= MEMBER_LIMIT)?;
    Some(module.const_aggregate(ty, &(0..count).map(member).collect::<Option<Consts>>()?))
}

fn with_member(module: &Module, whole: Const, position: u64, member: Const) -> Option<Const> {
    let pick = |index| if index == position { Some(member) } else { module.const_member(whole, index) };
    from_members(module, module.const_type(whole), pick)
}

fn member_at(module: &Module, aggregate: Const, path: &[u32]) -> Option<Const> {
    path.iter().try_fold(aggregate, |outer, &index| module.const_member(outer, index.into()))
}

fn shuffle(module: &Module, ty: Type, sources: [Const; 2], mask: Const) -> Option<Const> {
    let len = module.member_count(module.const_type(sources[0]))?;
    from_members(module, ty, |index| match module.as_u64(module.const_member(mask, index)?) {
        Some(picked) => module.const_member(*sources.get((picked / len) as usize)?, picked % len),
        None => Some(module.undef(module.scalar_type(ty))),
    })
}

/// Whether `pointer` is a global, under few enough casts and offsets that another may be put on top.
fn is_shallow_address(module: &Module, pointer: Const) -> bool {
    let inner = |&outer: &Const| match &module.constant(outer).kind {
        ConstKind::Expr(expr) => Some(expr.operands[0]),
        _ => None,
    };
    std::iter::successors(Some(pointer), inner).take(ADDRESS_DEPTH).any(|part| part.as_global().is_some())
}

fn scalar(module: &Module, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let has = |wanted: ConstKind| operands.iter().any(|&operand| module.constant(operand).kind == wanted);
    match (op, operands) {
        (Op::Select, &[condition, yes, no]) => Some(if module.as_int(condition)?.is_one() { yes } else { no }),
        (Op::Freeze, &[value]) => match module.constant(value).kind {
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero | ConstKind::Global(_) => Some(value),
            ConstKind::Undef | ConstKind::Poison if module.int_width(ty).is_some() => Some(module.const_zero(ty)),
            _ => None,
        },
        (Op::Binary(op), &[_, divisor]) if op.can_trap() && module.as_int(divisor).is_none() => None,
        _ if has(ConstKind::Poison) => Some(module.poison(ty)),
        _ if has(ConstKind::Undef) => with_undef(module, op, ty, operands),
        (Op::Binary(op), &[left, right]) if op.is_float() => {
            float::binary(op, module.as_float(left)?, module.as_float(right)?).map(|result| module.const_float(result))
        }
        (Op::Binary(op), &[left, right]) => int::binary(module, op, module.as_int(left)?, module.as_int(right)?),
        (Op::FNeg, &[value]) => float::negate(module.as_float(value)?).map(|result| module.const_float(result)),
        (Op::FCmp(predicate), &[left, right]) => {
            Some(predicate.accepts(float::compare(module.as_float(left)?, module.as_float(right)?)?).into())
        }
        (Op::ICmp(predicate), &[left, right]) => compare(module, predicate, left, right).map(Const::from),
        (Op::Cast(op), &[source]) => cast(module, op, source, ty),
        _ => None,
    }
}

/// `undef` stays where every result is possible; elsewhere it is taken for zero.
fn with_undef(module: &Module, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    if matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) | Op::Cast(CastOp::Trunc) | Op::FNeg) {
        return Some(module.undef(ty));
    }
    let settle = |&operand: &Const| match module.constant(operand).kind {
        ConstKind::Undef => module.const_zero(module.const_type(operand)),
        _ => operand,
    };
    scalar(module, op, ty, &operands.iter().map(settle).collect::<Consts>())
}

fn compare(module: &Module, predicate: IntPredicate, left: Const, right: Const) -> Option<bool> {
    if let (Some(left), Some(right)) = (module.as_int(left), module.as_int(right)) {
        return Some(compare_ints(predicate, left, right));
    }
    (left == right).then(|| predicate.accepts(std::cmp::Ordering::Equal))
}

/// What `icmp` gives.
pub(crate) fn compare_ints(predicate: IntPredicate, left: &Int, right: &Int) -> bool {
    predicate.accepts(if predicate.is_signed() { left.signed_cmp(right) } else { left.unsigned_cmp(right) })
}

fn cast(module: &Module, op: CastOp, source: Const, ty: Type) -> Option<Const> {
    let int = || module.as_int(source);
    let width = || module.int_width(ty);
    Some(match op {
        CastOp::Trunc => module.const_wide(int()?.trunc(width()?)),
        CastOp::ZExt => module.const_wide(int()?.zext(width()?)),
        CastOp::SExt => module.const_wide(int()?.sext(width()?)),
        CastOp::FpTrunc | CastOp::FpExt => {
            module.const_float(float::convert(module.as_float(source)?, module.float_kind(ty)?)?)
        }
        CastOp::FpToUi | CastOp::FpToSi => {
            module.const_wide(float::to_int(module.as_float(source)?, width()?, op == CastOp::FpToSi)?)
        }
        CastOp::UiToFp | CastOp::SiToFp => {
            module.const_float(float::from_int(int()?, module.float_kind(ty)?, op == CastOp::SiToFp)?)
        }
        CastOp::PtrToInt | CastOp::IntToPtr if module.is_zero(source) => module.const_zero(ty),
        _ => return None,
    })
}
