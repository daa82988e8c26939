//! What a fusion promises, beyond the same buffers.

use sinter_gpu::plan::{Arg, Scalar};
use sinter_gpu::{Plan, Target};
use sinter_interp::{Mismatch, Workload, compare};
use sinter_ir::Module;
use sinter_passes::fusion::{ArgPart, Fusion};

use crate::behaviour::{Sample, Violation, limits};
use crate::pipelines::KernelPipeline;

impl KernelPipeline {
    /// Checks what [`check_with_plan`](Self::check_with_plan) does, that no kernel runs in a larger group than it
    /// declared, and that the integers which are still arguments may be changed.
    pub fn check_fusion(&self, module: &Module, fusion: &Fusion) -> Result<(), Violation> {
        self.check_with_plan(module, &fusion.plan)?;
        let original = self.module();
        if !keeps_bounds(&original, module, fusion) {
            return Err(Violation::Promise("a kernel may run in a larger group than it declared"));
        }
        let Some(plan) = with_dials_turned(self.plan(), fusion) else { return Ok(()) };
        let fused = fusion.reuse_for(&plan).ok_or(Violation::Promise("an argument that is left cannot be changed"))?;
        match compare(Workload { module: &original, plan: &plan }, Workload { module, plan: &fused }, limits()) {
            Ok(_) | Err(Mismatch::OriginalFails(_)) => Ok(()),
            Err(mismatch) => Err(mismatch.into()),
        }
    }
}

fn keeps_bounds(original: &Module, fused: &Module, fusion: &Fusion) -> bool {
    let bound =
        |module: &Module, kernel: &str| Target::of(module).ok()?.largest_group(module, module.find_function(kernel)?);
    fusion.groups.iter().zip(&fusion.plan.launches).all(|(group, launch)| {
        let Some(limit) = group.launches.iter().filter_map(|&member| bound(original, fusion.kernel(member))).min()
        else {
            return true;
        };
        let size = launch.range.local().map_or(u64::MAX, |local| local.iter().product());
        bound(fused, &launch.kernel).is_some_and(|stated| size <= stated && stated <= limit)
    })
}

/// `plan` with 1 taken from each integer that a fused kernel is still passed, if there is any.
fn with_dials_turned(plan: &Plan, fusion: &Fusion) -> Option<Plan> {
    let mut turned = plan.clone();
    for source in fusion.groups.iter().filter(|group| group.launches.len() > 1).flat_map(|group| {
        group.arguments.iter().filter(|source| source.part == ArgPart::Whole && !group.pinned.contains(source))
    }) {
        if let Arg::Scalar { value, .. } = &mut turned.launches[source.launch.index()].args[source.arg.index()]
            && !value.ty().is_float()
        {
            *value = Scalar::from_bits(value.ty(), value.bits().wrapping_sub(1));
        }
    }
    (turned != *plan).then_some(turned)
}
