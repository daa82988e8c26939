//! Flattening the `byval` parameters of kernels into one parameter for each leaf.

use sinter_ir::{AttrKind, Handle, Module, Type, TypeKind};

use super::metadata::{Kernel, Linearized};
use crate::implicit_args::append::NewParams;
use crate::implicit_args::error::{ImplicitArgError, Result};

const FIELD_KIND: u32 = 104;
const BYVAL_KIND: u32 = 112;

/// Far more than any payload holds, and few enough that a huge array is refused instead of filling memory.
const MAX_LEAVES: u64 = 1 << 16;

/// Plans the parameters for the leaves, and gives `kernel` their kinds.
pub(super) fn linearize(module: &Module, kernel: &mut Kernel, new: &mut NewParams) -> Result<Vec<Linearized>> {
    let (func, mut all) = (kernel.func, Vec::new());
    let body = module.body(func).expect("a kernel is a definition");
    for param in body.params() {
        let position = param.index();
        let Some(ty) = module.param_attrs(module.function(func).attrs, position).type_of(AttrKind::ByVal) else {
            continue;
        };
        let leaves = leaves(module, ty).map_err(|reason| ImplicitArgError::ParamLayout {
            kernel: module.global_text(func).into(),
            position,
            reason,
        })?;
        let stem = body.name(param).map_or(&[][..], |name| module.bytes(name));
        let fields = leaves.iter().map(|&(leaf, offset)| {
            let name = [b"__arg_lin_", stem, b".", offset.to_string().as_bytes()].concat();
            (new.push(module, func, name, leaf), offset)
        });
        all.push(Linearized { param, fields: fields.collect() });
        kernel.kinds[position] = BYVAL_KIND;
        kernel.kinds.extend(leaves.iter().map(|_| FIELD_KIND));
    }
    Ok(all)
}

/// What is neither a struct nor an array in `ty`, depth first, with its byte offset.
fn leaves(module: &Module, ty: Type) -> Result<Vec<(Type, u32)>, String> {
    let size = module.alloc_size(ty).ok_or("its `byval` type has no fixed size")?;
    u32::try_from(size).map_err(|_| "its `byval` type takes 4 GiB or more")?;
    let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0)]);
    while let Some((ty, offset)) = pending.pop() {
        if !matches!(module.ty(ty), TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named(_)) {
            leaves.push((ty, offset as u32));
        } else if module.alloc_size(ty) != Some(0) {
            let count = module.member_count(ty).unwrap_or(0);
            if count + leaves.len() as u64 > MAX_LEAVES {
                return Err(format!("its `byval` type has more than {MAX_LEAVES} fields"));
            }
            let member = |index| Some((module.member_type(ty, index)?, offset + module.member_offset(ty, index)?));
            pending.extend((0..count).rev().filter_map(member));
        }
    }
    Ok(leaves)
}
