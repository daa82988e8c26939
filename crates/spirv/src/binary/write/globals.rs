//! Global variables and the headers of functions.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, FunctionControl, LinkageType, Op, StorageClass};
use sinter_ir::{AttrKind, ConstKind, Func, Global, GlobalKind, Linkage, Type, Value};

use super::decorations::Subject;
use super::error::Place;
use super::locals::Typed;
use super::pointees::{Guess, param};
use super::sections::{Id, string};
use super::storage::stored_form;
use super::types::class_of;
use super::writer::{Header, Writer};
use crate::binary::counterparts::SAMPLER_INITIALIZER;
use crate::binary::entry_points::is_kernel;
use crate::binary::grammar::Builtin;
use crate::binary::refusal::{Refusal, Result, needed, refuse};
use crate::names::spirv_operation;

pub(super) type Placed<T = ()> = Result<T, (Place, Refusal)>;

impl Writer<'_> {
    pub(super) fn globals(&mut self) -> Placed {
        let module = self.module;
        let at = |global: Global| move |refusal| (Place::Global(global), refusal);
        let mut functions = Vec::new();
        for global in module.globals() {
            functions.extend(self.global(global).map_err(at(global))?);
        }
        // Declarations come first.
        functions.sort_by_key(|&func| module.is_defined(func));
        for func in functions {
            let params = self.open_function(func).map_err(at(func.into()))?;
            if let Some(body) = module.body(func) {
                self.body(func, body, &params)?;
            }
            self.out.code.push(Op::FunctionEnd, []);
        }
        Ok(())
    }

    /// Declares `global`, and returns it if it is a function of the binary.
    fn global(&mut self, global: Global) -> Result<Option<Func>> {
        let (module, name) = (self.module, self.module.global_name(global));
        let is_description = module[global].symbol.section.is_some_and(|name| module.bytes(name) == b"llvm.metadata");
        match module[global].kind {
            GlobalKind::Variable(_) if is_description || matches!(name, b"llvm.used" | b"llvm.compiler.used") => {}
            GlobalKind::Variable(_) if name.starts_with(b"llvm.") => return refuse("SPIR-V has no such list"),
            // One that only this module sees is written when something uses it.
            GlobalKind::Variable(_) if module[global].symbol.linkage.is_local() || !module.is_defined(global) => {}
            GlobalKind::Variable(_) => drop(self.variable(global)?),
            GlobalKind::Function(_) => return self.function_header(module.as_func(global).expect("it is a function")),
            GlobalKind::Alias(_) if module[global].symbol.linkage.is_local() => {}
            _ => return refuse("SPIR-V cannot export a second name for something"),
        }
        Ok(None)
    }

    pub(super) fn variable(&mut self, global: Global) -> Result<Typed> {
        if let Some(&known) = self.variables.get(&global) {
            return needed(known, "SPIR-V cannot initialise a variable with its own address");
        }
        self.variables.insert(global, None);
        let variable = self.at_top_level(|this| this.new_variable(global))?;
        self.variables.insert(global, Some(variable));
        Ok(variable)
    }

    fn new_variable(&mut self, global: Global) -> Result<Typed> {
        let (module, data, name) = (self.module, &self.module[global], self.module.global_text(global));
        let variable = data.as_variable().expect("it is a variable");
        let builtin = name.strip_prefix("__spirv_BuiltIn").and_then(|name| name.parse::<BuiltIn>().ok());
        let builtin = builtin.filter(|_| variable.initializer.is_none());
        let class = if builtin.is_some() { StorageClass::Input } else { class_of(data.address_space())? };
        if matches!(class, StorageClass::Function | StorageClass::Generic) || data.symbol.thread_local.is_some() {
            return refuse(format!("SPIR-V's variables are global, constant or local, and `@{name}` is none of these"));
        }
        let initial =
            variable.initializer.map(|initial| stored_form(module, &mut self.layouts, initial)).transpose()?;
        let pointee = self.memory_type(initial.map_or(data.value_type(), |initial| module.const_type(initial)))?;
        let initial = initial.filter(|&initial| module.constant(initial).kind != ConstKind::Undef);
        let initial = initial.map(|initial| self.initializer(initial, pointee)).transpose()?;
        let (ty, id) = (self.pointer(class, pointee)?, self.out.fresh_id());
        self.out.globals.push_all(Op::Variable, &[&[ty, id, class as u32], initial.as_slice()])?;

        if let Some(builtin) = builtin {
            // AMD's have an extension in place of a capability.
            needed((!name.ends_with("AMD")).then_some(()), "SPIR-V has it for shaders only")?;
            self.out.require_any(&Operand::BuiltIn(builtin).required_capabilities())?;
            self.decorate(id, Decoration::BuiltIn, &[builtin as u32])?;
        }
        if variable.constant && !variable.externally_initialized {
            self.decorate(id, Decoration::Constant, &[])?;
        }
        self.decorate_align(id, data.symbol.align.unwrap_or_else(|| module.align_of(data.value_type())).bytes())?;
        self.decorate_as_listed(id, Subject::Variable, data.attachments)?;
        self.name_and_link(global, id)?;
        Ok(Typed { id, ty })
    }

    fn name_and_link(&mut self, global: Global, id: Id) -> Result {
        let (module, name) = (self.module, self.module.global_name(global));
        if name.is_empty() {
            return Ok(());
        }
        self.out.names.push_described(Op::Name, id, name);
        let linkage = match module[global].symbol.linkage {
            _ if module.as_func(global).is_some_and(|func| is_kernel(module, func)) => return Ok(()),
            _ if !module.is_defined(global) => LinkageType::Import,
            // Any copy of a function or a constant is as good as the one elsewhere.
            Linkage::AvailableExternally if module[global].as_variable().is_some_and(|variable| !variable.constant) => {
                return refuse("SPIR-V cannot import a variable that has an initialiser");
            }
            Linkage::Private | Linkage::Internal | Linkage::AvailableExternally => return Ok(()),
            Linkage::LinkOnceOdr => {
                self.out.require_extension("SPV_KHR_linkonce_odr");
                LinkageType::LinkOnceODR
            }
            _ => LinkageType::Export,
        };
        self.out.require(Capability::Linkage)?;
        self.decorate(id, Decoration::LinkageAttributes, &[string(name)?, vec![linkage as u32]].concat())
    }

    /// The type of a parameter, an instruction or a result, with the pointee that has been inferred for it.
    pub(super) fn inferred_type(&mut self, func: Func, value: Option<Value>, ty: Type) -> Result<Id> {
        let Some(space) = self.module.address_space(ty) else { return self.value_type(ty) };
        match self.pointees.guess(func, value) {
            Some(Guess::Handle(handle)) => self.ty(handle),
            Some(Guess::Pointee(pointee)) => self.pointer_to(pointee, class_of(space)?),
            None => self.ty(ty),
        }
    }

    fn function_header(&mut self, func: Func) -> Result<Option<Func>> {
        let (module, symbol) = (self.module, self.module.global_name(func));
        if !module.is_defined(func) {
            let operation = spirv_operation(symbol).map(|(name, _)| name);
            if let Some(builtin) = operation.and_then(Builtin::named) {
                self.builtins.insert(func, builtin);
                return Ok(None);
            }
            let is_special = matches!(operation, Some("SpecConstant" | "SpecConstantComposite"));
            if is_special || module.intrinsic(func).is_some() || symbol == SAMPLER_INITIALIZER.as_bytes() {
                return Ok(None);
            }
            if operation.is_some() {
                self.warnings.push(format!("`@{}` names no instruction, and is imported", module.global_text(func)));
            }
        }
        let signature = module.signature(func);
        if signature.variadic {
            return refuse("SPIR-V has no functions with a variable number of arguments");
        }
        let result = self.inferred_type(func, None, signature.result)?;
        let params = signature.params.iter().enumerate().map(|(at, &ty)| self.inferred_type(func, Some(param(at)), ty));
        let (params, id) = (params.collect::<Result<_>>()?, self.out.fresh_id());
        self.headers.insert(func, Header { id, result, params });
        self.name_and_link(func.into(), id)?;
        Ok(Some(func))
    }

    /// Writes what comes before the first block, and returns the parameters.
    fn open_function(&mut self, func: Func) -> Result<Vec<Typed>> {
        let (module, header) = (self.module, &self.headers[&func]);
        let (id, result, types) = (header.id, header.result, header.params.clone());
        let ty = self.unique(Op::TypeFunction, &[&[result], &types[..]].concat())?;
        self.out.code.push(Op::Function, [result, id, self.control(func).bits(), ty]);
        self.decorate_as_listed(id, Subject::Function, module[func].attachments)?;
        self.decorate_passed(id, module.attr_sets(module.function(func).attrs).result(), false)?;
        let mut params = Vec::new();
        for (position, ty) in types.into_iter().enumerate() {
            let id = self.out.fresh_id();
            self.out.code.push(Op::FunctionParameter, [ty, id]);
            self.decorate_param(func, position, Typed { id, ty })?;
            params.push(Typed { id, ty });
        }
        Ok(params)
    }

    fn control(&self, func: Func) -> FunctionControl {
        let attrs = self.module.function_attrs(self.module.function(func).attrs);
        let mut control = FunctionControl::NONE;
        control.set(FunctionControl::INLINE, attrs.has(AttrKind::AlwaysInline));
        control.set(FunctionControl::DONT_INLINE, attrs.has(AttrKind::NoInline));
        // A driver may move the calls of such a function, which a convergent one does not allow.
        let (may_move, effects) =
            (!attrs.has(AttrKind::Convergent) && attrs.has(AttrKind::WillReturn), attrs.memory_effects());
        // `Pure` is never written: it allows reads, but the Khronos translator takes it to rule them out.
        control.set(FunctionControl::CONST, may_move && !effects.reads() && !effects.writes());
        control
    }
}
