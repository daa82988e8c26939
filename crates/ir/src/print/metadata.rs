//! Metadata: references, attachments, tuples and debug-info nodes.

use super::numbering::{is_inline, ranked};
use super::printer::Printer;
use super::text::Text;
use crate::di::{self, Field, FieldType, Kind, Vocabulary, dw};
use crate::handle::{Attachments, Node};
use crate::metadata::NodeData;
use crate::value::{Metadata, MetadataKind};

impl Printer<'_> {
    #[inline]
    pub(super) fn node_ref(&mut self, node: Node) {
        match self.numbering.node_number(node) {
            Some(number) => self.numbered("!", number, ""),
            None if is_inline(self.module.node(node).kind) => self.node_contents(node),
            None => self.put("!<unused>"),
        }
    }

    pub(super) fn metadata(&mut self, operand: Option<Metadata>) {
        match operand.map(Metadata::kind) {
            None => self.put("null"),
            Some(MetadataKind::Node(node)) => self.node_ref(node),
            Some(MetadataKind::String(text)) => self.quoted("!", text),
            Some(MetadataKind::Number(number)) => self.out.number(number.into()),
            Some(MetadataKind::WideNumber(number)) => self.constant(number),
            Some(MetadataKind::Const(constant)) => match self.module.strip_const_casts(constant).as_global() {
                Some(global) if self.module.is_removed(global) => self.put("null"),
                _ => self.typed_constant(constant),
            },
        }
    }

    /// Each attachment after `separator`.
    pub(super) fn attachments(&mut self, list: Attachments, separator: &str) {
        for attachment in ranked(self.module, list) {
            self.put(separator);
            self.out.metadata_name(self.module.bytes(attachment.kind));
            self.put(" ");
            self.node_ref(attachment.node);
        }
    }

    pub(super) fn node_definition(&mut self, node: Node) {
        self.node_ref(node);
        self.put(if self.module.node(node).distinct { " = distinct " } else { " = " });
        self.node_contents(node);
        self.put("\n");
    }

    fn node_contents(&mut self, node: Node) {
        let data = self.module.node(node);
        self.put("!");
        let Some(kind) = data.kind else { return self.operand_list(&data.operands) };
        self.put(kind.name());
        self.put("(");
        match kind {
            Kind::Expression => self.expression(data),
            Kind::ArgList => self.list(data.operands.iter().copied(), Self::metadata),
            _ => self.fields(kind, data),
        }
        self.put(")");
    }

    fn operand_list(&mut self, operands: &[Option<Metadata>]) {
        self.put("{");
        self.list(operands.iter().copied(), Self::metadata);
        self.put("}");
    }

    fn fields(&mut self, kind: Kind, data: &NodeData) {
        let mut first = true;
        for (field, &operand) in kind.fields().iter().zip(&data.operands) {
            if operand.is_none() && !field.always_printed && !self.prints_default(kind, field, data) {
                continue;
            }
            if !std::mem::take(&mut first) {
                self.put(", ");
            }
            self.put(field.name);
            self.put(": ");
            self.field_value(field, operand);
        }
        if let Some(rest @ [_, ..]) = data.operands.get(kind.fields().len()..) {
            self.put(", operands: ");
            self.operand_list(rest);
        }
    }

    /// The fields that LLVM prints at their default only because of what another field holds.
    #[inline]
    fn prints_default(&self, kind: Kind, field: &Field, data: &NodeData) -> bool {
        let number = |name| data.field(name).and_then(|operand| self.module.md_as_number(operand)).unwrap_or(0) as u64;
        let is_rational = || Vocabulary::FixedPointKind.name(number("kind")) == Some("Rational");
        match (kind, field.ty) {
            (Kind::Subprogram, FieldType::Unsigned { .. }) => {
                field.name == "virtualIndex" && number("spFlags") & (dw::DISPFlagVirtual | dw::DISPFlagPureVirtual) != 0
            }
            (Kind::DerivedType, FieldType::Bool) => data.field("ptrAuthKey").is_some(),
            (Kind::FixedPointType, FieldType::WideInt) => is_rational(),
            _ => false,
        }
    }

    #[inline]
    fn field_value(&mut self, field: &Field, operand: Option<Metadata>) {
        let module = self.module;
        let number = || operand.map_or(Some(field.default.into()), |operand| module.md_as_number(operand));
        match (field.ty, operand.map(Metadata::kind)) {
            (FieldType::String, None) => self.put("\"\""),
            (FieldType::String, Some(MetadataKind::String(text))) => self.quoted("", text),
            (FieldType::Bool, _) => self.put(if number() == Some(0) { "false" } else { "true" }),
            (FieldType::Enum(words), _) => self.word_or_number(words, number().unwrap_or(0) as u64),
            (FieldType::Flags(words), _) => {
                let bits = number().unwrap_or(0) as u64;
                let (names, rest) = words.split_flags(bits);
                self.separated(" | ", names, Self::put);
                if rest != 0 || bits == 0 {
                    self.numbered(if rest == bits { "" } else { " | " }, rest, "");
                }
            }
            (FieldType::Node, _) | (_, Some(_)) => self.metadata(operand),
            (_, None) => self.out.signed(field.default.into()),
        }
    }

    fn word_or_number(&mut self, words: Vocabulary, number: u64) {
        match words.name(number) {
            Some(word) => self.put(word),
            None => self.out.number(number),
        }
    }

    fn expression(&mut self, data: &NodeData) {
        let module = self.module;
        let number =
            |operand: &Option<Metadata>| operand.and_then(|operand| module.md_as_number(operand)).unwrap_or(0) as u64;
        let (mut operation, mut arguments_left) = (0, 0);
        self.list(data.operands.iter().map(number), |p, number| {
            if arguments_left == 0 {
                (operation, arguments_left) = (number, di::operation_arity(number));
                return p.word_or_number(Vocabulary::Operation, number);
            }
            arguments_left -= 1;
            if operation == dw::DW_OP_LLVM_convert && arguments_left == 0 {
                p.word_or_number(Vocabulary::Encoding, number);
            } else {
                p.out.number(number);
            }
        });
    }
}
