//! Debug-info nodes, by the table of their layouts.

use sinter_ir::di::{Field, FieldType, Kind, dw};
use sinter_ir::{Feature, Int, MAX_INT_WIDTH, Metadata, Name, NodeData};

use super::decoder::Decoder;
use super::metadata::Draft;
use crate::error::Decoded;
use crate::schema::debug_info::{Encoding, Layout, POINTER_AUTH_WIDTHS, Slot, VERSIONED_LANGUAGE};
use crate::schema::decode_wide;
use crate::stream::Fields;

impl Decoder<'_> {
    pub(super) fn debug_node(&self, draft: &mut Draft, layout: &Layout, mut fields: Fields<'_>) -> Decoded<()> {
        let (kind, header) = (layout.kind, fields.next()?);
        if header & layout.header != layout.header {
            return Err(format!("this `{}` is from an LLVM before 7, whose debug info is not read", kind.name()).into());
        }
        draft.data.kind = Some(kind);
        if kind == Kind::Expression {
            draft.data.operands = fields.0.iter().map(|&number| Some(self.module.md_number(number.into()))).collect();
            return Ok(());
        }
        draft.data.distinct = header & 1 != 0;
        draft.data.operands = vec![None; kind.fields().len()].into();
        let mut record = DebugRecord { decoder: self, draft, layout, header, fields, width: 0 };
        for &slot in &layout.slots {
            record.slot(slot)?;
        }
        match record.fields {
            rest if kind == Kind::Generic => self.tuple_operands(draft, rest),
            rest if rest.is_empty() => Ok(()),
            _ => Err(format!("this `{}` has fields that sinter does not know", kind.name()).into()),
        }
    }

    /// Puts `operand` into a node in the one form that the model has for its field.
    #[inline]
    pub(super) fn set_operand(&self, data: &mut NodeData, position: usize, operand: Metadata) {
        data.operands[position] = match data.kind.and_then(|kind| kind.fields().get(position)) {
            None | Some(Field { ty: FieldType::Node, .. }) => Some(operand),
            Some(field @ Field { ty: FieldType::String, .. }) => Some(operand)
                .filter(|&text| text != Metadata::string(Name::EMPTY) || field.default == Field::NO_DEFAULT),
            Some(field) => match self.bound(data.kind, field, operand) {
                Some(number) => self.number(field, number),
                None => Some(operand),
            },
        };
    }

    /// The number that `operand` stands for in a field that takes a number or a node.
    fn bound(&self, kind: Option<Kind>, field: &Field, operand: Metadata) -> Option<i128> {
        let module = self.module;
        if kind == Some(Kind::GenericSubrange) {
            let data = Some(module.node(operand.as_node()?)).filter(|data| data.is(Kind::Expression))?;
            let &[Some(op), Some(number)] = &*data.operands else { return None };
            return (op == module.md_number(dw::DW_OP_consts.into()))
                .then_some((module.md_as_number(number)? as i64).into());
        }
        // LLVM prints these as the constants that they are.
        if kind == Some(Kind::SubrangeType) && field.ty == FieldType::SignedOrNode {
            return None;
        }
        let int = module.as_int(operand.as_const()?)?;
        if field.ty == FieldType::UnsignedOrNode { int.to_u64().map(i128::from) } else { int.to_i64().map(i128::from) }
    }

    #[inline]
    fn number(&self, field: &Field, number: i128) -> Option<Metadata> {
        (number != field.default.into() || field.default == Field::NO_DEFAULT).then(|| self.module.md_number(number))
    }
}

struct DebugRecord<'r, 'f> {
    decoder: &'r Decoder<'r>,
    draft: &'r mut Draft,
    layout: &'r Layout,
    header: u64,
    fields: Fields<'f>,
    /// That of an enumerator's value.
    width: u64,
}

impl DebugRecord<'_, '_> {
    #[inline(always)]
    fn slot(&mut self, Slot { field, encoding }: Slot) -> Decoded<()> {
        let number = match encoding {
            Encoding::HeaderBit(bit) => u64::from(self.header & bit != 0),
            Encoding::Words => return self.words(field, self.fields.len() as u64, self.width),
            _ => match self.fields.optional() {
                Some(number) => number,
                None => return Ok(()),
            },
        };
        match encoding {
            Encoding::Reference | Encoding::Bound => self.decoder.refer(self.draft, field, number)?,
            Encoding::Size if self.header & self.layout.sizes_bit != 0 => {
                self.decoder.refer(self.draft, field, number)?
            }
            Encoding::Required => self.decoder.refer(self.draft, field, number.saturating_add(1))?,
            Encoding::NumberOr(absent) if number == absent => {}
            Encoding::Number | Encoding::NumberOr(_) | Encoding::Size | Encoding::HeaderBit(_) => {
                self.unsigned(field, number)
            }
            Encoding::Signed => self.set(field, (number as i32).into()),
            Encoding::NumberPlusOne => {
                number.checked_sub(1).into_iter().for_each(|number| self.unsigned(field, number))
            }
            Encoding::Rotated => self.rotated(field, number),
            Encoding::SubprogramFlag(mask) => {
                let earlier = self.draft.data.operands[field].and_then(|flags| self.decoder.module.md_as_number(flags));
                let bits = if mask.is_power_of_two() { u64::from(number != 0) * mask } else { number & mask };
                self.unsigned(field, earlier.unwrap_or(0) as u64 | bits);
            }
            Encoding::Language => self.unsigned(field + usize::from(number & VERSIONED_LANGUAGE != 0), number & 0xFFFF),
            Encoding::PointerAuth => {
                let mut rest = number;
                for (field, width) in (field..).zip(POINTER_AUTH_WIDTHS) {
                    self.unsigned(field, rest & ((1 << width) - 1));
                    rest >>= width;
                }
            }
            Encoding::Width => self.width = number,
            Encoding::CountedWords => self.words(field, number >> 32, number & u64::from(u32::MAX))?,
            Encoding::Words | Encoding::Unused => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn set(&mut self, field: usize, number: i128) {
        self.draft.data.operands[field] = self.decoder.number(&self.layout.kind.fields()[field], number);
    }

    /// Keeps to what the text allows in the field, as LLVM's narrower fields do.
    #[inline(always)]
    fn unsigned(&mut self, field: usize, number: u64) {
        use sinter_ir::di::Vocabulary::CallingConvention;
        let has_new_name = || self.decoder.module.dialect.has(Feature::DeviceKernelConvention);
        let number = match self.layout.kind.fields()[field].ty {
            FieldType::Bool => number.min(1),
            FieldType::Unsigned { max } => number & max,
            FieldType::Enum(CallingConvention) if number == dw::DW_CC_LLVM_DeviceKernel && !has_new_name() => {
                dw::DW_CC_LLVM_OpenCLKernel
            }
            _ => number,
        };
        self.set(field, number.into());
    }

    fn is_unsigned(&self) -> bool {
        self.draft.data.field("isUnsigned").is_some()
    }

    fn rotated(&mut self, field: usize, number: u64) {
        let signed = if number & 1 == 0 { number >> 1 } else { !(number >> 1) } as i64;
        // A lower bound could not be left out, and was 0 instead.
        if signed != 0 {
            self.set(field, if self.is_unsigned() { (signed as u64).into() } else { signed.into() });
        }
    }

    fn words(&mut self, field: usize, count: u64, width: u64) -> Decoded<()> {
        if width >= MAX_INT_WIDTH.into() {
            return Err("this number has an impossible width".into());
        }
        if width > 128 {
            self.decoder.tables.budget.spend(width / 8)?;
        }
        let value: Int = decode_wide((width as u32).max(1), self.fields.take(count)?.0);
        let value = if self.is_unsigned() { value.zext(value.width() + 1) } else { value };
        self.draft.data.operands[field] = (!value.is_zero()).then(|| self.decoder.module.md_wide_number(value));
        Ok(())
    }
}
