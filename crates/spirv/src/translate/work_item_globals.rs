//! Work-item values as globals, such as `@__spirv_BuiltInWorkgroupId`, and the way between those and calls.

use sinter_ir::{
    Body, Builder, CastOp, ConstKind, Func, Global, GlobalData, GlobalKind, HandleSet, Inst, IntPredicate, Module, Op,
    Type, Value, Variable,
};

use super::site::{GLOBAL, vector_of};
use super::work_items::{Shape, find_variable};
use crate::editor::{call_builtin, replace_call};
use crate::mangle::base_name;
use crate::names::lanes;
use crate::recorded::Arg;
use crate::rules::Rules;
use crate::unused::remove_unused;

/// The shape of the work-item value that `name`, with its `__spirv_`, stands for.
fn shape_of(name: &[u8]) -> Option<Shape> {
    Some(find_variable(str::from_utf8(name).ok()?.strip_prefix("__spirv_")?)?.2)
}

pub(super) fn is_builtin(module: &Module, global: Global) -> bool {
    module[global].as_variable().is_some()
        && !module.is_defined(global)
        && shape_of(module.global_name(global)).is_some()
}

pub(super) fn has_builtins(module: &Module) -> bool {
    module.globals().any(|global| is_builtin(module, global))
}

/// The builtin global that `pointer` points into, and how many bytes into it.
fn trace(module: &Module, body: &Body, mut pointer: Value) -> Option<(Global, i64)> {
    let mut offset = 0i64;
    // Unreachable code may hold a cycle, which no chain of this length can be.
    for _ in 0..body.inst_bound() + 64 {
        let (op, operands): (Op, Vec<Value>) = match (pointer.as_inst(), module.const_kind(pointer)) {
            (Some(inst), _) => (body[inst].op, body.operands(inst).to_vec()),
            (_, Some(ConstKind::Expr(expr))) => {
                (expr.op, expr.operands.iter().map(|&operand| operand.into()).collect())
            }
            _ => {
                return pointer.as_global().filter(|&global| is_builtin(module, global)).map(|global| (global, offset));
            }
        };
        match op {
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            Op::Gep(source) => offset = offset.checked_add(module.gep_offset(source, &operands[1..])?)?,
            _ => return None,
        }
        pointer = operands[0];
    }
    None
}

/// Turns loads of builtin globals into calls of SPIR-V's functions of the same names.
pub(super) fn loads_to_calls(module: &Module, body: &mut Body, applies: impl Fn(&Body, Inst) -> bool) {
    let is_chosen = |&inst: &Inst| matches!(body[inst].op, Op::Load(_)) && applies(body, inst);
    for load in body.insts().filter(is_chosen).collect::<Vec<Inst>>() {
        let mut pointer = body.operand(load, 0);
        let Some((global, offset)) = trace(module, body, pointer) else { continue };
        let ty = body[load].ty;
        let Some(value) = read(&mut Builder::before(module, body, load), global, offset, ty) else { continue };
        replace_call(body, load, value);
        while let Some(step) = pointer.as_inst().filter(|&step| !body.is_used(step)) {
            pointer = body.operand(step, 0);
            Builder::erase(module, body, step);
        }
    }
}

/// Turns the loads that a binary cannot have into calls: those that do not read a builtin global whole.
pub(crate) fn partial_loads_to_calls(module: &mut Module) {
    if !has_builtins(module) {
        return;
    }
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            loads_to_calls(module, body, |body, load| {
                let whole = body.operand(load, 0).as_global().map(|global| module[global].value_type());
                whole != Some(body[load].ty) || module.is_aggregate(body[load].ty)
            });
        });
    }
    remove_unused(module, is_builtin);
}

/// The `ty` that lies `offset` bytes into `global`, if that is made of whole elements.
fn read(build: &mut Builder<'_>, global: Global, offset: i64, ty: Type) -> Option<Value> {
    let module = build.module;
    let (name, whole) = (module.global_text(global), module[global].value_type());
    let lane = module.member_type(whole, 0).unwrap_or(whole);
    let (size, offset) = (module.int_width(lane).and(module.alloc_size(lane))?, u64::try_from(offset).ok()?);
    let (first, count) = (offset / size, lanes(module, ty).map_or(1, u64::from));
    // Clang loads a vector of three as one of four.
    let len = module.member_count(whole).unwrap_or(1);
    if module.scalar_type(ty) != lane || offset % size != 0 || first >= len || first + count > len.next_power_of_two() {
        return None;
    }
    let indices = (first..len.min(first + count)).map(|index| build.int(Type::I32, index as i64));
    let indices: Vec<Value> = indices.collect();
    let elements: Vec<Value> = if let Shape::Indexed(_) = shape_of(name.as_bytes())? {
        let call =
            |index| call_builtin(build, Rules::Spirv, &name, lane, &[Arg::new(build, index)]).ok().map(|got| got.value);
        indices.into_iter().map(call).collect::<Option<_>>()?
    } else if module.is_aggregate(whole) {
        return None;
    } else {
        let value = call_builtin(build, Rules::Spirv, &name, whole, &[]).ok()?.value;
        if ty == whole || whole == lane {
            return (ty == whole).then_some(value);
        }
        indices.into_iter().map(|index| build.extract_element(value, index)).collect()
    };
    Some(if ty == lane { elements[0] } else { vector_of(build, ty, &elements) })
}

/// Each function that still uses a builtin global, with that global.
pub(super) fn remaining_uses(module: &Module) -> Vec<(Func, Global)> {
    let mut uses = Vec::new();
    if !has_builtins(module) {
        return uses;
    }
    for (func, body) in module.bodies() {
        let operands = body.insts().filter(|&inst| !body[inst].op.is_debug()).flat_map(|inst| body.operands(inst));
        let constants = operands.filter(|operand| operand.as_const().is_some());
        for (global, _) in constants.filter_map(|&operand| trace(module, body, operand)) {
            if !uses.contains(&(func, global)) {
                uses.push((func, global));
            }
        }
    }
    uses
}

/// Turns calls of SPIR-V's work-item functions into loads of the globals of the same names.
pub fn work_item_calls_to_globals(module: &mut Module) {
    let is_query = |module: &Module, global: Global| {
        !module.is_defined(global) && base_name(module.global_name(global)).and_then(shape_of).is_some()
    };
    let queries: HandleSet<Func> = module.functions().filter(|&func| is_query(module, func.into())).collect();
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            let asks = |&inst: &Inst| module.called_function(body, inst).is_some_and(|callee| queries.contains(callee));
            for call in
                body.insts().filter(|&inst| matches!(body[inst].op, Op::Call(_))).filter(asks).collect::<Vec<Inst>>()
            {
                if let Some(value) = load_for(module, body, call) {
                    replace_call(body, call, value);
                }
            }
        });
    }
    remove_unused(module, is_query);
}

fn load_for(module: &mut Module, body: &mut Body, call: Inst) -> Option<Value> {
    let callee = module.called_function(body, call)?;
    let (name, result) = (base_name(module.global_name(callee))?, body[call].ty);
    let (ty, index) = match (shape_of(name)?, body.arguments(call)) {
        (Shape::Whole, []) if module.int_width(module.scalar_type(result)).is_some() => (result, None),
        (Shape::Indexed(beyond), &[index]) if module.type_of(body, index) == Type::I32 => {
            (module.int_width(result).map(|_| module.vector_type(result, 3))?, Some((index, beyond)))
        }
        _ => return None,
    };
    let name = module.name(name);
    let mut variable = Variable::new(None);
    variable.constant = true;
    let variable = GlobalKind::Variable(variable);
    let global = module.global_named(name);
    let global = global.unwrap_or_else(|| module.add_global(GlobalData::new(Some(name), ty, GLOBAL, variable)));
    if module[global].value_type() != ty {
        return None;
    }
    let mut build = Builder::before(module, body, call);
    let load = |build: &mut Builder<'_>| build.load(ty, global, module.align_of(ty));
    let Some((index, beyond)) = index else { return Some(load(&mut build)) };
    let (known, beyond) = (module.as_u64(index), build.int(result, beyond));
    if known > Some(2) {
        return Some(beyond);
    }
    let vector = load(&mut build);
    let element = build.extract_element(vector, index);
    if known.is_some() {
        return Some(element);
    }
    let exists = build.icmp(IntPredicate::Ult, index, build.int(Type::I32, 3));
    Some(build.select(exists, element, beyond))
}
