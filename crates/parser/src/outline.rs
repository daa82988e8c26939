//! A file's text without its function bodies, which are most of it and are read from the file when their turn comes.
//!
//! Bodies are found by how LLVM lays them out: from a line that starts with `define` and ends in `{`, to the next line
//! that starts with `}`. That is a guess, and the parser holds it to account: each cut must turn out to be exactly one
//! body. A body that is laid out otherwise stays in the outline.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memmem::Finder;

use crate::MAX_INPUT;

/// A body that was left in the file.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    /// Where the outline has `{}` in its place.
    pub(crate) at: usize,
    /// Where the file has it, with its braces.
    pub(crate) span: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) text: Vec<u8>,
    pub(crate) cuts: Vec<Cut>,
}

impl Outline {
    /// Reads a file of about `len` bytes, `step` bytes at a time. Gives `None` if it is longer than the limit.
    pub(crate) fn read(file: &mut dyn Read, len: usize, step: usize) -> io::Result<Option<Self>> {
        let (opening, closing) = (Finder::new(b"{\n"), Finder::new(b"\n}"));
        let mut outline = Self { text: Vec::with_capacity(len), cuts: Vec::new() };
        // The window holds the file's bytes from `offset` on.
        let (mut window, mut offset) = (Vec::with_capacity(step.min(len) + 1), 0);
        let mut body_start = None;
        while offset <= MAX_INPUT {
            let is_last = file.take(step as u64).read_to_end(&mut window)? == 0;
            let mut passed = 0;
            while let Some(ahead) = if body_start.is_some() { &closing } else { &opening }.find(&window[passed..]) {
                let before = passed;
                passed += ahead + 1;
                if let Some(start) = body_start.take() {
                    outline.cuts.push(Cut { at: outline.text.len() - 1, span: start..offset + passed + 1 });
                } else {
                    outline.text.extend_from_slice(&window[before..passed]);
                    body_start = outline.last_line().starts_with(b"define").then_some(offset + passed - 1);
                }
            }
            // The last byte may be the first of a mark.
            let done = if is_last { window.len() } else { passed.max(window.len() - 1) };
            if body_start.is_none() {
                outline.text.extend_from_slice(&window[passed..done]);
            }
            window.drain(..done);
            offset += done;
            if is_last && offset <= MAX_INPUT {
                outline.text.shrink_to_fit();
                return Ok(Some(outline));
            }
        }
        Ok(None)
    }

    fn last_line(&self) -> &[u8] {
        &self.text[memchr::memrchr(b'\n', &self.text).map_or(0, |newline| newline + 1)..]
    }
}

#[cfg(test)]
mod tests {
    use super::Outline;

    #[test]
    fn bodies_are_cut_wherever_the_steps_end() {
        let file = "define void @f() {\n  ret void\n}\n%T = type {\n  i8\n}\ndefine void @g() { ret void }\n\
                    define i8 @h() {\n  ret i8 0\n}";
        for step in 1..=file.len() {
            let Outline { text, cuts } = Outline::read(&mut file.as_bytes(), 0, step).unwrap().unwrap();
            let expected =
                "define void @f() {}\n%T = type {\n  i8\n}\ndefine void @g() { ret void }\ndefine i8 @h() {}";
            assert_eq!(text, expected.as_bytes());
            assert!(cuts.iter().all(|cut| text[cut.at..].starts_with(b"{}")));
            assert!(cuts.iter().map(|cut| &file[cut.span.clone()]).eq(["{\n  ret void\n}", "{\n  ret i8 0\n}"]));
        }
    }
}
