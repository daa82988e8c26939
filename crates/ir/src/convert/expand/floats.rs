//! Older code for the intrinsics on floats whose results are exact.

use super::Expander;
use crate::float::{Float, FloatKind};
use crate::handle::Type;
use crate::int::Int;
use crate::op::BinaryOp::{Add, And, FAdd, FMul, FSub, LShr, Or, Shl, Sub};
use crate::op::FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, Uno};
use crate::op::{CastOp, IntPredicate};
use crate::value::Value;

/// An IEEE format whose leading bit is implied.
#[derive(Clone, Copy)]
struct Format {
    kind: FloatKind,
    /// How many bits the fraction has.
    fraction: u32,
}

impl Format {
    fn of(kind: FloatKind) -> Option<Self> {
        let fraction = match kind {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double => 52,
            FloatKind::Fp128 => 112,
            FloatKind::X86Fp80 | FloatKind::PpcFp128 => return None,
        };
        Some(Self { kind, fraction })
    }

    /// The bias, which is also the greatest exponent.
    fn bias(self) -> i64 {
        (1 << (self.kind.bits() - self.fraction - 2)) - 1
    }

    fn sign(self) -> u128 {
        1 << (self.kind.bits() - 1)
    }

    /// The bits of 2 to the power of `exponent`, or of infinity if that is too large.
    fn power_of_two(self, exponent: i64) -> u128 {
        ((exponent.min(self.bias() + 1) + self.bias()) as u128) << self.fraction
    }

    fn infinity(self) -> u128 {
        self.power_of_two(i64::MAX)
    }
}

impl Expander<'_, '_> {
    pub(super) fn on_floats(&mut self, stem: &str, arguments: &[Value], result: Type) -> Option<Value> {
        let format = Format::of(self.format_of(arguments[0])?);
        match (stem, arguments) {
            // LLVM assumes the default rounding, which is to even.
            ("roundeven", _) => Some(self.intrinsic("nearbyint", arguments)),
            ("lround" | "llround" | "lrint" | "llrint", _) => {
                let rounded = self.intrinsic(stem.trim_start_matches('l'), arguments);
                Some(self.cast(CastOp::FpToSi, rounded, result))
            }
            ("sincos", _) => {
                let [sine, cosine] = ["sin", "cos"].map(|stem| self.intrinsic(stem, arguments));
                Some(self.pair(sine, cosine))
            }
            ("modf", &[value]) => Some(self.split_at_point(format?, value)),
            ("minimum" | "maximum" | "minimumnum" | "maximumnum", &[left, right]) => {
                Some(self.extremum(format?, stem, left, right))
            }
            ("is.fpclass", &[value, classes]) => Some(self.is_in_classes(format?, value, self.module.as_u64(classes)?)),
            ("fptosi.sat" | "fptoui.sat", &[value]) => self.saturate(format?, value, result, stem == "fptosi.sat"),
            ("ldexp", &[value, exponent]) => self.scale(format?, value, exponent),
            ("frexp", &[value]) => self.split_exponent(format?, value, result),
            _ => None,
        }
    }

    fn bits_of(&mut self, format: Format, value: Value) -> Value {
        let ty = self.shaped(value, self.module.int_type(format.kind.bits()));
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// A constant with these bits, of the type of `like`, which is a float or an integer of its size.
    fn constant_like(&self, format: Format, like: Value, bits: u128) -> Value {
        let lane = match self.format_of(like) {
            Some(kind) => self.module.const_float(Float::from_bits(kind, bits)),
            None => self.module.const_wide(Int::from_u128(format.kind.bits(), bits)),
        };
        self.module.const_splat(self.type_of(like), lane).into()
    }

    fn masked(&mut self, format: Format, bits: Value, mask: u128) -> Value {
        let mask = self.constant_like(format, bits, mask);
        self.binary(And, bits, mask)
    }

    fn extremum(&mut self, format: Format, stem: &str, left: Value, right: Value) -> Value {
        let is_minimum = stem.starts_with("min");
        let prefers_left = self.fcmp(if is_minimum { Olt } else { Ogt }, left, right);
        let chosen = self.select(prefers_left, left, right);
        // Equal numbers have equal bits, except that the zeros differ in their signs.
        let (left_bits, right_bits) = (self.bits_of(format, left), self.bits_of(format, right));
        let merged = self.binary(if is_minimum { Or } else { And }, left_bits, right_bits);
        let ty = self.type_of(left);
        let (merged, is_equal) = (self.cast(CastOp::Bitcast, merged, ty), self.fcmp(Oeq, left, right));
        let ordered = self.select(is_equal, merged, chosen);
        if stem.ends_with("num") {
            let right_is_nan = self.fcmp(Uno, right, right);
            return self.select(right_is_nan, left, ordered);
        }
        let (has_nan, nan) = (self.fcmp(Uno, left, right), self.binary(FAdd, left, right));
        self.select(has_nan, nan, ordered)
    }

    /// Each class is a range of bit patterns.
    fn is_in_classes(&mut self, format: Format, value: Value, classes: u64) -> Value {
        let (sign, infinity, least_normal) = (format.sign(), format.infinity(), 1 << format.fraction);
        let quiet = infinity | least_normal >> 1;
        let positive = [0..1, 1..least_normal, least_normal..infinity, infinity..infinity + 1];
        let bits = self.bits_of(format, value);
        let magnitude = self.masked(format, bits, sign - 1);

        // From bit 0: the two kinds of NaN, the negative classes from infinity to zero, and the positive ones back.
        let nans = [(magnitude, infinity + 1..quiet), (magnitude, quiet..sign)];
        let negative = positive.clone().map(|range| (bits, sign + range.start..sign + range.end)).into_iter().rev();
        let all = nans.into_iter().chain(negative).chain(positive.map(|range| (bits, range)));
        let mut found = self.int(self.shaped(value, Type::I1), 0);
        for ((tested, range), _) in all.zip(0..).filter(|(_, place)| classes >> place & 1 == 1) {
            let [start, len] =
                [range.start, range.end - range.start].map(|bound| self.constant_like(format, bits, bound));
            let offset = self.binary(Sub, tested, start);
            let is_inside = self.icmp(IntPredicate::Ult, offset, len);
            found = self.binary(Or, found, is_inside);
        }
        found
    }

    fn saturate(&mut self, format: Format, value: Value, result: Type, is_signed: bool) -> Option<Value> {
        let width = self.module.int_width(self.module.scalar_type(result))?;
        let limit = format.power_of_two((width - u32::from(is_signed)).into());
        let (op, least, most, floor) = match is_signed {
            true => (CastOp::FpToSi, Int::signed_min(width), Int::signed_max(width), limit | format.sign()),
            false => (CastOp::FpToUi, Int::zero(width), Int::all_ones(width), 0),
        };
        let mut saturated = self.cast(op, value, result);
        let cases = [(Oge, limit, most), (Ole, floor, least), (Uno, 0, Int::zero(width))];
        for (predicate, bound, instead) in cases {
            let (bound, instead) = (self.constant_like(format, value, bound), self.wide(result, instead));
            let is_outside = self.fcmp(predicate, value, bound);
            saturated = self.select(is_outside, instead, saturated);
        }
        Some(saturated)
    }

    /// `modf`: the fraction and the whole part, both with the sign of `value`.
    fn split_at_point(&mut self, format: Format, value: Value) -> Value {
        let whole = self.intrinsic("trunc", &[value]);
        // An infinity is its own whole part, and has no fraction.
        let (is_whole, difference) = (self.fcmp(Oeq, value, whole), self.binary(FSub, value, whole));
        let zero = self.constant_like(format, value, 0);
        let fraction = self.select(is_whole, zero, difference);
        let fraction = self.intrinsic("copysign", &[fraction, value]);
        self.pair(fraction, whole)
    }

    /// `ldexp`, in three multiplications. Those that scale down stop a whole fraction short of the denormals, so that
    /// only the last one can round.
    fn scale(&mut self, format: Format, mut value: Value, exponent: Value) -> Option<Value> {
        let ty = self.type_of(value);
        if format.kind == FloatKind::Half {
            // Its exponents are too few for such steps, and every result that matters is exact in a `float`.
            let single = self.shaped(value, Type::F32);
            let wide = self.cast(CastOp::FpExt, value, single);
            let scaled = self.scale(Format::of(FloatKind::Float)?, wide, exponent)?;
            return Some(self.cast(CastOp::FpTrunc, scaled, ty));
        }
        let exponent_type = self.module.int_type(self.width_of(exponent)?.max(32));
        let exponent_type = self.shaped(exponent, exponent_type);
        let mut left = self.resize(CastOp::SExt, exponent, exponent_type);
        let (most, least) = (format.bias(), 1 - format.bias());
        for _ in 0..2 {
            let (is_above, is_below) =
                (self.compare(IntPredicate::Sgt, left, most), self.compare(IntPredicate::Slt, left, least));
            let [up, down, none] =
                [most, least + i64::from(format.fraction) + 1, 0].map(|step| self.int_like(left, step));
            let step = self.select(is_below, down, none);
            let step = self.select(is_above, up, step);
            (value, left) = (self.times_power_of_two(format, value, step)?, self.binary(Sub, left, step));
        }
        let [most, least] = [most, least].map(|bound| self.int_like(left, bound));
        let capped = self.choose(IntPredicate::Slt, left, most);
        let clamped = self.choose(IntPredicate::Sgt, capped, least);
        self.times_power_of_two(format, value, clamped)
    }

    fn times_power_of_two(&mut self, format: Format, value: Value, exponent: Value) -> Option<Value> {
        let (ty, bits) = (self.type_of(value), self.shaped(value, self.module.int_type(format.kind.bits())));
        if self.shaped(exponent, Type::I1) != self.shaped(value, Type::I1) {
            return None;
        }
        let biased = self.with_constant(Add, exponent, format.bias());
        let biased = self.resize(CastOp::ZExt, biased, bits);
        let power = self.with_constant(Shl, biased, format.fraction.into());
        let power = self.cast(CastOp::Bitcast, power, ty);
        Some(self.binary(FMul, value, power))
    }

    /// `frexp`: a fraction from one half up to one, and its exponent. Zeros, infinities and NaNs stay as they are.
    fn split_exponent(&mut self, format: Format, value: Value, result: Type) -> Option<Value> {
        let (ty, exponent_type, lift) = (self.type_of(value), self.module.member_type(result, 1)?, format.fraction + 1);
        let bits = self.bits_of(format, value);
        let field = self.masked(format, bits, format.infinity());
        let is_denormal = self.compare(IntPredicate::Eq, field, 0);
        let factor = self.constant_like(format, value, format.power_of_two(lift.into()));
        let lifted = self.binary(FMul, value, factor);
        let normal = self.select(is_denormal, lifted, value);

        let bits = self.bits_of(format, normal);
        let (field, rest) =
            (self.masked(format, bits, format.infinity()), self.masked(format, bits, !format.infinity()));
        let half = self.constant_like(format, bits, format.power_of_two(-1));
        let fraction = self.binary(Or, rest, half);
        let fraction = self.cast(CastOp::Bitcast, fraction, ty);

        let biased = self.with_constant(LShr, field, format.fraction.into());
        let [lifted_bias, bias] = [i64::from(lift), 0].map(|more| self.int_like(biased, format.bias() - 1 + more));
        let bias = self.select(is_denormal, lifted_bias, bias);
        let exponent = self.binary(Sub, biased, bias);
        let exponent = self.resize(CastOp::SExt, exponent, exponent_type);

        // One less than the field is all ones for zero, so one comparison finds both ends.
        let below = self.with_constant(Sub, biased, 1);
        let is_ordinary = self.compare(IntPredicate::Ult, below, 2 * format.bias());
        let zero = self.int(exponent_type, 0);
        let parts = [self.select(is_ordinary, fraction, value), self.select(is_ordinary, exponent, zero)];
        Some(self.pair(parts[0], parts[1]))
    }
}
