//! Giving the driver the launches that were held back, fused or as they were.

use std::cell::RefCell;
use std::sync::Arc;

use sinter_runtime::{Arg, FusedLaunch, Step};

use super::Layer;
use super::events::Share;
use super::holding::{Held, Holding, QueueRecord, State, Submission, members};
use super::kernels::Given;
use super::planning::Plan;
use crate::ffi::{Argument, CallError, Event, Owned};

impl Layer {
    /// Launches all that the queue holds: the steps of `plan`, or else the launches as they were.
    pub(super) fn submit(&self, queue: &QueueRecord, state: &RefCell<State>, plan: Option<Plan>) {
        if !state.borrow().holding.launches.is_empty() {
            let State { holding, outbox, .. } = &mut *state.borrow_mut();
            outbox.add(Holding { plan, ..std::mem::take(holding) });
        }
        loop {
            let Some(next) = state.borrow_mut().outbox.waiting.pop_front() else { return };
            let outcome = self.launch_step(queue, &next).map(Arc::new);
            for (index, held) in next.holding.launches[next.completes.clone()].iter().enumerate() {
                match (&held.proxy, &outcome) {
                    (Some(proxy), Ok(event)) => {
                        proxy.launched(event.clone(), Share { index, of: next.completes.len() })
                    }
                    (Some(proxy), Err(error)) => proxy.failed(error.status),
                    (None, _) => {}
                }
            }
            if let Err(error) = outcome {
                self.journal.say(format_args!("the driver has refused a launch that was held back: {error}\n"));
                state.borrow_mut().outbox.failure.get_or_insert(error.status);
            }
        }
    }

    fn launch_step(&self, queue: &QueueRecord, submission: &Submission) -> Result<Owned<Event>, CallError> {
        let Submission { holding, step, completes } = submission;
        // Steps may come ahead of the first launch, and none may come ahead of what it waits for.
        let waits: Vec<Event> = holding.gate.iter().filter(|_| completes.start == 0).map(|event| **event).collect();
        if let (Step::Fused(fused), Some(plan)) = (step, &holding.plan) {
            match self.launch_fused(queue, plan, fused, &waits) {
                Ok(event) => return Ok(event),
                // The steps keep every dependence between their launches, so each can be replaced by its own.
                Err(error) => {
                    self.journal.say(format_args!("the driver refuses to launch `{}`: {error}\n", fused.kernel));
                    queue.site.device.fuser.reject(fused.module.key());
                }
            }
        }
        let mut last = None;
        for &member in members(step) {
            let Held { launch, definition, .. } = &holding.launches[member];
            let arguments = launch.arguments.iter().map(Given::argument);
            last = Some(definition.copies.launch(self.driver, queue.handle, &launch.range, arguments, &waits)?);
            self.journal.count(|stats| stats.launches_out += 1);
        }
        Ok(last.expect("a step stands for a launch"))
    }

    fn launch_fused(
        &self,
        queue: &QueueRecord,
        plan: &Plan,
        fused: &FusedLaunch,
        waits: &[Event],
    ) -> Result<Owned<Event>, CallError> {
        let arguments = fused.args.iter().map(|arg| match arg {
            Arg::Buffer(address) => Argument::Buffer(plan.handles[&address.buffer.id]),
            Arg::Null => Argument::Null,
            Arg::Local(size) => Argument::Local(*size as usize),
            Arg::Scalar(scalar) => Argument::Bytes(scalar.bytes()),
            Arg::Bytes { bytes, .. } => Argument::Bytes(bytes),
        });
        let event =
            plan.compiled.kernel(&fused.kernel).launch(self.driver, queue.handle, &fused.range, arguments, waits)?;
        self.journal.count(|stats| stats.launches_out += 1);
        Ok(event)
    }
}
