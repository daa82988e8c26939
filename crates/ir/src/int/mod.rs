//! Two's-complement integers of any width that LLVM allows.
//!
//! As in the IR, a value has no sign of its own: operations say how they read it.

mod arithmetic;
mod limbs;
#[cfg(test)]
mod tests;
mod text;

use std::cmp::Ordering;

/// The widest integer type, in bits.
pub const MAX_INT_WIDTH: u32 = 1 << 23;

/// An integer of 1 to [`MAX_INT_WIDTH`] bits. Up to 64 bits it allocates nothing.
///
/// Integers of different widths are never equal. A width out of range, or operands of different widths, are bugs in
/// the caller and panic.
///
/// ```
/// use sinter_ir::Int;
///
/// let sum = Int::new(8, 200).wrapping_add(&Int::new(8, 50));
/// assert_eq!((sum.to_u64(), sum.to_i64()), (Some(250), Some(-6)));
/// assert_eq!(sum.sext(256).to_string(), "-6");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    /// As many limbs as `width` needs, least significant first. The bits above `width` are zero.
    storage: Storage,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Storage {
    Narrow(u64),
    Wide(Box<[u64]>),
}

impl Int {
    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn new(width: u32, value: u64) -> Self {
        Self::from_limbs(width, &[value], 0)
    }

    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::from_limbs(width, &[value as u64], (value >> 63) as u64)
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        Self::from_limbs(width, &[value as u64, (value >> 64) as u64], 0)
    }

    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        Self::from_limbs(width, &[value as u64, (value >> 64) as u64], (value >> 127) as u64)
    }

    /// Little-endian `bytes`, truncated or zero-extended to `width`.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let mut chunks = bytes.chunks(8);
        Self::from_fn(width, |_| {
            chunks.next().unwrap_or_default().iter().rfold(0, |limb, &byte| limb << 8 | u64::from(byte))
        })
    }

    /// No bit set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    /// Every bit set: -1, or the greatest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The least signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    /// The greatest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::all_ones(width).lshr(1)
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The lowest 64 bits, zero-extended.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        self.limbs()[0]
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.is_extension_of(1, 0).then(|| self.low_u64())
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.is_extension_of(2, 0).then(|| limbs::join(self.limb(1, 0), self.low_u64()))
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.storage {
            Storage::Narrow(value) => Some((value << self.padding()) as i64 >> self.padding()),
            Storage::Wide(_) => self.to_i128()?.try_into().ok(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        let fill = self.sign_fill();
        let value = limbs::join(self.limb(1, fill), self.limb(0, fill)) as i128;
        ((value < 0) == self.is_negative() && self.is_extension_of(2, fill)).then_some(value)
    }

    /// The fewest whole bytes that hold `width` bits, least significant first and padded with zeros.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        self.limbs().iter().flat_map(|limb| limb.to_le_bytes()).take(self.width.div_ceil(8) as usize).collect()
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.is_extension_of(0, u64::MAX)
    }

    /// Whether the highest bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    /// Whether bit `index` is set, counting from the lowest. Bits beyond the width are clear.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.limb(index as usize / 64, 0) >> (index % 64) & 1 == 1
    }

    /// The number of clear bits above the highest set one; the width for zero.
    pub fn leading_zeros(&self) -> u32 {
        let limbs = limbs::trim(self.limbs());
        self.width - limbs.last().map_or(0, |top| limbs.len() as u32 * 64 - top.leading_zeros())
    }

    /// The number of clear bits below the lowest set one; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        let lowest = self.limbs().iter().zip(0..).find(|&(&limb, _)| limb != 0);
        lowest.map_or(self.width, |(limb, index)| index * 64 + limb.trailing_zeros())
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        self.limbs().iter().map(|limb| limb.count_ones()).sum()
    }

    /// Widens with zeros, or truncates if `width` is narrower.
    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        Self::from_limbs(width, self.limbs(), 0)
    }

    /// Widens with copies of the sign, or truncates if `width` is narrower.
    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        let fill = self.sign_fill();
        Self::from_fn(width, |index| self.limb(index, fill))
    }

    /// Keeps the lowest `width` bits.
    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        self.zext(width)
    }

    /// Compares as unsigned numbers.
    #[inline]
    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        self.assert_same_width(other);
        self.limbs().iter().rev().cmp(other.limbs().iter().rev())
    }

    /// Compares as signed numbers.
    #[inline]
    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then(self.unsigned_cmp(other))
    }

    /// Asks `limb` for each limb in ascending order. Every value is made here, so the invariant is kept here.
    #[inline]
    fn from_fn(width: u32, mut limb: impl FnMut(usize) -> u64) -> Self {
        assert!((1..=MAX_INT_WIDTH).contains(&width), "integer width {width} is out of range");
        let top_mask = u64::MAX >> (width.wrapping_neg() % 64);
        if width <= 64 {
            return Self { width, storage: Storage::Narrow(limb(0) & top_mask) };
        }
        let mut limbs: Box<[u64]> = (0..width.div_ceil(64) as usize).map(limb).collect();
        limbs[limbs.len() - 1] &= top_mask;
        Self { width, storage: Storage::Wide(limbs) }
    }

    #[inline]
    fn from_limbs(width: u32, limbs: &[u64], fill: u64) -> Self {
        Self::from_fn(width, |index| limbs.get(index).copied().unwrap_or(fill))
    }

    #[inline]
    fn limbs(&self) -> &[u64] {
        match &self.storage {
            Storage::Narrow(limb) => std::slice::from_ref(limb),
            Storage::Wide(limbs) => limbs,
        }
    }

    /// A limb of the value extended without end by `fill`, which is all zeros or all ones.
    #[inline]
    fn limb(&self, index: usize, fill: u64) -> u64 {
        let limbs = self.limbs();
        match (index + 1).cmp(&limbs.len()) {
            Ordering::Less => limbs[index],
            Ordering::Equal => limbs[index] | fill & !(u64::MAX >> self.padding()),
            Ordering::Greater => fill,
        }
    }

    /// Whether everything above the lowest `count` limbs is `fill`.
    #[inline]
    fn is_extension_of(&self, count: usize, fill: u64) -> bool {
        (count..self.limbs().len()).all(|index| self.limb(index, fill) == fill)
    }

    #[inline]
    fn sign_fill(&self) -> u64 {
        if self.is_negative() { u64::MAX } else { 0 }
    }

    /// The number of unused bits in the top limb.
    #[inline]
    fn padding(&self) -> u32 {
        self.width.wrapping_neg() % 64
    }

    #[inline]
    fn assert_same_width(&self, other: &Self) {
        assert_eq!(self.width, other.width, "integer operands must have the same width");
    }
}
