//! The control-flow graph of a body, in flat tables. It is a snapshot: edit a terminator and it is stale.

use crate::body::Body;
use crate::handle::{Block, Handle};

/// A list of blocks for each block, all in one allocation.
#[derive(Debug, Clone, Default)]
pub(crate) struct BlockLists {
    /// Each list runs from its own start to that of the next.
    starts: Vec<u32>,
    items: Vec<Block>,
}

impl BlockLists {
    /// Groups `(owner, item)` pairs by owner, keeping their order and this table's storage.
    pub(crate) fn fill(&mut self, owners: usize, pairs: impl Iterator<Item = (Block, Block)> + Clone) {
        self.starts.clear();
        self.starts.resize(owners + 2, 0);
        pairs.clone().for_each(|(owner, _)| self.starts[owner.index() + 2] += 1);
        for index in 2..owners + 2 {
            self.starts[index] += self.starts[index - 1];
        }
        self.items.resize(self.starts[owners + 1] as usize, Block::at(0));
        // Each start lies one place late and serves as a cursor, which ends on the start of the next list.
        pairs.for_each(|(owner, item)| {
            let cursor = &mut self.starts[owner.index() + 1];
            self.items[*cursor as usize] = item;
            *cursor += 1;
        });
    }

    #[inline]
    pub(crate) fn of(&self, owner: Block) -> &[Block] {
        match self.starts.get(owner.index()..owner.index() + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// The edges between the blocks of a body.
#[derive(Debug, Clone, Default)]
pub struct Cfg {
    blocks: Vec<Block>,
    edges: Vec<(Block, Block)>,
    successors: BlockLists,
    predecessors: BlockLists,
    reverse_postorder: Vec<Block>,
    reachable: Vec<bool>,
    stack: Vec<(Block, usize)>,
}

impl Cfg {
    /// The graph of `body`. A block without a terminator has no successors.
    pub fn new(body: &Body) -> Self {
        let mut cfg = Self::default();
        cfg.recompute(body);
        cfg
    }

    /// Makes this the graph of `body`, keeping its storage.
    pub(crate) fn recompute(&mut self, body: &Body) {
        self.blocks.clear();
        self.edges.clear();
        self.blocks.reserve(body.block_bound());
        self.edges.reserve(2 * body.block_bound());
        for block in body.blocks() {
            self.blocks.push(block);
            self.edges.extend(body.successors(block).map(|successor| (block, successor)));
        }
        self.successors.fill(body.block_bound(), self.edges.iter().copied());
        self.predecessors.fill(body.block_bound(), self.edges.iter().map(|&(from, to)| (to, from)));
        self.search(body.block_bound());
    }

    fn search(&mut self, block_bound: usize) {
        self.reverse_postorder.clear();
        self.reverse_postorder.reserve(self.blocks.len());
        self.reachable.clear();
        self.reachable.resize(block_bound, false);
        let Some(&entry) = self.blocks.first() else { return };
        self.reachable[entry.index()] = true;
        self.stack.push((entry, 0));
        while let Some((block, visited)) = self.stack.last_mut() {
            if let Some(&next) = self.successors.of(*block).get(*visited) {
                *visited += 1;
                if !std::mem::replace(&mut self.reachable[next.index()], true) {
                    self.stack.push((next, 0));
                }
            } else {
                self.reverse_postorder.push(*block);
                self.stack.pop();
            }
        }
        self.reverse_postorder.reverse();
    }

    /// All blocks in program order, reachable or not.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// One more than the index of any block: the size of a side table.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.reachable.len()
    }

    /// Where `block` may go next, once for each edge, in the order of its terminator's operands.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    /// Where `block` may be entered from, once for each edge, in program order. Unreachable blocks count.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each ahead of its successors except along the edges that close loops.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// Whether some path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable.get(block.index()) == Some(&true)
    }
}
