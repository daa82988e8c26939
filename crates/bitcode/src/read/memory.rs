//! The records of the instructions that reach memory. An alignment that is left out is filled in as LLVM does.

use sinter_ir::{Access, Align, Flags, InstData, Op, Ordering, RmwOp, SyncScope, Type};

use super::decoder::{Decoder, look_up};
use super::insts::flagged;
use super::types::address_space;
use crate::error::Decoded;
use crate::schema::Coded;
use crate::schema::codes::{ELEMENTWISE, alloca_bit};
use crate::stream::Fields;

#[inline(always)]
fn flag_if(flag: Flags, field: u64) -> Flags {
    if field != 0 { flag } else { Flags::empty() }
}

impl Decoder<'_> {
    pub(super) fn alloca(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (module, ty, count_type) = (self.module, self.tables.ty(fields.next()?)?, self.tables.ty(fields.next()?)?);
        self.push_value(fields.next_u32()?, count_type);
        let bits = fields.next()?;
        let bit = |place: u32| bits >> place & 1;
        if bit(alloca_bit::HAS_TYPE) == 0 {
            return Err("this `alloca` has no type of its own".into());
        }
        let align = Option::<Align>::decode(bits & 31 | (bits >> alloca_bit::HIGH_ALIGN & 7) << 5)?;
        let space = fields.optional().map_or(Ok(module.data_layout().alloca_space()), address_space)?;
        let flags = flag_if(Flags::INALLOCA, bit(alloca_bit::INALLOCA))
            | flag_if(Flags::SWIFTERROR, bit(alloca_bit::SWIFTERROR));
        let op = Op::Alloca { ty, align: align.unwrap_or_else(|| module.preferred_align_of(ty)) };
        Ok(flagged(op, module.pointer_to(ty, space), flags))
    }

    #[inline(always)]
    pub(super) fn load(&mut self, mut fields: Fields<'_>, is_atomic: bool) -> Decoded<InstData> {
        self.typed_operand(&mut fields)?;
        let ty = self.tables.ty(fields.next()?)?;
        let (access, flags) = self.access(fields, ty, is_atomic)?;
        Ok(flagged(Op::Load(access), ty, flags))
    }

    #[inline(always)]
    pub(super) fn store(&mut self, mut fields: Fields<'_>, is_atomic: bool) -> Decoded<InstData> {
        let ((pointer, pointer_type), ty) = (self.typed(&mut fields)?, self.typed_operand(&mut fields)?);
        self.push_value(pointer, pointer_type);
        let (access, flags) = self.access(fields, ty, is_atomic)?;
        Ok(flagged(Op::Store(access), Type::VOID, flags))
    }

    #[inline(always)]
    fn access(&self, mut fields: Fields<'_>, ty: Type, is_atomic: bool) -> Decoded<(Access, Flags)> {
        let align = Option::<Align>::decode(fields.next()?)?.unwrap_or_else(|| self.module.align_of(ty));
        let flags = flag_if(Flags::VOLATILE, fields.next()?);
        if !is_atomic {
            return Ok((align.into(), flags));
        }
        let (ordering, scope) = self.synchronisation(&mut fields)?;
        Ok((Access::new(align, Some(ordering), scope), flags))
    }

    fn synchronisation(&self, fields: &mut Fields<'_>) -> Decoded<(Ordering, SyncScope)> {
        Ok((Ordering::decode(fields.next()?)?, look_up(&self.tables.sync_scopes, fields.next()?, "scope")?))
    }

    fn atomic_align(&self, field: u64, ty: Type) -> Decoded<Align> {
        Ok(Option::decode(field)?.unwrap_or_else(|| Align::covering(self.module.store_size(ty).unwrap_or(1))))
    }

    pub(super) fn fence(&self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (ordering, scope) = self.synchronisation(&mut fields)?;
        Ok(InstData::new(Op::Fence(ordering, scope), Type::VOID))
    }

    pub(super) fn cmpxchg(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (_, ty) = (self.typed_operand(&mut fields)?, self.typed_operand(&mut fields)?);
        self.operand(&mut fields, ty)?;
        let volatile = flag_if(Flags::VOLATILE, fields.next()?);
        let ((success, scope), failure) = (self.synchronisation(&mut fields)?, Ordering::decode(fields.next()?)?);
        let flags = volatile | flag_if(Flags::WEAK, fields.next()?);
        let access = Access::new(self.atomic_align(fields.or_zero(), ty)?, Some(success), scope);
        Ok(flagged(Op::CmpXchg(access, failure), self.module.struct_type(&[ty, Type::I1]), flags))
    }

    pub(super) fn atomic_rmw(&mut self, mut fields: Fields<'_>, states_type: bool) -> Decoded<InstData> {
        let pointer = self.typed_operand(&mut fields)?;
        let ty = if states_type {
            self.typed_operand(&mut fields)?
        } else {
            let ty = self.module.pointee(pointer).ok_or("this `atomicrmw` needs a typed pointer")?;
            self.operand(&mut fields, ty).map(|()| ty)?
        };
        let code = fields.next()?;
        let flags = flag_if(Flags::ELEMENTWISE, code & ELEMENTWISE) | flag_if(Flags::VOLATILE, fields.next()?);
        let (ordering, scope) = self.synchronisation(&mut fields)?;
        let access = Access::new(self.atomic_align(fields.or_zero(), ty)?, Some(ordering), scope);
        Ok(flagged(Op::AtomicRmw(RmwOp::decode(code & !ELEMENTWISE)?, access), ty, flags))
    }
}
