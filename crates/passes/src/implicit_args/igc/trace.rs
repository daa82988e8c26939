//! Finding the parameter that an operand comes from, through the stack slots of unoptimised code.
//!
//! The trace walks backwards from the operand and, at an `alloca`, forwards to all that may write it. It ignores
//! control flow: it succeeds only if every path ends in one parameter. Fields are told apart by their byte offsets.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{AttrKind, Body, CastOp, Func, Handle, Inst, Intrinsic, Module, Op, Param, Use, Value, ValueKind};
use smallvec::{SmallVec, smallvec};

use super::arg::{Arg, Class};
use crate::implicit_args::calls::{Site, direct_callee};
use crate::implicit_args::error::{ImplicitArgError, Result};

/// How often one value may be met in different roles. Only a loop that walks through memory gets there.
const MAX_VISITS: u8 = 64;

/// What the callee's implicit argument `arg` is to the caller.
pub(super) fn in_caller(module: &Module, site: Site, arg: Arg) -> Result<Arg> {
    let reason = match (arg.id.class(), arg.param) {
        (Class::Unique | Class::Intrinsic, _) => return Ok(arg),
        (Class::Numbered, Some(position)) => {
            match Trace::new(module).run(site.caller, site.body(module).operand(site.call, position as usize)) {
                Some(param) => return Ok(Arg { param: Some(param.index() as u32), ..arg }),
                None => format!("operand {position} of the call does not come from one parameter of the caller"),
            }
        }
        _ => "only the host supplies it, to a kernel".into(),
    };
    Err(cannot_forward(module, site, arg, reason))
}

pub(super) fn cannot_forward(module: &Module, site: Site, arg: Arg, reason: String) -> ImplicitArgError {
    let [caller, callee] = [site.caller, site.callee].map(|func| module.global_text(func).into());
    ImplicitArgError::CannotForward { caller, callee, arg: arg.id.name().into(), reason }
}

/// A function that the trace is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope {
    func: Func,
    /// Whether an address was followed into it, so that its parameters stand for operands of calls.
    is_entered: bool,
}

/// Some bytes, at an offset from a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Field {
    offset: i64,
    size: u64,
}

impl Field {
    /// Where an operand that is itself an address leads.
    const START: Self = Self { offset: 0, size: 1 };
}

/// The loads that lead from a value to the operand; the last is done first. The first is [`Field::START`] or near it.
type Loads = SmallVec<[Field; 3]>;

/// How a pointer leads to a slot's field: add the last offset, load and go on with the one before, and so on.
/// An offset that is not constant is `None`.
type Route = SmallVec<[Option<i64>; 2]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Goal {
    /// Find where the value comes from.
    Source(Loads),
    /// Find what is written through the value to a field of `size` bytes, and go on from that with `then`.
    Writes { route: Route, size: u64, then: Loads },
}

type Step = (Scope, Value, Goal);

/// A function that an address was followed into. Each parameter reached in it leads back out through each call.
#[derive(Default)]
struct Entered {
    calls: Vec<(Scope, Inst)>,
    reached: Vec<(Param, Loads)>,
}

/// Each method gives `None` if the trace fails.
struct Trace<'m> {
    module: &'m Module,
    pending: Vec<Step>,
    seen: FxHashSet<Step>,
    visits: FxHashMap<(Scope, Value), u8>,
    entries: FxHashMap<Func, Entered>,
    found: Option<Param>,
}

impl<'m> Trace<'m> {
    fn new(module: &'m Module) -> Self {
        let (pending, seen, visits, entries) = Default::default();
        Self { module, pending, seen, visits, entries, found: None }
    }

    fn run(mut self, func: Func, operand: Value) -> Option<Param> {
        self.pending.push((Scope { func, is_entered: false }, operand, Goal::Source(smallvec![Field::START])));
        while let Some(step) = self.pending.pop() {
            if !self.seen.insert(step.clone()) {
                continue;
            }
            let (scope, value, goal) = step;
            let visits = self.visits.entry((scope, value)).or_default();
            *visits = Some(*visits + 1).filter(|&visits| visits <= MAX_VISITS)?;
            match goal {
                Goal::Source(loads) => self.source(scope, value, loads)?,
                Goal::Writes { route, size, then } => {
                    for used in self.body(scope).uses(value) {
                        self.follow(scope, used, route.clone(), size, &then)?;
                    }
                }
            }
        }
        self.found
    }

    fn body(&self, scope: Scope) -> &'m Body {
        self.module.body(scope.func).expect("only definitions are entered")
    }

    /// One step backwards.
    fn source(&mut self, scope: Scope, value: Value, mut loads: Loads) -> Option<()> {
        let (module, body) = (self.module, self.body(scope));
        let inst = match value.kind() {
            ValueKind::Param(param) => return self.reach_param(scope, param, loads),
            ValueKind::Inst(inst) => inst,
            _ => return None,
        };
        let operands = body.operands(inst);
        let next = match body[inst].op {
            Op::Cast(_) => operands[0],
            Op::ExtractElement => lane_source(module, body, operands[0], module.as_u64(operands[1])?)?,
            Op::Gep(ty) => {
                let field = loads.last_mut()?;
                field.offset = field.offset.checked_add(module.gep_offset(ty, &operands[1..])?)?;
                operands[0]
            }
            Op::Load(_) => {
                loads.push(Field { offset: 0, size: module.store_size(body[inst].ty)? });
                operands[0]
            }
            Op::Phi => {
                self.pending.extend(body.entries(inst).map(|(value, _)| (scope, value, Goal::Source(loads.clone()))));
                return Some(());
            }
            Op::Alloca { .. } => {
                let Field { offset, size } = loads.pop()?;
                let then = if loads.is_empty() { smallvec![Field::START] } else { loads };
                self.pending.push((scope, value, Goal::Writes { route: smallvec![Some(offset)], size, then }));
                return Some(());
            }
            _ => return None,
        };
        self.pending.push((scope, next, Goal::Source(loads)));
        Some(())
    }

    fn reach_param(&mut self, scope: Scope, param: Param, loads: Loads) -> Option<()> {
        if !scope.is_entered {
            return (*self.found.get_or_insert(param) == param).then_some(());
        }
        let Entered { calls, reached } = self.entries.entry(scope.func).or_default();
        reached.push((param, loads.clone()));
        calls.clone().into_iter().for_each(|(caller, call)| self.leave(caller, call, param, loads.clone()));
        Some(())
    }

    fn leave(&mut self, caller: Scope, call: Inst, param: Param, loads: Loads) {
        self.pending.push((caller, self.body(caller).operand(call, param.index()), Goal::Source(loads)));
    }

    /// One step forwards, to a use of a pointer from which `route` leads to the field.
    fn follow(&mut self, scope: Scope, used: Use, mut route: Route, size: u64, then: &Loads) -> Option<()> {
        let (module, body, user) = (self.module, self.body(scope), used.user);
        let (operands, offset, is_direct) = (body.operands(user), *route.last()?, route.len() == 1);
        let (scope, next) = match (body[user].op, module.called_intrinsic(body, user), used.position) {
            (Op::Cast(_) | Op::Phi | Op::Select | Op::Freeze, ..) => (scope, user.into()),
            (Op::Gep(ty), _, 0) => {
                let step = module.gep_offset(ty, &operands[1..]);
                *route.last_mut()? = offset.zip(step).and_then(|(offset, step)| offset.checked_sub(step));
                (scope, user.into())
            }
            (Op::Load(_), ..) if !is_direct && offset.is_none_or(|offset| offset == 0) => {
                route.pop();
                (scope, user.into())
            }
            (Op::Store(_), _, 0) => {
                let (slot, start) = slot_of(module, body, operands[1])?;
                route.push(Some(start));
                (scope, slot)
            }
            (Op::Store(_), _, 1) if is_direct => {
                let length = module.store_size(module.type_of(body, operands[0]))?;
                if overlaps(offset?, size, length) {
                    (offset == Some(0) && length >= size).then_some(())?;
                    self.pending.push((scope, operands[0], Goal::Source(then.clone())));
                }
                return Some(());
            }
            (_, Some(kind @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)), 0) if is_direct => {
                let (offset, length) = (offset?, module.as_u64(operands[2])?);
                if overlaps(offset, size, length) {
                    let end = u64::try_from(offset).ok()?.checked_add(size)?;
                    (kind != Intrinsic::Memset && end <= length).then_some(())?;
                    let loads = then.iter().copied().chain([Field { offset, size }]).collect();
                    self.pending.push((scope, operands[1], Goal::Source(loads)));
                }
                return Some(());
            }
            (_, Some(Intrinsic::Memcpy | Intrinsic::Memmove), 1) if !is_direct => {
                let (slot, start) = slot_of(module, body, operands[0])?;
                *route.last_mut()? = offset.and_then(|offset| offset.checked_add(start));
                (scope, slot)
            }
            (Op::Load(_) | Op::Store(_) | Op::ICmp(_), ..) | (_, Some(_), _) => return Some(()),
            (op, _, position) if op.as_call().is_some() && position < body.arguments(user).len() => {
                let has = |kind| module.argument_attr(body, user, position, kind).is_some();
                if is_direct && has(AttrKind::ByVal) {
                    return Some(());
                }
                let Some(callee) = direct_callee(module, body, user).filter(|&callee| module.is_defined(callee)) else {
                    let is_read_only = is_direct && (has(AttrKind::ReadOnly) || has(AttrKind::ReadNone));
                    return (is_read_only || !module.call_effects(body, user).writes()).then_some(());
                };
                (self.enter(scope, user, callee), module.body(callee)?.params().nth(position)?.into())
            }
            _ => return None,
        };
        self.pending.push((scope, next, Goal::Writes { route, size, then: then.clone() }));
        Some(())
    }

    fn enter(&mut self, caller: Scope, call: Inst, callee: Func) -> Scope {
        let Entered { calls, reached } = self.entries.entry(callee).or_default();
        calls.push((caller, call));
        reached.clone().into_iter().for_each(|(param, loads)| self.leave(caller, call, param, loads));
        Scope { func: callee, is_entered: true }
    }
}

/// Whether `size` bytes at `offset` meet `length` bytes at 0.
fn overlaps(offset: i64, size: u64, length: u64) -> bool {
    i128::from(offset) < length.into() && i128::from(offset) + i128::from(size) > 0
}

/// The `alloca` that `pointer` points into, and how far.
fn slot_of(module: &Module, body: &Body, mut pointer: Value) -> Option<(Value, i64)> {
    let mut offset = 0i64;
    // Unreachable code can be circular.
    for _ in 0..body.inst_bound() {
        let inst = pointer.as_inst()?;
        match body[inst].op {
            Op::Alloca { .. } => return Some((pointer, offset)),
            Op::Gep(ty) => offset = offset.checked_add(module.gep_offset(ty, &body.operands(inst)[1..])?)?,
            Op::Cast(_) => {}
            _ => return None,
        }
        pointer = body.operand(inst, 0);
    }
    None
}

/// The scalar that one lane of `vector` is, or is half of.
fn lane_source(module: &Module, body: &Body, mut vector: Value, mut lane: u64) -> Option<Value> {
    let lanes = |value| module.member_count(module.type_of(body, value));
    // Unreachable code can be circular.
    for _ in 0..body.inst_bound() {
        let inst = vector.as_inst()?;
        let operands = body.operands(inst);
        (vector, lane) = match body[inst].op {
            Op::InsertElement if module.as_u64(operands[2])? == lane => return Some(operands[1]),
            Op::InsertElement | Op::Cast(CastOp::PtrToInt) => (operands[0], lane),
            Op::ShuffleVector => {
                let picked = module.as_u64(module.const_member(operands[2].as_const()?, lane)?)?;
                picked.checked_sub(lanes(operands[0])?).map_or((operands[0], picked), |rest| (operands[1], rest))
            }
            Op::Cast(CastOp::Bitcast) => match (lanes(operands[0]), lanes(vector)?) {
                (None, 2) => return Some(operands[0]),
                (Some(before), after) if after == 2 * before => (operands[0], lane / 2),
                // Between vectors of typed pointers, where opaque ones have no cast at all.
                (Some(before), after) if after == before => (operands[0], lane),
                _ => return None,
            },
            _ => return None,
        };
    }
    None
}
