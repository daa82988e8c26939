//! Which arguments a legal schedule rests on. They are baked in, so every argument that is left may be changed freely.
//!
//! In `if (i < n) out[at + i] = t[i + by] * gain`, fused behind the launch that writes `t`, `n` decides which accesses
//! there are and `by` where they meet the other launch's. Nothing has looked at `gain`, and `at` matters only if
//! another launch touches `out` too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, Object};
use crate::ids::{InputSet, LaunchId};
use crate::kernel::Origin;
use crate::schedule::{FusedLaunch, Schedule};

/// For each launch of the plan, given the position of the fused launch that it is in.
pub(super) fn of(analysis: &Analysis<'_>, schedule: &Schedule, positions: &[usize]) -> Vec<InputSet> {
    let mut assumed = vec![InputSet::default(); positions.len()];
    let mut assume = |launch: LaunchId, matters: &dyn Fn(Object) -> bool| {
        let summary = analysis.summary(launch);
        assumed[launch.index()] |= summary.control_inputs;
        for footprint in summary.footprints.iter().filter(|footprint| matters(analysis.resolve(launch, footprint).0)) {
            assumed[launch.index()] |= footprint.inputs;
        }
    };
    for fused in schedule.launches.iter().filter(|fused| fused.as_alone().is_none()) {
        let contested = contested_within(analysis, fused);
        fused.launches().for_each(|launch| assume(launch, &|object| contested.contains(&object)));
    }
    let relied_on = relied_on_across(analysis, schedule, positions);
    for launch in analysis.launches().filter(|_| !relied_on.is_empty()) {
        if possible_accesses(analysis, launch)
            .any(|(object, _)| object == Object::Anywhere || relied_on.contains(&object))
        {
            assume(launch, &|object| relied_on.contains(&object));
        }
    }
    assumed
}

/// Each object that some arguments would make `launch` touch, and whether it would write.
fn possible_accesses<'a>(analysis: &'a Analysis<'_>, launch: LaunchId) -> impl Iterator<Item = (Object, bool)> + 'a {
    let kernel = analysis.kernel(launch);
    let sites =
        kernel.effects.sites().flat_map(|(_, site)| site.origins.iter().map(|&origin| (origin, site.access.writes())));
    let is_opaque = kernel.effects.events.iter().any(|event| matches!(event.1, crate::kernel::Event::Opaque(_)));
    sites.chain(is_opaque.then_some((Origin::Unknown, true))).filter_map(move |(origin, writes)| match origin {
        Origin::Input(input) => Some((Object::Buffer(analysis.location(launch, input)?.buffer), writes)),
        Origin::Variable(global) => Some((Object::Variable(global), writes)),
        Origin::Unknown => Some((Object::Anywhere, writes)),
        _ => None,
    })
}

/// The objects whose addresses a proof about `fused` may have looked at.
fn contested_within(analysis: &Analysis<'_>, fused: &FusedLaunch) -> FxHashSet<Object> {
    let regions = || fused.launches().flat_map(|launch| analysis.regions(launch));
    let mut contested: FxHashSet<Object> = fused.storage.iter().map(|storage| Object::Buffer(storage.buffer)).collect();
    let writers: FxHashMap<Object, LaunchId> =
        regions().filter(|region| region.kind.writes()).map(|region| (region.object, region.launch)).collect();
    let by_iteration = fused.members().filter(|member| member.map.is_by_iteration()).map(|member| member.launch);
    let taken_apart: Vec<LaunchId> = by_iteration.chain(fused.recomputed.iter().copied()).collect();
    for region in regions() {
        if writers.get(&region.object).is_some_and(|&writer| writer != region.launch || taken_apart.contains(&writer)) {
            contested.insert(region.object);
        }
    }
    contested
}

/// The objects of which it matters to the order of the fused launches, or to what is dead, who touches which part.
fn relied_on_across(analysis: &Analysis<'_>, schedule: &Schedule, positions: &[usize]) -> FxHashSet<Object> {
    /// The latest fused launches that have touched and written an object so far.
    #[derive(Clone, Copy, Default)]
    struct Latest {
        touched: usize,
        written: usize,
    }
    // For each temporary, the first fused launch whose writes do not reach global memory.
    let mut withheld = FxHashMap::<Object, usize>::default();
    for (position, fused) in schedule.launches.iter().enumerate().rev() {
        let outputs =
            fused.recomputed.iter().flat_map(|&launch| analysis.regions(launch)).filter(|region| region.kind.writes());
        let objects = outputs
            .map(|region| region.object)
            .chain(fused.storage.iter().map(|storage| Object::Buffer(storage.buffer)));
        withheld.extend(objects.map(|object| (object, position)));
    }
    let (mut relied_on, mut latest) = (FxHashSet::default(), FxHashMap::<Object, Latest>::default());
    for launch in analysis.launches() {
        let position = positions[launch.index()];
        for (object, writes) in possible_accesses(analysis, launch) {
            let seen = latest.entry(object).or_default();
            let is_overtaking = position < if writes { seen.touched } else { seen.written };
            if is_overtaking || withheld.get(&object).is_some_and(|&first| first < position) {
                relied_on.insert(object);
            }
            *seen = Latest {
                touched: seen.touched.max(position),
                written: seen.written.max(if writes { position } else { 0 }),
            };
        }
    }
    // A launch that only other arguments would let touch anything must not have been overtaken either.
    if latest.contains_key(&Object::Anywhere) && (!withheld.is_empty() || !positions.is_sorted()) {
        relied_on.insert(Object::Anywhere);
    }
    relied_on
}
