//! Where a slot needs phis: on the iterated dominance frontier of its stores, where its value is live.
//!
//! Most values live briefly, so the blocks in which one is live are walked. Many that live long would make that
//! quadratic. For those, the frontier comes from a table, and liveness steps from one phi straight to the next.

use rustc_hash::FxHashSet;
use sinter_ir::{Block, Cfg, Dominators, SideTable};
use smallvec::SmallVec;

/// How many edges are walked for each block that uses a slot, before the table is tried.
const WALK_LIMIT: usize = 32;
/// How many steps the table may take for each edge. Loops nested in each other would make it quadratic too.
const TABLE_LIMIT: usize = 16;

/// The blocks in which one slot is used.
#[derive(Default, Clone)]
pub(super) struct Usage {
    pub(super) stored: SmallVec<[Block; 2]>,
    /// Those that load it before they store to it.
    pub(super) exposed: SmallVec<[Block; 2]>,
}

pub(super) struct Placement<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// These hold the last walk in which the block had the property, so they are never cleared.
    storing: SideTable<Block, u32>,
    live_in: SideTable<Block, u32>,
    walk: u32,
    /// Made when first needed, if it is small enough.
    frontiers: Option<Option<Frontiers>>,
}

impl<'a> Placement<'a> {
    pub(super) fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> Self {
        let (storing, live_in) = Default::default();
        Self { cfg, dominators, storing, live_in, walk: 0, frontiers: None }
    }

    /// The blocks that need a phi, in the dominator tree's preorder.
    pub(super) fn phi_blocks(&mut self, usage: &Usage) -> Vec<Block> {
        let Usage { stored, exposed } = usage;
        let dominates_loads =
            |only: Block| exposed.iter().all(|&block| block != only && self.dominators.dominates(only, block));
        if exposed.is_empty() || stored.is_empty() || (stored.len() == 1 && dominates_loads(stored[0])) {
            return Vec::new();
        }
        self.by_walk(usage, WALK_LIMIT * (stored.len() + exposed.len()))
            .or_else(|| self.by_table(usage))
            .or_else(|| self.by_walk(usage, usize::MAX))
            .expect("a walk without a limit ends")
    }

    fn by_walk(&mut self, Usage { stored, exposed }: &Usage, mut budget: usize) -> Option<Vec<Block>> {
        self.walk += 1;
        let (walk, mut pending) = (self.walk, exposed.to_vec());
        stored.iter().for_each(|&block| self.storing[block] = walk);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.live_in[block], walk) != walk {
                let sources = self.cfg.predecessors(block);
                budget = budget.checked_sub(sources.len())?;
                pending.extend(sources.iter().copied().filter(|&from| self.storing[from] != walk));
            }
        }
        Some(self.dominators.iterated_frontier(self.cfg, stored.iter().copied(), |block| self.live_in[block] == walk))
    }

    fn by_table(&mut self, Usage { stored, exposed }: &Usage) -> Option<Vec<Block>> {
        let (cfg, dominators) = (self.cfg, self.dominators);
        let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::new(cfg, dominators)).as_ref()?;
        let mut unneeded = frontiers.iterated(stored);
        let sites = Sites::new(frontiers, stored.iter().chain(&unneeded).copied().collect());
        let stores: FxHashSet<Block> = stored.iter().copied().collect();

        // These are blocks at whose start the value is needed.
        let (mut pending, mut needed) = (exposed.to_vec(), Vec::new());
        let joins = unneeded.clone();
        let phi_that_ends = |block| sites.nearest_above(frontiers, block).filter(|site| !stores.contains(site));
        while let Some(block) = pending.pop() {
            if !joins.contains(&block) {
                pending.extend(dominators.idom(block).and_then(phi_that_ends));
            } else if unneeded.remove(&block) {
                needed.push(block);
                pending.extend(cfg.predecessors(block).iter().copied().filter_map(phi_that_ends));
            }
        }
        needed.sort_unstable_by_key(|&block| frontiers.subtrees[block]);
        Some(needed)
    }
}

/// The dominance frontier of each block.
struct Frontiers {
    joins: SideTable<Block, SmallVec<[Block; 2]>>,
    /// Where each reachable block's subtree starts and ends in the preorder.
    subtrees: SideTable<Block, Option<(usize, usize)>>,
}

impl Frontiers {
    fn new(cfg: &Cfg, dominators: &Dominators) -> Option<Self> {
        let mut table = Self { joins: SideTable::default(), subtrees: SideTable::default() };
        let mut budget = TABLE_LIMIT * cfg.blocks().iter().map(|&block| cfg.successors(block).len()).sum::<usize>();
        for (rank, &join) in dominators.preorder().iter().enumerate().rev() {
            let ends = dominators.children(join).iter().filter_map(|&child| Some(table.subtrees[child]?.1));
            table.subtrees[join] = Some((rank, ends.max().unwrap_or(rank + 1)));
            for &source in cfg.predecessors(join).iter().filter(|&&source| cfg.is_reachable(source)) {
                for block in std::iter::successors(Some(source), |&block| dominators.idom(block)) {
                    if Some(block) == dominators.idom(join) || table.joins[block].last() == Some(&join) {
                        break;
                    }
                    budget = budget.checked_sub(1)?;
                    table.joins[block].push(join);
                }
            }
        }
        Some(table)
    }

    fn iterated(&self, blocks: &[Block]) -> FxHashSet<Block> {
        let (mut found, mut pending) = (FxHashSet::default(), blocks.to_vec());
        while let Some(block) = pending.pop() {
            pending.extend(self.joins[block].iter().copied().filter(|&join| found.insert(join)));
        }
        found
    }
}

/// The blocks that give a slot a value, as the places in the preorder from which on each is the nearest above.
struct Sites(Vec<(usize, Option<Block>)>);

impl Sites {
    fn new(frontiers: &Frontiers, mut blocks: Vec<Block>) -> Self {
        blocks.sort_unstable_by_key(|&block| frontiers.subtrees[block]);
        let subtrees = blocks.into_iter().filter_map(|block| Some((frontiers.subtrees[block]?, Some(block))));
        let (mut changes, mut open) = (vec![(0, None)], Vec::<(usize, Option<Block>)>::new());
        for ((start, end), site) in subtrees.chain([((usize::MAX, usize::MAX), None)]) {
            while let Some((closed, _)) = open.pop_if(|outer| outer.0 <= start) {
                changes.push((closed, open.last().and_then(|outer| outer.1)));
            }
            changes.push((start, site));
            open.push((end, site));
        }
        Self(changes)
    }

    /// The deepest site that dominates `block`.
    fn nearest_above(&self, frontiers: &Frontiers, block: Block) -> Option<Block> {
        let (rank, _) = frontiers.subtrees[block]?;
        self.0[self.0.partition_point(|change| change.0 <= rank) - 1].1
    }
}

#[cfg(test)]
mod tests {
    use sinter_ir::{Block, Body, Cfg, Dominators, InstData, Op, Position, Type, Value};

    use super::{Placement, Usage};

    #[test]
    fn the_table_and_the_walk_agree_on_any_graph() {
        let mut state = 1u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        let mut phis = 0;
        for _ in 0..2000 {
            let mut body = Body::default();
            let blocks: Vec<Block> = (0..2 + below(14)).map(|_| body.append_block(None)).collect();
            for &block in &blocks {
                let targets: Vec<Value> =
                    (0..1 + below(2)).map(|_| blocks[1 + below(blocks.len() - 1)].into()).collect();
                body.insert(Position::End(block), InstData::new(Op::IndirectBr, Type::VOID), &targets);
            }
            let cfg = Cfg::new(&body);
            let mut some = || cfg.reverse_postorder().iter().copied().filter(|_| below(3) == 0).collect();
            let (usage, dominators) = (Usage { stored: some(), exposed: some() }, Dominators::new(&cfg));
            let mut placement = Placement::new(&cfg, &dominators);
            let walked = placement.by_walk(&usage, usize::MAX).unwrap();
            phis += walked.len();
            assert_eq!(placement.by_table(&usage), Some(walked));
        }
        assert!(phis > 500);
    }
}
