//! Dominance and phis.
//!
//! - A definition dominates its uses. A phi uses a value at the end of the matching predecessor, and the result of an
//!   `invoke` exists only along its normal edge.
//! - Uses in unreachable blocks, and values wrapped as metadata, are exempt.
//! - A phi has one entry for each edge into its block, the same value for edges from one block, and values of its own
//!   type, which is not `token`.

use super::body::Placed;
use super::types::{TypeClass, expect_type};
use super::{Fault, Verdict};
use crate::body::{Body, InstData};
use crate::cfg::Cfg;
use crate::dominators::Dominators;
use crate::handle::{Block, Handle, Inst, SideTable, Type};
use crate::op::Op;
use crate::value::Value;

/// Stands for the entry, whose results are available in all blocks.
const EVERYWHERE: u32 = u32::MAX;

/// The graph and the tree are built when a body first needs them, which many never do.
#[derive(Clone, Default)]
pub(super) struct Tables {
    /// For each result that the walk has passed, the number of its block in the walk, or [`EVERYWHERE`]. Others have 0.
    defined: Vec<u32>,
    block_number: u32,
    has_graph: bool,
    cfg: Cfg,
    cfg_is_current: bool,
    dominators: Dominators,
    dominators_are_current: bool,
    /// While a phi is checked: the edges from a block that still lack an entry, and the value for those that have one.
    edges: SideTable<Block, (u32, Option<Value>)>,
    /// What each block has after its phis, once it is asked.
    leaders: SideTable<Block, Option<Option<Inst>>>,
}

impl Tables {
    pub(super) fn enter(&mut self, body: &Body, has_graph: bool) {
        self.defined.clear();
        self.defined.resize(body.inst_bound(), 0);
        self.block_number = 0;
        self.leaders.clear();
        (self.has_graph, self.cfg_is_current, self.dominators_are_current) = (has_graph, false, false);
    }

    pub(super) fn enter_block(&mut self) {
        self.block_number += 1;
    }

    #[inline]
    pub(super) fn define(&mut self, inst: Inst, data: &InstData) {
        if data.ty != Type::VOID {
            let is_everywhere = self.block_number == 1 && !data.op.is_terminator();
            self.defined[inst.index()] = if is_everywhere { EVERYWHERE } else { self.block_number };
        }
    }

    /// The first instruction of `block` that is neither a phi nor debug info.
    pub(super) fn leader(&mut self, body: &Body, block: Block) -> Option<Inst> {
        let leads = |&inst: &Inst| !body[inst].op.is_phi() && !body[inst].op.is_debug();
        *self.leaders[block].get_or_insert_with(|| body.block_insts(block).find(leads))
    }

    fn update_cfg(&mut self, body: &Body) {
        if !std::mem::replace(&mut self.cfg_is_current, true) {
            self.cfg.recompute(body);
        }
    }

    /// Whether `definition` is a result that needs no tree to be used here: it came earlier in this block or the entry.
    #[inline]
    pub(super) fn is_plainly_available(&self, definition: Inst, by_phi: bool) -> bool {
        let least = if by_phi { EVERYWHERE } else { self.block_number };
        self.defined.get(definition.index()).is_some_and(|&number| number >= least)
    }

    /// Checks the operands from position `first` on.
    pub(super) fn check_dominance(&mut self, at: &Placed<'_>, first: usize) -> Verdict {
        if !self.has_graph {
            return Ok(());
        }
        if !std::mem::replace(&mut self.dominators_are_current, true) {
            self.update_cfg(at.body);
            self.dominators.recompute(&self.cfg);
        }
        for (position, &value) in at.operands.iter().enumerate().skip(first) {
            if let Some(definition) = value.as_inst()
                && !self.dominates(at, definition, position)
                && !is_wrapped_as_metadata(at, position)
            {
                ensure!(definition != at.inst || at.op.is_phi(), UsesItself);
                return Err(Fault::NotDominated { value });
            }
        }
        Ok(())
    }

    #[inline]
    fn dominates(&self, at: &Placed<'_>, definition: Inst, position: usize) -> bool {
        let (body, home) = (at.body, at.body.block_of(definition));
        let predecessor = if at.op.is_phi() { at.operands[position + 1].as_block() } else { None };
        let block = predecessor.unwrap_or(at.block);
        if let Op::Invoke(_) = body[definition].op
            && let Some(normal) = body.targets(definition).next()
        {
            return (predecessor == Some(home) && at.block == normal)
                || self.dominators.dominates_edge((home, normal), block);
        }
        if home == block && predecessor.is_none() {
            return self.defined[definition.index()] != 0 || !self.cfg.is_reachable(block);
        }
        self.dominators.dominates(home, block)
    }

    pub(super) fn check_phi(&mut self, at: &Placed<'_>) -> Verdict {
        ensure!(at.follows_only_phis(), LatePhi);
        TypeClass::Value.expect(at.module, "the phi", at.ty)?;
        for (value, _) in at.body.entries(at.inst) {
            expect_type("an incoming value", at.module.type_of(at.body, value), at.ty)?;
        }
        if !self.has_graph {
            return Ok(());
        }
        self.update_cfg(at.body);
        // One edge more than there are entries is enough to show that some entry is missing.
        let all = self.cfg.predecessors(at.block);
        let predecessors = &all[..all.len().min(at.operands.len() / 2 + 1)];
        predecessors.iter().for_each(|&predecessor| self.edges[predecessor].0 += 1);
        let mut verdict = Ok(());
        for (value, block) in at.body.entries(at.inst) {
            let (unmatched, first_value) = &mut self.edges[block];
            if *unmatched == 0 {
                verdict = verdict.and(Err(Fault::PhiEntryExtra { block }));
                continue;
            }
            *unmatched -= 1;
            if *first_value.get_or_insert(value) != value {
                verdict = verdict.and(Err(Fault::PhiEntriesConflict { predecessor: block }));
            }
        }
        let lacks_entries = all.len() > at.operands.len() / 2;
        for &predecessor in predecessors {
            if std::mem::take(&mut self.edges[predecessor]).0 > 0 && lacks_entries {
                verdict = Err(Fault::PhiEntryMissing { predecessor });
            }
        }
        verdict
    }
}

fn is_wrapped_as_metadata(at: &Placed<'_>, position: usize) -> bool {
    let signature = at.op.as_call().and_then(|call| at.module.as_signature(call.ty));
    signature.is_some_and(|signature| signature.params.get(position) == Some(&Type::METADATA))
}
