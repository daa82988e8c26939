//! Counting the iterations of loops, by which a work-item's [progress](crate::thread::Progress) is measured.
//!
//! A cycle with several entries is no loop, so its iterations are not told apart.

use sinter_ir::{BinaryOp, Block, Body, Cfg, Dominators, Flags, SideTable, Type};
use sinter_opt::analysis::Loops;

use super::{Lowering, Reg};
use crate::code::{CountedLoop, LoopId, Point};
use crate::error::Result;

/// The loops of the function that is being lowered.
#[derive(Default)]
pub(super) struct Nest {
    pub(super) points: SideTable<Block, Point>,
    /// The counter of the loop that each block is the header of.
    counters: SideTable<Block, Option<Reg>>,
    /// The counters of the loops that each block can enter from outside.
    entered: SideTable<Block, Vec<Reg>>,
}

impl Lowering<'_> {
    pub(super) fn find_loops(&mut self, body: &Body) -> Result<()> {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let (loops, mut nest) = (Loops::new(&cfg, &dominators), Nest::default());
        for (rank, &block) in (0..).zip(cfg.reverse_postorder()) {
            nest.points[block].rank = rank;
        }
        let first = self.program.loops.len();
        let id = |position: usize| LoopId((first + position) as u32);
        for (position, found) in loops.all().iter().enumerate() {
            let counter = self.temporary(Type::I64)?;
            let header = Point { rank: nest.points[found.header].rank, innermost: found.parent.map(id) };
            self.program.loops.push(CountedLoop { header, counter: counter.slot });
            nest.counters[found.header] = Some(counter);
            for &block in &found.own_blocks {
                nest.points[block].innermost = Some(id(position));
            }
            for &from in cfg.predecessors(found.header) {
                if !dominators.dominates(found.header, from) {
                    nest.entered[from].push(counter);
                }
            }
        }
        self.nest = nest;
        Ok(())
    }

    pub(super) fn count_iteration(&mut self, block: Block) -> Result<()> {
        let Some(counter) = self.nest.counters[block] else { return Ok(()) };
        let one = self.number(Type::I64, 1)?;
        self.binary(BinaryOp::Add, Flags::empty(), counter, counter, one)
    }

    /// Resetting the counter of a loop that is then not entered does no harm.
    pub(super) fn reset_counters(&mut self, block: Block) -> Result<()> {
        for counter in std::mem::take(&mut self.nest.entered[block]) {
            let zero = self.number(Type::I64, 0)?;
            self.copy(counter, zero);
        }
        Ok(())
    }
}
