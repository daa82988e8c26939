//! Cutting a plan into the longest runs of launches that may share a kernel.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_gpu::plan::{Arg, Launch};
use sinter_gpu::{NdRange, Target};
use sinter_ir::Type;

use super::FuseOptions;
use super::dependence::Placed;
use super::footprint::Analysis;
use super::layout::{Demand, Placement, layouts};
use super::promotion::Promoted;
use super::report::{Dependence, Obstacle, Reach, Unpromoted};
use super::stage::Stage;
use crate::merge::check_compatible;
use crate::sycl::Memory;

/// Each launch of a run is compared with each other, and little is gained beyond this many.
const MOST_LAUNCHES: usize = 64;

/// The least that OpenCL promises; CUDA and HIP allow more.
const MOST_ARGUMENT_BYTES: usize = 1024;

/// Launches that can be one, and how.
#[derive(Default)]
pub(super) struct Run {
    pub(super) launches: Range<usize>,
    /// One for each launch, unless there is only one.
    pub(super) layout: Vec<Placement>,
    pub(super) dependences: Vec<Dependence>,
    /// The dependences that each put a barrier right before their later launch.
    pub(super) barriers: Vec<Dependence>,
    pub(super) promoted: Vec<Promoted>,
    pub(super) unpromoted: Vec<(usize, Unpromoted)>,
    /// Why it is not part of the run before.
    pub(super) apart: Option<Obstacle>,
}

pub(super) struct Grouper<'g, 'a> {
    analysis: &'g mut Analysis<'a>,
    options: &'g FuseOptions,
    narrow_ids: bool,
    demands: Vec<Demand>,
    /// A run is looked at again each time that it grows, mostly in the same layout.
    known: FxHashMap<(Placed, Placed), Result<Vec<Dependence>, Obstacle>>,
}

impl<'g, 'a> Grouper<'g, 'a> {
    pub(super) fn new(analysis: &'g mut Analysis<'a>, target: Target, options: &'g FuseOptions) -> Self {
        let module = analysis.module;
        let demand = |(launch, stage): (&Launch, &&Stage)| {
            let (range, dims) = (launch.range, launch.range.dims());
            let with_local = |local: [u64; 3]| {
                NdRange::new(&range.global()[..dims], Some(&local[..dims]), Some(&range.offset()[..dims])).ok()
            };
            let has_local_argument = launch.args.iter().any(|arg| matches!(arg, Arg::Local(_)));
            let range = target.required_local_size(module, stage.kernel).and_then(with_local).unwrap_or(range);
            Demand { range, binds_groups: stage.binds_groups || has_local_argument, is_pinned: stage.is_pinned }
        };
        let demands = analysis.plan.launches.iter().zip(&analysis.stages).map(demand).collect();
        Self {
            analysis,
            options,
            narrow_ids: target.index_type(module) == Type::I32,
            demands,
            known: FxHashMap::default(),
        }
    }

    pub(super) fn runs(mut self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for launch in 0..self.demands.len() {
            let alone = |apart| Run { launches: launch..launch + 1, apart, ..Run::default() };
            match runs.last_mut().map(|last| (self.join(last.launches.start..launch + 1), last)) {
                Some((Ok(longer), last)) => *last = Run { apart: last.apart.take(), ..longer },
                Some((Err(obstacle), _)) => runs.push(alone(Some(obstacle))),
                None => runs.push(alone(None)),
            }
        }
        runs.iter_mut().filter(|run| run.launches.len() > 1).for_each(|run| self.promote(run));
        runs
    }

    /// Of the layouts that work, the first with the fewest barriers. If none does, the obstacle to the first.
    fn join(&mut self, launches: Range<usize>) -> Result<Run, Obstacle> {
        self.check_kernels(launches.clone())?;
        let mut best: Option<Result<Run, Obstacle>> = None;
        for layout in layouts(&self.demands[launches.clone()], self.narrow_ids) {
            let tried = self.lay_out(launches.clone(), layout);
            let cost = |outcome: &Result<Run, Obstacle>| outcome.as_ref().map_or(usize::MAX, |run| run.barriers.len());
            if cost(&tried) == 0 {
                return tried;
            }
            best = Some(best.filter(|best| cost(best) <= cost(&tried)).unwrap_or(tried));
        }
        best.unwrap_or(Err(Obstacle::Ranges))
    }

    fn check_kernels(&self, launches: Range<usize>) -> Result<(), Obstacle> {
        if launches.len() > MOST_LAUNCHES || self.argument_bytes(launches.clone()) > MOST_ARGUMENT_BYTES {
            return Err(Obstacle::TooLarge);
        }
        let (module, stages) = (self.analysis.module, &self.analysis.stages[launches.clone()]);
        for stage in stages {
            if let Some(what) = &stage.refusal {
                return Err(Obstacle::Opaque { kernel: module.global_text(stage.kernel).into(), what: what.clone() });
            }
            check_compatible(module, stage.kernel, stages[stages.len() - 1].kernel).map_err(Obstacle::Incompatible)?;
        }
        let (needed, largest) =
            (self.local_bytes(launches.clone()), launches.map(|launch| self.local_bytes(launch..launch + 1)).max());
        if Some(needed) > largest && needed > self.options.local_memory {
            Err(Obstacle::LocalMemory { needed })
        } else {
            Ok(())
        }
    }

    /// An upper bound: each buffer counts once, even if it will be promoted, and everything is padded to 8 bytes.
    fn argument_bytes(&self, launches: Range<usize>) -> usize {
        let mut buffers = FxHashSet::default();
        let size = |arg: &'a Arg| match arg {
            Arg::Buffer(name) if !buffers.insert(name) => 0,
            Arg::Scalar { constant: true, .. } | Arg::Bytes { constant: true, .. } => 0,
            Arg::Bytes { bytes, .. } => bytes.len().next_multiple_of(8),
            _ => 8,
        };
        self.analysis.plan.launches[launches].iter().flat_map(|launch| &launch.args).map(size).sum()
    }

    fn local_bytes(&self, launches: Range<usize>) -> u64 {
        let Analysis { module, plan, stages, .. } = &*self.analysis;
        let arguments = plan.launches[launches.clone()]
            .iter()
            .flat_map(|launch| &launch.args)
            .map(|arg| if let Arg::Local(bytes) = arg { *bytes } else { 0 });
        stages[launches].iter().map(|stage| stage.local_bytes(module)).chain(arguments).fold(0, u64::saturating_add)
    }

    fn lay_out(&mut self, launches: Range<usize>, layout: Vec<Placement>) -> Result<Run, Obstacle> {
        let placed: Vec<Placed> = launches.clone().zip(layout.iter().copied()).collect();
        let mut run = Run { launches, layout, ..Run::default() };
        for (count, &later) in placed.iter().enumerate() {
            for &earlier in placed[..count].iter().rev() {
                let found =
                    self.known.entry((earlier, later)).or_insert_with(|| self.analysis.dependences(earlier, later));
                for dependence in found.clone()? {
                    let is_ordered = run.barriers.last().is_some_and(|barrier| barrier.later > earlier.0);
                    match dependence.reach {
                        Reach::Launch if !self.options.trusted => return Err(Obstacle::Dependence(dependence)),
                        Reach::Group | Reach::Launch if !is_ordered => run.barriers.push(dependence.clone()),
                        _ => {}
                    }
                    run.dependences.push(dependence);
                }
            }
        }
        let waits = |launch: &usize| {
            !self.analysis.stages[*launch].barriers.is_empty()
                || run.barriers.iter().any(|barrier| barrier.later == *launch)
        };
        let last_to_wait = run.launches.clone().rfind(waits).unwrap_or(0);
        match placed.iter().find(|own| own.0 < last_to_wait && self.analysis.splits_at_barrier(own.0, own.1)) {
            Some(&(launch, _)) => Err(Obstacle::Opaque {
                kernel: self.analysis.plan.launches[launch].kernel.clone(),
                what: "has a barrier that only part of a work-group may reach".to_owned(),
            }),
            None => Ok(run),
        }
    }

    fn promote(&mut self, run: &mut Run) {
        let written = run
            .launches
            .clone()
            .flat_map(|launch| self.analysis.buffers(launch))
            .filter(|own| own.2.writes())
            .map(|own| own.1);
        let temporaries: BTreeSet<usize> = written.filter(|&buffer| self.analysis.plan.buffers[buffer].temp).collect();
        let mut local_room = self.options.local_memory.saturating_sub(self.local_bytes(run.launches.clone()));
        for buffer in temporaries {
            let room = |memory| if memory == Memory::Private { self.options.private_memory } else { local_room };
            match self.analysis.promote(run.launches.clone(), &run.layout, buffer, room) {
                Ok(promoted) => {
                    local_room -= if promoted.memory == Memory::Local { promoted.folding.size() } else { 0 };
                    run.promoted.push(promoted);
                }
                Err(why) => run.unpromoted.push((buffer, why)),
            }
        }
    }
}
