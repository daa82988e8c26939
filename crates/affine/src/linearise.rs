//! Finding that divisions and remainders cancel, where no rule of simplification sees it.
//!
//! A map and its inverse leave such sums behind: with `l < 128`, the address
//! `64*((8*g + l / 16) % 125) + 4*(l % 16) + 8000*((l + 128*g) / 2000)` is `4*l + 512*g`. The plain form is guessed from
//! the values at a few points, and then proved.

use crate::{AffineExpr, IntegerSet, Solver, Var};

/// The guess is tried at these fractions of each variable's extent before the solver is asked.
const SIXTEENTHS: [i128; 3] = [16, 11, 5];
/// No value at a point of larger variables is computed, since it might overflow.
const LARGEST_EXTENT: i128 = 1 << 40;

impl AffineExpr {
    /// A sum of multiples of variables that is the same within `context`, if one is found, or else this expression.
    #[must_use]
    pub fn linearised(&self, context: &IntegerSet, solver: &Solver) -> Self {
        let mut is_large = |var: Var| var.extent() > LARGEST_EXTENT;
        let is_linear = self.terms().iter().all(|term| term.atom.as_var().is_some());
        if is_linear || self.mentions(&mut is_large) || context.mentions(&mut is_large) {
            return self.clone();
        }
        let mut vars = Vec::<Var>::new();
        self.mentions(&mut |var| {
            vars.extend((!vars.contains(&var)).then_some(var));
            false
        });
        let origin = self.evaluate(&|_| 0);
        let slope = |var: Var| self.evaluate(&|other| (other == var).into()) - origin;
        let guess = vars.into_iter().fold(Self::constant(origin), |sum, var| sum + Self::from(var) * slope(var));
        let agrees = |sixteenths: i128| {
            let point = |var: Var| (var.extent() - 1) * sixteenths / 16;
            !context.contains(&point) || self.evaluate(&point) == guess.evaluate(&point)
        };
        let is_same = SIXTEENTHS.into_iter().all(agrees) && solver.implies(context, &IntegerSet::zero(self - &guess));
        if is_same { guess } else { self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_and_its_inverse_cancel() {
        let [l, g] = [Var::new(0, 128), Var::new(1, 1000)].map(AffineExpr::from);
        let address =
            (&g * 8 + l.floor_div(16)).modulo(125) * 64 + l.modulo(16) * 4 + (&l + &g * 128).floor_div(2000) * 8000;
        assert_eq!(address.linearised(&IntegerSet::UNIVERSE, &Solver::new(Solver::DEFAULT_BUDGET)), &l * 4 + &g * 512);
    }

    #[test]
    fn a_guess_that_fails_between_the_points_is_not_taken() {
        let x = AffineExpr::from(Var::new(0, 1000));
        let bump = AffineExpr::select(&IntegerSet::zero(&x - 77), &(&x + 1), &x);
        assert_eq!(bump.linearised(&IntegerSet::UNIVERSE, &Solver::new(Solver::DEFAULT_BUDGET)), bump);
    }
}
