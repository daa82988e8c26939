//! How the parameters, blocks and instructions of one body are spelled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::Text;
use crate::body::Body;
use crate::handle::{Block, Inst, Name, Param, SideTable, Type};
use crate::module::Module;
use crate::value::{Value, ValueKind};

#[derive(Clone, Copy, Default)]
enum Label {
    /// Erased or never placed, which the verifier reports.
    #[default]
    Missing,
    Number(u32),
    Named(Name),
    /// A name that something earlier has, and the number that sets it apart.
    Clashing(Name, u32),
}

#[derive(Default)]
pub(super) struct Locals {
    params: SideTable<Param, Label>,
    blocks: SideTable<Block, Label>,
    insts: SideTable<Inst, Label>,
    next_number: u32,
    names: FxHashSet<Name>,
    clashes: Vec<(Value, Name)>,
}

impl Locals {
    pub(super) fn enter(&mut self, module: &Module, body: &Body) {
        self.params.clear();
        self.blocks.clear();
        self.insts.clear();
        if !self.names.is_empty() {
            self.names.clear();
            self.names.shrink_to(1024);
        }
        self.next_number = 0;
        for param in body.params() {
            self.params[param] = self.label(param.into(), body[param].name);
        }
        for block in body.blocks() {
            self.blocks[block] = self.label(block.into(), body.name(block));
            for inst in body.block_insts(block).filter(|&inst| body[inst].ty != Type::VOID) {
                self.insts[inst] = self.label(inst.into(), body[inst].name);
            }
        }
        if !self.clashes.is_empty() {
            self.settle_clashes(module);
        }
    }

    #[inline]
    fn label(&mut self, value: Value, name: Option<Name>) -> Label {
        let Some(name) = name.filter(|&name| name != Name::EMPTY) else {
            self.next_number += 1;
            return Label::Number(self.next_number - 1);
        };
        if !self.names.insert(name) {
            self.clashes.push((value, name));
        }
        Label::Named(name)
    }

    fn settle_clashes(&mut self, module: &Module) {
        let mut taken: FxHashSet<Vec<u8>> = self.names.iter().map(|&name| module.bytes(name).to_vec()).collect();
        let mut last_suffix = FxHashMap::<Name, u32>::default();
        for (value, name) in std::mem::take(&mut self.clashes) {
            let suffix = last_suffix.entry(name).or_default();
            *suffix += 1;
            while !taken.insert(numbered(module, name, *suffix)) {
                *suffix += 1;
            }
            let label = Label::Clashing(name, *suffix);
            match value.kind() {
                ValueKind::Inst(inst) => self.insts[inst] = label,
                ValueKind::Param(param) => self.params[param] = label,
                ValueKind::Block(block) => self.blocks[block] = label,
                _ => {}
            }
        }
    }

    /// Writes a local value without its `%`.
    #[inline]
    pub(super) fn write(&self, module: &Module, value: Value, out: &mut Vec<u8>) {
        let label = match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(param) => self.params[param],
            ValueKind::Block(block) => self.blocks[block],
            _ => Label::Missing,
        };
        match label {
            Label::Number(number) => out.number(number.into()),
            Label::Named(name) => out.identifier(module.bytes(name)),
            Label::Clashing(name, suffix) => out.identifier(&numbered(module, name, suffix)),
            Label::Missing => out.put("<erased>"),
        }
    }
}

fn numbered(module: &Module, name: Name, suffix: u32) -> Vec<u8> {
    let mut text = module.bytes(name).to_vec();
    text.number(suffix.into());
    text
}
