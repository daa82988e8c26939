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

    /// The intrinsics that the IR knows only by the `words` of their names, so that their types are not verified.
    pub(super) fn named_float_intrinsic(&mut self, words: &[&str], arguments: &[Value]) -> Result<Option<Value>> {
        let (module, Some(&value)) = (self.module, arguments.first()) else { return Ok(None) };
        let (ty, result) = (self.build.type_of(value), self.ty);
        if let (["convert", "from", "fp16", ..], Type::I16) = (words, ty) {
            let half = self.build.cast(CastOp::Bitcast, value, Type::F16);
            return Ok(module.float_kind(result).map(|_| self.build.cast(CastOp::FpExt, half, result)));
        } else if !matches!(module.scalar_type(ty), Type::F16 | Type::F32 | Type::F64) {
            return Ok(None);
        }
        let gives_pair = result == module.struct_type(&[ty; 2]);
        let gives_ints =
            module.int_width(module.scalar_type(result)).is_some_and(|width| self.ints_like(ty, width) == result);
        Ok(Some(match *words {
            [name @ ("asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh"), ..] => {
                self.lanewise(&format!("ocl_{name}"), result, arguments)?
            }
            [name @ ("sincos" | "sincospi"), ..] if gives_pair => {
                let parts = ["sin", "cos"].map(|part| format!("ocl_{part}{}", &name["sincos".len()..]));
                self.assemble(result, |this, index| this.lanewise(&parts[index as usize], ty, &[value]))?
            }
            ["modf", ..] if gives_pair => {
                let (fraction, whole) = self.with_second_result("ocl_modf", value, ty)?;
                self.assemble(result, |_, index| Ok([fraction, whole][index as usize]))?
            }
            [name @ ("lround" | "llround" | "lrint" | "llrint"), ..] if gives_ints => {
                let whole =
                    self.lanewise(if name.ends_with("round") { "ocl_round" } else { "ocl_rint" }, ty, &[value])?;
                self.build.cast(CastOp::FpToSi, whole, result)
            }
            ["convert", "to", "fp16", ..] if result == Type::I16 && !self.is_vector(ty) => {
                let half = self.build.cast(CastOp::FpTrunc, value, Type::F16);
                self.build.cast(CastOp::Bitcast, half, result)
            }
            ["vector", "reduce", name @ ("fmaximum" | "fminimum"), ..]
                if result == module.scalar_type(ty) && result != ty =>
            {
                let mut so_far = self.part(value, 0);
                for index in 1..self.parts(ty)? {
                    let lane = self.part(value, index);
                    so_far = self.extremum(name == "fmaximum", true, [so_far, lane])?;
                }
                so_far
            }
            _ => return Ok(None),
        }))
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

    /// Calls a builtin that stores a second result, of type `second`, through a pointer.
    fn with_second_result(&mut self, name: &str, value: Value, second: Type) -> Result<(Value, Value)> {
        let (module, ty) = (self.module, self.build.type_of(value));
        if form(module, ty) == Form::Scattered {
            let mut seconds = Vec::new();
            let firsts = self.assemble(ty, |this, index| {
                let lane = this.part(value, index);
                let (first, second) = this.with_second_result(name, lane, module.scalar_type(second))?;
                seconds.push(second);
                Ok(first)
            })?;
            return Ok((firsts, self.assemble(second, |_, index| Ok(seconds[index as usize]))?));
        }
        let start = self.build.body.start_of(self.build.body.entry());
        let slot = Builder::new(module, self.build.body, start).alloca(second, module.align_of(second));
        let first = self.builtin(name, ty, &[value, slot])?;
        Ok((first, self.build.load(second, slot, module.align_of(second))))
    }

    fn frexp(&mut self, value: Value) -> Result<Value> {
        let (module, ints) = (self.module, self.ints_like(self.build.type_of(value), 32));
        let (fraction, exponent) = self.with_second_result("ocl_frexp", value, ints)?;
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
