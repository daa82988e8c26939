//! The buffers of a plan, by name.

use std::ops::Index;

use indexmap::IndexMap;

use super::Buffer;

/// Named buffers, in the order in which they were added. They can be indexed by name or by position.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Buffers(IndexMap<String, Buffer>);

impl Buffers {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The buffer of this name.
    pub fn get(&self, name: &str) -> Option<&Buffer> {
        self.0.get(name)
    }

    /// The buffer of this name, to change.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Buffer> {
        self.0.get_mut(name)
    }

    /// Where the buffer of this name stands.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    /// The name of the buffer at `position`.
    pub fn name(&self, position: usize) -> Option<&str> {
        self.0.get_index(position).map(|(name, _)| name.as_str())
    }

    /// Adds a buffer, or puts it in the place of the one that had its name and returns that.
    pub fn insert(&mut self, name: impl Into<String>, buffer: Buffer) -> Option<Buffer> {
        self.0.insert(name.into(), buffer)
    }

    /// Removes the buffer of this name. The others keep their order.
    pub fn remove(&mut self, name: &str) -> Option<Buffer> {
        self.0.shift_remove(name)
    }

    /// Their names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Each with its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Buffer)> {
        self.names().zip(self.0.values())
    }
}

impl<N: Into<String>> FromIterator<(N, Buffer)> for Buffers {
    fn from_iter<I: IntoIterator<Item = (N, Buffer)>>(buffers: I) -> Self {
        Self(buffers.into_iter().map(|(name, buffer)| (name.into(), buffer)).collect())
    }
}

impl Index<&str> for Buffers {
    type Output = Buffer;

    fn index(&self, name: &str) -> &Buffer {
        &self.0[name]
    }
}

impl Index<usize> for Buffers {
    type Output = Buffer;

    fn index(&self, position: usize) -> &Buffer {
        &self.0[position]
    }
}
