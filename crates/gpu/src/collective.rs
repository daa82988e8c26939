//! What the work-items of a sub-group or a work-group do together, by the names that each target gives it.
//!
//! A name says what is meant, not that the function has the right types: whoever relies on those checks them.

use sinter_spirv::mangle::{self, Scalar, Signature, Type};

/// A barrier, or a function whose result depends on the arguments of other work-items.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Collective {
    /// What is done.
    pub operation: Operation,
    /// Within which group.
    pub scope: Scope,
    /// Which of that group take part.
    pub members: Members,
    /// The position of the first argument that [`Operation`] describes. Scopes, masks and barrier ids come before it.
    pub first_operand: usize,
}

/// The group within which a [`Collective`] works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A sub-group, warp or wavefront.
    SubGroup,
    /// A work-group or block.
    WorkGroup,
    /// The one whose number in SPIR-V is the first argument.
    Argument,
}

/// Who takes part in a [`Collective`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Members {
    /// The whole group, at the same call in the same iteration. This is OpenCL's rule.
    All,
    /// Likewise, but a work-item that has returned counts as present. This is the rule of CUDA and HIP.
    Running,
    /// All that have not returned, at any barrier of this kind whose first argument is the same.
    RunningAnywhere,
    /// Those that reach this call together. Nobody is waited for.
    Active,
    /// The lanes in the mask at this argument position that have not returned, at any call of this kind with that mask.
    Mask(usize),
}

/// What a [`Collective`] does. The operands are given in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// Waits, and orders memory.
    Barrier(Ordered),
    /// `(value)`: one truth value for all.
    Vote(Vote),
    /// `(truth)`: a [`Vote`] that also orders all memory, as CUDA's `__syncthreads_and` does.
    BarrierVote(Vote),
    /// `()`: true for the first member alone.
    Elect,
    /// `(truth)`: a mask of the members that say so. Without the operand, a mask of all members.
    Ballot,
    /// `(left, right, predicate)`: a mask of the members for which this `icmp` holds.
    BallotOfComparison,
    /// `(mask, ...)`: something about a mask, which needs no other work-item.
    InspectBallot(Inspection),
    /// `(value)`: a mask of the members that have the same value.
    MatchAny,
    /// `(value)`: the mask and true if all have the same value, or else 0 and false.
    MatchAll,
    /// `(value, ...)`: a reduction or a scan.
    Combine(Combiner, Extent),
    /// `(value, id...)`: the value of the member with this local id, in one to three scalars or a vector.
    Broadcast,
    /// `(value)`: the value of the first member.
    BroadcastFirst,
    /// The value of another lane.
    Shuffle(Shuffle),
    /// `(to, from, count, event)`, or `(to, from, count, stride, event)`: starts a copy to or from local memory.
    AsyncCopy,
    /// `(pointer)`: each lane loads the element at its own position, and further ones a sub-group apart.
    BlockRead,
    /// `(pointer, value)`: the same for a store.
    BlockWrite,
}

/// The memory whose accesses a barrier orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ordered {
    /// `(flags, ...)`: what OpenCL's fence flags say.
    Flags,
    /// `(memory scope, semantics)`: what SPIR-V's memory semantics say.
    Semantics,
    /// All of it.
    Everything,
}

/// How the values of all members become one answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vote {
    /// Whether none is zero.
    All,
    /// Whether some are not zero.
    Any,
    /// Whether they are equal.
    Equal,
    /// How many are not zero.
    Count,
}

/// What is asked of a mask of lanes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inspection {
    /// The bit of this lane.
    OwnBit,
    /// `(mask, lane)`: the bit of that lane.
    Bit,
    /// How many bits are set.
    Count(Extent),
    /// The lowest lane that is set.
    Lowest,
    /// The highest lane that is set.
    Highest,
}

/// How two values are combined. For floats, the signed and the unsigned forms mean the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Combiner {
    Add,
    Mul,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
}

/// Whose values each member gets combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Those of all members.
    Reduce,
    /// Those up to its own.
    InclusiveScan,
    /// Those before its own.
    ExclusiveScan,
    /// `(value, size)`: those of its cluster of this many lanes.
    Clustered,
    /// The one whose number in SPIR-V is the second argument.
    Argument,
}

/// Which lane a shuffle reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shuffle {
    /// `(value, number)`
    Plain(Source),
    /// `(value, number, clamp and segment mask)`: PTX's `shfl`, which keeps its own value if the source is out of range.
    Ptx(Source),
    /// `(value, distance)` or `(value, distance, cluster size)`: the lane that far above, wrapping round.
    Rotate,
    /// `(previous, current, distance)`: below lane 0 come the lanes of `previous`.
    IntelUp,
    /// `(current, next, distance)`: above the last lane come the lanes of `next`.
    IntelDown,
    /// `(four times a lane, value)`: AMDGCN's `ds.bpermute`, which gets 0 from a lane that is not active.
    Pull,
    /// `(four times a lane, value)`: AMDGCN's `ds.permute`, which names the lane that receives.
    Push,
    /// `(value, pattern)`: AMDGCN's `ds.swizzle`.
    Swizzle,
}

/// How a lane is found from one's own and a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// It is the number.
    Index,
    /// One's own, with the bits of the number flipped.
    Xor,
    /// One's own less the number.
    Up,
    /// One's own plus the number.
    Down,
}

impl Collective {
    /// What a function of this name does, whether the name is mangled or not.
    pub fn from_name(symbol: &[u8]) -> Option<Self> {
        let name = str::from_utf8(mangle::base_name(symbol).unwrap_or(symbol)).ok()?;
        if let Some(intrinsic) = name.strip_prefix("llvm.nvvm.") {
            Self::nvptx(intrinsic)
        } else if let Some(intrinsic) = name.strip_prefix("llvm.amdgcn.") {
            Self::amdgcn(intrinsic)
        } else if let Some(operation) = name.strip_prefix("__spirv_") {
            Self::spirv(operation)
        } else if let Some(operation) = name.strip_prefix("intel_sub_group_") {
            Self::intel(operation)
        } else {
            Self::library(name, symbol)
        }
    }

    fn new(operation: Operation, scope: Scope, members: Members, first_operand: usize) -> Option<Self> {
        Some(Self { operation, scope, members, first_operand })
    }

    fn of_active_lanes(operation: Operation) -> Option<Self> {
        Self::new(operation, Scope::SubGroup, Members::Active, 0)
    }

    fn library(name: &str, symbol: &[u8]) -> Option<Self> {
        let of_work_group = |operation| Self::new(operation, Scope::WorkGroup, Members::All, 0);
        match name {
            "barrier" => of_work_group(Operation::Barrier(Ordered::Flags)),
            "async_work_group_copy" | "async_work_group_strided_copy" => of_work_group(Operation::AsyncCopy),
            "wait_group_events" => of_work_group(Operation::Barrier(Ordered::Everything)),
            "__ockl_wfall_i32" => Self::of_active_lanes(Operation::Vote(Vote::All)),
            "__ockl_wfany_i32" => Self::of_active_lanes(Operation::Vote(Vote::Any)),
            _ => match name.strip_prefix("work_group_") {
                Some(operation) => Self::opencl(Scope::WorkGroup, operation, symbol),
                None => Self::opencl(Scope::SubGroup, name.strip_prefix("sub_group_")?, symbol),
            },
        }
    }

    fn opencl(scope: Scope, name: &str, symbol: &[u8]) -> Option<Self> {
        const EXTENTS: [(&str, Extent); 4] = [
            ("reduce_", Extent::Reduce),
            ("scan_inclusive_", Extent::InclusiveScan),
            ("scan_exclusive_", Extent::ExclusiveScan),
            ("clustered_reduce_", Extent::Clustered),
        ];
        let (name, uniform) =
            name.strip_prefix("non_uniform_").map_or((name, Members::All), |rest| (rest, Members::Active));
        let (operation, members) = match name {
            "barrier" => (Operation::Barrier(Ordered::Flags), uniform),
            "all" => (Operation::Vote(Vote::All), uniform),
            "any" => (Operation::Vote(Vote::Any), uniform),
            "all_equal" => (Operation::Vote(Vote::Equal), uniform),
            "broadcast" => (Operation::Broadcast, uniform),
            _ => match EXTENTS.iter().find_map(|&(prefix, extent)| Some((extent, name.strip_prefix(prefix)?))) {
                Some((extent, word)) => {
                    let members = if extent == Extent::Clustered { Members::Active } else { uniform };
                    (Operation::Combine(Combiner::of_word(word, takes_unsigned(symbol))?, extent), members)
                }
                None => (Operation::of_opencl_extension(name)?, Members::Active),
            },
        };
        (scope == Scope::SubGroup || members == Members::All).then_some(())?;
        Self::new(operation, scope, members, 0)
    }

    fn intel(name: &str) -> Option<Self> {
        let shuffle = match name {
            "shuffle" => Shuffle::Plain(Source::Index),
            "shuffle_xor" => Shuffle::Plain(Source::Xor),
            "shuffle_up" => Shuffle::IntelUp,
            "shuffle_down" => Shuffle::IntelDown,
            _ if name.starts_with("block_read") => {
                return Self::new(Operation::BlockRead, Scope::SubGroup, Members::All, 0);
            }
            _ if name.starts_with("block_write") => {
                return Self::new(Operation::BlockWrite, Scope::SubGroup, Members::All, 0);
            }
            _ => return None,
        };
        Self::of_active_lanes(Operation::Shuffle(shuffle))
    }

    fn spirv(name: &str) -> Option<Self> {
        // The rest of the name spells the type of the result.
        let name = name.split('_').next()?;
        let Some(name) = name.strip_prefix("Group") else {
            return match name {
                "ControlBarrier" => Self::new(Operation::Barrier(Ordered::Semantics), Scope::Argument, Members::All, 1),
                "SubgroupShuffleINTEL" => Self::intel("shuffle"),
                "SubgroupShuffleXorINTEL" => Self::intel("shuffle_xor"),
                "SubgroupShuffleUpINTEL" => Self::intel("shuffle_up"),
                "SubgroupShuffleDownINTEL" => Self::intel("shuffle_down"),
                "SubgroupBlockReadINTEL" => Self::intel("block_read"),
                "SubgroupBlockWriteINTEL" => Self::intel("block_write"),
                _ => None,
            };
        };
        let (name, members) =
            name.strip_prefix("NonUniform").map_or((name, Members::All), |rest| (rest, Members::Active));
        let operation = match name.trim_end_matches("KHR") {
            "All" => Operation::Vote(Vote::All),
            "Any" => Operation::Vote(Vote::Any),
            "AllEqual" => Operation::Vote(Vote::Equal),
            "Elect" => Operation::Elect,
            "Broadcast" => Operation::Broadcast,
            "BroadcastFirst" => Operation::BroadcastFirst,
            "Ballot" => Operation::Ballot,
            "InverseBallot" => Operation::InspectBallot(Inspection::OwnBit),
            "BallotBitExtract" => Operation::InspectBallot(Inspection::Bit),
            "BallotBitCount" => Operation::InspectBallot(Inspection::Count(Extent::Argument)),
            "BallotFindLSB" => Operation::InspectBallot(Inspection::Lowest),
            "BallotFindMSB" => Operation::InspectBallot(Inspection::Highest),
            "Shuffle" => Operation::Shuffle(Shuffle::Plain(Source::Index)),
            "ShuffleXor" => Operation::Shuffle(Shuffle::Plain(Source::Xor)),
            "ShuffleUp" => Operation::Shuffle(Shuffle::Plain(Source::Up)),
            "ShuffleDown" => Operation::Shuffle(Shuffle::Plain(Source::Down)),
            "Rotate" => Operation::Shuffle(Shuffle::Rotate),
            "AsyncCopy" => Operation::AsyncCopy,
            "WaitEvents" => Operation::Barrier(Ordered::Everything),
            word => Operation::Combine(Combiner::of_spirv(word)?, Extent::Argument),
        };
        let has_extent = matches!(operation, Operation::Combine(..) | Operation::InspectBallot(Inspection::Count(_)));
        Self::new(operation, Scope::Argument, members, 1 + usize::from(has_extent))
    }

    fn nvptx(name: &str) -> Option<Self> {
        const BARRIER: Operation = Operation::Barrier(Ordered::Everything);
        let of_block = |operation, members, first| Self::new(operation, Scope::WorkGroup, members, first);
        let of_mask = |operation| Self::new(operation, Scope::SubGroup, Members::Mask(0), 1);
        let reduction = |word| match word {
            "popc" => Some(Operation::BarrierVote(Vote::Count)),
            "and" => Some(Operation::BarrierVote(Vote::All)),
            "or" => Some(Operation::BarrierVote(Vote::Any)),
            _ => None,
        };
        let vote = |word| match word {
            "all" => Some(Operation::Vote(Vote::All)),
            "any" => Some(Operation::Vote(Vote::Any)),
            "uni" => Some(Operation::Vote(Vote::Equal)),
            "ballot" => Some(Operation::Ballot),
            _ => None,
        };
        let shuffle = |word| {
            let sources = [("idx", Source::Index), ("bfly", Source::Xor), ("up", Source::Up), ("down", Source::Down)];
            sources.into_iter().find(|row| row.0 == word).map(|row| Operation::Shuffle(Shuffle::Ptx(row.1)))
        };
        match name.split('.').collect::<Vec<_>>()[..] {
            ["barrier0"] => of_block(BARRIER, Members::Running, 0),
            ["barrier0", word] => of_block(reduction(word)?, Members::Running, 0),
            ["barrier", "n"] | ["bar", "sync"] | ["barrier", "cta", "sync", "aligned", "all"] => {
                of_block(BARRIER, Members::Running, 1)
            }
            ["barrier", "sync"] | ["barrier", "cta", "sync", "all"] => of_block(BARRIER, Members::RunningAnywhere, 1),
            ["barrier", "cta", "red", word, "aligned", "all"] => of_block(reduction(word)?, Members::Running, 1),
            ["barrier", "cta", "red", word, "all"] => of_block(reduction(word)?, Members::RunningAnywhere, 1),
            ["bar", "warp", "sync"] => of_mask(BARRIER),
            ["activemask"] => Self::of_active_lanes(Operation::Ballot),
            ["vote", word] => Self::of_active_lanes(vote(word)?),
            ["vote", word, "sync"] => of_mask(vote(word)?),
            ["shfl", word, _] => Self::of_active_lanes(shuffle(word)?),
            ["shfl", "sync", word, _] => of_mask(shuffle(word)?),
            ["match", "any", "sync", _] => of_mask(Operation::MatchAny),
            ["match", "all", "sync", _] => of_mask(Operation::MatchAll),
            ["redux", "sync", word] => {
                let operation = Operation::Combine(Combiner::of_intrinsic(word)?, Extent::Reduce);
                Self::new(operation, Scope::SubGroup, Members::Mask(1), 0)
            }
            _ => None,
        }
    }

    fn amdgcn(name: &str) -> Option<Self> {
        const BARRIER: Operation = Operation::Barrier(Ordered::Everything);
        Self::of_active_lanes(match name.split('.').collect::<Vec<_>>()[..] {
            ["s", "barrier"] => return Self::new(BARRIER, Scope::WorkGroup, Members::Running, 0),
            ["wave", "barrier"] => BARRIER,
            ["wave", "reduce", word, ..] => Operation::Combine(Combiner::of_intrinsic(word)?, Extent::Reduce),
            ["ballot", ..] => Operation::Ballot,
            ["icmp", ..] => Operation::BallotOfComparison,
            ["inverse", "ballot", ..] => Operation::InspectBallot(Inspection::OwnBit),
            ["readfirstlane", ..] => Operation::BroadcastFirst,
            ["readlane", ..] | ["wave", "shuffle", ..] => Operation::Shuffle(Shuffle::Plain(Source::Index)),
            ["ds", "bpermute"] => Operation::Shuffle(Shuffle::Pull),
            ["ds", "permute"] => Operation::Shuffle(Shuffle::Push),
            ["ds", "swizzle"] => Operation::Shuffle(Shuffle::Swizzle),
            _ => return None,
        })
    }
}

impl Operation {
    /// The functions of OpenCL's sub-group extensions that never wait, by their names after `sub_group_`.
    fn of_opencl_extension(name: &str) -> Option<Self> {
        Some(match name {
            "elect" => Self::Elect,
            "broadcast_first" => Self::BroadcastFirst,
            "ballot" => Self::Ballot,
            "inverse_ballot" => Self::InspectBallot(Inspection::OwnBit),
            "ballot_bit_extract" => Self::InspectBallot(Inspection::Bit),
            "ballot_bit_count" => Self::InspectBallot(Inspection::Count(Extent::Reduce)),
            "ballot_inclusive_scan" => Self::InspectBallot(Inspection::Count(Extent::InclusiveScan)),
            "ballot_exclusive_scan" => Self::InspectBallot(Inspection::Count(Extent::ExclusiveScan)),
            "ballot_find_lsb" => Self::InspectBallot(Inspection::Lowest),
            "ballot_find_msb" => Self::InspectBallot(Inspection::Highest),
            "shuffle" => Self::Shuffle(Shuffle::Plain(Source::Index)),
            "shuffle_xor" => Self::Shuffle(Shuffle::Plain(Source::Xor)),
            "shuffle_up" => Self::Shuffle(Shuffle::Plain(Source::Up)),
            "shuffle_down" => Self::Shuffle(Shuffle::Plain(Source::Down)),
            "rotate" | "clustered_rotate" => Self::Shuffle(Shuffle::Rotate),
            _ => return None,
        })
    }
}

impl Combiner {
    fn of_word(word: &str, is_unsigned: bool) -> Option<Self> {
        Some(match word {
            "add" => Self::Add,
            "mul" => Self::Mul,
            "min" if is_unsigned => Self::UnsignedMin,
            "max" if is_unsigned => Self::UnsignedMax,
            "min" => Self::SignedMin,
            "max" => Self::SignedMax,
            "and" => Self::And,
            "or" => Self::Or,
            "xor" => Self::Xor,
            "logical_and" => Self::LogicalAnd,
            "logical_or" => Self::LogicalOr,
            "logical_xor" => Self::LogicalXor,
            _ => return None,
        })
    }

    /// A word such as `umin` or `fadd`.
    fn of_intrinsic(word: &str) -> Option<Self> {
        Self::of_word(word.strip_prefix(['u', 'f']).unwrap_or(word), word.starts_with('u'))
    }

    fn of_spirv(word: &str) -> Option<Self> {
        Some(match word {
            "IAdd" | "FAdd" => Self::Add,
            "IMul" | "FMul" => Self::Mul,
            "SMin" | "FMin" => Self::SignedMin,
            "SMax" | "FMax" => Self::SignedMax,
            "UMin" => Self::UnsignedMin,
            "UMax" => Self::UnsignedMax,
            "BitwiseAnd" => Self::And,
            "BitwiseOr" => Self::Or,
            "BitwiseXor" => Self::Xor,
            "LogicalAnd" => Self::LogicalAnd,
            "LogicalOr" => Self::LogicalOr,
            "LogicalXor" => Self::LogicalXor,
            _ => return None,
        })
    }
}

fn takes_unsigned(symbol: &[u8]) -> bool {
    use Scalar::{UChar, UInt, ULong, UShort};
    let first = Signature::demangle(symbol).ok().and_then(|signature| signature.params.types.into_iter().next());
    matches!(first, Some(Type::Scalar(UChar | UShort | UInt | ULong) | Type::Vector(_, UChar | UShort | UInt | ULong)))
}

/// What a work-item can ask about its sub-group without meeting the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubGroupQuery {
    /// How many work-items it has. The last of a work-group may have fewer than the others.
    Size,
    /// The size of a whole one.
    MaxSize,
    /// How many the work-group has.
    Count,
    /// Its position in the work-group.
    Id,
    /// The work-item's position in it.
    Lane,
    /// A mask of the lanes that stand in this relation to the work-item's own.
    Mask(LaneRelation),
}

/// How a lane compares with one's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "named after Rust's comparisons")]
pub enum LaneRelation {
    Eq,
    Ge,
    Gt,
    Le,
    Lt,
}

/// Each query's name after `get_` in OpenCL C, after `__spirv_BuiltIn`, and as a register of PTX.
const QUERIES: [(SubGroupQuery, &str, &str, Option<&str>); 11] = [
    (SubGroupQuery::Size, "sub_group_size", "SubgroupSize", None),
    (SubGroupQuery::MaxSize, "max_sub_group_size", "SubgroupMaxSize", Some("warpsize")),
    (SubGroupQuery::Count, "num_sub_groups", "NumSubgroups", None),
    (SubGroupQuery::Count, "enqueued_num_sub_groups", "NumEnqueuedSubgroups", None),
    (SubGroupQuery::Id, "sub_group_id", "SubgroupId", Some("warpid")),
    (SubGroupQuery::Lane, "sub_group_local_id", "SubgroupLocalInvocationId", Some("laneid")),
    (SubGroupQuery::Mask(LaneRelation::Eq), "sub_group_eq_mask", "SubgroupEqMask", Some("lanemask.eq")),
    (SubGroupQuery::Mask(LaneRelation::Ge), "sub_group_ge_mask", "SubgroupGeMask", Some("lanemask.ge")),
    (SubGroupQuery::Mask(LaneRelation::Gt), "sub_group_gt_mask", "SubgroupGtMask", Some("lanemask.gt")),
    (SubGroupQuery::Mask(LaneRelation::Le), "sub_group_le_mask", "SubgroupLeMask", Some("lanemask.le")),
    (SubGroupQuery::Mask(LaneRelation::Lt), "sub_group_lt_mask", "SubgroupLtMask", Some("lanemask.lt")),
];

impl SubGroupQuery {
    /// What a function or a variable of this name answers, whether the name is mangled or not.
    pub fn from_name(symbol: &[u8]) -> Option<Self> {
        let name = str::from_utf8(mangle::base_name(symbol).unwrap_or(symbol)).ok()?;
        let row = if let Some(name) = name.strip_prefix("__spirv_") {
            let name = name.trim_start_matches("BuiltIn").trim_end_matches("KHR");
            QUERIES.iter().find(|row| row.2 == name)
        } else if let Some(register) = name.strip_prefix("llvm.nvvm.read.ptx.sreg.") {
            QUERIES.iter().find(|row| row.3 == Some(register))
        } else if let Some(name) = name.strip_prefix("get_") {
            QUERIES.iter().find(|row| row.1 == name)
        } else {
            return match name {
                "llvm.amdgcn.wavefrontsize" => Some(Self::MaxSize),
                "llvm.amdgcn.wave.id" => Some(Self::Id),
                "__ockl_lane_u32" => Some(Self::Lane),
                _ => None,
            };
        };
        row.map(|row| row.0)
    }

    /// The answer for the work-item with the linear local id `item`, where sub-groups of `max_size` lanes, from 1 to
    /// 128, are cut from a work-group of `group_size` in the order of those ids.
    pub fn answer(self, item: u64, group_size: u64, max_size: u64) -> u128 {
        let lane = item % max_size;
        let below = |lane: u64| 1_u128.unbounded_shl(lane as u32).wrapping_sub(1);
        match self {
            Self::Size => max_size.min(group_size - (item - lane)).into(),
            Self::MaxSize => max_size.into(),
            Self::Count => group_size.div_ceil(max_size).into(),
            Self::Id => (item / max_size).into(),
            Self::Lane => lane.into(),
            Self::Mask(LaneRelation::Eq) => 1 << lane,
            Self::Mask(LaneRelation::Ge) => below(max_size) & !below(lane),
            Self::Mask(LaneRelation::Gt) => below(max_size) & !below(lane + 1),
            Self::Mask(LaneRelation::Le) => below(lane + 1),
            Self::Mask(LaneRelation::Lt) => below(lane),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(name: &str) -> Option<(Operation, Scope, Members)> {
        Collective::from_name(name.as_bytes()).map(|found| (found.operation, found.scope, found.members))
    }

    #[test]
    fn a_name_says_who_is_waited_for() {
        let least = Operation::Combine(Combiner::UnsignedMin, Extent::Reduce);
        assert_eq!(known("_Z21work_group_reduce_minj"), Some((least, Scope::WorkGroup, Members::All)));
        assert_eq!(known("_Z32sub_group_non_uniform_reduce_minj"), Some((least, Scope::SubGroup, Members::Active)));
        assert_eq!(known("llvm.nvvm.redux.sync.umin"), Some((least, Scope::SubGroup, Members::Mask(1))));
        let barrier = Operation::Barrier(Ordered::Everything);
        assert_eq!(known("llvm.amdgcn.s.barrier"), Some((barrier, Scope::WorkGroup, Members::Running)));
        assert_eq!(known("llvm.nvvm.barrier.sync"), Some((barrier, Scope::WorkGroup, Members::RunningAnywhere)));
    }

    #[test]
    fn a_name_that_only_starts_alike_is_not_known() {
        for name in
            ["llvm.nvvm.barrier.sync.cnt", "llvm.amdgcn.s.barrier.signal", "work_group_shuffle", "sub_group_sort"]
        {
            assert_eq!(known(name), None, "{name}");
        }
    }

    #[test]
    fn the_last_sub_group_may_be_short() {
        use SubGroupQuery::*;
        let answers = [Size, MaxSize, Count, Id, Lane, Mask(LaneRelation::Gt)].map(|query| query.answer(9, 10, 4));
        assert_eq!(answers, [2, 4, 3, 2, 1, 0b1100]);
        assert_eq!(Mask(LaneRelation::Le).answer(127, 128, 128), u128::MAX);
    }
}
