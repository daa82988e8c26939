//! The ids of blocks, and the codes of the records in each.

/// Defines a module of `u32` constants for each group.
macro_rules! codes {
    ($($(#[$doc:meta])* $group:ident { $($name:ident = $code:literal,)* })*) => {$(
        $(#[$doc])*
        pub(crate) mod $group {
            $(pub(crate) const $name: u32 = $code;)*
        }
    )*};
}

pub(crate) const MAGIC: [u8; 4] = *b"BC\xC0\xDE";
/// The start of the header that Apple's targets put around bitcode.
pub(crate) const WRAPPER_MAGIC: [u8; 4] = 0x0B17_C0DE_u32.to_le_bytes();

codes! {
    block {
        MODULE = 8, ATTR_LISTS = 9, ATTR_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12, IDENTIFICATION = 13, NAMES = 14,
        METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21, METADATA_KINDS = 22, STRING_TABLE = 23,
        SYNC_SCOPES = 26,
    }
    identification {
        PRODUCER = 1, EPOCH = 2,
    }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASM = 4, SECTION = 5, DEPENDENT_LIBRARY = 6, VARIABLE = 7,
        FUNCTION = 8, GC = 11, COMDAT = 12, NAMES_OFFSET = 13, ALIAS = 14, METADATA_COUNT = 15, SOURCE_FILENAME = 16,
        HASH = 17, IFUNC = 18, ASM_PROPERTY = 19, GUIDS = 20,
    }
    /// The blocks that have one kind of record each.
    only {
        STRING_TABLE = 1, BUNDLE_TAG = 1, SYNC_SCOPE = 1, ATTR_LIST = 2, ATTR_GROUP = 3,
    }
    names {
        VALUE = 1, BLOCK = 2, FUNCTION = 3,
    }
    types {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE_STRUCT = 6, INTEGER = 7, TYPED_POINTER = 8,
        HALF = 10, ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16, X86_MMX = 17,
        STRUCT = 18, NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, X86_AMX = 24, POINTER = 25,
        TARGET = 26, BYTE = 27,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, PLAIN_GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15,
        SHUFFLE = 16, COMPARE = 17, RESIZING_SHUFFLE = 19, INBOUNDS_GEP = 20, BLOCK_ADDRESS = 21, DATA = 22,
        UNTYPED_ASM = 23, INDEX_RANGE_GEP = 24, UNARY = 25, POISON = 26, DSO_LOCAL_EQUIVALENT = 27,
        UNTYPED_UNWINDING_ASM = 28, NO_CFI = 29, ASM = 30, BYTE_RANGE_GEP = 31, GEP = 32, PTRAUTH = 33,
        DEACTIVATED_PTRAUTH = 34, BYTE = 35, WIDE_BYTE = 36,
    }
    /// The codes of debug-info nodes are in [`super::debug_info`].
    metadata {
        STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, NAMED_LIST = 10, ATTACHMENT = 11,
        STRINGS = 35, GLOBAL_ATTACHMENT = 36, INDEX_OFFSET = 38, INDEX = 39, ARG_LIST = 46,
    }
    inst {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8, RET = 10, BR = 11,
        SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23, EXTRACT_VALUE = 26,
        INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BR = 31, SAME_LOCATION = 33, CALL = 34, LOCATION = 35,
        FENCE = 36, UNTYPED_ATOMIC_RMW = 38, RESUME = 39, ATOMIC_LOAD = 41, GEP = 43, STORE = 44, ATOMIC_STORE = 45,
        CMPXCHG = 46, LANDING_PAD = 47, CLEANUP_RET = 48, CATCH_RET = 49, CATCH_PAD = 50, CLEANUP_PAD = 51,
        CATCH_SWITCH = 52, BUNDLE = 55, UNARY = 56, CALL_BR = 57, FREEZE = 58, ATOMIC_RMW = 59,
        BLOCK_ADDRESS_USERS = 60, DEBUG_VALUE = 61, DEBUG_DECLARE = 62, DEBUG_ASSIGN = 63, SIMPLE_DEBUG_VALUE = 64,
        DEBUG_LABEL = 65, DEBUG_DECLARE_VALUE = 66,
    }
    /// The places of the bits in the first fields of a call. `invoke` has its convention at 0.
    call_bit {
        TAIL = 0, CONV = 1, INVOKE_HAS_TYPE = 13, MUSTTAIL = 14, HAS_TYPE = 15, NOTAIL = 16, HAS_FAST_MATH = 17,
    }
    /// The places of the bits in the last field of an `alloca`, which has its alignment in two parts.
    alloca_bit {
        INALLOCA = 5, HAS_TYPE = 6, SWIFTERROR = 7, HIGH_ALIGN = 8,
    }
}

/// The largest calling convention.
pub(crate) const CONV_MASK: u64 = 1023;
/// Among the values of an operand bundle: the next field names metadata.
pub(crate) const BUNDLED_METADATA: u64 = 1 << 31;
/// Beside the operation of an `atomicrmw`.
pub(crate) const ELEMENTWISE: u64 = 1 << 5;
