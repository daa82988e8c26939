//! A pass manager for LLVM IR, with analyses and the scalar and interprocedural passes that GPU kernels need.
//!
//! The crate `sinter-passes` re-exports all of this, and adds the registry that builds a [`Pipeline`] from text.

pub mod analysis;
mod cache;
pub mod ipo;
mod manager;
pub mod scalar;

pub use manager::{
    Context, FunctionAnalysis, FunctionContext, FunctionPass, ModuleAnalysis, ModulePass, PassError, Pipeline,
    Preserved, Remark, RemarkKind, Report, SccPass,
};
