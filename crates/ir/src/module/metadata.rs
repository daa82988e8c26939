//! Making and reading metadata: nodes, attachments, named lists and source locations.

use smallvec::{SmallVec, smallvec};

use super::Module;
use crate::di;
use crate::handle::{Attachments, Global, Handle, Name, Node, Type};
use crate::int::Int;
use crate::metadata::{Attachment, FlagBehavior, Location, NodeData, NodeKind, NodeOperands};
use crate::value::{Metadata, MetadataKind};

const fn location_field(name: &str) -> usize {
    di::Kind::Location.field_index(name).expect("`DILocation` has this field")
}

const LINE: usize = location_field("line");
const COLUMN: usize = location_field("column");
const SCOPE: usize = location_field("scope");
const INLINED_AT: usize = location_field("inlinedAt");

impl Module {
    /// The contents of `node`.
    #[inline]
    pub fn node(&self, node: Node) -> &NodeData {
        self.nodes.get(node.index())
    }

    /// One more than the index of any node so far.
    pub fn node_bound(&self) -> usize {
        self.nodes.len()
    }

    /// Interns a node, or adds it if it is distinct.
    pub fn intern_node(&self, data: NodeData) -> Node {
        Node::from_index(if data.distinct {
            self.nodes.push_unindexed(|_| data)
        } else {
            self.nodes.intern(data, NodeData::eq, |data| data)
        })
    }

    /// `!{operands}`
    pub fn tuple<M: Into<Metadata>>(&self, operands: impl IntoIterator<Item = M>) -> Node {
        let operands = operands.into_iter().map(|operand| Some(operand.into())).collect();
        self.intern_node(NodeData { kind: None, distinct: false, operands })
    }

    /// Adds a distinct node whose operands may mention the node itself, as those of loops and alias scopes do.
    pub fn distinct_node(&self, kind: NodeKind, operands: impl FnOnce(Node) -> NodeOperands) -> Node {
        let make = |index| NodeData { kind, distinct: true, operands: operands(Node::from_index(index)) };
        Node::from_index(self.nodes.push_unindexed(make))
    }

    /// Makes a handle for a node whose contents [`Module::set_node`] will give, so that nodes can form cycles.
    pub fn reserve_node(&self) -> Node {
        self.distinct_node(None, |_| NodeOperands::new())
    }

    /// Changes `node` in place, for everything that mentions it. Returns the node that interning these contents
    /// now gives: `node` itself, unless an equal one was there first.
    pub fn set_node(&mut self, node: Node, data: NodeData) -> Node {
        self.sound_nodes = None;
        if !self.node(node).distinct {
            self.nodes.unindex(node.index());
        }
        let distinct = data.distinct;
        *self.nodes.get_mut(node.index()) = data;
        if distinct { node } else { Node::from_index(self.nodes.index(node.index())) }
    }

    /// `!"text"`
    pub fn md_string(&self, text: impl AsRef<[u8]>) -> Metadata {
        Metadata::string(self.name(text))
    }

    /// A typed integer as metadata, such as `i32 1`.
    pub fn md_int(&self, ty: Type, value: i64) -> Metadata {
        self.const_int(ty, value).into()
    }

    /// A bare number, for a field of a debug-info node.
    #[inline]
    pub fn md_number(&self, number: i128) -> Metadata {
        Metadata::small_number(number)
            .unwrap_or_else(|| Metadata::wide_number(self.const_wide(Int::from_i128(128, number))))
    }

    /// A bare number of any size, read as signed.
    pub fn md_wide_number(&self, number: Int) -> Metadata {
        match number.to_i128() {
            Some(narrow) => self.md_number(narrow),
            None => Metadata::wide_number(self.const_wide(number)),
        }
    }

    /// The bare number that `operand` is, if it fits.
    #[inline]
    pub fn md_as_number(&self, operand: Metadata) -> Option<i128> {
        match operand.kind() {
            MetadataKind::Number(number) => Some(number.into()),
            MetadataKind::WideNumber(number) => self.as_int(number)?.to_i128(),
            _ => None,
        }
    }

    /// The typed integer that `operand` is, of any width, zero-extended.
    pub fn md_as_u64(&self, operand: Metadata) -> Option<u64> {
        self.as_u64(operand.as_const()?)
    }

    /// The behaviour that the first operand of a module flag states.
    pub(crate) fn md_as_behavior(&self, operand: Metadata) -> Option<FlagBehavior> {
        use FlagBehavior::{Append, AppendUnique, Error, Max, Min, Override, Require, Warning};
        let number = self.md_as_u64(operand)?;
        [Error, Warning, Require, Override, Append, AppendUnique, Max, Min].into_iter().find(|&is| is as u64 == number)
    }

    /// The string that `operand` is.
    pub fn md_as_bytes(&self, operand: Metadata) -> Option<&[u8]> {
        Some(self.bytes(operand.as_string()?))
    }

    /// The names of the hints in the `!llvm.loop` node `id`, such as `llvm.loop.unroll.disable`.
    pub fn loop_hints(&self, id: Node) -> impl Iterator<Item = &[u8]> {
        self.node(id).nodes().filter_map(|hint| self.md_as_bytes(self.node(hint).operand(0)?))
    }

    /// The contents of a `DILocation`.
    pub fn location(&self, node: Node) -> Option<Location> {
        let data = Some(self.node(node)).filter(|data| data.is(di::Kind::Location))?;
        let number = |field| data.operand(field).and_then(|number| self.md_as_number(number)).unwrap_or(0) as u32;
        let scope = data.operand(SCOPE)?.as_node()?;
        let inlined_at = data.operand(INLINED_AT).and_then(Metadata::as_node);
        Some(Location { line: number(LINE), column: number(COLUMN), scope, inlined_at })
    }

    /// A debug-info node with these fields. Zero and the empty string count as defaults, which are stored as absent.
    /// Compile units and subprograms are distinct.
    #[doc(hidden)]
    pub fn debug_node(&self, kind: di::Kind, fields: &[(&str, Metadata)]) -> Node {
        let is_default = |value| self.md_as_number(value) == Some(0) || self.md_as_bytes(value) == Some(b"");
        let mut operands = smallvec![None; kind.fields().len()];
        for &(name, value) in fields.iter().filter(|field| !is_default(field.1)) {
            operands[kind.field_index(name).expect("the kind has this field")] = Some(value);
        }
        let distinct = matches!(kind, di::Kind::CompileUnit | di::Kind::Subprogram);
        self.intern_node(NodeData { kind: Some(kind), distinct, operands })
    }

    /// Makes a `DILocation`. The call site of an inlined call is distinct, to tell two calls on one line apart.
    pub fn location_node(&self, location: Location, distinct: bool) -> Node {
        let number = |number: u32| (number != 0).then(|| self.md_number(number.into()));
        let mut operands = smallvec![None; di::Kind::Location.fields().len()];
        operands[LINE] = number(location.line);
        operands[COLUMN] = number(location.column);
        operands[SCOPE] = Some(location.scope.into());
        operands[INLINED_AT] = location.inlined_at.map(Metadata::from);
        self.intern_node(NodeData { kind: Some(di::Kind::Location), distinct, operands })
    }

    /// What is in `list`, in the order in which it was attached.
    #[inline]
    pub fn attachments(&self, list: Attachments) -> &[Attachment] {
        self.attachments.get(list.index())
    }

    /// Interns a list of attachments.
    pub fn attachment_list(&self, attachments: &[Attachment]) -> Attachments {
        Attachments::from_index(self.attachments.intern_slice(attachments))
    }

    /// The first node of this kind in `list`.
    #[inline]
    pub fn attached(&self, list: Attachments, kind: Name) -> Option<Node> {
        self.attachments(list).iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// As [`Module::attached`], for a kind that is given as text.
    pub fn find_attached(&self, list: Attachments, kind: impl AsRef<[u8]>) -> Option<Node> {
        self.attached(list, self.find_name(kind)?)
    }

    /// `list` with `node` as its only attachment of this kind, or with none.
    pub fn with_attachment(&self, list: Attachments, kind: Name, node: Option<Node>) -> Attachments {
        let others = self.attachments(list).iter().copied().filter(|attachment| attachment.kind != kind);
        let all: SmallVec<[_; 8]> = others.chain(node.map(|node| Attachment { kind, node })).collect();
        self.attachment_list(&all)
    }

    /// Makes `node` the only attachment of this kind on `global`, or leaves it none.
    pub fn attach(&mut self, global: impl Into<Global>, kind: impl AsRef<[u8]>, node: Option<Node>) {
        let (global, kind) = (global.into(), self.name(kind));
        self.mention_metadata_kind(kind);
        self[global].attachments = self.with_attachment(self[global].attachments, kind, node);
    }

    /// The attachments of `list` whose kind `keep` accepts.
    pub fn retain_attachments(&self, list: Attachments, mut keep: impl FnMut(Name) -> bool) -> Attachments {
        let all = self.attachments(list);
        let kept: SmallVec<[_; 8]> = all.iter().copied().filter(|attachment| keep(attachment.kind)).collect();
        if kept.len() == all.len() { list } else { self.attachment_list(&kept) }
    }

    /// Records a mention of a metadata kind. Kinds print in the order of their first mention, after LLVM's own;
    /// those never recorded come last, as they were attached.
    #[doc(hidden)]
    pub fn mention_metadata_kind(&mut self, kind: Name) {
        self.metadata_kinds.insert(kind);
    }

    /// A key that sorts kinds of metadata into the order in which they are printed.
    #[doc(hidden)]
    pub fn metadata_kind_rank(&self, kind: Name) -> usize {
        // Newer text than the dialect admits to may use newer kinds; only typed pointers prove that it is old.
        let version = if self.dialect.typed_pointers { self.dialect.version } else { u8::MAX };
        let mentioned = || Some(Name::EMPTY.index() + self.metadata_kinds.get_index_of(&kind)?);
        kind.builtin_kind_rank(version).or_else(mentioned).unwrap_or(usize::MAX)
    }

    /// Every `!name = !{...}`, in order.
    pub fn all_named_metadata(&self) -> impl Iterator<Item = (Name, &[Node])> {
        self.named_metadata.iter().map(|(&name, nodes)| (name, &nodes[..]))
    }

    /// The globals that an entry of named metadata is about.
    pub(crate) fn subjects(&self, entry: Node) -> impl Iterator<Item = Global> {
        let constants = self.node(entry).operands.iter().flatten().filter_map(|operand| operand.as_const());
        constants.filter_map(|constant| self.strip_const_casts(constant).as_global())
    }

    /// The nodes of `!name`, if the module has it.
    pub fn named_metadata(&self, name: impl AsRef<[u8]>) -> Option<&[Node]> {
        Some(self.named_metadata.get(&self.find_name(name)?)?)
    }

    /// The nodes of `!name`, which is added if need be.
    pub fn named_metadata_mut(&mut self, name: impl AsRef<[u8]>) -> &mut Vec<Node> {
        let name = self.name(name);
        self.named_metadata.entry(name).or_default()
    }

    /// Removes `!name`, and returns what it held.
    pub fn remove_named_metadata(&mut self, name: impl AsRef<[u8]>) -> Option<Vec<Node>> {
        let name = self.find_name(name)?;
        self.named_metadata.shift_remove(&name)
    }
}
