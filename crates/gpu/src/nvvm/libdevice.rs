//! The operations on floats that PTX has no exact instruction for, and libdevice has a function for.

use sinter_ir::{BinaryOp, Body, Builder, CallingConv, CastOp, Inst, Module, Op, Type, Value};

use super::called_intrinsic;
use crate::target::Target;

const FUNCTIONS: [&str; 18] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "powi",
    "sin", "sinh", "tan", "tanh",
];
const PREFIX: &str = "__nv_";

/// The triple that tells libdevice, NVIDIA's library of mathematical functions.
pub const LIBDEVICE_TRIPLE: &str = "nvptx64-nvidia-gpulibs";

/// Makes `frem`, `llvm.exp`, `llvm.sin` and their kin in a module for NVPTX call libdevice. Do this before linking that
/// in, so that those functions come along.
pub fn call_libdevice(module: &mut Module) {
    if Target::of(module) != Ok(Target::Nvptx) {
        return;
    }
    let done = super::rewrite(module, |module, func, body, inst| {
        // A stand-in for libdevice would otherwise call itself.
        if !module.global_name(func).starts_with(PREFIX.as_bytes())
            && let Some(result) = library_code(module, body, inst)
            && module.type_of(body, result) == body[inst].ty
        {
            Builder::replace(body, inst, result);
        }
        Ok(())
    });
    done.expect("this step refuses nothing");
}

fn library_code(module: &Module, body: &mut Body, inst: Inst) -> Option<Value> {
    let (function, mut arguments) = match body[inst].op {
        Op::Binary(BinaryOp::FRem) => ("fmod", body.operands(inst).to_vec()),
        _ => {
            let stem = called_intrinsic(module, body, inst)?.split('.').next();
            (stem.filter(|stem| *stem == "sincos" || FUNCTIONS.contains(stem))?, body.arguments(inst).to_vec())
        }
    };
    let mut build = Builder::before(module, body, inst);
    if let ("powi", [_, exponent]) = (function, &mut arguments[..]) {
        module.int_width(build.type_of(*exponent)).filter(|&width| width <= 32)?;
        *exponent = build.cast(CastOp::SExt, *exponent, Type::I32);
    }
    if function == "sincos" {
        let (sine, cosine) = (call(&mut build, "sin", &arguments)?, call(&mut build, "cos", &arguments)?);
        return Some(build.pair(sine, cosine));
    }
    call(&mut build, function, &arguments)
}

fn call(build: &mut Builder<'_>, function: &str, arguments: &[Value]) -> Option<Value> {
    arguments.first()?;
    build.floatwise(arguments, |build, lane| {
        let ty = build.type_of(lane[0]);
        let suffix = if ty == Type::F32 { "f" } else { "" };
        build.call_pure(&format!("{PREFIX}{function}{suffix}"), CallingConv::C, ty, lane)
    })
}
