//! Hiding a module's definitions from other modules, so that unused ones can be removed.

use rustc_hash::FxHashSet;
use sinter_gpu::Target;
use sinter_ir::{Const, DllStorage, Global, Linkage, Module, Name, Visibility};

use crate::manager::{Context, ModulePass, PassError, PassOptions, PipelineError, Preserved};

/// Gives internal linkage to every definition other than kernels, those in `llvm.used` and those named here.
#[derive(Debug, Clone, Default)]
pub struct Internalize {
    /// The names, without the `@`, of more globals that stay visible.
    pub preserved: Vec<String>,
}

impl Internalize {
    pub(crate) fn from_options(options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        Ok(Self { preserved: options.values("preserve-gv")?.into_iter().map(str::to_owned).collect() })
    }
}

impl ModulePass for Internalize {
    fn name(&self) -> &'static str {
        "internalize"
    }

    fn run(&self, module: &mut Module, _: &mut Context) -> Result<Preserved, PassError> {
        let named = self.preserved.iter().filter_map(|name| module.find_global(name));
        let listed: FxHashSet<Global> = named.chain(used_globals(module)).collect();
        let is_visible = |&global: &Global| module.is_defined(global) && !module[global].symbol.linkage.is_local();
        let (kept, mut hidden): (Vec<Global>, Vec<Global>) = module
            .globals()
            .filter(is_visible)
            .partition(|&global| listed.contains(&global) || is_interface(module, global));
        // The linker keeps or drops a comdat as a whole.
        let kept_comdats: FxHashSet<Name> = kept.iter().filter_map(|&global| module[global].symbol.comdat).collect();
        hidden.retain(|&global| module[global].symbol.comdat.is_none_or(|comdat| !kept_comdats.contains(&comdat)));
        for &global in &hidden {
            let symbol = &mut module[global].symbol;
            (symbol.linkage, symbol.visibility, symbol.dso_local) = (Linkage::Internal, Visibility::Default, true);
            (symbol.comdat, symbol.dll_storage) = (None, None);
        }
        Ok(Preserved::CFG.if_changed(!hidden.is_empty()))
    }
}

fn used_globals(module: &Module) -> impl Iterator<Item = Global> {
    let list = |name| module[module.find_global(name)?].as_variable()?.initializer;
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(list);
    let members = lists.flat_map(|list: Const| module.constant(list).kind.operands());
    members.filter_map(|&member| module.strip_const_casts(member).as_global())
}

/// Whether the host, the linker or LLVM itself reaches `global` by its name.
fn is_interface(module: &Module, global: Global) -> bool {
    let (data, target) = (&module[global], Target::from_triple(&module.triple));
    target.zip(module.as_func(global)).is_some_and(|(target, func)| target.is_kernel(module, func))
        || data.as_variable().is_some_and(|variable| variable.externally_initialized)
        || matches!(data.symbol.linkage, Linkage::AvailableExternally | Linkage::Appending)
        || data.symbol.dll_storage == Some(DllStorage::Export)
        || module.global_name(global).starts_with(b"llvm.")
}
