//! Reading and writing the digits of an [`Int`].

use std::fmt;

use super::{Int, limbs};

/// The most decimal digits that always fit in a limb.
const LIMB_DIGITS: usize = 19;

impl Int {
    /// The number with these ASCII decimal `digits`, modulo 2^width.
    #[inline]
    #[doc(hidden)]
    pub fn from_decimal(width: u32, digits: &[u8], negative: bool) -> Self {
        if width > 64 {
            return Self::from_wide_decimal(width, digits).negate_if(negative);
        }
        let magnitude = decimal_limb(digits);
        Self::new(width, if negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// The number with these ASCII hexadecimal `digits`, modulo 2^width.
    #[doc(hidden)]
    pub fn from_hex(width: u32, digits: &[u8]) -> Self {
        let mut chunks = digits.rchunks(16);
        Self::from_fn(width, |_| {
            let nibbles = chunks.next().unwrap_or_default().iter().filter_map(|&digit| char::from(digit).to_digit(16));
            nibbles.fold(0, |limb, nibble| limb << 4 | u64::from(nibble))
        })
    }

    /// Appends the signed value in decimal.
    #[inline]
    pub(crate) fn write_signed(&self, out: &mut Vec<u8>) {
        if self.is_negative() {
            out.push(b'-');
        }
        match self.to_i64() {
            Some(value) => write_limb(value.unsigned_abs(), 1, out),
            None => self.unsigned_abs().write_unsigned(out),
        }
    }

    /// Appends the unsigned value in decimal.
    pub(crate) fn write_unsigned(&self, out: &mut Vec<u8>) {
        if let Some(value) = self.to_u64() {
            return write_limb(value, 1, out);
        }
        let mut rest = limbs::trim(self.limbs()).to_vec();
        let mut groups = Vec::new();
        while rest.len() > 1 {
            groups.push(limbs::div_by_limb(&mut rest, 10u64.pow(LIMB_DIGITS as u32)));
            rest.pop_if(|top| *top == 0);
        }
        write_limb(rest[0], 1, out);
        for &group in groups.iter().rev() {
            write_limb(group, LIMB_DIGITS, out);
        }
    }

    fn from_wide_decimal(width: u32, digits: &[u8]) -> Self {
        let mut value = Vec::new();
        for group in digits.chunks(LIMB_DIGITS) {
            let carry = limbs::mul_add(&mut value, 10u64.pow(group.len() as u32), decimal_limb(group));
            if carry != 0 && value.len() * 64 < width as usize {
                value.push(carry);
            }
        }
        Self::from_limbs(width, &value, 0)
    }
}

#[inline]
fn decimal_limb(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value: u64, digit| value.wrapping_mul(10).wrapping_add(u64::from(digit & 0xF)))
}

#[inline]
fn write_limb(mut value: u64, min_digits: usize, out: &mut Vec<u8>) {
    let mut digits = [b'0'; LIMB_DIGITS + 1];
    let mut start = digits.len();
    while value != 0 {
        start -= 1;
        digits[start] += (value % 10) as u8;
        value /= 10;
    }
    out.extend_from_slice(&digits[start.min(digits.len() - min_digits)..]);
}

/// Signed decimal, as in the IR.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = Vec::new();
        self.unsigned_abs().write_unsigned(&mut digits);
        f.pad_integral(!self.is_negative(), "", &String::from_utf8_lossy(&digits))
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width)
    }
}
