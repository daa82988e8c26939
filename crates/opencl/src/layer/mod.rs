//! The loader layer: it puts off the launches of a queue, and has them fused when the program could next see a result.
//!
//! | Step | In |
//! |---|---|
//! | Following the program's objects | `buffers`, `programs`, `builds`, `kernels`, `sites` |
//! | Deciding that a launch is sure to be valid and can wait | `admission` |
//! | Collecting launches, and ending the batch | `batch`, `queues`, `holding` |
//! | Standing in for their events | `events`, `courier` |
//! | Reading, fusing and building, on a thread of its own | `worker`, `reading`, `source`, `planning`, `store` |
//! | Learning which batches are worth holding back | `forecast` |
//! | Giving the driver the result | `submission` |
//!
//! A driver calls the program's callbacks while it holds locks of its own, and they call back into the layer. So no
//! lock is held across a call of the driver but a queue's turn, which only a command on that queue waits for.

mod admission;
mod batch;
mod buffers;
mod builds;
mod courier;
mod events;
mod forecast;
mod holding;
mod journal;
mod kernels;
mod planning;
mod programs;
mod queues;
mod reading;
mod recording;
mod sites;
mod source;
mod store;
mod submission;
mod table;
mod worker;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use self::admission::LaunchCall;
pub(crate) use self::buffers::Backing;
pub(crate) use self::events::EventAnswer;
pub(crate) use self::kernels::Given;
pub(crate) use self::programs::Origin;
pub(crate) use self::queues::Command;
use crate::ffi::{Driver, system};
use crate::settings::{Mode, Settings};

pub(crate) struct Layer {
    pub(crate) driver: Driver,
    pub(crate) sites: sites::Sites,
    pub(crate) buffers: buffers::Buffers,
    pub(crate) programs: programs::Programs,
    pub(crate) kernels: kernels::Kernels,
    pub(crate) proxies: events::Proxies,
    mode: Mode,
    queues: queues::Queues,
    worker: worker::Worker,
    courier: courier::Courier,
    clang: source::Clang,
    store: store::Store,
    journal: journal::Journal,
    /// Why every launch passes through from now on.
    given_up: OnceLock<String>,
}

/// The starts of the names of extension functions that neither enqueue nor change a kernel.
const HARMLESS: [&str; 12] = [
    "clGet",
    "clCreate",
    "clRetain",
    "clRelease",
    "clIcd",
    "clHostMemAlloc",
    "clDeviceMemAlloc",
    "clSharedMemAlloc",
    "clMemFree",
    "clMemBlockingFree",
    "clUnloadCompiler",
    "clLogMessages",
];

impl Layer {
    pub(crate) fn new(driver: Driver, settings: Settings) -> Self {
        Self {
            driver,
            sites: Default::default(),
            buffers: Default::default(),
            programs: Default::default(),
            kernels: Default::default(),
            proxies: Default::default(),
            queues: Default::default(),
            worker: Default::default(),
            courier: Default::default(),
            clang: source::Clang::from_environment(),
            store: store::Store::from_environment(),
            journal: journal::Journal::new(settings.stats, settings.report),
            mode: settings.mode,
            given_up: OnceLock::new(),
        }
    }

    /// The program has the address of a function that does not go through any layer.
    pub(crate) fn extension_found(&'static self, name: &str) {
        if !HARMLESS.iter().any(|start| name.starts_with(start)) {
            self.give_up(&format!("the program may call `{name}`, which no layer sees"));
        }
    }

    /// Launches what is held back, holds back nothing more, and makes each proxy an event that the driver completes.
    pub(crate) fn give_up(&'static self, why: &str) {
        self.given_up.get_or_init(|| why.to_owned());
        self.flush_all();
        self.proxies.link_all();
    }

    /// Waits for the layer's threads to leave the driver, which is about to be torn down, and writes the journal.
    /// The program's own exit handlers may still use OpenCL afterwards, so this may come several times.
    pub(crate) fn shut_down(&'static self) {
        if self.journal.is_this_process() {
            if let Mode::Record(_) = self.mode {
                self.flush_all();
            }
            self.worker.stop();
            self.journal.write_totals();
        }
    }

    /// Arranges for [`shut_down`](Self::shut_down) to come as early in `exit` as it can.
    fn expect_exit(&'static self) {
        static LAYER: OnceLock<&'static Layer> = OnceLock::new();
        static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
        extern "C" fn on_exit() {
            let _ = std::panic::catch_unwind(|| LAYER.get().map(|layer| layer.shut_down()));
        }
        /// A driver registers the destructors of its compiler as it first needs them, and those that come last run
        /// first. Only the thread-locals of the thread that exits come before them all.
        struct AtThreadEnd(bool);
        impl Drop for AtThreadEnd {
            fn drop(&mut self) {
                if self.0 {
                    on_exit();
                }
            }
        }
        thread_local!(static AT_THREAD_END: AtThreadEnd = AtThreadEnd(system::is_main_thread()));

        LAYER.get_or_init(|| self);
        if !IS_REGISTERED.swap(true, Ordering::Relaxed) {
            self.journal.claim();
            system::at_exit(on_exit);
        }
        let _ = AT_THREAD_END.try_with(|_| {});
    }
}
