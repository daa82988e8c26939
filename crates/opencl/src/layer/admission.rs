//! Deciding whether a launch can wait.
//!
//! One that is put off cannot return an error any more, so it must be certain that the driver will take it. Wherever
//! there is doubt the launch passes through, and the driver decides.

use std::borrow::Cow;
use std::sync::Arc;

use opencl_sys::*;
use sinter_gpu::NdRange;
use sinter_runtime::{Arg, Parameter};

use super::Layer;
use super::batch::Launch;
use super::buffers::{Buffer, Users};
use super::holding::QueueRecord;
use super::kernels::{Definition, Demands, Given, KernelRecord};
use super::sites::DeviceRecord;
use crate::ffi::{CallError, Context, Event, Kernel, Owned, Queue, Subject};
use crate::settings::Mode;

/// A call of `clEnqueueNDRangeKernel`.
pub(crate) struct LaunchCall<'a> {
    pub(crate) queue: Queue,
    pub(crate) kernel: Kernel,
    /// `None` unless its groups are whole and the call is well formed.
    pub(crate) range: Option<NdRange>,
    pub(crate) waits: &'a [Event],
    pub(crate) wants_event: bool,
}

/// Passes a launch on to the driver, with these events in the place of those that it waits for.
pub(super) type Forward<'a> = &'a dyn Fn(&[Event]) -> Result<Option<Event>, cl_int>;

/// A launch that the driver is sure to take.
pub(super) struct Admitted {
    pub(super) launch: Arc<Launch>,
    pub(super) definition: Arc<Definition>,
    /// The commands of other queues that it must wait for.
    pub(super) gate: Vec<Owned<Event>>,
    /// The bytes of its buffers that no command has used before.
    pub(super) new_bytes: u64,
}

/// Why a launch passes through. It completes "a kernel is not fused, because".
struct Refusal(Cow<'static, str>);

impl From<&'static str> for Refusal {
    fn from(why: &'static str) -> Self {
        Self(why.into())
    }
}

impl From<CallError> for Refusal {
    fn from(error: CallError) -> Self {
        Self::of(error)
    }
}

impl Refusal {
    fn of(why: impl ToString) -> Self {
        Self(why.to_string().into())
    }
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}

impl Layer {
    /// Returns the launch's event, if one is wanted.
    pub(crate) fn launch(&'static self, call: &LaunchCall<'_>, forward: Forward<'_>) -> Result<Option<Event>, cl_int> {
        self.expect_exit();
        let kernel = self.kernels.get(call.kernel);
        let refusal = loop {
            let Some(kernel) = &kernel else { break "it was made by an extension".into() };
            let admitted = self
                .queue(call.queue)
                .map_err(Refusal::of)
                .and_then(|queue| Ok((self.admit(call, &queue, kernel)?, queue)));
            match admitted.map(|(admitted, queue)| self.add_to_batch(&queue, call, admitted, forward)) {
                Ok(Some(outcome)) => return outcome,
                // Another thread has closed the queue's record or made the layer give up meanwhile.
                Ok(None) => {}
                Err(refusal) => break refusal,
            }
        };
        let arguments = kernel.as_ref().map_or(&[][..], |kernel| &kernel.arguments);
        let buffers: Vec<Arc<Buffer>> = arguments.iter().filter_map(Given::buffer).cloned().collect();
        let event = forward(&self.make_way(call.queue, &buffers, call.waits)?)?;
        self.journal.passed_through(kernel.as_ref().map_or("a kernel", |kernel| &kernel.name), &refusal.0);
        Ok(event)
    }

    fn admit(
        &'static self,
        call: &LaunchCall<'_>,
        queue: &QueueRecord,
        kernel: &KernelRecord,
    ) -> Result<Admitted, Refusal> {
        self.given_up.get().map_or(Ok(()), |why| Err(Refusal::of(why)))?;
        let (context, device) = (*queue.site.context, &queue.site.device);
        let is_recording = matches!(self.mode, Mode::Record(_));
        require(is_recording || device.properties.spirv.is_some(), "the device does not take SPIR-V")?;
        require(!kernel.has_execution_info, "it has been given `clSetKernelExecInfo`")?;
        let definition = kernel.definition.clone().map_err(Refusal::of)?;
        let (entry, id) = (&definition.entry, device.properties.id);
        require(entry.build.context == context && entry.build.devices.contains(&id), "it is built for another device")?;
        let range = call.range.ok_or("its range is not made of whole groups")?;
        let launch = Launch { entry: entry.clone(), range, arguments: kernel.arguments.clone() };
        check_arguments(&launch, context)?;
        let demands = definition.demands(self.driver, id)?;
        check_range(&range, demands, device)?;

        if self.mode != Mode::Cautious {
            self.read_now(entry, &queue.site);
        }
        match entry.reading.get() {
            Some(Ok(code)) => check_parameters(&launch, code.parameters(), demands, device)?,
            Some(Err(why)) => return Err(Refusal::of(why)),
            // Such a launch is only noted, so the driver still has its say.
            None => require(self.mode == Mode::Cautious, "the layer's thread does not run")?,
        }
        let gate = self.gate(call, context)?;
        let new = launch.buffers().filter(|buffer| buffer.used_by(call.queue) == Users::None);
        Ok(Admitted { new_bytes: new.map(|buffer| buffer.size()).sum(), launch: launch.into(), definition, gate })
    }

    /// The events that a launch must wait for, apart from those that the order of its queue takes care of.
    fn gate(&'static self, call: &LaunchCall<'_>, context: Context) -> Result<Vec<Owned<Event>>, Refusal> {
        let (driver, mut gate) = (self.driver, Vec::new());
        for &event in call.waits {
            if self.proxies.queue_of(event) == Some(call.queue) {
                continue;
            }
            let real = self.real_event(event).0;
            let subject = Subject::Event(real);
            require(driver.handle::<Context>(subject, CL_EVENT_CONTEXT)? == context, "it waits for another context")?;
            let status = driver.number(subject, CL_EVENT_COMMAND_EXECUTION_STATUS)? as cl_int;
            require(status >= CL_COMPLETE, "it waits for a command that has failed")?;
            let owner: Queue = driver.handle(subject, CL_EVENT_COMMAND_QUEUE)?;
            if status != CL_COMPLETE && owner != call.queue {
                // The program may make it fail, and then only this launch must.
                require(owner != Queue::default(), "it waits for a user event")?;
                gate.push(Owned::retain(driver, real)?);
            }
        }
        Ok(gate)
    }
}

fn check_arguments(launch: &Launch, context: Context) -> Result<(), Refusal> {
    for given in &launch.arguments {
        require(!matches!(given, Given::Shared), "it is given shared virtual memory")?;
        require(!matches!(given, Given::Unknown), "one of its arguments is not set")?;
    }
    for buffer in launch.buffers() {
        require(buffer.context == context, "it is given a buffer of another context")?;
        require(!buffer.is_released(), "it is given a buffer that has been released")?;
        require(!launch.buffers().any(|other| other.aliases(buffer)), "it is given buffers that overlap")?;
    }
    Ok(())
}

fn check_range(range: &NdRange, demands: Demands, device: &DeviceRecord) -> Result<(), Refusal> {
    let largest_id = u64::MAX >> (64 - device.properties.address_bits.clamp(1, 64));
    let is_addressable = (0..3).all(|axis| range.global()[axis] + range.offset()[axis] <= largest_id);
    // Some drivers count work-items or groups in 32 bits.
    require(is_addressable && range.count() <= u32::MAX.into(), "its range is very large")?;
    require(
        demands.required_local.is_none_or(|size| range.local() == Some(size)),
        "it lacks the group size that it requires",
    )?;
    let local = range.local().unwrap_or([1; 3]);
    let fits_axes = local.iter().zip(&device.properties.group_axes).all(|(&size, &most)| size <= most as u64);
    require(fits_axes && local.iter().product::<u64>() <= demands.largest_group, "its groups may be too large")
}

fn check_parameters(
    launch: &Launch,
    parameters: &[Parameter],
    demands: Demands,
    device: &DeviceRecord,
) -> Result<(), Refusal> {
    let args =
        launch.args(parameters).ok_or("it is given an image, a sampler or memory that the layer does not know")?;
    let mut local_bytes = demands.local_bytes;
    for (arg, parameter) in args.iter().zip(parameters) {
        match (arg, parameter) {
            (Arg::Local(size), _) => local_bytes = local_bytes.saturating_add(*size),
            (Arg::Buffer(address), Parameter::Constant) => {
                require(address.buffer.size <= device.largest_constant, "a constant buffer may be too large")?;
            }
            _ => {}
        }
    }
    require(local_bytes <= device.properties.device.local_memory, "it may need too much local memory")
}
