//! Addresses, loads, stores and atomics. Work-items switch only at barriers and collectives, so an atomic can be several steps.

use sinter_ir::{Access, Align, BinaryOp, Flags, GepStep, Int, IntPredicate, RmwOp, Type, Value};

use super::{Lowering, Reg};
use crate::code::{Advance, Step, Transfer};
use crate::error::{AccessKind, Result, unsupported};
use crate::lane::limb_widths;
use crate::shape::scalar_width;

impl Lowering<'_> {
    pub(super) fn alloca(&mut self, result: Reg, ty: Type, count: Reg, align: Align) -> Result<()> {
        if self.width_of(result.ty) < 32 || self.width_of(count.ty) > 64 {
            return Err(unsupported("an `alloca` with so narrow a pointer or so wide a count"));
        }
        self.emit(Step::Alloca { to: result.slot, count: count.slot, size: self.size_of(ty)?, align: align.bytes() });
        Ok(())
    }

    pub(super) fn gep(
        &mut self,
        source: Type,
        flags: Flags,
        result: Reg,
        registers: &[Reg],
        operands: &[Value],
    ) -> Result<()> {
        let steps = self.module.gep_steps(source, &operands[1..]).ok_or_else(|| unsupported("scalable vectors"))?;
        let mut terms = Vec::new();
        for (step, &reg) in steps.into_iter().zip(&registers[1..]) {
            match step {
                GepStep::Field(0) => {}
                GepStep::Element { index, .. } if self.module.as_u64(index) == Some(0) => {}
                GepStep::Field(offset) => terms.push((self.number(Type::I64, 1)?, offset)),
                GepStep::Element { stride, .. } => terms.push((reg, stride)),
            }
        }
        for lane in 0..self.vector_len(result) {
            let (to, mut from) = (self.element(result, lane), self.element(registers[0], lane));
            if terms.is_empty() {
                self.copy(to, from);
            }
            for &(index, stride) in &terms {
                self.advance(to, from, (self.element(index, lane), stride), flags.contains(Flags::INBOUNDS));
                from = to;
            }
        }
        Ok(())
    }

    pub(crate) fn advance(&mut self, to: Reg, from: Reg, (index, stride): (Reg, u64), inbounds: bool) {
        let (index_width, pointer_width) = (self.width_of(index.ty).clamp(1, 64) as u8, self.width_of(to.ty) as u8);
        let by = Advance { index: index.slot, index_width, stride, pointer_width, inbounds };
        self.emit(Step::Advance { to: to.slot, from: from.slot, by });
    }

    pub(crate) fn load(&mut self, result: Reg, pointer: Reg, access: Access) -> Result<()> {
        let kind = if access.ordering.is_some() { AccessKind::AtomicRead } else { AccessKind::Read };
        self.transfer(kind, result, pointer, 0, access.align)
    }

    pub(crate) fn store(&mut self, value: Reg, pointer: Reg, access: Access) -> Result<()> {
        let kind = if access.ordering.is_some() { AccessKind::AtomicWrite } else { AccessKind::Write };
        self.transfer(kind, value, pointer, 0, access.align)
    }

    /// Moves each lane of `value` to or from its place, which starts `offset` bytes from `pointer`.
    pub(crate) fn transfer(
        &mut self,
        kind: AccessKind,
        value: Reg,
        pointer: Reg,
        offset: u64,
        align: Align,
    ) -> Result<()> {
        let module = self.module;
        if let Some(width) = scalar_width(module, value.ty) {
            for (limb, (slot, width)) in (0..).zip(value.slots().zip(limb_widths(width))) {
                let offset = u32::try_from(offset + 8 * limb).map_err(|_| unsupported("values of 4 GiB or more"))?;
                let align_mask = (align.bytes() - 1) as u32;
                let transfer = Transfer { value: slot, pointer: pointer.slot, offset, align_mask, width, kind };
                let is_pointer = module.is_pointer(value.ty);
                self.emit(if kind.writes() { Step::Store(transfer) } else { Step::Load { transfer, is_pointer } });
            }
            return Ok(());
        }
        let lane_width = self.width_of(value.ty);
        if !lane_width.is_multiple_of(8) {
            // The lanes of a vector have no padding between them.
            let packed = self.temporary(module.int_type(lane_width * self.vector_len(value)))?;
            if kind.writes() {
                self.reinterpret(packed, value);
            }
            self.transfer(kind, packed, pointer, offset, align)?;
            if !kind.writes() {
                self.reinterpret(value, packed);
            }
            return Ok(());
        }
        (0..).zip(self.members(value)).try_for_each(|(index, member)| {
            let start = match module.is_aggregate(value.ty) {
                true => module.member_offset(value.ty, index).expect("a value that has lanes has a size"),
                false => index * u64::from(lane_width / 8),
            };
            self.transfer(kind, member, pointer, offset + start, align)
        })
    }

    /// `atomicrmw`
    pub(crate) fn update(&mut self, op: RmwOp, old: Reg, pointer: Reg, value: Reg, align: Align) -> Result<()> {
        self.transfer(AccessKind::AtomicRead, old, pointer, 0, align)?;
        let new = self.temporary(old.ty)?;
        let binary = match op {
            RmwOp::Add => Some(BinaryOp::Add),
            RmwOp::Sub => Some(BinaryOp::Sub),
            RmwOp::And => Some(BinaryOp::And),
            RmwOp::Or => Some(BinaryOp::Or),
            RmwOp::Xor => Some(BinaryOp::Xor),
            RmwOp::FAdd => Some(BinaryOp::FAdd),
            RmwOp::FSub => Some(BinaryOp::FSub),
            _ => None,
        };
        match binary {
            Some(binary) => self.binary(binary, Flags::empty(), new, old, value)?,
            None if op == RmwOp::Xchg => self.copy(new, value),
            None if op.is_float() => {
                let real = self.real(old)?;
                let choose = match op {
                    RmwOp::FMax => f64::max,
                    RmwOp::FMin => f64::min,
                    RmwOp::FMaximum => libm::fmaximum,
                    _ => libm::fminimum,
                };
                self.lanewise(new, &[old, value], move |x| {
                    Some(Int::new(
                        x[0].width(),
                        real.encode(choose(real.decode(x[0].low_u64()), real.decode(x[1].low_u64()))),
                    ))
                });
            }
            None => self.lanewise(new, &[old, value], move |x| Some(updated(op, &x[0], &x[1]))),
        }
        self.transfer(AccessKind::AtomicWrite, new, pointer, 0, align)
    }

    /// `cmpxchg`, which returns whether it wrote.
    pub(crate) fn compare_exchange(
        &mut self,
        old: Reg,
        pointer: Reg,
        [expected, new]: [Reg; 2],
        align: Align,
    ) -> Result<Reg> {
        let equal = self.temporary(Type::I1)?;
        self.transfer(AccessKind::AtomicRead, old, pointer, 0, align)?;
        self.icmp(IntPredicate::Eq, Flags::empty(), equal, old, expected);
        self.when(equal.slot, |this| this.transfer(AccessKind::AtomicWrite, new, pointer, 0, align))?;
        Ok(equal)
    }
}

fn updated(op: RmwOp, old: &Int, value: &Int) -> Int {
    let (zero, one) = (Int::zero(old.width()), Int::new(old.width(), 1));
    let (unsigned, signed) = (old.unsigned_cmp(value), old.signed_cmp(value));
    let keep_old = |keeps: bool| if keeps { old.clone() } else { value.clone() };
    match op {
        RmwOp::Max => keep_old(signed.is_gt()),
        RmwOp::Min => keep_old(signed.is_lt()),
        RmwOp::UMax => keep_old(unsigned.is_gt()),
        RmwOp::UMin => keep_old(unsigned.is_lt()),
        RmwOp::UIncWrap if unsigned.is_ge() => zero,
        RmwOp::UIncWrap => old.wrapping_add(&one),
        RmwOp::UDecWrap if old.is_zero() || unsigned.is_gt() => value.clone(),
        RmwOp::UDecWrap => old.wrapping_sub(&one),
        RmwOp::USubCond | RmwOp::USubSat if unsigned.is_ge() => old.wrapping_sub(value),
        RmwOp::USubCond => old.clone(),
        RmwOp::USubSat => zero,
        _ => old.and(value).not(),
    }
}
