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
    AlwaysInline = "alwaysinline", FUNCTION, 14;
    ArgMemOnly = "argmemonly", FUNCTION, 14;
    Builtin = "builtin", FUNCTION, 14;
    Cold = "cold", FUNCTION, 14;
    Convergent = "convergent", FUNCTION, 14;
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", FUNCTION, 18;
    CoroElideSafe = "coro_elide_safe", FUNCTION, 20;
    DeadOnReturn = "dead_on_return", PARAM, 21;
    DeadOnUnwind = "dead_on_unwind", PARAM, 18;
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", FUNCTION, 14;
    FnRetThunkExtern = "fn_ret_thunk_extern", FUNCTION, 15;
    Hot = "hot", FUNCTION, 14;
    HybridPatchable = "hybrid_patchable", FUNCTION, 19;
    ImmArg = "immarg", PARAM, 14;
    InReg = "inreg", PARAM | RESULT, 14;
    InaccessibleMemOnly = "inaccessiblememonly", FUNCTION, 14;
    InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", FUNCTION, 14;
    InlineHint = "inlinehint", FUNCTION, 14;
    JumpTable = "jumptable", FUNCTION, 14;
    MinSize = "minsize", FUNCTION, 14;
    MustProgress = "mustprogress", FUNCTION, 14;
    Naked = "naked", FUNCTION, 14;
    Nest = "nest", PARAM, 14;
    NoAlias = "noalias", PARAM | RESULT, 14;
    NoBuiltin = "nobuiltin", FUNCTION, 14;
    NoCallback = "nocallback", FUNCTION, 14;
    NoCapture = "nocapture", PARAM, 14;
    NoCfCheck = "nocf_check", FUNCTION, 14;
    NoCreateUndefOrPoison = "nocreateundeforpoison", FUNCTION, 22;
    NoDivergenceSource = "nodivergencesource", FUNCTION, 20;
    NoDuplicate = "noduplicate", FUNCTION, 14;
    NoExt = "noext", PARAM | RESULT, 20;
    NoFree = "nofree", FUNCTION | PARAM, 14;
    NoImplicitFloat = "noimplicitfloat", FUNCTION, 14;
    NoInline = "noinline", FUNCTION, 14;
    NoMerge = "nomerge", FUNCTION, 14;
    NoProfile = "noprofile", FUNCTION, 14;
    NoRecurse = "norecurse", FUNCTION, 14;
    NoRedZone = "noredzone", FUNCTION, 14;
    NoReturn = "noreturn", FUNCTION, 14;
    NoSanitizeBounds = "nosanitize_bounds", FUNCTION, 15;
    NoSanitizeCoverage = "nosanitize_coverage", FUNCTION, 14;
    NoSync = "nosync", FUNCTION, 14;
    NoUndef = "noundef", PARAM | RESULT, 14;
    NoUnwind = "nounwind", FUNCTION, 14;
    NonLazyBind = "nonlazybind", FUNCTION, 14;
    NonNull = "nonnull", PARAM | RESULT, 14;
    NullPointerIsValid = "null_pointer_is_valid", FUNCTION, 14;
    OptForFuzzing = "optforfuzzing", FUNCTION, 14;
    OptDebug = "optdebug", FUNCTION, 18;
    OptSize = "optsize", FUNCTION, 14;
    OptNone = "optnone", FUNCTION, 14;
    PresplitCoroutine = "presplitcoroutine", FUNCTION, 15;
    ReadNone = "readnone", FUNCTION | PARAM, 14;
    ReadOnly = "readonly", FUNCTION | PARAM, 14;
    Returned = "returned", PARAM, 14;
    ReturnsTwice = "returns_twice", FUNCTION, 14;
    SignExt = "signext", PARAM | RESULT, 14;
    SafeStack = "safestack", FUNCTION, 14;
    SanitizeAddress = "sanitize_address", FUNCTION, 14;
    SanitizeAllocToken = "sanitize_alloc_token", FUNCTION, 22;
    SanitizeHwAddress = "sanitize_hwaddress", FUNCTION, 14;
    SanitizeMemTag = "sanitize_memtag", FUNCTION, 14;
    SanitizeMemory = "sanitize_memory", FUNCTION, 14;
    SanitizeNumericalStability = "sanitize_numerical_stability", FUNCTION, 19;
    SanitizeRealtime = "sanitize_realtime", FUNCTION, 20;
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", FUNCTION, 20;
    SanitizeThread = "sanitize_thread", FUNCTION, 14;
    SanitizeType = "sanitize_type", FUNCTION, 20;
    ShadowCallStack = "shadowcallstack", FUNCTION, 14;
    SkipProfile = "skipprofile", FUNCTION, 16;
    Speculatable = "speculatable", FUNCTION, 14;
    SpeculativeLoadHardening = "speculative_load_hardening", FUNCTION, 14;
    Ssp = "ssp", FUNCTION, 14;
    SspReq = "sspreq", FUNCTION, 14;
    SspStrong = "sspstrong", FUNCTION, 14;
    StrictFp = "strictfp", FUNCTION, 14;
    SwiftAsync = "swiftasync", PARAM, 14;
    SwiftError = "swifterror", PARAM, 14;
    SwiftSelf = "swiftself", PARAM, 14;
    WillReturn = "willreturn", FUNCTION, 14;
    Writable = "writable", PARAM, 18;
    WriteOnly = "writeonly", FUNCTION | PARAM, 14;
    ZeroExt = "zeroext", PARAM | RESULT, 14;
    ByRef = "byref", PARAM, 14;
    ByVal = "byval", PARAM, 14;
    ElementType = "elementtype", PARAM, 14;
    InAlloca = "inalloca", PARAM, 14;
    Preallocated = "preallocated", FUNCTION | PARAM, 14;
    StructRet = "sret", PARAM, 14;
    Align = "align", PARAM | RESULT, 14;
    AllocKind = "allockind", FUNCTION, 15;
    AllocSize = "allocsize", FUNCTION, 14;
    Captures = "captures", PARAM, 21;
    Dereferenceable = "dereferenceable", PARAM | RESULT, 14;
    DereferenceableOrNull = "dereferenceable_or_null", PARAM | RESULT, 14;
    Memory = "memory", FUNCTION, 16;
    NoFpClass = "nofpclass", PARAM | RESULT, 17;
    AlignStack = "alignstack", FUNCTION | PARAM | RESULT, 14;
    UwTable = "uwtable", FUNCTION, 14;
    VScaleRange = "vscale_range", FUNCTION, 14;
    Range = "range", PARAM | RESULT, 19;
    Initializes = "initializes", PARAM, 19;
    String = "\"key\"=\"value\"", FUNCTION | PARAM | RESULT, 14;
}

impl AttrKind {
    /// Whether it is a bare word.
    pub fn is_flag(self) -> bool {
        self < Self::ByRef
    }
}
