//! Guessing where an index takes a given value.

use std::collections::BTreeMap;

use crate::formula::{AffineExpr, Atom, Operation, Var};

/// An expression for each of some variables.
pub type Assignment = BTreeMap<Var, AffineExpr>;

/// An atom that is `number / unit`, or some remainder of that.
struct Digit<'a> {
    number: &'a AffineExpr,
    unit: i128,
}

fn as_digit(atom: &Atom) -> Option<Digit<'_>> {
    match atom.as_operation()? {
        Operation::Div(number, unit) => Some(Digit { number, unit: *unit }),
        Operation::Mod(number, _) => match number.as_atom().and_then(Atom::as_operation) {
            Some(Operation::Div(number, unit)) => Some(Digit { number, unit: *unit }),
            _ => Some(Digit { number, unit: 1 }),
        },
        _ => None,
    }
}

impl AffineExpr {
    /// Values for the variables that `is_unknown` accepts, at which this expression is `target` or a little less.
    ///
    /// The terms are read as the digits of a number in a mixed radix, the largest first: for `500*g + 128*k + l`,
    /// `g` is `target / 500` and `k` is `target % 500 / 128`. This is only a guess. It is right for the indices that
    /// kernels write to, and the caller finds out where it is by substituting.
    pub fn invert(&self, target: &Self, is_unknown: &dyn Fn(Var) -> bool) -> Assignment {
        let mut assignment = Assignment::new();
        self.invert_into(target, is_unknown, &mut assignment);
        assignment
    }

    fn invert_into(&self, target: &Self, is_unknown: &dyn Fn(Var) -> bool, assignment: &mut Assignment) {
        let open = self.part(|term| term.atom.mentions(&mut |var| is_unknown(var)));
        // An operation on a variable that is a term as well corrects the sum, and is no digit of it.
        let is_term = |var: Var| is_unknown(var) && open.coefficient(var) != 0;
        let digits = open.part(|term| {
            term.atom.as_var().is_some()
                || (as_digit(&term.atom).is_some() && !term.atom.mentions(&mut |var| is_term(var)))
        });
        let mut rest = target - (self - &open) - open.bounds().least;
        let mut terms: Vec<_> = digits.terms().iter().collect();
        terms.sort_by_key(|term| std::cmp::Reverse(term.coefficient.abs()));

        let mut numbers = BTreeMap::<&Self, Self>::new();
        for term in terms {
            let (steps, remainder) = rest.div_mod(term.coefficient.abs());
            let bounds = term.atom.bounds();
            let value = if term.coefficient > 0 { steps + bounds.least } else { -steps + bounds.most };
            rest = remainder;
            if let Some(var) = term.atom.as_var() {
                assignment.entry(var).or_insert(value);
            } else if let Some(Digit { number, unit }) = as_digit(&term.atom) {
                let sum = numbers.entry(number).or_default();
                *sum = &*sum + value * unit;
            }
        }
        for (number, value) in numbers {
            number.invert_into(&value, is_unknown, assignment);
        }
    }
}
