//! Reading numbers of any width from bytes.

use crate::error::Decoded;

/// A position in bits. Past the end there are zeros, so that a record needs one test of the bounds, when it is over.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) at: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let byte = self.at / 8;
        let word = match self.bytes.get(byte..byte + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes, byte),
        };
        word >> (self.at % 8)
    }

    /// `width` is at most 32.
    #[inline(always)]
    pub(crate) fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.at += width as usize;
        value
    }

    /// A number in chunks of `width` bits, from 2 to 32, whose highest says that another follows.
    #[inline(always)]
    pub(crate) fn vbr(&mut self, width: u32) -> Decoded<u64> {
        let chunk = self.fixed(width);
        self.vbr_from(chunk, width)
    }

    /// The same, when the first chunk has been read.
    #[inline(always)]
    pub(super) fn vbr_from(&mut self, mut chunk: u64, width: u32) -> Decoded<u64> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (chunk & (more - 1), 0);
        while chunk & more != 0 {
            shift += width - 1;
            if shift >= u64::BITS {
                return Err("a number has more than 64 bits".into());
            }
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
        }
        Ok(value)
    }

    pub(super) fn skip_to_word(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
