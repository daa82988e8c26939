//! Running passes: their traits, their context, and pipelines of them in values and in text.

mod context;
mod functions;
mod options;
mod pass;
mod pipeline;
mod registry;
mod report;
mod text;

pub use crate::cache::{FunctionAnalysis, ModuleAnalysis, Preserved};
pub use context::Context;
pub use functions::{FunctionContext, FunctionPass};
pub use options::PassOptions;
pub use pass::{ModulePass, SccPass};
pub use pipeline::Pipeline;
pub use registry::Registry;
pub use report::{PassError, Remark, RemarkKind, Report};
pub use text::PipelineError;
