//! Working out the [`Conditions`] of a block from the branches that lead to it.

use sinter_ir::{BinaryOp, Block, Const, IntPredicate, Op, Param, Type, Value};

use super::conditions::Conditions;
use super::eval::Evaluator;
use super::linear::Linear;
use super::space::Space;

/// Farther or further conditions than this are not looked at.
const MOST_CONDITIONS: usize = 24;

/// Whether addresses this far from a buffer's start are in the order of their offsets: no address space ends so near.
pub(super) fn is_near(space: &Space, offset: &Linear) -> bool {
    let (least, most) = space.bounds(offset);
    least >= 0 && most < 1 << 48
}

/// `left predicate right`
pub(super) type Comparison = (IntPredicate, Value, Value);

impl Evaluator<'_> {
    pub(crate) fn conditions(&mut self, space: &mut Space, block: Block) -> Conditions {
        if let Some(known) = self.conditions.get(&block) {
            return known.clone();
        }
        let (comparisons, suffice) = self.guards(block, None);
        let mut conditions = self.rows(space, comparisons, suffice);
        if !self.known.cfg.is_reachable(block) {
            conditions.rows.push(Linear::constant(-1));
        }
        self.conditions.entry(block).or_insert(conditions).clone()
    }

    pub(super) fn is_dead_edge(&mut self, space: &mut Space, from: Block, to: Block) -> bool {
        let mut comparisons = Vec::new();
        self.edge_guards(from, to, &mut comparisons);
        self.rows(space, comparisons, false).never_hold(space) || self.conditions(space, from).never_hold(space)
    }

    fn rows(&mut self, space: &mut Space, comparisons: Vec<Comparison>, suffice: bool) -> Conditions {
        let mut conditions = Conditions { rows: Vec::new(), suffice };
        for (predicate, left, right) in comparisons {
            match self.comparison(space, predicate, left, right) {
                Some(rows) => conditions.rows.extend(rows.into_iter().filter(|row| space.bounds(row).0 < 0)),
                None => conditions.suffice = false,
            }
        }
        conditions
    }

    /// The comparisons that hold in `block` because of branches since `start`, and whether they alone lead there.
    pub(super) fn guards(&self, mut block: Block, start: Option<Block>) -> (Vec<Comparison>, bool) {
        let (mut comparisons, mut suffice) = (Vec::new(), true);
        for _ in 0..16 * MOST_CONDITIONS {
            let Some(above) = self.known.dominators.idom(block).filter(|_| Some(block) != start) else {
                return (comparisons, suffice);
            };
            if !self.known.post_dominators.post_dominates(block, above) {
                suffice &= self.known.dominators.dominates_edge((above, block), block)
                    && self.edge_guards(above, block, &mut comparisons);
            }
            block = above;
        }
        (comparisons, false)
    }

    /// Adds what holds when `from` goes to `to`, and returns whether that is all that it takes.
    pub(super) fn edge_guards(&self, from: Block, to: Block, comparisons: &mut Vec<Comparison>) -> bool {
        let Some(branch) = self.body.terminator(from) else { return false };
        match (self.body[branch].op, self.body.operands(branch)) {
            (Op::Br, _) => true,
            (Op::CondBr, &[condition, yes, no]) => yes == no || self.split(condition, yes == to.into(), comparisons),
            (Op::Switch, &[value, default, ..]) => {
                let (here, others): (Vec<_>, Vec<_>) = self.body.entries(branch).partition(|case| case.1 == to);
                match (default == to.into(), &here[..]) {
                    (false, [only]) => comparisons.push((IntPredicate::Eq, value, only.0)),
                    (true, _) if others.len() <= MOST_CONDITIONS => {
                        comparisons.extend(others.iter().map(|case| (IntPredicate::Ne, value, case.0)))
                    }
                    _ => return false,
                }
                true
            }
            _ => false,
        }
    }

    /// Takes a condition with a known outcome apart into comparisons that all hold.
    fn split(&self, condition: Value, outcome: bool, comparisons: &mut Vec<Comparison>) -> bool {
        let (always, never) = (Value::from(Const::TRUE), Value::from(Const::FALSE));
        let mut pending = vec![(condition, outcome)];
        for _ in 0..4 * MOST_CONDITIONS {
            let Some((condition, outcome)) = pending.pop().filter(|_| comparisons.len() < MOST_CONDITIONS) else {
                break;
            };
            let inst = condition.as_inst().filter(|&inst| self.body[inst].ty == Type::I1);
            match (inst.map(|inst| (self.body[inst].op, self.body.operands(inst))), outcome) {
                (Some((Op::ICmp(predicate), &[left, right])), _) => {
                    comparisons.push((if outcome { predicate } else { predicate.inverse() }, left, right))
                }
                (Some((Op::Binary(BinaryOp::And), &[left, right])), true)
                | (Some((Op::Binary(BinaryOp::Or), &[left, right])), false) => {
                    pending.extend([(left, outcome), (right, outcome)]);
                }
                (Some((Op::Select, &[left, right, other])), true) if other == never => {
                    pending.extend([(left, true), (right, true)])
                }
                (Some((Op::Select, &[left, other, right])), false) if other == always => {
                    pending.extend([(left, false), (right, false)])
                }
                (Some((Op::Binary(BinaryOp::Xor), &[inner, other])), _) if other == always => {
                    pending.push((inner, !outcome))
                }
                (Some((Op::Freeze, &[inner])), _) => pending.push((inner, outcome)),
                _ => comparisons.push((IntPredicate::Eq, condition, Const::from(outcome).into())),
            }
            if pending.is_empty() {
                return true;
            }
        }
        false
    }

    /// The parameter that a pointer seems to come from. Asking for its form settles whether it does.
    pub(super) fn base_of(&self, pointer: Value) -> Option<Param> {
        let (mut pending, mut seen) = (vec![pointer], Vec::new());
        while let Some(value) = pending.pop().filter(|_| seen.len() < 16) {
            if self.module.is_pointer(self.module.type_of(self.body, value)) && !seen.contains(&value) {
                seen.push(value);
                let Some(inst) = value.as_inst() else { return value.as_param() };
                pending.extend(self.body.operands(inst).iter().take(4));
            }
        }
        None
    }

    /// What a comparison sees: an integer's value, or with `base`, a pointer's distance from there.
    pub(super) fn comparand(
        &mut self,
        space: &mut Space,
        value: Value,
        base: Option<Param>,
        signed: bool,
    ) -> Option<Linear> {
        match base {
            None => self.number(space, value, signed),
            Some(base) => self
                .offset(space, value, base, None)
                .filter(|offset| self.width(value) == Some(64) && is_near(space, offset)),
        }
    }

    /// 1 if the comparison holds and 0 if not, where one inequality decides it.
    pub(super) fn truth(&mut self, space: &mut Space, (predicate, left, right): Comparison) -> Option<Linear> {
        [(predicate, false), (predicate.inverse(), true)].into_iter().find_map(|(predicate, is_inverted)| {
            let mut rows = self.comparison(space, predicate, left, right)?;
            rows.retain(|row| space.bounds(row).0 < 0);
            let truth = match &rows[..] {
                [] => Linear::constant(1),
                [row] => {
                    let reach = space.bounds(row).0.abs().max(space.bounds(row).1 + 1);
                    space.divide(&(row.clone() + reach), reach).0
                }
                _ => return None,
            };
            Some(if is_inverted { Linear::constant(1) - &truth } else { truth })
        })
    }

    /// Forms that are all not negative exactly when the comparison holds, if there are such.
    pub(super) fn comparison(
        &mut self,
        space: &mut Space,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<Vec<Linear>> {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let signed = predicate.is_signed() || (matches!(predicate, Eq | Ne) && self.width(left)? > 1);
        let base = self.base_of(left);
        let excess = self.comparand(space, left, base, signed)? - &self.comparand(space, right, base, signed)?;
        let (least, most) = space.bounds(&excess);
        Some(match predicate {
            Eq => vec![excess.clone(), excess * -1],
            Uge | Sge => vec![excess],
            Ule | Sle => vec![excess * -1],
            Ugt | Sgt => vec![excess - 1],
            Ult | Slt => vec![excess * -1 - 1],
            Ne if least >= 0 => vec![excess - 1],
            Ne if most <= 0 => vec![excess * -1 - 1],
            Ne => return None,
        })
    }
}
