//! Packing the bytes that one owner touches into storage of its own.

use sinter_affine::{AffineExpr, IntegerSet};

/// A map from the addresses that one owner touches to places in its storage.
///
/// A group that has a tile of 16 by 16 floats in an image with rows of 576 bytes has the tile's first byte as its
/// `origin`, one level of 16 rows with a pitch of 576, and a `window` of 64 bytes. Its storage has 1,024 bytes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Folding {
    /// The address that goes to the start, in terms of the owner's ids.
    pub origin: AffineExpr,
    /// The rows, planes and so on, the widest pitch first.
    pub levels: Vec<Level>,
    /// The bytes that are kept of each innermost row.
    pub window: u64,
}

/// Pieces at even distances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Level {
    /// The bytes from one to the next in the buffer.
    pub pitch: u64,
    /// How many there are.
    pub count: u64,
}

impl Folding {
    /// The bytes of the storage.
    pub fn size(&self) -> u64 {
        self.levels.iter().fold(self.window, |size, level| size.saturating_mul(level.count))
    }

    /// Whether there is a gap after each piece. A run of bytes that are all kept then lies within one window.
    pub(crate) fn has_gaps(&self) -> bool {
        let mut span = self.window;
        self.levels.iter().rev().all(|level| {
            let has_gap = span < level.pitch;
            span = span.saturating_add(level.pitch.saturating_mul(level.count.saturating_sub(1)));
            has_gap
        })
    }

    /// The place of the byte at `address`, and where the `size` bytes from there are all kept.
    pub(crate) fn place(&self, address: &AffineExpr, size: u64) -> (AffineExpr, IntegerSet) {
        let (mut rest, mut piece, mut fits) = (address - &self.origin, AffineExpr::default(), Vec::new());
        for level in &self.levels {
            let (index, within) = rest.div_mod(level.pitch.into());
            fits.push(IntegerSet::in_range(&index, level.count.into()));
            (piece, rest) = (piece * level.count.into() + index, within);
        }
        fits.push(IntegerSet::in_range(&rest, i128::from(self.window) - i128::from(size) + 1));
        (piece * self.window.into() + rest, IntegerSet::all(fits))
    }
}
