//! Typed 32-bit handles, and the side tables that analyses keep under them.
//!
//! A handle means something only to the module or body that made it. Handles of interned things are not ordered:
//! their values depend on which thread came first, and no output may.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// A position in a dense table.
pub trait Handle: Copy + Eq {
    /// The handle for a position.
    fn from_index(index: usize) -> Self;
    /// The position, from 0.
    fn index(self) -> usize;
}

/// Three bits are left for the tag of a `Value`.
pub(crate) const INDEX_LIMIT: usize = 1 << 29;

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                debug_assert!(index < INDEX_LIMIT, "a table outgrew its handles");
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Handle for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

handles! {
    /// An interned string of bytes.
    Name;
    /// An interned type.
    Type;
    /// A global variable, function, alias or ifunc.
    Global;
    /// A global that is a function.
    Func;
    /// A metadata node.
    Node;
    /// The interned attributes of one function, result or parameter.
    AttrSet;
    /// The interned attributes of a function or call, with those of its result and parameters.
    AttrList;
    /// An interned list of metadata attachments.
    Attachments;
    /// The interned index path of an `extractvalue` or `insertvalue`.
    Indices;
    /// The interned tags and sizes of a call's operand bundles.
    Bundles;
    /// An instruction of a body.
    #[derive(PartialOrd, Ord)]
    Inst;
    /// A basic block of a body.
    #[derive(PartialOrd, Ord)]
    Block;
    /// A parameter of a body; its index is its position.
    #[derive(PartialOrd, Ord)]
    Param;
}

impl From<Func> for Global {
    #[inline]
    fn from(func: Func) -> Self {
        Self(func.0)
    }
}

/// A value for every handle of one kind. Handles that were never written hold the default.
#[derive(Debug, Clone)]
pub struct SideTable<H, T> {
    items: Vec<T>,
    default: T,
    keys: PhantomData<H>,
}

impl<H: Handle, T: Clone> SideTable<H, T> {
    /// A table that holds `default` everywhere, with room for `len` handles.
    pub fn filled(len: usize, default: T) -> Self {
        Self { items: vec![default.clone(); len], default, keys: PhantomData }
    }

    /// Puts the default back everywhere, keeping the storage.
    pub fn clear(&mut self) {
        self.items.clear();
    }

    #[cold]
    fn grow_to(&mut self, index: usize) {
        const LEAST: usize = 16;
        self.items.resize((2 * index).max(LEAST), self.default.clone());
    }
}

impl<H: Handle, T: Clone + Default> Default for SideTable<H, T> {
    fn default() -> Self {
        Self::filled(0, T::default())
    }
}

impl<H: Handle, T> Index<H> for SideTable<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        self.items.get(handle.index()).unwrap_or(&self.default)
    }
}

impl<H: Handle, T: Clone> IndexMut<H> for SideTable<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        if handle.index() >= self.items.len() {
            self.grow_to(handle.index());
        }
        &mut self.items[handle.index()]
    }
}

/// A set of handles of one kind, one bit each.
#[derive(Debug, Clone)]
pub struct HandleSet<H> {
    words: Vec<u64>,
    keys: PhantomData<H>,
}

impl<H> Default for HandleSet<H> {
    fn default() -> Self {
        Self { words: Vec::new(), keys: PhantomData }
    }
}

impl<H: Handle> HandleSet<H> {
    /// Whether `handle` is in the set.
    #[inline]
    pub fn contains(&self, handle: H) -> bool {
        self.words.get(handle.index() / 64).is_some_and(|word| word >> (handle.index() % 64) & 1 == 1)
    }

    /// Adds `handle`, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, handle: H) -> bool {
        let (word, bit) = (handle.index() / 64, 1 << (handle.index() % 64));
        match self.words.get_mut(word) {
            Some(word) if *word & bit != 0 => return false,
            Some(word) => *word |= bit,
            None => self.push_word(word, bit),
        }
        true
    }

    #[cold]
    fn push_word(&mut self, position: usize, word: u64) {
        self.words.resize(position, 0);
        self.words.push(word);
    }

    /// Takes `handle` out, and returns whether it was there.
    #[inline]
    pub fn remove(&mut self, handle: H) -> bool {
        let present = self.contains(handle);
        if present {
            self.words[handle.index() / 64] &= !(1 << (handle.index() % 64));
        }
        present
    }
}

impl<H: Handle> FromIterator<H> for HandleSet<H> {
    fn from_iter<I: IntoIterator<Item = H>>(handles: I) -> Self {
        let mut set = Self::default();
        for handle in handles {
            set.insert(handle);
        }
        set
    }
}
