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
pub use builtin::Builtin;
pub use emit::{Builtins, Fences};
pub use kernel::ParamKind;
pub use plan::Plan;
pub use query::{Query, Record, RecordField};
pub use range::{NdRange, RangeError};
pub use sites::{Axis, QuerySite, QuerySites};
pub use target::{Target, UnknownTarget};
