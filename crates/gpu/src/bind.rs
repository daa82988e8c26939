//! Checking a plan against the kernels of a module.

use std::collections::hash_map::{Entry, HashMap};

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
        self.validate_for((module.data_layout().pointer_bits(Target::GLOBAL_SPACE) / 8).into())?;
        let target = Target::of(module)?;
        // Looking at a kernel means searching the module's annotations, so it is done once for all its launches.
        let mut kernels: HashMap<&str, Kernel> = HashMap::new();
        let mut bound = Vec::with_capacity(self.launches.len());
        for (index, launch) in self.launches.iter().enumerate() {
            let kernel = match kernels.entry(&launch.kernel) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Kernel::find(module, target, index, launch)?),
            };
            kernel.check_launch(module, target, index, launch)?;
            bound.push(kernel.func);
        }
        Ok(bound)
    }
}

/// What a kernel demands of each of its launches.
struct Kernel {
    func: Func,
    params: Vec<ParamKind>,
    required_local_size: Option<[u64; 3]>,
}

fn place_of(index: usize, launch: &Launch) -> Place {
    Place::Launch { index, kernel: Some(launch.kernel.clone()) }
}

impl Kernel {
    fn find(module: &Module, target: Target, index: usize, launch: &Launch) -> Result<Self, BindError> {
        let place = place_of(index, launch);
        let Some(func) = module.find_function(&launch.kernel) else {
            let kernels =
                module.functions().filter(|&func| target.is_kernel(module, func)).map(|func| module.global_text(func));
            return Err(BindError::UnknownKernel { place, nearest: nearest(&launch.kernel, kernels).map(Into::into) });
        };
        if !target.is_kernel(module, func) {
            return Err(BindError::NotAKernel { place });
        } else if !module.is_defined(func) {
            return Err(BindError::MissingBody { place });
        }
        let params = (0..module.signature(func).params.len()).map(|position| ParamKind::of(module, func, position));
        Ok(Self { func, params: params.collect(), required_local_size: target.required_local_size(module, func) })
    }

    fn check_launch(&self, module: &Module, target: Target, index: usize, launch: &Launch) -> Result<(), BindError> {
        let (expected, found) = (self.params.len(), launch.args.len());
        let fits = |size: &[u64; 3]| {
            let divides = (0..3).all(|axis| size[axis] != 0 && launch.range.global()[axis].is_multiple_of(size[axis]));
            divides && launch.range.local().is_none_or(|local| local == *size)
        };
        if expected != found {
            return Err(BindError::ArgumentCount { place: place_of(index, launch), expected, found });
        } else if let Some(required) = self.required_local_size.filter(|size| !fits(size)) {
            return Err(BindError::LocalSize { place: place_of(index, launch), required });
        }
        for (position, (arg, &kind)) in launch.args.iter().zip(&self.params).enumerate() {
            if !accepts(module, target, kind, module.signature(self.func).params[position], arg) {
                let place = Place::Arg { launch: index, kernel: launch.kernel.clone(), index: position };
                let (expected, found) = (describe_param(module, kind), describe_arg(arg));
                return Err(BindError::ArgumentType { place, expected, found });
            }
        }
        Ok(())
    }
}

fn accepts(module: &Module, target: Target, kind: ParamKind, param: Type, arg: &Arg) -> bool {
    match (kind, arg) {
        (ParamKind::Buffer, Arg::Buffer(_) | Arg::Null) => true,
        (ParamKind::Local, Arg::Local(bytes)) => *bytes > 0,
        (ParamKind::Buffer, Arg::Local(bytes)) => {
            *bytes > 0 && module.address_space(param) == Some(target.flat_space())
        }
        (ParamKind::Value(ty), Arg::Scalar { value, .. }) => {
            let is_kind = match *module.ty(ty) {
                TypeKind::Int(_) => !value.ty().is_float(),
                TypeKind::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => value.ty().is_float(),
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
        Arg::Buffer(address) => format!("the buffer `{}`", address.buffer.escape_debug()),
        Arg::Null => "a null pointer".to_owned(),
        Arg::Local(bytes) => format!("local memory of {bytes} bytes"),
        Arg::Scalar { value, .. } => format!("a value of type `{}`", value.ty()),
        Arg::Bytes { bytes, .. } => format!("a value of {} bytes", bytes.len()),
    }
}
