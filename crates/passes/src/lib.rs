//! Kernel fusion, an optimiser, and the pass manager under them. To fuse kernels, start at [`fusion::fuse`].
//!
//! A pass is a value with typed options, and a [`Pipeline`] is a list of them. The [`Registry`] builds the same values
//! from text. Nothing here prints: what passes have to say comes back in a [`Report`].
//!
//! ```
//! use sinter_passes::{Pipeline, Registry, ipo::AlwaysInline};
//!
//! let mut module = sinter_parser::parse(b"define internal void @unused() alwaysinline { ret void }")?;
//! let report = Pipeline::new().module_pass(AlwaysInline::default()).run(&mut module)?;
//! assert!(report.remarks.is_empty() && module.find_function("unused").is_none());
//!
//! Registry::default().parse("always-inline")?.run(&mut module)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builtin;
pub mod implicit_args;
mod nvvm_reflect;
mod registry;
pub mod spirv;

pub use nvvm_reflect::NvvmReflect;
pub use registry::{PassOptions, PipelineError, Registry};
#[doc(inline)]
pub use sinter_fusion as fusion;
#[doc(inline)]
pub use sinter_opt::{
    Context, FunctionAnalysis, FunctionContext, FunctionPass, ModuleAnalysis, ModulePass, PassError, Pipeline,
    Preserved, Remark, RemarkKind, Report, SccPass, analysis, ipo, scalar,
};
