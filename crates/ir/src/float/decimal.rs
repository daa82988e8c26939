//! The decimals that every LLVM reads and prints alike.

pub(super) fn parse_decimal(token: &[u8]) -> Option<f64> {
    // Rust's grammar is LLVM's, except that LLVM insists on digits and then a point.
    let unsigned = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    let point = unsigned.iter().position(|byte| !byte.is_ascii_digit())?;
    if point == 0 || unsigned[point] != b'.' {
        return None;
    }
    str::from_utf8(token).ok()?.parse().ok()
}

/// Appends `value` if its six digits need no rounding, and says whether it did.
pub(super) fn write_everyday(value: f64, out: &mut Vec<u8>) -> bool {
    let Some((digits, exponent)) = exact_digits(value.abs()) else { return false };
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let digit = |number: u32, place: u32| b'0' + (number / 10u32.pow(place) % 10) as u8;
    out.extend([digit(digits, 5), b'.']);
    out.extend([4, 3, 2, 1, 0].map(|place| digit(digits, place)));
    out.extend([b'0', b'e', if exponent < 0 { b'-' } else { b'+' }]);
    out.extend([1, 0].map(|place| digit(exponent.unsigned_abs(), place)));
    true
}

/// The six digits and the exponent of everyday values, such as 2 or 0.375, that need no rounding.
fn exact_digits(magnitude: f64) -> Option<(u32, i32)> {
    const PLACES: u32 = 8;
    if magnitude == 0.0 {
        return Some((0, 0));
    }
    let steps = magnitude * f64::from(1 << PLACES);
    if f64::from(steps as u32) != steps {
        return None;
    }
    let scaled = steps as u64 * 5u64.pow(PLACES);
    let unit = 10u64.pow(scaled.ilog10() - 5);
    scaled.is_multiple_of(unit).then(|| ((scaled / unit) as u32, scaled.ilog10() as i32 - PLACES as i32))
}
