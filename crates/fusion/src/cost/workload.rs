//! Counting what a launch asks of a device. How a map treats neighbouring work-items is found by trying a few.

use sinter_affine::{Interval, Var};
use sinter_gpu::Device;

use crate::analysis::{Analysis, Object, Region};
use crate::ids::LaunchId;
use crate::legality::local_bytes;
use crate::schedule::{FusedLaunch, Member, Scope};
use crate::space::{Role, Space};
use crate::summary::Access;

/// No more neighbours than this are tried.
const MOST_LANES: u64 = 16;
/// The share of the bytes that are fetched needlessly which a cache does not save for the next access.
const CACHE_MISSES: f64 = 0.25;
/// What is taken for a loop whose end is not known.
const USUAL_TRIPS: f64 = 8.0;

/// What a launch asks of a device.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Workload {
    /// The size of its range.
    pub work_items: f64,
    /// The groups in that.
    pub groups: f64,
    /// The operations of all work-items, with those of the lanes that idle beside them.
    pub operations: f64,
    /// The bytes of global memory that it reads or writes. What a cache has just seen is not counted again.
    pub bytes: f64,
    /// Likewise, with those that come along because neighbours do not touch neighbouring bytes.
    pub moved_bytes: f64,
    /// How often a work-item waits at a barrier, summed over all.
    pub barriers: f64,
    /// The local memory of each group.
    pub local_bytes: u64,
}

/// The work-items of a member that run in step with its first.
struct Lanes {
    own: Space,
    /// The coordinates of each, in the order of the variables of `own`.
    items: Vec<Vec<i128>>,
    /// How many lanes there are, busy or not.
    width: u64,
}

impl Workload {
    /// That of `launch` on `device`.
    pub fn of(analysis: &Analysis<'_>, device: &Device, launch: &FusedLaunch) -> Self {
        let (work_items, groups) = (launch.grid.count() as f64, launch.grid.group_count() as f64);
        let shared =
            launch.storage.iter().filter(|storage| storage.scope == Scope::Group).map(|storage| storage.folding.size());
        let local_bytes =
            shared.chain(launch.launches().map(|own| local_bytes(analysis, own))).fold(0, u64::saturating_add);
        let mut workload = Self { work_items, groups, local_bytes, ..Self::default() };
        // A driver that picks the groups picks them well.
        if launch.grid.group_size() == 1 {
            workload.groups = work_items.max(device.compute_units as f64);
        }
        let mut traffic = Traffic { analysis, launch, seen: Vec::new() };
        for phase in &launch.phases {
            workload.barriers += if phase.after_barrier { work_items } else { 0.0 };
            for member in &phase.members {
                let summary = analysis.summary(member.launch);
                let lanes = Lanes::of(analysis, device, &Space::fused(launch.grid, &phase.trips), member);
                let idle = lanes.width as f64 / lanes.items.len().max(1) as f64;
                let runs =
                    (lanes.own.count() as f64 * idle).min(work_items * phase.trips.iter().product::<u64>() as f64);
                workload.operations += runs * summary.operations(member.map.is_by_iteration());
                workload.barriers += summary.grid.count() as f64 * summary.work.barriers;
                for region in analysis.regions(member.launch) {
                    traffic.add(
                        &mut workload,
                        region,
                        lanes.waste(device, analysis.footprint(region)),
                        runs_of(analysis, region),
                    );
                }
            }
        }
        workload
    }
}

struct Traffic<'a> {
    analysis: &'a Analysis<'a>,
    launch: &'a FusedLaunch,
    /// What has been touched, and whether it was written.
    seen: Vec<(Object, Interval, bool)>,
}

impl Traffic<'_> {
    /// Counts a region that is touched `runs` times, with `waste` bytes fetched for each that is used.
    fn add(&mut self, workload: &mut Workload, region: &Region, waste: f64, runs: f64) {
        let Self { analysis, launch, .. } = *self;
        let writes_it = |&producer: &LaunchId| {
            producer < region.launch
                && analysis.regions(producer).iter().any(|own| own.kind.writes() && own.may_overlap(region))
        };
        if let Some(producer) = launch.recomputed.iter().copied().find(writes_it) {
            let summary = analysis.summary(producer);
            let stores: Vec<&Access> = summary.accesses.iter().filter(|access| access.kind.writes()).collect();
            let copies = runs * (analysis.footprint(region).size as f64 / stores[0].size as f64).max(1.0);
            // Only the work for one store is done, but neighbours that need different ones wait for each other.
            workload.operations +=
                copies * summary.operations(summary.outer_loop.is_some()) / (stores.len() as f64).sqrt();
            for input in analysis.regions(producer).iter().filter(|input| !input.kind.writes()) {
                self.add(workload, input, waste, copies);
            }
            return;
        }
        let is_kept = launch
            .storage
            .iter()
            .any(|storage| Object::Buffer(storage.buffer) == region.object && storage.bytes.overlaps(region.hull));
        let is_cached = self.seen.iter().any(|&(object, hull, written)| {
            let shared = Interval::new(hull.least.max(region.hull.least), hull.most.min(region.hull.most));
            object == region.object && (written || !region.kind.writes()) && shared.count() > region.hull.count() / 2
        });
        if is_kept || is_cached {
            return;
        }
        self.seen.push((region.object, region.hull, region.kind.writes()));
        let size = if let Object::Buffer(buffer) = region.object {
            analysis.plan.buffers[buffer.index()].byte_size() as f64
        } else {
            f64::MAX
        };
        let bytes = (runs * analysis.footprint(region).size as f64).min(region.hull.count() as f64).min(size);
        workload.bytes += bytes;
        workload.moved_bytes += bytes * (1.0 + (waste - 1.0) * CACHE_MISSES);
    }
}

/// How often a region's access is run at most.
fn runs_of(analysis: &Analysis<'_>, region: &Region) -> f64 {
    let access = analysis.footprint(region);
    let trips = access
        .counters
        .iter()
        .map(|counter| if counter.extent() < 1 << 32 { counter.extent() as f64 } else { USUAL_TRIPS });
    let repeats = access
        .address
        .terms()
        .iter()
        .filter_map(|term| term.atom.as_var())
        .filter(|&var| Role::of(var) == Role::Repeat);
    analysis.summary(region.launch).grid.count() as f64
        * trips.chain(repeats.map(|var| var.extent() as f64)).product::<f64>()
}

impl Lanes {
    fn of(analysis: &Analysis<'_>, device: &Device, fused: &Space, member: &Member) -> Self {
        let (map, grid) = (&member.map, fused.grid());
        let own = analysis.summary(member.launch).space(map.is_by_iteration());
        let first: Vec<i128> = map.owner.coordinates().map(|at| at.evaluate(&|_| 0)).collect();
        // Without groups of its own, a range is cut along its first axis.
        let (ids, sizes) = if grid.group_size() == 1 { (fused.group, grid.groups) } else { (fused.local, grid.local) };
        let width = device.sub_group_size.min(MOST_LANES).min(sizes.iter().product());
        let mut items = Vec::new();
        for lane in 0..width {
            let place = [lane % sizes[0], lane / sizes[0] % sizes[1], lane / sizes[0] / sizes[1]];
            let point = |var: Var| match ids.iter().position(|&id| id == var) {
                Some(axis) => place[axis].into(),
                None => fused.vars().zip(&first).find(|pair| pair.0 == var).map_or(0, |pair| *pair.1),
            };
            if map.guard.contains(&point) {
                items.push(map.item.coordinates().map(|at| at.evaluate(&point)).collect());
            }
        }
        Self { own, items, width }
    }

    /// The bytes that are fetched for each that is used.
    fn waste(&self, device: &Device, access: &Access) -> f64 {
        let (unit, size) = (i128::from(device.transaction_bytes), i128::from(access.size));
        if size >= unit || self.items.len() < 2 {
            return 1.0;
        } else if access.address.mentions(&mut Role::Data.test()) {
            return unit as f64 / size as f64;
        }
        let address = |item: &Vec<i128>| {
            access
                .address
                .evaluate(&|var| self.own.vars().zip(item).find(|pair| pair.0 == var).map_or(0, |pair| *pair.1))
        };
        let mut addresses: Vec<i128> = self.items.iter().map(address).collect();
        addresses.sort_unstable();
        addresses.dedup();
        let fetched: i128 = addresses.windows(2).map(|pair| (pair[1] - pair[0]).clamp(size, unit)).sum();
        (fetched + size) as f64 / (addresses.len() as i128 * size) as f64
    }
}
