//! Removing the hints that held for one launch only, and what fusion has left unused.

use rustc_hash::FxHashSet;
use sinter_gpu::Target;
use sinter_ir::{Func, Global, Handle, Inst, Module, Name, Node};

use crate::merge::{ExecutionMode, forget_launch_facts};

/// The metadata of instructions that holds wherever they run. LLVM lets all the rest be dropped.
const LASTING: &str = "dbg prof fpmath range nontemporal nonnull noundef align unpredictable llvm.loop annotation srcloc mmra \
    DIAssignID invariant.load amdgpu.ignore.denormal.mode amdgpu.no.fine.grained.memory amdgpu.no.remote.memory";

/// SPIR-V's `Restrict`, `Constant`, `NonWritable`, `NonReadable` and `CacheControlLoadINTEL`.
const FLEETING_DECORATIONS: [u64; 5] = [19, 22, 24, 25, 6442];

/// How the entries of `!llvm.loop` start that only advise. Others promise that iterations are independent, and these may
/// now share storage.
const LOOP_ADVICE: [&str; 6] = ["unroll", "mustprogress", "vectorize", "isvectorized", "interleave", "peeled"];

fn only_advises(module: &Module, hints: Node) -> bool {
    let is_advice = |rest: &[u8]| LOOP_ADVICE.iter().any(|start| rest.starts_with(start.as_bytes()));
    module.loop_hints(hints).all(|name| name.strip_prefix(b"llvm.loop.").is_some_and(is_advice))
}

pub(super) fn drop_hints(module: &mut Module, target: Target, func: Func) {
    forget_launch_facts(module, target, func, true);
    module.edit_body(func, |module, body| {
        let (decorations, loops) = (module.find_name("spirv.Decorations"), module.find_name("llvm.loop"));
        let lasting: Vec<Name> =
            LASTING.split(' ').filter_map(|kind| module.find_name(kind)).chain(decorations).collect();
        let lasts = |&decoration: &Node| {
            let number = module.node(decoration).operand(0).and_then(|number| module.md_as_u64(number));
            number.is_none_or(|number| !FLEETING_DECORATIONS.contains(&number))
        };
        for inst in body.insts().collect::<Vec<Inst>>() {
            let mut attachments = module.retain_attachments(body[inst].attachments, |kind| lasting.contains(&kind));
            if let Some((kind, list)) = decorations.and_then(|kind| Some((kind, module.attached(attachments, kind)?))) {
                let kept: Vec<Node> = module.node(list).nodes().filter(lasts).collect();
                attachments = module.with_attachment(attachments, kind, (!kept.is_empty()).then(|| module.tuple(kept)));
            }
            if let Some(kind) = loops
                .filter(|&kind| module.attached(attachments, kind).is_some_and(|hints| !only_advises(module, hints)))
            {
                attachments = module.with_attachment(attachments, kind, None);
            }
            body[inst].attachments = attachments;
        }
    });
}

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
    ExecutionMode::forget_removed(module);
}
