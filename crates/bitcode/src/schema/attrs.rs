//! Attributes: their kinds, and the values that fit one number.

use sinter_ir::{
    Attr, AttrKind, Captures, DenormalEnv, DenormalKind, DenormalMode, Dialect, Feature, MemoryEffects, MemoryRegion,
    ModRef, Type,
};

use super::coded;
use crate::error::Decoded;

/// What comes ahead of each attribute of a group.
pub(crate) mod form {
    pub(crate) const FLAG: u64 = 0;
    pub(crate) const NUMBER: u64 = 1;
    pub(crate) const KEY: u64 = 3;
    pub(crate) const KEY_AND_VALUE: u64 = 4;
    pub(crate) const NO_TYPE: u64 = 5;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const RANGE: u64 = 7;
    pub(crate) const RANGES: u64 = 8;
}

/// Where a group stands: 0 is the result, and the parameters follow.
pub(crate) const FUNCTION_PLACE: u64 = u32::MAX as u64;

/// Stands for the pointee in a `byval` or the like that has no type of its own.
pub(crate) const POINTEE: Type = Type::VOID;

coded! { AttrKind, "attribute":
    1 => Align, 2 => AlwaysInline, 3 => ByVal, 4 => InlineHint, 5 => InReg, 6 => MinSize, 7 => Naked, 8 => Nest,
    9 => NoAlias, 10 => NoBuiltin, 11 => NoCapture, 12 => NoDuplicate, 13 => NoImplicitFloat, 14 => NoInline,
    15 => NonLazyBind, 16 => NoRedZone, 17 => NoReturn, 18 => NoUnwind, 19 => OptSize, 20 => ReadNone, 21 => ReadOnly,
    22 => Returned, 23 => ReturnsTwice, 24 => SignExt, 25 => AlignStack, 26 => Ssp, 27 => SspReq, 28 => SspStrong,
    29 => StructRet, 30 => SanitizeAddress, 31 => SanitizeThread, 32 => SanitizeMemory, 33 => UwTable, 34 => ZeroExt,
    35 => Builtin, 36 => Cold, 37 => OptNone, 38 => InAlloca, 39 => NonNull, 40 => JumpTable, 41 => Dereferenceable,
    42 => DereferenceableOrNull, 43 => Convergent, 44 => SafeStack, 45 => ArgMemOnly, 46 => SwiftSelf,
    47 => SwiftError, 48 => NoRecurse, 49 => InaccessibleMemOnly, 50 => InaccessibleMemOrArgMemOnly, 51 => AllocSize,
    52 => WriteOnly, 53 => Speculatable, 54 => StrictFp, 55 => SanitizeHwAddress, 56 => NoCfCheck,
    57 => OptForFuzzing, 58 => ShadowCallStack, 59 => SpeculativeLoadHardening, 60 => ImmArg, 61 => WillReturn,
    62 => NoFree, 63 => NoSync, 64 => SanitizeMemTag, 65 => Preallocated, 66 => NoMerge, 67 => NullPointerIsValid,
    68 => NoUndef, 69 => ByRef, 70 => MustProgress, 71 => NoCallback, 72 => Hot, 73 => NoProfile, 74 => VScaleRange,
    75 => SwiftAsync, 76 => NoSanitizeCoverage, 77 => ElementType, 78 => DisableSanitizerInstrumentation,
    79 => NoSanitizeBounds, 80 => AllocAlign, 81 => AllocPtr, 82 => AllocKind, 83 => PresplitCoroutine,
    84 => FnRetThunkExtern, 85 => SkipProfile, 86 => Memory, 87 => NoFpClass, 88 => OptDebug, 89 => Writable,
    90 => CoroOnlyDestroyWhenComplete, 91 => DeadOnUnwind, 92 => Range, 93 => SanitizeNumericalStability,
    94 => Initializes, 95 => HybridPatchable, 96 => SanitizeRealtime, 97 => SanitizeRealtimeBlocking,
    98 => CoroElideSafe, 99 => NoExt, 100 => NoDivergenceSource, 101 => SanitizeType, 102 => Captures,
    103 => DeadOnReturn, 104 => SanitizeAllocToken, 105 => NoCreateUndefOrPoison, 106 => DenormalFpEnv,
    107 => NoOutline, 108 => Flatten, 109 => NoIpa,
}

pub(crate) fn has_type(kind: AttrKind) -> bool {
    use AttrKind::{ByRef, ByVal, ElementType, InAlloca, Preallocated, StructRet};
    matches!(kind, ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet)
}

const SYNCHRONOUS_TABLES: u64 = 1;
const ASYNCHRONOUS_TABLES: u64 = 2;
/// The place of the number that says how the rest of a `memory` attribute is laid out.
const MEMORY_LAYOUT: u32 = 56;

/// The value of an attribute, if the dialect's bitcode gives it a number.
pub(crate) fn number_of(attr: Attr, dialect: Dialect) -> Option<u64> {
    let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let mode = |mode: DenormalMode| mode.output as u64 | (mode.input as u64) << 2;
    Some(match attr {
        Attr::Bytes(_, bytes) => bytes,
        Attr::AllocKind(bits) => bits.into(),
        Attr::NoFpClass(bits) => bits.into(),
        Attr::AllocSize(size, count) => pair(size, count.unwrap_or(u32::MAX)),
        Attr::VScaleRange(least, most) => pair(least, most),
        Attr::Captures { other, result } => (other.bits() << 4 | result.bits()).into(),
        Attr::DenormalFpEnv(env) => mode(env.default) | mode(env.float) << 4,
        Attr::UwTable { sync: true } => SYNCHRONOUS_TABLES,
        Attr::UwTable { .. } if dialect.has(Feature::UwTableKinds) => ASYNCHRONOUS_TABLES,
        Attr::Flag(AttrKind::DeadOnReturn) if dialect.has(Feature::SizedDeadOnReturn) => u64::MAX,
        // The newest layout serves every LLVM: one before 21 takes `errnomem` for the default, which it then equals.
        // An older layout would make LLVM 22 assume that target memory is left alone.
        Attr::Memory(effects) => {
            let regions = MemoryRegion::ALL.iter().rev();
            regions.fold(0, |bits, &region| bits << 2 | effects.on(region) as u64) | 2 << MEMORY_LAYOUT
        }
        _ => return None,
    })
}

/// The attribute of this kind and value; `None` if it says nothing.
pub(crate) fn decode_number(kind: AttrKind, number: u64, dialect: Dialect) -> Decoded<Option<Attr>> {
    let (high, low) = ((number >> 32) as u32, number as u32);
    let denormal = |shift: u32| DenormalKind::ALL[(low >> shift & 3) as usize];
    let mode = |shift: u32| DenormalMode { output: denormal(shift), input: denormal(shift + 2) };
    let captures = |bits: u32| Captures::from_bits_truncate(bits as u8);
    Ok(Some(match kind {
        AttrKind::DeadOnReturn if number == u64::MAX => Attr::Flag(kind),
        AttrKind::Memory => Attr::Memory(memory_effects(number, dialect)),
        AttrKind::Captures => Attr::Captures { other: captures(low >> 4), result: captures(low) },
        AttrKind::AllocSize => Attr::AllocSize(high, (low != u32::MAX).then_some(low)),
        AttrKind::DenormalFpEnv => Attr::DenormalFpEnv(DenormalEnv { default: mode(0), float: mode(4) }),
        _ if number == 0 => return Ok(None),
        AttrKind::Align | AttrKind::AlignStack if sinter_ir::Align::new(number).is_some() => Attr::Bytes(kind, number),
        AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull | AttrKind::DeadOnReturn => {
            Attr::Bytes(kind, number)
        }
        AttrKind::AllocKind if number < 1 << Attr::ALLOC_KINDS.len() => Attr::AllocKind(low as u8),
        AttrKind::NoFpClass if number < 1 << 10 => Attr::NoFpClass(low as u16),
        AttrKind::VScaleRange => Attr::VScaleRange(high, low),
        AttrKind::UwTable => Attr::UwTable { sync: number == SYNCHRONOUS_TABLES },
        _ => return Err(format!("`{kind}` cannot have the value {number}").into()),
    }))
}

/// A region that the producer did not know is part of the default one.
fn memory_effects(number: u64, dialect: Dialect) -> MemoryEffects {
    use MemoryRegion::{Arguments, Errno, Inaccessible, Other};
    let regions: &[MemoryRegion] = match number >> MEMORY_LAYOUT {
        0 => &[Arguments, Inaccessible, Other],
        _ if !dialect.has(Feature::TargetMemory) => &[Arguments, Inaccessible, Errno, Other],
        _ => MemoryRegion::ALL,
    };
    let access = |position: usize| ModRef::ALL[(number >> (2 * position) & 3) as usize];
    let default = access(regions.iter().take_while(|&&region| region != Other).count());
    let effects = regions.iter().enumerate();
    effects.fold(MemoryEffects::everywhere(default), |all, (position, &region)| all.with(region, access(position)))
}

#[cfg(test)]
mod tests {
    use sinter_ir::AttrKind;

    use crate::schema::Coded;

    #[test]
    fn every_kind_has_a_code_of_its_own() {
        for &kind in AttrKind::ALL.iter().filter(|&&kind| kind != AttrKind::String) {
            assert_eq!(AttrKind::decode(kind.code()).ok(), Some(kind));
        }
    }
}
