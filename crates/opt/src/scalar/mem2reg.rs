//! Promotion of whole `alloca`s. Those that are used in parts are [`Sroa`](super::Sroa)'s job.

use sinter_ir::{Body, Cfg, Dominators, Inst, Op};

use super::promote::{Slot, promote};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Promoting a slot that held the address of another frees that one for the next round. Each round walks the body.
pub(super) const PROMOTION_ROUNDS: usize = 12;

/// Turns the `alloca`s of the entry block that are only loaded and stored, as the type they hold, into SSA values.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Mem2Reg;

impl FunctionPass for Mem2Reg {
    fn name(&self) -> &'static str {
        "mem2reg"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let mut preserved = Preserved::ALL;
        for _ in 0..PROMOTION_ROUNDS {
            let slots: Vec<Slot> =
                entry_allocas(body).into_iter().filter_map(|alloca| Slot::claim(cx.module(), body, alloca)).collect();
            if slots.is_empty() {
                break;
            }
            let (cfg, dominators) = (cx.analysis::<Cfg>(body), cx.analysis::<Dominators>(body));
            promote(cx.module(), body, &cfg, &dominators, &slots);
            preserved = Preserved::CFG;
        }
        Ok(preserved)
    }
}

pub(super) fn entry_allocas(body: &Body) -> Vec<Inst> {
    body.block_insts(body.entry()).filter(|&inst| matches!(body[inst].op, Op::Alloca { .. })).collect()
}
