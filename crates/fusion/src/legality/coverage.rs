//! That every byte which is read has been written before.
//!
//! "There is a writer" is turned into a formula without a quantifier by guessing who. If `t[4*i]` to `t[4*i + 3]` are
//! written where `i < 250`, the guess for the element `e` is `i = e / 4`, and substituting gives "`e` is written where
//! `e / 4 < 250`". A wrong guess only makes that set smaller. The read is covered if no point of its domain lies
//! outside the sets of all the writes. Nothing is assumed about what a buffer held at the start.

use sinter_affine::{AffineExpr, Assignment, IntegerSet, Var, gcd};

use super::Prover;
use crate::analysis::Region;
use crate::ids::SummaryId;
use crate::space::{Role, other};
use crate::summary::Access;

/// No more writes than this are tried for one read.
const MOST_WRITES: usize = 32;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    read: (SummaryId, usize),
    writes: Vec<Write>,
}

#[derive(PartialEq, Eq, Hash)]
struct Write {
    summary: SummaryId,
    footprint: usize,
    shift: i128,
    is_own: bool,
}

/// The run of a write that holds some bytes.
pub(super) struct Writer {
    /// The value of each variable of the write.
    pub(super) values: Assignment,
    /// Where it starts.
    pub(super) start: AffineExpr,
    /// Where there is such a run.
    pub(super) exists: IntegerSet,
}

impl Writer {
    /// Guesses who writes the `size` bytes at `address`. The variables that are `shared` have the reader's values.
    pub(super) fn of(write: &Access, address: &AffineExpr, size: i128, shared: &dyn Fn(Var) -> bool) -> Self {
        let mut unknowns = Vec::new();
        let mut note = |var| {
            unknowns.extend((!shared(var) && !unknowns.contains(&var)).then_some(var));
            false
        };
        _ = write.address.mentions(&mut note) || write.domain.mentions(&mut note);

        // The writer's variables get other names, since the reader may have the same ones.
        let renamed = |var: Var| other(var).as_atom().and_then(|atom| atom.as_var());
        let is_unknown = |var| unknowns.iter().any(|&own| renamed(own) == Some(var));
        let index = write.address.substitute(&|var| (!shared(var)).then(|| other(var)));
        let mut guess = index.invert(address, &is_unknown);
        if index.terms().iter().any(|term| term.atom.as_var().is_none()) {
            // With the ids in place, what corrects the sum is known, and the counters can be told exactly.
            let is_id = |var| matches!(Role::of(var), Role::Local | Role::Group);
            let by_counters = index.substitute(&|var| guess.get(&var).filter(|_| is_id(var)).cloned());
            guess.extend(by_counters.invert(address, &|var| is_unknown(var) && !is_id(var)));
        }
        // A variable that the address does not depend on gets the first value that the domain allows.
        let value = |var: Var| {
            let least = || AffineExpr::constant(AffineExpr::from(var).bounds_within(&write.domain).least);
            renamed(var).and_then(|var| guess.get(&var).cloned()).unwrap_or_else(least)
        };
        let values: Assignment = unknowns.iter().map(|&var| (var, value(var))).collect();

        let start = write.address.substitute(&|var| values.get(&var).cloned());
        let in_range = values.iter().map(|(var, value)| IntegerSet::in_range(value, var.extent()));
        let holds_bytes = IntegerSet::in_range(&(address - &start), i128::from(write.size) - size + 1);
        let exists =
            IntegerSet::all(in_range.chain([write.domain.substitute(&|var| values.get(&var).cloned()), holds_bytes]));
        Self { values, start, exists }
    }
}

impl Prover<'_> {
    /// Whether each byte of `read` has surely been written by then, by one of `writes`.
    /// Those count that belong to an earlier launch, or that the same work-item has run before.
    pub(crate) fn is_covered(&mut self, read: &Region, writes: impl IntoIterator<Item = Region>) -> bool {
        let (analysis, access) = (self.analysis, self.analysis.footprint(read));
        let comes_first = |write: &Region| {
            write.launch < read.launch
                || (write.launch == read.launch && analysis.footprint(write).sites[1] < access.sites[0])
        };
        let mut writes: Vec<Region> =
            writes.into_iter().filter(|write| write.kind.writes() && write.object == read.object).collect();
        writes.retain(|write| {
            write.hull.overlaps(read.hull) && analysis.footprint(write).is_certain && comes_first(write)
        });
        writes.truncate(MOST_WRITES);
        let described = writes.iter().map(|write| Write {
            summary: analysis.summary_id(write.launch),
            footprint: write.footprint,
            shift: read.offset - write.offset,
            is_own: write.launch == read.launch,
        });
        let key = Key { read: (analysis.summary_id(read.launch), read.footprint), writes: described.collect() };
        *self.covered.entry(key).or_insert_with_key(|key| {
            let piece = writes
                .iter()
                .fold(access.size.into(), |piece, write| gcd(piece, analysis.footprint(write).size.into()));
            let address =
                &access.address + AffineExpr::from(Role::Scratch.var(0, i128::from(access.size) / piece)) * piece;
            let mut missed = access.domain.clone();
            writes.iter().zip(&key.writes).any(|(region, &Write { shift, is_own, .. })| {
                let write = analysis.footprint(region);
                let is_id = |var| matches!(Role::of(var), Role::Local | Role::Group);
                let shared =
                    |var| is_own && (is_id(var) || (write.counters.contains(&var) && access.counters.contains(&var)));
                let written = Writer::of(write, &(&address + shift), piece, &shared).exists;
                self.solver.implies(&missed, &written) || {
                    missed = &missed & &!written;
                    false
                }
            })
        })
    }
}
