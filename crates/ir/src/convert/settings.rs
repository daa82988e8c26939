//! What an older LLVM lacks outside the bodies: parts of the data layout, module flags, and the words of globals.

use crate::dialect::Feature;
use crate::global::{GlobalKind, Sanitizer};
use crate::handle::{Attachments, Global, Name, Node, Type};
use crate::metadata::FlagBehavior;
use crate::module::{AsmBlock, Module};

pub(super) fn downgrade(module: &mut Module) {
    data_layout(module);
    module_flags(module);
    if !module.dialect.has(Feature::AsmBlocks) {
        for block in std::mem::take(&mut module.asm) {
            module.append_asm(AsmBlock { text: block.text, ..AsmBlock::default() });
        }
    }
    for global in module.globals().collect::<Vec<Global>>() {
        let dialect = module.dialect;
        let mut attachments = known_attachments(module, module[global].attachments, Type::VOID);
        if module.as_func(global).is_some() && !module.is_defined(global) && !dialect.has(Feature::DeclaredSubprograms)
        {
            attachments = module.with_attachment(attachments, Name::DBG, None);
        }
        let data = &mut module[global];
        data.attachments = attachments;
        match &mut data.kind {
            GlobalKind::Function(function) if !dialect.has(Feature::PreferredAlignment) => {
                function.preferred_align = None
            }
            // The others only spare a variable, or tell a sanitizer about it.
            GlobalKind::Variable(variable) if !dialect.has(Feature::GlobalSanitizers) => {
                variable.sanitizers &= 1 << Sanitizer::Memtag as u8;
            }
            _ => {}
        }
    }
}

/// The attachments that the module's LLVM understands, on something of type `ty`.
pub(super) fn known_attachments(module: &Module, list: Attachments, ty: Type) -> Attachments {
    let dialect = module.dialect;
    let is_known = |kind: Name| {
        let mut operands =
            module.attached(list, kind).into_iter().flat_map(|node| &module.node(node).operands).flatten();
        match kind {
            _ if kind.builtin_kind_since().is_some_and(|since| since > dialect.version) => false,
            Name::RANGE => module.scalar_type(ty) == ty || dialect.has(Feature::VectorRanges),
            Name::FPMATH => !module.is_aggregate(ty) || dialect.has(Feature::FastMathStructs),
            Name::ANNOTATION => {
                dialect.has(Feature::AnnotationTuples) || operands.all(|word| word.as_string().is_some())
            }
            Name::PROF => dialect.has(Feature::UnknownWeights) || operands.next() != Some(&module.md_string("unknown")),
            _ => true,
        }
    };
    let list = module.retain_attachments(list, is_known);
    match module.attached(list, Name::PROF).filter(|_| !dialect.has(Feature::WeightOrigins)) {
        Some(weights) => module.with_attachment(list, Name::PROF, Some(without_origin(module, weights))),
        None => list,
    }
}

fn without_origin(module: &Module, weights: Node) -> Node {
    let (operands, origin) = (&module.node(weights).operands, module.md_string("expected"));
    if operands.get(1) == Some(&Some(origin)) {
        module.tuple(operands.iter().flatten().copied().filter(|&operand| operand != origin))
    } else {
        weights
    }
}

fn data_layout(module: &mut Module) {
    let dialect = module.dialect;
    let older = |part: &str| match part.as_bytes() {
        [b'F', ..] if !dialect.has(Feature::FunctionPointerLayout) => None,
        [b'G', ..] if !dialect.has(Feature::GlobalsSpaceLayout) => None,
        [b'p', b'e' | b'u', ..] if !dialect.has(Feature::PointerPropertyLayout) => Some(part.replace(['e', 'u'], "")),
        _ => Some(part.to_owned()),
    };
    let text = module.data_layout().as_str().split('-').filter_map(older).collect::<Vec<_>>().join("-");
    module.set_data_layout(text.parse().expect("a data layout stays valid without some of its parts"));
}

fn module_flags(module: &mut Module) {
    const LIST: &str = "llvm.module.flags";
    let Some(flags) = module.named_metadata(LIST).filter(|_| !module.dialect.has(Feature::MinFlags)) else { return };
    let older = |&flag: &Node| match *module.node(flag).operands {
        [Some(behavior), Some(key), Some(value)] if module.md_as_behavior(behavior) == Some(FlagBehavior::Min) => {
            // What LLVM wrote for these flags before it had `Min`.
            let behavior =
                if module.md_as_bytes(key) == Some(b"PIC Level") { FlagBehavior::Max } else { FlagBehavior::Error };
            module.tuple([module.md_int(Type::I32, behavior as i64), key, value])
        }
        _ => flag,
    };
    *module.named_metadata_mut(LIST) = flags.iter().map(older).collect();
}
