//! Names of OpenCL and SPIR-V builtins.
