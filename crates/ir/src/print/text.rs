//! Numbers, names and strings as bytes, and a cache of text that is printed again and again.

use crate::handle::{Handle, SideTable};

pub(super) trait Text {
    fn put(&mut self, text: &str);
    fn number(&mut self, number: u64);
    fn signed(&mut self, number: i128);
    /// `"text"`, with escapes.
    fn quoted(&mut self, bytes: &[u8]);
    /// What follows `%`, `@` or `$`, in quotes if it needs them.
    fn identifier(&mut self, name: &[u8]);
    /// `!name`, which takes escapes but no quotes.
    fn metadata_name(&mut self, name: &[u8]);
}

fn escape(out: &mut Vec<u8>, byte: u8) {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    out.extend_from_slice(&[b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
}

fn is_bare(byte: u8) -> bool {
    static BARE: [bool; 256] = {
        let (mut bare, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            bare[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
            byte += 1;
        }
        bare
    };
    BARE[usize::from(byte)]
}

fn is_plain(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
}

/// Without an early exit, so that it is unrolled or vectorised.
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

/// The digits of each number below 10,000, with leading zeros.
static FOUR_DIGITS: [[u8; 4]; 10_000] = {
    let (mut table, mut number) = ([[0; 4]; 10_000], 0);
    while number < table.len() {
        let [high, low] = [(number / 100) as u8, (number % 100) as u8];
        table[number] = [b'0' + high / 10, b'0' + high % 10, b'0' + low / 10, b'0' + low % 10];
        number += 1;
    }
    table
};

/// `number` is below 10,000.
#[inline(always)]
fn put_short_number(out: &mut Vec<u8>, number: usize) {
    let len = 1 + usize::from(number >= 10) + usize::from(number >= 100) + usize::from(number >= 1000);
    let digits = u32::from_le_bytes(FOUR_DIGITS[number]) >> (8 * (4 - len));
    put_first(out, &digits.to_le_bytes(), len);
}

/// Appends the first `len` of `bytes`. A copy of a fixed size needs no call.
#[inline(always)]
fn put_first<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

#[inline(never)]
fn put_long_number(out: &mut Vec<u8>, number: u64) {
    out.number(number / 10_000);
    out.extend_from_slice(&FOUR_DIGITS[(number % 10_000) as usize]);
}

impl Text for Vec<u8> {
    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn number(&mut self, number: u64) {
        if number < 10_000 { put_short_number(self, number as usize) } else { put_long_number(self, number) }
    }

    fn signed(&mut self, number: i128) {
        match u64::try_from(number) {
            Ok(number) => self.number(number),
            Err(_) => self.put(&number.to_string()),
        }
    }

    fn quoted(&mut self, bytes: &[u8]) {
        self.push(b'"');
        if all(bytes, is_plain) {
            self.extend_from_slice(bytes);
        } else {
            for &byte in bytes {
                match byte {
                    b'\\' => self.put("\\\\"),
                    _ if is_plain(byte) => self.push(byte),
                    _ => escape(self, byte),
                }
            }
        }
        self.push(b'"');
    }

    fn identifier(&mut self, name: &[u8]) {
        if name.first().is_some_and(|first| !first.is_ascii_digit()) && all(name, is_bare) {
            self.extend_from_slice(name);
        } else {
            self.quoted(name);
        }
    }

    fn metadata_name(&mut self, name: &[u8]) {
        self.push(b'!');
        for (at, &byte) in name.iter().enumerate() {
            if (is_bare(byte) || byte == b'$') && !(at == 0 && byte.is_ascii_digit()) {
                self.push(byte);
            } else {
                escape(self, byte);
            }
        }
    }
}

/// A piece of text in [`Snippets`].
#[derive(Clone, Copy, Default)]
pub(super) struct Snippet {
    start: u32,
    len: u32,
}

/// Pieces of text, kept end to end.
#[derive(Default)]
pub(super) struct Snippets(Vec<u8>);

impl Snippets {
    const SHORT: usize = 32;

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub(super) fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Snippet {
        let start = self.0.len();
        write(&mut self.0);
        Snippet { start: start as u32, len: (self.0.len() - start) as u32 }
    }

    /// Makes the last pieces as quick to copy as the others.
    pub(super) fn pad(&mut self) {
        self.0.extend_from_slice(&[0; Self::SHORT]);
    }

    #[inline(always)]
    pub(super) fn copy(&self, snippet: Snippet, out: &mut Vec<u8>) {
        match self.0.get(snippet.start as usize..).and_then(<[u8]>::first_chunk::<{ Self::SHORT }>) {
            Some(padded) if snippet.len as usize <= Self::SHORT => put_first(out, padded, snippet.len as usize),
            _ => self.copy_exactly(snippet, out),
        }
    }

    #[inline(never)]
    fn copy_exactly(&self, snippet: Snippet, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.0[snippet.start as usize..][..snippet.len as usize]);
    }
}

/// A few bytes of text, held in place.
#[derive(Clone, Copy, Default)]
pub(super) struct Short {
    bytes: [u8; 31],
    len: u8,
}

impl Short {
    /// An empty one, if `text` is too long.
    pub(super) fn new(text: &[u8]) -> Self {
        let mut bytes = [0; _];
        let Some(start) = bytes.get_mut(..text.len()) else { return Self::default() };
        start.copy_from_slice(text);
        Self { bytes, len: text.len() as u8 }
    }

    /// Appends the text, if there is any.
    #[inline(always)]
    pub(super) fn replay(&self, out: &mut Vec<u8>) -> bool {
        put_first(out, &self.bytes, self.len.into());
        self.len != 0
    }
}

/// The text of handles that have been printed before.
pub(super) struct Memo<H> {
    known: SideTable<H, Snippet>,
    texts: Snippets,
}

impl<H: Handle> Default for Memo<H> {
    fn default() -> Self {
        Self { known: SideTable::default(), texts: Snippets::default() }
    }
}

impl<H: Handle> Memo<H> {
    const LONGEST: usize = 1024;

    /// Appends the text of `handle`, if it is remembered.
    #[inline(always)]
    pub(super) fn replay(&self, handle: H, out: &mut Vec<u8>) -> bool {
        let snippet = self.known[handle];
        if snippet.len != 0 {
            self.texts.copy(snippet, out);
        }
        snippet.len != 0
    }

    pub(super) fn remember(&mut self, handle: H, text: &[u8]) {
        if text.len() <= Self::LONGEST && self.texts.0.len() < 1 << 30 {
            self.known[handle] = self.texts.add(|all| all.extend_from_slice(text));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn numbers_are_spelled_as_the_standard_library_does() {
        // Digits are looked up four at a time, so this gives both lookups every value.
        let halves = (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_001]);
        for number in halves.chain([100_000_000, u64::MAX]) {
            let mut text = b"x".to_vec();
            text.number(number);
            assert_eq!(text, format!("x{number}").as_bytes());
        }
    }
}
