//! What must be true for a block to run.

use super::linear::Linear;
use super::space::Space;

/// Forms that are not negative whenever a block runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Conditions {
    pub(crate) rows: Vec<Linear>,
    /// Whether the block also runs whenever they hold.
    pub(crate) suffice: bool,
}

impl Conditions {
    pub(crate) fn never_hold(&self, space: &Space) -> bool {
        self.rows.iter().any(|row| space.bounds(row).1 < 0)
    }
}
