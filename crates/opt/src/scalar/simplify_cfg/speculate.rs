//! Trading a branch for a few instructions that run either way.

use sinter_ir::{BinaryOp, Block, Builder, CastOp, Const, Inst, Name, Op, Position, Value};
use smallvec::SmallVec;

use super::Editor;
use crate::analysis::View;
use crate::scalar::edges::{
    copy_edge, erase_block, incoming, incoming_position, is_addressed, only_predecessor, rewrite_branch,
};

/// What may be run needlessly to save a branch, in cheap instructions.
const BUDGET: usize = 4;
/// The most selects that one branch may turn into.
const SELECT_LIMIT: usize = 4;

impl Editor<'_> {
    /// The cost of running `side` whether or not `head`, its only predecessor, goes there.
    fn speculation_cost(&self, head: Block, side: Block) -> Option<usize> {
        let (view, body) = (View::new(self.module, self.body), &*self.body);
        if side == head || only_predecessor(body, side) != Some(head) || is_addressed(body, side) {
            return None;
        }
        body.block_insts(side).try_fold(0, |cost, inst| {
            let own = match body[inst].op {
                Op::Debug(_) | Op::Br | Op::CondBr => 0,
                _ if !view.is_speculatable(inst) => return None,
                Op::Cast(CastOp::Bitcast) => 0,
                Op::Binary(op) if op.can_trap() || matches!(op, BinaryOp::FDiv | BinaryOp::FRem) => BUDGET,
                Op::Call(_) => 2,
                _ => 1,
            };
            Some(cost + own).filter(|&cost| cost <= BUDGET)
        })
    }

    /// Moves the instructions of `side` ahead of `branch`. What they told a debugger no longer holds there.
    fn hoist(&mut self, side: Block, branch: Inst) {
        while let Some(inst) = self.body.first_inst(side).filter(|&inst| !self.body[inst].op.is_terminator()) {
            if self.body[inst].op.is_debug() {
                self.body.erase(inst);
                continue;
            }
            self.body.place(inst, Position::Before(branch));
            self.body[inst].loc = self.body[branch].loc;
            self.body[inst].attachments =
                self.module.retain_attachments(self.body[inst].attachments, |kind| kind == Name::FPMATH);
        }
    }

    /// Makes the phis of `join` give, from `head`, what they gave from `sources[0]` or `sources[1]`.
    fn select_entries(&mut self, branch: Inst, condition: Value, join: Block, sources: [Block; 2]) -> Option<()> {
        let head = self.body.block_of(branch);
        for phi in self.body.phis(join).collect::<SmallVec<[Inst; 4]>>() {
            let (yes, no) = (incoming(self.body, phi, sources[0])?, incoming(self.body, phi, sources[1])?);
            let value = if yes == no {
                yes
            } else {
                Builder::before(self.module, self.body, branch).select(condition, yes, no)
            };
            match incoming_position(self.body, phi, head) {
                Some(position) => self.body.set_operand(phi, position, value),
                None => self.body.push_entry(phi, value, head),
            }
        }
        Some(())
    }

    fn count_selects(&self, join: Block, sources: [Block; 2]) -> usize {
        let differs = |&phi: &Inst| incoming(self.body, phi, sources[0]) != incoming(self.body, phi, sources[1]);
        self.body.phis(join).filter(differs).take(SELECT_LIMIT + 1).count()
    }

    fn has_loop_id(&self, block: Block) -> bool {
        let attachments = self.body.terminator(block).map(|last| self.body[last].attachments);
        attachments.is_some_and(|attachments| self.module.attached(attachments, Name::LOOP).is_some())
    }

    /// Turns an `if` with one or two cheap sides into selects.
    pub(super) fn flatten_diamond(&mut self, head: Block, branch: Inst) -> Option<()> {
        let (Op::CondBr, &[condition, yes, no]) = (self.body[branch].op, self.body.operands(branch)) else {
            return None;
        };
        // Each arm as the block from which it enters the join, the join, and its cost.
        let arm = |side: Block| {
            let join = self.jump_target(self.body.terminator(side)?).filter(|_| !self.has_loop_id(side))?;
            Some((side, join, self.speculation_cost(head, side)?))
        };
        let (yes, no) = (yes.as_block()?, no.as_block()?);
        let (sources, join) = match (arm(yes), arm(no)) {
            (Some(first), Some(second)) if first.1 == second.1 && first.2 + second.2 <= BUDGET => ([yes, no], first.1),
            (Some((_, join, _)), _) if join == no => ([yes, head], join),
            (_, Some((_, join, _))) if join == yes => ([head, no], join),
            _ => return None,
        };
        if self.count_selects(join, sources) > SELECT_LIMIT {
            return None;
        }
        let sides = sources.into_iter().filter(|&source| source != head);
        sides.clone().for_each(|side| self.hoist(side, branch));
        self.select_entries(branch, condition, join, sources)?;
        rewrite_branch(self.module, self.body, branch, Op::Br, &[join.into()]);
        sides.for_each(|side| erase_block(self.module, self.body, side));
        Some(())
    }

    /// Makes one branch of two in a row that share a target, as `a && b` and `a || b` give.
    pub(super) fn merge_conditions(&mut self, head: Block, branch: Inst) -> Option<()> {
        let (Op::CondBr, &[first, yes, no]) = (self.body[branch].op, self.body.operands(branch)) else { return None };
        let (yes, no) = (yes.as_block()?, no.as_block()?);
        self.merge_into(head, branch, first, (yes, no), true)
            .or_else(|| self.merge_into(head, branch, first, (no, yes), false))
    }

    /// `head` goes to `side` if `first` is `truth`, and else to `shared`.
    fn merge_into(
        &mut self,
        head: Block,
        branch: Inst,
        first: Value,
        (side, shared): (Block, Block),
        truth: bool,
    ) -> Option<()> {
        let inner = self.body.terminator(side).filter(|&inner| self.body[inner].op == Op::CondBr)?;
        let &[second, yes, no] = self.body.operands(inner) else { return None };
        let onward_if = (yes == shared.into()) != (no == shared.into()) && no == shared.into();
        let onward =
            if onward_if { yes } else { no }.as_block().filter(|&onward| onward != shared && onward != side)?;
        let sources = if truth { [side, head] } else { [head, side] };
        if (yes != shared.into() && no != shared.into())
            || self.has_loop_id(side)
            || self.speculation_cost(head, side)? + self.count_selects(shared, sources) > BUDGET
        {
            return None;
        }
        self.hoist(side, branch);
        self.select_entries(branch, first, shared, sources)?;
        copy_edge(self.body, onward, side, head, |value| value);
        // A select, unlike `and`, hides poison in the condition that was not reached.
        let mut build = Builder::before(self.module, self.body, branch);
        let skipped = Value::from(Const::from(!onward_if));
        let condition = if truth { build.select(first, second, skipped) } else { build.select(first, skipped, second) };
        rewrite_branch(self.module, self.body, branch, Op::CondBr, &[condition, yes, no]);
        erase_block(self.module, self.body, side);
        Some(())
    }
}
