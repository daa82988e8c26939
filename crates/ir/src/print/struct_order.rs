//! Which named structs a module uses, in the order in which LLVM meets and so prints them.

use crate::attr::Attr;
use crate::body::Body;
use crate::constant::ConstKind;
use crate::handle::{Attachments, AttrList, Func, Global, HandleSet, Inst, Node, Type};
use crate::module::Module;
use crate::op::Op;
use crate::types::TypeKind;
use crate::value::{Const, Metadata, MetadataKind};

pub(super) struct StructOrder<'a> {
    module: &'a Module,
    found: Vec<Type>,
    enters_nodes: bool,
    pending: Vec<Metadata>,
    seen_types: HandleSet<Type>,
    seen_constants: HandleSet<Const>,
    seen_nodes: HandleSet<Node>,
    seen_attrs: HandleSet<AttrList>,
}

impl<'a> StructOrder<'a> {
    /// `mentions` are the instructions of each function that matter. `nodes` is `None` if no node leads to a type.
    pub(super) fn find(
        module: &'a Module,
        others: impl Iterator<Item = Global>,
        functions: &[Func],
        mentions: &[Vec<Inst>],
        nodes: Option<&[Node]>,
    ) -> Vec<Type> {
        let mut order = Self {
            module,
            found: Vec::new(),
            enters_nodes: nodes.is_some(),
            pending: Vec::new(),
            seen_types: HandleSet::default(),
            seen_constants: HandleSet::default(),
            seen_nodes: HandleSet::default(),
            seen_attrs: HandleSet::default(),
        };
        others.for_each(|global| order.global(global));
        for (&func, insts) in functions.iter().zip(mentions) {
            order.global(func.into());
            module.body(func).into_iter().for_each(|body| order.body(body, insts));
        }
        // LLVM stops after named metadata, and so leaves out a type that only a global's attachment mentions.
        let named = module.all_named_metadata().flat_map(|(_, nodes)| nodes);
        named.chain(nodes.unwrap_or_default()).for_each(|&node| order.operand(node.into()));
        order.found
    }

    fn global(&mut self, global: Global) {
        let data = &self.module[global];
        self.ty(data.value_type());
        self.attrs(data.as_function().map_or(AttrList::EMPTY, |function| function.attrs));
        data.kind.operands().for_each(|operand| self.operand(operand.into()));
    }

    fn body(&mut self, body: &Body, insts: &[Inst]) {
        for &inst in insts {
            let data = &body[inst];
            self.ty(data.ty);
            for operand in body.operands(inst).iter().filter_map(|operand| operand.as_metadata()) {
                // A record's nodes are met late, with the rest of the debug info.
                if operand.as_node().is_none() || !matches!(data.op, Op::Debug(debug) if debug.call.is_none()) {
                    self.operand(operand);
                }
            }
            match data.op {
                Op::Gep(ty) | Op::Alloca { ty, .. } => self.ty(ty),
                Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                    self.attrs(call.attrs);
                    self.ty(call.ty);
                }
                _ => {}
            }
            if data.attachments != Attachments::NONE {
                self.module
                    .attachments(data.attachments)
                    .iter()
                    .for_each(|attached| self.operand(attached.node.into()));
            }
        }
    }

    fn attrs(&mut self, list: AttrList) {
        if !self.seen_attrs.insert(list) {
            return;
        }
        let sets = self.module.attr_sets(list);
        for &set in [sets.function(), sets.result()].iter().chain(sets.params()) {
            for attr in self.module.attrs(set).iter() {
                if let Attr::Type(_, ty) = attr {
                    self.ty(ty);
                }
            }
        }
    }

    #[inline]
    fn ty(&mut self, root: Type) {
        if !self.seen_types.insert(root) {
            return;
        }
        let mut stack = vec![root];
        while let Some(ty) = stack.pop() {
            let kind = self.module.ty(ty);
            if matches!(kind, TypeKind::Named(_)) {
                self.found.push(ty);
            }
            stack.extend(kind.parts().rev().filter(|&part| self.seen_types.insert(part)));
        }
    }

    #[inline]
    fn operand(&mut self, root: Metadata) {
        let mut next = Some(root);
        while let Some(operand) = next {
            match operand.kind() {
                MetadataKind::Node(node) if self.enters_nodes && self.seen_nodes.insert(node) => {
                    self.pending.extend(self.module.node(node).operands.iter().rev().flatten());
                }
                MetadataKind::Const(constant)
                    if constant.as_global().is_none() && self.seen_constants.insert(constant) =>
                {
                    let data = self.module.constant(constant);
                    self.ty(data.ty);
                    if let ConstKind::Expr(expr) = &data.kind
                        && let Op::Gep(source) = expr.op
                    {
                        self.ty(source);
                    }
                    self.pending.extend(data.kind.operands().iter().rev().map(|&operand| Metadata::from(operand)));
                }
                _ => {}
            }
            next = self.pending.pop();
        }
    }
}
