//! Sums, multiples, minima and choices of expressions.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::{AffineExpr, Formula, IntegerSet, Operation, Term};
use crate::interval::Interval;

const OVERFLOW: &str = "the numbers of an affine expression fit in 128 bits";

fn multiply_add(sum: i128, factor: i128, value: i128) -> i128 {
    // Checking a product of 128 bits is slow, and most terms are only added.
    let product = if factor == 1 || value == 0 { Some(value) } else { value.checked_mul(factor) };
    product.and_then(|product| sum.checked_add(product)).expect(OVERFLOW)
}

impl AffineExpr {
    /// `self + factor * other`, term by term.
    pub(super) fn plus_multiple(&self, factor: i128, other: &Self) -> Self {
        let mut terms = SmallVec::with_capacity(self.terms.len() + other.terms.len());
        let (mut ours, mut theirs) = (self.terms.iter().peekable(), other.terms.iter().peekable());
        loop {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(own), Some(other)) => own.atom.cmp(&other.atom),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            let (own, other) = (ours.next_if(|_| order.is_le()), theirs.next_if(|_| order.is_ge()));
            let [own_multiple, other_multiple] = [own, other].map(|term| term.map_or(0, |term| term.coefficient));
            let coefficient = multiply_add(own_multiple, factor, other_multiple);
            if let Some(term) = own.or(other).filter(|_| coefficient != 0) {
                terms.push(Term { atom: term.atom.clone(), coefficient });
            }
        }
        Self { terms, constant: multiply_add(self.constant, factor, other.constant) }
    }

    /// The lesser of the two.
    #[must_use]
    pub fn minimum(&self, other: &Self) -> Self {
        let (lead, own, theirs) = ((self - other).bounds(), self.bounds(), other.bounds());
        match (lead.most <= 0, lead.least >= 0) {
            (true, _) => self.clone(),
            (_, true) => other.clone(),
            _ => Self::of_operation(
                Operation::Min(self.max(other).clone(), self.min(other).clone()),
                Interval::new(own.least.min(theirs.least), own.most.min(theirs.most)),
            ),
        }
    }

    /// The greater of the two.
    #[must_use]
    pub fn maximum(&self, other: &Self) -> Self {
        let (lead, own, theirs) = ((self - other).bounds(), self.bounds(), other.bounds());
        match (lead.least >= 0, lead.most <= 0) {
            (true, _) => self.clone(),
            (_, true) => other.clone(),
            _ => Self::of_operation(
                Operation::Max(self.max(other).clone(), self.min(other).clone()),
                Interval::new(own.least.max(theirs.least), own.most.max(theirs.most)),
            ),
        }
    }

    /// `within` at the points of `set`, and `outside` at the others.
    pub fn select(set: &IntegerSet, within: &Self, outside: &Self) -> Self {
        if *set == IntegerSet::UNIVERSE || within == outside {
            return within.clone();
        } else if *set == IntegerSet::EMPTY {
            return outside.clone();
        }
        // Compilers spell a minimum as a comparison and a choice, and only the minimum has tight bounds.
        if let Formula::NonNegative(_) = set.formula() {
            let takes = |lead: Self| [0, 1].iter().any(|&tie| *set == IntegerSet::non_negative(&lead - tie));
            if takes(within - outside) {
                return within.maximum(outside);
            } else if takes(outside - within) {
                return within.minimum(outside);
            }
        }
        let shared = within.part(|term| outside.coefficient_of(&term.atom) == term.coefficient);
        let (within, outside) = (within - &shared, outside - &shared);
        let bounds = within.bounds().hull(outside.bounds());
        shared + Self::of_operation(Operation::If(set.clone(), within, outside), bounds)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &Self) -> Self {
        expr.clone()
    }
}

/// Implements an operator for every mix of values, references and numbers.
macro_rules! operator {
    ($name:ident, $method:ident, $sign:literal) => {
        operator!($name, $method, $sign, AffineExpr);
        operator!($name, $method, $sign, &AffineExpr);
    };
    ($name:ident, $method:ident, $sign:literal, $left:ty) => {
        impl $name<&AffineExpr> for $left {
            type Output = AffineExpr;

            fn $method(self, other: &AffineExpr) -> AffineExpr {
                self.plus_multiple($sign, other).recombined()
            }
        }

        impl $name<AffineExpr> for $left {
            type Output = AffineExpr;

            fn $method(self, other: AffineExpr) -> AffineExpr {
                self.plus_multiple($sign, &other).recombined()
            }
        }

        impl $name<i128> for $left {
            type Output = AffineExpr;

            fn $method(self, number: i128) -> AffineExpr {
                let sum: AffineExpr = self.into();
                AffineExpr { constant: multiply_add(sum.constant, $sign, number), ..sum }
            }
        }
    };
}

operator!(Add, add, 1);
operator!(Sub, sub, -1);

impl Mul<i128> for &AffineExpr {
    type Output = AffineExpr;

    fn mul(self, factor: i128) -> AffineExpr {
        AffineExpr::default().plus_multiple(factor, self)
    }
}

impl Mul<i128> for AffineExpr {
    type Output = Self;

    fn mul(self, factor: i128) -> Self {
        &self * factor
    }
}

impl Neg for &AffineExpr {
    type Output = AffineExpr;

    fn neg(self) -> AffineExpr {
        self * -1
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        &self * -1
    }
}

impl std::iter::Sum for AffineExpr {
    fn sum<I: Iterator<Item = Self>>(exprs: I) -> Self {
        exprs.fold(Self::default(), |sum, expr| sum.plus_multiple(1, &expr)).recombined()
    }
}
