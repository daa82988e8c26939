//! Calls through a `bitcast` instruction, which count as direct when there are no function pointers.

use sinter_ir::{AttrSet, Body, Builder, CastOp, Func, Inst, InstData, Module, Op, Type};

use crate::implicit_args::calls::{Site, direct_callee};

/// The call that is the only use of `cast`, if that is a `bitcast` of `callee` and the call can do without it.
pub(super) fn call_behind(module: &Module, body: &Body, cast: Inst, callee: Func) -> Option<Inst> {
    let mut uses = body.uses(cast);
    let (Op::Cast(CastOp::Bitcast), Some(only), None) = (body[cast].op, uses.next(), uses.next()) else { return None };
    let (call, signature) = (only.user, module.signature(callee));
    let is_callee = matches!(body[call].op, Op::Call(_)) && only.position + 1 == body.operands(call).len();
    let (arguments, params) = (body.arguments(call), &signature.params);
    let fits = (arguments.len() == params.len() || signature.variadic && arguments.len() > params.len())
        && arguments.iter().zip(params).all(|(&given, &ty)| can_bitcast(module, module.type_of(body, given), ty))
        && can_bitcast(module, signature.result, body[call].ty);
    (is_callee && fits).then_some(call)
}

fn can_bitcast(module: &Module, from: Type, to: Type) -> bool {
    let bits = |ty| {
        let scalar = module.scalar_type(ty);
        let is_number = module.int_width(scalar).is_some() || module.float_kind(scalar).is_some();
        module.layout(ty).filter(|layout| is_number && !layout.is_scalable()).map(|layout| layout.bits())
    };
    from == to
        || module.is_pointer(from) && module.address_space(from) == module.address_space(to)
        || bits(from).is_some() && bits(from) == bits(to)
}

/// Makes a call that [`call_behind`] found name its callee. One that does already is left alone.
pub(super) fn make_direct(module: &Module, body: &mut Body, Site { callee, call, .. }: Site) {
    let (Op::Call(mut details), None) = (body[call].op, direct_callee(module, body, call)) else { return };
    let (signature, last) = (module.signature(callee), body.operands(call).len() - 1);
    let cast = body.operand(call, last).as_inst().expect("a disguised call goes through an instruction");
    let callee_attrs = module.attr_sets(module.function(callee).attrs);
    for (position, &ty) in signature.params.iter().enumerate() {
        let given = body.operand(call, position);
        let converted = Builder::before(module, body, call).cast(CastOp::Bitcast, given, ty);
        if converted != given {
            body.set_operand(call, position, converted);
            details.attrs = module.with_param_attrs(details.attrs, position, callee_attrs.param(position));
        }
    }
    if body[call].ty != signature.result {
        let mut data = InstData::new(Op::Cast(CastOp::Bitcast), body[call].ty);
        data.loc = body[call].loc;
        let result = body.insert(body.after(call), data, &[]);
        body.replace_uses(call, result);
        body.set_operands(result, &[call.into()]);
        body[call].ty = signature.result;
        let sets = module.attr_sets(details.attrs);
        details.attrs = module.attr_list(sets.function(), AttrSet::EMPTY, sets.params());
    }
    details.ty = module[callee].value_type();
    body[call].op = Op::Call(details);
    body.set_operand(call, last, callee);
    Builder::erase(module, body, cast);
}
