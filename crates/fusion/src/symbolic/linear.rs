//! Sums of a constant and multiples of variables.

use std::ops::{Add, Mul, Sub};

use smallvec::SmallVec;

/// An unknown integer from 0 to some maximum, which its [`Space`](super::Space) knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub(super) u32);

/// `constant + Σ coefficient × variable`. Its makers keep it far from the limits of `i128`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub(crate) constant: i128,
    /// In the order of the variables, and none with the coefficient 0.
    pub(crate) terms: SmallVec<[(Var, i128); 4]>,
}

pub(crate) fn gcd(left: i128, right: i128) -> i128 {
    let (mut left, mut right) = (left.abs(), right.abs());
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

impl Linear {
    pub(crate) fn constant(constant: impl Into<i128>) -> Self {
        Self { constant: constant.into(), terms: SmallVec::new() }
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The greatest number that divides every coefficient; 0 if there is none.
    pub(crate) fn stride(&self) -> i128 {
        self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1))
    }

    /// The greatest number that divides every value.
    pub(super) fn divisor(&self) -> i128 {
        gcd(self.stride(), self.constant)
    }

    /// Divides by a number that divides every coefficient, rounding down.
    pub(super) fn divided(&self, divisor: i128) -> Self {
        let terms = self.terms.iter().map(|&(var, coefficient)| (var, coefficient / divisor)).collect();
        Self { constant: self.constant.div_euclid(divisor), terms }
    }

    /// The terms that `keep` accepts, without the constant.
    pub(crate) fn part(&self, keep: impl Fn(Var, i128) -> bool) -> Self {
        Self { constant: 0, terms: self.terms.iter().copied().filter(|term| keep(term.0, term.1)).collect() }
    }

    /// The position of `digits` in a block of these sizes, the first varying fastest.
    pub(crate) fn position(digits: &[Self; 3], sizes: [u64; 3]) -> Self {
        digits[0].clone() + &((digits[1].clone() + &(digits[2].clone() * sizes[1].into())) * sizes[0].into())
    }
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Self { constant: 0, terms: SmallVec::from_slice(&[(var, 1)]) }
    }
}

impl Add<&Linear> for Linear {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        for &(var, coefficient) in &other.terms {
            match self.terms.binary_search_by_key(&var, |term| term.0) {
                Ok(at) if self.terms[at].1 == -coefficient => drop(self.terms.remove(at)),
                Ok(at) => self.terms[at].1 += coefficient,
                Err(at) => self.terms.insert(at, (var, coefficient)),
            }
        }
        self + other.constant
    }
}

impl Add<i128> for Linear {
    type Output = Self;

    fn add(self, constant: i128) -> Self {
        Self { constant: self.constant + constant, ..self }
    }
}

impl Sub<&Linear> for Linear {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self + &(other.clone() * -1)
    }
}

impl Sub<i128> for Linear {
    type Output = Self;

    fn sub(self, constant: i128) -> Self {
        Self { constant: self.constant - constant, ..self }
    }
}

impl Mul<i128> for Linear {
    type Output = Self;

    fn mul(mut self, factor: i128) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self.terms.retain(|term| term.1 != 0);
        Self { constant: self.constant * factor, ..self }
    }
}
