//! Which intrinsics libNVVM knows. It takes the others for functions that are missing, or crashes on them.

use sinter_ir::{Attr, AttrKind, Body, Builder, CallingConv, Inst, Module, Type, Value};

use super::{Lacking, called_intrinsic, floats, ints};

/// Names after `llvm.` that may go on with any types. Each part between dots lists its alternatives.
const GENERIC: [&str; 8] = [
    "sqrt|fma|fmuladd|minnum|maxnum|floor|ceil",
    "convert.to|from.fp16",
    "bitreverse|fshl|fshr",
    "memcpy|memmove|memset|lifetime|stacksave|stackrestore|masked",
    "launder|strip.invariant.group",
    "trap|debugtrap|assume|expect|donothing|sideeffect",
    "dbg|annotation",
    "var|ptr.annotation",
];

/// The same after `llvm.nvvm.`, and without `.ftz`.
const NVIDIAS: [&str; 24] = [
    "add|mul|div|fma|rcp|sqrt.rn|rz|rm|rp.f|d",
    "ceil|floor|trunc|round|saturate|fabs|fmin|fmax|sqrt.f|d",
    "sin|cos|ex2|lg2|rsqrt|sqrt|div.approx.f",
    "rcp|rsqrt.approx.d",
    "tanh.approx.f32",
    "d2f|d2i|d2ui|d2ll|d2ull|f2h|f2i|f2ui|f2ll|f2ull|h2f|i2d|i2f|ui2d|ui2f|ll2d|ll2f|ull2d|ull2f|lohi|bitcast",
    "mul24|mulhi|sad|fns|rotate|brev32|brev64|clz|popc",
    "abs|min|max.i|ui|ll|ull",
    "barrier0|membar|exit|setmaxnreg|reflect",
    "barrier.n|sync",
    "bar.warp.sync",
    "shfl.sync.bfly|down|idx|up.i32|f32",
    "vote.all|any|uni|ballot.sync",
    "match.all|any.sync",
    "read.ptx.sreg.tid|ntid|ctaid|nctaid|warpsize|laneid|lanemask|warpid|nwarpid|smid|nsmid|gridid",
    "read.ptx.sreg.clock|clock64|pm0|pm1|pm2|pm3",
    "isspacep|istypep",
    "ldg|ldu.global",
    "atomic.load.add|inc|dec",
    "atomic.add|and|or|xor|min|max|inc|dec|exch|cas.gen",
    "move.i16|i32|i64",
    "tex|tld4|txq|texsurf",
    "suld|sust|suq",
    "compiler.error|warn",
];

fn matches<'n>(patterns: &[&str], parts: &(impl Iterator<Item = &'n str> + Clone)) -> bool {
    patterns.iter().any(|pattern| {
        let mut parts = parts.clone();
        pattern.split('.').all(|choices| parts.next().is_some_and(|part| choices.split('|').any(|one| one == part)))
    })
}

fn is_nvidias(name: &str) -> bool {
    name == "prmt"
        || name.starts_with("read.ptx.sreg.envreg")
        || matches(&NVIDIAS, &name.split('.').filter(|&part| part != "ftz"))
}

/// Replaces a call of an intrinsic that libNVVM does not know. `trusts_nvidias` vouches for all of `llvm.nvvm`.
pub(super) fn lower(module: &Module, body: &mut Body, inst: Inst, trusts_nvidias: bool) -> Result<(), Lacking> {
    let Some(name) = called_intrinsic(module, body, inst) else { return Ok(()) };
    let lacking = || Lacking(format!("the intrinsic `@llvm.{}`", name.escape_debug()));
    if let Some(name) = name.strip_prefix("nvvm.") {
        return if trusts_nvidias || is_nvidias(name) { Ok(()) } else { Err(lacking()) };
    }
    if matches(&GENERIC, &name.split('.')) {
        return Ok(());
    }
    let (ty, arguments) = (body[inst].ty, body.arguments(inst).to_vec());
    let (stem, mut build) = (name.split('.').next().unwrap_or_default(), Builder::before(module, body, inst));
    let result: Option<Value> = match (stem, &*arguments) {
        ("prefetch" | "invariant", _) if ty == Type::VOID => {
            body.erase(inst);
            return Ok(());
        }
        ("invariant", _) => Some(module.undef(ty).into()),
        ("ssa", &[value]) => Some(value),
        ("objectsize", &[_, wants_least, ..]) if module.int_width(ty).is_some() => {
            Some(build.int(ty, i64::from(module.as_u64(wants_least) == Some(1)) - 1))
        }
        ("readcyclecounter", []) => {
            let attrs = module.function_attr_list([Attr::from(AttrKind::NoUnwind)]);
            Some(build.call_named("llvm.nvvm.read.ptx.sreg.clock64", CallingConv::C, attrs, Type::I64, &[]).into())
        }
        (_, &[first, ..]) => match ints::is_native(&build, stem, build.type_of(first)) {
            Some(true) => return Ok(()),
            Some(false) => ints::expand(&mut build, stem, &arguments),
            None => floats::expand(&mut build, stem, &arguments),
        },
        _ => None,
    };
    let result = result.filter(|&result| build.type_of(result) == ty).ok_or_else(lacking)?;
    Builder::replace(body, inst, result);
    Ok(())
}
