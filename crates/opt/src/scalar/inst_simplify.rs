//! Replacing instructions with values that exist already.

use sinter_ir::{Body, Cfg, Dominators};

use super::simplify::simplify;
use super::worklist::{Rewrite, rewrite_all};
use crate::analysis::View;
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Folds constants and applies the identities that need no new instruction.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct InstSimplify;

impl FunctionPass for InstSimplify {
    fn name(&self) -> &'static str {
        "instsimplify"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, cfg, dominators) = (cx.module(), cx.analysis::<Cfg>(body), cx.analysis::<Dominators>(body));
        let changed = rewrite_all(module, body, &cfg, |body, inst| {
            simplify(View::new(module, body), &dominators, inst).map(Rewrite::Replace)
        });
        Ok(Preserved::CFG.if_changed(changed))
    }
}
