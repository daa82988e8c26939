//! Making the best of a launch that fuses with no other.
//!
//! A kernel that is written for any stride and any shape may run many times faster once those are constants. Only the
//! arguments that the plan marks as constant are used for that, so no other stops being an argument.

use super::Search;
use super::layout::Layout;
use crate::ids::LaunchId;
use crate::legality::{Liveness, fixed_inputs};
use crate::schedule::FusedLaunch;

/// A new kernel is not worth a smaller share of the launch's time.
const LEAST_GAIN: f64 = 0.1;

impl Search<'_, '_> {
    /// `launch` with its constants baked in, if the guide expects that to be faster.
    pub(super) fn specialised(&mut self, launch: LaunchId) -> Option<FusedLaunch> {
        if let Some(known) = self.specialised.get(&launch) {
            return known.clone();
        }
        let is_faster = |search: &Self, specialised: &FusedLaunch| {
            let as_it_is = search.time(&FusedLaunch::alone(search.prover.analysis, launch));
            search.time(specialised) * (1.0 + LEAST_GAIN) < as_it_is
        };
        let found = self.propose_specialised(launch).filter(|specialised| is_faster(self, specialised));
        self.specialised.insert(launch, found.clone());
        found
    }

    fn propose_specialised(&mut self, launch: LaunchId) -> Option<FusedLaunch> {
        let analysis = self.prover.analysis;
        let (summary, fixed) = (analysis.summary(launch), fixed_inputs(analysis, launch));
        let scales = summary.footprints.iter().map(|footprint| footprint.scales);
        let mut wanted = scales.chain(summary.divisions.iter().map(|divisions| divisions.inputs));
        if !wanted.any(|inputs| !inputs.is_empty() && fixed.contains(inputs))
            || !fixed.contains(summary.control_inputs)
            || self.prover.check_kernels(&[launch]).is_err()
        {
            return None;
        }
        // Taking its loop apart needs a proof about the addresses that it writes.
        let mut writes = summary.footprints.iter().filter(|footprint| footprint.kind.writes());
        let taken_apart = (summary.outer_loop.is_some() && writes.all(|write| fixed.contains(write.inputs)))
            .then(|| Layout::around(&mut self.prover, launch, &[launch], &[]).0.pop())
            .flatten();
        let fused =
            taken_apart.map_or_else(|| FusedLaunch::alone(analysis, launch), |layout| layout.to_launch(&self.prover));
        Some(FusedLaunch { is_specialised: true, ..fused })
    }

    /// The time of `launch`, specialised or not.
    pub(super) fn time_alone(&mut self, launch: LaunchId) -> f64 {
        let best = self.specialised(launch).unwrap_or_else(|| FusedLaunch::alone(self.prover.analysis, launch));
        self.time(&best)
    }

    /// `part`, or its specialised form if it is a launch alone and that is legal and faster.
    pub(super) fn settle_alone(&mut self, part: FusedLaunch, liveness: &Liveness) -> FusedLaunch {
        let analysis = self.prover.analysis;
        let Some(specialised) = part.as_alone().and_then(|launch| self.specialised(launch)) else { return part };
        let pays = analysis.options.aggressive
            || self.judge.time(analysis, &specialised) * (1.0 + self.judge.margin()) < self.judge.time(analysis, &part);
        if pays && self.prover.check_launch(&specialised, liveness).is_ok() {
            FusedLaunch { apart: part.apart, ..specialised }
        } else {
            part
        }
    }
}
