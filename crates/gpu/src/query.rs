//! What a work-item can ask about itself and its launch.

use crate::range::NdRange;

/// A work-item function, under whatever name a target gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Query {
    /// The position in the range, offset included.
    GlobalId,
    /// The position in the work-group.
    LocalId,
    /// The position of the work-group.
    GroupId,
    /// The number of work-items.
    GlobalSize,
    /// The size of a work-group.
    LocalSize,
    /// The size of a work-group as the host gave it, which is the same in a uniform range.
    EnqueuedLocalSize,
    /// The number of work-groups.
    NumGroups,
    /// The first global id.
    GlobalOffset,
    /// The size of a last, partial work-group: 0 in a uniform range.
    Remainder,
    /// The position in the range as one number, without the offset.
    GlobalLinearId,
    /// The position in the work-group as one number.
    LocalLinearId,
    /// The number of dimensions.
    WorkDim,
}

/// Each query's name in OpenCL C, and after `__spirv_BuiltIn`.
const NAMES: [(Query, &str, &str); 11] = [
    (Query::GlobalId, "get_global_id", "GlobalInvocationId"),
    (Query::LocalId, "get_local_id", "LocalInvocationId"),
    (Query::GroupId, "get_group_id", "WorkgroupId"),
    (Query::GlobalSize, "get_global_size", "GlobalSize"),
    (Query::LocalSize, "get_local_size", "WorkgroupSize"),
    (Query::EnqueuedLocalSize, "get_enqueued_local_size", "EnqueuedWorkgroupSize"),
    (Query::NumGroups, "get_num_groups", "NumWorkgroups"),
    (Query::GlobalOffset, "get_global_offset", "GlobalOffset"),
    (Query::GlobalLinearId, "get_global_linear_id", "GlobalLinearId"),
    (Query::LocalLinearId, "get_local_linear_id", "LocalInvocationIndex"),
    (Query::WorkDim, "get_work_dim", "WorkDim"),
];

impl Query {
    /// The query that OpenCL C calls `name`.
    pub(crate) fn from_opencl_name(name: &[u8]) -> Option<Self> {
        NAMES.iter().find(|names| names.1.as_bytes() == name).map(|names| names.0)
    }

    /// The query behind a function or variable such as `__spirv_BuiltInWorkgroupId`.
    pub(crate) fn from_spirv_name(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"__spirv_BuiltIn")?;
        NAMES.iter().find(|names| names.2.as_bytes() == name).map(|names| names.0)
    }

    /// Its names in OpenCL C and after `__spirv_BuiltIn`.
    pub(crate) fn names(self) -> Option<(&'static str, &'static str)> {
        NAMES.iter().find(|names| names.0 == self).map(|names| (names.1, names.2))
    }

    /// Whether it has an answer for each axis.
    pub fn has_axis(self) -> bool {
        !matches!(self, Self::GlobalLinearId | Self::LocalLinearId | Self::WorkDim)
    }

    /// Whether work-items of one launch get different answers.
    pub fn is_id(self) -> bool {
        matches!(self, Self::GlobalId | Self::LocalId | Self::GroupId | Self::GlobalLinearId | Self::LocalLinearId)
    }

    /// Whether the answer depends on the local size.
    pub fn concerns_groups(self) -> bool {
        !matches!(self, Self::GlobalId | Self::GlobalSize | Self::GlobalOffset | Self::GlobalLinearId | Self::WorkDim)
    }

    /// The answer for the work-item at `position`, which is counted from the offset, in groups of size `local`.
    /// Beyond the third axis, sizes are 1 and the rest is 0.
    pub fn answer(self, axis: u64, range: &NdRange, local: [u64; 3], position: [u64; 3]) -> u64 {
        let on_axis = |values: [u64; 3], beyond| {
            usize::try_from(axis).ok().and_then(|axis| values.get(axis).copied()).unwrap_or(beyond)
        };
        let linear = |at: [u64; 3], size: [u64; 3]| at[0] + size[0] * (at[1] + size[1] * at[2]);
        let (at, size, offset) = (on_axis(position, 0), on_axis(local, 1), on_axis(range.offset(), 0));
        match self {
            Self::GlobalId => at + offset,
            Self::LocalId => at % size,
            Self::GroupId => at / size,
            Self::GlobalSize => on_axis(range.global(), 1),
            Self::LocalSize | Self::EnqueuedLocalSize => size,
            Self::NumGroups => on_axis(range.global(), 1) / size,
            Self::GlobalOffset => offset,
            Self::Remainder => 0,
            Self::GlobalLinearId => linear(position, range.global()),
            Self::LocalLinearId => linear(std::array::from_fn(|axis| position[axis] % local[axis]), local),
            Self::WorkDim => range.dims() as u64,
        }
    }
}

/// Memory in which a launch describes itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// The HSA packet behind `llvm.amdgcn.dispatch.ptr`.
    DispatchPacket,
    /// What `llvm.amdgcn.implicitarg.ptr` points to, from code object version 5 on.
    ImplicitArgs,
    /// The three offsets behind `llvm.nvvm.implicit.offset` and `llvm.amdgcn.implicit.offset`.
    Offsets,
    /// A variable such as `@__spirv_BuiltInWorkgroupId`, with lanes of this many bytes.
    Variable(Query, u64),
}

/// The answers to one query within a [`Record`], one after the other for each axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RecordField {
    /// What they answer.
    pub query: Query,
    /// Where the first starts.
    pub offset: u64,
    /// The size of each, in bytes.
    pub size: u64,
}

impl RecordField {
    /// How many answers there are.
    pub fn axes(self) -> u64 {
        if self.query.has_axis() { 3 } else { 1 }
    }
}

impl Record {
    /// The fields that depend on the range.
    pub fn fields(self) -> impl Iterator<Item = RecordField> {
        let (fixed, variable): (&[_], _) = match self {
            Self::DispatchPacket => {
                (&[(Query::WorkDim, 2, 2), (Query::LocalSize, 4, 2), (Query::GlobalSize, 12, 4)], None)
            }
            Self::ImplicitArgs => (
                &[
                    (Query::NumGroups, 0, 4),
                    (Query::LocalSize, 12, 2),
                    (Query::Remainder, 18, 2),
                    (Query::GlobalOffset, 40, 8),
                    (Query::WorkDim, 64, 2),
                ],
                None,
            ),
            Self::Offsets => (&[(Query::GlobalOffset, 0, 4)], None),
            Self::Variable(query, size) => (&[], Some((query, 0, size))),
        };
        fixed.iter().copied().chain(variable).map(|(query, offset, size)| RecordField { query, offset, size })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_follow_the_range() {
        let range = NdRange::new(&[8, 6], Some(&[4, 2]), Some(&[100, 0])).unwrap();
        let answer = |query: Query, axis| query.answer(axis, &range, [4, 2, 1], [5, 3, 0]);
        assert_eq!([Query::GlobalId, Query::LocalId, Query::GroupId].map(|query| answer(query, 0)), [105, 1, 1]);
        assert_eq!([Query::NumGroups, Query::GlobalSize, Query::LocalSize].map(|query| answer(query, 1)), [3, 6, 2]);
        assert_eq!(
            [Query::GlobalLinearId, Query::LocalLinearId, Query::WorkDim].map(|query| answer(query, 0)),
            [29, 5, 2]
        );
        assert_eq!([Query::GlobalId, Query::GlobalSize, Query::NumGroups].map(|query| answer(query, 7)), [0, 1, 1]);
    }
}
