//! Tokens, read straight from the bytes as the parser asks for them. The cursor always rests on the next token.

use std::borrow::Cow;

use crate::error::{Fault, Parsed};
use crate::window;

const SPACE: u8 = 1;
const WORD: u8 = 2;
const NAME: u8 = 4;
/// What may start a comment.
const COMMENT: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            b';' | b'/' => COMMENT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(class: u8, byte: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// What follows a sigil such as `%`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Ident<'t> {
    Number(u32),
    Name(Cow<'t, [u8]>),
}

impl Ident<'_> {
    pub(crate) fn into_owned(self) -> Ident<'static> {
        match self {
            Self::Number(number) => Ident::Number(number),
            Self::Name(name) => Ident::Name(name.into_owned().into()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    pub(crate) text: &'t [u8],
    pub(crate) at: usize,
}

impl<'t> Cursor<'t> {
    pub(crate) fn new(text: &'t [u8], at: usize) -> Self {
        Self { text, at }
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    /// The text from `start` up to the next token.
    #[inline(always)]
    pub(crate) fn since(&self, start: usize) -> &'t [u8] {
        &self.text[start..self.at]
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub(crate) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(crate) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// Steps over `len` bytes and the space after them.
    #[inline(always)]
    pub(crate) fn advance(&mut self, len: usize) {
        let end = self.at + len;
        let is_token = |at: usize| self.text.get(at).is_some_and(|&byte| !is(SPACE | COMMENT, byte));
        if self.text.get(end) == Some(&b' ') && is_token(end + 1) {
            self.at = end + 1;
        } else if is_token(end) {
            self.at = end;
        } else {
            self.at = end;
            self.skip_space();
        }
    }

    #[inline(never)]
    pub(crate) fn skip_space(&mut self) {
        *self = self.after_space();
    }

    #[inline(always)]
    pub(crate) fn after_space(mut self) -> Self {
        match *self.rest() {
            // These two are how nearly every line ends.
            [b'\n', b' ', b' ', next, ..] if !is(SPACE | COMMENT, next) => self.at += 3,
            [b'\n', b'!', ..] => self.at += 1,
            [b',', ..] => {}
            _ => self.at = self.end_of_space(),
        }
        self
    }

    #[inline(never)]
    fn end_of_space(mut self) -> usize {
        loop {
            // LLVM pads the comment on a label to column 50.
            while self.rest().starts_with(&[b' '; 8]) {
                self.at += 8;
            }
            self.at += self.span_of(0, |byte| is(SPACE, byte));
            match comment_len(self.rest()) {
                Some(len) => self.at += len,
                None => return self.at,
            }
        }
    }

    /// How many bytes from `skip` on pass `test`.
    #[inline(always)]
    fn span_of(&self, skip: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.get(self.at + skip..).unwrap_or_default();
        rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len())
    }

    /// As [`Self::span_of`], but quicker and more code: eight bytes need one test of the bounds.
    #[inline(always)]
    fn long_span_of(&self, skip: usize, test: impl Fn(u8) -> bool) -> usize {
        let chunks = self.rest()[skip..].as_chunks::<8>().0;
        for (passed, chunk) in chunks.iter().enumerate() {
            if let Some(len) = chunk.iter().position(|&byte| !test(byte)) {
                return 8 * passed + len;
            }
        }
        8 * chunks.len() + self.span_of(skip + 8 * chunks.len(), test)
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(crate) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Fault {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    /// The letters, digits and underscores ahead.
    #[inline(always)]
    pub(crate) fn peek_word(&self) -> &'t [u8] {
        &self.rest()[..self.span_of(0, |byte| is(WORD, byte))]
    }

    pub(crate) fn skip_word(&mut self) {
        self.advance(self.peek_word().len());
    }

    #[inline(always)]
    pub(crate) fn is_at(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !is(WORD, self.peek_at(word.len()))
    }

    #[inline(always)]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_at(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(crate) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Takes the next word if `lookup` knows it.
    #[inline(always)]
    pub(crate) fn keyword<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        lookup(word).inspect(|_| self.advance(word.len()))
    }

    #[inline(always)]
    pub(crate) fn expect_keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Parsed<T> {
        self.keyword(lookup).ok_or_else(|| self.expected(what))
    }

    /// Takes `, word` if both are next.
    #[inline(always)]
    pub(crate) fn eat_clause(&mut self, word: &str) -> bool {
        self.eat_comma_if(|after| after.eat_word(word))
    }

    /// Takes a comma, and whatever `accept` takes after it, if it accepts.
    #[inline(always)]
    pub(crate) fn eat_comma_if(&mut self, accept: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut after = *self;
        let accepted = after.eat(b',') && accept(&mut after);
        if accepted {
            *self = after;
        }
        accepted
    }

    /// A decimal number that fits `T`.
    #[inline(always)]
    pub(crate) fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        if let Some((number, len)) = window::short_number(self.rest())
            && let Ok(number) = T::try_from(number.into())
        {
            self.advance(len);
            return Ok(number);
        }
        self.any_number()
    }

    #[cold]
    fn any_number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let (mut number, mut len) = (0u64, 0);
        while let digit @ 0..=9 = self.peek_at(len).wrapping_sub(b'0') {
            let next = number.checked_mul(10).and_then(|tens| tens.checked_add(digit.into()));
            (number, len) = (next.ok_or_else(|| self.too_large())?, len + 1);
        }
        if len == 0 {
            return Err(self.expected("a number"));
        }
        let number = T::try_from(number).map_err(|_| self.too_large())?;
        self.advance(len);
        Ok(number)
    }

    #[cold]
    fn too_large(&self) -> Fault {
        self.fault("this number is too large")
    }

    pub(crate) fn signed_number(&mut self) -> Parsed<i64> {
        let start = *self;
        let sign = if self.peek() == b'-' { -1 } else { 1 };
        self.at += usize::from(sign < 0);
        i64::try_from(sign * i128::from(self.number::<u64>()?)).map_err(|_| start.too_large())
    }

    /// `(number)`
    pub(crate) fn bracketed_number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')').map(|()| number)
    }

    /// The integer or float literal ahead.
    #[inline(always)]
    pub(crate) fn peek_literal(&self) -> &'t [u8] {
        &self.rest()[..self.long_span_of(0, |byte| is(NAME, byte) || byte == b'+')]
    }

    /// `"text"`, without its escapes.
    pub(crate) fn string(&mut self) -> Parsed<Cow<'t, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let inside = &self.rest()[1..];
        let plain = memchr::memchr2(b'"', b'\\', inside).unwrap_or(inside.len());
        if inside.get(plain) == Some(&b'"') {
            self.advance(plain + 2);
            return Ok(Cow::Borrowed(&inside[..plain]));
        }
        let len = memchr::memchr(b'"', inside).ok_or_else(|| self.fault("this string is never closed"))?;
        self.advance(len + 2);
        Ok(unescape(&inside[..len]))
    }

    /// A sigil and the number or name after it.
    #[inline(always)]
    pub(crate) fn ident(&mut self) -> Parsed<Ident<'t>> {
        self.at += 1;
        if self.peek().is_ascii_digit() { self.number().map(Ident::Number) } else { self.name().map(Ident::Name) }
    }

    /// The short number or bare name ahead, and its length.
    #[inline(always)]
    pub(crate) fn peek_bare_ident(&self) -> Option<(Ident<'t>, usize)> {
        if let Some((number, len)) = window::short_number(self.rest()) {
            return Some((Ident::Number(number), len));
        }
        let len = self.long_span_of(0, |byte| is(NAME, byte));
        (len > 0 && !self.peek().is_ascii_digit()).then(|| (Ident::Name(Cow::Borrowed(&self.rest()[..len])), len))
    }

    /// A bare or quoted name.
    pub(crate) fn name(&mut self) -> Parsed<Cow<'t, [u8]>> {
        let (start, len) = (*self, self.long_span_of(0, |byte| is(NAME, byte)));
        if !self.peek_at(len).is_ascii() {
            return Err(self.fault("a name with characters outside ASCII must be in quotes"));
        }
        if len > 0 {
            self.advance(len);
            return Ok(Cow::Borrowed(&start.rest()[..len]));
        }
        let name = if self.peek() == b'"' { self.string()? } else { return Err(self.expected("a name")) };
        if name.contains(&0) { Err(start.fault("a name cannot hold a NUL byte")) } else { Ok(name) }
    }

    /// `!name`, with its escapes still in it.
    #[inline(always)]
    pub(crate) fn metadata_name(&mut self) -> Option<&'t [u8]> {
        if self.peek() != b'!' || self.peek_at(1).is_ascii_digit() { None } else { self.name_after_bang() }
    }

    fn name_after_bang(&mut self) -> Option<&'t [u8]> {
        let name = &self.rest()[1..][..self.long_span_of(1, |byte| is(NAME, byte) || byte == b'\\')];
        (!name.is_empty()).then(|| self.advance(name.len() + 1)).map(|()| name)
    }

    /// `label:`, if that is next.
    pub(crate) fn label(&mut self) -> Parsed<Option<Ident<'t>>> {
        let len = self.span_of(0, |byte| is(NAME, byte));
        if self.peek() != b'"' && (len == 0 || self.peek_at(len) != b':') {
            return Ok(None);
        }
        let is_number = len > 0 && self.rest()[..len].iter().all(u8::is_ascii_digit);
        let label = if is_number { Ident::Number(self.number()?) } else { Ident::Name(self.name()?) };
        self.expect(b':').map(|()| Some(label))
    }

    /// The text up to the first `close`, if that is near: the key under which a short constant is remembered.
    #[inline]
    pub(crate) fn peek_through(&self, close: u8) -> Option<&'t [u8]> {
        let near = &self.rest()[..self.rest().len().min(512)];
        Some(&near[..=memchr::memchr(close, near)?])
    }

    /// Whether all that was read since `start` is `len` bytes with no comment in them, and space.
    pub(crate) fn has_read_just(&self, mut start: Self, len: usize) -> bool {
        let is_plain = len > 0 && !start.rest()[..len].iter().any(|&byte| is(COMMENT, byte));
        start.advance(len);
        is_plain && start.at == self.at
    }

    /// The token ahead, as far as an error should point.
    fn token(&self) -> &'t [u8] {
        let sigil = usize::from(b"%@!#$^".contains(&self.peek()));
        let len = match self.peek_at(sigil) {
            b'"' => self.span_of(sigil + 1, |byte| byte != b'"' && byte != b'\n') + 2,
            _ => self.span_of(sigil, |byte| is(NAME, byte) || !byte.is_ascii()),
        };
        &self.rest()[..(sigil + len).max(1).min(self.rest().len())]
    }

    /// The token ahead in backquotes, shortened if it is long.
    pub(crate) fn quoted_token(&self) -> String {
        let token = String::from_utf8_lossy(self.token());
        let shown: String =
            token.chars().take(80).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect();
        format!("`{shown}{}`", if token.chars().count() > 80 { "..." } else { "" })
    }

    #[cold]
    pub(crate) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at..self.at + self.token().len(), message.into())
    }

    /// An error about the token ahead, which starts with that token.
    #[cold]
    pub(crate) fn fault_about(&self, predicate: impl std::fmt::Display) -> Fault {
        self.fault(format!("{} {predicate}", self.quoted_token()))
    }

    #[cold]
    pub(crate) fn expected(&self, what: &str) -> Fault {
        let found = if self.is_at_end() { "the end of the input".to_owned() } else { self.quoted_token() };
        self.fault(format!("expected {what}, found {found}"))
    }

    /// Like [`Self::expected`], with the nearest of `words` if the word ahead looks like a misspelling.
    #[cold]
    pub(crate) fn expected_one_of<'w>(&self, what: &str, words: impl IntoIterator<Item = &'w str>) -> Fault {
        let typed = String::from_utf8_lossy(self.peek_word());
        match sinter_ir::nearest(&typed, words).filter(|&word| word != typed) {
            Some(word) => self.fault(format!("expected {what}, found {}; did you mean `{word}`?", self.quoted_token())),
            None => self.expected(what),
        }
    }
}

/// The length of the comment that `text` starts with. One that is never closed runs to the end.
#[inline]
pub(crate) fn comment_len(text: &[u8]) -> Option<usize> {
    match text {
        [b';', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => Some(memchr::memmem::find(rest, b"*/").map_or(text.len(), |len| len + 4)),
        _ => None,
    }
}

/// Resolves `\\` and `\XX`. Any other backslash stands for itself.
pub(crate) fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    if !raw.contains(&b'\\') {
        return Cow::Borrowed(raw);
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let (mut bytes, mut rest) = (Vec::with_capacity(raw.len()), raw);
    loop {
        let (byte, len) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex(high) << 4 | hex(low), 3)
            }
            [byte, ..] => (byte, 1),
            [] => return Cow::Owned(bytes),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}
