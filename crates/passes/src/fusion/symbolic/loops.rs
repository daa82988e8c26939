//! Phis. One that goes up by a constant in a loop is a linear function of the loop's counter.

use sinter_ir::{BinaryOp, Block, CastOp, Inst, IntPredicate, Op, Param, Value};

use super::conditions::Comparison;
use super::eval::{Evaluator, scaled};
use super::linear::Linear;
use super::space::{Meaning, Space, Varies};

/// How many additions may lie between a phi and its next value.
const LONGEST_CHAIN: usize = 8;

impl Evaluator<'_> {
    pub(super) fn phi(&mut self, space: &mut Space, phi: Inst, base: Option<Param>) -> Option<Linear> {
        let block = self.body.block_of(phi);
        if self.latches(block).next().is_some() {
            let (start, step) = self.induction(space, phi, base)?;
            let counter = self.counter(space, block)?;
            return Some(start + &scaled(space, counter, step)?);
        }
        let entries = self.body.entries(phi).take(64).filter(|&(_, from)| !self.is_dead_edge(space, from, block));
        let choices: Vec<Value> = entries.map(|entry| entry.0).collect();
        self.one_of(space, &choices, base).filter(|_| self.body.entries(phi).count() <= 64)
    }

    /// The blocks that go back to `header`.
    fn latches(&self, header: Block) -> impl Iterator<Item = Block> + use<'_> {
        let known = self.known;
        known
            .cfg
            .predecessors(header)
            .iter()
            .copied()
            .filter(move |&from| known.cfg.is_reachable(from) && known.dominators.dominates(header, from))
    }

    /// The first value of a phi at a loop's header, and the constant that each round adds.
    fn induction(&mut self, space: &mut Space, phi: Inst, base: Option<Param>) -> Option<(Linear, i128)> {
        let (header, known) = (self.body.block_of(phi), self.known);
        let entries = self.body.entries(phi).filter(|entry| known.cfg.is_reachable(entry.1));
        let (again, first): (Vec<_>, Vec<_>) = entries.partition(|entry| known.dominators.dominates(header, entry.1));
        let steps = again
            .iter()
            .map(|entry| self.distance(space, entry.0, header).filter(|found| found.0 == phi).map(|found| found.1));
        let steps = steps.collect::<Option<Vec<i128>>>().filter(|steps| steps.iter().all(|&step| step == steps[0]))?;
        let step = space.wrapped(&Linear::constant(*steps.first()?), self.width(phi.into())?, true).constant;
        Some((self.one_of(space, &first.iter().map(|entry| entry.0).collect::<Vec<_>>(), base)?, step))
    }

    /// The phi of `header` that `value` is a constant away from, and that constant.
    fn distance(&mut self, space: &mut Space, mut value: Value, header: Block) -> Option<(Inst, i128)> {
        let (mut total, width) = (0, Some(self.width(value)?));
        for _ in 0..LONGEST_CHAIN {
            let inst = value.as_inst()?;
            let (next, added) = match (self.body[inst].op, self.body.operands(inst)) {
                (Op::Phi, _) => return (self.body.block_of(inst) == header).then_some((inst, total)),
                (Op::Binary(BinaryOp::Add), &[left, right]) => {
                    let (next, other) = if self.leads_to_phi(left, header) { (left, right) } else { (right, left) };
                    (next, self.form(space, other, None)?)
                }
                (Op::Binary(BinaryOp::Sub), &[left, right]) => (left, self.form(space, right, None)? * -1),
                (Op::Gep(_), &[pointer, ..]) => (pointer, self.gep_distance(space, inst)?),
                (Op::Cast(CastOp::Bitcast), &[source]) => (source, Linear::default()),
                // Adding in a wider type and cutting back, as `int i; i += (size_t) n` does, gives the same sum.
                (Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt), &[source]) if self.width(source) >= width => {
                    (source, Linear::default())
                }
                _ => return None,
            };
            (value, total) = (next, total + added.as_constant()?);
        }
        None
    }

    fn leads_to_phi(&self, value: Value, header: Block) -> bool {
        let first_operand =
            |&inst: &Inst| self.body.operands(inst).first().filter(|_| !self.body[inst].op.is_phi())?.as_inst();
        let mut chain = std::iter::successors(value.as_inst(), first_operand).take(LONGEST_CHAIN);
        chain.any(|inst| self.body[inst].op.is_phi() && self.body.block_of(inst) == header)
    }

    /// How many times the loop has gone back to `header`.
    fn counter(&mut self, space: &mut Space, header: Block) -> Option<Linear> {
        if let Some(known) = self.counters.get(&header) {
            return known.clone();
        }
        self.counters.insert(header, None);
        let mut comparisons = Vec::new();
        if let [latch] = self.latches(header).collect::<Vec<_>>()[..] {
            comparisons = self.guards(latch, Some(header)).0;
            self.edge_guards(latch, header, &mut comparisons);
        }
        let both_ways = comparisons
            .into_iter()
            .flat_map(|(predicate, left, right)| [(predicate, left, right), (predicate.swapped(), right, left)]);
        let limits: Vec<(Linear, i128)> =
            both_ways.filter_map(|comparison| self.limit(space, header, comparison)).collect();
        let most =
            limits.iter().map(|(room, step)| space.bounds(room).1.max(0) / step).fold(u64::MAX.into(), i128::min);
        let counter = space.fresh(Meaning::Counter, Varies::Freely, (0, most));
        for (room, step) in limits {
            if let Some(used) = scaled(space, counter.clone(), step).filter(|_| space.bounds(&room).0 >= 0) {
                space.constrain(&counter, room - &used);
            }
        }
        self.counters.insert(header, Some(counter.clone()));
        Some(counter)
    }

    /// From a comparison that must hold to go round again: a `room` and a `step` such that the counter times the
    /// step is at most the room, or else 0.
    fn limit(
        &mut self,
        space: &mut Space,
        header: Block,
        (predicate, moving, fixed): Comparison,
    ) -> Option<(Linear, i128)> {
        let (phi, ahead) = self.distance(space, moving, header)?;
        let (width, signed) = (self.width(moving)?, predicate.is_signed());
        let (start, step) =
            self.induction(space, phi, None).filter(|found| found.1 != 0 && self.width(phi.into()) == Some(width))?;
        let is_outside =
            fixed.as_inst().is_none_or(|inst| !self.known.dominators.dominates(header, self.body.block_of(inst)));
        let end = self.number(space, fixed, signed).filter(|end| is_outside || space.varies(end) != Varies::Freely)?;
        let gap = (end.clone() - &space.wrapped(&(start + ahead), width, signed)) * step.signum();
        if predicate == IntPredicate::Ne {
            let gap = space.wrapped(&gap, width, false);
            return (gap.divisor() % step == 0).then_some((gap, step.abs()));
        }
        // The last value that passes must leave room for one more step, or the loop may wrap round.
        let slack = i128::from(predicate.accepts(std::cmp::Ordering::Equal));
        let lowest = if signed { -(1 << (width - 1)) } else { 0 };
        let (least, most) = space.bounds(&(end + step + (slack - 1) * step.signum()));
        let runs_towards_end = predicate.accepts(0.cmp(&step)) && least >= lowest && most < lowest + (1 << width);
        runs_towards_end.then(|| (gap + step.abs() + slack - 1, step.abs()))
    }
}
