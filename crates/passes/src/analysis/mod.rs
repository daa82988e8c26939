//! Facts about modules and bodies that passes share. Ask a context for one by its type.

mod call_graph;
mod global_uses;

pub use call_graph::{CallGraph, named_callee};
pub use global_uses::{GlobalUses, User};
use sinter_ir::{Body, Cfg, Dominators, Module};

use crate::manager::{FunctionAnalysis, Preserved};

impl FunctionAnalysis for Cfg {
    const NEEDS: Preserved = Preserved::CFG;
    type Input = ();

    fn compute(_: &Module, body: &Body, (): &()) -> Self {
        Self::new(body)
    }
}

impl FunctionAnalysis for Dominators {
    const NEEDS: Preserved = Preserved::CFG;
    type Input = Cfg;

    fn compute(_: &Module, _: &Body, cfg: &Cfg) -> Self {
        Self::new(cfg)
    }
}
