//! Expressions and sets. They are declared together because each can hold the other.

mod arithmetic;
mod division;
mod logic;
mod print;
mod substitute;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

pub use self::print::Named;
use smallvec::{SmallVec, smallvec};

use crate::interval::{Interval, gcd};

/// An unknown integer from 0 up to its extent. Two variables are the same if their ids and extents are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var {
    id: u32,
    last: u64,
}

impl Var {
    /// A variable that takes `extent` values.
    ///
    /// # Panics
    /// Unless `extent` is from 1 to 2<sup>64</sup>.
    pub fn new(id: u32, extent: i128) -> Self {
        Self { id, last: u64::try_from(extent - 1).expect("a variable takes from 1 to 2^64 values") }
    }

    /// The number that its maker gave it.
    pub fn id(self) -> u32 {
        self.id
    }

    /// How many values it takes.
    pub fn extent(self) -> i128 {
        i128::from(self.last) + 1
    }
}

/// What is not a sum.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    /// The quotient by a positive number, rounded down.
    Div(AffineExpr, i128),
    /// The remainder of that, which is never negative.
    Mod(AffineExpr, i128),
    /// The lesser.
    Min(AffineExpr, AffineExpr),
    /// The greater.
    Max(AffineExpr, AffineExpr),
    /// The first within the set, and the second outside it.
    If(IntegerSet, AffineExpr, AffineExpr),
}

/// An operation with what would otherwise be worked out again and again.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    hash: u64,
    weight: usize,
    bounds: Interval,
    operation: Operation,
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A variable or an [`Operation`]. It takes more than one value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(AtomKind);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum AtomKind {
    Var(Var),
    Operation(Arc<Node>),
}

impl Atom {
    /// The variable that it is.
    pub fn as_var(&self) -> Option<Var> {
        if let AtomKind::Var(var) = self.0 { Some(var) } else { None }
    }

    /// The operation that it is.
    pub fn as_operation(&self) -> Option<&Operation> {
        if let AtomKind::Operation(node) = &self.0 { Some(&node.operation) } else { None }
    }

    /// An interval that holds all its values.
    pub fn bounds(&self) -> Interval {
        match &self.0 {
            AtomKind::Var(var) => Interval::new(0, var.last.into()),
            AtomKind::Operation(node) => node.bounds,
        }
    }

    fn weight(&self) -> usize {
        if let AtomKind::Operation(node) = &self.0 { node.weight } else { 1 }
    }
}

/// A multiple of an atom.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// What is multiplied.
    pub atom: Atom,
    /// By what; never 0.
    pub coefficient: i128,
}

/// A constant plus multiples of atoms.
///
/// Every operation simplifies as far as the ranges of the variables allow, so equal functions mostly get equal
/// expressions. Arithmetic panics if a number leaves `i128`; [`bounds`](Self::bounds) tell how near that is.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AffineExpr {
    /// In the order of their atoms, which all differ. A lone variable, of which many are made, needs no allocation.
    terms: SmallVec<[Term; 1]>,
    constant: i128,
}

impl AffineExpr {
    /// The expression that is always `value`.
    pub fn constant(value: impl Into<i128>) -> Self {
        Self { terms: SmallVec::new(), constant: value.into() }
    }

    fn of_operation(operation: Operation, bounds: Interval) -> Self {
        if bounds.count() == 1 {
            return Self::constant(bounds.least);
        }
        let operands = match &operation {
            Operation::Div(operand, _) | Operation::Mod(operand, _) => operand.weight(),
            Operation::Min(left, right) | Operation::Max(left, right) => left.weight() + right.weight(),
            Operation::If(set, within, outside) => set.weight() + within.weight() + outside.weight(),
        };
        let hash = rustc_hash::FxBuildHasher.hash_one(&operation);
        Atom(AtomKind::Operation(Arc::new(Node { hash, weight: operands + 1, bounds, operation }))).into()
    }

    /// The multiples of atoms.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// What is added to the terms.
    pub fn offset(&self) -> i128 {
        self.constant
    }

    /// Its value, if it has no terms.
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The atom that it is.
    pub fn as_atom(&self) -> Option<&Atom> {
        match &self.terms[..] {
            [Term { atom, coefficient: 1 }] if self.constant == 0 => Some(atom),
            _ => None,
        }
    }

    /// The multiple of `var` among its terms, whatever operations mention it too.
    pub fn coefficient(&self, var: Var) -> i128 {
        self.coefficient_of(&Atom(AtomKind::Var(var)))
    }

    fn coefficient_of(&self, atom: &Atom) -> i128 {
        self.terms.iter().find(|term| term.atom == *atom).map_or(0, |term| term.coefficient)
    }

    /// The sum of the terms that `keep` accepts, without the constant.
    #[must_use]
    pub fn part(&self, mut keep: impl FnMut(&Term) -> bool) -> Self {
        Self { terms: self.terms.iter().filter(|term| keep(term)).cloned().collect(), constant: 0 }
    }

    /// The greatest common divisor of the coefficients; 0 for a constant.
    pub fn stride(&self) -> i128 {
        self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.coefficient))
    }

    /// An interval that holds all its values, going by each atom's own bounds.
    pub fn bounds(&self) -> Interval {
        let start = Interval::new(self.constant, self.constant);
        self.terms.iter().fold(start, |sum, term| sum.plus_multiple(term.coefficient, term.atom.bounds()))
    }

    /// How many atoms it has when written out. The cost of most operations follows this.
    pub fn weight(&self) -> usize {
        self.terms.iter().map(|term| term.atom.weight()).sum()
    }
}

impl From<Atom> for AffineExpr {
    fn from(atom: Atom) -> Self {
        Self { terms: smallvec![Term { atom, coefficient: 1 }], constant: 0 }
    }
}

impl From<Var> for AffineExpr {
    fn from(var: Var) -> Self {
        if var.last == 0 { Self::default() } else { Atom(AtomKind::Var(var)).into() }
    }
}

/// The outermost step of the formula of an [`IntegerSet`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Formula {
    /// The expression is at least 0.
    NonNegative(AffineExpr),
    /// The expression is 0.
    Zero(AffineExpr),
    /// The intersection of these, none of which is itself an intersection. That of none is everything.
    All(Vec<IntegerSet>),
    /// The union of these, none of which is itself a union. That of none is empty.
    Any(Vec<IntegerSet>),
}

/// The values of the variables for which a formula holds. `&`, `|` and `!` give intersection, union and complement.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IntegerSet(Formula);

impl IntegerSet {
    /// All points.
    pub const UNIVERSE: Self = Self(Formula::All(Vec::new()));
    /// No point. Only a [`Solver`](crate::Solver) can tell whether another set is empty too.
    pub const EMPTY: Self = Self(Formula::Any(Vec::new()));

    /// What holds at its points.
    pub fn formula(&self) -> &Formula {
        &self.0
    }

    /// The sets that it is the intersection of.
    pub fn conjuncts(&self) -> &[Self] {
        if let Formula::All(sets) = &self.0 { sets } else { std::slice::from_ref(self) }
    }

    /// How many atoms it has when written out.
    pub fn weight(&self) -> usize {
        match &self.0 {
            Formula::NonNegative(expr) | Formula::Zero(expr) => expr.weight(),
            Formula::All(sets) | Formula::Any(sets) => sets.iter().map(Self::weight).sum(),
        }
    }
}
