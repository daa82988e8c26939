//! Plans as JSON text.

mod read;
mod value;
mod write;

use super::{Scalar, ScalarType};

/// JSON has no literals for these floats, so a plan gives them as strings.
const NON_FINITE: [&str; 3] = ["inf", "-inf", "nan"];

/// The float of type `ty` that one of those strings stands for.
fn non_finite(ty: ScalarType, name: &str) -> Option<Scalar> {
    let bits: [u64; 3] = match ty {
        ScalarType::F16 => [0x7C00, 0xFC00, 0x7E00],
        ScalarType::F32 => [0x7F80_0000, 0xFF80_0000, 0x7FC0_0000],
        ScalarType::F64 => [0x7FF0 << 48, 0xFFF0 << 48, 0x7FF8 << 48],
        _ => return None,
    };
    Some(Scalar::from_bits(ty, bits[NON_FINITE.iter().position(|&word| word == name)?]))
}
