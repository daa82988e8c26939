//! Running, timing and fusing kernels on real devices, through OpenCL.
//!
//! The driver is loaded when the first [`Accelerator`] is opened, so nothing of OpenCL is needed to build this crate.
//!
//! It also holds the loader layer behind `sinter exec` and `sinter record`.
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
#[cfg(target_os = "linux")]
mod hooks;
#[cfg(target_os = "linux")]
mod layer;
mod properties;
mod settings;
mod timing;

pub use accelerator::Accelerator;
pub use error::Error;
pub use ffi::CallError;
// For the binary that is the layer, and for the command that starts a program under it.
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub use hooks::entry;
#[doc(hidden)]
pub use settings::{Mode, Settings, Stats};
pub use timing::{Comparison, GroupTimes, Progress};
