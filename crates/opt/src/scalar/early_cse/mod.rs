//! Removal of computations and loads that a dominating instruction has done already.
//!
//! Blocks are visited in the dominator tree's preorder. An entry of a table that does not dominate the present block
//! will dominate no later one either, so it is simply overwritten, and no table needs scopes.

mod computations;
mod memory;

use sinter_ir::{
    Block, Body, Builder, Cfg, Const, Cursor, Dominators, Flags, Inst, Module, Op, SideTable, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use self::computations::{Computation, Computations, Known};
use self::memory::Memory;
use super::dce::is_dead;
use super::edges::only_predecessor;
use super::simplify::simplify;
use crate::analysis::{Aliases, View};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// The most parts of one branch's condition that are recorded as known.
const FACT_LIMIT: usize = 16;

/// Merges equal computations, forwards stores to loads, and uses the outcome of dominating branches.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct EarlyCse;

impl FunctionPass for EarlyCse {
    fn name(&self) -> &'static str {
        "early-cse"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, cfg, dominators) = (cx.module(), cx.analysis::<Cfg>(body), cx.analysis::<Dominators>(body));
        let mut cse = Cse {
            module,
            dominators: &dominators,
            computed: Computations::default(),
            outcomes: SideTable::default(),
            memory: Memory::new(&cfg, &dominators, Aliases::new(module, cx.func())),
            changed: false,
        };
        for &block in dominators.preorder() {
            cse.enter(View::new(module, body), block);
            let mut cursor = Cursor::in_block(body, block);
            while let Some(inst) = cursor.next_inst(body) {
                if !body[inst].op.is_debug() {
                    cse.visit(body, block, inst);
                }
            }
            cse.memory.leave(block);
        }
        Ok(Preserved::CFG.if_changed(cse.changed))
    }
}

struct Cse<'a> {
    module: &'a Module,
    dominators: &'a Dominators,
    computed: Computations,
    /// The value of each condition, and the block from which on it is known.
    outcomes: SideTable<Inst, Option<(bool, Block)>>,
    memory: Memory<'a>,
    changed: bool,
}

impl Cse<'_> {
    fn enter(&mut self, view: View<'_>, block: Block) {
        self.memory.enter(view, block);
        let branch = only_predecessor(view.body, block).and_then(|from| view.body.terminator(from));
        let Some((Op::CondBr, &[condition, yes, _])) = branch.and_then(|branch| view.definition(branch.into())) else {
            return;
        };
        let mut facts: SmallVec<[(Value, bool); 4]> = smallvec![(condition, yes == block.into())];
        for _ in 0..FACT_LIMIT {
            let Some((condition, truth)) = facts.pop() else { break };
            let Some(inst) = condition.as_inst().filter(|&inst| self.outcome(inst, block).is_none()) else { continue };
            self.outcomes[inst] = Some((truth, block));
            facts.extend(view.both_sides(condition, truth).into_iter().flatten().map(|side| (side, truth)));
            facts.extend(view.negated(condition).map(|inner| (inner, !truth)));
            if let Some((predicate, left, right)) = view.icmp(condition) {
                let opposite =
                    Computation { op: Op::ICmp(predicate.inverse()), ty: Type::I1, operands: smallvec![left, right] };
                let known = Known { value: Const::from(!truth).into(), from: block };
                let entry = self.computed.entry(view, opposite.ordered(), known);
                if !self.dominators.dominates(entry.from, block) {
                    *entry = known;
                }
            }
        }
    }

    fn outcome(&self, condition: Inst, block: Block) -> Option<bool> {
        self.outcomes[condition].filter(|&(_, from)| self.dominators.dominates(from, block)).map(|(truth, _)| truth)
    }

    fn visit(&mut self, body: &mut Body, block: Block, inst: Inst) {
        let module = self.module;
        if is_dead(module, body, inst) {
            self.changed = true;
            return Builder::erase(module, body, inst);
        }
        // A phi's operands are used at the ends of other blocks.
        if !body[inst].op.is_phi() {
            body.map_operands(inst, |operand| {
                let outcome = operand.as_inst().and_then(|condition| self.outcome(condition, block));
                self.changed |= outcome.is_some();
                outcome.map_or(operand, |truth| Const::from(truth).into())
            });
        }
        let simpler = simplify(View::new(module, body), self.dominators, inst);
        if let Some(value) = simpler.or_else(|| self.earlier(body, block, inst)) {
            body.replace(inst, value);
            self.changed = true;
        } else {
            self.changed |= self.memory.visit(module, body, inst);
        }
    }

    /// The earlier value of what `inst` computes. If there is none, `inst` is recorded as that.
    fn earlier(&mut self, body: &mut Body, block: Block, inst: Inst) -> Option<Value> {
        let view = View::new(self.module, body);
        let own = Known { value: inst.into(), from: block };
        let entry = self.computed.entry(view, Computation::of(view, inst)?, own);
        let Known { value, from } = *entry;
        if value == inst.into() {
            return None;
        }
        let is_tied_to_block = body[inst].op.is_phi() || view.is_convergent(inst);
        if from != block && (is_tied_to_block || !self.dominators.dominates(from, block)) {
            *entry = own;
            return None;
        }
        if let Some(kept) = value.as_inst().filter(|_| !view.is_query(inst)) {
            keep_shared_promises(self.module, body, kept, inst);
        }
        Some(value)
    }
}

/// Leaves `kept` only the flags and metadata that `dropped`, whose uses it takes over, has too.
fn keep_shared_promises(module: &Module, body: &mut Body, kept: Inst, dropped: Inst) {
    let (flags, theirs, ours) = (body[dropped].flags, body[dropped].attachments, body[kept].attachments);
    body[kept].flags &= flags | !(Flags::POISON_GENERATING | Flags::FAST);
    if ours != theirs {
        body[kept].attachments =
            module.retain_attachments(ours, |kind| module.attached(ours, kind) == module.attached(theirs, kind));
    }
}
