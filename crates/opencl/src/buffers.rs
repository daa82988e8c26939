//! The buffers of a plan on a device.
//!
//! An OpenCL buffer has no address, so a plan with offsets or with pointers inside values gets shared virtual memory.

use std::collections::BTreeMap;

use sinter_gpu::Plan;
use sinter_gpu::plan::{Address, Arg};

use crate::accelerator::Accelerator;
use crate::error::Error;
use crate::ffi::{Mem, Owned, SharedMemory};

pub(crate) enum Memory<'a> {
    Object(Owned<Mem>),
    Shared(SharedMemory<'a>),
}

pub(crate) struct Allocation<'a> {
    pub(crate) memory: Memory<'a>,
    pub(crate) initial: Vec<u8>,
    is_temporary: bool,
}

/// A fused plan can run on those of the plan that it was made from.
pub(crate) struct Buffers<'a> {
    pub(crate) accelerator: &'a Accelerator,
    allocations: BTreeMap<String, Allocation<'a>>,
}

fn needs_an_address(arg: &Arg) -> bool {
    match arg {
        Arg::Buffer(address) => address.offset != 0,
        _ => arg.addresses().next().is_some(),
    }
}

impl<'a> Buffers<'a> {
    pub(crate) fn new(accelerator: &'a Accelerator, plan: &Plan) -> Result<Self, Error> {
        let Accelerator { driver, properties, queue, context } = accelerator;
        let is_shared =
            properties.has_shared_memory && plan.launches.iter().flat_map(|launch| &launch.args).any(needs_an_address);
        let mut allocations = BTreeMap::new();
        for (name, buffer) in plan.buffers.iter() {
            let no_room = || Error::NoRoom { name: name.to_owned(), bytes: buffer.byte_size() };
            if buffer.byte_size() > properties.largest_buffer {
                return Err(no_room());
            }
            let initial = buffer.initial_contents().map_err(|_| no_room())?;
            // OpenCL has no empty buffers, and takes no address past the end of one.
            let size = initial.len() + 1;
            let memory = if is_shared {
                SharedMemory::new(*driver, context, queue, size).map(Memory::Shared)
            } else {
                driver.create_buffer(**context, size).ok().map(Memory::Object)
            };
            let memory = memory.ok_or_else(no_room)?;
            allocations.insert(name.to_owned(), Allocation { memory, initial, is_temporary: buffer.temp });
        }
        Ok(Self { accelerator, allocations })
    }

    pub(crate) fn at(&self, address: &Address) -> Option<&Allocation<'a>> {
        self.allocations.get(&address.buffer)
    }

    /// Gives each buffer its initial contents.
    pub(crate) fn reset(&self) -> Result<(), Error> {
        let Accelerator { driver, queue, .. } = self.accelerator;
        for allocation in self.allocations.values().filter(|allocation| !allocation.initial.is_empty()) {
            match &allocation.memory {
                Memory::Object(buffer) => driver.write(**queue, **buffer, &allocation.initial)?,
                Memory::Shared(memory) => memory.write(&allocation.initial)?,
            }
        }
        Ok(())
    }

    /// What those hold that are not temporaries.
    pub(crate) fn results(&self) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        let Accelerator { driver, queue, .. } = self.accelerator;
        let mut results = BTreeMap::new();
        for (name, allocation) in self.allocations.iter().filter(|(_, allocation)| !allocation.is_temporary) {
            let mut bytes = vec![0; allocation.initial.len()];
            match &allocation.memory {
                _ if bytes.is_empty() => {}
                Memory::Object(buffer) => driver.read(**queue, **buffer, &mut bytes)?,
                Memory::Shared(memory) => memory.read(&mut bytes)?,
            }
            results.insert(name.clone(), bytes);
        }
        Ok(results)
    }
}
