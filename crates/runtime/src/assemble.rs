//! Making one module and a launch plan of the launches of a batch.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use sinter_gpu::Plan;
use sinter_gpu::plan::{self, Init, ScalarType};
use sinter_ir::{LinkError, LinkOptions, Module};

use crate::arg::{Address, Arg};
use crate::batch::{Batch, Part};
use crate::kernel::Kernel;

/// Why the kernels of a batch cannot be in one module.
#[derive(Debug, thiserror::Error)]
#[error("`{kernel}` cannot be in one module with the kernels before it: {cause}")]
pub struct AssembleError {
    kernel: String,
    cause: LinkError,
}

impl Batch {
    /// Its kernels in one module, and its launches as a plan, which is what `sinter fuse` takes.
    ///
    /// A kernel whose name is taken gets a number. The buffers are `b0`, `b1` and so on, in the order of first use.
    pub fn to_plan(&self) -> Result<(Module, Plan), AssembleError> {
        assemble(self.whole())
    }
}

pub(crate) fn assemble(part: Part<'_>) -> Result<(Module, Plan), AssembleError> {
    let (mut module, mut names) = (None, FxHashMap::<&[u8; 32], String>::default());
    let (mut buffers, mut launches) = (Buffers::default(), Vec::new());
    for launch in part.launches {
        let kernel = &launch.kernel;
        if !names.contains_key(kernel.digest()) {
            names.insert(kernel.digest(), add_kernel(&mut module, kernel)?);
        }
        let args = launch.args.iter().enumerate().map(|(position, arg)| buffers.arg(arg, pointee(kernel, position)));
        let planned = plan::Launch::new(&names[kernel.digest()], launch.range, args);
        launches.push(planned.with_dynamic_local(launch.dynamic_local));
    }
    let buffers = buffers.0.iter().enumerate().map(|(position, (&id, seen))| {
        let ty = seen.ty.filter(|ty| seen.size.is_multiple_of(ty.size() as u64)).unwrap_or(ScalarType::U8);
        let buffer = plan::Buffer::new(ty, seen.size / ty.size() as u64).with_init(Init::Unknown);
        (buffer_name(position), buffer.with_temp(part.is_temporary(id)))
    });
    Ok((module.unwrap_or_default(), Plan::new(buffers, launches)))
}

/// Returns the name that the kernel has in `module`.
fn add_kernel(module: &mut Option<Module>, kernel: &Kernel) -> Result<String, AssembleError> {
    let (mut own, mut name) = (kernel.module().clone(), kernel.name().to_owned());
    let Some(module) = module else {
        *module = Some(own);
        return Ok(name);
    };
    if module.find_global(&name).is_some() {
        let is_free = |name: &String| module.find_global(name).is_none() && own.find_global(name).is_none();
        let func = own.find_global(&name).expect("a kernel is in its own module");
        name = (2..).map(|number| format!("{name}_{number}")).find(is_free).expect("the numbers do not end");
        own.rename_global(func, Some(own.name(&name)));
    }
    module.link(&own, &LinkOptions::default()).map_err(|cause| AssembleError { kernel: name.clone(), cause })?;
    Ok(name)
}

fn buffer_name(position: usize) -> String {
    format!("b{position}")
}

/// The type of the numbers that an OpenCL kernel says a parameter points to. Reports count in it.
fn pointee(kernel: &Kernel, position: usize) -> Option<ScalarType> {
    let module = kernel.module();
    let attachments = module[module.find_global(kernel.name())?].attachments;
    let types = module.node(module.find_attached(attachments, "kernel_arg_base_type")?);
    let name = module.text(types.operand(position)?.as_string()?);
    let word = name.strip_suffix('*')?.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    Some(match word {
        "short" | "ushort" => ScalarType::U16,
        "int" | "uint" => ScalarType::U32,
        "long" | "ulong" => ScalarType::U64,
        "half" => ScalarType::F16,
        "float" => ScalarType::F32,
        "double" => ScalarType::F64,
        _ => return None,
    })
}

/// The buffers by their ids, in the order of first use.
#[derive(Default)]
struct Buffers(IndexMap<u64, Seen>);

#[derive(Default)]
struct Seen {
    size: u64,
    ty: Option<ScalarType>,
}

impl Buffers {
    fn address(&mut self, address: Address, ty: Option<ScalarType>) -> plan::Address {
        let entry = self.0.entry(address.buffer.id);
        let name = buffer_name(entry.index());
        let seen = entry.or_default();
        (seen.size, seen.ty) = (seen.size.max(address.buffer.size), seen.ty.or(ty));
        plan::Address::new(name, address.offset)
    }

    fn arg(&mut self, arg: &Arg, pointee: Option<ScalarType>) -> plan::Arg {
        match arg {
            Arg::Buffer(address) => plan::Arg::Buffer(self.address(*address, pointee)),
            Arg::Null => plan::Arg::Null,
            Arg::Local(size) => plan::Arg::Local(*size),
            Arg::Scalar(scalar) => plan::Arg::scalar(*scalar),
            Arg::Bytes { bytes, pointers } => plan::Arg::bytes(
                bytes.clone(),
                pointers
                    .iter()
                    .map(|field| plan::PointerField { at: field.at, address: self.address(field.address, None) }),
            ),
        }
    }
}
