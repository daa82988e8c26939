//! GPU targets, kernels and launch plans.
//!
//! A [`KernelBuilder`] adds a kernel to a module for any [`Target`], and a [`Plan`] says how kernels are launched.
//! The crate `sinter-passes` fuses the launches of a plan, and `sinter-interp` runs them.
//!
//! ```
//! use sinter_gpu::plan::{Arg, Buffer, Launch, ScalarType};
//! use sinter_gpu::{KernelBuilder, NdRange, Plan, Target};
//!
//! let mut module = Target::Spir.new_module();
//! let mut k = KernelBuilder::new(&mut module, "count")?;
//! let (out, i) = (k.buffer_param("out", sinter_ir::Type::I64), k.global_id(0));
//! k.store(out, i, i);
//! let kernel = k.finish()?;
//!
//! let launch = Launch::new("count", NdRange::new(&[256], None, None)?, [Arg::buffer("ids")]);
//! let plan = Plan::new([("ids", Buffer::new(ScalarType::I64, 256))], [launch]);
//! assert_eq!(plan.bind(&module)?, [kernel]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bind;
mod build;
mod builtin;
pub mod collective;
mod device;
mod emit;
mod kernel;
mod library;
pub mod nvvm;
pub mod plan;
pub mod ptx;
mod query;
mod range;
mod sites;
mod target;

pub use bind::BindError;
pub use build::{Array, BuildError, Expr, KernelBuilder, Math, Misuse, Var};
pub use builtin::Builtin;
pub use device::{Device, DeviceError};
pub use emit::Fences;
pub use kernel::ParamKind;
pub use library::{IntegerFunction, Library, Signedness, VectorLayout};
pub use plan::Plan;
pub use query::{Query, Record, RecordField};
pub use range::{NdRange, RangeError};
pub use target::{Target, UnknownTarget};
// For sinter's passes and interpreter.
#[doc(hidden)]
pub use {
    emit::Builtins,
    sites::{Axis, QuerySite, QuerySites},
};
