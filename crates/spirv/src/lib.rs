//! Names of OpenCL and SPIR-V builtins.

pub mod mangle;
