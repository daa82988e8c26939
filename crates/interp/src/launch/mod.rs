//! Running one launch: its arguments, its shape, and then one group after another.

mod arguments;
mod collectives;
mod group;
mod member;
mod records;
mod shuffles;

use sinter_gpu::plan::Launch;
use sinter_gpu::{NdRange, Target};
use sinter_ir::{Func, Module};

use self::arguments::Arguments;
pub(crate) use self::arguments::Buffers;
use self::group::Scheduler;
use crate::attributes::function_attribute;
use crate::error::{Result, RunError, unsupported};
use crate::machine::{Machine, Place};
use crate::options::Options;

/// The largest work-group that is chosen for a launch that names no size.
const CHOSEN_GROUP: u64 = 64;
/// OpenCL's ballots have no bits for more lanes.
const MAX_SUB_GROUP: u64 = 128;

/// Runs a launch that is bound to `kernel`, which has been lowered.
pub(crate) fn run(
    machine: &mut Machine<'_, '_>,
    (launch, kernel): (&Launch, Func),
    buffers: &Buffers<'_>,
    options: &Options,
) -> Result<(), RunError> {
    let (module, program, range) = (machine.module, machine.program, launch.range);
    if options.detect_races && range.count() >= u32::MAX.into() {
        return Err(unsupported("finding races among 2^32 or more work-items").into());
    }
    let (local, sub_group) = (local_size(module, kernel, &range), sub_group_size(module, kernel, options)?);
    if let Some(dynamic) = program.dynamic_local {
        machine.memory.resize(dynamic, launch.dynamic_local)?;
    }

    let mut arguments = Arguments::default();
    let passed = arguments.pass(module, machine.memory, (launch, kernel), buffers).map_err(RunError::from);
    let result = passed.and_then(|()| {
        let routine = program.routines[kernel].as_ref().expect("a kernel is lowered before it is launched");
        let place = Place { range, local, sub_group, position: [0; 3], item: 0 };
        Scheduler::new(machine, routine, &arguments, place, options.detect_races).run()
    });
    arguments.owned.into_iter().for_each(|object| machine.memory.free(object));
    machine.memory.end_launch();
    result
}

fn local_size(module: &Module, kernel: Func, range: &NdRange) -> [u64; 3] {
    let required = || Target::of(module).ok()?.required_local_size(module, kernel);
    range.local().or_else(required).unwrap_or([CHOSEN_GROUP.min(1 << range.global()[0].trailing_zeros()), 1, 1])
}

fn sub_group_size(module: &Module, kernel: Func, options: &Options) -> Result<u64> {
    let required = || {
        let node = module.find_attached(module[kernel].attachments, "intel_reqd_sub_group_size")?;
        module.md_as_u64(module.node(node).operand(0)?)
    };
    let size = match Target::of(module) {
        Ok(Target::Nvptx) => 32,
        Ok(Target::Amdgcn) => wavefront_size(module, kernel),
        _ => required().unwrap_or(options.sub_group_size),
    };
    if !size.is_power_of_two() || size > MAX_SUB_GROUP {
        return Err(unsupported(format!("sub-groups of {size} work-items")));
    }
    Ok(size)
}

fn wavefront_size(module: &Module, kernel: Func) -> u64 {
    let attribute = |key| function_attribute(module, kernel, key).unwrap_or_default();
    let (features, processor) = (attribute("target-features"), attribute("target-cpu"));
    // From `gfx1010` on the numbers have four digits, and wavefronts have 32 lanes unless a feature says otherwise.
    let is_narrow = match features.contains("+wavefrontsize") {
        true => features.contains("+wavefrontsize32"),
        false => processor.starts_with("gfx1"),
    };
    if is_narrow { 32 } else { 64 }
}
