//! A list that grows through a shared reference, and is read nearly as fast as a `Vec`.

/// So many new items are worth [settling](Arena::settle) whenever there is a chance.
const BATCH: usize = 992;

/// Items keep their positions. New ones go to a concurrent list, which takes several steps to index, and move to a plain
/// one when the owner has exclusive access.
pub(crate) struct Arena<T> {
    settled: Vec<T>,
    recent: boxcar::Vec<T>,
}

const FOREIGN: &str = "a handle belongs to the module that made it";

impl<T> Arena<T> {
    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> &T {
        self.settled.get(position).unwrap_or_else(|| self.get_recent(position))
    }

    #[inline(never)]
    fn get_recent(&self, position: usize) -> &T {
        self.recent.get(position - self.settled.len()).expect(FOREIGN)
    }

    pub(crate) fn get_mut(&mut self, position: usize) -> &mut T {
        if self.recent.count() >= BATCH {
            self.settle();
        }
        match position.checked_sub(self.settled.len()) {
            Some(later) => self.recent.get_mut(later).expect(FOREIGN),
            None => &mut self.settled[position],
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.settled.len() + self.recent.count()
    }

    /// Adds what `make` builds from its position, and returns that.
    #[inline]
    pub(crate) fn push_with(&self, make: impl FnOnce(usize) -> T) -> usize {
        let first = self.settled.len();
        first + self.recent.push_with(|later| make(first + later))
    }

    pub(crate) fn settle(&mut self) {
        if !self.recent.is_empty() {
            self.settled.reserve(self.recent.count());
            self.settled.extend(std::mem::take(&mut self.recent));
        }
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { settled: Vec::new(), recent: boxcar::Vec::new() }
    }
}

impl<T: Clone> Clone for Arena<T> {
    /// Waits for any push that is half done, so that every item keeps its position.
    fn clone(&self) -> Self {
        let len = self.recent.iter().last().map_or(0, |(position, _)| position + 1);
        let finished = |position| loop {
            match self.recent.get(position) {
                Some(item) => break item.clone(),
                None => std::thread::yield_now(),
            }
        };
        Self { settled: self.settled.iter().cloned().chain((0..len).map(finished)).collect(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::{Arena, BATCH};

    #[test]
    fn items_keep_their_positions() {
        let mut arena = Arena::default();
        for position in 0..3 * BATCH {
            assert_eq!(arena.push_with(|own| own), position);
            *arena.get_mut(position / 2) += 0;
            if position == 5 {
                arena.settle();
            }
        }
        for arena in [&arena, &arena.clone()] {
            assert!((0..3 * BATCH).eq((0..arena.len()).map(|position| *arena.get(position))));
        }
    }
}
