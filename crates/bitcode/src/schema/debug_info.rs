//! The records of debug-info nodes: which field each number holds.
//!
//! A record starts with a header, whose lowest bit says `distinct`. LLVM has added fields at the end, so a record may
//! stop early; a few kinds also had another layout in LLVM 7.

use std::sync::LazyLock;

use sinter_ir::di::{Field, FieldType, Kind, dw};
use sinter_ir::{Dialect, Feature};

/// How a field is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// As it is, or its default if it is absent.
    Number,
    /// The same, for 32 bits with a sign.
    Signed,
    /// As it is, or this marker if it is absent.
    NumberOr(u64),
    /// One more than the number, or 0.
    NumberPlusOne,
    /// Doubled, with all bits flipped if it is negative.
    Rotated,
    /// One more than the id of metadata, or 0.
    Reference,
    /// The id of metadata that cannot be absent.
    Required,
    /// A reference; a number is an `i64` constant, or in a `DIGenericSubrange` an expression.
    Bound,
    /// A number, or a bound if the header has [`Layout::sizes_bit`].
    Size,
    /// No number of its own, but this bit of the header.
    HeaderBit(u64),
    /// Whether `spFlags` has this flag; for the virtuality, its two bits.
    SubprogramFlag(u64),
    /// `language`, or with the top bit `sourceLanguageName`, which is the next field.
    Language,
    /// This field and the next four, [packed](POINTER_AUTH_WIDTHS).
    PointerAuth,
    /// The width of an enumerator, whose words are [`Encoding::Words`].
    Width,
    /// The rest of the record, as the words of an integer.
    Words,
    /// The number of words and the width, and then the words.
    CountedWords,
    /// 0, where an older LLVM had a field.
    Unused,
}

pub(crate) const POINTER_AUTH_WIDTHS: [u32; 5] = [4, 1, 16, 1, 1];
pub(crate) const VERSIONED_LANGUAGE: u64 = 1 << 63;
/// The version of the operations in a `DIExpression`, in its header.
pub(crate) const EXPRESSION_HEADER: u64 = 3 << 1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    /// The position in [`Kind::fields`].
    pub(crate) field: usize,
    pub(crate) encoding: Encoding,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) kind: Kind,
    pub(crate) code: u32,
    /// The bits that are always set.
    pub(crate) header: u64,
    /// The bit of the header that makes sizes references.
    pub(crate) sizes_bit: u64,
    pub(crate) slots: Vec<Slot>,
    /// What LLVM 7 has instead.
    old: Option<Box<Layout>>,
}

impl Layout {
    pub(crate) fn of_kind(kind: Kind, dialect: Dialect) -> &'static Self {
        let layout = LAYOUTS.iter().find(|layout| layout.kind == kind).expect("every kind has a layout");
        layout.old.as_deref().filter(|_| !dialect.has(Feature::SubprogramFlags)).unwrap_or(layout)
    }

    /// The layout of a record with this code and these fields.
    #[inline]
    pub(crate) fn of_record(code: u32, fields: &[u64]) -> Option<&'static Self> {
        static BY_CODE: LazyLock<Vec<Option<&Layout>>> =
            LazyLock::new(|| (0..64).map(|code| LAYOUTS.iter().find(|layout| layout.code == code)).collect());
        let layout = (*BY_CODE.get(code as usize)?)?;
        let is_old = |old: &&Self| match layout.header {
            0 => fields.len() <= 1 + old.slots.len(),
            header => fields.first().is_some_and(|found| found & header != header),
        };
        Some(layout.old.as_deref().filter(is_old).unwrap_or(layout))
    }

    /// `names` are the fields in order, each held as its type suggests; `-` is an unused slot.
    fn new(kind: Kind, code: u32, names: &str) -> Self {
        let slot = |name| match kind.field_index(name) {
            Some(field) => Slot { field, encoding: usual_encoding(&kind.fields()[field]) },
            None if name == "-" => Slot { field: 0, encoding: Encoding::Unused },
            None => panic!("`{}` has no field `{name}`", kind.name()),
        };
        let slots = names.split_ascii_whitespace().map(slot).collect();
        Self { kind, code, header: 0, sizes_bit: 0, slots, old: None }
    }

    fn header(self, header: u64) -> Self {
        Self { header, ..self }
    }

    fn sizes_bit(self, sizes_bit: u64) -> Self {
        Self { sizes_bit, ..self }
    }

    /// Gives the slots of the field `name` these encodings, in order.
    fn with(mut self, name: &str, encodings: &[Encoding]) -> Self {
        let field = self.kind.field_index(name);
        let slots = self.slots.iter_mut().filter(|slot| Some(slot.field) == field && slot.encoding != Encoding::Unused);
        slots.zip(encodings).for_each(|(slot, &encoding)| slot.encoding = encoding);
        self
    }

    fn once(self, names: &str, adjust: impl FnOnce(Self) -> Self) -> Self {
        Self { old: Some(Box::new(adjust(Self::new(self.kind, self.code, names)))), ..self }
    }
}

fn usual_encoding(field: &Field) -> Encoding {
    match field.ty {
        FieldType::Node | FieldType::String => Encoding::Reference,
        FieldType::SignedOrNode => Encoding::Bound,
        FieldType::UnsignedOrNode => Encoding::Size,
        FieldType::Signed => Encoding::Signed,
        FieldType::WideInt => Encoding::CountedWords,
        _ if field.default == Field::NO_DEFAULT => Encoding::NumberOr(0),
        _ => Encoding::Number,
    }
}

static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    use Encoding::*;
    use Kind::*;
    let new = Layout::new;
    let old_subprogram_flags = [
        dw::DISPFlagLocalToUnit,
        dw::DISPFlagDefinition,
        dw::DISPFlagVirtual | dw::DISPFlagPureVirtual,
        dw::DISPFlagOptimized,
    ];
    vec![
        new(Location, 7, "line column scope inlinedAt isImplicitCode atomGroup atomRank").with("scope", &[Required]),
        new(LocalVariable, 28, "scope name file line type arg flags align annotations").header(2),
        new(
            DerivedType,
            17,
            "tag name file line scope baseType size align offset flags extraData dwarfAddressSpace annotations ptrAuthKey",
        )
        .sizes_bit(2)
        .with("dwarfAddressSpace", &[NumberPlusOne])
        .with("ptrAuthKey", &[PointerAuth]),
        new(
            Subprogram,
            21,
            "scope name linkageName file line type scopeLine containingType spFlags virtualIndex flags unit \
             templateParams declaration retainedNodes thisAdjustment thrownTypes annotations targetFuncName \
             keyInstructions",
        )
        .header(6)
        .once(
            "scope name linkageName file line type spFlags spFlags scopeLine containingType spFlags virtualIndex flags \
             spFlags unit templateParams declaration retainedNodes thisAdjustment thrownTypes",
            |old| old.header(2).with("spFlags", &old_subprogram_flags.map(SubprogramFlag)),
        ),
        new(LexicalBlock, 22, "scope file line column"),
        new(SubroutineType, 19, "flags types cc").header(2),
        new(
            CompositeType,
            18,
            "tag name file line scope baseType size align offset flags elements runtimeLang vtableHolder templateParams \
             identifier discriminator dataLocation associated allocated rank annotations num_extra_inhabitants \
             specification enumKind bitStride",
        )
        .header(2)
        .sizes_bit(4)
        .with("enumKind", &[NumberOr(u32::MAX.into())]),
        new(Expression, 29, "").header(EXPRESSION_HEADER),
        new(TemplateTypeParameter, 25, "name type defaulted"),
        new(TemplateValueParameter, 26, "tag name type defaulted value").once("tag name type value", |old| old),
        new(Namespace, 24, "exportSymbols scope name").with("exportSymbols", &[HeaderBit(2)]),
        new(ImportedEntity, 31, "tag scope entity line name file elements"),
        new(Enumerator, 14, "isUnsigned value name value")
            .header(4)
            .with("isUnsigned", &[HeaderBit(2)])
            .with("value", &[Width, Words])
            .once("isUnsigned value name", |old| old.with("isUnsigned", &[HeaderBit(2)]).with("value", &[Rotated])),
        new(LexicalBlockFile, 23, "scope file discriminator"),
        new(File, 16, "filename directory checksumkind checksum source"),
        new(Subrange, 13, "count lowerBound upperBound stride")
            .header(4)
            .once("count lowerBound", |old| old.header(2).with("lowerBound", &[Rotated])),
        new(BasicType, 15, "tag name size align encoding flags num_extra_inhabitants dataSize file line scope").sizes_bit(2),
        new(
            GlobalVariable,
            27,
            "scope name linkageName file line type isLocal isDefinition declaration templateParams align annotations",
        )
        .header(4)
        .once("scope name linkageName file line type isLocal isDefinition - declaration align", |old| old.header(2)),
        new(GlobalVariableExpression, 37, "var expr"),
        new(AssignId, 47, ""),
        new(Label, 40, "isArtificial scope name file line column coroSuspendIdx")
            .with("isArtificial", &[HeaderBit(2)])
            .with("coroSuspendIdx", &[NumberOr(u64::MAX)]),
        new(
            CompileUnit,
            20,
            "language file producer isOptimized flags runtimeVersion splitDebugFilename emissionKind enums \
             retainedTypes - globals imports dwoId macros splitDebugInlining debugInfoForProfiling nameTableKind \
             rangesBaseAddress sysroot sdk sourceLanguageVersion dialect",
        )
        .with("language", &[Language]),
        new(Macro, 33, "type line name value"),
        new(MacroFile, 34, "type line file nodes"),
        new(Module, 32, "file scope name configMacros includePath apinotes line isDecl")
            .once("scope name configMacros includePath -", |old| old),
        new(ObjCProperty, 30, "name file line setter getter attributes type"),
        new(CommonBlock, 44, "scope declaration name file line"),
        new(StringType, 41, "tag name stringLength stringLengthExpression stringLocationExpression size align encoding")
            .sizes_bit(2),
        new(GenericSubrange, 45, "count lowerBound upperBound stride"),
        new(SubrangeType, 48, "name file line scope size align flags baseType lowerBound upperBound stride bias").sizes_bit(2),
        new(FixedPointType, 49, "tag name size align encoding flags kind factor numerator denominator file line scope")
            .sizes_bit(2),
        // Its own operands follow.
        new(Generic, 12, "tag - header"),
    ]
});

#[cfg(test)]
mod tests {
    use super::{Dialect, Encoding, Kind, Layout};

    #[test]
    fn every_field_has_a_slot() {
        for &kind in Kind::ALL.iter().filter(|&&kind| kind != Kind::ArgList) {
            let mut held = vec![false; kind.fields().len()];
            for slot in &Layout::of_kind(kind, Dialect::llvm(Dialect::NEWEST)).slots {
                let count = match slot.encoding {
                    Encoding::Unused => 0,
                    Encoding::Language => 2,
                    Encoding::PointerAuth => 5,
                    _ => 1,
                };
                held[slot.field..slot.field + count].fill(true);
            }
            assert!(held.iter().all(|&is_held| is_held), "{kind:?}: {held:?}");
        }
    }
}
