//! Merging nodes that are written apart but are equal, as LLVM does. Compilers never write such text; people do.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Attachment, Global, Handle, Module, Name, Node};

use crate::unit::Unit;

pub(crate) fn merge_equal_nodes(unit: &mut Unit<'_>) {
    if unit.equal_nodes.is_empty() {
        return;
    }
    let module = &mut unit.module;
    let merged = merge(module, std::mem::take(&mut unit.equal_nodes));
    let survivor = |node| survivor(&merged, node);
    unit.names.nodes.items_mut().for_each(|node| *node = survivor(*node));
    for name in module.all_named_metadata().map(|list| list.0).collect::<Vec<Name>>() {
        let name = module.bytes(name).to_vec();
        module.named_metadata_mut(name).iter_mut().for_each(|node| *node = survivor(*node));
    }
    for global in module.globals().collect::<Vec<Global>>() {
        let attachments = module.attachments(module[global].attachments).iter();
        let attachments: Vec<_> = attachments.map(|&old| Attachment { node: survivor(old.node), ..old }).collect();
        module[global].attachments = module.attachment_list(&attachments);
    }
}

fn survivor(merged: &FxHashMap<Node, Node>, mut node: Node) -> Node {
    while let Some(&equal) = merged.get(&node) {
        node = equal;
    }
    node
}

/// Merging two nodes can make their users equal, so it goes on in rounds.
fn merge(module: &mut Module, mut round: Vec<(Node, Node)>) -> FxHashMap<Node, Node> {
    let mut users = vec![Vec::new(); module.node_bound()];
    for user in (0..module.node_bound()).map(Node::from_index) {
        module.node(user).nodes().for_each(|node| users[node.index()].push(user));
    }
    let mut merged = FxHashMap::default();
    while !round.is_empty() {
        let mut stale = FxHashSet::default();
        for (node, equal) in std::mem::take(&mut round) {
            let equal = survivor(&merged, equal);
            if equal != node {
                merged.insert(node, equal);
                let moved = std::mem::take(&mut users[node.index()]);
                stale.extend(moved.iter().copied());
                users[equal.index()].extend(moved);
            }
        }
        for user in stale.into_iter().filter(|user| !merged.contains_key(user)) {
            let mut data = module.node(user).clone();
            for operand in data.operands.iter_mut().flatten() {
                *operand = operand.as_node().map_or(*operand, |node| survivor(&merged, node).into());
            }
            data.distinct |= data.operands.contains(&Some(user.into()));
            let equal = module.set_node(user, data);
            round.extend((equal != user).then_some((user, equal)));
        }
    }
    merged
}
