//! A table that gives equal items the same position, and grows through a shared reference.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::arena::Arena;

const SHARDS: usize = 8;

/// The hash is kept so that growing the index does not touch the items.
#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    position: u32,
}

/// A cache line each, so that threads in different shards do not meet.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Entry>>);

pub(crate) struct Interner<T> {
    items: Arena<T>,
    shards: Box<[Shard; SHARDS]>,
}

/// No lock here guards an invariant that a panic elsewhere could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(crate) fn hash_of(key: impl Hash) -> u32 {
    let hash = FxBuildHasher.hash_one(key);
    (hash ^ (hash >> 32)) as u32
}

/// A hash under which `%sum10` to `%sum19` lie side by side in a table. Compilers number their names, and in a table
/// that has outgrown the processor's caches, this lets ten of them share one miss.
#[inline]
pub fn hash_name(name: &[u8]) -> u32 {
    match name {
        [stem @ .., digit @ b'0'..=b'9'] => hash_of(stem).wrapping_add((*digit).into()),
        _ => hash_of(name),
    }
}

/// What a table needs of a hash: it takes its bucket from the low bits, and its tag from the high ones.
#[inline]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(hash)
}

#[inline]
fn shard_of(hash: u32) -> usize {
    (hash >> (u32::BITS - SHARDS.ilog2())) as usize
}

impl<T> Interner<T> {
    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> &T {
        self.items.get(position)
    }

    /// The caller keeps the item's key as it is, or calls [`Self::unindex`] first.
    pub(crate) fn get_mut(&mut self, position: usize) -> &mut T {
        self.items.get_mut(position)
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn settle(&mut self) {
        self.items.settle();
    }

    pub(crate) fn find(&self, hash: u32, is_equal: impl Fn(&T) -> bool) -> Option<usize> {
        let index = lock(&self.shards[shard_of(hash)].0);
        let found = index.find(spread(hash), |entry| entry.hash == hash && is_equal(self.get(entry.position as usize)));
        found.map(|entry| entry.position as usize)
    }

    /// Finds the item that `key` stands for, or adds the one that `make` builds from it.
    #[inline]
    pub(crate) fn intern<K: Hash>(
        &self,
        key: K,
        is_equal: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> usize {
        self.intern_hashed(hash_of(&key), key, is_equal, make)
    }

    /// As [`Self::intern`], for a table whose owner does all the hashing.
    #[inline]
    pub(crate) fn intern_hashed<K>(
        &self,
        hash: u32,
        key: K,
        is_equal: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> usize {
        let mut index = lock(&self.shards[shard_of(hash)].0);
        let matches = |entry: &Entry| entry.hash == hash && is_equal(self.get(entry.position as usize), &key);
        if let Some(entry) = index.find(spread(hash), matches) {
            return entry.position as usize;
        }
        let item = make(key);
        let position = self.items.push_with(|_| item);
        index.insert_unique(spread(hash), Entry { hash, position: position as u32 }, |entry| spread(entry.hash));
        position
    }

    /// Adds an item that has an identity of its own; `make` is told its position.
    pub(crate) fn push_unindexed(&self, make: impl FnOnce(usize) -> T) -> usize {
        self.items.push_with(make)
    }

    /// Makes the item at `position` findable, unless an equal one is: returns the position that stands for both.
    pub(crate) fn index(&mut self, position: usize) -> usize
    where
        T: Hash + Eq,
    {
        let (items, item) = (&self.items, self.items.get(position));
        let hash = hash_of(item);
        let index = self.shards[shard_of(hash)].0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let matches = |entry: &Entry| entry.hash == hash && items.get(entry.position as usize) == item;
        let entry = index.entry(spread(hash), matches, |entry| spread(entry.hash));
        entry.or_insert(Entry { hash, position: position as u32 }).get().position as usize
    }

    pub(crate) fn unindex(&mut self, position: usize)
    where
        T: Hash,
    {
        let hash = hash_of(self.get(position));
        let mut index = lock(&self.shards[shard_of(hash)].0);
        if let Ok(entry) = index.find_entry(spread(hash), |entry| entry.position as usize == position) {
            entry.remove();
        }
    }
}

impl<T: Hash + Eq + Clone> Interner<Box<[T]>> {
    #[inline]
    pub(crate) fn intern_slice(&self, items: &[T]) -> usize {
        self.intern(items, |known, items| **known == **items, Box::from)
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Arena::default(), shards: Box::default() }
    }
}

impl<T: Clone> Clone for Interner<T> {
    fn clone(&self) -> Self {
        // The index comes first: whatever it names was pushed before, even if another thread is interning.
        let shards = self.shards.each_ref().map(|shard| Shard(Mutex::new(lock(&shard.0).clone())));
        Self { items: self.items.clone(), shards: Box::new(shards) }
    }
}
