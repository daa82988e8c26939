//! Which bytes of the temporaries are still needed, going backwards through a schedule.
//!
//! If one launch fills a scratch buffer, a second reads it, a third fills it again and a fourth reads it, the fourth's
//! read is pending until the third is found to cover it. The buffer is then dead after the second.

use sinter_affine::Interval;

use super::Prover;
use crate::analysis::{Analysis, Object, Region};
use crate::ids::{BufferId, LaunchId};
use crate::schedule::FusedLaunch;

/// With more reads pending than this, no write is compared with them any more.
const MOST_PENDING: usize = 32;

pub(crate) struct Liveness {
    /// For each temporary, the later reads that may see what it holds now.
    pending: Vec<Option<Vec<Region>>>,
    /// For each buffer, the first launch that writes it.
    first_writers: Vec<Option<LaunchId>>,
    /// Whether a later launch reads through a pointer of unknown origin.
    is_all_needed: bool,
}

/// What the launches after some point still need.
pub(crate) trait Needs {
    /// Whether nobody will see what these bytes hold at that point.
    fn is_dead(&self, buffer: BufferId, bytes: Interval) -> bool;
}

impl Needs for Liveness {
    fn is_dead(&self, buffer: BufferId, bytes: Interval) -> bool {
        let pending = self.pending.get(buffer.index()).and_then(Option::as_ref);
        !self.is_all_needed && pending.is_some_and(|reads| !reads.iter().rev().any(|read| read.hull.overlaps(bytes)))
    }
}

impl Liveness {
    /// What is needed after the last launch.
    pub(crate) fn new(analysis: &Analysis<'_>) -> Self {
        let pending: Vec<_> = analysis.plan.buffers.iter().map(|(_, buffer)| buffer.temp.then(Vec::new)).collect();
        let mut first_writers = vec![None; pending.len()];
        for region in
            analysis.launches().flat_map(|launch| analysis.regions(launch)).filter(|region| region.kind.writes())
        {
            if let Object::Buffer(buffer) = region.object {
                first_writers[buffer.index()].get_or_insert(region.launch);
            }
        }
        Self { pending, first_writers, is_all_needed: false }
    }

    /// From what is needed after `fused`, which has been checked, to what is needed before it.
    pub(crate) fn step_back(&mut self, prover: &mut Prover<'_>, fused: &FusedLaunch) {
        let analysis = prover.analysis;
        let mut launches: Vec<LaunchId> = fused.launches().collect();
        launches.sort();
        for &launch in launches.iter().rev() {
            let regions = analysis.regions(launch);
            for region in regions.iter().filter(|region| region.kind.writes()) {
                if let Object::Buffer(buffer) = region.object
                    && self.first_writers[buffer.index()] < Some(launch)
                    && let Some(reads) =
                        self.pending[buffer.index()].as_mut().filter(|reads| reads.len() <= MOST_PENDING)
                {
                    reads.retain(|read| !prover.is_covered(read, regions.iter().copied()));
                }
            }
            for region in regions.iter().filter(|region| region.kind.reads()) {
                self.is_all_needed |= region.object == Object::Anywhere;
                let is_kept = |buffer| {
                    fused.storage.iter().any(|storage| storage.buffer == buffer && storage.bytes.overlaps(region.hull))
                };
                if let Object::Buffer(buffer) = region.object
                    && let Some(reads) = self.pending[buffer.index()].as_mut().filter(|_| !is_kept(buffer))
                {
                    reads.push(*region);
                }
            }
        }
    }
}
