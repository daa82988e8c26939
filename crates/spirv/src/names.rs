//! The words in the base names of builtins: operations, types and rounding modes.

use sinter_ir::{Module, Type, TypeKind};

use crate::mangle::base_name;

/// The rounding modes, in the order of SPIR-V's numbers.
pub(crate) const ROUNDINGS: [&str; 4] = ["rte", "rtz", "rtp", "rtn"];

const SCALARS: [(Type, &str); 8] = [
    (Type::VOID, "void"),
    (Type::I8, "char"),
    (Type::I16, "short"),
    (Type::I32, "int"),
    (Type::I64, "long"),
    (Type::F16, "half"),
    (Type::F32, "float"),
    (Type::F64, "double"),
];

const LENGTHS: [u32; 5] = [2, 3, 4, 8, 16];

/// Splits the symbol of a SPIR-V builtin into its operation, without `__spirv_`, and suffixes such as `_Ruint4_sat`.
pub(crate) fn spirv_operation(symbol: &[u8]) -> Option<(&str, &str)> {
    let name = str::from_utf8(base_name(symbol).unwrap_or(symbol).strip_prefix(b"__spirv_")?).ok()?;
    let (name, suffixes) =
        name.split_at(name.find(if name.starts_with("ocl_") { "_R" } else { "_" }).unwrap_or(name.len()));
    Some((name.trim_end_matches('_'), suffixes))
}

pub(crate) fn lanes(module: &Module, ty: Type) -> Option<u32> {
    if let TypeKind::Vector { len, scalable: false, .. } = *module.ty(ty) { Some(len) } else { None }
}

/// The length of a vector as names spell it; nothing for a scalar.
pub(crate) fn length_suffix(module: &Module, ty: Type) -> String {
    lanes(module, ty).map(|len| len.to_string()).unwrap_or_default()
}

/// OpenCL's name for `ty`, such as `uint4`, if it has one.
pub fn type_name(module: &Module, ty: Type, unsigned: bool) -> Option<String> {
    let scalar = module.scalar_type(ty);
    let (_, word) = SCALARS.into_iter().find(|row| row.0 == scalar)?;
    let sign = if unsigned && module.int_width(scalar).is_some() { "u" } else { "" };
    let exists = ty == scalar || lanes(module, ty).is_some_and(|len| LENGTHS.contains(&len));
    exists.then(|| format!("{sign}{word}{}", length_suffix(module, ty)))
}

/// The number or vector that [`type_name`] gives this name.
pub(crate) fn type_named(module: &Module, name: &str) -> Option<Type> {
    let name = name.strip_prefix('u').unwrap_or(name);
    let (scalar, len) = SCALARS[1..].iter().find_map(|&(scalar, word)| Some((scalar, name.strip_prefix(word)?)))?;
    let vector = || len.parse().ok().filter(|len| LENGTHS.contains(len)).map(|len| module.vector_type(scalar, len));
    if len.is_empty() { Some(scalar) } else { vector() }
}
