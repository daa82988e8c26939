//! Floating-point constants of every LLVM format.

mod decimal;
mod error;
mod literal;
mod rounded;

pub use error::FloatError;
pub(crate) use literal::Spelling;
pub use literal::{Literal, LiteralForm};

/// A floating-point format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatKind {
    /// IEEE binary16.
    Half,
    /// The upper 16 bits of a `float`.
    BFloat,
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// The 80-bit format of the x87.
    X86Fp80,
    /// IEEE binary128.
    Fp128,
    /// The sum of two `double`s.
    PpcFp128,
}

impl FloatKind {
    /// The size in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The name of the type in the IR.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Float => "float",
            Self::Double => "double",
            Self::X86Fp80 => "x86_fp80",
            Self::Fp128 => "fp128",
            Self::PpcFp128 => "ppc_fp128",
        }
    }

    const fn hex_prefix(self) -> &'static str {
        match self {
            Self::Half => "0xH",
            Self::BFloat => "0xR",
            Self::Float | Self::Double => "0x",
            Self::X86Fp80 => "0xK",
            Self::Fp128 => "0xL",
            Self::PpcFp128 => "0xM",
        }
    }
}

/// A floating-point constant. Equality is by bits, so a NaN equals itself and the two zeros differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    /// A `u128` would force its alignment on every constant.
    bytes: [u8; 16],
}

impl Float {
    /// The constant that `bitcast` makes of the lowest `kind.bits()` bits.
    #[inline]
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bytes: (bits & u128::MAX >> (128 - kind.bits())).to_le_bytes() }
    }

    /// A `float`.
    #[inline]
    pub fn from_f32(value: f32) -> Self {
        Self::from_bits(FloatKind::Float, value.to_bits().into())
    }

    /// A `double`.
    #[inline]
    pub fn from_f64(value: f64) -> Self {
        Self::from_bits(FloatKind::Double, value.to_bits().into())
    }

    /// The format.
    #[inline]
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// What `bitcast` to an integer gives.
    #[inline]
    pub fn bits(self) -> u128 {
        u128::from_le_bytes(self.bytes)
    }
}
