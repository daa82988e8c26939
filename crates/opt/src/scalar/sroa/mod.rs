//! Scalar replacement of aggregates.
//!
//! An `alloca` whose every use is at a constant offset is cut into pieces along those uses, whatever type it was
//! declared with. Each piece becomes an SSA value, or a smaller `alloca` if no one type fits its uses. No integer type
//! is made up other than those of 8, 16, 32 and 64 bits.

mod pieces;
mod prepare;
mod rewrite;
mod slices;

use std::collections::VecDeque;

use sinter_ir::{Body, Cfg, Dominators, HandleSet, Inst, Module, SideTable};

use self::slices::{Obstacle, Slices};
use super::mem2reg::{PROMOTION_ROUNDS, entry_allocas};
use super::promote::{Slot, promote};
use crate::analysis::View;
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// How often in one round an `alloca` is looked at again because a copy to or from it was split.
const RETRY_LIMIT: u8 = 3;

/// Splits `alloca`s into their parts and turns those into SSA values.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Sroa;

impl FunctionPass for Sroa {
    fn name(&self) -> &'static str {
        "sroa"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let mut changed = false;
        for _ in 0..PROMOTION_ROUNDS {
            let mut round = Round::default();
            round.run(module, body);
            if !round.slots.is_empty() {
                let (cfg, dominators) = (cx.analysis::<Cfg>(body), cx.analysis::<Dominators>(body));
                promote(module, body, &cfg, &dominators, &round.slots);
            }
            changed |= round.changed;
            if !round.changed || !round.has_escapes {
                break;
            }
        }
        Ok(Preserved::CFG.if_changed(changed))
    }
}

#[derive(Default)]
struct Round {
    slots: Vec<Slot>,
    pending: VecDeque<Inst>,
    /// Those with bytes that are only ever copied. They wait, since splitting the other end tells those bytes' types.
    untyped: VecDeque<Inst>,
    waiting: HandleSet<Inst>,
    retries: SideTable<Inst, u8>,
    changed: bool,
    /// Whether an `alloca` had a use that this round's promotions may take away.
    has_escapes: bool,
}

impl Round {
    fn run(&mut self, module: &Module, body: &mut Body) {
        self.pending.extend(entry_allocas(body));
        loop {
            if let Some(alloca) = self.pending.pop_front() {
                self.split(module, body, alloca, false);
            } else if let Some(alloca) = self.untyped.pop_front() {
                if self.waiting.remove(alloca) {
                    self.split(module, body, alloca, true);
                }
            } else {
                return;
            }
        }
    }

    fn split(&mut self, module: &Module, body: &mut Body, alloca: Inst, guess_types: bool) {
        if let sinter_ir::Op::Alloca { ty, .. } = body[alloca].op
            && !module.is_aggregate(ty)
            && let Some(slot) = Slot::claim(module, body, alloca)
        {
            self.slots.push(slot);
            self.changed = true;
            return;
        }
        let slices = loop {
            match Slices::of(View::new(module, body), alloca) {
                Ok(slices) => break slices,
                Err(Obstacle::Removable(insts)) if prepare::remove_obstacles(module, body, &insts) => {
                    self.changed = true
                }
                Err(_) => return self.has_escapes = true,
            }
        };
        let Some(plan) = pieces::plan(module, &slices) else { return };
        if plan.has_guesses && !guess_types {
            self.waiting.insert(alloca);
            return self.untyped.push_back(alloca);
        }
        for partner in slices.partners(View::new(module, body)) {
            if self.retries[partner] < RETRY_LIMIT && self.waiting.remove(partner) {
                self.retries[partner] += 1;
                self.pending.push_back(partner);
            }
        }
        rewrite::rewrite(module, body, &slices, &plan.pieces, &mut self.slots);
        self.changed = true;
    }
}
