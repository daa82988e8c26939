//! Passes that look across functions.

mod always_inline;
pub mod inline;

pub use always_inline::AlwaysInline;
