//! What `fuse` did and why, as values that also read as sentences.

use std::fmt;
use std::ops::Range;

use sinter_gpu::plan::{Arg, Buffer, Launch};
use sinter_gpu::{NdRange, Plan};

use crate::error::FusionError;
use crate::sycl::Memory;

/// The outcome of [`fuse`](super::fuse). Launches are counted from 0, in the plan that was given.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fusion {
    /// The new plan: one launch for each of `groups`, without the temporaries that are gone.
    pub plan: Plan,
    /// The launches of the new plan.
    pub groups: Vec<Group>,
    /// Why launches must keep their order: every pair within a group, and the nearest across groups.
    pub dependences: Vec<Dependence>,
    /// All that the new kernels rely on. They serve any plan for which these hold, so this is a cache key.
    pub facts: Vec<Fact>,
}

/// A run of launches that has become one, or a launch that is left as it was.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// The launches that it stands for.
    pub launches: Range<usize>,
    /// Their kernels.
    pub kernels: Vec<String>,
    /// Where each of its arguments comes from: a launch, and an argument of that.
    pub arguments: Vec<(usize, usize)>,
    /// The dependence behind each barrier, which stands right before the later launch.
    pub barriers: Vec<Dependence>,
    /// What became of each temporary that it writes: where it lives now, or why it stays.
    pub temporaries: Vec<(String, Result<Memory, Unpromoted>)>,
    /// How many arguments are baked in.
    pub constants: usize,
    /// Why it is not part of the group before; `None` for the first.
    pub apart: Option<Obstacle>,
}

/// In which order two launches touch the same bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    pub earlier: usize,
    /// The later launch.
    pub later: usize,
    /// The buffer; `None` for memory that is no buffer of the plan, or a buffer whose address has escaped.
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

/// Why a launch cannot join those before it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It may depend on another work-group.
    Dependence(Dependence),
    /// One launch writes a buffer that the other reads through a cache which never sees writes.
    ConstantCache {
        /// The buffer.
        buffer: String,
    },
    /// No range suits them all.
    Ranges,
    /// Together they need too much local memory.
    LocalMemory {
        /// How much, in bytes.
        needed: u64,
    },
    /// The kernel would have too many launches in it, or more arguments than every driver takes.
    TooLarge,
    /// A kernel does something that cannot be followed.
    Opaque {
        /// The kernel.
        kernel: String,
        /// What it does.
        what: String,
    },
    /// Their kernels are compiled for different settings.
    Incompatible(FusionError),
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
}

/// Something about the plan that a fused kernel relies on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fact {
    /// The plan has this many launches.
    Launches(usize),
    /// A launch runs this kernel on this range.
    Launch(usize, String, NdRange),
    /// An argument of a launch is this buffer, size or value.
    Argument(usize, usize, Arg),
    /// A buffer is at most this many bytes long.
    Size(String, u64),
    /// Nobody reads a buffer after the last launch.
    Temporary(String),
    /// A buffer starts out as zeros.
    Zeroed(String),
}

impl Fact {
    /// Whether it is true of `plan`.
    pub fn holds(&self, plan: &Plan) -> bool {
        let buffer = |name: &str, test: &dyn Fn(&Buffer) -> bool| plan.buffers.get(name).is_some_and(test);
        match self {
            Self::Launches(count) => plan.launches.len() == *count,
            Self::Launch(at, kernel, range) => {
                plan.launches.get(*at).is_some_and(|own| own.kernel == *kernel && own.range == *range)
            }
            Self::Argument(at, position, arg) => {
                plan.launches.get(*at).and_then(|own| own.args.get(*position)) == Some(arg)
            }
            Self::Size(name, bytes) => buffer(name, &|own| own.byte_size() <= *bytes),
            Self::Temporary(name) => buffer(name, &|own| own.temp),
            Self::Zeroed(name) => buffer(name, &|own| own.init == sinter_gpu::plan::Init::Zero),
        }
    }
}

impl Fusion {
    /// The new plan for another `plan`, which can use the same fused module, unless one of the facts is false of it.
    pub fn reuse_for(&self, plan: &Plan) -> Option<Plan> {
        let launch = |(group, fused): (&Group, &Launch)| {
            let args = group
                .arguments
                .iter()
                .map(|&(launch, position)| plan.launches.get(launch)?.args.get(position).cloned());
            Some(Launch::new(&fused.kernel, fused.range, args.collect::<Option<Vec<_>>>()?))
        };
        let launches = self.groups.iter().zip(&self.plan.launches).map(launch).collect::<Option<Vec<_>>>()?;
        let buffers = plan.buffers.iter().filter(|(name, _)| !self.facts.contains(&Fact::Temporary(name.to_string())));
        let buffers = buffers.map(|(name, buffer)| (name, *buffer));
        self.facts.iter().all(|fact| fact.holds(plan)).then(|| Plan::new(buffers, launches))
    }

    /// The kernel of a launch of the plan that was given.
    pub fn kernel(&self, launch: usize) -> &str {
        let group = &self.groups[self.groups.partition_point(|group| group.launches.end <= launch)];
        &group.kernels[launch - group.launches.start]
    }
}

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
            Self::ConstantCache { buffer } => {
                write!(f, "one writes {buffer} and the other reads it as constant memory")
            }
            Self::Ranges => f.write_str("no range keeps the work-groups and ids that each of them needs"),
            Self::TooLarge => f.write_str("one kernel holds at most 64 launches and 1024 bytes of arguments"),
            Self::LocalMemory { needed } => write!(f, "together they need {needed} bytes of local memory"),
            Self::Opaque { kernel, what } => write!(f, "`{kernel}` {what}"),
            Self::Incompatible(conflict) => conflict.fmt(f),
        }
    }
}

/// The report for people: a paragraph for each launch of the new plan.
impl fmt::Display for Fusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (group, launch) in self.groups.iter().zip(&self.plan.launches) {
            if let Some(obstacle) = &group.apart {
                let (own, other) = match obstacle {
                    Obstacle::Dependence(dependence) => (dependence.later, dependence.earlier),
                    _ => (group.launches.start, group.launches.start - 1),
                };
                writeln!(f, "`{}` stays apart from `{}`: {obstacle}", self.kernel(own), self.kernel(other))?;
            }
            if group.launches.len() == 1 {
                continue;
            }
            writeln!(f, "`{}` are fused into `{}`", group.kernels.join("`, `"), launch.kernel)?;
            for barrier in &group.barriers {
                writeln!(f, "  a barrier comes before `{}`: it {barrier}", self.kernel(barrier.later))?;
            }
            for (buffer, fate) in &group.temporaries {
                match fate {
                    Ok(memory) => writeln!(f, "  {buffer} moves to {} memory", memory.name())?,
                    Err(why) => writeln!(f, "  {buffer} stays in global memory: {why}")?,
                }
            }
            match group.constants {
                0 => {}
                1 => writeln!(f, "  1 constant is baked in")?,
                count => writeln!(f, "  {count} constants are baked in")?,
            }
        }
        let (before, after) = (self.groups.last().map_or(0, |group| group.launches.end), self.groups.len());
        writeln!(f, "launches: {before} before, {after} after")
    }
}
