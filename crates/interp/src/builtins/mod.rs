//! The functions that a module may call without defining them: LLVM's intrinsics and the GPU libraries.
//!
//! A function is known by its name, and does its work on whatever types the call has. One that is called with types
//! that make no sense for it is not a builtin.

mod assembly;
mod atomics;
mod collectives;
mod conversions;
mod integers;
mod intrinsics;
mod maths;
mod ptx_floats;
mod vectors;
mod vendors;
mod work_items;

use sinter_gpu::Builtin;
use sinter_ir::{Body, Inst, Intrinsic, Value};
use sinter_spirv::mangle::{self, Scalar, Signature, Type};

use crate::error::Result;
use crate::lower::{Lowering, Reg};

/// A call to a builtin.
#[derive(Clone, Copy)]
struct Call<'a> {
    /// The name in OpenCL C, or the SPIR-V operation.
    name: &'a str,
    /// Whether the integers that it takes are signed.
    is_signed: bool,
    result: Reg,
    arguments: &'a [Reg],
    /// The arguments as `body` has them.
    values: &'a [Value],
    body: &'a Body,
}

impl Call<'_> {
    /// Whether the result and all arguments pass `test`.
    fn all(&self, test: impl Fn(Reg) -> bool) -> bool {
        test(self.result) && self.arguments.iter().copied().all(test)
    }
}

impl Lowering<'_> {
    fn is_int(&self, reg: Reg) -> bool {
        self.module.int_width(self.module.scalar_type(reg.ty)).is_some()
    }

    fn is_float(&self, reg: Reg) -> bool {
        self.module.float_kind(self.module.scalar_type(reg.ty)).is_some()
    }

    fn is_pointer(&self, reg: Reg) -> bool {
        self.module.is_pointer(reg.ty) && self.width_of(reg.ty) > 0
    }
}

/// Lowers the call `inst`, and says whether it is one of a builtin or of assembly.
pub(crate) fn lower_call(
    lowering: &mut Lowering<'_>,
    body: &Body,
    inst: Inst,
    result: Reg,
    arguments: &[Reg],
) -> Result<bool> {
    let call = Call { name: "", is_signed: true, result, arguments, values: body.arguments(inst), body };
    let Some(func) = body.callee(inst).and_then(|callee| lowering.module.function_under_casts(callee)) else {
        return assembly::lower(lowering, inst, call);
    };
    let symbol = lowering.module.global_name(func);
    let Ok(name) = str::from_utf8(mangle::base_name(symbol).unwrap_or(symbol)) else { return Ok(false) };
    let signature = Signature::demangle(symbol).ok();
    let is_signed = signature.as_ref().and_then(|signature| signature.params.types.first()).is_none_or(is_signed);
    let call = Call { name, is_signed, ..call };
    if collectives::lower(lowering, symbol, call)? {
        return Ok(true);
    }
    if let Some(builtin) = Builtin::from_name(symbol) {
        return work_items::lower(lowering, builtin, call);
    }
    if let Some(name) = name.strip_prefix("llvm.nvvm.") {
        return vendors::lower_nvptx(lowering, Call { name, ..call });
    } else if name == "__nvvm_reflect" {
        return vendors::reflect(lowering, call);
    } else if let Some(name) = name.strip_prefix("llvm.amdgcn.")
        && vendors::lower_amdgcn(lowering, Call { name, ..call })?
    {
        return Ok(true);
    } else if let Some(name) = name.strip_prefix("llvm.")
        && intrinsics::lower_by_name(lowering, Call { name, ..call })?
    {
        return Ok(true);
    }
    if let Some(intrinsic) = lowering.module.intrinsic(func).filter(|&intrinsic| intrinsic != Intrinsic::Other) {
        return intrinsics::lower(lowering, intrinsic, call);
    }
    // No host is here to specialise it, so it has its default.
    if let ("__spirv_SpecConstant", &[_, default]) = (name, arguments)
        && default.ty == result.ty
    {
        lowering.copy(result, default);
        return Ok(true);
    }
    if let Some(name) = maths::library_name(name, lowering.real(result).ok()) {
        return maths::lower(lowering, Call { name, ..call });
    }
    let call = match name.strip_prefix("__spirv_ocl_").map(|name| (name, name.split_at_checked(2))) {
        Some((_, Some((sign @ ("s_" | "u_"), name)))) => Call { name, is_signed: sign == "s_", ..call },
        Some((name, _)) => Call { name, ..call },
        // An unmangled name is C's, where only the maths means what it does in OpenCL.
        None if name.len() == symbol.len() && !name.starts_with("__spirv_") => return maths::lower(lowering, call),
        None => call,
    };
    for family in
        [maths::lower, integers::lower, vectors::lower, conversions::lower, conversions::lower_rounded, atomics::lower]
    {
        if family(lowering, call)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_signed(ty: &Type) -> bool {
    use Scalar::*;
    match ty {
        Type::Scalar(scalar) | Type::Vector(_, scalar) => {
            !matches!(scalar, Bool | UChar | UShort | UInt | ULong | ULongLong | BitInt { signed: false, .. })
        }
        Type::Pointer(inner) | Type::Qualified(inner, _) | Type::Atomic(inner) => is_signed(inner),
        _ => true,
    }
}
