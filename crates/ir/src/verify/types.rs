//! Types themselves, and the classes of type that the other rules ask for.
//!
//! - An integer has 1 to 2²³ bits, and a vector at least one lane.
//! - Lanes are integers, bytes, floats, pointers or target types.
//! - Elements and fields can be stored: they are not `void`, `label`, `metadata`, `token` or functions.
//! - A typed pointer does not point to `void`, `label`, `metadata` or `token`.
//! - A function takes values, and returns a value other than a label or metadata, or `void`.

use std::fmt;

use super::{Verdict, Verifier};
use crate::handle::Type;
use crate::int::MAX_INT_WIDTH;
use crate::module::Module;
use crate::types::TypeKind;

macro_rules! classes {
    ($($name:ident = $text:literal,)*) => {
        /// The types that may stand in some place.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum TypeClass {
            $(#[doc = $text] $name,)*
        }

        impl fmt::Display for TypeClass {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$name => $text,)*
                })
            }
        }
    };
}

classes! {
    Int = "an integer",
    Ints = "an integer or a vector of them",
    Floats = "a float or a vector of them",
    Pointer = "a pointer",
    Pointers = "a pointer or a vector of them",
    IntOrPointer = "an integer or a pointer",
    IntsOrPointers = "an integer, a pointer or a vector of either",
    Primitive = "an integer, a float, a pointer or a vector of them",
    Vector = "a vector",
    Array = "an array",
    Function = "a function type",
    Sized = "a type with a size",
    Data = "a type that memory can hold",
    FixedSize = "a type whose size is not scalable",
    Value = "the type of a value other than a token",
}

impl TypeClass {
    #[inline(always)]
    pub(super) fn contains(self, module: &Module, ty: Type) -> bool {
        use TypeKind::{Float, Int, Ptr};
        let kind = module.ty(ty);
        let lane = || match *kind {
            TypeKind::Vector { element, .. } => module.ty(element),
            _ => kind,
        };
        let is_value =
            || !matches!(kind, TypeKind::Void | TypeKind::Token | TypeKind::Metadata | TypeKind::Function(_));
        match self {
            Self::Int => matches!(kind, Int(_)),
            Self::Ints => matches!(lane(), Int(_)),
            Self::Floats => matches!(lane(), Float(_)),
            Self::Pointer => matches!(kind, Ptr { .. }),
            Self::Pointers => matches!(lane(), Ptr { .. }),
            Self::IntOrPointer => matches!(kind, Int(_) | Ptr { .. }),
            Self::IntsOrPointers => matches!(lane(), Int(_) | Ptr { .. }),
            Self::Primitive => matches!(lane(), Int(_) | TypeKind::Byte(_) | Float(_) | Ptr { .. }),
            Self::Vector => matches!(kind, TypeKind::Vector { .. }),
            Self::Array => matches!(kind, TypeKind::Array { .. }),
            Self::Function => matches!(kind, TypeKind::Function(_)),
            Self::Sized => matches!(kind, Int(_) | Float(_) | Ptr { .. }) || module.layout(ty).is_some(),
            Self::Data => ty != Type::LABEL && is_value(),
            Self::FixedSize => module.layout(ty).is_none_or(|layout| !layout.is_scalable()),
            Self::Value => is_value(),
        }
    }

    /// The rule that `found`, the type of what `role` names, is of this class.
    #[inline(always)]
    pub(super) fn expect(self, module: &Module, role: &'static str, found: Type) -> Verdict {
        ensure!(self.contains(module, found), WrongTypeClass { role, found, expected: self });
        Ok(())
    }
}

/// The rule that `found`, the type of what `role` names, is `expected`.
#[inline]
pub(super) fn expect_type(role: &'static str, found: Type, expected: Type) -> Verdict {
    ensure!(found == expected, TypeMismatch { role, found, expected });
    Ok(())
}

/// The rule that `pointer` is a pointer, and to `expected` if it is typed.
#[inline]
pub(super) fn expect_pointer_to(module: &Module, role: &'static str, pointer: Type, expected: Type) -> Verdict {
    match *module.ty(pointer) {
        TypeKind::Ptr { pointee, .. } => {
            ensure!(pointee.is_none_or(|pointee| pointee == expected), PointeeMismatch { pointer, expected });
            Ok(())
        }
        _ => TypeClass::Pointer.expect(module, role, pointer),
    }
}

/// The number of lanes of a vector and whether it is scalable.
#[inline]
pub(super) fn lanes(module: &Module, ty: Type) -> Option<(u32, bool)> {
    match *module.ty(ty) {
        TypeKind::Vector { len, scalable, .. } => Some((len, scalable)),
        _ => None,
    }
}

/// Whether `ty` is made of floats of one type, which is what fast-math flags and `nofpclass` apply to.
pub(super) fn is_made_of_floats(module: &Module, mut ty: Type) -> bool {
    if let TypeKind::Struct(body) = module.ty(ty)
        && let [first, rest @ ..] = &*body.fields
        && rest.iter().all(|field| field == first)
    {
        ty = *first;
    }
    while let TypeKind::Array { element, .. } = *module.ty(ty) {
        ty = element;
    }
    TypeClass::Floats.contains(module, ty)
}

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_type(&mut self, ty: Type) -> Verdict {
        if self.seen.types.contains(ty) { Ok(()) } else { self.check_new_type(ty) }
    }

    #[cold]
    fn check_new_type(&mut self, root: Type) -> Verdict {
        let mut stack = vec![root];
        while let Some(ty) = stack.pop() {
            if self.seen.types.insert(ty) {
                check_parts(self.module, ty)?;
                stack.extend(self.module.ty(ty).parts());
            }
        }
        Ok(())
    }
}

fn check_parts(module: &Module, outer: Type) -> Verdict {
    let kind = module.ty(outer);
    let has_valid_size = match *kind {
        TypeKind::Int(width) | TypeKind::Byte(width) => (1..=MAX_INT_WIDTH).contains(&width),
        TypeKind::Vector { len, .. } => len > 0,
        _ => true,
    };
    ensure!(has_valid_size, InvalidSize { ty: outer });
    for (position, part) in kind.parts().enumerate() {
        let (is_data, inner) = (TypeClass::Data.contains(module, part), module.ty(part));
        let fits = match kind {
            TypeKind::Vector { .. } => {
                matches!(
                    inner,
                    TypeKind::Int(_)
                        | TypeKind::Byte(_)
                        | TypeKind::Float(_)
                        | TypeKind::Ptr { .. }
                        | TypeKind::Target(_)
                )
            }
            TypeKind::Array { .. } => is_data && *inner != TypeKind::X86Amx,
            TypeKind::Ptr { .. } => is_data || matches!(inner, TypeKind::Function(_)),
            TypeKind::Function(_) if position == 0 => is_data || matches!(part, Type::VOID | Type::TOKEN),
            TypeKind::Function(_) => !matches!(inner, TypeKind::Void | TypeKind::Function(_)),
            TypeKind::Target(_) => true,
            _ => is_data,
        };
        ensure!(fits, InvalidType { outer, part });
    }
    Ok(())
}
