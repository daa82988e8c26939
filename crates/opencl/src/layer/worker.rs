//! The thread on which all the heavy work is done, whether or not the program waits for it.
//!
//! It has a large stack and takes no signals, and a panic on it ends only the job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use crate::ffi::system;

/// No more jobs wait than this, apart from those that the program is waiting for.
const MOST_WAITING: usize = 64;
/// On a CPU the worker competes with the kernels. After this much work, it gets only a share of the time.
const ALLOWANCE: Duration = Duration::from_secs(5);
const SHARE: f64 = 0.05;
/// How long `exit` waits for a build. If the driver is stuck, the program must still end.
const LONGEST_STOP: Duration = Duration::from_secs(30);

type Job = Box<dyn FnOnce() + Send>;

struct Thread {
    jobs: Sender<Job>,
    /// A child of `fork` has this record but not the thread.
    process: u32,
    start: Instant,
}

#[derive(Default)]
pub(super) struct Worker {
    thread: OnceLock<Option<Thread>>,
    waiting: AtomicUsize,
    busy: Mutex<Duration>,
    is_stopped: AtomicBool,
    /// Shared by the layer's threads while they are in the driver.
    driver: RwLock<()>,
}

impl Worker {
    fn thread(&self) -> Option<&Thread> {
        let start = || {
            let (sender, jobs) = channel::<Job>();
            let work = move || jobs.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(job)));
            system::spawn_quietly(work).ok()?;
            Some(Thread { jobs: sender, process: std::process::id(), start: Instant::now() })
        };
        self.thread.get_or_init(start).as_ref().filter(|thread| thread.process == std::process::id())
    }

    /// Does a job and waits for it. `None` if there is no thread, or if the job panics.
    pub(super) fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (sender, result) = channel();
        self.thread()?.jobs.send(Box::new(move || _ = sender.send(job()))).ok()?;
        result.recv().ok()
    }

    /// Does a job in the background, and returns `true`, if there is time for it.
    pub(super) fn post(&'static self, job: impl FnOnce() + Send + 'static) -> bool {
        let Some(thread) = self.thread() else { return false };
        if self.waiting.load(SeqCst) >= MOST_WAITING
            || *self.busy.lock() > ALLOWANCE + thread.start.elapsed().mul_f64(SHARE)
        {
            return false;
        }
        self.waiting.fetch_add(1, SeqCst);
        let timed = move || {
            self.waiting.fetch_sub(1, SeqCst);
            let start = Instant::now();
            if !self.is_stopped.load(SeqCst) {
                job();
            }
            *self.busy.lock() += start.elapsed();
        };
        thread.jobs.send(Box::new(timed)).is_ok()
    }

    /// Does work that calls the driver on one of the layer's threads, unless the process is ending.
    pub(super) fn in_driver<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let _inside = self.driver.read_recursive();
        (!self.is_stopped.load(SeqCst)).then(work)
    }

    /// Waits until the layer's threads have left the driver, for good.
    pub(super) fn stop(&self) {
        if !self.is_stopped.swap(true, SeqCst) {
            drop(self.driver.try_write_for(LONGEST_STOP));
        }
    }
}
