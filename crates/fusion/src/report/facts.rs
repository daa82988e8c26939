//! What the fused kernels rely on.

use sinter_gpu::plan::{Arg, PointerField};
use sinter_gpu::{NdRange, Plan};

use super::Group;
use crate::ids::{ArgId, LaunchId};

/// Something about the plan that a fused kernel relies on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fact {
    /// The plan has this many launches.
    Launches(usize),
    /// A launch runs this kernel on this range.
    Launch {
        /// The launch.
        launch: LaunchId,
        /// Its kernel.
        kernel: String,
        /// Its range.
        range: NdRange,
        /// Its bytes of `extern __shared__` memory.
        dynamic_local: u64,
    },
    /// An argument of a launch is this address, size or value.
    Argument(LaunchId, ArgId, Arg),
    /// An argument of a launch is a value that holds these pointers, whatever else it holds.
    Pointers(LaunchId, ArgId, Vec<PointerField>),
    /// Nobody reads a buffer after the last launch.
    Temporary(String),
}

impl Fact {
    /// Whether it is true of `plan`.
    pub fn holds(&self, plan: &Plan) -> bool {
        let arg = |launch: &LaunchId, arg: &ArgId| plan.launches.get(launch.index())?.args.get(arg.index());
        match self {
            Self::Launches(count) => plan.launches.len() == *count,
            Self::Launch { launch, kernel, range, dynamic_local } => plan
                .launches
                .get(launch.index())
                .is_some_and(|own| (&own.kernel, &own.range, &own.dynamic_local) == (kernel, range, dynamic_local)),
            Self::Argument(launch, position, expected) => arg(launch, position) == Some(expected),
            Self::Pointers(launch, position, expected) => {
                matches!(arg(launch, position), Some(Arg::Bytes { pointers, .. }) if pointers == expected)
            }
            Self::Temporary(name) => plan.buffers.get(name).is_some_and(|buffer| buffer.temp),
        }
    }
}

/// The kernels, ranges and memory of all launches, on which every proof rests, and then what is baked in or has moved.
pub(super) fn of<'a>(plan: &Plan, groups: &[Group], moved: impl Iterator<Item = &'a str>) -> Vec<Fact> {
    let mut facts = vec![Fact::Launches(plan.launches.len())];
    for (index, own) in plan.launches.iter().enumerate() {
        let launch = LaunchId::new(index);
        facts.push(Fact::Launch {
            launch,
            kernel: own.kernel.clone(),
            range: own.range,
            dynamic_local: own.dynamic_local,
        });
        for (position, arg) in own.args.iter().enumerate() {
            facts.extend(match arg {
                Arg::Scalar { .. } => None,
                Arg::Bytes { pointers, .. } => Some(Fact::Pointers(launch, ArgId::new(position), pointers.clone())),
                _ => Some(Fact::Argument(launch, ArgId::new(position), arg.clone())),
            });
        }
    }
    let baked = groups.iter().flat_map(|group| group.baked.iter().chain(&group.pinned));
    facts.extend(baked.map(|source| {
        Fact::Argument(source.launch, source.arg, plan.launches[source.launch.index()].args[source.arg.index()].clone())
    }));
    facts.extend(moved.map(|name| Fact::Temporary(name.to_owned())));
    facts
}
