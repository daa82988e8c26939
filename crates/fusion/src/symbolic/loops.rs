//! Phis. One that goes up by a constant in a loop is a linear function of the loop's counter.

use sinter_ir::{BinaryOp, Block, CastOp, Inst, IntPredicate, Op, Param, Value};

use super::branches::{Comparison, is_near};
use super::eval::{Evaluator, scaled};
use super::linear::Linear;
use super::space::{Meaning, Space, Varies};

/// How many additions may lie between a phi and its next value.
const LONGEST_CHAIN: usize = 8;

/// Says that the low `bits` of a value are those of a phi plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Distance {
    phi: Inst,
    added: i128,
    bits: u32,
}

impl Evaluator<'_> {
    pub(super) fn phi(&mut self, space: &mut Space, phi: Inst, base: Option<Param>) -> Option<Linear> {
        let block = self.body.block_of(phi);
        if self.latches(block).next().is_some() {
            let ((start, step), width) = (self.induction(space, phi, base)?, self.width(phi.into())?);
            let counter = self.counter(space, block)?;
            let high_bits = space.fresh(Meaning::Unknown, Varies::Freely, (0, (1 << (width - step.bits)) - 1));
            return Some(start + &scaled(space, counter, step.added)? + &(high_bits * (1 << step.bits)));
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

    /// The first value of a phi at a loop's header, and what each round adds.
    fn induction(&mut self, space: &mut Space, phi: Inst, base: Option<Param>) -> Option<(Linear, Distance)> {
        let (header, known) = (self.body.block_of(phi), self.known);
        let entries = self.body.entries(phi).filter(|entry| known.cfg.is_reachable(entry.1));
        let (again, first): (Vec<_>, Vec<_>) = entries.partition(|entry| known.dominators.dominates(header, entry.1));
        let steps =
            again.iter().map(|entry| self.distance(space, entry.0, header)).collect::<Option<Vec<Distance>>>()?;
        let step = *steps.first().filter(|&first| first.phi == phi && steps.iter().all(|step| step == first))?;
        Some((self.one_of(space, &first.iter().map(|entry| entry.0).collect::<Vec<_>>(), base)?, step))
    }

    /// How far `value` is from a phi of `header`. A narrow counter is often kept, or added to, in a wider type.
    fn distance(&mut self, space: &mut Space, mut value: Value, header: Block) -> Option<Distance> {
        let (mut total, mut bits) = (0, u32::MAX);
        for _ in 0..LONGEST_CHAIN {
            let inst = value.as_inst()?;
            bits = bits.min(self.width(value)?);
            let (next, added) = match (self.body[inst].op, self.body.operands(inst)) {
                (Op::Phi, _) => {
                    let added = space.wrapped(&Linear::constant(total), bits, true).constant;
                    return (self.body.block_of(inst) == header).then_some(Distance { phi: inst, added, bits });
                }
                (Op::Binary(BinaryOp::Add), &[left, right]) => {
                    let (next, other) = if self.leads_to_phi(left, header) { (left, right) } else { (right, left) };
                    (next, self.form(space, other, None)?)
                }
                (Op::Binary(BinaryOp::Sub), &[left, right]) => (left, self.form(space, right, None)? * -1),
                (Op::Gep(_), &[pointer, ..]) => (pointer, self.gep_distance(space, inst)?),
                (Op::Cast(CastOp::Bitcast | CastOp::Trunc | CastOp::SExt | CastOp::ZExt), &[source]) => {
                    (source, Linear::default())
                }
                _ => {
                    let (source, kept) = self.low_bits_of(inst)?;
                    bits = bits.min(kept);
                    (source, Linear::default())
                }
            };
            (value, total) = (next, total + added.as_constant()?);
        }
        None
    }

    /// The value whose low bits `inst` extends by a mask or by two shifts, and how many it keeps.
    fn low_bits_of(&self, inst: Inst) -> Option<(Value, u32)> {
        let &[source, amount] = self.body.operands(inst) else { return None };
        let number = self.module.as_u64(amount)?;
        let (source, kept) = match self.body[inst].op {
            Op::Binary(BinaryOp::And) => (source, number.trailing_ones()),
            Op::Binary(BinaryOp::AShr | BinaryOp::LShr) => {
                let is_undone = |&shift: &Inst| {
                    self.body[shift].op == Op::Binary(BinaryOp::Shl) && self.body.operand(shift, 1) == amount
                };
                (
                    self.body.operand(source.as_inst().filter(is_undone)?, 0),
                    self.width(source)?.checked_sub(number.try_into().ok()?)?,
                )
            }
            _ => return None,
        };
        (kept > 0).then_some((source, kept))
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
        let (width, signed, base) = (self.width(moving)?, predicate.is_signed(), self.base_of(moving));
        let ahead = self.distance(space, moving, header).filter(|ahead| ahead.bits == width)?;
        let (start, step) =
            self.induction(space, ahead.phi, base).filter(|found| found.1.added != 0 && found.1.bits >= width)?;
        let (step, ahead) = (step.added, ahead.added);
        let is_outside =
            fixed.as_inst().is_none_or(|inst| !self.known.dominators.dominates(header, self.body.block_of(inst)));
        let end = self
            .comparand(space, fixed, base, signed)
            .filter(|end| is_outside || space.varies(end) != Varies::Freely)?;
        let first = space.wrapped(&(start + ahead), width, signed);
        let gap = (end.clone() - &first) * step.signum();
        if base.is_some() && !is_near(space, &first) {
            return None;
        }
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
