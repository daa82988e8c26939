//! Stepping over a bracketed stretch without parsing it, so that function bodies can be left for later.

use memchr::{memchr, memchr3, memrchr3};

use crate::cursor::{Cursor, comment_len};
use crate::error::Parsed;

/// Steps from the opening bracket ahead to the token after its partner.
pub(crate) fn skip_brackets<const OPEN: u8, const CLOSE: u8>(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let (text, mut at, mut depth) = (cursor.text, cursor.at, 0usize);
    // Kept across slashes, so that many of them before one bracket are not each a search to there.
    let mut next_mark = at;
    loop {
        if next_mark < at {
            next_mark = memchr3(OPEN, CLOSE, b'"', &text[at..]).map_or(text.len(), |ahead| at + ahead);
        }
        let found = memchr(b'/', &text[at..next_mark]).map_or(next_mark, |ahead| at + ahead);
        // Line comments are far more common than marks, so they are looked for only behind a mark.
        let comment = memrchr3(b';', b'\n', b'\r', &text[at..found])
            .map(|behind| at + behind)
            .filter(|&start| text[start] == b';');
        at = comment.unwrap_or(found);
        at += match text.get(at) {
            None => return Err(cursor.fault_about("is never closed")),
            Some(b'"') => {
                memchr(b'"', &text[at + 1..])
                    .ok_or_else(|| Cursor::new(text, at).fault("this string is never closed"))?
                    + 2
            }
            Some(&bracket) if bracket == OPEN || bracket == CLOSE => {
                depth = if bracket == OPEN { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    cursor.advance(at + 1 - cursor.at);
                    return Ok(());
                }
                1
            }
            Some(_) => comment_len(&text[at..]).unwrap_or(1),
        };
    }
}
