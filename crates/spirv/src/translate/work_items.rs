//! Work-item functions.

use super::site::{Outcome, Site, known};

/// The shape of a work-item value.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Whole,
    /// It has an element for each dimension, and this value for a dimension past the third.
    Indexed(i64),
}

/// OpenCL's function without `get_`, and SPIR-V's variable.
type Row = (&'static str, &'static str, Shape);

const VALUES: [Row; 22] = [
    ("work_dim", "WorkDim", Shape::Whole),
    ("global_size", "GlobalSize", Shape::Indexed(1)),
    ("global_id", "GlobalInvocationId", Shape::Indexed(0)),
    ("global_offset", "GlobalOffset", Shape::Indexed(0)),
    ("local_size", "WorkgroupSize", Shape::Indexed(1)),
    ("enqueued_local_size", "EnqueuedWorkgroupSize", Shape::Indexed(1)),
    ("local_id", "LocalInvocationId", Shape::Indexed(0)),
    ("num_groups", "NumWorkgroups", Shape::Indexed(1)),
    ("group_id", "WorkgroupId", Shape::Indexed(0)),
    ("global_linear_id", "GlobalLinearId", Shape::Whole),
    ("local_linear_id", "LocalInvocationIndex", Shape::Whole),
    ("sub_group_size", "SubgroupSize", Shape::Whole),
    ("max_sub_group_size", "SubgroupMaxSize", Shape::Whole),
    ("num_sub_groups", "NumSubgroups", Shape::Whole),
    ("enqueued_num_sub_groups", "NumEnqueuedSubgroups", Shape::Whole),
    ("sub_group_id", "SubgroupId", Shape::Whole),
    ("sub_group_local_id", "SubgroupLocalInvocationId", Shape::Whole),
    ("sub_group_eq_mask", "SubgroupEqMaskKHR", Shape::Whole),
    ("sub_group_ge_mask", "SubgroupGeMaskKHR", Shape::Whole),
    ("sub_group_gt_mask", "SubgroupGtMaskKHR", Shape::Whole),
    ("sub_group_le_mask", "SubgroupLeMaskKHR", Shape::Whole),
    ("sub_group_lt_mask", "SubgroupLtMaskKHR", Shape::Whole),
];

/// The row of a name such as `BuiltInWorkDim`.
pub(super) fn find_variable(name: &str) -> Option<Row> {
    let name = name.strip_prefix("BuiltIn")?;
    VALUES.into_iter().find(|row| row.1 == name || row.1.strip_suffix("KHR") == Some(name))
}

/// Whether a name such as `BuiltInWorkgroupId` is that of a value with an element for each dimension.
pub(crate) fn is_indexed_variable(name: &str) -> bool {
    matches!(find_variable(name), Some((_, _, Shape::Indexed(_))))
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let name = known(site.name.strip_prefix("get_"))?;
    let (_, variable, _) = known(VALUES.iter().find(|row| row.0 == name))?;
    site.rename(&format!("BuiltIn{variable}"))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let (function, ..) = known(find_variable(site.name))?;
    site.rename(&format!("get_{function}"))
}
