//! Floats of up to 64 bits, as `f64`s.
//!
//! An `f64` holds every narrower value exactly, and has enough digits that `+ - * /` and `sqrt` round correctly when
//! they are done in it and then narrowed.

use rustc_apfloat::{Float as _, FloatConvert, Round, ieee};
use sinter_ir::{BinaryOp, Float, FloatKind};

use crate::error::{Result, unsupported};

/// A format that the interpreter can compute in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Real {
    Half,
    BFloat,
    Single,
    Double,
}

/// Evaluates `$body` with `$format` standing for the software float of `$real`.
macro_rules! in_format {
    ($real:expr, $format:ident => $body:expr) => {
        in_format!($real, $format => $body; Half BFloat Single Double)
    };
    ($real:expr, $format:ident => $body:expr; $($name:ident)*) => {
        match $real {
            $(Real::$name => {
                type $format = ieee::$name;
                $body
            })*
        }
    };
}

pub(crate) fn is_nan(value: Float) -> bool {
    Real::of(value.kind()).is_ok_and(|real| real.decode(value.bits() as u64).is_nan())
}

impl Real {
    pub(crate) fn of(kind: FloatKind) -> Result<Self> {
        match kind {
            FloatKind::Half => Ok(Self::Half),
            FloatKind::BFloat => Ok(Self::BFloat),
            FloatKind::Float => Ok(Self::Single),
            FloatKind::Double => Ok(Self::Double),
            _ => Err(unsupported(format!("arithmetic on `{}`", kind.keyword()))),
        }
    }

    pub(crate) fn width(self) -> u8 {
        [16, 16, 32, 64][self as usize]
    }

    #[inline]
    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::BFloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Half => {
                let wide: ieee::Double = ieee::Half::from_bits(bits.into()).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
        }
    }

    #[inline]
    pub(crate) fn encode(self, value: f64) -> u64 {
        match self {
            Self::Double => value.to_bits(),
            Self::Single => (value as f32).to_bits().into(),
            _ => self.encode_rounding(value, Round::NearestTiesToEven),
        }
    }

    pub(crate) fn encode_rounding(self, value: f64, round: Round) -> u64 {
        let wide = ieee::Double::from_bits(value.to_bits().into());
        in_format!(self, F => FloatConvert::<F>::convert_r(wide, round, &mut false).value.to_bits() as u64)
    }

    pub(crate) fn encode_signed(self, value: i128, round: Round) -> u64 {
        in_format!(self, F => F::from_i128_r(value, round).value.to_bits() as u64)
    }

    pub(crate) fn encode_unsigned(self, value: u128, round: Round) -> u64 {
        in_format!(self, F => F::from_u128_r(value, round).value.to_bits() as u64)
    }

    /// `a * b + c` with one rounding, which computing in `f64` would not give.
    pub(crate) fn fused(self, operands: [u64; 3], round: Round) -> u64 {
        let [a, b, c] = operands.map(|bits| self.decode(bits));
        match (self, round) {
            (Self::Double, Round::NearestTiesToEven) => libm::fma(a, b, c).to_bits(),
            (Self::Single, Round::NearestTiesToEven) => libm::fmaf(a as f32, b as f32, c as f32).to_bits().into(),
            _ => in_format!(self, F => {
                let [a, b, c] = operands.map(|bits| F::from_bits(bits.into()));
                a.mul_add_r(b, c, round).value.to_bits() as u64
            }),
        }
    }

    /// A sum, difference, product or quotient in any rounding mode.
    pub(crate) fn rounded(self, op: BinaryOp, left: u64, right: u64, round: Round) -> u64 {
        in_format!(self, F => {
            let (a, b) = (F::from_bits(left.into()), F::from_bits(right.into()));
            let result = match op {
                BinaryOp::FAdd => a.add_r(b, round),
                BinaryOp::FSub => a.sub_r(b, round),
                BinaryOp::FMul => a.mul_r(b, round),
                _ => a.div_r(b, round),
            };
            result.value.to_bits() as u64
        })
    }

    /// A square root in any rounding mode: the nearest, moved by one place if its square lies on the wrong side.
    pub(crate) fn root(self, bits: u64, round: Round) -> u64 {
        let value = self.decode(bits);
        let nearest = self.encode(value.sqrt());
        // Scaling keeps the difference from underflowing.
        let scale = if value < 1.0 { libm::ldexp(1.0, 200) } else { 1.0 };
        let root = self.decode(nearest) * scale;
        let excess = libm::fma(root, root, -value * scale * scale);
        match round {
            Round::TowardZero | Round::TowardNegative if excess > 0.0 => nearest - 1,
            Round::TowardPositive if excess < 0.0 => nearest + 1,
            _ => nearest,
        }
    }

    /// The bit that `llvm.is.fpclass` has for the class of a value.
    pub(crate) fn class(self, bits: u64) -> u64 {
        in_format!(self, F => {
            let value = F::from_bits(bits.into());
            let rank = [value.is_zero(), value.is_denormal(), value.is_normal(), true].into_iter().take_while(|is| !is);
            match (value.is_nan(), value.is_negative()) {
                (true, _) => 2 >> u8::from(value.is_signaling()),
                (false, true) => 0x20 >> rank.count(),
                (false, false) => 0x40 << rank.count(),
            }
        })
    }
}
