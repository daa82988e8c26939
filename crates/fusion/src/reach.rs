//! The code that a kernel may run.

use sinter_ir::{Body, Func, HandleSet, Module};

use sinter_opt::analysis::named_callee;

/// The functions that direct calls lead to from `root`, itself first and declarations included.
pub(super) fn reachable(module: &Module, root: Func) -> Vec<Func> {
    let (mut found, mut seen) = (vec![root], HandleSet::from_iter([root]));
    let mut next = 0;
    while let Some(&func) = found.get(next) {
        next += 1;
        if let Some(body) = module.body(func) {
            found.extend(
                body.insts().filter_map(|inst| named_callee(module, body, inst)).filter(|&callee| seen.insert(callee)),
            );
        }
    }
    found
}

/// The [`reachable`] functions that are defined, with their bodies.
pub(super) fn reachable_bodies(module: &Module, root: Func) -> impl Iterator<Item = (Func, &Body)> {
    reachable(module, root).into_iter().filter_map(|func| Some((func, module.body(func)?)))
}
