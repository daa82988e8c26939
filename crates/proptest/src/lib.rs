//! Property-based testing of transforms, with nothing but Rust.
//!
//! The strategies give [`types`], [`constants`], [`functions`], [`modules`] and kernel [`pipelines`]. All are valid by
//! construction, end without undefined behaviour or races, print as `.ll`, and stay so while they shrink.
//!
//! ```
//! use sinter_passes::{Pipeline, ipo::AlwaysInline};
//!
//! sinter_proptest::assert_preserves_behaviour(Pipeline::new().module_pass(AlwaysInline::default()));
//! ```

mod behaviour;
mod check;
mod fusion;
mod pipelines;
mod programs;
mod recipe;
mod schedules;
mod types;
mod writer;

pub use behaviour::{Sample, Violation};
pub use check::{Counterexample, Search, Transform, assert_preserves_behaviour};
pub use pipelines::{KernelPipeline, pipelines, tensor_pipelines};
pub use programs::{Program, functions, modules};
pub use proptest;
pub use schedules::{Scheduled, schedules};
pub use types::{Constant, Ty, constants, types};
