//! Running, timing and fusing kernels on real devices, through OpenCL.
//!
//! The driver is loaded when the first [`Accelerator`] is opened, so nothing of OpenCL is needed to build this crate.
//!
//! ```no_run
//! # let (module, plan) = (sinter_ir::Module::default(), sinter_gpu::Plan::default());
//! let accelerator = sinter_opencl::Accelerator::open(None)?;
//! let buffers = accelerator.run(&module, &plan)?;
//! # Ok::<(), sinter_opencl::Error>(())
//! ```

mod accelerator;
mod buffers;
mod error;
mod executable;
mod ffi;
mod properties;
mod timing;

pub use accelerator::Accelerator;
pub use error::Error;
pub use ffi::CallError;
pub use timing::{Comparison, GroupTimes, Progress};
