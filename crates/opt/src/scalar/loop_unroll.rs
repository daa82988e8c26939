//! Full unrolling of loops with small constant trip counts.
//!
//! The count is found by running the instructions that an exit's condition depends on. It is the same for every
//! work-item, so a barrier in the loop may be copied: whoever reached its nth run reaches its nth copy.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Block, Body, Dominators, Inst, Module, Name, Op, Position, Value};
use smallvec::SmallVec;

use super::edges::{copy_edge, incoming, is_addressed, jump_to, prune_phis, remove_unreachable_blocks, taken_target};
use super::repair::{Repair, can_reload, uses_outside};
use crate::analysis::{Location, Loop, Loops, View, fold};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved, RemarkKind};

/// How many levels of a nest are unrolled, from the inside.
const NEST_LIMIT: usize = 3;
/// How much more a loop with `#pragma unroll` may grow.
const PRAGMA_FACTOR: usize = 16;

/// Replaces loops that run a few times with that many copies of their body.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct LoopUnroll {
    /// The most instructions that all copies of a loop may have together.
    pub threshold: usize,
    /// The most times that a loop's body may run.
    pub max_trips: usize,
    /// Whether a loop that steps through an array on the stack counts as if it had `#pragma unroll`. Such an array can
    /// become registers only when all its indices are constant.
    pub frees_arrays: bool,
}

impl LoopUnroll {
    /// The most instructions that all copies of a loop with `#pragma unroll` may have together.
    pub fn pragma_threshold(&self) -> usize {
        self.threshold.saturating_mul(PRAGMA_FACTOR)
    }
}

impl Default for LoopUnroll {
    fn default() -> Self {
        Self { threshold: 400, max_trips: 32, frees_arrays: false }
    }
}

impl FunctionPass for LoopUnroll {
    fn name(&self) -> &'static str {
        "loop-unroll"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, mut preserved) = (cx.module(), Preserved::ALL);
        for _ in 0..NEST_LIMIT {
            let (loops, dominators) = (cx.analysis::<Loops>(body), cx.analysis::<Dominators>(body));
            let (mut repair, mut changed) = (Repair::default(), false);
            for found in loops.all().iter().filter(|found| found.is_innermost) {
                let Some(plan) = self.plan(View::new(module, body), &dominators, found) else { continue };
                let (name, copies) = (module.global_text(cx.func()), plan.passes);
                cx.remark(RemarkKind::Done, format!("a loop in `@{name}` was unrolled into {copies} copies"));
                plan.unroll(module, body, &mut repair);
                changed = true;
            }
            if !changed {
                break;
            }
            repair.finish(module, body);
            remove_unreachable_blocks(module, body);
            cx.invalidate(Preserved::NONE);
            preserved = Preserved::NONE;
        }
        Ok(preserved)
    }
}

impl LoopUnroll {
    fn plan<'a>(&self, view: View<'_>, dominators: &Dominators, found: &'a Loop) -> Option<Plan<'a>> {
        let body = view.body;
        let (&[latch], blocks) = (&found.latches[..], &found.own_blocks[..]) else { return None };
        let hint = |name: &str| has_hint(view, latch, name);
        let insts = blocks.iter().flat_map(|&block| body.block_insts(block));
        let is_wanted = hint("llvm.loop.unroll.full")
            || hint("llvm.loop.unroll.enable")
            || (self.frees_arrays && insts.clone().any(|inst| indexes_array(view, inst)));
        let factor = if is_wanted { PRAGMA_FACTOR } else { 1 };
        let size = insts.clone().filter(|&inst| !body[inst].op.is_debug() && !body[inst].op.is_phi()).count();
        let most =
            (self.threshold.saturating_mul(factor) / size).min(self.max_trips.saturating_mul(factor).saturating_add(1));
        if most == 0 || hint("llvm.loop.unroll.disable") || blocks.iter().any(|&block| is_addressed(body, block)) {
            return None;
        }
        let inside: FxHashSet<Block> = blocks.iter().copied().collect();
        let mut plan = Plan { blocks, inside, latch, test: latch, passes: 0 };
        let mut tests = blocks.iter().filter(|&&block| dominators.dominates(block, latch));
        (plan.test, plan.passes) = tests.find_map(|&test| Some((test, plan.count_passes(view, test, most)?)))?;
        let can_copy = |inst| {
            view.is_copyable(inst) && can_reload(body, &uses_outside(body, inst, |block| plan.inside.contains(&block)))
        };
        insts.clone().all(can_copy).then_some(plan)
    }
}

fn indexes_array(view: View<'_>, inst: Inst) -> bool {
    Location::of(view, inst).is_some_and(|Location { address, .. }| {
        !address.terms.is_empty() && matches!(view.definition(address.base), Some((Op::Alloca { .. }, _)))
    })
}

fn has_hint(View { module, body }: View<'_>, latch: Block, name: &str) -> bool {
    let id = body.terminator(latch).and_then(|branch| module.attached(body[branch].attachments, Name::LOOP));
    id.is_some_and(|id| module.loop_hints(id).any(|hint| hint == name.as_bytes()))
}

struct Plan<'a> {
    /// In reverse postorder, so the header is first.
    blocks: &'a [Block],
    inside: FxHashSet<Block>,
    latch: Block,
    /// A block that every pass goes through, and whose branch leaves the loop in the last.
    test: Block,
    /// How often the header runs.
    passes: usize,
}

/// What stands for the loop's values and blocks in one pass.
#[derive(Default)]
struct Pass(FxHashMap<Value, Value>);

impl Pass {
    fn value(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn block(&self, block: Block) -> Block {
        self.value(block.into()).as_block().unwrap_or(block)
    }
}

impl Plan<'_> {
    /// In which pass the branch of `test` leaves the loop, if that is one of the first `most`.
    fn count_passes(&self, View { module, body }: View<'_>, test: Block, most: usize) -> Option<usize> {
        let header = self.blocks[0];
        let branch = body.terminator(test).filter(|&branch| body[branch].op == Op::CondBr)?;
        body.targets(branch).find(|target| !self.inside.contains(target))?;
        let (mut needed, mut pending) = (FxHashSet::default(), vec![body.operand(branch, 0)]);
        while let Some(value) = pending.pop() {
            if value.as_const().is_none() {
                let inst = value.as_inst().filter(|&inst| self.inside.contains(&body.block_of(inst)))?;
                pending.extend(
                    needed
                        .insert(inst)
                        .then(|| body.operands(inst))
                        .into_iter()
                        .flatten()
                        .filter(|operand| operand.as_block().is_none()),
                );
            }
        }
        let insts = self.blocks.iter().flat_map(|&block| body.block_insts(block));
        let needed: Vec<Inst> = insts.filter(|inst| needed.contains(inst)).collect();
        let mut last = Pass::default();
        for number in 1..=most {
            let mut pass = Pass::default();
            for &inst in &needed {
                let value = match body[inst].op {
                    Op::Phi if body.block_of(inst) != header => return None,
                    Op::Phi if number > 1 => last.value(incoming(body, inst, self.latch)?),
                    Op::Phi => {
                        let mut starts = body.entries(inst).filter(|entry| entry.1 != self.latch).map(|entry| entry.0);
                        starts.next().filter(|&first| starts.all(|start| start == first))?
                    }
                    _ => {
                        let operands: SmallVec<[Value; 4]> =
                            body.operands(inst).iter().map(|&used| pass.value(used)).collect();
                        fold(module, &body[inst], &operands)?.into()
                    }
                };
                pass.0.insert(inst.into(), value);
            }
            if !self.inside.contains(&taken_target(module, body, branch, pass.value(body.operand(branch, 0)))?) {
                return Some(number);
            }
            last = pass;
        }
        None
    }

    /// The loop itself becomes the first pass, and its copies the others.
    fn unroll(&self, module: &Module, body: &mut Body, repair: &mut Repair) {
        let header = self.blocks[0];
        for inst in self.blocks.iter().flat_map(|&block| body.block_insts(block)).collect::<Vec<_>>() {
            let uses = uses_outside(body, inst, |block| self.inside.contains(&block));
            if !uses.is_empty() {
                let slot = repair.spill(module, body, inst);
                Repair::reload(module, body, slot, &uses);
            }
        }
        let branch_of = |body: &Body, block| body.terminator(block).expect("a block of a loop ends in a branch");
        let back_edge = branch_of(body, self.latch);
        body[back_edge].attachments = module.with_attachment(body[back_edge].attachments, Name::LOOP, None);
        let [stay, leave] = [true, false].map(|stays| {
            body.targets(branch_of(body, self.test))
                .find(|target| self.inside.contains(target) == stays)
                .unwrap_or(header)
        });

        let following = body.next_block(self.latch);
        let mut passes = vec![Pass::default()];
        for number in 1..self.passes {
            passes.push(self.copy(body, &passes[number - 1], following));
        }
        for (number, pass) in passes.iter().enumerate() {
            let (test, back_edge) = (branch_of(body, pass.block(self.test)), branch_of(body, pass.block(self.latch)));
            let Some(next) = passes.get(number + 1) else { return jump_to(module, body, test, leave) };
            jump_to(module, body, test, pass.block(stay));
            let (old, new) = (Value::from(pass.block(header)), next.block(header).into());
            body.map_operands(back_edge, |operand| if operand == old { new } else { operand });
            prune_phis(body, pass.block(self.latch));
        }
    }

    /// Copies the loop ahead of `following`, with the header's phis giving what `last` left.
    fn copy(&self, body: &mut Body, last: &Pass, following: Option<Block>) -> Pass {
        let (mut pass, mut copies) = (Pass::default(), Vec::new());
        for &block in self.blocks {
            let copy = body.create_block(body.name(block));
            body.place_block(copy, following);
            pass.0.insert(block.into(), copy.into());
            for inst in body.block_insts(block).collect::<Vec<_>>() {
                let is_carried = block == self.blocks[0] && body[inst].op.is_phi();
                let carried =
                    is_carried.then(|| incoming(body, inst, self.latch)).flatten().map(|value| last.value(value));
                let value = carried.unwrap_or_else(|| {
                    let new = body.insert(Position::End(copy), body[inst], &[]);
                    copies.push((inst, new));
                    new.into()
                });
                pass.0.insert(inst.into(), value);
            }
        }
        for (inst, copy) in copies {
            let operands: SmallVec<[Value; 8]> = body.operands(inst).iter().map(|&used| pass.value(used)).collect();
            body.push_operands(copy, &operands);
        }
        for &block in self.blocks {
            for exit in body.successors(block).filter(|exit| !self.inside.contains(exit)).collect::<Vec<_>>() {
                copy_edge(body, exit, block, pass.block(block), |value| pass.value(value));
            }
        }
        pass
    }
}
