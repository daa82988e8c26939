//! Operations on floats to which libNVVM gives another meaning than LLVM does, or that its verifier rejects.

use sinter_ir::{
    BinaryOp, Body, Builder, CallingConv, CastOp, DenormalKind, Flags, Float, Func, Inst, Module, Op, Type, Value,
};

use super::Lacking;

/// libNVVM joins a product and a sum whatever their flags say, unless one of them states its rounding.
pub(super) fn state_rounding(module: &Module, func: Func, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
    let Op::Binary(op @ (BinaryOp::FMul | BinaryOp::FAdd | BinaryOp::FSub)) = body[inst].op else { return Ok(()) };
    let (ty, left, mut right) = (body[inst].ty, body.operand(inst, 0), body.operand(inst, 1));
    let minus_zero = sign_mask(module, ty);
    let is_negation = op == BinaryOp::FSub && left == minus_zero;
    if is_negation || body[inst].flags.contains(Flags::CONTRACT) {
        return Ok(());
    }
    let mut build = Builder::before(module, body, inst);
    if op == BinaryOp::FSub {
        right = build.binary(BinaryOp::FSub, minus_zero, right);
    }
    let denormals = module.denormal_env(module.attr_sets(module.function(func).attrs).function());
    let flushes = denormals.float.output == DenormalKind::PreserveSign && module.scalar_type(ty) == Type::F32;
    let name = format!("{}.rn{}", if op == BinaryOp::FMul { "mul" } else { "add" }, if flushes { ".ftz" } else { "" });
    let result = build.floatwise(&[left, right], |build, lane| call(build, &name, lane));
    let result = result.ok_or_else(|| Lacking(format!("arithmetic on `{}`", module.speller().ty(ty))))?;
    Builder::replace(body, inst, result);
    Ok(())
}

/// What stands for a call of the intrinsic `llvm.{stem}`.
pub(super) fn expand(build: &mut Builder<'_>, stem: &str, arguments: &[Value]) -> Option<Value> {
    let (first, module) = (*arguments.first()?, build.module);
    module.float_kind(module.scalar_type(build.type_of(first)))?;
    if let ("copysign", &[_, sign]) = (stem, arguments) {
        return (build.type_of(sign) == build.type_of(first)).then(|| copy_sign(build, first, sign));
    }
    let each: fn(&mut Builder<'_>, &[Value]) -> Value = match stem {
        "fabs" => |build, lane| call(build, "fabs", lane),
        "trunc" => |build, lane| call(build, "trunc", lane),
        // NVIDIA's `round` goes to the even neighbour.
        "rint" | "nearbyint" => |build, lane| call(build, "round", lane),
        "round" => |build, lane| round_away(build, lane[0]),
        "canonicalize" => |build, lane| call(build, "mul.rn", &[lane[0], like(build, lane[0], 1.0)]),
        _ => return None,
    };
    build.floatwise(&[first], each)
}

/// Calls one of NVIDIA's intrinsics on `float` or `double`.
fn call(build: &mut Builder<'_>, name: &str, arguments: &[Value]) -> Value {
    let ty = build.type_of(arguments[0]);
    let suffix = if ty == Type::F32 { 'f' } else { 'd' };
    build.call_pure(&format!("llvm.nvvm.{name}.{suffix}"), CallingConv::C, ty, arguments)
}

fn like(build: &Builder<'_>, value: Value, number: f64) -> Value {
    let float =
        if build.type_of(value) == Type::F32 { Float::from_f32(number as f32) } else { Float::from_f64(number) };
    build.module.const_float(float).into()
}

/// `-0.0` in every lane of `ty`.
fn sign_mask(module: &Module, ty: Type) -> Value {
    let lane_type = module.scalar_type(ty);
    let (kind, bits) = (module.float_kind(lane_type), module.layout(lane_type).map(|layout| layout.bits()));
    let (kind, bits) = kind.zip(bits).expect("the lanes are floats");
    let lane = module.const_float(Float::from_bits(kind, 1 << (bits - 1)));
    if ty == lane_type { lane.into() } else { module.const_splat(ty, lane).into() }
}

/// A sum that is rounded towards zero cannot reach the next whole number by its rounding.
fn round_away(build: &mut Builder<'_>, value: Value) -> Value {
    let half = copy_sign(build, like(build, value, 0.5), value);
    let sum = call(build, "add.rz", &[value, half]);
    call(build, "trunc", &[sum])
}

fn copy_sign(build: &mut Builder<'_>, magnitude: Value, sign: Value) -> Value {
    let (module, ty) = (build.module, build.type_of(magnitude));
    let width = module.layout(module.scalar_type(ty)).expect("a float has a size").bits();
    let bits = module.shaped_like(ty, module.int_type(width as u32));
    let [magnitude, sign, mask] =
        [magnitude, sign, sign_mask(module, ty)].map(|one| build.cast(CastOp::Bitcast, one, bits));
    let differences = build.binary(BinaryOp::Xor, magnitude, sign);
    let flip = build.binary(BinaryOp::And, differences, mask);
    let result = build.binary(BinaryOp::Xor, magnitude, flip);
    build.cast(CastOp::Bitcast, result, ty)
}
