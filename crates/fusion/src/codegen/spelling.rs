//! Giving an access another pointer, whichever way it is spelled. Calls become plain loads and stores where they can,
//! since only those let a temporary become a register.

use sinter_gpu::VectorLayout;
use sinter_gpu::ptx::{Direction, ElementKind, MemoryAccess, Operand};
use sinter_ir::{Align, AttrList, Body, Builder, CastOp, Flags, Inst, Module, Op, Type, Value};
use sinter_spirv::mangle;

use crate::kernel::{Form, Site};

/// The operands of `inst`, the copy of `site`, that it writes to memory.
pub(super) fn data(module: &Module, body: &Body, inst: Inst, site: &Site) -> Vec<usize> {
    match site.form {
        _ if !site.access.writes() => Vec::new(),
        Form::Assembly => {
            let values = MemoryAccess::of_call(module, body, inst).map(|access| access.values).unwrap_or_default();
            values
                .into_iter()
                .filter_map(|value| if let Operand::Argument(position) = value { Some(position) } else { None })
                .collect()
        }
        _ if matches!(body[inst].op, Op::Store(_)) || matches!(site.form, Form::Vector(_)) => vec![0],
        _ => Vec::new(),
    }
}

/// The type that is loaded or stored, as far as one is named.
pub(super) fn accessed_type(module: &Module, body: &Body, inst: Inst, site: &Site) -> Type {
    match site.form {
        Form::Vector(VectorLayout::Halves | VectorLayout::AlignedHalves) => Type::I16,
        Form::Copy => Type::I8,
        _ if site.access.writes() => {
            data(module, body, inst, site).first().map_or(Type::I8, |&at| module.type_of(body, body.operand(inst, at)))
        }
        _ => body[inst].ty,
    }
}

/// Makes `inst`, the copy of `site`, go to `target`: the first byte that it touches, and a limit on its alignment.
/// Without a target it only loses its hints. Returns the instruction that has its result now.
pub(super) fn redirect(
    module: &Module,
    body: &mut Body,
    inst: Inst,
    site: &Site,
    target: Option<(Value, Option<Align>)>,
) -> Option<Inst> {
    let pointer = target.map_or(body.operand(inst, site.operand), |target| target.0);
    let limited = |align: Align| target.and_then(|target| target.1).map_or(align, |limit| align.min(limit));
    let ty = accessed_type(module, body, inst, site);
    let mut build = Builder::before(module, body, inst);
    let result = match site.form {
        Form::Plain => {
            let pointer = build.pointing_to(pointer, ty);
            body.set_operand(inst, site.operand, pointer);
            if let Op::Load(access) | Op::Store(access) = &mut body[inst].op {
                access.align = limited(access.align);
            }
            return Some(inst);
        }
        Form::CachedLoad => Some(build.load(ty, pointer, limited(module.align_of(module.scalar_type(ty))))),
        Form::Vector(VectorLayout::Packed) => {
            let stored = site.access.writes().then(|| build.body.operand(inst, 0));
            move_vector(&mut build, ty, pointer, stored, limited(module.align_of(module.scalar_type(ty))))
        }
        Form::Assembly => {
            let access = MemoryAccess::of_call(module, build.body, inst).expect("it was recognised before");
            let offset = if target.is_some() { 0 } else { access.offset };
            move_registers(&mut build, inst, &access, pointer, offset, limited(Align::covering(access.bytes())))
        }
        _ => {
            call_again(&mut build, inst, site, pointer);
            return Some(inst);
        }
    };
    match result {
        Some(result) => body.replace(inst, result),
        None => body.erase(inst),
    }
    result?.as_inst()
}

fn move_vector(
    build: &mut Builder<'_>,
    ty: Type,
    pointer: Value,
    stored: Option<Value>,
    align: Align,
) -> Option<Value> {
    // Some compilers widen three lanes to four.
    if build.module.member_count(ty) != Some(3) {
        let Some(vector) = stored else { return Some(build.load(ty, pointer, align)) };
        build.store(vector, pointer, align);
        return None;
    }
    let (lane_type, mut loaded) = (build.module.scalar_type(ty), Value::from(build.module.poison(ty)));
    for lane in 0..3 {
        let lane = build.int(Type::I32, lane);
        let place = build.gep(Flags::GEP_INBOUNDS, lane_type, pointer, &[lane]);
        if let Some(vector) = stored {
            let value = build.extract_element(vector, lane);
            build.store(value, place, align);
        } else {
            let value = build.load(lane_type, place, align);
            loaded = build.insert_element(loaded, value, lane);
        }
    }
    stored.is_none().then_some(loaded)
}

/// What inline PTX does, one element at a time.
fn move_registers(
    build: &mut Builder<'_>,
    call: Inst,
    access: &MemoryAccess,
    pointer: Value,
    offset: i64,
    align: Align,
) -> Option<Value> {
    let (module, result_type, bytes) = (build.module, build.body[call].ty, access.element.bytes);
    let in_memory = |register: Type| {
        if module.store_size(register) == Some(bytes) { register } else { module.int_type(8 * bytes as u32) }
    };
    let mut result = (access.direction == Direction::Load).then(|| Value::from(module.poison(result_type)));
    for (index, &operand) in access.values.iter().enumerate() {
        let (distance, align) = (index as u64 * bytes, align.at_offset(index as u64 * bytes));
        let place =
            build.gep(Flags::empty(), Type::I8, pointer, &[build.int(Type::I64, offset.wrapping_add(distance as i64))]);
        match operand {
            Operand::Result(member) => {
                let is_struct = module.is_aggregate(result_type);
                let register = if is_struct { module.member_type(result_type, member as u64)? } else { result_type };
                let mut value = build.load(in_memory(register), place, align);
                if in_memory(register) != register {
                    value = build.cast(
                        if access.element.kind == ElementKind::Signed { CastOp::SExt } else { CastOp::ZExt },
                        value,
                        register,
                    );
                }
                result = Some(if is_struct { build.insert_value(result?, value, &[member as u32]) } else { value });
            }
            Operand::Argument(position) => {
                let value = build.body.operand(call, position);
                let value = build.cast(CastOp::Trunc, value, in_memory(build.type_of(value)));
                build.store(value, place, align);
            }
            Operand::Immediate(number) => {
                _ = build.store(build.int(module.int_type(8 * bytes as u32), number), place, align)
            }
        }
    }
    result
}

/// Has `memcpy`, `vload_half` or `vstore_half` call its overload for the address space of `pointer`.
fn call_again(build: &mut Builder<'_>, call: Inst, site: &Site, pointer: Value) {
    let module = build.module;
    let callee = module.called_function(build.body, call).expect("it was recognised before");
    let pointee = module.pointee(build.type_of(build.body.operand(call, site.operand))).unwrap_or(Type::I8);
    let pointer = build.pointing_to(pointer, pointee);
    build.body.set_operand(call, site.operand, pointer);
    let space = |position| module.address_space(build.type_of(build.body.operand(call, position))).unwrap_or(0);
    let name = if site.form == Form::Copy {
        let (bytes, count) =
            (if module.dialect.typed_pointers { "i8" } else { "" }, build.type_of(build.body.operand(call, 2)));
        format!("llvm.memcpy.p{}{bytes}.p{}{bytes}.i{}", space(0), space(1), module.int_width(count).unwrap_or(64))
    } else {
        let mut signature = mangle::Signature::demangle(module.global_name(callee)).expect("it was recognised before");
        let param = &mut signature.params.types[site.operand];
        let (pointee, mut qualifiers) = param.pointee().expect("it was recognised before");
        qualifiers.address_space = Some(space(site.operand)).filter(|&space| space != 0);
        *param = mangle::Type::pointer(pointee.clone(), qualifiers);
        let index = build.int(build.type_of(build.body.operand(call, site.operand - 1)), 0);
        build.body.set_operand(call, site.operand - 1, index);
        signature.mangle()
    };
    let params: Vec<Type> = build.body.arguments(call).iter().map(|&argument| build.type_of(argument)).collect();
    let (ty, header) = (module.function_type(build.body[call].ty, &params), module.function(callee));
    let declared = module.declare(name, ty, header.conv, header.attrs);
    build.body.set_operand(call, params.len(), declared);
    if let Some(details) = build.body[call].op.as_call_mut() {
        (details.ty, details.attrs) = (ty, AttrList::EMPTY);
    }
    // A `tail` call touches nothing on the stack.
    build.body[call].flags.remove(Flags::TAIL);
}
