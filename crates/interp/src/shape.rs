//! How a value of each type is spread over lanes.

use sinter_ir::{Module, Type, TypeKind};

use crate::error::{Result, unsupported};

/// The most lanes that one value may take.
const MAX_LANES: u64 = 1 << 16;
/// Named structs can nest without limit, and the walks over values recurse.
const MAX_DEPTH: u32 = 64;

/// The bits of an integer, float or pointer type.
pub(crate) fn scalar_width(module: &Module, ty: Type) -> Option<u32> {
    match *module.ty(ty) {
        TypeKind::Int(width) => Some(width),
        TypeKind::Float(kind) => Some(kind.bits()),
        TypeKind::Ptr { space, .. } => Some(module.data_layout().pointer_bits(space)).filter(|&bits| bits <= 64),
        // An event is never looked at, only passed on.
        TypeKind::Target(ref target) if module.bytes(target.name) == b"spirv.Event" => scalar_width(module, Type::PTR),
        _ => None,
    }
}

/// The types of the fields, elements or lanes of `ty`.
pub(crate) fn members(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    (0..module.member_count(ty).unwrap_or(0)).filter_map(move |index| module.member_type(ty, index))
}

/// How many lanes a value of `ty` takes. A type that passes this check is small enough to walk.
pub(crate) fn lane_count(module: &Module, ty: Type) -> Result<u32> {
    let count = count_within(module, ty, MAX_DEPTH, &mut { 2 * MAX_LANES });
    count.ok_or_else(|| unsupported(format!("values of type `{}`", module.speller().ty(ty))))
}

fn count_within(module: &Module, ty: Type, depth: u32, budget: &mut u64) -> Option<u32> {
    *budget = budget.checked_sub(1)?;
    let count = match module.ty(ty) {
        TypeKind::Void => 0,
        TypeKind::Vector { scalable: true, .. } => return None,
        _ if module.member_count(ty).is_some() => members(module, ty)
            .try_fold(0, |sum, member| Some(sum + count_within(module, member, depth.checked_sub(1)?, budget)?))
            .filter(|&count| u64::from(count) <= MAX_LANES)?,
        _ => scalar_width(module, ty)?.div_ceil(64),
    };
    (u64::from(count) <= MAX_LANES).then_some(count)
}

/// The width of each lane of a type that [`lane_count`] accepts.
pub(crate) fn lane_widths(module: &Module, ty: Type) -> Vec<u8> {
    match scalar_width(module, ty) {
        Some(width) => crate::lane::limb_widths(width).collect(),
        None => members(module, ty).flat_map(|member| lane_widths(module, member)).collect(),
    }
}
