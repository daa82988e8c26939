//! The shape of the specialised `!DI*` metadata nodes of LLVM 7 to 23.
//!
//! One table of kinds and fields drives the parser, the printer and the verifier. A node stores one optional operand
//! per field, in the order of [`Kind::fields`]; an absent operand means the field's default.
//!
//! ```
//! use sinter_ir::di::{Kind, Vocabulary, dw};
//!
//! const SCOPE: usize = Kind::Location.field_index("scope").unwrap();
//! assert!(Kind::Location.fields()[SCOPE].required);
//! assert_eq!(Vocabulary::Tag.value(b"DW_TAG_member"), Some(dw::DW_TAG_member));
//! ```

pub mod dw;
mod field;
mod kind;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use field::Field;
pub use kind::Kind;
pub use vocabulary::Vocabulary;
pub(crate) use vocabulary::operation_arity;
#[doc(hidden)]
pub use {field::FieldType, kind::OLD_SUBPROGRAM_FIELDS, vocabulary::OLD_ENUM_CLASS_FLAG};
