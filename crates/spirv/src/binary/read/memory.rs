//! Variables, loads, stores and copies.

use rspirv::spirv::{MemoryAccess, Op as Spv};
use sinter_ir::{Align, CastOp, Const, Flags, Inst, Op, Type, Value};

use super::constants::{align, decorated_align};
use super::error::{Result, ensure};
use super::scope::Scope;
use super::stream::{Id, Operands};

/// What the memory operands of an instruction say.
#[derive(Clone, Copy)]
struct Hints {
    align: Option<Align>,
    mask: MemoryAccess,
}

fn hints(operands: &mut Operands<'_>) -> Result<Option<Hints>> {
    let Some(mask) = operands.optional().map(MemoryAccess::from_bits_retain) else { return Ok(None) };
    let bytes = if mask.contains(MemoryAccess::ALIGNED) { operands.word()? } else { 0 };
    // These name alias scopes, which are not kept.
    let scopes = mask & (MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK);
    operands.take(scopes.bits().count_ones() as usize)?;
    Ok(Some(Hints { align: (bytes != 0).then(|| align(bytes.into())).transpose()?, mask }))
}

impl Scope<'_, '_> {
    /// An instruction without a result.
    pub(super) fn effect(&mut self, op: Spv, mut operands: Operands<'_>) -> Result {
        match op {
            Spv::Store => {
                let (pointer, value) = (self.value(&mut operands)?, self.value(&mut operands)?);
                self.access(|align| Op::Store(align.into()), self.build.type_of(value), &[value, pointer], operands)?;
            }
            Spv::CopyMemory | Spv::CopyMemorySized => self.copy(op, operands)?,
            Spv::AssumeTrueKHR => {}
            _ => drop(self.builtin(op, None, operands)?),
        }
        Ok(())
    }

    pub(super) fn variable(&mut self, [pointer, id]: [Id; 2], mut operands: Operands<'_>) -> Result<Value> {
        let ty = self.file.sized(self.file.pointee(pointer)?)?;
        let natural = self.module.align_of(ty);
        let align = decorated_align(self.file, id)?.map_or(natural, |align| align.max(natural));
        let (_class, slot) = (operands.word()?, self.build.alloca(ty, align));
        if !operands.0.is_empty() {
            let initial = self.value(&mut operands)?;
            self.build.store(initial, slot, align);
        }
        Ok(slot)
    }

    pub(super) fn load(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let pointer = self.value(&mut operands)?;
        Ok(self.access(|align| Op::Load(align.into()), ty, &[pointer], operands)?.into())
    }

    fn access(&mut self, op: fn(Align) -> Op, ty: Type, values: &[Value], mut operands: Operands<'_>) -> Result<Inst> {
        let (module, hints) = (self.module, hints(&mut operands)?);
        let op = op(hints.and_then(|hints| hints.align).unwrap_or_else(|| module.align_of(ty)));
        let inst = self.build.inst(op, if values.len() == 1 { ty } else { Type::VOID }, values);
        let (data, mask) = (&mut self.build.body[inst], hints.map_or(MemoryAccess::NONE, |hints| hints.mask));
        data.flags.set(Flags::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
        if mask.contains(MemoryAccess::NONTEMPORAL) {
            let node = Some(self.file.numbers(&[1]));
            data.attachments = module.with_attachment(data.attachments, module.name("nontemporal"), node);
        }
        Ok(inst)
    }

    fn copy(&mut self, op: Spv, mut operands: Operands<'_>) -> Result {
        let (to, from) = (self.typed(operands.word()?)?, self.value(&mut operands)?);
        let (len, natural) = if op == Spv::CopyMemory {
            let ty = self.pointee(to)?;
            (self.build.int(Type::I64, self.module.alloc_size(ty).unwrap_or(0) as i64), self.module.align_of(ty))
        } else {
            let len = self.value(&mut operands)?;
            let known = self.module.as_u64(len).map(|len| self.build.int(Type::I64, len as i64));
            (known.unwrap_or_else(|| self.build.resize(CastOp::ZExt, len, Type::I64)), Align::ONE)
        };
        ensure(
            [to.value, from].iter().all(|&side| self.module.is_pointer(self.build.type_of(side))),
            "it needs pointers",
        )?;
        let first = hints(&mut operands)?;
        let sides = [first, hints(&mut operands)?.or(first)];
        let [to_align, from_align] = sides.map(|hints| hints.and_then(|hints| hints.align).unwrap_or(natural));
        let call = self.build.memcpy((to.value, to_align), (from, from_align), 0);
        self.build.body.set_operand(call, 2, len);
        let is_volatile = sides.iter().flatten().any(|hints| hints.mask.contains(MemoryAccess::VOLATILE));
        self.build.body.set_operand(call, 3, Const::from(is_volatile));
        Ok(())
    }
}
