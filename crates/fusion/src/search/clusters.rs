//! Growing clusters of launches along the edges of the dependence graph.
//!
//! Launches are taken in the order of the plan. The clusters are kept in an order in which they can run. A launch
//! tries to join the last of those that it depends on, and to bring along the others where they can be put off so far.

use std::collections::BTreeSet;

use sinter_affine::Interval;

use super::Search;
use super::layout::{Layout, Misfit};
use crate::analysis::{Analysis, Object};
use crate::ids::{BufferId, LaunchId};
use crate::legality::Needs;
use crate::obstacle::Obstacle;
use crate::schedule::{Apart, FusedLaunch};
use crate::summary::Binding;

/// A launch tries to join no more clusters than this at once.
const MOST_MERGED: usize = 16;
/// A larger cluster keeps its range if a new launch fits it at all.
const LARGEST_RELAID: usize = 8;
/// Even `aggressive` does not recompute more operations than this for one read.
const COSTLIEST_PRODUCER: f64 = 1000.0;

/// A layout with a barrier must promise to be this much faster than one without, whose code drivers handle better.
const BARRIER_DOUBT: f64 = 1.2;

/// The position of a cluster in the order of execution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot(usize);

pub(super) struct Cluster {
    /// In the order of the plan, with those that are recomputed.
    pub(super) launches: Vec<LaunchId>,
    /// `None` for a launch alone.
    pub(super) layout: Option<Layout>,
    pub(super) apart: Option<Apart>,
    /// The launches of other clusters that directly follow one of these.
    followers: BTreeSet<LaunchId>,
}

pub(super) struct Clusters<'s, 'a, 'c> {
    search: &'s mut Search<'a, 'c>,
    slots: Vec<Option<Cluster>>,
    slot_of: Vec<Slot>,
    /// For each buffer, the launches that touch it, and whether each reads it.
    users: Vec<Vec<(LaunchId, bool)>>,
}

/// A guess at what is needed after a launch: a temporary is dead unless the next launch to touch it reads it.
struct NextUse<'a> {
    analysis: &'a Analysis<'a>,
    users: &'a [Vec<(LaunchId, bool)>],
    after: LaunchId,
}

impl Needs for NextUse<'_> {
    fn is_dead(&self, buffer: BufferId, bytes: Interval) -> bool {
        let users = &self.users[buffer.index()];
        let touches = |launch: LaunchId, reads: bool| {
            let mut regions = self.analysis.regions(launch).iter();
            regions.any(|region| {
                region.object == Object::Buffer(buffer)
                    && region.hull.overlaps(bytes)
                    && (region.kind.reads() || !reads)
            })
        };
        let mut later = users[users.partition_point(|user| user.0 <= self.after)..].iter().take(MOST_MERGED);
        self.analysis.is_temporary(buffer)
            && later.find(|user| touches(user.0, false)).is_none_or(|next| !next.1 || !touches(next.0, true))
    }
}

/// The clusters that a launch joins, where they go in the order, and the layout of them all.
struct Join {
    slots: Vec<Slot>,
    target: Slot,
    layout: Layout,
}

/// A layout that is legal as far as can be told so early.
struct Candidate {
    layout: Layout,
    has_barrier: bool,
    temporaries_left: usize,
    time: f64,
}

impl<'s, 'a, 'c> Clusters<'s, 'a, 'c> {
    /// The clusters of the whole plan, in an order in which they can run.
    pub(super) fn grow(search: &'s mut Search<'a, 'c>) -> Vec<Cluster> {
        let analysis = search.prover.analysis;
        let mut users = vec![Vec::<(LaunchId, bool)>::new(); analysis.plan.buffers.len()];
        for region in analysis.launches().flat_map(|launch| analysis.regions(launch)) {
            if let Object::Buffer(buffer) = region.object {
                match users[buffer.index()].last_mut() {
                    Some(last) if last.0 == region.launch => last.1 |= region.kind.reads(),
                    _ => users[buffer.index()].push((region.launch, region.kind.reads())),
                }
            }
        }
        let mut clusters = Self { search, slots: Vec::new(), slot_of: Vec::new(), users };
        analysis.launches().for_each(|launch| clusters.add(launch));
        clusters.slots.into_iter().flatten().collect()
    }

    fn cluster(&self, slot: Slot) -> &Cluster {
        self.slots[slot.0].as_ref().expect("a launch's slot holds its cluster")
    }

    fn add(&mut self, launch: LaunchId) {
        let sources: BTreeSet<Slot> =
            self.search.prover.graph.predecessors(launch).map(|earlier| self.slot_of[earlier.index()]).collect();
        let mut cluster = Cluster { launches: vec![launch], layout: None, apart: None, followers: BTreeSet::new() };
        let (mut slot, mut merged) = (Slot(self.slots.len()), Vec::new());
        match self.choose(launch, &sources) {
            Ok(join) => (slot, merged, cluster.layout) = (join.target, join.slots, Some(join.layout)),
            Err(apart) => cluster.apart = apart,
        }
        for &source in sources.iter().filter(|source| !merged.contains(source)) {
            self.slots[source.0].as_mut().expect("a launch's slot holds its cluster").followers.insert(launch);
        }
        self.slot_of.push(slot);
        for old in merged.into_iter().filter_map(|old| self.slots[old.0].take()) {
            cluster.launches.extend(old.launches);
            cluster.followers.extend(old.followers);
            cluster.apart = cluster.apart.or(old.apart);
        }
        cluster.launches.sort();
        for member in &cluster.launches {
            self.slot_of[member.index()] = slot;
            cluster.followers.remove(member);
        }
        cluster.apart = cluster.apart.filter(|apart| !cluster.launches.contains(&apart.from));
        if slot.0 == self.slots.len() { self.slots.push(Some(cluster)) } else { self.slots[slot.0] = Some(cluster) }
    }

    /// Those of `slots` that can be put off until `target`, because all that must follow them comes later or along.
    fn postponable(&self, mut slots: Vec<Slot>, target: Slot) -> Vec<Slot> {
        loop {
            let can_wait = |slot: &Slot| {
                let followers = &self.cluster(*slot).followers;
                let is_later = |follower: &LaunchId| {
                    self.slot_of[follower.index()] > target || slots.contains(&self.slot_of[follower.index()])
                };
                *slot == target || (followers.len() <= 4 * MOST_MERGED && followers.iter().all(is_later))
            };
            let kept: Vec<Slot> = slots.iter().copied().filter(can_wait).collect();
            if kept.len() == slots.len() {
                return kept;
            }
            slots = kept;
        }
    }

    fn choose(&mut self, launch: LaunchId, sources: &BTreeSet<Slot>) -> Result<Join, Option<Apart>> {
        let nearest: Vec<Slot> = sources.iter().rev().take(MOST_MERGED).copied().collect();
        let (&last, end) = (nearest.first().ok_or(None)?, Slot(self.slots.len()));
        let all = self.postponable(nearest.clone(), last);
        if let Some(layout) = (all.len() > 1).then(|| self.join(launch, &all, &[]).ok()).flatten() {
            return Ok(Join { slots: all, target: last, layout });
        }
        let misfit = match self.join(launch, &[last], &[]) {
            Ok(layout) => {
                let recomputed = self.narrows(&layout).then(|| self.recompute(launch, &nearest)).flatten();
                return Ok(recomputed.unwrap_or(Join { slots: vec![last], target: last, layout }));
            }
            Err(misfit) => misfit,
        };
        if let Some(found) = self.recompute(launch, &nearest) {
            return Ok(found);
        }
        let others = self.postponable(nearest[1..].to_vec(), end);
        let alone: Vec<Vec<Slot>> = others.iter().take(2).map(|&slot| self.postponable(vec![slot], end)).collect();
        for slots in [others.clone()]
            .into_iter()
            .chain(alone.into_iter().filter(|_| others.len() > 1))
            .filter(|slots| !slots.is_empty())
        {
            if let Ok(layout) = self.join(launch, &slots, &[]) {
                return Ok(Join { slots, target: end, layout });
            }
        }
        let analysis = self.search.prover.analysis;
        let from = self
            .search
            .prover
            .graph
            .predecessors(launch)
            .filter(|earlier| self.slot_of[earlier.index()] == last)
            .max()
            .ok_or(None)?;
        Err(Some(match misfit {
            Misfit::Conflict(conflict) if conflict.edge.later.launch == launch => {
                Apart { launch, from: conflict.edge.earlier.launch, obstacle: conflict.obstacle(analysis) }
            }
            Misfit::Conflict(_) => Apart { launch, from, obstacle: Obstacle::Ranges },
            Misfit::Other(obstacle) => Apart { launch, from, obstacle },
        }))
    }

    /// Whether `layout` gathers all the work in one group, only so that a barrier can order it.
    fn narrows(&self, layout: &Layout) -> bool {
        let analysis = self.search.prover.analysis;
        layout.grid.group_count() == 1
            && layout.launches().all(|launch| analysis.summary(launch).grid.count() > layout.grid.count())
    }

    /// Tries to recompute the clusters among `sources` that only write temporaries, for all their readers.
    fn recompute(&mut self, launch: LaunchId, sources: &[Slot]) -> Option<Join> {
        let analysis = self.search.prover.analysis;
        let needs = NextUse { analysis, users: &self.users, after: launch };
        let is_producer = |&launch: &LaunchId| {
            let mut writes = analysis.regions(launch).iter().filter(|region| region.kind.writes());
            let summary = analysis.summary(launch);
            summary.binding == Binding::Free
                && summary.operations(summary.outer_loop.is_some()) <= COSTLIEST_PRODUCER
                && writes
                    .all(|region| matches!(region.object, Object::Buffer(buffer) if needs.is_dead(buffer, region.hull)))
        };
        let producers: Vec<Slot> =
            sources.iter().copied().filter(|&slot| self.cluster(slot).launches.iter().all(is_producer)).collect();
        let readers = producers.iter().flat_map(|&slot| self.cluster(slot).followers.iter().take(MOST_MERGED + 1));
        let slots: BTreeSet<Slot> =
            readers.map(|reader| self.slot_of[reader.index()]).chain(producers.iter().copied()).collect();
        let slots: Vec<Slot> = slots.into_iter().collect();
        if producers.is_empty() || self.postponable(slots.clone(), Slot(self.slots.len())).len() < slots.len() {
            return None;
        }
        let layout = self.join(launch, &slots, &producers).ok()?;
        Some(Join { slots, target: Slot(self.slots.len()), layout })
    }

    /// The best layout of `launch` and the clusters in `slots`, of which the `producers` are recomputed.
    fn join(&mut self, launch: LaunchId, slots: &[Slot], producers: &[Slot]) -> Result<Layout, Misfit> {
        let analysis = self.search.prover.analysis;
        let (mut members, mut recomputed, mut hosts) = (vec![launch], Vec::new(), Vec::new());
        for &slot in slots {
            let cluster = self.cluster(slot);
            let seated: Vec<LaunchId> =
                cluster.layout.as_ref().map_or(cluster.launches.clone(), |layout| layout.launches().collect());
            let seated = if producers.contains(&slot) { Vec::new() } else { seated };
            recomputed.extend(cluster.launches.iter().filter(|launch| !seated.contains(launch)));
            hosts.extend(seated.first());
            members.extend(seated);
        }
        members.sort();
        recomputed.sort();
        self.search.prover.check_kernels(&[&recomputed[..], &members].concat()).map_err(Misfit::Other)?;

        let (mut layouts, mut misfit) = (Vec::new(), None);
        if let ([slot], []) = (slots, producers)
            && let Some(mut layout) = self.cluster(*slot).layout.clone()
        {
            let fit = layout.fit(&mut self.search.prover, launch);
            match fit.seat {
                Ok(seat) => {
                    layout.seats.push(seat);
                    if fit.is_perfect && self.check(&layout, launch).is_ok() {
                        return Ok(layout);
                    }
                    layouts.push(layout);
                }
                Err(found) => misfit = Some(found),
            }
            hosts.clear();
        }
        if layouts.is_empty() || members.len() <= LARGEST_RELAID {
            let strictest =
                members.iter().map(|&member| analysis.binding(member)).max().filter(|&binding| binding > Binding::Free);
            hosts.truncate(2);
            hosts.push(launch);
            if let Some(strictest) = strictest {
                // A launch whose groups stay whole cannot go into a loop, so the one with the most gives the range.
                let anchors = members
                    .iter()
                    .copied()
                    .filter(|&member| analysis.binding(member) >= strictest.min(Binding::Groups));
                hosts = anchors
                    .rev()
                    .max_by_key(|&anchor| {
                        (analysis.binding(anchor) == Binding::Range, analysis.summary(anchor).grid.group_count())
                    })
                    .into_iter()
                    .collect();
            } else if let [slot] = slots {
                // The range that the cluster has may only need coarsening.
                hosts.extend(
                    self.cluster(*slot)
                        .layout
                        .as_ref()
                        .and_then(|layout| layout.launches().next())
                        .filter(|host| members.contains(host)),
                );
            }
            for host in hosts {
                let (found, first_misfit) = Layout::around(&mut self.search.prover, host, &members, &recomputed);
                let is_plain = |layout: &Layout| {
                    layout
                        .to_launch(&self.search.prover)
                        .phases
                        .iter()
                        .all(|phase| phase.trips.is_empty() && !phase.after_barrier)
                };
                let is_settled = found.iter().any(is_plain);
                layouts.extend(found);
                misfit = misfit.or(first_misfit);
                if is_settled {
                    break;
                }
            }
        }
        self.best(launch, slots, layouts, misfit)
    }

    fn check(&mut self, layout: &Layout, last: LaunchId) -> Result<FusedLaunch, Obstacle> {
        let prover = &mut self.search.prover;
        let fused = layout.to_launch(prover);
        prover.check_range(&fused)?;
        if let Some(member) =
            fused.members().rev().skip(1).find(|member| prover.analysis.summary(member.launch).has_divergent_exit)
        {
            return Err(Obstacle::DivergentExit(member.launch));
        }
        prover.check_recomputation(&fused, &NextUse { analysis: prover.analysis, users: &self.users, after: last })?;
        Ok(fused)
    }

    fn estimate(&mut self, layout: Layout, last: LaunchId) -> Result<Candidate, Obstacle> {
        let mut fused = self.check(&layout, last)?;
        let needs = NextUse { analysis: self.search.prover.analysis, users: &self.users, after: last };
        super::storage::assign(&mut self.search.prover, &mut fused, &needs);
        let has_barrier = fused.phases.iter().any(|phase| phase.after_barrier);
        Ok(Candidate { layout, has_barrier, temporaries_left: fused.unpromoted.len(), time: self.search.time(&fused) })
    }

    fn best(
        &mut self,
        launch: LaunchId,
        slots: &[Slot],
        layouts: Vec<Layout>,
        mut misfit: Option<Misfit>,
    ) -> Result<Layout, Misfit> {
        let is_aggressive = self.search.prover.analysis.options.aggressive;
        if let ([layout], true) = (&layouts[..], is_aggressive) {
            return self.check(layout, launch).map(|_| layout.clone()).map_err(Misfit::Other);
        }
        let mut candidates = Vec::new();
        for layout in layouts {
            match self.estimate(layout, launch) {
                Ok(candidate) => candidates.push(candidate),
                Err(obstacle) => misfit = Some(Misfit::Other(obstacle)),
            }
        }
        let rank = |candidate: &Candidate| {
            let doubt = if candidate.has_barrier { BARRIER_DOUBT } else { 1.0 };
            (if is_aggressive { candidate.temporaries_left } else { 0 }, candidate.time * doubt)
        };
        let best = candidates.into_iter().reduce(|best, next| if rank(&next) < rank(&best) { next } else { best });
        let best = best.ok_or_else(|| misfit.unwrap_or(Misfit::Other(Obstacle::Ranges)))?;
        if is_aggressive {
            return Ok(best.layout);
        }
        let mut apart = self.search.time_alone(launch);
        for &slot in slots {
            let Cluster { launches, layout, .. } = self.cluster(slot);
            let (first, last) = (launches[0], launches[launches.len() - 1]);
            apart += match layout.clone() {
                Some(layout) => self.estimate(layout, last).map_or(f64::INFINITY, |candidate| candidate.time),
                None => self.search.time_alone(first),
            };
        }
        if best.time < apart {
            Ok(best.layout)
        } else {
            Err(Misfit::Other(Obstacle::Slower { apart, fused: best.time }))
        }
    }
}
