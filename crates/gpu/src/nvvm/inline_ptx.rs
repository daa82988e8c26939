//! Inline PTX, and the newer intrinsics of LLVM that are one instruction of it.

use sinter_ir::{AttrKind, Body, Builder, InlineAsm, Inst, MemoryEffects, Module, Type, Value};

use super::called_intrinsic;

/// In `text`, `$0` is the result if there is one, and the arguments follow. `None` if PTX has no register for one.
pub(super) fn call(
    build: &mut Builder<'_>,
    text: &str,
    has_effects: bool,
    result: Type,
    arguments: &[Value],
) -> Option<Inst> {
    let module = build.module;
    let register = |ty| match ty {
        Type::I16 => Some("h"),
        Type::I32 => Some("r"),
        Type::F32 => Some("f"),
        Type::F64 => Some("d"),
        _ => (ty == Type::I64 || module.is_pointer(ty)).then_some("l"),
    };
    let mut constraints = Vec::new();
    if result != Type::VOID {
        constraints.push(format!("={}", register(result)?));
    }
    for &argument in arguments {
        let is_immediate = module.as_int(argument).is_some();
        constraints.push(register(build.type_of(argument)).map(|own| if is_immediate { "n" } else { own })?.to_owned());
    }
    constraints.extend(has_effects.then(|| "~{memory}".to_owned()));
    let mut asm = InlineAsm::new(module.name(text), module.name(constraints.join(",")));
    asm.side_effects = has_effects;
    Some(build.call_asm(asm, result, arguments))
}

pub(super) fn replace_newer_intrinsic(module: &Module, body: &mut Body, inst: Inst) {
    let Some(name) = called_intrinsic(module, body, inst).and_then(|name| name.strip_prefix("nvvm.")) else { return };
    let (ty, arguments) = (body[inst].ty, body.arguments(inst).to_vec());
    // libNVVM knows `__syncthreads`, under its older name, and optimises around it.
    if name == "barrier.cta.sync.aligned.all" && arguments.first().and_then(|&id| module.as_u64(id)) == Some(0) {
        return;
    }
    let Some(text) = instruction(name, ty) else { return };
    let has_effects =
        module.call_effects(body, inst) != MemoryEffects::NONE || module.call_has(body, inst, AttrKind::Convergent);
    match call(&mut Builder::before(module, body, inst), &format!("{text};"), has_effects, ty, &arguments) {
        Some(_) if ty == Type::VOID => body.erase(inst),
        Some(new) => Builder::replace(body, inst, new.into()),
        None => {}
    }
}

/// The instruction for the intrinsic of this name after `llvm.nvvm.`.
fn instruction(name: &str, result: Type) -> Option<String> {
    let parts: Vec<&str> = name.split('.').collect();
    Some(match parts[..] {
        ["activemask"] => "activemask.b32 $0".into(),
        ["nanosleep"] => "nanosleep.u32 $0".into(),
        ["bar", "sync"] | ["barrier", "cta", "sync", "aligned", "all"] => "bar.sync $0".into(),
        ["barrier"] => "bar.sync $0, $1".into(),
        ["barrier", "cta", what @ ("sync" | "arrive"), "aligned", "count"] => format!("bar.{what} $0, $1"),
        ["barrier", "cta", "arrive", "count"] => "barrier.arrive $0, $1".into(),
        ["barrier", "cluster", "arrive" | "wait", ..]
        | ["fence", "sc", "cluster"]
        | ["fence", "proxy", "alias" | "async"]
        | ["griddepcontrol", "wait"] => name.into(),
        ["griddepcontrol", "launch", "dependents"] => "griddepcontrol.launch_dependents".into(),
        ["cp", "async", "commit", "group"] => "cp.async.commit_group".into(),
        ["cp", "async", "wait", "all"] => "cp.async.wait_all".into(),
        ["cp", "async", "wait", "group"] => "cp.async.wait_group $0".into(),
        ["cp", "async", cache @ ("ca" | "cg"), "shared", "global", bytes, ref sized @ ..] => {
            let read = if sized.is_empty() { "" } else { ", $2" };
            format!("cp.async.{cache}.shared.global [$0], [$1], {bytes}{read}")
        }
        ["redux", "sync", op @ ("add" | "min" | "max")] => format!("redux.sync.{op}.s32 $0, $1, $2"),
        ["redux", "sync", op @ ("umin" | "umax")] => format!("redux.sync.{}.u32 $0, $1, $2", &op[1..]),
        ["redux", "sync", op @ ("and" | "or" | "xor")] => format!("redux.sync.{op}.b32 $0, $1, $2"),
        ["idp4a", left, right] => format!("dp4a.{left}32.{right}32 $0, $1, $2, $3"),
        ["f2tf32", "rna"] => "cvt.rna.tf32.f32 $0, $1".into(),
        ["div", "full"] | ["div", "full", "ftz"] => format!("{name}.f32 $0, $1, $2"),
        ["rcp", "approx", "ftz", "f"] => "rcp.approx.ftz.f32 $0, $1".into(),
        ["rsqrt", "approx", "ftz", "d"] => "rsqrt.approx.ftz.f64 $0, $1".into(),
        ["read", "ptx", "sreg", ref rest @ ..] => {
            format!("mov.u{} $0, %{}", if result == Type::I64 { 64 } else { 32 }, special_register(rest)?)
        }
        _ => return None,
    })
}

fn special_register(parts: &[&str]) -> Option<String> {
    match parts {
        ["clusterid" | "nclusterid", _] => Some(parts.join(".")),
        ["cluster", rest @ ..] => Some(format!("cluster_{}", rest.join("."))),
        ["globaltimer", ..] | ["dynamic_smem_size" | "total_smem_size" | "aggr_smem_size"] => Some(parts.join("_")),
        _ => None,
    }
}
