//! Collecting the launches of each queue, and ending the batch before anything that could see their results.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Instant;

use opencl_sys::*;
use parking_lot::{Mutex, ReentrantMutex};
use rustc_hash::FxHashMap;

use super::Layer;
use super::admission::{Admitted, Forward, LaunchCall};
use super::buffers::{Buffer, Users};
use super::forecast::Fate;
use super::holding::{Held, QueueRecord, State};
use super::sites::Site;
use crate::ffi::{CallError, Event, Mem, Owned, Queue, Subject};
use crate::settings::Mode;

/// A command that is not a launch.
pub(crate) struct Command<'a> {
    pub(crate) queue: Queue,
    pub(crate) buffers: &'a [Mem],
    /// Whether the call returns only when the command is done.
    pub(crate) blocks: bool,
    /// Whether it gives the program a pointer into its buffer.
    pub(crate) maps: bool,
}

#[derive(Default)]
pub(super) struct Queues(Mutex<FxHashMap<Queue, Arc<QueueRecord>>>);

impl Queues {
    pub(super) fn get(&self, handle: Queue) -> Option<Arc<QueueRecord>> {
        self.0.lock().get(&handle).cloned()
    }

    pub(super) fn all(&self) -> Vec<Arc<QueueRecord>> {
        self.0.lock().values().cloned().collect()
    }
}

impl Layer {
    /// The record of a queue, which is made at its first launch, or why its launches pass through.
    pub(super) fn queue(&self, handle: Queue) -> Result<Arc<QueueRecord>, String> {
        if let Some(known) = self.queues.get(handle) {
            return Ok(known);
        }
        let (driver, subject) = (self.driver, Subject::Queue(handle));
        let properties = driver.number(subject, CL_QUEUE_PROPERTIES).map_err(|error| error.to_string())?;
        if properties & !CL_QUEUE_PROFILING_ENABLE != 0 {
            return Err("its queue is out of order".into());
        }
        let site = || -> Result<Arc<Site>, CallError> {
            let device = self.sites.device(driver, driver.handle(subject, CL_QUEUE_DEVICE)?, &self.mode)?;
            self.sites.site(driver, driver.handle(subject, CL_QUEUE_CONTEXT)?, device)
        };
        let site = site().map_err(|error| error.to_string())?;
        let record = Arc::new(QueueRecord { handle, site, turn: ReentrantMutex::default() });
        Ok(self.queues.0.lock().entry(handle).or_insert_with(|| record.clone()).clone())
    }

    /// Releasing a queue flushes it. If the program still has it, the record is made anew.
    pub(crate) fn forget_queue(&'static self, handle: Queue) {
        let Some(queue) = self.queues.get(handle) else { return };
        self.in_turn(&queue, |state| {
            self.end_batch(&queue, state);
            if !std::mem::replace(&mut state.borrow_mut().is_closed, true) {
                self.queues.0.lock().remove(&handle);
            }
        });
    }

    /// Does `work` in the queue's turn, and afterwards what may call the program's callbacks.
    pub(super) fn in_turn<T>(&'static self, queue: &QueueRecord, work: impl FnOnce(&RefCell<State>) -> T) -> T {
        let turn = queue.turn.lock();
        let result = work(&turn);
        let sent = turn.borrow_mut().outbox.take_sent();
        drop(turn);
        sent.iter().flat_map(|holding| holding.proxies()).for_each(|proxy| self.pass_callbacks_on(proxy));
        result
    }

    /// Holds a launch back, or notes it and passes it on. `None` says that it must be admitted again.
    pub(super) fn add_to_batch(
        &'static self,
        queue: &QueueRecord,
        call: &LaunchCall<'_>,
        admitted: Admitted,
        forward: Forward<'_>,
    ) -> Option<Result<Option<Event>, cl_int>> {
        self.in_turn(queue, |state| {
            if state.borrow().is_closed || self.given_up.get().is_some() {
                return None;
            }
            let (launch, device, start) = (admitted.launch.clone(), &queue.site.device, Instant::now());
            let has_room =
                state.borrow().batch.has_room_for(&launch, device.fuser.limits(), self.courier.has_callbacks());
            // A launch that waits for another queue must not hold up those before it.
            if !has_room || !admitted.gate.is_empty() {
                self.end_batch(queue, state);
            }
            let holds = match self.mode {
                Mode::Aggressive => true,
                Mode::Record(_) => false,
                Mode::Cautious => {
                    let State { batch, holding, .. } = &*state.borrow();
                    holding.launches.len() == batch.launches.len()
                        && launch.entry.reading.get().is_some()
                        && device.forecast.lock().expects(batch.signature_with(&launch))
                }
            };
            let new_bytes = admitted.new_bytes;
            let held = holds.then(|| self.hold(queue, state, call, admitted).ok()).flatten();
            let outcome = held.map_or_else(|| self.pass_on(queue, state, call, forward), Ok);
            if outcome.is_ok() {
                let State { batch, cycle, .. } = &mut *state.borrow_mut();
                batch.start.get_or_insert(start);
                batch.new_bytes += new_bytes;
                batch.push(launch);
                *cycle = None;
                self.read_ahead(batch, &queue.site);
            }
            Some(outcome)
        })
    }

    fn hold(
        &'static self,
        queue: &QueueRecord,
        state: &RefCell<State>,
        call: &LaunchCall<'_>,
        admitted: Admitted,
    ) -> Result<Option<Event>, CallError> {
        let Admitted { launch, definition, gate, .. } = admitted;
        let is_new = |buffer: &&Arc<Buffer>| !state.borrow().batch.buffers.contains_key(&buffer.id);
        let retained = launch.buffers().filter(is_new).map(|buffer| Owned::retain(self.driver, buffer.handle));
        let retained: Vec<Owned<Mem>> = retained.collect::<Result<_, _>>()?;
        let proxy =
            call.wants_event.then(|| self.proxies.make(self.driver, *queue.site.context, queue.handle)).transpose()?;
        let event = proxy.as_ref().map(|proxy| proxy.handle());

        let holding = &mut state.borrow_mut().holding;
        holding.launches.push(Held { launch, definition, proxy });
        holding.retained.extend(retained);
        holding.gate.extend(gate);
        self.journal.count(|stats| stats.launches_in += 1);
        self.note_held();
        Ok(event)
    }

    fn pass_on(
        &'static self,
        queue: &QueueRecord,
        state: &RefCell<State>,
        call: &LaunchCall<'_>,
        forward: Forward<'_>,
    ) -> Result<Option<Event>, cl_int> {
        self.submit(queue, state, None);
        let (waits, start) = (call.waits.iter().map(|&event| self.proxies.translate(event)), Instant::now());
        let event = forward(&waits.collect::<Vec<_>>())?;
        let State { batch, events, .. } = &mut *state.borrow_mut();
        batch.in_driver += start.elapsed();
        events.extend(event);
        event.into_iter().for_each(|event| self.proxies.note_passed(event, queue.handle));
        self.journal
            .count(|stats| (stats.launches_in, stats.launches_out) = (stats.launches_in + 1, stats.launches_out + 1));
        Ok(event)
    }

    /// Has the batch fused if it was held back, or learns from it if not, and gives the driver what is held.
    pub(super) fn end_batch(&'static self, queue: &QueueRecord, state: &RefCell<State>) {
        let (batch, events, held) = {
            let State { batch, events, holding, .. } = &mut *state.borrow_mut();
            (std::mem::take(batch), std::mem::take(events), holding.launches.len())
        };
        self.proxies.forget_passed(&events);
        let (site, count) = (&queue.site, batch.launches.len());
        let plan = match &self.mode {
            _ if count == 0 => None,
            Mode::Record(folder) => {
                self.record(folder, batch.snapshot());
                None
            }
            _ if count == 1 => {
                self.journal
                    .note(&batch.launches[0].entry.name, "no launch that could join it came before the next command");
                None
            }
            Mode::Aggressive => (held == count).then(|| self.plan_now(site, &batch)).flatten(),
            Mode::Cautious => {
                let span = batch.start.map(|start| start.elapsed()).unwrap_or_default();
                let plan = (held == count).then(|| self.plan_from_cache(site, &batch)).flatten();
                let fate = match plan {
                    Some(_) => Fate::Fused,
                    None if held == count => Fate::Missed,
                    None => Fate::Passed,
                };
                state.borrow_mut().cycle = self.learn(site, &batch, span, fate);
                plan
            }
        };
        self.submit(queue, state, plan);
    }

    pub(super) fn flush(&'static self, queue: &QueueRecord) {
        self.in_turn(queue, |state| self.end_batch(queue, state));
    }

    pub(super) fn flush_all(&'static self) {
        self.queues.all().iter().for_each(|queue| self.flush(queue));
    }

    /// Ends a batch that has only been noted. That serves only to learn, so it is not worth waiting for the turn.
    pub(super) fn flush_if_idle(&'static self, queue: &QueueRecord) {
        let is_idle = queue.turn.try_lock().is_some();
        if is_idle {
            self.flush(queue);
        }
    }

    /// Returns the events that the driver is to get in the place of `waits`.
    pub(crate) fn before_command(&'static self, command: &Command<'_>, waits: &[Event]) -> Result<Vec<Event>, cl_int> {
        let buffers: Vec<Arc<Buffer>> = command.buffers.iter().filter_map(|&handle| self.buffers.get(handle)).collect();
        buffers.iter().filter(|_| command.maps).for_each(|buffer| buffer.expose());
        self.make_way(command.queue, &buffers, waits)
    }

    /// Gives the driver all that must come before a command, and returns the events that the command is to wait for.
    pub(super) fn make_way(
        &'static self,
        handle: Queue,
        buffers: &[Arc<Buffer>],
        waits: &[Event],
    ) -> Result<Vec<Event>, cl_int> {
        for buffer in buffers {
            // A kernel keeps the handle after its release, and drivers honour it while another launch is pending.
            if buffer.is_released() {
                buffer.expose();
            }
            // Without an event that is a race, but one that the launch on the other queue has always won.
            if ![Users::None, Users::One(handle)].contains(&buffer.used_by(handle)) {
                for other in self.queues.all().iter().filter(|other| other.handle != handle) {
                    self.in_turn(other, |state| {
                        if state.borrow().batch.buffers.contains_key(&buffer.id) {
                            self.end_batch(other, state);
                        }
                    });
                }
            }
        }
        if let Some(queue) = self.queues.get(handle) {
            let failure = self.in_turn(&queue, |state| {
                self.end_batch(&queue, state);
                state.borrow_mut().outbox.take_failure()
            });
            failure.map_or(Ok(()), Err)?;
        }
        Ok(waits.iter().map(|&event| self.real_event(event).0).collect())
    }

    /// The program has waited for all that is on a queue.
    pub(crate) fn after_waiting(&'static self, handle: Queue) {
        let Some(queue) = self.queues.get(handle) else { return };
        if let Some(cycle) = self.in_turn(&queue, |state| state.borrow_mut().cycle.take()) {
            queue.site.device.forecast.lock().note_cycle(&cycle, cycle.start.elapsed());
        }
    }
}
