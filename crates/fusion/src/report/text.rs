//! The report for people: a paragraph for each launch of the new plan.

use std::fmt;

use sinter_gpu::plan::Arg;

use super::{Fact, Fate, Fusion, Group};
use crate::obstacle::{Dependence, Hazard, Obstacle, Opacity, Reach, Resource};
use crate::schedule::Technique;

impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (own, others) = match self.hazard {
            Hazard::ReadAfterWrite => ("reads", "write"),
            Hazard::WriteAfterRead => ("writes", "read"),
            Hazard::WriteAfterWrite => ("writes", "write"),
        };
        match (&self.buffer, &self.index) {
            (Some(buffer), Some(index)) => write!(f, "{own} {buffer}[{index}]")?,
            (Some(buffer), None) => write!(f, "{own} parts of {buffer}")?,
            (None, _) => write!(f, "{own} memory that cannot be traced to one buffer")?,
        }
        if let Some(source) = &self.source {
            write!(f, " ({source})")?;
        }
        let who = match self.reach {
            Reach::Item => "the same work-item",
            Reach::Group => "another work-item of its group",
            Reach::Launch => "another work-group",
        };
        write!(f, ", which {who} may {others}")
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dependence(dependence) => write!(f, "it {dependence}"),
            Self::SolverBudget(dependence) => {
                write!(f, "it {dependence}, as far as was proved before the solver's budget ran out")
            }
            Self::ConstantCache { buffer } => {
                write!(f, "one writes {buffer} and the other sees it as an image or as constant memory")
            }
            Self::Ranges => f.write_str("no range keeps the work-groups and ids that each of them needs"),
            Self::Map(launch) => {
                write!(f, "the map of launch {launch} does not run each of its work-items once, as it needs")
            }
            Self::Membership(launch) => write!(f, "launch {launch} is not in the schedule exactly once"),
            Self::DivergentExit(launch) => write!(
                f,
                "work-items of launch {launch} may leave ahead of a barrier or shuffle, so nothing may come after it"
            ),
            Self::Limit { resource: Resource::Instructions, needed, limit } => {
                write!(f, "together they have {needed} instructions, and the budget for fused code is {limit}")
            }
            Self::Limit { resource, needed, limit } => {
                write!(f, "that would make {needed} {resource}, and the limit is {limit}")
            }
            Self::Opaque { kernel, what } => write!(f, "`{kernel}` {what}"),
            Self::Incompatible { property } => write!(f, "they differ in `{property}`"),
            Self::Temporary { buffer, why } => write!(f, "{buffer} cannot leave global memory: {why}"),
            Self::NothingShared => f.write_str("they share no data, and run too long for one launch less to matter"),
            Self::Slower { apart, fused } => {
                write!(f, "fused they are expected to take {}, and apart {}", Time(*fused), Time(*apart))
            }
        }
    }
}

impl std::error::Error for Obstacle {}

impl Obstacle {
    /// What the author of the kernels or of the plan could change, where there is something.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::Dependence(Dependence { buffer: None, .. }) => {
                "pass each pointer as an argument or list it under `pointers`, and link in the functions that are called"
            }
            Self::Dependence(Dependence { index: None, .. }) => {
                "an index that depends on data fuses if a mask or a clamp keeps it within what one group touches"
            }
            Self::Dependence(Dependence { hazard: Hazard::ReadAfterWrite, .. }) => {
                "have one group write all that a group reads; or, if the writer is a cheap elementwise step, make its output a temporary and leave its inputs unchanged, so that it can be recomputed"
            }
            Self::Dependence(_) => "write to another buffer",
            Self::SolverBudget(_) => "simplify the index, or raise the solver's budget",
            Self::ConstantCache { .. } => "pass it as a global buffer to both",
            Self::Ranges => "launch the kernels that have barriers, local memory or atomics in groups of one size",
            Self::DivergentExit(_) => "guard the accesses with the test, instead of returning early",
            Self::Opaque { what: Opacity::NotInlined(_), .. } | Self::Incompatible { .. } => {
                "compile all the code with the same options"
            }
            Self::Opaque { what: Opacity::Exit(_), .. } => {
                "link in that function, or pass lengths that show that it is never called"
            }
            Self::NothingShared | Self::Slower { .. } => "`--aggressive` fuses them all the same",
            _ => return None,
        })
    }
}

impl Technique {
    /// One word for it, as in the JSON report.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// The name, and what it means for a launch.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::InPlace => ("in-place", "keeps each work-item in its place"),
            Self::LinedUp => ("lined-up", "has its work-items lined up against the others'"),
            Self::MovedToItem => ("moved-to-item", "has each work-item moved to the one that shares its data"),
            Self::MovedToGroup => ("moved-to-group", "has each work-item moved to the group that shares its data"),
            Self::MovedGroups => ("moved-groups", "has each group moved to the one that shares its data"),
            Self::Coarsened => ("coarsened", "is coarsened, so that one work-item runs a block of its work-items"),
            Self::LoopMerged => {
                ("loop-merged", "has its loop taken apart, and each iteration run beside those that share its data")
            }
            Self::SideBySide => ("side-by-side", "runs beside the others, in a part of the range of its own"),
            Self::Recomputed => ("recomputed", "is recomputed wherever its result is read"),
        }
    }
}

struct Time(f64);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1e6 { write!(f, "{:.1} µs", self.0 / 1e3) } else { write!(f, "{:.1} ms", self.0 / 1e6) }
    }
}

struct Bytes(f64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1e6 { write!(f, "{:.1} kB", self.0 / 1e3) } else { write!(f, "{:.1} MB", self.0 / 1e6) }
    }
}

impl Fusion {
    fn write_group(
        &self,
        f: &mut fmt::Formatter<'_>,
        group: &Group,
        kernel: &str,
        dials: &rustc_hash::FxHashSet<(crate::LaunchId, crate::ArgId)>,
    ) -> fmt::Result {
        let names: Vec<&str> = group.launches.iter().map(|&launch| self.kernel(launch)).collect();
        match names[..] {
            [only] => writeln!(f, "`{only}` is specialised as `{kernel}`")?,
            _ => writeln!(f, "`{}` are fused into `{kernel}`", names.join("`, `"))?,
        }
        let mut moved: Vec<_> =
            names.iter().zip(&group.techniques).filter(|pair| *pair.1 != Technique::InPlace).collect();
        moved.dedup();
        moved.into_iter().try_for_each(|(name, technique)| writeln!(f, "  `{name}` {}", technique.words().1))?;
        for barrier in &group.barriers {
            writeln!(f, "  a barrier comes before `{}`: it {barrier}", self.kernel(barrier.later))?;
        }
        for temporary in &group.temporaries {
            let buffer = &temporary.buffer;
            match temporary.fate {
                Fate::Private => writeln!(f, "  {buffer} moves to private memory")?,
                Fate::Local => writeln!(f, "  {buffer} moves to local memory")?,
                Fate::Recomputed => writeln!(f, "  {buffer} is never stored")?,
                Fate::Global(why) => writeln!(f, "  {buffer} stays in global memory: {why}")?,
            }
        }
        let (mut needed, constants): (Vec<_>, Vec<&_>) =
            group.baked.iter().partition(|source| dials.contains(&(source.launch, source.arg)));
        match constants.len() {
            0 => {}
            1 => writeln!(f, "  1 constant is baked in")?,
            count => writeln!(f, "  {count} constants are baked in")?,
        }
        needed.dedup_by_key(|source| (source.arg, self.kernel(source.launch)));
        for source in needed {
            writeln!(
                f,
                "  argument {} of `{}` is baked in, since a proof needed its value",
                source.arg,
                self.kernel(source.launch)
            )?;
        }
        let (before, after) = (group.before, group.after);
        writeln!(
            f,
            "  estimate: {} of traffic and {} before, {} and {} after",
            Bytes(before.bytes),
            Time(before.nanoseconds),
            Bytes(after.bytes),
            Time(after.nanoseconds)
        )
    }
}

impl fmt::Display for Fusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dial = |fact: &Fact| match fact {
            Fact::Argument(launch, arg, Arg::Scalar { constant: false, .. } | Arg::Bytes { constant: false, .. }) => {
                Some((*launch, *arg))
            }
            _ => None,
        };
        let dials = self.facts.iter().filter_map(dial).collect();
        for (group, launch) in self.groups.iter().zip(&self.plan.launches) {
            if let Some(apart) = &group.apart {
                writeln!(
                    f,
                    "`{}` stays apart from `{}`: {}",
                    self.kernel(apart.launch),
                    self.kernel(apart.from),
                    apart.obstacle
                )?;
                apart.obstacle.advice().map_or(Ok(()), |advice| writeln!(f, "  to fuse them: {advice}"))?;
            }
            if launch.kernel != self.kernel(group.launches[0]) {
                self.write_group(f, group, &launch.kernel, &dials)?;
            }
        }
        if self.undecided > 0 {
            writeln!(f, "the solver's budget ran out on {} of its questions, so more may be fusible", self.undecided)?;
        }
        writeln!(f, "launches: {} before, {} after", self.kernels.len(), self.groups.len())
    }
}
