//! Finding a range and maps under which some launches can share a kernel.

use sinter_affine::Var;

use super::align::{Alignment, Coarsening, Guest, Proposal};
use super::frame::frame;
use crate::analysis::{Object, Region};
use crate::ids::LaunchId;
use crate::legality::{Conflict, Distance, Moved, Placed, Prover};
use crate::obstacle::Obstacle;
use crate::schedule::{FusedLaunch, Member, Phase, Technique, WorkItemMap};
use crate::space::{Grid, Space};
use crate::summary::Binding;

/// How many pairs of accesses are tried as the one to line up.
const MOST_LINKS: usize = 3;
/// No work-item runs more of its host's than this.
const LARGEST_BLOCK: u64 = 256;
/// A map that needs a barrier must save this much work to be preferred.
const BARRIER_PENALTY: f64 = 1.5;

#[derive(Debug, Clone)]
pub(super) struct Seat {
    pub(super) placed: Placed,
    technique: Technique,
    /// The farthest conflict with each launch that was placed before it.
    distances: Vec<(LaunchId, Distance)>,
}

/// Launches with maps into one range, between which every dependence stays within a group.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub(super) grid: Grid,
    /// The host first.
    pub(super) seats: Vec<Seat>,
    pub(super) recomputed: Vec<LaunchId>,
}

/// What stood in the way of a map.
#[derive(Debug, Clone)]
pub(super) enum Misfit {
    Conflict(Box<Conflict>),
    Other(Obstacle),
}

/// The best map that was found for a launch.
pub(super) struct Fit {
    pub(super) seat: Result<Seat, Misfit>,
    /// Whether there is nothing to gain by looking further: no barrier, no loop and hardly an idle work-item.
    pub(super) is_perfect: bool,
    coarsening: Option<Coarsening>,
}

/// The search for one launch's map.
struct Fitting<'s, 'a> {
    prover: &'s mut Prover<'a>,
    layout: &'s Layout,
    launch: LaunchId,
    best: Option<(f64, Seat)>,
    misfit: Option<Conflict>,
    coarsening: Option<Coarsening>,
}

fn guest<'a>(prover: &mut Prover<'a>, launch: LaunchId) -> Guest<'a> {
    Guest { launch, summary: prover.analysis.summary(launch), by_iteration: prover.has_independent_iterations(launch) }
}

impl Layout {
    /// The layouts in which `host` gives the range: as it is, and coarsened as far as its neighbours ask for.
    pub(super) fn around(
        prover: &mut Prover<'_>,
        host: LaunchId,
        launches: &[LaunchId],
        recomputed: &[LaunchId],
    ) -> (Vec<Self>, Option<Misfit>) {
        let (mut layouts, mut first_misfit, mut block) = (Vec::new(), None, [1; 3]);
        let host = guest(prover, host);
        while block.iter().fold(1, |all: u64, &factor| all.saturating_mul(factor)) <= LARGEST_BLOCK {
            let (layout, coarsening) = Self::with_block(prover, host, block, launches, recomputed);
            match layout {
                Ok(layout) => layouts.push(layout),
                Err(misfit) => _ = first_misfit.get_or_insert(misfit),
            }
            let Some(Coarsening { axis, factor }) = coarsening.filter(|_| host.summary.binding == Binding::Free) else {
                break;
            };
            block[axis] = block[axis].saturating_mul(factor.max(2));
        }
        // Its neighbours may need what its groups share, which taking its loop apart has scattered.
        if layouts.is_empty() && host.by_iteration {
            let whole = Guest { by_iteration: false, ..host };
            layouts.extend(Self::with_block(prover, whole, [1; 3], launches, recomputed).0);
        }
        (layouts, first_misfit)
    }

    fn with_block(
        prover: &mut Prover<'_>,
        host: Guest<'_>,
        block: [u64; 3],
        launches: &[LaunchId],
        recomputed: &[LaunchId],
    ) -> (Result<Self, Misfit>, Option<Coarsening>) {
        let analysis = prover.analysis;
        let limits =
            launches.iter().chain(recomputed).filter_map(|&launch| analysis.kernel(launch).properties.largest_group);
        let largest_group = limits.fold(analysis.device.group_size.max(host.summary.grid.group_size()), u64::min);
        // A property that is not understood may restrict the range.
        let framed = if analysis.kernel(host.launch).properties.has_unknown() {
            let own = analysis.work_items(host.launch);
            Some((
                own.grid(),
                Proposal { trips: Vec::new(), map: WorkItemMap::identity(&own), technique: Technique::InPlace },
            ))
        } else {
            frame(host, block, largest_group.max(1), analysis.options.general)
        };
        let Some((grid, placed, technique)) = framed.and_then(|(grid, Proposal { trips, map, technique })| {
            Some((grid, prover.place(host.launch, &Space::fused(grid, &trips), &map).ok()?, technique))
        }) else {
            return (Err(Misfit::Other(Obstacle::Ranges)), None);
        };
        let mut layout = Self {
            grid,
            seats: vec![Seat { placed, technique, distances: Vec::new() }],
            recomputed: recomputed.to_vec(),
        };
        let (mut waiting, mut coarsening) =
            (launches.iter().copied().filter(|&launch| launch != host.launch).collect::<Vec<_>>(), None);
        while !waiting.is_empty() {
            // A launch that shares data with one that is placed has something to go by.
            let is_linked = |launch: &LaunchId| layout.links(prover, *launch).next().is_some();
            let launch = waiting.remove(waiting.iter().position(is_linked).unwrap_or(0));
            let fit = layout.fit(prover, launch);
            coarsening = coarsening.or(fit.coarsening);
            match fit.seat {
                Ok(seat) => layout.seats.push(seat),
                Err(misfit) => return (Err(misfit), coarsening),
            }
        }
        (Ok(layout), coarsening)
    }

    /// The regions of members that may conflict with one of `launch`, the latest member first.
    fn links<'s>(
        &'s self,
        prover: &'s Prover<'_>,
        launch: LaunchId,
    ) -> impl Iterator<Item = (Placed, Region, Region)> + 's {
        let regions =
            self.seats.iter().rev().flat_map(|seat| {
                prover.analysis.regions(seat.placed.launch).iter().map(|&region| (seat.placed, region))
            });
        regions.flat_map(move |(placed, theirs)| {
            let conflicting = prover.analysis.regions(launch).iter().filter(move |ours| ours.may_conflict(&theirs));
            conflicting.map(move |&ours| (placed, theirs, ours))
        })
    }

    pub(super) fn fit(&self, prover: &mut Prover<'_>, launch: LaunchId) -> Fit {
        let mut fitting = Fitting { prover, layout: self, launch, best: None, misfit: None, coarsening: None };
        let is_settled = fitting.try_all();
        let Fitting { prover, best, misfit, coarsening, .. } = fitting;
        let is_perfect = is_settled
            && best.as_ref().is_some_and(|(_, seat)| {
                self.seats.iter().all(|other| prover.space(other.placed) == prover.space(seat.placed))
            });
        let seat = best
            .map(|best| best.1)
            .ok_or_else(|| misfit.map(Box::new).map_or(Misfit::Other(Obstacle::Ranges), Misfit::Conflict));
        Fit { seat, is_perfect, coarsening: coarsening.filter(|_| !is_settled) }
    }

    pub(super) fn launches(&self) -> impl Iterator<Item = LaunchId> {
        self.seats.iter().map(|seat| seat.placed.launch)
    }

    /// The members in the order of the plan, in as few loops and with as few barriers as their conflicts allow.
    pub(super) fn to_launch(&self, prover: &Prover<'_>) -> FusedLaunch {
        let mut seats: Vec<&Seat> = self.seats.iter().collect();
        seats.sort_by_key(|seat| seat.placed.launch);
        let between = |first: &Seat, second: &Seat| {
            let noted = |by: &Seat, about: &Seat| {
                by.distances.iter().find(|pair| pair.0 == about.placed.launch).map(|pair| pair.1)
            };
            noted(first, second).max(noted(second, first))
        };
        let mut phases: Vec<Phase> = Vec::new();
        let (mut phase_start, mut last_barrier) = (0, 0);
        for (count, &seat) in seats.iter().enumerate() {
            let farthest = |from: usize| seats[from..count].iter().filter_map(|other| between(other, seat)).max();
            let (trips, after_barrier) =
                (prover.space(seat.placed).trips(), farthest(last_barrier) >= Some(Distance::Group));
            if after_barrier
                || phases.last().is_none_or(|phase| phase.trips != trips)
                || farthest(phase_start) > Some(Distance::Iteration)
            {
                phases.push(Phase { after_barrier, trips, members: Vec::new() });
                (phase_start, last_barrier) = (count, if after_barrier { count } else { last_barrier });
            }
            let member =
                Member { launch: seat.placed.launch, map: prover.map(seat.placed).clone(), technique: seat.technique };
            phases.last_mut().expect("there is a phase").members.push(member);
        }
        let mut fused = FusedLaunch::new(self.grid, phases);
        fused.recomputed.clone_from(&self.recomputed);
        fused
    }
}

impl Fitting<'_, '_> {
    /// Tries one map after another, the simplest first. Returns whether it stopped at one that is good enough.
    fn try_all(&mut self) -> bool {
        let (layout, analysis) = (self.layout, self.prover.analysis);
        let guest = guest(self.prover, self.launch);
        let is_free = guest.summary.binding == Binding::Free;
        let mut links: Vec<(Placed, Region, Region)> =
            layout.links(self.prover, self.launch).take(8 * MOST_LINKS).collect();

        let neighbour = links.first().map_or(layout.seats[0].placed, |link| link.0);
        let map = self.prover.map(neighbour).clone();
        let theirs = Guest {
            launch: neighbour.launch,
            summary: analysis.summary(neighbour.launch),
            by_iteration: map.is_by_iteration(),
        };
        let alike = Guest { by_iteration: theirs.by_iteration, ..guest };
        // A loop that stays whole would keep its temporaries from becoming registers.
        let is_tried_first = guest.by_iteration == theirs.by_iteration
            || (theirs.summary.binding != Binding::Free || theirs.summary.outer_loop.is_none());
        let beside = (guest.by_iteration || !theirs.by_iteration)
            .then(|| Proposal::beside(theirs, self.prover.space(neighbour).trips(), &map, alike));
        if is_tried_first && self.consider(beside.clone()) {
            return true;
        }

        links.retain(|link| link.1.object != Object::Anywhere && link.2.object != Object::Anywhere);
        // A simple address tells more than a clamped one.
        links.sort_by_key(|link| {
            analysis.footprint(&link.1).address.weight().max(analysis.footprint(&link.2).address.weight()) / 8
        });
        let fused = Space::fused(layout.grid, &[]);
        let (all_ids, group_ids): (Vec<Var>, _) = (fused.vars().collect(), fused.group);
        let mut tried = Vec::new();
        for (placed, host, own) in links {
            let moved = self.prover.moved(placed, host.footprint);
            let theirs = Moved { address: &moved.address + host.offset, domain: moved.domain.clone() };
            let ours = &analysis.footprint(&own).address + own.offset;
            let strides = (theirs.address.part(|_| true), ours.part(|_| true));
            if tried.contains(&strides) || tried.len() == MOST_LINKS {
                continue;
            }
            tried.push(strides);
            if is_free {
                let by_item = Alignment::new(layout.grid, &all_ids, &theirs, guest, &ours);
                self.coarsening = self.coarsening.or(by_item.coarsening);
                let technique = if guest.by_iteration { Technique::LoopMerged } else { Technique::MovedToItem };
                if self.consider(by_item.propose(technique)) {
                    return true;
                }
            }
            let mut by_group = Alignment::new(layout.grid, &group_ids, &theirs, guest, &ours);
            let proposal = if is_free {
                by_group.spread_over_group();
                by_group.propose(Technique::MovedToGroup)
            } else {
                by_group
                    .propose(Technique::MovedGroups)
                    .and_then(|proposal| proposal.keeping_lanes(layout.grid, guest.summary.grid))
            };
            if self.consider(proposal) {
                return true;
            }
        }
        (!is_tried_first && self.consider(beside))
            || (self.best.is_none()
                && self.consider(Proposal::lined_up(layout.grid, Guest { by_iteration: false, ..guest })))
    }

    /// Keeps `proposal` if it is legal and the best so far. Returns whether it is good enough to stop at.
    fn consider(&mut self, proposal: Option<Proposal>) -> bool {
        let Some(Proposal { trips, map, technique }) = proposal else { return false };
        let (analysis, space) = (self.prover.analysis, Space::fused(self.layout.grid, &trips));
        if space.count() > 1 << 50 {
            return false;
        }
        let Ok(placed) = self.prover.place(self.launch, &space, &map) else { return false };
        let mut distances = Vec::new();
        for other in self.layout.seats.iter().rev().map(|seat| seat.placed) {
            let (earlier, later) = if other.launch < self.launch { (other, placed) } else { (placed, other) };
            let Some(farthest) =
                self.prover.conflicts(earlier, later).into_iter().max_by_key(|conflict| conflict.distance)
            else {
                continue;
            };
            if farthest.is_incoherent(analysis) || (farthest.distance == Distance::Launch && !analysis.options.trusted)
            {
                self.misfit.get_or_insert(farthest);
                return false;
            }
            distances.push((other.launch, farthest.distance));
        }
        let summary = analysis.summary(self.launch);
        let iterations =
            summary.outer_loop.as_ref().filter(|_| !map.is_by_iteration()).map_or(1, |outer| outer.counter.extent());
        let (slots, farthest) = (space.count() as f64 * iterations as f64, distances.iter().map(|pair| pair.1).max());
        let score = match farthest {
            Some(Distance::Launch) => f64::MAX,
            Some(Distance::Group) => slots * BARRIER_PENALTY,
            _ => slots,
        };
        if self.best.as_ref().is_none_or(|best| score < best.0) {
            self.best = Some((score, Seat { placed, technique, distances }));
        }
        let is_busy = trips.is_empty() || space.count() <= 2 * summary.space(map.is_by_iteration()).count();
        farthest < Some(Distance::Group) && is_busy && self.best.as_ref().is_some_and(|best| best.1.placed == placed)
    }
}
