//! Single things as text, for messages.

use std::sync::OnceLock;

use super::locals::Locals;
use super::numbering::Numbering;
use super::printer::Printer;
use crate::body::Body;
use crate::handle::{Global, Inst, Node, Type};
use crate::module::Module;
use crate::value::Value;

/// Spells types, values and instructions as the printer would.
///
/// Nodes, instructions and unnamed globals need the whole module numbered, which is done once, when first needed.
pub struct Speller<'a> {
    module: &'a Module,
    numbering: OnceLock<Numbering>,
    body: Option<&'a Body>,
    locals: Locals,
}

impl Module {
    /// Something to spell this module's types, values and instructions with.
    pub fn speller(&self) -> Speller<'_> {
        Speller { module: self, numbering: OnceLock::new(), body: None, locals: Locals::default() }
    }
}

impl std::fmt::Debug for Speller<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Speller").field("module", self.module).finish_non_exhaustive()
    }
}

impl<'a> Speller<'a> {
    /// Makes `body` the one that local values belong to.
    pub fn enter(&mut self, body: &'a Body) -> &mut Self {
        self.locals.enter(self.module, body);
        self.body = Some(body);
        self
    }

    /// `<4 x float>`
    pub fn ty(&mut self, ty: Type) -> String {
        self.spell(false, |printer| printer.ty(ty))
    }

    /// `@kernel`
    pub fn global(&mut self, global: impl Into<Global>) -> String {
        self.value(global.into())
    }

    /// `!7`
    pub fn node(&mut self, node: Node) -> String {
        self.value(node)
    }

    /// `%sum`, `@kernel` or `1.5e+00`, without a type.
    pub fn value(&mut self, value: impl Into<Value>) -> String {
        let value = value.into();
        let is_unnamed = |global: Global| self.module[global].name().is_none();
        self.spell(value.as_node().is_some() || value.as_global().is_some_and(is_unnamed), |printer| {
            printer.value(value)
        })
    }

    /// A whole instruction of the body that was entered, on one line.
    pub fn inst(&mut self, inst: Inst) -> String {
        let body = self.body.expect("a body is entered before its instructions are spelled");
        let text = self.spell(true, |printer| printer.inst(body, inst, false));
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    fn spell(&mut self, needs_numbers: bool, write: impl FnOnce(&mut Printer<'_>)) -> String {
        let unnumbered = Numbering::default();
        let numbering =
            if needs_numbers { self.numbering.get_or_init(|| Numbering::new(self.module)) } else { &unnumbered };
        let mut printer = Printer::new(self.module, numbering);
        printer.locals = std::mem::take(&mut self.locals);
        write(&mut printer);
        self.locals = printer.locals;
        String::from_utf8_lossy(&printer.out).into_owned()
    }
}
