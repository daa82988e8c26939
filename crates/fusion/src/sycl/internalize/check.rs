//! Whether every use of a buffer is one whose index can be wrapped.

use rustc_hash::FxHashSet;
use sinter_gpu::{ParamKind, Target};
use sinter_ir::{Body, CastOp, Func, Handle, Inst, Module, Op, Param, Type, Value};

use crate::reach::reachable;
use crate::sycl::request::Promotion;

/// What a `getelementptr` does to a pointer into an array of elements.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// It goes to another element.
    pub(super) steps: bool,
    /// It goes into an element.
    pub(super) enters: bool,
    /// How many elements a byte offset amounts to, if its type is not an element.
    pub(super) whole_elements: Option<i64>,
}

/// How far a pointer has come from the start of the owner's storage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Reached {
    Start,
    Element,
    /// An element other than the first, in a callee, which does not know where the storage starts and so cannot step.
    Passed,
    Inside,
}

impl Reached {
    fn after(self, step: Move, promotion: Promotion) -> Self {
        match (step.enters, step.steps && promotion.len > 1) {
            (true, _) => Self::Inside,
            (_, true) => Self::Element,
            _ => self,
        }
    }

    fn passed(self) -> Self {
        if self == Self::Start { self } else { Self::Passed }
    }
}

pub(super) fn classify(module: &Module, body: &Body, gep: Inst, source: Type, element_size: u64) -> Option<Move> {
    let indices = &body.operands(gep)[1..];
    module.address_space(body[gep].ty)?;
    if module.alloc_size(source) == Some(element_size) {
        let steps = indices.first().is_some_and(|&first| module.as_u64(first) != Some(0));
        return Some(Move { steps, enters: indices.len() > 1, whole_elements: None });
    }
    let (offset, size) = (module.gep_offset(source, indices)?, i64::try_from(element_size).ok()?);
    if (0..size).contains(&offset) {
        return Some(Move { steps: false, enters: true, whole_elements: None });
    }
    (indices.len() == 1 && offset % size == 0).then_some(Move {
        steps: true,
        enters: false,
        whole_elements: Some(offset / size),
    })
}

pub(super) fn promotable(
    module: &Module,
    target: Target,
    func: Func,
    position: usize,
    promotion: Promotion,
) -> Result<(), String> {
    if ParamKind::of(module, func, position) != ParamKind::Buffer {
        return Err("it is not a pointer to a buffer".into());
    }
    if !promotion.len.checked_mul(promotion.element_size).is_some_and(|bytes| (1..1 << 32).contains(&bytes)) {
        return Err("its sizes are not positive numbers of a size that fits".into());
    }
    if promotion.memory == super::Memory::Private && module.data_layout().alloca_space() != target.private_space() {
        return Err("the data layout does not put the stack in private memory".into());
    }
    let mut pending = vec![(func, Value::from(Param::from_index(position)), Reached::Start)];
    let mut seen = FxHashSet::default();
    while let Some((func, pointer, reached)) = pending.pop() {
        let Some(body) = module.body(func).filter(|_| seen.insert((func, pointer, reached))) else { continue };
        for used in body.uses(pointer) {
            let inst = used.user;
            let next = match (body[inst].op, used.position) {
                (Op::Load(_), _) | (Op::Store(_), 1) => continue,
                (Op::Gep(source), 0) => classify(module, body, inst, source, promotion.element_size)
                    .filter(|step| !step.steps || reached < Reached::Passed)
                    .map(|step| (func, inst.into(), reached.after(step, promotion))),
                // A typed module needs these where an opaque one has nothing.
                (Op::Cast(CastOp::Bitcast), _) if module.dialect.typed_pointers => Some((func, inst.into(), reached)),
                (Op::Call(_), argument) if reached != Reached::Inside => receiver(module, body, inst, argument)
                    .map(|callee| (callee, Param::from_index(argument).into(), reached.passed())),
                _ => None,
            };
            let refusal = || {
                format!(
                    "`{}` in `@{}` cannot follow it there",
                    module.speller().enter(body).inst(inst),
                    module.global_text(func)
                )
            };
            pending.push(next.ok_or_else(refusal)?);
        }
    }
    Ok(())
}

/// The callee, if it can be copied to take this argument in another address space.
fn receiver(module: &Module, body: &Body, call: Inst, argument: usize) -> Option<Func> {
    let callee = module.called_function(body, call).filter(|&callee| module.is_defined(callee))?;
    let takes_buffer = argument < module.signature(callee).params.len()
        && ParamKind::of(module, callee, argument) == ParamKind::Buffer;
    let calls_callee = |func: Func| {
        module
            .body(func)
            .is_some_and(|body| body.insts().any(|inst| module.called_function(body, inst) == Some(callee)))
    };
    (takes_buffer && !module.is_pointer(body[call].ty) && !reachable(module, callee).into_iter().any(calls_callee))
        .then_some(callee)
}
