//! The table of what has been computed.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use sinter_ir::{AttrList, Block, Inst, ModRef, Op, SideTable, Type, Value};
use smallvec::SmallVec;

use crate::analysis::View;

/// What makes two instructions compute the same, flags aside.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Computation {
    pub(super) op: Op,
    pub(super) ty: Type,
    pub(super) operands: SmallVec<[Value; 4]>,
}

impl Computation {
    pub(super) fn of(view: View<'_>, inst: Inst) -> Option<Self> {
        let mut op = view.body[inst].op;
        match &mut op {
            _ if !view.module.attachments(view.body[inst].attachments).is_empty() && view.is_redefined(inst) => {
                return None;
            }
            Op::Call(call) if view.is_query(inst) => call.attrs = AttrList::EMPTY,
            Op::Call(_) if view.memory_access(inst) == ModRef::None && view.is_removable(inst) => {}
            Op::Binary(_) | Op::Phi => {}
            _ if view.is_speculatable(inst) => {}
            _ => return None,
        }
        let ty = Some(view.body[inst].ty).filter(|&ty| ty != Type::VOID && ty != Type::TOKEN)?;
        Some(Self { op, ty, operands: SmallVec::from_slice(view.body.operands(inst)) }.ordered())
    }

    /// Puts operands that may be swapped into an order of their own: instructions, then parameters, then constants.
    pub(super) fn ordered(mut self) -> Self {
        let rank = |value: Value| (value.as_const().is_some(), value.as_param(), value.as_inst());
        let swapped = match self.op {
            Op::Binary(op) if op.is_commutative() => self.op,
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            _ => return self,
        };
        if rank(self.operands[0]) > rank(self.operands[1]) {
            self.op = swapped;
            self.operands.swap(0, 1);
        }
        self
    }
}

/// The value of a computation, and the block from which on it is known.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub(super) value: Value,
    pub(super) from: Block,
}

/// Most results are the newest operand of one computation at most, so that is filed under the result. In a huge body it
/// then lies beside what was looked at last, where a hash would scatter it beyond the processor's caches.
#[derive(Default)]
pub(super) struct Computations {
    /// The value is always an instruction, which tells what the computation is.
    first_from: SideTable<Inst, Option<Known>>,
    others: IndexMap<Computation, Known, FxBuildHasher>,
}

impl Computations {
    /// What is known of `computation`. If nothing is, that becomes `new`.
    pub(super) fn entry(&mut self, view: View<'_>, computation: Computation, new: Known) -> &mut Known {
        // A branch may show a comparison to be a constant.
        let is_comparison = matches!(computation.op, Op::ICmp(_));
        let newest = computation.operands.iter().filter_map(|operand| operand.as_inst()).max();
        if let Some(newest) = newest.filter(|_| !is_comparison) {
            let is_it = |first: Known| {
                first
                    .value
                    .as_inst()
                    .and_then(|first| Computation::of(view, first))
                    .is_some_and(|own| own == computation)
            };
            if self.first_from[newest].is_none_or(is_it) {
                return self.first_from[newest].get_or_insert(new);
            }
        }
        self.others.entry(computation).or_insert(new)
    }
}
