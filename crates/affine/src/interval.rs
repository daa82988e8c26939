//! Ranges of integers.

/// The integers from `least` to `most`, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    /// The first.
    pub least: i128,
    /// The last.
    pub most: i128,
}

impl Interval {
    /// The integers from `least` to `most`.
    pub const fn new(least: i128, most: i128) -> Self {
        Self { least, most }
    }

    /// How many integers it holds.
    pub fn count(self) -> i128 {
        self.most.saturating_sub(self.least).saturating_add(1)
    }

    /// The greatest absolute value in it.
    pub fn magnitude(self) -> u128 {
        self.least.unsigned_abs().max(self.most.unsigned_abs())
    }

    /// Whether all of `other` lies in it.
    pub fn contains(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    /// Whether the two have an integer in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.least <= other.most && other.least <= self.most
    }

    /// The smallest interval that holds both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    /// Each end moved by `distance`.
    #[must_use]
    pub fn shifted(self, distance: i128) -> Self {
        Self::new(self.least.saturating_add(distance), self.most.saturating_add(distance))
    }

    /// The values of `self + factor * other`.
    pub(crate) fn plus_multiple(self, factor: i128, other: Self) -> Self {
        let [first, last] = [other.least, other.most].map(|end| end.saturating_mul(factor));
        Self::new(self.least.saturating_add(first.min(last)), self.most.saturating_add(first.max(last)))
    }

    /// The quotients of its ends, rounded down.
    pub(crate) fn floor_div(self, divisor: i128) -> Self {
        Self::new(self.least.div_euclid(divisor), self.most.div_euclid(divisor))
    }
}

/// The greatest common divisor, which is never negative. That of 0 and `n` is `n`.
pub fn gcd(first: i128, second: i128) -> i128 {
    let (mut first, mut second) = (first.unsigned_abs(), second.unsigned_abs());
    // Dividing 128-bit numbers is slow, and most are far smaller.
    while second != 0 {
        let rest = match (u64::try_from(first), u64::try_from(second)) {
            (Ok(first), Ok(second)) => (first % second).into(),
            _ => first % second,
        };
        (first, second) = (second, rest);
    }
    first as i128
}
