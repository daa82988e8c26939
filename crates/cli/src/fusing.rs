//! The options of `fuse` that `graph` and the commands on real devices share.

use std::path::{Path, PathBuf};

use sinter_gpu::{Device, Target};
use sinter_ir::Module;
use sinter_opencl::Accelerator;
use sinter_passes::fusion::FuseOptions;

use crate::failure::Failure;
use crate::input;

#[derive(clap::Args)]
pub(crate) struct Fusing {
    /// The limits and costs to fuse for. The default is the GPU that the module's target suggests, or the
    /// OpenCL device that is measured
    #[arg(long, value_name = "gpu|cpu|FILE.json")]
    device: Option<PathBuf>,

    /// Fuse all that is proved and fits the device, whether or not it is expected to pay
    #[arg(long)]
    aggressive: bool,

    /// Keep the kernels that no launch needs any more
    #[arg(long)]
    keep_inputs: bool,

    /// Fuse even where a launch may depend on another work-group; if one does, the result is wrong
    #[arg(long)]
    trust: bool,

    /// The most local memory that fusing may make a work-group need
    #[arg(long, value_name = "BYTES", default_value_t = FuseOptions::default().local_memory)]
    local_memory: u64,

    /// The most private memory that one temporary may take of each work-item
    #[arg(long, value_name = "BYTES", default_value_t = FuseOptions::default().private_memory)]
    private_memory: u64,

    /// The most instructions that the launches of one kernel may have together
    #[arg(long, value_name = "N", default_value_t = FuseOptions::default().code_budget)]
    code_budget: u64,

    /// The most constraints that the solver may look at for one question
    #[arg(long, value_name = "N", default_value_t = FuseOptions::default().solver_budget)]
    solver_budget: usize,
}

impl Fusing {
    pub(crate) fn options(&self, module: &Module) -> Result<FuseOptions, Failure> {
        let mut options = FuseOptions::default();
        // A module for no GPU gets its error from `fuse`.
        let target = Target::of(module).unwrap_or(Target::Spir);
        options.device = self.device.as_deref().map(|path| load_device(path, target)).transpose()?;
        (options.aggressive, options.trusted, options.keep_inputs) = (self.aggressive, self.trust, self.keep_inputs);
        (options.local_memory, options.private_memory) = (self.local_memory, self.private_memory);
        (options.code_budget, options.solver_budget) = (self.code_budget, self.solver_budget);
        Ok(options)
    }

    /// The options for a real device, whose limits hold whatever `--device` says.
    pub(crate) fn options_on(&self, module: &Module, accelerator: &Accelerator) -> Result<FuseOptions, Failure> {
        let (mut options, real) = (self.options(module)?, accelerator.device());
        let device = options.device.get_or_insert_with(|| real.clone());
        device.group_size = device.group_size.min(real.group_size);
        device.local_memory = device.local_memory.min(real.local_memory);
        device.parameter_bytes = device.parameter_bytes.min(real.parameter_bytes);
        device.constant_arguments = device.constant_arguments.min(real.constant_arguments);
        Ok(options)
    }
}

fn load_device(path: &Path, target: Target) -> Result<Device, Failure> {
    match path.to_str() {
        Some("gpu") => Ok(Device::gpu(target)),
        Some("cpu") => Ok(Device::cpu()),
        _ => Device::from_json(&input::read(path)?, target)
            .map_err(|error| Failure::error(format!("{}: {error}", input::name(path)))),
    }
}
