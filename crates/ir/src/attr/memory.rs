//! What a function may do to memory.

use crate::keyword::keywords;

keywords! {
    /// Whether memory may be read, written, both or neither.
    pub enum ModRef {
        None = "none",
        Read = "read",
        Write = "write",
        ReadWrite = "readwrite",
    }
}

impl ModRef {
    /// The access of something that may read, write, do both or do neither.
    pub fn new(reads: bool, writes: bool) -> Self {
        Self::ALL[usize::from(reads) | usize::from(writes) << 1]
    }

    /// Whether the memory may be read.
    pub fn reads(self) -> bool {
        self as u8 & 1 != 0
    }

    /// Whether the memory may be written.
    pub fn writes(self) -> bool {
        self as u8 & 2 != 0
    }

    /// What either may do.
    pub fn union(self, other: Self) -> Self {
        Self::ALL[self as usize | other as usize]
    }

    /// What both allow.
    pub fn intersection(self, other: Self) -> Self {
        Self::ALL[self as usize & other as usize]
    }
}

keywords! {
    /// The parts of memory that the `memory` attribute tells apart.
    #[non_exhaustive]
    pub enum MemoryRegion {
        Arguments = "argmem",
        Inaccessible = "inaccessiblemem",
        Errno = "errnomem",
        Other = "other",
        Target0 = "target_mem0",
        Target1 = "target_mem1",
    }
}

/// A [`ModRef`] for each [`MemoryRegion`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    /// Touches no memory.
    pub const NONE: Self = Self::everywhere(ModRef::None);
    /// May do anything.
    pub const UNKNOWN: Self = Self::everywhere(ModRef::ReadWrite);

    /// The same access to every region.
    pub const fn everywhere(access: ModRef) -> Self {
        Self(access as u16 * 0x555)
    }

    /// `access` to one region, and none to the rest.
    pub fn only(region: MemoryRegion, access: ModRef) -> Self {
        Self::NONE.with(region, access)
    }

    /// These effects, with `access` to `region`.
    pub fn with(self, region: MemoryRegion, access: ModRef) -> Self {
        let shift = 2 * region as u16;
        Self(self.0 & !(3 << shift) | (access as u16) << shift)
    }

    /// The access to one region.
    pub fn on(self, region: MemoryRegion) -> ModRef {
        ModRef::ALL[usize::from(self.0 >> (2 * region as u16) & 3)]
    }

    /// Whether any memory may be read.
    pub fn reads(self) -> bool {
        self.0 & 0x555 != 0
    }

    /// Whether any memory may be written.
    pub fn writes(self) -> bool {
        self.0 & 0xAAA != 0
    }

    /// What either may do.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What both allow.
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
