//! What one step does to a matrix, apart from how a target spells it. Element `e` is in row `e / columns`.

use sinter_gpu::NdRange;

use crate::pipelines::target::Spelling;
use crate::pipelines::text::{IndexType, Source, Style};
use crate::recipe::Choices;

/// The lanes of a warp.
pub(super) const WARP: u64 = 32;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) rows: u64,
    /// A multiple of 4.
    pub(super) columns: u64,
}

impl Shape {
    pub(super) fn count(self) -> u64 {
        self.rows * self.columns
    }
}

/// How the elements are shared out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Division {
    /// One each, in a range that is rounded up to whole groups.
    Flat {
        group: u64,
    },
    /// One each, in two dimensions.
    Plane {
        is_transposed: bool,
    },
    /// A vector each.
    Vector {
        lanes: u64,
    },
    /// A run each, in a loop.
    Block {
        len: u64,
    },
    GridStride {
        groups: u64,
    },
    /// A row for each work-item.
    RowItems,
    /// A row for each group, whose members take turns.
    RowGroups {
        group: u64,
    },
}

/// Which element is read for the element `e`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    Own,
    Reversed,
    Transposed,
    /// The first of its row.
    RowStart,
    /// That of its column in the first row.
    Column,
    /// Its own, and the next if there is one.
    Stencil,
    /// One that depends on the data.
    Gather,
}

/// How the members of a group add up their row, to scale it by the sum.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reduction {
    LocalMemory,
    Shuffle,
}

/// Which members of a group return ahead of the reduction. Only those in its upper half do, and they have no work.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    ById,
    ByData,
}

#[derive(Clone)]
pub(super) struct Step {
    pub(super) shape: Shape,
    pub(super) division: Division,
    pub(super) reads: Vec<Pattern>,
    /// What joins each value that is read to those before it, or to a scalar argument.
    pub(super) operations: [&'static str; 2],
    pub(super) flags: &'static str,
    pub(super) reduction: Option<Reduction>,
    pub(super) exit: Option<Exit>,
    /// Whether it declares the size of its groups.
    pub(super) is_bounded: bool,
    /// Whether its first input comes inside a struct.
    pub(super) has_slice: bool,
    pub(super) style: Style,
}

impl Step {
    pub(super) fn any(
        choices: &mut Choices<'_>,
        spelling: Spelling,
        shape: Shape,
        flags: &'static str,
        is_raw: bool,
    ) -> Self {
        use Pattern::*;
        let (kind, detail) = (choices.below(10), choices.below(6));
        let reduction = (kind >= 8).then_some(if detail >= 4 && spelling.has_shuffles() {
            Reduction::Shuffle
        } else {
            Reduction::LocalMemory
        });
        let division = match kind {
            0 | 1 => Division::Flat { group: [4, 8, 6][detail % 3] },
            2 => Division::Plane { is_transposed: detail % 2 == 1 },
            3 => Division::Vector { lanes: [4, 2][detail % 2] },
            4 => Division::Block { len: [2, 4][detail % 2] },
            5 => Division::GridStride { groups: [2, 3][detail % 2] },
            6 => Division::RowItems,
            _ if reduction == Some(Reduction::Shuffle) => Division::RowGroups { group: WARP },
            _ => Division::RowGroups { group: [4, 4, 8][detail % 3] },
        };
        let mut pattern = || match (
            choices.one_in(4),
            choices.pick(&[Reversed, Stencil, Transposed, RowStart, Column, Stencil, Gather]),
        ) {
            (true, pattern) => pattern,
            _ => Own,
        };
        let mut reads = vec![pattern(), pattern()];
        reads.truncate(1 + choices.below(2));
        let (leaves, exit) = (choices.one_in(3), choices.pick(&[Exit::ById, Exit::ByData]));
        Self {
            shape,
            division,
            reads,
            operations: [(); 2].map(|()| choices.pick(&["fmul", "fadd", "fsub"])),
            flags,
            reduction,
            exit: (leaves && reduction.is_some() && spelling.allows_early_exits()).then_some(exit),
            is_bounded: choices.one_in(5),
            has_slice: choices.one_in(6),
            style: Style {
                index_type: choices.pick(&[IndexType::Size, IndexType::Int, IndexType::Unsigned]),
                sizes: choices.pick(&[Source::Literal, Source::Argument { constant: false }]),
                is_raw,
            },
        }
    }

    /// A plain step in the same style, which mostly reads other elements than it writes.
    pub(super) fn permuting(self, choices: &mut Choices<'_>) -> Self {
        use Pattern::*;
        let division = choices.pick(&[
            Division::Flat { group: 8 },
            Division::Plane { is_transposed: false },
            Division::Plane { is_transposed: true },
        ]);
        let reads = vec![choices.pick(&[Own, Reversed, Transposed, Stencil, Column])];
        Self { division, reads, reduction: None, exit: None, ..self }
    }

    /// The size of its groups.
    pub(super) fn local(&self) -> [u64; 3] {
        match self.division {
            Division::Flat { group } | Division::RowGroups { group } => [group, 1, 1],
            Division::Plane { is_transposed: false } => [4, 2, 1],
            Division::Plane { is_transposed: true } => [2, 4, 1],
            Division::Vector { .. } | Division::Block { .. } | Division::RowItems => [2, 1, 1],
            Division::GridStride { .. } => [4, 1, 1],
        }
    }

    pub(super) fn range(&self) -> NdRange {
        let (Shape { rows, columns }, local) = (self.shape, self.local());
        let global = match self.division {
            Division::Flat { group } => vec![self.shape.count().next_multiple_of(group)],
            Division::Plane { is_transposed: false } => vec![columns, rows],
            Division::Plane { is_transposed: true } => vec![rows, columns],
            Division::Vector { lanes: len } | Division::Block { len } => vec![self.shape.count() / len],
            Division::GridStride { groups } => vec![groups * local[0]],
            Division::RowItems => vec![rows],
            Division::RowGroups { group } => vec![rows * group],
        };
        NdRange::new(&global, Some(&local[..global.len()]), None).expect("the sizes are chosen to divide")
    }
}
