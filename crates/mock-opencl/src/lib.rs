//! An OpenCL driver that runs kernels on the interpreter, with a loader that puts `OPENCL_LAYERS` on top of it.
//!
//! The driver is strict where real ones crash or are lucky: it aborts on a dead handle, on a race or a fault in a kernel,
//! and on a wait that could never end. It hands out dead handles again at once. Its "OpenCL C" is LLVM IR, in which
//! each `-DNAME=VALUE` is replaced. `MOCK_OPENCL` holds words that change it:
//!
//! | Word | Effect |
//! |---|---|
//! | `lazy` | Commands run only once their queue is flushed. Otherwise they run, and call back, within the call |
//! | `no-build`, `no-launch` | It refuses to build, or to launch, a fused kernel |
//! | `slow-build` | Building a fused kernel takes a while, and aborts if the process tears the driver down meanwhile |
#![cfg(target_os = "linux")]

mod client;
mod execute;
mod functions;
pub mod signals;
mod world;

pub use client::{Arg, Client, Handle};
pub use opencl_sys as cl;
