//! Finding the header and an exit of each loop that has hints, which is what `OpLoopMerge` wants.
//!
//! A kernel's control flow need not be structured, so any exit will do that no other loop has taken.

use sinter_ir::{Block, Body, Cfg, Dominators, HandleSet, Module, Op, SideTable};

use crate::binary::loop_hints::{self, Hint};

#[derive(Clone)]
pub(super) struct LoopMerge {
    pub(super) exit: Block,
    pub(super) latch: Block,
    pub(super) hints: Vec<Hint>,
}

/// The merges by their headers. A loop gets none if it has no exit to spare, or if its header ends in a `switch`.
pub(super) fn find(module: &Module, body: &Body, cfg: &Cfg) -> SideTable<Block, Option<LoopMerge>> {
    let (mut merges, mut taken) = (SideTable::<Block, Option<LoopMerge>>::default(), HandleSet::default());
    let mut dominators = None;
    for &latch in cfg.reverse_postorder() {
        let id = body.terminator(latch).and_then(|branch| module.find_attached(body[branch].attachments, "llvm.loop"));
        let Some(hints) = id.map(|id| loop_hints::from_metadata(module, id)).filter(|hints| !hints.is_empty()) else {
            continue;
        };
        let dominators = dominators.get_or_insert_with(|| Dominators::new(cfg));
        let Some(&header) = cfg.successors(latch).iter().find(|&&next| dominators.dominates(next, latch)) else {
            continue;
        };
        let ends_in_branch =
            body.terminator(header).is_some_and(|branch| matches!(body[branch].op, Op::Br | Op::CondBr));
        if !ends_in_branch || merges[header].is_some() {
            continue;
        }
        let (blocks, inside) = blocks_of(cfg, dominators, header);
        let mut exits = blocks.iter().flat_map(|&block| cfg.successors(block)).filter(|&&next| !inside.contains(next));
        // Going back to the header of an outer loop is no exit that a driver could make sense of.
        if let Some(&exit) = exits.find(|&&exit| !dominators.dominates(exit, header) && taken.insert(exit)) {
            merges[header] = Some(LoopMerge { exit, latch, hints });
        }
    }
    merges
}

/// The blocks of the loop with this header: the header, its latches, and then the rest.
fn blocks_of(cfg: &Cfg, dominators: &Dominators, header: Block) -> (Vec<Block>, HandleSet<Block>) {
    let (mut blocks, mut inside): (_, HandleSet<Block>) = (vec![header], [header].into_iter().collect());
    let mut done = 0;
    while let Some(&block) = blocks.get(done) {
        let is_in_loop = |from: &Block| cfg.is_reachable(*from) && dominators.dominates(header, *from);
        blocks.extend(cfg.predecessors(block).iter().copied().filter(is_in_loop).filter(|&from| inside.insert(from)));
        done += 1;
    }
    (blocks, inside)
}
