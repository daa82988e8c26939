//! SPIR-V's three floats, to and from the host's numbers.

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float as _, FloatConvert};
use sinter_ir::{Float, FloatKind};

pub(super) fn to_f64(float: Float) -> Option<f64> {
    Some(match float.kind() {
        FloatKind::Half => {
            let wide: Double = Half::from_bits(float.bits()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        FloatKind::Float => f32::from_bits(float.bits() as u32).into(),
        FloatKind::Double => f64::from_bits(float.bits() as u64),
        _ => return None,
    })
}

/// The nearest float of this kind.
pub(super) fn from_f64(kind: FloatKind, number: f64) -> Option<Float> {
    Some(match kind {
        FloatKind::Half => {
            let half: Half = Double::from_bits(number.to_bits().into()).convert(&mut false).value;
            Float::from_bits(kind, half.to_bits())
        }
        FloatKind::Float => Float::from_f32(number as f32),
        FloatKind::Double => Float::from_f64(number),
        _ => return None,
    })
}

/// The same for an integer, which going through an `f64` could round twice.
pub(super) fn from_integer(kind: FloatKind, number: i128) -> Option<Float> {
    if kind == FloatKind::Float { Some(Float::from_f32(number as f32)) } else { from_f64(kind, number as f64) }
}
