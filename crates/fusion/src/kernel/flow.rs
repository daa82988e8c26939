//! The control flow of a flattened kernel: its loops, and the order in which its blocks run.

use sinter_ir::{Block, Body, Cfg, Dominators, HandleSet, PostDominators, SideTable};
use sinter_opt::analysis::Loops;

use crate::ids::LoopId;

#[derive(Debug, Clone)]
pub(crate) struct Loop {
    pub(crate) header: Block,
    pub(crate) parent: Option<LoopId>,
    /// The blocks that go back to the header.
    pub(crate) latches: Vec<Block>,
    /// The blocks that go to the header from outside.
    pub(crate) entries: Vec<Block>,
    /// How many edges leave it.
    pub(crate) exits: usize,
}

pub(crate) struct Flow {
    pub(crate) cfg: Cfg,
    pub(crate) dominators: Dominators,
    pub(crate) post_dominators: PostDominators,
    /// The reachable blocks, each after those that lead to it other than by going round a loop. A loop's blocks are
    /// together, so within one iteration of the loops that two blocks share, the one that comes first runs first.
    pub(crate) order: Vec<Block>,
    /// Whether every cycle is a loop with one header.
    pub(crate) is_reducible: bool,
    loops: Vec<Loop>,
    innermost: SideTable<Block, Option<LoopId>>,
    rank: SideTable<Block, usize>,
}

impl Flow {
    pub(super) fn new(body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let (dominators, post_dominators) = (Dominators::new(&cfg), PostDominators::new(&cfg));
        let (mut loops, mut innermost) = (Vec::new(), SideTable::default());
        for (index, found) in Loops::new(&cfg, &dominators).all().iter().enumerate() {
            found.own_blocks.iter().for_each(|&block| innermost[block] = Some(LoopId::new(index)));
            let mut from: Vec<Block> = cfg.predecessors(found.header).to_vec();
            from.retain(|&block| cfg.is_reachable(block));
            from.dedup();
            let (latches, entries) = from.into_iter().partition(|block| found.latches.contains(block));
            loops.push(Loop {
                header: found.header,
                parent: found.parent.map(LoopId::new),
                latches,
                entries,
                exits: 0,
            });
        }
        let order = cfg.reverse_postorder().to_vec();
        let rank = SideTable::default();
        let mut flow = Self { cfg, dominators, post_dominators, order, is_reducible: true, loops, innermost, rank };
        flow.number_blocks();
        flow.classify_edges();
        let mut order = flow.order.clone();
        order.sort_by_cached_key(|&block| {
            let mut path: Vec<usize> = flow.loops_around(block).map(|id| flow.rank[flow[id].header]).collect();
            path.reverse();
            path.push(flow.rank[block]);
            path
        });
        flow.order = order;
        flow.number_blocks();
        flow
    }

    fn number_blocks(&mut self) {
        self.order.iter().enumerate().for_each(|(rank, &block)| self.rank[block] = rank);
    }

    fn classify_edges(&mut self) {
        for &from in &self.order {
            for &to in self.cfg.successors(from) {
                self.is_reducible &= self.rank[to] > self.rank[from] || self.dominators.dominates(to, from);
                let left: Vec<LoopId> = self.loops_around(from).take_while(|&id| !self.contains(id, to)).collect();
                left.into_iter().for_each(|id| self.loops[id.index()].exits += 1);
            }
        }
    }

    pub(crate) fn loop_of(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loop that `block` is the header of.
    pub(crate) fn loop_at(&self, block: Block) -> Option<LoopId> {
        self.loop_of(block).filter(|&id| self[id].header == block)
    }

    /// The loops that hold `block`, from the inside out.
    pub(crate) fn loops_around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.loop_of(block), |&id| self[id].parent)
    }

    pub(crate) fn contains(&self, id: LoopId, block: Block) -> bool {
        self.loops_around(block).any(|around| around == id)
    }

    /// Whether each run of `from` is followed by one of `to`, within the same iteration of the loop `level`.
    /// Loops on the way are taken to end.
    pub(crate) fn always_reaches(&self, from: Block, to: Block, level: Option<LoopId>) -> bool {
        let (mut pending, mut seen) = (vec![from], HandleSet::from_iter([from, to]));
        while let Some(block) = pending.pop() {
            let successors = self.cfg.successors(block);
            let misses = |&next: &Block| {
                self.rank[next] > self.rank[to] || level.is_some_and(|id| self.rank[next] <= self.rank[self[id].header])
            };
            if successors.is_empty() || successors.iter().any(misses) {
                return false;
            }
            pending.extend(successors.iter().filter(|&&next| seen.insert(next)));
        }
        true
    }
}

impl std::ops::Index<LoopId> for Flow {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}
