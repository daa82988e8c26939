//! Names and decorations, which a binary lists ahead of what they are about.

use rspirv::dr::Operand;
use rspirv::grammar::OperandKind;
use rspirv::spirv::Decoration;
use rustc_hash::FxHashMap;
use sinter_ir::{Metadata, Module, Name, Node, Type};
use smallvec::SmallVec;

use super::error::Result;
use super::stream::{Id, Operands};
use crate::binary::counterparts::has_counterpart;
use crate::decorations::OLD_HOST_ACCESS;

#[derive(Default)]
pub(super) struct Annotations<'a> {
    names: FxHashMap<Id, Name>,
    decorations: FxHashMap<Id, SmallVec<[&'a [u32]; 1]>>,
    /// For each struct, the position of a member and one of its decorations.
    members: FxHashMap<Id, Vec<(u32, &'a [u32])>>,
}

/// The decorations of one id, each a number and its operands.
#[derive(Clone, Copy)]
pub(super) struct Decorated<'r, 'a>(pub(super) &'r [&'a [u32]]);

impl<'a> Annotations<'a> {
    pub(super) fn name(&self, id: Id) -> Option<Name> {
        self.names.get(&id).copied()
    }

    pub(super) fn set_name(&mut self, id: Id, name: Name) {
        if name != Name::EMPTY {
            self.names.insert(id, name);
        }
    }

    pub(super) fn of(&self, id: Id) -> Decorated<'_, 'a> {
        Decorated(self.decorations.get(&id).map_or(&[], |list| list))
    }

    /// `decoration` is not empty.
    pub(super) fn decorate(&mut self, id: Id, decoration: &'a [u32]) {
        self.decorations.entry(id).or_default().push(decoration);
    }

    pub(super) fn of_members(&self, id: Id) -> &[(u32, &'a [u32])] {
        self.members.get(&id).map_or(&[], |list| list)
    }

    /// `decoration` is not empty.
    pub(super) fn decorate_member(&mut self, id: Id, member: u32, decoration: &'a [u32]) {
        self.members.entry(id).or_default().push((member, decoration));
    }

    /// The ids that other modules can see and, if `all_named`, any with a name.
    pub(super) fn announced(&self, all_named: bool) -> impl Iterator<Item = Id> {
        let linked = self.decorations.keys().filter(|&&id| self.of(id).has(Decoration::LinkageAttributes));
        linked.chain(self.names.keys().filter(move |_| all_named)).copied()
    }

    pub(super) fn remove(&mut self, id: Id, kind: Decoration) {
        self.decorations.entry(id).or_default().retain(|words| words[0] != kind as u32);
    }
}

impl<'a> Decorated<'_, 'a> {
    pub(super) fn all(self, kind: Decoration) -> impl Iterator<Item = Operands<'a>> {
        self.0.iter().filter(move |words| words[0] == kind as u32).map(|words| Operands(&words[1..]))
    }

    pub(super) fn has(self, kind: Decoration) -> bool {
        self.all(kind).next().is_some()
    }

    pub(super) fn number(self, kind: Decoration) -> Result<Option<u32>> {
        self.all(kind).next().map(|mut operands| operands.word()).transpose()
    }

    /// The list for `!spirv.Decorations`: those that the IR has no other way to say.
    pub(super) fn to_metadata(self, module: &Module) -> Result<Option<Node>> {
        let foreign = self.0.iter().filter(|words| !has_counterpart(words[0]));
        let nodes = foreign.map(|words| node(module, words)).collect::<Result<Vec<Node>>>()?;
        Ok((!nodes.is_empty()).then(|| module.tuple(nodes)))
    }
}

fn node(module: &Module, words: &[u32]) -> Result<Node> {
    let kind =
        if words[0] == OLD_HOST_ACCESS { Some(Decoration::HostAccessINTEL) } else { Decoration::from_u32(words[0]) };
    let shape = kind.map(|kind| Operand::Decoration(kind).additional_operands()).unwrap_or_default();
    let number = |word: u32| module.md_int(Type::I32, word.into());
    let (mut operands, mut read): (_, Vec<Metadata>) = (Operands(&words[1..]), vec![number(words[0])]);
    while !operands.0.is_empty() {
        let is_string = shape.get(read.len() - 1).is_some_and(|operand| operand.kind == OperandKind::LiteralString);
        read.push(if is_string { module.md_string(operands.string()?) } else { number(operands.word()?) });
    }
    Ok(module.tuple(read))
}
