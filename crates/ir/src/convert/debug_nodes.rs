//! Debug-info nodes for an older LLVM. A field that it lacks is left out, and a kind or word becomes the nearest one.

use super::debug_insts::is_too_new;
use crate::di::{FieldType, Kind, Vocabulary, dw};
use crate::dialect::Feature;
use crate::handle::{Global, Handle, Name, Node};
use crate::metadata::NodeData;
use crate::module::Module;
use crate::value::Metadata;

pub(super) fn downgrade(module: &mut Module) {
    // Lists are filtered by what their items are now, so nothing changes until all nodes have been looked at.
    let mut changes = Vec::new();
    for node in (0..module.node_bound()).map(Node::from_index) {
        let data = module.node(node);
        if data.kind.is_some_and(|kind| !kind.fields().is_empty()) {
            let mut older = Older { module, data: data.clone() };
            older.rewrite();
            changes.extend((older.data != *data).then_some((node, older.data)));
        }
    }
    for global in module.globals().collect::<Vec<Global>>() {
        let attachments = module.attachments(module[global].attachments).iter().copied();
        let kept = attachments.filter(|attached| attached.kind != Name::DBG || can_be_listed(module, attached.node));
        module[global].attachments = module.attachment_list(&kept.collect::<Vec<_>>());
    }
    for (node, data) in changes {
        module.set_node(node, data);
    }
}

/// Whether the module's LLVM can describe this global variable or enumerator at all.
fn can_be_listed(module: &Module, node: Node) -> bool {
    let (data, dialect) = (module.node(node), module.dialect);
    match data.kind {
        Some(Kind::GlobalVariableExpression) => {
            let has_name = data.node_field("var").is_some_and(|variable| module.node(variable).field("name").is_some());
            (has_name || dialect.has(Feature::UnnamedDebugGlobals))
                && !data.node_field("expr").is_some_and(|expression| is_too_new(module, expression))
        }
        Some(Kind::Enumerator) => dialect.has(Feature::WideEnumerators) || fits_word(module, data),
        _ => true,
    }
}

fn fits_word(module: &Module, enumerator: &NodeData) -> bool {
    let value = enumerator.field("value").map_or(Some(0), |value| module.md_as_number(value));
    value.is_some_and(|value| match enumerator.field("isUnsigned") {
        Some(_) => u64::try_from(value).is_ok(),
        None => i64::try_from(value).is_ok(),
    })
}

struct Older<'a> {
    module: &'a Module,
    data: NodeData,
}

impl Older<'_> {
    fn kind(&self) -> Kind {
        self.data.kind.expect("tuples are left alone")
    }

    fn lacks(&self, feature: Feature) -> bool {
        !self.module.dialect.has(feature)
    }

    fn number(&self, name: &str) -> Option<u64> {
        Some(self.module.md_as_number(self.data.field(name)?)? as u64)
    }

    fn set(&mut self, name: &str, value: Option<Metadata>) {
        let position = self.kind().field_index(name).expect("the kind has this field");
        self.data.operands[position] = value;
    }

    fn set_number(&mut self, name: &str, number: impl Into<i128>) {
        self.set(name, Some(self.module.md_number(number.into())));
    }

    fn rewrite(&mut self) {
        let version = self.module.dialect.version;
        if self.kind().since() > version {
            self.become_older_kind();
        }
        self.rewrite_by_kind();
        for (field, operand) in self.kind().fields().iter().zip(&mut self.data.operands) {
            let Some(value) = *operand else { continue };
            let number = self.module.md_as_number(value).map(|number| number as u64);
            *operand = match (field.ty, number) {
                _ if field.since > version => None,
                (FieldType::UnsignedOrNode, None) if !self.module.dialect.has(Feature::ComputedSizes) => None,
                (FieldType::Enum(words) | FieldType::Flags(words), Some(number)) if words.since(number) > version => {
                    older_word(words, number, version).map(|word| self.module.md_number(word.into()))
                }
                // A variable with such an expression is taken out of its lists instead.
                _ if field.required => Some(value),
                _ => Some(value).filter(|value| !value.as_node().is_some_and(|node| is_too_new(self.module, node))),
            };
        }
    }

    /// Keeps the fields that the nearest older kind has under the same names.
    fn become_older_kind(&mut self) {
        let (kind, tag) = match self.kind() {
            Kind::SubrangeType if self.data.field("baseType").is_some() => {
                (Kind::DerivedType, Some(dw::DW_TAG_typedef))
            }
            Kind::GenericSubrange => (Kind::Subrange, None),
            Kind::CommonBlock => (Kind::Namespace, None),
            _ => (Kind::BasicType, None),
        };
        let operands =
            kind.fields().iter().map(|field| self.data.field(field.name).filter(|_| field.name != "tag")).collect();
        self.data = NodeData { kind: Some(kind), distinct: self.data.distinct, operands };
        tag.into_iter().for_each(|tag| self.set_number("tag", tag));
    }

    fn rewrite_by_kind(&mut self) {
        let (module, version) = (self.module, self.module.dialect.version);
        match (self.kind(), self.number("tag")) {
            (Kind::CompileUnit, _) => {
                self.retain_in("globals", |global| can_be_listed(module, global));
                self.name_language();
            }
            (Kind::Subprogram, _) => self.retain_in("retainedNodes", |node| match module.node(node).kind {
                Some(Kind::LocalVariable | Kind::Label) => true,
                Some(Kind::ImportedEntity) => module.dialect.has(Feature::RetainedImports),
                _ => module.dialect.has(Feature::RetainedTypes),
            }),
            (Kind::CompositeType, Some(dw::DW_TAG_enumeration_type)) => {
                self.retain_in("elements", |enumerator| can_be_listed(module, enumerator));
            }
            (Kind::CompositeType, Some(dw::DW_TAG_variant)) if self.lacks(Feature::VariantComposites) => {
                self.set_number("tag", dw::DW_TAG_structure_type);
            }
            (Kind::DerivedType, Some(dw::DW_TAG_variable)) if self.lacks(Feature::StaticMemberVariables) => {
                self.set_number("tag", dw::DW_TAG_member);
            }
            (Kind::DerivedType, Some(dw::DW_TAG_template_alias | dw::DW_TAG_LLVM_ptrauth_type))
                if self.lacks(Feature::TemplateAliases) =>
            {
                self.set_number("tag", dw::DW_TAG_typedef);
                self.set("extraData", None);
            }
            (Kind::DerivedType, Some(dw::DW_TAG_immutable_type | dw::DW_TAG_set_type))
                if self.lacks(Feature::MoreTypeTags) =>
            {
                self.set_number("tag", dw::DW_TAG_typedef);
            }
            (Kind::CompositeType, Some(dw::DW_TAG_namelist)) if self.lacks(Feature::MoreTypeTags) => {
                self.set_number("tag", dw::DW_TAG_structure_type);
            }
            (Kind::BasicType, Some(dw::DW_TAG_string_type)) if self.lacks(Feature::MoreTypeTags) => {
                self.set("tag", None)
            }
            (Kind::Enumerator, _) if !fits_word(module, &self.data) && self.lacks(Feature::WideEnumerators) => {
                self.set("value", None)
            }
            (Kind::Subrange, _) if self.lacks(Feature::ComputedBounds) => self.plain_bounds(),
            (Kind::File, _)
                if self.number("checksumkind").is_some_and(|kind| Vocabulary::ChecksumKind.since(kind) > version) =>
            {
                self.set("checksum", None);
            }
            _ => {}
        }
    }

    /// Takes the nodes that `keep` refuses out of the list in a field.
    fn retain_in(&mut self, name: &str, keep: impl Fn(Node) -> bool) {
        let Some(items) = self.data.node_field(name).map(|list| &self.module.node(list).operands) else { return };
        let is_kept = |item: &Metadata| item.as_node().is_none_or(&keep);
        if !items.iter().flatten().all(is_kept) {
            self.set(name, Some(self.module.tuple(items.iter().flatten().copied().filter(is_kept)).into()));
        }
    }

    /// Gives a unit the `language` of its `sourceLanguageName`, if that field is too new.
    fn name_language(&mut self) {
        const FIELD: usize = Kind::CompileUnit.field_index("sourceLanguageName").expect("a unit has this field");
        let is_too_new = Kind::CompileUnit.fields()[FIELD].since > self.module.dialect.version;
        if let Some(name) = self.number("sourceLanguageName").filter(|_| is_too_new) {
            let word = Vocabulary::LanguageName.name(name).unwrap_or_default().replace("LNAME", "LANG");
            self.set_number("language", Vocabulary::Language.value(word.as_bytes()).unwrap_or(dw::DW_LANG_C99));
        }
    }

    /// The count is a number or a variable, or -1 if it is unknown; the lower bound is a number.
    fn plain_bounds(&mut self) {
        let is_variable =
            |node| matches!(self.module.node(node).kind, Some(Kind::LocalVariable | Kind::GlobalVariable));
        if self.number("count").is_none() && !self.data.node_field("count").is_some_and(is_variable) {
            self.set_number("count", -1);
        }
        if self.number("lowerBound").is_none() {
            self.set("lowerBound", None);
        }
    }
}

/// What stands for a word, or a set of flags, that LLVM `version` does not have.
#[allow(non_upper_case_globals, reason = "the words keep DWARF's names")]
fn older_word(words: Vocabulary, value: u64, version: u8) -> Option<u64> {
    use dw::*;
    match (words, value) {
        (Vocabulary::Flags | Vocabulary::SubprogramFlags, _) => {
            let known = (0..u32::BITS).map(|place| value & 1 << place).filter(|&flag| words.since(flag) <= version);
            Some(known.sum()).filter(|&flags| flags != 0)
        }
        (Vocabulary::Language, DW_LANG_C17) => Some(DW_LANG_C11),
        (Vocabulary::Language, DW_LANG_Fortran18) => Some(DW_LANG_Fortran08),
        (Vocabulary::Language, DW_LANG_Ada2005 | DW_LANG_Ada2012) => Some(DW_LANG_Ada95),
        (Vocabulary::Language, _) => Some(DW_LANG_C_plus_plus_14),
        (Vocabulary::CallingConvention, DW_CC_LLVM_DeviceKernel) => Some(DW_CC_LLVM_OpenCLKernel),
        (Vocabulary::EmissionKind, _) => words.value(b"LineTablesOnly"),
        (Vocabulary::Tag, _) => Some(DW_TAG_typedef),
        _ => None,
    }
}
