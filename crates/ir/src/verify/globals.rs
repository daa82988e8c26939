//! Variables, function headers, aliases and ifuncs.
//!
//! - A declaration is `external` or `extern_weak`, and a definition is not `extern_weak`. Only variables are `common`
//!   (zero, writable, in no comdat) or `appending` (arrays).
//! - A local symbol has default visibility. What is `dllimport` is defined elsewhere and not `dso_local`.
//! - A comdat is defined, and holds only definitions.
//! - A variable holds data of a fixed size, of the type of its initializer.
//! - `@llvm.used`, `@llvm.global_ctors` and their kin have the form that LLVM expects.
//! - Kernels return nothing, and their conventions allow no `sret` and no variable arguments.
//! - An intrinsic has no body, and a declaration no personality.
//! - An alias leads to definitions, through no cycle and no alias that can be replaced. An ifunc has a resolver.

use super::calls::{check_ordinary_signature, is_entry_point};
use super::types::{TypeClass, expect_pointer_to, expect_type};
use super::{Fault, Site, Verdict, Verifier};
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::conv::CallingConv;
use crate::global::{DllStorage, GlobalKind, Linkage, Symbol, Variable, Visibility};
use crate::handle::{Func, Global, HandleSet, Type};
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::types::TypeKind;
use crate::value::Const;

impl Verifier<'_> {
    pub(super) fn check_globals(&mut self) {
        let mut aliases = AliasWalk::default();
        for global in self.module.globals() {
            self.check_global(global);
            if let GlobalKind::Alias(_) = self.module[global].kind {
                self.report(Site::Global(global), aliases.follow(self.module, global));
            }
        }
    }

    pub(super) fn check_global(&mut self, global: Global) {
        self.report(Site::Global(global), check_symbol(self.module, global));
        let verdict = self.check_contents_of(global);
        self.report(Site::Global(global), verdict);
    }

    fn check_contents_of(&mut self, global: Global) -> Verdict {
        let (module, data) = (self.module, &self.module[global]);
        self.check_type(data.value_type())?;
        data.kind.operands().try_for_each(|operand| self.check_constant(operand))?;
        match (&data.kind, module.as_func(global)) {
            (_, Some(func)) => self.check_header(func),
            (GlobalKind::Variable(variable), _) => check_variable(module, global, variable),
            (&GlobalKind::Alias(target), _) => {
                let is_address = matches!(module.constant(target).kind, ConstKind::Global(_) | ConstKind::Expr(_));
                ensure!(is_address, InvalidTarget { needs: "a global or a constant expression" });
                expect_pointer_to(module, "the target", module.const_type(target), data.value_type())?;
                expect_type("the target", module.const_type(target), module.const_type(global.into()))
            }
            (&GlobalKind::IFunc(resolver), _) => check_resolver(module, resolver),
            (GlobalKind::Function(_), None) => unreachable!("every function is a `Func`"),
        }
    }

    fn check_header(&mut self, func: Func) -> Verdict {
        let module = self.module;
        TypeClass::Function.expect(module, "the function", module[func].value_type())?;
        let is_defined = module.is_defined(func);
        let has_personality = module.function(func).personality.is_some();
        ensure!(
            is_defined || !has_personality,
            SymbolConflict { what: "a function with a personality", with: "a declaration" }
        );
        match module.intrinsic(func) {
            Some(_) if is_defined => return Err(Fault::IntrinsicDefined),
            Some(Intrinsic::Other) => {}
            // LLVM puts its own attributes in place of those that were written.
            Some(_) => return Ok(()),
            None => check_ordinary_signature(module, module.signature(func))?,
        }
        self.check_function_attrs(func)?;
        check_convention(module, func)
    }
}

fn check_symbol(module: &Module, global: Global) -> Verdict {
    let Symbol { linkage, visibility, dso_local, dll_storage, comdat, .. } = module[global].symbol;
    let (is_defined, is_variable) = (module.is_defined(global), module[global].as_variable().is_some());
    let (fits, on) = match linkage {
        Linkage::External => (true, ""),
        Linkage::ExternWeak => (!is_defined, "a definition"),
        _ if !is_defined => (false, "a declaration"),
        Linkage::Common | Linkage::Appending => (is_variable, "anything but a variable"),
        _ => (true, ""),
    };
    ensure!(fits, LinkageNotAllowed { linkage, on });
    let is_visible = visibility == Visibility::Default;
    ensure!(is_visible || !linkage.is_local(), SymbolConflict { what: "a local symbol", with: "hidden or protected" });

    let lives_elsewhere = !is_defined || linkage == Linkage::AvailableExternally;
    if dll_storage == Some(DllStorage::Import) {
        ensure!(lives_elsewhere, SymbolConflict { what: "a definition", with: "`dllimport`" });
        ensure!(is_visible && !dso_local, SymbolConflict { what: "a `dso_local` symbol", with: "`dllimport`" });
    }
    if let Some(comdat) = comdat {
        ensure!(module.comdat(comdat).is_some(), UnknownComdat { comdat });
        ensure!(!lives_elsewhere, SymbolConflict { what: "what is defined elsewhere", with: "in a comdat" });
        ensure!(linkage != Linkage::Common, SymbolConflict { what: "a `common` variable", with: "in a comdat" });
    }
    Ok(())
}

fn check_variable(module: &Module, global: Global, variable: &Variable) -> Verdict {
    let (ty, linkage) = (module[global].value_type(), module[global].symbol.linkage);
    TypeClass::Data.expect(module, "the variable", ty)?;
    let Some(initializer) = variable.initializer else { return Ok(()) };
    TypeClass::FixedSize.expect(module, "the variable", ty)?;
    expect_type("the initializer", module.const_type(initializer), ty)?;
    match linkage {
        Linkage::Appending => TypeClass::Array.expect(module, "an `appending` variable", ty)?,
        Linkage::Common => {
            let is_blank = module.is_zero(initializer) && !variable.constant;
            ensure!(is_blank, SymbolConflict { what: "a `common` variable", with: "constant or other than zero" });
        }
        _ => {}
    }

    let element = module.member_type(ty, 0).filter(|_| linkage == Linkage::Appending);
    match module.global_name(global) {
        b"llvm.used" | b"llvm.compiler.used" => {
            let is_named =
                |&entry: &Const| underlying_global(module, entry).is_some_and(|used| module[used].name().is_some());
            let entries = module.constant(initializer).kind.operands();
            let is_list = element.is_some_and(|element| module.is_pointer(element)) && entries.iter().all(is_named);
            ensure!(is_list, ReservedGlobal { needs: "an `appending` array of pointers to named globals" });
        }
        b"llvm.global_ctors" | b"llvm.global_dtors" => {
            let fields = element.and_then(|element| module.struct_body(element)).map(|body| &*body.fields);
            let is_list =
                matches!(fields, Some(&[Type::I32, code, key]) if module.is_pointer(code) && module.is_pointer(key));
            ensure!(is_list, ReservedGlobal { needs: "an `appending` array of `{ i32, ptr, ptr }`" });
        }
        _ => {}
    }
    Ok(())
}

/// The global under any casts and indices.
fn underlying_global(module: &Module, mut constant: Const) -> Option<Global> {
    while let ConstKind::Expr(expr) = &module.constant(constant).kind {
        constant = *expr.operands.first()?;
    }
    constant.as_global()
}

fn check_resolver(module: &Module, resolver: Const) -> Verdict {
    let kind = underlying_global(module, resolver)
        .map(|global| (&module[global].kind, module.ty(module[global].value_type())));
    let resolves = match kind {
        Some((GlobalKind::Function(_), TypeKind::Function(signature))) => module.is_pointer(signature.result),
        Some((GlobalKind::Alias(_), _)) => true,
        _ => false,
    };
    ensure!(resolves, InvalidTarget { needs: "a function that returns a pointer" });
    Ok(())
}

fn check_convention(module: &Module, func: Func) -> Verdict {
    let (header, signature) = (module.function(func), module.signature(func));
    let has = |kind| module.attr_sets(header.attrs).params().iter().any(|&set| module.attrs(set).has(kind));
    let is_kernel = matches!(header.conv, CallingConv::SPIR_KERNEL | CallingConv::AMDGPU_KERNEL);
    ensure!(!is_kernel || signature.result == Type::VOID, ConventionForbids { what: "a result" });
    ensure!(!is_kernel || !has(AttrKind::StructRet), ConventionForbids { what: "`sret`" });
    ensure!(header.conv != CallingConv::AMDGPU_KERNEL || !has(AttrKind::ByVal), ConventionForbids { what: "`byval`" });
    if signature.variadic {
        let is_fixed = matches!(
            header.conv.keyword(),
            Some(b"fastcc" | b"coldcc" | b"intel_ocl_bicc" | b"ptx_kernel" | b"ptx_device")
        );
        ensure!(!is_fixed && !is_entry_point(header.conv), ConventionForbids { what: "variable arguments" });
    }
    Ok(())
}

/// A depth-first search through the targets of aliases, which visits nothing twice in a whole module.
#[derive(Default)]
struct AliasWalk {
    entered: HandleSet<Const>,
    open: HandleSet<Const>,
}

impl AliasWalk {
    fn follow(&mut self, module: &Module, alias: Global) -> Verdict {
        let mut verdict = Ok(());
        let mut stack = vec![(Const::from(alias), false)];
        while let Some((constant, is_finished)) = stack.pop() {
            if is_finished {
                self.open.remove(constant);
            } else if self.open.contains(constant) {
                verdict = Err(Fault::AliasCycle);
            } else if self.entered.insert(constant) {
                self.open.insert(constant);
                stack.push((constant, true));
                let targets = match constant.as_global().map(|global| &module[global].kind) {
                    Some(GlobalKind::Alias(target)) => std::slice::from_ref(target),
                    _ => module.constant(constant).kind.operands(),
                };
                verdict = verdict.and(targets.iter().try_for_each(|&target| check_aliased(module, target)));
                stack.extend(targets.iter().map(|&target| (target, false)));
            }
        }
        verdict
    }
}

fn check_aliased(module: &Module, target: Const) -> Verdict {
    let Some(global) = target.as_global() else { return Ok(()) };
    ensure!(module.is_defined(global), InvalidTarget { needs: "a definition" });
    let is_replaceable =
        matches!(module[global].kind, GlobalKind::Alias(_)) && module[global].symbol.linkage.is_interposable();
    ensure!(!is_replaceable, InvalidTarget { needs: "no alias that linking may replace" });
    Ok(())
}
