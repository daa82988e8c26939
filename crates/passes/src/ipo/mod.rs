//! Passes that look across functions.

mod always_inline;
mod global_dce;
pub mod inline;

pub use always_inline::AlwaysInline;
pub use global_dce::GlobalDce;
