//! Pointers taken apart into a base and the offsets that were added to it.

use sinter_ir::{CastOp, ConstKind, GepStep, Op, Type, Value};
use smallvec::SmallVec;

use super::view::View;

/// How many casts and `getelementptr`s are looked through.
const STEP_LIMIT: usize = 12;

/// A pointer as `base + offset + Σ index × stride`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// What is left under casts and `getelementptr`s.
    pub(crate) base: Value,
    /// The constant part, in bytes.
    pub(crate) offset: i64,
    /// Each index that is not constant, with its stride in bytes.
    pub(crate) terms: SmallVec<[(Value, u64); 2]>,
}

impl Address {
    /// Takes `pointer` apart.
    pub(crate) fn of(view: View<'_>, pointer: Value) -> Self {
        let mut address = Self { base: pointer, offset: 0, terms: SmallVec::new() };
        for _ in 0..STEP_LIMIT {
            let inner = match (view.definition(address.base), view.module.const_kind(address.base)) {
                (Some((op, operands)), _) => address.absorb(view, op, operands),
                (_, Some(ConstKind::Expr(expr))) => {
                    let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
                    address.absorb(view, expr.op, &operands)
                }
                _ => None,
            };
            let Some(inner) = inner else { break };
            address.base = inner;
        }
        address
    }

    /// Takes in what one operation adds, and returns the pointer that it starts from.
    fn absorb(&mut self, view: View<'_>, op: Op, operands: &[Value]) -> Option<Value> {
        match op {
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            Op::Gep(source) => self.add_indices(view, source, operands)?,
            _ => return None,
        }
        Some(operands[0])
    }

    fn add_indices(&mut self, view: View<'_>, source: Type, operands: &[Value]) -> Option<()> {
        let module = view.module;
        let bits = module.data_layout().index_bits(module.address_space(view.ty(operands[0]))?);
        let unused = 64u32.checked_sub(bits).filter(|&unused| unused < 64)?;
        for step in module.gep_steps(source, &operands[1..])? {
            let bytes = match step {
                GepStep::Field(offset) => offset as i64,
                GepStep::Element { index, stride } => match module.as_int(index).and_then(|int| int.to_i64()) {
                    Some(index) => index.wrapping_mul(stride as i64),
                    None => {
                        self.terms.push((index, stride));
                        0
                    }
                },
            };
            // Offsets wrap at the width of an index.
            self.offset = self.offset.wrapping_add(bytes) << unused >> unused;
        }
        Some(())
    }

    /// How many bytes `other` lies after this address, if that is constant.
    pub(crate) fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.base == other.base && self.terms == other.terms).then(|| other.offset.checked_sub(self.offset))?
    }
}
