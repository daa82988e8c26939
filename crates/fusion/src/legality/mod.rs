//! Whether a schedule computes what its plan does. With the summaries and the code generator, this is all that has to
//! be trusted. It takes it that the plan itself has no race and touches nothing outside its buffers.
//!
//! | A schedule is legal if | Proved in |
//! |---|---|
//! | Each launch is in it once, and none comes ahead of one that it depends on | This file |
//! | Each work-item is run exactly once, and groups that work together stay whole | `maps` |
//! | Each dependence stays within a work-item, or within a group and across a barrier | `dependences` |
//! | What leaves global memory is written before it is read, by the same owner | `storage`, `coverage` |
//! | What is recomputed would come out the same at the time when it is read | `recomputation` |
//! | Nobody needs either afterwards | `liveness` |
//! | The kernels agree on what they say of themselves, and the device can launch the result | `resources` |
//!
//! A proof that looks at the value of an argument holds only for that value, so `assumptions` has it baked in.

mod assumptions;
mod coverage;
mod dependences;
mod liveness;
mod maps;
mod recomputation;
mod resources;
mod storage;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sinter_affine::Solver;

pub(crate) use self::dependences::{Conflict, Distance};
pub(crate) use self::liveness::{Liveness, Needs};
pub(crate) use self::maps::{Moved, Placed};
pub(crate) use self::recomputation::{Case, Recipes};
pub(crate) use self::resources::{fixed_inputs, is_baked_anyway, local_bytes, parameter_bytes, pinned_ranges};
pub(crate) use self::storage::Use;
use crate::analysis::Analysis;
use crate::graph::Graph;
use crate::ids::{InputSet, LaunchId};
use crate::obstacle::{Obstacle, Reach};
use crate::schedule::{FusedLaunch, Schedule};
use crate::space::Space;

/// What [`check`] has found to hold of a schedule, and on what that rests.
#[derive(Debug)]
pub struct Proof {
    /// For each fused launch.
    pub(crate) launches: Vec<LaunchProof>,
    /// For each launch of the plan, the inputs whose values must be baked in.
    pub(crate) assumed: Vec<InputSet>,
}

#[derive(Debug, Default)]
pub(crate) struct LaunchProof {
    /// The farthest conflict on each object between each two members.
    pub(crate) conflicts: Vec<Conflict>,
    pub(crate) recipes: Recipes,
}

/// Answers questions about schedules. It remembers its answers, so checking what a search has asked about is cheap.
pub(crate) struct Prover<'a> {
    pub(crate) analysis: &'a Analysis<'a>,
    pub(crate) graph: Graph,
    pub(crate) solver: Solver,
    placements: IndexMap<maps::Key, maps::Placement, FxBuildHasher>,
    distances: FxHashMap<dependences::Key, dependences::Answer>,
    carried: FxHashMap<dependences::LoopKey, bool>,
    covered: FxHashMap<coverage::Key, bool>,
}

/// Proves that `schedule` computes what the analysed plan does, or says what stands in the way.
pub fn check(analysis: &Analysis<'_>, schedule: &Schedule) -> Result<Proof, Obstacle> {
    Prover::new(analysis).check(schedule)
}

impl<'a> Prover<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            graph: Graph::new(analysis),
            solver: Solver::new(analysis.options.solver_budget),
            placements: IndexMap::default(),
            distances: FxHashMap::default(),
            carried: FxHashMap::default(),
            covered: FxHashMap::default(),
        }
    }

    pub(crate) fn check(&mut self, schedule: &Schedule) -> Result<Proof, Obstacle> {
        let positions = self.positions(schedule)?;
        for launch in self.analysis.launches() {
            let mut edges = self.graph.edges_into(launch).iter();
            if let Some(edge) = edges.find(|edge| positions[edge.earlier.launch.index()] > positions[launch.index()]) {
                return Err(Obstacle::Dependence(edge.describe(self.analysis, Reach::Launch)));
            }
        }
        let (mut liveness, mut launches) = (Liveness::new(self.analysis), Vec::new());
        for fused in schedule.launches.iter().rev() {
            launches.push(self.check_launch(fused, &liveness)?);
            liveness.step_back(self, fused);
        }
        launches.reverse();
        Ok(Proof { launches, assumed: assumptions::of(self.analysis, schedule, &positions) })
    }

    /// For each launch of the plan, the position of the fused launch that it is in.
    fn positions(&self, schedule: &Schedule) -> Result<Vec<usize>, Obstacle> {
        let mut positions = vec![None; self.analysis.launches().len()];
        for (position, fused) in schedule.launches.iter().enumerate() {
            if fused.members().next().is_none() {
                return Err(Obstacle::Ranges);
            }
            for launch in fused.launches() {
                match positions.get_mut(launch.index()) {
                    Some(slot @ None) => *slot = Some(position),
                    _ => return Err(Obstacle::Membership(launch)),
                }
            }
        }
        positions
            .into_iter()
            .enumerate()
            .map(|(launch, position)| position.ok_or(Obstacle::Membership(LaunchId::new(launch))))
            .collect()
    }

    /// Checks one fused launch, after which what `needs` says is still needed.
    pub(crate) fn check_launch(&mut self, fused: &FusedLaunch, needs: &dyn Needs) -> Result<LaunchProof, Obstacle> {
        if fused.as_alone().is_some() {
            return Ok(LaunchProof::default());
        }
        let launches: Vec<LaunchId> = fused.launches().collect();
        resources::check_kernels(self.analysis, &launches)?;
        resources::check_launch(self.analysis, fused)?;
        let members = self.place_all(fused)?;
        let conflicts = self.check_dependences(fused, &members)?;
        let recipes = self.check_recomputation(fused, needs)?;
        for (index, storage) in fused.storage.iter().enumerate() {
            let is_apart = fused.storage[..index]
                .iter()
                .all(|other| other.buffer != storage.buffer || !other.bytes.overlaps(storage.bytes));
            let verdict = if is_apart {
                self.check_storage(fused, &members, storage, needs)
            } else {
                Err(crate::Unpromoted::Unclear)
            };
            verdict.map_err(|why| self.temporary_obstacle(storage.buffer, why))?;
        }
        Ok(LaunchProof { conflicts, recipes })
    }

    pub(crate) fn check_kernels(&self, launches: &[LaunchId]) -> Result<(), Obstacle> {
        resources::check_kernels(self.analysis, launches)
    }

    pub(crate) fn check_range(&self, fused: &FusedLaunch) -> Result<(), Obstacle> {
        resources::check_launch(self.analysis, fused)
    }

    /// The members of `fused` in order, each of whose maps has been checked.
    pub(crate) fn place_all(&mut self, fused: &FusedLaunch) -> Result<Vec<Placed>, Obstacle> {
        let mut members = Vec::new();
        for phase in &fused.phases {
            let space = Space::fused(fused.grid, &phase.trips);
            for member in &phase.members {
                members.push(self.place(member.launch, &space, &member.map)?);
            }
        }
        // Such a work-item would have been counted as present at every later barrier and shuffle.
        match members.iter().rev().skip(1).find(|member| self.analysis.summary(member.launch).has_divergent_exit) {
            Some(member) => Err(Obstacle::DivergentExit(member.launch)),
            None => Ok(members),
        }
    }

    fn temporary_obstacle(&self, buffer: crate::BufferId, why: crate::Unpromoted) -> Obstacle {
        Obstacle::Temporary {
            buffer: self.analysis.plan.buffers.name(buffer.index()).unwrap_or_default().to_owned(),
            why,
        }
    }
}
