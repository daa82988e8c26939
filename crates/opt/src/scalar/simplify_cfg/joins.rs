//! Blocks that need not be blocks of their own.

use sinter_ir::{Block, Builder, Inst, Name, Op, Position, Use, Value};
use smallvec::SmallVec;

use super::Editor;
use crate::scalar::edges::{ends_in_branch, erase_block, incoming, is_addressed, only_predecessor};

/// The most edges that bypassing one block moves, so that a chain of joins does not drag them all along.
const EDGE_LIMIT: usize = 64;

impl Editor<'_> {
    pub(super) fn jump_target(&self, branch: Inst) -> Option<Block> {
        self.body.targets(branch).next().filter(|_| self.body[branch].op == Op::Br)
    }

    /// Appends to `block` the block that it alone jumps to.
    pub(super) fn absorb_successor(&mut self, block: Block, branch: Inst) -> Option<()> {
        let next = self.jump_target(branch).filter(|&next| next != block && !is_addressed(self.body, next))?;
        only_predecessor(self.body, next)?;
        let body = &mut *self.body;
        while let Some(phi) = body.first_inst(next).filter(|&first| body[first].op.is_phi()) {
            body.replace_uses(phi, body.operand(phi, 0));
            Builder::erase(self.module, body, phi);
        }
        body.erase(branch);
        body.move_tail(body.first_inst(next)?, Position::End(block));
        body.redirect_phis(next, block);
        body.erase_block(next);
        Some(())
    }

    /// Sends the predecessors of an empty block straight to where it jumps.
    pub(super) fn bypass(&mut self, block: Block, branch: Inst) -> Option<()> {
        let target = self.jump_target(branch).filter(|&target| target != block && self.is_empty(block))?;
        let body = &*self.body;
        let is_edge = |found: &Use| body[found.user].op.is_terminator();
        let edges: SmallVec<[Use; 4]> = body.uses(block).filter(is_edge).take(EDGE_LIMIT + 1).collect();
        let sources: SmallVec<[Block; 4]> = edges.iter().map(|edge| body.block_of(edge.user)).collect();
        let loop_id = self.module.attached(body[branch].attachments, Name::LOOP);
        // A loop keeps its one way in and its one way back, which is where divergent work-items meet again.
        let shapes_loop = sources.len() > 1 && (self.headers.contains(block) || self.headers.contains(target));
        let takes_loop_id = |edge: &Use| self.module.attached(body[edge.user].attachments, Name::LOOP).is_none();
        let is_free = (1..=EDGE_LIMIT).contains(&edges.len())
            && !shapes_loop
            && !is_addressed(body, block)
            && sources.iter().all(|&source| ends_in_branch(body, source))
            && (loop_id.is_none() || edges.iter().all(takes_loop_id));
        let entries = is_free.then(|| self.entries_without(block, target, &sources))??;

        entries.into_iter().for_each(|(phi, value, source)| self.body.push_entry(phi, value, source));
        for Use { user, position } in edges {
            self.body.set_operand(user, position, target);
            if loop_id.is_some() {
                self.body[user].attachments =
                    self.module.with_attachment(self.body[user].attachments, Name::LOOP, loop_id);
            }
        }
        erase_block(self.module, self.body, block);
        Some(())
    }

    /// The entries that the phis of `target` need if `sources` skip `block`, unless two for one source disagree.
    fn entries_without(&self, block: Block, target: Block, sources: &[Block]) -> Option<Vec<(Inst, Value, Block)>> {
        let body = &*self.body;
        let only_passes_on = |Use { user, position }| {
            body[user].op.is_phi() && body.block_of(user) == target && body.operand(user, position + 1) == block.into()
        };
        if !body.phis(block).all(|phi| body.uses(phi).all(only_passes_on)) {
            return None;
        }
        let mut entries = Vec::new();
        for phi in body.phis(target) {
            let passed = incoming(body, phi, block)?;
            let merged = passed.as_inst().filter(|&inst| body.block_of(inst) == block);
            for &source in sources {
                let value = merged.map_or(Some(passed), |merged| incoming(body, merged, source))?;
                if incoming(body, phi, source).is_some_and(|direct| direct != value) {
                    return None;
                }
                entries.push((phi, value, source));
            }
        }
        Some(entries)
    }
}
