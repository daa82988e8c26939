//! `call`, `invoke` and `callbr`, and debug instructions in both their spellings.

use sinter_ir::{Bundle, Call, CallingConv, DebugKind, DebugOp, Flags, InstData, Op, Signature, Type};
use smallvec::SmallVec;

use super::decoder::{Decoder, look_up};
use super::entries::Item;
use super::insts::flagged;
use crate::error::Decoded;
use crate::schema::codes::{BUNDLED_METADATA, CONV_MASK, call_bit, inst};
use crate::schema::operators::decode_flags;
use crate::stream::Fields;

/// What the three kinds of call have in common, up to their arguments.
struct Site<'m> {
    call: Call,
    attrs: u64,
    signature: &'m Signature,
    /// Its id and its type.
    callee: (u32, Type),
}

impl<'m> Decoder<'m> {
    #[inline]
    pub(super) fn call(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (attrs, bits) = (fields.next()?, fields.next()?);
        let has = |place: u32| bits >> place & 1 != 0;
        let mut flags = match (has(call_bit::NOTAIL), has(call_bit::MUSTTAIL), has(call_bit::TAIL)) {
            (true, ..) => Flags::NOTAIL,
            (_, true, _) => Flags::MUSTTAIL,
            (_, _, true) => Flags::TAIL,
            _ => Flags::empty(),
        };
        if has(call_bit::HAS_FAST_MATH) {
            flags |= decode_flags(&Op::FNeg, fields.next()?);
        }
        let site = self.site(&mut fields, attrs, bits >> call_bit::CONV, has(call_bit::HAS_TYPE))?;
        let result = site.signature.result;
        let op = match self.debug_intrinsic(&site) {
            Some(kind) => self.debug_call(kind, site, fields)?,
            None => Op::Call(self.arguments(site, fields, Fields(&[]))?),
        };
        Ok(flagged(op, result, flags))
    }

    pub(super) fn invoke(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (attrs, bits, targets) = (fields.next()?, fields.next()?, fields.take(2)?);
        let site = self.site(&mut fields, attrs, bits, bits >> call_bit::INVOKE_HAS_TYPE & 1 != 0)?;
        let result = site.signature.result;
        Ok(InstData::new(Op::Invoke(self.arguments(site, fields, targets)?), result))
    }

    pub(super) fn call_branch(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (attrs, bits, default, count) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        let targets = [&[default], fields.take(count)?.0].concat();
        let site = self.site(&mut fields, attrs, bits >> call_bit::CONV, bits >> call_bit::HAS_TYPE & 1 != 0)?;
        let result = site.signature.result;
        Ok(InstData::new(Op::CallBr(self.arguments(site, fields, Fields(&targets))?), result))
    }

    #[inline(always)]
    fn site(&self, fields: &mut Fields<'_>, attrs: u64, conv: u64, has_type: bool) -> Decoded<Site<'m>> {
        if !has_type {
            return Err("this call has no type of its own".into());
        }
        let ty = self.tables.ty(fields.next()?)?;
        let signature = self.module.as_signature(ty).ok_or("a call needs a function type")?;
        let call = Call::new(ty, CallingConv((conv & CONV_MASK) as u16), sinter_ir::AttrList::EMPTY);
        Ok(Site { call, attrs, signature, callee: self.typed(fields)? })
    }

    /// Adds all operands of a call.
    #[inline(always)]
    fn arguments(&mut self, site: Site<'_>, mut fields: Fields<'_>, targets: Fields<'_>) -> Decoded<Call> {
        let (mut call, params) = (site.call, &site.signature.params);
        for &ty in params {
            match ty {
                Type::METADATA => self.metadata_operand(self.relative(fields.next()?).into())?,
                Type::LABEL => self.label(fields.next()?)?,
                _ => self.operand(&mut fields, ty)?,
            }
        }
        let mut more = SmallVec::<[Type; 4]>::new();
        while !fields.is_empty() {
            more.push(self.typed_operand(&mut fields)?);
        }
        call.attrs = self.tables.attr_list(self.module, site.attrs, params.iter().chain(&more).copied())?;
        if !self.state.locals.bundle_records.is_empty() {
            self.bundles(&mut call)?;
        }
        self.labels(targets)?;
        self.push_value(site.callee.0, site.callee.1);
        Ok(call)
    }

    #[cold]
    fn bundles(&mut self, call: &mut Call) -> Decoded<()> {
        let (arguments, mut bundles) = (self.state.locals.operands.len(), Vec::new());
        for record in std::mem::take(&mut self.state.locals.bundle_records) {
            let (mut fields, before) = (Fields(&record), self.state.locals.operands.len());
            let tag = look_up(&self.tables.bundle_tags, fields.next()?, "tag of an operand bundle")?;
            loop {
                match *fields.0 {
                    [] => break,
                    [BUNDLED_METADATA, id, ..] => {
                        fields.take(2)?;
                        self.metadata_operand(self.relative(id).into())?;
                    }
                    _ => _ = self.typed_operand(&mut fields)?,
                }
            }
            bundles.push(Bundle { tag, len: (self.state.locals.operands.len() - before) as u16 });
        }
        let bundled = u16::try_from(self.state.locals.operands.len() - arguments);
        call.bundled = bundled.map_err(|_| "operand bundles hold at most 65535 values")?;
        call.bundles = Some(self.module.bundle_list(&bundles));
        Ok(())
    }

    /// Adds a node, a string or a value to the operands.
    fn metadata_operand(&mut self, id: u64) -> Decoded<()> {
        let value = match look_up(&self.state.metadata, id, "metadata")? {
            Item::Local(id, ty) => {
                self.push_value(id, ty);
                return Ok(());
            }
            Item::Ready(operand) => operand.as_value().expect("bare numbers have no ids"),
            Item::List(start, end) => {
                self.tables.budget.spend((end - start).into())?;
                self.list_as_node(&self.state.locals.listed[start as usize..end as usize])?.into()
            }
            Item::Draft(_) => unreachable!("drafts are finished with their block"),
        };
        self.state.locals.operands.push(value);
        Ok(())
    }

    /// Adds the location of a debug instruction, or those of a `!DIArgList`, and returns whether it is that.
    fn locations(&mut self, id: u64) -> Decoded<bool> {
        let Item::List(start, end) = look_up(&self.state.metadata, id, "metadata")? else {
            return self.metadata_operand(id).map(|()| false);
        };
        self.tables.budget.spend((end - start).into())?;
        for position in start..end {
            self.metadata_operand(self.state.locals.listed[position as usize])?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn debug_intrinsic(&self, site: &Site<'_>) -> Option<DebugKind> {
        let params = &site.signature.params;
        if params.first() != Some(&Type::METADATA) || params.iter().any(|&ty| ty != Type::METADATA) {
            return None;
        }
        let callee = self.state.values.get(site.callee.0 as usize)?.value.as_global()?;
        let kind = match (self.module.global_name(callee), params.len()) {
            (b"llvm.dbg.value", 3) => DebugKind::Value,
            (b"llvm.dbg.declare", 3) => DebugKind::Declare,
            (b"llvm.dbg.assign", 6) => DebugKind::Assign,
            (b"llvm.dbg.label", 1) => DebugKind::Label,
            _ => return None,
        };
        (site.signature.result == Type::VOID && self.state.locals.bundle_records.is_empty()).then_some(kind)
    }

    /// A call has the locations first; the model has them last.
    fn debug_call(&mut self, kind: DebugKind, site: Site<'_>, mut fields: Fields<'_>) -> Decoded<Op> {
        let mut debug = DebugOp::new(kind);
        let mut arguments = fields.take(site.signature.params.len() as u64)?;
        let location = if kind == DebugKind::Label { None } else { Some(self.relative(arguments.next()?)) };
        for &argument in arguments.0 {
            self.metadata_operand(self.relative(argument).into())?;
        }
        if let Some(location) = location {
            debug.list = self.locations(location.into())?;
        }
        self.push_value(site.callee.0, site.callee.1);
        debug.call = Some((self.tables.attr_list(self.module, site.attrs, std::iter::empty())?, site.call.conv));
        self.state.saw_debug_calls = true;
        Ok(Op::Debug(debug))
    }

    pub(super) fn debug_record(&mut self, code: u32, mut fields: Fields<'_>) -> Decoded<InstData> {
        let mut debug = DebugOp::new(match code {
            inst::DEBUG_DECLARE => DebugKind::Declare,
            inst::DEBUG_DECLARE_VALUE => DebugKind::DeclareValue,
            inst::DEBUG_ASSIGN => DebugKind::Assign,
            inst::DEBUG_LABEL => DebugKind::Label,
            _ => DebugKind::Value,
        });
        let loc = self.node(fields.next()?)?;
        self.metadata_operand(fields.next()?)?;
        if debug.kind != DebugKind::Label {
            self.metadata_operand(fields.next()?)?;
        }
        match (code, fields.0) {
            (inst::DEBUG_LABEL, _) => {}
            (inst::SIMPLE_DEBUG_VALUE, _) => _ = self.typed_operand(&mut fields)?,
            (inst::DEBUG_ASSIGN, &[location, id, address_expression, address]) => {
                [id, address, address_expression].into_iter().try_for_each(|id| self.metadata_operand(id))?;
                debug.list = self.locations(location)?;
            }
            _ => debug.list = self.locations(fields.next()?)?,
        }
        self.state.saw_debug_records = true;
        let mut data = InstData::new(Op::Debug(debug), Type::VOID);
        data.loc = Some(loc);
        Ok(data)
    }
}
