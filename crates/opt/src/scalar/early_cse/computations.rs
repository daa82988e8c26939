//! The table of what has been computed.

use rustc_hash::FxHashMap;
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
    /// Positions in `firsts`.
    first_from: SideTable<Inst, Option<u32>>,
    firsts: Vec<(Computation, Known)>,
    others: FxHashMap<Computation, Known>,
}

impl Computations {
    /// What is known of `computation`. If nothing is, that becomes `new`.
    pub(super) fn entry(&mut self, computation: Computation, new: Known) -> &mut Known {
        if let Some(newest) = computation.operands.iter().filter_map(|operand| operand.as_inst()).max() {
            let position = *self.first_from[newest].get_or_insert(self.firsts.len() as u32) as usize;
            if position == self.firsts.len() {
                self.firsts.push((computation, new));
                return &mut self.firsts[position].1;
            } else if self.firsts[position].0 == computation {
                return &mut self.firsts[position].1;
            }
        }
        self.others.entry(computation).or_insert(new)
    }
}
