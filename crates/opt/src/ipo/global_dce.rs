//! Removal of the functions and variables that nothing reaches.

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{Const, Global, HandleSet, Module, Name};

use crate::manager::{Context, ModulePass, PassError, Preserved};

/// Removes the declarations, and the definitions whose linkage allows it, that no other definition leads to.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct GlobalDce;

impl ModulePass for GlobalDce {
    fn name(&self) -> &'static str {
        "globaldce"
    }

    fn run(&self, module: &mut Module, _: &mut Context) -> Result<Preserved, PassError> {
        let live = live_constants(module, |global| {
            module.is_defined(global) && !module[global].symbol.linkage.is_discardable()
        });
        let dead: Vec<Global> = module.globals().filter(|&global| !live.contains(global.into())).collect();
        match Target::from_triple(&module.triple) {
            Some(target) => target.remove_globals(module, &dead),
            None => dead.iter().for_each(|&global| module.remove_global(global)),
        }
        Ok(Preserved::CFG.if_changed(!dead.is_empty()))
    }
}

/// The roots and all that they lead to.
pub(super) fn live_constants(module: &Module, is_root: impl Fn(Global) -> bool) -> HandleSet<Const> {
    // The linker keeps or drops a comdat as a whole.
    let mut comdats = FxHashMap::<Name, Vec<Const>>::default();
    for global in module.globals() {
        if let Some(comdat) = module[global].symbol.comdat {
            comdats.entry(comdat).or_default().push(global.into());
        }
    }
    let mut pending: Vec<Const> = module.globals().filter(|&global| is_root(global)).map(Const::from).collect();
    let mut live = HandleSet::default();
    while let Some(constant) = pending.pop() {
        if !live.insert(constant) {
            continue;
        }
        pending.extend(module.constant(constant).kind.mentions());
        let Some(global) = constant.as_global() else { continue };
        pending.extend(module[global].kind.operands());
        pending.extend(module[global].symbol.comdat.and_then(|comdat| comdats.remove(&comdat)).unwrap_or_default());
        if let Some(body) = module.as_func(global).and_then(|func| module.body(func)) {
            pending.extend(body.constants().filter(|&used| !live.contains(used)));
        }
    }
    live
}
