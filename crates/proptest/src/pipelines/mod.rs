//! Kernels with a plan that launches them one after another. Each launch is free of races on its own.

mod assemble;
mod kernel;
mod stage;
mod target;

use std::fmt;

use proptest::strategy::Strategy;
use sinter_gpu::Plan;
use sinter_interp::Interpreter;
use sinter_ir::Module;

use crate::behaviour::{Sample, Violation, limits, validate};
use crate::recipe::Recipes;
use crate::types::debug_as_display;

/// A module of kernels and a plan for them. It prints as `.ll`, with the plan in a comment.
#[derive(Clone, PartialEq, Eq)]
pub struct KernelPipeline {
    text: String,
    version: u8,
    plan: Plan,
    is_fusible: bool,
}

/// Pipelines of two to five launches, for every target and in either pointer style.
///
/// Ranges have one to three dimensions, and may differ between launches. Kernels read their own elements, those of
/// their work-group or those of other groups, and have bounds checks, loops, helpers, barriers and atomics.
pub fn pipelines() -> impl Strategy<Value = KernelPipeline> + Clone {
    Recipes { rows: 2..=5, build: assemble::build }
}

impl KernelPipeline {
    /// The plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Whether it is known, from the way it was built, that one launch can do the work of all: every dependence stays
    /// within a work-item or a work-group, and the ranges agree enough. If not, that may still be possible.
    pub fn is_fusible(&self) -> bool {
        self.is_fusible
    }

    /// Checks that `module` is valid, and that `plan` runs on it without races and gives the buffers of the original.
    pub fn check_with_plan(&self, module: &Module, plan: &Plan) -> Result<(), Violation> {
        validate(module)?;
        let expected = Interpreter::new(&self.module(), limits()).run(&self.plan);
        let expected = expected.unwrap_or_else(|error| panic!("a sample must run: {error}"));
        Ok(Interpreter::new(module, limits()).run(plan)?.refines(&expected)?)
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
