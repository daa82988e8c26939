//! The calls that ask about objects, build programs and launch kernels.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::{CL_INVALID_VALUE, cl_uint};
use sinter_gpu::NdRange;

use super::dispatch::{Driver, call};
use super::handle::{Context, DeviceId, Event, Kernel, Mem, Owned, Platform, Program, Queue};
use super::status::CallError;

/// Calls a function that returns a new object, and whose last parameter takes its status.
macro_rules! create {
    ($kind:ident, $driver:ident.$function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = opencl_sys::CL_INVALID_OPERATION;
        let made = $driver.0.$function.map_or(std::ptr::null_mut(), |function| function($($argument,)* &raw mut status));
        CallError::check(stringify!($function), status).map(|()| Owned::adopt($driver, $kind::from_raw(made)))
    }};
}

pub(super) use create;

/// What a `clGet...Info` function asks about.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject {
    Platform(Platform),
    Device(DeviceId),
    Queue(Queue),
    Program(Program),
    Build(Program, DeviceId),
    Kernel(Kernel),
    WorkGroup(Kernel, DeviceId),
    Event(Event),
    Profile(Event),
}

/// What a program is made from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Code<'a> {
    Spirv(&'a [u8]),
    Source(&'a str),
    /// What the driver has made of either for this device.
    Binary(DeviceId, &'a [u8]),
}

/// The value for a parameter of a kernel, which must be of that kind.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Argument<'a> {
    Buffer(Mem),
    Null,
    Local(usize),
    Bytes(&'a [u8]),
}

impl Driver {
    /// Fills `value`, or with an empty one only asks for the size, which it returns.
    fn query(self, subject: Subject, name: cl_uint, value: &mut [u8]) -> Result<usize, CallError> {
        let (room, mut size) = (value.len(), 0);
        let (value, size_out) = (if room == 0 { null_mut() } else { value.as_mut_ptr().cast() }, &raw mut size);
        // SAFETY: the handles are alive, and `value` has `room` bytes.
        unsafe {
            match subject {
                Subject::Platform(it) => call!(self.clGetPlatformInfo(it.raw(), name, room, value, size_out)),
                Subject::Device(it) => call!(self.clGetDeviceInfo(it.raw(), name, room, value, size_out)),
                Subject::Queue(it) => call!(self.clGetCommandQueueInfo(it.raw(), name, room, value, size_out)),
                Subject::Program(it) => call!(self.clGetProgramInfo(it.raw(), name, room, value, size_out)),
                Subject::Kernel(it) => call!(self.clGetKernelInfo(it.raw(), name, room, value, size_out)),
                Subject::Event(it) => call!(self.clGetEventInfo(it.raw(), name, room, value, size_out)),
                Subject::Build(it, device) => {
                    call!(self.clGetProgramBuildInfo(it.raw(), device.raw(), name, room, value, size_out))
                }
                Subject::WorkGroup(it, device) => {
                    call!(self.clGetKernelWorkGroupInfo(it.raw(), device.raw(), name, room, value, size_out))
                }
                Subject::Profile(it) => call!(self.clGetEventProfilingInfo(it.raw(), name, room, value, size_out)),
            }?;
        }
        Ok(size)
    }

    pub(crate) fn bytes(self, subject: Subject, name: cl_uint) -> Result<Vec<u8>, CallError> {
        let mut value = vec![0; self.query(subject, name, &mut [])?];
        self.query(subject, name, &mut value)?;
        Ok(value)
    }

    pub(crate) fn text(self, subject: Subject, name: cl_uint) -> Result<String, CallError> {
        Ok(String::from_utf8_lossy(&self.bytes(subject, name)?).trim_end_matches('\0').trim().to_owned())
    }

    /// A property of 32 or 64 bits, without its sign.
    pub(crate) fn number(self, subject: Subject, name: cl_uint) -> Result<u64, CallError> {
        let mut value = [0; 8];
        Ok(match self.query(subject, name, &mut value)? {
            4 => u32::from_ne_bytes([value[0], value[1], value[2], value[3]]).into(),
            _ => u64::from_ne_bytes(value),
        })
    }

    /// A property that is a handle, which is the default if it is null.
    pub(crate) fn handle<T: From<usize>>(self, subject: Subject, name: cl_uint) -> Result<T, CallError> {
        let mut value = [0; size_of::<usize>()];
        self.query(subject, name, &mut value).map(|_| usize::from_ne_bytes(value).into())
    }

    /// A list of sizes or handles.
    pub(crate) fn list<T: From<usize>>(self, subject: Subject, name: cl_uint) -> Result<Vec<T>, CallError> {
        Ok(self.bytes(subject, name)?.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word).into()).collect())
    }

    pub(crate) fn create_program(self, context: Context, code: Code<'_>) -> Result<Owned<Program>, CallError> {
        // SAFETY: the handles are alive, and each pointer comes with its length.
        unsafe {
            match code {
                Code::Spirv(bytes) => {
                    create!(Program, self.clCreateProgramWithIL(context.raw(), bytes.as_ptr().cast(), bytes.len()))
                }
                Code::Source(text) => {
                    let (text, size) = (&mut text.as_ptr().cast(), &text.len());
                    create!(Program, self.clCreateProgramWithSource(context.raw(), 1, text, size))
                }
                Code::Binary(device, bytes) => {
                    let (device, size, bytes) = (&device.raw(), &bytes.len(), &mut bytes.as_ptr());
                    create!(Program, self.clCreateProgramWithBinary(context.raw(), 1, device, size, bytes, null_mut()))
                }
            }
        }
    }

    pub(crate) fn build(self, program: Program, device: DeviceId, options: &str) -> Result<(), CallError> {
        let options = c_string("clBuildProgram", options)?;
        // SAFETY: the handles are alive, and without a callback the driver is done with the pointers when it returns.
        unsafe { call!(self.clBuildProgram(program.raw(), 1, &device.raw(), options.as_ptr(), None, null_mut())) }
    }

    pub(crate) fn create_kernel(self, program: Program, name: &str) -> Result<Owned<Kernel>, CallError> {
        let name = c_string("clCreateKernel", name)?;
        // SAFETY: the program is alive, and the name ends in a zero.
        unsafe { create!(Kernel, self.clCreateKernel(program.raw(), name.as_ptr())) }
    }

    /// No other thread may use `kernel` meanwhile.
    pub(crate) fn set_argument(self, kernel: Kernel, index: usize, argument: Argument<'_>) -> Result<(), CallError> {
        let buffer = if let Argument::Buffer(buffer) = argument { buffer.raw() } else { null_mut() };
        let (size, value): (usize, *const c_void) = match argument {
            Argument::Buffer(_) | Argument::Null => (size_of::<Mem>(), (&raw const buffer).cast()),
            Argument::Local(size) => (size, null()),
            Argument::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
        };
        // SAFETY: the handles are alive, and `value` is null or has `size` bytes, which the driver copies.
        unsafe { call!(self.clSetKernelArg(kernel.raw(), index as cl_uint, size, value)) }
    }

    pub(crate) fn launch(
        self,
        queue: Queue,
        kernel: Kernel,
        range: &NdRange,
        waits: &[Event],
    ) -> Result<Owned<Event>, CallError> {
        let sizes = |sizes: [u64; 3]| sizes.map(|size| usize::try_from(size).unwrap_or(usize::MAX));
        let (global, local) = (sizes(range.global()), range.local().map(sizes));
        let offset = Some(sizes(range.offset())).filter(|offset| *offset != [0; 3]);
        let pointer = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        let mut event = null_mut();
        // SAFETY: the handles are alive, each array of sizes has three, and the list of events comes with its length.
        unsafe {
            call!(self.clEnqueueNDRangeKernel(
                queue.raw(),
                kernel.raw(),
                range.dims() as cl_uint,
                pointer(&offset),
                global.as_ptr(),
                pointer(&local),
                waits.len() as cl_uint,
                event_list(waits),
                &raw mut event,
            ))?;
        }
        Ok(Owned::adopt(self, Event::from_raw(event)))
    }

    pub(crate) fn finish(self, queue: Queue) -> Result<(), CallError> {
        // SAFETY: the queue is alive.
        unsafe { call!(self.clFinish(queue.raw())) }
    }
}

/// OpenCL wants a null pointer for an empty list.
fn event_list(events: &[Event]) -> *const *mut c_void {
    if events.is_empty() { null() } else { events.as_ptr().cast() }
}

fn c_string(function: &'static str, text: &str) -> Result<CString, CallError> {
    CString::new(text).map_err(|_| CallError { function, status: CL_INVALID_VALUE })
}
