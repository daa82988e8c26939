//! Exception handling.
//!
//! - Pads and `resume` need a personality. A pad comes right after the phis of a block other than the entry.
//! - Unwinding leads to a pad, and nothing else does. Only an `invoke` leads to a `landingpad`, and only its own
//!   `catchswitch` to a `catchpad`.
//! - A `landingpad` has `cleanup` or clauses, which are constants. All landing pads and `resume`s have one type.
//! - A funclet's parent is `none` or a pad; `catchret` and `cleanupret` leave a pad of their own kind.

use super::body::Placed;
use super::types::expect_type;
use super::{Verdict, Verifier};
use crate::handle::Type;
use crate::op::Op;

impl Verifier<'_> {
    /// A `landingpad` or a `resume`.
    pub(super) fn check_landing(&mut self, at: &Placed<'_>) -> Verdict {
        at.check_pad_place()?;
        let exception = if let Op::LandingPad { cleanup } = *at.op {
            let has_constant_clauses = at.operands.iter().all(|clause| clause.as_const().is_some());
            ensure!(has_constant_clauses && (cleanup || !at.operands.is_empty()), InvalidClauses);
            at.ty
        } else {
            at.gives(Type::VOID)?;
            at.operand_type(0)
        };
        expect_type("the exception", exception, *self.exception_type.get_or_insert(exception))
    }

    pub(super) fn check_edges_to_pads(&mut self, at: &Placed<'_>) -> Verdict {
        let edges = at.body.targets(at.inst).count();
        for (edge, block) in at.body.targets(at.inst).enumerate() {
            let pad = self.ssa.leader(at.body, block).filter(|&inst| at.body[inst].op.is_exception_pad());
            let kind = pad.map(|pad| at.body[pad].op);
            let starts_funclet = matches!(kind, Some(Op::CleanupPad | Op::CatchSwitch { .. }));
            let fits = match *at.op {
                Op::Invoke(_) if edge == 1 => starts_funclet || matches!(kind, Some(Op::LandingPad { .. })),
                Op::CleanupRet => starts_funclet,
                Op::CatchSwitch { unwinds: true } if edge + 1 == edges => starts_funclet,
                Op::CatchSwitch { .. } => {
                    kind == Some(Op::CatchPad)
                        && pad.is_some_and(|pad| at.body.operands(pad).first() == Some(&at.inst.into()))
                }
                _ => {
                    ensure!(pad.is_none(), JumpToPad { block });
                    true
                }
            };
            ensure!(fits, WrongUnwindTarget { block });
        }
        Ok(())
    }
}

impl Placed<'_> {
    fn check_pad_place(&self) -> Verdict {
        ensure!(self.module.function(self.func).personality.is_some(), NoPersonality);
        ensure!(!self.op.is_exception_pad() || (self.follows_only_phis() && self.block != self.body.entry()), LatePad);
        Ok(())
    }

    /// The instructions whose first operand is a pad.
    pub(super) fn check_funclet(&self) -> Verdict {
        self.check_pad_place()?;
        let pad = self.operands[0];
        let kind = pad.as_inst().map(|pad| self.body[pad].op);
        let (fits, expected) = match self.op {
            Op::CatchPad => (matches!(kind, Some(Op::CatchSwitch { .. })), "a `catchswitch`"),
            Op::CatchRet => (kind == Some(Op::CatchPad), "a `catchpad`"),
            Op::CleanupRet => (kind == Some(Op::CleanupPad), "a `cleanuppad`"),
            _ => {
                let is_none = pad == self.module.const_zero(Type::TOKEN).into();
                (
                    is_none || matches!(kind, Some(Op::CatchPad | Op::CleanupPad)),
                    "`none`, a `catchpad` or a `cleanuppad`",
                )
            }
        };
        ensure!(fits, WrongPad { pad, expected });
        self.gives(if self.op.is_exception_pad() { Type::TOKEN } else { Type::VOID })
    }
}
