//! Mapping metadata, which may have cycles.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Remapper;
use crate::handle::{Attachments, Node};
use crate::metadata::{Attachment, NodeData};
use crate::value::{Metadata, MetadataKind};

enum Visit {
    Enter(Node),
    Leave(Node),
}

impl Remapper<'_> {
    /// Maps a node. A distinct copy is empty until [`Remap::finish`](super::Remap::finish).
    pub fn node(&mut self, node: Node) -> Node {
        if self.is_shared(node) {
            return node;
        }
        if let Some(copy) = self.map.copy_of(node) {
            return copy;
        }
        let (mut pending, mut open) = (vec![Visit::Enter(node)], FxHashSet::default());
        // Distinct nodes wait until no uniqued one is open, so that a cycle through them breaks at them.
        let mut distinct = Vec::new();
        while let Some(visit) = pending.pop().or_else(|| self.enter_later(&mut distinct, &mut pending)) {
            match visit {
                Visit::Enter(next) if self.is_shared(next) || self.map.nodes.contains_key(&next) => {}
                Visit::Enter(next) if self.is_copy_distinct(next) => {
                    self.map.nodes.insert(next, self.to.reserve_node());
                    distinct.push(next);
                }
                Visit::Enter(next) if !open.insert(next) => _ = self.map.nodes.insert(next, self.to.reserve_node()),
                Visit::Enter(next) => {
                    pending.push(Visit::Leave(next));
                    pending.extend(self.from.node(next).nodes().map(Visit::Enter));
                }
                Visit::Leave(next) => self.leave(next),
            }
        }
        self.map.nodes[&node]
    }

    fn enter_later(&self, distinct: &mut Vec<Node>, pending: &mut Vec<Visit>) -> Option<Visit> {
        let next = distinct.pop()?;
        pending.push(Visit::Leave(next));
        pending.extend(self.from.node(next).nodes().map(Visit::Enter));
        pending.pop()
    }

    fn leave(&mut self, node: Node) {
        let data = NodeData { distinct: self.is_copy_distinct(node), ..self.node_data(self.from.node(node)) };
        match self.map.copy_of(node) {
            Some(reserved) => self.map.unfinished.push((reserved, data)),
            None => _ = self.map.nodes.insert(node, self.to.intern_node(data)),
        }
    }

    fn is_shared(&self, node: Node) -> bool {
        !self.crosses_modules() && !self.map.copied.contains_key(&node)
    }

    fn is_copy_distinct(&self, node: Node) -> bool {
        self.from.node(node).distinct || self.map.copied.get(&node) == Some(&true)
    }

    pub(super) fn node_data(&mut self, data: &NodeData) -> NodeData {
        NodeData { operands: data.operands.iter().map(|&operand| self.metadata(operand?)).collect(), ..*data }
    }

    /// Maps an operand of a node. One that mentions a global which was left behind becomes `null`.
    pub fn metadata(&mut self, operand: Metadata) -> Option<Metadata> {
        Some(match operand.kind() {
            MetadataKind::Node(node) => self.node(node).into(),
            MetadataKind::String(text) => Metadata::string(self.name(text)),
            MetadataKind::Number(_) => operand,
            MetadataKind::WideNumber(number) => Metadata::wide_number(self.constant(number)),
            // Metadata has no type to keep up, so what named a global goes on naming one.
            MetadataKind::Const(global) if global.as_global().is_some() => {
                self.to.without_bitcast(self.try_constant(global)?).into()
            }
            MetadataKind::Const(constant) => self.try_constant(constant)?.into(),
        })
    }

    /// Maps the metadata of an instruction or global.
    pub fn attachments(&mut self, list: Attachments) -> Attachments {
        if list == Attachments::NONE || (!self.crosses_modules() && self.map.copied.is_empty()) {
            return list;
        }
        let old = self.from.attachments(list).iter();
        let new: SmallVec<[_; 8]> =
            old.map(|&Attachment { kind, node }| Attachment { kind: self.name(kind), node: self.node(node) }).collect();
        self.to.attachment_list(&new)
    }
}
