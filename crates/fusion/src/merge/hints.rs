//! Forgetting what was true of one launch, and is false of a kernel that holds several.

use sinter_gpu::Target;
use sinter_ir::{Attr, AttrList, Body, Func, Inst, Module, Name};

use crate::reach::reachable;

/// Drops the hints on memory accesses that an earlier input can make false, in `fused` and all that it calls.
pub(crate) fn forget_launch_facts(module: &mut Module, target: Target, fused: Func, has_several_inputs: bool) {
    let no_clobber = module.name("amdgpu.noclobber");
    for func in reachable(module, fused).into_iter().filter(|_| has_several_inputs) {
        module.edit_body(func, |module, body| {
            for inst in body.insts().collect::<Vec<Inst>>() {
                let space = body[inst]
                    .op
                    .access()
                    .and_then(|(_, pointer)| module.address_space(module.type_of(body, body.operand(inst, pointer))));
                let holds = |kind| match kind {
                    // Each launch may see a buffer as another type.
                    Name::TBAA | Name::TBAA_STRUCT => false,
                    Name::INVARIANT_LOAD => space == Some(target.constant_space()),
                    _ => kind != no_clobber,
                };
                body[inst].attachments = module.retain_attachments(body[inst].attachments, holds);
            }
        });
    }
    module.edit_body(fused, |module, body| forget_register_promises(module, fused, body));
}

/// Drops the `"amdgpu-no-*"` attributes of `func` and its calls: remapped ids read registers that the old ones did not.
pub(crate) fn forget_register_promises(module: &mut Module, func: Func, body: &mut Body) {
    let is_promise =
        |module: &Module, attr| matches!(attr, Attr::String(key, _) if module.bytes(key).starts_with(b"amdgpu-no-"));
    let without = |module: &Module, list: AttrList| {
        module.with_function_attrs(
            list,
            module.retain_attrs(module.attr_sets(list).function(), |attr| !is_promise(module, attr)),
        )
    };
    module.function_mut(func).attrs = without(module, module.function(func).attrs);
    for inst in body.insts().collect::<Vec<Inst>>() {
        if let Some(call) = body[inst].op.as_call_mut() {
            call.attrs = without(module, call.attrs);
        }
    }
}
