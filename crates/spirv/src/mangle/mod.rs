//! The part of Itanium name mangling that OpenCL and SPIR-V builtins use.
//!
//! A name is `_Z`, a length, the base name and the parameter types; it has no return type. Templates, references and
//! functions in namespaces are left out: they are [not understood](DemangleError::NotUnderstood).
//!
//! ```
//! use sinter_spirv::mangle::{Qualifiers, Scalar, Signature, Type};
//!
//! let float2 = Type::Vector(2, Scalar::Float);
//! let fract = Signature::new("fract", [float2.clone(), Type::pointer(float2, Qualifiers::in_space(1))]);
//! assert_eq!(fract.mangle(), "_Z5fractDv2_fPU3AS1S_");
//! assert_eq!(fract.to_string(), "fract(float vector[2], float vector[2] AS1*)");
//! assert_eq!(Signature::demangle(b"_Z5fractDv2_fPU3AS1S_"), Ok(fract));
//! ```

mod read;
mod signature;
mod write;

pub use self::read::{DemangleError, base_name};
pub use self::signature::{Numbering, Params, Qualifiers, Scalar, Signature, Type};
