//! GPU targets, kernels, work-item builtins and launch plans.

mod bind;
mod build;
mod builtin;
mod emit;
mod kernel;
pub mod plan;
mod query;
mod range;
mod sites;
mod target;

pub use bind::BindError;
pub use build::{Array, BuildError, Expr, KernelBuilder, Math, Misuse, Var};
pub use emit::Fences;
pub use kernel::ParamKind;
pub use plan::Plan;
pub use range::{NdRange, RangeError};
pub use target::{Target, UnknownTarget};
// For sinter's passes and interpreter.
#[doc(hidden)]
pub use {
    builtin::Builtin,
    emit::Builtins,
    query::{Query, Record, RecordField},
    sites::{Axis, QuerySite, QuerySites},
};
