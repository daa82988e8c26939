//! Checking a plan against the kernels of a module.

use sinter_ir::{FloatKind, Func, Module, Type, TypeKind, nearest};

use crate::kernel::ParamKind;
use crate::plan::{Arg, Launch, Place, Plan, PlanError};
use crate::target::{Target, UnknownTarget};

/// Why a plan cannot run on a module.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum BindError {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Target(#[from] UnknownTarget),
    #[error("{place}: the module has no such kernel{}", .nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
    UnknownKernel { place: Place, nearest: Option<String> },
    #[error("{place}: this function is not a kernel")]
    NotAKernel { place: Place },
    #[error("{place}: this kernel is only declared; link in its definition first")]
    MissingBody { place: Place },
    #[error("{place}: the kernel takes {expected} arguments, but {found} are given")]
    ArgumentCount { place: Place, expected: usize, found: usize },
    #[error("{place}: the parameter takes {expected}, but {found} is given")]
    ArgumentType { place: Place, expected: String, found: String },
    #[error("{place}: the kernel requires the local size {required:?}, which this range does not have")]
    LocalSize { place: Place, required: [u64; 3] },
}

impl Plan {
    /// The kernel of each launch, once it is certain that each exists and takes the arguments that it is given.
    pub fn bind(&self, module: &Module) -> Result<Vec<Func>, BindError> {
        self.validate()?;
        let target = Target::of(module)?;
        self.launches.iter().enumerate().map(|(index, launch)| bind_launch(module, target, index, launch)).collect()
    }
}

fn bind_launch(module: &Module, target: Target, index: usize, launch: &Launch) -> Result<Func, BindError> {
    let place = Place::Launch { index, kernel: Some(launch.kernel.clone()) };
    let Some(func) = module.find_function(&launch.kernel) else {
        let kernels =
            module.functions().filter(|&func| target.is_kernel(module, func)).map(|func| module.global_text(func));
        return Err(BindError::UnknownKernel { place, nearest: nearest(&launch.kernel, kernels).map(Into::into) });
    };
    let (expected, found) = (module.signature(func).params.len(), launch.args.len());
    let fits = |size: &[u64; 3]| {
        let divides = (0..3).all(|axis| size[axis] != 0 && launch.range.global()[axis].is_multiple_of(size[axis]));
        divides && launch.range.local().is_none_or(|local| local == *size)
    };
    if !target.is_kernel(module, func) {
        return Err(BindError::NotAKernel { place });
    } else if !module.is_defined(func) {
        return Err(BindError::MissingBody { place });
    } else if expected != found {
        return Err(BindError::ArgumentCount { place, expected, found });
    } else if let Some(required) = target.required_local_size(module, func).filter(|size| !fits(size)) {
        return Err(BindError::LocalSize { place, required });
    }
    for (position, arg) in launch.args.iter().enumerate() {
        let kind = ParamKind::of(module, func, position);
        if !accepts(module, target, kind, module.signature(func).params[position], arg) {
            let place = Place::Arg { launch: index, kernel: launch.kernel.clone(), index: position };
            return Err(BindError::ArgumentType {
                place,
                expected: describe_param(module, kind),
                found: describe_arg(arg),
            });
        }
    }
    Ok(func)
}

fn accepts(module: &Module, target: Target, kind: ParamKind, param: Type, arg: &Arg) -> bool {
    match (kind, arg) {
        (ParamKind::Buffer, Arg::Buffer(_)) => true,
        (ParamKind::Local, Arg::Local(bytes)) => *bytes > 0,
        (ParamKind::Buffer, Arg::Local(bytes)) => {
            *bytes > 0 && module.address_space(param) == Some(target.flat_space())
        }
        (ParamKind::Value(ty), Arg::Scalar { value, .. }) => {
            let is_kind = match *module.ty(ty) {
                TypeKind::Int(_) => !value.ty().is_float(),
                TypeKind::Float(FloatKind::Float | FloatKind::Double) => value.ty().is_float(),
                _ => false,
            };
            is_kind && module.store_size(ty) == Some(value.bytes().len() as u64)
        }
        (ParamKind::Value(ty) | ParamKind::Indirect(ty), Arg::Bytes { bytes, .. }) => {
            [module.store_size(ty), module.alloc_size(ty)].contains(&Some(bytes.len() as u64))
        }
        _ => false,
    }
}

fn describe_param(module: &Module, kind: ParamKind) -> String {
    match kind {
        ParamKind::Buffer => "a buffer".to_owned(),
        ParamKind::Local => "local memory".to_owned(),
        ParamKind::Value(ty) | ParamKind::Indirect(ty) => {
            format!("`{}` ({} bytes)", module.speller().ty(ty), module.alloc_size(ty).unwrap_or(0))
        }
    }
}

fn describe_arg(arg: &Arg) -> String {
    match arg {
        Arg::Buffer(name) => format!("the buffer `{name}`"),
        Arg::Local(bytes) => format!("local memory of {bytes} bytes"),
        Arg::Scalar { value, .. } => format!("a value of type `{}`", value.ty()),
        Arg::Bytes { bytes, .. } => format!("a value of {} bytes", bytes.len()),
    }
}
