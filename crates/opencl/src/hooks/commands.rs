//! The hooks of the functions that take a queue.
#![allow(non_snake_case, reason = "each hook has the name of its function")]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use sinter_gpu::NdRange;

use super::{below, guarded, guarded_status, install, list};
use crate::ffi::{Event, Kernel, Mem, Queue};
use crate::layer::{Command, LaunchCall};

type Sizes = *const usize;
type NativeKernel = Option<unsafe extern "C" fn(*mut c_void)>;
type FreeShared = Option<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)>;

/// Lets the layer flush what must come first, and has `forward` pass the command on with the events to wait for.
///
/// # Safety
///
/// `waits` is null or has `count` events.
unsafe fn command(
    command: Command<'_>,
    (count, waits): (cl_uint, *const cl_event),
    forward: impl FnOnce(*const cl_event) -> cl_int,
) -> cl_int {
    // SAFETY: the caller promises it.
    let given: &[Event] = unsafe { list(waits, count) };
    let status = match guarded_status(|layer| layer.before_command(&command, given)) {
        // A list that is not valid goes to the driver as it is, and gets its error.
        Ok(real) => forward(if given.is_empty() { waits } else { real.as_ptr().cast() }),
        Err(status) => status,
    };
    if command.blocks && status == CL_SUCCESS {
        guarded(|layer| layer.after_waiting(command.queue));
    }
    status
}

/// Hooks commands whose parameters are a queue, those that are listed, a list of events and a new event.
macro_rules! commands {
    ($($function:ident($($name:ident: $ty:ty),*) uses $buffers:expr $(, blocks if $blocking:ident)?;)*) => {
        $(unsafe extern "C" fn $function(
            queue: cl_command_queue,
            $($name: $ty,)*
            count: cl_uint,
            waits: *const cl_event,
            event: *mut cl_event,
        ) -> cl_int {
            // SAFETY: the arguments are the program's, and only events are replaced by as many others.
            unsafe {
                let (buffers, blocks): (&[cl_mem], bool) = (&$buffers, false $(|| $blocking != CL_FALSE)?);
                let buffers = list(buffers.as_ptr(), buffers.len() as cl_uint);
                command(Command { queue: Queue::from_raw(queue), buffers, blocks, maps: false }, (count, waits), |waits| {
                    below!($function(queue, $($name,)* count, waits, event))
                })
            }
        })*

        fn install_commands(table: &mut cl_icd_dispatch) {
            install!(table: $($function)*);
        }
    };
}

commands! {
    clEnqueueReadBuffer(buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, to: *mut c_void)
        uses [buffer], blocks if blocking;
    clEnqueueWriteBuffer(buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, from: *const c_void)
        uses [buffer], blocks if blocking;
    clEnqueueReadBufferRect(buffer: cl_mem, blocking: cl_bool, origin: Sizes, host_origin: Sizes, region: Sizes,
        row: usize, slice: usize, host_row: usize, host_slice: usize, to: *mut c_void)
        uses [buffer], blocks if blocking;
    clEnqueueWriteBufferRect(buffer: cl_mem, blocking: cl_bool, origin: Sizes, host_origin: Sizes, region: Sizes,
        row: usize, slice: usize, host_row: usize, host_slice: usize, from: *const c_void)
        uses [buffer], blocks if blocking;
    clEnqueueFillBuffer(buffer: cl_mem, pattern: *const c_void, pattern_size: usize, offset: usize, size: usize)
        uses [buffer];
    clEnqueueCopyBuffer(from: cl_mem, to: cl_mem, from_offset: usize, to_offset: usize, size: usize)
        uses [from, to];
    clEnqueueCopyBufferRect(from: cl_mem, to: cl_mem, from_origin: Sizes, to_origin: Sizes, region: Sizes,
        from_row: usize, from_slice: usize, to_row: usize, to_slice: usize)
        uses [from, to];
    clEnqueueReadImage(image: cl_mem, blocking: cl_bool, origin: Sizes, region: Sizes, row: usize, slice: usize,
        to: *mut c_void)
        uses [], blocks if blocking;
    clEnqueueWriteImage(image: cl_mem, blocking: cl_bool, origin: Sizes, region: Sizes, row: usize, slice: usize,
        from: *const c_void)
        uses [], blocks if blocking;
    clEnqueueFillImage(image: cl_mem, colour: *const c_void, origin: Sizes, region: Sizes)
        uses [];
    clEnqueueCopyImage(from: cl_mem, to: cl_mem, from_origin: Sizes, to_origin: Sizes, region: Sizes)
        uses [];
    clEnqueueCopyImageToBuffer(from: cl_mem, to: cl_mem, origin: Sizes, region: Sizes, offset: usize)
        uses [to];
    clEnqueueCopyBufferToImage(from: cl_mem, to: cl_mem, offset: usize, origin: Sizes, region: Sizes)
        uses [from];
    clEnqueueUnmapMemObject(buffer: cl_mem, mapped: *mut c_void)
        uses [buffer];
    clEnqueueMigrateMemObjects(len: cl_uint, buffers: *const cl_mem, flags: cl_mem_migration_flags)
        uses *list(buffers, len);
    clEnqueueNativeKernel(function: NativeKernel, args: *mut c_void, size: usize, len: cl_uint,
        buffers: *const cl_mem, places: *mut *const c_void)
        uses *list(buffers, len);
    clEnqueueMarkerWithWaitList()
        uses [];
    clEnqueueBarrierWithWaitList()
        uses [];
    clEnqueueSVMFree(len: cl_uint, pointers: *mut *mut c_void, free: FreeShared, data: *mut c_void)
        uses [];
    clEnqueueSVMMemcpy(blocking: cl_bool, to: *mut c_void, from: *const c_void, size: usize)
        uses [], blocks if blocking;
    clEnqueueSVMMemFill(to: *mut c_void, pattern: *const c_void, pattern_size: usize, size: usize)
        uses [];
    clEnqueueSVMMap(blocking: cl_bool, flags: cl_map_flags, start: *mut c_void, size: usize)
        uses [], blocks if blocking;
    clEnqueueSVMUnmap(start: *mut c_void)
        uses [];
    clEnqueueSVMMigrateMem(len: cl_uint, pointers: *mut *const c_void, sizes: Sizes, flags: cl_mem_migration_flags)
        uses [];
    clEnqueueAcquireGLObjects(len: cl_uint, objects: *const cl_mem)
        uses [];
    clEnqueueReleaseGLObjects(len: cl_uint, objects: *const cl_mem)
        uses [];
    clEnqueueAcquireEGLObjectsKHR(len: cl_uint, objects: *const cl_mem)
        uses [];
    clEnqueueReleaseEGLObjectsKHR(len: cl_uint, objects: *const cl_mem)
        uses [];
}

/// Hooks commands that return a pointer, and take a place for their status last.
macro_rules! maps {
    ($($function:ident($($name:ident: $ty:ty),*);)*) => {$(
        unsafe extern "C" fn $function(
            queue: cl_command_queue,
            object: cl_mem,
            blocking: cl_bool,
            $($name: $ty,)*
            count: cl_uint,
            waits: *const cl_event,
            event: *mut cl_event,
            status_out: *mut cl_int,
        ) -> *mut c_void {
            let (buffers, blocks, mut mapped) = (&[Mem::from_raw(object)], blocking != CL_FALSE, null_mut());
            // SAFETY: the arguments are the program's, and only events are replaced by as many others.
            unsafe {
                let status = command(Command { queue: Queue::from_raw(queue), buffers, blocks, maps: true }, (count, waits), |waits| {
                    let mut status = CL_SUCCESS;
                    mapped = below!($function(queue, object, blocking, $($name,)* count, waits, event, &raw mut status));
                    status
                });
                status_out.as_mut().map(|out| *out = status);
            }
            mapped
        }
    )*};
}

maps! {
    clEnqueueMapBuffer(flags: cl_map_flags, offset: usize, size: usize);
    clEnqueueMapImage(flags: cl_map_flags, origin: Sizes, region: Sizes, row: *mut usize, slice: *mut usize);
}

/// Hooks commands that take no events and no buffers.
macro_rules! bare_commands {
    ($($function:ident($($name:ident: $ty:ty),*) blocks $blocks:literal;)*) => {$(
        unsafe extern "C" fn $function(queue: cl_command_queue, $($name: $ty),*) -> cl_int {
            let bare = Command { queue: Queue::from_raw(queue), buffers: &[], blocks: $blocks, maps: false };
            // SAFETY: the arguments are the program's.
            unsafe { command(bare, (0, null_mut()), |_| below!($function(queue, $($name),*))) }
        }
    )*};
}

bare_commands! {
    clFlush() blocks false;
    clFinish() blocks true;
    clEnqueueBarrier() blocks false;
    clEnqueueMarker(event: *mut cl_event) blocks false;
}

unsafe extern "C" fn clEnqueueWaitForEvents(queue: cl_command_queue, count: cl_uint, waits: *const cl_event) -> cl_int {
    let bare = Command { queue: Queue::from_raw(queue), buffers: &[], blocks: false, maps: false };
    // SAFETY: the arguments are the program's, and only events are replaced by as many others.
    unsafe { command(bare, (count, waits), |waits| below!(clEnqueueWaitForEvents(queue, count, waits))) }
}

unsafe extern "C" fn clReleaseCommandQueue(queue: cl_command_queue) -> cl_int {
    guarded(|layer| layer.forget_queue(Queue::from_raw(queue)));
    // SAFETY: the argument is the program's.
    unsafe { below!(clReleaseCommandQueue(queue)) }
}

unsafe extern "C" fn clSetCommandQueueProperty(
    queue: cl_command_queue,
    properties: cl_command_queue_properties,
    enable: cl_bool,
    old: *mut cl_command_queue_properties,
) -> cl_int {
    guarded(|layer| layer.forget_queue(Queue::from_raw(queue)));
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetCommandQueueProperty(queue, properties, enable, old)) }
}

/// Has the layer put off a launch, or pass it on through `forward`.
///
/// # Safety
///
/// `waits` is null or has `count` events, `event` is null or can be written, and `forward` writes it if it succeeds.
unsafe fn launch(
    queue: cl_command_queue,
    kernel: cl_kernel,
    range: Option<NdRange>,
    (count, waits): (cl_uint, *const cl_event),
    event: *mut cl_event,
    forward: impl Fn(*const cl_event) -> cl_int,
) -> cl_int {
    // SAFETY: the caller promises it.
    let given: &[Event] = unsafe { list(waits, count) };
    let call = LaunchCall {
        queue: Queue::from_raw(queue),
        kernel: Kernel::from_raw(kernel),
        range: range.filter(|_| waits.is_null() == (count == 0)),
        waits: given,
        wants_event: !event.is_null(),
    };
    let forward = |real: &[Event]| match forward(if given.is_empty() { waits } else { real.as_ptr().cast() }) {
        // SAFETY: the caller promises it.
        CL_SUCCESS => Ok(unsafe { event.as_ref() }.map(|&event| Event::from_raw(event))),
        status => Err(status),
    };
    match guarded_status(|layer| layer.launch(&call, &forward)) {
        // SAFETY: there is an event only if one was wanted, and then the pointer is not null.
        Ok(made) => made.into_iter().for_each(|made| unsafe { *event = made.raw() }),
        Err(status) => return status,
    }
    CL_SUCCESS
}

unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: cl_command_queue,
    kernel: cl_kernel,
    dims: cl_uint,
    offset: Sizes,
    global: Sizes,
    local: Sizes,
    count: cl_uint,
    waits: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let sizes = |start: Sizes| {
        // SAFETY: each array is null or has a size for each dimension.
        let sizes: &[usize] = unsafe { list(start, if dims <= 3 { dims } else { 0 }) };
        (!sizes.is_empty()).then(|| sizes.iter().map(|&size| size as u64).collect::<smallvec::SmallVec<[u64; 3]>>())
    };
    let range =
        sizes(global).and_then(|global| NdRange::new(&global, sizes(local).as_deref(), sizes(offset).as_deref()).ok());
    // SAFETY: the arguments are the program's, and only events are replaced by as many others.
    unsafe {
        launch(queue, kernel, range, (count, waits), event, |waits| {
            below!(clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, count, waits, event))
        })
    }
}

unsafe extern "C" fn clEnqueueTask(
    queue: cl_command_queue,
    kernel: cl_kernel,
    count: cl_uint,
    waits: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    // SAFETY: the arguments are the program's, and only events are replaced by as many others.
    unsafe {
        launch(queue, kernel, None, (count, waits), event, |waits| {
            below!(clEnqueueTask(queue, kernel, count, waits, event))
        })
    }
}

/// Tells the layer of a function that the program can now call without going through it.
///
/// # Safety
///
/// Unless `function` is null, `name` is a C string.
unsafe fn extension(name: *const c_char, function: *mut c_void) -> *mut c_void {
    if !function.is_null() && !name.is_null() {
        // SAFETY: the caller promises it.
        guarded(|layer| layer.extension_found(&unsafe { CStr::from_ptr(name) }.to_string_lossy()));
    }
    function
}

unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the argument is the program's, and the driver has read it.
    unsafe { extension(name, below!(clGetExtensionFunctionAddress(name))) }
}

unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: cl_platform_id,
    name: *const c_char,
) -> *mut c_void {
    // SAFETY: the arguments are the program's, and the driver has read them.
    unsafe { extension(name, below!(clGetExtensionFunctionAddressForPlatform(platform, name))) }
}

pub(super) fn install(table: &mut cl_icd_dispatch) {
    install_commands(table);
    install! {
        table: clEnqueueMapBuffer clEnqueueMapImage clFlush clFinish clEnqueueBarrier clEnqueueMarker
        clEnqueueWaitForEvents clReleaseCommandQueue clSetCommandQueueProperty clEnqueueNDRangeKernel clEnqueueTask
        clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
    }
}
