//! Sharing work among threads, with results in the order of the input. Without the `parallel` feature there is one.

/// Work on fewer instructions than this is done before threads would have started.
const WORTH_THREADS: usize = 20_000;

/// How many workers to give a job of about this many instructions. A small job does not start the thread pool.
pub fn worker_count(instructions: usize) -> usize {
    #[cfg(feature = "parallel")]
    let available = rayon::current_num_threads;
    #[cfg(not(feature = "parallel"))]
    let available = || 1;
    if instructions < WORTH_THREADS { 1 } else { available() }
}

/// Applies `work` to every item, with one thread for each of `workers`, which hold scratch space and caches.
pub fn map<W: Send, T: Sync, R: Send>(workers: &mut [W], items: &[T], work: impl Fn(&mut W, &T) -> R + Sync) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if workers.len() > 1 {
        use std::sync::atomic::{AtomicUsize, Ordering};

        use rayon::prelude::*;

        let taken = AtomicUsize::new(0);
        let take = || Some(taken.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < items.len());
        let drain =
            |worker: &mut W| std::iter::from_fn(take).map(|at| (at, work(worker, &items[at]))).collect::<Vec<_>>();
        let mut results: Vec<(usize, R)> = workers.par_iter_mut().flat_map_iter(drain).collect();
        results.sort_by_cached_key(|result| result.0);
        return results.into_iter().map(|result| result.1).collect();
    }
    items.iter().map(|item| work(&mut workers[0], item)).collect()
}
