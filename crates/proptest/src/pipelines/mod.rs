//! Kernels with a plan that launches them one after another. Each launch is free of races on its own.

mod assemble;
mod kernel;
mod stage;
mod target;
mod tensors;
mod text;

use std::fmt;

use proptest::strategy::Strategy;
use sinter_gpu::Plan;
use sinter_interp::{Mismatch, Workload, compare};
use sinter_ir::Module;
use sinter_passes::fusion::Technique;

use crate::behaviour::{Sample, Violation, limits, validate};
use crate::recipe::Recipes;
use crate::types::debug_as_display;

/// A module of kernels and a plan for them. It prints as `.ll`, with the plan in a comment.
#[derive(Clone, PartialEq, Eq)]
pub struct KernelPipeline {
    text: String,
    version: u8,
    plan: Plan,
    technique: Option<Technique>,
}

/// Pipelines of two to five launches, for every target and in either pointer style.
///
/// Ranges have one to three dimensions, and may differ between launches. Kernels read their own elements, those of
/// their work-group or those of other groups, and have bounds checks, loops, helpers, barriers and atomics.
pub fn pipelines() -> impl Strategy<Value = KernelPipeline> + Clone {
    Recipes { rows: 2..=5, build: assemble::build }
}

/// Two to five steps on a small matrix of floats, each of which divides it among its work-items in its own way.
///
/// They have what real programs have: `contract` and fast-math, reductions, early returns ahead of barriers and
/// shuffles, launch bounds, buffers that are parts of an arena, and pointers inside structs.
pub fn tensor_pipelines() -> impl Strategy<Value = KernelPipeline> + Clone {
    Recipes { rows: 2..=5, build: tensors::build }
}

impl KernelPipeline {
    /// The plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Whether it is known, from the way it was built, that one launch can do the work of all. If not, that may still
    /// be possible.
    pub fn is_fusible(&self) -> bool {
        self.technique.is_some()
    }

    /// The most that it takes to make one launch of it, if it [is fusible](Self::is_fusible).
    pub fn technique(&self) -> Option<Technique> {
        self.technique
    }

    /// Checks that `module` is valid, and that `plan` on it can take the place of the original, as [`compare`] has it.
    pub fn check_with_plan(&self, module: &Module, plan: &Plan) -> Result<(), Violation> {
        validate(module)?;
        match compare(Workload { module: &self.module(), plan: &self.plan }, Workload { module, plan }, limits()) {
            Ok(_) => Ok(()),
            Err(Mismatch::OriginalFails(error)) => panic!("a sample must run: {error}"),
            Err(mismatch) => Err(mismatch.into()),
        }
    }
}

impl Sample for KernelPipeline {
    fn text(&self) -> &str {
        &self.text
    }

    fn llvm_version(&self) -> u8 {
        self.version
    }

    fn check(&self, transformed: &Module) -> Result<(), Violation> {
        self.check_with_plan(transformed, &self.plan)
    }
}

impl fmt::Display for KernelPipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.to_json().lines().try_for_each(|line| writeln!(f, "; {line}"))?;
        f.write_str(&self.text)
    }
}

debug_as_display!(KernelPipeline);
