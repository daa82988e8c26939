//! Integer arithmetic and intrinsics.

use sinter_ir::{BinaryOp, Const, Int, IntPredicate, Intrinsic, Module, Type};

use super::compare_ints;

pub(super) fn binary(module: &Module, op: BinaryOp, left: &Int, right: &Int) -> Option<Const> {
    let amount = right.to_u64().filter(|&amount| amount < left.width().into()).map(|amount| amount as u32);
    Some(module.const_wide(match (op, amount) {
        (BinaryOp::Add, _) => left.wrapping_add(right),
        (BinaryOp::Sub, _) => left.wrapping_sub(right),
        (BinaryOp::Mul, _) => left.wrapping_mul(right),
        (BinaryOp::UDiv, _) => left.udiv(right)?,
        (BinaryOp::SDiv, _) => left.sdiv(right)?,
        (BinaryOp::URem, _) => left.urem(right)?,
        (BinaryOp::SRem, _) => left.srem(right)?,
        (BinaryOp::And, _) => left.and(right),
        (BinaryOp::Or, _) => left.or(right),
        (BinaryOp::Xor, _) => left.xor(right),
        (BinaryOp::Shl, Some(amount)) => left.shl(amount),
        (BinaryOp::LShr, Some(amount)) => left.lshr(amount),
        (BinaryOp::AShr, Some(amount)) => left.ashr(amount),
        (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, None) => {
            return Some(module.poison(module.int_type(left.width())));
        }
        _ => return None,
    }))
}

pub(super) fn intrinsic(module: &Module, intrinsic: Intrinsic, arguments: &[Const]) -> Option<Const> {
    let argument = |position: usize| module.as_int(*arguments.get(position)?);
    let first = argument(0)?;
    let count = |bits: u32| Int::new(first.width(), bits.into());
    let pick = |predicate| argument(1).map(|other| if compare_ints(predicate, first, other) { first } else { other });
    let checked = |result: fn(&Int, &Int) -> Int, overflows: fn(&Int, &Int) -> bool| {
        let members = [module.const_wide(result(first, argument(1)?)), overflows(first, argument(1)?).into()];
        Some(module.const_aggregate(module.struct_type(&[module.const_type(members[0]), Type::I1]), &members))
    };
    Some(module.const_wide(match intrinsic {
        Intrinsic::Expect => first.clone(),
        Intrinsic::Abs => first.unsigned_abs(),
        Intrinsic::SMax => pick(IntPredicate::Sgt)?.clone(),
        Intrinsic::SMin => pick(IntPredicate::Slt)?.clone(),
        Intrinsic::UMax => pick(IntPredicate::Ugt)?.clone(),
        Intrinsic::UMin => pick(IntPredicate::Ult)?.clone(),
        Intrinsic::CtPop => count(first.count_ones()),
        Intrinsic::Ctlz => count(first.leading_zeros()),
        Intrinsic::Cttz => count(first.trailing_zeros()),
        Intrinsic::BSwap => {
            Int::from_le_bytes(first.width(), &first.to_le_bytes().into_iter().rev().collect::<Vec<_>>())
        }
        Intrinsic::SAddOverflow => return checked(Int::wrapping_add, Int::signed_add_overflows),
        Intrinsic::UAddOverflow => return checked(Int::wrapping_add, Int::unsigned_add_overflows),
        Intrinsic::SSubOverflow => return checked(Int::wrapping_sub, Int::signed_sub_overflows),
        Intrinsic::USubOverflow => return checked(Int::wrapping_sub, Int::unsigned_sub_overflows),
        Intrinsic::SMulOverflow => return checked(Int::wrapping_mul, Int::signed_mul_overflows),
        Intrinsic::UMulOverflow => return checked(Int::wrapping_mul, Int::unsigned_mul_overflows),
        _ => return None,
    }))
}
