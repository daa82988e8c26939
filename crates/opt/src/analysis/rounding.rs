//! Instructions that SPIR-V's metadata gives another meaning than LLVM does. No pass reasons about their results.

use sinter_ir::{CastOp, InstData, Module, Node, Op};

/// The decorations `SaturatedConversion` and `FPRoundingMode`.
const DECORATIONS: [u64; 2] = [28, 39];
/// The execution modes `RoundingModeRTZ`, `RoundingModeRTPINTEL`, `RoundingModeRTNINTEL` and `FloatingPointModeALTINTEL`.
const MODES: [u64; 4] = [4463, 5620, 5621, 5622];

/// Whether the instruction saturates, or may round otherwise than to nearest.
///
/// A helper runs under the mode of whichever kernel calls it, so one such kernel counts for the whole module.
pub fn is_redefined(module: &Module, data: &InstData) -> bool {
    let rounds = match data.op {
        Op::Binary(op) if op.is_float() => true,
        Op::Cast(op) => matches!(op, CastOp::FpTrunc | CastOp::UiToFp | CastOp::SiToFp),
        Op::Call(_) => module.float_kind(module.scalar_type(data.ty)).is_some(),
        _ => return false,
    };
    let has = |node: Node, position: usize, numbers: &[u64]| {
        module
            .node(node)
            .operand(position)
            .and_then(|number| module.md_as_u64(number))
            .is_some_and(|number| numbers.contains(&number))
    };
    let is_decorated = || {
        let list = module.find_attached(data.attachments, "spirv.Decorations");
        list.is_some_and(|list| module.node(list).nodes().any(|decoration| has(decoration, 0, &DECORATIONS)))
    };
    (!module.attachments(data.attachments).is_empty() && is_decorated())
        || (rounds
            && module
                .named_metadata("spirv.ExecutionMode")
                .is_some_and(|modes| modes.iter().any(|&mode| has(mode, 1, &MODES))))
}
