//! Passes that may change the whole module.

use sinter_ir::{Func, Module};

use super::context::Context;
use super::report::PassError;
use crate::cache::Preserved;

/// A pass over a whole module.
pub trait ModulePass: Send + Sync {
    /// Its name in pipeline text and in messages.
    fn name(&self) -> &'static str;

    /// Transforms the module.
    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError>;
}

/// A pass over each group of mutually recursive functions, callees first.
pub trait SccPass: Send + Sync {
    /// Its name in pipeline text and in messages.
    fn name(&self) -> &'static str;

    /// Transforms the functions of `scc`. The result speaks of their bodies; a pass that edits another body says so
    /// through [`Context::invalidate_function`].
    fn run(&self, scc: &[Func], module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError>;
}
