//! Removing what rewritten calls have left behind.

use std::collections::HashSet;

use sinter_ir::{Global, Handle, Module, Node};

/// Removes the globals that `may_go` and that neither another global nor any metadata reaches.
pub(crate) fn remove_unused(module: &mut Module, may_go: impl Fn(&Module, Global) -> bool) {
    let (candidates, roots): (Vec<Global>, Vec<Global>) = module.globals().partition(|&global| may_go(module, global));
    if candidates.is_empty() {
        return;
    }
    let operands = (0..module.node_bound()).flat_map(|index| module.node(Node::from_index(index)).operands.iter());
    let mentioned = operands.filter_map(|&operand| module.strip_const_casts(operand?.as_const()?).as_global());
    let roots = roots.into_iter().chain(mentioned.filter(|&global| !module.is_removed(global)));
    let used: HashSet<Global> = module.reachable_globals(roots).into_iter().collect();
    candidates.into_iter().filter(|global| !used.contains(global)).for_each(|global| module.remove_global(global));
}
