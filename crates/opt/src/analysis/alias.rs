//! Which accesses can touch the same bytes.
//!
//! Two pointers are told apart by their address spaces, by the objects that they are based on, or by constant offsets
//! from one base. Barriers, other convergent calls and ordered atomics can touch all memory that another work-item
//! could reach, which includes what lies behind a `noalias` parameter.

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{
    AttrKind, CastOp, Flags, Func, Handle, Inst, Intrinsic, MemoryEffects, MemoryRegion, ModRef, Module, Op, Ordering,
    Value, ValueKind,
};

use super::address::Address;
use super::view::View;

/// Some bytes of memory.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// Where they start.
    pub(crate) address: Address,
    /// How many they are; `None` for any bytes of the same object, before or after.
    pub(crate) size: Option<u64>,
}

impl Location {
    /// `size` bytes from `pointer`.
    pub(crate) fn new(view: View<'_>, pointer: Value, size: Option<u64>) -> Self {
        Self { address: Address::of(view, pointer), size }
    }

    /// What a load, store or atomic reaches, or what a `memcpy`, `memmove` or `memset` writes.
    pub(crate) fn of(view: View<'_>, inst: Inst) -> Option<Self> {
        let View { module, body } = view;
        let Some((_, position)) = body[inst].op.access() else {
            return is_transfer(view, inst)
                .then(|| Self::new(view, body.operand(inst, 0), module.as_u64(body.operand(inst, 2))));
        };
        let ty = match body[inst].op {
            Op::Load(_) => body[inst].ty,
            _ => view.ty(body.operand(inst, 1 - position)),
        };
        Some(Self::new(view, body.operand(inst, position), module.store_size(ty)))
    }

    /// Whether every byte of `other` is surely one of these.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let end = || u64::try_from(self.address.distance_to(&other.address)?).ok()?.checked_add(other.size?);
        end().zip(self.size).is_some_and(|(end, size)| end <= size)
    }
}

/// Whether `inst` is a `memcpy`, `memmove` or `memset` that is not volatile.
pub(crate) fn is_transfer(view: View<'_>, inst: Inst) -> bool {
    let intrinsic = view.module.called_intrinsic(view.body, inst);
    matches!(intrinsic, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
        && matches!(view.body[inst].op, Op::Call(_))
        && matches!(view.body.arguments(inst), &[_, _, _, volatile] if view.is_zero(volatile))
}

/// What a base pointer says about the memory behind it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// An `alloca`, or a `noalias` or `byval` parameter.
    Own,
    Variable,
    Param,
    /// Loaded, returned by a call or made from an integer: it reaches only objects whose address got out.
    Foreign,
    /// A phi, a select or the like, which may be based on anything.
    Unknown,
}

/// Answers alias questions about one function. It can be kept while the body is edited, if no edit lets an address out.
#[derive(Debug)]
pub(crate) struct Aliases {
    func: Func,
    target: Option<Target>,
    escapes: FxHashMap<Value, bool>,
}

impl Aliases {
    /// An analysis of `func`. The work is done as questions come.
    pub(crate) fn new(module: &Module, func: Func) -> Self {
        Self { func, target: Target::from_triple(&module.triple), escapes: FxHashMap::default() }
    }

    /// Whether the two may share a byte. A value that both mention must be the same value for both, which does not
    /// hold between different iterations of a loop that defines it.
    pub(crate) fn may_alias(&mut self, view: View<'_>, first: &Location, second: &Location) -> bool {
        let bases = [first.address.base, second.address.base];
        if bases[0] == bases[1] {
            let (Some(distance), Some(first_size), Some(second_size)) =
                (first.address.distance_to(&second.address), first.size, second.size)
            else {
                return true;
            };
            return distance.unsigned_abs() < if distance >= 0 { first_size } else { second_size };
        }
        if let [Some(first), Some(second)] = bases.map(|base| self.memory_of(view, base))
            && first != second
        {
            return false;
        }
        match bases.map(|base| self.origin(view, base)) {
            [Origin::Own | Origin::Variable, Origin::Own | Origin::Variable] => false,
            [Origin::Own, Origin::Param] | [Origin::Param, Origin::Own] => false,
            [Origin::Own, Origin::Foreign] => self.escapes(view, bases[0]),
            [Origin::Foreign, Origin::Own] => self.escapes(view, bases[1]),
            _ => true,
        }
    }

    /// What `inst` may do to `location`, or let another work-item do to it.
    pub(crate) fn access(&mut self, view: View<'_>, inst: Inst, location: &Location) -> ModRef {
        let mut most = view.memory_access(inst);
        if most.writes() && is_constant(view, location.address.base) {
            most = most.intersection(ModRef::Read);
        }
        if most == ModRef::None {
            return most;
        }
        let data = &view.body[inst];
        let is_unordered = data.op.access().is_some_and(|(access, _)| access.ordering <= Some(Ordering::Unordered));
        let own = Location::of(view, inst).is_some_and(|own| self.may_alias(view, &own, location));
        let touches = if is_unordered && !data.flags.contains(Flags::VOLATILE) {
            own
        } else if is_transfer(view, inst) && !own {
            most = most.intersection(ModRef::Read);
            self.is_argument(view, inst, location)
        } else {
            let is_confined = is_confined_to_arguments(view, inst) || self.is_private(view, location.address.base);
            own || !is_confined || self.is_argument(view, inst, location)
        };
        if touches { most } else { ModRef::None }
    }

    /// Whether `base` is an `alloca` that only this function's own instructions can reach.
    pub(crate) fn is_private(&mut self, view: View<'_>, base: Value) -> bool {
        matches!(view.definition(base), Some((Op::Alloca { .. }, _))) && !self.escapes(view, base)
    }

    fn is_argument(&mut self, view: View<'_>, call: Inst, location: &Location) -> bool {
        view.body.arguments(call).iter().any(|&argument| {
            let ty = view.ty(argument);
            view.module.is_pointer(view.module.scalar_type(ty))
                && (!view.module.is_pointer(ty) || self.may_alias(view, &Location::new(view, argument, None), location))
        })
    }

    /// Which of a GPU's separate memories `base` points into, named by its address space.
    fn memory_of(&self, view: View<'_>, base: Value) -> Option<u32> {
        let (target, space) = (self.target?, view.module.address_space(view.ty(base))?);
        match space {
            _ if matches!(view.definition(base), Some((Op::Alloca { .. }, _))) => Some(target.private_space()),
            _ if space == target.flat_space() => None,
            _ if space == target.constant_space() => Some(Target::GLOBAL_SPACE),
            Target::GLOBAL_SPACE | Target::LOCAL_SPACE => Some(space),
            _ => (space == target.private_space()).then_some(space),
        }
    }

    fn origin(&self, view: View<'_>, base: Value) -> Origin {
        let module = view.module;
        match base.kind() {
            ValueKind::Inst(inst) => match view.body[inst].op {
                Op::Alloca { .. } => Origin::Own,
                Op::Load(_) | Op::Call(_) | Op::Invoke(_) | Op::Cast(CastOp::IntToPtr) => Origin::Foreign,
                _ => Origin::Unknown,
            },
            ValueKind::Param(param) => {
                let attrs = module.param_attrs(module.function(self.func).attrs, param.index());
                if attrs.has(AttrKind::NoAlias) || attrs.has(AttrKind::ByVal) { Origin::Own } else { Origin::Param }
            }
            // Declarations may be names for one object, as all of a CUDA kernel's `extern __shared__` arrays are.
            _ => match base.as_global().and_then(|global| module[global].as_variable()) {
                Some(variable) if variable.initializer.is_some() => Origin::Variable,
                Some(_) => Origin::Param,
                None => Origin::Unknown,
            },
        }
    }

    /// Whether an address based on `base` is used other than to reach memory.
    fn escapes(&mut self, view: View<'_>, base: Value) -> bool {
        *self.escapes.entry(base).or_insert_with(|| {
            let mut pending = vec![base];
            while let Some(pointer) = pending.pop() {
                for found in view.body.uses(pointer) {
                    match view.body[found.user].op {
                        Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                            pending.push(found.user.into())
                        }
                        op if op.access().is_some_and(|(_, position)| position == found.position) => {}
                        _ if is_transfer(view, found.user) || view.is_lifetime_marker(found.user) => {}
                        _ => return true,
                    }
                }
            }
            false
        })
    }
}

fn is_constant(view: View<'_>, base: Value) -> bool {
    base.as_global().and_then(|global| view.module[global].as_variable()).is_some_and(|variable| variable.constant)
}

/// Whether the only visible memory that `inst` touches is what its arguments point to.
fn is_confined_to_arguments(view: View<'_>, inst: Inst) -> bool {
    let elsewhere = || {
        let effects = view.module.call_effects(view.body, inst);
        effects.with(MemoryRegion::Arguments, ModRef::None).with(MemoryRegion::Inaccessible, ModRef::None)
    };
    matches!(view.body[inst].op, Op::Call(_)) && elsewhere() == MemoryEffects::NONE && !view.synchronises(inst)
}
