//! Questions about operands that the legaliser and the writer both ask.

use sinter_ir::{Align, Attr, AttrKind, Body, Inst, Module};

/// The alignment that the first `count` arguments of `call` all have.
pub(super) fn common_align(module: &Module, body: &Body, call: Inst, count: usize) -> Align {
    let align = |position| match module.argument_attr(body, call, position, AttrKind::Align) {
        Some(Attr::Bytes(_, bytes)) => Align::covering(bytes),
        _ => Align::ONE,
    };
    (0..count).map(align).min().unwrap_or(Align::ONE)
}
