//! Everything that can be wrong with a module, as data and as a sentence.

use super::TypeClass;
use super::words::{Spell, Words};
use crate::attr::AttrKind;
use crate::global::Linkage;
use crate::handle::{Block, Global, Name, Node, Type};
use crate::op::{CastOp, Flags, Ordering};
use crate::value::Value;

macro_rules! faults {
    (
        code { $($code:ident $({ $($code_field:ident: $code_type:ty),* })? = $code_text:literal,)* }
        debug_info { $($debug:ident $({ $($debug_field:ident: $debug_type:ty),* })? = $debug_text:literal,)* }
    ) => {
        faults! {
            $($code $({ $($code_field: $code_type),* })? = $code_text,)*
            $($debug $({ $($debug_field: $debug_type),* })? = $debug_text,)*
        }

        impl Fault {
            /// Whether only debug info is at fault, which LLVM drops with a warning.
            pub fn is_debug_info(&self) -> bool {
                matches!(self, $(Self::$debug { .. })|*)
            }
        }
    };
    ($($name:ident $({ $($field:ident: $type:ty),* })? = $text:literal,)*) => {
        /// A rule that is broken. Each variant is described by its message, which shows what its fields mean.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[allow(missing_docs, reason = "the message of a variant explains its fields")]
        #[non_exhaustive]
        pub enum Fault {
            $(#[doc = $text] $name $({ $($field: $type),* })?,)*
        }

        impl Fault {
            pub(super) fn sentence(self, words: &mut Words<'_>) -> String {
                match self {
                    $(Self::$name $({ $($field),* })? => format!($text $($(, $field = words.spell($field))*)?),)*
                }
            }
        }
    };
}

type Text = &'static str;

faults! {
    code {
        // Shape.
        NoBlocks = "the body has no blocks",
        MissingTerminator = "the block does not end with a terminator",
        EarlyTerminator = "a terminator must be the last instruction of its block",
        MalformedOperands = "the operands are not those that the operation takes",
        MissingOperand { position: usize } = "operand {position} is erased, unplaced or from another function",
        ParamsDiffer = "the parameters of the body are not those of the function's type",
        NamedVoid = "an instruction without a result cannot have a name",
        FlagsNotAllowed { flags: Flags } = "`{flags}` cannot stand on this operation",

        // Types.
        TypeMismatch { role: Text, found: Type, expected: Type } =
            "{role} has type `{found}`, but must have `{expected}`",
        WrongTypeClass { role: Text, found: Type, expected: TypeClass } =
            "{role} has type `{found}`, but must be {expected}",
        PointeeMismatch { pointer: Type, expected: Type } =
            "a pointer of type `{pointer}` does not point to `{expected}`",
        InvalidType { outer: Type, part: Type } = "`{part}` cannot be a part of `{outer}`",
        InvalidSize { ty: Type } = "`{ty}` has a width or length that LLVM does not allow",
        InvalidCast { op: CastOp, from: Type, to: Type } = "`{op}` cannot turn `{from}` into `{to}`",
        InvalidIndices { ty: Type } = "the indices select nothing in `{ty}`",
        LaneCountsDiffer { first: Type, second: Type } = "`{first}` and `{second}` must have the same number of lanes",
        InvalidShuffleMask = "the mask must be a constant vector of `i32` that picks lanes of the two operands",

        // Control flow and SSA.
        EntryHasPredecessor = "the entry block cannot be jumped to",
        NotDominated { value: Value } = "`{value}` is not defined on every path to this use",
        UsesItself = "only a phi may use its own result",
        LatePhi = "phis must come first in their block",
        PhiEntryMissing { predecessor: Block } = "the phi lacks an entry for an edge from `{predecessor}`",
        PhiEntryExtra { block: Block } = "the phi has an entry for `{block}` with no edge to match it",
        PhiEntriesConflict { predecessor: Block } = "the phi has different values for `{predecessor}`",
        CaseNotConstant { case: Value } = "the case `{case}` is not a constant integer",
        DuplicateCase { case: Value } = "the case `{case}` is listed twice",

        // Memory.
        OrderingNotAllowed { ordering: Ordering } = "this operation cannot be `{ordering}`",
        OrderingMissing = "only an operation with an ordering can be atomic or have a `syncscope`",
        AtomicSize { ty: Type } = "`{ty}` cannot be accessed atomically: its size must be a power of two, in bytes",
        AllocaSpace { expected: usize } = "an `alloca` for this target must be in address space {expected}",

        // Calls.
        ArgumentCount { found: usize, ty: Type } = "{found} arguments do not suit a function of type `{ty}`",
        ArgumentType { position: usize, found: Type, expected: Type } =
            "argument {position} has type `{found}`, but must have `{expected}`",
        OnlyForIntrinsics { ty: Type } = "only an intrinsic can take or return `{ty}`",
        ConventionForbids { what: Text } = "the calling convention does not allow {what}",
        MustTail { needs: Text } = "a `musttail` call needs {needs}",
        InvalidBundle { tag: Name } = "the `{tag}` bundle is repeated or has the wrong operands",
        NotImmediate { position: usize } = "argument {position} must be a literal number",
        IntrinsicSignature { intrinsic: Global, ty: Type } = "`{intrinsic}` cannot have the type `{ty}`",
        IntrinsicArgument { position: usize, needs: Text } = "argument {position} of the intrinsic must be {needs}",
        IntrinsicNotCalled { intrinsic: Global } =
            "`{intrinsic}` is an intrinsic, so it can only be called, and with its own type",
        IntrinsicDefined = "an intrinsic cannot have a body",
        AsmNotCalled = "inline assembly can only be called",
        AsmConstraints { problem: Text } = "the constraints of the inline assembly {problem}",

        // Attributes.
        AttrMisplaced { attr: AttrKind, place: Text } = "`{attr}` cannot stand on {place}",
        AttrWrongType { attr: AttrKind, ty: Type } = "`{attr}` does not apply to `{ty}`",
        AttrsConflict { first: AttrKind, second: AttrKind } = "`{first}` and `{second}` exclude each other",
        AttrRepeated { attr: AttrKind } = "only one parameter can be `{attr}`",
        AttrNeeds { attr: AttrKind, needs: Text } = "`{attr}` needs {needs}",
        AttrValue { key: Name, value: Name } = "`{value}` is not a value of the attribute `{key}`",
        AttrsPastEnd = "there are attributes for more parameters than there are",

        // Exceptions.
        NoPersonality = "exception handling needs a function with a `personality`",
        LatePad = "an exception pad must come right after the phis of a block other than the entry",
        WrongUnwindTarget { block: Block } = "`{block}` does not start with an exception pad that this can lead to",
        JumpToPad { block: Block } = "`{block}` starts with an exception pad, so only unwinding can lead to it",
        WrongPad { pad: Value, expected: Text } = "`{pad}` must be {expected}",
        InvalidClauses = "a `landingpad` needs `cleanup` or clauses, and clauses must be constants",

        // Constants and globals.
        MalformedConstant { ty: Type } = "a constant does not fit its type `{ty}`",
        RemovedGlobal { global: Global } = "`{global}` is used, but has been removed",
        InvalidBlockAddress { function: Global } =
            "`blockaddress` must name a block of `{function}` other than its entry",
        LinkageNotAllowed { linkage: Linkage, on: Text } = "{on} cannot have `{linkage}` linkage",
        SymbolConflict { what: Text, with: Text } = "{what} cannot be {with}",
        UnknownComdat { comdat: Name } = "the comdat `${comdat}` is not defined",
        AliasCycle = "the alias leads back to itself",
        InvalidTarget { needs: Text } = "the target must be {needs}",
        ReservedGlobal { needs: Text } = "LLVM reserves this name for {needs}",

        // Metadata.
        AttachmentMisplaced { kind: Name } = "`!{kind}` cannot be attached to this",
        MalformedAttachment { kind: Name, needs: Text } = "`!{kind}` needs {needs}",
        MalformedModuleFlag { needs: Text } = "a module flag needs {needs}",
        DuplicateModuleFlag { key: Name } = "the module flag `{key}` is set twice",
        UnmetModuleFlag { key: Name } = "the module flag `{key}` does not have the value that is required of it",
        MalformedNamedMetadata { name: Name } = "each node of `!{name}` must hold one string",
    }
    debug_info {
        DebugVersion = "debug info needs the module flag `Debug Info Version`, set to 3",
        WrongDebugNode { node: Node, expected: Text } = "`{node}` must be {expected}",
        WrongDebugField { node: Node, field: Text, expected: Text } = "the `{field}` of `{node}` must be {expected}",
        InvalidExpression { node: Node } = "`{node}` is not a valid expression",
        UnlistedCompileUnit { unit: Node } = "the compile unit `{unit}` is not listed in `!llvm.dbg.cu`",
        SharedSubprogram { subprogram: Node, other: Global } =
            "the subprogram `{subprogram}` is also attached to `{other}`",
        SeveralSubprograms = "a function can have only one `!dbg`",
        ForeignLocation { location: Node } =
            "the location `{location}` does not lead to the subprogram of this function",
        ScopeMismatch { variable: Node } = "`{variable}` and the location belong to different subprograms",
        ConflictingArgument { variable: Node, other: Node } = "`{variable}` and `{other}` describe the same argument",
        InvalidFragment { variable: Node } = "the fragment must be a proper part of `{variable}`",
        MissingLocation =
            "debug instructions, and calls that could be inlined along with their debug info, need a `!dbg`",
        MalformedDebugInst = "the operands are not those that a debug instruction takes",
    }
}
