//! Answering a batch from the cache, or by fusing it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::batch::{Batch, Part};
use crate::cache::{Cache, Found};
use crate::module::ModuleKey;
use crate::options::{Limits, Options};
use crate::prove::prove;
use crate::recipe::Recipe;
use crate::saving;
use crate::shape::Key;
use crate::step::{Flushed, Step};

/// Fuses batches for one device, and remembers how. Threads may share one: none waits while another fuses.
#[derive(Debug, Default)]
pub struct Fuser {
    options: Options,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    cache: Cache,
    counters: Counters,
}

/// What a [`Fuser`] has done so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The batches that it has given steps for.
    pub batches: u64,
    /// Their launches.
    pub launches_in: u64,
    /// Their steps.
    pub launches_out: u64,
    /// How often it has fused launches anew.
    pub proofs: u64,
    /// How many of those times gave a module that their shape did not have yet.
    pub modules: u64,
    /// How often it has found a decision in the cache.
    pub cache_hits: u64,
    /// The shapes in the cache now.
    pub cached_shapes: usize,
    /// The memory that they take at most.
    pub cached_bytes: usize,
}

impl Fuser {
    /// One with an empty cache.
    pub fn new(options: Options) -> Self {
        Self { options, state: Mutex::default() }
    }

    /// Its limits, for [`Batch::is_full`].
    pub fn limits(&self) -> &Limits {
        &self.options.limits
    }

    /// What to launch in the place of `batch`. Launches that cannot be fused, for whatever reason, run as they are given.
    pub fn flush(&self, batch: &Batch) -> Flushed {
        self.answer(batch, |part, key| Some(self.fuse(part, key))).expect("each part has been answered")
    }

    /// Like [`flush`](Self::flush), but only from the cache, and so in microseconds.
    ///
    /// A host that must not wait launches the batch as it is after a miss, and flushes a copy on another thread.
    pub fn cached(&self, batch: &Batch) -> Option<Flushed> {
        self.answer(batch, |_, _| None)
    }

    fn answer(&self, batch: &Batch, on_miss: impl Fn(Part<'_>, Key) -> Option<Found>) -> Option<Flushed> {
        let mut flushed = Flushed::default();
        for part in batch.parts(self.limits().launches) {
            if let [launch] = part.launches {
                match launch.kernel.hindrance() {
                    Some(why) => Recipe::as_given(Vec::new(), format_args!("`{}` {why}", launch.kernel.name())).follow(
                        part,
                        None,
                        false,
                        &mut flushed,
                    ),
                    None => flushed.steps.push(Step::AsGiven(part.first)),
                }
                continue;
            }
            let key = Key::of(part);
            let cached = self.state().cache.find(&key, part);
            let is_cached = cached.is_some();
            let Found { recipe, module } = cached.or_else(|| on_miss(part, key))?;
            recipe.follow(part, module.as_ref(), is_cached, &mut flushed);
        }
        let counters = &mut self.state().counters;
        counters.batches += 1;
        counters.launches_in += batch.launches().len() as u64;
        counters.launches_out += flushed.steps.len() as u64;
        counters.cache_hits += flushed.decisions.iter().filter(|decision| decision.is_cached).count() as u64;
        Some(flushed)
    }

    fn fuse(&self, part: Part<'_>, key: Key) -> Found {
        let mut options = self.options.fusion.clone();
        // A shape that has come with two sets of numbers will come with more.
        options.general |= self.state().cache.has_shape(&key.shape);
        let proved = prove(part, &key.numbers, &options);
        let mut state = self.state();
        state.counters.proofs += 1;
        state.cache.add(key.shape, proved, self.limits())
    }

    /// Says that the host cannot compile this module. The batches that would need it run as they are given from now on.
    pub fn reject(&self, module: ModuleKey) {
        self.state().cache.reject(module);
    }

    /// The cache, for the host to store. It holds code that will be run, so it must be kept where nobody else can write.
    pub fn save(&self) -> Vec<u8> {
        saving::encode(&self.options.fusion, self.state().cache.entries())
    }

    /// Adds the shapes of a saved cache that this one lacks, and returns how many.
    ///
    /// An entry is ignored if it is damaged, or if it was saved by another version or for another device or options.
    pub fn load(&self, bytes: &[u8]) -> usize {
        let mut added = 0;
        for (shape, entry) in saving::decode(&self.options.fusion, bytes) {
            let cache = &mut self.state().cache;
            if !cache.has_shape(&shape) {
                cache.insert(shape, entry, self.limits());
                added += 1;
            }
        }
        added
    }

    /// What it has done so far.
    pub fn counters(&self) -> Counters {
        let State { cache, counters } = &*self.state();
        Counters {
            modules: cache.modules_made,
            cached_shapes: cache.entries().len(),
            cached_bytes: cache.bytes,
            ..*counters
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
