//! The C side of the layer: the functions that a loader calls.
//!
//! Each hook takes its arguments apart, tells [`Layer`] about them, and passes the call on. It reads through a pointer
//! only where the driver would, and where it can, only once the driver has accepted the call.

#![allow(unsafe_code)]

mod commands;
pub mod entry;
mod events;
mod objects;
mod programs;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use opencl_sys::*;

use crate::layer::Layer;

/// One for the process, even if it has several loaders, since their objects may meet.
static LAYER: OnceLock<Layer> = OnceLock::new();

fn layer() -> &'static Layer {
    LAYER.get().expect("the hooks are handed out only once there is a layer")
}

/// Runs the layer's own code, from which no panic may cross into the program. After one, nothing more is put off.
fn guarded<T>(work: impl FnOnce(&'static Layer) -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(|| work(layer())));
    if outcome.is_err() {
        let _ = catch_unwind(AssertUnwindSafe(|| layer().give_up("the layer panicked, which is a bug in sinter")));
    }
    outcome.ok()
}

/// Like [`guarded`], where the call cannot go on unless the work was done.
fn guarded_status<T>(work: impl FnOnce(&'static Layer) -> Result<T, cl_int>) -> Result<T, cl_int> {
    guarded(work).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY))
}

/// Calls the function of the layer or loader below. Only those that it has are hooked.
macro_rules! below {
    ($function:ident($($argument:expr),* $(,)?)) => {
        super::layer().driver.0.$function.expect("only what is there is hooked")($($argument),*)
    };
}

/// Puts each function into `table` under its own name, where there is one to pass the call on to.
macro_rules! install {
    ($table:ident: $($function:ident)*) => {$(
        if $table.$function.is_some() && super::layer().driver.0.$function.is_some() {
            $table.$function = Some($function);
        }
    )*};
}

use {below, install};

/// A list that comes with its length, or nothing if the pointer is null.
///
/// # Safety
///
/// Unless it is null, `start` points to `len` values that have the layout of `T` and outlive the call.
unsafe fn list<'a, T, U>(start: *const U, len: cl_uint) -> &'a [T] {
    // SAFETY: the caller promises it.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), len as usize) } }
}

/// Answers as every `clGet...Info` does.
///
/// # Safety
///
/// Each pointer is null or can be written: `value` for `room` bytes.
unsafe fn answer(bytes: &[u8], room: usize, value: *mut c_void, size: *mut usize) -> i32 {
    if !value.is_null() {
        if room < bytes.len() {
            return CL_INVALID_VALUE;
        }
        // SAFETY: it has the room.
        unsafe { value.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
    // SAFETY: the caller promises it.
    if let Some(size) = unsafe { size.as_mut() } {
        *size = bytes.len();
    }
    CL_SUCCESS
}
