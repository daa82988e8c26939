//! Chains of `getelementptr`s.

use sinter_ir::{BinaryOp, Flags, Op, Type, Value};
use smallvec::SmallVec;

use super::Combiner;

/// The most indices that joining two `getelementptr`s may give.
const INDEX_LIMIT: usize = 8;

type Indices = SmallVec<[Value; INDEX_LIMIT]>;

impl Combiner<'_> {
    pub(super) fn address(&mut self, source: Type) -> Option<Value> {
        let view = self.view();
        let (module, ty) = (view.module, view.ty(self.inst));
        let (&middle, outer) = view.body.operands(self.inst).split_first()?;
        let (Op::Gep(inner_source), &[base, ref inner @ ..]) = view.definition(middle)? else { return None };
        let index_type = module.int_type(module.data_layout().index_bits(module.address_space(ty)?));
        let (inner, outer) = (Indices::from_slice(inner), Indices::from_slice(outer));
        let both_in_bounds = (self.flags() & view.flags(middle)).contains(Flags::GEP_INBOUNDS);
        let flags = if both_in_bounds { Flags::GEP_INBOUNDS } else { Flags::empty() };

        let offsets = module.gep_offset(inner_source, &inner).zip(module.gep_offset(source, &outer));
        let is_cheap = view.has_one_use(middle) || inner.iter().all(|index| !index.is_local());
        let (source, indices) = match (&inner[..], &outer[..]) {
            ([_, ..], &[first, ref rest @ ..])
                if is_cheap
                    && view.is_zero(first)
                    && module.indexed_type(inner_source, &inner) == Some(source)
                    && inner.len() + rest.len() <= INDEX_LIMIT =>
            {
                (inner_source, inner.iter().chain(rest).copied().collect())
            }
            (&[start], &[step, ref rest @ ..]) if is_cheap && source == inner_source => {
                let sum = self.add_indices(index_type, start, step)?;
                (source, [sum].iter().chain(rest).copied().collect())
            }
            // Bytes say less than types, so they are used only where one side has them already.
            _ if !module.dialect.typed_pointers && [source, inner_source].contains(&Type::I8) => {
                let total = offsets.and_then(|(first, second)| first.checked_add(second))?;
                (Type::I8, Indices::from_slice(&[self.build.int(index_type, total)]))
            }
            _ => return None,
        };
        Some(self.build.gep(flags, source, base, &indices))
    }

    /// Indices narrower than `index_type` are extended before they are added, so their own sum could wrap.
    fn add_indices(&mut self, index_type: Type, first: Value, second: Value) -> Option<Value> {
        let view = self.view();
        match [first, second].map(|index| view.module.as_int(index).and_then(|int| int.to_i64())) {
            [Some(first), Some(second)] => Some(self.build.int(index_type, first.checked_add(second)?)),
            // A constant step on its own is free in most addressing modes.
            [None, None] if [first, second].map(|index| view.ty(index)) == [index_type; 2] => {
                Some(self.build.binary(BinaryOp::Add, first, second))
            }
            _ => None,
        }
    }
}
