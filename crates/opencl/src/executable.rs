//! A plan whose kernels are built and have their arguments.

use std::collections::BTreeMap;

use opencl_sys::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_QUEUED};
use sinter_gpu::plan::{Address, Arg, Launch, PointerField};
use sinter_gpu::{NdRange, Plan, Target};
use sinter_ir::Module;

use crate::accelerator::Accelerator;
use crate::buffers::{Allocation, Buffers, Memory};
use crate::error::Error;
use crate::ffi::{Argument, CallError, Code, Kernel, Mem, Owned, Program, SharedMemory, Subject};

impl Accelerator {
    /// Runs a plan on fresh buffers, and returns the bytes of those that are not temporaries.
    pub fn run(&self, module: &Module, plan: &Plan) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        let buffers = Buffers::new(self, plan)?;
        Executable::new(&buffers, module, plan)?.run()?;
        buffers.results()
    }
}

/// Why OpenCL cannot make a launch.
#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("OpenCL has no `dynamic_local` memory; pass it as a `local` argument")]
    DynamicLocal,
    #[error("a pointer inside a value needs shared virtual memory, which the device lacks")]
    PointerInValue,
    #[error("the device has no shared virtual memory, and no sub-buffer can start at the offset {0}")]
    Offset(u64),
    #[error("there is no buffer `{0}`")]
    NoBuffer(String),
    #[error("OpenCL cannot pass an argument of this kind")]
    Kind,
    #[error("argument {0}: {1}")]
    InArgument(usize, Box<Self>),
    #[error(transparent)]
    Call(#[from] CallError),
}

impl Problem {
    fn in_launch(self, launch: usize, kernel: &str) -> Error {
        Error::Launch { launch, kernel: kernel.to_owned(), problem: self.to_string() }
    }
}

struct Ready {
    name: String,
    kernel: Owned<Kernel>,
    range: NdRange,
    /// Those that stand for its arguments with offsets.
    sub_buffers: Vec<Owned<Mem>>,
}

pub(crate) struct Executable<'a> {
    buffers: &'a Buffers<'a>,
    launches: Vec<Ready>,
}

impl<'a> Executable<'a> {
    pub(crate) fn new(buffers: &'a Buffers<'a>, module: &Module, plan: &Plan) -> Result<Self, Error> {
        let Accelerator { driver, properties, context, .. } = buffers.accelerator;
        let kernels = plan.bind(module)?;
        let mut executable = Self { buffers, launches: Vec::new() };
        if kernels.is_empty() {
            return Ok(executable);
        }
        // The driver need not compile, or even understand, what the plan does not launch.
        let spirv = properties.spirv_of(&module.extract(kernels.iter().map(|&kernel| kernel.into())))?;
        let program = properties.build(*driver, **context, Code::Spirv(&spirv), "")?;
        for (index, (launch, &kernel)) in plan.launches.iter().zip(&kernels).enumerate() {
            let range = with_local_size(launch.range, Target::Spir.required_local_size(module, kernel));
            let ready = executable.prepare(*program, launch, range);
            executable.launches.push(ready.map_err(|problem| problem.in_launch(index, &launch.kernel))?);
        }
        Ok(executable)
    }

    fn prepare(&self, program: Program, launch: &Launch, range: NdRange) -> Result<Ready, Problem> {
        if launch.dynamic_local != 0 {
            return Err(Problem::DynamicLocal);
        }
        let driver = self.buffers.accelerator.driver;
        let kernel = driver.create_kernel(program, &launch.kernel)?;
        let mut ready = Ready { name: launch.kernel.clone(), kernel, range, sub_buffers: Vec::new() };
        let mut reached = Vec::new();
        for (index, arg) in launch.args.iter().enumerate() {
            let passed = match arg {
                Arg::Buffer(address) => self.pass_address(&mut ready, index, address),
                Arg::Bytes { bytes, pointers, .. } => self
                    .with_addresses(bytes, pointers, &mut reached)
                    .and_then(|bytes| self.pass(&ready, index, Argument::Bytes(&bytes))),
                Arg::Scalar { value, .. } => self.pass(&ready, index, Argument::Bytes(value.bytes())),
                Arg::Local(size) => self.pass(&ready, index, Argument::Local(*size as usize)),
                Arg::Null => self.pass(&ready, index, Argument::Null),
                _ => Err(Problem::Kind),
            };
            passed.map_err(|problem| Problem::InArgument(index, problem.into()))?;
        }
        if !reached.is_empty() {
            SharedMemory::declare(driver, *ready.kernel, &reached)?;
        }
        Ok(ready)
    }

    fn allocation(&self, address: &Address) -> Result<&'a Allocation<'a>, Problem> {
        self.buffers.at(address).ok_or_else(|| Problem::NoBuffer(address.buffer.clone()))
    }

    fn pass(&self, ready: &Ready, index: usize, argument: Argument<'_>) -> Result<(), Problem> {
        Ok(self.buffers.accelerator.driver.set_argument(*ready.kernel, index, argument)?)
    }

    fn pass_address(&self, ready: &mut Ready, index: usize, address: &Address) -> Result<(), Problem> {
        let (allocation, offset) = (self.allocation(address)?, address.offset as usize);
        match &allocation.memory {
            Memory::Shared(memory) => Ok(memory.pass(*ready.kernel, index, offset)?),
            Memory::Object(buffer) if offset == 0 => self.pass(ready, index, Argument::Buffer(**buffer)),
            Memory::Object(buffer) => {
                let size = allocation.initial.len().saturating_sub(offset).max(1);
                let part = self.buffers.accelerator.driver.create_sub_buffer(**buffer, offset, size);
                let part = part.map_err(|_| Problem::Offset(address.offset))?;
                self.pass(ready, index, Argument::Buffer(*part))?;
                ready.sub_buffers.push(part);
                Ok(())
            }
        }
    }

    /// A value with the addresses of its pointers filled in. The memory that they lead to is added to `reached`.
    fn with_addresses(
        &self,
        bytes: &[u8],
        pointers: &[PointerField],
        reached: &mut Vec<&'a SharedMemory<'a>>,
    ) -> Result<Vec<u8>, Problem> {
        let (mut bytes, width) = (bytes.to_vec(), self.buffers.accelerator.properties.address_bits as usize / 8);
        for pointer in pointers {
            let Memory::Shared(memory) = &self.allocation(&pointer.address)?.memory else {
                return Err(Problem::PointerInValue);
            };
            let address = memory.address() as u64 + pointer.address.offset;
            bytes[pointer.at as usize..][..width].copy_from_slice(&address.to_le_bytes()[..width]);
            reached.push(memory);
        }
        Ok(bytes)
    }

    /// Runs the plan from the initial contents of its buffers, and returns the nanoseconds that each launch took.
    ///
    /// A launch is timed from the end of the one before, so the gap between the two counts, as it does for a program.
    pub(crate) fn run(&self) -> Result<Vec<f64>, Error> {
        let Accelerator { driver, queue, .. } = self.buffers.accelerator;
        self.buffers.reset()?;
        driver.finish(**queue)?;
        let mut events = Vec::with_capacity(self.launches.len());
        for (index, ready) in self.launches.iter().enumerate() {
            let event = driver.launch(**queue, *ready.kernel, &ready.range, &[]);
            events.push(event.map_err(|call| Problem::from(call).in_launch(index, &ready.name))?);
        }
        driver.finish(**queue)?;

        let Some(first) = events.first() else { return Ok(Vec::new()) };
        let mut previous = driver.number(Subject::Profile(**first), CL_PROFILING_COMMAND_QUEUED)?;
        let mut times = Vec::with_capacity(events.len());
        for event in &events {
            let end = driver.number(Subject::Profile(**event), CL_PROFILING_COMMAND_END)?;
            times.push(end.saturating_sub(previous) as f64);
            previous = previous.max(end);
        }
        Ok(times)
    }
}

/// A plan may leave out the local size that a kernel requires, and OpenCL may not.
fn with_local_size(range: NdRange, required: Option<[u64; 3]>) -> NdRange {
    let dims = range.dims();
    let sized = |local: [u64; 3]| {
        NdRange::new(&range.global()[..dims], Some(&local[..dims]), Some(&range.offset()[..dims])).ok()
    };
    required.and_then(sized).unwrap_or(range)
}
