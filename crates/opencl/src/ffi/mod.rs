//! The C interfaces that sinter calls. With `hooks`, which is the one that it offers, this is all its `unsafe` code.
//!
//! The functions here take care of pointers and lengths. What they leave to the rest of the crate is that a handle is
//! alive while it is used, which holding it as an [`Owned`] ensures. No handle leaves the crate.

#![allow(unsafe_code)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "only the layer needs them"))]

mod deferring;
mod dispatch;
mod driver;
mod handle;
mod host;
mod status;
#[cfg(target_os = "linux")]
pub(crate) mod system;

pub(crate) use self::deferring::Callback;
pub(crate) use self::dispatch::Driver;
pub(crate) use self::driver::{Argument, Code, Subject};
pub(crate) use self::handle::{Context, DeviceId, Event, Kernel, Mem, Owned, Program, Queue};
pub(crate) use self::host::SharedMemory;
pub use self::status::CallError;
