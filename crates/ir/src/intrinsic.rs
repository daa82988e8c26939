//! The target-independent intrinsics that sinter knows by name.

use crate::attr::{MemoryEffects, MemoryRegion, ModRef};
use crate::keyword::keywords;

keywords! {
    /// A function named `llvm.<keyword>`, with or without the suffixes of an overload.
    #[non_exhaustive]
    pub enum Intrinsic {
        // Functions of their operands alone.
        Abs = "abs", SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", SCmp = "scmp", UCmp = "ucmp",
        BitReverse = "bitreverse", BSwap = "bswap", CtPop = "ctpop", Ctlz = "ctlz", Cttz = "cttz",
        FShl = "fshl", FShr = "fshr",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
        SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
        SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
        FAbs = "fabs", CopySign = "copysign", Sqrt = "sqrt", Fma = "fma", FMulAdd = "fmuladd",
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint", NearbyInt = "nearbyint",
        Round = "round", RoundEven = "roundeven", Canonicalize = "canonicalize", IsFpClass = "is.fpclass",
        MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
        MinimumNum = "minimumnum", MaximumNum = "maximumnum",
        Sin = "sin", Cos = "cos", Tan = "tan", Pow = "pow", Powi = "powi", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10",
        Log = "log", Log2 = "log2", Log10 = "log10", Ldexp = "ldexp", Frexp = "frexp",
        FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat",
        ReduceAdd = "vector.reduce.add", ReduceMul = "vector.reduce.mul", ReduceAnd = "vector.reduce.and",
        ReduceOr = "vector.reduce.or", ReduceXor = "vector.reduce.xor",
        ReduceSMax = "vector.reduce.smax", ReduceSMin = "vector.reduce.smin",
        ReduceUMax = "vector.reduce.umax", ReduceUMin = "vector.reduce.umin",
        ReduceFAdd = "vector.reduce.fadd", ReduceFMul = "vector.reduce.fmul",
        ReduceFMax = "vector.reduce.fmax", ReduceFMin = "vector.reduce.fmin",
        Expect = "expect", PtrMask = "ptrmask", DoNothing = "donothing",
        // Those that reach memory only through their arguments.
        Memcpy = "memcpy", Memmove = "memmove", Memset = "memset",
        LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end",
        // Hints to the optimiser.
        Assume = "assume", NoAliasScopeDecl = "experimental.noalias.scope.decl",
        // The rest.
        StackSave = "stacksave", StackRestore = "stackrestore", Trap = "trap",
        VaStart = "va_start", VaEnd = "va_end", VaCopy = "va_copy",
        Other = "",
    }
}

impl Intrinsic {
    /// The intrinsic that a function of this name is; [`Intrinsic::Other`] for the rest of `llvm.*`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let rest = name.strip_prefix(b"llvm.")?;
        // What follows the keyword must be an overload's types, so that `memcpy.element.unordered` is not `memcpy`.
        let is_type = |part: &[u8]| part.iter().any(u8::is_ascii_digit) || part == b"inline";
        let ends = (0..=rest.len().min(32)).filter(|&end| rest.get(end).is_none_or(|&byte| byte == b'.'));
        let overloaded = |&end: &usize| rest[end..].split(|&byte| byte == b'.').nth(1).is_none_or(is_type);
        Some(ends.filter(overloaded).find_map(|end| Self::from_keyword(&rest[..end])).unwrap_or(Self::Other))
    }

    /// Whether its result depends on its operands alone, and any operands are allowed.
    pub fn is_pure(self) -> bool {
        self < Self::Memcpy
    }

    /// Whether it surely returns, without unwinding.
    pub fn always_returns(self) -> bool {
        self < Self::StackSave
    }

    /// What it may do to memory, whatever its declaration says.
    pub fn memory_effects(self) -> MemoryEffects {
        match self {
            _ if self.is_pure() => MemoryEffects::NONE,
            Self::Memset => MemoryEffects::only(MemoryRegion::Arguments, ModRef::Write),
            Self::Memcpy | Self::Memmove | Self::LifetimeStart | Self::LifetimeEnd => {
                MemoryEffects::only(MemoryRegion::Arguments, ModRef::ReadWrite)
            }
            Self::Assume | Self::NoAliasScopeDecl => MemoryEffects::only(MemoryRegion::Inaccessible, ModRef::ReadWrite),
            _ => MemoryEffects::UNKNOWN,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Intrinsic;

    #[test]
    fn overloads_are_told_from_longer_names() {
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.p0.p1.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name(b"llvm.exp2.f32"), Some(Intrinsic::Exp2));
        assert_eq!(Intrinsic::from_name(b"llvm.assume"), Some(Intrinsic::Assume));
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.element.unordered.atomic.p0.p0.i32"), Some(Intrinsic::Other));
        assert_eq!(Intrinsic::from_name(b"memcpy"), None);
    }
}
