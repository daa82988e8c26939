//! What conversion refuses. Names and types are as the text spells them.

/// Why a module cannot be converted. It is left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum ConvertError {
    #[error("LLVM {version} is not supported; the versions are 7 and 14 to 23")]
    #[non_exhaustive]
    Version { version: u8 },
    #[error("LLVM {version} does not have {feature}, which the dialect asks for")]
    #[non_exhaustive]
    Dialect { version: u8, feature: crate::Feature },
    #[error("`{symbol}` needs {what}, which LLVM {version} cannot express")]
    #[non_exhaustive]
    Inexpressible { symbol: String, what: String, version: u8 },
}

/// What a step has no replacement for. Whoever called it knows the global.
pub(super) struct Lacking(pub(super) String);

impl From<crate::Feature> for Lacking {
    fn from(feature: crate::Feature) -> Self {
        Self(feature.to_string())
    }
}

impl Lacking {
    pub(super) fn in_global(self, module: &crate::Module, global: impl Into<crate::Global>) -> ConvertError {
        let symbol = module.speller().global(global.into());
        ConvertError::Inexpressible { symbol, what: self.0, version: module.dialect.version }
    }
}
