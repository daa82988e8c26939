//! The body that is being read, and what its `%names` stand for.

use sinter_ir::{Block, Body, InstData, Module, Name, Op, Position, Type, Value, ValueKind};

use crate::cursor::Ident;
use crate::symbols::Symbols;

/// Why a local cannot be defined.
pub(crate) enum Clash {
    OutOfOrder,
    Twice,
    /// An earlier mention gave it this type.
    MentionedAs(Type),
}

#[derive(Default)]
pub(crate) struct Locals<'t> {
    /// Reused for every function, so that it soon stops growing.
    pub(crate) body: Body,
    pub(crate) symbols: Symbols<'t, Value>,
    /// Where each instruction starts, if a finding has to be traced to its line.
    pub(crate) statement_places: Option<Vec<usize>>,
    /// What was mentioned ahead of its definition, and where. It has a handle, but no place until it is defined.
    forwards: Vec<(Value, usize)>,
}

impl<'t> Locals<'t> {
    pub(crate) fn clear(&mut self) {
        self.symbols.clear();
        self.forwards.clear();
    }

    pub(crate) fn forward(&mut self, ident: Ident<'t>, ty: Type, at: usize) -> Value {
        let value = match ty {
            Type::LABEL => self.body.create_block(None).into(),
            _ => self.body.create(InstData::new(Op::Unreachable, ty), &[]).into(),
        };
        self.symbols.insert(ident, value);
        self.forwards.push((value, at));
        value
    }

    fn is_defined(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => self.body.contains(inst),
            ValueKind::Block(block) => self.body.contains_block(block),
            _ => true,
        }
    }

    /// The place of the first mention of something that was never defined.
    pub(crate) fn first_undefined(&self) -> Option<usize> {
        self.forwards.iter().find(|forward| !self.is_defined(forward.0)).map(|forward| forward.1)
    }

    /// Defines a local of type `ty`. `make` is given its name, and the handle that an earlier mention reserved.
    #[inline(always)]
    pub(crate) fn define<V: Into<Value> + Copy>(
        &mut self,
        module: &Module,
        written: Option<Ident<'t>>,
        ty: Type,
        make: impl FnOnce(&mut Body, Option<Name>, Option<Value>) -> V,
    ) -> Result<V, Clash> {
        let ident = self.symbols.claim(written).ok_or(Clash::OutOfOrder)?;
        let name = if let Ident::Name(name) = &ident { Some(module.name(name)) } else { None };
        let reserved = self.symbols.get(&ident);
        match reserved {
            Some(value) if self.is_defined(value) => return Err(Clash::Twice),
            Some(value) if module.type_of(&self.body, value) != ty => {
                return Err(Clash::MentionedAs(module.type_of(&self.body, value)));
            }
            _ => {}
        }
        let defined = make(&mut self.body, name, reserved);
        if reserved.is_none() {
            self.symbols.insert(ident, defined.into());
        }
        Ok(defined)
    }

    pub(crate) fn define_block(&mut self, module: &Module, written: Option<Ident<'t>>) -> Result<Block, Clash> {
        self.define(module, written, Type::LABEL, |body, name, reserved| {
            let block = reserved.and_then(Value::as_block).unwrap_or_else(|| body.create_block(None));
            body.set_name(block, name);
            body.place_block(block, None);
            block
        })
    }

    #[inline(always)]
    pub(crate) fn define_inst(
        &mut self,
        module: &Module,
        written: Option<Ident<'t>>,
        block: Block,
        mut data: InstData,
        operands: &[Value],
    ) -> Result<(), Clash> {
        let defined = self.define(module, written, data.ty, |body, name, reserved| {
            data.name = name;
            let Some(inst) = reserved.and_then(Value::as_inst) else {
                return body.insert(Position::End(block), data, operands);
            };
            body[inst] = data;
            body.set_operands(inst, operands);
            body.place(inst, Position::End(block));
            inst
        });
        defined.map(drop)
    }
}
