//! The bytes of one allocation, with what is uninitialised, poison or part of a pointer.

use std::ops::Range;

use sinter_ir::{Func, Global};

use crate::code::Pc;
use crate::freedom::Freedom;
use crate::lane::{Lane, NOWHERE, Origin, mask};
use crate::outcome::Contents;
use crate::race::Shadow;
use crate::sharing::Sharing;

const POISON_TAG: u32 = 1 << 31;
/// An entry of [`Object::writers`] is a turn above this many bits of freedom.
const FREEDOM_BITS: u32 = 4;
pub(crate) const MAX_TURN: u32 = u32::MAX >> FREEDOM_BITS;

/// What an object is.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Free,
    Stack(Pc),
    Variable(Global),
    /// A variable that the module does not define.
    Missing(Global),
    Function(Func),
    /// What the plan or the embedder provides, in words.
    Named(String),
}

#[derive(Default)]
pub(crate) struct Object {
    pub(crate) origin: Origin,
    pub(crate) base: u64,
    pub(crate) role: Role,
    pub(crate) sharing: Sharing,
    pub(crate) shadow: Shadow,
    pub(crate) bytes: Vec<u8>,
    /// The uninitialised bits of each byte; empty while there are none.
    unknown: Vec<u8>,
    /// For each byte, its origin and whether it is poison; empty while no byte has either.
    tags: Vec<u32>,
    /// For each byte, the turn in which it was written and the freedom of its value, or 0 if it never was. It is kept
    /// only in runs that are compared.
    writers: Vec<u32>,
    /// Whether such a run has read a byte that it had not written.
    pub(crate) is_input: bool,
}

#[inline]
fn read_le(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

#[inline]
fn write_le(bytes: &mut [u8], bits: u64) {
    match bytes.len() {
        4 => bytes.copy_from_slice(&(bits as u32).to_le_bytes()),
        8 => bytes.copy_from_slice(&bits.to_le_bytes()),
        _ => bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(to, from)| *to = from),
    }
}

/// Part of a table that is left empty while it is all zeros, unless zeros are all there is to write.
#[inline]
fn sparse<T: Clone + Default>(table: &mut Vec<T>, len: usize, range: Range<usize>, needed: bool) -> Option<&mut [T]> {
    if needed && table.is_empty() {
        table.resize(len, T::default());
    }
    table.get_mut(range)
}

impl Object {
    /// Makes it hold `len` uninitialised bytes.
    pub(crate) fn reset(&mut self, len: usize) {
        self.bytes.clear();
        self.bytes.resize(len, 0);
        self.unknown.clear();
        self.unknown.resize(len, u8::MAX);
        self.tags.clear();
        self.writers.clear();
    }

    pub(crate) fn set_contents(&mut self, bytes: Vec<u8>) {
        (self.bytes, self.unknown, self.tags) = (bytes, Vec::new(), Vec::new());
        (self.writers, self.is_input) = (Vec::new(), false);
    }

    pub(crate) fn contents(&self) -> Contents {
        let mut unknown = self.unknown.clone();
        for (at, _) in self.tags.iter().enumerate().filter(|(_, tag)| **tag & POISON_TAG != 0) {
            unknown.resize(self.bytes.len(), 0);
            unknown[at] = u8::MAX;
        }
        Contents::new(self.bytes.clone(), unknown)
    }

    #[inline]
    pub(crate) fn load(&self, range: Range<usize>, width: u8) -> Lane {
        let mut lane = Lane::of(read_le(&self.bytes[range.clone()]) & mask(width));
        lane.unknown = self.unknown.get(range.clone()).map_or(0, read_le) & mask(width);
        if let Some(tags) = self.tags.get(range) {
            lane.poison = tags.iter().any(|tag| tag & POISON_TAG != 0);
            lane.origin = if tags.iter().all(|&tag| tag == tags[0]) { tags[0] & !POISON_TAG } else { NOWHERE };
        }
        lane
    }

    #[inline]
    pub(crate) fn store(&mut self, range: Range<usize>, lane: Lane) {
        let (len, tag) = (self.bytes.len(), lane.origin | if lane.poison { POISON_TAG } else { 0 });
        write_le(&mut self.bytes[range.clone()], lane.bits);
        if let Some(unknown) = sparse(&mut self.unknown, len, range.clone(), lane.unknown != 0) {
            write_le(unknown, lane.unknown);
        }
        if let Some(tags) = sparse(&mut self.tags, len, range, tag != 0) {
            tags.fill(tag);
        }
    }

    /// Remembers that a value with this freedom was written in `turn`.
    pub(crate) fn note_write(&mut self, range: Range<usize>, freedom: Freedom, turn: u32) {
        if let Some(writers) = sparse(&mut self.writers, self.bytes.len(), range, true) {
            writers.fill(turn << FREEDOM_BITS | u32::from(freedom.bits()));
        }
    }

    /// The freedom of a value that is read in `turn`. Private memory may become registers, so barriers hide nothing.
    pub(crate) fn note_read(&mut self, range: Range<usize>, turn: u32) -> Freedom {
        let writers = self.writers.get(range).unwrap_or(&[0]);
        self.is_input |= writers.contains(&0);
        let freedom = |&writer: &u32| match self.sharing == Sharing::Private || writer >> FREEDOM_BITS == turn {
            true => Freedom::from_bits_truncate(writer as u8),
            false => Freedom::FIXED,
        };
        let first = freedom(&writers[0]);
        if writers.iter().all(|writer| freedom(writer) == first) { first } else { Freedom::empty() }
    }

    /// A copy of some bytes, to [`paste`](Self::paste) elsewhere.
    pub(crate) fn cut(&self, range: Range<usize>) -> Self {
        Self {
            bytes: self.bytes[range.clone()].to_vec(),
            unknown: self.unknown.get(range.clone()).unwrap_or_default().to_vec(),
            tags: self.tags.get(range).unwrap_or_default().to_vec(),
            ..Self::default()
        }
    }

    pub(crate) fn paste(&mut self, range: Range<usize>, from: &Self) {
        fn paste<T: Copy + Default + PartialEq>(table: &mut Vec<T>, len: usize, range: Range<usize>, from: &[T]) {
            match sparse(table, len, range, from.iter().any(|entry| *entry != T::default())) {
                Some(to) if from.is_empty() => to.fill(T::default()),
                Some(to) => to.copy_from_slice(from),
                None => {}
            }
        }
        self.bytes[range.clone()].copy_from_slice(&from.bytes);
        paste(&mut self.unknown, self.bytes.len(), range.clone(), &from.unknown);
        paste(&mut self.tags, self.bytes.len(), range, &from.tags);
    }
}
