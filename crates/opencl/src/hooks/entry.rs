//! The functions by which a loader finds and starts the layer. [`export_layer`](crate::export_layer) gives them their names.

use std::ffi::c_void;
use std::panic::catch_unwind;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100, CL_LAYER_NAME};
use opencl_sys::{CL_INVALID_VALUE, CL_OUT_OF_HOST_MEMORY, CL_SUCCESS};

use super::{LAYER, answer, commands, events, guarded, objects, programs};
use crate::ffi::Driver;
use crate::layer::Layer;
use crate::settings::Settings;

/// Defines the symbols that a loader looks for. They are not in this crate, or every library that uses it would be a layer.
#[doc(hidden)]
#[macro_export]
macro_rules! export_layer {
    () => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn clGetLayerInfo(name: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 {
            // SAFETY: the loader keeps to `cl_loader_layers`.
            unsafe { $crate::entry::info(name, room, value, size) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn clInitLayer(count: u32, below: *const usize, count_out: *mut u32, out: *mut usize) -> i32 {
            // SAFETY: the loader keeps to `cl_loader_layers`.
            unsafe { $crate::entry::init(count, below.cast(), count_out, out.cast()) }
        }

        /// Newer loaders skip a layer that lacks this. No property is defined yet.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn clInitLayerWithProperties(
            count: u32,
            below: *const usize,
            count_out: *mut u32,
            out: *mut usize,
            _properties: *const u64,
        ) -> i32 {
            // SAFETY: the loader keeps to `cl_loader_layers`.
            unsafe { $crate::entry::init(count, below.cast(), count_out, out.cast()) }
        }

        #[unsafe(no_mangle)]
        extern "C" fn clDeinitLayer() -> i32 {
            $crate::entry::deinit();
            0
        }
    };
}

/// `clGetLayerInfo`
///
/// # Safety
///
/// Each pointer is null or can be written: `value` for `room` bytes.
pub unsafe fn info(name: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 {
    let version = CL_LAYER_API_VERSION_100.to_ne_bytes();
    match name {
        // SAFETY: the caller promises it.
        CL_LAYER_API_VERSION => unsafe { answer(&version, room, value.cast(), size) },
        // SAFETY: likewise.
        CL_LAYER_NAME => unsafe { answer(b"sinter\0", room, value.cast(), size) },
        _ => CL_INVALID_VALUE,
    }
}

/// `clInitLayer`. Each loader gets a table of its own, but the hooks all call down through the first loader's.
///
/// # Safety
///
/// `below` is null or a table of `count` functions, and the other pointers are null or can be written.
pub unsafe fn init(count: u32, below: *const c_void, count_out: *mut u32, out: *mut *const c_void) -> i32 {
    if below.is_null() || count_out.is_null() || out.is_null() {
        return CL_INVALID_VALUE;
    }
    let count = (count as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: all zeros is a table without functions, and both tables have `count` entries.
    let mut table = unsafe {
        let mut table: cl_icd_dispatch = std::mem::zeroed();
        (&raw mut table).cast::<usize>().copy_from_nonoverlapping(below.cast(), count);
        table
    };
    let start = || {
        // This is the layer's own copy of the standard library, so a program in Rust keeps its hook.
        std::panic::set_hook(Box::new(|_| {}));
        Layer::new(Driver(Box::leak(Box::new(table))), Settings::from_environment())
    };
    if catch_unwind(|| _ = LAYER.get_or_init(start)).is_err() {
        return CL_OUT_OF_HOST_MEMORY;
    }
    if let Some(function) = table.clEnqueueNDRangeKernel {
        crate::ffi::system::keep_loaded(function as *const c_void);
    }
    for install in [commands::install, events::install, objects::install, programs::install] {
        install(&mut table);
    }
    // SAFETY: neither is null. The table is never freed.
    unsafe { (*count_out, *out) = (count as u32, Box::into_raw(Box::new(table)).cast()) };
    CL_SUCCESS
}

/// `clDeinitLayer`
pub fn deinit() {
    if LAYER.get().is_some() {
        guarded(Layer::shut_down);
    }
}
