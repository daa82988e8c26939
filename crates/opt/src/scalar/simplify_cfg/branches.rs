//! Branches that have fewer real choices than they list.

use sinter_ir::{Block, Builder, Inst, IntPredicate, Op, Value};

use super::Editor;
use crate::analysis::View;
use crate::scalar::dce::erase_if_dead;
use crate::scalar::edges::{jump_to, rewrite_branch, taken_target};

impl Editor<'_> {
    pub(super) fn fold_branch(&mut self, branch: Inst) -> Option<()> {
        if !matches!(self.body[branch].op, Op::CondBr | Op::Switch) {
            return None;
        }
        let condition = self.body.operand(branch, 0);
        match taken_target(self.module, self.body, branch, condition).or_else(|| self.only_real_target(branch)) {
            Some(target) => jump_to(self.module, self.body, branch, target),
            None if self.body[branch].op == Op::Switch => self.shrink_switch(branch)?,
            None => self.drop_negation(branch)?,
        }
        if let Some(condition) = condition.as_inst() {
            erase_if_dead(self.module, self.body, condition);
        }
        Some(())
    }

    /// Whether going to `block` is undefined behaviour.
    fn is_dead_end(&self, block: Block) -> bool {
        self.body.terminator(block).is_some_and(|last| self.body[last].op == Op::Unreachable) && self.is_empty(block)
    }

    fn only_real_target(&self, branch: Inst) -> Option<Block> {
        let mut targets = self.body.targets(branch).filter(|&target| !self.is_dead_end(target));
        let first = targets.next().or_else(|| self.body.targets(branch).next())?;
        targets.all(|target| target == first).then_some(first)
    }

    fn drop_negation(&mut self, branch: Inst) -> Option<()> {
        let &[condition, yes, no] = self.body.operands(branch) else { return None };
        let inner = View::new(self.module, self.body).negated(condition)?;
        // In a cycle that has just become unreachable, a value can be its own negation.
        View::new(self.module, self.body).negated(inner).is_none().then_some(())?;
        rewrite_branch(self.module, self.body, branch, Op::CondBr, &[inner, no, yes]);
        Some(())
    }

    /// Drops the cases that the default covers, and makes a `br` of a `switch` with one case.
    fn shrink_switch(&mut self, switch: Inst) -> Option<()> {
        let &[value, default, ..] = self.body.operands(switch) else { return None };
        let is_needed = |&(_, target): &(Value, Block)| default != target.into() && !self.is_dead_end(target);
        let cases: Vec<(Value, Block)> = self.body.entries(switch).filter(is_needed).collect();
        let (case, yes, no) = match cases[..] {
            [(case, target)] => (case, target.into(), default),
            [(case, first), (_, second)] if self.is_dead_end(default.as_block()?) => {
                (case, first.into(), second.into())
            }
            _ if cases.len() == self.body.entries(switch).count() => return None,
            _ => {
                let cases = cases.into_iter().flat_map(|(case, target)| [case, target.into()]);
                let operands: Vec<Value> = [value, default].into_iter().chain(cases).collect();
                rewrite_branch(self.module, self.body, switch, Op::Switch, &operands);
                return Some(());
            }
        };
        let condition = Builder::before(self.module, self.body, switch).icmp(IntPredicate::Eq, value, case);
        rewrite_branch(self.module, self.body, switch, Op::CondBr, &[condition, yes, no]);
        Some(())
    }
}
