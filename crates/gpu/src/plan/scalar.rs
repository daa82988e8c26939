//! The number types of buffers and arguments, and values of them.

use std::fmt;

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

/// The type of a buffer's elements or of a scalar argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after Rust's types")]
#[non_exhaustive]
pub enum ScalarType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl ScalarType {
    /// Every type.
    #[doc(hidden)]
    pub const ALL: [Self; 11] = [
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::F16,
        Self::F32,
        Self::F64,
    ];

    /// The spelling in a plan, such as `f32`.
    pub fn name(self) -> &'static str {
        match self {
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// The size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether this is `f16`, `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A number of a given type. Equality compares bits, so `0.0` and `-0.0` differ and a NaN equals itself.
///
/// ```
/// # use sinter_gpu::plan::Scalar;
/// assert_eq!(Scalar::from(-2_i16).bytes(), [0xfe, 0xff]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scalar {
    ty: ScalarType,
    /// Little-endian, and zero beyond the type's size.
    bytes: [u8; 8],
}

impl Scalar {
    /// The value whose representation is the low bits of `bits`.
    pub fn from_bits(ty: ScalarType, bits: u64) -> Self {
        let mut bytes = bits.to_le_bytes();
        bytes[ty.size()..].fill(0);
        Self { ty, bytes }
    }

    /// The `f16` that is nearest to `value`.
    pub fn f16(value: f64) -> Self {
        let half: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
        Self::from_bits(ScalarType::F16, half.to_bits() as u64)
    }

    /// The number, if it is a float of any width.
    pub fn to_f64(self) -> Option<f64> {
        match self.ty {
            ScalarType::F16 => {
                let wide: Double = Half::from_bits(self.bits().into()).convert(&mut false).value;
                Some(f64::from_bits(wide.to_bits() as u64))
            }
            ScalarType::F32 => Some(f32::from_bits(self.bits() as u32).into()),
            ScalarType::F64 => Some(f64::from_bits(self.bits())),
            _ => None,
        }
    }

    /// The type of the value.
    pub fn ty(self) -> ScalarType {
        self.ty
    }

    /// The representation, zero-extended.
    pub fn bits(self) -> u64 {
        u64::from_le_bytes(self.bytes)
    }

    /// The representation in memory, little-endian.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.ty.size()]
    }
}

macro_rules! scalar_from {
    ($($rust:ty => $ty:ident),*) => {$(
        impl From<$rust> for Scalar {
            fn from(value: $rust) -> Self {
                let mut bytes = [0; 8];
                bytes[..size_of::<$rust>()].copy_from_slice(&value.to_le_bytes());
                Self { ty: ScalarType::$ty, bytes }
            }
        }
    )*};
}

scalar_from!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64);
scalar_from!(f32 => F32, f64 => F64);

/// Writes the number alone. A finite float gets enough digits to be read back exactly by way of an `f64`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.bits();
        match self.ty {
            ScalarType::I8 => (bits as i8).fmt(f),
            ScalarType::I16 => (bits as i16).fmt(f),
            ScalarType::I32 => (bits as i32).fmt(f),
            ScalarType::I64 => (bits as i64).fmt(f),
            ScalarType::U8 | ScalarType::U16 | ScalarType::U32 | ScalarType::U64 => bits.fmt(f),
            ScalarType::F16 | ScalarType::F64 => write!(f, "{:?}", self.to_f64().expect("it is a float")),
            ScalarType::F32 => {
                // JSON readers round twice, first to `f64`, and the shortest digits do not always survive that.
                let value = f32::from_bits(bits as u32);
                let shortest = format!("{value:?}");
                if shortest.parse().is_ok_and(|wide: f64| wide as f32 == value) {
                    f.write_str(&shortest)
                } else {
                    write!(f, "{:?}", f64::from(value))
                }
            }
        }
    }
}
