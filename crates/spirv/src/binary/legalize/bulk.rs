//! `llvm.memset` and `llvm.memmove`. SPIR-V only copies between places that do not overlap.

use sinter_ir::{Align, BinaryOp, CastOp, Flags, IntPredicate, Type, Value};

use super::Outcome::{Keep, Remove};
use super::{Legalizer, Outcome};
use crate::binary::counterparts::storage_class;
use crate::binary::operands::common_align;
use crate::binary::refusal::Result;
use crate::translate::{CONSTANT, GENERIC};

/// Up to this many units are handled without a loop, so that a driver can keep them in registers.
const UNROLLED: u64 = 64;

/// Memory as a row of equal integers.
#[derive(Clone, Copy)]
struct Units {
    ty: Type,
    align: Align,
    count: Value,
    flags: Flags,
}

impl Legalizer<'_> {
    /// The widest units, up to four bytes, that the length and the first `pointers` arguments are aligned for.
    fn units(&mut self, pointers: usize, len: Value, is_volatile: Value) -> Units {
        let align = common_align(self.module, self.build.body, self.inst, pointers);
        let known = self.module.as_u64(len);
        let bytes = align.bytes().min(1 << known.unwrap_or(1).trailing_zeros().min(2));
        let count = match known {
            Some(len) => self.build.int(self.size_type(), (len / bytes) as i64),
            None => self.build.resize(CastOp::ZExt, len, self.size_type()),
        };
        let flags = if self.module.as_u64(is_volatile) == Some(0) { Flags::empty() } else { Flags::VOLATILE };
        Units { ty: self.module.int_type(8 * bytes as u32), align: Align::covering(bytes), count, flags }
    }

    fn unrolled(&self, units: Units) -> Option<Vec<Value>> {
        let count = self.module.as_u64(units.count).filter(|&count| count <= UNROLLED)?;
        Some((0..count as i64).map(|index| self.build.int(self.size_type(), index)).collect())
    }

    fn get(&mut self, units: Units, row: Value, index: Value) -> Value {
        let place = self.build.gep(Flags::GEP_INBOUNDS, units.ty, row, &[index]);
        let value = self.build.load(units.ty, place, units.align);
        self.build.body[value.as_inst().expect("nothing is folded")].flags = units.flags;
        value
    }

    fn put(&mut self, units: Units, row: Value, index: Value, value: Value) {
        let place = self.build.gep(Flags::GEP_INBOUNDS, units.ty, row, &[index]);
        let store = self.build.store(value, place, units.align);
        self.build.body[store].flags = units.flags;
    }

    fn count_up(&mut self, count: Value, visit: impl FnOnce(&mut Self, Value)) -> Result<Outcome> {
        let zero = self.build.int(self.size_type(), 0);
        let is_empty = self.build.icmp(IntPredicate::Eq, count, zero);
        self.repeat(Some(is_empty), zero, |this, index| {
            visit(this, index);
            let next = this.op_const(BinaryOp::Add, index, 1);
            Ok((next, this.build.icmp(IntPredicate::Ne, next, count)))
        })?;
        Ok(Remove)
    }

    pub(super) fn memset(&mut self, [to, byte, len, is_volatile]: [Value; 4]) -> Result<Outcome> {
        let units = self.units(1, len, is_volatile);
        let value = match self.module.as_u64(byte) {
            Some(byte) => self.build.int(units.ty, byte as i64 * 0x0101_0101),
            None => {
                let byte = self.build.resize(CastOp::ZExt, byte, units.ty);
                self.op_const(BinaryOp::Mul, byte, 0x0101_0101)
            }
        };
        let Some(indices) = self.unrolled(units) else {
            return self.count_up(units.count, |this, index| this.put(units, to, index, value));
        };
        indices.into_iter().for_each(|index| self.put(units, to, index, value));
        Ok(Remove)
    }

    pub(super) fn memmove(&mut self, [to, from, len, is_volatile]: [Value; 4]) -> Result<Outcome> {
        let spaces = [to, from].map(|pointer| self.module.address_space(self.build.type_of(pointer)).unwrap_or(0));
        let classes = spaces.map(storage_class);
        if spaces.contains(&CONSTANT) || classes[0] != classes[1] && !spaces.contains(&GENERIC) {
            return Ok(Keep);
        }
        let units = self.units(2, len, is_volatile);
        if let Some(indices) = self.unrolled(units) {
            let values: Vec<Value> = indices.iter().map(|&index| self.get(units, from, index)).collect();
            indices.into_iter().zip(values).for_each(|(index, value)| self.put(units, to, index, value));
            return Ok(Remove);
        }
        let common = self.module.pointer_to(Type::I8, if spaces.contains(&GENERIC) { GENERIC } else { spaces[0] });
        let [first, second] = [to, from].map(|pointer| self.build.pointer_cast(pointer, common));
        let goes_down = self.build.icmp(IntPredicate::Ugt, first, second);
        let last = self.op_const(BinaryOp::Sub, units.count, 1);
        self.count_up(units.count, |this, step| {
            let mirrored = this.build.binary(BinaryOp::Sub, last, step);
            let index = this.build.select(goes_down, mirrored, step);
            let value = this.get(units, from, index);
            this.put(units, to, index, value);
        })
    }
}
