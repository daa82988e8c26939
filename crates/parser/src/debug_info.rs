//! Specialised `!DI*` nodes, read by the table of kinds and fields.

use std::sync::LazyLock;

use sinter_ir::di::{self, Field, FieldType, Kind, Vocabulary, dw};
use sinter_ir::{Dialect, Feature, MAX_INT_WIDTH, Metadata, NodeData, NodeOperands};

use crate::constants::integer;
use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::parser::Parser;
use crate::window::Prefix;

const SP_FLAGS: usize = Kind::Subprogram.field_index("spFlags").expect("a subprogram has flags");

/// Copying these is quicker than asking for zeroed memory.
static NO_OPERANDS: [Option<Metadata>; u64::BITS as usize] = [None; _];

/// What reading needs of the fields of one kind.
struct Labels {
    /// `name:`
    prefixes: Vec<Prefix>,
    /// One bit for each field that must be given.
    required: u64,
}

static LABELS: LazyLock<Vec<Labels>> = LazyLock::new(|| {
    let labels = |kind: &Kind| Labels {
        prefixes: kind.fields().iter().map(|field| Prefix::new(&[field.name.as_bytes(), b":"].concat())).collect(),
        required: kind.fields().iter().rev().fold(0, |bits, field| bits << 1 | u64::from(field.required)),
    };
    Kind::ALL.iter().map(labels).collect()
});

impl<'t> Parser<'_, 't> {
    /// What follows the name of a kind, which is at `start`.
    pub(crate) fn debug_node(&mut self, start: Cursor<'t>, kind: Kind, distinct: bool) -> Parsed<NodeData> {
        self.needs_version(kind.since());
        self.expect(b'(')?;
        let operands = match kind {
            Kind::Expression => self.collect(b')', Self::expression_element)?,
            Kind::ArgList => self.collect(b')', |p| p.typed_constant().map(|value| Some(value.into())))?,
            _ => self.fields(start, kind)?,
        };
        let distinct = distinct && !matches!(kind, Kind::Expression | Kind::ArgList);
        let data = NodeData { kind: Some(kind), distinct, operands };
        let needs_identity = match kind {
            Kind::CompileUnit | Kind::AssignId => true,
            Kind::Subprogram => self.field_number(data.operand(SP_FLAGS)) & dw::DISPFlagDefinition != 0,
            _ => false,
        };
        if needs_identity && !distinct { Err(start.fault_about("must be `distinct`")) } else { Ok(data) }
    }

    fn field_number(&self, operand: Option<Metadata>) -> u64 {
        operand.and_then(|operand| self.module().md_as_number(operand)).unwrap_or(0) as u64
    }

    fn expression_element(&mut self) -> Parsed<Option<Metadata>> {
        let known = |word: &[u8]| {
            let mut vocabularies = [Vocabulary::Operation, Vocabulary::Encoding].into_iter();
            vocabularies.find_map(|words| Some((words, words.value(word)?)))
        };
        let number = if self.peek().is_ascii_digit() {
            self.number()?
        } else {
            let (words, value) = self.expect_keyword("a DWARF operation", known)?;
            // An LLVM that does not allow an operation still reads it, and drops the debug info.
            let since = words.since(value);
            self.needs_version(if self.typed_pointers { since.min(Dialect::OLDEST) } else { since });
            value
        };
        Ok(Some(self.module().md_number(number.into())))
    }

    fn fields(&mut self, start: Cursor<'t>, kind: Kind) -> Parsed<NodeOperands> {
        let (fields, Labels { prefixes, required }) = (kind.fields(), &LABELS[kind as usize]);
        let mut operands = NodeOperands::from_slice(&NO_OPERANDS[..fields.len()]);
        let (mut given, mut next, mut old_flags) = (0u64, 0, dw::DISPFlagDefinition);
        self.list(b')', |p| {
            let label = p.cursor;
            // Fields usually come in the table's order.
            let ahead = |text| prefixes[next..].iter().position(|prefix| prefix.starts(text));
            let later = label.rest().first_chunk().and_then(ahead).map(|ahead| next + ahead);
            let Some(index) = later.or_else(|| kind.find_field(label.peek_word())) else {
                p.skip_word();
                return p.untabled_field(label, kind, &mut operands, &mut old_flags);
            };
            if given >> index & 1 == 1 {
                return Err(label.fault_about("is given twice"));
            }
            (given, next) = (given | 1 << index, index + 1);
            if later.is_some() {
                p.advance(fields[index].name.len() + 1);
            } else {
                p.skip_word();
                p.expect(b':')?;
            }
            p.needs_version(fields[index].since);
            p.field_value(&fields[index]).map(|value| operands[index] = value)
        })?;
        if let Some(missing) = fields.get((required & !given).trailing_zeros() as usize) {
            return Err(start.fault_about(format_args!("needs the field `{}`", missing.name)));
        }
        if kind == Kind::Subprogram && given >> SP_FLAGS & 1 == 0 {
            operands[SP_FLAGS] = (old_flags != 0).then(|| self.module().md_number(old_flags.into()));
        }
        Ok(operands)
    }

    /// A generic node's `operands`, or an old spelling of a subprogram's flags.
    #[cold]
    fn untabled_field(
        &mut self,
        label: Cursor<'t>,
        kind: Kind,
        operands: &mut NodeOperands,
        old_flags: &mut u64,
    ) -> Parsed<()> {
        if kind == Kind::Generic && label.is_at("operands") {
            self.expect(b':')?;
            operands.truncate(kind.fields().len());
            return self.tuple_operands().map(|more| operands.extend(more));
        }
        let old = di::OLD_SUBPROGRAM_FIELDS.iter().find(|old| kind == Kind::Subprogram && label.is_at(old.0.name));
        let Some(&(field, bits)) = old else {
            return Err(label.expected_one_of(
                &format!("a field of `{}`", kind.name()),
                kind.fields().iter().map(|field| field.name),
            ));
        };
        self.expect(b':')?;
        let value = self.field_value(&field)?.map_or(field.default as u64, |value| self.field_number(Some(value)));
        *old_flags = *old_flags & !bits | if field.ty == FieldType::Bool { value * bits } else { value & bits };
        Ok(())
    }

    #[inline(always)]
    fn field_value(&mut self, field: &Field) -> Parsed<Option<Metadata>> {
        let start = self.cursor;
        let is_number = self.peek().is_ascii_digit() || self.peek() == b'-';
        let number: i128 = match field.ty {
            FieldType::Unsigned { max } => self.number_up_to(max)?.into(),
            FieldType::UnsignedOrNode if is_number => self.number::<u64>()?.into(),
            FieldType::Signed => self.signed_number()?.into(),
            FieldType::SignedOrNode if is_number => self.signed_number()?.into(),
            FieldType::Node | FieldType::SignedOrNode | FieldType::UnsignedOrNode => {
                if field.ty == FieldType::UnsignedOrNode {
                    self.needs(Feature::ComputedSizes);
                }
                let operand = self.metadata_operand()?;
                return if operand.is_some() || field.nullable { Ok(operand) } else { Err(start.expected("a node")) };
            }
            FieldType::String => {
                let text = self.string()?;
                if text.is_empty() && !field.nullable {
                    return Err(start.fault(format!("`{}` cannot be empty", field.name)));
                }
                return Ok(
                    (!text.is_empty() || field.default == Field::NO_DEFAULT).then(|| self.module().md_string(text))
                );
            }
            FieldType::Bool => {
                let truth = |word: &[u8]| matches!(word, b"true" | b"false").then(|| word == b"true");
                self.expect_keyword("`true` or `false`", truth)?.into()
            }
            FieldType::Enum(words) => self.word_or_number(field, words)?.into(),
            FieldType::Flags(words) => {
                if words == Vocabulary::SubprogramFlags {
                    self.needs(Feature::SubprogramFlags);
                }
                let mut bits = self.word_or_number(field, words)?;
                while self.eat(b'|') {
                    bits |= self.word_or_number(field, words)?;
                }
                bits.into()
            }
            FieldType::WideInt => return self.wide_number(),
        };
        Ok((number != field.default.into() || field.default == Field::NO_DEFAULT)
            .then(|| self.module().md_number(number)))
    }

    #[inline(always)]
    fn number_up_to(&mut self, max: u64) -> Parsed<u64> {
        let (start, number) = (self.cursor, self.number()?);
        if number <= max { Ok(number) } else { Err(start.fault(format!("this field holds at most {max}"))) }
    }

    fn word_or_number(&mut self, field: &Field, words: Vocabulary) -> Parsed<u64> {
        if self.peek().is_ascii_digit() {
            return self.number_up_to(words.max());
        }
        if let Some(value) = self.keyword(|word| words.value(word)) {
            self.needs_version(words.since(value));
            return Ok(value);
        }
        if words == Vocabulary::Flags && self.eat_word(di::OLD_ENUM_CLASS_FLAG) {
            self.findings.evidence.is_for_nvvm = true;
            return Ok(dw::DIFlagEnumClass);
        }
        Err(self.expected_one_of(&format!("a value for `{}`", field.name), words.words().iter().map(|word| word.0)))
    }

    fn wide_number(&mut self) -> Parsed<Option<Metadata>> {
        let token = self.peek_literal();
        // Four bits hold any digit, and leave room for the sign.
        let width = u32::try_from(4 * token.len() + 4).ok().filter(|&width| width <= MAX_INT_WIDTH);
        let number = width.and_then(|width| integer(token, width)).ok_or_else(|| self.expected("a number"))?;
        self.advance(token.len());
        Ok((!number.is_zero()).then(|| self.module().md_wide_number(number)))
    }
}
