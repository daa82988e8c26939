//! Translation between the words of debug info and the numbers they stand for.

use super::dw;

/// What LLVM 7 calls `DIFlagEnumClass`.
pub const OLD_ENUM_CLASS_FLAG: &str = "DIFlagFixedEnum";

macro_rules! vocabularies {
    ($($(#[$doc:meta])* $vocabulary:ident: $words:ident, up to $max:expr;)*) => {
        /// A set of words that stand for numbers.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Vocabulary {
            $($(#[$doc])* $vocabulary,)*
        }

        impl Vocabulary {
            /// The number that `name` stands for.
            pub fn value(self, name: &[u8]) -> Option<u64> {
                match self {
                    $(Self::$vocabulary => dw::$words::value(name),)*
                }
            }

            /// The word for `value`.
            pub fn name(self, value: u64) -> Option<&'static str> {
                match self {
                    $(Self::$vocabulary => dw::$words::name(value),)*
                }
            }

            /// Every word with its number.
            pub const fn words(self) -> &'static [(&'static str, u64)] {
                match self {
                    $(Self::$vocabulary => dw::$words::ALL,)*
                }
            }

            /// The greatest number that may be written in place of a word.
            pub const fn max(self) -> u64 {
                match self {
                    $(Self::$vocabulary => $max,)*
                }
            }
        }
    };
}

vocabularies! {
    /// `DW_TAG_*`.
    Tag: tag, up to 0xffff;
    /// `DW_ATE_*`.
    Encoding: encoding, up to 0xff;
    /// `DW_LANG_*`.
    Language: language, up to 0xffff;
    /// `DW_LNAME_*`.
    LanguageName: language_name, up to 0xffff_ffff;
    /// `DW_LLVM_LANG_DIALECT_*`.
    LanguageDialect: language_dialect, up to 2;
    /// `DW_CC_*`.
    CallingConvention: calling_convention, up to 0xff;
    /// `DW_VIRTUALITY_*`.
    Virtuality: virtuality, up to 2;
    /// `DW_MACINFO_*`.
    Macinfo: macinfo, up to 0xff;
    /// `DW_OP_*`.
    Operation: operation, up to u64::MAX;
    /// `DW_APPLE_ENUM_KIND_*`.
    EnumKind: enum_kind, up to 1;
    /// `FullDebug` and the like.
    EmissionKind: emission_kind, up to 3;
    /// `GNU` and the like.
    NameTableKind: name_table_kind, up to 3;
    /// `CSK_*`. LLVM reads no number in their place.
    ChecksumKind: checksum_kind, up to 0;
    /// `Binary`, `Decimal` and `Rational`.
    FixedPointKind: fixed_point_kind, up to 2;
    /// `DIFlag*`.
    Flags: flags, up to 0xffff_ffff;
    /// `DISPFlag*`.
    SubprogramFlags: subprogram_flags, up to 0xffff_ffff;
}

impl Vocabulary {
    /// The words for a set of flags in the order LLVM prints them, and the bits that have no word.
    ///
    /// LLVM prints those bits last, as a number, if there are any or if there is no word at all.
    pub(crate) fn split_flags(self, bits: u64) -> (impl Iterator<Item = &'static str>, u64) {
        let (mut rest, mut names) = (bits, smallvec::SmallVec::<[_; 8]>::new());
        for &(name, flag) in self.words() {
            if rest == 0 {
                break;
            } else if flag != 0 && rest & flag == flag {
                rest &= !flag;
                names.push(name);
            }
        }
        (names.into_iter(), rest)
    }
}

/// The number of arguments after an operation in a `DIExpression`.
///
/// This is LLVM's count, not DWARF's: an operation that LLVM does not allow in expressions has none.
pub(crate) const fn operation_arity(op: u64) -> usize {
    match op {
        dw::DW_OP_bregx
        | dw::DW_OP_LLVM_convert
        | dw::DW_OP_LLVM_fragment
        | dw::DW_OP_LLVM_extract_bits_sext
        | dw::DW_OP_LLVM_extract_bits_zext => 2,
        dw::DW_OP_breg0..=dw::DW_OP_breg31
        | dw::DW_OP_constu
        | dw::DW_OP_consts
        | dw::DW_OP_deref_size
        | dw::DW_OP_plus_uconst
        | dw::DW_OP_regx
        | dw::DW_OP_LLVM_arg
        | dw::DW_OP_LLVM_entry_value
        | dw::DW_OP_LLVM_tag_offset => 1,
        _ => 0,
    }
}
