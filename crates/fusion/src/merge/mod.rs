//! Making one kernel of several: the part that `sycl-kernel-fusion` and `fuse` share.
//!
//! A [`Merge`] is checked without touching the module. Once it exists, declaring and defining the kernel cannot fail.

mod body;
mod header;
mod hints;
mod modes;
mod params;

pub(super) use body::{Guard, Step};
pub(super) use header::{ArgMetadata, OPENCL_ARG_KEYS, check_compatible, param_metadata_kinds, set_sizes};
pub(super) use hints::{forget_launch_facts, forget_register_promises};
pub(super) use modes::ExecutionMode;
pub use params::ParamRef;
pub(super) use params::{FusedParam, Params, erase_pointee};
use sinter_gpu::Target;
use sinter_ir::{Func, Module};

use super::error::FusionError;

/// Kernels that can become one.
pub(super) struct Merge {
    target: Target,
    kernels: Vec<Func>,
    pub(super) params: Params,
}

impl Merge {
    /// Kernels that are known to fit together, with the parameters that they are to get.
    pub(crate) fn with_params(target: Target, kernels: Vec<Func>, fused: Vec<FusedParam>) -> Self {
        Self { target, kernels, params: Params { fused, positions: Vec::new() } }
    }

    /// `identities` are the pairs of parameters that receive the same value.
    pub(super) fn new(
        module: &Module,
        kernels: Vec<Func>,
        identities: &[(ParamRef, ParamRef)],
    ) -> Result<Self, FusionError> {
        let target = Target::of(module)?;
        let &first = kernels.first().ok_or(FusionError::NoInputs)?;
        for &kernel in &kernels {
            let name = || module.global_text(kernel).into_owned();
            if !module.is_defined(kernel) {
                return Err(FusionError::MissingBody { kernel: name() });
            } else if module.signature(kernel).variadic {
                return Err(FusionError::Variadic { kernel: name() });
            }
        }
        let with_sub_group_size =
            kernels.iter().copied().find(|&kernel| header::sub_group_size(module, kernel).is_some());
        for (&kernel, other) in kernels.iter().flat_map(|kernel| [(kernel, Some(first)), (kernel, with_sub_group_size)])
        {
            other.map_or(Ok(()), |other| check_compatible(module, other, kernel))?;
        }
        Ok(Self { target, params: Params::new(module, &kernels, identities)?, kernels })
    }
}
