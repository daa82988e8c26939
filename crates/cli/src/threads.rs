//! The pool that the libraries share their work out on.

use crate::failure::Failure;

/// Sets the size of the pool. Left alone, it starts when a module first proves large enough to need it.
pub(crate) fn start(threads: Option<u16>) -> Result<(), Failure> {
    let Some(threads) = threads else { return Ok(()) };
    // This thread is one of the workers, so a pool of one starts no other.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).use_current_thread();
    pool.build_global().map_err(|error| Failure::error(format!("cannot start {threads} threads: {error}")))
}
