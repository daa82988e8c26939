//! Stepping over a bracketed stretch without parsing it, so that function bodies can be left for later.

use crate::cursor::{Cursor, comment_len};
use crate::error::Parsed;

/// Steps from the opening bracket ahead to the token after its partner.
pub(crate) fn skip_brackets<const OPEN: u8, const CLOSE: u8>(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let (text, mut at, mut depth) = (cursor.text, cursor.at, 0usize);
    while let Some(found) = find_mark::<OPEN, CLOSE>(&text[at..]) {
        at += found;
        at += match text[at] {
            b'"' => {
                let unclosed = || Cursor::new(text, at).fault("this string is never closed");
                memchr::memchr(b'"', &text[at + 1..]).ok_or_else(unclosed)? + 2
            }
            bracket if bracket == OPEN || bracket == CLOSE => {
                depth = if bracket == OPEN { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    cursor.advance(at + 1 - cursor.at);
                    return Ok(());
                }
                1
            }
            _ => comment_len(&text[at..]).unwrap_or(1),
        };
    }
    Err(cursor.fault_about("is never closed"))
}

#[inline]
fn find_mark<const OPEN: u8, const CLOSE: u8>(text: &[u8]) -> Option<usize> {
    let is_mark = |byte: u8| (byte == OPEN) | (byte == CLOSE) | (byte == b'"') | (byte == b';') | (byte == b'/');
    // Whole chunks are tested without an early exit, which the compiler turns into vector code.
    let is_plain = |chunk: &&[u8; 32]| !chunk.iter().fold(false, |any, &byte| any | is_mark(byte));
    let plain = 32 * text.as_chunks().0.iter().take_while(is_plain).count();
    Some(plain + text[plain..].iter().position(|&byte| is_mark(byte))?)
}
