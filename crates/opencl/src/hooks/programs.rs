//! The hooks by which the layer learns the code of programs and the arguments of kernels.
#![allow(non_snake_case, reason = "each hook has the name of its function")]

use std::ffi::{CStr, c_char, c_void};
use std::slice::from_raw_parts;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::{below, guarded, install, list};
use crate::ffi::{Context, Kernel, Mem, Program, Subject};
use crate::layer::{Given, Origin};

type BuildNotify = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

/// Tells the layer of a new program. `origin` is called only if the driver has accepted the arguments.
fn program_made(program: cl_program, context: cl_context, origin: impl FnOnce() -> Origin) -> cl_program {
    if !program.is_null() {
        guarded(|layer| layer.programs.add(Program::from_raw(program), Context::from_raw(context), origin()));
    }
    program
}

unsafe extern "C" fn clCreateProgramWithSource(
    context: cl_context,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
    status: *mut cl_int,
) -> cl_program {
    // SAFETY: the arguments are the program's. Each string has its length, or else ends in a zero.
    unsafe {
        program_made(below!(clCreateProgramWithSource(context, count, strings, lengths, status)), context, || {
            let (strings, lengths): (&[*const c_char], &[usize]) = (list(strings, count), list(lengths, count));
            let parts = strings.iter().enumerate().flat_map(|(index, &start)| match lengths.get(index) {
                Some(&len) if len > 0 => from_raw_parts(start.cast(), len),
                _ => CStr::from_ptr(start).to_bytes(),
            });
            Origin::Source(parts.copied().collect())
        })
    }
}

unsafe extern "C" fn clCreateProgramWithIL(
    context: cl_context,
    il: *const c_void,
    size: usize,
    status: *mut cl_int,
) -> cl_program {
    // SAFETY: the arguments are the program's, and `il` has `size` bytes.
    unsafe {
        let program = below!(clCreateProgramWithIL(context, il, size, status));
        program_made(program, context, || Origin::Spirv(from_raw_parts(il.cast(), size).into()))
    }
}

unsafe extern "C" fn clCreateProgramWithBinary(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    sizes: *const usize,
    binaries: *mut *const u8,
    statuses: *mut cl_int,
    status: *mut cl_int,
) -> cl_program {
    // SAFETY: the arguments are the program's, and there is a size and a binary for each device.
    unsafe {
        let program = below!(clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status));
        program_made(program, context, || Origin::of_binaries(&binary_list(list(binaries, count), list(sizes, count))))
    }
}

/// # Safety
///
/// Each of `starts` is null or has its size.
unsafe fn binary_list<'a>(starts: &[*const u8], sizes: &[usize]) -> Vec<&'a [u8]> {
    let present = starts.iter().zip(sizes).filter(|&(start, &size)| !start.is_null() && size > 0);
    // SAFETY: the caller promises it.
    present.map(|(&start, &size)| unsafe { from_raw_parts(start, size) }).collect()
}

unsafe extern "C" fn clGetProgramInfo(
    program: cl_program,
    name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: the arguments are the program's.
    let status = unsafe { below!(clGetProgramInfo(program, name, room, value, size)) };
    if status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && !value.is_null() {
        guarded(|layer| {
            let program = Program::from_raw(program);
            let sizes: Vec<usize> =
                layer.driver.list(Subject::Program(program), CL_PROGRAM_BINARY_SIZES).unwrap_or_default();
            let count = sizes.len().min(room / size_of::<usize>()) as cl_uint;
            // SAFETY: `value` has `count` pointers, and the driver has just filled each that is not null.
            layer.binaries_taken(program, &unsafe { binary_list(list(value, count), &sizes) });
        });
    }
    status
}

unsafe extern "C" fn clBuildProgram(
    program: cl_program,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    notify: BuildNotify,
    data: *mut c_void,
) -> cl_int {
    // SAFETY: the arguments are the program's: the devices come with their number, and the options are null or a string.
    unsafe {
        let text = if options.is_null() { c"" } else { CStr::from_ptr(options) };
        // The callback may already make kernels, so the layer must know the build before it starts.
        let building =
            guarded(|layer| layer.before_build(Program::from_raw(program), list(devices, count), text.to_bytes()));
        let status = below!(clBuildProgram(program, count, devices, options, notify, data));
        guarded(|layer| layer.after_build(Program::from_raw(program), status == CL_SUCCESS, building));
        status
    }
}

unsafe extern "C" fn clCompileProgram(
    program: cl_program,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    header_count: cl_uint,
    headers: *const cl_program,
    names: *mut *const c_char,
    notify: BuildNotify,
    data: *mut c_void,
) -> cl_int {
    guarded(|layer| layer.forget_build(Program::from_raw(program)));
    // SAFETY: the arguments are the program's.
    unsafe { below!(clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data)) }
}

unsafe extern "C" fn clSetProgramSpecializationConstant(
    program: cl_program,
    id: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    guarded(|layer| layer.programs.specialize(Program::from_raw(program)));
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetProgramSpecializationConstant(program, id, size, value)) }
}

fn kernel_made(kernel: cl_kernel, program: cl_program) -> cl_kernel {
    if !kernel.is_null() {
        guarded(|layer| layer.kernel_made(Kernel::from_raw(kernel), Program::from_raw(program)));
    }
    kernel
}

unsafe extern "C" fn clCreateKernel(program: cl_program, name: *const c_char, status: *mut cl_int) -> cl_kernel {
    // SAFETY: the arguments are the program's.
    kernel_made(unsafe { below!(clCreateKernel(program, name, status)) }, program)
}

unsafe extern "C" fn clCreateKernelsInProgram(
    program: cl_program,
    room: cl_uint,
    kernels: *mut cl_kernel,
    count_out: *mut cl_uint,
) -> cl_int {
    let mut own_count = 0;
    let count = if count_out.is_null() { &raw mut own_count } else { count_out };
    // SAFETY: the arguments are the program's, and if the call succeeds it has made `count` kernels.
    unsafe {
        let status = below!(clCreateKernelsInProgram(program, room, kernels, count));
        if status == CL_SUCCESS {
            list(kernels, room.min(*count)).iter().for_each(|&kernel| _ = kernel_made(kernel, program));
        }
        status
    }
}

unsafe extern "C" fn clCloneKernel(original: cl_kernel, status: *mut cl_int) -> cl_kernel {
    // SAFETY: the arguments are the program's.
    let copy = unsafe { below!(clCloneKernel(original, status)) };
    if !copy.is_null() {
        guarded(|layer| layer.kernels.add_copy(Kernel::from_raw(copy), Kernel::from_raw(original)));
    }
    copy
}

unsafe extern "C" fn clSetKernelArg(kernel: cl_kernel, index: cl_uint, size: usize, value: *const c_void) -> cl_int {
    // SAFETY: the arguments are the program's.
    let status = unsafe { below!(clSetKernelArg(kernel, index, size, value)) };
    guarded(|layer| {
        let given = if status != CL_SUCCESS {
            // A driver may keep the old value, or forget it.
            Given::Unknown
        } else if value.is_null() {
            Given::Size(size)
        } else {
            // SAFETY: the driver has accepted `size` bytes there.
            let bytes = unsafe { from_raw_parts(value.cast::<u8>(), size) };
            let handle = bytes.try_into().ok().map(|word| Mem::from(usize::from_ne_bytes(word)));
            Given::Bytes(bytes.into(), handle.and_then(|handle| layer.buffers.get(handle)))
        };
        layer.kernels.set_argument(Kernel::from_raw(kernel), index as usize, given);
    });
    status
}

unsafe extern "C" fn clSetKernelArgSVMPointer(kernel: cl_kernel, index: cl_uint, pointer: *const c_void) -> cl_int {
    guarded(|layer| layer.kernels.set_argument(Kernel::from_raw(kernel), index as usize, Given::Shared));
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetKernelArgSVMPointer(kernel, index, pointer)) }
}

unsafe extern "C" fn clSetKernelExecInfo(
    kernel: cl_kernel,
    name: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    guarded(|layer| layer.kernels.set_execution_info(Kernel::from_raw(kernel)));
    // SAFETY: the arguments are the program's.
    unsafe { below!(clSetKernelExecInfo(kernel, name, size, value)) }
}

pub(super) fn install(table: &mut cl_icd_dispatch) {
    install! {
        table: clCreateProgramWithSource clCreateProgramWithIL clCreateProgramWithBinary clGetProgramInfo clBuildProgram
        clCompileProgram clSetProgramSpecializationConstant clCreateKernel clCreateKernelsInProgram clCloneKernel
        clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo
    }
}
