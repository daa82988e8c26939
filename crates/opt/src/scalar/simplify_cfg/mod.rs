//! Tidying the control-flow graph.
//!
//! Only instructions that are harmless anywhere are moved, so no barrier or other convergent call comes to depend on
//! a new condition.

mod branches;
mod joins;
mod speculate;

use sinter_ir::{Block, Body, Cfg, HandleSet, Module};

use super::edges::{erase_block, is_addressed, remove_unreachable_blocks};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Each round visits every block and follows up its own changes; real code settles in two or three.
const ROUND_LIMIT: usize = 8;

/// Removes unreachable and empty blocks, merges straight lines, folds branches and turns small diamonds into selects.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct SimplifyCfg;

impl FunctionPass for SimplifyCfg {
    fn name(&self) -> &'static str {
        "simplifycfg"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let mut changed = false;
        for _ in 0..ROUND_LIMIT {
            let mut cfg = cx.analysis::<Cfg>(body);
            if cfg.reverse_postorder().len() < cfg.blocks().len() && remove_unreachable_blocks(module, body) {
                cx.invalidate(Preserved::NONE);
                cfg = cx.analysis::<Cfg>(body);
                changed = true;
            }
            let mut editor = Editor { module, body, headers: loop_headers(&cfg) };
            let mut progress = false;
            for &block in cfg.reverse_postorder() {
                while editor.body.contains_block(block) && editor.simplify(block) {
                    progress = true;
                }
            }
            if !progress {
                return Ok(Preserved::NONE.if_changed(changed));
            }
            cx.invalidate(Preserved::NONE);
            changed = true;
        }
        remove_unreachable_blocks(module, body);
        Ok(Preserved::NONE)
    }
}

/// The blocks that an edge leads back to.
pub(super) fn loop_headers(cfg: &Cfg) -> HandleSet<Block> {
    let (mut passed, mut headers) = (HandleSet::default(), HandleSet::default());
    for &block in cfg.reverse_postorder() {
        passed.insert(block);
        for &target in cfg.successors(block).iter().filter(|&&target| passed.contains(target)) {
            headers.insert(target);
        }
    }
    headers
}

struct Editor<'a> {
    module: &'a Module,
    body: &'a mut Body,
    headers: HandleSet<Block>,
}

impl Editor<'_> {
    /// Makes one change at `block`, if there is one to make.
    fn simplify(&mut self, block: Block) -> bool {
        if block != self.body.entry() && self.body.predecessors(block).next().is_none() {
            let can_go = !is_addressed(self.body, block);
            if can_go {
                erase_block(self.module, self.body, block);
            }
            return can_go;
        }
        let Some(branch) = self.body.terminator(block) else { return false };
        self.fold_branch(branch)
            .or_else(|| self.absorb_successor(block, branch))
            .or_else(|| self.flatten_diamond(block, branch))
            .or_else(|| self.merge_conditions(block, branch))
            .or_else(|| self.bypass(block, branch))
            .is_some()
    }

    /// Whether `block` has nothing but phis and debug instructions ahead of its terminator.
    fn is_empty(&self, block: Block) -> bool {
        let body = &*self.body;
        let first = body.block_insts(block).find(|&inst| !body[inst].op.is_phi() && !body[inst].op.is_debug());
        first == body.terminator(block)
    }
}
