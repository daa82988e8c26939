//! Choosing between comdats of one name. A comdat's members come from one module, or not at all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::LinkError;
use crate::global::{ComdatKind, GlobalKind};
use crate::handle::{Global, Name};
use crate::module::Module;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Winner {
    Dest,
    Source,
    Both,
}

pub(super) struct Comdat {
    pub(super) winner: Winner,
    pub(super) kind: ComdatKind,
    pub(super) members: Vec<Global>,
}

#[derive(Default)]
pub(super) struct Comdats {
    /// Those of the source, under its names.
    pub(super) offered: FxHashMap<Name, Comdat>,
    /// The destination's members of those that the source wins.
    pub(super) displaced: FxHashSet<Global>,
}

impl Comdats {
    pub(super) fn choose(dest: &Module, source: &Module) -> Result<Self, LinkError> {
        let mut existing = FxHashMap::<&[u8], Vec<Global>>::default();
        for (comdat, member) in members(dest) {
            existing.entry(dest.bytes(comdat)).or_default().push(member);
        }
        let mut comdats = Self::default();
        for (name, member) in members(source) {
            if let Some(known) = comdats.offered.get_mut(&name) {
                known.members.push(member);
                continue;
            }
            let rivals = existing.get(source.bytes(name));
            let (winner, kind) = match rivals {
                Some(_) => contest(dest, source, source.bytes(name))
                    .map_err(|why| LinkError::Comdat { comdat: source.text(name).into(), why })?,
                None => (Winner::Source, kind_of(source, source.bytes(name))),
            };
            comdats.displaced.extend(rivals.filter(|_| winner == Winner::Source).into_iter().flatten());
            comdats.offered.insert(name, Comdat { winner, kind, members: vec![member] });
        }
        Ok(comdats)
    }

    /// The comdat that a global of the source is in.
    pub(super) fn of(&self, source: &Module, global: Global) -> Option<&Comdat> {
        self.offered.get(&comdat_name(source, global)?)
    }
}

/// The variable or function that `global` is, or that it is an alias of.
pub(super) fn base_object(module: &Module, mut global: Global) -> Option<Global> {
    for _ in 0..module.global_bound() {
        let GlobalKind::Alias(mut target) = module[global].kind else { return Some(global) };
        global = loop {
            match target.as_global() {
                Some(next) => break next,
                None => target = *module.constant(target).kind.operands().first()?,
            }
        };
    }
    None
}

fn comdat_name(module: &Module, global: Global) -> Option<Name> {
    module[base_object(module, global)?].symbol.comdat
}

fn members(module: &Module) -> impl Iterator<Item = (Name, Global)> {
    module.globals().filter_map(|global| Some((comdat_name(module, global)?, global)))
}

fn kind_of(module: &Module, comdat: &[u8]) -> ComdatKind {
    module.find_name(comdat).and_then(|name| module.comdat(name)).unwrap_or(ComdatKind::Any)
}

fn contest(dest: &Module, source: &Module, name: &[u8]) -> Result<(Winner, ComdatKind), &'static str> {
    use ComdatKind::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
    let kind = match (kind_of(dest, name), kind_of(source, name)) {
        (Any, Largest) | (Largest, Any) => Largest,
        (ours, theirs) if ours == theirs => ours,
        _ => return Err("their selection kinds differ"),
    };
    let key = |module: &Module| {
        let key = module.find_global(name).and_then(|key| base_object(module, key));
        let value = key.and_then(|key| module[key].as_variable()?.initializer);
        value.ok_or("their selection kind needs a variable of that name in each")
    };
    let size = |module: &Module| key(module).map(|value| module.alloc_size(module.const_type(value)));
    let text = |module: &Module| key(module).map(|value| module.speller().value(value));
    let winner = match kind {
        Any => Winner::Dest,
        NoDeduplicate => Winner::Both,
        Largest if size(source)? > size(dest)? => Winner::Source,
        SameSize if size(source)? != size(dest)? => return Err("their sizes differ"),
        ExactMatch if size(source)? != size(dest)? || text(source)? != text(dest)? => {
            return Err("their contents differ");
        }
        Largest | SameSize | ExactMatch => Winner::Dest,
    };
    Ok((winner, kind))
}
