//! What values and instructions mean, however the dialect spells it.

use super::Module;
use crate::attr::{Attr, AttrKind, MemoryEffects, ModRef};
use crate::body::Body;
use crate::dialect::Feature;
use crate::handle::{AttrList, Func, Inst, Type};
use crate::intrinsic::Intrinsic;
use crate::op::{Flags, Op, Ordering};
use crate::value::{Value, ValueKind};

impl Module {
    /// The type of an operand of `body`.
    #[inline(always)]
    pub fn type_of(&self, body: &Body, value: impl Into<Value>) -> Type {
        let value = value.into();
        // The commonest case is worth a test of its own, ahead of the jump table.
        match value.as_inst() {
            Some(inst) => body[inst].ty,
            None => self.type_of_any(body, value),
        }
    }

    fn type_of_any(&self, body: &Body, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => body[inst].ty,
            ValueKind::Param(param) => body[param].ty,
            ValueKind::Const(constant) => self.const_type(constant),
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Node(_) | ValueKind::String(_) => Type::METADATA,
        }
    }

    /// The function that a `call`, `invoke` or `callbr` names, if it is called with its own type.
    #[inline]
    pub fn called_function(&self, body: &Body, inst: Inst) -> Option<Func> {
        let func = self.as_func(body.callee(inst)?.as_global()?)?;
        (body[inst].op.as_call()?.ty == self[func].value_type()).then_some(func)
    }

    /// The intrinsic that `inst` calls.
    #[inline]
    pub fn called_intrinsic(&self, body: &Body, inst: Inst) -> Option<Intrinsic> {
        self.intrinsic(self.called_function(body, inst)?)
    }

    /// The attributes of a call, then those of its callee.
    fn call_attr_lists(&self, body: &Body, inst: Inst) -> impl Iterator<Item = AttrList> + use<> {
        let own = body[inst].op.as_call().map(|call| call.attrs);
        own.into_iter().chain(self.called_function(body, inst).map(|func| self.function(func).attrs))
    }

    /// Whether the function has this attribute.
    #[inline]
    pub fn function_has(&self, func: Func, kind: AttrKind) -> bool {
        self.function_attrs(self.function(func).attrs).has(kind)
    }

    /// The value of the function's attribute `"key"="value"`.
    pub fn string_attr(&self, func: Func, key: &str) -> Option<std::borrow::Cow<'_, str>> {
        Some(self.text(self.function_attrs(self.function(func).attrs).string(self.find_name(key)?)?))
    }

    /// Whether a call or its callee has this function attribute.
    pub fn call_has(&self, body: &Body, inst: Inst, kind: AttrKind) -> bool {
        self.call_attr_lists(body, inst).any(|list| self.function_attrs(list).has(kind))
    }

    /// The attribute of this kind that a call or its callee gives one argument.
    pub fn argument_attr(&self, body: &Body, inst: Inst, position: usize, kind: AttrKind) -> Option<Attr> {
        self.call_attr_lists(body, inst).find_map(|list| self.param_attrs(list, position).get(kind))
    }

    /// What a call may do to memory, going by its attributes and its callee's.
    pub fn call_effects(&self, body: &Body, inst: Inst) -> MemoryEffects {
        let known = self.called_intrinsic(body, inst).map(Intrinsic::memory_effects);
        if known.is_none() && body[inst].op.as_call().is_some_and(|call| call.bundles.is_some()) {
            return MemoryEffects::UNKNOWN;
        }
        let stated = self.call_attr_lists(body, inst).map(|list| self.function_attrs(list).memory_effects());
        stated.fold(known.unwrap_or(MemoryEffects::UNKNOWN), MemoryEffects::intersection)
    }

    /// Whether `inst` is a load or store that is neither volatile nor atomic.
    #[inline]
    pub fn is_simple_access(&self, body: &Body, inst: Inst) -> bool {
        matches!(body[inst].op, Op::Load(access) | Op::Store(access) if access.ordering.is_none())
            && !body[inst].flags.contains(Flags::VOLATILE)
    }

    /// What an atomic operation needs in order to work on a `value` of this type.
    #[doc(hidden)]
    pub fn atomic_feature(&self, op: &Op, value: Type) -> Option<Feature> {
        let is_vector = self.scalar_type(value) != value;
        match op {
            Op::Load(access) | Op::Store(access) if access.ordering.is_some() && is_vector => {
                Some(Feature::AtomicVectorAccess)
            }
            Op::AtomicRmw(..) if is_vector => Some(Feature::AtomicFloatVectors),
            Op::AtomicRmw(..) if self.is_pointer(value) => Some(Feature::AtomicPointerExchange),
            Op::AtomicRmw(..) if self.float_kind(value).is_some() => Some(Feature::AtomicFloats),
            _ => None,
        }
    }

    /// Whether `inst` may read or write memory. What is volatile or orders other accesses counts as both.
    pub fn memory_access(&self, body: &Body, inst: Inst) -> ModRef {
        let is_plain = |ordering| ordering <= Some(Ordering::Unordered) && !body[inst].flags.contains(Flags::VOLATILE);
        match body[inst].op {
            Op::Load(access) if is_plain(access.ordering) => ModRef::Read,
            Op::Store(access) if is_plain(access.ordering) => ModRef::Write,
            Op::Load(_) | Op::Store(_) | Op::Fence(..) | Op::CmpXchg(..) | Op::AtomicRmw(..) => ModRef::ReadWrite,
            Op::VaArg | Op::CatchPad | Op::CatchRet => ModRef::ReadWrite,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let effects = self.call_effects(body, inst);
                // The copy of a `byval` argument is read whatever the callee does.
                let copies = || {
                    (0..body.arguments(inst).len())
                        .any(|at| self.argument_attr(body, inst, at, AttrKind::ByVal).is_some())
                };
                ModRef::new(effects.reads() || copies(), effects.writes())
            }
            _ => ModRef::None,
        }
    }

    /// Whether `inst` surely hands control to what follows it: it neither unwinds nor runs for ever.
    pub fn always_continues(&self, body: &Body, inst: Inst) -> bool {
        match body[inst].op {
            Op::Call(_) => {
                self.called_intrinsic(body, inst).is_some_and(Intrinsic::always_returns)
                    || (self.call_has(body, inst, AttrKind::NoUnwind)
                        && self.call_has(body, inst, AttrKind::WillReturn))
            }
            op => !op.is_terminator() && !body[inst].flags.contains(Flags::VOLATILE),
        }
    }

    /// Whether `inst` matters even if nothing uses its result. Debug instructions do not.
    pub fn has_effects(&self, body: &Body, inst: Inst) -> bool {
        body[inst].op.is_exception_pad()
            || !self.always_continues(body, inst)
            || self.memory_access(body, inst).writes()
    }
}
