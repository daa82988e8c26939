//! The one walk over operands of every kind, which cloning, inlining, replacing, extracting and linking share.
//!
//! A [`Remap`] says what stands for what, and remembers what has been worked out. A [`Remapper`] applies it, within
//! one module or from one into another. Within a module, whatever the map does not mention stays as it is. Between
//! modules everything is copied, apart from globals, which the caller makes and maps first.
//!
//! Local values are never mapped, and nothing here recurses.

mod clone;
mod code;
mod extract;
mod interned;
mod nodes;
mod replace;
mod signature;

use rustc_hash::FxHashMap;
pub use signature::{CallSite, NewParam, SignatureChange};

use crate::body::Body;
use crate::di;
use crate::handle::{AttrList, Global, Name, Node, Type};
use crate::intrinsic::Intrinsic;
use crate::metadata::NodeData;
use crate::module::Module;
use crate::value::Const;

/// What stands for what in a copy.
#[derive(Debug, Default)]
#[must_use = "copied nodes stay empty until `finish`"]
pub struct Remap {
    types: FxHashMap<Type, Type>,
    attrs: FxHashMap<AttrList, AttrList>,
    /// `None` for one that mentions a global which was left behind.
    constants: FxHashMap<Const, Option<Const>>,
    nodes: FxHashMap<Node, Node>,
    /// The nodes to copy within a module, and whether the copy is distinct even if the original is not.
    copied: FxHashMap<Node, bool>,
    /// The contents of copies whose handles had to be made first.
    unfinished: Vec<(Node, NodeData)>,
}

/// A [`Remap`] at work.
#[derive(Debug)]
pub struct Remapper<'a> {
    from: &'a Module,
    to: &'a Module,
    map: &'a mut Remap,
}

impl Remap {
    /// Makes `new` stand for the global `old`. It has the type that `old`'s users expect.
    pub fn map_global(&mut self, old: impl Into<Global>, new: impl Into<Const>) {
        self.map_constant(old.into().into(), new.into());
    }

    pub(crate) fn map_constant(&mut self, old: Const, new: Const) {
        self.constants.insert(old, Some(new));
    }

    /// Makes a type of the module that is mapped into stand for `old`.
    pub(crate) fn map_type(&mut self, old: Type, new: Type) {
        self.types.insert(old, new);
    }

    /// What stands for `node`, if it has been copied.
    pub(crate) fn copy_of(&self, node: Node) -> Option<Node> {
        self.nodes.get(&node).copied()
    }

    /// Has `node` copied, with its operands mapped, where it would otherwise be shared.
    pub fn copy_node(&mut self, node: Node) {
        self.copied.entry(node).or_insert(false);
    }

    /// Gives a copy of `body` alias scopes and assignment ids of its own. What they say holds within one run of the
    /// body, and not between the original and the copy.
    pub fn copy_identities(&mut self, module: &Module, body: &Body) {
        let mut scopes = Vec::new();
        for inst in body.insts() {
            for attachment in module.attachments(body[inst].attachments) {
                match attachment.kind {
                    Name::ALIAS_SCOPE | Name::NOALIAS => self.copy_scope_list(module, attachment.node, &mut scopes),
                    Name::DI_ASSIGN_ID => self.copy_node(attachment.node),
                    _ => {}
                }
            }
            for node in body.operands(inst).iter().filter_map(|operand| operand.as_node()) {
                if module.node(node).is(di::Kind::AssignId) {
                    self.copy_node(node);
                } else if module.called_intrinsic(body, inst) == Some(Intrinsic::NoAliasScopeDecl) {
                    self.copy_scope_list(module, node, &mut scopes);
                }
            }
        }
        // A scope or domain may be known by a string alone, so only being distinct sets its copy apart.
        while let Some(node) = scopes.pop() {
            if self.copied.insert(node, true) != Some(true) {
                scopes.extend(module.node(node).nodes());
            }
        }
    }

    fn copy_scope_list(&mut self, module: &Module, list: Node, scopes: &mut Vec<Node>) {
        if !self.copied.contains_key(&list) {
            self.copy_node(list);
            scopes.extend(module.node(list).nodes());
        }
    }

    /// Maps within one module.
    pub fn within<'a>(&'a mut self, module: &'a Module) -> Remapper<'a> {
        self.between(module, module)
    }

    /// Maps what belongs to `from` into `to`.
    pub fn between<'a>(&'a mut self, from: &'a Module, to: &'a Module) -> Remapper<'a> {
        Remapper { from, to, map: self }
    }

    /// Fills in the copied nodes, in the module that was mapped into.
    pub fn finish(mut self, module: &mut Module) {
        self.fill_nodes(module);
    }

    /// Does [`Remap::finish`] for the nodes that have been copied so far.
    pub(crate) fn fill_nodes(&mut self, module: &mut Module) {
        for (node, data) in self.unfinished.drain(..) {
            module.set_node(node, data);
        }
    }
}

impl Remapper<'_> {
    fn crosses_modules(&self) -> bool {
        !std::ptr::eq(self.from, self.to)
    }
}
