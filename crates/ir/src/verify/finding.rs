//! Findings: a fault, where it is, and both in the words of the module's text.

use std::fmt;

use super::Fault;
use super::words::{Spell, Words};
use crate::body::Body;
use crate::handle::{Block, Func, Global, Inst, Node};
use crate::module::Module;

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
    let mut words = Words::new(module);
    let findings = faults.into_iter().map(|(site, fault)| {
        if let Site::Block(func, _) | Site::Inst(func, _) = site {
            words.enter(func, body_of(func).expect("a fault was found in this body"));
        }
        Finding { site, fault, place: words.place(site), message: fault.sentence(&mut words) }
    });
    Err(VerifyErrors { findings: findings.collect() })
}

impl Words<'_> {
    fn place(&mut self, site: Site) -> String {
        match site {
            Site::Module => "the module".to_owned(),
            Site::Node(node) => format!("`{}`", self.spell(node)),
            Site::Global(global) => format!("`{}`", self.spell(global)),
            Site::Block(func, block) => format!("`{}` in `{}`", self.spell(block), self.spell(Global::from(func))),
            Site::Inst(func, inst) => format!("`{}` in `{}`", self.inst(inst), self.spell(Global::from(func))),
        }
    }
}
