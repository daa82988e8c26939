//! Conversions.
//!
//! - Each goes from one class of type to another, lane by lane; truncations narrow and extensions widen.
//! - `bitcast` keeps the size, takes no aggregates, and turns pointers only into bytes or pointers of the same
//!   address space.
//! - `addrspacecast` changes the address space, and `ptrtoaddr` gives an integer as wide as an address.

use super::Verdict;
use crate::handle::Type;
use crate::module::Module;
use crate::op::CastOp;
use crate::types::TypeKind::{self, Float, Int, Ptr};

impl Module {
    /// Whether `op` can make a `to` of a `from`.
    pub fn is_valid_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        check(self, op, from, to).is_ok()
    }
}

pub(super) fn check(module: &Module, op: CastOp, from: Type, to: Type) -> Verdict {
    let split = |ty| match module.ty(ty) {
        &TypeKind::Vector { len, element, scalable } => (module.ty(element), Some((len, scalable))),
        scalar => (scalar, None),
    };
    let ((source, from_lanes), (target, to_lanes)) = (split(from), split(to));
    let is_valid = if op == CastOp::Bitcast {
        // For a bitcast, a vector of one lane is as good as that lane.
        keeps_bits((source, from_lanes.unwrap_or((1, false))), (target, to_lanes.unwrap_or((1, false))))
    } else {
        from_lanes == to_lanes && converts_lane(module, op, source, target)
    };
    ensure!(is_valid, InvalidCast { op, from, to });
    Ok(())
}

fn converts_lane(module: &Module, op: CastOp, from: &TypeKind, to: &TypeKind) -> bool {
    match (op, from, to) {
        (CastOp::Trunc, Int(from), Int(to)) => from > to,
        (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => from < to,
        (CastOp::FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
        (CastOp::FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
        (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_)) | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_)) => {
            true
        }
        (CastOp::PtrToInt, Ptr { .. }, Int(_)) | (CastOp::IntToPtr, Int(_), Ptr { .. }) => true,
        (CastOp::PtrToAddr, Ptr { space, .. }, Int(width)) => module.data_layout().index_bits(*space) == *width,
        (CastOp::AddrSpaceCast, Ptr { space: from, .. }, Ptr { space: to, .. }) => from != to,
        _ => false,
    }
}

/// The type of a lane, with their number and whether that is scalable.
type Lanes<'a> = (&'a TypeKind, (u32, bool));

fn keeps_bits(from: Lanes<'_>, to: Lanes<'_>) -> bool {
    let size = |(lane, (len, scalable)): Lanes<'_>| {
        let bits = match lane {
            Int(width) | TypeKind::Byte(width) => *width,
            Float(kind) => kind.bits(),
            TypeKind::X86Mmx => 64,
            TypeKind::X86Amx => 8192,
            _ => return None,
        };
        Some((u64::from(bits) * u64::from(len), scalable))
    };
    match (from.0, to.0) {
        (Ptr { space, .. }, Ptr { space: other, .. }) => space == other && from.1 == to.1,
        (Ptr { .. }, TypeKind::Byte(_)) | (TypeKind::Byte(_), Ptr { .. }) => true,
        // LLVM compares sizes here, and gives these none.
        (TypeKind::Target(_), TypeKind::Target(_)) => true,
        _ => size(from).is_some() && size(from) == size(to),
    }
}
