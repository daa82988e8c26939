//! Building vectors and aggregates, and taking them apart. SPIR-V has one set of instructions for both, and the IR two.

use sinter_ir::{Const, Op, Type, Value};
use smallvec::SmallVec;

use super::error::{Result, ensure, malformed, needed};
use super::scope::Scope;
use super::stream::Operands;
use crate::names::lanes;

impl Scope<'_, '_> {
    pub(super) fn shuffle(&mut self, mut operands: Operands<'_>) -> Result<Value> {
        let mut vectors = [self.value(&mut operands)?, self.value(&mut operands)?];
        let lens = vectors.map(|vector| lanes(self.module, self.build.type_of(vector)));
        let [Some(first), Some(second)] = lens else { return malformed("it shuffles no vectors") };
        // The IR's two vectors have one length.
        let len = first.max(second);
        for (vector, own) in vectors.iter_mut().zip([first, second]).filter(|&(_, own)| own < len) {
            let poison = self.module.poison(self.build.type_of(*vector)).into();
            *vector = self.shuffle_of([*vector, poison], (0..len).map(|lane| (lane < own).then_some(lane)))?;
        }
        ensure(
            operands.0.iter().all(|&lane| lane < first + second || lane == u32::MAX),
            "it picks a missing component",
        )?;
        let moved = |&lane: &u32| (lane != u32::MAX).then(|| if lane < first { lane } else { lane - first + len });
        self.shuffle_of(vectors, operands.0.iter().map(moved))
    }

    pub(super) fn shuffle_of(
        &mut self,
        [first, second]: [Value; 2],
        picks: impl Iterator<Item = Option<u32>>,
    ) -> Result<Value> {
        let module = self.module;
        let pick =
            |lane: Option<u32>| lane.map_or(module.undef(Type::I32), |lane| module.const_int(Type::I32, lane.into()));
        let picks: SmallVec<[Const; 16]> = picks.map(pick).collect();
        ensure(!picks.is_empty(), "it picks no component")?;
        let of_length = |lane| module.vector_type(lane, picks.len() as u32);
        let (mask, ty) = (module.const_aggregate(of_length(Type::I32), &picks), self.build.type_of(first));
        Ok(self.add(Op::ShuffleVector, of_length(module.scalar_type(ty)), &[first, second, mask.into()]))
    }

    pub(super) fn construct(&mut self, ty: Type, operands: Operands<'_>) -> Result<Value> {
        let (mut whole, mut count) = (Value::from(self.module.poison(ty)), 0);
        for part in self.values(operands)? {
            // A vector may be made of shorter ones.
            let len = lanes(self.module, ty).and(lanes(self.module, self.build.type_of(part)));
            for lane in 0..len.unwrap_or(1) {
                let member = if len.is_some() { self.extract(part, &[lane])? } else { part };
                whole = self.insert(whole, member, &[count])?;
                count += 1;
            }
        }
        self.file.spend(count as usize)?;
        ensure(self.module.member_count(ty) == Some(count.into()), "it has the wrong number of members")?;
        Ok(whole)
    }

    /// Splits `path` into the part that leads through aggregates, and the lane of a vector at its end.
    fn split_path<'p>(&self, composite: Value, path: &'p [u32]) -> Result<(&'p [u32], Option<u32>)> {
        let (&last, outer) = needed(path.split_last(), "it has no index")?;
        let holder =
            outer.iter().try_fold(self.build.type_of(composite), |ty, &index| self.module.extracted_type(ty, &[index]));
        let fits = |&ty: &Type| self.module.member_count(ty).is_some_and(|count| u64::from(last) < count);
        let holder = needed(holder.filter(fits), "an index does not fit the type")?;
        Ok(if lanes(self.module, holder).is_some() { (outer, Some(last)) } else { (path, None) })
    }

    pub(super) fn extract(&mut self, composite: Value, path: &[u32]) -> Result<Value> {
        let (outer, lane) = self.split_path(composite, path)?;
        let member = if outer.is_empty() { composite } else { self.build.extract_value(composite, outer) };
        Ok(lane.map_or(member, |lane| self.build.extract_element(member, self.index(lane))))
    }

    pub(super) fn insert(&mut self, composite: Value, mut member: Value, path: &[u32]) -> Result<Value> {
        let (outer, lane) = self.split_path(composite, path)?;
        if let Some(lane) = lane {
            let vector = if outer.is_empty() { composite } else { self.build.extract_value(composite, outer) };
            member = self.build.insert_element(vector, member, self.index(lane));
        }
        Ok(if outer.is_empty() { member } else { self.build.insert_value(composite, member, outer) })
    }
}
