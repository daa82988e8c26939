//! `call`, `invoke` and `callbr`, and debug instructions in both their spellings.

use sinter_ir::{Body, Call, CallingConv, DebugKind, DebugOp, Flags, Inst, Op, Type, Value, ValueKind};

use super::encoder::Encoder;
use crate::schema::codes::{BUNDLED_METADATA, call_bit, inst};
use crate::schema::operators::flags_code;

fn is_metadata(value: Value) -> bool {
    matches!(value.kind(), ValueKind::Node(_) | ValueKind::String(_))
}

/// Whether a debug record can name its one location as an instruction would, without making metadata of it.
fn is_simple(debug: DebugOp, operands: &[Value]) -> bool {
    debug == DebugOp::new(DebugKind::Value) && operands.last().is_some_and(|&location| !is_metadata(location))
}

impl Encoder<'_> {
    #[inline]
    fn params(&self, call: &Call) -> &'_ [Type] {
        self.module.as_signature(call.ty).map_or(&[], |signature| &signature.params)
    }

    #[inline]
    pub(super) fn collect_call(&mut self, call: &Call, operands: &[Value]) {
        let Some((&callee, others)) = operands.split_last() else { return };
        for (position, &operand) in others.iter().enumerate() {
            if is_metadata(operand) || self.params(call).get(position) == Some(&Type::METADATA) {
                self.collect_metadata(operand);
            } else if let Some(constant) = operand.as_const() {
                self.collect_constant(constant);
            }
        }
        match self.as_asm(callee) {
            Some(asm) => _ = self.asm_id(asm, call.ty),
            None => callee.as_const().into_iter().for_each(|callee| self.collect_constant(callee)),
        }
    }

    pub(super) fn collect_debug(&mut self, inst: Inst, debug: DebugOp, operands: &[Value]) {
        let range = debug.locations(operands.len());
        operands[..range.start].iter().for_each(|&operand| self.collect_metadata(operand));
        match operands[range] {
            ref locations if debug.list => self.collect_arg_list(inst, locations),
            [location] if is_simple(debug, operands) => {
                location.as_const().into_iter().for_each(|constant| self.collect_constant(constant));
            }
            [location] => self.collect_metadata(location),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn call(&mut self, body: &Body, inst: Inst, call: &Call) -> u32 {
        let (data, arguments) = (&body[inst], body.arguments(inst));
        let (&callee, others) = body.operands(inst).split_last().expect("a call has a callee");
        let (bundled, targets) = others[arguments.len()..].split_at(call.bundled.into());
        if let Some(bundles) = call.bundles {
            self.bundles(bundles, bundled);
        }
        self.push(self.survey.attr_lists.id(call.attrs));
        let code = match data.op {
            Op::Invoke(_) => {
                self.push(u64::from(call.conv.0) | 1 << call_bit::INVOKE_HAS_TYPE);
                self.absolute(targets);
                inst::INVOKE
            }
            Op::CallBr(_) => {
                self.call_words(call.conv, Flags::empty());
                self.absolute(&targets[..1]);
                self.push(targets.len() as u64 - 1);
                self.absolute(&targets[1..]);
                inst::CALL_BR
            }
            _ => {
                self.call_words(call.conv, data.flags);
                inst::CALL
            }
        };
        self.push_type(call.ty);
        match self.as_asm(callee).map(|asm| self.asm_id(asm, call.ty)) {
            Some(id) => self.push_relative(id),
            None => self.typed_operand(callee),
        }
        for (position, &argument) in arguments.iter().enumerate() {
            match self.params(call).get(position) {
                Some(&Type::METADATA) => self.push_relative(self.metadata_id(argument)),
                Some(&Type::LABEL) => self.absolute(&[argument]),
                Some(_) => self.operand(argument),
                None => self.typed_operand(argument),
            }
        }
        code
    }

    #[inline]
    fn call_words(&mut self, conv: CallingConv, flags: Flags) {
        let bit = |any: Flags, place: u32| u64::from(flags.intersects(any)) << place;
        let tail = bit(Flags::TAIL | Flags::MUSTTAIL, call_bit::TAIL)
            | bit(Flags::MUSTTAIL, call_bit::MUSTTAIL)
            | bit(Flags::NOTAIL, call_bit::NOTAIL);
        let others = 1 << call_bit::HAS_TYPE | bit(Flags::FAST, call_bit::HAS_FAST_MATH);
        self.push(u64::from(conv.0) << call_bit::CONV | tail | others);
        if flags.intersects(Flags::FAST) {
            self.push(flags_code(&Op::FNeg, flags));
        }
    }

    /// Each is a record of its own, ahead of the call.
    #[cold]
    fn bundles(&mut self, bundles: sinter_ir::Bundles, mut values: &[Value]) {
        for bundle in self.module.bundles(bundles) {
            self.push(self.survey.bundle_tags.id(bundle.tag));
            for &value in values.split_off(..usize::from(bundle.len)).unwrap_or_default() {
                if is_metadata(value) {
                    self.push(BUNDLED_METADATA);
                    self.push_relative(self.metadata_id(value));
                } else {
                    self.typed_operand(value);
                }
            }
            self.emit(inst::BUNDLE);
        }
    }

    /// The id of the metadata that says where the variable is, unless the instruction is about a label.
    fn location_id(&self, inst: Inst, debug: DebugOp, operands: &[Value]) -> Option<u32> {
        let first = operands[debug.locations(operands.len())].first();
        if debug.list { Some(self.arg_list_id(inst)) } else { first.map(|&location| self.metadata_id(location)) }
    }

    /// A call has the locations first; the model has them last.
    pub(super) fn debug_call(&mut self, body: &Body, inst: Inst, debug: DebugOp) -> u32 {
        let (operands, (attrs, conv)) = (body.operands(inst), debug.call.expect("records are written apart"));
        let callee = operands.last().and_then(|callee| callee.as_global()).expect("a debug call names its intrinsic");
        self.push(self.survey.attr_lists.id(attrs));
        self.call_words(conv, body[inst].flags);
        self.push_type(self.module[callee].value_type());
        self.operand(callee.into());
        self.location_id(inst, debug, operands).into_iter().for_each(|id| self.push_relative(id));
        for &operand in &operands[..debug.locations(operands.len()).start] {
            self.push_relative(self.metadata_id(operand));
        }
        inst::CALL
    }

    pub(super) fn debug_record(&mut self, body: &Body, inst: Inst) {
        let (Op::Debug(debug), operands) = (body[inst].op, body.operands(inst)) else { return };
        self.push(self.metadata_id(body[inst].loc.expect("a debug record has a location")));
        // The label, or the variable and its expression.
        operands.iter().take(2).for_each(|&operand| self.push(self.metadata_id(operand)));
        if is_simple(debug, operands) {
            self.typed_operand(operands[2]);
            return self.emit(inst::SIMPLE_DEBUG_VALUE);
        }
        self.location_id(inst, debug, operands).into_iter().for_each(|id| self.push(id));
        if let (DebugKind::Assign, &[_, _, id, address, address_expression, ..]) = (debug.kind, operands) {
            [id, address_expression, address].into_iter().for_each(|operand| self.push(self.metadata_id(operand)));
        }
        self.emit(match debug.kind {
            DebugKind::Declare => inst::DEBUG_DECLARE,
            DebugKind::DeclareValue => inst::DEBUG_DECLARE_VALUE,
            DebugKind::Assign => inst::DEBUG_ASSIGN,
            DebugKind::Label => inst::DEBUG_LABEL,
            _ => inst::DEBUG_VALUE,
        });
    }
}
