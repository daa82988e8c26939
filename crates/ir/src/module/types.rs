//! Making types and asking about them.

use std::sync::OnceLock;

use super::Module;
use super::layout::TypeEntry;
use crate::float::FloatKind;
use crate::handle::{Handle, Name, Type};
use crate::intern::hash_of;
use crate::types::{NamedStruct, Signature, StructBody, TypeKind};
use crate::value::Value;

impl Module {
    /// What `ty` is.
    #[inline]
    pub fn ty(&self, ty: Type) -> &TypeKind {
        &self.types.get(ty.index()).kind
    }

    /// Interns a type. Named structs come from [`Module::named_struct`] instead.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        Type::from_index(self.types.intern(kind, |known, kind| known.kind == *kind, TypeEntry::new))
    }

    /// `iN`
    #[inline]
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeKind::Int(width)),
        }
    }

    /// The float type of this format.
    pub fn float_type(&self, kind: FloatKind) -> Type {
        self.intern_type(TypeKind::Float(kind))
    }

    /// A pointer to `pointee` in the module's style: an opaque pointer forgets it.
    #[inline]
    pub fn pointer_to(&self, pointee: Type, space: u32) -> Type {
        match self.dialect.typed_pointers {
            false if space == 0 => Type::PTR,
            typed => self.intern_type(TypeKind::Ptr { space, pointee: typed.then_some(pointee) }),
        }
    }

    /// `[len x element]`
    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.intern_type(TypeKind::Array { len, element })
    }

    /// `<len x element>`
    pub fn vector_type(&self, element: Type, len: u32) -> Type {
        self.intern_type(TypeKind::Vector { len, element, scalable: false })
    }

    /// `{ fields }`
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.intern_type(TypeKind::Struct(StructBody { fields: fields.into(), packed: false }))
    }

    /// `result (params)`
    pub fn function_type(&self, result: Type, params: &[Type]) -> Type {
        self.intern_type(TypeKind::Function(Signature { result, params: params.into(), variadic: false }))
    }

    /// The struct of this name, which is opaque if it is new. Without a name it is always new.
    pub fn named_struct(&self, name: Option<Name>) -> Type {
        self.has_named_types.get_or_init(|| ());
        let kind = TypeKind::Named(NamedStruct { name, body: OnceLock::new() });
        match name {
            Some(_) => self.intern_type(kind),
            None => Type::from_index(self.types.push_unindexed(|_| TypeEntry::new(kind))),
        }
    }

    /// The struct of this name, if there is one.
    pub fn find_named_struct(&self, name: Name) -> Option<Type> {
        let kind = TypeKind::Named(NamedStruct { name: Some(name), body: OnceLock::new() });
        self.types.find(hash_of(&kind), |known| known.kind == kind).map(Type::from_index)
    }

    /// Gives an opaque named struct its fields. Returns false, changing nothing, if `ty` is anything else.
    pub fn set_struct_body(&self, ty: Type, body: StructBody) -> bool {
        matches!(self.ty(ty), TypeKind::Named(named) if named.body.set(body).is_ok())
    }

    pub(crate) fn has_named_types(&self) -> bool {
        self.has_named_types.get().is_some()
    }

    /// One more than the index of any type so far.
    pub fn type_bound(&self) -> usize {
        self.types.len()
    }

    /// The fields of a struct that is not opaque.
    #[inline]
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        match self.ty(ty) {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named(named) => named.body(),
            _ => None,
        }
    }

    /// The result and parameters of a function type.
    #[inline]
    pub fn as_signature(&self, ty: Type) -> Option<&Signature> {
        match self.ty(ty) {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        match *self.ty(ty) {
            TypeKind::Int(width) => Some(width),
            _ => None,
        }
    }

    /// The format of a float type.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match *self.ty(ty) {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        match *self.ty(ty) {
            TypeKind::Ptr { space, .. } => Some(space),
            _ => None,
        }
    }

    /// Whether `ty` is a pointer, of either style.
    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        self.address_space(ty).is_some()
    }

    /// What a typed pointer points to.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match *self.ty(ty) {
            TypeKind::Ptr { pointee, .. } => pointee,
            _ => None,
        }
    }

    /// Whether `ty` is a struct or an array.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.ty(ty), TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named(_))
    }

    /// The type of a vector's lanes, or else `ty` itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        match *self.ty(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// A vector of `scalar` as long as `shape`, or `scalar` itself if `shape` is no vector.
    #[inline]
    pub fn shaped_like(&self, shape: Type, scalar: Type) -> Type {
        match *self.ty(shape) {
            TypeKind::Vector { len, scalable, .. } => {
                self.intern_type(TypeKind::Vector { len, element: scalar, scalable })
            }
            _ => scalar,
        }
    }

    /// How many fields, elements or fixed lanes `ty` has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match *self.ty(ty) {
            TypeKind::Array { len, .. } => Some(len),
            TypeKind::Vector { len, scalable, .. } => (!scalable).then_some(len.into()),
            _ => Some(self.struct_body(ty)?.fields.len() as u64),
        }
    }

    /// The type of a field, element or lane. Only a struct looks at `index`.
    #[inline]
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match *self.ty(ty) {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// How the name of an intrinsic spells one of the types that it is overloaded on, such as `v4f32`.
    pub fn overload_name(&self, ty: Type) -> String {
        match *self.ty(ty) {
            TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
            TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".into(),
            TypeKind::Float(kind) => format!("f{}", kind.bits()),
            TypeKind::Ptr { space, pointee } => {
                format!("p{space}{}", pointee.map(|pointee| self.overload_name(pointee)).unwrap_or_default())
            }
            TypeKind::Array { len, element } => format!("a{len}{}", self.overload_name(element)),
            TypeKind::Vector { len, element, scalable } => {
                format!("{}v{len}{}", if scalable { "nx" } else { "" }, self.overload_name(element))
            }
            // LLVM mends the names of the intrinsics that take structs as it reads them.
            _ => self.speller().ty(ty),
        }
    }

    /// What `extractvalue` finds in `ty` along `path`, if the path is valid.
    pub fn extracted_type(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(ty, |ty, &index| {
            let inside = self.is_aggregate(ty) && u64::from(index) < self.member_count(ty)?;
            self.member_type(ty, index.into()).filter(|_| inside)
        })
    }

    /// What a `getelementptr` through `source` points to, if its indices are valid.
    pub fn indexed_type(&self, source: Type, indices: &[Value]) -> Option<Type> {
        indices.iter().skip(1).try_fold(source, |ty, &index| match self.struct_body(ty) {
            Some(_) => {
                let field = self.as_splat_int(index).filter(|field| field.width() == 32)?;
                self.member_type(ty, field.low_u64())
            }
            None => self.member_type(ty, 0),
        })
    }

    /// The type of a `getelementptr` through `source`, if its operands, with their types, are valid.
    pub fn gep_type(&self, source: Type, operands: &[Value], type_of: impl Fn(Value) -> Type) -> Option<Type> {
        let (&base, indices) = operands.split_first()?;
        let base = type_of(base);
        let (mut pointer, target) = (self.scalar_type(base), self.indexed_type(source, indices)?);
        let space = self.address_space(pointer)?;
        let mut shape = (pointer != base).then_some(base);
        for &index in indices {
            let ty = type_of(index);
            if ty != Type::I64 && ty != Type::I32 && self.int_width(ty).is_none() {
                self.int_width(self.scalar_type(ty))?;
                if self.shaped_like(*shape.get_or_insert(ty), Type::I1) != self.shaped_like(ty, Type::I1) {
                    return None;
                }
            }
        }
        if self.dialect.typed_pointers {
            pointer = self.pointer_to(target, space);
        }
        Some(shape.map_or(pointer, |shape| self.shaped_like(shape, pointer)))
    }
}
