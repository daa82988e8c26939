//! Sparse conditional constant propagation.
//!
//! Blocks are taken to be unreachable and values to be constant until shown otherwise, which finds the constants that
//! go round loops. Branches on constants become jumps, and the blocks that they no longer reach are removed.

use std::collections::VecDeque;

use sinter_ir::{Block, Body, Const, HandleSet, Inst, Module, Op, SideTable, Type, Use, Value, ValueKind};
use smallvec::SmallVec;

use super::dce::is_dead;
use super::edges::{incoming, jump_to, remove_unreachable_blocks, taken_target};
use crate::analysis::fold;
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Replaces the values that are constant on every path that can run.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Sccp;

impl FunctionPass for Sccp {
    fn name(&self) -> &'static str {
        "sccp"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let Solver { values, exits, folded, .. } = Solver::solve(module, body);
        let constant = |inst| if let State::Constant(constant) = values[inst] { Some((inst, constant)) } else { None };
        let constants: Vec<(Inst, Const)> = folded.into_iter().filter_map(constant).collect();
        for &(inst, constant) in &constants {
            body.replace_uses(inst, constant);
            if is_dead(module, body, inst) {
                body.erase(inst);
            }
        }
        let jump =
            |block| if let Exits::One(target) = exits[block] { Some((body.terminator(block)?, target)) } else { None };
        let jumps: Vec<(Inst, Block)> = body.blocks().filter_map(jump).collect();
        if jumps.is_empty() {
            return Ok(Preserved::CFG.if_changed(!constants.is_empty()));
        }
        jumps.into_iter().for_each(|(branch, target)| jump_to(module, body, branch, target));
        remove_unreachable_blocks(module, body);
        Ok(Preserved::NONE)
    }
}

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Constant(Const),
    Varying,
}

/// Which edges out of a block can be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exits {
    None,
    One(Block),
    All,
}

struct Solver<'a> {
    module: &'a Module,
    body: &'a Body,
    values: SideTable<Inst, State>,
    exits: SideTable<Block, Exits>,
    reached: HandleSet<Block>,
    /// The instructions that have been looked at; the others will see the latest states when their turn comes.
    visited: HandleSet<Inst>,
    /// Taken in turn, so that both arms of a branch are seen before what follows them.
    new_blocks: VecDeque<Block>,
    changed: Vec<Inst>,
    /// The instructions that were constant when first seen.
    folded: Vec<Inst>,
}

impl<'a> Solver<'a> {
    fn solve(module: &'a Module, body: &'a Body) -> Self {
        let mut solver = Self {
            module,
            body,
            values: SideTable::filled(body.inst_bound(), State::Unseen),
            exits: SideTable::filled(body.block_bound(), Exits::None),
            reached: HandleSet::from_iter([body.entry()]),
            visited: HandleSet::default(),
            new_blocks: [body.entry()].into(),
            changed: Vec::new(),
            folded: Vec::new(),
        };
        loop {
            if let Some(inst) = solver.changed.pop() {
                body.uses(inst).for_each(|found| solver.revisit(found));
            } else if let Some(block) = solver.new_blocks.pop_front() {
                body.block_insts(block).for_each(|inst| solver.visit(inst));
            } else {
                return solver;
            }
        }
    }

    fn state(&self, value: Value) -> State {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst],
            ValueKind::Const(constant) => State::Constant(constant),
            _ => State::Varying,
        }
    }

    fn merge(&mut self, inst: Inst, new: State) {
        let old = self.values[inst];
        if new != State::Unseen && new != old && old != State::Varying {
            self.values[inst] = if old == State::Unseen { new } else { State::Varying };
            // Users come after a first definition, except for phis, which look when their edge opens.
            if old != State::Unseen {
                self.changed.push(inst);
            } else if new != State::Varying {
                self.folded.push(inst);
            }
        }
    }

    fn revisit(&mut self, Use { user, position }: Use) {
        if self.body[user].op.is_phi() {
            let from = self.body.operand(user, position + 1).as_block().map(|from| self.exits[from]);
            if from == Some(Exits::All) || from == Some(Exits::One(self.body.block_of(user))) {
                self.merge(user, self.state(self.body.operand(user, position)));
            }
        } else if self.visited.contains(user) {
            self.visit(user);
        }
    }

    fn visit(&mut self, inst: Inst) {
        let data = &self.body[inst];
        self.visited.insert(inst);
        if data.op.is_terminator() {
            self.merge(inst, State::Varying);
            self.open_exits(inst);
        } else if data.ty != Type::VOID && !data.op.is_phi() && self.values[inst] != State::Varying {
            self.merge(inst, self.evaluate(inst));
        }
    }

    fn evaluate(&self, inst: Inst) -> State {
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        if data.op == Op::Select
            && let State::Constant(condition @ (Const::TRUE | Const::FALSE)) = self.state(operands[0])
        {
            return self.state(operands[if condition == Const::TRUE { 1 } else { 2 }]);
        }
        let constant = |&operand: &Value| match self.state(operand) {
            State::Constant(constant) => Some(constant.into()),
            _ => None,
        };
        let constants: Option<SmallVec<[Value; 4]>> = operands.iter().map(constant).collect();
        constants.and_then(|constants| fold(self.module, data, &constants)).map_or(State::Varying, State::Constant)
    }

    fn open_exits(&mut self, branch: Inst) {
        let (body, block) = (self.body, self.body.block_of(branch));
        let taken = match body.operands(branch).first().map(|&condition| self.state(condition)) {
            Some(State::Constant(condition)) => taken_target(self.module, body, branch, condition.into()),
            _ => None,
        };
        let exits = taken.map_or(Exits::All, Exits::One);
        if std::mem::replace(&mut self.exits[block], exits) == exits {
            return;
        }
        for target in body.targets(branch).filter(|&target| taken.is_none_or(|taken| taken == target)) {
            for phi in body.phis(target) {
                self.merge(phi, incoming(body, phi, block).map_or(State::Varying, |value| self.state(value)));
            }
            if self.reached.insert(target) {
                self.new_blocks.push_back(target);
            }
        }
    }
}
