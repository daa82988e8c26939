//! Walking over the variables of a formula: finding them, replacing them, and giving them values.

use super::{AffineExpr, Atom, AtomKind, Formula, IntegerSet, Operation, Var};

/// What to put in place of a variable, if anything.
type Replacement<'a> = &'a dyn Fn(Var) -> Option<AffineExpr>;

impl Atom {
    /// Whether `test` accepts any variable in it.
    pub fn mentions(&self, test: &mut dyn FnMut(Var) -> bool) -> bool {
        let node = match &self.0 {
            AtomKind::Var(var) => return test(*var),
            AtomKind::Operation(node) => node,
        };
        match &node.operation {
            Operation::Div(operand, _) | Operation::Mod(operand, _) => operand.mentions(test),
            Operation::Min(left, right) | Operation::Max(left, right) => left.mentions(test) || right.mentions(test),
            Operation::If(set, within, outside) => {
                set.mentions(test) || within.mentions(test) || outside.mentions(test)
            }
        }
    }

    fn substitute(&self, replacement: Replacement<'_>) -> Option<AffineExpr> {
        let node = match &self.0 {
            AtomKind::Var(var) => return replacement(*var),
            AtomKind::Operation(node) => node,
        };
        let new = |expr: &AffineExpr| expr.substitute(replacement);
        self.mentions(&mut |var| replacement(var).is_some()).then(|| match &node.operation {
            Operation::Div(operand, divisor) => new(operand).floor_div(*divisor),
            Operation::Mod(operand, divisor) => new(operand).modulo(*divisor),
            Operation::Min(left, right) => new(left).minimum(&new(right)),
            Operation::Max(left, right) => new(left).maximum(&new(right)),
            Operation::If(set, within, outside) => {
                AffineExpr::select(&set.substitute(replacement), &new(within), &new(outside))
            }
        })
    }
}

impl AffineExpr {
    /// Whether `test` accepts any variable in it.
    pub fn mentions(&self, test: &mut dyn FnMut(Var) -> bool) -> bool {
        self.terms.iter().any(|term| term.atom.mentions(test))
    }

    /// Replaces variables, all at once.
    ///
    /// The result is right only where each replacement lies within the range of its variable, since the expression
    /// has been simplified for that range.
    #[must_use]
    pub fn substitute(&self, replacement: Replacement<'_>) -> Self {
        self.map_atoms(|atom| atom.substitute(replacement))
    }

    /// The same sum with each outermost atom replaced by what `map` gives, if anything.
    pub(crate) fn map_atoms(&self, mut map: impl FnMut(&Atom) -> Option<Self>) -> Self {
        let mut kept = Self::constant(self.constant);
        let mut replaced = Self::default();
        for term in &self.terms {
            match map(&term.atom) {
                Some(new) => replaced = replaced.plus_multiple(term.coefficient, &new),
                None => kept.terms.push(term.clone()),
            }
        }
        if replaced == Self::default() { kept } else { kept + replaced }
    }

    /// Its value at a point.
    pub fn evaluate(&self, point: &dyn Fn(Var) -> i128) -> i128 {
        let value = |atom: &Atom| match &atom.0 {
            AtomKind::Var(var) => point(*var),
            AtomKind::Operation(node) => match &node.operation {
                Operation::Div(operand, divisor) => operand.evaluate(point).div_euclid(*divisor),
                Operation::Mod(operand, divisor) => operand.evaluate(point).rem_euclid(*divisor),
                Operation::Min(left, right) => left.evaluate(point).min(right.evaluate(point)),
                Operation::Max(left, right) => left.evaluate(point).max(right.evaluate(point)),
                Operation::If(set, within, outside) => {
                    if set.contains(point) { within } else { outside }.evaluate(point)
                }
            },
        };
        self.constant + self.terms.iter().map(|term| term.coefficient * value(&term.atom)).sum::<i128>()
    }
}

impl IntegerSet {
    /// Whether `test` accepts any variable in it.
    pub fn mentions(&self, test: &mut dyn FnMut(Var) -> bool) -> bool {
        match &self.0 {
            Formula::NonNegative(expr) | Formula::Zero(expr) => expr.mentions(test),
            Formula::All(sets) | Formula::Any(sets) => sets.iter().any(|set| set.mentions(test)),
        }
    }

    /// As [`AffineExpr::substitute`].
    #[must_use]
    pub fn substitute(&self, replacement: Replacement<'_>) -> Self {
        match &self.0 {
            Formula::NonNegative(expr) => Self::non_negative(expr.substitute(replacement)),
            Formula::Zero(expr) => Self::zero(expr.substitute(replacement)),
            Formula::All(sets) => Self::all(sets.iter().map(|set| set.substitute(replacement))),
            Formula::Any(sets) => Self::any(sets.iter().map(|set| set.substitute(replacement))),
        }
    }

    /// Whether a point is in it.
    pub fn contains(&self, point: &dyn Fn(Var) -> i128) -> bool {
        match &self.0 {
            Formula::NonNegative(expr) => expr.evaluate(point) >= 0,
            Formula::Zero(expr) => expr.evaluate(point) == 0,
            Formula::All(sets) => sets.iter().all(|set| set.contains(point)),
            Formula::Any(sets) => sets.iter().any(|set| set.contains(point)),
        }
    }
}
