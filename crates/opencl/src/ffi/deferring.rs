//! The calls that only the layer makes.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use opencl_sys::*;

use super::dispatch::{Driver, call};
use super::driver::{Subject, create};
use super::handle::{Context, DeviceId, Event, Owned, Program, Queue};
use super::status::CallError;

/// What is done when an event reaches a status, which it is given.
pub(crate) type Callback = Box<dyn FnOnce(cl_int) + Send>;

impl Driver {
    pub(crate) fn flush(self, queue: Queue) -> Result<(), CallError> {
        // SAFETY: the queue is alive.
        unsafe { call!(self.clFlush(queue.raw())) }
    }

    pub(crate) fn create_user_event(self, context: Context) -> Result<Owned<Event>, CallError> {
        // SAFETY: the context is alive.
        unsafe { create!(Event, self.clCreateUserEvent(context.raw())) }
    }

    pub(crate) fn set_status(self, event: Event, status: cl_int) -> Result<(), CallError> {
        // SAFETY: the event is alive.
        unsafe { call!(self.clSetUserEventStatus(event.raw(), status)) }
    }

    /// Has `callback` called once `event` has reached `status`. That may be at once, and on this thread.
    pub(crate) fn on_status(self, event: Event, status: cl_int, callback: Callback) -> Result<(), Callback> {
        extern "C" fn reached(_: cl_event, status: cl_int, data: *mut c_void) {
            // SAFETY: this is the box from below, and a driver calls each callback once.
            let callback = unsafe { Box::from_raw(data.cast::<Callback>()) };
            // No panic may cross into the driver.
            let _ = catch_unwind(AssertUnwindSafe(|| callback(status)));
        }
        let data = Box::into_raw(Box::new(callback));
        // SAFETY: the event is alive. A driver that refuses the callback will not call it, so the box is still ours.
        unsafe {
            let registered = call!(self.clSetEventCallback(event.raw(), status, Some(reached), data.cast()));
            registered.map_err(|_| *Box::from_raw(data))
        }
    }

    /// What the driver has made of `program` for `device`.
    pub(crate) fn binary(self, program: Program, device: DeviceId) -> Result<Vec<u8>, CallError> {
        let devices: Vec<DeviceId> = self.list(Subject::Program(program), CL_PROGRAM_DEVICES)?;
        let sizes: Vec<usize> = self.list(Subject::Program(program), CL_PROGRAM_BINARY_SIZES)?;
        let mut binaries: Vec<Vec<u8>> = sizes.into_iter().map(|size| vec![0; size]).collect();
        let mut starts: Vec<*mut u8> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
        let (room, starts) = (size_of_val(&starts[..]), starts.as_mut_ptr().cast());
        // SAFETY: the program is alive, and each binary has the room that the driver has asked for.
        unsafe { call!(self.clGetProgramInfo(program.raw(), CL_PROGRAM_BINARIES, room, starts, null_mut())) }?;
        Ok(devices
            .into_iter()
            .zip(binaries)
            .find(|(own, _)| *own == device)
            .map(|(_, bytes)| bytes)
            .unwrap_or_default())
    }
}
