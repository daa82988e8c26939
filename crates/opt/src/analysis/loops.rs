//! Natural loops and how they nest. A cycle with several entries is no loop.

use sinter_ir::{Block, Body, Cfg, Dominators, Module, SideTable};

use crate::cache::{FunctionAnalysis, Preserved};

/// A block that dominates some of its predecessors, with all the blocks that lead back to it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loop {
    /// The only block that is entered from outside.
    pub header: Block,
    /// The blocks that go back to the header, once for each edge.
    pub latches: Vec<Block>,
    /// Its blocks that lie in no inner loop, in reverse postorder.
    pub own_blocks: Vec<Block>,
    /// The position in [`Loops::all`] of the loop around it.
    pub parent: Option<usize>,
    /// Whether no other loop lies in it.
    pub is_innermost: bool,
}

/// The loops of a body.
#[derive(Debug, Clone, Default)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: SideTable<Block, Option<usize>>,
}

impl Loops {
    /// Finds the loops, in nearly linear time.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut found = Self::default();
        // For each loop, one that is known to hold it: a forest whose paths are shortened as they are walked.
        let mut holders: Vec<usize> = Vec::new();
        let predecessors = |block| cfg.predecessors(block).iter().copied().filter(|&from| cfg.is_reachable(from));
        for &header in dominators.preorder().iter().rev() {
            let latches: Vec<Block> = predecessors(header).filter(|&from| dominators.dominates(header, from)).collect();
            if latches.is_empty() {
                continue;
            }
            let (this, mut pending) = (found.loops.len(), latches.clone());
            found.loops.push(Loop { header, latches, own_blocks: Vec::new(), parent: None, is_innermost: true });
            found.innermost[header] = Some(this);
            holders.push(this);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = found.innermost[block] else {
                    found.innermost[block] = Some(this);
                    pending.extend(predecessors(block));
                    continue;
                };
                while holders[inner] != inner {
                    holders[inner] = holders[holders[inner]];
                    inner = holders[inner];
                }
                if inner != this {
                    (holders[inner], found.loops[inner].parent) = (this, Some(this));
                    found.loops[this].is_innermost = false;
                    pending.extend(predecessors(found.loops[inner].header));
                }
            }
        }
        for &block in cfg.reverse_postorder() {
            if let Some(position) = found.innermost[block] {
                found.loops[position].own_blocks.push(block);
            }
        }
        found
    }

    /// Every loop, each ahead of those around it.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The smallest loop that holds `block`.
    pub fn innermost(&self, block: Block) -> Option<&Loop> {
        self.innermost[block].map(|position| &self.loops[position])
    }
}

impl FunctionAnalysis for Loops {
    const NEEDS: Preserved = Preserved::CFG;
    type Input = Cfg;

    fn compute(_: &Module, _: &Body, cfg: &Cfg) -> Self {
        Self::new(cfg, &Dominators::new(cfg))
    }
}
