//! Formulas as text, in C's notation. `/` rounds down and `%` is never negative.

use std::fmt;

use super::{AffineExpr, Atom, AtomKind, Formula, IntegerSet, Operation, Var};

/// A formula with a way to name its variables, for `Display`.
pub struct Named<'a, T> {
    formula: &'a T,
    name: &'a dyn Fn(Var) -> String,
}

impl<T: fmt::Debug> fmt::Debug for Named<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.formula.fmt(f)
    }
}

impl AffineExpr {
    /// Prints with these names for the variables.
    pub fn named<'a>(&'a self, name: &'a dyn Fn(Var) -> String) -> Named<'a, Self> {
        Named { formula: self, name }
    }
}

impl IntegerSet {
    /// Prints with these names for the variables.
    pub fn named<'a>(&'a self, name: &'a dyn Fn(Var) -> String) -> Named<'a, Self> {
        Named { formula: self, name }
    }
}

impl fmt::Display for Named<'_, Atom> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        let operand = |expr: &AffineExpr| match expr.as_atom() {
            Some(_) => expr.named(name).to_string(),
            None => format!("({})", expr.named(name)),
        };
        match &self.formula.0 {
            AtomKind::Var(var) => f.write_str(&name(*var)),
            AtomKind::Operation(node) => match &node.operation {
                Operation::Div(number, divisor) => write!(f, "({} / {divisor})", operand(number)),
                Operation::Mod(number, divisor) => write!(f, "({} % {divisor})", operand(number)),
                Operation::Min(left, right) => write!(f, "min({}, {})", left.named(name), right.named(name)),
                Operation::Max(left, right) => write!(f, "max({}, {})", left.named(name), right.named(name)),
                Operation::If(set, within, outside) => {
                    write!(f, "({} ? {} : {})", set.named(name), within.named(name), outside.named(name))
                }
            },
        }
    }
}

impl fmt::Display for Named<'_, AffineExpr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AffineExpr { terms, constant } = self.formula;
        for (position, term) in terms.iter().enumerate() {
            f.write_str(match (position, term.coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            if term.coefficient.abs() != 1 {
                write!(f, "{}*", term.coefficient.abs())?;
            }
            write!(f, "{}", Named { formula: &term.atom, name: self.name })?;
        }
        match constant {
            _ if terms.is_empty() => write!(f, "{constant}"),
            0 => Ok(()),
            1.. => write!(f, " + {constant}"),
            _ => write!(f, " - {}", -constant),
        }
    }
}

impl fmt::Display for Named<'_, IntegerSet> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        let joined = |sets: &[IntegerSet], operator| {
            sets.iter().map(|set| set.named(name).to_string()).collect::<Vec<_>>().join(operator)
        };
        // The terms that are added, and what the rest would be on the other side.
        let sides = |expr: &AffineExpr| {
            let added = expr.part(|term| term.coefficient > 0);
            let rest = added.plus_multiple(-1, expr);
            (added, rest)
        };
        match &self.formula.0 {
            Formula::NonNegative(expr) if expr.terms.iter().all(|term| term.coefficient < 0) => {
                write!(f, "{} < {}", (-expr + expr.constant).named(name), expr.constant + 1)
            }
            Formula::NonNegative(expr) => write!(f, "{} >= {}", sides(expr).0.named(name), sides(expr).1.named(name)),
            Formula::Zero(expr) => write!(f, "{} == {}", sides(expr).0.named(name), sides(expr).1.named(name)),
            Formula::All(sets) if sets.is_empty() => f.write_str("true"),
            Formula::Any(sets) if sets.is_empty() => f.write_str("false"),
            Formula::All(sets) => f.write_str(&joined(sets, " && ")),
            Formula::Any(sets) => write!(f, "({})", joined(sets, " || ")),
        }
    }
}

fn by_id(var: Var) -> String {
    format!("v{}", var.id)
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.named(&by_id).fmt(f)
    }
}

impl fmt::Display for IntegerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.named(&by_id).fmt(f)
    }
}
