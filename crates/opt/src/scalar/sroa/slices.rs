//! Which bytes of an `alloca` each of its uses reaches.

use std::ops::Range;

use sinter_ir::{Align, CastOp, Flags, Inst, Intrinsic, Op, Type, Use, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Address, View, is_transfer};

/// What a use does with its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Load(Type),
    Store(Type),
    CopyIn,
    CopyOut,
    Fill,
}

#[derive(Debug, Clone)]
pub(super) struct Slice {
    pub(super) inst: Inst,
    pub(super) action: Action,
    pub(super) bytes: Range<u64>,
}

impl Slice {
    /// The type that is loaded or stored.
    pub(super) fn ty(&self) -> Option<Type> {
        match self.action {
            Action::Load(ty) | Action::Store(ty) => Some(ty),
            _ => None,
        }
    }
}

/// Why an `alloca` cannot be split as it stands.
pub(super) enum Obstacle {
    /// Its address gets out, or it is used in a way that must be kept.
    Lasting,
    /// These accesses of aggregates, phis and selects are in the way, and might be rewritten.
    Removable(Vec<Inst>),
}

/// All the uses of one `alloca`.
pub(super) struct Slices {
    pub(super) alloca: Inst,
    pub(super) ty: Type,
    pub(super) align: Align,
    pub(super) size: u64,
    /// In order of their first bytes.
    pub(super) slices: SmallVec<[Slice; 4]>,
    /// The pointers into it and the uses that do nothing, each after what it uses.
    pub(super) scaffolding: SmallVec<[Inst; 8]>,
}

impl Slices {
    pub(super) fn of(view: View<'_>, alloca: Inst) -> Result<Self, Obstacle> {
        let mut removable = Vec::new();
        match Self::gather(view, alloca, &mut removable) {
            Some(slices) if removable.is_empty() => Ok(slices),
            Some(_) => Err(Obstacle::Removable(removable)),
            None => Err(Obstacle::Lasting),
        }
    }

    fn gather(view: View<'_>, alloca: Inst, removable: &mut Vec<Inst>) -> Option<Self> {
        let View { module, body } = view;
        let Op::Alloca { ty, align } = body[alloca].op else { return None };
        let count = module.as_u64(body.operand(alloca, 0)).filter(|_| body[alloca].flags == Flags::empty())?;
        let size = module.alloc_size(ty)?.checked_mul(count)?;
        let ty = if count == 1 { ty } else { module.array_type(ty, count) };
        let mut found = Self { alloca, ty, align, size, slices: SmallVec::new(), scaffolding: SmallVec::new() };
        let mut pending: SmallVec<[(Inst, i64); 8]> = smallvec![(alloca, 0)];
        while let Some((pointer, offset)) = pending.pop() {
            for Use { user, position } in body.uses(pointer) {
                let step = match body[user].op {
                    Op::Gep(source) => module.gep_offset(source, &body.operands(user)[1..])?,
                    Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => 0,
                    Op::Phi | Op::Select => {
                        removable.push(user);
                        continue;
                    }
                    _ => {
                        found.add_access(view, Use { user, position }, offset, removable)?;
                        continue;
                    }
                };
                module.address_space(body[user].ty)?;
                found.scaffolding.push(user);
                pending.push((user, offset.checked_add(step)?));
            }
        }
        // A copy from one part to another cannot be split from both ends at once.
        found.slices.sort_unstable_by_key(|slice| slice.inst);
        let copies_within = found.slices.windows(2).any(|pair| pair[0].inst == pair[1].inst);
        found.slices.sort_by_key(|slice| slice.bytes.start);
        (!copies_within).then_some(found)
    }

    fn add_access(&mut self, view: View<'_>, found: Use, offset: i64, removable: &mut Vec<Inst>) -> Option<()> {
        let (View { module, body }, inst) = (view, found.user);
        let action = match (body[inst].op, found.position) {
            (Op::Load(_), _) if module.is_simple_access(body, inst) => Action::Load(body[inst].ty),
            (Op::Store(_), 1) if module.is_simple_access(body, inst) => Action::Store(view.ty(body.operand(inst, 0))),
            (Op::Call(_), _) if view.is_lifetime_marker(inst) => {
                self.scaffolding.push(inst);
                return Some(());
            }
            (Op::Call(_), 0 | 1) if is_transfer(view, inst) => match module.called_intrinsic(body, inst)? {
                Intrinsic::Memset => module.as_int(body.operand(inst, 1)).map(|_| Action::Fill)?,
                _ => [Action::CopyIn, Action::CopyOut][found.position],
            },
            _ => return None,
        };
        let size = match action {
            Action::Load(ty) | Action::Store(ty) if module.is_aggregate(ty) => {
                removable.push(inst);
                return Some(());
            }
            Action::Load(ty) | Action::Store(ty) => module.store_size(ty)?,
            _ => module.as_u64(body.operand(inst, 2))?,
        };
        let start = u64::try_from(offset).ok()?;
        let end = start.checked_add(size).filter(|&end| end <= self.size)?;
        self.slices.push(Slice { inst, action, bytes: start..end });
        Some(())
    }

    /// The instructions whose memory this `alloca` is copied to or from.
    pub(super) fn partners<'a>(&'a self, view: View<'a>) -> impl Iterator<Item = Inst> + 'a {
        self.slices.iter().filter_map(move |slice| Address::of(view, slice.other_end(view)?.0).base.as_inst())
    }
}

impl Slice {
    /// The other pointer of a copy, with its alignment.
    pub(super) fn other_end(&self, view: View<'_>) -> Option<(Value, Align)> {
        let position = match self.action {
            Action::CopyIn => 1,
            Action::CopyOut => 0,
            _ => return None,
        };
        Some((view.body.operand(self.inst, position), view.argument_align(self.inst, position)))
    }
}
