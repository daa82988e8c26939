//! Rewriting a module for another LLVM, by what [`Feature`] says that version has.
//!
//! A dialect's version is only a lower bound, so a module may hold things that are too old and things that are too new
//! for the same target. Both directions are therefore always taken. The linker shares the way up.

mod atomics;
mod attrs;
mod check;
mod constants;
mod debug_insts;
mod debug_nodes;
mod error;
mod expand;
mod insts;
mod intrinsics;
mod nvptx;
mod pointees;
mod retype;
mod settings;
mod target_types;
pub(crate) mod upgrade;
mod upgrade_intrinsics;

pub use error::ConvertError;

use self::error::Lacking;
use crate::dialect::{Dialect, Feature};
use crate::handle::{Func, Global};
use crate::module::Module;

impl Module {
    /// Rewrites this module, which must be valid, so that the LLVM of `dialect` reads it and it means the same.
    ///
    /// What only informs is dropped, and what that LLVM lacks becomes older code. After an error the module is as it
    /// was. After success no handle into it holds any longer.
    ///
    /// ```
    /// use sinter_ir::Dialect;
    ///
    /// let mut module = sinter_parser::parse(
    ///     "define float @f(ptr captures(none) %p) { %x = load float, ptr %p  %y = fneg float %x  ret float %y }",
    /// )?;
    /// module.convert_to(Dialect::llvm(7))?;
    /// let text = module.to_string();
    /// assert!(text.contains("@f(i8* nocapture %p)") && text.contains("%y = fsub float -0.000000e+00, %x"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn convert_to(&mut self, dialect: Dialect) -> Result<(), ConvertError> {
        self.converted_to(dialect).map(|converted| *self = converted)
    }

    /// What [`Module::convert_to`] would make of this module, which stays as it is.
    pub fn converted_to(&self, dialect: Dialect) -> Result<Module, ConvertError> {
        check_dialect(dialect)?;
        let becomes_opaque = self.dialect.typed_pointers && !dialect.typed_pointers;
        let mut module = if becomes_opaque { self.with_opaque_pointers() } else { self.clone() };
        // Pointers get their pointees last, so that no other step has to think of them.
        module.dialect = Dialect { typed_pointers: module.dialect.typed_pointers, ..dialect };

        let globals: Vec<Global> = module.globals().collect();
        if let Some(stuck) = upgrade::respell(&mut module, &globals).first() {
            return Err(Lacking(format!("a constant `{}`", stuck.operation)).in_global(&module, stuck.global));
        }
        downgrade(&mut module)?;
        let mut module = retype::retype(module, dialect);
        check::all_is_expressible(&module)?;
        module.settle();
        Ok(module)
    }
}

fn check_dialect(dialect: Dialect) -> Result<(), ConvertError> {
    let version = dialect.version;
    if !Dialect::is_supported(version) {
        return Err(ConvertError::Version { version });
    }
    let pointers = if dialect.typed_pointers { Feature::TypedPointers } else { Feature::OpaquePointers };
    let wanted = [
        Some(pointers),
        dialect.debug_records.then_some(Feature::DebugRecords),
        dialect.splats.then_some(Feature::Splats),
    ];
    match wanted.into_iter().flatten().find(|&feature| !dialect.has(feature)) {
        Some(feature) => Err(ConvertError::Dialect { version, feature }),
        None => Ok(()),
    }
}

fn downgrade(module: &mut Module) -> Result<(), ConvertError> {
    settings::downgrade(module);
    nvptx::annotate_bounds(module);
    let mut rewriter = insts::Rewriter::default();
    for func in module.functions().collect::<Vec<Func>>() {
        let done = module.edit_body(func, |module, body| rewriter.body(module, body));
        done.unwrap_or(Ok(())).map_err(|lacking| lacking.in_global(module, func))?;
    }
    intrinsics::remove_replaced(module);
    attrs::downgrade(module)?;
    debug_nodes::downgrade(module);
    constants::downgrade(module);
    Ok(())
}
