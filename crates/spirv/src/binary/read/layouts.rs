//! Decorations of types and of their members, which the IR has no place for.
//!
//! One may be dropped only if the code is right without it: it is a hint, or states the layout that the type has anyway.

use rspirv::spirv::Decoration;
use sinter_ir::{Type, TypeKind};

use super::error::{Result, needed, unsupported};
use super::file::File;
use super::stream::Id;

/// Checks the decorations of the type `id`, which is `ty` in the IR.
pub(super) fn check(file: &mut File<'_>, id: Id, ty: Type, pointee: Option<Id>) -> Result {
    let module = &file.module;
    let mut drops_hints = false;
    for words in file.annotations.of(id).0 {
        let element = match *module.ty(ty) {
            TypeKind::Array { element, .. } => Some(element),
            _ => pointee.and_then(|pointee| file.ty(pointee).ok()),
        };
        match (Decoration::from_u32(words[0]), &words[1..]) {
            (Some(Decoration::CPacked), _) => {}
            (Some(Decoration::ArrayStride), &[stride])
                if element.and_then(|ty| module.alloc_size(ty)) == Some(stride.into()) => {}
            (Some(Decoration::Alignment), &[bytes]) if u64::from(bytes) <= module.align_of(ty).bytes() => {}
            (Some(kind), _) if is_hint(kind) => drops_hints = true,
            (kind, _) => return unsupported(format!("a type with {}", describe(kind, words[0]))),
        }
    }
    for &(member, words) in file.annotations.of_members(id) {
        let is_field = module.struct_body(ty).is_some_and(|body| (member as usize) < body.fields.len());
        let offset = needed(
            is_field.then(|| module.member_offset(ty, member.into())).flatten(),
            "it lacks a member that is decorated",
        )?;
        let is_aligned = |bytes: u64| offset.is_multiple_of(bytes) && bytes <= module.align_of(ty).bytes();
        match (Decoration::from_u32(words[0]), &words[1..]) {
            (Some(Decoration::Offset), &[stated]) if offset == stated.into() => {}
            (Some(Decoration::Alignment), &[bytes]) if is_aligned(bytes.into()) => {}
            (Some(kind), _) if is_hint(kind) => drops_hints = true,
            (kind, _) => return unsupported(format!("a member of a struct with {}", describe(kind, words[0]))),
        }
    }
    if drops_hints {
        file.warn("hints on types and on the members of structs are dropped");
    }
    Ok(())
}

fn describe(kind: Option<Decoration>, number: u32) -> String {
    match kind {
        Some(kind @ (Decoration::Offset | Decoration::ArrayStride | Decoration::Alignment)) => {
            format!("an {kind:?} that is not OpenCL's")
        }
        Some(kind) => format!("the decoration {kind:?}"),
        None => format!("decoration {number}"),
    }
}

fn is_hint(kind: Decoration) -> bool {
    use Decoration::*;
    // How an FPGA's compiler is to build a memory.
    let is_for_fpga =
        (RegisterALTERA..=ForcePow2DepthALTERA).contains(&kind) || (StridesizeALTERA..=PrefetchALTERA).contains(&kind);
    is_for_fpga
        || matches!(
            kind,
            UserSemantic | UserTypeGOOGLE | RelaxedPrecision | Restrict | Aliased | NonWritable | NonReadable
        )
        || matches!(kind, MaxByteOffset | CacheControlLoadINTEL | CacheControlStoreINTEL)
}
