//! The hooks by which the layer follows the lives of contexts and buffers, and the counts of other objects.
#![allow(non_snake_case, reason = "each hook has the name of its function")]

use std::ffi::{c_char, c_void};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::{below, guarded, install};
use crate::ffi::{Context, Kernel, Mem, Program};
use crate::layer::Backing;

type ContextNotify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;
type Destructor = Option<unsafe extern "C" fn(cl_mem, *mut c_void)>;

/// The layer counts first, since after a release the driver may give the handle to a new object on another thread.
macro_rules! counting {
    ($($function:ident: $kind:ident => $($step:ident).+;)*) => {$(
        unsafe extern "C" fn $function(handle: *mut c_void) -> cl_int {
            guarded(|layer| layer.$($step).+($kind::from_raw(handle)));
            // SAFETY: the argument is the program's.
            unsafe { below!($function(handle)) }
        }
    )*};
}

counting! {
    clRetainContext: Context => sites.retain_context;
    clReleaseContext: Context => sites.release_context;
    clRetainMemObject: Mem => buffers.retain;
    clReleaseMemObject: Mem => buffers.release;
    clRetainProgram: Program => programs.retain;
    clReleaseProgram: Program => programs.release;
    clRetainKernel: Kernel => kernels.retain;
    clReleaseKernel: Kernel => kernels.release;
}

fn context_made(context: cl_context) -> cl_context {
    if !context.is_null() {
        guarded(|layer| layer.sites.add_context(Context::from_raw(context)));
    }
    context
}

unsafe extern "C" fn clCreateContext(
    properties: *const cl_context_properties,
    count: cl_uint,
    devices: *const cl_device_id,
    notify: ContextNotify,
    data: *mut c_void,
    status: *mut cl_int,
) -> cl_context {
    // SAFETY: the arguments are the program's.
    context_made(unsafe { below!(clCreateContext(properties, count, devices, notify, data, status)) })
}

unsafe extern "C" fn clCreateContextFromType(
    properties: *const cl_context_properties,
    kind: cl_device_type,
    notify: ContextNotify,
    data: *mut c_void,
    status: *mut cl_int,
) -> cl_context {
    // SAFETY: the arguments are the program's.
    context_made(unsafe { below!(clCreateContextFromType(properties, kind, notify, data, status)) })
}

fn buffer_made(buffer: cl_mem, context: cl_context, flags: cl_mem_flags, size: usize, host: *mut c_void) -> cl_mem {
    let backing = if flags & CL_MEM_USE_HOST_PTR == 0 { Backing::Own } else { Backing::Host(host.addr()) };
    if !buffer.is_null() {
        guarded(|layer| layer.buffers.add(Mem::from_raw(buffer), Context::from_raw(context), size, backing));
    }
    buffer
}

unsafe extern "C" fn clCreateBuffer(
    context: cl_context,
    flags: cl_mem_flags,
    size: usize,
    host: *mut c_void,
    status: *mut cl_int,
) -> cl_mem {
    // SAFETY: the arguments are the program's.
    buffer_made(unsafe { below!(clCreateBuffer(context, flags, size, host, status)) }, context, flags, size, host)
}

unsafe extern "C" fn clCreateBufferWithProperties(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    size: usize,
    host: *mut c_void,
    status: *mut cl_int,
) -> cl_mem {
    // SAFETY: the arguments are the program's.
    let buffer = unsafe { below!(clCreateBufferWithProperties(context, properties, flags, size, host, status)) };
    // A property may let others reach the memory, so such a buffer stays unknown, and its launches pass through.
    // SAFETY: the list is null or ends in a zero.
    let is_plain = unsafe { properties.as_ref() }.is_none_or(|&first| first == 0);
    if is_plain { buffer_made(buffer, context, flags, size, host) } else { buffer }
}

unsafe extern "C" fn clCreateSubBuffer(
    whole: cl_mem,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    info: *const c_void,
    status: *mut cl_int,
) -> cl_mem {
    // SAFETY: the arguments are the program's.
    let part = unsafe { below!(clCreateSubBuffer(whole, flags, kind, info, status)) };
    guarded(|layer| layer.buffers.expose(Mem::from_raw(whole)));
    if !part.is_null() && kind == CL_BUFFER_CREATE_TYPE_REGION {
        // SAFETY: the driver has accepted it as a region.
        let cl_buffer_region { origin, size } = unsafe { info.cast::<cl_buffer_region>().read_unaligned() };
        guarded(|layer| layer.buffers.add_part(Mem::from_raw(part), Mem::from_raw(whole), origin, size));
    }
    part
}

/// An image may be a view of a buffer, whose contents then outlive its handle.
///
/// # Safety
///
/// Unless `image` is null, `description` is the one that it was made from.
unsafe fn image_made(image: cl_mem, description: *const cl_image_desc) -> cl_mem {
    if !image.is_null() {
        // SAFETY: the caller promises it.
        let buffer = unsafe { (*description).buffer };
        guarded(|layer| layer.buffers.expose(Mem::from_raw(buffer)));
    }
    image
}

unsafe extern "C" fn clCreateImage(
    context: cl_context,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: *mut c_void,
    status: *mut cl_int,
) -> cl_mem {
    // SAFETY: the arguments are the program's.
    unsafe { image_made(below!(clCreateImage(context, flags, format, description, host, status)), description) }
}

unsafe extern "C" fn clCreateImageWithProperties(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: *mut c_void,
    status: *mut cl_int,
) -> cl_mem {
    // SAFETY: the arguments are the program's.
    unsafe {
        let image = below!(clCreateImageWithProperties(context, properties, flags, format, description, host, status));
        image_made(image, description)
    }
}

unsafe extern "C" fn clSetMemObjectDestructorCallback(buffer: cl_mem, notify: Destructor, data: *mut c_void) -> cl_int {
    guarded(|layer| layer.destructor_set());
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetMemObjectDestructorCallback(buffer, notify, data)) }
}

pub(super) fn install(table: &mut cl_icd_dispatch) {
    install! {
        table: clRetainContext clReleaseContext clRetainMemObject clReleaseMemObject clRetainProgram clReleaseProgram
        clRetainKernel clReleaseKernel clCreateContext clCreateContextFromType clCreateBuffer
        clCreateBufferWithProperties clCreateSubBuffer clCreateImage clCreateImageWithProperties
        clSetMemObjectDestructorCallback
    }
}
