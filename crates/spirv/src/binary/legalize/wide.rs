//! Integers of more than 64 bits, limb by limb.

use sinter_ir::{BinaryOp, CastOp, Const, Int, IntPredicate, Op, Type, Value};

use super::Legalizer;
use super::narrow::extension;
use crate::binary::forms::{Form, form};
use crate::binary::refusal::{Result, refuse};

/// A product takes the square of this.
const MAX_LIMBS: u32 = 64;

impl Legalizer<'_> {
    fn limb(&self, value: i64) -> Value {
        self.build.int(Type::I64, value)
    }

    /// The limbs of any integer, lowest first.
    pub(super) fn limbs(&mut self, value: Value, is_signed: bool) -> Result<Vec<Value>> {
        if self.form_of(value) != Form::Wide {
            return Ok(vec![self.build.resize(extension(is_signed), value, Type::I64)]);
        }
        let (module, width) = (self.module, self.width_of(value));
        let count = limb_count(width)?;
        let mut limbs: Vec<Value> = match module.as_int(value) {
            Some(known) => (0..count).map(|index| self.limb(known.lshr(64 * index).low_u64() as i64)).collect(),
            None => {
                let extract =
                    |index| self.build.inst(Op::ExtractValue(module.index_path(&[index])), Type::I64, &[value]);
                (0..count).map(extract).map(Value::from).collect()
            }
        };
        if let (true, Some(top)) = (is_signed, limbs.last_mut()) {
            let spare = (64 * count - width).into();
            let raised = self.op_const(BinaryOp::Shl, *top, spare);
            *top = self.op_const(BinaryOp::AShr, raised, spare);
        }
        Ok(limbs)
    }

    /// The integer of type `ty` that starts with these limbs, of which there are enough.
    pub(super) fn join(&mut self, limbs: &[Value], ty: Type) -> Value {
        if form(self.module, ty) != Form::Wide {
            return self.build.resize(CastOp::ZExt, limbs[0], ty);
        }
        let (width, mut whole) = (self.width(ty), Value::from(self.module.const_zero(ty)));
        for (index, mut limb) in (0..width.div_ceil(64)).zip(limbs.iter().copied()) {
            if let bits @ ..64 = width - 64 * index {
                limb = self.op_const(BinaryOp::And, limb, Int::all_ones(bits).low_u64() as i64);
            }
            whole = self.build.inst(Op::InsertValue(self.module.index_path(&[index])), ty, &[whole, limb]).into();
        }
        whole
    }

    /// What lies above the highest of `limbs`.
    fn filler(&mut self, limbs: &[Value], is_signed: bool) -> Value {
        if is_signed { self.op_const(BinaryOp::AShr, limbs[limbs.len() - 1], 63) } else { self.limb(0) }
    }

    pub(super) fn wide_resize(&mut self, value: Value, is_signed: bool) -> Result<Value> {
        let mut limbs = self.limbs(value, is_signed)?;
        let filler = self.filler(&limbs, is_signed);
        limbs.resize(limb_count(self.width(self.ty))? as usize, filler);
        Ok(self.join(&limbs, self.ty))
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        use BinaryOp::*;
        if op.can_trap() {
            return self.wide_divide(op, [left, right]);
        }
        let (first, second) = (self.limbs(left, op == AShr)?, self.limbs(right, false)?);
        let limbs = match op {
            And | Or | Xor => first.iter().zip(&second).map(|(&a, &b)| self.op(op, a, b)).collect(),
            Add | Sub => self.sum(op, &first, &second),
            Mul => self.product(&first, &second)?,
            _ => self.shift(op, first, second[0]),
        };
        Ok(self.join(&limbs, self.ty))
    }

    /// `Add` or `Sub`.
    fn sum(&mut self, op: BinaryOp, first: &[Value], second: &[Value]) -> Vec<Value> {
        let wrapped = if op == BinaryOp::Add { IntPredicate::Ult } else { IntPredicate::Ugt };
        let mut carry = self.limb(0);
        let mut step = |(&a, &b)| {
            let partial = self.op(op, a, b);
            let total = self.op(op, partial, carry);
            let wraps = [(partial, a), (total, partial)].map(|(after, before)| self.build.icmp(wrapped, after, before));
            let wraps = self.build.binary(BinaryOp::Or, wraps[0], wraps[1]);
            carry = self.build.cast(CastOp::ZExt, wraps, Type::I64);
            total
        };
        first.iter().zip(second).map(&mut step).collect()
    }

    fn product(&mut self, first: &[Value], second: &[Value]) -> Result<Vec<Value>> {
        let (count, zero) = (first.len(), self.limb(0));
        let mut total = vec![zero; count];
        for (row, &factor) in second.iter().enumerate().filter(|(_, factor)| **factor != zero) {
            let (mut low, mut high) = (vec![zero; row], vec![zero; row + 1]);
            for (position, &limb) in (row..count).zip(first) {
                low.push(self.build.binary(BinaryOp::Mul, limb, factor));
                if position + 1 < count {
                    high.push(self.builtin("ocl_u_mul_hi", Type::I64, &[limb, factor])?);
                }
            }
            total = [low, high].iter().fold(total, |total, part| self.sum(BinaryOp::Add, &total, part));
        }
        Ok(total)
    }

    fn shift(&mut self, op: BinaryOp, mut limbs: Vec<Value>, distance: Value) -> Vec<Value> {
        let (filler, bits) = (self.filler(&limbs, op == BinaryOp::AShr), 64 * limbs.len() as u64);
        if let Some(distance) = self.module.as_u64(distance) {
            return self.shift_by(op, &limbs, filler, distance.min(bits));
        }
        for step in (0..bits.next_power_of_two().ilog2()).map(|power| 1 << power) {
            let applies = self.op_const(BinaryOp::And, distance, step as i64);
            let applies = self.build.icmp(IntPredicate::Ne, applies, self.limb(0));
            let shifted = self.shift_by(op, &limbs, filler, step);
            limbs = shifted.into_iter().zip(limbs).map(|(new, old)| self.build.select(applies, new, old)).collect();
        }
        limbs
    }

    fn shift_by(&mut self, op: BinaryOp, limbs: &[Value], filler: Value, distance: u64) -> Vec<Value> {
        let offset = if op == BinaryOp::Shl { -(distance as i64) } else { distance as i64 };
        let (whole, bits) = (offset.div_euclid(64), offset.rem_euclid(64));
        let limb =
            |index: i64| usize::try_from(index).ok().and_then(|index| limbs.get(index)).copied().unwrap_or(filler);
        let mut shifted = |index| {
            let low = self.op_const(BinaryOp::LShr, limb(index + whole), bits);
            if bits == 0 {
                return low;
            }
            let high = self.op_const(BinaryOp::Shl, limb(index + whole + 1), 64 - bits);
            self.op(BinaryOp::Or, low, high)
        };
        (0..limbs.len() as i64).map(&mut shifted).collect()
    }

    /// The highest limb that differs decides.
    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Value> {
        use IntPredicate::*;
        let (first, second) = (self.limbs(left, predicate.is_signed())?, self.limbs(right, predicate.is_signed())?);
        let unsigned = match predicate {
            Sgt | Sge => Ugt,
            Slt | Sle => Ult,
            _ => predicate,
        };
        let mut holds = Value::from(Const::from(predicate.accepts(std::cmp::Ordering::Equal)));
        for (index, (&a, &b)) in first.iter().zip(&second).enumerate() {
            let decided = self.build.icmp(if index + 1 == first.len() { predicate } else { unsigned }, a, b);
            let is_same = self.build.icmp(Eq, a, b);
            holds = self.build.select(is_same, holds, decided);
        }
        Ok(holds)
    }
}

fn limb_count(width: u32) -> Result<u32> {
    match width.div_ceil(64) {
        count @ ..=MAX_LIMBS => Ok(count),
        _ => refuse(format!("it computes with more than {} bits", 64 * MAX_LIMBS)),
    }
}
