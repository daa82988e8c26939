//! What the names and numbers of one namespace stand for.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::cursor::Ident;

pub(crate) struct Symbols<'t, T> {
    named: FxHashMap<Cow<'t, [u8]>, T>,
    dense: Vec<Option<T>>,
    /// Numbers may have gaps, and a huge one must not cost memory.
    sparse: FxHashMap<u32, T>,
    count: usize,
    /// The number that the next definition without a name gets.
    pub(crate) next_number: u32,
}

impl<T> Default for Symbols<'_, T> {
    fn default() -> Self {
        Self { named: FxHashMap::default(), dense: Vec::new(), sparse: FxHashMap::default(), count: 0, next_number: 0 }
    }
}

impl<'t, T: Copy> Symbols<'t, T> {
    #[inline(always)]
    pub(crate) fn get(&self, ident: &Ident<'t>) -> Option<T> {
        match ident {
            Ident::Number(number) => self.numbered(*number),
            Ident::Name(name) => self.named.get(&**name).copied(),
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
            Ident::Name(name) => drop(self.named.insert(name, item)),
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
        self.named.values_mut().chain(self.dense.iter_mut().flatten()).chain(self.sparse.values_mut())
    }

    pub(crate) fn clear(&mut self) {
        // Clearing a table costs its capacity, which one large function must not make every later one pay.
        if self.named.capacity() > 1024 {
            self.named = FxHashMap::default();
        }
        self.named.clear();
        self.dense.clear();
        (self.sparse, self.count, self.next_number) = (FxHashMap::default(), 0, 0);
    }
}
