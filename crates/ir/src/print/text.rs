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
    byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'.') | (byte == b'_')
}

fn is_plain(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
}

/// Without an early exit, so that it is vectorised.
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

impl Text for Vec<u8> {
    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn number(&mut self, number: u64) {
        if number >= 100_000_000 {
            return self.put(&number.to_string());
        }
        // The digits are gathered in a register, so that one copy of fixed size appends them.
        let (mut rest, mut digits, mut len) = (number as u32, 0u64, 0);
        while len == 0 || rest != 0 {
            (digits, rest, len) = (digits << 8 | u64::from(b'0' + (rest % 10) as u8), rest / 10, len + 1);
        }
        self.extend_from_slice(&digits.to_le_bytes());
        self.truncate(self.len() - 8 + len);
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

/// The text of handles that have been printed before.
pub(super) struct Memo<H> {
    spans: SideTable<H, (u32, u32)>,
    text: Vec<u8>,
}

impl<H: Handle> Default for Memo<H> {
    fn default() -> Self {
        Self { spans: SideTable::default(), text: Vec::new() }
    }
}

impl<H: Handle> Memo<H> {
    const SHORT: usize = 32;
    const LONGEST: usize = 1024;

    /// Appends the text of `handle`, if it is remembered.
    #[inline]
    pub(super) fn replay(&self, handle: H, out: &mut Vec<u8>) -> bool {
        let (start, len) = self.spans[handle];
        let (text, len) = (&self.text[start as usize..], len as usize);
        match text.first_chunk::<32>() {
            // A copy of fixed size needs no call.
            Some(chunk) if len <= Self::SHORT => {
                out.extend_from_slice(chunk);
                out.truncate(out.len() - Self::SHORT + len);
            }
            _ => out.extend_from_slice(&text[..len]),
        }
        len != 0
    }

    pub(super) fn remember(&mut self, handle: H, text: &[u8]) {
        if text.len() <= Self::LONGEST && self.text.len() < 1 << 30 {
            self.spans[handle] = (self.text.len() as u32, text.len() as u32);
            self.text.extend_from_slice(text);
        }
    }
}
