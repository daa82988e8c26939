//! The choices of whoever fuses.

use sinter_affine::Solver;
use sinter_gpu::{Device, Target};

/// Choices for [`fuse`](crate::fuse).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FuseOptions {
    /// The limits and costs to fuse for. The default is the GPU that the module's target suggests.
    pub device: Option<Device>,
    /// Fuses all that is proved and fits the device, whether or not it is expected to be faster.
    pub aggressive: bool,
    /// Passes lengths as arguments instead of baking them in, so that plans which differ only in those mostly give the
    /// same module, and a host need not compile it again. Each plan must still be given to `fuse`: the arguments hold
    /// for that plan alone, and its `facts` say so.
    pub general: bool,
    /// The most local memory that fusing may make a work-group need, in bytes, if the device has that much.
    /// The default is OpenCL's least, 32 KiB.
    pub local_memory: u64,
    /// The most private memory that one temporary may take of each work-item, in bytes. The default is 256.
    pub private_memory: u64,
    /// The most instructions that the launches of one kernel may have together. The default is 50,000.
    pub code_budget: u64,
    /// The most constraints that the solver may look at for one question. The default is 50,000.
    pub solver_budget: usize,
    /// Takes it on trust that no launch depends on another work-group: where that is not proved, a barrier is put.
    /// If the trust is misplaced, the fused kernel has a race.
    pub trusted: bool,
    /// Keeps the kernels that no launch needs any more.
    pub keep_inputs: bool,
}

impl Default for FuseOptions {
    fn default() -> Self {
        Self {
            device: None,
            aggressive: false,
            general: false,
            local_memory: 32 << 10,
            private_memory: 256,
            code_budget: 50_000,
            solver_budget: Solver::DEFAULT_BUDGET,
            trusted: false,
            keep_inputs: false,
        }
    }
}

impl FuseOptions {
    pub(crate) fn device_for(&self, target: Target) -> Device {
        self.device.clone().unwrap_or_else(|| Device::gpu(target))
    }
}
