//! Floats of up to 64 bits, as `f64`s.
//!
//! An `f64` holds every narrower value exactly, and has enough digits that `+ - * /` and `sqrt` round correctly when
//! they are done in it and then narrowed.

use rustc_apfloat::{Float as _, FloatConvert, Round, ieee};
use sinter_ir::{Float, FloatKind};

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
    pub(crate) fn fused(self, operands: [u64; 3]) -> u64 {
        let [a, b, c] = operands.map(|bits| self.decode(bits));
        match self {
            Self::Double => libm::fma(a, b, c).to_bits(),
            Self::Single => libm::fmaf(a as f32, b as f32, c as f32).to_bits().into(),
            _ => in_format!(self, F => {
                let [a, b, c] = operands.map(|bits| F::from_bits(bits.into()));
                a.mul_add(b, c).value.to_bits() as u64
            }),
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
