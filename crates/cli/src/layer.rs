//! The OpenCL layer that `sinter exec` and `sinter record` put under a program. `build.rs` links it as a shared library.

#![cfg_attr(has_layer, no_main)]

#[cfg(has_layer)]
sinter_opencl::export_layer!();

#[cfg(not(has_layer))]
fn main() -> std::process::ExitCode {
    eprintln!("error: sinter's OpenCL layer is built only for Linux with glibc");
    std::process::ExitCode::FAILURE
}
