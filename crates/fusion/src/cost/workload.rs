//! Counting what a launch asks of a device.

use sinter_affine::Interval;
use sinter_gpu::Device;
use sinter_opt::scalar::LoopUnroll;

use super::lanes::Lanes;
use super::vectorisation::Vectorisation;
use crate::analysis::{Analysis, Object, Region};
use crate::ids::{InputSet, LaunchId};
use crate::legality::{fixed_inputs, local_bytes};
use crate::schedule::{FusedLaunch, Scope};
use crate::space::{Role, Space};
use crate::summary::Access;

/// The share of the bytes that are fetched needlessly which a cache does not save for the next access.
const CACHE_MISSES: f64 = 0.25;
/// What is taken for a loop whose end is not known.
const USUAL_TRIPS: f64 = 8.0;
/// How many gathers an access to a private array is worth if its loop is too large to unroll.
const STACK_GATHERS: f64 = 2.0;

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
    /// The divisions of integers by numbers that are not constant.
    pub divisions: f64,
    /// The accesses in which the driver does not see neighbouring work-items touch neighbouring bytes.
    pub gathers: f64,
    /// The bytes of global memory that it reads or writes. What a cache has just seen is not counted again.
    pub bytes: f64,
    /// Likewise, with those that come along because neighbours do not touch neighbouring bytes.
    pub moved_bytes: f64,
    /// How often a work-item waits at a barrier, summed over all.
    pub barriers: f64,
    /// The local memory of each group.
    pub local_bytes: u64,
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
        let vectorisation = Vectorisation::of(analysis, launch);
        let mut traffic = Traffic { analysis, launch, vectorisation, seen: Vec::new() };
        for phase in &launch.phases {
            workload.barriers += if phase.after_barrier { work_items } else { 0.0 };
            for member in &phase.members {
                let summary = analysis.summary(member.launch);
                let lanes = Lanes::of(analysis, device, &Space::fused(launch.grid, &phase.trips), member);
                let copies = phase.trips.iter().product::<u64>() as f64;
                let runs = (lanes.own.count() as f64 * lanes.idleness()).min(work_items * copies);
                workload.operations += runs * summary.operations(member.map.is_by_iteration());
                // Where a barrier stands behind a guard, drivers for CPUs take all work-items through it.
                workload.barriers += work_items * summary.work.barriers;
                let constants = constant_inputs(analysis, launch, member.launch);
                let divisions = summary.divisions.iter().filter(|divisions| !constants.contains(divisions.inputs));
                workload.divisions += summary.grid.count() as f64
                    * divisions.map(|divisions| divisions.count).sum::<f64>()
                    * vectorisation.division();
                let instructions = analysis.kernel(member.launch).instructions as f64;
                for region in analysis.regions(member.launch) {
                    let footprint = analysis.footprint(region);
                    let spread = lanes.spread(device, footprint);
                    let step = spread.step.filter(|_| constants.contains(footprint.scales));
                    let manner = Manner {
                        waste: spread.waste,
                        gathers: vectorisation.gathers(footprint, step),
                        is_unrolled: copies * own_trips(footprint, member.map.is_by_iteration()) * instructions
                            <= LoopUnroll::default().pragma_threshold() as f64,
                    };
                    traffic.add(&mut workload, region, manner, runs_of(analysis, region));
                }
            }
        }
        workload
    }
}

/// The inputs of `member` that are constants in `launch`, as far as can be told before it is proved.
fn constant_inputs(analysis: &Analysis<'_>, launch: &FusedLaunch, member: LaunchId) -> InputSet {
    if launch.as_alone().is_some() {
        return InputSet::default();
    }
    let (summary, mut constants) = (analysis.summary(member), fixed_inputs(analysis, member));
    if !analysis.options.general && !launch.is_specialised {
        constants |= summary.control_inputs;
        summary.footprints.iter().for_each(|footprint| constants |= footprint.inputs);
    }
    constants
}

/// How the work-items that run in step make an access.
#[derive(Clone, Copy)]
struct Manner {
    /// The bytes that are fetched for each that is used.
    waste: f64,
    /// How many gathers it takes each of them.
    gathers: f64,
    /// Whether the loops around it are short enough to be spelled out.
    is_unrolled: bool,
}

struct Traffic<'a> {
    analysis: &'a Analysis<'a>,
    launch: &'a FusedLaunch,
    vectorisation: Vectorisation,
    /// What has been touched, and whether it was written.
    seen: Vec<(Object, Interval, bool)>,
}

impl Traffic<'_> {
    /// Counts a region that is touched `runs` times.
    fn add(&mut self, workload: &mut Workload, region: &Region, manner: Manner, runs: f64) {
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
                // Neighbours read on where the reader does, unless each needs several elements.
                let footprint = analysis.footprint(input);
                let is_plain = manner.gathers == 0.0 && footprint.elements == 1;
                let gathers = if is_plain { 0.0 } else { self.vectorisation.gathers(footprint, None) };
                self.add(workload, input, Manner { gathers, ..manner }, copies);
            }
            return;
        }
        let storage = launch
            .storage
            .iter()
            .find(|storage| Object::Buffer(storage.buffer) == region.object && storage.bytes.overlaps(region.hull));
        workload.gathers += match storage.map(|storage| storage.scope) {
            Some(Scope::Iteration | Scope::Item)
                if manner.is_unrolled || self.vectorisation != Vectorisation::AcrossItems =>
            {
                0.0
            }
            // An array that does not become registers is on each lane's own stack.
            Some(Scope::Iteration | Scope::Item) => runs * analysis.footprint(region).elements as f64 * STACK_GATHERS,
            _ => runs * manner.gathers,
        };
        let is_cached = self.seen.iter().any(|&(object, hull, written)| {
            let shared = Interval::new(hull.least.max(region.hull.least), hull.most.min(region.hull.most));
            object == region.object && (written || !region.kind.writes()) && shared.count() > region.hull.count() / 2
        });
        if storage.is_some() || is_cached {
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
        workload.moved_bytes += bytes * (1.0 + (manner.waste - 1.0) * CACHE_MISSES);
    }
}

/// How often a region's access is run at most.
fn runs_of(analysis: &Analysis<'_>, region: &Region) -> f64 {
    let access = analysis.footprint(region);
    let repeats = access
        .address
        .terms()
        .iter()
        .filter_map(|term| term.atom.as_var())
        .filter(|&var| Role::of(var) == Role::Repeat);
    analysis.summary(region.launch).grid.count() as f64
        * own_trips(access, false)
        * repeats.map(|var| var.extent() as f64).product::<f64>()
}

/// How often a launch's own loops run `access`, perhaps without the outermost.
fn own_trips(access: &Access, is_by_iteration: bool) -> f64 {
    let counters = access.counters.iter().rev().skip(is_by_iteration.into());
    counters.map(|counter| if counter.extent() < 1 << 32 { counter.extent() as f64 } else { USUAL_TRIPS }).product()
}
