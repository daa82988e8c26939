//! Which other constants the record of a constant names.

use std::borrow::Cow;

use sinter_ir::{Const, ConstData, ConstKind, Feature, Flags, Module, Op, Type, TypeKind};

/// A splat of more lanes is written as its one number, where the dialect allows that.
const LONGEST_LISTED_SPLAT: u64 = 256;

/// How a struct, array or vector is written.
pub(super) enum Members {
    /// As one number for all lanes.
    One(Const),
    /// As the bits of each.
    Numbers,
    /// As the ids of each.
    Ids,
    /// As a shuffle of the first lane.
    Shuffle(Const),
}

pub(super) fn members_of(module: &Module, ty: Type, members: &[Const], is_splat: bool) -> Members {
    let is_number = |&member: &Const| matches!(module.constant(member).kind, ConstKind::Int(_) | ConstKind::Float(_));
    let has_one_number = module.dialect.has(Feature::PrintedSplats) && members.iter().all(is_number);
    let is_plain = module.struct_body(ty).is_none()
        && match *module.ty(module.const_type(members[0])) {
            TypeKind::Int(width) => matches!(width, 8 | 16 | 32 | 64),
            TypeKind::Float(kind) => kind.bits() <= 64,
            _ => false,
        };
    match module.member_count(ty) {
        None | Some(LONGEST_LISTED_SPLAT..) if is_splat && has_one_number => Members::One(members[0]),
        None => Members::Shuffle(members[0]),
        _ if is_plain && members.iter().all(is_number) => Members::Numbers,
        _ => Members::Ids,
    }
}

/// The constants that the record of this one names.
pub(super) fn stored_parts<'m>(module: &Module, data: &'m ConstData) -> Cow<'m, [Const]> {
    let parts = data.kind.operands();
    match data.kind {
        ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
            match members_of(module, data.ty, parts, matches!(data.kind, ConstKind::Splat(_))) {
                Members::One(_) | Members::Numbers => Cow::Borrowed(&[]),
                Members::Ids => parts.into(),
                Members::Shuffle(lane) => {
                    let (poison, first) = (module.poison(data.ty), module.const_zero(Type::I64));
                    let inserted =
                        module.const_expr(data.ty, Op::InsertElement, Flags::empty(), &[poison, lane, first]);
                    vec![inserted, poison, module.const_zero(module.shaped_like(data.ty, Type::I32))].into()
                }
            }
        }
        ConstKind::PtrAuth(_) if parts.len() < 4 => {
            let discriminators = [module.const_zero(Type::I64), module.const_zero(Type::PTR)];
            [parts, &discriminators[parts.len() - 2..]].concat().into()
        }
        _ => parts.into(),
    }
}
