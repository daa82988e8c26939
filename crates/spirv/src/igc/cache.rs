//! The cache configurations that the hardware has, each known by a code.

use crate::decorations::{CacheControl, Decoration};

/// The controls of L1 and L3 for each code, from 1.
const LOADS: [[u64; 2]; 10] = [[0, 0], [0, 1], [1, 0], [1, 1], [2, 0], [2, 1], [3, 1], [0, 4], [1, 4], [3, 3]];
const STORES: [[u64; 2]; 7] = [[0, 0], [0, 2], [1, 0], [1, 2], [3, 0], [3, 2], [2, 2]];

const UNCACHED: u64 = 0;
const CACHED: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Load,
    Store,
}

/// The hardware has no such configuration.
pub(super) struct Unsupported;

impl Direction {
    fn codes(self) -> impl Iterator<Item = (i64, [u64; 2])> {
        (1..).zip(if self == Self::Load { &LOADS[..] } else { &STORES[..] }.iter().copied())
    }

    fn controls(self, code: i64) -> Option<[u64; 2]> {
        self.codes().find(|row| row.0 == code).map(|row| row.1)
    }

    fn code(self, controls: [u64; 2]) -> Option<i64> {
        self.codes().find(|row| row.1 == controls).map(|row| row.0)
    }

    /// The code that `decorations` ask for, if any. A level that they leave out is as in the code `default`.
    pub(super) fn resolve(self, decorations: &[Decoration], default: Option<i64>) -> Result<Option<i64>, Unsupported> {
        let mut given = [None; 2];
        for decoration in decorations {
            if let (Self::Load, &Decoration::LoadCache(cache)) | (Self::Store, &Decoration::StoreCache(cache)) =
                (self, decoration)
                && let CacheControl { level: level @ (0 | 1), control } = cache
            {
                given[level as usize] = Some(control);
            }
        }
        if given == [None; 2] {
            return Ok(None);
        }
        let default = default.and_then(|code| self.controls(code));
        let control = |level: usize| given[level].or(default.map(|controls| controls[level])).ok_or(Unsupported);
        self.code([control(0)?, control(1)?]).map(Some).ok_or(Unsupported)
    }
}

/// The code of a load that does what `code` does, but is not cached in L1.
pub(super) fn bypassing_l1(code: i64) -> i64 {
    match Direction::Load.controls(code) {
        Some([CACHED, l3]) => Direction::Load.code([UNCACHED, l3]).unwrap_or(code),
        _ => code,
    }
}
