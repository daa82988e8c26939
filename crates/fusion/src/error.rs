//! Why kernels cannot be fused as requested.

/// Why a request was refused. The module is left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum FusionError {
    #[error("`!{key}` {problem}")]
    Malformed { key: &'static str, problem: String },
    #[error(transparent)]
    Target(#[from] sinter_gpu::UnknownTarget),
    #[error("there are no kernels to fuse")]
    NoInputs,
    #[error("the module has no function `@{kernel}`")]
    UnknownKernel { kernel: String },
    #[error("`@{kernel}` is only declared here; link in its definition before fusing")]
    MissingBody { kernel: String },
    #[error("`@{kernel}` takes a variable number of arguments")]
    Variadic { kernel: String },
    #[error("the name `@{name}` is taken")]
    NameTaken { name: String },
    #[error("input {input} has no parameter {param}")]
    NoSuchParam { input: usize, param: usize },
    #[error("`@{first}` and `@{second}` differ in `{property}`")]
    Conflict { property: String, first: String, second: String },
    #[error("the inputs have different local sizes")]
    LocalSizesDiffer,
    #[error("the inputs have different offsets")]
    OffsetsDiffer,
    #[error("the local size does not divide the fused range")]
    LocalSizeMisfit,
    #[error("input {input} has an offset or a local size, which it would lose in a range of another shape")]
    ShapeDiffers { input: usize },
    #[error("`@{kernel}` has more work-items than the fused range")]
    RangeTooSmall { kernel: String },
    #[error("the fused range has too many work-items for the target's 32-bit ids")]
    RangeTooLarge,
    #[error("`@{kernel}` calls `@{builtin}`, which needs whole work-groups, and the fused range would split them")]
    GroupsTorn { kernel: String, builtin: String },
    #[error("`{inst}` in `@{function}` may depend on the range in a way that cannot be remapped")]
    Unmappable { function: String, inst: String },
}
