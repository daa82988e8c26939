//! Removing what fusion has left unused.

use sinter_gpu::Target;
use sinter_ir::{Func, Global, HandleSet, Module};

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
    let added = module.globals().filter(|&global| sinter_ir::Handle::index(global) >= bound);
    let mut doomed: HandleSet<Global> = roots
        .iter()
        .copied()
        .chain(helpers)
        .chain(added)
        .filter(|&global| module[global].symbol.comdat.is_none())
        .collect();
    for &kernel in kept {
        doomed.remove(kernel.into());
    }
    for global in module.reachable_globals(module.globals().filter(|&global| !doomed.contains(global))) {
        doomed.remove(global);
    }
    let doomed: Vec<Global> = module.globals().filter(|&global| doomed.contains(global)).collect();
    doomed.iter().for_each(|&global| module.remove_global(global));
    target.remove_functions(module, &[]);
}
