//! What the programs share: one kernel in several forms, and ways to launch it and to show the result.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use sinter_mock_opencl::{Arg, Client, Handle};

/// The work-items of a launch.
pub(crate) const ITEMS: usize = 32;
/// The bytes of a buffer, which leave room for a shift.
pub(crate) const BYTES: usize = 4 * (ITEMS + 8);

/// `out[i] = in[i + shift] * FACTOR ^ key`. No two launches of it commute, so one that is lost or moved shows.
pub(crate) const SOURCE: &str = r#"
target triple = "spir64"
declare spir_func i64 @_Z13get_global_idj(i32)
define spir_kernel void @step(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %key, i64 %shift) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %j = add i64 %i, %shift
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %j
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %x = load i32, ptr addrspace(1) %from
  %scaled = mul i32 %x, FACTOR
  %y = xor i32 %scaled, %key
  store i32 %y, ptr addrspace(1) %to
  ret void
}"#;

fn built(cl: Client, program: Handle, options: &str) -> Handle {
    assert_eq!(cl.build(program, options), 0);
    program
}

pub(crate) fn from_spirv(cl: Client, factor: u32) -> Handle {
    let module = sinter_parser::parse(SOURCE.replace("FACTOR", &factor.to_string())).unwrap();
    built(cl, cl.program_from_spirv(&sinter_spirv::write(&module).unwrap().to_bytes()), "")
}

pub(crate) fn from_source(cl: Client, factor: u32) -> Handle {
    built(cl, cl.program_from_source(SOURCE), &format!("-DFACTOR={factor}"))
}

/// It takes the binary from the file `binary` if that is there, as a library with a cache of its own does.
pub(crate) fn from_binary(cl: Client, factor: u32) -> Handle {
    let binary = std::fs::read("binary").unwrap_or_else(|_| {
        let program = from_source(cl, factor);
        let binary = cl.binary(program);
        cl.release_program(program);
        binary
    });
    built(cl, cl.program_from_binary(&binary), "")
}

pub(crate) fn numbers(cl: Client, seed: u32, bytes: usize) -> Handle {
    cl.buffer(&(0..bytes as u32 / 4).flat_map(|i| (seed * 1009 + i * i).to_le_bytes()).collect::<Vec<u8>>())
}

/// A new kernel object of `program`, with its arguments set.
pub(crate) fn step(cl: Client, program: Handle, [from, to]: [Handle; 2], key: u32, shift: u64) -> Handle {
    let kernel = cl.kernel(program, "step");
    for (index, arg) in (0..).zip([Arg::Buffer(from), Arg::Buffer(to), Arg::Int(key), Arg::Long(shift)]) {
        assert_eq!(cl.set_arg(kernel, index, arg), 0);
    }
    kernel
}

pub(crate) fn launch(
    cl: Client,
    queue: Handle,
    program: Handle,
    buffers: [Handle; 2],
    key: u32,
    event: Option<&mut Handle>,
) {
    let kernel = step(cl, program, buffers, key, 0);
    assert_eq!(cl.launch(queue, kernel, ITEMS, None, &[], event), 0);
    cl.release_kernel(kernel);
}

/// Two launches that fuse, through a temporary.
pub(crate) fn pair(
    cl: Client,
    queue: Handle,
    program: Handle,
    [from, to]: [Handle; 2],
    key: u32,
    event: Option<&mut Handle>,
) {
    let temporary = numbers(cl, 0, BYTES);
    launch(cl, queue, program, [from, temporary], key, event);
    launch(cl, queue, program, [temporary, to], key + 1, None);
    cl.release_buffer(temporary);
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub(crate) fn show(cl: Client, queue: Handle, buffer: Handle) {
    println!("{}", digest(&cl.read(queue, buffer, BYTES, &[])));
}

/// Waits for something that another thread does.
pub(crate) fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}
