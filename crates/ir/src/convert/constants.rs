//! Constants that an older LLVM lacks.

use crate::constant::{ConstData, ConstKind, InRange};
use crate::dialect::Feature;
use crate::handle::Type;
use crate::module::Module;
use crate::op::{CastOp, Flags, Op};
use crate::remap::Remap;
use crate::types::TypeKind;
use crate::value::Const;

pub(super) fn downgrade(module: &mut Module) {
    let (mut map, mut has_changed) = (Remap::default(), false);
    // A constant is interned after its parts, so those have been mapped when its turn comes.
    for constant in module.interned_constants() {
        let with_older_parts = map.within(module).constant(constant);
        if let Some(older) = older(module, module.constant(with_older_parts)) {
            map.map_constant(constant, older);
            has_changed = true;
        }
    }
    if has_changed {
        module.replace_constants(map);
    }
}

fn older(module: &Module, &ConstData { ty, ref kind }: &ConstData) -> Option<Const> {
    let dialect = module.dialect;
    match kind {
        ConstKind::Poison if !dialect.has(Feature::Poison) => Some(module.undef(ty)),
        &ConstKind::Splat(lane)
            if !dialect.splats && matches!(module.ty(ty), TypeKind::Vector { scalable: true, .. }) =>
        {
            let (rest, first) = (module.undef(ty), module.const_zero(Type::I32));
            let inserted = module.const_expr(ty, Op::InsertElement, Flags::empty(), &[rest, lane, first]);
            let mask = module.const_zero(module.shaped_like(ty, Type::I32));
            Some(module.const_expr(ty, Op::ShuffleVector, Flags::empty(), &[inserted, rest, mask]))
        }
        ConstKind::Expr(expr) => {
            let mut older = expr.clone();
            older.flags = known_flags(module, &expr.op, expr.flags);
            if let (Some(InRange::Bytes(..)), false) = (expr.in_range, dialect.has(Feature::ByteRanges)) {
                older.in_range = None;
            }
            if expr.op == Op::Cast(CastOp::PtrToAddr) && !dialect.has(Feature::PtrToAddr) {
                older.op = Op::Cast(CastOp::PtrToInt);
            }
            (older != *expr).then(|| module.intern_const(ty, ConstKind::Expr(older)))
        }
        _ => None,
    }
}

/// `flags` without those that the module's LLVM does not have for `op`.
pub(super) fn known_flags(module: &Module, op: &Op, mut flags: Flags) -> Flags {
    while let Some((_, newer)) = Feature::of_flags(op, flags).filter(|&(feature, _)| !module.dialect.has(feature)) {
        flags -= newer;
    }
    flags
}
