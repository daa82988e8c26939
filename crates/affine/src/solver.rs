//! Whether a set has a point: its operations become linear constraints, and its unions become cases.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::formula::{AffineExpr, Atom, Formula, IntegerSet, Operation, Var};
use crate::interval::Interval;
use crate::omega::{System, Verdict};

/// How many points are tried before a set is worked on. One costs about a hundredth of that work.
const SAMPLES: u64 = 12;
/// Then the verdicts that are remembered are forgotten.
const MOST_REMEMBERED: usize = 4096;

/// Decides emptiness, with a budget for each question. When that runs out, the set counts as not empty.
#[derive(Debug, Clone)]
pub struct Solver {
    budget: usize,
    exhausted: Cell<usize>,
    /// The copies of an unrolled or inlined access ask the same questions.
    verdicts: RefCell<FxHashMap<IntegerSet, Verdict>>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new(Self::DEFAULT_BUDGET)
    }
}

impl Solver {
    /// Enough for the questions of real kernels, and used up within a few milliseconds.
    pub const DEFAULT_BUDGET: usize = 50_000;

    /// A solver that looks at no more than `budget` constraints in answering one question.
    pub fn new(budget: usize) -> Self {
        Self { budget, exhausted: Cell::new(0), verdicts: RefCell::default() }
    }

    /// How many questions have used up their budget.
    pub fn exhausted(&self) -> usize {
        self.exhausted.get()
    }

    /// True only if `set` surely has no point.
    pub fn is_empty(&self, set: &IntegerSet) -> bool {
        if *set == IntegerSet::EMPTY || *set == IntegerSet::UNIVERSE {
            return *set == IntegerSet::EMPTY;
        } else if has_point_in_corner(set) {
            return false;
        }
        let mut verdicts = self.verdicts.borrow_mut();
        let verdict = verdicts.get(set).copied().unwrap_or_else(|| {
            let verdict = if has_sample_point(set) { Verdict::Inhabited } else { self.decide(set) };
            if verdicts.len() == MOST_REMEMBERED {
                verdicts.clear();
            }
            verdicts.insert(set.clone(), verdict);
            verdict
        });
        self.exhausted.set(self.exhausted.get() + usize::from(verdict == Verdict::Unknown));
        verdict == Verdict::Empty
    }

    fn decide(&self, set: &IntegerSet) -> Verdict {
        let mut case = Case::default();
        case.assume(set);
        case.decide(&mut { self.budget })
    }

    /// For each of `exprs`, true only if it is 0 at every point of `set`.
    ///
    /// This finds what follows from equalities and from the digits of addresses, for all of them at once and for less
    /// than one question costs. Where it gives false, [`Solver::implies`] may still succeed.
    pub fn plainly_zero(&self, set: &IntegerSet, exprs: &[AffineExpr]) -> Vec<bool> {
        let mut case = Case::default();
        case.assume(set);
        let rows: Vec<SparseRow> = exprs.iter().map(|expr| case.row(expr)).collect();
        // Leaving the unions out only adds points.
        let found =
            case.system(&rows).ok_or(Verdict::Unknown).and_then(|system| system.vanishing(&mut { self.budget }));
        found.unwrap_or_else(|verdict| vec![verdict == Verdict::Empty; exprs.len()])
    }

    /// True only if every point of `premise` is surely in `conclusion`.
    pub fn implies(&self, premise: &IntegerSet, conclusion: &IntegerSet) -> bool {
        let follows = |part: &IntegerSet| premise.plainly_implies(part) || self.is_empty(&(premise & &!part));
        conclusion.conjuncts().iter().all(follows)
    }
}

/// Most sets that are not empty hold the point where every variable is least, or greatest.
fn has_point_in_corner(set: &IntegerSet) -> bool {
    set.contains(&|_| 0) || set.contains(&|var: Var| var.extent() - 1)
}

/// Tries scattered points. Each variable is often at an end of its range, since that is where borders are.
fn has_sample_point(set: &IntegerSet) -> bool {
    let coordinate = |sample: u64, var: Var| {
        let bits = FxBuildHasher.hash_one(FxBuildHasher.hash_one((sample, var.id())));
        match bits % 4 {
            0 => 0,
            1 => var.extent() - 1,
            _ => i128::from(bits >> 2) % var.extent(),
        }
    };
    (0..SAMPLES).any(|sample| set.contains(&|var| coordinate(sample, var)))
}

/// A constant, and multiples of columns. A column may occur twice.
#[derive(Debug, Clone, Default)]
struct SparseRow {
    constant: i128,
    entries: SmallVec<[(usize, i128); 1]>,
}

impl SparseRow {
    fn is_modest(&self) -> bool {
        let mut numbers = self.entries.iter().map(|&(_, coefficient)| coefficient).chain([self.constant]);
        numbers.all(|number| number.unsigned_abs() < 1 << 116)
    }
}

/// What a column of the system stands for.
#[derive(Debug, Clone)]
enum Column {
    Atom(Atom),
    Quotient(AffineExpr, i128),
    /// With a column of its own, the remainder takes the place of a variable that is divided, so that an address which
    /// uses both parts still shows them as separate digits.
    Remainder,
}

/// The columns of a division's results.
struct Division {
    quotient: usize,
    remainder: usize,
}

/// Constraints that all hold, and unions of which no side has been chosen yet.
#[derive(Debug, Clone, Default)]
struct Case {
    columns: Vec<Column>,
    zero: Vec<SparseRow>,
    non_negative: Vec<SparseRow>,
    unions: Vec<Vec<IntegerSet>>,
}

impl Case {
    fn assume(&mut self, set: &IntegerSet) {
        match set.formula() {
            Formula::NonNegative(expr) => {
                let row = self.row(expr);
                self.non_negative.push(row);
            }
            Formula::Zero(expr) => {
                let row = self.row(expr);
                self.zero.push(row);
            }
            Formula::All(sets) => sets.iter().for_each(|set| self.assume(set)),
            Formula::Any(sets) => self.unions.push(sets.clone()),
        }
    }

    fn row(&mut self, expr: &AffineExpr) -> SparseRow {
        let mut row = SparseRow { constant: expr.offset(), entries: SmallVec::with_capacity(expr.terms().len()) };
        for term in expr.terms() {
            let column = match term.atom.as_operation() {
                Some(Operation::Div(number, divisor)) => self.division(number, *divisor).quotient,
                Some(Operation::Mod(number, divisor)) => self.division(number, *divisor).remainder,
                _ => self.column(&term.atom),
            };
            row.entries.push((column, term.coefficient));
        }
        row
    }

    fn add_column(&mut self, meaning: Column, bounds: Interval) -> usize {
        let column = self.columns.len();
        self.columns.push(meaning);
        self.non_negative.push(SparseRow { constant: bounds.most, entries: smallvec![(column, -1)] });
        self.non_negative.push(SparseRow { constant: bounds.least.saturating_neg(), entries: smallvec![(column, 1)] });
        column
    }

    fn division(&mut self, number: &AffineExpr, divisor: i128) -> Division {
        let is_it = |column: &Column| matches!(column, Column::Quotient(own, by) if *by == divisor && own == number);
        if let Some(quotient) = self.columns.iter().position(is_it) {
            return Division { quotient, remainder: quotient + 1 };
        }
        let mut row = self.row(number);
        let quotient = self.add_column(Column::Quotient(number.clone(), divisor), number.bounds().floor_div(divisor));
        let remainder = self.add_column(Column::Remainder, Interval::new(0, divisor - 1));
        row.entries.extend([(quotient, -divisor), (remainder, -1)]);
        self.zero.push(row);
        Division { quotient, remainder }
    }

    fn column(&mut self, atom: &Atom) -> usize {
        if let Some(known) = self.columns.iter().position(|column| matches!(column, Column::Atom(own) if own == atom)) {
            return known;
        }
        let column = self.add_column(Column::Atom(atom.clone()), atom.bounds());
        let value = || AffineExpr::from(atom.clone());
        let at_most = |left: &AffineExpr, right: &AffineExpr| IntegerSet::compare(right - left);
        let definition = match atom.as_operation() {
            Some(Operation::Min(left, right)) => {
                at_most(&value(), left)
                    & at_most(&value(), right)
                    & (at_most(left, &value()) | at_most(right, &value()))
            }
            Some(Operation::Max(left, right)) => {
                at_most(left, &value())
                    & at_most(right, &value())
                    & (at_most(&value(), left) | at_most(&value(), right))
            }
            Some(Operation::If(set, within, outside)) => {
                (set & &IntegerSet::equal(&value(), within)) | (!set & IntegerSet::equal(&value(), outside))
            }
            _ => return column,
        };
        self.assume(&definition);
        column
    }

    /// Gives `None` if a number is too large to work with.
    fn system(&self, watched: &[SparseRow]) -> Option<System> {
        if !self.zero.iter().chain(&self.non_negative).chain(watched).all(SparseRow::is_modest) {
            return None;
        }
        let mut system = System::new(self.columns.len());
        for row in &self.zero {
            system.add_zero(row.constant, &row.entries);
        }
        for row in &self.non_negative {
            system.add_non_negative(row.constant, &row.entries);
        }
        for row in watched {
            system.watch(row.constant, &row.entries);
        }
        Some(system)
    }

    /// The last union is split first, since callers put what they ask about after what they know.
    fn decide(mut self, budget: &mut usize) -> Verdict {
        // Two options, as of `x != y`, are hardly more work than what they have in common.
        let is_last_pair = matches!(&self.unions[..], [options] if options.len() == 2);
        let mut relax = || self.system(&[]).map_or(Verdict::Unknown, |system| system.decide(budget));
        let relaxed = if is_last_pair { Verdict::Inhabited } else { relax() };
        let Some(options) = self.unions.pop().filter(|_| relaxed == Verdict::Inhabited) else { return relaxed };
        for option in options {
            let mut case = self.clone();
            case.assume(&option);
            match case.decide(budget) {
                Verdict::Empty => {}
                verdict => return verdict,
            }
        }
        Verdict::Empty
    }
}
