//! How the parameters, blocks and instructions of one body are spelled. A name is spelled once, and then copied.

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{Snippet, Snippets, Text};
use crate::body::Body;
use crate::handle::{HandleSet, Name, Type};
use crate::module::Module;
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) ty: Type,
    spelling: Spelling,
}

#[derive(Clone, Copy)]
enum Spelling {
    Number(u32),
    /// Without its `%`.
    Name(Snippet),
}

#[derive(Default)]
pub(super) struct Locals {
    /// Under [`Value::local_place`]. What is erased or was never placed, which the verifier reports, has none.
    labels: [Vec<Option<Label>>; 3],
    texts: Snippets,
    next_number: u32,
    names: Vec<Name>,
    taken: HandleSet<Name>,
    /// Those with a name that something earlier has.
    clashes: Vec<(Value, Type, Name)>,
}

impl Locals {
    pub(super) fn enter(&mut self, module: &Module, body: &Body) {
        for (labels, len) in self.labels.iter_mut().zip([body.inst_bound(), body.params().len(), body.block_bound()]) {
            labels.clear();
            labels.resize(len, None);
        }
        self.texts.clear();
        self.next_number = 0;
        for param in body.params() {
            self.add(module, param.into(), body[param].ty, body[param].name);
        }
        for block in body.blocks() {
            self.add(module, block.into(), Type::LABEL, body.name(block));
            for inst in body.block_insts(block).filter(|&inst| body[inst].ty != Type::VOID) {
                self.add(module, inst.into(), body[inst].ty, body[inst].name);
            }
        }
        if !self.clashes.is_empty() {
            self.settle_clashes(module);
        }
        self.texts.pad();
        self.names.drain(..).for_each(|name| _ = self.taken.remove(name));
    }

    #[inline(always)]
    fn add(&mut self, module: &Module, value: Value, ty: Type, name: Option<Name>) {
        match name.filter(|&name| name != Name::EMPTY) {
            None => {
                self.label(value, ty, Spelling::Number(self.next_number));
                self.next_number += 1;
            }
            Some(name) if self.taken.insert(name) => {
                self.names.push(name);
                self.name(value, ty, module.bytes(name));
            }
            Some(name) => self.clashes.push((value, ty, name)),
        }
    }

    fn name(&mut self, value: Value, ty: Type, name: &[u8]) {
        let text = self.texts.add(|text| text.identifier(name));
        self.label(value, ty, Spelling::Name(text));
    }

    #[inline(always)]
    fn label(&mut self, value: Value, ty: Type, spelling: Spelling) {
        let (kind, index) = value.local_place().expect("only locals get labels");
        self.labels[kind][index] = Some(Label { ty, spelling });
    }

    fn settle_clashes(&mut self, module: &Module) {
        let mut taken: FxHashSet<Vec<u8>> = self.names.iter().map(|&name| module.bytes(name).to_vec()).collect();
        let mut last_suffix = FxHashMap::<Name, u64>::default();
        for (value, ty, name) in std::mem::take(&mut self.clashes) {
            let suffix = last_suffix.entry(name).or_default();
            loop {
                *suffix += 1;
                let mut numbered = module.bytes(name).to_vec();
                numbered.number(*suffix);
                if !taken.contains(&numbered) {
                    self.name(value, ty, &numbered);
                    taken.insert(numbered);
                    break;
                }
            }
        }
    }

    /// The label of `value`, if it is a local that the body has.
    #[inline(always)]
    pub(super) fn find(&self, value: Value) -> Option<Label> {
        let (kind, index) = value.local_place()?;
        *self.labels[kind].get(index)?
    }

    #[inline(always)]
    pub(super) fn write(&self, label: Label, out: &mut Vec<u8>) {
        out.push(b'%');
        self.spell(label, out);
    }

    /// Writes a local without its `%`.
    pub(super) fn write_bare(&self, value: Value, out: &mut Vec<u8>) {
        match self.find(value) {
            Some(label) => self.spell(label, out),
            None => out.put("<erased>"),
        }
    }

    #[inline(always)]
    fn spell(&self, label: Label, out: &mut Vec<u8>) {
        match label.spelling {
            Spelling::Number(number) => out.number(number.into()),
            Spelling::Name(text) => self.texts.copy(text, out),
        }
    }
}
