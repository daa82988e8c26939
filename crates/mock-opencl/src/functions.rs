//! The driver's C interface: the functions that the layer and the tests call. Each trusts its pointers as OpenCL does.
#![allow(non_snake_case, unsafe_op_in_unsafe_fn, reason = "these are OpenCL's functions, and all of each is unsafe")]

use std::ffi::{CStr, c_char, c_void};
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use sinter_gpu::{NdRange, ParamKind};

use crate::execute::{self, Value};
use crate::world::{Argument, Id, Object, View, World, has_quirk, with_world};

type Raw = *mut c_void;

pub(crate) const DEVICE: Id = 8;
const LARGEST_GROUP: usize = 64;
pub(crate) static IS_BUILDING_SLOWLY: AtomicBool = AtomicBool::new(false);

unsafe fn made(status: *mut cl_int, make: impl FnOnce(&mut World) -> Id) -> Raw {
    if !status.is_null() {
        *status = CL_SUCCESS;
    }
    with_world(make) as Raw
}

fn done(work: impl FnOnce(&mut World)) -> cl_int {
    with_world(work);
    CL_SUCCESS
}

fn words(numbers: &[usize]) -> Option<Vec<u8>> {
    Some(numbers.iter().flat_map(|number| number.to_ne_bytes()).collect())
}

fn int(number: impl TryInto<i32>) -> Option<Vec<u8>> {
    Some(number.try_into().ok()?.to_ne_bytes().into())
}

fn text(text: &str) -> Option<Vec<u8>> {
    Some([text.as_bytes(), &[0]].concat())
}

unsafe fn answer(bytes: Option<Vec<u8>>, room: usize, value: Raw, size: *mut usize) -> cl_int {
    let Some(bytes) = bytes.filter(|bytes| value.is_null() || bytes.len() <= room) else { return CL_INVALID_VALUE };
    if !value.is_null() {
        from_raw_parts_mut(value.cast(), bytes.len()).copy_from_slice(&bytes);
    }
    if !size.is_null() {
        *size = bytes.len();
    }
    CL_SUCCESS
}

unsafe extern "C" fn clGetDeviceInfo(_: Raw, name: cl_uint, room: usize, value: Raw, size: *mut usize) -> cl_int {
    let bytes = match name {
        CL_DEVICE_NAME | CL_DEVICE_VENDOR | CL_DRIVER_VERSION => text("mock"),
        CL_DEVICE_VERSION => text("OpenCL 3.0 mock"),
        CL_DEVICE_PROFILE => text("FULL_PROFILE"),
        CL_DEVICE_EXTENSIONS => text("cl_khr_fp64"),
        CL_DEVICE_IL_VERSION => text("SPIR-V_1.2"),
        CL_DEVICE_TYPE => words(&[CL_DEVICE_TYPE_GPU as usize]),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => words(&[LARGEST_GROUP; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => words(&[LARGEST_GROUP]),
        CL_DEVICE_LOCAL_MEM_SIZE | CL_DEVICE_MAX_PARAMETER_SIZE | CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => {
            words(&[1 << 15])
        }
        CL_DEVICE_GLOBAL_MEM_SIZE | CL_DEVICE_MAX_MEM_ALLOC_SIZE => words(&[1 << 17]),
        CL_DEVICE_MAX_CONSTANT_ARGS => int(8),
        CL_DEVICE_ADDRESS_BITS => int(64),
        CL_DEVICE_IMAGE_SUPPORT => int(0),
        _ => None,
    };
    answer(bytes, room, value, size)
}

unsafe extern "C" fn retain(handle: Raw) -> cl_int {
    done(|world| world.retain(handle as Id))
}

unsafe extern "C" fn release(handle: Raw) -> cl_int {
    done(|world| world.release(handle as Id))
}

type ContextNotify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw)>;

unsafe extern "C" fn clCreateContext(
    _: *const isize,
    _: cl_uint,
    _: *const Raw,
    _: ContextNotify,
    _: Raw,
    status: *mut cl_int,
) -> Raw {
    made(status, |world| world.add(0, Object::Context))
}

unsafe extern "C" fn clCreateCommandQueue(context: Raw, _: Raw, _: cl_bitfield, status: *mut cl_int) -> Raw {
    made(status, |world| world.add(context as Id, Object::Queue { commands: Default::default(), flushed: 0 }))
}

unsafe extern "C" fn clReleaseCommandQueue(queue: Raw) -> cl_int {
    clFlush(queue);
    release(queue)
}

unsafe extern "C" fn clGetCommandQueueInfo(
    queue: Raw,
    name: cl_uint,
    room: usize,
    value: Raw,
    size: *mut usize,
) -> cl_int {
    let bytes = match name {
        CL_QUEUE_CONTEXT => words(&[with_world(|world| world.context(queue as Id))]),
        CL_QUEUE_DEVICE => words(&[DEVICE]),
        CL_QUEUE_PROPERTIES => words(&[CL_QUEUE_PROFILING_ENABLE as usize]),
        _ => None,
    };
    answer(bytes, room, value, size)
}

unsafe extern "C" fn clCreateBuffer(context: Raw, _: cl_bitfield, size: usize, host: Raw, status: *mut cl_int) -> Raw {
    let memory = Arc::new(Mutex::new(from_raw_parts(host.cast(), size).to_vec()));
    made(status, |world| world.add(context as Id, Object::Buffer(View { memory, offset: 0, size })))
}

unsafe extern "C" fn clCreateSubBuffer(
    whole: Raw,
    _: cl_bitfield,
    _: cl_uint,
    info: *const c_void,
    status: *mut cl_int,
) -> Raw {
    let cl_buffer_region { origin, size } = *info.cast();
    made(status, |world| {
        let view = View { offset: origin, size, ..world.view(whole as Id) };
        world.add(whole as Id, Object::Buffer(view))
    })
}

unsafe fn program(context: Raw, text: String, status: *mut cl_int) -> Raw {
    made(status, |world| world.add(context as Id, Object::Program { text, module: None }))
}

unsafe extern "C" fn clCreateProgramWithIL(context: Raw, il: *const c_void, size: usize, status: *mut cl_int) -> Raw {
    program(context, sinter_spirv::read(from_raw_parts(il.cast(), size)).unwrap().module.to_string(), status)
}

unsafe extern "C" fn clCreateProgramWithSource(
    context: Raw,
    _: cl_uint,
    strings: *mut *const c_char,
    sizes: *const usize,
    status: *mut cl_int,
) -> Raw {
    program(context, String::from_utf8_lossy(from_raw_parts((*strings).cast(), *sizes)).into(), status)
}

unsafe extern "C" fn clCreateProgramWithBinary(
    context: Raw,
    _: cl_uint,
    _: *const Raw,
    sizes: *const usize,
    binaries: *mut *const u8,
    _: *mut cl_int,
    status: *mut cl_int,
) -> Raw {
    clCreateProgramWithSource(context, 1, binaries.cast(), sizes, status)
}

type BuildNotify = Option<unsafe extern "C" fn(Raw, Raw)>;

unsafe extern "C" fn clBuildProgram(
    program: Raw,
    _: cl_uint,
    _: *const Raw,
    options: *const c_char,
    _: BuildNotify,
    _: Raw,
) -> cl_int {
    let mut source = with_world(|world| program_text(world, program));
    if with_world(|world| world.has_children(program as Id)) {
        return CL_INVALID_OPERATION;
    } else if source.contains("@fused_") && has_quirk("no-build") {
        return CL_BUILD_PROGRAM_FAILURE;
    } else if source.contains("@fused_") && has_quirk("slow-build") {
        extern "C" fn tear_down() {
            assert!(!IS_BUILDING_SLOWLY.load(Ordering::SeqCst), "nobody is building when the driver is torn down");
        }
        // A compiler's static objects come into being during its first build, and so go first.
        libc::atexit(tear_down);
        IS_BUILDING_SLOWLY.store(true, Ordering::SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(500));
        IS_BUILDING_SLOWLY.store(false, Ordering::SeqCst);
    }
    for (name, value) in
        CStr::from_ptr(options).to_string_lossy().split(' ').filter_map(|word| word.strip_prefix("-D")?.split_once('='))
    {
        source = source.replace(name, value);
    }
    let Ok(built) = sinter_parser::parse(&source) else { return CL_BUILD_PROGRAM_FAILURE };
    done(|world| {
        if let Object::Program { module, .. } = world.get(program as Id) {
            *module = Some(execute::prepared(built).into());
        }
    })
}

fn program_text(world: &mut World, program: Raw) -> String {
    let Object::Program { text, .. } = world.get(program as Id) else { panic!("the handle is a program's") };
    text.clone()
}

unsafe extern "C" fn clGetProgramInfo(
    program: Raw,
    name: cl_uint,
    room: usize,
    value: Raw,
    size: *mut usize,
) -> cl_int {
    let binary = with_world(|world| {
        let Object::Program { module: Some(module), .. } = world.get(program as Id) else { return String::new() };
        let own = module.functions().filter(|&func| !["upload", "fill"].contains(&&*module.global_text(func)));
        module.extract(own.map(Into::into)).to_string()
    });
    match name {
        CL_PROGRAM_DEVICES => answer(words(&[DEVICE]), room, value, size),
        CL_PROGRAM_BINARY_SIZES => answer(words(&[binary.len()]), room, value, size),
        CL_PROGRAM_BINARIES => answer(Some(binary.into()), usize::MAX, *value.cast(), std::ptr::null_mut()),
        _ => CL_INVALID_VALUE,
    }
}

unsafe extern "C" fn clCreateKernel(program: Raw, name: *const c_char, status: *mut cl_int) -> Raw {
    let name = CStr::from_ptr(name).to_string_lossy().into_owned();
    made(status, |world| {
        let Object::Program { module: Some(module), .. } = world.get(program as Id) else {
            panic!("the program is built")
        };
        let arguments = vec![None; module.signature(module.find_function(&name).unwrap()).params.len()];
        let kernel = Object::Kernel { name, module: module.clone(), arguments };
        world.add(program as Id, kernel)
    })
}

unsafe extern "C" fn clGetKernelInfo(kernel: Raw, name: cl_uint, room: usize, value: Raw, size: *mut usize) -> cl_int {
    let bytes = with_world(|world| match (world.get(kernel as Id), name) {
        (Object::Kernel { name, .. }, CL_KERNEL_FUNCTION_NAME) => text(name),
        (Object::Kernel { arguments, .. }, CL_KERNEL_NUM_ARGS) => int(arguments.len()),
        _ => None,
    });
    answer(bytes, room, value, size)
}

unsafe extern "C" fn clGetKernelWorkGroupInfo(
    _: Raw,
    _: Raw,
    name: cl_uint,
    room: usize,
    value: Raw,
    size: *mut usize,
) -> cl_int {
    let bytes = match name {
        CL_KERNEL_WORK_GROUP_SIZE => words(&[LARGEST_GROUP]),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => words(&[0; 3]),
        CL_KERNEL_LOCAL_MEM_SIZE => words(&[0]),
        _ => None,
    };
    answer(bytes, room, value, size)
}

unsafe extern "C" fn clSetKernelArg(kernel: Raw, index: cl_uint, size: usize, value: *const c_void) -> cl_int {
    with_world(|world| {
        let Object::Kernel { name, module, arguments } = world.get(kernel as Id) else {
            panic!("the handle is a kernel's")
        };
        let Some(slot) = arguments.get_mut(index as usize) else { return CL_INVALID_ARG_INDEX };
        *slot = Some(match ParamKind::of(module, module.find_function(name).unwrap(), index as usize) {
            ParamKind::Buffer if size == size_of::<Id>() => Argument::Buffer(value.cast::<Id>().read_unaligned()),
            ParamKind::Value(ty) if module.store_size(ty) == Some(size as u64) => {
                Argument::Bytes(from_raw_parts(value.cast(), size).into())
            }
            _ => return CL_INVALID_ARG_SIZE,
        });
        CL_SUCCESS
    })
}

/// The last parameters of a command.
struct Events(cl_uint, *const Raw, *mut Raw);

unsafe fn enqueue(
    queue: Raw,
    kind: cl_uint,
    blocking: cl_bool,
    events: Events,
    work: impl FnOnce() + Send + 'static,
) -> cl_int {
    let Events(count, waits, event_out) = events;
    if waits.is_null() != (count == 0) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    done(|world| {
        let event = world.enqueue(
            queue as Id,
            kind,
            if count == 0 { &[] } else { from_raw_parts(waits.cast(), count as usize) },
            work,
        );
        world.launches += u64::from(kind == CL_COMMAND_NDRANGE_KERNEL);
        if blocking != CL_FALSE {
            world.wait(event);
        }
        if event_out.is_null() { world.release(event) } else { *event_out = event as Raw }
    })
}

unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Raw,
    kernel: Raw,
    dims: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    waits: *const Raw,
    event: *mut Raw,
) -> cl_int {
    let sizes = |start: *const usize| (!start.is_null()).then(|| from_raw_parts(start.cast::<u64>(), dims as usize));
    let range = NdRange::new(sizes(global).unwrap(), sizes(local), sizes(offset)).ok();
    let fits =
        |range: &NdRange| range.local().is_none_or(|local| local.iter().product::<u64>() <= LARGEST_GROUP as u64);
    let Some(range) = range.filter(fits) else { return CL_INVALID_WORK_GROUP_SIZE };
    let (name, module, values) = with_world(|world| {
        let Object::Kernel { name, module, arguments } = world.get(kernel as Id) else {
            panic!("the handle is a kernel's")
        };
        let (name, module, arguments) =
            (name.clone(), module.clone(), arguments.iter().cloned().collect::<Option<Vec<_>>>());
        let value = |argument| match argument {
            Argument::Buffer(id) => Value::Buffer(world.view(id)),
            Argument::Bytes(bytes) => Value::Bytes(bytes),
        };
        (name, module, arguments.map(|arguments| arguments.into_iter().map(value).collect::<Vec<_>>()))
    });
    let Some(values) = values else { return CL_INVALID_KERNEL_ARGS };
    if name.starts_with("fused_") && has_quirk("no-launch") {
        return CL_OUT_OF_RESOURCES;
    }
    let work = move || execute::run(&module, &name, range, &values);
    enqueue(queue, CL_COMMAND_NDRANGE_KERNEL, CL_FALSE, Events(count, waits, event), work)
}

unsafe extern "C" fn clEnqueueReadBuffer(
    queue: Raw,
    buffer: Raw,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    to: Raw,
    count: cl_uint,
    waits: *const Raw,
    event: *mut Raw,
) -> cl_int {
    let (view, to) = (with_world(|world| world.view(buffer as Id)), from_raw_parts_mut(to.cast(), size));
    let work = move || to.copy_from_slice(&view.memory.lock().unwrap()[view.offset..][..view.size][offset..][..size]);
    enqueue(queue, CL_COMMAND_READ_BUFFER, blocking, Events(count, waits, event), work)
}

unsafe extern "C" fn clEnqueueFillBuffer(
    queue: Raw,
    buffer: Raw,
    pattern: *const c_void,
    _: usize,
    offset: usize,
    size: usize,
    count: cl_uint,
    waits: *const Raw,
    event: *mut Raw,
) -> cl_int {
    let (view, byte) = (with_world(|world| world.view(buffer as Id)), *pattern.cast::<u8>());
    let work = move || view.memory.lock().unwrap()[view.offset + offset..][..size].fill(byte);
    enqueue(queue, CL_COMMAND_FILL_BUFFER, CL_FALSE, Events(count, waits, event), work)
}

unsafe extern "C" fn clEnqueueMarkerWithWaitList(
    queue: Raw,
    count: cl_uint,
    waits: *const Raw,
    event: *mut Raw,
) -> cl_int {
    enqueue(queue, CL_COMMAND_MARKER, CL_FALSE, Events(count, waits, event), || {})
}

unsafe extern "C" fn clFlush(queue: Raw) -> cl_int {
    done(|world| world.flush(queue as Id))
}

unsafe extern "C" fn clFinish(queue: Raw) -> cl_int {
    enqueue(queue, CL_COMMAND_MARKER, CL_TRUE, Events(0, std::ptr::null(), std::ptr::null_mut()), || {})
}

unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const Raw) -> cl_int {
    done(|world| from_raw_parts(events, count as usize).iter().for_each(|&event| world.wait(event as Id)))
}

unsafe extern "C" fn clCreateUserEvent(context: Raw, status: *mut cl_int) -> Raw {
    made(status, |world| world.add_event(context as Id, 0, CL_COMMAND_USER))
}

unsafe extern "C" fn clSetUserEventStatus(event: Raw, status: cl_int) -> cl_int {
    with_world(|world| {
        let Object::Event { queue: 0, status: 1.., .. } = world.get(event as Id) else { return CL_INVALID_EVENT };
        world.end(event as Id, status);
        world.run();
        CL_SUCCESS
    })
}

unsafe extern "C" fn clSetEventCallback(
    event: Raw,
    _: cl_int,
    notify: Option<unsafe extern "C" fn(Raw, cl_int, Raw)>,
    data: Raw,
) -> cl_int {
    let (event, data) = (event as Id, data as usize);
    done(|world| world.on_end(event, Box::new(move |status| notify.unwrap()(event as Raw, status, data as Raw))))
}

unsafe extern "C" fn clGetEventInfo(event: Raw, name: cl_uint, room: usize, value: Raw, size: *mut usize) -> cl_int {
    let bytes = with_world(|world| match (world.context(event as Id), world.get(event as Id), name) {
        (context, _, CL_EVENT_CONTEXT) => words(&[context]),
        (_, Object::Event { queue, .. }, CL_EVENT_COMMAND_QUEUE) => words(&[*queue]),
        (_, Object::Event { kind, .. }, CL_EVENT_COMMAND_TYPE) => int(*kind),
        (_, Object::Event { status, .. }, CL_EVENT_COMMAND_EXECUTION_STATUS) => int(*status),
        _ => None,
    });
    answer(bytes, room, value, size)
}

unsafe extern "C" fn clGetEventProfilingInfo(
    event: Raw,
    name: cl_uint,
    room: usize,
    value: Raw,
    size: *mut usize,
) -> cl_int {
    with_world(|world| match *world.get(event as Id) {
        Object::Event { queue: 1.., status: CL_COMPLETE, time, .. } => {
            answer(words(&[time as usize - if name == CL_PROFILING_COMMAND_END { 0 } else { 900 }]), room, value, size)
        }
        _ => CL_PROFILING_INFO_NOT_AVAILABLE,
    })
}

/// Its one extension is a marker that no layer sees.
unsafe extern "C" fn clGetExtensionFunctionAddress(_: *const c_char) -> Raw {
    clEnqueueMarkerWithWaitList as Raw
}

pub(crate) fn table() -> cl_icd_dispatch {
    // SAFETY: all zeros is a table without functions.
    let mut table: cl_icd_dispatch = unsafe { std::mem::zeroed() };
    macro_rules! provide {
        ($($function:ident)*; $shared:ident: $($name:ident)*) => {
            $(table.$function = Some($function);)*
            $(table.$name = Some($shared);)*
        };
    }
    provide! {
        clGetDeviceInfo clCreateContext clCreateCommandQueue clReleaseCommandQueue clGetCommandQueueInfo clCreateBuffer
        clCreateSubBuffer clCreateProgramWithIL clCreateProgramWithSource clCreateProgramWithBinary clBuildProgram
        clGetProgramInfo clCreateKernel clGetKernelInfo clGetKernelWorkGroupInfo clSetKernelArg;
        retain: clRetainContext clRetainCommandQueue clRetainMemObject clRetainProgram clRetainKernel clRetainEvent
    }
    provide! {
        clEnqueueNDRangeKernel clEnqueueReadBuffer clEnqueueFillBuffer clEnqueueMarkerWithWaitList clFlush clFinish
        clWaitForEvents clCreateUserEvent clSetUserEventStatus clSetEventCallback clGetEventInfo clGetEventProfilingInfo
        clGetExtensionFunctionAddress;
        release: clReleaseContext clReleaseMemObject clReleaseProgram clReleaseKernel clReleaseEvent
    }
    table
}
