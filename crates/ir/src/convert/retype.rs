//! Copying a module whose types have to change: pointers get pointees, and types that the dialect lacks are replaced.

use super::{pointees, target_types};
use crate::dialect::{Dialect, Feature};
use crate::handle::{Handle, Type};
use crate::module::Module;
use crate::remap::Remap;
use crate::types::TypeKind;

pub(super) fn retype(module: Module, dialect: Dialect) -> Module {
    let (mut to, mut map) = (module.empty_like(dialect), Remap::default());
    let gains_pointees = dialect.typed_pointers && !module.dialect.typed_pointers;
    let mut has_changed = gains_pointees;
    for ty in (0..module.type_bound()).map(Type::from_index) {
        if let Some(new) = replacement(&module, ty, &to) {
            map.map_type(ty, new);
            has_changed = true;
        }
    }
    if !has_changed {
        return module;
    }
    module.copy_into(&mut to, map);
    if gains_pointees {
        pointees::add_casts(&mut to);
    }
    to
}

/// The type of `to` that stands for one that its dialect lacks.
fn replacement(from: &Module, ty: Type, to: &Module) -> Option<Type> {
    match from.ty(ty) {
        TypeKind::X86Mmx if !to.dialect.has(Feature::X86Mmx) => Some(to.vector_type(Type::I64, 1)),
        TypeKind::Target(target) if !to.dialect.has(Feature::TargetTypes) => {
            let (name, space) = target_types::older_pointer(from, target)?;
            Some(to.pointer_to(to.named_struct(Some(to.name(name))), space))
        }
        _ => None,
    }
}
