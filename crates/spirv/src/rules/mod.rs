//! From a base name and [`Recorded`] types to a mangled name.

mod hints;

use sinter_ir::{FloatKind, Module, Type, TypeKind};

use self::hints::{Hint, Hints};
use crate::mangle::{self, Params, Qualifiers, Scalar, Signature};
use crate::opaque::{Opaque, Spelling};
use crate::recorded::Recorded;

/// How a builtin's name is mangled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// The name is used as it is.
    None,
    /// Integers are signed, and pointers have no qualifier but their address space.
    Spirv,
    /// As clang declares the builtin: its name tells what is unsigned, `const`, `volatile`, atomic or an enum.
    /// A marker such as the `u_` of `u_max` picks the overload, and is not written.
    OpenCl,
}

impl Rules {
    /// The symbol for the builtin `name` with arguments of these types.
    ///
    /// ```
    /// use sinter_ir::{Module, Type};
    /// use sinter_spirv::{Recorded, Rules};
    ///
    /// let (module, ints) = (Module::default(), [Recorded::Plain(Type::I32), Recorded::Plain(Type::I32)]);
    /// assert_eq!(Rules::Spirv.mangle(&module, "__spirv_ocl_u_max", &ints), "_Z17__spirv_ocl_u_maxii");
    /// assert_eq!(Rules::OpenCl.mangle(&module, "u_max", &ints), "_Z3maxjj");
    /// ```
    pub fn mangle<'a>(self, module: &Module, name: &str, types: impl IntoIterator<Item = &'a Recorded>) -> String {
        let types: Vec<&Recorded> = types.into_iter().collect();
        let hints = match self {
            Self::None => return name.to_owned(),
            Self::Spirv => Hints::named(name),
            Self::OpenCl => hints::look_up(name, types.len()),
        };
        if hints.unmangled {
            return hints.name;
        }
        let mangler = Mangler { module, rules: self };
        let types = types.iter().enumerate().map(|(position, ty)| hinted(mangler.recorded(ty), &hints, position));
        Signature::new(&hints.name, types).mangle()
    }

    /// How many parameters come before the `...`, if the builtin has one.
    pub(crate) fn variadic_after(self, name: &str) -> Option<usize> {
        (self == Self::OpenCl && name.starts_with("printf")).then_some(1)
    }

    /// The type that a declaration has for `ty`: OpenCL's know typed `spirv.*` pointers by their `opencl.*` names.
    pub(crate) fn declared_type(self, module: &Module, ty: Type) -> Type {
        let (Self::OpenCl, Some(pointee), Some(space)) = (self, module.pointee(ty), module.address_space(ty)) else {
            return ty;
        };
        let renamed = match Opaque::from_type(module, ty) {
            Some((opaque, Spelling::Struct)) => module.pointee(opaque.to_type(module, Spelling::OpenCl)),
            _ => None,
        };
        module.pointer_to(renamed.unwrap_or_else(|| self.declared_type(module, pointee)), space)
    }
}

struct Mangler<'a> {
    module: &'a Module,
    rules: Rules,
}

impl Mangler<'_> {
    fn recorded(&self, ty: &Recorded) -> mangle::Type {
        match ty {
            Recorded::Plain(ty) => self.plain(*ty),
            Recorded::Mangled(ty) => ty.clone(),
            Recorded::Opaque(opaque, spelling) => self.opaque(opaque, *spelling),
            Recorded::Pointer(space, pointee) => {
                let pointee = pointee.as_ref().map_or(Scalar::Char.into(), |pointee| self.recorded(pointee));
                match pointee {
                    mangle::Type::Function(..) => mangle::Type::Block(Box::new(pointee)),
                    _ if pointee == mangle::Type::named("ndrange_t") => pointee,
                    _ => mangle::Type::pointer(pointee, Qualifiers::in_space(*space)),
                }
            }
        }
    }

    fn plain(&self, ty: Type) -> mangle::Type {
        let block = || mangle::Type::Function(Box::new(Scalar::Void.into()), Params::default());
        match self.module.ty(ty) {
            TypeKind::Vector { len, element, .. } => mangle::Type::Vector(*len, self.scalar(*element)),
            TypeKind::Array { element, .. } => {
                mangle::Type::Pointer(Box::new(self.recorded(&Recorded::of(self.module, *element))))
            }
            TypeKind::Function(_) => block(),
            TypeKind::Named(named) => match named.name().map(|name| self.module.text(name)).as_deref() {
                Some("opencl.block") => block(),
                Some(name) => mangle::Type::named(name.strip_prefix("struct.").unwrap_or(name)),
                None => mangle::Type::named("structtype"),
            },
            TypeKind::Struct(_) => mangle::Type::named("structtype"),
            TypeKind::Target(target) => mangle::Type::named(self.module.text(target.name)),
            _ => self.scalar(ty).into(),
        }
    }

    fn scalar(&self, ty: Type) -> Scalar {
        match ty {
            Type::VOID => Scalar::Void,
            Type::I1 => Scalar::Bool,
            Type::I8 => Scalar::Char,
            Type::I16 => Scalar::Short,
            Type::I64 => Scalar::Long,
            Type::F16 => Scalar::Half,
            Type::F32 => Scalar::Float,
            Type::F64 => Scalar::Double,
            _ if self.module.float_kind(ty) == Some(FloatKind::BFloat) => Scalar::BFloat16,
            _ => Scalar::Int,
        }
    }

    fn opaque(&self, opaque: &Opaque, spelling: Spelling) -> mangle::Type {
        let pointer =
            |name| mangle::Type::pointer(mangle::Type::named(name), Qualifiers::in_space(opaque.address_space()));
        match opaque.opencl_name().filter(|_| spelling == Spelling::OpenCl || self.rules == Rules::OpenCl).as_deref() {
            Some("clk_event") => mangle::Type::named("ocl_clkevent"),
            Some("reserve_id") => mangle::Type::named("ocl_reserveid"),
            Some(name) if opaque.kind == "Pipe" => pointer(format!("ocl_{name}")),
            Some(name) if opaque.kind.starts_with("Avc") => mangle::Type::named(format!("ocl_{name}_t")),
            Some(name) => mangle::Type::named(format!("ocl_{name}")),
            None => pointer(format!("__{}", opaque.struct_name(self.module).replace('.', "_"))),
        }
    }
}

fn hinted(ty: mangle::Type, hints: &Hints, position: usize) -> mangle::Type {
    let has = |hint| hints.has(hint, position);
    let names = [(Hint::Order, "memory_order"), (Hint::Scope, "memory_scope"), (Hint::Sampler, "ocl_sampler")];
    if let Some((_, name)) = names.into_iter().find(|row| has(row.0)) {
        return mangle::Type::named(name);
    }
    let with_sign = |ty| if has(Hint::Unsigned) { unsigned(ty) } else { ty };
    let Some((pointee, qualifiers)) = ty.pointee() else { return with_sign(ty) };
    let pointee = match pointee {
        mangle::Type::Scalar(Scalar::Char) if has(Hint::Void) => Scalar::Void.into(),
        _ if has(Hint::Atomic) => mangle::Type::Atomic(Box::new(with_sign(pointee.clone()))),
        _ => with_sign(pointee.clone()),
    };
    mangle::Type::pointer(
        pointee,
        Qualifiers { constant: has(Hint::Const), volatile: has(Hint::Volatile), ..qualifiers },
    )
}

fn unsigned(ty: mangle::Type) -> mangle::Type {
    let lane = |scalar| match scalar {
        Scalar::Char => Scalar::UChar,
        Scalar::Short => Scalar::UShort,
        Scalar::Int => Scalar::UInt,
        Scalar::Long => Scalar::ULong,
        other => other,
    };
    match ty {
        mangle::Type::Scalar(scalar) => lane(scalar).into(),
        mangle::Type::Vector(len, scalar) => mangle::Type::Vector(len, lane(scalar)),
        other => other,
    }
}
