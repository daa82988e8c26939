//! Calls of inline assembly.
//!
//! - Outputs come first, then inputs and labels, then clobbers.
//! - The call returns the direct outputs, as a struct if there are several, and has an argument for each input and
//!   indirect output.
//! - Exactly the indirect operands have an `elementtype`.

use super::Verdict;
use super::body::Placed;
use crate::attr::AttrKind;
use crate::constant::InlineAsm;
use crate::handle::Type;
use crate::op::Call;
use crate::types::Signature;

pub(super) fn check(at: &Placed<'_>, asm: &InlineAsm, call: &Call, signature: &Signature) -> Verdict {
    let module = at.module;
    let (mut results, mut arguments, mut last_stage) = (0, 0, 0);
    for constraint in module.bytes(asm.constraints).split(|&byte| byte == b',').filter(|text| !text.is_empty()) {
        let (stage, is_argument) = match constraint {
            [b'=', rest @ ..] => (0, rest.starts_with(b"*")),
            [b'~', ..] => (2, false),
            [b'!', ..] => (1, false),
            _ => (1, true),
        };
        ensure!(stage >= last_stage, AsmConstraints { problem: "must list outputs, then inputs, then clobbers" });
        last_stage = stage;
        if is_argument {
            let is_indirect = stage == 0 || constraint.starts_with(b"*");
            let has_element = module.param_attrs(call.attrs, arguments).has(AttrKind::ElementType);
            ensure!(
                is_indirect == has_element,
                AsmConstraints { problem: "must be indirect just where there is an `elementtype`" }
            );
            arguments += 1;
        } else if stage == 0 {
            results += 1;
        }
    }
    let fields = module.struct_body(signature.result).map(|body| body.fields.len());
    let returns_outputs = match results {
        0 => signature.result == Type::VOID,
        1 => fields.is_none(),
        _ => fields == Some(results),
    };
    ensure!(returns_outputs, AsmConstraints { problem: "do not match the result" });
    ensure!(
        arguments == signature.params.len() && !signature.variadic,
        AsmConstraints { problem: "do not match the arguments" }
    );
    Ok(())
}
