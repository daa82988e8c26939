//! Removal of everything that no effect depends on.
//!
//! Liveness spreads backwards from effects, through operands and through the branches that decide whether a block
//! runs. So dead cycles of phis go, and so do branches between paths that do nothing. Loops stay: one may never end.

use sinter_ir::{Block, Body, Builder, Cfg, HandleSet, Inst, Op, PostDominators, SideTable};
use smallvec::SmallVec;

use super::edges::{jump_to, remove_unreachable_blocks};
use crate::analysis::View;
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// A branch that controls a longer row of blocks is kept, which keeps the table of dependences linear.
const CONTROLLED_LIMIT: usize = 32;

/// Removes the instructions and branches that no effect depends on.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Adce;

impl FunctionPass for Adce {
    fn name(&self) -> &'static str {
        "adce"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let cfg = cx.analysis::<Cfg>(body);
        let mut liveness = Liveness::default();
        let optional = liveness.find_optional_branches(body, &cfg);
        let view = View::new(module, body);
        let mut dead = Vec::new();
        for inst in body.insts() {
            match body[inst].op {
                // These are judged apart.
                Op::Br | Op::CondBr | Op::Switch | Op::Debug(_) => {}
                _ if view.is_removable(inst) => dead.push(inst),
                _ => liveness.mark(inst),
            }
            // What an effect uses mostly lies just before it, and is still in the processor's cache.
            liveness.spread(body, &cfg);
        }
        dead.retain(|&inst| !liveness.insts.contains(inst));
        dead.iter().rev().for_each(|&inst| Builder::erase(module, body, inst));

        let mut preserved = Preserved::CFG.if_changed(!dead.is_empty());
        // A phi at the join would have kept the branch alive, so the new edge needs no entries.
        for (branch, join) in optional.into_iter().filter(|&(branch, _)| !liveness.insts.contains(branch)) {
            jump_to(module, body, branch, join);
            preserved = Preserved::NONE;
        }
        if preserved == Preserved::NONE {
            remove_unreachable_blocks(module, body);
        }
        Ok(preserved)
    }
}

#[derive(Default)]
struct Liveness {
    insts: HandleSet<Inst>,
    blocks: HandleSet<Block>,
    /// The blocks in which it matters where control came from.
    joins: HandleSet<Block>,
    pending: Vec<Inst>,
    /// The branches that decide whether each block runs.
    controllers: SideTable<Block, SmallVec<[Inst; 2]>>,
}

impl Liveness {
    fn mark(&mut self, inst: Inst) {
        if self.insts.insert(inst) {
            self.pending.push(inst);
        }
    }

    /// The branches that could be replaced by a jump, each with the block where its paths meet. Marks the others.
    fn find_optional_branches(&mut self, body: &Body, cfg: &Cfg) -> Vec<(Inst, Block)> {
        let mut optional = Vec::new();
        if cfg.blocks().len() == 1 {
            return optional;
        }
        let post_dominators = PostDominators::new(cfg);
        let mut passed = HandleSet::default();
        for &block in cfg.reverse_postorder() {
            passed.insert(block);
            let (Some(branch), targets) = (body.terminator(block), cfg.successors(block)) else { continue };
            let is_choice = matches!(body[branch].op, Op::CondBr | Op::Switch);
            let closes_loop = targets.iter().any(|&target| passed.contains(target));
            let join = post_dominators.ipdom(block).filter(|&join| {
                is_choice
                    && !closes_loop
                    && targets.iter().all(|&target| self.control(&post_dominators, branch, target, join))
            });
            match join {
                Some(join) => optional.push((branch, join)),
                None if is_choice || closes_loop => self.mark(branch),
                None => {}
            }
        }
        let unreachable = cfg.blocks().iter().filter(|&&block| !cfg.is_reachable(block));
        unreachable.filter_map(|&block| body.terminator(block)).for_each(|branch| self.mark(branch));
        optional
    }

    /// Records that `branch` controls the blocks that surely run from `first` up to `join`, if it gets there.
    fn control(&mut self, post_dominators: &PostDominators, branch: Inst, first: Block, join: Block) -> bool {
        for block in std::iter::successors(Some(first), |&block| post_dominators.ipdom(block)).take(CONTROLLED_LIMIT) {
            if block == join {
                return true;
            }
            self.controllers[block].push(branch);
        }
        false
    }

    fn spread(&mut self, body: &Body, cfg: &Cfg) {
        while let Some(inst) = self.pending.pop() {
            body.operands(inst).iter().filter_map(|operand| operand.as_inst()).for_each(|used| self.mark(used));
            let block = body.block_of(inst);
            if self.blocks.insert(block) {
                std::mem::take(&mut self.controllers[block]).into_iter().for_each(|branch| self.mark(branch));
            }
            if body[inst].op.is_phi() && self.joins.insert(block) {
                cfg.predecessors(block)
                    .iter()
                    .filter_map(|&from| body.terminator(from))
                    .for_each(|edge| self.mark(edge));
            }
        }
    }
}
