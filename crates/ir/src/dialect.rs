//! The LLVM version that a module is written for.

/// How a module spells the things that LLVM has changed over time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialect {
    /// The oldest LLVM that must read the module; passes add nothing newer.
    pub version: u8,
    /// `i32*` instead of `ptr`.
    pub typed_pointers: bool,
    /// `#dbg_value` records instead of calls to `llvm.dbg.value`.
    pub debug_records: bool,
    /// `splat (i32 1)` instead of a list of lanes.
    pub splats: bool,
}

impl Dialect {
    /// The oldest LLVM that is supported.
    pub const OLDEST: u8 = 14;
    /// The newest LLVM that is supported.
    pub const NEWEST: u8 = 22;

    /// What this LLVM prints by default.
    pub const fn llvm(version: u8) -> Self {
        Self { version, typed_pointers: version <= 14, debug_records: version >= 19, splats: version >= 20 }
    }
}

impl Default for Dialect {
    /// LLVM 15, with opaque pointers.
    fn default() -> Self {
        Self::llvm(15)
    }
}
