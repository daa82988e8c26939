//! GPU targets, kernels, work-item builtins and launch plans.

pub mod plan;
mod range;

pub use plan::Plan;
pub use range::{NdRange, RangeError};
