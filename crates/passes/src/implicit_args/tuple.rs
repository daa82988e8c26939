//! Reading metadata tuples whose shape is not yet known to be right.

use std::fmt::Display;

use sinter_ir::{Func, Metadata, Module, Node};

use super::error::{ImplicitArgError, Result};

/// A node under some named metadata. What is not as expected gives an error that names both.
#[derive(Clone, Copy)]
pub(super) struct Tuple<'m> {
    module: &'m Module,
    list: &'static str,
    pub(super) node: Node,
}

impl<'m> Tuple<'m> {
    /// The operands of `!list`; none if the module lacks it.
    pub(super) fn named(module: &'m Module, list: &'static str) -> impl Iterator<Item = Self> {
        module.named_metadata(list).unwrap_or_default().iter().map(move |&node| Self { module, list, node })
    }

    pub(super) fn malformed(self, problem: impl Display) -> ImplicitArgError {
        let node = self.module.speller().node(self.node);
        ImplicitArgError::Malformed { list: self.list, node, problem: problem.to_string() }
    }

    pub(super) fn len(self) -> usize {
        self.module.node(self.node).operands.len()
    }

    pub(super) fn is_null(self, position: usize) -> bool {
        self.module.node(self.node).operands.get(position) == Some(&None)
    }

    /// The string that it starts with.
    pub(super) fn tag(self) -> Option<&'m [u8]> {
        self.string(0).ok()
    }

    pub(super) fn is_tagged(self, tag: &str) -> bool {
        self.tag() == Some(tag.as_bytes())
    }

    /// The first of its operands that is a tuple tagged `tag`.
    pub(super) fn field(self, tag: &str) -> Option<Self> {
        let nodes = self.module.node(self.node).nodes();
        nodes.map(|node| Self { node, ..self }).find(|field| field.is_tagged(tag))
    }

    pub(super) fn string(self, position: usize) -> Result<&'m [u8]> {
        self.read(position, "a string", |operand| self.module.md_as_bytes(operand))
    }

    pub(super) fn int(self, position: usize) -> Result<u32> {
        self.read(position, "an integer of up to 32 bits", |operand| self.module.md_as_u64(operand)?.try_into().ok())
    }

    pub(super) fn func(self, position: usize) -> Result<Func> {
        let module = self.module;
        self.read(position, "a function", |to| module.function_under_casts(to.as_const()?))
    }

    pub(super) fn tuple(self, position: usize) -> Result<Self> {
        let is_tuple = |&node: &Node| self.module.node(node).kind.is_none();
        self.read(position, "a tuple", |operand| operand.as_node().filter(is_tuple).map(|node| Self { node, ..self }))
    }

    /// Its operands from `first` on, which must all be tuples.
    pub(super) fn tuples(self, first: usize) -> Result<Vec<Self>> {
        (first..self.len()).map(|position| self.tuple(position)).collect()
    }

    fn read<T>(self, position: usize, what: &str, convert: impl FnOnce(Metadata) -> Option<T>) -> Result<T> {
        let operand = self.module.node(self.node).operand(position);
        operand.and_then(convert).ok_or_else(|| self.malformed(format_args!("operand {position} must be {what}")))
    }
}

/// A node like `node` but for one operand. Inputs share nodes freely, so none is edited in place.
pub(super) fn with_operand(module: &Module, node: Node, position: usize, operand: impl Into<Metadata>) -> Node {
    let mut data = module.node(node).clone();
    data.operands[position] = Some(operand.into());
    module.intern_node(data)
}
