//! Taking an expression apart into digits, and putting digits back together.

use super::{AffineExpr, Operation, Term};
use crate::interval::{Interval, gcd};

impl AffineExpr {
    /// The quotient by a positive number, rounded down.
    #[must_use]
    pub fn floor_div(&self, divisor: i128) -> Self {
        self.div_mod(divisor).0
    }

    /// The remainder by a positive number, which is never negative.
    #[must_use]
    pub fn modulo(&self, divisor: i128) -> Self {
        self.div_mod(divisor).1
    }

    /// [`floor_div`](Self::floor_div) and [`modulo`](Self::modulo).
    ///
    /// An operation is made only of what the terms leave open. With `l < 64`, dividing `4*l + 256*g + 1` by 32 first
    /// takes out `8*g`, which is whole. Of `4*l + 1`, the 1 is too small to carry past a multiple of 4, so what is left
    /// is `l / 8`, and the remainder is `4*(l % 8) + 1`.
    pub fn div_mod(&self, divisor: i128) -> (Self, Self) {
        assert!(divisor > 0, "a divisor is positive");
        let quotients = self.bounds().floor_div(divisor);
        if quotients.count() == 1 {
            return (Self::constant(quotients.least), self - quotients.least * divisor);
        }
        let (whole, rest) = self.split_multiples(divisor);
        if whole != Self::default() {
            let (quotient, remainder) = rest.div_mod(divisor);
            return (quotient + whole, remainder);
        }
        for unit in self.common_factors(divisor) {
            let (units, small) = self.split_multiples(unit);
            let carries = small.bounds().floor_div(unit);
            if carries.count() == 1 {
                let (quotient, remainder) = (units + carries.least).div_mod(divisor / unit);
                return (quotient, remainder * unit + (small - carries.least * unit));
            }
        }
        let atomic = |operation, bounds| Self::of_operation(operation, bounds);
        let remainder = || atomic(Operation::Mod(self.clone(), divisor), Interval::new(0, divisor - 1));
        // Each digit of a number gets one spelling, whichever way it was reached.
        match self.as_atom().and_then(|atom| atom.as_operation()) {
            Some(Operation::Mod(inner, modulus)) if modulus % divisor == 0 => {
                let (quotient, remainder) = inner.div_mod(divisor);
                (quotient.modulo(modulus / divisor), remainder)
            }
            Some(Operation::Div(inner, first)) if first.checked_mul(divisor).is_some() => {
                (inner.floor_div(first * divisor), remainder())
            }
            _ => (atomic(Operation::Div(self.clone(), divisor), quotients), remainder()),
        }
    }

    /// `whole` and `rest` such that this is `unit * whole + rest`, with as much as possible in `whole`.
    fn split_multiples(&self, unit: i128) -> (Self, Self) {
        let mut whole = Self::constant(self.constant.div_euclid(unit));
        let mut rest = Self::constant(self.constant.rem_euclid(unit));
        for term in &self.terms {
            match term.coefficient % unit {
                0 => whole.terms.push(Term { atom: term.atom.clone(), coefficient: term.coefficient / unit }),
                _ => rest.terms.push(term.clone()),
            }
        }
        (whole, rest)
    }

    /// The factors above 1 that `divisor` shares with the largest coefficient, the two largest, and so on.
    fn common_factors(&self, divisor: i128) -> Vec<i128> {
        let mut factors: Vec<i128> = self.terms.iter().map(|term| term.coefficient.abs()).collect();
        factors.sort_unstable_by(|left, right| right.cmp(left));
        let mut shared = divisor;
        for factor in &mut factors {
            shared = gcd(shared, *factor);
            *factor = shared;
        }
        factors.dedup();
        factors.retain(|&factor| factor > 1);
        factors
    }

    /// Turns `x % d + d*(x / d)` back into `x`, and `x % d + d*(x / d % e)` into `x % (d*e)`.
    pub(super) fn recombined(mut self) -> Self {
        while let Some(simpler) = self.terms.iter().find_map(|term| self.recombined_at(term)) {
            self = simpler;
        }
        self
    }

    fn recombined_at(&self, low: &Term) -> Option<Self> {
        let Operation::Mod(number, divisor) = low.atom.as_operation()? else { return None };
        let scale = low.coefficient.checked_mul(*divisor)?;
        for high in self.terms.iter().filter(|term| term.coefficient == scale) {
            let (quotient, joined) = match high.atom.as_operation() {
                Some(Operation::Div(..)) => (high.atom.clone().into(), None),
                Some(Operation::Mod(quotient, modulus)) => (quotient.clone(), Some(modulus.checked_mul(*divisor)?)),
                _ => continue,
            };
            if number.floor_div(*divisor) == quotient {
                let number = joined.map_or_else(|| number.clone(), |modulus| number.modulo(modulus));
                let others = self.part(|term| term != low && term != high) + self.constant;
                let result = others.plus_multiple(low.coefficient, &number);
                // Insisting on progress is what makes the caller's loop end.
                return (result.weight() < self.weight()).then_some(result);
            }
        }
        None
    }

    /// The digits of this number in a mixed radix, the fastest first. The last is not reduced.
    pub fn delinearize(&self, extents: &[i128]) -> Vec<Self> {
        let mut rest = self.clone();
        let mut digits = Vec::with_capacity(extents.len());
        let last = extents.iter().rposition(|&extent| extent > 1).unwrap_or(0);
        for (position, &extent) in extents.iter().enumerate() {
            let (higher, digit) = if position == last { (Self::default(), rest) } else { rest.div_mod(extent) };
            digits.push(digit);
            rest = higher;
        }
        digits
    }

    /// The number with these digits, each with its extent, the fastest first.
    pub fn linearize(digits: impl IntoIterator<Item = (Self, i128), IntoIter: DoubleEndedIterator>) -> Self {
        digits.into_iter().rev().fold(Self::default(), |higher, (digit, extent)| higher * extent + digit)
    }
}
