//! Giving the driver the launches that were held back, fused or as they were.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use opencl_sys::cl_int;
use sinter_runtime::{Arg, FusedLaunch, Step};

use super::Layer;
use super::batch::Launch;
use super::events::{Proxy, Share};
use super::kernels::{Definition, Given};
use super::planning::Plan;
use super::queues::{QueueRecord, State};
use crate::ffi::{Argument, CallError, Event, Mem, Owned};

pub(super) struct Held {
    pub(super) launch: Arc<Launch>,
    pub(super) definition: Arc<Definition>,
    pub(super) proxy: Option<Arc<Proxy>>,
}

/// Launches that are held back, with all that must stay alive for them.
#[derive(Default)]
pub(super) struct Holding {
    pub(super) launches: Vec<Held>,
    pub(super) retained: Vec<Owned<Mem>>,
    /// The events that the first must wait for.
    pub(super) gate: Vec<Owned<Event>>,
    plan: Option<Plan>,
}

impl Holding {
    pub(super) fn proxies(&self) -> impl Iterator<Item = &Arc<Proxy>> {
        self.launches.iter().filter_map(|held| held.proxy.as_ref())
    }
}

struct Submission {
    holding: Arc<Holding>,
    step: Step,
    /// In a queue in order, a launch's event says that all before it are done too. These are the launches of which
    /// that becomes true with this step.
    completes: Range<usize>,
}

/// Steps on their way to the driver. A callback that enqueues while they go first sends the rest.
#[derive(Default)]
pub(super) struct Outbox {
    waiting: VecDeque<Submission>,
    sent: Vec<Arc<Holding>>,
    /// The error of a launch that the driver has refused after all, until a later call on the queue has returned it.
    failure: Option<cl_int>,
}

impl Outbox {
    pub(super) fn take_sent(&mut self) -> Vec<Arc<Holding>> {
        if self.waiting.is_empty() { std::mem::take(&mut self.sent) } else { Vec::new() }
    }

    pub(super) fn take_failure(&mut self) -> Option<cl_int> {
        self.failure.take()
    }

    fn add(&mut self, mut holding: Holding) {
        let as_given = || (0..holding.launches.len()).map(Step::AsGiven).collect();
        let steps: Vec<Step> = holding.plan.as_mut().map_or_else(as_given, |plan| std::mem::take(&mut plan.steps));
        let (mut is_done, mut first_open) = (vec![false; holding.launches.len()], 0);
        let holding = Arc::new(holding);
        for step in steps {
            members(&step).iter().for_each(|&member| is_done[member] = true);
            let completes = first_open..first_open + is_done[first_open..].iter().take_while(|&&done| done).count();
            first_open = completes.end;
            self.waiting.push_back(Submission { holding: holding.clone(), step, completes });
        }
        self.sent.push(holding);
    }
}

fn members(step: &Step) -> &[usize] {
    match step {
        Step::AsGiven(position) => std::slice::from_ref(position),
        Step::Fused(fused) => &fused.launches,
    }
}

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
