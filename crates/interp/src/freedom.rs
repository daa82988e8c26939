//! What a compiler may do with a float, beside computing it as written. [`contraction`](crate::contraction) uses this.

bitflags::bitflags! {
    /// What a compiler may do with the operation that made a value. If it is empty, nothing is known.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Freedom: u8 {
        /// It may do nothing but what the other flags say.
        const KNOWN = 1;
        /// It is a product that lost digits in rounding, and may be contracted with a sum.
        const CONTRACT = 1 << 1;
        /// It is a sum that may be reassociated with another.
        const REORDER_SUM = 1 << 2;
        /// It is a product or quotient that may be reassociated with another.
        const REORDER_PRODUCT = 1 << 3;
    }
}

impl Freedom {
    /// That of a value whose rounding is final.
    pub(crate) const FIXED: Self = Self::KNOWN;

    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
