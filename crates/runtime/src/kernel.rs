//! A kernel that is known by its content, and can be brought together with those of other modules.

use std::fmt;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use sinter_gpu::plan::ScalarType;
use sinter_gpu::{ParamKind, Target, UnknownTarget};
use sinter_ir::{Func, Global, Linkage, Module, Type, Visibility};

/// A copy of a kernel and of all that it needs. Cloning one is cheap.
#[derive(Clone)]
pub struct Kernel(Arc<Contents>);

struct Contents {
    name: String,
    /// Only the kernel is visible in it, so nothing else can clash with another kernel's module.
    module: Module,
    digest: [u8; 32],
    parameters: Vec<Parameter>,
    hindrance: Option<String>,
}

/// What a kernel takes for one of its parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameter {
    /// An address in a buffer, or a null pointer.
    Buffer,
    /// An address in a buffer of the constant address space, or a null pointer.
    Constant,
    /// A size of local memory.
    Local,
    /// A number. An integer may be signed or not.
    Scalar(ScalarType),
    /// A value of this many bytes.
    Bytes(u64),
}

/// Why a module does not have the kernel that was asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KernelError {
    /// The module is not for a GPU.
    #[error(transparent)]
    Target(#[from] UnknownTarget),
    /// It defines no kernel of this name.
    #[error("the module defines no kernel `{0}`")]
    Missing(String),
}

impl Kernel {
    /// The kernel `name` of `module`, which must be valid. The cost follows the size of the kernel, not of the module.
    pub fn new(module: &Module, name: &str) -> Result<Self, KernelError> {
        let target = Target::of(module)?;
        let func = module.find_function(name).filter(|&func| target.is_kernel(module, func) && module.is_defined(func));
        let func = func.ok_or_else(|| KernelError::Missing(name.to_owned()))?;
        let positions = 0..module.signature(func).params.len();
        let parameters = positions.map(|position| Parameter::of(module, target, func, position)).collect();

        let mut own = module.extract([func.into()]);
        // The name of the file would set two copies of one kernel apart.
        own.source_filename = Default::default();
        let hindrance = own.globals().find_map(|global| hindrance(&own, global));
        for global in own.globals().filter(|&global| own.is_defined(global)).collect::<Vec<_>>() {
            let is_kernel = own.global_name(global) == name.as_bytes();
            let symbol = &mut own[global].symbol;
            symbol.comdat = None;
            if is_kernel {
                symbol.linkage = Linkage::External;
            } else if !symbol.linkage.is_local() {
                (symbol.linkage, symbol.visibility, symbol.dso_local) = (Linkage::Internal, Visibility::Default, true);
                symbol.dll_storage = None;
            }
        }
        let digest = Sha256::new().chain_update(name).chain_update([0]).chain_update(own.to_string()).finalize().into();
        Ok(Self(Arc::new(Contents { name: name.to_owned(), module: own, digest, parameters, hindrance })))
    }

    /// Its name, which other kernels may have too.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A module that holds it and all that it needs, and nothing else.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// What it takes.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// Why its launches always run as they are given, if they do. The text follows the kernel's name.
    pub fn hindrance(&self) -> Option<&str> {
        self.0.hindrance.as_deref()
    }

    /// A hash of its content, which is the same in every process.
    pub fn digest(&self) -> &[u8; 32] {
        &self.0.digest
    }
}

/// A fused kernel is in a module of its own, so it cannot share what the host's compiled module holds or was told.
fn hindrance(module: &Module, global: Global) -> Option<String> {
    let name = module.global_text(global);
    match module[global].as_variable() {
        None if name.contains("__spirv_SpecConstant") => Some("has a specialisation constant that is open".to_owned()),
        None => None,
        Some(_) if module[global].address_space() == Target::LOCAL_SPACE || name.starts_with("__spirv_BuiltIn") => None,
        Some(variable) if variable.constant && !variable.externally_initialized => None,
        Some(_) => Some(format!("uses the variable `{name}`, which outlives a launch")),
    }
}

impl Parameter {
    fn of(module: &Module, target: Target, func: Func, position: usize) -> Self {
        let space = module.address_space(module.signature(func).params[position]);
        match ParamKind::of(module, func, position) {
            ParamKind::Local => Self::Local,
            ParamKind::Value(Type::I8) => Self::Scalar(ScalarType::I8),
            ParamKind::Value(Type::I16) => Self::Scalar(ScalarType::I16),
            ParamKind::Value(Type::I32) => Self::Scalar(ScalarType::I32),
            ParamKind::Value(Type::I64) => Self::Scalar(ScalarType::I64),
            ParamKind::Value(Type::F16) => Self::Scalar(ScalarType::F16),
            ParamKind::Value(Type::F32) => Self::Scalar(ScalarType::F32),
            ParamKind::Value(Type::F64) => Self::Scalar(ScalarType::F64),
            ParamKind::Value(ty) | ParamKind::Indirect(ty) => Self::Bytes(module.alloc_size(ty).unwrap_or(0)),
            _ if space == Some(target.constant_space()) && target == Target::Spir => Self::Constant,
            _ => Self::Buffer,
        }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
