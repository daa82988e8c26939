//! Skipping branches whose outcome is known from the way there.
//!
//! This is what joins the bounds checks of fused kernels: whoever passed the first goes straight into the second
//! body, and whoever failed it goes past both. A block with a convergent call is never copied, and no edge into or
//! round a loop is changed. Nor is a branch skipped that decides whether a barrier is reached: the work-items of a group
//! would come to it by different ways, and drivers would no longer see that all or none do.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use sinter_ir::{
    Block, Body, Builder, Cfg, Const, Dominators, HandleSet, Inst, Module, Op, Position, PostDominators, SideTable,
    Value,
};
use smallvec::SmallVec;

use super::edges::{copy_edge, ends_in_branch, incoming, jump_to, prune_phis, remove_unreachable_blocks, taken_target};
use super::repair::{Repair, can_reload, uses_outside};
use super::simplify_cfg::loop_headers;
use crate::analysis::{View, fold, implied};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// The most instructions that are copied to skip one branch.
const COPY_LIMIT: usize = 8;
/// The most edges into a block that are looked at.
const EDGE_LIMIT: usize = 16;
/// How many dominating branches are asked about a condition.
const FACT_LIMIT: usize = 16;
/// How many blocks behind a branch are searched for a barrier. If there are more, one is taken to be there.
const REGION_LIMIT: usize = 64;

/// Folds branches that dominating branches decide, and leads edges past the branches that they decide.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct JumpThreading;

impl FunctionPass for JumpThreading {
    fn name(&self) -> &'static str {
        "jump-threading"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, cfg) = (cx.module(), cx.analysis::<Cfg>(body));
        if cfg.blocks().len() < 3 {
            return Ok(Preserved::ALL);
        }
        let mut threader = Threader::new(module, body, &cfg, &cx.analysis::<Dominators>(body));
        let mut changed = false;
        for &block in cfg.reverse_postorder() {
            changed |= threader.visit(body, block).is_some();
        }
        if changed {
            threader.finish(body);
        }
        Ok(Preserved::NONE.if_changed(changed))
    }
}

/// The outcome of a branch, and the fact that held before it, as a position in [`Threader::facts`].
#[derive(Clone, Copy)]
struct Fact {
    condition: Value,
    truth: bool,
    earlier: Option<usize>,
}

struct Threader<'a> {
    module: &'a Module,
    headers: HandleSet<Block>,
    /// `None` for a body without barriers or collectives.
    waits: Option<Waits<'a>>,
    facts: Vec<Fact>,
    /// The latest fact that holds in each block. Threading only takes paths away, so these stay true.
    known: SideTable<Block, Option<usize>>,
    repair: Repair,
    /// The values of copied blocks that are used elsewhere, with their slots.
    spilled: Vec<(Inst, Inst)>,
}

/// Where work-items wait for each other, in the control flow from before any threading.
struct Waits<'a> {
    blocks: HandleSet<Block>,
    cfg: &'a Cfg,
    post_dominators: OnceCell<PostDominators>,
}

impl<'a> Waits<'a> {
    fn of(view: View<'_>, cfg: &'a Cfg) -> Option<Self> {
        let mut waits = view.body.insts().filter(|&inst| view.waits(inst)).peekable();
        waits.peek()?;
        let blocks = waits.map(|inst| view.body.block_of(inst)).collect();
        Some(Self { blocks, cfg, post_dominators: OnceCell::new() })
    }

    /// Whether one lies between the branch of `block` and the place where its ways meet again.
    fn depend_on(&self, block: Block) -> bool {
        let join = self.post_dominators.get_or_init(|| PostDominators::new(self.cfg)).ipdom(block);
        let (mut region, mut searched) = (vec![block], 0);
        while let Some(&from) = region.get(searched) {
            for &next in self.cfg.successors(from).iter().filter(|&&next| Some(next) != join) {
                if self.blocks.contains(next) || region.len() > REGION_LIMIT {
                    return true;
                }
                region.extend((!region.contains(&next)).then_some(next));
            }
            searched += 1;
        }
        false
    }
}

impl<'a> Threader<'a> {
    fn new(module: &'a Module, body: &Body, cfg: &'a Cfg, dominators: &Dominators) -> Self {
        let (facts, known, repair, spilled) = Default::default();
        let waits = Waits::of(View::new(module, body), cfg);
        let mut threader = Self { module, headers: loop_headers(cfg), waits, facts, known, repair, spilled };
        for &block in dominators.preorder() {
            let Some(above) = dominators.idom(block) else { continue };
            let is_decided = dominators.dominates_edge((above, block), block);
            threader.known[block] =
                if is_decided { threader.on_edge(body, above, block) } else { threader.known[above] };
        }
        threader
    }

    /// The latest fact that holds on the edge from `from` to `to`.
    fn on_edge(&mut self, body: &Body, from: Block, to: Block) -> Option<usize> {
        match body.terminator(from).map(|last| (body[last].op, body.operands(last))) {
            Some((Op::CondBr, &[condition, yes, no])) if yes != no => {
                self.facts.push(Fact { condition, truth: yes == to.into(), earlier: self.known[from] });
                Some(self.facts.len() - 1)
            }
            _ => self.known[from],
        }
    }

    fn outcome(&self, view: View<'_>, latest: Option<usize>, condition: Value) -> Option<Value> {
        let facts =
            std::iter::successors(latest.map(|at| self.facts[at]), |fact| fact.earlier.map(|at| self.facts[at]));
        let truth = facts.take(FACT_LIMIT).find_map(|fact| implied(view, fact.condition, fact.truth, condition))?;
        Some(Const::from(truth).into())
    }

    fn visit(&mut self, body: &mut Body, block: Block) -> Option<()> {
        let module = self.module;
        let branch = body.terminator(block).filter(|&last| matches!(body[last].op, Op::CondBr | Op::Switch))?;
        if body[branch].op == Op::CondBr
            && let Some(outcome) = self.outcome(View::new(module, body), self.known[block], body.operand(branch, 0))
        {
            jump_to(module, body, branch, taken_target(module, body, branch, outcome)?);
            return Some(());
        }
        let sources: SmallVec<[Block; 4]> = body.predecessors(block).take(EDGE_LIMIT + 1).collect();
        if !(2..=EDGE_LIMIT).contains(&sources.len()) || self.headers.contains(block) || !self.is_small(body, block) {
            return None;
        }
        let mut shortcuts = SmallVec::<[_; 4]>::new();
        for &source in &sources {
            let has_one_edge = sources.iter().filter(|&&other| other == source).count() == 1;
            let facts = self.on_edge(body, source, block);
            let target = self.target_from(View::new(module, body), source, facts, branch);
            let target =
                target.filter(|&target| has_one_edge && ends_in_branch(body, source) && !self.headers.contains(target));
            shortcuts.extend(target.map(|target| (source, facts, target)));
        }
        if shortcuts.is_empty() || self.waits.as_ref().is_some_and(|waits| waits.depend_on(block)) {
            return None;
        }
        self.spill_values(body, block)?;
        for (source, facts, target) in shortcuts {
            let copy = self.thread(body, source, block, target);
            self.known[copy] = facts;
        }
        Some(())
    }

    fn is_small(&self, body: &Body, block: Block) -> bool {
        let view = View::new(self.module, body);
        let mut insts = body.block_insts(block).filter(|&inst| !body[inst].op.is_debug() && !body[inst].op.is_phi());
        insts.by_ref().take(COPY_LIMIT + 1).all(|inst| view.is_copyable(inst) && !view.is_convergent(inst))
            && insts.next().is_none()
    }

    /// Where `branch` goes when its block is entered from `source`, where `facts` hold.
    fn target_from(&self, view: View<'_>, source: Block, facts: Option<usize>, branch: Inst) -> Option<Block> {
        let (View { module, body }, block) = (view, view.body.block_of(branch));
        let own = |value: Value| value.as_inst().filter(|&inst| body.block_of(inst) == block);
        let entering = |value: Value| match own(value) {
            Some(phi) if body[phi].op.is_phi() => incoming(body, phi, source).unwrap_or(value),
            _ => value,
        };
        let condition = entering(body.operand(branch, 0));
        let folded = own(condition).and_then(|inst| {
            let operands: SmallVec<[Value; 4]> = body.operands(inst).iter().map(|&operand| entering(operand)).collect();
            fold(module, &body[inst], &operands)
        });
        let is_two_way = body[branch].op == Op::CondBr;
        let constant = folded.or(condition.as_const()).map(Value::from);
        let outcome = constant.or_else(|| is_two_way.then(|| self.outcome(view, facts, condition))?)?;
        taken_target(module, body, branch, outcome)
    }

    /// Gives a slot to each value of `block` that is used elsewhere. Copies of the block copy the stores too.
    fn spill_values(&mut self, body: &mut Body, block: Block) -> Option<()> {
        let mut shared = Vec::new();
        for inst in body.block_insts(block) {
            let uses = uses_outside(body, inst, |other| other == block);
            can_reload(body, &uses).then_some(())?;
            shared.extend(uses.first().map(|_| inst));
        }
        self.spilled.extend(shared.into_iter().map(|inst| (inst, self.repair.spill(self.module, body, inst))));
        Some(())
    }

    /// Sends `source` to a copy of `block` that jumps to `target`, and returns the copy.
    fn thread(&self, body: &mut Body, source: Block, block: Block, target: Block) -> Block {
        let copy = body.create_block(body.name(block));
        body.place_block(copy, Some(block));
        let mut values = FxHashMap::<Value, Value>::default();
        for inst in body.block_insts(block).collect::<Vec<_>>() {
            let value = match body[inst].op {
                Op::Phi => incoming(body, inst, source).expect("a phi has an entry for each predecessor"),
                Op::CondBr | Op::Switch => {
                    let loc = body[inst].loc;
                    Builder::new(self.module, body, Position::End(copy)).with_loc(loc).br(target).into()
                }
                _ => {
                    let operands = body.operands(inst).iter().map(|operand| *values.get(operand).unwrap_or(operand));
                    let operands: SmallVec<[Value; 4]> = operands.collect();
                    body.insert(Position::End(copy), body[inst], &operands).into()
                }
            };
            values.insert(inst.into(), value);
        }
        copy_edge(body, target, block, copy, |value| *values.get(&value).unwrap_or(&value));
        if let Some(entry) = body.terminator(source) {
            body.map_operands(entry, |operand| if operand == block.into() { copy.into() } else { operand });
        }
        prune_phis(body, source);
        copy
    }

    fn finish(self, body: &mut Body) {
        for (inst, slot) in self.spilled {
            let home = body.block_of(inst);
            let uses = uses_outside(body, inst, |block| block == home);
            Repair::reload(self.module, body, slot, &uses);
        }
        self.repair.finish(self.module, body);
        remove_unreachable_blocks(self.module, body);
    }
}
