//! What one launch does, apart from how a target spells it.
//!
//! Every work-item has an index: its global id as one number, offset included. A layout gives it some elements, which
//! no other work-item has. For each of them it reads, computes, and writes that element of one buffer.

use sinter_gpu::NdRange;

use super::text::{IndexType, Source};
use crate::recipe::Choices;

/// Which elements the work-item with index `i` has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// `i`
    Single,
    /// `2 * i + phase`, which leaves gaps.
    Strided { phase: u64 },
    /// `len * i + j`, for each `j` below `len`.
    Block { len: u64, is_loop: bool },
    /// `i`, `i + count` and so on, up to one less than twice the `count` of work-items.
    GridStride { count: u64 },
}

impl Layout {
    pub(super) fn any(choices: &mut Choices<'_>, range: &NdRange) -> Self {
        let (kind, detail) = (choices.below(8), choices.below(6) as u64);
        match kind {
            0..=3 => Self::Single,
            4 => Self::Strided { phase: detail % 2 },
            5 | 6 => Self::Block { len: 2 + detail % 3, is_loop: kind == 6 },
            _ => Self::GridStride { count: range.count() },
        }
    }

    /// How many elements there are for each index.
    pub(super) fn spread(self) -> u64 {
        match self {
            Self::Single => 1,
            Self::Strided { .. } | Self::GridStride { .. } => 2,
            Self::Block { len, .. } => len,
        }
    }

    /// Whether an element that both layouts give out goes to the same index.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::GridStride { .. }, _) | (_, Self::GridStride { .. }) => self == other,
            _ => self.spread() == other.spread(),
        }
    }
}

/// Which element is read for the element `e`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Own,
    /// Its upper half, as an `i16`.
    OwnHalf,
    /// That of the work-item at the other end of the group's row.
    Mirror,
    /// That of the next work-item in the group's row, going round.
    Rotate,
    /// `e + 1`
    Next,
    /// Element 0.
    First,
    /// As far from the end as `e` is from the start.
    Reversed,
    /// One that depends on the data.
    Gather,
}

impl Reach {
    pub(super) fn is_own(self) -> bool {
        matches!(self, Self::Own | Self::OwnHalf)
    }

    pub(super) fn is_in_group(self) -> bool {
        matches!(self, Self::Mirror | Self::Rotate)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writing {
    Always,
    /// Only if the value is odd.
    Sometimes,
    /// An atomic addition to one of the first four elements.
    Atomically,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LocalMemory {
    Variable,
    Argument,
}

#[derive(Clone)]
pub(super) struct Stage {
    pub(super) range: NdRange,
    pub(super) layout: Layout,
    pub(super) reads: Vec<Reach>,
    pub(super) writing: Writing,
    /// The first index that is left out by a bounds check.
    pub(super) bound: Option<u64>,
    /// Where work-items swap values within their group, between barriers.
    pub(super) exchange: Option<LocalMemory>,
    pub(super) sizes: Source,
    pub(super) factor: (i32, Source),
    pub(super) index_type: IndexType,
    pub(super) has_index_helper: bool,
    pub(super) has_value_helper: bool,
    /// Whether pointers are `noalias` where the plan allows it.
    pub(super) restricts: bool,
}

/// One more than the greatest index. Only the last dimension ever has an offset.
pub(super) fn index_limit(range: &NdRange) -> u64 {
    let last = range.dims() - 1;
    range.count() / range.global()[last] * (range.global()[last] + range.offset()[last])
}

impl Stage {
    /// Most stages keep to the `usual` range and layout of their pipeline.
    pub(super) fn any(choices: &mut Choices<'_>, usual: (NdRange, Layout), has_offsets: bool) -> Self {
        use Reach::*;
        let range = vary(choices, usual.0, has_offsets);
        let layout = match (choices.one_in(12), Layout::any(choices, &range), usual.1) {
            (true, other, _) => other,
            (_, _, Layout::GridStride { .. }) => Layout::GridStride { count: range.count() },
            (.., usual) => usual,
        };
        let reach = |choices: &mut Choices<'_>| match (
            choices.one_in(4),
            choices.pick(&[OwnHalf, Mirror, Rotate, Mirror, Next, First, Reversed, Gather]),
        ) {
            (true, reach) if range.local().is_some() || !reach.is_in_group() => reach,
            _ => Own,
        };
        let mut reads = vec![reach(choices), reach(choices)];
        reads.truncate(1 + choices.below(2));
        let source = |choices: &mut Choices<'_>| {
            choices.pick(&[
                Source::Literal,
                Source::Argument { constant: true },
                Source::Argument { constant: false },
                Source::Builtin,
            ])
        };
        let is_uniform = range.local().is_some() && !matches!(layout, Layout::GridStride { .. });
        let (exchanges, memory) =
            (choices.one_in(6) && is_uniform, choices.pick(&[LocalMemory::Variable, LocalMemory::Argument]));
        let (is_bounded, left_out) = (choices.one_in(4) && !exchanges, choices.below(4) as u64);
        Self {
            range,
            layout,
            reads,
            writing: match choices.below(12) {
                10 => Writing::Sometimes,
                11 => Writing::Atomically,
                _ => Writing::Always,
            },
            bound: is_bounded.then(|| index_limit(&range) - left_out),
            exchange: exchanges.then_some(memory),
            sizes: source(choices),
            factor: (choices.pick(&[3, 1, -5, 0, 16]), source(choices)),
            index_type: choices.pick(&[IndexType::Size, IndexType::Int, IndexType::Unsigned]),
            has_index_helper: choices.one_in(6),
            has_value_helper: choices.one_in(4),
            restricts: choices.one_in(3),
        }
    }

    /// One more than the greatest element that a work-item has.
    pub(super) fn extent(&self) -> u64 {
        index_limit(&self.range) * self.layout.spread()
    }

    pub(super) fn uses_groups(&self) -> bool {
        self.exchange.is_some() || self.reads.iter().any(|reach| reach.is_in_group())
    }
}

pub(super) fn any_range(choices: &mut Choices<'_>, has_offsets: bool) -> NdRange {
    let (global, local): (&[u64], &[u64]) = choices.pick(&[
        (&[8][..], &[4][..]),
        (&[32], &[8]),
        (&[24], &[6]),
        (&[16], &[4]),
        (&[8, 4], &[4, 2]),
        (&[6, 8], &[3, 2]),
        (&[4, 2, 4], &[2, 2, 1]),
        (&[4], &[4]),
    ]);
    let (has_local, is_offset) = (!choices.one_in(5), choices.one_in(6) && has_offsets);
    range(global, has_local.then_some(local), if is_offset { 3 } else { 0 })
}

fn range(global: &[u64], local: Option<&[u64]>, offset: u64) -> NdRange {
    let offsets: Vec<u64> = (1..=global.len()).map(|dim| if dim == global.len() { offset } else { 0 }).collect();
    NdRange::new(global, local, Some(&offsets)).expect("the sizes are chosen to divide")
}

fn vary(choices: &mut Choices<'_>, usual: NdRange, has_offsets: bool) -> NdRange {
    let (dims, last) = (usual.dims(), usual.dims() - 1);
    let (mut global, mut local, mut offset) = (usual.global(), usual.local(), usual.offset()[last]);
    match choices.below(24) {
        17 | 18 if global[last] > local.map_or(1, |local| local[last]) => global[last] /= 2,
        19 => global[last] *= 2,
        20 => local = None,
        21 if offset == 0 => {
            return range(
                &[usual.count()],
                local.map(|local| [local.iter().product()]).as_ref().map(|local| &local[..]),
                0,
            );
        }
        22 => local = Some([2, 1, 1]),
        23 if has_offsets => offset += 2,
        _ => {}
    }
    range(&global[..dims], local.as_ref().map(|local| &local[..dims]), offset)
}
