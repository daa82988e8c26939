//! Barriers and fences.

use sinter_ir::IntPredicate;

use super::memory_model::{
    ACQ_REL, ACQUIRE, OPENCL_FENCE, OPENCL_ORDER, OPENCL_SCOPE, RELEASE, SEQ_CST, SPIRV_ORDER, SPIRV_SCOPE, SUB_GROUP,
    WORK_GROUP, storage_bits, union,
};
use super::site::{OpenClVersion, Outcome, Site, Skip, known, refuse, require};

/// OpenCL's name, SPIR-V's, who takes part, and the order.
const BARRIERS: [(&str, &str, u32, u32); 5] = [
    ("work_group_barrier", "ControlBarrier", WORK_GROUP, SEQ_CST),
    ("barrier", "ControlBarrier", WORK_GROUP, SEQ_CST),
    ("sub_group_barrier", "ControlBarrier", SUB_GROUP, SEQ_CST),
    ("intel_work_group_barrier_arrive", "ControlBarrierArriveINTEL", WORK_GROUP, RELEASE),
    ("intel_work_group_barrier_wait", "ControlBarrierWaitINTEL", WORK_GROUP, ACQUIRE),
];

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let (scope, order) = match site.name {
        "mem_fence" => (site.int(WORK_GROUP), site.int(ACQ_REL)),
        "read_mem_fence" => (site.int(WORK_GROUP), site.int(ACQUIRE)),
        "write_mem_fence" => (site.int(WORK_GROUP), site.int(RELEASE)),
        "atomic_work_item_fence" => (SPIRV_SCOPE.convert(site, 2)?, SPIRV_ORDER.convert(site, 1)?),
        _ => return barrier_to_spirv(site),
    };
    let storage = storage_bits(site, 0)?;
    let semantics = union(site, storage, order);
    site.commit(site.edit("MemoryBarrier").set_args([scope, semantics]))
}

fn barrier_to_spirv(site: &mut Site<'_>) -> Outcome {
    let &(_, name, group, order) = known(BARRIERS.iter().find(|row| row.0 == site.name))?;
    require(site.args.len() <= 2)?;
    let scope = if site.args.len() == 2 { SPIRV_SCOPE.convert(site, 1)? } else { site.int(WORK_GROUP) };
    let (storage, nothing, order) = (storage_bits(site, 0)?, site.int(0), site.int(order));
    // A barrier that fences no memory orders nothing.
    let order = match site.module.as_u64(storage.value) {
        Some(0) => nothing,
        Some(_) => order,
        None => {
            let is_empty = site.build.icmp(IntPredicate::Eq, storage.value, nothing.value);
            let order = site.build.select(is_empty, nothing.value, order.value);
            site.arg(order)
        }
    };
    let semantics = union(site, storage, order);
    site.commit(site.edit(name).set_args([site.int(group), scope, semantics]))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let has_scopes = site.version == OpenClVersion::Cl20;
    if site.name == "MemoryBarrier" {
        let flags = OPENCL_FENCE.convert(site, 1)?;
        if !has_scopes {
            return site.commit(site.edit("mem_fence").set_args([flags]));
        }
        let args = [flags, OPENCL_ORDER.convert(site, 1)?, OPENCL_SCOPE.convert(site, 0)?];
        return site.commit(site.edit("atomic_work_item_fence").set_args(args));
    }
    if !BARRIERS.iter().any(|row| row.1 == site.name) {
        return Err(Skip::Unknown);
    }
    let group = site.constant(0)?;
    let name = match BARRIERS.iter().find(|row| row.1 == site.name && u64::from(row.2) == group) {
        Some(("work_group_barrier", ..)) if !has_scopes => "barrier",
        Some(row) => row.0,
        None => return refuse("OpenCL has no barrier for its execution scope"),
    };
    let flags = OPENCL_FENCE.convert(site, 2)?;
    let scope = has_scopes.then(|| OPENCL_SCOPE.convert(site, 1)).transpose()?;
    site.commit(site.edit(name).set_args([flags]).append_args(scope))
}
