//! Running clusters that do not depend on each other in one launch, each in a part of the range of its own.

use sinter_affine::{AffineExpr, IntegerSet};

use super::Search;
use crate::analysis::Analysis;
use crate::ids::LaunchId;
use crate::legality::local_bytes;
use crate::obstacle::{Obstacle, Resource};
use crate::schedule::{Apart, FusedLaunch, Technique, WorkItemMap};
use crate::space::{Grid, Point, Space, delinearize, linearize};
use crate::summary::Binding;

/// How many earlier packs a cluster tries to join.
const MOST_TRIED: usize = 8;
/// Saving a launch is not worth a larger kernel if the launch's work takes more than this many times as long.
const LONGEST_WORTH_PACKING: f64 = 20.0;

/// Gathers `clusters`, which are in an order in which they can run, into packs of independent ones.
pub(super) fn pack(search: &mut Search<'_, '_>, clusters: Vec<FusedLaunch>) -> Vec<Vec<FusedLaunch>> {
    let analysis = search.prover.analysis;
    let mut packs: Vec<Vec<FusedLaunch>> = Vec::new();
    let mut open_packs: Vec<usize> = Vec::new();
    let mut pack_of = vec![None; analysis.launches().len()];
    for mut cluster in clusters {
        let earlier = cluster.launches().flat_map(|launch| search.prover.graph.predecessors(launch));
        let first_allowed =
            earlier.filter_map(|launch| pack_of[launch.index()]).max().map_or(0, |last: usize| last + 1);
        let is_movable = movable(search, &cluster).is_ok();
        let recent = open_packs[open_packs.len().saturating_sub(MOST_TRIED)..].iter().copied();
        let chosen = recent
            .filter(|&pack| is_movable && pack >= first_allowed)
            .find(|&pack| fits(search, &packs[pack], &cluster).is_ok());
        let chosen = chosen.unwrap_or_else(|| {
            if let Some(previous) = packs.last().filter(|_| cluster.apart.is_none() && first_allowed < packs.len()) {
                let tried = fits(search, previous, &cluster)
                    .and_then(|()| movable(search, &cluster))
                    .and_then(|()| movable(search, &previous[0]));
                cluster.apart = tried.err().map(|obstacle| apart(&cluster, &previous[0], obstacle));
            }
            open_packs.extend(is_movable.then_some(packs.len()));
            packs.push(Vec::new());
            packs.len() - 1
        });
        cluster.launches().for_each(|launch| pack_of[launch.index()] = Some(chosen));
        packs[chosen].push(cluster);
    }
    packs
}

/// That `cluster` is not fused with `other`.
pub(super) fn apart(cluster: &FusedLaunch, other: &FusedLaunch, obstacle: Obstacle) -> Apart {
    let [launch, from] = [cluster, other].map(|cluster| cluster.launches().min().expect("a cluster has a launch"));
    Apart { launch, from, obstacle }
}

/// Whether `cluster` can run in a part of a wider range, and is short enough to gain from that.
fn movable(search: &Search<'_, '_>, cluster: &FusedLaunch) -> Result<(), Obstacle> {
    let analysis = search.prover.analysis;
    if cluster
        .launches()
        .any(|launch| analysis.binding(launch) == Binding::Range || analysis.kernel(launch).properties.has_unknown())
    {
        return Err(Obstacle::Ranges);
    }
    let is_short =
        analysis.options.aggressive || search.time(cluster) < LONGEST_WORTH_PACKING * analysis.device.launch_ns;
    if is_short { Ok(()) } else { Err(Obstacle::NothingShared) }
}

fn needs_its_groups(analysis: &Analysis<'_>, cluster: &FusedLaunch) -> bool {
    cluster.phases.iter().any(|phase| phase.after_barrier)
        || cluster.launches().any(|launch| analysis.binding(launch) > Binding::Free)
}

fn may_exit_early(analysis: &Analysis<'_>, cluster: &FusedLaunch) -> bool {
    cluster.launches().any(|launch| analysis.summary(launch).has_divergent_exit)
}

/// The size of the groups that all of `clusters` can run in.
fn shared_local<'a>(
    analysis: &Analysis<'_>,
    clusters: impl DoubleEndedIterator<Item = &'a FusedLaunch> + Clone,
) -> Option<[u64; 3]> {
    let launches = clusters.clone().flat_map(FusedLaunch::launches);
    let limit =
        launches.filter_map(|launch| analysis.kernel(launch).properties.largest_group).min().unwrap_or(u64::MAX);
    let keeps_lanes =
        |cluster: &FusedLaunch| cluster.launches().any(|launch| analysis.binding(launch) >= Binding::SubGroups);
    let mut bound = clusters.clone().filter(|cluster| needs_its_groups(analysis, cluster));
    match bound.clone().rev().max_by_key(|cluster| keeps_lanes(cluster)).map(|cluster| cluster.grid) {
        Some(grid) => {
            let agrees = |other: &FusedLaunch| {
                if keeps_lanes(other) {
                    other.grid.local == grid.local
                } else {
                    other.grid.group_size() == grid.group_size()
                }
            };
            (bound.all(agrees) && grid.group_size() <= limit).then_some(grid.local)
        }
        None => {
            let size = clusters.max_by_key(|cluster| cluster.grid.count())?.grid.group_size();
            Some([
                if size == 1 { crate::analysis::CHOSEN_GROUP.min(analysis.device.group_size) } else { size }
                    .min(limit)
                    .max(1),
                1,
                1,
            ])
        }
    }
}

fn fits(search: &Search<'_, '_>, pack: &[FusedLaunch], cluster: &FusedLaunch) -> Result<(), Obstacle> {
    let (analysis, all) = (search.prover.analysis, pack.iter().chain([cluster]));
    let launches: Vec<LaunchId> = all.clone().flat_map(FusedLaunch::launches).collect();
    search.prover.check_kernels(&launches)?;
    let mut leaving = launches.iter().filter(|&&launch| analysis.summary(launch).has_divergent_exit);
    if let (Some(&first), Some(_)) = (leaving.next(), leaving.next()) {
        return Err(Obstacle::DivergentExit(first));
    }
    let needed = launches.iter().map(|&launch| local_bytes(analysis, launch)).fold(0, u64::saturating_add);
    let limit = analysis.options.local_memory.min(analysis.device.local_memory);
    if needed > limit {
        return Err(Obstacle::Limit { resource: Resource::LocalMemory, needed, limit });
    }
    shared_local(analysis, all).map(drop).ok_or(Obstacle::Ranges)
}

/// One launch whose groups are those of each cluster in turn.
pub(super) fn concatenate(analysis: &Analysis<'_>, pack: &[FusedLaunch]) -> Option<FusedLaunch> {
    let local = shared_local(analysis, pack.iter())?;
    let size: u64 = local.iter().product();
    let groups_of = |cluster: &FusedLaunch| cluster.grid.count().div_ceil(size);
    let grid = Grid { local, groups: [pack.iter().map(groups_of).sum(), 1, 1] };
    let mut in_order: Vec<&FusedLaunch> = pack.iter().collect();
    in_order.sort_by_key(|cluster| may_exit_early(analysis, cluster));

    let (mut fused, mut first_group) = (FusedLaunch::new(grid, Vec::new()), 0);
    for cluster in in_order {
        let part = Part::new(grid, first_group, cluster.grid);
        first_group += groups_of(cluster);
        for mut phase in cluster.phases.iter().cloned() {
            for member in &mut phase.members {
                member.map = part.compose(&member.map);
                if cluster.as_alone().is_some() {
                    member.technique = Technique::SideBySide;
                }
            }
            fused.phases.push(phase);
        }
        fused.recomputed.extend(&cluster.recomputed);
        fused.apart = fused.apart.or(cluster.apart.clone());
    }
    Some(fused)
}

/// The groups of a wider range that run a narrower one. It is a map from the one to the other.
struct Part {
    narrow: Space,
    map: WorkItemMap,
}

impl Part {
    fn new(wide: Grid, first_group: u64, narrow: Grid) -> Self {
        let (ours, theirs) = (Space::fused(wide, &[]).identity(), Space::fused(narrow, &[]).identity());
        let (group, their_group) =
            (&ours.group[0] - i128::from(first_group), linearize(theirs.group.clone(), narrow.groups));
        let in_wide = |local, group: AffineExpr| Point {
            local,
            group: [group + i128::from(first_group), AffineExpr::default(), AffineExpr::default()],
            counters: Vec::new(),
        };
        let map = if wide.group_size() == narrow.group_size() {
            let reshaped = |ids: [AffineExpr; 3], from: [u64; 3], to: [u64; 3]| {
                if from == to { ids } else { delinearize(&linearize(ids, from), to) }
            };
            let item = Point {
                group: delinearize(&group, narrow.groups),
                local: reshaped(ours.local, wide.local, narrow.local),
                counters: Vec::new(),
            };
            let owner = in_wide(reshaped(theirs.local, narrow.local, wide.local), their_group);
            WorkItemMap { item, guard: IntegerSet::in_range(&group, narrow.group_count().into()), owner }
        } else {
            // The first axis stays the fastest, whatever the groups were.
            let number = group * wide.group_size().into() + linearize(ours.local, wide.local);
            let (group, lane) = linearize(theirs.position(narrow), narrow.global()).div_mod(wide.group_size().into());
            let item = Point::at_position(narrow, delinearize(&number, narrow.global()));
            WorkItemMap {
                item,
                guard: IntegerSet::in_range(&number, narrow.count().into()),
                owner: in_wide(delinearize(&lane, wide.local), group),
            }
        };
        Self { narrow: Space::fused(narrow, &[]), map }
    }

    fn compose(&self, inner: &WorkItemMap) -> WorkItemMap {
        let (from_wide, from_own) = (self.narrow.at(&self.map.item), self.narrow.at(&inner.owner));
        WorkItemMap {
            item: inner.item.substitute(&from_wide),
            guard: &self.map.guard & &inner.guard.substitute(&from_wide),
            owner: Point { counters: inner.owner.counters.clone(), ..self.map.owner.substitute(&from_own) },
        }
    }
}
