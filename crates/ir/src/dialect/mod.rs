//! The LLVM version that a module is written for, and what each version has.

mod feature;
pub(crate) mod intrinsics;
mod words;

pub use feature::Feature;
#[doc(hidden)]
pub use intrinsics::intrinsic_since;

use crate::float::Spelling;

/// How a module spells the things that LLVM has changed over time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialect {
    /// The oldest LLVM that must read the module. Passes add nothing newer, or nothing newer than LLVM 14 has.
    pub version: u8,
    /// `i32*` instead of `ptr`.
    pub typed_pointers: bool,
    /// `#dbg_value` records instead of calls to `llvm.dbg.value`.
    pub debug_records: bool,
    /// `splat (i32 1)` instead of a list of lanes.
    pub splats: bool,
    /// `half 1.000000e+00` instead of `half 0xH3C00`, where the decimal is exact.
    pub decimal_halves: bool,
}

impl Dialect {
    /// The LLVM inside NVIDIA's compiler, and the only one before [`Dialect::OLDEST`] that is supported.
    pub const NVVM: u8 = 7;
    /// The oldest LLVM from which on every version is supported.
    pub const OLDEST: u8 = 14;
    /// The newest LLVM that is supported.
    pub const NEWEST: u8 = 23;

    /// What this LLVM prints by default.
    pub const fn llvm(version: u8) -> Self {
        Self {
            version,
            typed_pointers: !Feature::OpaquePointers.is_in(version),
            debug_records: Feature::DebugRecords.is_in(version),
            splats: Feature::PrintedSplats.is_in(version),
            decimal_halves: Feature::FloatLiterals.is_in(version),
        }
    }

    /// Whether sinter knows the text and bitcode of this LLVM.
    pub const fn is_supported(version: u8) -> bool {
        matches!(version, Self::NVVM | Self::OLDEST..=Self::NEWEST)
    }

    /// Whether this dialect's LLVM has `feature`.
    #[inline]
    pub const fn has(self, feature: Feature) -> bool {
        feature.is_in(self.version)
    }

    pub(crate) const fn float_spelling(self) -> Spelling {
        if self.has(Feature::FloatLiterals) {
            Spelling::Rounded
        } else if self.decimal_halves {
            Spelling::DecimalHalves
        } else {
            Spelling::Exact
        }
    }
}

impl Default for Dialect {
    /// LLVM 15, with opaque pointers.
    fn default() -> Self {
        Self::llvm(15)
    }
}
