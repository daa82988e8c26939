//! What an instruction or constant expression does, apart from its operands.

mod flags;
mod operators;

pub use flags::Flags;
pub use operators::{BinaryOp, CastOp, FloatPredicate, IntPredicate, RmwOp};

use crate::align::Align;
use crate::conv::CallingConv;
use crate::handle::{AttrList, Bundles, Indices, Name, Type};
use crate::keyword::keywords;

/// An operation. Each variant lists its operands in order; blocks are operands too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `value?`
    Ret,
    /// `target`
    Br,
    /// `condition, if_true, if_false`
    CondBr,
    /// `value, default, (case, target)*`
    Switch,
    /// `address, target*`
    IndirectBr,
    /// `argument*, bundled*, normal, unwind, callee`
    Invoke(Call),
    /// `argument*, bundled*, default, indirect*, callee`
    CallBr(Call),
    /// `exception`
    Resume,
    /// `parent, handler*, unwind?`
    CatchSwitch {
        /// Whether the last operand is where it unwinds to, instead of the caller.
        unwinds: bool,
    },
    /// `pad, target`
    CatchRet,
    /// `pad, unwind?`
    CleanupRet,
    /// No operands.
    Unreachable,
    /// `value`
    FNeg,
    /// `left, right`
    Binary(BinaryOp),
    /// `value`
    Cast(CastOp),
    /// `left, right`
    ICmp(IntPredicate),
    /// `left, right`
    FCmp(FloatPredicate),
    /// `condition, if_true, if_false`
    Select,
    /// `value`
    Freeze,
    /// `(value, predecessor)*`, one pair for each edge.
    Phi,
    /// `count`
    Alloca {
        /// The type of one element.
        ty: Type,
        /// The alignment of the first.
        align: Align,
    },
    /// `pointer`
    Load(Access),
    /// `value, pointer`
    Store(Access),
    /// No operands.
    Fence(Ordering, SyncScope),
    /// `pointer, expected, new`; the second ordering applies on failure.
    CmpXchg(Access, Ordering),
    /// `pointer, value`
    AtomicRmw(RmwOp, Access),
    /// `pointer, index*`, stepping through the given type.
    Gep(Type),
    /// `vector, index`
    ExtractElement,
    /// `vector, element, index`
    InsertElement,
    /// `first, second, mask`
    ShuffleVector,
    /// `aggregate`
    ExtractValue(Indices),
    /// `aggregate, element`
    InsertValue(Indices),
    /// `argument*, bundled*, callee`
    Call(Call),
    /// `list`
    VaArg,
    /// `clause*`; a clause of array type is a filter, any other a catch.
    LandingPad {
        /// Whether it is entered even if no clause matches.
        cleanup: bool,
    },
    /// `catchswitch, argument*`
    CatchPad,
    /// `parent, argument*`
    CleanupPad,
    /// A `#dbg_*` record or a call to `llvm.dbg.*`; see [`DebugOp`] for its operands. It never affects the program,
    /// and its operands are not uses that keep a value alive.
    Debug(DebugOp),
}

impl Op {
    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::CondBr
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::CatchSwitch { .. }
                | Self::CatchRet
                | Self::CleanupRet
                | Self::Unreachable
        )
    }

    /// Whether it must come first in its block, after the phis.
    #[inline]
    pub fn is_exception_pad(&self) -> bool {
        matches!(self, Self::LandingPad { .. } | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch { .. })
    }

    /// Whether it is a phi.
    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Self::Phi)
    }

    /// Whether it only describes the program to a debugger.
    #[inline]
    pub fn is_debug(&self) -> bool {
        matches!(self, Self::Debug(_))
    }

    /// The details of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// The details of a `call`, `invoke` or `callbr`, to change.
    #[inline]
    pub fn as_call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// How a load, store or atomic reaches memory, and which operand is its pointer.
    #[inline]
    pub fn access(&self) -> Option<(Access, usize)> {
        match *self {
            Self::Load(access) | Self::CmpXchg(access, _) | Self::AtomicRmw(_, access) => Some((access, 0)),
            Self::Store(access) => Some((access, 1)),
            _ => None,
        }
    }

    /// The word that LLVM's text uses.
    #[inline]
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet => "catchret",
            Self::CleanupRet => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg => "fneg",
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(..) => "fence",
            Self::CmpXchg(..) => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::Gep(_) => "getelementptr",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::Debug(debug) => debug.kind.keyword(),
        }
    }
}

keywords! {
    /// How an atomic operation is ordered with others.
    pub enum Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

/// With whom an atomic operation synchronises: `syncscope("name")`, or the whole system.
pub type SyncScope = Option<Name>;

/// How a load, store or atomic reaches memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// What is known of the address.
    pub align: Align,
    /// `None` if it is not atomic.
    pub ordering: Option<Ordering>,
    /// With whom it synchronises, if it is atomic.
    pub scope: SyncScope,
}

impl Access {
    /// An access that is atomic if it has an ordering. A plain one also comes from its alignment alone.
    #[inline]
    pub fn new(align: Align, ordering: Option<Ordering>, scope: SyncScope) -> Self {
        Self { align, ordering, scope }
    }
}

impl From<Align> for Access {
    #[inline]
    fn from(align: Align) -> Self {
        Self { align, ordering: None, scope: None }
    }
}

/// What `call`, `invoke` and `callbr` share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Call {
    /// The function type that is called, which need not be the callee's own.
    pub ty: Type,
    /// The attributes of this call; the callee's hold as well.
    pub attrs: AttrList,
    /// The calling convention.
    pub conv: CallingConv,
    /// The operand bundles.
    pub bundles: Option<Bundles>,
    /// How many operands the bundles have in all.
    pub bundled: u16,
}

impl Call {
    /// A call without operand bundles.
    pub fn new(ty: Type, conv: CallingConv, attrs: AttrList) -> Self {
        Self { ty, attrs, conv, bundles: None, bundled: 0 }
    }
}

/// One operand bundle of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Such as `deopt`.
    pub tag: Name,
    /// How many of the bundled operands are its own.
    pub len: u16,
}

keywords! {
    /// What a debug instruction tells.
    #[non_exhaustive]
    pub enum DebugKind {
        Value = "dbg_value", Declare = "dbg_declare", DeclareValue = "dbg_declare_value",
        Assign = "dbg_assign", Label = "dbg_label",
    }
}

/// A debug instruction, in either spelling. Its operands are:
///
/// | Kind | Operands |
/// |---|---|
/// | label | `label` |
/// | assign | `variable, expression, id, address, address_expression, location*` |
/// | others | `variable, expression, location*` |
///
/// The callee follows if it is spelled as a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugOp {
    /// What it tells.
    pub kind: DebugKind,
    /// Whether the locations are a `!DIArgList`; if not, there is exactly one.
    pub list: bool,
    /// The call's attributes and convention, if it is spelled as a call.
    pub call: Option<(AttrList, CallingConv)>,
}

impl DebugOp {
    /// A record with one location.
    pub fn new(kind: DebugKind) -> Self {
        Self { kind, list: false, call: None }
    }

    /// Which of its `count` operands are locations.
    pub fn locations(self, count: usize) -> std::ops::Range<usize> {
        let first = match self.kind {
            DebugKind::Label => 1,
            DebugKind::Assign => 5,
            _ => 2,
        };
        first..count.saturating_sub(self.call.is_some().into())
    }
}
