//! The GPU targets, and the facts in which they differ.

use sinter_ir::{CallingConv, Module, Type};

/// A family of GPUs that share their address spaces, kernel marking and work-item builtins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// `spir`, `spir64`, `spirv32` and `spirv64`: OpenCL and SYCL.
    Spir,
    /// `nvptx` and `nvptx64`.
    Nvptx,
    /// `amdgcn`.
    Amdgcn,
}

/// A module whose triple names no GPU that sinter knows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}; it must be for spir, spirv, nvptx or amdgcn", if .triple.is_empty() {
    "the module has no target triple".to_owned()
} else {
    format!("the module is for `{}`", .triple)
})]
pub struct UnknownTarget {
    triple: String,
}

impl Target {
    /// The address space of buffers.
    pub const GLOBAL_SPACE: u32 = 1;
    /// The address space that a work-group shares.
    pub const LOCAL_SPACE: u32 = 3;

    /// An empty module for the 64-bit form of this target: `spir64`, `nvptx64-nvidia-cuda` or `amdgcn-amd-amdhsa`.
    pub fn new_module(self) -> Module {
        const VECTORS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
        const AMDGCN_POINTERS: &str = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32";
        let (triple, layout) = match self {
            Self::Spir => ("spir64-unknown-unknown", format!("e-i64:64-{VECTORS}")),
            Self::Nvptx => ("nvptx64-nvidia-cuda", "e-i64:64-i128:128-v16:16-v32:32-n16:32:64".to_owned()),
            Self::Amdgcn => {
                ("amdgcn-amd-amdhsa", format!("e-{AMDGCN_POINTERS}-i64:64-{VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7"))
            }
        };
        let mut module = Module::default();
        module.triple = triple.to_owned();
        module.set_data_layout(layout.parse().expect("these layouts are valid"));
        if self == Self::Amdgcn {
            let [behavior, version] = [1, 500].map(|number| module.md_int(Type::I32, number));
            let flag = module.tuple([behavior, module.md_string("amdhsa_code_object_version"), version]);
            module.named_metadata_mut("llvm.module.flags").push(flag);
        }
        module
    }

    /// The target that a module's triple names.
    pub fn of(module: &Module) -> Result<Self, UnknownTarget> {
        Self::from_triple(&module.triple).ok_or_else(|| UnknownTarget { triple: module.triple.clone() })
    }

    /// The target that `triple` names, if it is a GPU.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let architectures = [("spir", Self::Spir), ("nvptx", Self::Nvptx), ("amdgcn", Self::Amdgcn)];
        architectures.into_iter().find(|(prefix, _)| triple.starts_with(prefix)).map(|(_, target)| target)
    }

    /// The address space of a work-item's own memory.
    pub fn private_space(self) -> u32 {
        if self == Self::Amdgcn { 5 } else { 0 }
    }

    /// The address space whose pointers reach all the others.
    pub fn flat_space(self) -> u32 {
        if self == Self::Spir { 4 } else { 0 }
    }

    /// The address space of memory that does not change during a launch.
    pub fn constant_space(self) -> u32 {
        if self == Self::Spir { 2 } else { 4 }
    }

    /// The type in which the hardware's ids and sizes come.
    #[doc(hidden)]
    pub fn index_type(self, module: &Module) -> Type {
        let is_narrow = matches!(module.triple.split('-').next(), Some("spir" | "spirv32"));
        if self == Self::Spir && !is_narrow { Type::I64 } else { Type::I32 }
    }

    /// The convention of functions that are not kernels.
    pub fn function_conv(self) -> CallingConv {
        if self == Self::Spir { CallingConv::SPIR_FUNC } else { CallingConv::C }
    }

    /// The convention that makes a function a kernel. On NVPTX an annotation does so too.
    pub fn kernel_conv(self) -> CallingConv {
        match self {
            Self::Spir => CallingConv::SPIR_KERNEL,
            Self::Nvptx => CallingConv::PTX_KERNEL,
            Self::Amdgcn => CallingConv::AMDGPU_KERNEL,
        }
    }

    /// The named metadata that lists kernels and their properties.
    pub(crate) fn annotation_list(self) -> Option<&'static str> {
        match self {
            Self::Spir => None,
            Self::Nvptx => Some("nvvm.annotations"),
            Self::Amdgcn => Some("amdgcn.annotations"),
        }
    }
}
