//! Facts about modules and bodies that passes share. Ask a context for one by its type.

mod address;
mod alias;
mod bounds;
mod call_graph;
mod effects;
mod fold;
mod global_uses;
mod implied;
mod linear_address;
mod loops;
mod rounding;
mod view;

pub(crate) use address::Address;
pub(crate) use alias::{Aliases, Location, is_transfer};
pub(crate) use bounds::Bounds;
pub use call_graph::{CallGraph, named_callee};
pub(crate) use fold::fold;
pub use global_uses::{GlobalUses, User};
pub(crate) use implied::implied;
pub(crate) use linear_address::LinearAddress;
pub use loops::{Loop, Loops};
pub use rounding::is_redefined;
use sinter_ir::{Body, Cfg, Dominators, Module};
pub(crate) use view::View;

use crate::cache::{FunctionAnalysis, Preserved};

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
