//! When LLVM learnt each word of debug info, and each built-in kind of metadata.

use super::Dialect;
use crate::di::Vocabulary;
use crate::di::dw::*;
use crate::handle::{Handle, Name};

impl Vocabulary {
    /// The oldest LLVM that reads the word for `value`. For an operation that is the oldest that allows it in an
    /// expression; for flags, the oldest that has them all. Those that came between 7 and 14 count as 14.
    #[allow(non_upper_case_globals, reason = "the words keep DWARF's names")]
    pub fn since(self, value: u64) -> u8 {
        const NEWER_FLAGS: u64 =
            DIFlagExportSymbols | DIFlagNonTrivial | DIFlagBigEndian | DIFlagLittleEndian | DIFlagAllCallsDescribed;
        const OLD_SUBPROGRAM_FLAGS: u64 = DISPFlagPure - 1;
        match (self, value) {
            (Self::Tag, DW_TAG_LLVM_ptrauth_type) => 16,
            (
                Self::Tag,
                DW_TAG_GNU_BINCL | DW_TAG_GNU_EINCL | DW_TAG_SUN_function_template..=DW_TAG_PGI_interface_block,
            )
            | (Self::Encoding, DW_ATE_HP_complex_float..) => 14,

            (Self::Language, DW_LANG_Kotlin..=DW_LANG_Ada2012) => 16,
            (Self::Language, DW_LANG_Mojo) => 17,
            (Self::Language, DW_LANG_Metal) => 20,
            (Self::Language, DW_LANG_HIP..=DW_LANG_Hylo) => 19,

            (Self::CallingConvention, DW_CC_LLVM_M68kRTD) => 18,
            (Self::CallingConvention, DW_CC_LLVM_PreserveNone..=DW_CC_LLVM_SwiftTail) => 19,
            (Self::CallingConvention, DW_CC_LLVM_DeviceKernel | DW_CC_LLVM_RISCVVLSCall) => 21,

            (Self::Operation, DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod | DW_OP_plus_uconst)
            | (Self::Operation, DW_OP_or | DW_OP_and | DW_OP_xor | DW_OP_not | DW_OP_shl | DW_OP_shr | DW_OP_shra)
            | (Self::Operation, DW_OP_deref | DW_OP_xderef | DW_OP_dup | DW_OP_swap | DW_OP_constu | DW_OP_lit0)
            | (Self::Operation, DW_OP_stack_value | DW_OP_LLVM_fragment) => Dialect::NVVM,
            (Self::Operation, DW_OP_eq..=DW_OP_ne) => 17,
            (Self::Operation, DW_OP_LLVM_extract_bits_sext | DW_OP_LLVM_extract_bits_zext) => 19,
            (Self::Operation, DW_OP_rot | DW_OP_neg | DW_OP_abs | DW_OP_drop | DW_OP_lit1..=DW_OP_lit31) => 22,
            (Self::Operation, _) => 14,

            (Self::EmissionKind, 3) | (Self::ChecksumKind, CSK_SHA256) => 14,
            (Self::NameTableKind, 3) => 17,
            (Self::Flags, _) if value & DIFlagNameIsSimplified != 0 => 22,
            (Self::Flags, _) if value & NEWER_FLAGS != 0 => 14,
            (Self::SubprogramFlags, _) if value & !OLD_SUBPROGRAM_FLAGS != 0 => 14,
            _ => Dialect::NVVM,
        }
    }
}

impl Name {
    /// The oldest LLVM that has this kind of metadata built in, if any has.
    pub(crate) fn builtin_kind_since(self) -> Option<u8> {
        const FIRST_OF_VERSION: [(Name, u8); 9] = [
            (Name::NOFPCLASS, 23),
            (Name::NOFREE, 22),
            (Name::CALLEE_TYPE, 21),
            (Name::NOALIAS_ADDRSPACE, 20),
            (Name::CORO_OUTSIDE_FRAME, 18),
            (Name::KCFI_TYPE, 16),
            (Name::NOSANITIZE, 15),
            (Name::ACCESS_GROUP, 14),
            (Name::DBG, Dialect::NVVM),
        ];
        let (_, version) = FIRST_OF_VERSION.into_iter().find(|(first, _)| first.index() <= self.index())?;
        (self.index() < Name::EMPTY.index()).then_some(if self == Name::MMRA { 19 } else { version })
    }
}
