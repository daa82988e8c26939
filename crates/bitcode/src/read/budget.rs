//! Limits on how much a file may stand for.
//!
//! Most records cost memory in proportion to their bits. The rest name something that is copied or written out each
//! time: a stretch of the string table, a type's parameters, a shared part of a constant. Those draw on one budget.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::Decoded;

/// How deep types and constants may be nested. It is the limit of the text, too.
pub const MAX_NESTING: usize = 256;

const FOR_ANY_FILE: u64 = 1 << 22;
const FOR_EACH_BYTE: u64 = 16;

/// A number of items: characters, parameters, attributes, and the parts of types and constants.
pub(super) struct Budget(AtomicU64);

impl Budget {
    pub(super) fn for_file(bytes: &[u8]) -> Self {
        Self(AtomicU64::new(FOR_ANY_FILE + FOR_EACH_BYTE * bytes.len() as u64))
    }

    pub(super) fn spend(&self, items: u64) -> Decoded<()> {
        match self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(items)) {
            Ok(_) => Ok(()),
            Err(_) => Err("the file stands for a module that is far larger than its own size allows".into()),
        }
    }
}

/// The size of a type or constant as a tree, in which shared parts count each time.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    depth: u32,
    items: u32,
}

impl Extent {
    pub(super) const LEAF: Self = Self { depth: 0, items: 1 };

    /// Something made of `parts`, which has to be paid for.
    pub(super) fn around(parts: impl Iterator<Item = Self>, budget: &Budget) -> Decoded<Self> {
        let add = |all: Self, part: Self| Self {
            depth: all.depth.max(part.depth + 1),
            items: all.items.saturating_add(part.items),
        };
        let all = parts.fold(Self::LEAF, add);
        if all.depth as usize > MAX_NESTING {
            return Err(format!("types and constants may be nested at most {MAX_NESTING} deep").into());
        }
        budget.spend(all.items.into()).map(|()| all)
    }

    /// Something of so many plain members.
    pub(super) fn flat(members: usize) -> Self {
        Self { depth: 1, items: members.try_into().unwrap_or(u32::MAX) }
    }
}
