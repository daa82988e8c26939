//! Debug-info nodes, by the table of their layouts.

use sinter_ir::di::{Field, FieldType, Kind, Vocabulary};
use sinter_ir::{Int, MetadataKind, NodeData};

use super::encoder::Encoder;
use super::metadata::{has_computed_size, stored_operand};
use crate::schema::debug_info::{Encoding, Layout, POINTER_AUTH_WIDTHS, Slot, VERSIONED_LANGUAGE};
use crate::schema::encode_wide;

impl Encoder<'_> {
    /// Adds the fields of a node, and returns its code.
    pub(super) fn debug_node(&mut self, kind: Kind, data: &NodeData) -> u32 {
        let layout = Layout::of_kind(kind, self.module.dialect);
        let sizes_are_metadata = layout.sizes_bit != 0 && has_computed_size(data);
        self.push(layout.header | u64::from(data.distinct) | if sizes_are_metadata { layout.sizes_bit } else { 0 });

        // An LLVM refuses a record with more fields than it knows, and takes an empty `source` for a given one.
        let is_left_out = |slot: &&Slot| {
            let field = &kind.fields()[slot.field];
            let is_optional = field.ty == FieldType::String && field.default == Field::NO_DEFAULT;
            let is_newer = field.since > self.module.dialect.version && slot.encoding != Encoding::Unused;
            (is_newer || is_optional) && data.operand(slot.field).is_none()
        };
        let used = layout.slots.len() - layout.slots.iter().rev().take_while(is_left_out).count();
        for &slot in &layout.slots[..used] {
            self.slot(data, &kind.fields()[slot.field], slot, sizes_are_metadata);
        }
        match kind {
            Kind::Expression => {
                (0..data.operands.len()).for_each(|position| self.push(self.number(data, position).unwrap_or(0)))
            }
            Kind::Generic => self.push_references(data, kind.fields().len()),
            _ => {}
        }
        layout.code
    }

    #[inline]
    pub(super) fn number(&self, data: &NodeData, position: usize) -> Option<u64> {
        Some(self.module.md_as_number(data.operand(position)?)? as u64)
    }

    #[inline(always)]
    fn slot(&mut self, data: &NodeData, field: &Field, slot: Slot, sizes_are_metadata: bool) {
        let (position, given) = (slot.field, self.number(data, slot.field));
        let reference = || self.reference(stored_operand(self.module, data, position));
        let number = match slot.encoding {
            Encoding::Reference | Encoding::Bound => reference(),
            Encoding::Size if sizes_are_metadata => reference(),
            Encoding::Required => reference().saturating_sub(1),
            // The model has a ninth bit to tell two names of one convention apart.
            Encoding::Number if field.ty == FieldType::Enum(Vocabulary::CallingConvention) => given.unwrap_or(0) & 0xFF,
            Encoding::Number | Encoding::Signed | Encoding::Size => given.unwrap_or(field.default as u64),
            Encoding::NumberOr(absent) => given.unwrap_or(absent),
            Encoding::NumberPlusOne => given.map_or(0, |number| (number as u32).wrapping_add(1).into()),
            Encoding::Rotated => given.map_or(0, |bits| if (bits as i64) < 0 { !(bits << 1) } else { bits << 1 }),
            Encoding::HeaderBit(bit) => return self.fields[0] |= given.map_or(0, |_| bit),
            Encoding::SubprogramFlag(mask) => (given.unwrap_or(0) & mask) >> mask.trailing_zeros(),
            Encoding::Language => {
                given.or(self.number(data, position + 1).map(|name| name | VERSIONED_LANGUAGE)).unwrap_or(0)
            }
            Encoding::PointerAuth => {
                let parts = POINTER_AUTH_WIDTHS.into_iter().enumerate().rev();
                parts.fold(0, |bits, (offset, width)| bits << width | self.number(data, position + offset).unwrap_or(0))
            }
            Encoding::Width => self.wide_number(data, position).width().into(),
            Encoding::Words => return self.fields.extend(encode_wide(&self.wide_number(data, position))),
            Encoding::CountedWords => {
                let value = self.wide_number(data, position);
                let words = encode_wide(&value);
                self.push((words.len() as u64) << 32 | u64::from(value.width()));
                return self.fields.extend(words);
            }
            Encoding::Unused => 0,
        };
        self.push(number);
    }

    /// A number in as few whole words as hold it, with its sign unless the node says that it has none.
    fn wide_number(&self, data: &NodeData, position: usize) -> Int {
        let value = match data.operand(position).map(|operand| operand.kind()) {
            Some(MetadataKind::Number(number)) => Int::new(64, number.into()),
            Some(MetadataKind::WideNumber(number)) => self.module.as_int(number).cloned().unwrap_or(Int::zero(64)),
            _ => Int::zero(64),
        };
        let magnitude = if value.is_negative() { value.not() } else { value.clone() };
        let bits = value.width() - magnitude.leading_zeros() + u32::from(data.field("isUnsigned").is_none());
        match bits.max(1).next_multiple_of(64) {
            width if width < value.width() => value.trunc(width),
            width => value.sext(width),
        }
    }
}
