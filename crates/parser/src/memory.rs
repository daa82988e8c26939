//! The instructions that reach memory. An alignment that is left out is filled in as LLVM does.

use sinter_ir::{Access, Align, Feature, Flags, InstData, Op, Ordering, RmwOp, SyncScope, Type};

use crate::error::Parsed;
use crate::insts::flagged;
use crate::parser::Parser;

impl Parser<'_, '_> {
    pub(crate) fn alloca(&mut self) -> Parsed<InstData> {
        let (flags, ty) = (self.flags(Flags::INALLOCA | Flags::SWIFTERROR), self.ty()?);
        if self.eat_comma_if(|after| after.peek() != b'!' && !after.is_at("align") && !after.is_at("addrspace")) {
            self.typed_operand()?;
        } else {
            self.operands.push(self.module().const_int(Type::I32, 1).into());
        }
        let align = self.align_clause()?.unwrap_or_else(|| self.module().preferred_align_of(ty));
        let space = if self.eat_clause("addrspace") { self.address_space_value()? } else { 0 };
        Ok(flagged(Op::Alloca { ty, align }, self.pointer_to(ty, space), flags))
    }

    pub(crate) fn gep(&mut self, at: usize) -> Parsed<InstData> {
        let flags = self.flags(Flags::GEP_INBOUNDS | Flags::NUW);
        let op = Op::Gep(self.ty()?);
        self.next_operand()?;
        while self.eat_comma_if(|after| after.peek() != b'!') {
            self.typed_operand()?;
        }
        Ok(flagged(op, self.derived_type(at, op, &self.operands)?, flags))
    }

    pub(crate) fn load(&mut self, at: usize) -> Parsed<InstData> {
        let (atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE));
        let (ty, pointer) = (self.ty()?, self.next_operand()?);
        Ok(flagged(Op::Load(self.plain_access(at, atomic, pointer, ty)?), ty, flags))
    }

    pub(crate) fn store(&mut self, at: usize) -> Parsed<InstData> {
        let (atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE));
        let (ty, pointer) = (self.typed_operand()?, self.next_operand()?);
        Ok(flagged(Op::Store(self.plain_access(at, atomic, pointer, ty)?), Type::VOID, flags))
    }

    #[inline(always)]
    fn plain_access(&mut self, at: usize, atomic: bool, pointer: Type, ty: Type) -> Parsed<Access> {
        self.check_pointee(at, pointer, ty)?;
        let (scope, ordering) = if atomic { (self.sync_scope()?, Some(self.ordering()?)) } else { (None, None) };
        if atomic {
            self.note_atomic(Op::Load(Access::new(Align::ONE, ordering, scope)), ty);
        }
        let align = match self.align_clause()? {
            Some(align) => align,
            None if atomic => return Err(self.back_at(at).fault_about("must state its alignment when it is atomic")),
            None => self.module().align_of(ty),
        };
        Ok(Access::new(align, ordering, scope))
    }

    pub(crate) fn fence(&mut self) -> Parsed<InstData> {
        let scope = self.sync_scope()?;
        Ok(InstData::new(Op::Fence(self.ordering()?, scope), Type::VOID))
    }

    pub(crate) fn cmpxchg(&mut self, at: usize) -> Parsed<InstData> {
        let flags = self.flags(Flags::WEAK | Flags::VOLATILE);
        let (pointer, ty, _) = (self.typed_operand()?, self.next_operand()?, self.next_operand()?);
        self.check_pointee(at, pointer, ty)?;
        let (scope, success, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let access = Access::new(self.atomic_align(ty)?, Some(success), scope);
        Ok(flagged(Op::CmpXchg(access, failure), self.module().struct_type(&[ty, Type::I1]), flags))
    }

    pub(crate) fn atomic_rmw(&mut self, at: usize) -> Parsed<InstData> {
        let flags = self.flags(Flags::VOLATILE | Flags::ELEMENTWISE);
        let op = self.expect_keyword("an atomic operation", RmwOp::from_keyword)?;
        let (pointer, ty) = (self.typed_operand()?, self.next_operand()?);
        self.check_pointee(at, pointer, ty)?;
        let (scope, ordering) = (self.sync_scope()?, Some(self.ordering()?));
        let op = Op::AtomicRmw(op, Access::new(self.atomic_align(ty)?, ordering, scope));
        self.note_atomic(op, ty);
        Ok(flagged(op, ty, flags))
    }

    fn atomic_align(&mut self, ty: Type) -> Parsed<Align> {
        let stated = self.align_clause()?.inspect(|_| self.needs(Feature::AtomicAlignment));
        Ok(stated.unwrap_or_else(|| Align::covering(self.module().store_size(ty).unwrap_or(1))))
    }

    #[inline(always)]
    fn align_clause(&mut self) -> Parsed<Option<Align>> {
        if self.eat_clause("align") { self.alignment().map(Some) } else { Ok(None) }
    }

    fn sync_scope(&mut self) -> Parsed<SyncScope> {
        if !self.eat_word("syncscope") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let scope = self.interned_string()?;
        self.expect(b')').map(|()| Some(scope).filter(|&scope| scope != sinter_ir::Name::EMPTY))
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.expect_keyword("an ordering such as `seq_cst`", Ordering::from_keyword)
    }
}
