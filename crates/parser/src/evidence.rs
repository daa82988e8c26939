//! What the text gives away about the LLVM that it was written for.

use sinter_ir::{Dialect, Feature};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    pub(crate) version: u8,
    /// The place of the first thing that no LLVM with typed pointers reads.
    pub(crate) too_new_for_typed: Option<usize>,
    /// Something that only LLVM 7 reads, or that marks a module as NVIDIA's.
    pub(crate) is_for_nvvm: bool,
    pub(crate) typed_pointers: bool,
    pub(crate) debug_records: bool,
    pub(crate) debug_calls: bool,
    pub(crate) splats: bool,
    /// A vector that could have been a `splat`, written out.
    pub(crate) listed_splats: bool,
    pub(crate) decimal_halves: bool,
    pub(crate) hexadecimal_halves: bool,
}

impl Evidence {
    pub(crate) fn merge(&mut self, other: Self) {
        self.version = self.version.max(other.version);
        self.too_new_for_typed = self.too_new_for_typed.into_iter().chain(other.too_new_for_typed).min();
        self.is_for_nvvm |= other.is_for_nvvm;
        self.typed_pointers |= other.typed_pointers;
        self.debug_records |= other.debug_records;
        self.debug_calls |= other.debug_calls;
        self.splats |= other.splats;
        self.listed_splats |= other.listed_splats;
        self.decimal_halves |= other.decimal_halves;
        self.hexadecimal_halves |= other.hexadecimal_halves;
    }

    /// The oldest dialect that the text allows, or else the place of what is too new for typed pointers.
    pub(crate) fn dialect(self, typed_pointers: bool) -> Result<Dialect, usize> {
        let oldest = match self.too_new_for_typed {
            _ if !typed_pointers => Feature::OpaquePointers.since(),
            Some(at) => return Err(at),
            None if self.is_for_nvvm && self.version <= Dialect::NVVM => Dialect::NVVM,
            None => Dialect::OLDEST,
        };
        let mut dialect = Dialect::llvm(self.version.max(oldest));
        dialect.typed_pointers = typed_pointers;
        dialect.debug_records = self.debug_records || (dialect.debug_records && !self.debug_calls);
        dialect.splats = self.splats || (dialect.splats && !self.listed_splats);
        dialect.decimal_halves |= self.decimal_halves && !self.hexadecimal_halves;
        Ok(dialect)
    }
}
