//! Events for launches that the driver has not seen yet.
//!
//! The program gets a proxy, which is a user event. Every call that takes one is given the real event in its place, so
//! the driver never waits for a proxy unless it has been linked to its launch for that purpose.

use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Layer;
use super::table::{Released, Table};
use crate::ffi::{CallError, Callback, Context, Driver, Event, Owned, Queue, Subject};

/// Which of the launches that end with one real event a proxy stands for.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) index: usize,
    pub(super) of: usize,
}

#[derive(Clone)]
enum Stage {
    Held,
    Launched(Arc<Owned<Event>>, Share),
    /// The proxy itself has the error.
    Failed,
}

pub(super) struct Proxy {
    driver: Driver,
    own: Owned<Event>,
    queue: Queue,
    state: Mutex<ProxyState>,
}

struct ProxyState {
    stage: Stage,
    /// The program's callbacks that the driver does not have yet, each with the status that it is for.
    callbacks: Vec<(cl_int, Callback)>,
    /// Whether the user event has its status, or will get it from the launch.
    is_settled: bool,
    wants_link: bool,
}

impl Proxy {
    pub(super) fn handle(&self) -> Event {
        *self.own
    }

    fn stage(&self) -> Stage {
        self.state.lock().stage.clone()
    }

    pub(super) fn has_callbacks(&self) -> bool {
        !self.state.lock().callbacks.is_empty()
    }

    pub(super) fn launched(self: &Arc<Self>, event: Arc<Owned<Event>>, share: Share) {
        let mut state = self.state.lock();
        state.stage = Stage::Launched(event, share);
        let wants_link = state.wants_link;
        drop(state);
        if wants_link {
            self.link();
        }
    }

    pub(super) fn failed(&self, status: cl_int) {
        let _ = self.driver.set_status(self.handle(), status);
        let mut state = self.state.lock();
        (state.stage, state.is_settled) = (Stage::Failed, true);
    }

    /// Makes the user event end when the launch does.
    fn link(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.wants_link = true;
        if let (Stage::Launched(event, _), false) = (state.stage.clone(), state.is_settled) {
            state.is_settled = true;
            drop(state);
            let proxy = self.clone();
            let settle = move |status| _ = proxy.driver.set_status(proxy.handle(), status);
            if let Err(settle) = self.driver.on_status(**event, CL_COMPLETE, Box::new(settle)) {
                settle(CL_OUT_OF_RESOURCES);
            }
        }
    }

    /// The event that the driver is to get. It lives as long as the proxy does.
    fn real(self: &Arc<Self>) -> Event {
        match self.stage() {
            Stage::Launched(event, _) => **event,
            Stage::Failed => self.handle(),
            // Only a callback from within the very call that launches it can ask.
            Stage::Held => {
                self.link();
                self.handle()
            }
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        // A driver may keep a user event until it has ended.
        if !self.state.get_mut().is_settled {
            let _ = self.driver.set_status(self.handle(), CL_COMPLETE);
        }
    }
}

#[derive(Default)]
pub(crate) struct Proxies {
    table: Table<Event, Arc<Proxy>>,
    /// The real events of the launches in batches that are only noted. Waiting for one ends its batch too, so that the
    /// layer learns the batches that it would get if it held them back.
    passed: Mutex<FxHashMap<Event, Queue>>,
}

impl Proxies {
    pub(super) fn make(&self, driver: Driver, context: Context, queue: Queue) -> Result<Arc<Proxy>, CallError> {
        let own = driver.create_user_event(context)?;
        let state = ProxyState { stage: Stage::Held, callbacks: Vec::new(), is_settled: false, wants_link: false };
        let proxy = Arc::new(Proxy { driver, own, queue, state: state.into() });
        self.table.insert(proxy.handle(), proxy.clone());
        Ok(proxy)
    }

    pub(crate) fn contains(&self, event: Event) -> bool {
        self.table.references(event) > 0
    }

    /// Returns whether it is a proxy.
    pub(crate) fn retain(&self, event: Event) -> bool {
        self.table.retain(event)
    }

    /// Returns whether it is a proxy.
    pub(crate) fn release(&self, event: Event) -> bool {
        // The driver may give the handle to another event.
        self.passed.lock().remove(&event);
        !matches!(self.table.release(event), Released::Unknown)
    }

    /// The queue of a launch that has been admitted, by its event.
    pub(super) fn queue_of(&self, event: Event) -> Option<Queue> {
        self.table.with(event, |proxy| proxy.queue).or_else(|| self.passed.lock().get(&event).copied())
    }

    /// The event that the driver is to get for one whose launch is not held back any more.
    pub(super) fn translate(&self, event: Event) -> Event {
        self.table.get(event).map_or(event, |proxy| proxy.real())
    }

    pub(super) fn note_passed(&self, event: Event, queue: Queue) {
        self.passed.lock().insert(event, queue);
    }

    pub(super) fn forget_passed(&self, events: &[Event]) {
        events.iter().for_each(|event| _ = self.passed.lock().remove(event));
    }

    pub(super) fn link_all(&self) {
        self.table.all().iter().for_each(Proxy::link);
    }
}

/// The answer to a question about an event.
pub(crate) enum EventAnswer {
    /// The driver knows it, of this event.
    Ask(Event),
    Number(u32),
    Time(u64),
    Queue(Queue),
}

impl Layer {
    /// Ends the batch that an event's launch is in. Returns the event for the driver, and the queue if it had a batch.
    pub(super) fn real_event(&'static self, event: Event) -> (Event, Option<Queue>) {
        let Some(proxy) = self.proxies.table.get(event) else {
            let queue = self.proxies.queue_of(event).and_then(|handle| self.queues.get(handle));
            return (event, queue.inspect(|queue| self.flush_if_idle(queue)).map(|queue| queue.handle));
        };
        let queue = self.queues.get(proxy.queue).filter(|_| matches!(proxy.stage(), Stage::Held));
        let flushed = queue.inspect(|queue| self.flush(queue)).map(|queue| queue.handle);
        (proxy.real(), flushed)
    }

    /// Returns the events for the driver, and the queues whose batches have ended.
    pub(crate) fn before_waiting(&'static self, events: &[Event]) -> (Vec<Event>, Vec<Queue>) {
        let (real, flushed): (Vec<Event>, Vec<Option<Queue>>) =
            events.iter().map(|&event| self.real_event(event)).unzip();
        (real, flushed.into_iter().flatten().collect())
    }

    pub(crate) fn event_info(&'static self, event: Event, name: cl_event_info) -> EventAnswer {
        match (name, self.proxies.table.get(event)) {
            // Whoever polls is waiting.
            (CL_EVENT_COMMAND_EXECUTION_STATUS, _) => EventAnswer::Ask(self.real_event(event).0),
            (CL_EVENT_COMMAND_TYPE, Some(_)) => EventAnswer::Number(CL_COMMAND_NDRANGE_KERNEL),
            (CL_EVENT_COMMAND_QUEUE, Some(proxy)) => EventAnswer::Queue(proxy.queue),
            (CL_EVENT_REFERENCE_COUNT, Some(_)) => EventAnswer::Number(self.proxies.table.references(event)),
            _ => EventAnswer::Ask(event),
        }
    }

    /// The launches that end with one event get equal parts of its time, in order, so that their sum is still right.
    pub(crate) fn event_time(&'static self, event: Event, name: cl_profiling_info) -> Result<EventAnswer, cl_int> {
        let real = self.real_event(event).0;
        let stage = self.proxies.table.get(event).map(|proxy| proxy.stage());
        let (share, parts_before) = match (stage, name) {
            (Some(Stage::Launched(_, share)), CL_PROFILING_COMMAND_START) => (share, share.index),
            (Some(Stage::Launched(_, share)), CL_PROFILING_COMMAND_END) => (share, share.index + 1),
            _ => return Ok(EventAnswer::Ask(real)),
        };
        let time = |name| self.driver.number(Subject::Profile(real), name).map_err(|error| error.status);
        let (start, end) = (time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?);
        Ok(EventAnswer::Time(start + end.saturating_sub(start) * parts_before as u64 / share.of as u64))
    }

    /// Takes a callback of the program's, and returns `true`, if the event is a proxy.
    pub(crate) fn set_callback(
        &'static self,
        event: Event,
        status: cl_int,
        callback: impl FnOnce(cl_int) + Send + 'static,
    ) -> bool {
        self.courier.note_callback();
        let Some(proxy) = self.proxies.table.get(event) else { return false };
        // The callback may ask about its event, even if the program has released it.
        self.proxies.retain(event);
        let callback = move |status| {
            callback(status);
            self.proxies.release(event);
        };
        proxy.state.lock().callbacks.push((status, Box::new(callback)));
        if self.courier.is_impatient() {
            self.real_event(event);
        }
        self.pass_callbacks_on(&proxy);
        self.watch();
        true
    }

    /// Gives the driver the callbacks of a proxy, unless its launch is still held back.
    pub(super) fn pass_callbacks_on(&'static self, proxy: &Arc<Proxy>) {
        let mut state = proxy.state.lock();
        if matches!(state.stage, Stage::Held) {
            return;
        }
        let callbacks = std::mem::take(&mut state.callbacks);
        drop(state);
        callbacks.into_iter().for_each(|(status, callback)| self.register(proxy.real(), status, callback));
    }
}
