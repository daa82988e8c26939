//! The settings of a run.

/// What an [`Interpreter`](crate::Interpreter) checks, and when it gives up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether launches are checked for data races.
    pub detect_races: bool,
    /// The most steps for one call or one plan. A scalar instruction takes about one.
    pub step_limit: u64,
    /// The most bytes for buffers, variables, stacks and the history that finds races.
    pub memory_limit: u64,
    /// The size of a sub-group where a SPIR kernel requires none: a power of two, up to 128.
    pub sub_group_size: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { detect_races: true, step_limit: 4_000_000_000, memory_limit: 2 << 30, sub_group_size: 16 }
    }
}
