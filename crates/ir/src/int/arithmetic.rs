//! The arithmetic and bitwise operations of [`Int`].

use super::{Int, Storage, limbs};

impl Int {
    /// The sum, modulo 2^width.
    #[inline]
    pub fn wrapping_add(&self, other: &Self) -> Self {
        let mut carry = false;
        self.zip(other, |a, b| {
            let sum;
            (sum, carry) = a.carrying_add(b, carry);
            sum
        })
    }

    /// The difference, modulo 2^width.
    #[inline]
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        let mut borrow = false;
        self.zip(other, |a, b| {
            let difference;
            (difference, borrow) = a.borrowing_sub(b, borrow);
            difference
        })
    }

    /// The product, modulo 2^width.
    #[inline]
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        self.assert_same_width(other);
        match self.storage {
            Storage::Narrow(value) => Self::new(self.width, value.wrapping_mul(other.low_u64())),
            Storage::Wide(_) => Self::from_limbs(self.width, &limbs::mul(self.limbs(), other.limbs()), 0),
        }
    }

    /// The negation, modulo 2^width.
    #[inline]
    pub fn wrapping_neg(&self) -> Self {
        Self::zero(self.width).wrapping_sub(self)
    }

    /// The magnitude of the signed value, to be read as unsigned.
    #[inline]
    pub fn unsigned_abs(&self) -> Self {
        self.negate_if(self.is_negative())
    }

    /// Whether `add nuw` would be poison.
    pub fn unsigned_add_overflows(&self, other: &Self) -> bool {
        self.wrapping_add(other).unsigned_cmp(self).is_lt()
    }

    /// Whether `add nsw` would be poison.
    pub fn signed_add_overflows(&self, other: &Self) -> bool {
        self.wrapping_add(other).signed_cmp(self).is_lt() != other.is_negative()
    }

    /// Whether `sub nuw` would be poison.
    pub fn unsigned_sub_overflows(&self, other: &Self) -> bool {
        self.unsigned_cmp(other).is_lt()
    }

    /// Whether `sub nsw` would be poison.
    pub fn signed_sub_overflows(&self, other: &Self) -> bool {
        self.wrapping_sub(other).signed_cmp(self).is_gt() != other.is_negative()
    }

    /// Whether `mul nuw` would be poison.
    pub fn unsigned_mul_overflows(&self, other: &Self) -> bool {
        Self::all_ones(self.width).udiv(other).is_some_and(|limit| self.unsigned_cmp(&limit).is_gt())
    }

    /// Whether `mul nsw` would be poison.
    pub fn signed_mul_overflows(&self, other: &Self) -> bool {
        let is_negative = self.is_negative() != other.is_negative();
        let greatest_magnitude = if is_negative { Self::signed_min(self.width) } else { Self::signed_max(self.width) };
        let limit = greatest_magnitude.udiv(&other.unsigned_abs());
        limit.is_some_and(|limit| self.unsigned_abs().unsigned_cmp(&limit).is_gt())
    }

    /// The unsigned quotient, or `None` for a zero divisor.
    #[inline]
    pub fn udiv(&self, divisor: &Self) -> Option<Self> {
        Some(self.unsigned_div_rem(divisor)?.0)
    }

    /// The unsigned remainder, or `None` for a zero divisor.
    #[inline]
    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        Some(self.unsigned_div_rem(divisor)?.1)
    }

    /// The signed quotient, rounded towards zero. `None` where LLVM leaves it undefined: for a zero divisor, and
    /// for the least value divided by -1.
    pub fn sdiv(&self, divisor: &Self) -> Option<Self> {
        Some(self.signed_div_rem(divisor)?.0)
    }

    /// The remainder with the sign of `self`, or `None` where [`Int::sdiv`] gives `None`.
    pub fn srem(&self, divisor: &Self) -> Option<Self> {
        Some(self.signed_div_rem(divisor)?.1)
    }

    /// Bitwise and.
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    /// Bitwise or.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    /// Bitwise exclusive or.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }

    /// Bitwise complement.
    #[inline]
    pub fn not(&self) -> Self {
        Self::from_fn(self.width, |index| !self.limbs()[index])
    }

    /// Shifts left. An `amount` of the width or more, which is poison in the IR, shifts everything out.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        let moved = |index: usize, by: u32| index.checked_sub(by as usize).map_or(0, |from| self.limbs()[from]);
        Self::from_fn(self.width, |index| {
            (limbs::join(moved(index, amount / 64), moved(index, amount / 64 + 1)) << (amount % 64) >> 64) as u64
        })
    }

    /// Shifts right, filling with zeros. An `amount` of the width or more shifts everything out.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        self.shift_right(amount, 0)
    }

    /// Shifts right, filling with the sign. An `amount` of the width or more leaves only the sign.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        self.shift_right(amount, self.sign_fill())
    }

    #[inline]
    fn shift_right(&self, amount: u32, fill: u64) -> Self {
        Self::from_fn(self.width, |index| {
            let from = index + amount as usize / 64;
            (limbs::join(self.limb(from + 1, fill), self.limb(from, fill)) >> (amount % 64)) as u64
        })
    }

    #[inline]
    fn unsigned_div_rem(&self, divisor: &Self) -> Option<(Self, Self)> {
        self.assert_same_width(divisor);
        if divisor.is_zero() {
            return None;
        }
        if let (Some(a), Some(b)) = (self.to_u64(), divisor.to_u64()) {
            return Some((Self::new(self.width, a / b), Self::new(self.width, a % b)));
        }
        let (quotient, remainder) = limbs::div_rem(self.limbs(), divisor.limbs());
        Some((Self::from_limbs(self.width, &quotient, 0), Self::from_limbs(self.width, &remainder, 0)))
    }

    fn signed_div_rem(&self, divisor: &Self) -> Option<(Self, Self)> {
        if divisor.is_all_ones() && *self == Self::signed_min(self.width) {
            return None;
        }
        let (quotient, remainder) = self.unsigned_abs().unsigned_div_rem(&divisor.unsigned_abs())?;
        Some((quotient.negate_if(self.is_negative() != divisor.is_negative()), remainder.negate_if(self.is_negative())))
    }

    #[inline]
    pub(super) fn negate_if(&self, negate: bool) -> Self {
        if negate { self.wrapping_neg() } else { self.clone() }
    }

    /// Combines limbs in pairs, least significant first.
    #[inline]
    fn zip(&self, other: &Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        self.assert_same_width(other);
        Self::from_fn(self.width, |index| combine(self.limbs()[index], other.limbs()[index]))
    }
}
