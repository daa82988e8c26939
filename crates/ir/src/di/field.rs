//! What the table says about one field, and the shorthand it is written in.

use super::vocabulary::Vocabulary;

/// A `name: value` pair that a kind of node may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The label, without its colon.
    pub name: &'static str,
    /// What may follow the label.
    #[doc(hidden)]
    pub ty: FieldType,
    /// The number or truth value that absence stands for, or [`Field::NO_DEFAULT`]. Where it is 0, nodes and strings
    /// default to `null` and `""`.
    pub default: i64,
    /// Whether the parser insists on it.
    pub required: bool,
    /// Whether LLVM prints it even when it is null, empty or the default.
    pub always_printed: bool,
    /// Whether a node may be given as `null`, or a string as `""`.
    pub nullable: bool,
    /// The oldest LLVM that reads it.
    pub since: u8,
}

/// What a field may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata operand: usually `!7` or `null`, but also `!"text"` or `i64 8`.
    Node,
    /// A quoted string.
    String,
    /// `true` or `false`.
    Bool,
    /// A number from 0 to `max`.
    Unsigned {
        /// The greatest value allowed.
        max: u64,
    },
    /// A signed 64-bit number.
    Signed,
    /// A number of any size.
    WideInt,
    /// A signed 64-bit number, or a node that computes one.
    SignedOrNode,
    /// An unsigned 64-bit number or, since LLVM 21, a node that computes one.
    UnsignedOrNode,
    /// A word of the vocabulary, or a number up to [`Vocabulary::max`].
    Enum(Vocabulary),
    /// Words of the vocabulary and numbers, joined by `|`.
    Flags(Vocabulary),
}

impl Field {
    /// The default of a field for which every value, even 0 or `""`, differs from absence.
    pub const NO_DEFAULT: i64 = i64::MIN;

    pub(super) const fn new(name: &'static str, ty: FieldType) -> Self {
        Self { name, ty, default: 0, required: false, always_printed: false, nullable: true, since: 7 }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub(super) const fn always_printed(self) -> Self {
        Self { always_printed: true, ..self }
    }

    /// Present in every text that LLVM reads or writes.
    pub(super) const fn essential(self) -> Self {
        self.required().always_printed()
    }

    pub(super) const fn non_null(self) -> Self {
        Self { nullable: false, ..self }
    }

    pub(super) const fn defaults_to(self, default: u64) -> Self {
        Self { default: default as i64, ..self }
    }

    pub(super) const fn no_default(self) -> Self {
        Self { default: Self::NO_DEFAULT, ..self }
    }

    pub(super) const fn since(self, since: u8) -> Self {
        Self { since, ..self }
    }
}

pub(super) const fn node(name: &'static str) -> Field {
    Field::new(name, FieldType::Node)
}

pub(super) const fn string(name: &'static str) -> Field {
    Field::new(name, FieldType::String)
}

pub(super) const fn boolean(name: &'static str) -> Field {
    Field::new(name, FieldType::Bool)
}

pub(super) const fn unsigned(name: &'static str, bits: u32) -> Field {
    Field::new(name, FieldType::Unsigned { max: u64::MAX >> (64 - bits) })
}

pub(super) const fn bound(name: &'static str) -> Field {
    Field::new(name, FieldType::SignedOrNode).no_default()
}

pub(super) const fn word(name: &'static str, vocabulary: Vocabulary) -> Field {
    Field::new(name, FieldType::Enum(vocabulary))
}

/// Written with loops because slices cannot be compared in a `const fn`.
pub(super) const fn position(fields: &[Field], name: &[u8]) -> Option<usize> {
    let mut index = 0;
    while index < fields.len() {
        let candidate = fields[index].name.as_bytes();
        if candidate.len() == name.len() {
            let mut matched = 0;
            while matched < name.len() && candidate[matched] == name[matched] {
                matched += 1;
            }
            if matched == name.len() {
                return Some(index);
            }
        }
        index += 1;
    }
    None
}
