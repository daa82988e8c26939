//! OpenCL C: having clang read a source as the driver's compiler has.
//!
//! The two must agree on the options, the included files and the macros. Where that is not certain, the source is not
//! read, and its launches pass through. Every error here completes "a kernel is not fused, because".

mod clang;
mod dialect;
mod includes;
mod options;
mod probe;
mod scan;

pub(super) use self::clang::Clang;
pub(super) use self::dialect::{Compilation, Dialect};
pub(super) use self::includes::with_includes;
pub(super) use self::options::BuildOptions;
pub(super) use self::probe::Probe;
