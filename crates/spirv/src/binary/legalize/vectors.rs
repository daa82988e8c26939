//! Vectors that SPIR-V lacks, lane by lane; and the bitcasts and selects that it has only for some types.

use sinter_ir::{BinaryOp, CastOp, IntPredicate, Op, Type, TypeKind, Value};

use super::Outcome::{Keep, Replace};
use super::{Legalizer, Outcome};
use crate::binary::forms::{Form, form};
use crate::binary::refusal::Result;

impl Legalizer<'_> {
    pub(super) fn is_vector(&self, ty: Type) -> bool {
        matches!(self.module.ty(ty), TypeKind::Vector { .. })
    }

    /// One lane of a vector or one member of an aggregate. A scalar stands for all its lanes.
    pub(super) fn part(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.build.type_of(whole);
        match whole.as_const().and_then(|whole| self.module.const_member(whole, index.into())) {
            Some(known) => known.into(),
            None if self.is_vector(ty) => self.build.extract_element(whole, self.build.int(Type::I32, index.into())),
            None if self.module.is_aggregate(ty) => self.build.extract_value(whole, &[index]),
            None => whole,
        }
    }

    /// The vector or aggregate whose parts `make` gives.
    pub(super) fn assemble(
        &mut self,
        ty: Type,
        mut make: impl FnMut(&mut Self, u32) -> Result<Value>,
    ) -> Result<Value> {
        (0..self.parts(ty)?).try_fold(self.module.undef(ty).into(), |whole: Value, index| {
            let part = make(self, index)?;
            Ok(match self.is_vector(ty) {
                true => self.build.insert_element(whole, part, self.build.int(Type::I32, index.into())),
                false => self.build.insert_value(whole, part, &[index]),
            })
        })
    }

    pub(super) fn parts_at(&mut self, wholes: &[Value], index: u32) -> Vec<Value> {
        wholes.iter().map(|&whole| self.part(whole, index)).collect()
    }

    pub(super) fn scalarize(&mut self, op: Op, operands: &[Value]) -> Result<Outcome> {
        if !matches!(op, Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_)) {
            return Ok(Keep);
        }
        let lane = self.module.scalar_type(self.ty);
        let each = |this: &mut Self, index| {
            let operands = this.parts_at(operands, index);
            Ok(this.copy_with(lane, &operands))
        };
        self.assemble(self.ty, each).map(Replace)
    }

    /// `extractelement` and `insertelement`.
    pub(super) fn element(&mut self, op: Op, operands: &[Value]) -> Result<Outcome> {
        let (vector, index) = (operands[0], operands[operands.len() - 1]);
        let len = self.parts(self.build.type_of(vector))?;
        if let Some(known) = self.module.as_int(index) {
            let exists = known.to_u64().is_some_and(|index| index < len.into());
            return Ok(if exists { Keep } else { Replace(self.module.poison(self.ty).into()) });
        }
        let index =
            if self.form_of(index) == Form::Native { index } else { self.build.resize(CastOp::ZExt, index, Type::I32) };
        if self.form_of(vector) != Form::Scattered {
            self.build.body.set_operand(self.inst, operands.len() - 1, index);
            return Ok(Keep);
        }
        let index = self.build.resize(CastOp::ZExt, index, Type::I32);
        let is_chosen = |this: &mut Self, lane: u32| {
            this.build.icmp(IntPredicate::Eq, index, this.build.int(Type::I32, lane.into()))
        };
        Ok(Replace(match op {
            Op::InsertElement => self.assemble(self.ty, |this, lane| {
                let (chosen, old) = (is_chosen(this, lane), this.part(vector, lane));
                Ok(this.build.select(chosen, operands[1], old))
            })?,
            _ => (1..len).fold(self.part(vector, 0), |so_far, lane| {
                let (chosen, value) = (is_chosen(self, lane), self.part(vector, lane));
                self.build.select(chosen, value, so_far)
            }),
        }))
    }

    pub(super) fn shuffle(&mut self, operands: &[Value]) -> Result<Outcome> {
        if !self.is_scattered(&operands[..2]) {
            return Ok(Keep);
        }
        let (len, lane) = (self.parts(self.build.type_of(operands[0]))?, self.module.scalar_type(self.ty));
        let pick = |this: &mut Self, index| {
            let choice = this.part(operands[2], index);
            Ok(match this.module.as_u64(choice).map(|choice| choice as u32) {
                Some(choice) => this.part(operands[(choice / len) as usize], choice % len),
                None => this.module.poison(lane).into(),
            })
        };
        self.assemble(self.ty, pick).map(Replace)
    }

    /// Before 1.4, SPIR-V selects only scalars, pointers, and lanes by lanes.
    pub(super) fn select(&mut self, condition: Value, choices: [Value; 2]) -> Result<Outcome> {
        Ok(Replace(if self.module.is_aggregate(self.ty) {
            self.assemble(self.ty, |this, index| {
                let members = this.parts_at(&choices, index);
                Ok(this.build.select(condition, members[0], members[1]))
            })?
        } else if form(self.module, self.ty) == Form::Wide {
            let (yes, no) = (self.limbs(choices[0], false)?, self.limbs(choices[1], false)?);
            let limbs: Vec<Value> =
                yes.into_iter().zip(no).map(|(yes, no)| self.build.select(condition, yes, no)).collect();
            self.join(&limbs, self.ty)
        } else if self.is_vector(self.ty) && self.build.type_of(condition) == Type::I1 {
            let conditions = self.assemble(self.module.shaped_like(self.ty, Type::I1), |_, _| Ok(condition))?;
            self.build.select(conditions, choices[0], choices[1])
        } else {
            return Ok(Keep);
        }))
    }

    /// Any other bitcast goes through one integer of all the bits.
    pub(super) fn bitcast(&mut self, value: Value) -> Result<Outcome> {
        let (module, from, to) = (self.module, self.build.type_of(value), self.ty);
        let (is_vector, is_native) = ([from, to].map(|ty| self.is_vector(ty)), |ty| form(module, ty) == Form::Native);
        if is_native(from) && is_native(to) || from == to || is_vector == [false; 2] {
            return Ok(Keep);
        }
        if module.is_pointer(module.scalar_type(to)) {
            let lane = |this: &mut Self, index| {
                let pointer = this.part(value, index);
                Ok(this.build.cast(CastOp::Bitcast, pointer, module.scalar_type(to)))
            };
            return if is_vector[1] { self.assemble(to, lane) } else { lane(self, 0) }.map(Replace);
        }
        let [from_lane, to_lane] = [from, to].map(|ty| module.int_type(self.width(ty)));
        let count = if is_vector[0] { self.parts(from)? } else { 1 };
        let all = module.int_type(count * self.width(from));
        let bits = (0..count).fold(module.const_zero(all).into(), |so_far, index| {
            let lane = self.part(value, index);
            let lane = self.build.cast(CastOp::Bitcast, lane, from_lane);
            self.deposit(so_far, lane, index * self.width(from))
        });
        let lane = |this: &mut Self, index| {
            let lane = this.field(bits, index * this.width(to), to_lane);
            Ok(this.build.cast(CastOp::Bitcast, lane, module.scalar_type(to)))
        };
        if is_vector[1] { self.assemble(to, lane) } else { lane(self, 0) }.map(Replace)
    }

    /// `whole` with `bits` put at `offset`, where it has zeros.
    pub(super) fn deposit(&mut self, whole: Value, bits: Value, offset: u32) -> Value {
        let bits = self.build.resize(CastOp::ZExt, bits, self.build.type_of(whole));
        let bits = self.op_const(BinaryOp::Shl, bits, offset.into());
        self.op(BinaryOp::Or, whole, bits)
    }

    /// The integer of type `ty` that lies at `offset` in `whole`.
    pub(super) fn field(&mut self, whole: Value, offset: u32, ty: Type) -> Value {
        let bits = self.op_const(BinaryOp::LShr, whole, offset.into());
        self.build.resize(CastOp::ZExt, bits, ty)
    }
}
