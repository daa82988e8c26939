//! Simplifying a formula for the points of a context, outside which it may change.

use crate::formula::{AffineExpr, Formula, IntegerSet, Operation};
use crate::interval::Interval;
use crate::solver::Solver;

impl AffineExpr {
    /// An expression that is equal to this one within `context`, without the operations that the context decides.
    ///
    /// Where `l + 128*k < 500`, the remainder `(l + 128*k) % 500` is `l + 128*k`.
    #[must_use]
    pub fn gist(&self, context: &IntegerSet, solver: &Solver) -> Self {
        if *context == IntegerSet::UNIVERSE {
            return self.clone();
        }
        let gist = |expr: &Self| expr.gist(context, solver);
        let choose =
            |set: IntegerSet, within: Self, outside: Self| Self::select(&set.gist(context, solver), &within, &outside);
        self.map_atoms(|atom| {
            Some(match atom.as_operation()? {
                Operation::Div(number, divisor) => gist(number).div_mod_within(*divisor, context, solver).0,
                Operation::Mod(number, divisor) => gist(number).div_mod_within(*divisor, context, solver).1,
                Operation::Min(left, right) => {
                    let (left, right) = (gist(left), gist(right));
                    choose(IntegerSet::at_most(&left, &right), left, right)
                }
                Operation::Max(left, right) => {
                    let (left, right) = (gist(left), gist(right));
                    choose(IntegerSet::at_most(&right, &left), left, right)
                }
                Operation::If(set, within, outside) => choose(set.clone(), gist(within), gist(outside)),
            })
        })
    }

    fn div_mod_within(&self, divisor: i128, context: &IntegerSet, solver: &Solver) -> (Self, Self) {
        // A guard mostly cuts off a little padding, or the negative numbers that would wrap around.
        let quotients = self.bounds().floor_div(divisor);
        let likely = if quotients.count() <= 3 { quotients.least..=quotients.most } else { 0..=0 };
        for quotient in likely {
            let remainder = self - quotient * divisor;
            if solver.implies(context, &IntegerSet::in_range(&remainder, divisor)) {
                return (Self::constant(quotient), remainder);
            }
        }
        self.div_mod(divisor)
    }
}

impl IntegerSet {
    /// A set with the same points within `context`, without the comparisons that the context decides.
    #[must_use]
    pub fn gist(&self, context: &Self, solver: &Solver) -> Self {
        if *context == Self::UNIVERSE {
            return self.clone();
        } else if context.plainly_implies(self) {
            return Self::UNIVERSE;
        }
        let comparison = match self.formula() {
            Formula::NonNegative(expr) => Self::non_negative(expr.gist(context, solver)),
            Formula::Zero(expr) => Self::zero(expr.gist(context, solver)),
            Formula::All(sets) => return Self::all(sets.iter().map(|set| set.gist(context, solver))),
            Formula::Any(sets) => return Self::any(sets.iter().map(|set| set.gist(context, solver))),
        };
        if solver.implies(context, &comparison) {
            Self::UNIVERSE
        } else if solver.is_empty(&(context & &comparison)) {
            Self::EMPTY
        } else {
            comparison
        }
    }
}

/// Each doubles the work of finding a bound.
const MOST_CASE_SPLITS: u32 = 2;

impl AffineExpr {
    /// An interval that holds its values within `context`. It uses the conjuncts that cancel some of its terms.
    pub fn bounds_within(&self, context: &IntegerSet) -> Interval {
        Interval::new(-(-self).most_by_cases(context, MOST_CASE_SPLITS), self.most_by_cases(context, MOST_CASE_SPLITS))
    }

    /// Takes a choice case by case, since its condition may bound the other terms: `i + (i < 31 ? 1 : 0)` is below 32.
    fn most_by_cases(&self, context: &IntegerSet, splits: u32) -> i128 {
        let choice = self.terms().iter().filter(|_| splits > 0 && self.terms().len() > 1).find_map(|term| {
            match term.atom.as_operation()? {
                Operation::If(set, within, outside) => Some((term, [(set.clone(), within), (!set.clone(), outside)])),
                _ => None,
            }
        });
        let Some((term, cases)) = choice else { return self.most_within(context) };
        let rest = self.part(|other| other.atom != term.atom) + self.offset();
        let [first, second] =
            cases.map(|(set, value)| (&rest + value * term.coefficient).most_by_cases(&(context & &set), splits - 1));
        first.max(second).min(self.most_within(context))
    }

    fn most_within(&self, context: &IntegerSet) -> i128 {
        // Adding a multiple of what is not negative can only make the sum greater.
        let (mut greater, mut most) = (self.clone(), i128::MAX);
        for conjunct in context.conjuncts() {
            let (slack, is_zero) = match conjunct.formula() {
                Formula::NonNegative(slack) => (slack, false),
                Formula::Zero(slack) => (slack, true),
                _ => continue,
            };
            // From `l + 8*k < 8`, `k` is at most 7 / 8.
            if let [own] = self.terms()
                && let Some(term) = slack
                    .terms()
                    .iter()
                    .find(|term| term.atom == own.atom && term.coefficient.signum() != own.coefficient.signum())
            {
                let rest = slack - slack.part(|other| other.atom == term.atom);
                let steps = rest.bounds().most.div_euclid(term.coefficient.abs());
                most = most.min(steps.saturating_mul(own.coefficient.abs()).saturating_add(self.offset()));
            }
            let term = &slack.terms()[0];
            let factor = -greater.part(|own| own.atom == term.atom).terms().first().map_or(0, |own| own.coefficient)
                / term.coefficient;
            let is_small =
                factor.unsigned_abs().checked_mul(slack.bounds().magnitude()).is_some_and(|size| size < 1 << 110);
            if is_small && (factor > 0 || (is_zero && factor < 0)) {
                let candidate = &greater + slack * factor;
                if candidate.bounds().most < greater.bounds().most {
                    greater = candidate;
                }
            }
        }
        most.min(greater.bounds().most)
    }
}
