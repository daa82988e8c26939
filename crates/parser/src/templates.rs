//! Instructions that differ from an earlier one only in their locals, as most that compilers write do.
//!
//! `add nsw i32 %a, 1` has the [form](Form) `add nsw i32 %, 1`, with one hole. The first instruction of a form is parsed,
//! and kept as a template. A later one is that template with its own locals in the holes, whose types are checked.
//!
//! Nothing here knows the grammar. A template is kept only if the parser, reading the same line, ended where the form
//! does and made an operand of each hole.

use sinter_ir::{Const, Handle, InstData, Type, Value};

use crate::cursor::{Cursor, Ident};
use crate::error::Parsed;
use crate::locals::Locals;
use crate::parser::{Parser, Scope};
use crate::symbols::Symbols;
use crate::window;

/// Longer lines seldom come twice.
const MOST_WORDS: usize = 20;
const MOST_OPERANDS: usize = 6;
/// With this many, some 95% of the instructions of a library of kernels find their template.
const SLOTS: usize = 2048;

/// A local in the text.
#[derive(Clone, Copy, Default)]
struct Hole {
    at: usize,
    /// `None` if no earlier instruction has mentioned it.
    value: Option<Value>,
}

impl Hole {
    fn ident<'t>(self, text: &'t [u8]) -> Ident<'t> {
        Cursor::new(text, self.at + 1).peek_bare_ident().expect("a hole has a name").0
    }

    /// Its local, which is of type `ty` if this is the first mention.
    #[inline(always)]
    fn local<'t>(self, text: &'t [u8], locals: &mut Locals<'t>, ty: Type) -> Value {
        self.value.unwrap_or_else(|| {
            let ident = self.ident(text);
            locals.symbols.get(&ident).unwrap_or_else(|| locals.forward(ident, ty, self.at))
        })
    }
}

/// An instruction's text up to its attachments or the end of its line, without the names of its locals.
#[derive(Default)]
struct Form {
    /// The text, eight bytes to a word. A `%` ends its word.
    words: [u64; MOST_WORDS],
    word_count: usize,
    hash: u64,
    holes: [Hole; MOST_OPERANDS],
    hole_count: usize,
    end: usize,
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    hash.rotate_left(23).wrapping_add(word)
}

impl Form {
    /// Gives `None` if the line is too long, or has metadata among its operands or a name in quotes.
    #[inline(always)]
    fn scan<'t>(&mut self, start: Cursor<'t>, locals: &Symbols<'t, Value>, types: &Symbols<'t, Type>) -> Option<()> {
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

    #[inline(always)]
    fn slot(&self) -> usize {
        (self.hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize
    }

    fn words(&self) -> &[u64] {
        &self.words[..self.word_count]
    }

    fn holes(&self) -> &[Hole] {
        &self.holes[..self.hole_count]
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Fixed(Value),
    Hole { index: u8, ty: Type },
}

/// It is flat, so that a template which has left the processor's cache comes back in one step.
#[derive(Clone, Copy)]
struct Template {
    data: InstData,
    operand_count: u8,
    word_count: u8,
    operands: [Operand; MOST_OPERANDS],
    words: [u64; MOST_WORDS],
}

impl Template {
    #[inline(always)]
    fn has_form(&self, form: &Form) -> bool {
        usize::from(self.word_count) == form.word_count && self.words.iter().zip(form.words()).all(|(a, b)| a == b)
    }
}

/// Each form has one slot, which a later form may take.
pub(crate) struct Templates {
    /// That of the instruction that is being read.
    form: Form,
    slots: Box<[Option<Box<Template>>; SLOTS]>,
}

impl Default for Templates {
    fn default() -> Self {
        Self { form: Form::default(), slots: Box::new([const { None }; SLOTS]) }
    }
}

impl Parser<'_, '_> {
    /// As [`Parser::inst`], by way of a template if there is one.
    #[inline(always)]
    pub(crate) fn familiar_inst(&mut self, data: &mut InstData) -> Parsed<()> {
        let Scope::Body(module, names) = self.scope else { unreachable!("the top level holds no instruction") };
        let Templates { form, slots } = &mut self.caches.templates;
        let has_form = form.scan(self.cursor, &self.locals.symbols, &names.types).is_some();
        let Some(template) = slots[form.slot()].as_deref().filter(|known| has_form && known.has_form(form)) else {
            return self.new_inst(data, has_form);
        };
        let after = Cursor::new(self.cursor.text, form.end).after_space();
        if !ends_instruction(after, &template.data) {
            return self.new_inst(data, false);
        }
        for &operand in &template.operands[..template.operand_count.into()] {
            self.operands.push(match operand {
                Operand::Fixed(value) => value,
                Operand::Hole { index, ty } => {
                    match form.holes[usize::from(index)].local(self.cursor.text, &mut self.locals, ty) {
                        value if module.type_of(&self.locals.body, value) == ty => value,
                        // The parser words the error.
                        _ => return self.new_inst(data, false),
                    }
                }
            });
        }
        (*data, self.cursor) = (template.data, after);
        Ok(())
    }

    #[inline(never)]
    fn new_inst(&mut self, data: &mut InstData, may_keep: bool) -> Parsed<()> {
        let start = self.at;
        self.operands.clear();
        *data = self.inst()?;
        self.note_operation(&data.op, data.flags);
        if may_keep {
            self.keep_template(start, data);
        }
        Ok(())
    }

    /// Keeps the instruction that has just been read from `start`, if that bears its form out.
    fn keep_template(&mut self, start: usize, data: &InstData) -> Option<()> {
        let (form, text) = (&self.caches.templates.form, self.cursor.text);
        // In a string or a comment, a `%` is no local.
        let is_plain = memchr::memchr3(b'"', b';', b'/', text.get(start..form.end)?).is_none();
        let ended_there = Cursor::new(text, form.end).after_space().at == self.at;
        if !is_plain || !ended_there || !ends_instruction(self.cursor, data) || self.operands.len() > MOST_OPERANDS {
            return None;
        }
        let mut operands = [Operand::Fixed(Const::FALSE.into()); MOST_OPERANDS];
        operands.iter_mut().zip(&self.operands).for_each(|(operand, &value)| *operand = Operand::Fixed(value));
        for (hole, index) in form.holes().iter().zip(0..) {
            let value = hole.value.or_else(|| self.locals.symbols.get(&hole.ident(text)))?;
            let position = self.operands.iter().position(|&operand| operand == value)?;
            operands[position] = Operand::Hole { index, ty: self.type_of(value) };
        }
        // A local that comes twice does not tell which hole is which operand, and leaves one of them unfilled.
        let hole_count = operands.iter().filter(|operand| matches!(operand, Operand::Hole { .. })).count();
        let is_local = |operand: &Operand| matches!(operand, Operand::Fixed(value) if value.is_local());
        if hole_count != form.hole_count || operands.iter().any(is_local) {
            return None;
        }
        let (operand_count, word_count) = (self.operands.len() as u8, form.word_count as u8);
        let template = Template { data: *data, operand_count, word_count, operands, words: form.words };
        let slot = form.slot();
        match &mut self.caches.templates.slots[slot] {
            Some(taken) => **taken = template,
            free => *free = Some(Box::new(template)),
        }
        Some(())
    }
}

/// Whether the text at `next` surely is no more of the instruction before it, which may go on in the next line.
#[inline(always)]
fn ends_instruction(mut next: Cursor<'_>, data: &InstData) -> bool {
    match next.peek() {
        b'%' => true,
        b',' => next.eat_comma_if(|after| after.peek() == b'!'),
        // Only `ret void` could go on, and as a type.
        _ if data.op.is_terminator() => !next.is_at_type_suffix(),
        _ => ["store", "br", "#dbg_value", "call", "ret", "tail", "#dbg_declare"].iter().any(|word| next.is_at(word)),
    }
}
