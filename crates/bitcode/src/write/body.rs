//! A function's block: the ids of its values, operands, locations, names and attachments.

use sinter_ir::{
    Attachments, Block, Body, ConstKind, DebugOp, Feature, Func, Handle, Inst, Name, Node, Op, Type, Value, ValueKind,
    di,
};

use super::encoder::Encoder;
use super::shapes;
use crate::schema::codes::{inst, metadata, names};

impl Encoder<'_> {
    pub(super) fn function(&mut self, func: Func, body: &Body) {
        let attachments = self.module[func].attachments;
        let block_count = self.number_locals(body, attachments);

        self.out.enter(&shapes::FUNCTION);
        self.out.record(inst::BLOCK_COUNT, &[block_count.into()]);
        self.constants();
        self.function_metadata();
        self.insts(body);
        self.local_names();
        self.local_attachments(attachments);
        self.out.leave();

        self.close_constants(false);
        self.close_function_metadata();
        self.next_value = self.locals.first_param;
    }

    /// Gives ids to all that the body has or uses, and returns the number of its blocks.
    fn number_locals(&mut self, body: &Body, attachments: Attachments) -> u32 {
        let locals = &mut self.locals;
        locals.param_types.clear();
        locals.param_types.extend(body.params().map(|param| body[param].ty));
        locals.results.clear();
        locals.results.resize(body.inst_bound(), (0, Type::VOID));
        locals.block_ids.resize(body.block_bound(), 0);
        (locals.first_param, locals.location) = (self.next_value, None);
        self.next_value += body.params().len() as u32;
        self.collect_attachments(attachments);

        let (mut blocks, mut results) = (0, 0);
        body.params().for_each(|param| self.note_name(param.into(), body[param].name));
        for block in body.blocks() {
            self.locals.block_ids[block.index()] = blocks;
            blocks += 1;
            self.note_name(block.into(), body.name(block));
            for inst in body.block_insts(block) {
                let data = &body[inst];
                self.locals.results[inst.index()] = (results, data.ty);
                results += u32::from(data.ty != Type::VOID);
                self.note_name(inst.into(), data.name);
                self.collect_operands(body, inst);
            }
        }
        self.locals.first_result = self.next_value;
        blocks
    }

    #[inline(always)]
    fn note_name(&mut self, local: Value, name: Option<Name>) {
        if let Some(name) = name.filter(|&name| name != Name::EMPTY) {
            self.locals.named.push((local, name));
        }
    }

    #[inline(always)]
    fn collect_operands(&mut self, body: &Body, inst: Inst) {
        let (data, operands) = (&body[inst], body.operands(inst));
        match &data.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.collect_call(call, operands),
            &Op::Debug(debug) => self.collect_debug(inst, debug, operands),
            _ => operands.iter().filter_map(|operand| operand.as_const()).for_each(|used| self.collect_constant(used)),
        }
        match data.loc {
            Some(loc) if is_record(&data.op) => self.collect_metadata(loc.into()),
            Some(loc) => self.module.node(loc).nodes().for_each(|node| self.collect_metadata(node.into())),
            None => {}
        }
        if data.attachments != Attachments::NONE {
            self.collect_attachments(data.attachments);
        }
    }

    fn collect_attachments(&mut self, list: Attachments) {
        self.module.attachments(list).iter().for_each(|attachment| self.collect_metadata(attachment.node.into()));
    }

    fn insts(&mut self, body: &Body) {
        let mut records = 0;
        for inst in body.insts() {
            let data = &body[inst];
            if is_record(&data.op) {
                self.locals.debug_records.push(inst);
                continue;
            }
            let code = self.inst(body, inst);
            self.emit(code);
            self.next_value += u32::from(data.ty != Type::VOID);
            if data.attachments != Attachments::NONE {
                self.locals.attached.push((records, data.attachments));
            }
            records += 1;
            if let Some(loc) = data.loc {
                self.location(loc);
            }
            // A debug record comes after the instruction that it stands before.
            for position in 0..self.locals.debug_records.len() {
                self.debug_record(body, self.locals.debug_records[position]);
            }
            self.locals.debug_records.clear();
        }
    }

    fn location(&mut self, loc: Node) {
        const OLD_FIELDS: usize = di::Kind::Location.field_index("isImplicitCode").expect("a location has this field");
        if self.locals.location.replace(loc) == Some(loc) {
            return self.emit(inst::SAME_LOCATION);
        }
        // The record has the fields in the node's order.
        let data = self.module.node(loc);
        let is_old = data.operands.iter().skip(OLD_FIELDS).all(Option::is_none);
        for position in 0..if is_old { OLD_FIELDS } else { data.operands.len() } {
            let node = data.operand(position).and_then(|operand| operand.as_value());
            self.push(self.number(data, position).unwrap_or_else(|| self.reference(node)));
        }
        self.emit(inst::LOCATION);
    }

    /// LLVM numbers the names that clash as it reads them.
    fn local_names(&mut self) {
        if self.locals.named.is_empty() {
            return;
        }
        self.out.enter(&shapes::NAMES);
        for position in 0..self.locals.named.len() {
            let (local, name) = self.locals.named[position];
            self.push(self.value_id(local));
            self.push_text(self.module.bytes(name));
            self.emit(if local.as_block().is_some() { names::BLOCK } else { names::VALUE });
        }
        self.locals.named.clear();
        self.out.leave();
    }

    fn local_attachments(&mut self, of_function: Attachments) {
        if of_function == Attachments::NONE && self.locals.attached.is_empty() {
            return;
        }
        self.out.enter(&shapes::ATTACHMENTS);
        if of_function != Attachments::NONE {
            self.push_attachments(of_function);
            self.emit(metadata::ATTACHMENT);
        }
        for position in 0..self.locals.attached.len() {
            let (record, list) = self.locals.attached[position];
            self.push(record);
            self.push_attachments(list);
            self.emit(metadata::ATTACHMENT);
        }
        self.locals.attached.clear();
        self.out.leave();
    }

    /// The id of a value; blocks are counted by themselves.
    #[inline(always)]
    pub(super) fn value_id(&self, value: Value) -> u32 {
        // The commonest case is worth a test of its own, ahead of the jump table.
        if let Some(inst) = value.as_inst() {
            return self.locals.first_result + self.locals.results[inst.index()].0;
        }
        match value.kind() {
            ValueKind::Const(constant) => self.constant_id(constant),
            ValueKind::Param(param) => self.locals.first_param + param.index() as u32,
            ValueKind::Block(block) => self.block_id(block),
            _ => self.metadata_id(value),
        }
    }

    #[inline(always)]
    fn block_id(&self, block: Block) -> u32 {
        self.locals.block_ids[block.index()]
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.locals.results[inst.index()].1,
            ValueKind::Param(param) => self.locals.param_types[param.index()],
            ValueKind::Const(constant) => self.module.const_type(constant),
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Node(_) | ValueKind::String(_) => Type::METADATA,
        }
    }

    /// Names what has this id by its distance from the next value.
    #[inline(always)]
    pub(super) fn push_relative(&mut self, id: u32) {
        self.push(self.next_value.wrapping_sub(id));
    }

    /// An operand whose type follows from the others.
    #[inline(always)]
    pub(super) fn operand(&mut self, value: Value) {
        self.push_relative(self.value_id(value));
    }

    /// An operand, and its type if it comes later.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, value: Value) {
        let id = self.value_id(value);
        self.push_relative(id);
        if id >= self.next_value {
            self.push_type(self.type_of(value));
        }
    }

    /// Blocks, or the constants that some records name by their ids.
    #[inline(always)]
    pub(super) fn absolute(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.push(self.value_id(value)));
    }

    /// The constant of inline assembly that `callee` is.
    #[inline]
    pub(super) fn as_asm(&self, callee: Value) -> Option<sinter_ir::Const> {
        let constant = callee.as_const().filter(|constant| constant.as_global().is_none())?;
        matches!(self.module.constant(constant).kind, ConstKind::Asm(_)).then_some(constant)
    }

    #[inline]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.module.dialect.has(feature)
    }
}

#[inline(always)]
fn is_record(op: &Op) -> bool {
    matches!(op, Op::Debug(DebugOp { call: None, .. }))
}
