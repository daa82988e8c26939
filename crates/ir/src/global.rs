//! Global variables, function headers, aliases and ifuncs.

use crate::align::Align;
use crate::conv::CallingConv;
use crate::handle::{Attachments, AttrList, AttrSet, Name, Type};
use crate::keyword::keywords;
use crate::value::Const;

keywords! {
    /// How a symbol meets others of its name.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Linkage {
        #[default]
        External = "external",
        Private = "private", Internal = "internal", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
        Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether a definition may go once nothing in the module uses it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::LinkOnce | Self::LinkOnceOdr)
    }

    /// Whether linking may put a definition that behaves differently in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

keywords! {
    /// Who sees a symbol outside its shared object.
    #[derive(Default)]
    pub enum Visibility {
        #[default]
        Default = "default",
        Hidden = "hidden", Protected = "protected",
    }
}

keywords! {
    /// How a symbol crosses a DLL's boundary.
    pub enum DllStorage { Import = "dllimport", Export = "dllexport", }
}

keywords! {
    /// Where a global's address does not matter.
    pub enum UnnamedAddr { Local = "local_unnamed_addr", Global = "unnamed_addr", }
}

keywords! {
    /// How a thread-local global is found.
    #[non_exhaustive]
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
        InitialExec = "initialexec", LocalExec = "localexec",
    }
}

keywords! {
    /// Which of several comdats of one name the linker keeps.
    #[non_exhaustive]
    pub enum ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest",
        NoDeduplicate = "nodeduplicate", SameSize = "samesize",
    }
}

keywords! {
    /// What a variable asks of the sanitizers.
    #[non_exhaustive]
    pub enum Sanitizer {
        NoAddress = "no_sanitize_address", NoHwAddress = "no_sanitize_hwaddress",
        Memtag = "sanitize_memtag", AddressDynInit = "sanitize_address_dyninit",
    }
}

/// What every global tells the linker. The default is a plain external symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Symbol {
    /// Its linkage.
    pub linkage: Linkage,
    /// Its visibility.
    pub visibility: Visibility,
    /// `dso_local`, which local linkage and non-default visibility imply.
    pub dso_local: bool,
    /// Its DLL storage class.
    pub dll_storage: Option<DllStorage>,
    /// Whether and how it is thread-local.
    pub thread_local: Option<TlsModel>,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Its section.
    pub section: Option<Name>,
    /// Its partition.
    pub partition: Option<Name>,
    /// The name of its comdat.
    pub comdat: Option<Name>,
    /// Its alignment.
    pub align: Option<Align>,
}

impl Symbol {
    /// Gives it a local linkage, and what follows from that.
    pub(crate) fn make_local(&mut self, linkage: Linkage) {
        (self.linkage, self.visibility, self.dso_local, self.dll_storage) = (linkage, Visibility::Default, true, None);
    }
}

/// The contents of a [`Global`](crate::Global). Its name and type change through the module.
#[derive(Debug, Clone)]
pub struct GlobalData {
    pub(crate) name: Option<Name>,
    pub(crate) value_type: Type,
    pub(crate) address_space: u32,
    /// What it tells the linker.
    pub symbol: Symbol,
    /// Its metadata, `!dbg` included.
    pub attachments: Attachments,
    /// What it is.
    pub kind: GlobalKind,
}

impl GlobalData {
    /// A plain external symbol; one without a name is printed with a number.
    pub fn new(name: Option<Name>, value_type: Type, address_space: u32, kind: GlobalKind) -> Self {
        Self { name, value_type, address_space, symbol: Symbol::default(), attachments: Attachments::NONE, kind }
    }

    /// Its name, without the `@`.
    #[inline]
    pub fn name(&self) -> Option<Name> {
        self.name
    }

    /// The type of what it holds, or a function's type.
    #[inline]
    pub fn value_type(&self) -> Type {
        self.value_type
    }

    /// Its address space.
    #[inline]
    pub fn address_space(&self) -> u32 {
        self.address_space
    }

    /// The variable that it is.
    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The function that it is.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }
}

/// What a global is.
#[derive(Debug, Clone)]
pub enum GlobalKind {
    /// A variable or constant.
    Variable(Variable),
    /// A function, whose body the module keeps apart.
    Function(Function),
    /// Another name for this address.
    Alias(Const),
    /// A function that this resolver picks at load time.
    IFunc(Const),
}

impl GlobalKind {
    /// The constants that it mentions, a function's body aside.
    pub fn operands(&self) -> impl Iterator<Item = Const> + use<> {
        let operands = match self {
            Self::Variable(variable) => [variable.initializer, None, None],
            Self::Function(function) => [function.personality, function.prefix, function.prologue],
            Self::Alias(target) | Self::IFunc(target) => [Some(*target), None, None],
        };
        operands.into_iter().flatten()
    }

    /// The constants that it mentions, to change.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Const> {
        let operands = match self {
            Self::Variable(variable) => [variable.initializer.as_mut(), None, None],
            Self::Function(Function { personality, prefix, prologue, .. }) => {
                [personality.as_mut(), prefix.as_mut(), prologue.as_mut()]
            }
            Self::Alias(target) | Self::IFunc(target) => [Some(target), None, None],
        };
        operands.into_iter().flatten()
    }
}

/// What only a variable has.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Variable {
    /// `None` for a declaration.
    pub initializer: Option<Const>,
    /// `constant` instead of `global`.
    pub constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// `code_model`
    pub code_model: Option<Name>,
    /// One bit for each [`Sanitizer`].
    pub sanitizers: u8,
    /// Its attributes.
    pub attrs: AttrSet,
}

impl Variable {
    /// A variable that may be written.
    pub fn new(initializer: Option<Const>) -> Self {
        let attrs = AttrSet::EMPTY;
        Self { initializer, constant: false, externally_initialized: false, code_model: None, sanitizers: 0, attrs }
    }
}

/// What only a function's header has.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Function {
    /// Its calling convention.
    pub conv: CallingConv,
    /// Its attributes, with those of its result and parameters.
    pub attrs: AttrList,
    /// Its garbage collector.
    pub gc: Option<Name>,
    /// Its personality function.
    pub personality: Option<Const>,
    /// Its prefix data.
    pub prefix: Option<Const>,
    /// Its prologue data.
    pub prologue: Option<Const>,
    /// `prefalign`
    pub preferred_align: Option<Align>,
}

impl Function {
    /// A header with this convention and these attributes.
    pub fn new(conv: CallingConv, attrs: AttrList) -> Self {
        Self { conv, attrs, gc: None, personality: None, prefix: None, prologue: None, preferred_align: None }
    }
}
