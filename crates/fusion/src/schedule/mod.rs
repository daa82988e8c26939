//! The decision, as plain data: which launches share a kernel, who runs what, and where temporaries live.
//!
//! Anyone may make a [`Schedule`]. It is worth nothing until [`check`](crate::check) has accepted it.

mod folding;
mod print;

use sinter_affine::{IntegerSet, Interval};

pub use self::folding::{Folding, Level};
use crate::analysis::Analysis;
use crate::ids::{BufferId, LaunchId};
use crate::obstacle::{Obstacle, Unpromoted};
use crate::space::{Grid, Point, Space};
use crate::summary::Binding;

/// The launches of a new plan, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct Schedule {
    /// Each launch of the old plan is in exactly one.
    pub launches: Vec<FusedLaunch>,
}

/// One launch of the new plan.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FusedLaunch {
    /// Its range.
    pub grid: Grid,
    /// What each of its work-items does, in order.
    pub phases: Vec<Phase>,
    /// The launches that are not run at all: whoever reads what one would have written runs that part of it anew.
    pub recomputed: Vec<LaunchId>,
    /// The parts of temporaries that leave global memory.
    pub storage: Vec<Storage>,
    /// Whether it gets a kernel of its own even if it stands for only one launch, so that constants are baked in.
    pub is_specialised: bool,
    /// Why other temporaries stay. This is for the report, and is not checked.
    pub unpromoted: Vec<(BufferId, Unpromoted)>,
    /// Why it is not part of an earlier launch. This too is only for the report.
    pub apart: Option<Apart>,
}

/// A failed attempt to fuse two launches.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Apart {
    /// The launch that was to join.
    pub launch: LaunchId,
    /// A launch of those that it was to join.
    pub from: LaunchId,
    /// What stood in the way.
    pub obstacle: Obstacle,
}

/// Launches that run one after the other within the same loops.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Phase {
    /// Whether the group first waits for all its work-items.
    pub after_barrier: bool,
    /// How often each loop goes round, the innermost first. Most phases have none.
    pub trips: Vec<u64>,
    /// What each iteration does.
    pub members: Vec<Member>,
}

/// A launch within a fused one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Member {
    /// The launch.
    pub launch: LaunchId,
    /// Who runs which of its work-items.
    pub map: WorkItemMap,
    /// How the map was found, for the report.
    pub technique: Technique,
}

/// Which of a launch's work-items a fused work-item runs.
///
/// If four scalar work-items move to each one of a kernel on `float4`s, the phase has a loop of 4 trips, `item` is at
/// the position `4*(L + 64*G) + T`, and the `owner` of the one at `i` is at the position `i / 4` in trip `i % 4`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct WorkItemMap {
    /// The launch's own ids, in the variables of [`Space::fused`].
    /// If it has a counter too, only that iteration of the launch's outer loop is run.
    pub item: Point,
    /// The points of the fused space that run anything.
    pub guard: IntegerSet,
    /// The opposite of `item`, in the variables of the launch. It is the witness that each is run exactly once.
    pub owner: Point,
}

/// How a launch came to be where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Technique {
    /// Each work-item keeps its place in the range.
    InPlace,
    /// The work-items are lined up against those of the fused range.
    LinedUp,
    /// Each work-item has moved to the one that shares its data.
    MovedToItem,
    /// Each work-item has moved to the group that shares its data.
    MovedToGroup,
    /// Its groups have moved, whole, to those that share their data.
    MovedGroups,
    /// Each fused work-item runs a block of its work-items.
    Coarsened,
    /// Each iteration of its loop has become a work-item, or has joined a neighbour's.
    LoopMerged,
    /// It runs in a part of the range of its own.
    SideBySide,
    /// It is run anew wherever its result is read.
    Recomputed,
}

/// A part of a temporary that lives in private or local memory while one fused launch runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Storage {
    /// The temporary.
    pub buffer: BufferId,
    /// Which of its bytes.
    pub bytes: Interval,
    /// Who has a copy of the storage.
    pub scope: Scope,
    /// Where in that each byte goes.
    pub folding: Folding,
}

/// Who owns a piece of storage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// One iteration of a phase in one work-item. It is private memory, and mostly a register.
    Iteration,
    /// A work-item. It is private memory.
    Item,
    /// A work-group. It is local memory.
    Group,
}

impl WorkItemMap {
    /// The map under which the fused range is the launch's own, which has the work-items `own`.
    pub fn identity(own: &Space) -> Self {
        Self { item: Space::fused(own.grid(), &[]).identity(), guard: IntegerSet::UNIVERSE, owner: own.identity() }
    }

    /// Whether it moves the iterations of the launch's outer loop one by one.
    pub fn is_by_iteration(&self) -> bool {
        !self.item.counters.is_empty()
    }
}

impl FusedLaunch {
    /// One with these phases, and all temporaries where they were.
    pub fn new(grid: Grid, phases: Vec<Phase>) -> Self {
        Self {
            grid,
            phases,
            recomputed: Vec::new(),
            storage: Vec::new(),
            is_specialised: false,
            unpromoted: Vec::new(),
            apart: None,
        }
    }

    /// A launch as it is.
    pub fn alone(analysis: &Analysis<'_>, launch: LaunchId) -> Self {
        let own = analysis.work_items(launch);
        let member = Member { launch, map: WorkItemMap::identity(&own), technique: Technique::InPlace };
        Self::new(own.grid(), vec![Phase { after_barrier: false, trips: Vec::new(), members: vec![member] }])
    }

    /// The members of all phases, in order.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = &Member> + Clone {
        self.phases.iter().flat_map(|phase| &phase.members)
    }

    /// The launches that it stands for: those that are recomputed, and then the members.
    pub fn launches(&self) -> impl DoubleEndedIterator<Item = LaunchId> + Clone {
        self.recomputed.iter().copied().chain(self.members().map(|member| member.launch))
    }

    /// Whether no work-item exchanges data with another, or depends on its group.
    pub(crate) fn items_work_alone(&self, analysis: &Analysis<'_>) -> bool {
        self.phases.iter().all(|phase| !phase.after_barrier)
            && self.launches().all(|launch| analysis.binding(launch) == Binding::Free)
    }

    /// The launch that it is, if it stands for only one and is to be left as it is.
    pub fn as_alone(&self) -> Option<LaunchId> {
        let mut launches = self.launches();
        let is_changed = self.is_specialised || !self.storage.is_empty() || !self.recomputed.is_empty();
        launches.next().filter(|_| launches.next().is_none() && !is_changed)
    }
}
