//! Metadata: references, tuples, attachments and definitions.

use sinter_ir::{Attachment, Attachments, Metadata, Name, Node, NodeData, NodeOperands, Type, di};
use smallvec::SmallVec;

use crate::cursor::{Ident, unescape};
use crate::error::Parsed;
use crate::parser::{KindMention, Parser};
use crate::unit::Forward;
use crate::window;

impl Parser<'_, '_> {
    /// An operand of a node, which may be `null`.
    #[inline]
    pub(crate) fn metadata_operand(&mut self) -> Parsed<Option<Metadata>> {
        if let Some(node) = self.short_reference() {
            return node.map(|node| Some(node.into()));
        }
        if self.eat_word("null") { Ok(None) } else { self.metadata().map(Some) }
    }

    #[inline]
    pub(crate) fn metadata(&mut self) -> Parsed<Metadata> {
        if let Some(node) = self.short_reference() {
            return node.map(Metadata::from);
        }
        if self.peek() != b'!' {
            let (start, ty) = (self.cursor, self.ty()?);
            if ty == Type::METADATA {
                return Err(start.fault("inside metadata, the word `metadata` is left out"));
            }
            return self.constant(ty).map(Metadata::from);
        }
        let mut after = self.cursor;
        after.advance(1);
        if after.peek() == b'"' {
            self.cursor = after;
            return self.interned_string().map(Metadata::string);
        }
        self.any_node().map(Metadata::from)
    }

    /// `!7`, or a node written in place.
    #[inline]
    pub(crate) fn node(&mut self) -> Parsed<Node> {
        self.short_reference().unwrap_or_else(|| self.any_node())
    }

    /// `!7` as LLVM writes it, if that is next.
    #[inline(always)]
    fn short_reference(&mut self) -> Option<Parsed<Node>> {
        let (at, (number, len)) = (self.at, window::short_number(self.rest().strip_prefix(b"!")?)?);
        self.advance(1 + len);
        Some(self.numbered_node(number, at))
    }

    #[inline(never)]
    fn any_node(&mut self) -> Parsed<Node> {
        let mut after = self.cursor;
        if !(after.eat(b'!') && after.peek().is_ascii_digit()) {
            return self.inline_node();
        }
        let at = std::mem::replace(&mut self.cursor, after).at;
        let number = self.number()?;
        self.numbered_node(number, at)
    }

    #[inline(always)]
    fn numbered_node(&mut self, number: u32, at: usize) -> Parsed<Node> {
        match self.names().nodes.numbered(number) {
            Some(node) => Ok(node),
            None => self.forward_node(number, at),
        }
    }

    #[inline(never)]
    fn forward_node(&mut self, number: u32, at: usize) -> Parsed<Node> {
        let unit = self.unit_for_forward(at)?;
        let node = unit.module.reserve_node();
        unit.names.nodes.insert(Ident::Number(number), node);
        unit.undefined_nodes.insert(node);
        unit.forwards.push((Forward::Node(node), at));
        Ok(node)
    }

    fn inline_node(&mut self) -> Parsed<Node> {
        // An expression stands in every debug record, and few of them differ.
        let is_expression = self.rest().starts_with(b"!DIExpression(");
        let spelling = is_expression.then(|| self.peek_through(b')')).flatten();
        if let Some(spelling) = spelling
            && let Some(&node) = self.caches.expressions.get(spelling)
        {
            self.advance(spelling.len());
            return Ok(node);
        }
        let (start, data) = (self.cursor, self.nested(|p| p.node_contents(false))?);
        let node = self.module().intern_node(data);
        if let Some(spelling) = spelling.filter(|spelling| self.has_read_just(start, spelling.len())) {
            self.caches.expressions.insert(spelling.into(), node);
        }
        Ok(node)
    }

    fn node_contents(&mut self, distinct: bool) -> Parsed<NodeData> {
        let start = self.cursor;
        if let Some(name) = self.metadata_name() {
            let kinds = di::Kind::ALL.iter().map(|kind| kind.name());
            let kind = di::Kind::from_name(name)
                .ok_or_else(|| self.back_at(start.at + 1).expected_one_of("a kind of node", kinds))?;
            return self.debug_node(start, kind, distinct);
        }
        if !self.eat(b'!') {
            return Err(self.expected("a metadata node"));
        }
        Ok(NodeData { kind: None, distinct, operands: self.tuple_operands()? })
    }

    /// `{ operand, ... }`
    pub(crate) fn tuple_operands(&mut self) -> Parsed<NodeOperands> {
        self.expect(b'{')?;
        self.collect(b'}', Self::metadata_operand)
    }

    /// `!kind !node`, if that is next.
    #[inline]
    pub(crate) fn attachment(&mut self) -> Parsed<Option<Attachment>> {
        let at = self.at;
        // Every instruction may have this one.
        if self.rest().starts_with(b"!dbg !") {
            self.at += "!dbg ".len();
            return Ok(Some(Attachment { kind: Name::DBG, node: self.node()? }));
        }
        let kind = match self.metadata_name() {
            None => return Ok(None),
            Some(spelling) => match self.caches.metadata_kinds.get(spelling) {
                Some(&kind) => kind,
                None => {
                    let kind = self.module().name(unescape(spelling));
                    self.caches.metadata_kinds.insert(spelling.into(), kind);
                    self.findings.metadata_kinds.push(KindMention { kind, at: self.body_place.unwrap_or(at) });
                    kind
                }
            },
        };
        Ok(Some(Attachment { kind, node: self.node()? }))
    }

    pub(crate) fn attachment_list(&mut self, attachments: SmallVec<[Attachment; 2]>) -> Attachments {
        if attachments.is_empty() {
            return Attachments::NONE;
        }
        self.caches.attachments.get(&attachments).copied().unwrap_or_else(|| {
            let list = self.module().attachment_list(&attachments);
            *self.caches.attachments.entry(attachments).or_insert(list)
        })
    }

    /// `!7 = ...` or `!name = !{...}`
    pub(crate) fn metadata_definition(&mut self) -> Parsed<()> {
        if let Some(name) = self.metadata_name() {
            b"=!{".iter().try_for_each(|&byte| self.expect(byte))?;
            let nodes = self.collect(b'}', Self::node)?;
            self.unit().module.named_metadata_mut(unescape(name)).extend(nodes);
            return Ok(());
        }
        let start = self.cursor;
        self.advance(1);
        let number = self.number()?;
        self.expect(b'=')?;
        let distinct = self.eat_word("distinct");
        let mut data = self.node_contents(distinct)?;

        let unit = self.unit();
        let Some(node) = unit.names.nodes.numbered(number) else {
            unit.names.nodes.insert(Ident::Number(number), unit.module.intern_node(data));
            return Ok(());
        };
        if !unit.undefined_nodes.remove(node) {
            return Err(start.fault_about("is defined twice"));
        }
        // As in LLVM, a node that mentions itself has an identity.
        data.distinct |= data.operands.contains(&Some(node.into()));
        let first = unit.module.set_node(node, data);
        unit.equal_nodes.extend((first != node).then_some((node, first)));
        Ok(())
    }
}
