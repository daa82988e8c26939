//! Giving values their slots, and reaching the parts of a value.

use std::ops::Range;
use std::sync::Arc;

use sinter_ir::{Body, Indices, Int, Type, TypeKind, Value};

use super::Lowering;
use crate::code::{Apply, Field, Formula, Slot, Step};
use crate::error::{Result, unsupported};
use crate::lane::{Lane, mask};
use crate::real::Real;
use crate::shape::{lane_count, members, scalar_width};

/// The most slots that one function may have.
const MAX_SLOTS: u32 = 1 << 24;

/// A typed value in consecutive slots.
#[derive(Clone, Copy)]
pub(crate) struct Reg {
    pub(crate) slot: Slot,
    len: u32,
    pub(crate) ty: Type,
}

impl Reg {
    pub(crate) fn slots(self) -> Range<Slot> {
        self.slot..self.slot + self.len
    }
}

impl Lowering<'_> {
    pub(crate) fn temporary(&mut self, ty: Type) -> Result<Reg> {
        let reg = Reg { slot: self.routine.slots, len: lane_count(self.module, ty)?, ty };
        if reg.slots().end > MAX_SLOTS {
            return Err(unsupported("a function with this many values"));
        }
        self.routine.slots += reg.len;
        Ok(reg)
    }

    /// A register that holds `lanes` from the start of the routine.
    pub(super) fn preset(&mut self, ty: Type, lanes: impl IntoIterator<Item = Lane>) -> Result<Reg> {
        let reg = self.temporary(ty)?;
        self.routine.constants.extend(reg.slots().zip(lanes));
        Ok(reg)
    }

    /// An integer, or a vector of integers, of up to 64 bits.
    pub(crate) fn number(&mut self, ty: Type, value: i64) -> Result<Reg> {
        let width = self.width_of(ty).min(64) as u8;
        self.preset(ty, std::iter::repeat(Lane::of(value as u64 & mask(width))))
    }

    pub(super) fn operand(&mut self, body: &Body, value: Value) -> Result<Reg> {
        if let Some(constant) = value.as_const() {
            return self.constant(constant);
        }
        if let Some(&reg) = self.registers.get(&value) {
            return Ok(reg);
        }
        let reg = self.temporary(self.module.type_of(body, value))?;
        self.registers.insert(value, reg);
        Ok(reg)
    }

    pub(crate) fn copy(&mut self, to: Reg, from: Reg) {
        to.slots().zip(from.slots()).for_each(|(to, from)| self.emit(Step::Copy { to, from }));
    }

    /// The bits of a scalar type, or of each lane of a vector; 0 for other types.
    pub(crate) fn width_of(&self, ty: Type) -> u32 {
        scalar_width(self.module, self.module.scalar_type(ty)).unwrap_or(0)
    }

    pub(crate) fn real(&self, reg: Reg) -> Result<Real> {
        let kind = self.module.float_kind(self.module.scalar_type(reg.ty));
        Real::of(kind.ok_or_else(|| unsupported(format!("`{}` as a float", self.module.speller().ty(reg.ty))))?)
    }

    /// The number of lanes of a vector; 1 for anything else.
    pub(crate) fn vector_len(&self, reg: Reg) -> u32 {
        if let TypeKind::Vector { len, .. } = *self.module.ty(reg.ty) { len } else { 1 }
    }

    /// One lane of a vector. Anything else stands for itself in every lane.
    pub(crate) fn element(&self, reg: Reg, index: u32) -> Reg {
        let len = reg.len / self.vector_len(reg);
        Reg { slot: reg.slot + index % self.vector_len(reg) * len, len, ty: self.module.scalar_type(reg.ty) }
    }

    /// The fields, elements or lanes of a value.
    pub(super) fn members(&self, reg: Reg) -> Vec<Reg> {
        let mut slot = reg.slot;
        let next = |ty| {
            let len = lane_count(self.module, ty).expect("a member is smaller than its aggregate");
            slot += len;
            Reg { slot: slot - len, len, ty }
        };
        members(self.module, reg.ty).map(next).collect()
    }

    pub(crate) fn member(&self, reg: Reg, index: u32) -> Reg {
        self.members(reg)[index as usize]
    }

    pub(super) fn member_at(&self, reg: Reg, path: Indices) -> Reg {
        self.module.indices(path).iter().fold(reg, |reg, &index| self.member(reg, index))
    }

    fn field(&self, reg: Reg) -> Field {
        Field { slot: reg.slot, width: self.width_of(reg.ty) }
    }

    /// Computes each lane of `result` from the same lane of each operand.
    pub(crate) fn lanewise(
        &mut self,
        result: Reg,
        operands: &[Reg],
        formula: impl Fn(&[Int]) -> Option<Int> + Send + Sync + 'static,
    ) {
        let formula: Formula = Arc::new(formula);
        for lane in 0..self.vector_len(result) {
            let operands = operands.iter().map(|&operand| self.field(self.element(operand, lane))).collect();
            let result = self.field(self.element(result, lane));
            self.emit(Step::Apply(Box::new(Apply { result, operands, formula: formula.clone() })));
        }
    }

    /// Computes a scalar from all lanes of the operands, which the formula gets one after another.
    pub(crate) fn across(
        &mut self,
        result: Reg,
        operands: &[Reg],
        formula: impl Fn(&[Int]) -> Option<Int> + Send + Sync + 'static,
    ) {
        let lanes = operands.iter().flat_map(|&reg| (0..self.vector_len(reg)).map(move |lane| (reg, lane)));
        let lanes: Vec<Reg> = lanes.map(|(reg, lane)| self.element(reg, lane)).collect();
        self.lanewise(result, &lanes, formula);
    }
}
