//! The implicit values of vector-compute kernels.

use sinter_ir::{Func, Module, Type};

/// An implicit value. Parameters, stores and buffer reads all come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Implicit {
    ScoreboardBti,
    ScoreboardDeltas,
    ScoreboardDepCount,
    GroupCount,
    LocalId,
    LocalId16,
    LocalSize,
    PrintBuffer,
    PrivateBase,
    BufferAddress,
}

use Implicit::*;

impl Implicit {
    const INTRINSICS: [Self; 8] =
        [ScoreboardBti, ScoreboardDeltas, ScoreboardDepCount, GroupCount, LocalId, LocalId16, LocalSize, PrintBuffer];

    /// Its name, element type, number of lanes and kind.
    fn row(self) -> (&'static str, Type, Option<u32>, u32) {
        match self {
            ScoreboardBti => ("llvm.genx.get.scoreboard.bti", Type::I32, None, 42),
            ScoreboardDeltas => ("llvm.genx.get.scoreboard.deltas", Type::I8, Some(16), 32),
            ScoreboardDepCount => ("llvm.genx.get.scoreboard.depcnt", Type::I32, None, 50),
            GroupCount => ("llvm.genx.group.count", Type::I32, Some(3), 16),
            LocalId => ("llvm.genx.local.id", Type::I32, Some(3), 24),
            LocalId16 => ("llvm.genx.local.id16", Type::I16, Some(3), 24),
            LocalSize => ("llvm.genx.local.size", Type::I32, Some(3), 8),
            PrintBuffer => ("llvm.genx.print.buffer", Type::I64, None, 88),
            PrivateBase => ("private.base", Type::I64, None, 96),
            BufferAddress => ("impl.args.buffer", Type::I64, None, 120),
        }
    }

    /// The value that `func` gives, if it is one of the intrinsics, with or without a type suffix.
    pub(super) fn of(module: &Module, func: Func) -> Option<Self> {
        let suffix = |value: Self| module.global_name(func).strip_prefix(value.name().as_bytes());
        Self::INTRINSICS.into_iter().find(|&value| matches!(suffix(value), Some([] | [b'.', ..])))
    }

    pub(super) fn name(self) -> &'static str {
        self.row().0
    }

    pub(super) fn ty(self, module: &Module) -> Type {
        let (_, element, lanes, _) = self.row();
        lanes.map_or(element, |lanes| module.vector_type(element, lanes))
    }

    /// How `!genx.kernels` describes a parameter that holds it.
    pub(super) fn kind(self) -> u32 {
        self.row().3
    }

    pub(super) fn is_scoreboard(self) -> bool {
        self <= ScoreboardDepCount
    }
}
