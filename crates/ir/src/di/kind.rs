//! The table of node kinds and their fields.

use super::dw;
use super::field::{Field, FieldType, boolean, bound, node, position, string, unsigned, word};
use super::vocabulary::Vocabulary;

macro_rules! kinds {
    ($(
        $(#[$doc:meta])*
        $kind:ident = $name:literal, since $since:literal, $fields:expr, numbered [$($node:ident)*];
    )*) => {
        /// A kind of specialised node.
        ///
        /// LLVM prints the [fields](Kind::fields) in order, and leaves out those that are null, empty or at their
        /// default unless they are marked `always_printed`. A [`FieldType::Enum`] value that has no
        /// word prints as a number, and so does a constant such as `i64 4` in a field that takes a number or a node.
        /// Each kind lists its departures from these rules.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("`!", $name, "`.")] #[doc = ""] $(#[$doc])* $kind,)*
        }

        impl Kind {
            /// Every kind, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name that follows the `!`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            /// The kind with this [name](Kind::name).
            #[allow(non_upper_case_globals)]
            pub fn from_name(name: &[u8]) -> Option<Self> {
                $(const $kind: &[u8] = $name.as_bytes();)*
                match name {
                    $($kind => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The oldest LLVM that reads it.
            pub const fn since(self) -> u8 {
                match self {
                    $(Self::$kind => $since,)*
                }
            }

            /// The fields, in the order LLVM prints them.
            #[inline]
            pub const fn fields(self) -> &'static [Field] {
                const ALL: &[&[Field]] = &[$(&$fields),*];
                ALL[self as usize]
            }

            /// The indices of the fields that can refer to nodes, in the order LLVM visits them to number nodes.
            pub(crate) const fn numbering_order(self) -> &'static [u8] {
                match self {
                    $(Self::$kind => const { &[$(Self::$kind.field_index(stringify!($node)).unwrap() as u8),*] },)*
                }
            }
        }
    };
}

impl Kind {
    /// The position in [`Kind::fields`] of the field called `name`.
    pub const fn field_index(self, name: &str) -> Option<usize> {
        self.find_field(name.as_bytes())
    }

    /// [`Kind::field_index`] for a label taken from the text.
    #[doc(hidden)]
    pub const fn find_field(self, name: &[u8]) -> Option<usize> {
        position(self.fields(), name)
    }
}

const TAG: Field = word("tag", Vocabulary::Tag);
const NAME: Field = string("name");
const SCOPE: Field = node("scope");
const FILE: Field = node("file");
const LINE: Field = unsigned("line", 32);
const COLUMN: Field = unsigned("column", 16);
const TYPE: Field = node("type");
const SIZE: Field = Field::new("size", FieldType::UnsignedOrNode);
const OFFSET: Field = Field::new("offset", FieldType::UnsignedOrNode);
const ALIGN: Field = unsigned("align", 32);
const ENCODING: Field = word("encoding", Vocabulary::Encoding);
const FLAGS: Field = Field::new("flags", FieldType::Flags(Vocabulary::Flags));
const ANNOTATIONS: Field = node("annotations").since(14);
const EXTRA_INHABITANTS: Field = unsigned("num_extra_inhabitants", 32).since(20);
const BOUNDS: [Field; 4] =
    [bound("count"), bound("lowerBound"), bound("upperBound").since(11), bound("stride").since(11)];

/// Spellings of a `DISubprogram`'s `spFlags` that LLVM still reads but never prints, each with the flag that `true`
/// sets. The value of `virtuality` is its own bits.
///
/// They count only when `spFlags` is missing, and then `isDefinition` is true unless it is given.
pub const OLD_SUBPROGRAM_FIELDS: [(Field, u64); 4] = [
    (boolean("isLocal"), dw::DISPFlagLocalToUnit),
    (boolean("isDefinition").defaults_to(1), dw::DISPFlagDefinition),
    (boolean("isOptimized"), dw::DISPFlagOptimized),
    (word("virtuality", Vocabulary::Virtuality), dw::DISPFlagVirtual | dw::DISPFlagPureVirtual),
];

kinds! {
    Location = "DILocation", since 7, [
        LINE.always_printed(), COLUMN, SCOPE.essential().non_null(), node("inlinedAt"), boolean("isImplicitCode").since(8),
        unsigned("atomGroup", 61).since(21), unsigned("atomRank", 3).since(21),
    ], numbered [scope inlinedAt];

    /// `checksumkind` and `checksum` are given, and printed, both or not at all.
    File = "DIFile", since 7, [
        string("filename").essential(), string("directory").essential(),
        word("checksumkind", Vocabulary::ChecksumKind).no_default(), string("checksum").non_null(),
        string("source").no_default(),
    ], numbered [];

    /// Always `distinct`. It has exactly one of `language` and `sourceLanguageName`, and `sourceLanguageVersion` only
    /// with the latter.
    CompileUnit = "DICompileUnit", since 7, [
        word("language", Vocabulary::Language).no_default(),
        word("sourceLanguageName", Vocabulary::LanguageName).no_default().since(22),
        unsigned("sourceLanguageVersion", 32).since(22),
        FILE.essential().non_null(), string("producer"), boolean("isOptimized").always_printed(), string("flags"),
        unsigned("runtimeVersion", 32).always_printed(), string("splitDebugFilename"),
        word("emissionKind", Vocabulary::EmissionKind).always_printed(),
        node("enums"), node("retainedTypes"), node("globals"), node("imports"), node("macros"), unsigned("dwoId", 64),
        boolean("splitDebugInlining").defaults_to(1), boolean("debugInfoForProfiling"),
        word("nameTableKind", Vocabulary::NameTableKind).since(8), boolean("rangesBaseAddress").since(10),
        string("sysroot").since(11), string("sdk").since(11), word("dialect", Vocabulary::LanguageDialect).since(23),
    ], numbered [file enums retainedTypes globals imports macros];

    /// A definition is `distinct`. `virtualIndex` is printed even as 0 if `spFlags` says virtual or pure virtual.
    /// Missing `spFlags` are worked out from [`OLD_SUBPROGRAM_FIELDS`]. `thisAdjustment` has 32 bits.
    Subprogram = "DISubprogram", since 7, [
        NAME, string("linkageName"), SCOPE.always_printed(), FILE, LINE, TYPE, unsigned("scopeLine", 32),
        node("containingType"), unsigned("virtualIndex", 32), Field::new("thisAdjustment", FieldType::Signed), FLAGS,
        Field::new("spFlags", FieldType::Flags(Vocabulary::SubprogramFlags)).always_printed(),
        node("unit"), node("templateParams"), node("declaration"), node("retainedNodes"), node("thrownTypes"),
        ANNOTATIONS, string("targetFuncName").since(15), boolean("keyInstructions").since(21),
    ], numbered [file scope type unit declaration retainedNodes containingType templateParams thrownTypes annotations];

    LexicalBlock = "DILexicalBlock", since 7, [
        SCOPE.essential().non_null(), FILE, LINE, COLUMN,
    ], numbered [file scope];

    LexicalBlockFile = "DILexicalBlockFile", since 7, [
        SCOPE.essential().non_null(), FILE, unsigned("discriminator", 32).essential(),
    ], numbered [file scope];

    Namespace = "DINamespace", since 7, [NAME, SCOPE.essential(), boolean("exportSymbols")], numbered [scope];

    Module = "DIModule", since 7, [
        SCOPE.essential(), NAME.required(), string("configMacros"), string("includePath"), string("apinotes").since(11),
        FILE.since(11), LINE.since(11), boolean("isDecl").since(12),
    ], numbered [file scope];

    CommonBlock = "DICommonBlock", since 9, [
        SCOPE.essential(), node("declaration").always_printed(), NAME, FILE, LINE,
    ], numbered [scope declaration file];

    BasicType = "DIBasicType", since 7, [
        TAG.defaults_to(dw::DW_TAG_base_type), NAME, SCOPE.since(23), FILE.since(23), LINE.since(23), SIZE, ALIGN,
        unsigned("dataSize", 32).since(22), ENCODING, EXTRA_INHABITANTS, FLAGS.since(8),
    ], numbered [file scope size];

    /// A `Rational` type prints `numerator` and `denominator`, even as 0, and no `factor`. The others print only
    /// `factor`, which has 32 bits.
    FixedPointType = "DIFixedPointType", since 21, [
        TAG.defaults_to(dw::DW_TAG_base_type), NAME, SCOPE.since(23), FILE.since(23), LINE.since(23), SIZE, ALIGN,
        ENCODING, FLAGS, word("kind", Vocabulary::FixedPointKind).always_printed(),
        Field::new("factor", FieldType::Signed), Field::new("numerator", FieldType::WideInt),
        Field::new("denominator", FieldType::WideInt),
    ], numbered [file scope size];

    StringType = "DIStringType", since 12, [
        TAG.defaults_to(dw::DW_TAG_string_type), NAME, node("stringLength"), node("stringLengthExpression"),
        node("stringLocationExpression"), SIZE, ALIGN, ENCODING,
    ], numbered [size stringLength stringLengthExpression stringLocationExpression];

    /// The `ptrAuth` fields belong to `DW_TAG_LLVM_ptrauth_type`, which has no `align` and always prints their three
    /// truth values. They are all dropped if `ptrAuthKey` is 0.
    /// A `dwarfAddressSpace` of 4294967295 means none.
    DerivedType = "DIDerivedType", since 7, [
        TAG.essential(), NAME, SCOPE, FILE, LINE, node("baseType").essential(), SIZE, ALIGN, OFFSET, FLAGS,
        node("extraData"), unsigned("dwarfAddressSpace", 32).no_default(), ANNOTATIONS,
        unsigned("ptrAuthKey", 3).since(19), boolean("ptrAuthIsAddressDiscriminated").since(19),
        unsigned("ptrAuthExtraDiscriminator", 16).since(19), boolean("ptrAuthIsaPointer").since(19),
        boolean("ptrAuthAuthenticatesNullValues").since(19),
    ], numbered [file scope size offset baseType extraData annotations];

    CompositeType = "DICompositeType", since 7, [
        TAG.essential(), NAME, SCOPE, FILE, LINE, node("baseType"), SIZE, ALIGN, OFFSET, EXTRA_INHABITANTS, FLAGS,
        node("elements"), word("runtimeLang", Vocabulary::Language), node("vtableHolder"), node("templateParams"),
        string("identifier"), node("discriminator"), node("dataLocation").since(11), node("associated").since(12),
        node("allocated").since(12), bound("rank").since(12), ANNOTATIONS, node("specification").since(20),
        word("enumKind", Vocabulary::EnumKind).no_default().since(21), node("bitStride").since(21),
    ], numbered [
        file scope size offset baseType elements vtableHolder templateParams discriminator dataLocation associated
        allocated rank annotations specification bitStride
    ];

    SubrangeType = "DISubrangeType", since 21, [
        NAME, SCOPE, FILE, LINE, SIZE, ALIGN, FLAGS, node("baseType").always_printed(),
        bound("lowerBound"), bound("upperBound"), bound("stride"), bound("bias"),
    ], numbered [file scope size baseType lowerBound upperBound stride bias];

    SubroutineType = "DISubroutineType", since 7, [
        FLAGS, word("cc", Vocabulary::CallingConvention), node("types").essential(),
    ], numbered [types];

    /// `count` is at least -1.
    Subrange = "DISubrange", since 7, BOUNDS, numbered [count lowerBound upperBound stride];

    /// A number stands for `!DIExpression(DW_OP_consts, N)`, and that expression prints as the number.
    GenericSubrange = "DIGenericSubrange", since 12, BOUNDS, numbered [count lowerBound upperBound stride];

    /// `value` cannot be negative if `isUnsigned`.
    Enumerator = "DIEnumerator", since 7, [
        NAME.essential(), Field::new("value", FieldType::WideInt).essential(), boolean("isUnsigned"),
    ], numbered [];

    TemplateTypeParameter = "DITemplateTypeParameter", since 7, [
        NAME, TYPE.essential(), boolean("defaulted").since(11),
    ], numbered [type];

    TemplateValueParameter = "DITemplateValueParameter", since 7, [
        TAG.defaults_to(dw::DW_TAG_template_value_parameter), NAME, TYPE, boolean("defaulted").since(11),
        node("value").essential(),
    ], numbered [type value];

    /// LLVM 14 requires `name`.
    GlobalVariable = "DIGlobalVariable", since 7, [
        NAME.non_null(), string("linkageName"), SCOPE.always_printed(), FILE, LINE, TYPE,
        boolean("isLocal").always_printed(), boolean("isDefinition").defaults_to(1).always_printed(),
        node("declaration"), node("templateParams").since(8), ALIGN, ANNOTATIONS,
    ], numbered [scope file type declaration templateParams annotations];

    GlobalVariableExpression = "DIGlobalVariableExpression", since 7, [
        node("var").required(), node("expr").required(),
    ], numbered [var expr];

    LocalVariable = "DILocalVariable", since 7, [
        NAME, unsigned("arg", 16), SCOPE.essential().non_null(), FILE, LINE, TYPE, FLAGS, ALIGN, ANNOTATIONS,
    ], numbered [scope file type annotations];

    Label = "DILabel", since 7, [
        SCOPE.essential().non_null(), NAME.required(), FILE.required(), LINE.required(), COLUMN.since(21),
        boolean("isArtificial").since(21), unsigned("coroSuspendIdx", 32).no_default().since(21),
    ], numbered [scope file];

    /// LLVM before 22 exchanges `setter` and `getter` each time it reads them.
    ObjCProperty = "DIObjCProperty", since 7, [
        NAME, FILE, LINE, string("setter"), string("getter"), unsigned("attributes", 32), TYPE,
    ], numbered [file type];

    ImportedEntity = "DIImportedEntity", since 7, [
        TAG.essential(), NAME, SCOPE.essential(), node("entity"), FILE, LINE, node("elements").since(14),
    ], numbered [scope entity file elements];

    Macro = "DIMacro", since 7, [
        word("type", Vocabulary::Macinfo).essential(), LINE, NAME.required(), string("value"),
    ], numbered [];

    /// `type` is never printed.
    MacroFile = "DIMacroFile", since 7, [
        word("type", Vocabulary::Macinfo).defaults_to(dw::DW_MACINFO_start_file), LINE, FILE.essential(), node("nodes"),
    ], numbered [file nodes];

    /// A list of [operations](Vocabulary::Operation) and their arguments, printed in place and never numbered. The
    /// second argument of `DW_OP_LLVM_convert` prints as an [encoding](Vocabulary::Encoding), and an expression that is
    /// not valid prints as plain numbers.
    Expression = "DIExpression", since 7, [], numbered [];

    /// A list of values, printed in place and never numbered.
    ArgList = "DIArgList", since 13, [], numbered [];

    /// Always `distinct`.
    AssignId = "DIAssignID", since 16, [], numbered [];

    /// The fields may be followed by `operands: {...}`, which is left out when empty.
    Generic = "GenericDINode", since 7, [TAG.essential(), string("header")], numbered [];
}
