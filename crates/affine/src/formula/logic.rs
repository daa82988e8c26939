//! Making sets: comparisons, intersections, unions and complements.

use std::ops::{BitAnd, BitOr, Not};

use super::{AffineExpr, Formula, IntegerSet, Operation, Term};

impl AffineExpr {
    /// Divides each coefficient by their common divisor, and rounds the constant down.
    fn reduced(mut self) -> Self {
        let stride = self.stride();
        if stride > 1 {
            self.terms.iter_mut().for_each(|term| term.coefficient /= stride);
            self.constant = self.constant.div_euclid(stride);
        }
        self
    }

    fn has_opposite_terms(&self, other: &Self) -> bool {
        let cancel = |(own, other): (&Term, &Term)| own.coefficient == -other.coefficient && own.atom == other.atom;
        self.terms.len() == other.terms.len() && self.terms.iter().zip(&other.terms).all(cancel)
    }
}

impl From<bool> for IntegerSet {
    fn from(holds: bool) -> Self {
        if holds { Self::UNIVERSE } else { Self::EMPTY }
    }
}

impl IntegerSet {
    /// Where `expr >= 0`.
    pub fn non_negative(expr: AffineExpr) -> Self {
        Self::for_both_operands(&expr).unwrap_or_else(|| Self::compare(expr))
    }

    /// Likewise, as one comparison whatever its atoms are.
    pub(crate) fn compare(expr: AffineExpr) -> Self {
        match expr.bounds() {
            bounds if bounds.least >= 0 => Self::UNIVERSE,
            bounds if bounds.most < 0 => Self::EMPTY,
            _ => Self(Formula::NonNegative(expr.reduced())),
        }
    }

    /// `x < min(a, b)` is `x < a` and `x < b`, which has no cases and shows each bound.
    fn for_both_operands(expr: &AffineExpr) -> Option<Self> {
        let mut extremes =
            expr.terms.iter().filter_map(|term| match (term.atom.as_operation()?, term.coefficient > 0) {
                (Operation::Min(left, right), true) | (Operation::Max(left, right), false) => {
                    Some((term, [left, right]))
                }
                _ => None,
            });
        // With more than one, the number of comparisons would multiply.
        let (term, operands) = extremes.next().filter(|_| extremes.next().is_none())?;
        let rest = expr.part(|other| other != term) + expr.constant;
        let [first, second] = operands.map(|operand| Self::non_negative(&rest + operand * term.coefficient));
        Some(first & second)
    }

    /// Where `expr == 0`.
    pub fn zero(expr: AffineExpr) -> Self {
        match expr.bounds() {
            bounds if bounds.least >= 0 => Self::non_negative(-expr),
            bounds if bounds.most <= 0 => Self::non_negative(expr),
            _ if expr.constant % expr.stride() != 0 => Self::EMPTY,
            _ if expr.terms[0].coefficient < 0 => Self(Formula::Zero(-expr.reduced())),
            _ => Self(Formula::Zero(expr.reduced())),
        }
    }

    /// Where `left == right`.
    pub fn equal(left: &AffineExpr, right: &AffineExpr) -> Self {
        Self::zero(left - right)
    }

    /// Where `left <= right`.
    pub fn at_most(left: &AffineExpr, right: &AffineExpr) -> Self {
        Self::non_negative(right - left)
    }

    /// Where `left < right`.
    pub fn less(left: &AffineExpr, right: &AffineExpr) -> Self {
        Self::non_negative(right - left - 1)
    }

    /// Where `0 <= expr < extent`.
    pub fn in_range(expr: &AffineExpr, extent: i128) -> Self {
        Self::non_negative(expr.clone()) & Self::non_negative(-expr + (extent - 1))
    }

    /// The intersection of `sets`.
    pub fn all(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for set in sets {
            let is_possible = match set.0 {
                Formula::All(parts) => parts.into_iter().all(|part| add_conjunct(&mut kept, part)),
                formula => add_conjunct(&mut kept, Self(formula)),
            };
            if !is_possible {
                return Self::EMPTY;
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self(Formula::All(kept)) }
    }

    /// The union of `sets`. What they all demand is stated once, outside the union.
    pub fn any(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut options: Vec<Self> = Vec::new();
        for set in sets {
            let parts = if let Formula::Any(parts) = set.0 { parts } else { vec![set] };
            for part in parts {
                if part == Self::UNIVERSE || options.iter().any(|known| known.completes(&part)) {
                    return Self::UNIVERSE;
                } else if !options.iter().any(|known| part.plainly_implies(known)) {
                    options.retain(|known| !known.plainly_implies(&part));
                    options.push(part);
                }
            }
        }
        let [first, _, ..] = &options[..] else { return options.pop().unwrap_or(Self::EMPTY) };
        let is_shared = |part: &&Self| options.iter().all(|option| option.conjuncts().contains(part));
        let shared = Self::all(first.conjuncts().iter().filter(is_shared).cloned());
        if shared == Self::UNIVERSE {
            return Self(Formula::Any(options));
        }
        let rest: Vec<Self> = options.iter().map(|option| option.without(&shared)).collect();
        shared & Self::any(rest)
    }

    /// This set without the conjuncts that `context` states as well.
    #[must_use]
    pub fn without(&self, context: &Self) -> Self {
        Self::all(self.conjuncts().iter().filter(|part| !context.plainly_implies(part)).cloned())
    }

    /// Whether each conjunct of `other` is one of this set's, or a looser bound on the same sum.
    pub fn plainly_implies(&self, other: &Self) -> bool {
        let follows = |wanted: &Self| {
            self.conjuncts().iter().any(|known| match (&known.0, &wanted.0) {
                (Formula::NonNegative(known), Formula::NonNegative(wanted)) => {
                    known.constant <= wanted.constant && known.terms == wanted.terms
                }
                _ => known == wanted,
            })
        };
        other.conjuncts().iter().all(follows)
    }

    /// Whether every point is plainly in one of the two.
    fn completes(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Formula::NonNegative(own), Formula::NonNegative(other))
            if own.has_opposite_terms(other) && own.constant + other.constant >= -1)
    }
}

/// Returns false if `new` plainly contradicts what is `kept`.
fn add_conjunct(kept: &mut Vec<IntegerSet>, new: IntegerSet) -> bool {
    for known in kept.iter_mut() {
        match (&mut known.0, &new.0) {
            (Formula::NonNegative(known), Formula::NonNegative(new)) if known.terms == new.terms => {
                known.constant = known.constant.min(new.constant);
                return true;
            }
            (Formula::NonNegative(known), Formula::NonNegative(new))
                if known.constant + new.constant < 0 && known.has_opposite_terms(new) =>
            {
                return false;
            }
            (known, new) if *known == *new => return true,
            _ => {}
        }
    }
    let is_possible = new != IntegerSet::EMPTY;
    kept.push(new);
    is_possible
}

impl BitAnd for IntegerSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitAnd for &IntegerSet {
    type Output = IntegerSet;

    fn bitand(self, other: Self) -> IntegerSet {
        self.clone() & other.clone()
    }
}

impl BitOr for IntegerSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}

impl Not for &IntegerSet {
    type Output = IntegerSet;

    fn not(self) -> IntegerSet {
        match &self.0 {
            Formula::NonNegative(expr) => IntegerSet::non_negative(-expr - 1),
            Formula::Zero(expr) => IntegerSet::non_negative(expr - 1) | IntegerSet::non_negative(-expr - 1),
            Formula::All(sets) => IntegerSet::any(sets.iter().map(|set| !set)),
            Formula::Any(sets) => IntegerSet::all(sets.iter().map(|set| !set)),
        }
    }
}

impl Not for IntegerSet {
    type Output = Self;

    fn not(self) -> Self {
        !&self
    }
}
