//! The float literals of LLVM 23: decimals that are rounded to their own format, C's hexadecimal form, `f0x` and the
//! bits, and names for infinities and NaNs.

use rustc_apfloat::{Round, Status, ieee, ppc};

use super::decimal::{parse_decimal, write_everyday};
use super::error::FloatError;
use super::{Float, FloatKind};

/// Calls a generic function with the format of `kind`.
macro_rules! in_format {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            FloatKind::Half => $function::<ieee::Half>($($argument),*),
            FloatKind::BFloat => $function::<ieee::BFloat>($($argument),*),
            FloatKind::Float => $function::<ieee::Single>($($argument),*),
            FloatKind::Double => $function::<ieee::Double>($($argument),*),
            FloatKind::X86Fp80 => $function::<ieee::X87DoubleExtended>($($argument),*),
            FloatKind::Fp128 => $function::<ieee::Quad>($($argument),*),
            FloatKind::PpcFp128 => $function::<ppc::DoubleDouble>($($argument),*),
        }
    };
}

/// The place of the bit that makes a NaN quiet. The payload lies below it.
const fn quiet_bit(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Half => 9,
        FloatKind::BFloat => 6,
        FloatKind::Float => 22,
        FloatKind::Double | FloatKind::PpcFp128 => 51,
        FloatKind::X86Fp80 => 62,
        FloatKind::Fp128 => 111,
    }
}

/// Reads `token`, unless it is none of these literals.
pub(super) fn parse(kind: FloatKind, token: &[u8]) -> Option<Result<Float, FloatError>> {
    let text = str::from_utf8(token).ok()?;
    let bits = match text.strip_prefix("f0x") {
        Some(digits) if digits.len() == kind.bits() as usize / 4 => Ok(hex(digits)?),
        Some(digits) if digits.len() > kind.bits() as usize / 4 => Err(FloatError::TooLong),
        Some(_) => return None,
        None => in_format!(kind, parse_value(kind, text))?,
    };
    Some(bits.map(|bits| Float::from_bits(kind, bits)))
}

fn hex(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn parse_value<F: rustc_apfloat::Float>(kind: FloatKind, text: &str) -> Option<Result<u128, FloatError>> {
    let unsigned = text.strip_prefix(['+', '-']);
    let payload = |name| {
        let digits = unsigned?.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        Some(hex(digits)? & ((1 << quiet_bit(kind)) - 1))
    };
    let named = match unsigned {
        Some("inf") => Some(F::INFINITY),
        Some("qnan") => Some(F::qnan(None)),
        _ => payload("nan").map(|bits| F::qnan(Some(bits))).or(payload("snan").map(|bits| F::snan(Some(bits)))),
    };
    if let Some(value) = named {
        // The sign of a pair of doubles is that of its first.
        let sign = if kind == FloatKind::PpcFp128 { 63 } else { kind.bits() - 1 };
        return Some(Ok(value.to_bits() | u128::from(text.starts_with('-')) << sign));
    }
    let is_hexadecimal = unsigned.unwrap_or(text).starts_with("0x") && text.contains('.');
    if !is_hexadecimal {
        parse_decimal(text.as_bytes())?;
    }
    let read = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
    let is_lost = read.status.contains(Status::OVERFLOW) || (read.status != Status::OK && read.value.is_zero());
    Some(if is_lost { Err(FloatError::OutOfRange(kind)) } else { Ok(read.value.to_bits()) })
}

/// Appends the literal that LLVM 23 prints.
pub(super) fn write(float: Float, out: &mut Vec<u8>) {
    let everyday = match float.kind() {
        FloatKind::Float => f32::from_bits(float.bits() as u32).into(),
        FloatKind::Double => f64::from_bits(float.bits() as u64),
        _ => f64::NAN,
    };
    if !write_everyday(everyday, out) {
        let digits = float.kind().bits() as usize / 4;
        let text = in_format!(float.kind(), spell(float)).unwrap_or_else(|| format!("f0x{:0digits$X}", float.bits()));
        out.extend_from_slice(text.as_bytes());
    }
}

/// A name or six digits, if that reads back as the same bits.
fn spell<F: rustc_apfloat::Float>(float: Float) -> Option<String> {
    let value = F::from_bits(float.bits());
    let sign = if value.is_negative() { '-' } else { '+' };
    let text = match float.bits() & ((1 << quiet_bit(float.kind())) - 1) {
        _ if value.is_finite() => format!("{value:#padding$.6}", padding = 0),
        _ if value.is_infinite() => format!("{sign}inf"),
        0 => format!("{sign}qnan"),
        payload if float.bits() >> quiet_bit(float.kind()) & 1 == 0 => format!("{sign}snan(0x{payload:X})"),
        payload => format!("{sign}nan(0x{payload:X})"),
    };
    (parse_value::<F>(float.kind(), &text)? == Ok(float.bits())).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::FloatKind::{BFloat, Double, Float as Single, Fp128, Half, PpcFp128, X86Fp80};
    use super::{Float, write};

    #[test]
    fn printed_literals_denote_their_bits() {
        for (kind, literal, bits) in [
            (Single, "1.000000e-01", 0x3DCC_CCCD),
            (Single, "f0x3F333333", 0x3F33_3333),
            (Single, "1.401300e-45", 1),
            (Single, "-inf", 0xFF80_0000),
            (Single, "-qnan", 0xFFC0_0000),
            (Single, "+nan(0x3FFFFF)", 0x7FFF_FFFF),
            (Double, "f0x4132D68700000000", 0x4132_D687_0000_0000),
            (Half, "9.997550e-02", 0x2E66),
            (Half, "+snan(0x1)", 0x7C01),
            (BFloat, "-0.000000e+00", 0x8000),
            (X86Fp80, "+nan(0x5)", 0x7FFF_C000_0000_0000_0005),
            (Fp128, "1.000000e+00", 0x3FFF << 112),
            (PpcFp128, "f0x00000000000000013FF0000000000000", 1 << 64 | 0x3FF << 52),
        ] {
            assert_eq!(Float::parse(kind, literal.as_bytes()).map(|read| read.value.bits()), Ok(bits), "{literal}");
            let mut text = Vec::new();
            write(Float::from_bits(kind, bits), &mut text);
            assert_eq!(text, literal.as_bytes());
        }
    }

    #[test]
    fn the_hexadecimal_form_of_c_is_read() {
        assert_eq!(Float::parse(Single, b"-0x1.8p3").unwrap().value, Float::from_f32(-12.0));
    }
}
