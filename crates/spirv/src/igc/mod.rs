//! Cache controls and host access, turned from decorations into what Intel's graphics compiler reads.
//!
//! The decorations themselves stay.

mod builtins;
mod cache;
mod settings;

use sinter_ir::{Attr, Body, Builder, Func, Global, GlobalKind, Inst, Module, Op, Type};

use self::builtins::Builtin;
use self::cache::{Direction, Unsupported};
use crate::decorations::{Decoration, Decorations, Malformed};
use crate::unused::remove_unused;

/// What the module does not say, or is overruled on.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The product family. Only `pvc`, which cannot prefetch into L1, differs from the rest.
    pub platform: Option<String>,
    /// The cache-control code that completes a load's partial configuration.
    pub load_cache_default: Option<i64>,
    /// The cache-control code that completes a store's partial configuration.
    pub store_cache_default: Option<i64>,
}

/// Something that a decoration asks for and does not get.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Warning {
    #[error("Unsupported cache controls configuration requested. Applying default configuration.")]
    UnsupportedControls,
    #[error("Prefetch to L1 is unsupported on this platform.")]
    PrefetchToL1,
    #[error("a decoration in `@{global}` is ignored: {fault}")]
    MalformedDecoration { global: String, fault: Malformed },
    #[error("the cache controls of a call to `@{callee}` in `@{function}` are ignored: {reason}")]
    UnsupportedCall { function: String, callee: String, reason: String },
}

/// Applies the cache controls and host access that the module's decorations ask for.
pub fn apply_decorations(module: &mut Module, options: &Options) -> Vec<Warning> {
    let default = |given: Option<i64>, name| given.or_else(|| settings::compile_option(module, name));
    let mut lowering = Lowering {
        load_default: default(options.load_cache_default, "LoadCacheDefault"),
        store_default: default(options.store_cache_default, "StoreCacheDefault"),
        prefetches_to_l1: options.platform.as_deref() != Some("pvc"),
        replaced: Vec::new(),
        warnings: Vec::new(),
    };
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            for inst in body.insts().collect::<Vec<Inst>>() {
                lowering.inst(module, func, body, inst);
            }
        });
    }
    if !lowering.replaced.is_empty() {
        remove_unused(module, |module, global| lowering.replaced.contains(&global) && !module.is_defined(global));
    }
    lowering.host_access(module);
    lowering.warnings
}

struct Lowering {
    load_default: Option<i64>,
    store_default: Option<i64>,
    prefetches_to_l1: bool,
    /// The builtins that have lost a call.
    replaced: Vec<Global>,
    warnings: Vec<Warning>,
}

impl Lowering {
    fn inst(&mut self, module: &Module, func: Func, body: &mut Body, inst: Inst) {
        let (direction, pointer) = match body[inst].op {
            Op::Load(_) => (Direction::Load, body.operand(inst, 0)),
            Op::Store(_) => (Direction::Store, body.operand(inst, 1)),
            Op::Call(_) => return self.call(module, func, body, inst).unwrap_or(()),
            _ => return,
        };
        if let Some(code) = self.code(module, func, Decorations::of_value(module, func, body, pointer), direction) {
            let (kind, node) = (module.name("lsc.cache.ctrl"), module.tuple([module.md_int(Type::I32, code)]));
            body[inst].attachments = module.with_attachment(body[inst].attachments, kind, Some(node));
        }
    }

    fn call(&mut self, module: &Module, func: Func, body: &mut Body, call: Inst) -> Option<()> {
        let callee = module.called_function(body, call)?;
        let builtin = Builtin::named(module.global_name(callee))?;
        let unsupported = |reason: String| {
            let [function, callee] = [func, callee].map(|func| module.global_text(func).into_owned());
            Warning::UnsupportedCall { function, callee, reason }
        };
        let Some(&pointer) = body.arguments(call).first() else {
            self.warnings.push(unsupported("it has no pointer".to_owned()));
            return None;
        };
        let decorations = Decorations::of_value(module, func, body, pointer);
        let asked = self.code(module, func, decorations, builtin.direction())?;
        let mut code = asked;
        if builtin == Builtin::Prefetch {
            // The size of an element is not known behind an opaque pointer.
            module.pointee(module.type_of(body, pointer))?;
            if !self.prefetches_to_l1 {
                code = cache::bypassing_l1(asked);
            }
        }
        match builtin.rewrite(&mut Builder::before(module, body, call), call, code) {
            Ok(()) if self.replaced.contains(&callee.into()) => {}
            Ok(()) => self.replaced.push(callee.into()),
            Err(reason) => {
                self.warnings.push(unsupported(reason));
                return None;
            }
        }
        self.warnings.extend((code != asked).then_some(Warning::PrefetchToL1));
        Some(())
    }

    /// The code that a pointer's decorations ask for, if they ask for one that the hardware has.
    fn code(&mut self, module: &Module, func: Func, pointer: Decorations<'_>, direction: Direction) -> Option<i64> {
        let default = if direction == Direction::Load { self.load_default } else { self.store_default };
        let decorations = self.well_formed(module, func.into(), pointer);
        direction.resolve(&decorations, default).unwrap_or_else(|Unsupported| {
            self.warnings.push(Warning::UnsupportedControls);
            None
        })
    }

    fn well_formed(&mut self, module: &Module, owner: Global, decorations: Decorations<'_>) -> Vec<Decoration> {
        if let Some(fault) = decorations.iter().find_map(Result::err) {
            self.warnings.push(Warning::MalformedDecoration { global: module.global_text(owner).into_owned(), fault });
        }
        decorations.iter().flatten().collect()
    }

    fn host_access(&mut self, module: &mut Module) {
        let mut any = false;
        for global in module.globals().collect::<Vec<Global>>() {
            let decorations = self.well_formed(module, global, Decorations::of_global(module, global));
            let host_name =
                |decoration| if let Decoration::HostAccess { name, .. } = decoration { Some(name) } else { None };
            let name = decorations.into_iter().rev().find_map(host_name);
            let Some((name, variable)) = name.zip(module[global].as_variable()) else { continue };
            let attrs = module.add_attrs(variable.attrs, [Attr::String(module.name("host_var_name"), name)]);
            if let GlobalKind::Variable(variable) = &mut module[global].kind {
                (variable.attrs, any) = (attrs, true);
            }
        }
        if any {
            settings::set_capability(module, "globalVariableDecorationsINTEL");
        }
    }
}
