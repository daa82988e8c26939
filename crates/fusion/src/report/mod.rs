//! What `fuse` did and why, as values that also come as text, JSON and DOT.

mod dot;
mod facts;
#[cfg(feature = "json")]
mod json;
mod text;

use rustc_hash::FxHashSet;
use sinter_gpu::Plan;
use sinter_gpu::plan::{Arg, Launch};

pub use self::dot::escape_dot;
pub use self::facts::Fact;
use crate::analysis::{Analysis, Object, address};
use crate::codegen::Emitted;
use crate::cost::Workload;
use crate::graph::Graph;
use crate::ids::{ArgPart, ArgSource, BufferId, LaunchId};
use crate::legality::{Conflict, Distance, Proof};
use crate::obstacle::{Dependence, Reach, Unpromoted};
use crate::schedule::{Apart, FusedLaunch, Schedule, Scope, Technique};

/// The outcome of [`fuse`](crate::fuse). It prints as a report for people.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fusion {
    /// The new plan: one launch for each of `groups`, without the temporaries that are gone.
    pub plan: Plan,
    /// The launches of the new plan.
    pub groups: Vec<Group>,
    /// Why launches must keep their order: for each launch, those that it directly follows.
    pub dependences: Vec<Dependence>,
    /// All that the new kernels rely on. They serve any plan for which these hold, so this is a cache key.
    pub facts: Vec<Fact>,
    /// How many questions used up the solver's budget. Each was answered in the way that fuses less.
    pub undecided: usize,
    /// The kernel of each launch of the plan that was given.
    kernels: Vec<String>,
}

/// Launches that have become one, or a launch that is left as it was.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The launches that it stands for, in the order of the plan that was given.
    pub launches: Vec<LaunchId>,
    /// How each of them came to be here.
    pub techniques: Vec<Technique>,
    /// Where each of its arguments comes from.
    pub arguments: Vec<ArgSource>,
    /// The dependence behind each barrier, which stands right before the later launch.
    pub barriers: Vec<Dependence>,
    /// What became of each temporary that it writes.
    pub temporaries: Vec<Temporary>,
    /// The arguments that are baked in: those marked as constant, and those whose values a proof needed.
    pub baked: Vec<ArgSource>,
    /// The arguments whose values a proof needed, but which [`general`](crate::FuseOptions::general) has not baked in.
    pub pinned: Vec<ArgSource>,
    /// Why one of its launches is not fused with an earlier one.
    pub apart: Option<Apart>,
    /// What its launches were expected to cost, one by one.
    pub before: Estimate,
    /// What it is expected to cost.
    pub after: Estimate,
}

/// What became of a temporary, or of a part of one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Temporary {
    /// Its name.
    pub buffer: String,
    /// Where it is now.
    pub fate: Fate,
}

/// Where a temporary is after fusing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// In registers or private memory.
    Private,
    /// In local memory.
    Local,
    /// Nowhere: it is computed where it is read.
    Recomputed,
    /// In global memory still, for this reason.
    Global(Unpromoted),
}

/// An expected cost on the device.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The bytes to and from global memory.
    pub bytes: f64,
    /// The time, launches included.
    pub nanoseconds: f64,
}

impl Estimate {
    fn of<'a>(analysis: &Analysis<'_>, launches: impl IntoIterator<Item = &'a FusedLaunch>) -> Self {
        launches.into_iter().map(|launch| Workload::of(analysis, &analysis.device, launch)).fold(
            Self::default(),
            |sum, workload| Self {
                bytes: sum.bytes + workload.bytes,
                nanoseconds: sum.nanoseconds + workload.time(&analysis.device),
            },
        )
    }
}

impl ArgSource {
    /// The argument that this part of one of `plan`'s is.
    pub fn argument(self, plan: &Plan) -> Option<Arg> {
        if let ArgPart::Length(length) = self.part {
            return Some(Arg::scalar(length));
        }
        let arg = plan.launches.get(self.launch.index())?.args.get(self.arg.index())?;
        match (self.part, arg) {
            (ArgPart::Pointer(_), _) => address(arg, self.part).cloned().map(Arg::Buffer),
            (ArgPart::WithoutPointers, Arg::Bytes { bytes, constant, .. }) => {
                Some(Arg::Bytes { bytes: bytes.clone(), constant: *constant, pointers: Vec::new() })
            }
            _ => Some(arg.clone()),
        }
    }
}

impl Fusion {
    pub(crate) fn new(
        analysis: &Analysis<'_>,
        graph: &Graph,
        schedule: &Schedule,
        proof: &Proof,
        emitted: Vec<Emitted>,
        undecided: usize,
    ) -> Self {
        let plan = analysis.plan;
        let (mut launches, mut groups) = (Vec::new(), Vec::new());
        for ((fused, own_proof), emitted) in schedule.launches.iter().zip(&proof.launches).zip(emitted) {
            let args = emitted.arguments.iter().map(|source| source.argument(plan).expect("the source is the plan's"));
            launches.push(Launch::new(&emitted.kernel, emitted.range, args).with_dynamic_local(emitted.dynamic_local));
            groups.push(Group::new(analysis, fused, &own_proof.conflicts, emitted));
        }
        let moved = groups
            .iter()
            .flat_map(|group| &group.temporaries)
            .filter(|temporary| !matches!(temporary.fate, Fate::Global(_)));
        let moved: indexmap::IndexSet<&str> = moved.map(|temporary| &*temporary.buffer).collect();
        let facts = facts::of(plan, &groups, moved.iter().copied());
        let new_plan = without_unused(plan, launches, &|name| moved.contains(name));
        let kernels = plan.launches.iter().map(|launch| launch.kernel.clone()).collect();
        Self {
            plan: new_plan,
            dependences: dependences(analysis, graph, schedule, proof),
            groups,
            facts,
            undecided,
            kernels,
        }
    }

    /// The new plan for another `plan`, which can use the same fused module, unless one of the facts is false of it.
    pub fn reuse_for(&self, plan: &Plan) -> Option<Plan> {
        if !self.facts.iter().all(|fact| fact.holds(plan)) {
            return None;
        }
        let launch = |(group, fused): (&Group, &Launch)| {
            let args = group.arguments.iter().map(|source| source.argument(plan)).collect::<Option<Vec<_>>>()?;
            Some(Launch::new(&fused.kernel, fused.range, args).with_dynamic_local(fused.dynamic_local))
        };
        let launches = self.groups.iter().zip(&self.plan.launches).map(launch).collect::<Option<Vec<_>>>()?;
        let moved: FxHashSet<&str> = self
            .facts
            .iter()
            .filter_map(|fact| if let Fact::Temporary(name) = fact { Some(&**name) } else { None })
            .collect();
        Some(without_unused(plan, launches, &|name| moved.contains(name)))
    }

    /// The kernel of a launch of the plan that was given.
    pub fn kernel(&self, launch: LaunchId) -> &str {
        &self.kernels[launch.index()]
    }
}

/// A plan of `launches` with the buffers of `plan`, less those that have `moved` and that no launch is given.
fn without_unused(plan: &Plan, launches: Vec<Launch>, moved: &dyn Fn(&str) -> bool) -> Plan {
    let used: FxHashSet<&str> = launches
        .iter()
        .flat_map(|launch| &launch.args)
        .flat_map(Arg::addresses)
        .map(|address| &*address.buffer)
        .collect();
    let buffers: Vec<_> = plan
        .buffers
        .iter()
        .filter(|(name, _)| !moved(name) || used.contains(name))
        .map(|(name, buffer)| (name, *buffer))
        .collect();
    Plan::new(buffers, launches)
}

impl Group {
    fn new(analysis: &Analysis<'_>, fused: &FusedLaunch, conflicts: &[Conflict], emitted: Emitted) -> Self {
        let mut members: Vec<(LaunchId, Technique)> =
            fused.members().map(|member| (member.launch, member.technique)).collect();
        members.extend(fused.recomputed.iter().map(|&launch| (launch, Technique::Recomputed)));
        members.sort_by_key(|member| member.0);
        let reason = |launch: LaunchId| {
            conflicts
                .iter()
                .rfind(|conflict| conflict.edge.later.launch == launch && conflict.distance >= Distance::Group)
        };
        let barriers = fused
            .phases
            .iter()
            .filter(|phase| phase.after_barrier)
            .filter_map(|phase| phase.members.iter().find_map(|member| reason(member.launch)));

        let outputs =
            fused.recomputed.iter().flat_map(|&launch| analysis.regions(launch)).filter(|region| region.kind.writes());
        let mut fates: Vec<(BufferId, Fate)> = outputs
            .filter_map(|region| {
                if let Object::Buffer(buffer) = region.object { Some((buffer, Fate::Recomputed)) } else { None }
            })
            .collect();
        fates.extend(
            fused.storage.iter().map(|storage| {
                (storage.buffer, if storage.scope == Scope::Group { Fate::Local } else { Fate::Private })
            }),
        );
        fates.extend(fused.unpromoted.iter().map(|&(buffer, why)| (buffer, Fate::Global(why))));
        fates.sort_by_key(|fate| fate.0);
        fates.dedup();
        let alone: Vec<FusedLaunch> = members.iter().map(|member| FusedLaunch::alone(analysis, member.0)).collect();
        let before = Estimate::of(analysis, &alone);
        Self {
            techniques: members.iter().map(|member| member.1).collect(),
            launches: members.into_iter().map(|member| member.0).collect(),
            arguments: emitted.arguments,
            barriers: barriers.map(|conflict| conflict.describe(analysis)).collect(),
            temporaries: fates
                .into_iter()
                .map(|(buffer, fate)| Temporary { buffer: analysis.buffer_name(buffer).to_owned(), fate })
                .collect(),
            baked: emitted.baked,
            pinned: emitted.pinned,
            apart: fused.apart.clone(),
            after: if fused.as_alone().is_some() { before } else { Estimate::of(analysis, [fused]) },
            before,
        }
    }
}

/// The edges of the graph. One within a fused launch has the reach that was proved, and is left out if it has none.
fn dependences(analysis: &Analysis<'_>, graph: &Graph, schedule: &Schedule, proof: &Proof) -> Vec<Dependence> {
    let mut found = Vec::new();
    for (fused, own_proof) in schedule.launches.iter().zip(&proof.launches) {
        for edge in fused.launches().flat_map(|launch| graph.edges_into(launch)) {
            let is_it = |conflict: &&Conflict| {
                let ends = |edge: &crate::graph::Edge| (edge.earlier.launch, edge.later.launch, edge.later.object);
                ends(&conflict.edge) == ends(edge)
            };
            if fused.recomputed.contains(&edge.earlier.launch) {
                found.push(edge.describe(analysis, Reach::Item));
            } else if fused.launches().any(|launch| launch == edge.earlier.launch) {
                found.extend(own_proof.conflicts.iter().rfind(is_it).map(|conflict| conflict.describe(analysis)));
            } else {
                found.push(edge.describe(analysis, Reach::Launch));
            }
        }
    }
    found.sort_by_key(|dependence| dependence.later);
    found
}
