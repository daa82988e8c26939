//! What the text gives away about the LLVM that it was written for.

use sinter_ir::{CastOp, Dialect, Flags, Op, RmwOp};

/// The newest LLVM that has typed pointers.
const LAST_TYPED: u8 = 16;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    version: u8,
    pub(crate) debug_records: bool,
    pub(crate) debug_calls: bool,
    pub(crate) splats: bool,
    /// A vector that could have been a `splat`, written out.
    pub(crate) listed_splats: bool,
}

impl Evidence {
    #[inline]
    pub(crate) fn needs(&mut self, version: u8) {
        self.version = self.version.max(version);
    }

    #[inline]
    pub(crate) fn note_operation(&mut self, op: Op, flags: Flags) {
        self.needs(match op {
            Op::AtomicRmw(RmwOp::FMax | RmwOp::FMin, _) => 15,
            Op::AtomicRmw(RmwOp::UIncWrap | RmwOp::UDecWrap, _) => 16,
            Op::AtomicRmw(RmwOp::USubCond | RmwOp::USubSat, _) => 20,
            Op::AtomicRmw(RmwOp::FMaximum | RmwOp::FMinimum, _) => 21,
            Op::Cast(CastOp::PtrToAddr) => 22,
            _ if flags.is_empty() => return,
            Op::Cast(CastOp::ZExt) => 18,
            Op::Binary(_) if flags.contains(Flags::DISJOINT) => 18,
            Op::Cast(CastOp::Trunc | CastOp::UiToFp) => 19,
            Op::Gep(_) if flags != Flags::GEP_INBOUNDS => 19,
            Op::Cast(_) | Op::ICmp(_) => 20,
            _ => return,
        });
    }

    /// Some intrinsics changed their names or parameters, and passes must add the ones that the text's LLVM has.
    pub(crate) fn note_declaration(&mut self, name: &[u8], params: usize) {
        let Some(intrinsic) = name.strip_prefix(b"llvm.") else { return };
        if intrinsic.starts_with(b"lifetime.") && params == 1 {
            self.needs(22);
        } else if intrinsic.starts_with(b"nvvm.barrier.cta.") {
            self.needs(21);
        } else if intrinsic.starts_with(b"stacksave.") {
            self.needs(18);
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.needs(other.version);
        self.debug_records |= other.debug_records;
        self.debug_calls |= other.debug_calls;
        self.splats |= other.splats;
        self.listed_splats |= other.listed_splats;
    }

    /// The oldest dialect that the text allows, unless it is too new for typed pointers.
    pub(crate) fn dialect(self, typed_pointers: bool) -> Option<Dialect> {
        let mut dialect = Dialect::llvm(self.version.max(if typed_pointers { Dialect::OLDEST } else { 15 }));
        dialect.typed_pointers = typed_pointers;
        dialect.debug_records = self.debug_records || (dialect.debug_records && !self.debug_calls);
        dialect.splats = self.splats || (dialect.splats && !self.listed_splats);
        (!typed_pointers || dialect.version <= LAST_TYPED).then_some(dialect)
    }
}
