//! Alignments.

/// A power of two, up to 2³² bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// Any address will do.
    pub const ONE: Self = Self(0);

    /// The alignment of `bytes`, if that is a power of two that LLVM allows.
    #[inline]
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The least alignment of at least `bytes`.
    pub fn covering(bytes: u64) -> Self {
        Self(bytes.min(1 << 32).next_power_of_two().trailing_zeros() as u8)
    }

    /// In bytes.
    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is left of this alignment `offset` bytes on.
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }

    /// Rounds `size` up to a multiple, or to `u64::MAX` if there is none.
    pub fn pad(self, size: u64) -> u64 {
        size.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }
}
