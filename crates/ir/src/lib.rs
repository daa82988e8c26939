//! An SSA model of LLVM IR, with its builder, verifier and printer.

pub mod di;
mod float;
mod int;
mod suggest;

pub use float::{Float, FloatError, FloatKind};
pub use int::Int;
pub use suggest::nearest;
