//! Turning values that the runtime supplies, such as the local size, into parameters.
//!
//! [`HiddenParams`] does so for any toolchain. [`CmImplicitParams`] is the lowering of Intel's vector compiler, and
//! [`PropagateImplicitArgs`] with [`AddImplicitArgs`] that of its scalar one. All work out which functions need what,
//! check everything, and only then change signatures in place; an error leaves the module as it was.

mod append;
mod attrs;
mod calls;
mod cm;
mod error;
mod hidden;
mod igc;
mod tuple;

pub use cm::{CmImplicitParams, Payload, Runtime};
pub use error::ImplicitArgError;
pub use hidden::{HiddenParam, HiddenParams, KernelArg, KernelLayout};
pub use igc::{AddImplicitArgs, PropagateImplicitArgs};
