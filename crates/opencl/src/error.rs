//! Why something cannot be done on a device.

use crate::ffi::CallError;

const WHAT_TO_INSTALL: &str = "install a driver that takes SPIR-V, such as Intel's for GPUs (`intel-opencl-icd`) or \
    CPUs (`intel-opencl-rt`), Mesa's Rusticl (`mesa-opencl-icd`) or a recent PoCL (`pocl`)";

/// Why a plan cannot be run or timed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("OpenCL cannot be loaded ({0}); install its loader (`ocl-icd-libopencl1`), and {WHAT_TO_INSTALL}")]
    NoLoader(String),
    #[error("OpenCL has no device; {WHAT_TO_INSTALL}")]
    NoDevice,
    #[error("no OpenCL device has `{wanted}` in its name; the devices are:\n  {}", .devices.join("\n  "))]
    NoSuchDevice { wanted: String, devices: Vec<String> },
    #[error("`{device}` does not take SPIR-V; pick another device, or {WHAT_TO_INSTALL}")]
    NoSpirv { device: String },
    #[error("the module is for `{triple}`, and an OpenCL driver runs only modules for SPIR or SPIR-V")]
    Target { triple: String },
    #[error("the module has {module}-bit addresses, and the device {device}-bit ones")]
    AddressWidth { module: u32, device: u32 },
    #[error(transparent)]
    Bind(#[from] sinter_gpu::BindError),
    #[error("the module cannot be written as SPIR-V: {0}")]
    Spirv(#[from] sinter_spirv::WriteError),
    #[error("the driver refuses the module: {call}{}", log_text(.log))]
    Build { call: CallError, log: String },
    #[error("launch {launch} (`{kernel}`): {problem}")]
    Launch { launch: usize, kernel: String, problem: String },
    #[error("the buffer `{name}` has {bytes} bytes, for which there is no room")]
    NoRoom { name: String, bytes: u64 },
    #[error(transparent)]
    Call(#[from] CallError),
}

fn log_text(log: &str) -> String {
    if log.trim().is_empty() { String::new() } else { format!("; its log says:\n{}", log.trim_end()) }
}
