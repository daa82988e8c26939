//! Finding the destination's struct for each of the source's.
//!
//! Two structs are one if they have the same shape, and either the same name but for a number or the same place in
//! the type of a symbol that both modules have. An opaque struct goes by its name alone.

use rustc_hash::FxHashMap;

use crate::handle::{Handle, Type};
use crate::module::Module;
use crate::types::TypeKind;

/// How many namesakes a struct is compared with. One that finds no match is copied, which is still correct.
const MOST_CANDIDATES: usize = 64;

#[derive(Default)]
pub(super) struct StructMatches {
    /// From the source's types to the destination's.
    pub(super) same: FxHashMap<Type, Type>,
    /// From opaque structs of the destination to the source's that give them fields.
    pub(super) completed: FxHashMap<Type, Type>,
}

/// The name of a struct without the number that sets it apart from a namesake.
fn stem(module: &Module, ty: Type) -> Option<&[u8]> {
    let TypeKind::Named(named) = module.ty(ty) else { return None };
    let name = module.bytes(named.name()?);
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    Some(name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0).unwrap_or(name))
}

fn stems(module: &Module) -> impl Iterator<Item = (&[u8], Type)> {
    (0..module.type_bound()).map(Type::from_index).filter_map(|ty| Some((stem(module, ty)?, ty)))
}

fn full_name(module: &Module, ty: Type) -> Option<&[u8]> {
    if let TypeKind::Named(named) = module.ty(ty) { named.name().map(|name| module.bytes(name)) } else { None }
}

impl StructMatches {
    pub(super) fn match_by_name(&mut self, dest: &Module, source: &Module) {
        // Handles depend on which thread came first, so names decide the order.
        let [ours, theirs] = [dest, source].map(|module| {
            let mut structs: Vec<_> = stems(module).collect();
            structs.sort_by_key(|&(stem, ty)| (stem, full_name(module, ty)));
            structs
        });
        for (stem, ty) in theirs {
            let namesake = full_name(source, ty).and_then(|name| dest.find_named_struct(dest.find_name(name)?));
            let similar = ours[ours.partition_point(|entry| entry.0 < stem)..].iter();
            let similar = similar.take_while(|entry| entry.0 == stem).take(MOST_CANDIDATES).map(|entry| entry.1);
            _ = namesake.into_iter().chain(similar).any(|candidate| self.unify(dest, candidate, source, ty));
        }
    }

    /// Makes the source's `theirs` stand for the destination's `ours`, if the two have the same shape.
    pub(super) fn unify(&mut self, dest: &Module, ours: Type, source: &Module, theirs: Type) -> bool {
        let (mut pending, mut assumed) = (vec![(ours, theirs)], Vec::new());
        while let Some((ours, theirs)) = pending.pop() {
            let fits = match self.same.get(&theirs) {
                Some(&known) => known == ours,
                None => {
                    self.same.insert(theirs, ours);
                    assumed.push((ours, theirs));
                    if dest.struct_body(ours).is_some() == source.struct_body(theirs).is_some() {
                        pending.extend(dest.ty(ours).parts().zip(source.ty(theirs).parts()));
                    }
                    self.fits(dest, ours, source, theirs)
                }
            };
            if !fits {
                for (ours, theirs) in assumed {
                    self.same.remove(&theirs);
                    if self.completed.get(&ours) == Some(&theirs) {
                        self.completed.remove(&ours);
                    }
                }
                return false;
            }
        }
        true
    }

    /// Whether two types are the same apart from their parts.
    fn fits(&mut self, dest: &Module, ours: Type, source: &Module, theirs: Type) -> bool {
        use TypeKind::{Array, Function, Named, Ptr, Struct, Target, Vector};
        let (left, right) = (dest.ty(ours), source.ty(theirs));
        let as_many = left.parts().count() == right.parts().count();
        match (left, right) {
            (Named(left), Named(right)) => match (left.body(), right.body()) {
                (Some(left), Some(right)) => as_many && left.packed == right.packed,
                _ if stem(dest, ours) != stem(source, theirs) => false,
                (None, Some(_)) => *self.completed.entry(ours).or_insert(theirs) == theirs,
                (_, None) => true,
            },
            (Ptr { space: left, .. }, Ptr { space: right, .. }) => left == right,
            (Array { len: left, .. }, Array { len: right, .. }) => left == right,
            (Vector { len, scalable, .. }, Vector { len: lanes, scalable: scales, .. }) => {
                (len, scalable) == (lanes, scales)
            }
            (Struct(left), Struct(right)) => as_many && left.packed == right.packed,
            (Function(left), Function(right)) => as_many && left.variadic == right.variadic,
            (Target(left), Target(right)) => {
                as_many && left.ints == right.ints && dest.bytes(left.name) == source.bytes(right.name)
            }
            _ => left == right,
        }
    }
}
