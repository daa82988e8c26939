//! The controls of `OpLoopMerge`, and the entries of `!llvm.loop` that say the same.

use rspirv::spirv::LoopControl;
use sinter_ir::{Metadata, Module, Node, Type};

/// In the order of their bits, which is that of their operands. The names are those that the Khronos translator uses,
/// where it has one.
const HINTS: [(LoopControl, &str); 9] = [
    (LoopControl::UNROLL, "llvm.loop.unroll.enable"),
    (LoopControl::DONT_UNROLL, "llvm.loop.unroll.disable"),
    (LoopControl::DEPENDENCY_INFINITE, "llvm.loop.ivdep.enable"),
    (LoopControl::DEPENDENCY_LENGTH, "llvm.loop.ivdep.safelen"),
    (LoopControl::MIN_ITERATIONS, "spirv.loop.min_iterations"),
    (LoopControl::MAX_ITERATIONS, "spirv.loop.max_iterations"),
    (LoopControl::ITERATION_MULTIPLE, "spirv.loop.iteration_multiple"),
    (LoopControl::PEEL_COUNT, "spirv.loop.peel_count"),
    (LoopControl::PARTIAL_COUNT, "llvm.loop.unroll.count"),
];

/// One control, and its operand if it has one.
#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub(super) control: LoopControl,
    pub(super) count: Option<u32>,
}

fn takes_count(control: LoopControl) -> bool {
    control.bits() >= LoopControl::DEPENDENCY_LENGTH.bits()
}

/// A new `!llvm.loop` for a mask of controls and their operands, unless none of them has a counterpart.
pub(super) fn to_metadata(module: &Module, mask: u32, mut operands: &[u32]) -> Option<Node> {
    let mut entries: Vec<Option<Metadata>> = Vec::new();
    for (control, name) in HINTS.into_iter().filter(|row| mask & row.0.bits() != 0) {
        let count = if takes_count(control) { Some(*operands.split_off_first()?) } else { None };
        let count = count.map(|count| module.md_int(Type::I32, count.into()));
        entries.push(Some(module.tuple([module.md_string(name)].into_iter().chain(count)).into()));
    }
    let with_itself = |itself: Node| [Some(itself.into())].into_iter().chain(entries.iter().copied()).collect();
    (!entries.is_empty()).then(|| module.distinct_node(None, with_itself))
}

/// What an `!llvm.loop` says, in the order of the bits. SPIR-V lets no other wish about unrolling go with `DontUnroll`.
pub(super) fn from_metadata(module: &Module, id: Node) -> Vec<Hint> {
    let hint = |entry: Node| {
        let entry = module.node(entry);
        let name = module.md_as_bytes(entry.operand(0)?)?;
        let count = entry.operand(1).and_then(|count| u32::try_from(module.md_as_u64(count)?).ok());
        let control = match (name, count) {
            (b"llvm.loop.unroll.full", _) => LoopControl::UNROLL,
            (b"llvm.loop.unroll.count", Some(1)) => LoopControl::DONT_UNROLL,
            _ => HINTS.iter().find(|row| row.1.as_bytes() == name)?.0,
        };
        Some(Hint { control, count: if takes_count(control) { Some(count.filter(|&count| count > 0)?) } else { None } })
    };
    let mut hints: Vec<Hint> = module.node(id).nodes().filter_map(hint).collect();
    hints.sort_by_key(|hint| hint.control.bits());
    hints.dedup_by_key(|hint| hint.control);
    if hints.iter().any(|hint| hint.control == LoopControl::DONT_UNROLL) {
        let unrolling = LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT;
        hints.retain(|hint| !unrolling.contains(hint.control));
    }
    hints
}
