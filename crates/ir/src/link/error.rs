//! What linking refuses, and what it warns of. Names and types are as the text spells them.

/// Why two modules cannot be linked. The destination is left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum LinkError {
    #[error("a module for `{added}` cannot be linked into one for `{existing}`: the architectures differ")]
    #[non_exhaustive]
    Architectures { existing: String, added: String },
    #[error("`{symbol}` is defined in both modules")]
    #[non_exhaustive]
    DefinedTwice { symbol: String },
    #[error("the two comdats `${comdat}` cannot be merged: {why}")]
    #[non_exhaustive]
    Comdat { comdat: String, why: &'static str },
    #[error("the two `{symbol}` cannot be appended: {why}")]
    #[non_exhaustive]
    Appending { symbol: String, why: &'static str },
    #[error("the module flag \"{key}\" cannot be merged: {why}")]
    #[non_exhaustive]
    ModuleFlag { key: String, why: String },
    #[error("the intrinsic `{symbol}` is `{existing}` in one module and `{added}` in the other")]
    #[non_exhaustive]
    Intrinsic { symbol: String, existing: String, added: String },
    #[error("`{caller}` calls `{symbol}` as `{called}`, but in the other module it is `{actual}`")]
    #[non_exhaustive]
    Call { caller: String, symbol: String, called: String, actual: String },
    #[error("`{symbol}` uses `{ty}`, whose {what} would change under the data layout `{existing}`")]
    #[non_exhaustive]
    DataLayouts { symbol: String, ty: String, what: &'static str, existing: String },
}

/// Something doubtful about two modules that were linked all the same.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum LinkWarning {
    #[error("the triple `{added}` differs from `{existing}`, which is kept")]
    #[non_exhaustive]
    Triples { existing: String, added: String },
    #[error("the data layout `{added}` differs from `{existing}`, which is kept; nothing that comes moves by that")]
    #[non_exhaustive]
    DataLayouts { existing: String, added: String },
    #[error("the module flag \"{key}\" is `{existing}` in one module and `{added}` in the other")]
    #[non_exhaustive]
    ModuleFlag { key: String, existing: String, added: String },
    #[error("`{symbol}` is `{existing}` in one module and `{added}` in the other")]
    #[non_exhaustive]
    Signatures { symbol: String, existing: String, added: String },
    #[error("`{symbol}` has a constant `{operation}` that cannot become an instruction, and LLVM {version} refuses it")]
    #[non_exhaustive]
    RetiredConstant { symbol: String, operation: &'static str, version: u8 },
}
