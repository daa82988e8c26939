//! Schedules that nobody has thought about, legal and not, for testing the checker without the search.
//!
//! A wholly random schedule is seldom legal, and then seldom by a narrow margin. So half of them start from what the
//! search finds, and get a few edits: each is the kind of slip that a search could make.

use std::fmt;

use proptest::prelude::{Strategy, any};
use proptest::{collection, prop_oneof};
use sinter_passes::fusion::affine::{AffineExpr, IntegerSet, Interval, Var};
use sinter_passes::fusion::{
    Analysis, BufferId, Folding, FuseOptions, FusedLaunch, Grid, LaunchId, Member, Obstacle, Phase, Point, Schedule,
    Scope, Space, Storage, Technique, WorkItemMap, analyze, apply, schedule,
};

use crate::behaviour::{Sample, Violation};
use crate::pipelines::{KernelPipeline, pipelines, tensor_pipelines};
use crate::recipe::Choices;

/// A pipeline, and the choices that make a schedule for it. It prints as the pipeline does, with the schedule.
#[derive(Debug, Clone)]
pub struct Scheduled {
    pipeline: KernelPipeline,
    choices: Vec<u8>,
}

/// Pipelines of both kinds, each with a schedule that may or may not be legal.
pub fn schedules() -> impl Strategy<Value = Scheduled> + Clone {
    let pipelines = prop_oneof![pipelines(), tensor_pipelines()];
    (pipelines, collection::vec(any::<u8>(), 96)).prop_map(|(pipeline, choices)| Scheduled { pipeline, choices })
}

impl Scheduled {
    fn with_schedule<T>(&self, then: impl FnOnce(&mut sinter_ir::Module, &Analysis<'_>, &Schedule) -> T) -> T {
        let (mut module, mut options) = (self.pipeline.module(), FuseOptions::default());
        options.aggressive = true;
        let analysis = analyze(&mut module, self.pipeline.plan(), &options).expect("a sample's plan fits its module");
        let mut maker = Maker { analysis: &analysis, choices: Choices::new(&self.choices) };
        then(&mut module, &analysis, &maker.schedule())
    }

    /// Gives the schedule to the checker. If that accepts it, checks the result and returns how many launches it saves.
    pub fn check(&self) -> Result<Result<usize, Obstacle>, Violation> {
        self.with_schedule(|module, analysis, schedule| match apply(module, analysis, schedule) {
            Ok(fusion) => self
                .pipeline
                .check_fusion(module, &fusion)
                .map(|()| Ok(analysis.launches().len() - fusion.groups.len())),
            Err(obstacle) => Ok(Err(obstacle)),
        })
    }
}

impl fmt::Display for Scheduled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_schedule(|_, _, schedule| schedule.to_string())
            .lines()
            .try_for_each(|line| writeln!(f, "; {line}"))?;
        self.pipeline.fmt(f)
    }
}

struct Maker<'a> {
    analysis: &'a Analysis<'a>,
    choices: Choices<'a>,
}

/// A numbering of the points of a space: its variables, the fastest first.
struct Numbering {
    space: Space,
    order: Vec<Var>,
}

impl Numbering {
    fn number(&self) -> AffineExpr {
        AffineExpr::linearize(self.order.iter().map(|&var| (var.into(), var.extent())))
    }

    fn point(&self, number: &AffineExpr) -> Point {
        let digits = number.delinearize(&self.order.iter().map(|var| var.extent()).collect::<Vec<_>>());
        self.space.point(|var| digits[self.order.iter().position(|&own| own == var).expect("each has a place")].clone())
    }
}

impl Maker<'_> {
    fn schedule(&mut self) -> Schedule {
        let analysis = self.analysis;
        let (is_searched, edits) = (self.choices.one_in(2), 1 + self.choices.below(2));
        let alone =
            || Schedule { launches: analysis.launches().map(|launch| FusedLaunch::alone(analysis, launch)).collect() };
        let mut schedule = if is_searched { schedule(analysis, analysis.device()) } else { alone() };
        for _ in 0..if is_searched { 0 } else { 1 + self.choices.below(2) } {
            self.join(&mut schedule);
        }
        for _ in 0..edits - usize::from(!is_searched) {
            self.edit(&mut schedule);
        }
        schedule
    }

    /// Makes one fused launch of two, which need not be neighbours.
    fn join(&mut self, schedule: &mut Schedule) {
        let count = schedule.launches.len();
        if count < 2 {
            return;
        }
        let first = self.choices.below(count - 1);
        let second = if self.choices.one_in(4) { count - 1 } else { first + 1 };
        let joining = schedule.launches.remove(second);
        let fused = &mut schedule.launches[first];
        if self.choices.one_in(3) {
            fused.grid = Grid {
                local: [self.choices.pick(&[4, 1, 2, 8, 32]), 1, 1],
                groups: [self.choices.pick(&[1, 2, 4, 6]), 1, 1],
            };
            fused.phases = fused.members().map(|member| self.phase(fused.grid, member.launch)).collect();
        }
        fused.phases.extend(joining.launches().map(|launch| self.phase(fused.grid, launch)));
    }

    /// A phase that runs each work-item of `launch` once, in some order.
    fn phase(&mut self, grid: Grid, launch: LaunchId) -> Phase {
        let iterations = self.analysis.iterations(launch).filter(|_| self.choices.one_in(2));
        let own = self.numbering(iterations.unwrap_or_else(|| self.analysis.work_items(launch)));
        let (count, rounds) = (own.space.count(), (own.space.count() as u64).div_ceil(grid.count()));
        let trips = if rounds > 1 { vec![rounds] } else { Vec::new() };
        let fused = self.numbering(Space::fused(grid, &trips));
        let (ours, theirs) = (fused.number(), own.number());
        let (item, owner) = match self.choices.below(8) {
            6 => (ours.clone() * -1 + (count - 1), theirs * -1 + (count - 1)),
            7 => ((&ours + 1).div_mod(count).1, (theirs + (count - 1)).div_mod(count).1),
            _ => (ours.clone(), theirs),
        };
        let map = WorkItemMap {
            item: own.point(&item),
            guard: IntegerSet::in_range(&ours, count),
            owner: fused.point(&owner),
        };
        Phase {
            after_barrier: self.choices.one_in(2),
            trips,
            members: vec![Member { launch, map, technique: Technique::LinedUp }],
        }
    }

    fn numbering(&mut self, space: Space) -> Numbering {
        let (local, group, counters) = (&space.local[..], &space.group[..], &space.counters[..]);
        let by_position: Vec<Var> = local.iter().zip(group).flat_map(|(&local, &group)| [local, group]).collect();
        let order = match self.choices.below(6) {
            0..=2 => [&by_position, counters].concat(),
            3 => [counters, &by_position].concat(),
            4 => [local, counters, group].concat(),
            _ => [group, local, counters].concat(),
        };
        Numbering { space, order }
    }

    fn edit(&mut self, schedule: &mut Schedule) {
        let (kind, position) = (self.choices.below(12), self.choices.below(schedule.launches.len()));
        let fused = &mut schedule.launches[position];
        let (phase, last) = (self.choices.below(fused.phases.len()), fused.phases.len() - 1);
        match kind {
            0 => self.join(schedule),
            1 => schedule.launches.swap(position, position.saturating_sub(1)),
            2 => fused.phases[phase].after_barrier ^= true,
            3 => fused.phases.swap(phase, last),
            4 if phase < last && fused.phases[phase].trips == fused.phases[phase + 1].trips => {
                let next = fused.phases.remove(phase + 1);
                fused.phases[phase].members.extend(next.members);
            }
            4 | 5 => {
                let Some(member) = fused.phases[phase].members.pop() else { return };
                let moved = self.phase(fused.grid, member.launch);
                fused.phases.insert(phase + 1, moved);
                fused.phases.retain(|phase| !phase.members.is_empty());
            }
            6 => {
                let space = Space::fused(fused.grid, &fused.phases[phase].trips);
                fused.phases[phase]
                    .members
                    .last_mut()
                    .into_iter()
                    .for_each(|member| self.bend(&mut member.map, &space));
            }
            7 if fused.phases[phase].members.len() > 1 => {
                fused.recomputed.push(fused.phases[phase].members.remove(0).launch)
            }
            7 if phase < last => {
                fused.recomputed.extend(fused.phases.remove(phase).members.iter().map(|member| member.launch))
            }
            8 | 9 if !fused.storage.is_empty() => {
                let storage = self.choices.below(fused.storage.len());
                self.shrink(&mut fused.storage[storage]);
            }
            _ => {
                let storage = self.storage(fused.grid);
                fused.storage.retain(|other| other.buffer != storage.buffer);
                fused.storage.push(storage);
            }
        }
    }

    /// Changes one half of a map, and not the other.
    fn bend(&mut self, map: &mut WorkItemMap, fused: &Space) {
        match self.choices.below(5) {
            0 => map.guard = IntegerSet::UNIVERSE,
            1 => map.guard = &map.guard & &IntegerSet::in_range(&fused.local[0].into(), fused.local[0].extent() - 1),
            2 => map.item.group[0] = &map.item.group[0] + 1,
            3 => map.item.local[0] = map.item.local[0].floor_div(2) * 2,
            _ => map.item.local.swap(0, 1),
        }
    }

    fn shrink(&mut self, storage: &mut Storage) {
        match self.choices.below(6) {
            0 => storage.scope = self.choices.pick(&[Scope::Iteration, Scope::Item, Scope::Group]),
            1 => storage.folding.window = storage.folding.window.div_ceil(2),
            2 => storage.folding.origin = &storage.folding.origin + self.choices.pick(&[4, -4]),
            3 => storage.folding.levels.clear(),
            4 => storage.bytes = Interval::new(storage.bytes.least, storage.bytes.most - 4),
            _ => storage.buffer = BufferId::new(self.choices.below(self.analysis.plan().buffers.len())),
        }
    }

    /// Keeps a whole buffer, temporary or not, in equal pieces.
    fn storage(&mut self, grid: Grid) -> Storage {
        let (buffers, space) = (&self.analysis.plan().buffers, Space::fused(grid, &[]));
        let buffer = self.choices.below(buffers.len());
        let size = buffers.iter().nth(buffer).expect("it is one of them").1.byte_size();
        let scope = self.choices.pick(&[Scope::Group, Scope::Item, Scope::Iteration]);
        let order = if scope == Scope::Group { space.group.to_vec() } else { space.vars().collect() };
        let window = self.choices.pick(&[4, 8, 16]) * if scope == Scope::Group { grid.group_size() } else { 1 };
        let folding = match self.choices.one_in(3) {
            true => Folding { origin: AffineExpr::default(), levels: Vec::new(), window: size },
            false => {
                Folding { origin: Numbering { space, order }.number() * window.into(), levels: Vec::new(), window }
            }
        };
        Storage { buffer: BufferId::new(buffer), bytes: Interval::new(0, i128::from(size) - 1), scope, folding }
    }
}
