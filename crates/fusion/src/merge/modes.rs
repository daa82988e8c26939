//! SPIR-V's execution modes, which a module lists apart from its kernels.

use sinter_ir::{Func, Metadata, Module, Node};

const LIST: &str = "spirv.ExecutionMode";
/// `LocalSizeHint` and `VecTypeHint`.
const HINTS: [u64; 2] = [18, 30];

/// An entry of the list, without its kernel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ExecutionMode {
    pub(crate) number: u64,
    /// The number, and what follows it.
    operands: Vec<Metadata>,
}

impl ExecutionMode {
    /// It only takes freedom from the driver, so one kernel may have it where another has not.
    pub(crate) const CONTRACTION_OFF: u64 = 31;

    /// Those of `kernel` that are more than hints.
    pub(crate) fn of(module: &Module, kernel: Func) -> impl Iterator<Item = Self> {
        let entries = module.named_metadata(LIST).unwrap_or_default().iter();
        let modes = entries.filter(move |&&entry| subject(module, entry) == Some(kernel)).map(|&entry| {
            let operands: Vec<Metadata> = module.node(entry).operands[1..].iter().copied().flatten().collect();
            Self { number: operands.first().and_then(|&number| module.md_as_u64(number)).unwrap_or(0), operands }
        });
        modes.filter(|mode| !HINTS.contains(&mode.number))
    }

    /// Gives `fused` each mode that one of `kernels` has.
    pub(super) fn inherit(module: &mut Module, fused: Func, kernels: &[Func]) {
        let modes = kernels.iter().flat_map(|&kernel| Self::of(module, kernel));
        let entries: indexmap::IndexSet<Node> =
            modes.map(|mode| module.tuple([Metadata::from(fused)].into_iter().chain(mode.operands))).collect();
        if !entries.is_empty() {
            module.named_metadata_mut(LIST).extend(entries);
        }
    }

    /// Takes the entries of removed kernels off the list.
    pub(crate) fn forget_removed(module: &mut Module) {
        if let Some(entries) = module.named_metadata(LIST) {
            let is_alive = |&entry: &Node| subject(module, entry).is_none_or(|func| !module.is_removed(func));
            *module.named_metadata_mut(LIST) = entries.iter().copied().filter(is_alive).collect();
        }
    }
}

fn subject(module: &Module, entry: Node) -> Option<Func> {
    module.function_under_casts(module.node(entry).operand(0)?.as_const()?)
}
