//! The driver's C interface, and the only `unsafe` code in sinter.
//!
//! The functions here take care of pointers and lengths. What they leave to the rest of the crate is that a handle is
//! alive while it is used, which holding it as an [`Owned`] ensures. No handle leaves the crate.

#![allow(unsafe_code)]

mod driver;
mod handle;
mod host;
mod status;

pub(crate) use self::driver::{Argument, Code, Driver, Subject};
pub(crate) use self::handle::{Context, DeviceId, Kernel, Mem, Owned, Program, Queue};
pub(crate) use self::host::SharedMemory;
pub use self::status::CallError;
