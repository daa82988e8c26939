//! The loader, and OpenCL's calls as a test makes them. A call that a test does not expect to fail panics if it does.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::clInitLayer_t;
use opencl_sys::*;

use crate::functions::{self, DEVICE};
use crate::world::with_world;

type Raw = *mut c_void;

/// An object of any kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(usize);

/// An argument of a kernel.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Arg {
    Buffer(Handle),
    Int(u32),
    Long(u64),
}

/// A loader with its layers, and a context.
#[derive(Debug, Clone, Copy)]
pub struct Client {
    table: &'static cl_icd_dispatch,
    context: Handle,
}

/// Calls a function of the topmost layer.
macro_rules! call {
    ($client:ident.$function:ident($($argument:expr),*)) => {
        // SAFETY: each pointer comes from a reference and with its length, and the driver checks every handle.
        unsafe { $client.table.$function.unwrap()($($argument),*) }
    };
}

macro_rules! make {
    ($client:ident.$function:ident($($argument:expr),*)) => {{
        let mut status = CL_INVALID_VALUE;
        let made = call!($client.$function($($argument,)* &raw mut status));
        ok(status);
        Handle(made as usize)
    }};
}

#[track_caller]
fn ok(status: cl_int) {
    assert_eq!(status, CL_SUCCESS);
}

impl Handle {
    fn raw(self) -> Raw {
        self.0 as Raw
    }
}

fn list(events: &[Handle]) -> *const Raw {
    if events.is_empty() { null() } else { events.as_ptr().cast() }
}

fn event_out(event: Option<&mut Handle>) -> *mut Raw {
    event.map_or(null_mut(), |event| std::ptr::from_mut(event).cast())
}

#[expect(missing_docs, reason = "each is the OpenCL function that its name says")]
impl Client {
    /// A handle that a call is about to fill in.
    pub const NONE: Handle = Handle(0);

    /// Starts the layers, as each loader of a process does, and makes a context.
    pub fn load() -> Self {
        let mut table: &'static cl_icd_dispatch = Box::leak(Box::new(functions::table()));
        for path in std::env::var("OPENCL_LAYERS").unwrap_or_default().split_terminator(':') {
            let (mut count, mut above) = ((size_of::<cl_icd_dispatch>() / size_of::<usize>()) as cl_uint, null());
            // SAFETY: a layer has this function, and gives a table that lasts.
            unsafe {
                let layer = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
                let init = layer.get::<clInitLayer_t>("clInitLayer").unwrap().unwrap();
                ok(init(count, table, &raw mut count, &raw mut above));
                table = &*above;
            }
        }
        let client = Self { table, context: Self::NONE };
        Self { context: make!(client.clCreateContext(null(), 1, &(DEVICE as Raw), None, null_mut())), ..client }
    }

    /// How many launches the driver has accepted.
    pub fn launches() -> u64 {
        with_world(|world| world.launches)
    }

    /// How many objects of the driver's are alive.
    pub fn live_objects() -> usize {
        with_world(|world| world.live_objects())
    }

    /// Whether the driver is in a build that `slow-build` has slowed.
    pub fn is_building_slowly() -> bool {
        functions::IS_BUILDING_SLOWLY.load(Ordering::SeqCst)
    }

    pub fn queue(self) -> Handle {
        make!(self.clCreateCommandQueue(self.context.raw(), DEVICE as Raw, CL_QUEUE_PROFILING_ENABLE))
    }

    pub fn buffer(self, bytes: &[u8]) -> Handle {
        make!(self.clCreateBuffer(self.context.raw(), CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_ptr() as Raw))
    }

    pub fn sub_buffer(self, whole: Handle, origin: usize, size: usize) -> Handle {
        let region = cl_buffer_region { origin, size };
        make!(self.clCreateSubBuffer(whole.raw(), 0, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast()))
    }

    pub fn program_from_spirv(self, bytes: &[u8]) -> Handle {
        make!(self.clCreateProgramWithIL(self.context.raw(), bytes.as_ptr().cast(), bytes.len()))
    }

    pub fn program_from_source(self, text: &str) -> Handle {
        make!(self.clCreateProgramWithSource(self.context.raw(), 1, &mut text.as_ptr().cast(), &text.len()))
    }

    pub fn program_from_binary(self, bytes: &[u8]) -> Handle {
        make!(self.clCreateProgramWithBinary(
            self.context.raw(),
            1,
            &(DEVICE as Raw),
            &bytes.len(),
            &mut bytes.as_ptr(),
            null_mut()
        ))
    }

    pub fn build(self, program: Handle, options: &str) -> cl_int {
        let options = CString::new(options).unwrap();
        call!(self.clBuildProgram(program.raw(), 0, null(), options.as_ptr(), None, null_mut()))
    }

    pub fn binary(self, program: Handle) -> Vec<u8> {
        let mut size = 0_usize;
        ok(call!(self.clGetProgramInfo(program.raw(), CL_PROGRAM_BINARY_SIZES, 8, (&raw mut size).cast(), null_mut())));
        let mut bytes = vec![0; size];
        let mut start = bytes.as_mut_ptr();
        ok(call!(self.clGetProgramInfo(program.raw(), CL_PROGRAM_BINARIES, 8, (&raw mut start).cast(), null_mut())));
        bytes
    }

    pub fn kernel(self, program: Handle, name: &str) -> Handle {
        let name = CString::new(name).unwrap();
        make!(self.clCreateKernel(program.raw(), name.as_ptr()))
    }

    pub fn set_arg(self, kernel: Handle, index: u32, arg: Arg) -> cl_int {
        let bytes: Vec<u8> = match arg {
            Arg::Buffer(buffer) => buffer.0.to_ne_bytes().into(),
            Arg::Int(number) => number.to_ne_bytes().into(),
            Arg::Long(number) => number.to_ne_bytes().into(),
        };
        call!(self.clSetKernelArg(kernel.raw(), index, bytes.len(), bytes.as_ptr().cast()))
    }

    pub fn launch(
        self,
        queue: Handle,
        kernel: Handle,
        global: usize,
        local: Option<usize>,
        waits: &[Handle],
        event: Option<&mut Handle>,
    ) -> cl_int {
        let (local, count) = (local.as_ref().map_or(null(), std::ptr::from_ref), waits.len() as cl_uint);
        call!(self.clEnqueueNDRangeKernel(
            queue.raw(),
            kernel.raw(),
            1,
            null(),
            &global,
            local,
            count,
            list(waits),
            event_out(event)
        ))
    }

    pub fn read(self, queue: Handle, buffer: Handle, size: usize, waits: &[Handle]) -> Vec<u8> {
        let (mut bytes, count) = (vec![0; size], waits.len() as cl_uint);
        let to = bytes.as_mut_ptr().cast();
        ok(call!(self.clEnqueueReadBuffer(
            queue.raw(),
            buffer.raw(),
            CL_TRUE,
            0,
            size,
            to,
            count,
            list(waits),
            null_mut()
        )));
        bytes
    }

    /// Enqueues a read that does not block. The function that it returns waits for the bytes.
    pub fn read_later(
        self,
        queue: Handle,
        buffer: Handle,
        size: usize,
        waits: &[Handle],
    ) -> Box<dyn FnOnce() -> Vec<u8>> {
        let (to, count, mut event) = (vec![0_u8; size].leak().as_mut_ptr(), waits.len() as cl_uint, null_mut());
        ok(call!(self.clEnqueueReadBuffer(
            queue.raw(),
            buffer.raw(),
            CL_FALSE,
            0,
            size,
            to.cast(),
            count,
            list(waits),
            &raw mut event
        )));
        Box::new(move || {
            self.wait(Handle(event as usize));
            self.release_event(Handle(event as usize));
            // SAFETY: the bytes are never freed, and the read is done.
            unsafe { std::slice::from_raw_parts(to, size) }.to_vec()
        })
    }

    pub fn fill(self, queue: Handle, buffer: Handle, byte: u8, size: usize, waits: &[Handle]) {
        let (pattern, count) = ((&raw const byte).cast(), waits.len() as cl_uint);
        ok(call!(self.clEnqueueFillBuffer(
            queue.raw(),
            buffer.raw(),
            pattern,
            1,
            0,
            size,
            count,
            list(waits),
            null_mut()
        )));
    }

    pub fn marker(self, queue: Handle, waits: &[Handle], event: Option<&mut Handle>) {
        ok(call!(self.clEnqueueMarkerWithWaitList(queue.raw(), waits.len() as cl_uint, list(waits), event_out(event))));
    }

    /// Looks up an extension function, which enqueues a marker behind the back of every layer, and calls it.
    pub fn marker_by_extension(self, queue: Handle, waits: &[Handle], event: Option<&mut Handle>) {
        let address = call!(self.clGetExtensionFunctionAddress(c"clEnqueueMarkerMOCK".as_ptr()));
        // SAFETY: the driver's one extension function has the type of a marker.
        let marker = unsafe { std::mem::transmute::<Raw, cl_function_types::clEnqueueMarkerWithWaitList_t>(address) };
        let table = Box::leak(Box::new(cl_icd_dispatch { clEnqueueMarkerWithWaitList: marker, ..*self.table }));
        Self { table, ..self }.marker(queue, waits, event);
    }

    pub fn flush(self, queue: Handle) {
        ok(call!(self.clFlush(queue.raw())));
    }

    pub fn finish(self, queue: Handle) {
        ok(call!(self.clFinish(queue.raw())));
    }

    pub fn wait(self, event: Handle) {
        ok(call!(self.clWaitForEvents(1, &event.raw())));
    }

    pub fn user_event(self) -> Handle {
        make!(self.clCreateUserEvent(self.context.raw()))
    }

    pub fn complete(self, event: Handle) -> cl_int {
        call!(self.clSetUserEventStatus(event.raw(), CL_COMPLETE))
    }

    pub fn on_complete(self, event: Handle, callback: impl FnOnce(Handle, cl_int) + Send + 'static) {
        type Boxed = Box<dyn FnOnce(Handle, cl_int) + Send>;
        unsafe extern "C" fn notify(event: Raw, status: cl_int, data: Raw) {
            // SAFETY: this is the box from below, and a callback comes once.
            (unsafe { Box::from_raw(data.cast::<Boxed>()) })(Handle(event as usize), status);
        }
        let data = Box::into_raw(Box::new(Box::new(callback) as Boxed));
        ok(call!(self.clSetEventCallback(event.raw(), CL_COMPLETE, Some(notify), data.cast())));
    }

    /// `CL_EVENT_COMMAND_EXECUTION_STATUS` or `CL_EVENT_COMMAND_TYPE`.
    pub fn event_number(self, event: Handle, name: cl_event_info) -> cl_int {
        let mut number: cl_int = 0;
        ok(call!(self.clGetEventInfo(event.raw(), name, 4, (&raw mut number).cast(), null_mut())));
        number
    }

    pub fn event_queue(self, event: Handle) -> Handle {
        let mut queue = Self::NONE;
        ok(call!(self.clGetEventInfo(event.raw(), CL_EVENT_COMMAND_QUEUE, 8, (&raw mut queue).cast(), null_mut())));
        queue
    }

    pub fn event_time(self, event: Handle, name: cl_profiling_info) -> u64 {
        let mut time = 0_u64;
        ok(call!(self.clGetEventProfilingInfo(event.raw(), name, 8, (&raw mut time).cast(), null_mut())));
        time
    }

    pub fn retain_buffer(self, buffer: Handle) {
        ok(call!(self.clRetainMemObject(buffer.raw())));
    }

    pub fn retain_event(self, event: Handle) {
        ok(call!(self.clRetainEvent(event.raw())));
    }

    pub fn release_buffer(self, buffer: Handle) {
        ok(call!(self.clReleaseMemObject(buffer.raw())));
    }

    pub fn release_event(self, event: Handle) {
        ok(call!(self.clReleaseEvent(event.raw())));
    }

    pub fn release_kernel(self, kernel: Handle) {
        ok(call!(self.clReleaseKernel(kernel.raw())));
    }

    pub fn release_program(self, program: Handle) {
        ok(call!(self.clReleaseProgram(program.raw())));
    }

    pub fn release_queue(self, queue: Handle) {
        ok(call!(self.clReleaseCommandQueue(queue.raw())));
    }

    pub fn release_context(self) {
        ok(call!(self.clReleaseContext(self.context.raw())));
    }
}
