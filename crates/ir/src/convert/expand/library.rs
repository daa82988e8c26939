//! The intrinsics that are defined as functions of the maths library, which older versions call directly.

use super::Expander;
use crate::conv::CallingConv;
use crate::handle::Type;
use crate::value::Value;

const FUNCTIONS: [&str; 9] = ["acos", "asin", "atan", "atan2", "cosh", "exp10", "sinh", "tan", "tanh"];

impl Expander<'_, '_> {
    pub(super) fn library_call(&mut self, stem: &str, arguments: &[Value]) -> Option<Value> {
        let ty = self.type_of(arguments[0]);
        let fits = FUNCTIONS.contains(&stem) && arguments.iter().all(|&argument| self.type_of(argument) == ty);
        let fast_math = self.fast_math;
        fits.then(|| self.floatwise(arguments, |build, lane| Expander { build, fast_math }.scalar_call(stem, lane)))?
    }

    fn scalar_call(&mut self, stem: &str, arguments: &[Value]) -> Value {
        let ty = self.type_of(arguments[0]);
        let (c_suffix, mangled, bits) = if ty == Type::F32 { ("f", "f", 32) } else { ("", "d", 64) };
        let (name, conv) = match &self.module.triple {
            triple if triple.starts_with("nvptx") => (format!("__nv_{stem}{c_suffix}"), CallingConv::C),
            triple if triple.starts_with("amdgcn") => (format!("__ocml_{stem}_f{bits}"), CallingConv::C),
            triple if triple.starts_with("spir") => {
                (format!("_Z{}{stem}{}", stem.len(), mangled.repeat(arguments.len())), CallingConv::SPIR_FUNC)
            }
            _ => (format!("{stem}{c_suffix}"), CallingConv::C),
        };
        self.pure_call(&name, conv, ty, arguments)
    }
}
