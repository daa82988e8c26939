//! Why launches keep their order, why they stay apart, and why a temporary stays where it is.

use crate::ids::LaunchId;

/// In which order two launches touch the same bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Hazard {
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
}

/// How far apart the two ends of a dependence may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reach {
    /// In one work-item, so nothing is needed.
    Item,
    /// In one work-group, so a barrier is enough.
    Group,
    /// Anywhere, as far as is proved: only the end of a launch keeps them in order.
    Launch,
}

impl Reach {
    /// `work-item`, `work-group` or `launch`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Item => "work-item",
            Self::Group => "work-group",
            Self::Launch => "launch",
        }
    }
}

/// An access of one launch that must stay after an access of an earlier one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependence {
    /// The earlier launch.
    pub earlier: LaunchId,
    /// The later launch.
    pub later: LaunchId,
    /// The buffer; `None` for memory that is no buffer of the plan, or that a pointer of unknown origin reaches.
    pub buffer: Option<String>,
    /// Which reads and which writes.
    pub hazard: Hazard,
    /// How far apart they may be.
    pub reach: Reach,
    /// The element that the later launch touches, such as `i - 1`, where that is known.
    pub index: Option<String>,
    /// Where it does so, as `file:line`, if there is debug info.
    pub source: Option<String>,
}

/// Why launches cannot share a kernel, or why a schedule is not legal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A dependence that the schedule does not keep: it may cross work-groups, or lacks its barrier.
    Dependence(Dependence),
    /// Likewise, but the solver ran out of its budget, so it may be there only for want of a proof.
    SolverBudget(Dependence),
    /// One launch writes a buffer that the other reads through a cache which never sees writes.
    ConstantCache {
        /// The buffer.
        buffer: String,
    },
    /// No range keeps the work-groups, sub-groups and ids that each of them needs.
    Ranges,
    /// A map does not run each work-item of its launch exactly once.
    Map(LaunchId),
    /// A launch is missing from the schedule, or is in it twice.
    Membership(LaunchId),
    /// Work-items of this launch may leave ahead of a barrier or shuffle, so nothing may come after it.
    DivergentExit(LaunchId),
    /// The fused kernel would need more of something than it may have.
    Limit {
        /// What it needs.
        resource: Resource,
        /// How much.
        needed: u64,
        /// How much it may have.
        limit: u64,
    },
    /// A kernel does something that cannot be followed.
    Opaque {
        /// The kernel.
        kernel: String,
        /// What it does.
        what: Opacity,
    },
    /// Their kernels are compiled for different settings.
    Incompatible {
        /// The attribute, annotation, execution mode or kind of metadata in which they differ.
        property: String,
    },
    /// A temporary cannot be kept or recomputed as the schedule says.
    Temporary {
        /// The buffer.
        buffer: String,
        /// Why not.
        why: Unpromoted,
    },
    /// They share no data, and run too long for the cost of a launch to matter.
    NothingShared,
    /// They could be fused, but that is not expected to be faster.
    Slower {
        /// The expected time of the launches as they are, in nanoseconds.
        apart: f64,
        /// That of the fused launch.
        fused: f64,
    },
}

/// What a kernel has a limit on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Resource {
    #[error("launches in one kernel")]
    Launches,
    #[error("instructions")]
    Instructions,
    #[error("work-items in a group")]
    GroupSize,
    #[error("bytes of arguments")]
    ParameterBytes,
    #[error("`constant` arguments")]
    ConstantArguments,
    #[error("bytes of local memory")]
    LocalMemory,
    #[error("bytes of private memory")]
    PrivateMemory,
}

/// What a kernel does that rules out fusing it. The message follows the kernel's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Opacity {
    #[error("calls through a pointer")]
    IndirectCall,
    #[error("calls `@{0}`, which cannot be inlined")]
    NotInlined(String),
    #[error("has inline assembly that does more than load, store or compute")]
    Assembly,
    #[error("may unwind or jump out of a call")]
    Unwinding,
    #[error("ends work-items early with `@{0}`")]
    Exit(String),
    #[error("has a loop with several entries, or takes the address of a block")]
    ControlFlow,
    #[error("takes a value in an address space that it cannot be copied from")]
    Parameter,
    #[error("is launched on more than 2^48 work-items")]
    HugeRange,
}

/// Why a temporary stays in global memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Unpromoted {
    #[error("another launch uses it too")]
    UsedElsewhere,
    #[error("it is used other than by loads and stores at known places")]
    Unclear,
    #[error("its elements are not each confined to one work-item or work-group")]
    Shared,
    #[error("it may be read where nothing has written, and must keep its initial contents")]
    InitialContents,
    #[error("each work-item's or work-group's part is too large or too scattered")]
    TooLarge,
    #[error("what it is computed from is overwritten, or computing it has other effects")]
    NotRecomputable,
    #[error("moving it is not expected to be faster")]
    Slower,
}
