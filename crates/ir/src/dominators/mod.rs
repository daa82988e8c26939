//! Dominators and post-dominators of a [`Cfg`].

#[cfg(test)]
mod tests;
mod tree;

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::cfg::Cfg;
use crate::handle::{Block, Handle};
use tree::Tree;

/// Which blocks lie on every path from the entry to which others.
///
/// No path leads to an unreachable block, so every block dominates it, as in LLVM. It is no part of the tree.
///
/// ```
/// use sinter_ir::{Cfg, Dominators};
///
/// let module = sinter_parser::parse("define void @f() { br label %exit  exit: ret void }")?;
/// let (_, body) = module.bodies().next().unwrap();
/// let exit = body.blocks().last().unwrap();
/// assert_eq!(Dominators::new(&Cfg::new(body)).idom(exit), Some(body.entry()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Dominators {
    tree: Tree,
    /// Whether a block has just one edge from the blocks that it does not dominate.
    entered_once: Vec<bool>,
}

impl Dominators {
    /// The dominators of `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let mut dominators = Self::default();
        dominators.recompute(cfg);
        dominators
    }

    /// Makes these the dominators of `cfg`, keeping their storage.
    pub(crate) fn recompute(&mut self, cfg: &Cfg) {
        let predecessors = |block| cfg.predecessors(block).iter().copied();
        let entry = cfg.blocks().first().copied();
        self.tree.recompute(cfg.block_bound(), entry, |block| cfg.successors(block), predecessors);
        let entries = |block| predecessors(block).filter(|&from| !self.tree.dominates(block, from)).take(2).count();
        self.entered_once.clear();
        self.entered_once.extend((0..cfg.block_bound()).map(|index| entries(Block::at(index)) == 1));
    }

    /// The parent of `block` in the tree; the entry and unreachable blocks have none.
    #[inline]
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.tree.place(block).idom
    }

    /// The blocks whose immediate dominator is `block`.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        self.tree.children.of(block)
    }

    /// The reachable blocks, each followed at once by all those that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.tree.preorder
    }

    /// How many other blocks dominate `block`; 0 if it is unreachable.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.tree.place(block).depth
    }

    /// Whether every path from the entry to `below` goes through `above`, in O(1). A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.tree.dominates(above, below)
    }

    /// Whether every path from the entry to `below` takes one edge from `from` to `to`, in O(1). This is where the
    /// result of an `invoke` is available, and where the outcome of a branch is known. Two edges between the same
    /// blocks dominate nothing.
    #[inline]
    pub fn dominates_edge(&self, (from, to): (Block, Block), below: Block) -> bool {
        self.tree.rank(below).is_none()
            || (self.idom(to) == Some(from) && self.entered_once[to.index()] && self.dominates(to, below))
    }

    /// The deepest block that dominates both, unless one is unreachable.
    pub fn nearest_common(&self, first: Block, second: Block) -> Option<Block> {
        self.tree.nearest_common(first, second)
    }

    /// The iterated dominance frontier of `definitions`, in preorder: where a variable that they set needs phis.
    ///
    /// Blocks that `is_live_in` refuses get no phi and are not walked, so the cost follows the variable's live range.
    pub fn iterated_frontier(
        &self,
        cfg: &Cfg,
        definitions: impl IntoIterator<Item = Block>,
        mut is_live_in: impl FnMut(Block) -> bool,
    ) -> Vec<Block> {
        let queued = |block| Some((self.depth(block), self.tree.rank(block)?));
        // The deepest come first: a subtree that was walked for one has no join left that a shallower one wants.
        let mut roots: BinaryHeap<_> = definitions.into_iter().filter_map(queued).collect();
        let (mut walked, mut joins) = (SparseBlocks::default(), SparseBlocks::default());
        let (mut frontier, mut stack) = (Vec::new(), Vec::new());
        while let Some((depth, rank)) = roots.pop() {
            stack.push(self.preorder()[rank]);
            while let Some(block) = stack.pop() {
                if !walked.insert(block) {
                    continue;
                }
                for &join in cfg.successors(block) {
                    if self.depth(join) <= depth && joins.insert(join) && is_live_in(join) {
                        frontier.push(join);
                        roots.extend(queued(join));
                    }
                }
                stack.extend(self.children(block).iter().filter(|&&child| is_live_in(child)));
            }
        }
        frontier.sort_unstable_by_key(|&block| self.tree.rank(block));
        frontier
    }
}

/// A set that costs what it holds, wherever in a body that lies. Neighbours share a word, which keeps a large one small.
#[derive(Default)]
struct SparseBlocks(FxHashMap<usize, u64>);

impl SparseBlocks {
    /// Returns whether `block` is new.
    fn insert(&mut self, block: Block) -> bool {
        let (word, bit) = (self.0.entry(block.index() / 64).or_default(), 1 << (block.index() % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Which blocks lie on every path from which others to an exit, that is, a block without successors.
///
/// A block that reaches no exit is post-dominated by itself alone.
#[derive(Debug, Clone)]
pub struct PostDominators {
    tree: Tree,
    /// The root: a block past all real ones, which every exit leads to.
    end: Block,
}

impl PostDominators {
    /// The post-dominators of `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let end = Block::at(cfg.block_bound());
        let is_exit = |block: Block| cfg.successors(block).is_empty();
        let exits: Vec<Block> = cfg.blocks().iter().copied().filter(|&block| is_exit(block)).collect();
        let mut tree = Tree::default();
        tree.recompute(
            cfg.block_bound() + 1,
            Some(end),
            |block| if block == end { &exits } else { cfg.predecessors(block) },
            |block| cfg.successors(block).iter().copied().chain(is_exit(block).then_some(end)),
        );
        Self { tree, end }
    }

    /// The first other block that all paths from `block` to an exit share.
    pub fn ipdom(&self, block: Block) -> Option<Block> {
        self.tree.place(block).idom.filter(|&parent| parent != self.end)
    }

    /// Whether `earlier` reaches an exit, and only through `later`, in O(1). A block post-dominates itself.
    pub fn post_dominates(&self, later: Block, earlier: Block) -> bool {
        later == earlier || (self.tree.rank(earlier).is_some() && self.tree.dominates(later, earlier))
    }

    /// The first block that post-dominates both.
    pub fn nearest_common(&self, first: Block, second: Block) -> Option<Block> {
        self.tree.nearest_common(first, second).filter(|&common| common != self.end)
    }
}
