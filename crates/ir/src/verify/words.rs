//! Spelling the parts of a finding as the module's text has them.

use super::{TypeClass, shape};
use crate::attr::AttrKind;
use crate::body::Body;
use crate::global::Linkage;
use crate::handle::{Block, Func, Global, Inst, Name, Node, Type};
use crate::module::Module;
use crate::op::{CastOp, Flags, Ordering};
use crate::print::Speller;
use crate::value::Value;

/// Spells the handles in a fault.
pub(super) trait Spell<T> {
    fn spell(&mut self, item: T) -> String;
}

pub(super) struct Words<'m> {
    module: &'m Module,
    speller: Speller<'m>,
    entered: Option<(Func, &'m Body)>,
}

impl<'m> Words<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self { module, speller: module.speller(), entered: None }
    }

    pub(super) fn enter(&mut self, func: Func, body: &'m Body) {
        if self.entered.replace((func, body)).is_none_or(|(previous, _)| previous != func) {
            self.speller.enter(body);
        }
    }

    /// An instruction on one line. The printer cannot be asked for one that lacks operands.
    pub(super) fn inst(&mut self, inst: Inst) -> String {
        let (_, body) = self.entered.expect("an instruction lies in a body");
        if shape::is_printable(self.module, body, inst) {
            return abridge(self.speller.inst(inst));
        }
        match body[inst].ty {
            Type::VOID => format!("{} ...", body[inst].op.keyword()),
            _ => format!("{} = {} ...", self.speller.value(inst), body[inst].op.keyword()),
        }
    }
}

fn abridge(mut text: String) -> String {
    const LONGEST: usize = 240;
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "...");
    }
    text
}

macro_rules! spellings {
    ($($($type:ty),+ => |$words:pat_param, $item:ident| $text:expr;)*) => {$($(
        impl Spell<$type> for Words<'_> {
            fn spell(&mut self, $item: $type) -> String {
                let $words = self;
                $text
            }
        }
    )+)*};
}

spellings! {
    &'static str, usize, AttrKind, CastOp, Linkage, Ordering, TypeClass => |_, word| word.to_string();
    Type => |words, ty| abridge(words.speller.ty(ty));
    Global => |words, global| words.speller.global(global);
    Node => |words, node| words.speller.node(node);
    Value => |words, value| abridge(words.speller.value(value));
    Block => |words, block| words.speller.value(block);
    Name => |words, name| words.module.text(name).into_owned();
    Flags => |_, flags| flags.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" ");
}
