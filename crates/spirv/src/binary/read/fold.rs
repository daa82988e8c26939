//! The operations of `OpSpecConstantOp` on numbers, worked out once their operands are known.

use rspirv::spirv::Op as Spv;
use sinter_ir::{BinaryOp, CastOp, Const, Int, Module, Op, Type};

use crate::binary::counterparts::to_ir;
use crate::binary::floats::{from_f64, from_integer, to_f64};
use crate::names::lanes;

/// The result of an operation that works lane by lane, unless it is undefined or its types do not fit.
pub(super) fn lanewise(module: &Module, op: Spv, ty: Type, operands: &[Const]) -> Option<Const> {
    let Some(len) = lanes(module, ty) else { return scalar(module, op, ty, operands) };
    let lane = |index: u32| {
        let lane_of = |&operand: &Const| match lanes(module, module.const_type(operand)) {
            Some(own) => module.const_member(operand, index.into()).filter(|_| own == len),
            None => Some(operand).filter(|_| op == Spv::Select),
        };
        scalar(module, op, module.scalar_type(ty), &operands.iter().map(lane_of).collect::<Option<Vec<_>>>()?)
    };
    Some(module.const_aggregate(ty, &(0..len).map(lane).collect::<Option<Vec<_>>>()?))
}

fn scalar(module: &Module, op: Spv, ty: Type, operands: &[Const]) -> Option<Const> {
    let ints: Option<Vec<&Int>> = operands.iter().map(|&operand| module.as_int(operand)).collect();
    let floats: Option<Vec<f64>> = operands.iter().map(|&operand| to_f64(module.as_float(operand)?)).collect();
    let result = match (op, operands, ints, floats) {
        (Spv::Select, &[condition, yes, no], ..) => {
            if module.as_int(condition)?.is_zero() {
                no
            } else {
                yes
            }
        }
        (Spv::Bitcast, &[value], ..) => reinterpret(module, value, ty)?,
        (_, _, Some(ints), _) if module.float_kind(ty).is_some() => {
            let number = match (op, &ints[..]) {
                (Spv::ConvertSToF, [int]) => int.to_i64()?.into(),
                (Spv::ConvertUToF, [int]) => int.to_u64()?.into(),
                _ => return None,
            };
            module.const_float(from_integer(module.float_kind(ty)?, number)?)
        }
        (_, _, Some(ints), _) => module.const_wide(on_integers(op, module.int_width(ty)?, &ints)?),
        (_, _, _, Some(floats)) => on_floats(module, op, ty, &floats)?,
        _ => return None,
    };
    (module.const_type(result) == ty).then_some(result)
}

fn reinterpret(module: &Module, value: Const, ty: Type) -> Option<Const> {
    let of_float = || module.as_float(value).map(|float| Int::from_u128(float.kind().bits(), float.bits()));
    let bits = module.as_int(value).cloned().or_else(of_float)?;
    match module.float_kind(ty) {
        Some(kind) if kind.bits() == bits.width() => {
            Some(module.const_float(sinter_ir::Float::from_bits(kind, bits.to_u128()?)))
        }
        _ => Some(module.const_wide(bits)),
    }
}

fn on_integers(op: Spv, width: u32, operands: &[&Int]) -> Option<Int> {
    let (a, b) = match *operands {
        [a] => {
            return Some(match op {
                Spv::SNegate => a.wrapping_neg(),
                Spv::Not | Spv::LogicalNot => a.not(),
                Spv::UConvert | Spv::SConvert if width <= a.width() => a.trunc(width),
                Spv::UConvert => a.zext(width),
                Spv::SConvert => a.sext(width),
                _ => return None,
            });
        }
        [a, b] => (a, b),
        _ => return None,
    };
    let distance = || b.to_u64().filter(|&distance| distance < a.width().into()).map(|distance| distance as u32);
    Some(match to_ir(op) {
        Some(Op::Binary(BinaryOp::Shl)) => a.shl(distance()?),
        Some(Op::Binary(BinaryOp::LShr)) => a.lshr(distance()?),
        Some(Op::Binary(BinaryOp::AShr)) => a.ashr(distance()?),
        _ if a.width() != b.width() => return None,
        Some(Op::Binary(BinaryOp::Add)) => a.wrapping_add(b),
        Some(Op::Binary(BinaryOp::Sub)) => a.wrapping_sub(b),
        Some(Op::Binary(BinaryOp::Mul)) => a.wrapping_mul(b),
        Some(Op::Binary(BinaryOp::UDiv)) => a.udiv(b)?,
        Some(Op::Binary(BinaryOp::SDiv)) => a.sdiv(b)?,
        Some(Op::Binary(BinaryOp::URem)) => a.urem(b)?,
        Some(Op::Binary(BinaryOp::SRem)) => a.srem(b)?,
        Some(Op::Binary(BinaryOp::And)) => a.and(b),
        Some(Op::Binary(BinaryOp::Or)) => a.or(b),
        Some(Op::Binary(BinaryOp::Xor)) => a.xor(b),
        Some(Op::ICmp(predicate)) => {
            let order = if predicate.is_signed() { a.signed_cmp(b) } else { a.unsigned_cmp(b) };
            Int::new(1, predicate.accepts(order).into())
        }
        None if op == Spv::SMod => match a.srem(b)? {
            rest if !rest.is_zero() && rest.is_negative() != b.is_negative() => rest.wrapping_add(b),
            rest => rest,
        },
        _ => return None,
    })
}

/// An `f64` has enough digits that these round correctly when they are done in it and then narrowed.
fn on_floats(module: &Module, op: Spv, ty: Type, operands: &[f64]) -> Option<Const> {
    let number = match (op, to_ir(op), operands) {
        (_, Some(Op::Cast(cast @ (CastOp::FpToSi | CastOp::FpToUi))), &[a]) => {
            let width = module.int_width(ty).filter(|&width| width <= 64)?;
            let least = if cast == CastOp::FpToSi { -1 << (width - 1) } else { 0 };
            let whole = Some(a as i128).filter(|whole| !a.is_nan() && (least..least + (1 << width)).contains(whole))?;
            return Some(module.const_wide(Int::from_i128(width, whole)));
        }
        (Spv::FConvert, _, &[a]) => a,
        (Spv::FNegate, _, &[a]) => -a,
        (Spv::FAdd, _, &[a, b]) => a + b,
        (Spv::FSub, _, &[a, b]) => a - b,
        (Spv::FMul, _, &[a, b]) => a * b,
        (Spv::FDiv, _, &[a, b]) => a / b,
        (Spv::FMod, _, &[a, b]) if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
        (Spv::FRem | Spv::FMod, _, &[a, b]) => a % b,
        _ => return None,
    };
    Some(module.const_float(from_f64(module.float_kind(ty)?, number)?))
}

/// An operation on composites, whose `literals` are a path or the lanes to pick.
pub(super) fn composite(module: &Module, op: Spv, ty: Type, operands: &[Const], literals: &[u32]) -> Option<Const> {
    let result = match (op, operands) {
        (Spv::CompositeExtract, &[whole]) => {
            literals.iter().try_fold(whole, |whole, &index| member(module, whole, index.into()))?
        }
        (Spv::CompositeInsert, &[part, whole]) => insert(module, whole, part, literals)?,
        (Spv::VectorShuffle, &[first, second]) => {
            let (len, lane) = (lanes(module, module.const_type(first))?, module.scalar_type(ty));
            let pick = |&index: &u32| match index.checked_sub(len) {
                _ if index == u32::MAX => Some(module.undef(lane)),
                Some(index) => member(module, second, index.into()),
                None => member(module, first, index.into()),
            };
            let picked: Vec<Const> = literals.iter().map(pick).collect::<Option<_>>()?;
            let fits =
                lanes(module, ty) == Some(picked.len() as u32) && picked.iter().all(|&x| module.const_type(x) == lane);
            fits.then(|| module.const_aggregate(ty, &picked))?
        }
        _ => return None,
    };
    (module.const_type(result) == ty).then_some(result)
}

fn member(module: &Module, whole: Const, index: u64) -> Option<Const> {
    (index < module.member_count(module.const_type(whole))?).then(|| module.const_member(whole, index))?
}

/// Types nest only so deep, and so the path and the recursion end too.
fn insert(module: &Module, whole: Const, part: Const, path: &[u32]) -> Option<Const> {
    /// A null constant may be of any length, and each insertion spells all its members out.
    const MAX_MEMBERS: u64 = 1024;
    let ty = module.const_type(whole);
    let Some((&index, rest)) = path.split_first() else { return (module.const_type(part) == ty).then_some(part) };
    let count = module.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
    let mut members: Vec<Const> = (0..count).map(|index| member(module, whole, index)).collect::<Option<_>>()?;
    let place = members.get_mut(index as usize)?;
    *place = insert(module, *place, part, rest)?;
    Some(module.const_aggregate(ty, &members))
}
