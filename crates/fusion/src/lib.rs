//! Kernel fusion: fewer kernels that compute the same.
//!
//! [`fuse`] takes a launch plan and proves by itself what may be fused. [`KernelFusion`], [`PromoteBuffers`] and
//! [`PropagateConstants`] do as they are told, by a [`Request`] or by the metadata of a SYCL runtime.

mod bake;
mod error;
mod merge;
mod planned;
mod reach;
mod sycl;
mod symbolic;

pub use error::FusionError;
pub use merge::ParamRef;
pub use planned::{Dependence, Fact, FuseOptions, Fusion, Group, Hazard, Obstacle, Reach, Unpromoted, fuse};
pub use sycl::{
    KernelFusion, KernelInfo, Memory, ModuleInfo, PrintModuleInfo, PromoteBuffers, Promotion, PropagateConstants,
    Request, SlotKind, combine_ranges,
};
