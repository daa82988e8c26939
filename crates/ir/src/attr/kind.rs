//! The kinds of attribute, where each may stand, and since when.

use crate::keyword::keywords;

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct AttrPlaces: u8 {
        /// On a function or call as a whole.
        const FUNCTION = 1;
        /// On a parameter or argument.
        const PARAM = 2;
        /// On a result.
        const RESULT = 4;
    }
}

macro_rules! attr_kinds {
    ($($variant:ident = $word:literal, $($place:ident)|+, $since:literal;)*) => {
        keywords! {
            /// What an attribute says. The order is the one in which LLVM prints them.
            #[non_exhaustive]
            pub enum AttrKind { $($variant = $word,)* }
        }

        impl AttrKind {
            /// Where LLVM allows it.
            pub fn places(self) -> AttrPlaces {
                match self {
                    $(Self::$variant => $(AttrPlaces::$place)|+,)*
                }
            }

            /// The oldest LLVM that reads it.
            pub fn since(self) -> u8 {
                match self {
                    $(Self::$variant => $since,)*
                }
            }
        }
    };
}

attr_kinds! {
    AllocAlign = "allocalign", PARAM, 15;
    AllocPtr = "allocptr", PARAM, 15;
    AlwaysInline = "alwaysinline", FUNCTION, 7;
    ArgMemOnly = "argmemonly", FUNCTION, 7;
    Builtin = "builtin", FUNCTION, 7;
    Cold = "cold", FUNCTION, 7;
    Convergent = "convergent", FUNCTION, 7;
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", FUNCTION, 18;
    CoroElideSafe = "coro_elide_safe", FUNCTION, 20;
    DeadOnReturn = "dead_on_return", PARAM, 21;
    DeadOnUnwind = "dead_on_unwind", PARAM, 18;
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", FUNCTION, 14;
    Flatten = "flatten", FUNCTION, 23;
    FnRetThunkExtern = "fn_ret_thunk_extern", FUNCTION, 15;
    Hot = "hot", FUNCTION, 12;
    HybridPatchable = "hybrid_patchable", FUNCTION, 19;
    ImmArg = "immarg", PARAM, 9;
    InReg = "inreg", PARAM | RESULT, 7;
    InaccessibleMemOnly = "inaccessiblememonly", FUNCTION, 7;
    InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", FUNCTION, 7;
    InlineHint = "inlinehint", FUNCTION, 7;
    JumpTable = "jumptable", FUNCTION, 7;
    MinSize = "minsize", FUNCTION, 7;
    MustProgress = "mustprogress", FUNCTION, 12;
    Naked = "naked", FUNCTION, 7;
    Nest = "nest", PARAM, 7;
    NoAlias = "noalias", PARAM | RESULT, 7;
    NoBuiltin = "nobuiltin", FUNCTION, 7;
    NoCallback = "nocallback", FUNCTION, 12;
    NoCapture = "nocapture", PARAM, 7;
    NoCfCheck = "nocf_check", FUNCTION, 7;
    NoCreateUndefOrPoison = "nocreateundeforpoison", FUNCTION, 22;
    NoDivergenceSource = "nodivergencesource", FUNCTION, 20;
    NoDuplicate = "noduplicate", FUNCTION, 7;
    NoExt = "noext", PARAM | RESULT, 20;
    NoFree = "nofree", FUNCTION | PARAM, 9;
    NoIpa = "noipa", FUNCTION, 23;
    NoImplicitFloat = "noimplicitfloat", FUNCTION, 7;
    NoInline = "noinline", FUNCTION, 7;
    NoMerge = "nomerge", FUNCTION, 11;
    NoOutline = "nooutline", FUNCTION, 23;
    NoProfile = "noprofile", FUNCTION, 12;
    NoRecurse = "norecurse", FUNCTION, 7;
    NoRedZone = "noredzone", FUNCTION, 7;
    NoReturn = "noreturn", FUNCTION, 7;
    NoSanitizeBounds = "nosanitize_bounds", FUNCTION, 15;
    NoSanitizeCoverage = "nosanitize_coverage", FUNCTION, 13;
    NoSync = "nosync", FUNCTION, 9;
    NoUndef = "noundef", PARAM | RESULT, 11;
    NoUnwind = "nounwind", FUNCTION, 7;
    NonLazyBind = "nonlazybind", FUNCTION, 7;
    NonNull = "nonnull", PARAM | RESULT, 7;
    NullPointerIsValid = "null_pointer_is_valid", FUNCTION, 11;
    OptForFuzzing = "optforfuzzing", FUNCTION, 7;
    OptDebug = "optdebug", FUNCTION, 18;
    OptSize = "optsize", FUNCTION, 7;
    OptNone = "optnone", FUNCTION, 7;
    PresplitCoroutine = "presplitcoroutine", FUNCTION, 15;
    ReadNone = "readnone", FUNCTION | PARAM, 7;
    ReadOnly = "readonly", FUNCTION | PARAM, 7;
    Returned = "returned", PARAM, 7;
    ReturnsTwice = "returns_twice", FUNCTION, 7;
    SignExt = "signext", PARAM | RESULT, 7;
    SafeStack = "safestack", FUNCTION, 7;
    SanitizeAddress = "sanitize_address", FUNCTION, 7;
    SanitizeAllocToken = "sanitize_alloc_token", FUNCTION, 22;
    SanitizeHwAddress = "sanitize_hwaddress", FUNCTION, 7;
    SanitizeMemTag = "sanitize_memtag", FUNCTION, 9;
    SanitizeMemory = "sanitize_memory", FUNCTION, 7;
    SanitizeNumericalStability = "sanitize_numerical_stability", FUNCTION, 19;
    SanitizeRealtime = "sanitize_realtime", FUNCTION, 20;
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", FUNCTION, 20;
    SanitizeThread = "sanitize_thread", FUNCTION, 7;
    SanitizeType = "sanitize_type", FUNCTION, 20;
    ShadowCallStack = "shadowcallstack", FUNCTION, 7;
    SkipProfile = "skipprofile", FUNCTION, 16;
    Speculatable = "speculatable", FUNCTION, 7;
    SpeculativeLoadHardening = "speculative_load_hardening", FUNCTION, 8;
    Ssp = "ssp", FUNCTION, 7;
    SspReq = "sspreq", FUNCTION, 7;
    SspStrong = "sspstrong", FUNCTION, 7;
    StrictFp = "strictfp", FUNCTION, 7;
    SwiftAsync = "swiftasync", PARAM, 13;
    SwiftError = "swifterror", PARAM, 7;
    SwiftSelf = "swiftself", PARAM, 7;
    WillReturn = "willreturn", FUNCTION, 9;
    Writable = "writable", PARAM, 18;
    WriteOnly = "writeonly", FUNCTION | PARAM, 7;
    ZeroExt = "zeroext", PARAM | RESULT, 7;
    ByRef = "byref", PARAM, 12;
    ByVal = "byval", PARAM, 7;
    ElementType = "elementtype", PARAM, 13;
    InAlloca = "inalloca", PARAM, 7;
    Preallocated = "preallocated", FUNCTION | PARAM, 11;
    StructRet = "sret", PARAM, 7;
    Align = "align", PARAM | RESULT, 7;
    AllocKind = "allockind", FUNCTION, 15;
    AllocSize = "allocsize", FUNCTION, 7;
    Captures = "captures", PARAM, 21;
    DenormalFpEnv = "denormal_fpenv", FUNCTION, 23;
    Dereferenceable = "dereferenceable", PARAM | RESULT, 7;
    DereferenceableOrNull = "dereferenceable_or_null", PARAM | RESULT, 7;
    Memory = "memory", FUNCTION, 16;
    NoFpClass = "nofpclass", PARAM | RESULT, 17;
    AlignStack = "alignstack", FUNCTION | PARAM | RESULT, 7;
    UwTable = "uwtable", FUNCTION, 7;
    VScaleRange = "vscale_range", FUNCTION, 13;
    Range = "range", PARAM | RESULT, 19;
    Initializes = "initializes", PARAM, 19;
    String = "\"key\"=\"value\"", FUNCTION | PARAM | RESULT, 7;
}

impl AttrKind {
    /// Whether it is a bare word. `dead_on_return` may also have a size.
    pub fn is_flag(self) -> bool {
        self < Self::ByRef
    }
}
