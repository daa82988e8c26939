//! The choices of the host.

use sinter_fusion::FuseOptions;

/// How a [`Fuser`](crate::Fuser) fuses, and how much it keeps.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// What is passed to [`sinter_fusion::fuse`]. Set its `device` to the one that the launches run on.
    pub fusion: FuseOptions,
    /// The bounds on batches and on the cache.
    pub limits: Limits,
}

/// The bounds on batches and on the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The launches at which a batch is full. A longer one is fused in parts. The default is 256.
    pub launches: usize,
    /// The bytes of released buffers at which a batch is full. The default is 1 GiB.
    pub held_bytes: u64,
    /// The most memory for the cache, beyond which the shapes go that were used longest ago. The default is 64 MiB.
    pub cache_bytes: usize,
    /// The most sets of lengths and other numbers whose proofs are kept for one shape. The default is 256.
    pub variants: usize,
    /// The most fused modules for one shape. Numbers that would need one more run unfused. The default is 4.
    pub modules: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { launches: 256, held_bytes: 1 << 30, cache_bytes: 64 << 20, variants: 256, modules: 4 }
    }
}
