//! A function's block: the frame around each instruction, operands, locations, names and attachments.

use sinter_ir::di::Kind;
use sinter_ir::{
    Attachments, Block, Body, Func, Handle, Inst, InstData, Metadata, Name, Node, NodeData, ParamData, Position, Type,
    Value,
};

use super::decoder::{Decoder, Typed, look_up, missing, name};
use super::entries::Forward;
use crate::error::{Decoded, Fault};
use crate::schema::codes::{block, inst, names};
use crate::stream::{Entry, Fields, Span};

impl Decoder<'_> {
    /// The body of `func`, and its attachments if it has any.
    pub(super) fn body(&mut self, func: Func, span: Span) -> Decoded<(Body, Option<Attachments>)> {
        let state = &mut self.state;
        let module_sizes = (state.values.len(), state.metadata.len(), state.locals.listed.len());
        let (params, locals) = (&self.module.signature(func).params, &mut state.locals);
        locals.body.reset(params.iter().map(|&ty| ParamData { ty, name: None }));
        locals.insts.clear();
        locals.bundle_records.clear();
        (locals.finished_blocks, locals.location) = (0, None);
        state.values.extend(locals.body.params().zip(params).map(|(param, &ty)| Typed { value: param.into(), ty }));

        let attachments = self.contents(span)?;
        self.resolve_forwards()?;

        let state = &mut self.state;
        state.values.truncate(module_sizes.0);
        state.extents.truncate(module_sizes.0);
        state.metadata.truncate(module_sizes.1);
        state.locals.listed.truncate(module_sizes.2);
        Ok((state.locals.body.finish(), attachments))
    }

    fn contents(&mut self, span: Span) -> Decoded<Option<Attachments>> {
        let (mut contents, mut record, mut attachments) = (self.tables.enter(span), Vec::with_capacity(64), None);
        loop {
            let entry = contents.next(&mut record)?;
            self.state.locals.at = contents.entry_at;
            let done = match entry {
                Entry::Record(code) => self.record(code, Fields(&record), span),
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => self.constants(inner),
                    block::METADATA => self.metadata(inner).map(drop),
                    block::NAMES => self.local_names(inner),
                    block::ATTACHMENTS => self.local_attachments(inner, &mut attachments),
                    _ => Ok(()),
                },
                Entry::End if self.state.locals.finished_blocks == self.state.locals.body.block_bound().max(1) => {
                    return Ok(attachments);
                }
                Entry::End => Err("this function ends before its last block does".into()),
            };
            done.map_err(|fault| fault.at(contents.entry_at))?;
        }
    }

    #[inline(always)]
    fn record(&mut self, code: u32, mut fields: Fields<'_>, span: Span) -> Decoded<()> {
        self.state.locals.operands.clear();
        match code {
            inst::BLOCK_COUNT => self.make_blocks(fields.next()?, span),
            inst::LOCATION | inst::SAME_LOCATION => {
                if code == inst::LOCATION {
                    self.state.locals.location = self.location(fields)?;
                }
                let last = self.last_inst()?;
                self.state.locals.body[last].loc = self.state.locals.location;
                Ok(())
            }
            inst::DEBUG_VALUE..=inst::DEBUG_DECLARE_VALUE => {
                // A debug record comes after the instruction that it stands before.
                let (position, data) = (Position::Before(self.last_inst()?), self.debug_record(code, fields)?);
                self.insert(position, data);
                Ok(())
            }
            inst::BUNDLE => {
                self.state.locals.bundle_records.push(fields.0.to_vec());
                Ok(())
            }
            inst::BLOCK_ADDRESS_USERS => Ok(()),
            _ => {
                let data = self.inst(code, fields)?;
                let block = self.block(self.state.locals.finished_blocks as u64)?;
                let inst = self.insert(Position::End(block), data);
                self.state.locals.insts.push(inst);
                self.state.locals.finished_blocks += usize::from(data.op.is_terminator());
                if data.ty != Type::VOID {
                    self.state.values.push(Typed { value: inst.into(), ty: data.ty });
                }
                Ok(())
            }
        }
    }

    fn make_blocks(&mut self, count: u64, span: Span) -> Decoded<()> {
        // The record of a terminator has at least three bits.
        if count > span.bits() as u64 / 3 || self.state.locals.body.block_bound() > 0 {
            return Err("this function cannot have that many blocks".into());
        }
        (0..count).for_each(|_| _ = self.state.locals.body.append_block(None));
        Ok(())
    }

    fn last_inst(&self) -> Decoded<Inst> {
        self.state.locals.insts.last().copied().ok_or_else(|| "this record must follow an instruction".into())
    }

    #[inline(always)]
    fn insert(&mut self, position: Position, data: InstData) -> Inst {
        let locals = &mut self.state.locals;
        let inst = locals.body.insert(position, data, &locals.operands);
        for forward in locals.forwards.iter_mut().rev().take_while(|forward| forward.user.is_none()) {
            forward.user = Some(inst);
        }
        inst
    }

    fn resolve_forwards(&mut self) -> Decoded<()> {
        let state = &mut self.state;
        for Forward { user, position, id, ty, at } in state.locals.forwards.drain(..) {
            let found = look_up(&state.values, id.into(), "value").map_err(|fault| fault.at(at))?;
            if found.ty != ty {
                return Err(Fault::from("this operand has another type than the value that it names").at(at));
            }
            state.locals.body.set_operand(user.expect("the instruction has been made"), position, found.value);
        }
        Ok(())
    }

    /// The id of the value that a field names by its distance from the next one.
    #[inline(always)]
    pub(super) fn relative(&self, field: u64) -> u32 {
        (self.state.values.len() as u32).wrapping_sub(field as u32)
    }

    /// Adds the value with this id to the operands. If it comes later, it is of type `ty`.
    #[inline(always)]
    pub(super) fn push_value(&mut self, id: u32, ty: Type) {
        let value = match self.state.values.get(id as usize) {
            Some(known) => known.value,
            None => self.forward(id, ty),
        };
        self.state.locals.operands.push(value);
    }

    #[inline(never)]
    fn forward(&mut self, id: u32, ty: Type) -> Value {
        let locals = &mut self.state.locals;
        locals.forwards.push(Forward { user: None, position: locals.operands.len(), id, ty, at: locals.at });
        Typed::later(ty).value
    }

    /// Adds an operand whose type follows from the others.
    #[inline(always)]
    pub(super) fn operand(&mut self, fields: &mut Fields<'_>, ty: Type) -> Decoded<()> {
        self.push_value(self.relative(fields.next()?), ty);
        Ok(())
    }

    /// Takes the id of a value and its type, which the record states only if the value comes later.
    #[inline(always)]
    pub(super) fn typed(&self, fields: &mut Fields<'_>) -> Decoded<(u32, Type)> {
        let id = self.relative(fields.next()?);
        match self.state.values.get(id as usize) {
            Some(known) => Ok((id, known.ty)),
            None => Ok((id, self.tables.ty(fields.next()?)?)),
        }
    }

    /// Adds an operand of any type, and returns that.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Decoded<Type> {
        let (id, ty) = self.typed(fields)?;
        self.push_value(id, ty);
        Ok(ty)
    }

    #[inline(always)]
    pub(super) fn block(&self, id: u64) -> Decoded<Block> {
        if id < self.state.locals.body.block_bound() as u64 {
            Ok(Block::from_index(id as usize))
        } else {
            Err(missing("block", id))
        }
    }

    #[inline(always)]
    pub(super) fn label(&mut self, id: u64) -> Decoded<()> {
        let block = self.block(id)?;
        self.state.locals.operands.push(block.into());
        Ok(())
    }

    fn location(&self, mut fields: Fields<'_>) -> Decoded<Option<Node>> {
        const FIELDS: usize = Kind::Location.fields().len();
        let number = |number: u64| (number != 0).then(|| self.module.md_number(number.into()));
        let node = |reference: u64| reference.checked_sub(1).map(|id| self.node(id).map(Metadata::from)).transpose();
        // The record has the fields in the node's order.
        let operands: [_; FIELDS] = [
            number(fields.next_u32()?.into()),
            number(u16::try_from(fields.next()?).unwrap_or(0).into()),
            node(fields.next()?)?,
            node(fields.next()?)?,
            number(fields.or_zero().min(1)),
            number(fields.or_zero() & (u64::MAX >> 3)),
            number(fields.or_zero() & 7),
        ];
        let data = NodeData { kind: Some(Kind::Location), distinct: false, operands: operands[..].into() };
        Ok(Some(self.module.intern_node(data)))
    }

    fn local_names(&mut self, span: Span) -> Decoded<()> {
        self.tables.enter(span).records(|code, mut fields| {
            let local = match code {
                names::VALUE => look_up(&self.state.values, fields.next()?, "value")?.value,
                names::BLOCK => self.block(fields.next()?)?.into(),
                _ => return Err(Fault::unknown("record of names", code)),
            };
            let name = Some(name(self.module, fields)).filter(|&name| name != Name::EMPTY);
            self.state.locals.body.set_name(local, name);
            Ok(())
        })
    }

    /// A record of an even length is about the function itself.
    fn local_attachments(&mut self, span: Span, of_function: &mut Option<Attachments>) -> Decoded<()> {
        self.tables.enter(span).records(|_, mut fields| {
            if fields.len().is_multiple_of(2) {
                *of_function = Some(self.attachments(fields)?);
                return Ok(());
            }
            let inst = look_up(&self.state.locals.insts, fields.next()?, "instruction")?;
            let key = if let [kind, node] = *fields.0 { Some((kind, self.node(node)?)) } else { None };
            self.state.locals.body[inst].attachments = match key.and_then(|key| self.state.lone_attachments.get(&key)) {
                Some(&known) => known,
                None => {
                    let list = self.attachments(fields)?;
                    if self.module.attached(list, Name::DBG).is_some() {
                        return Err("the location of an instruction has a record of its own".into());
                    }
                    self.state.lone_attachments.extend(key.map(|key| (key, list)));
                    list
                }
            };
            Ok(())
        })
    }
}
