//! Instructions that neither steer control nor call, and the constant expressions that are made of the same operations.

use rspirv::spirv::{MemoryAccess, Op as Spv, StorageClass};
use sinter_ir::{Align, BinaryOp, Body, CastOp, ConstKind, Flags, Global, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::locals::Typed;
use super::sections::Id;
use super::types::class_of;
use super::writer::Writer;
use crate::binary::counterparts::to_spirv;
use crate::binary::refusal::{Result, needed, refuse};

pub(super) type Ids = SmallVec<[Id; 8]>;

/// The memory operands of an access.
pub(super) fn memory_operands(align: Align, is_volatile: bool, is_nontemporal: bool) -> [u32; 2] {
    let mut mask = MemoryAccess::ALIGNED;
    mask.set(MemoryAccess::VOLATILE, is_volatile);
    mask.set(MemoryAccess::NONTEMPORAL, is_nontemporal);
    [mask.bits(), align.bytes().min(1 << 31) as u32]
}

impl<'m> Writer<'m> {
    /// Returns the result, if there is one.
    pub(super) fn step(&mut self, body: &'m Body, inst: Inst) -> Result<Option<Typed>> {
        let (module, data, operands) = (self.module, &body[inst], body.operands(inst));
        let hints = |align| {
            let is_nontemporal = module.find_attached(data.attachments, "nontemporal").is_some();
            memory_operands(align, data.flags.contains(Flags::VOLATILE), is_nontemporal)
        };
        match data.op {
            Op::Call(_) => self.call(body, inst),
            Op::Load(access) => {
                let ty = self.result_type(Some(inst), data.ty)?;
                let held = self.held_type(operands[0], ty)?;
                let ([mask, align], pointer) = (hints(access.align), self.pointing_to(operands[0], held)?);
                let value = self.add(Spv::Load, held, &[pointer.id, mask, align])?;
                Ok(Some(Typed { id: self.cast(value, ty)?, ty }))
            }
            Op::Store(access) => {
                let own = self.value(operands[0])?;
                let is_null =
                    module.const_kind(operands[0]) == Some(&ConstKind::Zero) && self.types.as_pointer(own.ty).is_some();
                let held = match self.value(operands[1]).and_then(|pointer| self.pointer_parts(pointer))? {
                    (_, slot) if is_null && self.types.is_handle(slot) => slot,
                    _ => self.held_type(operands[1], own.ty)?,
                };
                let (value, pointer) = (self.value_as(operands[0], held)?, self.pointing_to(operands[1], held)?);
                let [mask, align] = hints(access.align);
                self.require_writable(pointer)?;
                self.out.code.push(Spv::Store, [pointer.id, value, mask, align]);
                Ok(None)
            }
            op => self.operation(op, data.flags, data.ty, operands, Some(inst)).map(Some),
        }
    }

    pub(super) fn require_writable(&mut self, pointer: Typed) -> Result {
        match self.pointer_parts(pointer)?.0 {
            StorageClass::UniformConstant | StorageClass::Input => refuse("it writes to constant memory"),
            _ => Ok(()),
        }
    }

    /// The type as which a `ty` lies at `address`. A pointer is cast in place of its address, which keeps slots simple.
    fn held_type(&mut self, address: Value, ty: Id) -> Result<Id> {
        let Some((class, _)) = self.types.as_pointer(ty) else { return Ok(ty) };
        let address = self.value(address)?;
        let (_, held) = self.pointer_parts(address)?;
        Ok(if self.types.as_pointer(held).is_some_and(|held| held.0 == class) { held } else { ty })
    }

    pub(super) fn result_type(&mut self, inst: Option<Inst>, ty: Type) -> Result<Id> {
        match self.function.zip(inst) {
            Some(((func, _), inst)) => self.inferred_type(func, Some(inst.into()), ty),
            None => self.value_type(ty),
        }
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        match (value.as_const(), self.function) {
            (Some(constant), _) => self.module.const_type(constant),
            (None, function) => self.module.type_of(function.expect("only functions have other values").1, value),
        }
    }

    fn ids(&mut self, operands: &[Value]) -> Result<Ids> {
        operands.iter().map(|&operand| Ok(self.value(operand)?.id)).collect()
    }

    /// An instruction or, without `inst`, a constant expression.
    pub(super) fn operation(
        &mut self,
        op: Op,
        flags: Flags,
        ir: Type,
        operands: &[Value],
        inst: Option<Inst>,
    ) -> Result<Typed> {
        let module = self.module;
        match op {
            Op::Gep(source) => return self.access_chain(source, flags, operands),
            Op::Cast(CastOp::AddrSpaceCast) => return self.change_space(operands[0], ir),
            Op::ExtractValue(path) => return self.extract(operands[0], ir, module.indices(path)),
            Op::InsertValue(path) => return self.insert(operands, module.indices(path)),
            Op::ExtractElement | Op::InsertElement => {
                if let Some(lane) = module.as_u64(operands[operands.len() - 1]).map(|lane| [lane as u32]) {
                    return if operands.len() == 2 {
                        self.extract(operands[0], ir, &lane)
                    } else {
                        self.insert(operands, &lane)
                    };
                }
            }
            _ => {}
        }
        let ty = self.result_type(inst, ir)?;
        let (spirv, ids) = match op {
            Op::Freeze => return Ok(Typed { id: self.value_as(operands[0], ty)?, ty }),
            Op::Cast(CastOp::Bitcast) if module.is_pointer(ir) => {
                return Ok(Typed { id: self.value_as(operands[0], ty)?, ty });
            }
            Op::Cast(CastOp::Bitcast) => {
                let value = self.value(operands[0])?;
                return if value.ty == ty { Ok(value) } else { self.add(Spv::Bitcast, ty, &[value.id]) };
            }
            Op::Select if self.types.is_handle(ty) => {
                return refuse("SPIR-V cannot select an image, a sampler or the like");
            }
            Op::Select => {
                let ids =
                    [self.value(operands[0])?.id, self.value_as(operands[1], ty)?, self.value_as(operands[2], ty)?];
                (Spv::Select, ids.into_iter().collect())
            }
            Op::ExtractElement => (Spv::VectorExtractDynamic, self.ids(operands)?),
            Op::InsertElement => (Spv::VectorInsertDynamic, self.ids(operands)?),
            Op::ShuffleVector => {
                let mask = needed(operands[2].as_const(), "its mask is not a constant")?;
                let pick = |lane| {
                    module
                        .const_member(mask, lane)
                        .and_then(|pick| module.as_u64(pick))
                        .map_or(u32::MAX, |pick| pick as u32)
                };
                let mut ids = self.ids(&operands[..2])?;
                ids.extend((0..module.member_count(ir).unwrap_or(0)).map(pick));
                (Spv::VectorShuffle, ids)
            }
            _ => {
                let lane = operands.first().map(|&first| module.scalar_type(self.type_of(first)));
                let Some(spirv) = lane.and_then(|lane| to_spirv(op, lane)) else {
                    return refuse(format!("SPIR-V has no `{}`", op.keyword()));
                };
                if spirv == Spv::ConvertPtrToU {
                    self.value(operands[0]).and_then(|pointer| self.pointer_parts(pointer))?;
                }
                (spirv, self.ids(operands)?)
            }
        };
        let result = self.add(spirv, ty, &ids)?;
        if let Op::Binary(op) = op {
            self.decorate_flags(result.id, op, flags)?;
            if matches!(op, BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul) && !flags.contains(Flags::CONTRACT) {
                self.strict_functions.extend(self.function.map(|(func, _)| Global::from(func)));
            }
        }
        Ok(result)
    }

    fn extract(&mut self, whole: Value, part: Type, path: &[u32]) -> Result<Typed> {
        self.value_type(part)?;
        let (ty, whole) = (self.member_type(part)?, self.value(whole)?);
        self.add(Spv::CompositeExtract, ty, &[&[whole.id], path].concat())
    }

    fn insert(&mut self, operands: &[Value], path: &[u32]) -> Result<Typed> {
        let (ty, whole) = (self.member_type(self.type_of(operands[1]))?, self.value(operands[0])?);
        let part = self.value_as(operands[1], ty)?;
        self.add(Spv::CompositeInsert, whole.ty, &[&[part, whole.id], path].concat())
    }

    fn access_chain(&mut self, source: Type, flags: Flags, operands: &[Value]) -> Result<Typed> {
        let (module, indices) = (self.module, &operands[1..]);
        if indices.is_empty() {
            return self.value(operands[0]);
        }
        if !self.layouts.is_storable(module, source) {
            // Only a constant expression gets here.
            let bytes = needed(module.gep_offset(source, indices), "SPIR-V lays out its type differently")?;
            let size = module.int_type(module.data_layout().pointer_bits(0));
            return self.access_chain(Type::I8, flags, &[operands[0], module.const_int(size, bytes).into()]);
        }
        let pointee = self.ty(source)?;
        let base = self.pointing_to(operands[0], pointee)?;
        let target = match module.indexed_type(source, indices) {
            Some(member) if indices.len() > 1 => self.member_type(member)?,
            _ => pointee,
        };
        let (class, _) = self.pointer_parts(base)?;
        let (ty, mut ids) = (self.pointer(class, target)?, self.ids(indices)?);
        ids.insert(0, base.id);
        self.add(
            if flags.contains(Flags::INBOUNDS) { Spv::InBoundsPtrAccessChain } else { Spv::PtrAccessChain },
            ty,
            &ids,
        )
    }

    /// A cast between storage classes keeps the pointee.
    fn change_space(&mut self, pointer: Value, to: Type) -> Result<Typed> {
        use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
        let pointer = self.value(pointer)?;
        // Before `target` types, clang cast handles to the address space in which a builtin declares them.
        let Some((from, pointee)) = self.types.as_pointer(pointer.ty) else { return Ok(pointer) };
        let class = class_of(self.module.address_space(to).unwrap_or(0))?;
        let op = match (from, class) {
            _ if from == class => return Ok(pointer),
            (CrossWorkgroup | Function | Workgroup, Generic) => Spv::PtrCastToGeneric,
            (Generic, CrossWorkgroup | Function | Workgroup) => Spv::GenericCastToPtr,
            _ => return refuse(format!("SPIR-V cannot cast a pointer from {from:?} to {class:?} storage")),
        };
        let ty = self.pointer(class, pointee)?;
        self.add(op, ty, &[pointer.id])
    }
}
