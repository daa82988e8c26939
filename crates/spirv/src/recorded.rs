//! The types of a builtin's arguments, with the pointees that opaque pointers have forgotten.

use sinter_ir::{AttrKind, Body, Builder, FloatKind, Func, Inst, Module, Type, Value};

use crate::mangle::{self, Scalar, Signature};
use crate::opaque::{Opaque, Spelling};

/// An IR type, with all that a mangled name says of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recorded {
    /// A type that is neither a pointer nor opaque.
    Plain(Type),
    /// A pointer into an address space, with its pointee if that is known.
    Pointer(u32, Option<Box<Recorded>>),
    /// An image, an event or the like, whether the IR holds it as a pointer or as a `target` type.
    Opaque(Opaque, Spelling),
    /// A pointee that only the mangled name describes: `bool`, or a struct.
    Mangled(mangle::Type),
}

impl Recorded {
    /// What the IR type says by itself.
    pub fn of(module: &Module, ty: Type) -> Self {
        match (Opaque::from_type(module, ty), module.address_space(ty)) {
            (Some((opaque, spelling)), _) => Self::Opaque(opaque, spelling),
            (None, Some(space)) => Self::Pointer(space, module.pointee(ty).map(|to| Box::new(Self::of(module, to)))),
            (None, None) => Self::Plain(ty),
        }
    }

    /// The fixed parameters of `func`. Opaque pointers get their pointees from its name, where that is understood and
    /// fits its type.
    pub(crate) fn params_of(module: &Module, func: Func) -> Vec<Self> {
        let mut params: Vec<Self> = module.signature(func).params.iter().map(|&ty| Self::of(module, ty)).collect();
        Self::complete(module, func, params.iter_mut());
        params
    }

    /// Adds to the types of a function's arguments what its name and its `sret` say.
    fn complete<'a>(module: &Module, func: Func, types: impl Iterator<Item = &'a mut Self>) {
        let sret = module.param_attrs(module.function(func).attrs, 0).type_of(AttrKind::StructRet);
        let fixed = module.signature(func).params.len();
        let named = Signature::demangle(module.global_name(func)).map(|name| name.params.types).unwrap_or_default();
        let unnamed = usize::from(sret.is_some() && named.len() < fixed);
        for (position, ty) in types.enumerate() {
            let Self::Pointer(space, _) = *ty else { continue };
            let name =
                position.checked_sub(unnamed).and_then(|at| named.get(at)).filter(|_| unnamed + named.len() == fixed);
            *ty = match sret.filter(|_| position == 0) {
                Some(result) => Self::Pointer(space, Some(Box::new(Self::of(module, result)))),
                None => name
                    .and_then(|name| Self::from_name(module, name, Some(space)))
                    .unwrap_or(Self::Pointer(space, None)),
            };
        }
    }

    /// What a pointer is known to point to.
    pub fn pointee(&self) -> Option<&Self> {
        if let Self::Pointer(_, pointee) = self { pointee.as_deref() } else { None }
    }

    /// The opaque type that this is.
    pub fn as_opaque(&self) -> Option<&Opaque> {
        if let Self::Opaque(opaque, _) = self { Some(opaque) } else { None }
    }

    /// Reads a type that the IR holds as a pointer. The IR's address space, where there is one, outranks the name's.
    fn from_name(module: &Module, ty: &mangle::Type, space: Option<u32>) -> Option<Self> {
        let Some((pointee, qualifiers)) = ty.pointee() else {
            let pointee = match ty {
                mangle::Type::Block(_) => Self::Plain(module.function_type(Type::VOID, &[])),
                _ if *ty == mangle::Type::named("ndrange_t") => Self::Mangled(ty.clone()),
                _ => return named_opaque(module, ty).map(|(opaque, spelling)| Self::Opaque(opaque, spelling)),
            };
            return Some(Self::Pointer(space.unwrap_or(0), Some(Box::new(pointee))));
        };
        // The names of these types are those of the struct, so the pointer is part of the type.
        let is_struct = |(opaque, spelling): &(Opaque, _)| *spelling == Spelling::Struct || opaque.kind == "Pipe";
        if let Some((opaque, spelling)) = named_opaque(module, pointee).filter(is_struct) {
            return Some(Self::Opaque(opaque, spelling));
        }
        let space = space.or(qualifiers.address_space).unwrap_or(0);
        Some(Self::Pointer(space, Self::pointee_from_name(module, pointee).map(Box::new)))
    }

    fn pointee_from_name(module: &Module, ty: &mangle::Type) -> Option<Self> {
        match ty {
            mangle::Type::Atomic(inner) => Self::pointee_from_name(module, inner),
            mangle::Type::Scalar(Scalar::Bool) => Some(Self::Mangled(ty.clone())),
            mangle::Type::Scalar(scalar) => scalar_type(module, *scalar).map(Self::Plain),
            mangle::Type::Vector(0, _) => None,
            mangle::Type::Vector(len, lane) => Some(Self::Plain(module.vector_type(scalar_type(module, *lane)?, *len))),
            mangle::Type::Named(_) if named_opaque(module, ty).is_none() => Some(Self::Mangled(ty.clone())),
            _ => Self::from_name(module, ty, None),
        }
    }
}

fn named_opaque(module: &Module, ty: &mangle::Type) -> Option<(Opaque, Spelling)> {
    let mangle::Type::Named(path) = ty else { return None };
    let [name] = &path[..] else { return None };
    Opaque::from_mangled(module, name)
}

fn scalar_type(module: &Module, scalar: Scalar) -> Option<Type> {
    Some(match scalar {
        Scalar::Void | Scalar::Bool | Scalar::Char | Scalar::SChar | Scalar::UChar => Type::I8,
        Scalar::Short | Scalar::UShort => Type::I16,
        Scalar::Int | Scalar::UInt => Type::I32,
        Scalar::Long | Scalar::ULong | Scalar::LongLong | Scalar::ULongLong => Type::I64,
        Scalar::Half | Scalar::Float16 => Type::F16,
        Scalar::BFloat16 => module.float_type(FloatKind::BFloat),
        Scalar::Float => Type::F32,
        Scalar::Double => Type::F64,
        Scalar::BitInt { bits: bits @ 1..=sinter_ir::MAX_INT_WIDTH, .. } => module.int_type(bits),
        Scalar::BitInt { .. } => return None,
    })
}

/// An argument of a builtin.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arg {
    /// What is passed.
    pub value: Value,
    /// The type that the name is mangled with.
    pub ty: Recorded,
}

impl Arg {
    /// `value`, with what its IR type says.
    pub fn new(build: &Builder<'_>, value: impl Into<Value>) -> Self {
        let value = value.into();
        Self { value, ty: Recorded::of(build.module, build.type_of(value)) }
    }

    /// `pointer` as a pointer to `pointee` in `space`, through a cast if it needs one.
    pub fn pointer(build: &mut Builder<'_>, pointer: Value, pointee: Type, space: u32) -> Self {
        let value = build.pointer_cast(pointer, build.module.pointer_to(pointee, space));
        Self { value, ty: Recorded::Pointer(space, Some(Box::new(Recorded::of(build.module, pointee)))) }
    }

    /// The arguments of `call`. Opaque pointers get their pointees from the callee's name, where that is understood
    /// and fits the call.
    pub fn all_of(module: &Module, body: &Body, call: Inst) -> Vec<Self> {
        let plain = |&value: &Value| Self { value, ty: Recorded::of(module, module.type_of(body, value)) };
        let mut args: Vec<Self> = body.arguments(call).iter().map(plain).collect();
        if let Some(callee) = module.called_function(body, call).filter(|_| !module.dialect.typed_pointers) {
            Recorded::complete(module, callee, args.iter_mut().map(|arg| &mut arg.ty));
        }
        args
    }
}
