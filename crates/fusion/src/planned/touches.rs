//! Which instructions of a flattened kernel reach memory through which pointer. This holds under any launch.

use sinter_gpu::{Builtin, Target};
use sinter_ir::{
    AttrKind, Body, CastOp, Const, ConstKind, Global, HandleSet, Inst, Intrinsic, MemoryRegion, ModRef, Module, Op,
    Use, Value,
};

use super::library::{self, Extent};

/// How many bytes an instruction touches.
#[derive(Debug, Clone, Copy)]
pub(super) enum Size {
    Bytes(u64),
    /// As many as this value says.
    Value(Value),
    /// Any, at any distance from the pointer.
    Unknown,
}

/// One instruction's use of one pointer.
#[derive(Debug, Clone, Copy)]
pub(super) struct Touch {
    pub(super) at: Use,
    pub(super) index: Option<(Value, u64)>,
    pub(super) size: Size,
    pub(super) reads: bool,
    pub(super) writes: bool,
}

/// All that is done with some pointers, and with those computed from them.
#[derive(Debug, Clone, Default)]
pub(super) struct Touches {
    pub(super) list: Vec<Touch>,
    /// Whether a pointer is stored, turned into a number, or handed to code that may keep it.
    pub(super) escapes: bool,
    /// Whether an address is compared, so that moving the memory could change the outcome.
    pub(super) is_compared: bool,
    pub(super) reads_as_constant: bool,
}

impl Touches {
    pub(super) fn through(module: &Module, target: Target, body: &Body, mut pending: Vec<Use>) -> Self {
        let (mut found, mut seen) = (Self::default(), HandleSet::default());
        while let Some(at) = pending.pop() {
            let (inst, pointer) = (at.user, body.operand(at.user, at.position));
            let sized =
                |value: Value| module.store_size(module.type_of(body, value)).map_or(Size::Unknown, Size::Bytes);
            let touch = |size, reads, writes| Touch { at, index: None, size, reads, writes };
            match (body[inst].op, at.position) {
                (op, _) if forwards_pointer(op) => {
                    if seen.insert(inst) {
                        pending.extend(body.uses(inst));
                    }
                }
                (Op::Load(_), _) => found.list.push(touch(sized(inst.into()), true, false)),
                (Op::Store(_), 1) => found.list.push(touch(sized(body.operand(inst, 0)), false, true)),
                (Op::AtomicRmw(..) | Op::CmpXchg(..), 0) => {
                    found.list.push(touch(sized(body.operand(inst, 1)), true, true))
                }
                (Op::ICmp(_), _) => found.is_compared = true,
                (Op::Call(_), position) if position < body.arguments(inst).len() => found.call(module, body, at),
                _ => found.escape(at),
            }
            found.reads_as_constant |=
                module.address_space(module.type_of(body, pointer)) == Some(target.constant_space());
        }
        found.list.sort_by_key(|touch| (touch.at.user, touch.at.position));
        found
    }

    fn escape(&mut self, at: Use) {
        self.escapes = true;
        self.list.push(Touch { at, index: None, size: Size::Unknown, reads: true, writes: true });
    }

    fn call(&mut self, module: &Module, body: &Body, at: Use) {
        let Use { user: call, position } = at;
        let has = |kind| module.argument_attr(body, call, position, kind).is_some();
        self.reads_as_constant |= library::reads_as_constant(module, body, call);
        let touch = match (module.called_intrinsic(body, call), library::extent(module, body, call, position)) {
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => return,
            (Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset), _) if body.arguments(call).len() > 2 => {
                Touch {
                    at,
                    index: None,
                    size: Size::Value(body.operand(call, 2)),
                    reads: position == 1,
                    writes: position == 0,
                }
            }
            (_, Some(Extent { index, size, reads, writes })) => {
                Touch { at, index, size: Size::Bytes(size), reads, writes }
            }
            _ => {
                let never_captured = module.argument_attr(body, call, position, module.never_captured_attr().kind())
                    == Some(module.never_captured_attr());
                let is_builtin =
                    library::is_self_contained(module, body, call) || Builtin::called_by(module, body, call).is_some();
                if !(never_captured || is_builtin || has(AttrKind::ByVal)) || module.is_pointer(body[call].ty) {
                    return self.escape(at);
                }
                let is_read_only =
                    has(AttrKind::ReadOnly) || has(AttrKind::ByVal) || !module.call_effects(body, call).writes();
                Touch { at, index: None, size: Size::Unknown, reads: true, writes: !is_read_only }
            }
        };
        self.list.push(touch);
    }

    pub(super) fn writes(&self) -> bool {
        self.list.iter().any(|touch| touch.writes)
    }
}

fn forwards_pointer(op: Op) -> bool {
    matches!(op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Phi | Op::Select | Op::Freeze)
}

/// Whether a constant is made from a global that `test` accepts, or if `test` accepts `None`, from a bare number.
pub(super) fn mentions(module: &Module, constant: Const, mut test: impl FnMut(Option<Global>) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![constant], rustc_hash::FxHashSet::default());
    while let Some(constant) = pending.pop() {
        let kind = &module.constant(constant).kind;
        let is_number = matches!(kind, ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::IntToPtr));
        if (constant.as_global().is_some() || is_number) && test(constant.as_global()) {
            return true;
        }
        pending.extend(kind.operands().iter().filter(|&&operand| seen.insert(operand)));
    }
    false
}

/// What a kernel does to memory that other launches can reach, other than through its buffers: variables, whatever
/// loaded pointers point to, and what unknown functions touch.
pub(super) fn elsewhere(module: &Module, target: Target, body: &Body) -> Touches {
    let is_shared =
        |space| space != Target::LOCAL_SPACE && (space != target.private_space() || space == target.flat_space());
    let outlives_launch = |global: Option<Global>| {
        global.is_none_or(|global| {
            let is_fixed = module[global].as_variable().is_some_and(|variable| variable.constant)
                || module.as_func(global).is_some();
            !is_fixed
                && module[global].address_space() != Target::LOCAL_SPACE
                && !module.global_name(global).starts_with(b"__spirv_BuiltIn")
        })
    };
    let (mut roots, mut unknown_calls) = (Vec::new(), Vec::new());
    for inst in body.insts().filter(|&inst| !body[inst].op.is_debug()) {
        let op = body[inst].op;
        let is_traced = forwards_pointer(op)
            || matches!(op, Op::Alloca { .. })
            || matches!(Builtin::called_by(module, body, inst), Some(Builtin::Record(_)));
        if !is_traced && module.address_space(module.scalar_type(body[inst].ty)).is_some_and(is_shared) {
            roots.extend(body.uses(inst));
        }
        let is_root = |&position: &usize| {
            body.operand(inst, position).as_const().is_some_and(|operand| mentions(module, operand, outlives_launch))
        };
        roots.extend((0..body.operands(inst).len()).filter(is_root).map(|position| Use { user: inst, position }));
        if op.as_call().is_some() {
            let access = untraced_effects(module, body, inst);
            let touch = Touch {
                at: Use { user: inst, position: 0 },
                index: None,
                size: Size::Unknown,
                reads: access.reads(),
                writes: access.writes(),
            };
            unknown_calls.extend((access != ModRef::None).then_some(touch));
        }
    }
    let mut touches = Touches::through(module, target, body, roots);
    touches.list.append(&mut unknown_calls);
    touches
}

fn untraced_effects(module: &Module, body: &Body, call: Inst) -> ModRef {
    let is_known = module.called_intrinsic(body, call).is_some_and(|intrinsic| intrinsic != Intrinsic::Other);
    if is_known || Builtin::called_by(module, body, call).is_some() || library::is_self_contained(module, body, call) {
        return ModRef::None;
    }
    let effects = module.call_effects(body, call).with(MemoryRegion::Arguments, ModRef::None);
    ModRef::new(effects.reads(), effects.writes())
}
