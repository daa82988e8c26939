//! The calls that sinter makes only where it is the host itself: loading OpenCL, and making contexts and memory.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::dispatch::{Driver, call};
use super::driver::create;
use super::handle::{Context, DeviceId, Kernel, Mem, Owned, Platform, Queue};
use super::status::CallError;

const LIBRARY: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

fn load_table() -> Result<cl_icd_dispatch, libloading::Error> {
    // SAFETY: loading OpenCL runs only its own initialisers. It is never unloaded, so its functions stay valid.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(LIBRARY) }?));
    // SAFETY: the table holds only optional functions, for which all zeros is `None`.
    let mut table: cl_icd_dispatch = unsafe { std::mem::zeroed() };
    macro_rules! look_up {
        ($($function:ident)*) => {$(
            // SAFETY: the field has the type that OpenCL gives the function of its name.
            table.$function = unsafe { library.get(stringify!($function)) }.ok().map(|symbol| *symbol);
        )*};
    }
    look_up! {
        clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clReleaseContext
        clCreateCommandQueue clReleaseCommandQueue clFinish clCreateBuffer clCreateSubBuffer clReleaseMemObject
        clEnqueueReadBuffer clEnqueueWriteBuffer clSVMAlloc clSVMFree clEnqueueSVMMemcpy clCreateProgramWithIL
        clBuildProgram clGetProgramBuildInfo clReleaseProgram clCreateKernel clGetKernelWorkGroupInfo clSetKernelArg
        clSetKernelArgSVMPointer clSetKernelExecInfo clReleaseKernel clEnqueueNDRangeKernel clGetEventProfilingInfo
        clReleaseEvent
    }
    Ok(table)
}

/// The handles that a function lists, which is called once for their number and once for themselves.
fn listed<T: Clone + Default>(list: impl Fn(cl_uint, *mut T, *mut cl_uint) -> Result<(), CallError>) -> Vec<T> {
    let mut count = 0;
    // Having none is reported as an error.
    let mut handles = list(0, null_mut(), &raw mut count).map_or(Vec::new(), |()| vec![T::default(); count as usize]);
    list(handles.len() as cl_uint, handles.as_mut_ptr(), null_mut()).map_or(Vec::new(), |()| handles)
}

impl Driver {
    /// The system's loader, or why it cannot be loaded.
    pub(crate) fn load() -> Result<Self, String> {
        static TABLE: OnceLock<Result<cl_icd_dispatch, String>> = OnceLock::new();
        let explain = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
        TABLE.get_or_init(|| load_table().map_err(explain)).as_ref().map(Self).map_err(String::clone)
    }

    pub(crate) fn platforms(self) -> Vec<Platform> {
        // SAFETY: `listed` gives room for `room` handles.
        listed(|room, list: *mut Platform, count| unsafe { call!(self.clGetPlatformIDs(room, list.cast(), count)) })
    }

    pub(crate) fn devices(self, platform: Platform) -> Vec<DeviceId> {
        // SAFETY: the platform is the loader's, and `listed` gives room for `room` handles.
        listed(|room, list: *mut DeviceId, count| unsafe {
            call!(self.clGetDeviceIDs(platform.raw(), CL_DEVICE_TYPE_ALL, room, list.cast(), count))
        })
    }

    pub(crate) fn create_context(self, device: DeviceId) -> Result<Owned<Context>, CallError> {
        // SAFETY: the device is the loader's, and the list has one entry.
        unsafe { create!(Context, self.clCreateContext(null(), 1, &device.raw(), None, null_mut())) }
    }

    /// A queue in order, whose events tell their times.
    pub(crate) fn create_queue(self, context: Context, device: DeviceId) -> Result<Owned<Queue>, CallError> {
        // SAFETY: the handles are alive.
        unsafe { create!(Queue, self.clCreateCommandQueue(context.raw(), device.raw(), CL_QUEUE_PROFILING_ENABLE)) }
    }

    pub(crate) fn create_buffer(self, context: Context, size: usize) -> Result<Owned<Mem>, CallError> {
        // SAFETY: the context is alive, and no memory of the host is involved.
        unsafe { create!(Mem, self.clCreateBuffer(context.raw(), CL_MEM_READ_WRITE, size, null_mut())) }
    }

    pub(crate) fn create_sub_buffer(self, whole: Mem, origin: usize, size: usize) -> Result<Owned<Mem>, CallError> {
        let region = cl_buffer_region { origin, size };
        let region = (&raw const region).cast();
        // SAFETY: the buffer is alive, and the region is of the type that is named.
        unsafe { create!(Mem, self.clCreateSubBuffer(whole.raw(), 0, CL_BUFFER_CREATE_TYPE_REGION, region)) }
    }

    pub(crate) fn write(self, queue: Queue, buffer: Mem, bytes: &[u8]) -> Result<(), CallError> {
        let (queue, size, from) = (queue.raw(), bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the handles are alive, and the call blocks, so it is done with `bytes` when it returns.
        unsafe { call!(self.clEnqueueWriteBuffer(queue, buffer.raw(), CL_TRUE, 0, size, from, 0, null(), null_mut())) }
    }

    pub(crate) fn read(self, queue: Queue, buffer: Mem, bytes: &mut [u8]) -> Result<(), CallError> {
        let (queue, size, to) = (queue.raw(), bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the handles are alive, and the call blocks, so it is done with `bytes` when it returns.
        unsafe { call!(self.clEnqueueReadBuffer(queue, buffer.raw(), CL_TRUE, 0, size, to, 0, null(), null_mut())) }
    }
}

/// Shared virtual memory, which has the same address on the device as here.
#[derive(Debug)]
pub(crate) struct SharedMemory<'a> {
    driver: Driver,
    context: &'a Context,
    queue: &'a Queue,
    start: *mut c_void,
    size: usize,
}

impl<'a> SharedMemory<'a> {
    /// Memory that only `queue` uses, if there is room for it.
    pub(crate) fn new(driver: Driver, context: &'a Context, queue: &'a Queue, size: usize) -> Option<Self> {
        // SAFETY: the context is alive.
        let start = unsafe { driver.0.clSVMAlloc?(context.raw(), CL_MEM_READ_WRITE, size, 0) };
        (!start.is_null()).then(|| Self { driver, context, queue, start, size })
    }

    pub(crate) fn address(&self) -> usize {
        self.start.expose_provenance()
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<(), CallError> {
        // SAFETY: `bytes` has its own length, and `copy` checks ours.
        unsafe { self.copy(self.start, bytes.as_ptr().cast(), bytes.len()) }
    }

    pub(crate) fn read(&self, bytes: &mut [u8]) -> Result<(), CallError> {
        // SAFETY: `bytes` has its own length, and `copy` checks ours.
        unsafe { self.copy(bytes.as_mut_ptr().cast(), self.start, bytes.len()) }
    }

    /// # Safety
    ///
    /// One of the pointers is this memory's start, and the other has `size` bytes.
    unsafe fn copy(&self, to: *mut c_void, from: *const c_void, size: usize) -> Result<(), CallError> {
        assert!(size <= self.size, "a copy stays within the memory");
        let (driver, queue) = (self.driver, self.queue.raw());
        // SAFETY: both sides have `size` bytes, and the call blocks.
        unsafe { call!(driver.clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, null(), null_mut())) }
    }

    /// Passes the address `offset` bytes into this memory for a parameter.
    pub(crate) fn pass(&self, kernel: Kernel, index: usize, offset: usize) -> Result<(), CallError> {
        let (driver, address) = (self.driver, self.start.wrapping_byte_add(offset));
        // SAFETY: the kernel is alive, and the driver only notes the address.
        unsafe { call!(driver.clSetKernelArgSVMPointer(kernel.raw(), index as cl_uint, address)) }
    }

    /// Says that `kernel` reaches all of `memories` through pointers inside its arguments.
    pub(crate) fn declare(driver: Driver, kernel: Kernel, memories: &[&Self]) -> Result<(), CallError> {
        let starts: Vec<*mut c_void> = memories.iter().map(|memory| memory.start).collect();
        let (size, starts) = (size_of_val(&starts[..]), starts.as_ptr().cast());
        // SAFETY: the kernel is alive, and the list comes with its size.
        unsafe { call!(driver.clSetKernelExecInfo(kernel.raw(), CL_KERNEL_EXEC_INFO_SVM_PTRS, size, starts)) }
    }
}

impl Drop for SharedMemory<'_> {
    fn drop(&mut self) {
        // Freeing does not wait for the kernels that use the memory.
        if let (Ok(()), Some(free)) = (self.driver.finish(*self.queue), self.driver.0.clSVMFree) {
            // SAFETY: the memory came from this context, and nothing uses it any more.
            unsafe { free(self.context.raw(), self.start) }
        }
    }
}
