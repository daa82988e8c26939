//! Threads, processes and exit handlers that the program under the layer does not notice.

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd};
use std::ptr::{null, null_mut};
use std::thread::JoinHandle;
use std::time::Duration;

/// Enough for a driver's compiler, whatever the program's own threads have.
const THREAD_STACK: usize = 32 << 20;
const WAITER_STACK: usize = 256 << 10;

/// Starts a thread that takes none of the program's signals. What it does cannot raise one either: a write past the
/// limit on a file's size, for one, just fails.
pub(crate) fn spawn_quietly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read. The new thread inherits the mask, which this one then takes back.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let thread = std::thread::Builder::new().name("sinter".into()).stack_size(THREAD_STACK).spawn(work);
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
        thread
    }
}

/// Has `handler` called at exit, ahead of all that has been registered so far.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the layer is linked so that it is never unloaded.
    unsafe { libc::atexit(handler) };
}

/// Keeps the library that holds `function` in memory, even if the program unloads it.
pub(crate) fn keep_loaded(function: *const c_void) {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `info` is read only once it has been filled, and `RTLD_NOLOAD` loads nothing new.
    unsafe {
        if libc::dladdr(function, info.as_mut_ptr()) != 0 {
            libc::dlopen(info.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

pub(crate) fn is_main_thread() -> bool {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 == std::process::id() }
}

pub(crate) fn user() -> u32 {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// A file that is in no folder, so that nothing is left behind however the process ends.
pub(crate) fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new and nobody else's.
    let file = unsafe {
        let descriptor = libc::memfd_create(c"sinter".as_ptr(), libc::MFD_CLOEXEC);
        if descriptor < 0 { Err(io::Error::last_os_error()) } else { Ok(File::from_raw_fd(descriptor)) }
    };
    // If the program has closed a standard stream, the first descriptor is that stream's. A copy's never is.
    file?.try_clone()
}

/// All that the waiter needs, prepared beforehand since it may not allocate.
struct Job {
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    streams: [c_int; 3],
    limit: libc::timespec,
}

/// Runs a program on these standard streams, and returns whether it succeeded within `limit`. `arguments` start with
/// its path. This thread must be one of [`spawn_quietly`].
///
/// An ordinary child would send the host a `SIGCHLD`, and could be reaped by its `wait`. So the parent of this one is
/// a waiter: a process that shares our memory, is made to signal nobody, and that `wait` does not see.
pub(crate) fn run_unnoticed(
    arguments: &[CString],
    environment: &[CString],
    streams: [&File; 3],
    limit: Duration,
) -> io::Result<bool> {
    let pointers = |strings: &[CString]| strings.iter().map(|string| string.as_ptr()).chain([null()]).collect();
    let job = Job {
        arguments: pointers(arguments),
        environment: pointers(environment),
        streams: streams.map(File::as_raw_fd),
        limit: libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: 0 },
    };
    let (mut stack, mut status) = (vec![0_u128; WAITER_STACK / size_of::<u128>()], 0);
    // SAFETY: `CLONE_VFORK` stops this thread until the waiter has ended, so the job and the stack outlive it, and it
    // has the thread's own variables, such as `errno`, to itself. Signals are blocked, so no handler runs in it.
    unsafe {
        let top = stack.as_mut_ptr_range().end.cast();
        let waiter = libc::clone(wait_for, top, libc::CLONE_VM | libc::CLONE_VFORK, (&raw const job).cast_mut().cast());
        if waiter < 0 || libc::waitpid(waiter, &raw mut status, libc::__WCLONE) < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(status == 0)
}

/// The waiter. It has descriptors and signal handlers of its own.
extern "C" fn wait_for(job: *mut c_void) -> c_int {
    let (mut child, mut status, mut ended) = (0, 1, MaybeUninit::uninit());
    // SAFETY: the job is that of `run_unnoticed`, whose lists end in null. None of these calls allocates or takes a lock.
    unsafe {
        let job = &*job.cast::<Job>();
        for (number, stream) in (0..).zip(job.streams) {
            libc::dup2(stream, number);
        }
        // Whoever reads a pipe of the host's must not have to wait for the child to close it.
        libc::syscall(libc::SYS_close_range, 3, c_int::MAX, 0);
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let (arguments, environment) = (job.arguments.as_ptr().cast(), job.environment.as_ptr().cast());
        if libc::posix_spawn(&raw mut child, job.arguments[0], null(), null(), arguments, environment) != 0 {
            return 1;
        }
        libc::sigemptyset(ended.as_mut_ptr());
        libc::sigaddset(ended.as_mut_ptr(), libc::SIGCHLD);
        while libc::waitpid(child, &raw mut status, libc::WNOHANG) == 0 {
            let has_timed_out = libc::sigtimedwait(ended.as_ptr(), null_mut(), &job.limit) < 0;
            if has_timed_out && *libc::__errno_location() == libc::EAGAIN {
                libc::kill(child, libc::SIGKILL);
            }
        }
    }
    c_int::from(status != 0)
}
