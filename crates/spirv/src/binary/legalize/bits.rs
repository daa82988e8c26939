//! The intrinsics that count and move bits.

use sinter_ir::{BinaryOp, CastOp, Int, IntPredicate, Intrinsic, Type, Value};

use super::Legalizer;
use crate::binary::forms::{Form, carrier};
use crate::binary::refusal::Result;

impl Legalizer<'_> {
    pub(super) fn bit_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Value> {
        match (intrinsic, arguments) {
            (Intrinsic::BSwap, _) => Ok(self.reverse(arguments[0], 8)),
            (Intrinsic::BitReverse, _) => Ok(self.reverse(arguments[0], 1)),
            (_, &[high, low, distance]) => Ok(self.funnel_shift(intrinsic == Intrinsic::FShl, [high, low], distance)),
            _ if self.form_of(arguments[0]) == Form::Scattered => self.assemble(self.ty, |this, index| {
                let lane = this.part(arguments[0], index);
                this.count(intrinsic, lane)
            }),
            _ => self.count(intrinsic, arguments[0]),
        }
    }

    /// Reverses the order of groups of `unit` bits, by swapping ever larger neighbours.
    fn reverse(&mut self, value: Value, unit: u32) -> Value {
        let (width, full) = (self.width(self.ty), self.width(self.ty).next_power_of_two());
        let ty = self.ints_like(self.ty, full);
        let mut bits = self.build.cast(CastOp::ZExt, value, ty);
        for size in (unit.ilog2()..full.ilog2()).map(|power| 1 << power) {
            let strides = (size * 2u32).ilog2()..full.ilog2();
            let lower = strides.fold(Int::all_ones(size).zext(full), |mask, power| mask.or(&mask.shl(1 << power)));
            let lower = self.splat(ty, lower);
            let (low, high) = (self.op(BinaryOp::And, bits, lower), self.op_const(BinaryOp::LShr, bits, size.into()));
            let (up, down) = (self.op_const(BinaryOp::Shl, low, size.into()), self.op(BinaryOp::And, high, lower));
            bits = self.op(BinaryOp::Or, up, down);
        }
        self.field(bits, full - width, self.ty)
    }

    fn funnel_shift(&mut self, goes_left: bool, [high, low]: [Value; 2], distance: Value) -> Value {
        let (width, kept) = (self.width(self.ty), if goes_left { high } else { low });
        if width == 1 {
            return kept;
        }
        let distance = match self.module.as_splat_int(distance).and_then(|known| known.to_u64()) {
            Some(known) => self.build.int(self.ty, (known % u64::from(width)) as i64),
            None if width.is_power_of_two() => self.op_const(BinaryOp::And, distance, i64::from(width) - 1),
            None => self.op_const(BinaryOp::URem, distance, width.into()),
        };
        let [along, against] =
            if goes_left { [BinaryOp::Shl, BinaryOp::LShr] } else { [BinaryOp::LShr, BinaryOp::Shl] };
        // The other half moves in two steps, since one by the whole width would be undefined.
        let rest = self.op(BinaryOp::Sub, self.build.int(self.ty, i64::from(width) - 1), distance);
        let entering = self.op_const(against, if goes_left { low } else { high }, 1);
        let (staying, entering) = (self.op(along, kept, distance), self.op(against, entering, rest));
        self.op(BinaryOp::Or, staying, entering)
    }

    /// `ctpop`, `ctlz` or `cttz`.
    pub(super) fn count(&mut self, intrinsic: Intrinsic, value: Value) -> Result<Value> {
        let (ty, width) = (self.build.type_of(value), self.width_of(value));
        let (count, spare) = if self.form_of(value) == Form::Wide {
            (self.count_limbs(intrinsic, value)?, width.next_multiple_of(64) - width)
        } else {
            let wider = self.module.shaped_like(ty, carrier(self.module, width));
            let bits = self.build.cast(CastOp::ZExt, value, wider);
            let name = match intrinsic {
                Intrinsic::CtPop => "BitCount",
                Intrinsic::Ctlz => "ocl_clz",
                _ => "ocl_ctz",
            };
            (self.builtin(name, wider, &[bits])?, self.width(wider) - width)
        };
        let count = match intrinsic {
            Intrinsic::Ctlz => self.op_const(BinaryOp::Sub, count, spare.into()),
            Intrinsic::Cttz if spare > 0 => self.integer_intrinsic(
                Intrinsic::UMin,
                &[count, self.build.int(self.build.type_of(count), width.into())],
            )?,
            _ => count,
        };
        Ok(self.build.resize(CastOp::ZExt, count, ty))
    }

    fn count_limbs(&mut self, intrinsic: Intrinsic, value: Value) -> Result<Value> {
        let (mut limbs, zero) = (self.limbs(value, false)?, self.build.int(Type::I64, 0));
        // The limb at which counting starts comes last.
        if intrinsic == Intrinsic::Cttz {
            limbs.reverse();
        }
        limbs.into_iter().try_fold(zero, |beyond, limb| {
            let own = self.count(intrinsic, limb)?;
            let total = self.op(BinaryOp::Add, beyond, own);
            if intrinsic == Intrinsic::CtPop {
                return Ok(total);
            }
            let is_empty = self.build.icmp(IntPredicate::Eq, limb, zero);
            Ok(self.build.select(is_empty, total, own))
        })
    }
}
