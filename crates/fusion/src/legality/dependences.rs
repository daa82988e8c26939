//! How far apart two fused work-items may be that touch the same byte, and whether the schedule orders them.
//!
//! With groups of 64, a write of `t[i]` and a read of `t[j ^ 1]` meet only where `i == j ^ 1`. That set has points with
//! different local ids, but none with different group ids, so the distance is [`Distance::Group`] and a barrier must
//! stand between the two. If the solver gives up, a set counts as not empty: the distance can only get farther.

use sinter_affine::{AffineExpr, IntegerSet, Var};

use super::{Placed, Prover};
use crate::analysis::{Analysis, Object, Region};
use crate::graph::Edge;
use crate::ids::{LaunchId, PlacementId, SummaryId};
use crate::kernel::Form;
use crate::obstacle::{Dependence, Obstacle, Reach};
use crate::schedule::FusedLaunch;
use crate::space::{Role, other};

/// The least that the two ends of a conflict have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    /// The work-item, and the counters of loops with the same trips.
    Iteration,
    Item,
    Group,
    Launch,
}

/// Two regions with a byte in common, of which at least one is written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Conflict {
    pub(crate) edge: Edge,
    pub(crate) distance: Distance,
    /// Whether the distance may be so far only because the solver ran out of its budget.
    is_undecided: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    placements: [PlacementId; 2],
    footprints: [usize; 2],
    /// From the start of the first footprint's input to that of the second; `None` if either may be anywhere.
    shift: Option<i128>,
}

#[derive(Clone, Copy)]
pub(super) struct Answer {
    distance: Option<Distance>,
    is_undecided: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct LoopKey {
    summary: SummaryId,
    footprints: [usize; 2],
    shift: Option<i128>,
}

fn shift(first: &Region, second: &Region) -> Option<i128> {
    (first.object != Object::Anywhere && second.object != Object::Anywhere).then(|| second.offset - first.offset)
}

/// Where the `size` bytes from each of two addresses have one in common.
fn overlap(first: (&AffineExpr, u64), second: (&AffineExpr, u64)) -> IntegerSet {
    IntegerSet::in_range(
        &(first.0 - second.0 + (i128::from(first.1) - 1)),
        i128::from(first.1) + i128::from(second.1) - 1,
    )
}

impl Prover<'_> {
    /// The conflict between a region of each, if there is one.
    pub(crate) fn conflict(&mut self, placed: [Placed; 2], edge: Edge) -> Option<Conflict> {
        let Edge { earlier, later } = edge;
        let key = Key {
            placements: placed.map(|placed| placed.placement),
            footprints: [earlier.footprint, later.footprint],
            shift: shift(&earlier, &later),
        };
        let answer = self.distances.get(&key).copied().unwrap_or_else(|| {
            let undecided = self.solver.exhausted();
            let distance = self.distance(placed, &key);
            let answer = Answer { distance, is_undecided: self.solver.exhausted() > undecided };
            self.distances.insert(key, answer);
            answer
        });
        Some(Conflict { edge, distance: answer.distance?, is_undecided: answer.is_undecided })
    }

    fn distance(&mut self, placed: [Placed; 2], key: &Key) -> Option<Distance> {
        let [first, second] = [0, 1].map(|side| self.moved(placed[side], key.footprints[side]));
        let sizes = [0, 1].map(|side| self.analysis.summary(placed[side].launch).footprints[key.footprints[side]].size);
        let renamed = |var| Some(other(var));
        let addresses = key.shift.map_or(IntegerSet::UNIVERSE, |shift| {
            overlap((&first.address, sizes[0]), (&(second.address.substitute(&renamed) + shift), sizes[1]))
        });
        let mut meeting = IntegerSet::all([first.domain.clone(), second.domain.substitute(&renamed), addresses]);
        if self.solver.is_empty(&meeting) {
            return None;
        }
        let [space, other_space] = placed.map(|placed| self.space(placed));
        let counters: &[Var] = if space.counters == other_space.counters { &space.counters } else { &[] };
        // The two ends are as far apart as the first of these ids in which they may differ.
        let levels =
            [(&space.group[..], Distance::Launch), (&space.local, Distance::Group), (counters, Distance::Item)];
        let ids = || levels.iter().flat_map(|&(vars, distance)| vars.iter().rev().map(move |&var| (var, distance)));
        let differences: Vec<AffineExpr> = ids().map(|(var, _)| AffineExpr::from(var) - other(var)).collect();
        let mut equal: Vec<Var> = Vec::new();
        for ((var, distance), is_plain) in ids().zip(self.solver.plainly_zero(&meeting, &differences)) {
            if !is_plain {
                // Each that is known to be equal makes the question smaller.
                let partner = |own: Var| equal.iter().find(|&&var| other(var) == own.into()).map(|&var| var.into());
                if !equal.is_empty() {
                    meeting = meeting.substitute(&partner);
                    equal.clear();
                }
                if !self.solver.implies(&meeting, &IntegerSet::equal(&var.into(), &other(var))) {
                    return Some(distance);
                }
            }
            equal.push(var);
        }
        Some(if space.counters == other_space.counters { Distance::Iteration } else { Distance::Item })
    }

    /// The farthest conflict on each object between two members, of which `earlier` runs first.
    /// It stops at the first that reaches beyond a group.
    pub(crate) fn conflicts(&mut self, earlier: Placed, later: Placed) -> Vec<Conflict> {
        let (analysis, mut found) = (self.analysis, Vec::<Conflict>::new());
        for &second in analysis.regions(later.launch) {
            for &first in analysis.regions(earlier.launch).iter().filter(|first| first.may_conflict(&second)) {
                let Some(conflict) = self.conflict([earlier, later], Edge { earlier: first, later: second }) else {
                    continue;
                };
                if conflict.distance == Distance::Launch || conflict.is_incoherent(analysis) {
                    return vec![conflict];
                }
                match found.iter_mut().find(|known| known.edge.later.object == second.object) {
                    Some(known) if known.distance < conflict.distance => *known = conflict,
                    Some(_) => {}
                    None => found.push(conflict),
                }
            }
        }
        found
    }

    pub(super) fn check_dependences(
        &mut self,
        fused: &FusedLaunch,
        members: &[Placed],
    ) -> Result<Vec<Conflict>, Obstacle> {
        /// Where a member stands: in which phase, and behind how many barriers.
        #[derive(Clone, Copy)]
        struct Place {
            phase: usize,
            barriers: usize,
        }
        let (mut places, mut barriers) = (Vec::new(), 0);
        for (index, phase) in fused.phases.iter().enumerate() {
            barriers += usize::from(phase.after_barrier);
            places.extend(phase.members.iter().map(|_| Place { phase: index, barriers }));
        }
        let mut conflicts = Vec::new();
        for (count, (&later, to)) in members.iter().zip(&places).enumerate() {
            for (&earlier, from) in members[..count].iter().zip(&places) {
                for conflict in self.conflicts(earlier, later) {
                    let is_ordered = match conflict.distance {
                        Distance::Iteration => true,
                        Distance::Item => from.phase < to.phase,
                        Distance::Group => from.barriers < to.barriers,
                        Distance::Launch => from.barriers < to.barriers && self.analysis.options.trusted,
                    };
                    if !is_ordered || earlier.launch > later.launch || conflict.is_incoherent(self.analysis) {
                        return Err(conflict.obstacle(self.analysis));
                    }
                    conflicts.push(conflict);
                }
            }
        }
        Ok(conflicts)
    }

    /// Whether no iteration of the launch's outer loop touches what another of the same work-item writes.
    /// Other work-items do not either, or the launch would have a race.
    pub(crate) fn has_independent_iterations(&mut self, launch: LaunchId) -> bool {
        let (summary, regions) = (self.analysis.summary(launch), self.analysis.regions(launch));
        let Some(outer) = &summary.outer_loop else { return false };
        let pairs = regions
            .iter()
            .filter(|first| first.kind.writes())
            .flat_map(|first| regions.iter().map(move |second| (first, second)));
        pairs.filter(|(first, second)| first.may_overlap(second)).all(|(first, second)| {
            let key = LoopKey {
                summary: self.analysis.summary_id(launch),
                footprints: [first.footprint, second.footprint],
                shift: shift(first, second),
            };
            !*self.carried.entry(key).or_insert_with_key(|key| {
                let [first, second] = key.footprints.map(|footprint| &summary.footprints[footprint]);
                let renamed = |var| (!matches!(Role::of(var), Role::Local | Role::Group)).then(|| other(var));
                let addresses = key.shift.map_or(IntegerSet::UNIVERSE, |shift| {
                    overlap((&first.address, first.size), (&(second.address.substitute(&renamed) + shift), second.size))
                });
                let meeting = IntegerSet::all([first.domain.clone(), second.domain.substitute(&renamed), addresses]);
                !self.solver.implies(&meeting, &IntegerSet::equal(&outer.counter.into(), &other(outer.counter)))
            })
        })
    }
}

impl Conflict {
    /// Whether one end goes through a cache that only the end of a launch empties.
    pub(crate) fn is_incoherent(&self, analysis: &Analysis<'_>) -> bool {
        [self.edge.earlier, self.edge.later].iter().any(|region| analysis.footprint(region).form == Form::Incoherent)
    }

    pub(crate) fn describe(&self, analysis: &Analysis<'_>) -> Dependence {
        let reach = match self.distance {
            Distance::Iteration | Distance::Item => Reach::Item,
            Distance::Group => Reach::Group,
            Distance::Launch => Reach::Launch,
        };
        self.edge.describe(analysis, reach)
    }

    pub(crate) fn obstacle(&self, analysis: &Analysis<'_>) -> Obstacle {
        let mut dependence = self.describe(analysis);
        match dependence.buffer.clone() {
            Some(buffer) if self.is_incoherent(analysis) => Obstacle::ConstantCache { buffer },
            _ if self.is_undecided => Obstacle::SolverBudget(dependence),
            _ if self.is_incoherent(analysis) => {
                dependence.reach = Reach::Launch;
                Obstacle::Dependence(dependence)
            }
            _ => Obstacle::Dependence(dependence),
        }
    }
}

impl Edge {
    pub(crate) fn describe(&self, analysis: &Analysis<'_>, reach: Reach) -> Dependence {
        let Self { earlier, later } = self;
        let buffer = match later.object {
            Object::Buffer(buffer) if earlier.object == later.object => Some(analysis.buffer_name(buffer).to_owned()),
            _ => None,
        };
        let site = analysis.kernel(later.launch).effects.sites().nth(analysis.footprint(later).sites[0].index());
        Dependence {
            earlier: earlier.launch,
            later: later.launch,
            index: buffer.as_ref().and_then(|_| analysis.describe_index(later)),
            buffer,
            hazard: self.hazard(),
            reach,
            source: site.and_then(|site| site.1.source.clone()),
        }
    }
}
