//! Instructions that differ from an earlier one only in their locals, as most that compilers write do.
//!
//! `add nsw i32 %a, 1` has the [form](Form) `add nsw i32 %, 1`, with one hole. The first instruction of a form is parsed,
//! and kept as a template. A later one is that template with its own locals in the holes, whose types are checked.
//!
//! A template is kept only if the parser, reading the same line, ended where the form does and made an operand of each
//! hole.

use sinter_ir::{Const, InstData, Type, Value};

use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::form::{Form, MOST_HOLES, MOST_WORDS};
use crate::parser::{Parser, Scope};

const MOST_OPERANDS: usize = MOST_HOLES;
/// With this many, over 90% of the instructions of a library of kernels find their template.
const SLOTS: usize = 2048;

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
        usize::from(self.word_count) == form.words().len() && self.words.iter().zip(form.words()).all(|(a, b)| a == b)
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
        let Some(template) = slots[form.slot(SLOTS)].as_deref().filter(|known| has_form && known.has_form(form)) else {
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
                    match form.holes()[usize::from(index)].local(self.cursor.text, &mut self.locals, ty) {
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
        if hole_count != form.holes().len() || operands.iter().any(is_local) {
            return None;
        }
        let (operand_count, word_count) = (self.operands.len() as u8, form.words().len() as u8);
        let mut words = [0; MOST_WORDS];
        words[..form.words().len()].copy_from_slice(form.words());
        let template = Template { data: *data, operand_count, word_count, operands, words };
        let slot = form.slot(SLOTS);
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
