//! Making accesses through flat pointers use the address space that the pointers came from.
//!
//! A pointer's space spreads from `addrspacecast`s through `getelementptr`s, `bitcast`s, phis and selects. Where it is
//! the same on all paths, the computation is repeated in that space, and the accesses move over to the copy.

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{
    Body, Builder, CastOp, Cfg, Const, Flags, HandleSet, Inst, Intrinsic, Module, Op, Position, SideTable, Type, Value,
};
use smallvec::SmallVec;

use super::dce::erase_if_dead;
use crate::analysis::{Address, View, is_transfer};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Replaces flat pointers with pointers into global, local, constant or private memory. It does nothing off a GPU.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct InferAddressSpaces;

impl FunctionPass for InferAddressSpaces {
    fn name(&self) -> &'static str {
        "infer-address-spaces"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let Some(target) = Target::from_triple(&module.triple) else { return Ok(Preserved::ALL) };
        let cfg = cx.analysis::<Cfg>(body);
        let insts: Vec<Inst> = cfg.reverse_postorder().iter().flat_map(|&block| body.block_insts(block)).collect();
        let mut inference = Inference::new(module, body, target, &insts);
        let mut changed = false;
        for &inst in &insts {
            changed |= inference.rewrite_user(body, inst).is_some();
        }
        inference.fill_copies(body);
        if changed {
            insts.iter().rev().for_each(|&inst| _ = erase_if_dead(module, body, inst));
        }
        Ok(Preserved::CFG.if_changed(changed))
    }
}

/// Where a flat pointer points. It only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    Unseen,
    One(u32),
    Any,
}

struct Inference<'a> {
    module: &'a Module,
    target: Target,
    spaces: SideTable<Inst, Space>,
    /// Under the space too, since what is computed from `undef` alone fits any.
    copies: FxHashMap<(Inst, u32), Value>,
    /// The copies that have no operands yet, each with its original and its space.
    unfilled: Vec<(Inst, Inst, u32)>,
}

impl<'a> Inference<'a> {
    fn new(module: &'a Module, body: &Body, target: Target, insts: &[Inst]) -> Self {
        let spaces = SideTable::filled(body.inst_bound(), Space::Any);
        let mut this = Self { module, target, spaces, copies: FxHashMap::default(), unfilled: Vec::new() };
        let derives = |&inst: &Inst| {
            this.is_flat(body[inst].ty)
                && matches!(
                    body[inst].op,
                    Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)
                )
        };
        let mut pending: Vec<Inst> = insts.iter().rev().copied().filter(derives).collect();
        pending.iter().for_each(|&inst| this.spaces[inst] = Space::Unseen);
        let mut queued: HandleSet<Inst> = pending.iter().copied().collect();
        while let Some(inst) = pending.pop() {
            queued.remove(inst);
            let join = |joint, space| match (joint, space) {
                (Space::Unseen, other) | (other, Space::Unseen) => other,
                _ => {
                    if joint == space {
                        joint
                    } else {
                        Space::Any
                    }
                }
            };
            let space = body.operands(inst).iter().map(|&operand| this.space(body, operand)).fold(Space::Unseen, join);
            if std::mem::replace(&mut this.spaces[inst], space) != space {
                pending.extend(body.users(inst).filter(|&user| this.spaces[user] != Space::Any && queued.insert(user)));
            }
        }
        this
    }

    fn is_flat(&self, ty: Type) -> bool {
        self.module.address_space(ty) == Some(self.target.flat_space())
    }

    /// What an operand says about where its user points; anything but a pointer says nothing.
    fn space(&self, body: &Body, value: Value) -> Space {
        let view = View::new(self.module, body);
        match (self.module.address_space(view.ty(value)), value.as_inst()) {
            (None, _) if self.module.is_pointer(self.module.scalar_type(view.ty(value))) => Space::Any,
            (None, _) => Space::Unseen,
            (Some(space), _) if space != self.target.flat_space() => Space::One(space),
            (_, Some(inst)) => self.spaces[inst],
            _ if view.is_undefined(value) => Space::Unseen,
            _ => match Address::of(view, value) {
                Address { base, terms, .. } if terms.is_empty() && !self.is_flat(view.ty(base)) => {
                    self.space(body, base)
                }
                _ => Space::Any,
            },
        }
    }

    /// The space that a flat pointer is known to point into.
    fn inferred(&self, body: &Body, pointer: Value) -> Option<u32> {
        let Space::One(space) = self.space(body, pointer) else { return None };
        self.is_flat(self.module.type_of(body, pointer)).then_some(space)
    }

    fn rewrite_user(&mut self, body: &mut Body, inst: Inst) -> Option<()> {
        let (module, op) = (self.module, body[inst].op);
        if let Some((access, position)) = op.access().filter(|_| !body[inst].flags.contains(Flags::VOLATILE)) {
            let space = self.inferred(body, body.operand(inst, position))?;
            // Not every memory has atomics.
            let is_shared = matches!(space, Target::GLOBAL_SPACE | Target::LOCAL_SPACE);
            let pointer = (is_shared || access.ordering.is_none())
                .then(|| self.copy(body, body.operand(inst, position), space))?;
            body.set_operand(inst, position, pointer);
        } else if op == Op::Cast(CastOp::AddrSpaceCast) {
            let (source, ty) = (body.operand(inst, 0), body[inst].ty);
            let space = self.inferred(body, source).filter(|&space| module.address_space(ty) == Some(space))?;
            let pointer = self.copy(body, source, space);
            body[inst].op = Op::Cast(CastOp::Bitcast);
            body.set_operand(inst, 0, pointer);
        } else if is_transfer(View::new(module, body), inst)
            && module.called_intrinsic(body, inst) == Some(Intrinsic::Memcpy)
        {
            let size = module.as_u64(body.operand(inst, 2))?;
            (0..2).find_map(|position| self.inferred(body, body.operand(inst, position)))?;
            let [to, from] = [0, 1].map(|position| {
                let (pointer, align) =
                    (body.operand(inst, position), View::new(module, body).argument_align(inst, position));
                (self.inferred(body, pointer).map_or(pointer, |space| self.copy(body, pointer, space)), align)
            });
            Builder::before(module, body, inst).memcpy(to, from, size);
            body.erase(inst);
        } else {
            return None;
        }
        Some(())
    }

    /// The flat `pointer` in `space`. The copy of an instruction gets its operands later, since phis have cycles.
    fn copy(&mut self, body: &mut Body, pointer: Value, space: u32) -> Value {
        let module = self.module;
        let ty = module.pointer_to(module.pointee(module.type_of(body, pointer)).unwrap_or(Type::I8), space);
        let Some(inst) = pointer.as_inst() else { return self.copy_constant(body, pointer, ty).into() };
        *self.copies.entry((inst, space)).or_insert_with(|| {
            let mut data = body[inst];
            data.ty = ty;
            if data.op == Op::Cast(CastOp::AddrSpaceCast) {
                let source = body.operand(inst, 0);
                return Builder::before(module, body, inst).pointer_cast(source, ty);
            }
            let copy = body.insert(Position::Before(inst), data, &[]);
            self.unfilled.push((copy, inst, space));
            copy.into()
        })
    }

    fn copy_constant(&self, body: &Body, pointer: Value, ty: Type) -> Const {
        let (module, view) = (self.module, View::new(self.module, body));
        let Address { base, offset, .. } = Address::of(view, pointer);
        let Some(mut base) = base.as_const().filter(|_| !view.is_undefined(pointer)) else { return module.undef(ty) };
        if offset != 0 {
            let bytes = module.pointer_to(Type::I8, module.address_space(ty).unwrap_or(0));
            let operands = [module.const_pointer_cast(base, bytes), module.const_int(Type::I64, offset)];
            base = module.const_expr(bytes, Op::Gep(Type::I8), Flags::empty(), &operands);
        }
        module.const_pointer_cast(base, ty)
    }

    fn fill_copies(mut self, body: &mut Body) {
        while let Some((copy, original, space)) = self.unfilled.pop() {
            let mut operands = SmallVec::<[Value; 4]>::from_slice(body.operands(original));
            for operand in &mut operands {
                if self.is_flat(self.module.type_of(body, *operand)) {
                    *operand = self.copy(body, *operand, space);
                }
            }
            body.set_operands(copy, &operands);
        }
    }
}
