//! What may be done with an instruction: removing it, running it early, copying it.

use sinter_gpu::{Builtin, Library, Target};
use sinter_ir::{AttrKind, BinaryOp, Flags, Inst, Intrinsic, ModRef, Op, Type};

use super::view::View;

impl View<'_> {
    fn builtin(self, inst: Inst) -> Option<Builtin> {
        let is_call = matches!(self.body[inst].op, Op::Call(_));
        (is_call && Target::from_triple(&self.module.triple).is_some())
            .then(|| Builtin::called_by(self.module, self.body, inst))?
    }

    /// Whether `inst` calls a work-item function, whose answer never changes whatever its declaration says.
    pub(crate) fn is_query(self, inst: Inst) -> bool {
        matches!(self.body[inst].ty, Type::I32 | Type::I64)
            && self.body.operands(inst).len() <= 2
            && matches!(self.builtin(inst), Some(Builtin::Query(..)))
    }

    /// Whether it matters which other work-items run `inst` together with this one.
    pub(crate) fn is_convergent(self, inst: Inst) -> bool {
        self.body[inst].op.as_call().is_some()
            && match self.builtin(inst) {
                Some(Builtin::Query(..)) => false,
                Some(Builtin::Barrier | Builtin::Collective) => true,
                _ => self.module.call_has(self.body, inst, AttrKind::Convergent),
            }
    }

    /// Whether `inst` is a barrier or a collective, or a convergent call that may hold one.
    pub(crate) fn waits(self, inst: Inst) -> bool {
        self.is_convergent(inst) && Library::called_by(self.module, self.body, inst).is_none()
    }

    /// Whether the call `inst` may order memory between work-items.
    pub(crate) fn synchronises(self, inst: Inst) -> bool {
        self.is_convergent(inst) || self.builtin(inst) == Some(Builtin::Fence)
    }

    /// Whether `inst` may read or write memory. A call that may show this work-item the writes of others counts as both.
    pub(crate) fn memory_access(self, inst: Inst) -> ModRef {
        let stated = self.module.memory_access(self.body, inst);
        if !matches!(self.body[inst].op, Op::Call(_)) {
            return stated;
        }
        match self.builtin(inst) {
            Some(Builtin::Query(..)) => ModRef::None,
            Some(Builtin::Barrier | Builtin::Fence) => ModRef::ReadWrite,
            _ if stated != ModRef::None && self.is_convergent(inst) => ModRef::ReadWrite,
            _ => stated,
        }
    }

    /// Whether `inst` can go once nothing uses its result. Debug instructions stay.
    pub(crate) fn is_removable(self, inst: Inst) -> bool {
        let Self { module, body } = self;
        match body[inst].op {
            Op::Debug(_) => false,
            Op::Call(_) if body[inst].flags.contains(Flags::MUSTTAIL) => false,
            Op::Call(_) if module.has_effects(body, inst) => self.is_query(inst),
            Op::Call(_) => {
                let asm = body.callee(inst).and_then(|callee| module.const_kind(callee));
                !matches!(asm, Some(sinter_ir::ConstKind::Asm(asm)) if asm.side_effects)
                    && !matches!(self.builtin(inst), Some(Builtin::Barrier | Builtin::Fence))
            }
            _ => !module.has_effects(body, inst),
        }
    }

    /// Whether `inst` is harmless on paths that did not run it: at worst its result is poison.
    pub(crate) fn is_speculatable(self, inst: Inst) -> bool {
        let Self { module, body } = self;
        match body[inst].op {
            Op::Binary(op) if op.can_trap() => self.int(body.operand(inst, 1)).is_some_and(|divisor| {
                !divisor.is_zero() && (matches!(op, BinaryOp::UDiv | BinaryOp::URem) || !divisor.is_all_ones())
            }),
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => true,
            Op::Gep(_) | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => true,
            Op::ExtractValue(_) | Op::InsertValue(_) => true,
            Op::Call(call) => {
                let attrs = module.attr_sets(call.attrs);
                let mut sets = attrs.params().iter().copied().chain([attrs.result()]);
                module.called_intrinsic(body, inst).is_some_and(Intrinsic::is_pure)
                    && !sets.any(|set| module.attrs(set).has(AttrKind::NoUndef))
            }
            _ => false,
        }
    }

    /// Whether a second copy of `inst` may exist. Whether convergence allows the copy's place is another question.
    pub(crate) fn is_copyable(self, inst: Inst) -> bool {
        let Self { module, body } = self;
        match body[inst].op {
            _ if body[inst].ty == Type::TOKEN => false,
            // Each copy of a scope's declaration would need a scope of its own.
            Op::Call(_) => {
                !module.call_has(body, inst, AttrKind::NoDuplicate)
                    && module.called_intrinsic(body, inst) != Some(Intrinsic::NoAliasScopeDecl)
            }
            Op::Br | Op::CondBr | Op::Switch => true,
            Op::Alloca { .. } => false,
            op => !op.is_terminator() && !op.is_exception_pad(),
        }
    }

    /// Whether `inst` only marks where an object's life starts or ends.
    pub(crate) fn is_lifetime_marker(self, inst: Inst) -> bool {
        matches!(self.module.called_intrinsic(self.body, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }
}
