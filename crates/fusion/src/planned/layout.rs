//! The range of a fused launch, and which of its work-items stands for which of each input's.

use sinter_gpu::NdRange;

use crate::symbolic::{Ids, Linear, Space};

/// The most work-items in a group whose size is left to us. Every GPU allows this many.
const CHOSEN_GROUP: u64 = 256;

/// What one launch demands of the fused range.
#[derive(Debug, Clone, Copy)]
pub(super) struct Demand {
    /// With the local size that the plan gives or the kernel requires.
    pub(super) range: NdRange,
    pub(super) binds_groups: bool,
    pub(super) is_pinned: bool,
}

/// How a launch's work-items lie in the fused range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Arrangement {
    /// Each keeps its position, in a corner of the range.
    Corner,
    /// They are lined up, the first axis fastest, against the fused ones lined up likewise.
    Line,
    /// The fused range has one axis, and each work-group becomes one of its groups.
    Groups,
}

/// One launch within a fused range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Placement {
    pub(super) arrangement: Arrangement,
    pub(super) range: NdRange,
    /// The local size that the launch is to see.
    pub(super) local: [u64; 3],
    /// The fused range, which always has a local size.
    pub(super) fused: NdRange,
}

/// Who runs one of a launch's work-items.
pub(super) struct Owner {
    /// The fused work-item's position, as one number and along each axis.
    pub(super) item: Linear,
    position: [Linear; 3],
    pub(super) group: Linear,
}

impl Placement {
    pub(super) fn fused_local(&self) -> [u64; 3] {
        self.fused.local().unwrap_or([1; 3])
    }

    pub(super) fn groups(&self) -> [u64; 3] {
        std::array::from_fn(|axis| self.range.global()[axis] / self.local[axis])
    }

    pub(super) fn owner(&self, space: &mut Space, ids: &Ids) -> Owner {
        let (global, local) = (self.fused.global(), self.fused_local());
        let item = match self.arrangement {
            Arrangement::Corner => Linear::position(&ids.position(), global),
            Arrangement::Line => Linear::position(&ids.position(), self.range.global()),
            Arrangement::Groups => {
                Linear::position(&ids.group, self.groups()) * local[0].into()
                    + &Linear::position(&ids.local, self.local)
            }
        };
        let (rows, x) = space.divide(&item, global[0].into());
        let (z, y) = space.divide(&rows, global[1].into());
        let position = [x, y, z];
        let group = std::array::from_fn(|axis| space.divide(&position[axis], local[axis].into()).0);
        Owner {
            item,
            position,
            group: Linear::position(&group, std::array::from_fn(|axis| global[axis] / local[axis])),
        }
    }

    /// Forms that are all not negative if `owner`, who runs something of another launch, also runs something of this.
    pub(super) fn admits(&self, owner: &Owner) -> Vec<Linear> {
        let below = |form: &Linear, limit: u64| Linear::constant(limit) - form - 1;
        match self.arrangement {
            Arrangement::Corner => {
                owner.position.iter().zip(self.range.global()).map(|(at, size)| below(at, size)).collect()
            }
            _ => vec![below(&owner.item, self.range.count())],
        }
    }
}

fn product(sizes: [u64; 3]) -> u64 {
    sizes.iter().product()
}

fn divides(local: [u64; 3], global: [u64; 3]) -> bool {
    (0..3).all(|axis| global[axis].is_multiple_of(local[axis]))
}

/// The largest group that divides `global`, filling the fastest axis first.
fn choose_local(global: [u64; 3]) -> [u64; 3] {
    let mut room = CHOSEN_GROUP;
    std::array::from_fn(|axis| {
        // CUDA allows no more than 64 along z.
        let size = (1..=room.min(if axis == 2 { 64 } else { room }))
            .rev()
            .find(|&size| global[axis].is_multiple_of(size))
            .unwrap_or(1);
        room /= size;
        size
    })
}

/// The ways to run all of `demands` in one range, the simplest first. With `narrow_ids`, ids have 32 bits.
pub(super) fn layouts(demands: &[Demand], narrow_ids: bool) -> Vec<Vec<Placement>> {
    let mut by_size: Vec<NdRange> = demands.iter().map(|demand| demand.range).collect();
    by_size.sort_by_key(|range| std::cmp::Reverse((range.count(), range.dims())));
    let (largest, dims) = (by_size[0], by_size.iter().map(NdRange::dims).fold(1, usize::max));
    let envelope = std::array::from_fn(|axis| by_size.iter().map(|range| range.global()[axis]).fold(1, u64::max));
    let shared = std::array::from_fn(|axis| {
        by_size.iter().fold(0, |all, range| crate::symbolic::gcd(all, range.global()[axis].into())) as u64
    });
    let is_open = |demand: &Demand| demand.range.local().is_none();
    let chosen = choose_local(if demands.iter().any(|demand| demand.binds_groups && is_open(demand)) {
        shared
    } else {
        largest.global()
    });

    let mut locals: Vec<[u64; 3]> = Vec::new();
    for local in by_size.iter().filter_map(NdRange::local).chain(demands.iter().all(is_open).then_some(chosen)) {
        locals.extend((!locals.contains(&local) && locals.len() < 4).then_some(local));
    }
    let offset = demands.iter().find(|demand| demand.is_pinned).map_or([0; 3], |demand| demand.range.offset());
    let mut found = Vec::new();
    for local in locals {
        let in_a_row = [product(local), 1, 1];
        let shapes = [
            (envelope, local, dims, Arrangement::Corner),
            (largest.global(), local, dims, Arrangement::Line),
            ([largest.count(), 1, 1], in_a_row, 1, Arrangement::Groups),
        ];
        for (global, local, dims, arrangement) in shapes {
            let fused = rounded_range(global, local, offset, dims)
                .filter(|fused| is_practical(fused, &largest, arrangement, narrow_ids));
            let placements = fused.and_then(|fused| {
                demands.iter().map(|demand| place(demand, fused, arrangement)).collect::<Option<Vec<_>>>()
            });
            found.extend(placements.filter(|placements| !found.contains(placements)));
        }
    }
    found
}

fn rounded_range(global: [u64; 3], local: [u64; 3], offset: [u64; 3], dims: usize) -> Option<NdRange> {
    let global =
        (0..dims).map(|axis| global[axis].checked_next_multiple_of(local[axis])).collect::<Option<Vec<u64>>>()?;
    NdRange::new(&global, Some(&local[..dims]), Some(&offset[..dims])).ok()
}

/// Most work-items should have work, and the range must be one that a GPU can launch and count.
fn is_practical(fused: &NdRange, largest: &NdRange, arrangement: Arrangement, narrow_ids: bool) -> bool {
    let is_busy = fused.count() / 2 <= largest.count().saturating_add(fused.local().map_or(0, product));
    let counted =
        if arrangement == Arrangement::Corner { fused.global().into_iter().fold(0, u64::max) } else { fused.count() };
    let fits_grid = fused.groups().is_some_and(|groups| groups[1].max(groups[2]) <= 65535);
    is_busy && (!narrow_ids || (counted < 1 << 31 && fits_grid))
}

fn place(demand: &Demand, fused: NdRange, preferred: Arrangement) -> Option<Placement> {
    let (range, fused_local) = (demand.range, fused.local()?);
    let local = range.local().unwrap_or_else(|| {
        if divides(fused_local, range.global()) { fused_local } else { choose_local(range.global()) }
    });
    // Work-items that keep their positions are lined up too, as long as only the slowest axis is cut short.
    let slowest = (0..3).rfind(|&axis| range.global()[axis] > 1).unwrap_or(0);
    let is_slab =
        range.global()[..slowest] == fused.global()[..slowest] && range.global()[slowest] <= fused.global()[slowest];
    let arrangement = match preferred {
        Arrangement::Corner => Arrangement::Corner,
        _ if is_slab => Arrangement::Corner,
        Arrangement::Groups if product(local) == fused_local[0] => Arrangement::Groups,
        _ => Arrangement::Line,
    };
    let keeps_groups =
        arrangement == Arrangement::Groups || (arrangement == Arrangement::Corner && local == fused_local);
    let is_unchanged = keeps_groups
        && (range.dims(), range.global(), range.offset()) == (fused.dims(), fused.global(), fused.offset());
    ((keeps_groups || !demand.binds_groups) && (is_unchanged || !demand.is_pinned)).then_some(Placement {
        arrangement,
        range,
        local,
        fused,
    })
}
