//! Passing a plan's lengths as arguments, so that one kernel serves many plans.
//!
//! The kernel is written as always, from formulas that hold for this plan alone. But each number in them that may be a
//! length is wrapped in a call that the optimiser cannot see through, and the calls that are left at the end become
//! parameters. With these numbers as its arguments it is the kernel that was proved, so nothing more has to be trusted.
//! Whether another plan gives the same code is for the host to see, by comparing.

use sinter_affine::{AffineExpr, IntegerSet};
use sinter_ir::{
    Attr, AttrKind, Builder, CallingConv, CastOp, Func, Handle, Inst, MemoryEffects, Module, Param, Type, Value,
};

use crate::space::Space;

const WRAPPER: &str = "sinter.length";
/// No kernel takes more lengths than this. Any others stay constants.
pub(super) const MOST_LENGTHS: u64 = 32;

/// `number`, as a value that will be an argument.
pub(super) fn length(build: &mut Builder<'_>, ty: Type, number: i64) -> Value {
    let (module, flags) = (build.module, [AttrKind::NoUnwind, AttrKind::Speculatable, AttrKind::WillReturn]);
    let attrs = module.function_attr_list(module.memory_attrs(MemoryEffects::NONE).chain(flags.map(Attr::from)));
    let wrapped = build.call_named(WRAPPER, CallingConv::C, attrs, Type::I64, &[build.int(Type::I64, number)]);
    build.resize(CastOp::SExt, wrapped, ty)
}

/// Gives each length in `func` one of the parameters from `first` on, while those last. Returns their values.
pub(super) fn pass_as_arguments(module: &mut Module, func: Func, first: usize) -> Vec<i64> {
    let (wrapper, room) = (module.find_function(WRAPPER), module.signature(func).params.len() - first);
    if wrapper.is_none() {
        return Vec::new();
    }
    let mut lengths = indexmap::IndexSet::<i64>::new();
    module.edit_body(func, |module, body| {
        let is_wrapped = |&inst: &Inst| module.called_function(body, inst) == wrapper;
        for inst in body.insts().filter(is_wrapped).collect::<Vec<Inst>>() {
            let constant = body.operand(inst, 0);
            let number = module
                .as_u64(constant)
                .map(|bits| bits as i64)
                .filter(|number| lengths.len() < room || lengths.contains(number));
            body.replace(
                inst,
                number.map_or(constant, |number| Param::from_index(first + lengths.insert_full(number).0).into()),
            );
        }
    });
    lengths.into_iter().collect()
}

/// A guard as a bound on the position along the fastest axis, and the rest. The bound is there even if it always holds,
/// so that a length which fills the last group gives the same code as one which does not.
pub(super) struct Bounded {
    pub(super) position: AffineExpr,
    pub(super) limit: i128,
    pub(super) rest: IntegerSet,
}

impl Bounded {
    pub(super) fn new(guard: &IntegerSet, fused: &Space) -> Self {
        let [position, ..] = fused.identity().position(fused.grid());
        let limit = position.bounds_within(guard).most + 1;
        Self { rest: guard.without(&IntegerSet::in_range(&position, limit)), position, limit }
    }
}
