//! Addresses with the arithmetic of their indices multiplied out.
//!
//! An [`Address`] knows `a[(4*i + 1) + j]` and `a[4*i + j]` only by two unrelated indices. Here both are
//! `a + 16*i + 4*j`, with offsets of 4 and 0.

use sinter_ir::{BinaryOp, CastOp, Flags, Value};
use smallvec::SmallVec;

use super::address::Address;
use super::view::View;

/// How many operations of one address are looked through.
const STEP_LIMIT: usize = 24;

/// A pointer as `base + offset + Σ value × stride`, where each value is sign-extended and all wraps like an index.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct LinearAddress {
    pub(crate) base: Value,
    pub(crate) offset: i64,
    /// In the order in which they were met.
    terms: SmallVec<[(Value, i64); 4]>,
}

impl LinearAddress {
    /// Takes `pointer` apart, unless its indices have an unusual width or it is cast from another address space.
    pub(crate) fn of(view: View<'_>, pointer: Value) -> Option<Self> {
        let (Address { base, offset, terms }, space) =
            (Address::of(view, pointer), view.module.address_space(view.ty(pointer))?);
        let bits = view.module.data_layout().index_bits(space);
        if !(32..=64).contains(&bits) || view.module.address_space(view.ty(base)) != Some(space) {
            return None;
        }
        let mut address = Self { base, offset, terms: SmallVec::new() };
        let mut pending: SmallVec<[(Value, i64); 8]> =
            terms.into_iter().map(|(index, stride)| (index, stride as i64)).collect();
        for _ in 0..STEP_LIMIT {
            let Some((value, stride)) = pending.pop() else { break };
            let width = view.module.int_width(view.ty(value)).filter(|&width| width <= bits)?;
            // Narrow arithmetic agrees with that of addresses only if it does not overflow.
            let is_exact = width == bits || view.flags(value).contains(Flags::NSW);
            let scaled = |op| view.with_int(value, op).and_then(|(source, int)| Some((source, int.to_i64()?)));
            if let Some(number) = view.int(value) {
                address.offset = address.offset.wrapping_add(number.to_i64()?.wrapping_mul(stride));
            } else if let Some((CastOp::SExt, source)) = view.cast(value) {
                pending.push((source, stride));
            } else if let Some((left, right)) = view.binary(value, BinaryOp::Add).filter(|_| is_exact) {
                pending.extend([(left, stride), (right, stride)]);
            } else if let Some((source, factor)) = scaled(BinaryOp::Mul).filter(|_| is_exact) {
                pending.push((source, stride.wrapping_mul(factor)));
            } else if let Some((source, shift @ 0..31)) = scaled(BinaryOp::Shl).filter(|_| is_exact) {
                pending.push((source, stride.wrapping_mul(1 << shift)));
            } else {
                address.terms.push((value, stride));
            }
        }
        address.offset = address.offset << (64 - bits) >> (64 - bits);
        pending.is_empty().then_some(address)
    }
}
