//! The names under which pipeline text knows sinter's own passes.

use crate::ipo::AlwaysInline;
use crate::manager::Registry;

impl Default for Registry {
    /// A registry of all of sinter's passes.
    fn default() -> Self {
        let mut registry = Self::empty();
        registry.add_module_pass("always-inline", |_| Ok(AlwaysInline));
        registry.add_alias("default<O0>", "always-inline");
        registry
    }
}
