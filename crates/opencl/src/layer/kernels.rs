//! The program's kernels with their arguments, and the layer's own copies, on which it launches what it has held back.

use std::sync::{Arc, OnceLock};

use opencl_sys::{CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use parking_lot::Mutex;
use sinter_gpu::NdRange;
use smallvec::SmallVec;

use super::buffers::Buffer;
use super::builds::Entry;
use super::table::Table;
use crate::ffi::{Argument, CallError, DeviceId, Driver, Event, Kernel, Owned, Program, Queue, Subject};

/// What `clSetKernelArg` was given. Only the kernel's code tells what that means.
#[derive(Clone)]
pub(crate) enum Given {
    Unknown,
    /// An address in shared virtual memory.
    Shared,
    /// No value: local memory, or a null pointer.
    Size(usize),
    /// A value, and the buffer whose handle it is, if there is one.
    Bytes(SmallVec<[u8; 16]>, Option<Arc<Buffer>>),
}

impl Given {
    pub(super) fn buffer(&self) -> Option<&Arc<Buffer>> {
        if let Self::Bytes(_, buffer) = self { buffer.as_ref() } else { None }
    }

    /// The same call again.
    pub(super) fn argument(&self) -> Argument<'_> {
        match self {
            Self::Bytes(bytes, _) => Argument::Bytes(bytes),
            Self::Size(size) => Argument::Local(*size),
            Self::Unknown | Self::Shared => unreachable!("a launch with such an argument is not held back"),
        }
    }
}

/// Kernel objects for one kernel of a program. A thread takes one out while it sets arguments and launches.
pub(super) struct Copies {
    name: String,
    spare: Mutex<Vec<Owned<Kernel>>>,
    /// Some drivers make no more kernels of a program that only its kernels keep alive.
    program: Arc<Owned<Program>>,
}

impl Copies {
    pub(super) fn new(program: Arc<Owned<Program>>, name: &str) -> Self {
        Self { program, name: name.to_owned(), spare: Mutex::default() }
    }

    fn with<T>(&self, driver: Driver, work: impl FnOnce(Kernel) -> Result<T, CallError>) -> Result<T, CallError> {
        let spare = self.spare.lock().pop();
        let kernel = spare.map_or_else(|| driver.create_kernel(**self.program, &self.name), Ok)?;
        let result = work(*kernel);
        self.spare.lock().push(kernel);
        result
    }

    pub(super) fn launch<'a>(
        &self,
        driver: Driver,
        queue: Queue,
        range: &NdRange,
        arguments: impl Iterator<Item = Argument<'a>>,
        waits: &[Event],
    ) -> Result<Owned<Event>, CallError> {
        self.with(driver, |kernel| {
            arguments.enumerate().try_for_each(|(index, argument)| driver.set_argument(kernel, index, argument))?;
            driver.launch(queue, kernel, range, waits)
        })
    }

    pub(super) fn clear(&self) {
        let spare = std::mem::take(&mut *self.spare.lock());
        drop(spare);
    }
}

/// What the driver demands of each launch of a kernel.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    pub(super) largest_group: u64,
    pub(super) required_local: Option<[u64; 3]>,
    /// The local memory that it has apart from its arguments.
    pub(super) local_bytes: u64,
}

/// What all kernel objects of one name and one build share.
pub(super) struct Definition {
    pub(super) entry: Arc<Entry>,
    pub(super) copies: Copies,
    demands: OnceLock<Demands>,
}

impl Definition {
    pub(super) fn new(program: Arc<Owned<Program>>, entry: Entry) -> Self {
        Self { copies: Copies::new(program, &entry.name), entry: entry.into(), demands: OnceLock::new() }
    }

    /// This also makes sure that there is a copy, so that none has to be made when it is too late to fail.
    pub(super) fn demands(&self, driver: Driver, device: DeviceId) -> Result<Demands, CallError> {
        self.copies.with(driver, |kernel| {
            if let Some(&known) = self.demands.get() {
                return Ok(known);
            }
            let subject = Subject::WorkGroup(kernel, device);
            let required: Vec<usize> = driver.list(subject, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
            let required = <[usize; 3]>::try_from(required).ok().filter(|sizes| *sizes != [0; 3]);
            let demands = Demands {
                largest_group: driver.number(subject, CL_KERNEL_WORK_GROUP_SIZE)?,
                required_local: required.map(|sizes| sizes.map(|size| size as u64)),
                local_bytes: driver.number(subject, CL_KERNEL_LOCAL_MEM_SIZE)?,
            };
            Ok(*self.demands.get_or_init(|| demands))
        })
    }
}

#[derive(Clone)]
pub(super) struct KernelRecord {
    pub(super) name: Arc<str>,
    /// The error completes "a kernel is not fused, because".
    pub(super) definition: Result<Arc<Definition>, Arc<str>>,
    pub(super) arguments: Vec<Given>,
    /// Whether it has been told something that the layer's copies have not.
    pub(super) has_execution_info: bool,
}

#[derive(Default)]
pub(crate) struct Kernels(Table<Kernel, KernelRecord>);

impl Kernels {
    pub(super) fn add(
        &self,
        kernel: Kernel,
        name: String,
        definition: Result<Arc<Definition>, Arc<str>>,
        arguments: usize,
    ) {
        let arguments = vec![Given::Unknown; arguments];
        self.0.insert(kernel, KernelRecord { name: name.into(), definition, arguments, has_execution_info: false });
    }

    pub(crate) fn add_copy(&self, copy: Kernel, original: Kernel) {
        if let Some(record) = self.get(original) {
            self.0.insert(copy, record);
        }
    }

    pub(super) fn get(&self, kernel: Kernel) -> Option<KernelRecord> {
        self.0.get(kernel)
    }

    pub(crate) fn retain(&self, kernel: Kernel) {
        self.0.retain(kernel);
    }

    pub(crate) fn release(&self, kernel: Kernel) {
        self.0.release(kernel);
    }

    pub(crate) fn set_argument(&self, kernel: Kernel, index: usize, given: Given) {
        self.0.with(kernel, |record| record.arguments.get_mut(index).map(|slot| *slot = given));
    }

    pub(crate) fn set_execution_info(&self, kernel: Kernel) {
        self.0.with(kernel, |record| record.has_execution_info = true);
    }
}
