//! Addresses, loads and stores of types that SPIR-V would lay out differently, or not at all.

use sinter_ir::{Align, BinaryOp, CastOp, Flags, GepStep, Inst, Type, Value};

use super::Outcome::{Keep, Remove, Replace};
use super::{Legalizer, Outcome};
use crate::binary::forms::Form;
use crate::binary::refusal::{Result, needed, refuse};

/// How a value that cannot be stored whole is taken apart.
enum Split {
    /// The offset of each member or lane.
    Parts(Vec<u64>),
    /// As the integer of all its bits.
    Bits(Type),
    /// An integer, into native ones at these offsets.
    Pieces(Vec<(u64, Type)>),
}

impl Legalizer<'_> {
    pub(super) fn size_type(&self) -> Type {
        self.module.int_type(self.module.data_layout().pointer_bits(0))
    }

    pub(super) fn gep(&mut self, source: Type, operands: &[Value]) -> Result<Outcome> {
        let size = self.size_type();
        if self.layouts.is_storable(self.module, source) {
            for (position, &index) in operands.iter().enumerate().skip(1) {
                if self.form_of(index) != Form::Native || self.width_of(index) > self.width(size) {
                    let index = match self.module.as_int(index) {
                        Some(known) if known.width() > self.width(size) => self.build.int(size, known.low_u64() as i64),
                        _ => self.build.resize(CastOp::SExt, index, size),
                    };
                    self.build.body.set_operand(self.inst, position, index);
                }
            }
            return Ok(Keep);
        }
        let steps = needed(self.module.gep_steps(source, &operands[1..]), "SPIR-V has no scalable vectors")?;
        let offset = steps.into_iter().fold(self.build.int(size, 0), |offset, step| {
            let step = match step {
                GepStep::Field(bytes) => self.build.int(size, bytes as i64),
                GepStep::Element { index, stride } => {
                    let index = self.build.resize(CastOp::SExt, index, size);
                    self.op_const(BinaryOp::Mul, index, stride as i64)
                }
            };
            self.op(BinaryOp::Add, offset, step)
        });
        let flags = self.build.body[self.inst].flags;
        let moved = self.build.gep(flags, Type::I8, operands[0], &[offset]);
        self.build.body[moved.as_inst().expect("nothing is folded")].attachments =
            self.build.body[self.inst].attachments;
        Ok(Replace(self.build.adapt(moved, self.ty)))
    }

    pub(super) fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        self.build.gep(Flags::GEP_INBOUNDS, Type::I8, pointer, &[self.build.int(self.size_type(), bytes as i64)])
    }

    fn split(&mut self, ty: Type) -> Result<Option<Split>> {
        let module = self.module;
        let lane = module.scalar_type(ty);
        Ok(Some(if self.layouts.is_storable(module, ty) {
            return Ok(None);
        } else if module.is_aggregate(ty) {
            Split::Parts((0..self.parts(ty)?).flat_map(|index| module.member_offset(ty, index.into())).collect())
        } else if self.is_vector(ty) && self.layouts.is_storable(module, lane) {
            Split::Parts((0..self.parts(ty)?).map(|index| u64::from(index * self.width(ty) / 8)).collect())
        } else if self.is_vector(ty) && module.int_width(lane).is_some() {
            Split::Bits(module.int_type(self.parts(ty)?.saturating_mul(self.width(ty)).min(sinter_ir::MAX_INT_WIDTH)))
        } else if let Some(width) = module.int_width(ty) {
            let (mut pieces, mut offset, size) = (Vec::new(), 0, width.div_ceil(8));
            while offset < size {
                let bytes = 1 << (size - offset).min(8).ilog2();
                pieces.push((offset.into(), module.int_type(8 * bytes)));
                offset += bytes;
            }
            // A native integer is in one piece, whatever the alignment that the data layout gives it.
            if pieces[0].1 == ty {
                return Ok(None);
            }
            Split::Pieces(pieces)
        } else if self.is_vector(ty) {
            return refuse("SPIR-V has no such lanes");
        } else {
            return Ok(None);
        }))
    }

    /// A part of a volatile access is volatile.
    fn inherit_flags(&mut self, access: Inst) {
        self.build.body[access].flags = self.build.body[self.inst].flags & Flags::VOLATILE;
    }

    fn load_at(&mut self, ty: Type, pointer: Value, offset: u64, align: Align) -> Value {
        let pointer = self.offset(pointer, offset);
        let value = self.build.load(ty, pointer, align.at_offset(offset));
        self.inherit_flags(value.as_inst().expect("nothing is folded"));
        value
    }

    fn store_at(&mut self, value: Value, pointer: Value, offset: u64, align: Align) {
        let pointer = self.offset(pointer, offset);
        let store = self.build.store(value, pointer, align.at_offset(offset));
        self.inherit_flags(store);
    }

    pub(super) fn load(&mut self, pointer: Value, align: Align) -> Result<Outcome> {
        let (module, ty) = (self.module, self.ty);
        Ok(Replace(match self.split(ty)? {
            None => return Ok(Keep),
            Some(Split::Parts(offsets)) => self.assemble(ty, |this, index| {
                let part = module.member_type(ty, index.into()).expect("it has that many parts");
                Ok(this.load_at(part, pointer, offsets[index as usize], align))
            })?,
            Some(Split::Bits(all)) => {
                let bits = self.load_at(all, pointer, 0, align);
                self.build.cast(CastOp::Bitcast, bits, ty)
            }
            Some(Split::Pieces(pieces)) => {
                pieces.into_iter().fold(module.const_zero(ty).into(), |whole, (offset, piece)| {
                    let bits = self.load_at(piece, pointer, offset, align);
                    self.deposit(whole, bits, 8 * offset as u32)
                })
            }
        }))
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value, align: Align) -> Result<Outcome> {
        let parts: Vec<(u64, Value)> = match self.split(self.build.type_of(value))? {
            None => return Ok(Keep),
            Some(_) if self.is_undefined(value) && !self.build.body[self.inst].flags.contains(Flags::VOLATILE) => {
                Vec::new()
            }
            Some(Split::Parts(offsets)) => {
                offsets.into_iter().zip(0..).map(|(at, index)| (at, self.part(value, index))).collect()
            }
            Some(Split::Bits(all)) => vec![(0, self.build.cast(CastOp::Bitcast, value, all))],
            Some(Split::Pieces(pieces)) => pieces
                .into_iter()
                .map(|(offset, piece)| (offset, self.field(value, 8 * offset as u32, piece)))
                .collect(),
        };
        parts.into_iter().for_each(|(offset, part)| self.store_at(part, pointer, offset, align));
        Ok(Remove)
    }
}
