//! Intrinsics on integers, for the widths and vectors that libNVVM does not have them for.

use sinter_ir::{BinaryOp, Builder, CallingConv, CastOp, IntPredicate, Type, Value};

/// Whether libNVVM has the intrinsic `llvm.{stem}` for `ty`, if it is one of those here.
pub(super) fn is_native(build: &Builder<'_>, stem: &str, ty: Type) -> Option<bool> {
    let (width, lane_width) = (build.module.int_width(ty), build.module.int_width(build.module.scalar_type(ty)));
    match stem {
        "ctpop" | "ctlz" | "cttz" => Some(matches!(lane_width, Some(8 | 16 | 32 | 64))),
        "bswap" | "sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" => Some(matches!(width, Some(16 | 32 | 64))),
        _ => None,
    }
}

/// What stands for a call of the intrinsic `llvm.{stem}`. It may call the same for narrower types.
pub(super) fn expand(build: &mut Builder<'_>, stem: &str, arguments: &[Value]) -> Option<Value> {
    let first = *arguments.first()?;
    let ty = build.type_of(first);
    let width = build.module.int_width(build.module.scalar_type(ty))?;
    match (stem, arguments) {
        ("ctpop" | "ctlz" | "cttz", _) => build.lanewise(&[first], |build, lane| Some(count(build, stem, lane[0]))),
        ("bswap", _) => build.lanewise(&[first], |build, lane| (width % 16 == 0).then(|| swap_bytes(build, lane[0]))),
        (_, &[left, right]) if build.type_of(right) == ty => Some(with_overflow(build, stem, left, right)),
        _ => None,
    }
}

fn width_of(build: &Builder<'_>, value: Value) -> i64 {
    build.module.int_width(build.type_of(value)).expect("it is an integer").into()
}

fn with_constant(build: &mut Builder<'_>, op: BinaryOp, value: Value, number: i64) -> Value {
    build.binary(op, value, build.int(build.type_of(value), number))
}

fn is(build: &mut Builder<'_>, value: Value, predicate: IntPredicate, number: i64) -> Value {
    build.icmp(predicate, value, build.int(build.type_of(value), number))
}

/// Counts in words of 64 bits.
fn count(build: &mut Builder<'_>, stem: &str, value: Value) -> Value {
    let (ty, width) = (build.type_of(value), width_of(build, value));
    let mut starts: Vec<i64> = (0..width).step_by(64).collect();
    let padding = starts.len() as i64 * 64 - width;
    if stem == "cttz" {
        starts.reverse();
    }
    // The word that comes last decides, unless it is zero.
    let mut total = build.int(Type::I64, 0);
    for start in starts {
        let shifted = with_constant(build, BinaryOp::LShr, value, start);
        let word = build.resize(CastOp::ZExt, shifted, Type::I64);
        let arguments = [word, build.int(Type::I1, 0)];
        let arguments = &arguments[..if stem == "ctpop" { 1 } else { 2 }];
        let own = build.call_pure(&format!("llvm.{stem}.i64"), CallingConv::C, Type::I64, arguments);
        total = build.binary(BinaryOp::Add, total, own);
        if stem != "ctpop" {
            let is_zero = is(build, word, IntPredicate::Eq, 0);
            total = build.select(is_zero, total, own);
        }
    }
    if stem == "ctlz" {
        total = with_constant(build, BinaryOp::Sub, total, padding);
    } else if stem == "cttz" {
        let is_within = is(build, total, IntPredicate::Ult, width);
        total = build.select(is_within, total, build.int(Type::I64, width));
    }
    build.resize(CastOp::ZExt, total, ty)
}

fn swap_bytes(build: &mut Builder<'_>, value: Value) -> Value {
    let (ty, width) = (build.type_of(value), width_of(build, value));
    let piece_width = [64, 32, 16].into_iter().find(|piece| width % piece == 0).unwrap_or(16);
    let (piece_type, mut result) = (build.module.int_type(piece_width as u32), build.int(ty, 0));
    for start in (0..width).step_by(piece_width as usize) {
        let shifted = with_constant(build, BinaryOp::LShr, value, start);
        let piece = build.cast(CastOp::Trunc, shifted, piece_type);
        let swapped = build.call_pure(&format!("llvm.bswap.i{piece_width}"), CallingConv::C, piece_type, &[piece]);
        let wide = build.cast(CastOp::ZExt, swapped, ty);
        let placed = with_constant(build, BinaryOp::Shl, wide, width - piece_width - start);
        result = build.binary(BinaryOp::Or, result, placed);
    }
    result
}

fn with_overflow(build: &mut Builder<'_>, stem: &str, left: Value, right: Value) -> Value {
    let (sign, operation) = stem.split_at(1);
    let op = BinaryOp::from_keyword(operation.as_bytes()).expect("the stem names an instruction");
    let result = build.binary(op, left, right);
    let overflows = match (sign, op) {
        (_, BinaryOp::Mul) => product_overflows(build, sign == "s", [left, right], result),
        ("u", BinaryOp::Add) => build.icmp(IntPredicate::Ult, result, left),
        ("u", _) => build.icmp(IntPredicate::Ult, left, right),
        _ => {
            let direction = if op == BinaryOp::Add { IntPredicate::Slt } else { IntPredicate::Sgt };
            let (moved, should_move) = (build.icmp(direction, result, left), is(build, right, IntPredicate::Slt, 0));
            build.binary(BinaryOp::Xor, moved, should_move)
        }
    };
    build.pair(result, overflows)
}

/// Divides the product by one factor again, unless that is one by which dividing may be undefined.
fn product_overflows(build: &mut Builder<'_>, is_signed: bool, [left, right]: [Value; 2], product: Value) -> Value {
    let ty = build.type_of(left);
    let (is_zero, is_minus_one) = (is(build, left, IntPredicate::Eq, 0), is(build, left, IntPredicate::Eq, -1));
    let is_special = if is_signed { build.binary(BinaryOp::Or, is_zero, is_minus_one) } else { is_zero };
    let divisor = build.select(is_special, build.int(ty, 1), left);
    let dividend = build.select(is_special, build.int(ty, 0), product);
    let quotient = build.binary(if is_signed { BinaryOp::SDiv } else { BinaryOp::UDiv }, dividend, divisor);
    let differs = build.icmp(IntPredicate::Ne, quotient, right);
    // Only the least number stays negative when it is negated.
    let both = build.binary(BinaryOp::And, right, product);
    let stays_negative = is(build, both, IntPredicate::Slt, 0);
    build.select(is_special, stays_negative, differs)
}
