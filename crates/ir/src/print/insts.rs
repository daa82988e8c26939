//! Instructions. One with the wrong operands, which the verifier reports, still prints without a panic.

use super::printer::Printer;
use crate::body::Body;
use crate::conv::CallingConv;
use crate::dialect::Feature;
use crate::handle::{Attachments, AttrList, Inst, Type};
use crate::op::{Access, Call, DebugKind, DebugOp, Flags, Op, Ordering, SyncScope};
use crate::types::TypeKind;
use crate::value::{Value, ValueKind};

const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) {
        match self.locals.find(value) {
            Some(label) => self.locals.write(label, &mut self.out),
            None => self.unlabelled(value),
        }
    }

    #[inline(always)]
    fn unlabelled(&mut self, value: Value) {
        match value.as_const() {
            Some(constant) => self.constant(constant),
            None => self.metadata_operand(value),
        }
    }

    fn metadata_operand(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Node(node) => self.node_ref(node),
            ValueKind::String(text) => self.quoted("!", text),
            _ => self.put("%<erased>"),
        }
    }

    fn typed(&mut self, body: &Body, value: Value) {
        if let Some(label) = self.locals.find(value) {
            self.spaced_type(label.ty);
            self.locals.write(label, &mut self.out);
        } else {
            self.spaced_type(self.module.type_of(body, value));
            self.unlabelled(value);
        }
    }

    #[inline(always)]
    fn typed_list(&mut self, body: &Body, values: &[Value]) {
        self.list(values, |p, &value| p.typed(body, value));
    }

    /// A value where metadata is expected: nodes and strings need no type.
    fn wrapped(&mut self, body: &Body, value: Value) {
        match value.kind() {
            ValueKind::Node(_) | ValueKind::String(_) => self.value(value),
            _ => self.typed(body, value),
        }
    }

    /// The flags that follow an opcode, each after a space.
    #[inline]
    pub(super) fn flags(&mut self, flags: Flags) {
        const WORDS: [&str; 19] = [
            " inbounds",
            " nusw",
            " nuw",
            " nsw",
            " exact",
            " disjoint",
            " nneg",
            " samesign",
            " reassoc",
            " nnan",
            " ninf",
            " nsz",
            " arcp",
            " contract",
            " afn",
            " weak",
            " volatile",
            " inalloca",
            " swifterror",
        ];
        let mut rest = flags - (Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL | Flags::NNEG | Flags::ELEMENTWISE);
        if rest.contains(Flags::FAST) {
            self.put(" fast");
            rest -= Flags::FAST;
        }
        if rest.contains(Flags::INBOUNDS) {
            rest -= Flags::NUSW;
        }
        let mut bits = rest.bits();
        while bits != 0 {
            self.put(WORDS[bits.trailing_zeros() as usize]);
            bits &= bits - 1;
        }
        if flags.intersects(Flags::NNEG | Flags::ELEMENTWISE) {
            self.put(if flags.contains(Flags::NNEG) { " nneg" } else { " elementwise" });
        }
    }

    #[inline(always)]
    pub(super) fn predicate(&mut self, op: Op) {
        let word = match op {
            Op::ICmp(predicate) => predicate.keyword(),
            Op::FCmp(predicate) => predicate.keyword(),
            Op::AtomicRmw(op, _) => op.keyword(),
            _ => return,
        };
        self.put(" ");
        self.put(word);
    }

    /// What follows the operands.
    #[inline(always)]
    pub(super) fn trailer(&mut self, op: Op, ty: Type) {
        match op {
            Op::Cast(_) | Op::VaArg => {
                self.put(if matches!(op, Op::VaArg) { ", " } else { " to " });
                self.ty(ty);
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                self.module.indices(path).iter().for_each(|&index| self.numbered(", ", index, ""));
            }
            Op::Load(access) | Op::Store(access) => self.access(access, None, true),
            Op::AtomicRmw(_, access) => self.access(access, None, self.has(Feature::AtomicAlignment)),
            Op::CmpXchg(access, failure) => self.access(access, Some(failure), self.has(Feature::AtomicAlignment)),
            _ => {}
        }
    }

    fn access(&mut self, access: Access, failure: Option<Ordering>, has_align: bool) {
        if let Some(ordering) = access.ordering {
            self.put(" ");
            self.orderings(access.scope, ordering, failure);
        }
        if has_align {
            self.numbered(", align ", access.align.bytes(), "");
        }
    }

    fn orderings(&mut self, scope: SyncScope, first: Ordering, second: Option<Ordering>) {
        if let Some(scope) = scope {
            self.quoted("syncscope(", scope);
            self.put(") ");
        }
        self.separated(" ", [first].into_iter().chain(second), |p, ordering| p.put(ordering.keyword()));
    }

    /// One instruction, without its indent. `variadic` tells whether its function is.
    pub(super) fn inst(&mut self, body: &Body, inst: Inst, variadic: bool) {
        let (data, operands) = (&body[inst], body.operands(inst));
        if data.ty != Type::VOID {
            self.value(inst.into());
            self.put(" = ");
        }
        if data.flags.intersects(Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL) {
            let prefixes = [(Flags::TAIL, "tail"), (Flags::MUSTTAIL, "musttail"), (Flags::NOTAIL, "notail")];
            prefixes.into_iter().filter(|prefix| data.flags.contains(prefix.0)).for_each(|prefix| self.word(prefix.1));
        }
        if let Op::Debug(debug) = data.op {
            let Some(call) = debug.call else { return self.debug_record(body, inst, debug) };
            self.debug_call(body, inst, debug, call);
        } else {
            self.put(data.op.keyword());
            if matches!(data.op, Op::Load(access) | Op::Store(access) if access.ordering.is_some()) {
                self.put(" atomic");
            }
            if !data.flags.is_empty() {
                self.flags(data.flags);
            }
            self.predicate(data.op);
            match data.op.as_call() {
                Some(call) => self.call(body, inst, call, variadic),
                None => self.operands(body, inst, operands),
            }
        }
        if let Some(loc) = data.loc {
            self.put(", !dbg ");
            self.node_ref(loc);
        }
        if data.attachments != Attachments::NONE && !self.attachment_lists.replay(data.attachments, &mut self.out) {
            let start = self.out.len();
            self.attachments(data.attachments, ", ");
            self.attachment_lists.remember(data.attachments, &self.out[start..]);
        }
    }

    #[inline(always)]
    fn operands(&mut self, body: &Body, inst: Inst, operands: &[Value]) {
        let (op, ty) = (body[inst].op, body[inst].ty);
        if !matches!(op, Op::Unreachable) {
            self.put(" ");
        }
        match (op, operands) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.typed(body, left);
                self.put(", ");
                self.value(right);
            }
            (Op::Load(_) | Op::Gep(_), _) => {
                self.ty(if let Op::Gep(source) = op { source } else { ty });
                self.put(", ");
                self.typed_list(body, operands);
            }
            (Op::Ret, []) => self.put("void"),
            (Op::Phi, _) => {
                self.spaced_type(ty);
                self.list(operands.chunks(2), |p, entry| {
                    p.put("[ ");
                    p.list(entry.iter().copied(), Self::value);
                    p.put(" ]");
                });
            }
            (Op::Alloca { ty: allocated, align }, &[count]) => {
                self.ty(allocated);
                if !self.module.as_int(count).is_some_and(|count| count.is_one() && count.width() == 32) {
                    self.put(", ");
                    self.typed(body, count);
                }
                self.numbered(", align ", align.bytes(), "");
                if let Some(space @ 1..) = self.module.address_space(ty) {
                    self.numbered(", addrspace(", space, ")");
                }
            }
            (Op::ShuffleVector, &[_, _, mask]) if mask.as_const().is_some() => {
                self.typed_list(body, &operands[..2]);
                self.put(", ");
                mask.as_const().into_iter().for_each(|mask| self.shuffle_mask(mask));
            }
            (Op::Fence(ordering, scope), _) => self.orderings(scope, ordering, None),
            (Op::Switch, [_, _, cases @ ..]) => {
                self.typed_list(body, &operands[..2]);
                self.put(" [");
                for case in cases.chunks(2) {
                    self.put("\n    ");
                    self.typed_list(body, case);
                }
                self.put("\n  ]");
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.typed(body, *address);
                self.bracketed(", [", body, targets);
            }
            _ if op.is_exception_pad() || matches!(op, Op::CatchRet | Op::CleanupRet) => {
                self.exception_operands(body, inst)
            }
            _ => self.typed_list(body, operands),
        }
        self.trailer(op, ty);
    }

    fn bracketed(&mut self, open: &str, body: &Body, values: &[Value]) {
        self.put(open);
        self.typed_list(body, values);
        self.put("]");
    }

    fn exception_operands(&mut self, body: &Body, inst: Inst) {
        let (op, operands) = (body[inst].op, body.operands(inst));
        if let Op::LandingPad { cleanup } = op {
            self.ty(body[inst].ty);
            if cleanup {
                self.put(CONTINUATION);
                self.put("cleanup");
            }
            for &clause in operands {
                let is_filter = matches!(self.module.ty(self.module.type_of(body, clause)), TypeKind::Array { .. });
                self.put(CONTINUATION);
                self.word(if is_filter { "filter" } else { "catch" });
                self.typed(body, clause);
            }
            return;
        }
        let Some((&parent, rest)) = operands.split_first() else { return };
        self.word(if op.is_exception_pad() { "within" } else { "from" });
        self.value(parent);
        let unwind = match op {
            Op::CatchRet => {
                self.put(" to ");
                return self.typed_list(body, rest);
            }
            Op::CatchSwitch { unwinds } => {
                let (handlers, unwind) = rest.split_at(rest.len().saturating_sub(unwinds.into()));
                self.bracketed(" [", body, handlers);
                unwind
            }
            Op::CleanupRet => rest,
            _ => return self.bracketed(" [", body, rest),
        };
        self.put(if unwind.is_empty() { " unwind to caller" } else { " unwind " });
        self.typed_list(body, unwind);
    }

    /// The convention after a space, unless it is the default.
    pub(super) fn calling_conv(&mut self, conv: CallingConv) {
        match conv.keyword() {
            _ if conv == CallingConv::C => {}
            Some(word) => {
                self.put(" ");
                self.out.extend_from_slice(word);
            }
            None => self.numbered(" cc", conv.0, ""),
        }
    }

    /// The address space of a function or callee, if leaving it out would mean another.
    pub(super) fn code_space(&mut self, space: u32) {
        if space != 0 || self.module.data_layout().program_space() != 0 {
            self.numbered(" addrspace(", space, ")");
        }
    }

    /// From the convention to the opening parenthesis.
    fn call_head(&mut self, body: &Body, (attrs, conv): (AttrList, CallingConv), ty: Type, callee: Value) {
        self.calling_conv(conv);
        self.attr_set(self.module.attr_sets(attrs).result());
        self.code_space(self.module.address_space(self.module.type_of(body, callee)).unwrap_or(0));
        self.put(" ");
        self.spaced_type(ty);
        self.value(callee);
        self.put("(");
    }

    fn call(&mut self, body: &Body, inst: Inst, call: &Call, in_variadic: bool) {
        let module = self.module;
        let (Some((&callee, operands)), Some(signature)) =
            (body.operands(inst).split_last(), module.as_signature(call.ty))
        else {
            return;
        };
        let (attrs, arguments) = (module.attr_sets(call.attrs), body.arguments(inst));
        self.call_head(
            body,
            (call.attrs, call.conv),
            if signature.variadic { call.ty } else { signature.result },
            callee,
        );
        self.list(arguments.iter().enumerate(), |p, (at, &argument)| {
            let is_metadata = signature.params.get(at) == Some(&Type::METADATA);
            p.ty(if is_metadata { Type::METADATA } else { module.type_of(body, argument) });
            p.attr_set(attrs.param(at));
            p.put(" ");
            if is_metadata { p.wrapped(body, argument) } else { p.value(argument) }
        });
        self.close_params(in_variadic && body[inst].flags.contains(Flags::MUSTTAIL), arguments.len());
        self.attr_group_ref(attrs.function());

        let mut rest = &operands[arguments.len()..];
        if let Some(bundles) = call.bundles {
            self.put(" [ ");
            self.list(module.bundles(bundles), |p, bundle| {
                p.quoted("", bundle.tag);
                p.put("(");
                p.typed_list(body, rest.split_off(..usize::from(bundle.len)).unwrap_or_default());
                p.put(")");
            });
            self.put(" ]");
        }
        if let Some((&first, others)) = rest.split_first() {
            self.put(CONTINUATION);
            self.word("to");
            self.typed(body, first);
            if matches!(body[inst].op, Op::Invoke(_)) {
                self.put(" unwind ");
                self.typed_list(body, others);
            } else {
                self.bracketed(" [", body, others);
            }
        }
    }

    fn debug_record(&mut self, body: &Body, inst: Inst, debug: DebugOp) {
        self.put("  #");
        self.put(debug.kind.keyword());
        self.put("(");
        self.debug_operands(body, inst, debug);
        self.put(", ");
        self.metadata(body[inst].loc.map(Into::into));
        self.put(")");
    }

    fn debug_call(&mut self, body: &Body, inst: Inst, debug: DebugOp, call: (AttrList, CallingConv)) {
        let Some(&callee) = body.operands(inst).last() else { return };
        self.put("call");
        self.call_head(body, call, Type::VOID, callee);
        self.debug_operands(body, inst, debug);
        self.put(")");
        self.attr_group_ref(self.module.attr_sets(call.0).function());
    }

    fn debug_operands(&mut self, body: &Body, inst: Inst, debug: DebugOp) {
        let operands = body.operands(inst);
        let prefix = if debug.call.is_some() { "metadata " } else { "" };
        let range = debug.locations(operands.len());
        let Some(locations) = operands.get(range.clone()) else { return };
        if debug.kind != DebugKind::Label {
            self.put(prefix);
            self.put(if debug.list { "!DIArgList(" } else { "" });
            self.list(locations, |p, &location| p.wrapped(body, location));
            self.put(if debug.list { "), " } else { ", " });
        }
        self.list(&operands[..range.start], |p, &operand| {
            p.put(prefix);
            p.wrapped(body, operand);
        });
    }
}
