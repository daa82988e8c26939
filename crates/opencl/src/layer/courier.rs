//! A thread that keeps callbacks coming as they would without the layer.
//!
//! A program may wait for a callback without flushing its queue. OpenCL does not promise that it comes, but most
//! drivers start at once, so a batch with callbacks is launched when the program has been quiet for a while.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use opencl_sys::{CL_OUT_OF_RESOURCES, cl_int};
use parking_lot::Mutex;

use super::Layer;
use crate::ffi::{Callback, Event, system};
use crate::settings::Mode;

/// How long the program may be quiet. With `--aggressive` it is given time for whatever it does between launches.
const CAUTIOUS_PATIENCE: Duration = Duration::from_millis(50);
const AGGRESSIVE_PATIENCE: Duration = Duration::from_secs(1);
/// A program that has been kept waiting this often is taken to be one that never flushes.
const MOST_STRIKES: u32 = 3;

enum Errand {
    Call(Callback, cl_int),
    Watch,
}

#[derive(Default)]
pub(super) struct Courier {
    errands: OnceLock<Option<Sender<Errand>>>,
    last_activity: Mutex<Option<Instant>>,
    is_watching: AtomicBool,
    strikes: AtomicU32,
    has_callbacks: AtomicBool,
    /// A destructor callback of a buffer waits for the launches that use it.
    has_destructors: AtomicBool,
}

impl Courier {
    pub(super) fn note_activity(&self) {
        *self.last_activity.lock() = Some(Instant::now());
    }

    pub(super) fn note_callback(&self) {
        self.has_callbacks.store(true, SeqCst);
    }

    /// Whether the program sets callbacks on events at all.
    pub(super) fn has_callbacks(&self) -> bool {
        self.has_callbacks.load(SeqCst)
    }

    /// Whether a callback is reason enough to flush.
    pub(super) fn is_impatient(&self) -> bool {
        self.strikes.load(SeqCst) >= MOST_STRIKES
    }
}

thread_local! {
    static IS_REGISTERING: Cell<bool> = const { Cell::new(false) };
}

impl Layer {
    pub(crate) fn destructor_set(&'static self) {
        self.courier.has_destructors.store(true, SeqCst);
        self.watch();
    }

    pub(super) fn note_held(&'static self) {
        self.courier.note_activity();
        if self.courier.has_destructors.load(SeqCst) {
            self.watch();
        }
    }

    /// Has the courier look at the queues until none holds back a callback.
    pub(super) fn watch(&'static self) {
        if !self.courier.is_watching.swap(true, SeqCst) {
            let _ = self.send(Errand::Watch);
        }
    }

    /// Has the driver call one of the program's callbacks.
    ///
    /// If the event is that far already, a driver calls it at once. But this thread is in some other call of the
    /// program's, which may hold a lock that the callback takes, so the courier makes that call.
    pub(super) fn register(&'static self, event: Event, status: cl_int, callback: Callback) {
        let call = move |status| {
            let errand = Errand::Call(callback, status);
            let unsent = if IS_REGISTERING.get() { self.send(errand).err() } else { Some(errand) };
            if let Some(Errand::Call(callback, status)) = unsent {
                callback(status);
            }
        };
        let was_registering = IS_REGISTERING.replace(true);
        if let Err(call) = self.driver.on_status(event, status, Box::new(call)) {
            call(CL_OUT_OF_RESOURCES);
        }
        IS_REGISTERING.set(was_registering);
    }

    fn send(&'static self, errand: Errand) -> Result<(), Errand> {
        let start = || {
            let (sender, errands) = channel();
            system::spawn_quietly(move || self.run_errands(&errands)).ok().map(|_| sender)
        };
        match self.courier.errands.get_or_init(start) {
            Some(sender) => sender.send(errand).map_err(|unsent| unsent.0),
            None => Err(errand),
        }
    }

    fn run_errands(&'static self, errands: &Receiver<Errand>) {
        let patience = if self.mode == Mode::Aggressive { AGGRESSIVE_PATIENCE } else { CAUTIOUS_PATIENCE };
        loop {
            let wait = if self.courier.is_watching.load(SeqCst) { patience / 2 } else { Duration::MAX };
            match errands.recv_timeout(wait) {
                Ok(Errand::Call(callback, status)) => callback(status),
                Ok(Errand::Watch) => {}
                Err(RecvTimeoutError::Timeout) => {
                    let quiet = self.courier.last_activity.lock().map_or(Duration::MAX, |last| last.elapsed());
                    if quiet >= patience && !self.programs.is_building() {
                        self.courier.is_watching.store(false, SeqCst);
                        self.worker.in_driver(|| self.launch_what_is_awaited());
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn launch_what_is_awaited(&'static self) {
        let has_destructors = self.courier.has_destructors.load(SeqCst);
        for queue in self.queues.all() {
            self.in_turn(&queue, |state| {
                let is_awaited = {
                    let holding = &state.borrow().holding;
                    (has_destructors && !holding.launches.is_empty())
                        || holding.proxies().any(|proxy| proxy.has_callbacks())
                };
                if is_awaited {
                    self.end_batch(&queue, state);
                    let _ = self.driver.flush(queue.handle);
                    self.courier.strikes.fetch_add(1, SeqCst);
                }
            });
        }
        if self.courier.is_impatient() && self.mode == Mode::Cautious {
            self.give_up("the program waits for callbacks without flushing its queue");
        }
    }
}
