//! Floats as text, read and written bit for bit, and the rounding that this takes.
//!
//! Up to LLVM 22, a literal without a letter after `0x`, and every decimal one, denotes a `double`. Narrower formats
//! accept it only if nothing is lost, and wider formats never do. What LLVM 23 adds is in [`super::rounded`].

use std::fmt;
use std::io::Write;

use rustc_apfloat::{Float as _, ieee};

use super::decimal::{parse_decimal, write_everyday};
use super::error::FloatError;
use super::{Float, FloatKind, rounded};

const DOUBLE_EXPONENT: u64 = 0x7FF << 52;
const DOUBLE_FRACTION: u64 = (1 << 52) - 1;

/// A float as it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Literal {
    /// Its value.
    pub value: Float,
    /// What its spelling says about the text.
    pub form: LiteralForm,
}

/// Which LLVMs spell a float this way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiteralForm {
    /// All of them.
    Decimal,
    /// All read it, and those up to 22 print it.
    OldHex,
    /// Only those with [`Feature::FloatLiterals`](crate::Feature::FloatLiterals).
    New,
}

/// How floats are printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// As every LLVM reads them.
    Exact,
    /// The same, but 16-bit floats are decimal where that is exact.
    DecimalHalves,
    /// As LLVM 23 prints them.
    Rounded,
}

impl Float {
    /// `value`, rounded to a format of at most 64 bits.
    pub fn nearest(kind: FloatKind, value: f64) -> Option<Self> {
        match Self::from_double(kind, value.to_bits()) {
            Ok(nearest) | Err(FloatError::Inexact { nearest }) => Some(nearest),
            Err(_) => None,
        }
    }

    /// Reads a whole literal as a constant of `kind`.
    #[doc(hidden)]
    pub fn parse(kind: FloatKind, token: &[u8]) -> Result<Literal, FloatError> {
        match Self::parse_exact(kind, token) {
            Ok(value) if token.starts_with(b"0x") => Ok(Literal { value, form: LiteralForm::OldHex }),
            Ok(value) => Ok(Literal { value, form: LiteralForm::Decimal }),
            Err(error) => {
                let value = rounded::parse(kind, token).unwrap_or(Err(error))?;
                Ok(Literal { value, form: LiteralForm::New })
            }
        }
    }

    fn parse_exact(kind: FloatKind, token: &[u8]) -> Result<Self, FloatError> {
        let Some(hex) = token.strip_prefix(b"0x") else {
            return Self::from_double(kind, parse_decimal(token).ok_or(FloatError::Malformed)?.to_bits());
        };
        let [b'H' | b'R' | b'K' | b'L' | b'M', digits @ ..] = hex else {
            return Self::from_double(kind, parse_hex(hex)?);
        };
        if token[..3] != *kind.hex_prefix().as_bytes() {
            return Err(FloatError::WrongForm(kind));
        }
        let bits = match kind {
            FloatKind::X86Fp80 => {
                let (exponent, significand) = parse_hex_pair(digits, digits.len().min(4))?;
                canonical_x87(exponent, significand)
            }
            FloatKind::Fp128 | FloatKind::PpcFp128 => {
                let (low, high) = parse_hex_pair(digits, if digits.len() < 16 { 0 } else { 16 })?;
                u128::from(high) << 64 | u128::from(low)
            }
            _ => u16::try_from(parse_hex(digits)?).map_err(|_| FloatError::TooLong)?.into(),
        };
        Ok(Self::from_bits(kind, bits))
    }

    /// Appends the literal.
    pub(crate) fn write(&self, spelling: Spelling, out: &mut Vec<u8>) {
        if spelling == Spelling::Rounded {
            return rounded::write(*self, out);
        }
        if spelling == Spelling::DecimalHalves && self.kind.bits() == 16 {
            let start = out.len();
            rounded::write(*self, out);
            if Self::parse_exact(self.kind, &out[start..]) == Ok(*self) {
                return;
            }
            out.truncate(start);
        }
        let bits = self.bits();
        let (literal, digits) = match self.kind {
            FloatKind::Float | FloatKind::Double => {
                let double = if self.kind == FloatKind::Float { widen(bits as u32) } else { bits as u64 };
                if write_decimal(f64::from_bits(double), out) {
                    return;
                }
                (double.into(), double.ilog2() / 4 + 1)
            }
            FloatKind::Fp128 | FloatKind::PpcFp128 => (bits.rotate_left(64), 32),
            FloatKind::Half | FloatKind::BFloat | FloatKind::X86Fp80 => (bits, self.kind.bits() / 4),
        };
        out.extend_from_slice(self.kind.hex_prefix().as_bytes());
        out.extend((0..digits).rev().map(|place| b"0123456789ABCDEF"[(literal >> (4 * place)) as usize & 0xF]));
    }

    fn from_double(kind: FloatKind, double: u64) -> Result<Self, FloatError> {
        let value = f64::from_bits(double);
        let (bits, is_exact) = match kind {
            FloatKind::Double => (double.into(), true),
            FloatKind::Float if !value.is_nan() => ((value as f32).to_bits().into(), f64::from(value as f32) == value),
            FloatKind::Float => narrow::<ieee::Single>(double),
            FloatKind::Half => narrow::<ieee::Half>(double),
            FloatKind::BFloat => narrow::<ieee::BFloat>(double),
            FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => return Err(FloatError::WrongForm(kind)),
        };
        let nearest = Self::from_bits(kind, bits);
        if is_exact { Ok(nearest) } else { Err(FloatError::Inexact { nearest }) }
    }
}

/// Rounds a `double` to the format `F`, and says whether that was exact.
fn narrow<F: rustc_apfloat::Float>(double: u64) -> (u128, bool)
where
    ieee::Double: rustc_apfloat::FloatConvert<F>,
{
    let wide = ieee::Double::from_bits(double.into());
    let mut loses_info = false;
    let mut narrow: F = rustc_apfloat::FloatConvert::convert(wide, &mut loses_info).value;
    // Conversion quiets a NaN, but a literal must keep its bits.
    if wide.is_signaling() {
        narrow = F::snan(Some(narrow.to_bits())).copy_sign(narrow);
    }
    (narrow.to_bits(), !loses_info)
}

/// The `double` that stands for a `float`. NaNs bypass the processor, which would quiet them.
fn widen(float: u32) -> u64 {
    let value = f32::from_bits(float);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(float >> 31) << 63 | DOUBLE_EXPONENT | u64::from(float) << 29 & DOUBLE_FRACTION
}

/// LLVM reads the encodings that the x87 never produces as the normal numbers or NaNs that they behave like.
fn canonical_x87(sign_and_exponent: u64, significand: u64) -> u128 {
    let extra_exponent = match (sign_and_exponent & 0x7FFF, significand >> 63) {
        (0, 1) => 1,
        (1.., 0) => 0x7FFF,
        _ => 0,
    };
    u128::from(sign_and_exponent | extra_exponent) << 64 | u128::from(significand)
}

fn parse_hex(digits: &[u8]) -> Result<u64, FloatError> {
    if digits.is_empty() {
        return Err(FloatError::Malformed);
    }
    digits.iter().try_fold(0, |value: u64, &digit| {
        let nibble = char::from(digit).to_digit(16).ok_or(FloatError::Malformed)?;
        Ok(value.checked_mul(16).ok_or(FloatError::TooLong)? | u64::from(nibble))
    })
}

/// Reads the digits before and after `split` as two numbers, of which one may be missing.
fn parse_hex_pair(digits: &[u8], split: usize) -> Result<(u64, u64), FloatError> {
    match digits.split_at(split) {
        (_, second) if second.len() > 16 => Err(FloatError::TooLong),
        ([], second) => Ok((0, parse_hex(second)?)),
        (first, []) => Ok((parse_hex(first)?, 0)),
        (first, second) => Ok((parse_hex(first)?, parse_hex(second)?)),
    }
}

/// Appends `value` with six significant digits if that reads back unchanged, and says whether it did.
fn write_decimal(value: f64, out: &mut Vec<u8>) -> bool {
    if write_everyday(value, out) {
        return true;
    }
    let start = out.len();
    let mut attempt = |text: fmt::Arguments<'_>| {
        out.truncate(start);
        out.write_fmt(text).is_ok() && parse_decimal(&out[start..]) == Some(value)
    };
    // Correct rounding is a cheap way to rule out most values. It cannot rule any in, because LLVM sometimes cuts
    // digits off instead: it prints 0.3 in decimal, but sees 0.7 as 0.699999 and so prints that in hexadecimal.
    let reads_back = attempt(format_args!("{value:.5e}"))
        && attempt(format_args!("{:#padding$.6}", ieee::Double::from_bits(value.to_bits().into()), padding = 0));
    if !reads_back {
        out.truncate(start);
    }
    reads_back
}

/// The literal that every LLVM reads.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write(Spelling::Exact, &mut text);
        f.pad(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.kind.keyword())
    }
}

#[cfg(test)]
mod tests {
    use super::FloatKind::{BFloat, Double, Float as Single, Fp128, Half, PpcFp128, X86Fp80};
    use super::{Float, FloatError};

    #[test]
    fn printed_literals_denote_their_bits() {
        for (kind, literal, bits) in [
            (Single, "-0.000000e+00", 0x8000_0000),
            (Single, "3.750000e-01", 0x3EC0_0000),
            (Single, "0x3FB99999A0000000", 0x3DCC_CCCD),
            (Single, "0x36A0000000000000", 1),
            (Single, "0xFFF0000000000000", 0xFF80_0000),
            (Single, "0xFFF8002460000000", 0xFFC0_0123),
            (Single, "0x7FF0000020000000", 0x7F80_0001),
            (Double, "0x7FF00000DEADBEEF", 0x7FF0_0000_DEAD_BEEF),
            (Double, "4.940660e-324", 1),
            (Double, "0x10000000000000", 1 << 52),
            (Half, "0xH7C01", 0x7C01),
            (BFloat, "0xR0001", 1),
            (X86Fp80, "0xK3FFF8000000000000001", 0x3FFF_8000_0000_0000_0001),
            (Fp128, "0xL00000000000000013FFF000000000000", 0x3FFF << 112 | 1),
            (PpcFp128, "0xM3FF00000000000000000000000000000", 0x3FF << 52),
        ] {
            let float = Float::from_bits(kind, bits);
            assert_eq!(Float::parse(kind, literal.as_bytes()).map(|read| read.value.bits()), Ok(bits), "{literal}");
            assert_eq!(float.to_string(), literal);
        }
    }

    #[test]
    fn other_spellings_print_as_llvm_prints_them() {
        for (kind, literal, printed) in [
            (Double, "+1.", "1.000000e+00"),
            (Double, "0.3", "3.000000e-01"),
            (Double, "0.7", "0x3FE6666666666666"),
            (Double, "1234567.0", "0x4132D68700000000"),
            (Double, "1.0e999", "0x7FF0000000000000"),
            (Half, "65504.0", "0xH7BFF"),
            (Half, "0xFFF0040000000000", "0xHFC01"),
            (X86Fp80, "0xK00008000000000000000", "0xK00018000000000000000"),
            (Fp128, "0xL1", "0xL00000000000000000000000000000001"),
        ] {
            assert_eq!(Float::parse(kind, literal.as_bytes()).unwrap().value.to_string(), printed);
        }
    }

    #[test]
    fn bad_literals_are_refused() {
        for (kind, literal, error) in [
            (Single, "0x3FB999999999999A", FloatError::Inexact { nearest: Float::from_f32(0.1) }),
            (Half, "65536.0", FloatError::OutOfRange(Half)),
            (Single, "1.0e-60", FloatError::OutOfRange(Single)),
            (Single, "0x7FF8000000000001", FloatError::Inexact { nearest: Float::from_bits(Single, 0x7FC0_0000) }),
            (Single, "0xH3C00", FloatError::WrongForm(Single)),
            (Fp128, "0x3FF0000000000000", FloatError::WrongForm(Fp128)),
            (Half, "0xH12345", FloatError::TooLong),
            (Double, "0x10000000000000000", FloatError::TooLong),
            (Double, "1e2", FloatError::Malformed),
            (Double, "inf", FloatError::Malformed),
            (Fp128, "0xL", FloatError::Malformed),
        ] {
            assert_eq!(Float::parse(kind, literal.as_bytes()), Err(error), "{literal}");
        }
    }
}
