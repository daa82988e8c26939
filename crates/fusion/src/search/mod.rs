//! Proposing a schedule. Nothing here is trusted: each map goes to the prover, and so does the result.
//!
//! 1. `clusters` joins each launch to those that it depends on, if `layout` finds a range and maps for them.
//! 2. `side_by_side` packs clusters that do not depend on each other.
//! 3. From the last launch back, so that it is known what is dead, `storage` moves the temporaries. What then fails
//!    its check, or is not expected to pay, falls apart again.
//! 4. `alone` specialises the launches that are left over, where that pays.

mod align;
mod alone;
mod chart;
mod clusters;
mod frame;
mod layout;
mod side_by_side;
mod storage;

use rustc_hash::FxHashMap;

use self::clusters::Clusters;
use crate::analysis::Analysis;
use crate::cost::Cost;
use crate::ids::LaunchId;
use crate::legality::{Liveness, Prover};
use crate::obstacle::{Obstacle, Unpromoted};
use crate::schedule::{Apart, FusedLaunch, Schedule, Scope};

pub(crate) struct Search<'a, 'c> {
    pub(crate) prover: Prover<'a>,
    /// What the search goes by. It is asked often.
    guide: &'c dyn Cost,
    /// What has the last word on each fused launch.
    judge: &'c dyn Cost,
    /// For each launch that has been asked about, its specialised form if that is expected to be faster.
    specialised: FxHashMap<LaunchId, Option<FusedLaunch>>,
}

/// Finds a legal schedule with few launches, in which each fused launch is faster than its parts by `cost`.
///
/// The search is guided by the estimates of the analysis's device, and `cost` is asked once or twice about each launch
/// that comes of it, so it may well measure. With [`FuseOptions::aggressive`](crate::FuseOptions) it is not asked.
pub fn schedule(analysis: &Analysis<'_>, cost: &dyn Cost) -> Schedule {
    Search::new(analysis, cost).run()
}

impl<'a: 'c, 'c> Search<'a, 'c> {
    pub(crate) fn new(analysis: &'a Analysis<'a>, judge: &'c dyn Cost) -> Self {
        Self { prover: Prover::new(analysis), guide: &analysis.device, judge, specialised: FxHashMap::default() }
    }
}

impl Search<'_, '_> {
    pub(crate) fn run(&mut self) -> Schedule {
        let analysis = self.prover.analysis;
        let mut clusters = Vec::new();
        for cluster in Clusters::grow(self) {
            let fused = cluster.layout.map_or_else(
                || FusedLaunch::alone(analysis, cluster.launches[0]),
                |layout| layout.to_launch(&self.prover),
            );
            clusters.push(FusedLaunch { apart: cluster.apart, ..fused });
        }
        let (mut liveness, mut launches) = (Liveness::new(analysis), Vec::new());
        for mut pack in side_by_side::pack(self, clusters).into_iter().rev() {
            if pack.len() > 1 {
                let packed = side_by_side::concatenate(analysis, &pack).ok_or(Obstacle::Ranges);
                match packed.and_then(|fused| self.settle(fused, &pack, &liveness)) {
                    Ok(fused) => {
                        liveness.step_back(&mut self.prover, &fused);
                        launches.push(fused);
                        continue;
                    }
                    Err(obstacle) => {
                        for later in 1..pack.len() {
                            let apart = side_by_side::apart(&pack[later], &pack[later - 1], obstacle.clone());
                            pack[later].apart.get_or_insert(apart);
                        }
                    }
                }
            }
            for cluster in pack.into_iter().rev() {
                for fused in self.settle_or_dissolve(cluster, &liveness).into_iter().rev() {
                    let fused = self.settle_alone(fused, &liveness);
                    liveness.step_back(&mut self.prover, &fused);
                    launches.push(fused);
                }
            }
        }
        launches.reverse();
        Schedule { launches }
    }

    fn time(&self, fused: &FusedLaunch) -> f64 {
        self.guide.time(self.prover.analysis, fused)
    }

    fn settle_or_dissolve(&mut self, cluster: FusedLaunch, liveness: &Liveness) -> Vec<FusedLaunch> {
        if cluster.as_alone().is_some() {
            return vec![cluster];
        }
        let mut launches: Vec<LaunchId> = cluster.launches().collect();
        launches.sort();
        let mut parts: Vec<FusedLaunch> =
            launches.iter().map(|&launch| FusedLaunch::alone(self.prover.analysis, launch)).collect();
        parts[0].apart.clone_from(&cluster.apart);
        match self.settle(cluster, &parts, liveness) {
            Ok(fused) => vec![fused],
            Err(obstacle) => {
                for (part, pair) in parts[1..].iter_mut().zip(launches.windows(2)) {
                    part.apart = Some(Apart { launch: pair[1], from: pair[0], obstacle: obstacle.clone() });
                }
                parts
            }
        }
    }

    /// `fused` with its storage, if it is legal and better than its `parts`.
    fn settle(
        &mut self,
        mut fused: FusedLaunch,
        parts: &[FusedLaunch],
        liveness: &Liveness,
    ) -> Result<FusedLaunch, Obstacle> {
        let analysis = self.prover.analysis;
        storage::assign(&mut self.prover, &mut fused, liveness);
        self.prover.check_launch(&fused, liveness)?;
        if analysis.options.aggressive {
            return Ok(fused);
        }
        // Local memory may leave room for fewer groups at a time.
        let mut modest = fused.clone();
        let dropped: Vec<_> = modest.storage.extract_if(.., |storage| storage.scope == Scope::Group).collect();
        if !dropped.is_empty() && self.time(&modest) < self.time(&fused) {
            modest.unpromoted.extend(dropped.iter().map(|storage| (storage.buffer, Unpromoted::Slower)));
            fused = modest;
        }
        let mut apart = 0.0;
        for part in parts {
            let mut part = part.clone();
            match part.as_alone() {
                Some(launch) => part = self.specialised(launch).unwrap_or(part),
                None => storage::assign(&mut self.prover, &mut part, liveness),
            }
            apart += self.judge.time(analysis, &part);
        }
        let time = self.judge.time(analysis, &fused);
        if time * (1.0 + self.judge.margin()) < apart {
            Ok(fused)
        } else {
            Err(Obstacle::Slower { apart, fused: time })
        }
    }
}
