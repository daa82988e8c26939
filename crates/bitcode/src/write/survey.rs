//! Numbering what all functions share, in an order that depends on nothing but the module's contents.

use sinter_ir::{
    Attachments, Attr, AttrList, AttrSet, Body, Const, ConstKind, DebugOp, GlobalData, Handle, HandleSet, Inst, Module,
    Name, Node, Op, SideTable, SyncScope, Type, TypeKind, Value, ValueKind,
};

use super::parts::stored_parts;
use crate::error::WriteError;
use crate::schema::symbols::CODE_MODELS;

/// Gives handles numbers from 0, as they come.
pub(super) struct Numbering<H> {
    items: Vec<H>,
    /// One more than the number.
    counts: SideTable<H, u32>,
}

impl<H: Handle> Default for Numbering<H> {
    fn default() -> Self {
        Self { items: Vec::new(), counts: SideTable::default() }
    }
}

impl<H: Handle> Numbering<H> {
    #[inline]
    pub(super) fn contains(&self, item: H) -> bool {
        self.counts[item] != 0
    }

    /// Returns whether `item` is new.
    #[inline]
    pub(super) fn add(&mut self, item: H) -> bool {
        let is_new = !self.contains(item);
        if is_new {
            self.items.push(item);
            self.counts[item] = self.items.len() as u32;
        }
        is_new
    }

    #[inline]
    pub(super) fn id(&self, item: H) -> u64 {
        debug_assert!(self.contains(item), "the survey meets everything that is written");
        u64::from(self.counts[item]).wrapping_sub(1)
    }

    pub(super) fn items(&self) -> &[H] {
        &self.items
    }
}

#[derive(Default)]
pub(super) struct Survey {
    /// Each after its parts, except that a named struct may be mentioned by its own.
    pub(super) types: Numbering<Type>,
    /// The empty list is the first.
    pub(super) attr_lists: Numbering<AttrList>,
    pub(super) metadata_kinds: Numbering<Name>,
    pub(super) bundle_tags: Numbering<Name>,
    /// The whole system has the empty name.
    pub(super) sync_scopes: Numbering<Name>,
    /// The nodes that do not belong to one function alone.
    pub(super) shared_nodes: Vec<Node>,
}

impl Survey {
    pub(super) fn of(module: &Module) -> Result<Self, WriteError> {
        let mut walk = Walk {
            module,
            survey: Self::default(),
            entered_structs: HandleSet::default(),
            constants: HandleSet::default(),
            attachments: SideTable::default(),
            owners: SideTable::filled(module.node_bound(), Owner::NOBODY),
            owner: Owner::MODULE,
            pending: Vec::new(),
            error: None,
        };
        walk.module();
        walk.error.map_or(Ok(walk.survey), Err)
    }
}

/// Who mentions a node: nobody yet, the module or several functions, or the one function of this number.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct Owner(u32);

impl Owner {
    const NOBODY: Self = Self(0);
    const MODULE: Self = Self(1);
}

struct Walk<'a> {
    module: &'a Module,
    survey: Survey,
    entered_structs: HandleSet<Type>,
    constants: HandleSet<Const>,
    /// Who last met each list.
    attachments: SideTable<Attachments, Owner>,
    owners: SideTable<Node, Owner>,
    /// Whoever is being walked.
    owner: Owner,
    pending: Vec<(Node, Owner)>,
    error: Option<WriteError>,
}

/// The list under which bitcode holds the attributes of a global.
pub(super) fn attrs_of(module: &Module, data: &GlobalData) -> AttrList {
    match (data.as_function(), data.as_variable()) {
        (Some(function), _) => function.attrs,
        (_, Some(variable)) if variable.attrs != AttrSet::EMPTY => {
            module.attr_list(variable.attrs, AttrSet::EMPTY, &[])
        }
        _ => AttrList::EMPTY,
    }
}

impl Walk<'_> {
    fn module(&mut self) {
        let module = self.module;
        self.survey.attr_lists.add(AttrList::EMPTY);
        // LLVM takes the first two for granted.
        self.survey.sync_scopes.add(module.name("singlethread"));
        self.survey.sync_scopes.add(Name::EMPTY);
        // The bounds and sizes of debug types are constants of this type.
        self.ty(Type::I64);
        for global in module.globals() {
            let data = &module[global];
            self.ty(data.value_type());
            self.ty(module.const_type(global.into()));
            self.attrs(attrs_of(module, data));
            data.kind.operands().for_each(|operand| self.constant(operand));
            let model = data.as_variable().and_then(|variable| variable.code_model).map(|model| module.text(model));
            if let Some(name) = model.filter(|name| !CODE_MODELS.contains(&&**name)) {
                self.error.get_or_insert(WriteError::CodeModel { name: name.into() });
            }
            if module.as_func(global).is_none_or(|func| module.body(func).is_none()) {
                self.attached(data.attachments);
            }
        }
        module.all_named_metadata().flat_map(|(_, nodes)| nodes).for_each(|&node| self.node(node));
        for (func, body) in module.bodies() {
            self.owner.0 += 1;
            self.attached(module[func].attachments);
            for block in body.blocks() {
                body.block_insts(block).for_each(|inst| self.inst(body, inst));
            }
        }
    }

    #[inline(always)]
    fn inst(&mut self, body: &Body, inst: Inst) {
        let data = &body[inst];
        self.ty(data.ty);
        match data.op {
            Op::Gep(ty) | Op::Alloca { ty, .. } => self.ty(ty),
            Op::Load(access) | Op::Store(access) | Op::CmpXchg(access, _) | Op::AtomicRmw(_, access) => {
                self.scope(access.scope)
            }
            Op::Fence(_, scope) => self.scope(scope),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.ty(call.ty);
                self.attrs(call.attrs);
                for bundle in call.bundles.map_or(&[][..], |bundles| self.module.bundles(bundles)) {
                    self.survey.bundle_tags.add(bundle.tag);
                }
            }
            Op::Debug(DebugOp { call: Some((attrs, _)), .. }) => self.attrs(attrs),
            _ => {}
        }
        for &operand in body.operands(inst) {
            if !operand.is_local() {
                self.operand(operand);
            }
        }
        match data.loc {
            Some(loc) if matches!(data.op, Op::Debug(DebugOp { call: None, .. })) => self.node(loc),
            // The location of an instruction is a record of its fields, and no node.
            Some(loc) => self.module.node(loc).nodes().for_each(|node| self.node(node)),
            None => {}
        }
        if data.attachments != Attachments::NONE {
            self.attached(data.attachments);
        }
    }

    #[inline]
    fn operand(&mut self, operand: Value) {
        match operand.kind() {
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Node(node) => self.node(node),
            _ => {}
        }
    }

    #[inline]
    fn scope(&mut self, scope: SyncScope) {
        scope.into_iter().for_each(|name| _ = self.survey.sync_scopes.add(name));
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) {
        if !self.survey.types.contains(ty) {
            self.new_type(ty);
        }
    }

    #[inline(never)]
    fn new_type(&mut self, root: Type) {
        let mut stack = smallvec::SmallVec::<[(Type, bool); 8]>::from_slice(&[(root, false)]);
        while let Some((ty, has_its_parts)) = stack.pop() {
            match self.module.ty(ty) {
                _ if has_its_parts || self.survey.types.contains(ty) => _ = self.survey.types.add(ty),
                TypeKind::Named(_) if !self.entered_structs.insert(ty) => {}
                kind => stack.extend([(ty, true)].into_iter().chain(kind.parts().rev().map(|part| (part, false)))),
            }
        }
    }

    #[inline]
    fn attrs(&mut self, list: AttrList) {
        if self.survey.attr_lists.add(list) {
            let sets = self.module.attr_sets(list);
            for &set in [sets.function(), sets.result()].iter().chain(sets.params()) {
                self.module.attrs(set).iter().for_each(|attr| self.attr(attr));
            }
        }
    }

    fn attr(&mut self, attr: Attr) {
        match attr {
            Attr::Type(_, ty) => self.ty(ty),
            Attr::String(key, value) if [key, value].iter().any(|&text| self.module.bytes(text).contains(&0)) => {
                self.error.get_or_insert(WriteError::Attribute { key: self.module.text(key).into() });
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn constant(&mut self, constant: Const) {
        if !self.constants.contains(constant) {
            self.new_constant(constant);
        }
    }

    #[inline(never)]
    fn new_constant(&mut self, root: Const) {
        let mut stack = vec![root];
        while let Some(constant) = stack.pop() {
            if self.constants.insert(constant) {
                let data = self.module.constant(constant);
                self.ty(data.ty);
                if let ConstKind::Expr(expr) = &data.kind {
                    match expr.op {
                        Op::Gep(source) => self.ty(source),
                        Op::ExtractValue(_) | Op::InsertValue(_) => {
                            self.error.get_or_insert(WriteError::Constant { operation: expr.op.keyword() });
                        }
                        _ => {}
                    }
                }
                stack.extend_from_slice(&stored_parts(self.module, data));
            }
        }
    }

    #[inline]
    fn attached(&mut self, list: Attachments) {
        if std::mem::replace(&mut self.attachments[list], self.owner) != self.owner {
            for attachment in self.module.attachments(list) {
                self.survey.metadata_kinds.add(attachment.kind);
                self.node(attachment.node);
            }
        }
    }

    #[inline(always)]
    fn node(&mut self, node: Node) {
        if self.owners[node] != self.owner && self.owners[node] != Owner::MODULE {
            self.claim(node);
        }
    }

    /// A node that has another owner becomes the module's, with all that it leads to. So each is walked at most twice.
    #[inline(never)]
    fn claim(&mut self, root: Node) {
        self.pending.push((root, self.owner));
        while let Some((node, claimant)) = self.pending.pop() {
            let owner = match self.owners[node] {
                Owner::MODULE => continue,
                Owner::NOBODY => claimant,
                earlier if earlier == claimant => continue,
                _ => Owner::MODULE,
            };
            self.owners[node] = owner;
            self.survey.shared_nodes.extend((owner == Owner::MODULE).then_some(node));
            for operand in self.module.node(node).operands.iter().flatten() {
                match (operand.as_node(), operand.as_const()) {
                    (Some(next), _) if self.owners[next] != owner => self.pending.push((next, owner)),
                    (_, Some(constant)) => self.constant(constant),
                    _ => {}
                }
            }
        }
    }
}
