//! Running passes: their traits, their context, and pipelines of them.

mod context;
mod functions;
mod pass;
mod pipeline;
mod report;

pub use crate::cache::{FunctionAnalysis, ModuleAnalysis, Preserved};
pub use context::Context;
pub use functions::{FunctionContext, FunctionPass};
pub use pass::{ModulePass, SccPass};
pub use pipeline::Pipeline;
pub use report::{PassError, Remark, RemarkKind, Report};
