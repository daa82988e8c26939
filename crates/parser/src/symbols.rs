//! What the names and numbers of one namespace stand for.

use std::borrow::Cow;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use sinter_ir::{hash_name, spread};

use crate::cursor::Ident;

pub(crate) struct Symbols<'t, T> {
    named: Named<'t, T>,
    dense: Vec<Option<T>>,
    /// Numbers may have gaps, and a huge one must not cost memory.
    sparse: FxHashMap<u32, T>,
    count: usize,
    /// The number that the next definition without a name gets.
    pub(crate) next_number: u32,
}

impl<T> Default for Symbols<'_, T> {
    fn default() -> Self {
        Self { named: Named::default(), dense: Vec::new(), sparse: FxHashMap::default(), count: 0, next_number: 0 }
    }
}

impl<'t, T: Copy> Symbols<'t, T> {
    #[inline(always)]
    pub(crate) fn get(&self, ident: &Ident<'t>) -> Option<T> {
        match ident {
            Ident::Number(number) => self.numbered(*number),
            Ident::Name(name) => self.named.get(name),
        }
    }

    #[inline(always)]
    pub(crate) fn numbered(&self, number: u32) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(&Some(item)) => Some(item),
            _ if self.sparse.is_empty() => None,
            _ => self.sparse.get(&number).copied(),
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, ident: Ident<'t>, item: T) {
        self.count += 1;
        match ident {
            Ident::Number(number) if number as usize == self.dense.len() => self.dense.push(Some(item)),
            Ident::Number(number) if (number as usize) < self.dense.len() => self.dense[number as usize] = Some(item),
            _ => self.insert_elsewhere(ident, item),
        }
    }

    fn insert_elsewhere(&mut self, ident: Ident<'t>, item: T) {
        match ident {
            Ident::Name(name) => self.named.insert(name, item),
            Ident::Number(number) if number as usize > 256 * self.count => drop(self.sparse.insert(number, item)),
            Ident::Number(number) => {
                self.dense.resize(number as usize, None);
                self.dense.push(Some(item));
            }
        }
    }

    /// The identifier that a definition gets: the one written, or else the next number.
    /// Numbers may skip ahead but not go back, in which case this gives `None`.
    #[inline(always)]
    pub(crate) fn claim(&mut self, written: Option<Ident<'t>>) -> Option<Ident<'t>> {
        let number = match written {
            Some(Ident::Name(name)) if !name.is_empty() => return Some(Ident::Name(name)),
            Some(Ident::Number(number)) => Some(number).filter(|&number| number >= self.next_number)?,
            _ => self.next_number,
        };
        self.next_number = number.checked_add(1)?;
        Some(Ident::Number(number))
    }

    pub(crate) fn items_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.named
            .items
            .iter_mut()
            .map(|entry| &mut entry.1)
            .chain(self.dense.iter_mut().flatten())
            .chain(self.sparse.values_mut())
    }

    pub(crate) fn clear(&mut self) {
        self.named.clear();
        self.dense.clear();
        (self.sparse, self.count, self.next_number) = (FxHashMap::default(), 0, 0);
    }
}

/// A map whose hashed part is small, and grows without a look at the names. A huge function would otherwise miss the
/// processor's cache at every step.
struct Named<'t, T> {
    /// Part of each name's hash, and its position in `items`.
    index: HashTable<(u32, u32)>,
    items: Vec<(Cow<'t, [u8]>, T)>,
}

impl<T> Default for Named<'_, T> {
    fn default() -> Self {
        Self { index: HashTable::new(), items: Vec::new() }
    }
}

impl<'t, T: Copy> Named<'t, T> {
    #[inline]
    fn position(&self, name: &[u8], hash: u32) -> Option<usize> {
        let matches = |&(own, position): &(u32, u32)| own == hash && self.items[position as usize].0 == name;
        self.index.find(spread(hash), matches).map(|entry| entry.1 as usize)
    }

    fn get(&self, name: &[u8]) -> Option<T> {
        self.position(name, hash_name(name)).map(|position| self.items[position].1)
    }

    fn insert(&mut self, name: Cow<'t, [u8]>, item: T) {
        let hash = hash_name(&name);
        if let Some(position) = self.position(&name, hash) {
            return self.items[position].1 = item;
        }
        self.index.insert_unique(spread(hash), (hash, self.items.len() as u32), |entry| spread(entry.0));
        self.items.push((name, item));
    }

    fn clear(&mut self) {
        // Clearing a table costs its capacity, which one large function must not make every later one pay.
        if self.index.capacity() > 1024 {
            self.index = HashTable::new();
        }
        self.index.clear();
        self.items.clear();
    }
}
