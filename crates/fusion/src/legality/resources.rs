//! That kernels may share a function, and that the result can be launched wherever they could.

use rustc_hash::FxHashSet;
use sinter_gpu::NdRange;
use sinter_gpu::plan::Arg;

use crate::analysis::Analysis;
use crate::ids::{ArgPart, InputSet, LaunchId};
use crate::kernel::Input;
use crate::obstacle::{Obstacle, Resource};
use crate::schedule::{FusedLaunch, Scope};
use crate::space::Grid;
use crate::summary::Binding;

/// Each member is compared with each other, and little is gained beyond this many.
const MOST_LAUNCHES: usize = 64;
/// A larger constant is better read from the arguments than rebuilt by every work-item.
const LARGEST_BAKED_VALUE: usize = 256;
/// What each piece of local memory may be aligned to.
const LOCAL_ALIGN: u64 = 16;

fn within(resource: Resource, needed: u64, limit: u64) -> Result<(), Obstacle> {
    if needed > limit { Err(Obstacle::Limit { resource, needed, limit }) } else { Ok(()) }
}

/// Whether an input becomes a constant even if no proof has looked at it.
pub(crate) fn is_baked_anyway(input: &Input, arg: &Arg) -> bool {
    match arg {
        Arg::Scalar { constant, .. } => *constant,
        Arg::Bytes { bytes, constant, .. } => *constant && input.is_plain_data && bytes.len() <= LARGEST_BAKED_VALUE,
        _ => false,
    }
}

/// The inputs of `launch` that are no values, or that become constants anyway.
pub(crate) fn fixed_inputs(analysis: &Analysis<'_>, launch: LaunchId) -> InputSet {
    let mut fixed = InputSet::default();
    for (id, input) in analysis.kernel(launch).inputs().take(InputSet::EXACT) {
        if !input.is_value() || is_baked_anyway(input, analysis.arg(launch, input)) {
            fixed |= InputSet::of(id);
        }
    }
    fixed
}

/// The local memory that a launch has of its own.
pub(crate) fn local_bytes(analysis: &Analysis<'_>, launch: LaunchId) -> u64 {
    let arguments = analysis.launch(launch).args.iter().map(|arg| if let Arg::Local(bytes) = arg { *bytes } else { 0 });
    let pieces = arguments.chain([analysis.launch(launch).dynamic_local, analysis.kernel(launch).local_bytes]);
    pieces.map(|bytes| bytes.checked_next_multiple_of(LOCAL_ALIGN).unwrap_or(u64::MAX)).fold(0, u64::saturating_add)
}

/// What holds of the launches however they are arranged.
pub(super) fn check_kernels(analysis: &Analysis<'_>, launches: &[LaunchId]) -> Result<(), Obstacle> {
    within(Resource::Launches, launches.len() as u64, MOST_LAUNCHES as u64)?;
    let mut seen = Vec::new();
    for &launch in launches {
        let (kernel, summary) = (analysis.kernel(launch), analysis.summary(launch));
        if let Some(what) = summary.opacity.clone() {
            return Err(Obstacle::Opaque { kernel: kernel.name.clone(), what });
        } else if seen
            .iter()
            .any(|&(other, binding)| analysis.summary(other).kernel == summary.kernel && binding == summary.binding)
        {
            continue;
        }
        for &(other, binding) in &seen {
            let theirs = &analysis.kernel(other).properties;
            // A kernel that leaves the size of its sub-groups to the driver must not be given another's.
            let is_resized = theirs.sub_group_size != kernel.properties.sub_group_size
                && [(theirs, binding), (&kernel.properties, summary.binding)]
                    .iter()
                    .any(|(own, binding)| own.sub_group_size.is_none() && *binding >= Binding::SubGroups);
            if let Some(property) =
                kernel.properties.conflict(theirs).or(is_resized.then_some(crate::kernel::Properties::SUB_GROUP_SIZE))
            {
                return Err(Obstacle::Incompatible { property: property.to_owned() });
            }
        }
        seen.push((launch, summary.binding));
    }
    let instructions = launches.iter().map(|&launch| analysis.kernel(launch).instructions).sum();
    within(Resource::Instructions, instructions, analysis.options.code_budget)?;
    within(Resource::ConstantArguments, constant_arguments(analysis, launches), analysis.device.constant_arguments)?;
    within(Resource::ParameterBytes, parameter_bytes(analysis, launches), analysis.device.parameter_bytes)
}

/// Counts all that might be passed: a buffer that will leave global memory, and a scalar that a proof will use, too.
pub(crate) fn parameter_bytes(analysis: &Analysis<'_>, launches: &[LaunchId]) -> u64 {
    let (mut bytes, mut pointers) = (0_u64, FxHashSet::default());
    for &launch in launches {
        for (id, input) in analysis.kernel(launch).inputs() {
            let size = match (analysis.arg(launch, input), analysis.location(launch, id)) {
                (_, Some(location)) if !pointers.insert((location, input.passing)) => continue,
                (arg, None) if is_baked_anyway(input, arg) || *arg == Arg::Null => continue,
                (Arg::Scalar { value, .. }, _) => value.bytes().len() as u64,
                (Arg::Bytes { bytes, .. }, _) if !matches!(input.part, ArgPart::Pointer(_)) => bytes.len() as u64,
                _ => 8,
            };
            bytes = bytes.next_multiple_of(input.align.max(1)) + size;
        }
    }
    bytes
}

fn constant_arguments(analysis: &Analysis<'_>, launches: &[LaunchId]) -> u64 {
    let (mut pointers, mut variables) = (FxHashSet::default(), FxHashSet::default());
    for &launch in launches {
        let kernel = analysis.kernel(launch);
        variables.extend(kernel.effects.constant_variables.iter().copied());
        let inputs = kernel.inputs().filter(|(_, input)| input.passing.is_constant);
        pointers.extend(inputs.filter_map(|(id, input)| Some((analysis.location(launch, id)?, input.passing))));
    }
    (pointers.len() + variables.len()) as u64
}

/// What depends on the range and the storage.
pub(super) fn check_launch(analysis: &Analysis<'_>, fused: &FusedLaunch) -> Result<(), Obstacle> {
    let (device, options, grid) = (&analysis.device, &analysis.options, fused.grid);
    let own_grids = || fused.members().map(|member| analysis.summary(member.launch).grid);
    let sizes = grid.local.iter().chain(&grid.groups).chain(fused.phases.iter().flat_map(|phase| &phase.trips));
    let largest_loop =
        fused.phases.iter().map(|phase| phase.trips.iter().fold(1, |all: u64, &trips| all.saturating_mul(trips))).max();
    if sizes.clone().any(|&size| size == 0) || grid.count().saturating_mul(largest_loop.unwrap_or(1)) > 1 << 50 {
        return Err(Obstacle::Ranges);
    }
    // What one of the launches had is known to work.
    if !own_grids().any(|own| own.group_size() >= grid.group_size()) {
        within(Resource::GroupSize, grid.group_size(), device.group_size)?;
    }
    for launch in fused.launches() {
        within(
            Resource::GroupSize,
            grid.group_size(),
            analysis.kernel(launch).properties.largest_group.unwrap_or(u64::MAX),
        )?;
    }
    let has_unknown_property = fused.launches().any(|launch| analysis.kernel(launch).properties.has_unknown());
    let is_launchable =
        own_grids().any(|own| own == grid) || (!has_unknown_property && fits_every_device(analysis, grid));
    let mut pinned = pinned_ranges(analysis, fused);
    let first = pinned.next();
    if !is_launchable
        || pinned
            .any(|range| first.is_some_and(|first| (first.dims(), first.offset()) != (range.dims(), range.offset())))
    {
        return Err(Obstacle::Ranges);
    }

    let (mut needed, mut largest) = (0_u64, 0);
    for bytes in fused.launches().map(|launch| local_bytes(analysis, launch)) {
        (needed, largest) = (needed.saturating_add(bytes), largest.max(bytes));
    }
    for storage in &fused.storage {
        match storage.scope {
            Scope::Group => {
                needed = needed.saturating_add(storage.folding.size().min(1 << 60).next_multiple_of(LOCAL_ALIGN))
            }
            _ => within(Resource::PrivateMemory, storage.folding.size(), options.private_memory)?,
        }
    }
    if needed > largest {
        within(Resource::LocalMemory, needed, options.local_memory.min(device.local_memory))
    } else {
        Ok(())
    }
}

/// The ranges of the members that must keep theirs.
pub(crate) fn pinned_ranges<'a>(
    analysis: &'a Analysis<'_>,
    fused: &'a FusedLaunch,
) -> impl Iterator<Item = NdRange> + 'a {
    let summaries = fused.members().map(|member| analysis.summary(member.launch));
    summaries.filter(|summary| summary.binding == Binding::Range).map(|summary| summary.range)
}

/// CUDA's limits are the narrowest: 64 work-items along z, and 65,535 groups along y and z.
fn fits_every_device(analysis: &Analysis<'_>, grid: Grid) -> bool {
    let fits_cuda = grid.global()[0] < 1 << 31 && grid.groups[1].max(grid.groups[2]) <= 65535;
    grid.local[2] <= 64 && (fits_cuda || !analysis.has_narrow_ids)
}
