//! Reading constants as bytes: loads from constant globals, and bitcasts.

use sinter_ir::{Body, Const, ConstKind, Float, Int, Module, Type, TypeKind, Value};

use super::from_members;
use crate::analysis::address::Address;
use crate::analysis::view::View;

/// The widest value that is put together byte by byte.
const BYTE_LIMIT: u64 = 128;

/// What a load of `ty` gives, if the constant `pointer` leads into a global that never changes.
pub(super) fn fold_load(module: &Module, ty: Type, pointer: Value) -> Option<Const> {
    let address = Address::of(View::new(module, &Body::default()), pointer.as_const()?.into());
    let global = &module[address.base.as_global().filter(|_| address.terms.is_empty())?];
    let variable = global.as_variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
    let whole = variable.initializer.filter(|_| !global.symbol.linkage.is_interposable())?;
    let (offset, size) = (u64::try_from(address.offset).ok()?, module.store_size(ty)?);
    if offset.checked_add(size)? > module.store_size(module.const_type(whole))? {
        return None;
    }
    let mut parts = std::iter::successors(Some((whole, offset)), |&(outer, offset)| member_over(module, outer, offset));
    let exact = parts.find(|&(part, offset)| offset == 0 && module.const_type(part) == ty);
    exact.map(|(part, _)| part).or_else(|| read(module, whole, offset, ty))
}

/// The bits of `source` as a `ty`.
pub(super) fn reinterpret(module: &Module, source: Const, ty: Type) -> Option<Const> {
    let is_numeric = |ty| matches!(module.ty(module.scalar_type(ty)), TypeKind::Int(_) | TypeKind::Float(_));
    match module.constant(source).kind {
        _ if !is_numeric(ty) => None,
        ConstKind::Undef => Some(module.undef(ty)),
        ConstKind::Poison => Some(module.poison(ty)),
        _ => read(module, source, 0, ty),
    }
}

/// Whether the bits of `ty`, or of each of its lanes, fill whole bytes in the usual order.
fn fills_bytes(module: &Module, ty: Type) -> bool {
    let lane = module.scalar_type(ty);
    module.layout(lane).is_some_and(|layout| layout.bits() == layout.alloc_size() * 8)
        && module.float_kind(lane).is_none_or(|kind| kind.bits() <= 64)
}

/// The member of `outer` that starts last at or before `offset`, and the offset within it.
fn member_over(module: &Module, outer: Const, offset: u64) -> Option<(Const, u64)> {
    let ty = module.const_type(outer);
    let index = match module.ty(ty) {
        TypeKind::Vector { .. } if !fills_bytes(module, ty) => return None,
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
            offset.checked_div(module.alloc_size(*element)?)?
        }
        _ => module.layout(ty)?.field_offsets().partition_point(|&start| start <= offset).checked_sub(1)? as u64,
    };
    Some((module.const_member(outer, index)?, offset - module.member_offset(ty, index)?))
}

/// Padding and undefined bytes read as zero.
fn byte_at(module: &Module, whole: Const, offset: u64) -> Option<u8> {
    let parts = std::iter::successors(Some((whole, offset)), |&(outer, offset)| member_over(module, outer, offset));
    let (leaf, offset) = parts.last()?;
    let ty = module.const_type(leaf);
    let Some(from_end) = module.store_size(ty)?.checked_sub(offset + 1) else { return Some(0) };
    let shift = 8 * if module.data_layout().is_big_endian() { from_end } else { offset } as u32;
    match &module.constant(leaf).kind {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(0),
        _ if !fills_bytes(module, ty) => None,
        ConstKind::Int(int) => Some(int.lshr(shift).low_u64() as u8),
        ConstKind::Float(float) => Some((float.bits() >> shift) as u8),
        _ => None,
    }
}

fn read(module: &Module, whole: Const, offset: u64, ty: Type) -> Option<Const> {
    let size = module.store_size(ty).filter(|&size| size <= BYTE_LIMIT && fills_bytes(module, ty))?;
    if let TypeKind::Vector { element, .. } = *module.ty(ty) {
        return from_members(module, ty, |lane| read(module, whole, offset + module.member_offset(ty, lane)?, element));
    }
    let mut bytes = (offset..offset + size).map(|at| byte_at(module, whole, at)).collect::<Option<Vec<u8>>>()?;
    if module.data_layout().is_big_endian() {
        bytes.reverse();
    }
    match *module.ty(ty) {
        TypeKind::Int(width) => Some(module.const_wide(Int::from_le_bytes(width, &bytes))),
        TypeKind::Float(kind) => {
            Some(module.const_float(Float::from_bits(kind, Int::from_le_bytes(128, &bytes).to_u128()?)))
        }
        TypeKind::Ptr { .. } => bytes.iter().all(|&byte| byte == 0).then(|| module.const_zero(ty)),
        _ => None,
    }
}
