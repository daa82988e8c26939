//! Fusing the launches of a running program, for any driver.
//!
//! The host records launches and released buffers in a [`Batch`]. Where it needs results, it asks a [`Fuser`] what to
//! launch instead. Nothing here talks to a driver or does I/O.
//!
//! ```
//! use sinter_gpu::NdRange;
//! use sinter_runtime::{Batch, Buffer, Fuser, Kernel, Step};
//!
//! # let mut module = sinter_gpu::Target::Spir.new_module();
//! # let mut k = sinter_gpu::KernelBuilder::new(&mut module, "scale")?;
//! # let [from, to] = ["from", "to"].map(|name| k.buffer_param(name, sinter_ir::Type::F32));
//! # let (factor, i) = (k.value_param("factor", sinter_ir::Type::F32), k.global_id(0));
//! # let x = k.load(from, i);
//! # let product = k.mul(x, factor);
//! # k.store(to, i, product);
//! # k.finish()?;
//! let (fuser, scale) = (Fuser::default(), Kernel::new(&module, "scale")?);
//! let (range, [input, middle, output]) = (NdRange::new(&[1024], None, None)?, [1, 2, 3].map(|id| Buffer::new(id, 4096)));
//!
//! let mut batch = Batch::default();
//! batch.launch(&scale, range, [input.into(), middle.into(), 2.0_f32.into()]);
//! batch.launch(&scale, range, [middle.into(), output.into(), 0.5_f32.into()]);
//! batch.release(middle);
//! let [Step::Fused(fused)] = &fuser.flush(&batch).steps[..] else { panic!("two elementwise steps fuse") };
//! assert!(!fused.args.contains(&middle.into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arg;
mod assemble;
mod batch;
mod cache;
mod fuser;
mod kernel;
mod module;
mod options;
mod prove;
mod recipe;
mod saving;
mod shape;
mod step;

pub use arg::{Address, Arg, Buffer, PointerField};
pub use assemble::AssembleError;
pub use batch::{Batch, Launch};
pub use fuser::{Counters, Fuser};
pub use kernel::{Kernel, KernelError, Parameter};
pub use module::{FusedModule, ModuleKey};
pub use options::{Limits, Options};
pub use step::{Decision, Flushed, FusedLaunch, Step};
