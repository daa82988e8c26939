//! Names that every module knows from the start.

use crate::handle::{Handle, Name};

macro_rules! known_names {
    ($($constant:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        impl Name {
            $(#[doc = concat!("`\"", $text, "\"`")] pub const $constant: Self = Self::at(Position::$constant as usize);)*
        }

        pub(crate) const KNOWN_NAMES: &[&str] = &[$($text,)*];
    };
}

// LLVM's built-in metadata kinds come first, in the order in which it prints them.
known_names! {
    DBG = "dbg",
    TBAA = "tbaa",
    PROF = "prof",
    FPMATH = "fpmath",
    RANGE = "range",
    TBAA_STRUCT = "tbaa.struct",
    INVARIANT_LOAD = "invariant.load",
    ALIAS_SCOPE = "alias.scope",
    NOALIAS = "noalias",
    NONTEMPORAL = "nontemporal",
    MEM_PARALLEL_LOOP_ACCESS = "llvm.mem.parallel_loop_access",
    NONNULL = "nonnull",
    DEREFERENCEABLE = "dereferenceable",
    DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null",
    MAKE_IMPLICIT = "make.implicit",
    UNPREDICTABLE = "unpredictable",
    INVARIANT_GROUP = "invariant.group",
    ALIGN = "align",
    LOOP = "llvm.loop",
    TYPE = "type",
    SECTION_PREFIX = "section_prefix",
    ABSOLUTE_SYMBOL = "absolute_symbol",
    ASSOCIATED = "associated",
    CALLEES = "callees",
    IRR_LOOP = "irr_loop",
    ACCESS_GROUP = "llvm.access.group",
    CALLBACK = "callback",
    PRESERVE_ACCESS_INDEX = "llvm.preserve.access.index",
    VCALL_VISIBILITY = "vcall_visibility",
    NOUNDEF = "noundef",
    ANNOTATION = "annotation",
    NOSANITIZE = "nosanitize",
    FUNC_SANITIZE = "func_sanitize",
    EXCLUDE = "exclude",
    MEMPROF = "memprof",
    CALLSITE = "callsite",
    KCFI_TYPE = "kcfi_type",
    PCSECTIONS = "pcsections",
    DI_ASSIGN_ID = "DIAssignID",
    CORO_OUTSIDE_FRAME = "coro.outside.frame",
    MMRA = "mmra",
    NOALIAS_ADDRSPACE = "noalias.addrspace",
    CALLEE_TYPE = "callee_type",
    NOFREE = "nofree",
    CAPTURES = "captures",
    ALLOC_TOKEN = "alloc_token",
    IMPLICIT_REF = "implicit.ref",
    NOFPCLASS = "nofpclass",
    CALL_TARGET = "call_target",
    INLINE_HISTORY = "inline_history",
    ELF_SECTION_PROPERTIES = "elf_section_properties",
    GUID = "guid",
    MEM_CACHE_HINT = "mem.cache_hint",
    BLOCK_UNIFORMITY_PROFILE = "block.uniformity.profile",
    CALLGRAPH = "callgraph",
    EMPTY = "",
}

impl Name {
    /// The place of this metadata kind among those built into LLVM `version`.
    pub(crate) fn builtin_kind_rank(self, version: u8) -> Option<usize> {
        (self.builtin_kind_since()? <= version).then_some(self.index())
    }
}
