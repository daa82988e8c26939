//! What the host launches in the place of a batch, and why.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use sinter_gpu::NdRange;

use crate::arg::Arg;
use crate::module::FusedModule;

/// What a [`Fuser`](crate::Fuser) makes of a batch.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Flushed {
    /// What to launch, in order. Each launch of the batch is in exactly one.
    pub steps: Vec<Step>,
    /// One for each part of the batch in which there was anything to decide.
    pub decisions: Vec<Decision>,
}

impl Flushed {
    /// The modules that the steps need. All must compile before any step is launched, since the steps rely on each
    /// other; if one does not, [`reject`](crate::Fuser::reject) it and flush the batch again.
    pub fn modules(&self) -> impl Iterator<Item = &Arc<FusedModule>> {
        self.decisions.iter().filter_map(|decision| decision.module.as_ref())
    }
}

/// One launch for the host to make.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// The launch at this position of [`Batch::launches`](crate::Batch::launches), as it was given.
    AsGiven(usize),
    /// One that stands for several.
    Fused(FusedLaunch),
}

/// A launch of a fused kernel.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FusedLaunch {
    /// The module that has the kernel.
    pub module: Arc<FusedModule>,
    /// The kernel's name there.
    pub kernel: Arc<str>,
    /// The work-items that run it.
    pub range: NdRange,
    /// One argument for each parameter.
    pub args: Vec<Arg>,
    /// The bytes of CUDA's `extern __shared__` memory for each work-group.
    pub dynamic_local: u64,
    /// The positions of the launches that it stands for.
    pub launches: Vec<usize>,
}

/// What was done with some consecutive launches. It prints as a report for people.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Decision {
    /// Their positions in the batch.
    pub launches: Range<usize>,
    /// Whether it was made for an earlier batch.
    pub is_cached: bool,
    /// The module of its fused launches, if there are any.
    pub module: Option<Arc<FusedModule>>,
    /// The nanoseconds that they are expected to take as they were given, or 0 if they were not analysed.
    pub before: f64,
    /// The same for the steps that take their place.
    pub after: f64,
    pub(crate) report: Arc<str>,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}
