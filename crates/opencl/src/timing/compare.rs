//! A fused plan beside the one that it was made from.

use std::collections::BTreeMap;

use sinter_fusion::Fusion;
use sinter_gpu::Plan;
use sinter_ir::Module;

use super::Progress;
use super::samples::Samples;
use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::error::Error;
use crate::executable::Executable;

/// What [`Accelerator::compare`] has measured. The times are medians, in nanoseconds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The time of the plan as it was given.
    pub unfused: f64,
    /// That of the fused plan.
    pub fused: f64,
    /// The standard error of the ratio of the two, as a fraction of it.
    pub noise: f64,
    /// The times for each of [`Fusion::groups`].
    pub groups: Vec<GroupTimes>,
    /// The buffers that the two plans leave different.
    pub different: Vec<String>,
    /// The buffers that two runs of the unfused plan leave different, as a race or an atomic on floats would.
    pub unsteady: Vec<String>,
}

/// The times of one launch of a fused plan.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GroupTimes {
    /// The sum for the launches that it stands for.
    pub before: f64,
    /// Its own.
    pub after: f64,
}

impl Accelerator {
    /// Runs `plan` on `original` and the plan of `fusion` on `fused`, in turns, after a warm-up.
    pub fn compare(
        &self,
        original: &Module,
        plan: &Plan,
        fused: &Module,
        fusion: &Fusion,
        progress: &dyn Fn(Progress<'_>),
    ) -> Result<Comparison, Error> {
        let buffers = Buffers::new(self, plan)?;
        let results = |plan: &Executable<'_>| plan.run().and_then(|_| buffers.results());
        progress(Progress::Building("the unfused plan"));
        let before = Executable::new(&buffers, original, plan)?;
        let expected = results(&before)?;
        progress(Progress::Building("the fused plan"));
        let after = Executable::new(&buffers, fused, &fusion.plan)?;
        let different = differences(&expected, &results(&after)?);
        let unsteady = differences(&expected, &results(&before)?);

        let samples = Samples::take(&[&before, &after], progress)?;
        let (before, after) = (&samples[0], &samples[1]);
        let groups = fusion.groups.iter().enumerate().map(|(index, group)| GroupTimes {
            before: group.launches.iter().map(|launch| before.launch(launch.index())).sum(),
            after: after.launch(index),
        });
        Ok(Comparison {
            unfused: before.total(),
            fused: after.total(),
            noise: before.noise().hypot(after.noise()),
            groups: groups.collect(),
            different,
            unsteady,
        })
    }
}

/// The names of the buffers that are not the same in both.
pub(super) fn differences(expected: &BTreeMap<String, Vec<u8>>, found: &BTreeMap<String, Vec<u8>>) -> Vec<String> {
    expected.iter().filter(|&(name, bytes)| found.get(name) != Some(bytes)).map(|(name, _)| name.clone()).collect()
}
