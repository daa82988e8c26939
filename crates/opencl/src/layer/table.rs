//! What the layer knows of the objects of one kind, for as long as the program has a reference to each.

use std::hash::Hash;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// A record that goes is handed back or dropped outside the lock, since it may own objects of the driver.
pub(super) struct Table<H, T>(Mutex<FxHashMap<H, Counted<T>>>);

struct Counted<T> {
    references: u32,
    record: T,
}

pub(super) enum Released<T> {
    Unknown,
    Alive,
    Gone(T),
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<H: Copy + Eq + Hash, T> Table<H, T> {
    /// Adds a new object, which has one reference.
    pub(super) fn insert(&self, handle: H, record: T) {
        let stale = self.0.lock().insert(handle, Counted { references: 1, record });
        drop(stale);
    }

    /// Returns whether the object is known.
    pub(super) fn retain(&self, handle: H) -> bool {
        self.0.lock().get_mut(&handle).map(|counted| counted.references += 1).is_some()
    }

    pub(super) fn release(&self, handle: H) -> Released<T> {
        let mut table = self.0.lock();
        let Some(counted) = table.get_mut(&handle) else { return Released::Unknown };
        counted.references -= 1;
        if counted.references > 0 {
            return Released::Alive;
        }
        table.remove(&handle).map_or(Released::Unknown, |counted| Released::Gone(counted.record))
    }

    pub(super) fn references(&self, handle: H) -> u32 {
        self.0.lock().get(&handle).map_or(0, |counted| counted.references)
    }

    /// `work` must not call the driver.
    pub(super) fn with<R>(&self, handle: H, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.lock().get_mut(&handle).map(|counted| work(&mut counted.record))
    }
}

impl<H: Copy + Eq + Hash, T: Clone> Table<H, T> {
    pub(super) fn get(&self, handle: H) -> Option<T> {
        self.with(handle, |record| record.clone())
    }

    pub(super) fn all(&self) -> Vec<T> {
        self.0.lock().values().map(|counted| counted.record.clone()).collect()
    }
}
