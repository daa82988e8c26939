//! What a program can notice of children and threads that are not its own.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering};

static CHILD_SIGNALS: AtomicU32 = AtomicU32::new(0);

/// Starts counting `SIGCHLD`.
pub fn watch_for_children() {
    extern "C" fn count(_: libc::c_int) {
        CHILD_SIGNALS.fetch_add(1, Ordering::SeqCst);
    }
    // SAFETY: the handler only changes an atomic.
    unsafe { libc::signal(libc::SIGCHLD, count as *const () as libc::sighandler_t) };
}

/// Whether there has been a `SIGCHLD`, or there is a child to wait for.
pub fn has_noticed_a_child() -> bool {
    // SAFETY: the status may be null.
    CHILD_SIGNALS.load(Ordering::SeqCst) > 0 || unsafe { libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) } >= 0
}

/// Blocks `SIGUSR1`, sends it to the process and takes it. Any other thread that does not block it would die of it.
pub fn take_a_signal() {
    let (mut set, mut signal) = (MaybeUninit::uninit(), 0);
    // SAFETY: the set is filled before it is read.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        libc::sigaddset(set.as_mut_ptr(), libc::SIGUSR1);
        libc::pthread_sigmask(libc::SIG_BLOCK, set.as_ptr(), std::ptr::null_mut());
        libc::kill(libc::getpid(), libc::SIGUSR1);
        libc::sigwait(set.as_ptr(), &raw mut signal);
    }
}
