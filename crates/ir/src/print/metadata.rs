//! Metadata: references, attachments, tuples and debug-info nodes.

use std::sync::LazyLock;

use super::numbering::{is_inline, ranked};
use super::printer::Printer;
use super::text::{Snippet, Snippets, Text};
use crate::di::{self, Field, FieldType, Kind, Vocabulary, dw};
use crate::dialect::Feature;
use crate::handle::{Attachments, Node};
use crate::metadata::NodeData;
use crate::module::Module;
use crate::value::{Metadata, MetadataKind};

/// What printing needs of the fields of one kind.
#[derive(Default)]
struct Layout {
    texts: Snippets,
    /// `, name: ` and `name: `.
    labels: Vec<[Snippet; 2]>,
    /// One bit for each field that may be printed though it has its default.
    defaults: u64,
}

static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| Kind::ALL.iter().map(|&kind| Layout::of(kind)).collect());

impl Layout {
    fn of(kind: Kind) -> Self {
        let mut layout = Self::default();
        for (index, field) in kind.fields().iter().enumerate() {
            let label =
                |comma| layout.texts.add(|text| [comma, field.name, ": "].iter().for_each(|part| text.put(part)));
            layout.labels.push([", ", ""].map(label));
            layout.defaults |= u64::from(field.always_printed || default_condition(kind, field).is_some()) << index;
        }
        layout.texts.pad();
        layout
    }
}

/// The fields that LLVM prints at their default only because of what another field holds.
fn default_condition(kind: Kind, field: &Field) -> Option<fn(&Module, &NodeData) -> bool> {
    fn number(module: &Module, operand: Option<Metadata>) -> u64 {
        operand.and_then(|operand| module.md_as_number(operand)).unwrap_or(0) as u64
    }
    Some(match (kind, field.ty) {
        (Kind::Subprogram, _) if field.name == "virtualIndex" => |module, data| {
            let flags = data.operand(const { Kind::Subprogram.field_index("spFlags").expect("it has flags") });
            number(module, flags) & (dw::DISPFlagVirtual | dw::DISPFlagPureVirtual) != 0
        },
        (Kind::DerivedType, FieldType::Bool) => |_, data| {
            data.operand(const { Kind::DerivedType.field_index("ptrAuthKey").expect("it has a key") }).is_some()
        },
        (Kind::FixedPointType, FieldType::WideInt) => {
            |module, data| Vocabulary::FixedPointKind.name(number(module, data.field("kind"))) == Some("Rational")
        }
        _ => return None,
    })
}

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
        let layout = &LAYOUTS[kind as usize];
        let given = data.operands.iter().take(layout.labels.len()).rev();
        let mut left = given.fold(0u64, |bits, operand| bits << 1 | u64::from(operand.is_some())) | layout.defaults;
        let mut first = true;
        while left != 0 {
            let index = left.trailing_zeros() as usize;
            left &= left - 1;
            let (field, Some(&operand)) = (&kind.fields()[index], data.operands.get(index)) else { break };
            let prints_default = || default_condition(kind, field).is_some_and(|holds| holds(self.module, data));
            if !self.has(Feature::SubprogramFlags) && field.ty == FieldType::Flags(Vocabulary::SubprogramFlags) {
                self.old_subprogram_fields(operand);
            } else if operand.is_some() || field.always_printed || prints_default() {
                layout.texts.copy(layout.labels[index][usize::from(std::mem::take(&mut first))], &mut self.out);
                self.field_value(field, operand);
            }
        }
        if let Some(rest @ [_, ..]) = data.operands.get(kind.fields().len()..) {
            self.put(", operands: ");
            self.operand_list(rest);
        }
    }

    /// What LLVM 7 has in place of `spFlags`. The scope is always printed, so these never come first.
    #[cold]
    fn old_subprogram_fields(&mut self, flags: Option<Metadata>) {
        let flags = flags.and_then(|flags| self.module.md_as_number(flags)).unwrap_or(0) as u64;
        for (field, bits) in di::OLD_SUBPROGRAM_FIELDS {
            if field.ty == FieldType::Bool || flags & bits != 0 {
                self.put(&format!(", {}: ", field.name));
                self.field_value(&field, Some(self.module.md_number((flags & bits).into())));
            }
        }
    }

    #[inline]
    fn field_value(&mut self, field: &Field, operand: Option<Metadata>) {
        if let Some(node) = operand.and_then(Metadata::as_node).filter(|_| field.ty == FieldType::Node) {
            return self.node_ref(node);
        }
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
                let is_old = !self.has(Feature::SubprogramFlags);
                self.separated(" | ", names, |p, name| {
                    p.put(if is_old && name == "DIFlagEnumClass" { di::OLD_ENUM_CLASS_FLAG } else { name })
                });
                if rest != 0 || bits == 0 {
                    self.numbered(if rest == bits { "" } else { " | " }, rest, "");
                }
            }
            (_, Some(MetadataKind::Number(number))) => self.out.number(number.into()),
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
