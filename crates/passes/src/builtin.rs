//! The names under which pipeline text knows sinter's own passes.

use crate::manager::Registry;

impl Default for Registry {
    /// A registry of all of sinter's passes.
    fn default() -> Self {
        let mut registry = Self::empty();
        registry.add_alias("default<O0>", "");
        registry
    }
}
