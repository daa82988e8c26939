//! Inlining of the calls that ask for it with `alwaysinline`.
//!
//! Such functions are removed once nothing uses them, if their linkage allows. A call that cannot be inlined stays,
//! with a warning that says why.

use sinter_ir::{AttrKind, Body, Func, Inst, Module};

use super::global_dce::live_constants;
use super::inline::inline_calls;
use crate::manager::{Context, ModulePass, PassError, Preserved};

/// Inlines every call that is marked `alwaysinline`, or whose callee is.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct AlwaysInline;

impl ModulePass for AlwaysInline {
    fn name(&self) -> &'static str {
        "always-inline"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let inlined = inline_calls(module, cx, asks_for_inlining);
        let dead = if cx.chosen_functions().is_none() { dead_functions(module) } else { Vec::new() };
        dead.iter().for_each(|&func| module.remove_global(func));
        Ok(Preserved::NONE.if_changed(inlined || !dead.is_empty()))
    }
}

fn asks_for_inlining(module: &Module, body: &Body, call: Inst, callee: Func) -> bool {
    let own = body[call].op.as_call().map(|call| module.function_attrs(call.attrs));
    own.is_some_and(|own| {
        !own.has(AttrKind::NoInline)
            && (own.has(AttrKind::AlwaysInline) || module.function_has(callee, AttrKind::AlwaysInline))
    })
}

fn dead_functions(module: &Module) -> Vec<Func> {
    let may_go = |&func: &Func| {
        module.is_defined(func)
            && module[func].symbol.linkage.is_discardable()
            && module.function_has(func, AttrKind::AlwaysInline)
    };
    let mut dead: Vec<Func> = module.functions().filter(may_go).collect();
    if !dead.is_empty() {
        let live = live_constants(module, |global| module.as_func(global).is_none_or(|func| !may_go(&func)));
        dead.retain(|&func| !live.contains(func.into()));
    }
    dead
}
