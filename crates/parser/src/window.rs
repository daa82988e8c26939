//! The next few bytes of the text as one number, with the first in its lowest bits.
//!
//! Arithmetic on that number finds where a short token ends without a branch for each byte, and the token itself makes
//! a key that is compared in one step.

use sinter_ir::{Handle, Type};

const ONES: u128 = u128::MAX / 255;
const HIGH_BITS: u128 = 0x80 * ONES;

/// Up to 16 bytes of text. No two texts that end in a byte other than 0 have the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Spelling(u128);

impl Spelling {
    /// A [short token](short_token) as a constant of type `ty`, which takes the half that the token leaves free.
    #[inline(always)]
    pub(crate) fn of_type(self, ty: Type) -> Self {
        Self(self.0 | (ty.index() as u128) << 96)
    }
}

/// The place of `key` in a table of `len` slots, which is a power of two.
#[inline(always)]
pub(crate) fn slot_of(key: u64, len: usize) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - len.ilog2())) as usize
}

/// What some spellings stood for. Each has one slot, which a later one may take.
pub(crate) struct Recent<T>(Box<[Option<(Spelling, T)>; SLOTS]>);

const SLOTS: usize = 1024;

impl<T: Copy> Default for Recent<T> {
    fn default() -> Self {
        Self(Box::new([None; SLOTS]))
    }
}

impl<T: Copy> Recent<T> {
    #[inline(always)]
    fn slot(Spelling(bytes): Spelling) -> usize {
        slot_of((bytes as u64).wrapping_add((bytes >> 64) as u64), SLOTS)
    }

    #[inline(always)]
    pub(crate) fn get(&self, spelling: Spelling) -> Option<T> {
        self.0[Self::slot(spelling)].filter(|entry| entry.0 == spelling).map(|entry| entry.1)
    }

    pub(crate) fn insert(&mut self, spelling: Spelling, item: T) {
        self.0[Self::slot(spelling)] = Some((spelling, item));
    }
}

/// The position of the first byte whose high bit is set in `marks`, if any is.
#[inline(always)]
fn first_mark(marks: u64) -> Option<usize> {
    let marks = marks & HIGH_BITS as u64;
    (marks != 0).then(|| marks.trailing_zeros() as usize / 8)
}

/// The number of up to seven digits that `text` starts with, and its length.
#[inline(always)]
pub(crate) fn short_number(text: &[u8]) -> Option<(u32, usize)> {
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (b'0' as u64 * ONES as u64);
    let len = first_mark(digits.wrapping_add((0x80 - 10) * ONES as u64) | digits).filter(|&len| len > 0)?;
    // Each step joins neighbouring groups.
    let ones = digits << (64 - 8 * len);
    let twos = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, len))
}

/// The length of the token of up to seven bytes that `text` starts with, taken to end at the first byte below `-`, such
/// as a space, comma or parenthesis. Its spelling includes that byte.
#[inline(always)]
pub(crate) fn short_token(text: &[u8]) -> Option<(Spelling, usize)> {
    let bytes = u64::from_le_bytes(*text.first_chunk()?);
    let marks = bytes.wrapping_sub(b'-' as u64 * ONES as u64) & !bytes & HIGH_BITS as u64;
    Some((Spelling((bytes & (marks ^ marks.wrapping_sub(1))).into()), first_mark(marks)?))
}

/// The text through the first `close`, and its length, if that is at most 16.
#[inline(always)]
pub(crate) fn through(text: &[u8], close: u8) -> Option<(Spelling, usize)> {
    let bytes = u128::from_le_bytes(*text.first_chunk()?);
    let others = bytes ^ (u128::from(close) * ONES);
    let marks = others.wrapping_sub(ONES) & !others & HIGH_BITS;
    (marks != 0).then(|| (Spelling(bytes & (marks ^ (marks - 1))), marks.trailing_zeros() as usize / 8 + 1))
}

/// The bytes through the first `%`, `!` or newline, and its position; all of them if there is none.
#[inline(always)]
pub(crate) fn through_mark(bytes: &[u8; 8]) -> (u64, Option<usize>) {
    let (bytes, each) = (u64::from_le_bytes(*bytes), |byte: u8| u64::from(byte) * ONES as u64);
    let zeros = |bytes: u64| bytes.wrapping_sub(each(1)) & !bytes;
    // The two sigils differ in one bit.
    let marks = (zeros((bytes | each(b'%' ^ b'!')) ^ each(b'%')) | zeros(bytes ^ each(b'\n'))) & HIGH_BITS as u64;
    if marks == 0 { (bytes, None) } else { (bytes & (marks ^ (marks - 1)), first_mark(marks)) }
}

/// A test for the first 16 bytes of a word.
#[derive(Clone, Copy)]
pub(crate) struct Prefix {
    bytes: u128,
    mask: u128,
}

impl Prefix {
    /// One that nothing passes, if `word` is longer.
    pub(crate) fn new(word: &[u8]) -> Self {
        if word.len() > 16 {
            return Self { bytes: 1, mask: 0 };
        }
        let bytes = word.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte));
        Self { bytes, mask: u128::MAX >> (128 - 8 * word.len()) }
    }

    #[inline(always)]
    pub(crate) fn starts(&self, text: &[u8; 16]) -> bool {
        u128::from_le_bytes(*text) & self.mask == self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::{Prefix, short_number, short_token, through};

    fn padded(text: &[u8], next: u8) -> Vec<u8> {
        [text, &[next], b"0>0>0>0>0>0>0>0>"].concat()
    }

    #[test]
    fn numbers_end_at_any_other_byte() {
        for next in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
            for digits in ["0", "9", "10", "0042", "90817", "9999999"] {
                let expected = (digits.parse().unwrap(), digits.len());
                assert_eq!(short_number(&padded(digits.as_bytes(), next)), Some(expected));
            }
            assert_eq!(short_number(&padded(b"", next)), None);
            assert_eq!(short_number(&padded(b"12345678", next)), None);
        }
    }

    #[test]
    fn a_spelling_is_the_token_and_its_end() {
        let token = |text: &[u8]| short_token(text).unwrap();
        assert!(token(b"i32 %a, i32") == token(b"i32 7, i64 ") && token(b"i32 %a, i32").1 == 3);
        assert!(token(b"5, i32 %a").0 != token(b"5+ i32 %a").0);
        assert!(short_token(b"zeroinitializer").is_none());

        let vector = |text: &[u8], next| through(&padded(text, next), b'>');
        assert!(vector(b"<16 x i16>", b' ') == vector(b"<16 x i16>", b','));
        assert!(vector(b"<16 x i16>", b' ').is_some_and(|found| found.1 == 10));
        assert!(vector(b"<16 x i16>", b' ') != vector(b"<16 x i64>", b' '));
        assert!(vector(b"<vscale x 4 x i32>", b' ').is_none());
    }

    #[test]
    fn a_prefix_is_matched_whole() {
        assert!(Prefix::new(b"line:").starts(b"line: 4, column:"));
        assert!(!Prefix::new(b"line:").starts(b"lines: 4, column"));
        assert!(!Prefix::new(b"splitDebugInlining:").starts(b"splitDebugInlini"));
    }
}
