//! Findings: a fault, where it is, and both in the words of the module's text.

use std::fmt;

use super::fault::Spell;
use super::{Fault, TypeClass, shape};
use crate::attr::AttrKind;
use crate::body::Body;
use crate::global::Linkage;
use crate::handle::{Block, Func, Global, Inst, Name, Node, Type};
use crate::module::Module;
use crate::op::{CastOp, Flags, Ordering};
use crate::print::Speller;
use crate::value::Value;

/// Where a fault is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Site {
    /// The module as a whole.
    Module,
    /// A node of named metadata.
    Node(Node),
    /// A variable, alias or ifunc, or the header of a function.
    Global(Global),
    /// A block.
    Block(Func, Block),
    /// An instruction.
    Inst(Func, Inst),
}

/// One thing that is wrong with a module.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Where it is.
    pub site: Site,
    /// What it is.
    pub fault: Fault,
    /// The site as the text has it, such as `` `%sum = add i32 %a, %b` in `@reduce` ``.
    pub place: String,
    /// The fault as a sentence.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Everything that is wrong with a module: at least one finding. It displays as a line for each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VerifyErrors {
    findings: Vec<Finding>,
}

impl VerifyErrors {
    /// The findings: those on globals and metadata, then those on each body in turn.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether the module is valid once its debug info is stripped.
    pub fn is_only_debug_info(&self) -> bool {
        self.findings.iter().all(|finding| finding.fault.is_debug_info())
    }
}

impl fmt::Display for VerifyErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, finding) in self.findings.iter().enumerate() {
            write!(f, "{}{finding}", if position == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl std::error::Error for VerifyErrors {}

pub(super) fn describe<'m>(
    module: &'m Module,
    faults: Vec<(Site, Fault)>,
    body_of: impl Fn(Func) -> Option<&'m Body>,
) -> Result<(), VerifyErrors> {
    if faults.is_empty() {
        return Ok(());
    }
    let mut words = Words { module, speller: module.speller(), entered: None };
    let findings = faults.into_iter().map(|(site, fault)| {
        if let Site::Block(func, _) | Site::Inst(func, _) = site {
            words.enter(func, body_of(func).expect("a fault was found in this body"));
        }
        Finding { site, fault, place: words.place(site), message: fault.sentence(&mut words) }
    });
    Err(VerifyErrors { findings: findings.collect() })
}

pub(super) struct Words<'m> {
    module: &'m Module,
    speller: Speller<'m>,
    entered: Option<(Func, &'m Body)>,
}

impl<'m> Words<'m> {
    fn enter(&mut self, func: Func, body: &'m Body) {
        if self.entered.replace((func, body)).is_none_or(|(previous, _)| previous != func) {
            self.speller.enter(body);
        }
    }

    fn place(&mut self, site: Site) -> String {
        match site {
            Site::Module => "the module".to_owned(),
            Site::Node(node) => format!("`{}`", self.spell(node)),
            Site::Global(global) => format!("`{}`", self.spell(global)),
            Site::Block(func, block) => format!("`{}` in `{}`", self.spell(block), self.spell(Global::from(func))),
            Site::Inst(func, inst) => format!("`{}` in `{}`", self.inst(inst), self.spell(Global::from(func))),
        }
    }

    /// An instruction on one line. The printer cannot be asked for one that lacks operands.
    fn inst(&mut self, inst: Inst) -> String {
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
