//! The pass manager, the inliner and kernel fusion.
//!
//! A pass is a value with typed options, and a [`Pipeline`] is a list of them. The [`Registry`] builds the same values
//! from text. Nothing here prints: what passes have to say comes back in a [`Report`].

pub mod analysis;
mod builtin;
pub mod ipo;
mod manager;

pub use manager::{
    Context, FunctionAnalysis, FunctionContext, FunctionPass, ModuleAnalysis, ModulePass, PassError, PassOptions,
    Pipeline, PipelineError, Preserved, Registry, Remark, RemarkKind, Report, SccPass,
};
