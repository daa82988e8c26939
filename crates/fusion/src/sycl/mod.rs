//! Fusion on request, as a SYCL runtime asks for it: the caller says what to fuse and promises that it is legal.

mod cleanup;
mod constants;
mod dense;
mod getters;
mod internalize;
mod module_info;
mod operand;
mod pass;
mod ranges;
mod remap;
mod request;
mod stub;

pub use constants::PropagateConstants;
pub use internalize::PromoteBuffers;
pub use module_info::{KernelInfo, ModuleInfo, PrintModuleInfo, SlotKind};
pub use pass::KernelFusion;
pub use ranges::combine_ranges;
pub use request::{Memory, Promotion, Request};
