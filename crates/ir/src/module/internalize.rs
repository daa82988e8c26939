//! Hiding a module's definitions from other modules.

use rustc_hash::FxHashSet;

use super::Module;
use crate::conv::CallingConv;
use crate::global::{DllStorage, Linkage};
use crate::handle::{Global, HandleSet, Name};
use crate::value::Const;

impl Module {
    /// Gives internal linkage to the definitions among `globals`, and returns whether any had another.
    ///
    /// What the host or the linker reaches by name stays visible: kernels, whatever `@llvm.used` or an annotation lists,
    /// variables that are initialised externally, DLL exports, and the rest of any comdat with a visible member.
    pub fn internalize(&mut self, globals: impl IntoIterator<Item = Global>) -> bool {
        let is_visible = |global: Global| self.is_defined(global) && !self[global].symbol.linkage.is_local();
        let listed: FxHashSet<Global> = self.used_globals().chain(self.annotated_kernels()).collect();
        let (mut hidden, mut is_hidden) = (Vec::from_iter(globals), HandleSet::default());
        hidden.retain(|&global| {
            is_visible(global) && !listed.contains(&global) && !self.is_interface(global) && is_hidden.insert(global)
        });
        let kept = self.globals().filter(|&global| is_visible(global) && !is_hidden.contains(global));
        let kept_comdats: FxHashSet<Name> = kept.filter_map(|global| self[global].symbol.comdat).collect();
        hidden.retain(|&global| self[global].symbol.comdat.is_none_or(|comdat| !kept_comdats.contains(&comdat)));
        for &global in &hidden {
            self[global].symbol.make_local(Linkage::Internal);
            self[global].symbol.comdat = None;
        }
        !hidden.is_empty()
    }

    fn used_globals(&self) -> impl Iterator<Item = Global> {
        let list = |name| self[self.find_global(name)?].as_variable()?.initializer;
        let lists = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(list);
        let members = lists.flat_map(|list: Const| self.constant(list).kind.operands());
        members.filter_map(|&member| self.strip_const_casts(member).as_global())
    }

    /// The subjects of entries like `!{ptr @f, !"kernel", i32 1}`, in any named metadata.
    fn annotated_kernels(&self) -> impl Iterator<Item = Global> {
        let entries = self.all_named_metadata().flat_map(|(_, entries)| entries);
        let says_kernel = |&&entry: &&_| {
            self.node(entry).operands.iter().flatten().any(|&word| self.md_as_bytes(word) == Some(b"kernel"))
        };
        entries.filter(says_kernel).flat_map(|&entry| self.subjects(entry))
    }

    fn is_interface(&self, global: Global) -> bool {
        const KERNELS: [CallingConv; 3] =
            [CallingConv::SPIR_KERNEL, CallingConv::PTX_KERNEL, CallingConv::AMDGPU_KERNEL];
        let data = &self[global];
        data.as_function().is_some_and(|function| KERNELS.contains(&function.conv))
            || data.as_variable().is_some_and(|variable| variable.externally_initialized)
            || matches!(data.symbol.linkage, Linkage::AvailableExternally | Linkage::Appending)
            || data.symbol.dll_storage == Some(DllStorage::Export)
            || self.global_name(global).starts_with(b"llvm.")
    }
}
