//! Arithmetic on booleans and on integers of odd widths, which is done in a native integer and cut back to size.

use sinter_ir::{BinaryOp, CastOp, IntPredicate, Op, Type, Value};

use super::Outcome::{Keep, Replace};
use super::{Legalizer, Outcome};
use crate::binary::forms::{Form, carrier, form};
use crate::binary::refusal::{Result, refuse};

pub(super) fn extension(is_signed: bool) -> CastOp {
    if is_signed { CastOp::SExt } else { CastOp::ZExt }
}

impl Legalizer<'_> {
    fn carrier_of(&self, ty: Type) -> Type {
        self.module.shaped_like(ty, carrier(self.module, self.width(ty)))
    }

    /// An integer of at most 64 bits, as a native one of the same value.
    pub(super) fn unpack(&mut self, value: Value, is_signed: bool) -> Value {
        let ty = self.build.type_of(value);
        let wider = self.carrier_of(ty);
        if form(self.module, ty) != Form::Narrow {
            return self.build.cast(extension(is_signed), value, wider);
        }
        let (bits, spare) = (self.build.cast(CastOp::Bitcast, value, wider), self.width(wider) - self.width(ty));
        let spare = if is_signed { spare.into() } else { 0 };
        let raised = self.op_const(BinaryOp::Shl, bits, spare);
        self.op_const(BinaryOp::AShr, raised, spare)
    }

    /// The low bits of a native integer, as an integer type of at most 64.
    pub(super) fn pack(&mut self, value: Value, ty: Type) -> Value {
        match form(self.module, ty) {
            Form::Truth => {
                let bit = self.op_const(BinaryOp::And, value, 1);
                self.build.icmp(IntPredicate::Ne, bit, self.build.int(self.build.type_of(bit), 0))
            }
            Form::Narrow => {
                let bits = self.build.resize(CastOp::ZExt, value, self.carrier_of(ty));
                let bits = self.op_const(BinaryOp::And, bits, (u64::MAX >> (64 - self.width(ty))) as i64);
                self.build.cast(CastOp::Bitcast, bits, ty)
            }
            _ => self.build.resize(CastOp::ZExt, value, ty),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Outcome> {
        use BinaryOp::{AShr, And, Or, SDiv, SRem, Xor};
        match form(self.module, self.ty) {
            Form::Wide => self.wide_binary(op, left, right).map(Replace),
            Form::Truth | Form::Narrow if !matches!(op, And | Or | Xor) => {
                let left = self.unpack(left, matches!(op, SDiv | SRem | AShr));
                let right = self.unpack(right, matches!(op, SDiv | SRem));
                let result = self.build.binary(op, left, right);
                Ok(Replace(self.pack(result, self.ty)))
            }
            _ => Ok(Keep),
        }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Outcome> {
        let (ty, is_signed) = (self.build.type_of(left), predicate.is_signed());
        let [left, right] = match form(self.module, ty) {
            Form::Wide => return self.wide_compare(predicate, left, right).map(Replace),
            Form::Native if self.module.is_pointer(ty) => {
                let address = self.module.int_type(self.width(ty));
                [left, right].map(|pointer| self.build.cast(CastOp::PtrToInt, pointer, address))
            }
            Form::Truth if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) => {
                [left, right].map(|value| self.unpack(value, is_signed))
            }
            Form::Narrow if is_signed => [left, right].map(|value| self.unpack(value, true)),
            _ => return Ok(Keep),
        };
        Ok(Replace(self.build.icmp(predicate, left, right)))
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Value) -> Result<Outcome> {
        use CastOp::{FpToSi, FpToUi, IntToPtr, SExt, SiToFp, Trunc, UiToFp, ZExt};
        let (from, to, is_signed) = (self.form_of(value), form(self.module, self.ty), matches!(op, SExt | SiToFp));
        Ok(Replace(match (op, from, to) {
            (_, Form::Native, Form::Native) => return Ok(Keep),
            (ZExt | SExt, Form::Truth, Form::Native) => {
                let [yes, no] = [if is_signed { -1 } else { 1 }, 0].map(|number| self.build.int(self.ty, number));
                self.build.select(value, yes, no)
            }
            (Trunc | ZExt | SExt, Form::Wide, _) | (ZExt | SExt, _, Form::Wide) => {
                self.wide_resize(value, is_signed)?
            }
            (Trunc | ZExt | SExt, ..) => {
                let bits = self.unpack(value, is_signed);
                let bits = if op == SExt { self.build.resize(SExt, bits, self.carrier_of(self.ty)) } else { bits };
                self.pack(bits, self.ty)
            }
            (UiToFp | SiToFp, Form::Wide, _) => self.wide_to_float(value, is_signed)?,
            (FpToUi | FpToSi, _, Form::Wide) => self.float_to_wide(value, op == FpToSi)?,
            (UiToFp | SiToFp | IntToPtr, ..) => {
                let bits = if from == Form::Wide {
                    self.build.cast(Trunc, value, Type::I64)
                } else {
                    self.unpack(value, is_signed)
                };
                self.build.cast(op, bits, self.ty)
            }
            _ => {
                let bits =
                    self.build.cast(op, value, if to == Form::Wide { Type::I64 } else { self.carrier_of(self.ty) });
                self.build.resize(ZExt, bits, self.ty)
            }
        }))
    }

    pub(super) fn switch(&mut self, value: Value) -> Result<Outcome> {
        let (inst, module) = (self.inst, self.module);
        match self.form_of(value) {
            Form::Wide => return refuse("SPIR-V cannot switch on more than 64 bits"),
            Form::Truth => {
                // The writer takes the width of the cases from what is tested.
                let number = self.build.inst(Op::Cast(CastOp::ZExt), module.int_type(32), &[value]);
                self.build.body.set_operand(inst, 0, number);
            }
            _ => {}
        }
        Ok(Keep)
    }
}
