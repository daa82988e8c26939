//! Finding data races with shadow memory.
//!
//! Two accesses are ordered if one work-item makes both, or if a barrier that fences their memory lies between them in
//! one work-group. Groups run one after another, so two earlier accesses of each kind are enough to remember for each
//! place: if any earlier access conflicts with a later one, then one of these two does.

use crate::code::Pc;
use crate::error::AccessKind;

/// An access, as it is remembered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Witness {
    /// Work-items are numbered from 1, group by group; 0 is nobody.
    pub(crate) item: u32,
    /// How many barriers had fenced this memory.
    pub(crate) epoch: u32,
    pub(crate) pc: Pc,
}

/// The access that is being made.
#[derive(Clone, Copy)]
pub(crate) struct Now {
    pub(crate) access: Witness,
    /// The first work-item of its group.
    pub(crate) group_start: u32,
}

impl Now {
    #[inline]
    fn follows(self, earlier: Witness) -> bool {
        earlier.item == 0
            || earlier.item == self.access.item
            || earlier.item >= self.group_start && earlier.epoch != self.access.epoch
    }
}

pub(crate) struct Conflict {
    pub(crate) offset: u64,
    pub(crate) kind: AccessKind,
    pub(crate) earlier: Witness,
}

pub(crate) enum Alarm {
    Race(Conflict),
    OutOfMemory,
}

/// The history of one object during one launch.
#[derive(Default)]
pub(crate) struct Shadow {
    /// A cell covers `1 << shift` bytes, and is split when an access covers only part of one.
    shift: u32,
    cells: usize,
    /// The first and second witness of each cell, for each kind of access. A table is empty until it is needed.
    tables: [[Vec<Witness>; 2]; 4],
}

fn conflicting(kind: AccessKind) -> &'static [AccessKind] {
    use AccessKind::*;
    match kind {
        Read => &[Write, AtomicWrite],
        Write => &[Write, Read, AtomicWrite, AtomicRead],
        AtomicRead => &[Write],
        AtomicWrite => &[Write, Read],
    }
}

fn charge(budget: &mut u64, witnesses: usize) -> Result<(), Alarm> {
    *budget = budget.checked_sub((witnesses * size_of::<Witness>()) as u64).ok_or(Alarm::OutOfMemory)?;
    Ok(())
}

impl Shadow {
    /// Forgets everything, and gives its memory back to `budget`.
    pub(crate) fn clear(&mut self, budget: &mut u64) {
        *budget +=
            std::mem::take(self).tables.iter().flatten().map(|table| size_of_val(&table[..]) as u64).sum::<u64>();
    }

    /// Checks and remembers an access to some `bytes`, which are not empty, of an object of `len` bytes.
    #[inline]
    pub(crate) fn record(
        &mut self,
        bytes: std::ops::Range<usize>,
        len: usize,
        kind: AccessKind,
        now: Now,
        budget: &mut u64,
    ) -> Result<(), Alarm> {
        let shift = (bytes.start | bytes.end).trailing_zeros();
        if shift < self.shift || self.cells == 0 {
            self.split(shift, len, budget)?;
        }
        for cell in bytes.start >> self.shift..bytes.end >> self.shift {
            for &kind in conflicting(kind) {
                let mut witnesses = self.tables[kind as usize].iter().filter_map(|table| table.get(cell));
                if let Some(&earlier) = witnesses.find(|&&earlier| !now.follows(earlier)) {
                    return Err(Alarm::Race(Conflict { offset: (cell << self.shift) as u64, kind, earlier }));
                }
            }
            let [first, second] = &mut self.tables[kind as usize];
            // The first witness stays for as long as this access does not cover for it.
            let table = match first.get(cell) {
                Some(&earlier) if earlier.item != 0 && earlier.item < now.group_start => continue,
                Some(&earlier) if !now.follows(earlier) => second,
                _ => first,
            };
            if table.is_empty() {
                charge(budget, self.cells)?;
                table.resize(self.cells, Witness::default());
            }
            table[cell] = now.access;
        }
        Ok(())
    }

    #[cold]
    fn split(&mut self, shift: u32, len: usize, budget: &mut u64) -> Result<(), Alarm> {
        let cells = len.div_ceil(1 << shift);
        for table in self.tables.iter_mut().flatten().filter(|table| !table.is_empty()) {
            charge(budget, cells - table.len())?;
            *table = (0..cells).map(|cell| table[cell >> (self.shift - shift)]).collect();
        }
        (self.shift, self.cells) = (shift, cells);
        Ok(())
    }
}
