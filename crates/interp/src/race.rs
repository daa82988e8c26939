//! Finding data races with shadow memory.
//!
//! Two accesses are ordered if one work-item makes both, or if a barrier of their work-group or sub-group that fences
//! their memory lies between them. Groups run one after another, so two earlier accesses of each kind are enough to
//! remember for each place: if any earlier access conflicts with a later one, then one of these two does. Only where
//! part of a sub-group has a barrier of its own can a race be missed.

use crate::code::Pc;
use crate::error::AccessKind;
use crate::sharing::Sharing;

bitflags::bitflags! {
    /// The memory that a barrier orders, with the numbers of OpenCL's flags.
    #[derive(Clone, Copy)]
    pub(crate) struct Fences: u8 {
        const LOCAL = 1;
        const GLOBAL = 2;
    }
}

/// For each kind of memory, the time before which accesses are ordered ahead of the present.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fenced {
    local: u32,
    global: u32,
}

impl Fenced {
    fn raise(&mut self, fences: Fences, to: Self) {
        if fences.contains(Fences::LOCAL) {
            self.local = self.local.max(to.local);
        }
        if fences.contains(Fences::GLOBAL) {
            self.global = self.global.max(to.global);
        }
    }

    #[inline]
    fn covers(self, earlier: Witness, sharing: Sharing) -> bool {
        earlier.time < if sharing == Sharing::Local { self.local } else { self.global }
    }
}

/// An access, as it is remembered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Witness {
    /// Work-items are numbered from 1, group by group; 0 is nobody.
    pub(crate) item: u32,
    /// How many barriers of any kind its group had been through.
    time: u32,
    pub(crate) pc: Pc,
}

/// Who is running, and which accesses of its work-group are ordered before its own.
#[derive(Default)]
pub(crate) struct Clock {
    item: u32,
    /// The first work-item of its group.
    group_start: u32,
    sub_group_size: u32,
    time: u32,
    /// What the barriers of the whole group have ordered.
    fenced: Fenced,
    /// What those of its sub-group have ordered, for the accesses of each lane: a vector clock. Empty before the first.
    met: Vec<Fenced>,
}

impl Clock {
    pub(crate) fn new(group_start: u32, sub_group_size: u32) -> Self {
        Self { group_start, sub_group_size, ..Self::default() }
    }

    /// Makes it the clock of the work-item with this linear local id.
    pub(crate) fn switch_to(&mut self, index: u32, met: &[Fenced]) {
        self.item = self.group_start + index;
        if !(met.is_empty() && self.met.is_empty()) {
            met.clone_into(&mut self.met);
        }
    }

    fn tick(&mut self) -> Fenced {
        self.time = self.time.saturating_add(1);
        Fenced { local: self.time, global: self.time }
    }

    pub(crate) fn work_group_barrier(&mut self, fences: Fences) {
        let now = self.tick();
        self.fenced.raise(fences, now);
    }

    /// Each member, given by its vector clock, comes to follow the accesses of `lanes` and all that any member followed.
    pub(crate) fn sub_group_barrier<'a>(
        &mut self,
        fences: Fences,
        lanes: u128,
        members: impl Iterator<Item = &'a mut Vec<Fenced>>,
    ) {
        let (now, members) = (self.tick(), members.collect::<Vec<_>>());
        let of_lane = |lane| if lanes >> lane & 1 != 0 { now } else { Fenced::default() };
        let mut joined: Vec<Fenced> = (0..self.sub_group_size).map(of_lane).collect();
        for met in &members {
            joined.iter_mut().zip(met.iter()).for_each(|(joined, &own)| joined.raise(fences, own));
        }
        for met in members {
            met.resize(joined.len(), Fenced::default());
            met.iter_mut().zip(&joined).for_each(|(own, &joined)| own.raise(fences, joined));
        }
    }

    /// The sub-group of a work-item of the running group.
    fn sub_group(&self, item: u32) -> u32 {
        item.wrapping_sub(self.group_start) / self.sub_group_size
    }
}

/// The access that is being made.
#[derive(Clone, Copy)]
pub(crate) struct Now<'a> {
    pub(crate) clock: &'a Clock,
    pub(crate) sharing: Sharing,
    pub(crate) pc: Pc,
}

impl Now<'_> {
    #[inline]
    fn follows(self, earlier: Witness) -> bool {
        let Self { clock, sharing, .. } = self;
        let has_met = || {
            !clock.met.is_empty()
                && clock.sub_group(earlier.item) == clock.sub_group(clock.item)
                && clock.met[((earlier.item - clock.group_start) % clock.sub_group_size) as usize]
                    .covers(earlier, sharing)
        };
        earlier.item == 0
            || earlier.item == clock.item
            || earlier.item >= clock.group_start && (clock.fenced.covers(earlier, sharing) || has_met())
    }

    /// Whether this access is a worse second witness than `second`: one barrier of a sub-group would order both it and
    /// the first, and `second` would be forgotten.
    #[inline]
    fn adds_nothing(self, first: Witness, second: Witness) -> bool {
        !self.follows(second) && self.clock.sub_group(first.item) == self.clock.sub_group(self.clock.item)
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
        now: Now<'_>,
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
                Some(&earlier) if earlier.item != 0 && earlier.item < now.clock.group_start => continue,
                Some(&earlier)
                    if !now.follows(earlier)
                        && second.get(cell).is_some_and(|&kept| now.adds_nothing(earlier, kept)) =>
                {
                    continue;
                }
                Some(&earlier) if !now.follows(earlier) => second,
                _ => first,
            };
            if table.is_empty() {
                charge(budget, self.cells)?;
                table.resize(self.cells, Witness::default());
            }
            table[cell] = Witness { item: now.clock.item, time: now.clock.time, pc: now.pc };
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
