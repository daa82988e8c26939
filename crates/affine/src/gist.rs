//! Simplifying a formula for the points of a context, outside which it may change.

use crate::formula::{AffineExpr, Formula, IntegerSet, Operation};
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
