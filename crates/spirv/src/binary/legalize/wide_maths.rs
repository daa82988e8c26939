//! Division of integers of more than 64 bits, and their conversion to and from floats, in terms of simpler operations.

use sinter_ir::{BinaryOp, CastOp, FloatPredicate, Int, IntPredicate, Intrinsic, Op, Type, Value};

use super::Legalizer;
use crate::binary::refusal::Result;

impl Legalizer<'_> {
    /// `-value` where `is_negative` holds.
    fn with_sign(&mut self, value: Value, is_negative: Option<Value>) -> Value {
        let Some(is_negative) = is_negative else { return value };
        let negated = self.build.binary(BinaryOp::Sub, self.build.int(self.build.type_of(value), 0), value);
        self.build.select(is_negative, negated, value)
    }

    /// Long division, one bit in each round. The dividend is shifted out as the quotient is shifted in.
    pub(super) fn wide_divide(&mut self, op: BinaryOp, operands: [Value; 2]) -> Result<Value> {
        let (ty, width, is_signed) = (self.ty, self.width(self.ty), matches!(op, BinaryOp::SDiv | BinaryOp::SRem));
        let signs = operands.map(|operand| is_signed.then(|| self.is_negative(operand)));
        let [dividend, divisor] = [0, 1].map(|side| self.with_sign(operands[side], signs[side]));
        let state = self.module.struct_type(&[ty, ty, Type::I32]);
        let start = self.build.insert_value(self.module.const_zero(state), dividend, &[0]);
        let end = self.repeat(None, start, |this, now| {
            let [quotient, rest, round] = [0, 1, 2].map(|field| this.part(now, field));
            let entering = this.op_const(BinaryOp::LShr, quotient, i64::from(width) - 1);
            let doubled = this.op_const(BinaryOp::Shl, rest, 1);
            let rest = this.op(BinaryOp::Or, doubled, entering);
            let (fits, less) =
                (this.build.icmp(IntPredicate::Uge, rest, divisor), this.op(BinaryOp::Sub, rest, divisor));
            let (quotient, bit) = (this.op_const(BinaryOp::Shl, quotient, 1), this.build.cast(CastOp::ZExt, fits, ty));
            let next = [
                this.op(BinaryOp::Or, quotient, bit),
                this.build.select(fits, less, rest),
                this.op_const(BinaryOp::Add, round, 1),
            ];
            let goes_on = this.build.icmp(IntPredicate::Ne, round, this.build.int(Type::I32, width.into()));
            Ok((this.assemble(state, |_, field| Ok(next[field as usize]))?, goes_on))
        })?;
        let (field, sign) = match op {
            BinaryOp::URem | BinaryOp::SRem => (1, signs[0]),
            _ => (0, signs[0].zip(signs[1]).map(|(first, second)| self.build.binary(BinaryOp::Xor, first, second))),
        };
        let magnitude = self.part(end, field);
        Ok(self.with_sign(magnitude, sign))
    }

    /// Converts the highest 64 bits. The lowest of those also stands for all below it, so there is only one rounding.
    pub(super) fn wide_to_float(&mut self, value: Value, is_signed: bool) -> Result<Value> {
        let (ty, sign) = (self.build.type_of(value), is_signed.then(|| self.is_negative(value)));
        let magnitude = self.with_sign(value, sign);
        let zeros = self.count(Intrinsic::Ctlz, magnitude)?;
        let (zeros, most) = (self.build.cast(CastOp::Trunc, zeros, Type::I32), self.width(ty) - 64);
        let excess = self.integer_intrinsic(Intrinsic::USubSat, &[self.build.int(Type::I32, most.into()), zeros])?;
        let distance = self.build.cast(CastOp::ZExt, excess, ty);
        let kept = self.op(BinaryOp::LShr, magnitude, distance);
        let restored = self.op(BinaryOp::Shl, kept, distance);
        let is_inexact = self.build.icmp(IntPredicate::Ne, restored, magnitude);
        let [kept, sticky] = [kept, is_inexact].map(|bits| self.build.resize(CastOp::ZExt, bits, Type::I64));
        let bits = self.op(BinaryOp::Or, kept, sticky);
        let float = self.build.cast(CastOp::UiToFp, bits, self.ty);
        let float = self.builtin("ocl_ldexp", self.ty, &[float, excess])?;
        Ok(sign.map_or(float, |is_negative| {
            let negated = self.build.inst(Op::FNeg, self.ty, &[float]);
            self.build.select(is_negative, negated, float)
        }))
    }

    pub(super) fn float_to_wide(&mut self, value: Value, is_signed: bool) -> Result<Value> {
        let ty = self.build.type_of(value);
        let magnitude = self.builtin("ocl_fabs", ty, &[value])?;
        let exponent = self.builtin("ocl_ilogb", Type::I32, &[magnitude])?;
        let top = self.build.int(Type::I32, 63);
        let exponent = self.integer_intrinsic(Intrinsic::SMax, &[exponent, top])?;
        let (excess, back) = (self.op(BinaryOp::Sub, exponent, top), self.op(BinaryOp::Sub, top, exponent));
        let scaled = self.builtin("ocl_ldexp", ty, &[magnitude, back])?;
        let bits = self.build.cast(CastOp::FpToUi, scaled, Type::I64);
        let [bits, distance] = [bits, excess].map(|int| self.build.cast(CastOp::ZExt, int, self.ty));
        let whole = self.op(BinaryOp::Shl, bits, distance);
        let sign = is_signed.then(|| self.build.fcmp(FloatPredicate::Olt, value, self.module.const_zero(ty)));
        Ok(self.with_sign(whole, sign))
    }

    pub(super) fn float_to_wide_saturated(&mut self, value: Value, to: Type, is_signed: bool) -> Result<Value> {
        let (ty, width) = (self.build.type_of(value), self.width(to));
        let plain = self.build.cast(if is_signed { CastOp::FpToSi } else { CastOp::FpToUi }, value, to);
        // Where the float is too narrow for this power of two it is infinite, and only infinity saturates.
        let one = self.build.cast(CastOp::UiToFp, self.build.int(Type::I32, 1), ty);
        let power = self.build.int(Type::I32, i64::from(width) - i64::from(is_signed));
        let (bound, zero) = (self.builtin("ocl_ldexp", ty, &[one, power])?, self.module.const_zero(ty).into());
        let limits = if is_signed {
            let lowest = self.build.inst(Op::FNeg, ty, &[bound]).into();
            vec![
                (FloatPredicate::Oge, bound, Int::signed_max(width)),
                (FloatPredicate::Ole, lowest, Int::signed_min(width)),
                (FloatPredicate::Uno, zero, Int::zero(width)),
            ]
        } else {
            vec![(FloatPredicate::Oge, bound, Int::all_ones(width)), (FloatPredicate::Ule, zero, Int::zero(width))]
        };
        Ok(limits.into_iter().fold(plain, |otherwise, (predicate, bound, limit)| {
            let applies = self.build.fcmp(predicate, value, bound);
            self.build.select(applies, self.splat(to, limit), otherwise)
        }))
    }
}
