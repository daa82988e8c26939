//! Recipes and their modules by shape, within a limit on their memory.

use std::sync::Arc;

use hashlink::{LinkedHashMap, LinkedHashSet};
use serde::{Deserialize, Serialize};

use crate::batch::Part;
use crate::module::{FusedModule, ModuleKey};
use crate::options::Limits;
use crate::prove::Proved;
use crate::recipe::{Recipe, allocated};
use crate::shape::{Key, Shape};

/// What the map needs for an entry, beside the entry's own lists.
const ENTRY_OVERHEAD: usize = 256;
/// So many modules that the host could not compile are remembered.
const MOST_REJECTED: usize = 1024;

/// All that is known of one shape.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The one that was used last is last.
    variants: Vec<Arc<Recipe>>,
    /// They stay when their variants go, since the host has compiled them.
    modules: Vec<Arc<FusedModule>>,
}

/// A recipe with its module, unless it has none or that does not compile.
pub(crate) struct Found {
    pub(crate) recipe: Arc<Recipe>,
    pub(crate) module: Option<Arc<FusedModule>>,
}

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// The one that was used last is last.
    entries: LinkedHashMap<Shape, Entry>,
    rejected: LinkedHashSet<ModuleKey>,
    pub(crate) bytes: usize,
    /// How many modules have been added to an entry.
    pub(crate) modules_made: u64,
}

impl Entry {
    fn size(&self, shape: &Shape) -> usize {
        let recipes: usize = self.variants.iter().map(|recipe| recipe.size()).sum();
        let modules: usize = self.modules.iter().map(|module| size_of::<FusedModule>() + module.text().len()).sum();
        ENTRY_OVERHEAD + allocated(shape) + allocated(&self.variants) + allocated(&self.modules) + recipes + modules
    }

    fn module(&self, key: ModuleKey) -> Option<&Arc<FusedModule>> {
        self.modules.iter().find(|module| module.key() == key)
    }

    /// Its newest recipe.
    fn found(&self, rejected: &LinkedHashSet<ModuleKey>) -> Found {
        let recipe = self.variants.last().expect("an entry has a recipe").clone();
        match recipe.fused.as_ref().map(|fused| fused.module) {
            Some(key) if rejected.contains(&key) => Found {
                recipe: Recipe::as_given(Vec::new(), "their fused module does not compile").into(),
                module: None,
            },
            key => Found { module: key.and_then(|key| self.module(key)).cloned(), recipe },
        }
    }
}

impl Cache {
    pub(crate) fn has_shape(&self, shape: &Shape) -> bool {
        self.entries.contains_key(shape)
    }

    pub(crate) fn find(&mut self, key: &Key, part: Part<'_>) -> Option<Found> {
        let entry = self.entries.to_back(&key.shape)?;
        let position = entry.variants.iter().rposition(|recipe| recipe.serves(part, &key.numbers))?;
        entry.variants[position..].rotate_left(1);
        Some(entry.found(&self.rejected))
    }

    /// Adds a recipe, and returns what to follow, which is not that one if the shape has too many modules.
    pub(crate) fn add(&mut self, shape: Shape, proved: Proved, limits: &Limits) -> Found {
        let (Proved { mut recipe, module }, mut entry) = (proved, self.remove(&shape).unwrap_or_default());
        if let Some(module) = module.filter(|module| entry.module(module.key()).is_none()) {
            if entry.modules.len() < limits.modules {
                entry.modules.push(module.into());
                self.modules_made += 1;
            } else {
                let why = format!("they would need a new module, and their shape has {}", entry.modules.len());
                recipe = Recipe { values: recipe.values, ..Recipe::as_given(recipe.numbers, why) };
            }
        }
        entry.variants.push(recipe.into());
        let found = entry.found(&self.rejected);
        self.insert(shape, entry, limits);
        found
    }

    pub(crate) fn insert(&mut self, shape: Shape, mut entry: Entry, limits: &Limits) {
        self.remove(&shape);
        entry.variants.drain(..entry.variants.len().saturating_sub(limits.variants.max(1)));
        // One shape must not lose its modules for the sake of its oldest proofs.
        while entry.variants.len() > 1 && entry.size(&shape) > limits.cache_bytes {
            entry.variants.remove(0);
        }
        self.bytes += entry.size(&shape);
        self.entries.insert(shape, entry);
        while self.bytes > limits.cache_bytes
            && let Some((shape, oldest)) = self.entries.pop_front()
        {
            self.bytes -= oldest.size(&shape);
        }
    }

    fn remove(&mut self, shape: &Shape) -> Option<Entry> {
        let (shape, entry) = self.entries.remove_entry(shape)?;
        self.bytes -= entry.size(&shape);
        Some(entry)
    }

    pub(crate) fn reject(&mut self, key: ModuleKey) {
        self.rejected.insert(key);
        if self.rejected.len() > MOST_REJECTED {
            self.rejected.pop_front();
        }
    }

    /// The entries, starting with the one that was used longest ago.
    pub(crate) fn entries(&self) -> impl ExactSizeIterator<Item = (&Shape, &Entry)> {
        self.entries.iter()
    }
}
