//! The numbers that bitcode gives to things. Each is listed once, for the reader and the writer.

pub(crate) mod attrs;
pub(crate) mod codes;
pub(crate) mod debug_info;
pub(crate) mod operators;
pub(crate) mod symbols;

use sinter_ir::{Align, Int};

use crate::error::{Decoded, Fault};
use crate::stream::{from_signed, to_signed};

/// Something that a record holds as one number.
pub(crate) trait Coded: Sized {
    fn code(self) -> u64;
    fn decode(code: u64) -> Decoded<Self>;
}

/// Implements [`Coded`] from a list. Codes after `or` are only read.
macro_rules! coded {
    ($type:ty, $what:literal: $($code:literal $(or $old:pat)? => $value:ident,)*) => {
        impl $crate::schema::Coded for $type {
            #[inline]
            #[allow(unreachable_patterns, reason = "only some of the enums are open to new variants")]
            fn code(self) -> u64 {
                match self {
                    $(Self::$value => $code,)*
                    _ => unreachable!("every {} has a code", $what),
                }
            }

            #[inline]
            fn decode(code: u64) -> $crate::error::Decoded<Self> {
                match code {
                    $($code $(| $old)? => Ok(Self::$value),)*
                    _ => Err($crate::error::Fault::unknown($what, code)),
                }
            }
        }
    };
}
use coded;

/// 0 is none.
impl<T: Coded> Coded for Option<T> {
    #[inline]
    fn code(self) -> u64 {
        self.map_or(0, T::code)
    }

    #[inline]
    fn decode(code: u64) -> Decoded<Self> {
        if code == 0 { Ok(None) } else { T::decode(code).map(Some) }
    }
}

impl Coded for Align {
    #[inline]
    fn code(self) -> u64 {
        u64::from(self.bytes().ilog2()) + 1
    }

    #[inline]
    fn decode(code: u64) -> Decoded<Self> {
        let align = if matches!(code, 1..=64) { Align::new(1 << (code - 1)) } else { None };
        align.ok_or_else(|| Fault::unknown("alignment", code))
    }
}

/// The integer whose words, from the lowest, are these signed numbers.
pub(crate) fn decode_wide(width: u32, words: &[u64]) -> Int {
    let bytes: Vec<u8> = words.iter().flat_map(|&word| from_signed(word).to_le_bytes()).collect();
    Int::from_le_bytes(width, &bytes)
}

/// The words of `value`, without the zeros at the top.
pub(crate) fn encode_wide(value: &Int) -> Vec<u64> {
    let word = |bytes: &[u8]| to_signed(bytes.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte)));
    let used = (value.width() - value.leading_zeros()).div_ceil(64).max(1);
    value.to_le_bytes().chunks(8).take(used as usize).map(word).collect()
}
