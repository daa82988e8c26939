//! `call`, `invoke` and `callbr`, and debug instructions in both their spellings.

use sinter_ir::{
    AttrList, AttrPlaces, AttrSet, Bundle, Call, CallingConv, ConstKind, DebugKind, DebugOp, Feature, Flags, Global,
    InlineAsm, InstData, Op, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::cursor::Ident;
use crate::error::Parsed;
use crate::insts::flagged;
use crate::parser::Parser;

/// A callee comes before the arguments that decide its type.
enum Callee<'t> {
    Global(Global),
    /// An intrinsic, which needs no declaration.
    Undeclared(std::borrow::Cow<'t, [u8]>),
    Expr(Value),
    Asm(Box<InlineAsm>),
    /// A local or a word such as `null`, to be read again once the type is known.
    Untyped,
}

impl<'t> Parser<'_, 't> {
    pub(crate) fn tail_call(&mut self, kind: Flags) -> Parsed<InstData> {
        self.expect_word("call")?;
        self.call(kind)
    }

    pub(crate) fn call(&mut self, kind: Flags) -> Parsed<InstData> {
        let flags = kind | self.flags(Flags::FAST);
        let (op, ty, callee) = self.call_site(Op::Call)?;
        self.operands.push(callee);
        Ok(flagged(op, ty, flags))
    }

    pub(crate) fn invoke(&mut self) -> Parsed<InstData> {
        self.branching_call(Op::Invoke, |p| p.expect_word("unwind").and_then(|()| p.label_operand()))
    }

    pub(crate) fn call_branch(&mut self) -> Parsed<InstData> {
        self.branching_call(Op::CallBr, Self::label_list)
    }

    fn branching_call(&mut self, make: fn(Call) -> Op, other_targets: fn(&mut Self) -> Parsed<()>) -> Parsed<InstData> {
        let (start, (op, ty, callee)) = (self.cursor, self.call_site(make)?);
        if op.is_debug() {
            return Err(start.fault("a debug intrinsic can only be called with `call`"));
        }
        self.expect_word("to")?;
        self.label_operand()?;
        other_targets(self)?;
        self.operands.push(callee);
        Ok(InstData::new(op, ty))
    }

    /// From the calling convention to the operand bundles. Returns the operation, its type and the callee.
    fn call_site(&mut self, make: fn(Call) -> Op) -> Parsed<(Op, Type, Value)> {
        let module = self.shared_module();
        let conv = self.calling_conv()?;
        let mut sets = smallvec![AttrSet::EMPTY, self.value_attrs(AttrPlaces::RESULT)?];
        let space = self.address_space()?.unwrap_or(module.data_layout().program_space());
        let written = self.result_type()?;
        let (callee_at, callee) = (self.at, self.callee()?);

        self.expect(b'(')?;
        let (mut types, mut listed) = (SmallVec::<[Type; 8]>::new(), None);
        self.parameter_list(|p| {
            let ty = p.ty()?;
            types.push(ty);
            sets.push(p.param_attrs(ty)?);
            match ty {
                Type::METADATA if types.len() == 1 => p.locations().map(|count| listed = count),
                Type::METADATA => p.metadata_argument(),
                _ => p.operand(ty),
            }
        })?;
        let attrs = self.grouped_attrs()?;
        sets[0] = self.resolve_groups(&attrs);

        let ty = self.called_type(callee_at, written, &types, &callee)?;
        let callee = self.resolve_callee(callee_at, callee, ty, space)?;
        let mut call = Call::new(ty, conv, self.attr_list(sets));
        let result = module.as_signature(ty).map_or(written, |signature| signature.result);
        if let Some(kind) = self.debug_intrinsic(callee, &types).filter(|_| result == Type::VOID) {
            self.findings.evidence.debug_calls = true;
            return Ok((self.debug_op(kind, listed, Some((call.attrs, conv))), result, callee));
        }
        if listed.is_some() {
            return Err(self.back_at(callee_at).fault("only a debug intrinsic takes a `!DIArgList`"));
        }
        if self.eat(b'[') {
            self.bundles(&mut call)?;
        }
        Ok((make(call), result, callee))
    }

    fn callee(&mut self) -> Parsed<Callee<'t>> {
        let start = self.cursor;
        match (self.peek(), self.peek_word()) {
            (b'@', _) => {
                let ident = self.ident()?;
                match (self.names().globals.get(&ident), ident) {
                    (Some(global), _) => Ok(Callee::Global(global)),
                    (None, Ident::Name(name)) if name.starts_with(b"llvm.") && !self.typed_pointers => {
                        Ok(Callee::Undeclared(name))
                    }
                    _ => Err(start.fault_about("is never defined")),
                }
            }
            (b'%', _) => self.ident().map(|_| Callee::Untyped),
            (_, word @ (b"null" | b"undef" | b"poison" | b"zeroinitializer")) => {
                self.advance(word.len());
                Ok(Callee::Untyped)
            }
            (_, word @ (b"dso_local_equivalent" | b"no_cfi")) => {
                self.advance(word.len());
                if self.peek() == b'@' {
                    self.ident().map(|_| Callee::Untyped)
                } else {
                    Err(self.expected("a function"))
                }
            }
            (_, b"ptrauth") => self.constant(Type::PTR).map(|callee| Callee::Expr(callee.into())),
            (_, b"asm") => self.inline_asm().map(|asm| Callee::Asm(Box::new(asm))),
            _ => self.constant_expr().map(|callee| Callee::Expr(callee.into())),
        }
    }

    fn inline_asm(&mut self) -> Parsed<InlineAsm> {
        let [_, words @ ..] =
            ["asm", "sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.interned_string()?;
        self.expect(b',')?;
        let mut asm = InlineAsm::new(text, self.interned_string()?);
        [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.unwinds] = words;
        Ok(asm)
    }

    /// The function type: the one written, or else the one that the written result and the arguments make.
    fn called_type(&self, at: usize, written: Type, arguments: &[Type], callee: &Callee<'t>) -> Parsed<Type> {
        let module = self.module();
        if let Some(signature) = module.as_signature(written) {
            return match arguments.strip_prefix(&*signature.params) {
                Some(rest) if rest.is_empty() || (signature.variadic && !rest.contains(&Type::METADATA)) => Ok(written),
                _ => {
                    Err(self.back_at(at).fault(format!("the arguments do not fit the type `{}`", self.spell(written))))
                }
            };
        }
        if let Callee::Global(global) = *callee
            && let Some(own) = module.as_signature(module[global].value_type())
            && (own.result, &*own.params, own.variadic) == (written, arguments, false)
        {
            return Ok(module[global].value_type());
        }
        self.signature(written, arguments, false)
    }

    fn resolve_callee(&mut self, at: usize, callee: Callee<'t>, ty: Type, space: u32) -> Parsed<Value> {
        let module = self.shared_module();
        let pointer = if space == 0 && !self.typed_pointers { Type::PTR } else { self.pointer_to(ty, space) };
        let value = match callee {
            Callee::Global(global) => global.into(),
            Callee::Expr(value) => value,
            Callee::Asm(asm) => return Ok(module.intern_const(module.pointer_to(ty, 0), ConstKind::Asm(asm)).into()),
            Callee::Undeclared(name) => {
                let global = module.declare(name, ty, CallingConv::C, AttrList::EMPTY);
                if module[global].value_type() != ty {
                    return Err(self
                        .back_at(at)
                        .fault_about("is called with two types; declare each overload under its full name"));
                }
                global.into()
            }
            Callee::Untyped => {
                let resume = std::mem::replace(&mut self.cursor.at, at);
                let value = self.value(pointer)?;
                self.at = resume;
                value
            }
        };
        self.require_type(at, self.type_of(value), pointer)?;
        Ok(value)
    }

    /// What follows the `[` of operand bundles.
    fn bundles(&mut self, call: &mut Call) -> Parsed<()> {
        let (start, arguments) = (self.cursor, self.operands.len());
        let bundles = self.collect(b']', |p| {
            let (tag, before) = (p.interned_string()?, p.operands.len());
            p.expect(b'(')?;
            p.list(b')', |p| if p.eat_word("metadata") { p.bundled_metadata() } else { p.typed_operand().map(drop) })?;
            Ok(Bundle { tag, len: (p.operands.len() - before) as u16 })
        })?;
        if bundles.is_empty() {
            return Err(start.expected("an operand bundle"));
        }
        let too_many = |_| start.fault("operand bundles hold at most 65535 values");
        call.bundled = u16::try_from(self.operands.len() - arguments).map_err(too_many)?;
        call.bundles = Some(self.module().bundle_list(&bundles));
        Ok(())
    }

    fn bundled_metadata(&mut self) -> Parsed<()> {
        self.needs(Feature::MetadataInBundles);
        if self.peek() == b'!' { self.metadata_argument() } else { Err(self.expected("a metadata node or string")) }
    }

    /// Adds a node, a string or a typed value to the operands.
    fn metadata_argument(&mut self) -> Parsed<()> {
        if self.peek() != b'!' {
            let ty = self.ty()?;
            return self.operand(ty);
        }
        self.metadata().map(|metadata| self.operands.extend(metadata.as_value()))
    }

    /// Adds one piece of metadata to the operands, or else the values of a `!DIArgList`, and returns their number.
    fn locations(&mut self) -> Parsed<Option<usize>> {
        if !self.eat_word("!DIArgList") {
            return self.metadata_argument().map(|()| None);
        }
        self.expect(b'(')?;
        self.needs_version(sinter_ir::di::Kind::ArgList.since());
        self.list(b')', |p| p.typed_operand().map(drop))?;
        Ok(Some(self.operands.len()))
    }

    fn debug_intrinsic(&self, callee: Value, arguments: &[Type]) -> Option<DebugKind> {
        if arguments.first() != Some(&Type::METADATA) || arguments.iter().any(|&ty| ty != Type::METADATA) {
            return None;
        }
        match (self.module().global_name(callee.as_global()?), arguments.len()) {
            (b"llvm.dbg.value", 3) => Some(DebugKind::Value),
            (b"llvm.dbg.declare", 3) => Some(DebugKind::Declare),
            (b"llvm.dbg.assign", 6) => Some(DebugKind::Assign),
            (b"llvm.dbg.label", 1) if self.operands.len() == 1 => Some(DebugKind::Label),
            _ => None,
        }
    }

    /// The text has the locations first; the model has them last.
    fn debug_op(&mut self, kind: DebugKind, listed: Option<usize>, call: Option<(AttrList, CallingConv)>) -> Op {
        self.operands.rotate_left(listed.unwrap_or(1));
        let mut debug = DebugOp::new(kind);
        (debug.list, debug.call) = (listed.is_some() && kind != DebugKind::Label, call);
        Op::Debug(debug)
    }

    /// `#dbg_value(...)` and its kin.
    pub(crate) fn debug_record(&mut self) -> Parsed<InstData> {
        self.at += 1;
        let kind = self.expect_keyword("a debug record such as `dbg_value`", DebugKind::from_keyword)?;
        self.needs(if kind == DebugKind::DeclareValue { Feature::DeclareValue } else { Feature::DebugRecords });
        self.findings.evidence.debug_records = true;
        self.expect(b'(')?;
        let (listed, others) = match kind {
            DebugKind::Label => (self.node().map(|label| self.operands.push(label.into())).map(|()| None)?, 0),
            DebugKind::Assign => (self.locations()?, 5),
            _ => (self.locations()?, 2),
        };
        for _ in 0..others {
            self.expect(b',')?;
            self.metadata_argument()?;
        }
        self.expect(b',')?;
        let mut data = InstData::new(self.debug_op(kind, listed, None), Type::VOID);
        data.loc = Some(self.node()?);
        self.expect(b')')?;
        if self.peek() == b',' { Err(self.expected("an instruction")) } else { Ok(data) }
    }
}
