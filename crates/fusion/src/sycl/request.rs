//! What to fuse, as a typed value.

use sinter_gpu::NdRange;
use sinter_ir::Func;

use super::ranges::combine_ranges;
use crate::error::FusionError;
use crate::merge::ParamRef;

/// A request to fuse kernels. Whoever makes it promises, and nothing checks, that:
///
/// - no input depends on what another work-group did in an earlier input;
/// - each element of a promoted buffer is touched by one work-item or work-group only, as its [`Memory`] says;
/// - a promoted buffer is written before it is read, and is dead after the launch.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The name of the fused kernel.
    pub name: Vec<u8>,
    /// The kernels in the order in which they run, each with its range.
    pub inputs: Vec<(Func, NdRange)>,
    /// The range with which the fused kernel is launched.
    pub range: NdRange,
    /// Pairs of parameters that receive the same value.
    pub identities: Vec<(ParamRef, ParamRef)>,
    /// The buffers that [`PromoteBuffers`](super::PromoteBuffers) is to move.
    pub promotions: Vec<(ParamRef, Promotion)>,
    /// The little-endian values that [`PropagateConstants`](super::PropagateConstants) is to bake in.
    pub constants: Vec<(ParamRef, Vec<u8>)>,
}

impl Request {
    /// A request to run `inputs` in their [combined](combine_ranges) range, with no parameters shared.
    pub fn new(name: impl Into<Vec<u8>>, inputs: Vec<(Func, NdRange)>) -> Result<Self, FusionError> {
        let range = combine_ranges(&inputs.iter().map(|input| input.1).collect::<Vec<_>>())?;
        Ok(Self {
            name: name.into(),
            inputs,
            range,
            identities: Vec::new(),
            promotions: Vec::new(),
            constants: Vec::new(),
        })
    }
}

/// Where a buffer can live instead of global memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// With each work-item.
    Private,
    /// With each work-group.
    Local,
}

impl Memory {
    /// `private` or `local`.
    pub fn name(self) -> &'static str {
        if self == Self::Private { "private" } else { "local" }
    }

    pub(super) fn from_name(name: &[u8]) -> Option<Self> {
        [Self::Private, Self::Local].into_iter().find(|memory| memory.name().as_bytes() == name)
    }
}

/// Where a buffer is to move, and how much of it each owner needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Promotion {
    /// Where it is to live.
    pub memory: Memory,
    /// The elements of each work-item or work-group.
    pub len: u64,
    /// The bytes in an element.
    pub element_size: u64,
}

impl Promotion {
    /// `len` elements of `element_size` bytes for each owner of `memory`.
    pub fn new(memory: Memory, len: u64, element_size: u64) -> Self {
        Self { memory, len, element_size }
    }
}
