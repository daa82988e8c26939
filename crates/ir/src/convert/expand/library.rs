//! The intrinsics that are defined as functions of the maths library, which older versions call directly.

use super::Expander;
use crate::conv::CallingConv;
use crate::handle::Type;
use crate::op::CastOp;
use crate::value::Value;

const FUNCTIONS: [&str; 9] = ["acos", "asin", "atan", "atan2", "cosh", "exp10", "sinh", "tan", "tanh"];

impl Expander<'_, '_> {
    pub(super) fn library_call(&mut self, stem: &str, arguments: &[Value]) -> Option<Value> {
        let ty = self.type_of(arguments[0]);
        let fits = FUNCTIONS.contains(&stem) && arguments.iter().all(|&argument| self.type_of(argument) == ty);
        fits.then(|| self.lanewise(arguments, |code, lane| code.scalar_library_call(stem, lane)))?
    }

    fn scalar_library_call(&mut self, stem: &str, arguments: &[Value]) -> Option<Value> {
        let (module, ty) = (self.module, self.type_of(arguments[0]));
        if module.store_size(ty) == Some(2) {
            let wide: Vec<Value> =
                arguments.iter().map(|&argument| self.cast(CastOp::FpExt, argument, Type::F32)).collect();
            let result = self.scalar_library_call(stem, &wide)?;
            return Some(self.cast(CastOp::FpTrunc, result, ty));
        }
        let (c_suffix, mangled, bits) = match ty {
            Type::F32 => ("f", "f", 32),
            Type::F64 => ("", "d", 64),
            _ => return None,
        };
        let (name, conv) = match &module.triple {
            triple if triple.starts_with("nvptx") => (format!("__nv_{stem}{c_suffix}"), CallingConv::C),
            triple if triple.starts_with("amdgcn") => (format!("__ocml_{stem}_f{bits}"), CallingConv::C),
            triple if triple.starts_with("spir") => {
                (format!("_Z{}{stem}{}", stem.len(), mangled.repeat(arguments.len())), CallingConv::SPIR_FUNC)
            }
            _ => (format!("{stem}{c_suffix}"), CallingConv::C),
        };
        Some(self.pure_call(&name, conv, ty, arguments))
    }
}
