//! Reading the bytes of one type as another, without going through memory.

use sinter_ir::{Builder, CastOp, Module, Type, TypeKind, Value};

/// The number of bytes in `ty`, if it is a number, a vector of numbers or a pointer, and has no unused bits.
pub(super) fn plain_size(module: &Module, ty: Type) -> Option<u64> {
    let is_plain = match *module.ty(module.scalar_type(ty)) {
        TypeKind::Int(width) => width % 8 == 0,
        TypeKind::Float(kind) => kind.bits() <= 64,
        TypeKind::Ptr { space, .. } => module.is_pointer(ty) && !module.data_layout().is_non_integral(space),
        _ => false,
    };
    module.store_size(ty).filter(|_| is_plain)
}

/// The integer type of `size` bytes, if every driver has it.
pub(super) fn common_int(module: &Module, size: u64) -> Option<Type> {
    matches!(size, 1 | 2 | 4 | 8).then(|| module.int_type(size as u32 * 8))
}

/// Whether [`convert`] can do what storing a `from` and loading a `to` does.
pub(super) fn is_convertible(module: &Module, from: Type, to: Type) -> bool {
    let spaces = [from, to].map(|ty| module.address_space(ty));
    let size = || plain_size(module, from).filter(|&size| plain_size(module, to) == Some(size));
    from == to
        || (spaces[0].is_some() && spaces[0] == spaces[1])
        || size().is_some_and(|size| spaces == [None; 2] || common_int(module, size).is_some())
}

/// The bytes of `value` as a `ty`.
pub(super) fn convert(build: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let (module, from) = (build.module, build.type_of(value));
    let int = || module.int_type(module.store_size(ty).unwrap_or(1) as u32 * 8);
    match [from, ty].map(|ty| module.address_space(ty)) {
        [from, to] if from == to => build.cast(CastOp::Bitcast, value, ty),
        [from, to] => {
            let bits = build.cast(if from.is_some() { CastOp::PtrToInt } else { CastOp::Bitcast }, value, int());
            build.cast(if to.is_some() { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
        }
    }
}
