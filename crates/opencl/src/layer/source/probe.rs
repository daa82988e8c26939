//! Asking a driver's compiler about its macros, through the names of the kernels that it makes of a small program.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::options::BuildOptions;

/// Every probe asks about these, so that most sources share one.
const USUAL: [&str; 3] = ["FP_FAST_FMA", "FP_FAST_FMAF", "FP_FAST_FMA_HALF"];

pub(in crate::layer) struct Probe {
    pub(in crate::layer) source: String,
    pub(in crate::layer) options: String,
}

pub(super) struct Answer {
    /// The specification makes the default 1.2, but some drivers take their newest.
    pub(super) version: u32,
    pub(super) defined: BTreeSet<String>,
}

impl Probe {
    /// Asks for the version of OpenCL C, and for which of `names` are defined.
    pub(super) fn new(names: &BTreeSet<&str>, options: &BuildOptions) -> Self {
        let mut source = "#define PASTE(a, b) a##b\n#define NAME(version) PASTE(version_, version)\n\
            kernel void NAME(__OPENCL_C_VERSION__)(global int *unused) {}\n"
            .to_owned();
        for name in names.union(&USUAL.into()) {
            let _ = writeln!(source, "#ifdef {name}\nkernel void defined_{name}(global int *unused) {{}}\n#endif");
        }
        Self { source, options: options.version.map(BuildOptions::version_option).unwrap_or_default() }
    }
}

impl Answer {
    /// `kernels` is the driver's `CL_PROGRAM_KERNEL_NAMES`.
    pub(super) fn parse(kernels: &str) -> Option<Self> {
        let with_prefix = |prefix| kernels.split(';').filter_map(move |name| name.trim().strip_prefix(prefix));
        let version = with_prefix("version_").next()?.parse().ok()?;
        Some(Self { version, defined: with_prefix("defined_").map(str::to_owned).collect() })
    }
}
