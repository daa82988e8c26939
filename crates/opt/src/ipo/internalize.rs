//! Hiding a module's definitions from other modules, so that unused ones can be removed.

use rustc_hash::FxHashSet;
use sinter_ir::{Global, Module};

use crate::manager::{Context, ModulePass, PassError, Preserved};

/// Gives internal linkage to every definition other than kernels, those in `llvm.used` and those named here.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Internalize {
    /// The names, without the `@`, of more globals that stay visible.
    pub preserved: Vec<String>,
}

impl ModulePass for Internalize {
    fn name(&self) -> &'static str {
        "internalize"
    }

    fn run(&self, module: &mut Module, _: &mut Context) -> Result<Preserved, PassError> {
        let mut candidates: Vec<Global> = module.globals().collect();
        let preserved: FxHashSet<Global> = self.preserved.iter().filter_map(|name| module.find_global(name)).collect();
        candidates.retain(|global| !preserved.contains(global));
        Ok(Preserved::CFG.if_changed(module.internalize(candidates)))
    }
}
