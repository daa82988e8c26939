//! The hooks of the functions that take an event, which may be a proxy of the layer's.
#![allow(non_snake_case, reason = "each hook has the name of its function")]

use std::ffi::c_void;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::{answer, below, guarded, guarded_status, install, list};
use crate::ffi::Event;
use crate::layer::EventAnswer;

type Notify = Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>;

unsafe extern "C" fn clRetainEvent(event: cl_event) -> cl_int {
    let is_proxy = guarded(|layer| layer.proxies.retain(Event::from_raw(event))) == Some(true);
    // SAFETY: the argument is the program's.
    if is_proxy { CL_SUCCESS } else { unsafe { below!(clRetainEvent(event)) } }
}

unsafe extern "C" fn clReleaseEvent(event: cl_event) -> cl_int {
    let is_real = guarded(|layer| layer.proxies.release(Event::from_raw(event))) == Some(false);
    // SAFETY: the argument is the program's.
    if is_real { unsafe { below!(clReleaseEvent(event)) } } else { CL_SUCCESS }
}

unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const cl_event) -> cl_int {
    // SAFETY: the list is the program's, and comes with its length.
    let given: &[Event] = unsafe { list(events, count) };
    let Some((real, flushed)) = guarded(|layer| layer.before_waiting(given)) else { return CL_OUT_OF_HOST_MEMORY };
    // SAFETY: the events are the program's, or as many others in their place.
    let status =
        unsafe { below!(clWaitForEvents(count, if given.is_empty() { events } else { real.as_ptr().cast() })) };
    guarded(|layer| flushed.into_iter().for_each(|queue| layer.after_waiting(queue)));
    status
}

/// Gives the layer's answer to a question about an event, or has `forward` ask the driver about the one that it names.
///
/// # Safety
///
/// Each pointer is null or can be written: `value` for `room` bytes.
unsafe fn reply(
    found: Result<EventAnswer, cl_int>,
    (room, value, size): (usize, *mut c_void, *mut usize),
    forward: impl FnOnce(cl_event) -> cl_int,
) -> cl_int {
    // SAFETY: the caller promises it.
    let answer = |bytes: &[u8]| unsafe { answer(bytes, room, value, size) };
    match found {
        Ok(EventAnswer::Ask(event)) => forward(event.raw()),
        Ok(EventAnswer::Number(number)) => answer(&number.to_ne_bytes()),
        Ok(EventAnswer::Time(time)) => answer(&time.to_ne_bytes()),
        Ok(EventAnswer::Queue(queue)) => answer(&queue.raw().expose_provenance().to_ne_bytes()),
        Err(status) => status,
    }
}

unsafe extern "C" fn clGetEventInfo(
    event: cl_event,
    name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let found = guarded_status(|layer| Ok(layer.event_info(Event::from_raw(event), name)));
    // SAFETY: the arguments are the program's, and the event that is asked about lives as long as the one given.
    unsafe { reply(found, (room, value, size), |event| below!(clGetEventInfo(event, name, room, value, size))) }
}

unsafe extern "C" fn clGetEventProfilingInfo(
    event: cl_event,
    name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let found = guarded_status(|layer| layer.event_time(Event::from_raw(event), name));
    // SAFETY: the arguments are the program's, and the event that is asked about lives as long as the one given.
    unsafe {
        reply(found, (room, value, size), |event| below!(clGetEventProfilingInfo(event, name, room, value, size)))
    }
}

unsafe extern "C" fn clSetEventCallback(event: cl_event, status: cl_int, notify: Notify, data: *mut c_void) -> cl_int {
    if let (Some(notify), CL_COMPLETE | CL_RUNNING | CL_SUBMITTED) = (notify, status) {
        let (event, data) = (Event::from_raw(event), data.expose_provenance());
        // SAFETY: the program has asked for this call, on any thread.
        let callback =
            move |status| unsafe { notify(event.raw(), status, std::ptr::with_exposed_provenance_mut(data)) };
        match guarded(|layer| layer.set_callback(event, status, callback)) {
            Some(true) => return CL_SUCCESS,
            Some(false) => {}
            None => return CL_OUT_OF_HOST_MEMORY,
        }
    }
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetEventCallback(event, status, notify, data)) }
}

unsafe extern "C" fn clSetUserEventStatus(event: cl_event, status: cl_int) -> cl_int {
    let is_proxy = guarded(|layer| layer.proxies.contains(Event::from_raw(event))) == Some(true);
    // SAFETY: the arguments are the program's.
    if is_proxy { CL_INVALID_EVENT } else { unsafe { below!(clSetUserEventStatus(event, status)) } }
}

pub(super) fn install(table: &mut cl_icd_dispatch) {
    install! {
        table: clRetainEvent clReleaseEvent clWaitForEvents clGetEventInfo clGetEventProfilingInfo clSetEventCallback
        clSetUserEventStatus
    }
}
