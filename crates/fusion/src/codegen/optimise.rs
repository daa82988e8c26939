//! The passes that a fused kernel goes through.

use sinter_ir::{Func, Module, Op};
use sinter_opt::{Pipeline, scalar};

use crate::kernel::run_passes;

/// Optimises `kernels`, and joins neighbouring accesses in those of them that are listed `with_vectors`.
pub(super) fn run(module: &mut Module, kernels: &[Func], with_vectors: &[Func]) {
    run_passes(module, &scalar::optimize(), kernels);

    // A temporary that stays an array goes to a GPU's slow local memory, and is gathered on a CPU.
    let with_arrays: Vec<Func> = kernels.iter().copied().filter(|&kernel| has_array(module, kernel)).collect();
    let mut unroll = scalar::LoopUnroll::default();
    unroll.frees_arrays = true;
    if !with_arrays.is_empty() {
        run_passes(module, &Pipeline::new().function_pass(unroll).then(scalar::optimize()), &with_arrays);
    }
    if !with_vectors.is_empty() {
        let vectorise = Pipeline::new().function_pass(scalar::LoadStoreVectorizer::default());
        run_passes(module, &vectorise.function_pass(scalar::Dce::default()), with_vectors);
    }
}

fn has_array(module: &Module, kernel: Func) -> bool {
    let body = module.body(kernel).expect("it was defined");
    let is_indexed = |alloca| body.uses(alloca).any(|found| matches!(body[found.user].op, Op::Gep(_) | Op::Cast(_)));
    body.block_insts(body.entry()).any(|inst| matches!(body[inst].op, Op::Alloca { .. }) && is_indexed(inst))
}
