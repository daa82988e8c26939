//! Removal of instructions whose results nobody uses.
//!
//! Phis that only feed each other stay, as do all branches; those are [`Adce`](super::Adce)'s job.

use sinter_ir::{Body, Builder, Inst, Module};
use smallvec::{SmallVec, smallvec};

use crate::analysis::View;
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Removes unused instructions that have no effects, and then those that only they used.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Dce;

impl FunctionPass for Dce {
    fn name(&self) -> &'static str {
        "dce"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let mut changed = false;
        for inst in body.insts().collect::<Vec<_>>() {
            changed |= erase_if_dead(cx.module(), body, inst);
        }
        Ok(Preserved::CFG.if_changed(changed))
    }
}

pub(super) fn is_dead(module: &Module, body: &Body, inst: Inst) -> bool {
    body.contains(inst) && !body.is_used(inst) && View::new(module, body).is_removable(inst)
}

/// Erases `inst` with all that only it kept alive, if it is dead.
pub(super) fn erase_if_dead(module: &Module, body: &mut Body, inst: Inst) -> bool {
    let dead = is_dead(module, body, inst);
    if dead {
        erase_with_operands(module, body, inst);
    }
    dead
}

/// Erases `root`, and all that only it kept alive.
pub(super) fn erase_with_operands(module: &Module, body: &mut Body, root: Inst) {
    let mut pending: SmallVec<[Inst; 16]> = smallvec![root];
    while let Some(inst) = pending.pop() {
        if body.contains(inst) && (inst == root || is_dead(module, body, inst)) {
            pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            Builder::erase(module, body, inst);
        }
    }
}
