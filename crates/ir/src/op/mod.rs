//! What an instruction or constant expression does, apart from its operands.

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

bitflags::bitflags! {
    /// The optional words of an instruction.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub struct Flags: u32 {
        /// `inbounds`; it always comes with [`Flags::NUSW`].
        const INBOUNDS = 1;
        /// `nusw`
        const NUSW = 1 << 1;
        /// `nuw`
        const NUW = 1 << 2;
        /// `nsw`
        const NSW = 1 << 3;
        /// `exact`
        const EXACT = 1 << 4;
        /// `disjoint`
        const DISJOINT = 1 << 5;
        /// `nneg`
        const NNEG = 1 << 6;
        /// `samesign`
        const SAMESIGN = 1 << 7;
        /// `reassoc`
        const REASSOC = 1 << 8;
        /// `nnan`
        const NNAN = 1 << 9;
        /// `ninf`
        const NINF = 1 << 10;
        /// `nsz`
        const NSZ = 1 << 11;
        /// `arcp`
        const ARCP = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const AFN = 1 << 14;
        /// `weak`
        const WEAK = 1 << 15;
        /// `volatile`
        const VOLATILE = 1 << 16;
        /// `inalloca`
        const INALLOCA = 1 << 17;
        /// `swifterror`
        const SWIFTERROR = 1 << 18;
        /// `tail`
        const TAIL = 1 << 19;
        /// `musttail`
        const MUSTTAIL = 1 << 20;
        /// `notail`
        const NOTAIL = 1 << 21;

        /// `fast`: all the fast-math flags.
        const FAST = 0x7F << 8;
        /// What the word `inbounds` sets.
        const GEP_INBOUNDS = 3;
        /// The promises whose breach makes the result poison.
        const POISON_GENERATING = 0xFF | 3 << 9;
    }
}

keywords! {
    /// An operation on two values of one type.
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether it works on floats.
    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    /// Whether its operands may be swapped.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }

    /// Whether it is an integer division or remainder, which some operands make undefined.
    pub fn can_trap(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// The flags that it may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::URem | Self::SRem | Self::And | Self::Xor => Flags::empty(),
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => Flags::FAST,
        }
    }
}

keywords! {
    /// A conversion.
    #[non_exhaustive]
    pub enum CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

impl CastOp {
    /// The flags that it may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Trunc => Flags::NUW | Flags::NSW,
            Self::ZExt | Self::UiToFp => Flags::NNEG,
            Self::FpTrunc | Self::FpExt => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

keywords! {
    /// How `icmp` compares.
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that holds when this one does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same of swapped operands.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }

    /// Whether it holds for operands in this order.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }
}

keywords! {
    /// How `fcmp` compares. From bit 0, a variant's number says whether it accepts equal, greater, less and unordered.
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The predicate that holds when this one does not.
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// Whether it holds for operands in this order; `None` is unordered.
    pub fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        let bit = order.map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
        self as u8 >> bit & 1 == 1
    }
}

keywords! {
    /// What `atomicrmw` does.
    #[non_exhaustive]
    pub enum RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl RmwOp {
    /// Whether it works on floats.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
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
