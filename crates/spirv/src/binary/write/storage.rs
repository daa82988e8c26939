//! Initialisers whose types SPIR-V cannot hold as they are.

use sinter_ir::{Const, ConstKind, Module, TypeKind};

use super::sections::MAX_OPERANDS;
use crate::binary::forms::{Layouts, MAX_DEPTH};
use crate::binary::refusal::{Result, needed, refuse};

/// The most that is spelled out byte by byte.
const MAX_BYTES: u64 = 1 << 28;
/// The elements that one instruction lists, after its type and its result.
const CHUNK: u64 = MAX_OPERANDS as u64 - 2;

/// A constant with the same bytes as `value`, whose type SPIR-V lays out alike.
pub(super) fn stored_form(module: &Module, layouts: &mut Layouts, value: Const) -> Result<Const> {
    let ty = module.const_type(value);
    match module.constant(value).kind {
        ConstKind::Undef | ConstKind::Poison => return Ok(module.undef(layouts.storage_type(module, ty))),
        _ if module.is_zero(value) => return Ok(module.const_zero(layouts.storage_type(module, ty))),
        _ if layouts.is_storable(module, ty) => return Ok(chunked(module, value)),
        _ => {}
    }
    let size = needed(module.alloc_size(ty).filter(|&size| size <= MAX_BYTES), "it is too large")?;
    let mut bytes = vec![0; size as usize];
    spell_out(module, value, &mut bytes, 0)?;
    Ok(chunked(module, module.const_bytes(&bytes)))
}

/// A long array as a struct of shorter ones.
fn chunked(module: &Module, value: Const) -> Const {
    let TypeKind::Array { len, element } = *module.ty(module.const_type(value)) else { return value };
    if len <= CHUNK {
        return value;
    }
    let chunk = |start: u64| {
        let members: Vec<Const> =
            (start..len.min(start + CHUNK)).flat_map(|index| module.const_member(value, index)).collect();
        module.const_aggregate(module.array_type(element, members.len() as u64), &members)
    };
    let chunks: Vec<Const> = (0..len).step_by(CHUNK as usize).map(chunk).collect();
    let fields: Vec<_> = chunks.iter().map(|&chunk| module.const_type(chunk)).collect();
    module.const_aggregate(module.struct_type(&fields), &chunks)
}

fn spell_out(module: &Module, value: Const, into: &mut [u8], depth: u32) -> Result {
    let ty = module.const_type(value);
    let mut copy = |bytes: &[u8]| into.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = byte);
    match &module.constant(value).kind {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
        ConstKind::Int(int) => copy(&int.to_le_bytes()),
        ConstKind::Float(float) => copy(&float.bits().to_le_bytes()[..float.kind().bits() as usize / 8]),
        ConstKind::Bytes(bytes) => copy(bytes),
        ConstKind::Splat(_) | ConstKind::Aggregate(_) if depth < MAX_DEPTH => {
            let lane_bits =
                module.layout(module.scalar_type(ty)).filter(|_| !module.is_aggregate(ty)).map(|lane| lane.bits());
            for index in 0..module.member_count(ty).unwrap_or(0) {
                let offset = match lane_bits {
                    Some(bits) => (bits % 8 == 0).then_some(index * bits / 8),
                    None => module.member_offset(ty, index),
                };
                let (offset, member) =
                    needed(offset.zip(module.const_member(value, index)), "its lanes are not whole bytes")?;
                spell_out(module, member, &mut into[offset as usize..], depth + 1)?;
            }
        }
        _ => return refuse("it holds an address, in a type that SPIR-V lays out differently"),
    }
    Ok(())
}
