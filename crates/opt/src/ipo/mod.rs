//! Passes that look across functions.

mod always_inline;
mod global_dce;
pub mod inline;
mod inliner;
mod internalize;

pub use always_inline::AlwaysInline;
pub use global_dce::GlobalDce;
pub use inliner::{Candidate, Decision, Inline};
pub use internalize::Internalize;
