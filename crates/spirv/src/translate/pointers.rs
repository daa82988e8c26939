//! Questions about generic pointers.

use sinter_ir::{BinaryOp, Type};

use super::site::{GENERIC, GLOBAL, LOCAL, Outcome, PRIVATE, Site, Skip, expected, known, require};
use crate::recorded::Arg;

/// An address space, OpenCL's cast to it, SPIR-V's suffix and its storage class.
const SPACES: [(u32, &str, &str, u32); 3] =
    [(GLOBAL, "to_global", "ToGlobal", 5), (LOCAL, "to_local", "ToLocal", 4), (PRIVATE, "to_private", "ToPrivate", 7)];

/// The only pointer argument, as a pointer to bytes.
fn bytes(site: &mut Site<'_>) -> Outcome<Arg> {
    let (pointer, _) = (site.value(0)?, site.space(0)?);
    Ok(Arg::pointer(&mut site.build, pointer, Type::I8, GENERIC))
}

/// SPIR-V's storage bits lie 8 above OpenCL's fence flags.
fn fence(site: &mut Site<'_>, name: &str, shift: BinaryOp) -> Outcome {
    require(site.result == Type::I32)?;
    let (pointer, distance) = (bytes(site)?, site.int(8).value);
    let editor = site.edit(name).set_args([pointer]);
    site.commit(editor.returning(Type::I32, move |build, bits| build.binary(shift, bits, distance)))
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    if site.name == "get_fence" {
        return fence(site, "GenericPtrMemSemantics", BinaryOp::LShr);
    }
    let (_, _, suffix, class) = known(SPACES.into_iter().find(|row| site.name.strip_prefix("__") == Some(row.1)))?;
    let args = [bytes(site)?, site.int(class)];
    site.commit(site.edit(&format!("GenericCastToPtrExplicit_{suffix}")).set_args(args))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let (result, space) = (site.result, site.module.address_space(site.result));
    match site.name {
        "GenericPtrMemSemantics" => fence(site, "get_fence", BinaryOp::Shl),
        "GenericCastToPtr" => {
            let (pointer, ..) = (site.value(0)?, site.space(0)?, expected(space)?);
            let cast = site.build.pointer_cast(pointer, result);
            site.replace(cast)
        }
        "GenericCastToPtrExplicit" => {
            let (space, name, ..) = expected(SPACES.into_iter().find(|row| Some(row.0) == space))?;
            let (pointer, ty) = (bytes(site)?, site.module.pointer_to(Type::I8, space));
            let editor = site.edit(name).set_args([pointer]);
            site.commit(editor.returning(ty, move |build, cast| build.pointer_cast(cast, result)))
        }
        _ => Err(Skip::Unknown),
    }
}
