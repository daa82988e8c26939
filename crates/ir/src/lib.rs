//! An SSA model of LLVM IR, with its builder, verifier and printer.

mod suggest;

pub use suggest::nearest;
