//! Removing what fusion has left unused.

use rustc_hash::FxHashSet;
use sinter_gpu::Target;
use sinter_ir::{Func, Global, Handle, Module};

/// clang gives each OpenCL kernel an external twin that holds its code, for other kernels to call.
fn is_twin(module: &Module, global: Global) -> bool {
    module.global_name(global).starts_with(b"__clang_ocl_kern_imp_")
}

/// Removes the `replaced` kernels and what only they used, and what was added since the module had `bound` globals,
/// except for all that `kept` kernels or anything else still lead to.
pub(super) fn remove_unused(module: &mut Module, target: Target, replaced: &[Func], kept: &[Func], bound: usize) {
    let twins = replaced
        .iter()
        .filter_map(|&kernel| module.find_global([b"__clang_ocl_kern_imp_", module.global_name(kernel)].concat()));
    let roots: Vec<Global> = replaced.iter().map(|&kernel| kernel.into()).chain(twins).collect();
    let is_helper = |&global: &Global| {
        module[global].symbol.linkage.is_discardable() || !module.is_defined(global) || is_twin(module, global)
    };
    let helpers = module.reachable_globals(roots.iter().copied()).into_iter().filter(is_helper);
    let added = (bound..module.global_bound()).map(Global::from_index).filter(|&global| !module.is_removed(global));
    let kept: FxHashSet<Global> = kept.iter().map(|&kernel| kernel.into()).collect();
    let may_go = |global: &Global| module[*global].symbol.comdat.is_none() && !kept.contains(global);
    let candidates: Vec<Global> = roots.iter().copied().chain(helpers).chain(added).filter(may_go).collect();
    let unused = module.unreached_among(&candidates);
    target.remove_globals(module, &unused);
}
