//! The numbers that LLVM gives to metadata nodes, attribute groups and unnamed globals, and the order of things.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::struct_order::StructOrder;
use super::survey::first_mentions;
use crate::body::Body;
use crate::constant::ConstKind;
use crate::di;
use crate::global::GlobalKind;
use crate::handle::{Attachments, AttrList, AttrSet, Func, Global, HandleSet, Inst, Name, Node, SideTable, Type};
use crate::metadata::Attachment;
use crate::module::Module;
use crate::op::Op;
use crate::types::TypeKind;
use crate::value::{Const, Metadata};

#[derive(Default)]
pub(super) struct Numbering {
    pub(super) variables: Vec<Global>,
    pub(super) aliases: Vec<Global>,
    pub(super) ifuncs: Vec<Global>,
    pub(super) functions: Vec<Func>,
    pub(super) comdats: IndexSet<Name, FxBuildHasher>,
    pub(super) unnamed_globals: FxHashMap<Global, u64>,
    pub(super) unnamed_structs: IndexSet<Type, FxBuildHasher>,
    pub(super) named_structs: Vec<Type>,
    pub(super) attr_groups: IndexSet<AttrSet, FxBuildHasher>,
    pub(super) nodes: Vec<Node>,
    node_numbers: SideTable<Node, Option<std::num::NonZeroU32>>,
}

/// The attachments in the order in which they are printed.
pub(super) fn ranked(module: &Module, list: Attachments) -> SmallVec<[Attachment; 8]> {
    let mut attachments = SmallVec::<[Attachment; 8]>::from_slice(module.attachments(list));
    attachments.sort_by_key(|attachment| module.metadata_kind_rank(attachment.kind));
    attachments
}

/// Whether nodes of this kind are printed where they are used, without a number.
pub(super) fn is_inline(kind: Option<di::Kind>) -> bool {
    matches!(kind, Some(di::Kind::Expression | di::Kind::ArgList))
}

impl Numbering {
    pub(super) fn new(module: &Module) -> Self {
        let mut walk = Walk {
            module,
            numbering: Self { node_numbers: SideTable::filled(module.node_bound(), None), ..Self::default() },
            stack: Vec::new(),
            seen_attachments: HandleSet::default(),
            seen_attrs: HandleSet::default(),
            nodes_have_types: false,
        };
        walk.sort_globals();
        let mentions = first_mentions(module, &walk.numbering.functions);
        walk.number_module(&mentions);
        let mut numbering = walk.numbering;
        if module.has_named_types() {
            let variables = numbering.variables.iter().chain(&numbering.aliases).chain(&numbering.ifuncs).copied();
            let nodes = walk.nodes_have_types.then_some(&numbering.nodes[..]);
            for ty in StructOrder::find(module, variables, &numbering.functions, &mentions, nodes) {
                match module.ty(ty) {
                    TypeKind::Named(named) if named.name().is_some() => numbering.named_structs.push(ty),
                    _ => drop(numbering.unnamed_structs.insert(ty)),
                }
            }
        }
        numbering
    }

    #[inline]
    pub(super) fn node_number(&self, node: Node) -> Option<u64> {
        self.node_numbers[node].map(|count| u64::from(count.get()) - 1)
    }
}

struct Walk<'a> {
    module: &'a Module,
    numbering: Numbering,
    stack: Vec<Node>,
    seen_attachments: HandleSet<Attachments>,
    seen_attrs: HandleSet<AttrList>,
    /// Whether a node may hold a constant that leads to a named struct.
    nodes_have_types: bool,
}

impl Walk<'_> {
    fn sort_globals(&mut self) {
        let (module, numbering) = (self.module, &mut self.numbering);
        for global in module.globals() {
            match module[global].kind {
                GlobalKind::Variable(_) => numbering.variables.push(global),
                GlobalKind::Alias(_) => numbering.aliases.push(global),
                GlobalKind::IFunc(_) => numbering.ifuncs.push(global),
                GlobalKind::Function(_) => numbering.functions.extend(module.as_func(global)),
            }
        }
        let functions = numbering.functions.iter().map(|&func| Global::from(func));
        let variables = numbering.variables.iter().copied();
        let objects = functions.clone().chain(variables.clone());
        numbering.comdats = objects.filter_map(|global| module[global].symbol.comdat).collect();
        let all = variables.chain(numbering.aliases.iter().chain(&numbering.ifuncs).copied()).chain(functions);
        numbering.unnamed_globals = all.filter(|&global| module[global].name().is_none()).zip(0..).collect();
    }

    fn number_module(&mut self, mentions: &[Vec<Inst>]) {
        let module = self.module;
        for global in [&self.numbering.variables[..], &self.numbering.ifuncs[..]].concat() {
            self.attachments(module[global].attachments);
            self.attr_group(module[global].as_variable().map_or(AttrSet::EMPTY, |variable| variable.attrs));
        }
        for &node in module.all_named_metadata().flat_map(|(_, nodes)| nodes) {
            self.node(node);
        }
        let functions = self.numbering.functions.clone();
        for &func in &functions {
            self.attr_list(module.function(func).attrs);
        }
        for (func, insts) in functions.into_iter().zip(mentions) {
            self.attachments(module[func].attachments);
            if let Some(body) = module.body(func) {
                insts.iter().for_each(|&inst| self.inst(body, inst));
            }
        }
    }

    #[inline]
    fn inst(&mut self, body: &Body, inst: Inst) {
        let (data, operands) = (&body[inst], body.operands(inst));
        if let Op::Debug(debug) = data.op {
            // The locations are printed first.
            let locations = operands.get(debug.locations(operands.len())).unwrap_or_default();
            locations.iter().chain(operands).filter_map(|operand| operand.as_node()).for_each(|node| self.node(node));
            self.attr_list(debug.call.map_or(AttrList::EMPTY, |call| call.0));
        } else if let Some(call) = data.op.as_call() {
            operands.iter().filter_map(|operand| operand.as_node()).for_each(|node| self.node(node));
            self.attr_list(call.attrs);
        }
        if let Some(loc) = data.loc {
            self.node(loc);
        }
        self.attachments(data.attachments);
    }

    #[inline]
    fn attr_list(&mut self, list: AttrList) {
        if self.seen_attrs.insert(list) {
            self.attr_group(self.module.attr_sets(list).function());
        }
    }

    fn attr_group(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            self.numbering.attr_groups.insert(set);
        }
    }

    #[inline]
    fn attachments(&mut self, list: Attachments) {
        if list != Attachments::NONE && self.seen_attachments.insert(list) {
            ranked(self.module, list).into_iter().for_each(|attachment| self.node(attachment.node));
        }
    }

    /// Numbers `root` and then, depth first, what it mentions.
    fn node(&mut self, root: Node) {
        let (module, Numbering { nodes, node_numbers, .. }) = (self.module, &mut self.numbering);
        let mut next = Some(root);
        while let Some(node) = next.take().or_else(|| self.stack.pop()) {
            if node_numbers[node].is_some() {
                continue;
            }
            let data = module.node(node);
            if is_inline(data.kind) {
                self.nodes_have_types |= data.is(di::Kind::ArgList);
                continue;
            }
            nodes.push(node);
            node_numbers[node] = std::num::NonZeroU32::new(nodes.len() as u32);
            let mut meet = |operand: Metadata| match operand.as_node() {
                Some(node) if node_numbers[node].is_none() => self.stack.push(node),
                Some(_) => {}
                None => self.nodes_have_types |= operand.as_const().is_some_and(|constant| has_types(module, constant)),
            };
            match data.kind {
                None | Some(di::Kind::Generic) => {
                    data.operands.iter().rev().flatten().for_each(|&operand| meet(operand))
                }
                Some(kind) => {
                    kind.numbering_order().iter().rev().filter_map(|&field| data.operand(field.into())).for_each(meet);
                }
            }
        }
    }
}

fn has_types(module: &Module, constant: Const) -> bool {
    !matches!(module.constant(constant).kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Global(_))
}
