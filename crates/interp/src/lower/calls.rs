//! Calls. One to a builtin becomes the steps that do its work.

use sinter_ir::{AttrKind, Body, Inst, Intrinsic, Type};

use super::{Lowering, Reg};
use crate::code::{CallSite, Step};
use crate::error::Result;

/// The functions that a module may use without defining them.
#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    /// Whether the embedder supplies a function of this name.
    pub(crate) is_external: &'a dyn Fn(&[u8]) -> bool,
    /// Lowers a call with this result and these arguments, and says whether it is of a builtin or of assembly.
    pub(crate) builtin: fn(&mut Lowering<'_>, &Body, Inst, Reg, &[Reg]) -> Result<bool>,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, body: &Body, inst: Inst, ty: Type) -> Result<()> {
        let module = self.module;
        if module.called_intrinsic(body, inst) == Some(Intrinsic::NoAliasScopeDecl) {
            return Ok(());
        }
        let result = self.operand(body, inst.into())?;
        let mut arguments = Vec::new();
        for (position, &argument) in body.arguments(inst).iter().enumerate() {
            arguments.push(self.operand(body, argument)?);
            if module.argument_attr(body, inst, position, AttrKind::NoUndef).is_some() {
                self.require_defined(arguments[position], "a `noundef` argument");
            }
        }
        let callee = body.callee(inst).expect("a call has a callee");
        let is_supplied = |func| module.is_defined(func) || (self.library.is_external)(module.global_name(func));
        if !module.function_under_casts(callee).is_some_and(is_supplied)
            && (self.library.builtin)(self, body, inst, result, &arguments)?
        {
            return Ok(());
        }
        let site = CallSite {
            callee: self.operand(body, callee)?.slot,
            point: self.point,
            ty,
            argument_types: arguments.iter().map(|argument| argument.ty).collect(),
            arguments: arguments.iter().flat_map(|argument| argument.slots()).collect(),
            result: result.slot,
        };
        self.emit(Step::Call(Box::new(site)));
        Ok(())
    }
}
