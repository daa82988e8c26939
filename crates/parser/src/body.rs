//! A function's body: its blocks, the frame around each instruction, and operands.

use sinter_ir::{Attachment, Block, Body, Feature, InstData, Module, Name, Op, ParamData, Position, Type, Value};
use smallvec::SmallVec;

use crate::cursor::{Cursor, Ident};
use crate::error::{Fault, Parsed};
use crate::locals::Clash;
use crate::parser::{Parser, Scope};
use crate::skim::skip_brackets;
use crate::unit::SkippedBody;
use crate::window;

impl<'u, 't> Parser<'u, 't> {
    /// The module, for longer than the parser is borrowed.
    #[inline(always)]
    pub(crate) fn shared_module(&self) -> &'u Module {
        match self.scope {
            Scope::Body(module, _) => module,
            Scope::TopLevel(_) => unreachable!("the top level holds no instruction"),
        }
    }

    /// Reads the body whose text is at `text`.
    pub(crate) fn body(&mut self, skipped: &SkippedBody<'t>, text: Cursor<'t>) -> Parsed<Body> {
        let module = self.shared_module();
        self.cursor = skipped.start;
        self.body_place = Some(skipped.start.at);
        self.locals.clear();
        self.locals.body.reset(module.signature(skipped.func).params.iter().map(|&ty| ParamData { ty, name: None }));
        for (param, (written, at)) in self.locals.body.params().zip(&skipped.params) {
            let defined = self.locals.define(module, written.clone(), Type::VOID, |body, name, _| {
                body[param].name = name;
                param
            });
            defined.map_err(|clash| self.clash(*at, clash, Type::VOID))?;
        }

        self.cursor = text;
        self.expect(b'{')?;
        loop {
            self.block()?;
            while self.is_at("uselistorder") && self.peek_at("uselistorder".len()) != b':' {
                self.skip_use_list_order()?;
            }
            if self.eat(b'}') {
                break;
            }
        }
        match self.locals.first_undefined() {
            Some(at) => Err(self.back_at(at).fault_about("is never defined")),
            None => Ok(self.locals.body.finish()),
        }
    }

    /// `uselistorder` and `uselistorder_bb` order LLVM's own lists, and mean nothing to the program.
    pub(crate) fn skip_use_list_order(&mut self) -> Parsed<()> {
        if self.eat_word("uselistorder_bb") {
            self.expect_ident(b'@')?;
            self.expect(b',')?;
            self.expect_ident(b'%')?;
        } else {
            self.expect_word("uselistorder")?;
            let ty = self.ty()?;
            if self.peek() == b'%' { self.expect_ident(b'%')? } else { self.constant(ty).map(drop)? }
        }
        self.expect(b',')?;
        if self.peek() == b'{' { skip_brackets::<b'{', b'}'>(self) } else { self.expect(b'{') }
    }

    fn expect_ident(&mut self, sigil: u8) -> Parsed<()> {
        if self.peek() == sigil { self.ident().map(drop) } else { self.expect(sigil) }
    }

    #[cold]
    fn clash(&self, at: usize, clash: Clash, ty: Type) -> Fault {
        let start = self.back_at(at);
        match clash {
            Clash::OutOfOrder => start
                .fault_about(format_args!("is out of order: the next number is {}", self.locals.symbols.next_number)),
            Clash::Twice => start.fault_about("is defined twice"),
            Clash::MentionedAs(other) => start.fault(format!(
                "this defines a `{}`, but an earlier use takes it for `{}`",
                self.spell(ty),
                self.spell(other)
            )),
        }
    }

    fn block(&mut self) -> Parsed<()> {
        let (at, label) = (self.at, self.label()?);
        if let Some(Ident::Number(_)) = label {
            self.needs(Feature::NumberedLabels);
        }
        let block = self
            .locals
            .define_block(self.shared_module(), label)
            .map_err(|clash| self.clash(at, clash, Type::LABEL))?;
        while !self.statement(block)? {}
        Ok(())
    }

    /// Reads one instruction or debug record into `block`, and returns whether that ends it.
    #[inline]
    fn statement(&mut self, block: Block) -> Parsed<bool> {
        let at = self.at;
        let written = if self.eat_next_number() {
            None
        } else if self.peek() == b'%' {
            let ident = self.ident()?;
            self.expect(b'=').map(|()| Some(ident))?
        } else {
            None
        };
        if let Some(places) = &mut self.locals.statement_places {
            places.push(at);
        }
        self.operands.clear();
        let mut data = InstData::new(Op::Unreachable, Type::VOID);
        if self.peek() == b'#' {
            data = self.debug_record()?;
            self.note_operation(&data.op, data.flags);
        } else {
            self.familiar_inst(&mut data)?;
        }
        if self.peek() == b',' {
            self.inst_attachments(&mut data)?;
        }
        if data.ty != Type::VOID {
            let defined = self.locals.define_inst(self.shared_module(), written, block, data, &self.operands);
            defined.map_err(|clash| self.clash(at, clash, data.ty))?;
        } else if self.text[at] == b'%' {
            return Err(self.back_at(at).fault_about("names an instruction that has no result"));
        } else {
            self.locals.body.insert(Position::End(block), data, &self.operands);
        }
        Ok(data.op.is_terminator())
    }

    /// Takes `%7 =`, if 7 is the number that the next result would get anyway.
    #[inline(always)]
    fn eat_next_number(&mut self) -> bool {
        let [b'%', rest @ ..] = self.rest() else { return false };
        let is_next =
            |&(number, len): &(u32, usize)| number == self.locals.symbols.next_number && rest[len..].starts_with(b" =");
        window::short_number(rest).filter(is_next).map(|(_, len)| self.advance(1 + len + " =".len())).is_some()
    }

    #[inline(never)]
    fn inst_attachments(&mut self, data: &mut InstData) -> Parsed<()> {
        let mut attachments = SmallVec::<[Attachment; 2]>::new();
        while self.eat(b',') {
            let attachment = self.attachment()?.ok_or_else(|| self.expected("metadata such as `!dbg !1`"))?;
            if attachment.kind == Name::DBG {
                data.loc = Some(attachment.node);
            } else if let Some(earlier) = attachments.iter_mut().find(|earlier| earlier.kind == attachment.kind) {
                *earlier = attachment;
            } else {
                attachments.push(attachment);
            }
        }
        if !attachments.is_empty() {
            data.attachments = self.attachment_list(attachments);
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn value(&mut self, ty: Type) -> Parsed<Value> {
        let [b'%', rest @ ..] = self.rest() else { return self.constant(ty).map(Value::from) };
        if let Some((number, len)) = window::short_number(rest)
            && let Some(value) = self.locals.symbols.numbered(number)
            && self.type_of(value) == ty
        {
            self.advance(1 + len);
            return Ok(value);
        }
        self.any_local(ty)
    }

    #[inline(never)]
    fn any_local(&mut self, ty: Type) -> Parsed<Value> {
        let (at, ident) = (self.at, self.ident()?);
        match self.locals.symbols.get(&ident) {
            Some(value) => self.require_type(at, self.type_of(value), ty).map(|()| value),
            None => Ok(self.locals.forward(ident, ty, at)),
        }
    }

    /// Adds a value of type `ty` to the operands.
    #[inline(always)]
    pub(crate) fn operand(&mut self, ty: Type) -> Parsed<()> {
        self.value(ty).map(|value| self.operands.push(value))
    }

    /// Adds `type value` to the operands, and returns the type.
    pub(crate) fn typed_operand(&mut self) -> Parsed<Type> {
        let (at, ty) = (self.at, self.ty()?);
        // Every block among an instruction's operands is taken for a successor.
        if ty == Type::LABEL {
            return Err(self.back_at(at).fault("a label cannot stand here"));
        }
        self.operand(ty).map(|()| ty)
    }

    /// Adds `, type value` to the operands, and returns the type.
    #[inline(always)]
    pub(crate) fn next_operand(&mut self) -> Parsed<Type> {
        self.expect(b',')?;
        self.typed_operand()
    }

    /// Adds `label %block` to the operands.
    pub(crate) fn label_operand(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.operand(Type::LABEL)
    }
}
