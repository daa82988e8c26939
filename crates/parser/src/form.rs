//! The text of an instruction without the names of its locals, under which its [template](crate::templates) is found.

use sinter_ir::{Handle, Type, Value};

use crate::cursor::{Cursor, Ident};
use crate::locals::Locals;
use crate::symbols::Symbols;
use crate::window;

/// Longer lines seldom come twice.
pub(crate) const MOST_WORDS: usize = 20;
pub(crate) const MOST_HOLES: usize = 6;

/// A local in the text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hole {
    at: usize,
    /// `None` if no earlier instruction has mentioned it.
    pub(crate) value: Option<Value>,
}

impl Hole {
    pub(crate) fn ident<'t>(self, text: &'t [u8]) -> Ident<'t> {
        Cursor::new(text, self.at + 1).peek_bare_ident().expect("a hole has a name").0
    }

    /// Its local, which is of type `ty` if this is the first mention.
    #[inline(always)]
    pub(crate) fn local<'t>(self, text: &'t [u8], locals: &mut Locals<'t>, ty: Type) -> Value {
        self.value.unwrap_or_else(|| {
            let ident = self.ident(text);
            locals.symbols.get(&ident).unwrap_or_else(|| locals.forward(ident, ty, self.at))
        })
    }
}

/// An instruction's text up to its attachments or the end of its line, without the names of its locals.
#[derive(Default)]
pub(crate) struct Form {
    /// The text, eight bytes to a word. A `%` ends its word.
    words: [u64; MOST_WORDS],
    word_count: usize,
    hash: u64,
    holes: [Hole; MOST_HOLES],
    hole_count: usize,
    /// Where its text ends.
    pub(crate) end: usize,
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    hash.rotate_left(23).wrapping_add(word)
}

impl Form {
    /// Gives `None` if the line is too long, or has metadata among its operands or a name in quotes.
    #[inline(always)]
    pub(crate) fn scan<'t>(
        &mut self,
        start: Cursor<'t>,
        locals: &Symbols<'t, Value>,
        types: &Symbols<'t, Type>,
    ) -> Option<()> {
        let Cursor { text, mut at } = start;
        (self.word_count, self.hole_count, self.hash) = (0, 0, 0);
        loop {
            at += self.push_through_mark(text.get(at..)?)?;
            if text[at] != b'%' {
                self.end = if text[at] == b'\n' { at } else { text[..at].strip_suffix(b", ")?.len() };
                return Some(());
            }
            // Most holes are numbers that have been defined.
            if let Some((number, len)) = window::short_number(&text[at + 1..])
                && let value @ Some(_) = locals.numbered(number)
            {
                self.push_hole(Hole { at, value })?;
                at += 1 + len;
            } else {
                at += 1 + self.push_ident(Cursor::new(text, at), locals, types)?;
            }
        }
    }

    /// Takes `text` through its first mark, and returns the position of that.
    #[inline(always)]
    fn push_through_mark(&mut self, text: &[u8]) -> Option<usize> {
        let free = self.words.get_mut(self.word_count..)?;
        let mut hash = self.hash;
        for (passed, (bytes, word)) in text.as_chunks().0.iter().zip(free).enumerate() {
            let mark;
            (*word, mark) = window::through_mark(bytes);
            hash = mix(hash, *word);
            if let Some(mark) = mark {
                (self.word_count, self.hash) = (self.word_count + passed + 1, hash);
                return Some(8 * passed + mark);
            }
        }
        None
    }

    /// Takes the local or named type whose `%` is at `sigil`, and returns the length of its name.
    fn push_ident<'t>(
        &mut self,
        sigil: Cursor<'t>,
        locals: &Symbols<'t, Value>,
        types: &Symbols<'t, Type>,
    ) -> Option<usize> {
        let (ident, len) = Cursor::new(sigil.text, sigil.at + 1).peek_bare_ident()?;
        let value = locals.get(&ident);
        if value.is_none()
            && let Some(ty) = types.get(&ident)
        {
            // No word of text goes on after a newline.
            let word = (ty.index() as u64 + 1) << 8 | u64::from(b'\n');
            *self.words.get_mut(self.word_count)? = word;
            (self.word_count, self.hash) = (self.word_count + 1, mix(self.hash, word));
        } else {
            self.push_hole(Hole { at: sigil.at, value })?;
        }
        Some(len)
    }

    #[inline(always)]
    fn push_hole(&mut self, hole: Hole) -> Option<()> {
        *self.holes.get_mut(self.hole_count)? = hole;
        self.hole_count += 1;
        Some(())
    }

    /// Its place in a table of `len` slots, which is a power of two.
    #[inline(always)]
    pub(crate) fn slot(&self, len: usize) -> usize {
        window::slot_of(self.hash, len)
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.words[..self.word_count]
    }

    pub(crate) fn holes(&self) -> &[Hole] {
        &self.holes[..self.hole_count]
    }
}
