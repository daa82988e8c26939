//! The intrinsics on floats, most of which `OpenCL.std` has.

use sinter_ir::{BinaryOp, Builder, CastOp, FloatPredicate, Int, IntPredicate, Intrinsic, Type, Value};

use super::Legalizer;
use crate::binary::forms::{Form, carrier, form};
use crate::binary::refusal::{Result, refuse};
use crate::names::type_name;

impl Legalizer<'_> {
    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Value> {
        use Intrinsic::*;
        let (value, ty) = (arguments[0], self.build.type_of(arguments[0]));
        if !matches!(self.module.scalar_type(ty), Type::F16 | Type::F32 | Type::F64) {
            return refuse("SPIR-V has no such floats");
        }
        let name = match (intrinsic, arguments) {
            (FMulAdd, _) => "mad",
            (NearbyInt | RoundEven, _) => "rint",
            (MinNum, _) => "fmin",
            (MaxNum, _) => "fmax",
            (Minimum | Maximum | MinimumNum | MaximumNum, &[a, b]) => {
                return self.extremum(
                    matches!(intrinsic, Maximum | MaximumNum),
                    matches!(intrinsic, Minimum | Maximum),
                    [a, b],
                );
            }
            (Canonicalize, _) => {
                let one = self.build.cast(CastOp::UiToFp, self.build.int(self.ints_like(ty, 32), 1), ty);
                return Ok(self.build.binary(BinaryOp::FMul, value, one));
            }
            (Powi | Ldexp, &[_, power]) if self.width_of(power) <= 32 => {
                let power = self.build.resize(CastOp::SExt, power, self.ints_like(self.build.type_of(power), 32));
                let spread = self.is_vector(ty) && intrinsic == Powi;
                let power = if spread { self.assemble(self.ints_like(ty, 32), |_, _| Ok(power))? } else { power };
                return self.lanewise(if intrinsic == Powi { "ocl_pown" } else { "ocl_ldexp" }, ty, &[value, power]);
            }
            (Powi | Ldexp, _) => return refuse("SPIR-V's exponents have 32 bits"),
            (Frexp, _) => return self.frexp(value),
            (IsFpClass, &[_, mask]) => return Ok(self.is_in_classes(value, self.module.as_u64(mask).unwrap_or(0))),
            (FpToSiSat | FpToUiSat, _) => return self.saturated(value, self.ty, intrinsic == FpToSiSat),
            _ => intrinsic.keyword(),
        };
        self.lanewise(&format!("ocl_{name}"), ty, arguments)
    }

    /// IEEE 754's minimum and maximum, which put -0 below +0.
    pub(super) fn extremum(&mut self, is_maximum: bool, spreads_nan: bool, [a, b]: [Value; 2]) -> Result<Value> {
        let ty = self.build.type_of(a);
        let extreme = self.lanewise(if is_maximum { "ocl_fmax" } else { "ocl_fmin" }, ty, &[a, b])?;
        // Equal floats differ at most in the sign of a zero.
        let [first, second] =
            [a, b].map(|float| self.build.cast(CastOp::Bitcast, float, self.ints_like(ty, self.width(ty))));
        let tied = self.build.binary(if is_maximum { BinaryOp::And } else { BinaryOp::Or }, first, second);
        let (tied, is_tie) = (self.build.cast(CastOp::Bitcast, tied, ty), self.build.fcmp(FloatPredicate::Oeq, a, b));
        let extreme = self.build.select(is_tie, tied, extreme);
        if !spreads_nan {
            return Ok(extreme);
        }
        let (has_nan, nan) = (self.build.fcmp(FloatPredicate::Uno, a, b), self.build.binary(BinaryOp::FAdd, a, b));
        Ok(self.build.select(has_nan, nan, extreme))
    }

    fn frexp(&mut self, value: Value) -> Result<Value> {
        let (module, ty) = (self.module, self.build.type_of(value));
        let (ints, start) = (self.ints_like(ty, 32), self.build.body.start_of(self.build.body.entry()));
        let slot = Builder::new(module, self.build.body, start).alloca(ints, module.align_of(ints));
        let fraction = self.builtin("ocl_frexp", ty, &[value, slot])?;
        let exponent = self.build.load(ints, slot, module.align_of(ints));
        let exponent = self.build.resize(CastOp::SExt, exponent, module.member_type(self.ty, 1).unwrap_or(ints));
        self.assemble(self.ty, |_, index| Ok([fraction, exponent][index as usize]))
    }

    /// Each class is a range of bit patterns, with one sign or, for a NaN, with either.
    fn is_in_classes(&mut self, value: Value, mask: u64) -> Value {
        let (ty, width) = (self.build.type_of(value), self.width_of(value));
        let fraction = [10, 23, 52][width.ilog2() as usize - 4];
        let (sign, normal) = (1u64 << (width - 1), 1u64 << fraction);
        let (infinity, ints) = (sign - normal, self.ints_like(ty, width));
        let positive = [0..1, 1..normal, normal..infinity, infinity..infinity + 1];
        let nans = [infinity + 1..infinity + normal / 2, infinity + normal / 2..sign];
        let bits = self.build.cast(CastOp::Bitcast, value, ints);
        let magnitude = self.op_const(BinaryOp::And, bits, (sign - 1) as i64);
        let classes = (nans.into_iter().map(|range| (magnitude, 0, range)))
            .chain(positive.clone().into_iter().rev().map(|range| (bits, sign, range)))
            .chain(positive.into_iter().map(|range| (bits, 0, range)));
        let wanted = classes.enumerate().filter(|(class, _)| mask >> class & 1 == 1);
        wanted.fold(self.build.int(self.ty, 0), |so_far, (_, (bits, sign, range))| {
            let offset = self.op_const(BinaryOp::Sub, bits, (sign + range.start) as i64);
            let is_within =
                self.build.icmp(IntPredicate::Ult, offset, self.build.int(ints, (range.end - range.start) as i64));
            self.op(BinaryOp::Or, so_far, is_within)
        })
    }

    fn saturated(&mut self, value: Value, to: Type, is_signed: bool) -> Result<Value> {
        let (module, width) = (self.module, self.width(to));
        match form(module, to) {
            Form::Wide => return self.float_to_wide_saturated(value, to, is_signed),
            Form::Scattered => {
                return self.assemble(to, |this, index| {
                    let lane = this.part(value, index);
                    this.saturated(lane, module.scalar_type(to), is_signed)
                });
            }
            _ => {}
        }
        let wider = module.shaped_like(to, carrier(module, width));
        let (name, result) =
            (if is_signed { "ConvertFToS" } else { "ConvertFToU" }, type_name(module, wider, !is_signed));
        let mut int = self.builtin(&format!("{name}_R{}_sat", result.unwrap_or_default()), wider, &[value])?;
        let limits = match (wider == to, is_signed) {
            (true, _) => Vec::new(),
            (_, true) => vec![
                (Intrinsic::SMin, Int::signed_max(width).sext(64)),
                (Intrinsic::SMax, Int::signed_min(width).sext(64)),
            ],
            (_, false) => vec![(Intrinsic::UMin, Int::all_ones(width).zext(64))],
        };
        for (clamp, limit) in limits {
            int = self.integer_intrinsic(clamp, &[int, self.build.int(wider, limit.low_u64() as i64)])?;
        }
        Ok(self.build.cast(CastOp::Trunc, int, to))
    }
}
