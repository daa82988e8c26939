//! Moving lanes and bits about, which keeps each lane's poison to itself.

use sinter_ir::{Flags, Int, IntPredicate, Type, Value};

use super::{Lowering, Reg};
use crate::code::Step;
use crate::error::Result;
use crate::lane::Lane;
use crate::shape::lane_widths;

impl Lowering<'_> {
    fn fill_with_poison(&mut self, result: Reg) -> Result<()> {
        let poison = self.preset(result.ty, std::iter::repeat(Lane::POISON))?;
        self.copy(result, poison);
        Ok(())
    }

    /// Whether `index` is `lane`.
    fn is_lane(&mut self, index: Reg, lane: u32) -> Result<Reg> {
        let equal = self.temporary(Type::I1)?;
        if (32..=64).contains(&self.width_of(index.ty)) {
            let lane = self.number(index.ty, lane.into())?;
            self.icmp(IntPredicate::Eq, Flags::empty(), equal, index, lane);
        } else {
            self.lanewise(equal, &[index], move |x| Some(Int::new(1, (x[0].to_u64() == Some(lane.into())).into())));
        }
        Ok(equal)
    }

    fn constant_lane(&self, vector: Reg, index: Value) -> Option<u32> {
        self.module.as_u64(index).filter(|&lane| lane < self.vector_len(vector).into()).map(|lane| lane as u32)
    }

    pub(super) fn extract_element(&mut self, result: Reg, vector: Reg, index: Reg, operand: Value) -> Result<()> {
        let Some(lane) = self.constant_lane(vector, operand) else { return self.choose_lane(result, &[vector], index) };
        self.copy(result, self.element(vector, lane));
        Ok(())
    }

    /// Takes the lane that `index` names, counting through all `vectors`; beyond them it is poison.
    pub(crate) fn choose_lane(&mut self, result: Reg, vectors: &[Reg], index: Reg) -> Result<()> {
        self.fill_with_poison(result)?;
        let len = self.vector_len(vectors[0]);
        for lane in 0..len * vectors.len() as u32 {
            let chosen = self.is_lane(index, lane)?;
            self.select(result, chosen, self.element(vectors[(lane / len) as usize], lane), result);
        }
        Ok(())
    }

    pub(super) fn insert_element(
        &mut self,
        result: Reg,
        vector: Reg,
        new: Reg,
        index: Reg,
        operand: Value,
    ) -> Result<()> {
        if let Some(lane) = self.constant_lane(vector, operand) {
            self.copy(result, vector);
            self.copy(self.element(result, lane), new);
            return Ok(());
        }
        let (len, inside, changed) = (self.vector_len(vector), self.temporary(Type::I1)?, self.temporary(result.ty)?);
        for lane in 0..len {
            let chosen = self.is_lane(index, lane)?;
            self.select(self.element(changed, lane), chosen, new, self.element(vector, lane));
        }
        self.lanewise(inside, &[index], move |x| {
            Some(Int::new(1, x[0].to_u64().is_some_and(|at| at < len.into()).into()))
        });
        self.fill_with_poison(result)?;
        self.select(result, inside, changed, result);
        Ok(())
    }

    pub(super) fn shuffle(&mut self, result: Reg, vectors: [Reg; 2], mask: Value) -> Result<()> {
        let (module, len) = (self.module, self.vector_len(vectors[0]));
        for lane in 0..self.vector_len(result) {
            let to = self.element(result, lane);
            match mask.as_const().and_then(|mask| module.as_u64(module.const_member(mask, lane.into())?)) {
                Some(source) => self.copy(to, self.element(vectors[usize::from(source >= len.into())], source as u32)),
                None => self.fill_with_poison(to)?,
            }
        }
        Ok(())
    }

    /// Reads the bits of `value` as a type of the same size.
    pub(crate) fn reinterpret(&mut self, result: Reg, value: Reg) {
        let (targets, sources) = (lane_widths(self.module, result.ty), lane_widths(self.module, value.ty));
        if targets == sources {
            return self.copy(result, value);
        }
        let (mut sources, mut used) = (value.slots().zip(sources).peekable(), 0);
        for (to, width) in result.slots().zip(targets) {
            let mut filled = 0;
            while let Some(&(from, available)) = sources.peek().filter(|_| filled < width) {
                let len = (width - filled).min(available - used);
                self.emit(Step::Splice { to, from, shifts: (used, filled), len });
                (filled, used) = (filled + len, (used + len) % available);
                sources.next_if(|_| used == 0);
            }
        }
    }
}
