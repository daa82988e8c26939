//! Accesses as relations from ids and loop counters to bytes.

use indexmap::IndexMap;
use sinter_affine::{AffineExpr, Formula, IntegerSet, Interval, Operation, Var};
use sinter_ir::{Global, ModRef};

use crate::ids::{InputId, InputSet, SiteId};
use crate::kernel::Form;
use crate::space::Role;

/// The memory that an access goes to, as its kernel sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Input(InputId),
    Variable(Global),
    /// What `printf` writes to.
    Console,
    /// Any buffer or variable.
    Anywhere,
}

/// At each point of `domain`, `size` bytes are touched from `address` on.
#[derive(Debug, Clone)]
pub(crate) struct Access {
    pub(crate) place: Place,
    pub(crate) kind: ModRef,
    pub(crate) form: Form,
    pub(crate) address: AffineExpr,
    pub(crate) size: u64,
    pub(crate) domain: IntegerSet,
    /// Whether it surely happens at each such point, so that a write can be relied on.
    pub(crate) is_certain: bool,
    /// Whether code at the site can compute `address`, so that the access can be sent elsewhere.
    pub(crate) is_expressible: bool,
    /// The first and the last site that it stands for.
    pub(crate) sites: [SiteId; 2],
    /// Those of the loops around it, from the inside out.
    pub(crate) counters: Vec<Var>,
    /// The inputs whose values the address rests on.
    pub(crate) inputs: InputSet,
    /// Those that must be constants for a compiler to see how the address differs between neighbours.
    pub(crate) scales: InputSet,
    /// How many instructions touch its `size` bytes, and how many numbers they move.
    pub(crate) pieces: u64,
    pub(crate) elements: u64,
}

impl Access {
    pub(super) fn anywhere() -> Self {
        Self {
            place: Place::Anywhere,
            kind: ModRef::ReadWrite,
            form: Form::Other,
            address: AffineExpr::default(),
            size: 1,
            domain: IntegerSet::UNIVERSE,
            is_certain: false,
            is_expressible: false,
            sites: [SiteId::new(0); 2],
            counters: Vec::new(),
            inputs: InputSet::default(),
            scales: InputSet::default(),
            pieces: 1,
            elements: 1,
        }
    }

    /// An interval that holds all its bytes.
    pub(crate) fn hull(&self) -> Interval {
        let starts = self.address.bounds_within(&self.domain);
        Interval::new(starts.least, starts.most + i128::from(self.size) - 1)
    }
}

/// Whether `expr` can be computed in 64 bits from variables that are available.
pub(super) fn is_expressible(expr: &AffineExpr, is_available: impl Fn(Var) -> bool) -> bool {
    magnitude(expr) < 1 << 56 && !expr.mentions(&mut |var| !is_available(var))
}

/// A bound on every number that occurs in computing `expr`.
pub(crate) fn magnitude(expr: &AffineExpr) -> u128 {
    let mut sum = expr.offset().unsigned_abs();
    let mut largest_operand = 0;
    for term in expr.terms() {
        sum = sum.saturating_add(term.atom.bounds().magnitude().saturating_mul(term.coefficient.unsigned_abs()));
        largest_operand = largest_operand.max(match term.atom.as_operation() {
            None => 0,
            // A negative number is first made positive by adding a multiple of the divisor.
            Some(Operation::Div(number, divisor) | Operation::Mod(number, divisor)) => {
                magnitude(number).saturating_mul(2).saturating_add(divisor.unsigned_abs())
            }
            Some(Operation::Min(left, right) | Operation::Max(left, right)) => magnitude(left).max(magnitude(right)),
            Some(Operation::If(set, within, outside)) => {
                set_magnitude(set).max(magnitude(within)).max(magnitude(outside))
            }
        });
    }
    sum.max(largest_operand)
}

pub(crate) fn set_magnitude(set: &IntegerSet) -> u128 {
    match set.formula() {
        Formula::NonNegative(expr) | Formula::Zero(expr) => magnitude(expr),
        Formula::All(sets) | Formula::Any(sets) => sets.iter().map(set_magnitude).max().unwrap_or(0),
    }
}

/// Joins accesses that differ only in a constant, as those of an unrolled loop do. Pairs of accesses are compared, so
/// this is what keeps such kernels cheap.
pub(super) fn footprints(accesses: &[Access]) -> Vec<Access> {
    let mut families = IndexMap::<_, Vec<&Access>>::new();
    for access in accesses {
        let Access { place, kind, form, size, domain, counters, is_certain, is_expressible, .. } = access;
        let key = (
            place,
            kind.reads(),
            kind.writes(),
            form,
            size,
            domain,
            counters,
            is_certain,
            is_expressible,
            access.address.part(|_| true),
        );
        families.entry(key).or_default().push(access);
    }
    let mut footprints = Vec::new();
    for mut family in families.into_values() {
        family.sort_by_key(|access| access.address.offset());
        let adjoins =
            |left: &&Access, right: &&Access| right.address.offset() - left.address.offset() <= left.size.into();
        let runs: Vec<Access> = family.chunk_by(adjoins).map(run_of).collect();
        let distance = |pair: &[Access]| pair[1].address.offset() - pair[0].address.offset();
        let is_even = runs.len() > 1
            && runs.windows(2).all(|pair| pair[0].size == pair[1].size && distance(pair) == distance(&runs));
        if is_even {
            let repeat = AffineExpr::from(Role::Repeat.var(0, runs.len() as i128));
            footprints.push(Access {
                address: &runs[0].address + repeat * distance(&runs),
                size: runs[0].size,
                pieces: runs[0].pieces,
                elements: runs[0].elements,
                ..run_of(&family)
            });
        } else {
            footprints.extend(runs);
        }
    }
    footprints.sort_by_key(|footprint| footprint.sites);
    footprints
}

/// One access from the start of the first of these to the end of the last.
fn run_of(accesses: &[&Access]) -> Access {
    let elements = accesses.iter().map(|access| access.elements).sum();
    let mut run = Access { pieces: accesses.len() as u64, elements, ..accesses[0].clone() };
    for access in accesses {
        run.size = (access.address.offset() - run.address.offset()).min(1 << 62) as u64 + access.size;
        run.sites = [run.sites[0].min(access.sites[0]), run.sites[1].max(access.sites[1])];
        run.inputs |= access.inputs;
        run.scales |= access.scales;
    }
    run
}
