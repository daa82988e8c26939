//! What the layer holds for one queue: its batch, the launches that wait, and the steps on their way to the driver.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use opencl_sys::cl_int;
use parking_lot::ReentrantMutex;
use sinter_runtime::Step;

use super::batch::{Batch, Launch};
use super::events::Proxy;
use super::forecast::Cycle;
use super::kernels::Definition;
use super::planning::Plan;
use super::sites::Site;
use crate::ffi::{Event, Mem, Owned, Queue};

/// A queue in order.
pub(super) struct QueueRecord {
    pub(super) handle: Queue,
    pub(super) site: Arc<Site>,
    /// Whoever has the turn decides what the driver gets next on this queue. A driver may call a callback from within
    /// a call that is made in the turn, so it can be taken again, and the state is not borrowed across such a call.
    pub(super) turn: ReentrantMutex<RefCell<State>>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) batch: Batch,
    /// Either all the launches of the batch, or none.
    pub(super) holding: Holding,
    /// The events of those that have been passed on.
    pub(super) events: Vec<Event>,
    pub(super) outbox: Outbox,
    /// The batch that has ended last, while the time until its results are there is still to be noted.
    pub(super) cycle: Option<Cycle>,
    pub(super) is_closed: bool,
}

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
    pub(super) plan: Option<Plan>,
}

impl Holding {
    pub(super) fn proxies(&self) -> impl Iterator<Item = &Arc<Proxy>> {
        self.launches.iter().filter_map(|held| held.proxy.as_ref())
    }
}

pub(super) struct Submission {
    pub(super) holding: Arc<Holding>,
    pub(super) step: Step,
    /// In a queue in order, a launch's event says that all before it are done too. These are the launches of which
    /// that becomes true with this step.
    pub(super) completes: Range<usize>,
}

/// Steps on their way to the driver. A callback that enqueues while they go first sends the rest.
#[derive(Default)]
pub(super) struct Outbox {
    pub(super) waiting: VecDeque<Submission>,
    sent: Vec<Arc<Holding>>,
    /// The error of a launch that the driver has refused after all, until a later call on the queue has returned it.
    pub(super) failure: Option<cl_int>,
}

impl Outbox {
    pub(super) fn take_sent(&mut self) -> Vec<Arc<Holding>> {
        if self.waiting.is_empty() { std::mem::take(&mut self.sent) } else { Vec::new() }
    }

    pub(super) fn take_failure(&mut self) -> Option<cl_int> {
        self.failure.take()
    }

    pub(super) fn add(&mut self, mut holding: Holding) {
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

pub(super) fn members(step: &Step) -> &[usize] {
    match step {
        Step::AsGiven(position) => std::slice::from_ref(position),
        Step::Fused(fused) => &fused.launches,
    }
}
