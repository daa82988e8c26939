//! Upgrading the intrinsics whose old and new forms cannot stand in one module. LLVM upgrades the rest as it reads.

use rustc_hash::FxHashMap;

use crate::attr::{Attr, AttrKind};
use crate::body::Body;
use crate::conv::CallingConv;
use crate::dialect::Feature;
use crate::handle::{AttrList, Func, Global, Inst, Type};
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::op::{Call, CastOp, Op};
use crate::value::Value;

impl Module {
    /// Upgrades `llvm.memcpy` and its kin from the form of LLVM 6 and before, which has the alignment as an argument.
    #[doc(hidden)]
    pub fn upgrade_memory_intrinsics(&mut self) {
        let is_old = |&func: &Func| {
            matches!(self.intrinsic(func), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
                && matches!(*self.signature(func).params, [_, _, _, Type::I32, Type::I1])
        };
        for old in self.functions().filter(is_old).collect::<Vec<Func>>() {
            let (name, params, sets) =
                (self.global_name(old).to_vec(), &self.signature(old).params, self.attr_sets(self.function(old).attrs));
            let ty = self.function_type(Type::VOID, &[params[0], params[1], params[2], Type::I1]);
            let attrs = self.attr_list(sets.function(), sets.result(), &[sets.param(0), sets.param(1)]);
            self.rename_global(old, None);
            let new = self.add_function(name, ty, CallingConv::C, attrs);
            for func in self.functions().collect::<Vec<Func>>() {
                self.edit_body(func, |module, body| {
                    let calls = body.insts().filter(|&inst| module.called_function(body, inst) == Some(old));
                    calls.collect::<Vec<Inst>>().into_iter().for_each(|inst| move_alignment(module, body, inst, new));
                });
            }
            self.remove_global(old);
        }
    }
}

fn move_alignment(module: &Module, body: &mut Body, inst: Inst, successor: Func) {
    let (Op::Call(call), &[to, from, len, align, volatile]) = (body[inst].op, body.arguments(inst)) else { return };
    let (sets, align) = (module.attr_sets(call.attrs), module.as_u64(align).filter(|&bytes| bytes > 0));
    let aligned = [to, from].into_iter().enumerate().map(|(position, argument)| {
        let align = align.filter(|_| module.is_pointer(module.type_of(body, argument)));
        module.add_attrs(sets.param(position), align.map(|bytes| Attr::Bytes(AttrKind::Align, bytes)))
    });
    let attrs = module.attr_list(sets.function(), sets.result(), &aligned.collect::<Vec<_>>());
    body[inst].op = Op::Call(Call::new(module[successor].value_type(), call.conv, attrs));
    body.set_operands(inst, &[to, from, len, volatile, successor.into()]);
}

/// Replaces the outdated declarations among `globals`, which are also all that call them.
pub(super) fn upgrade(module: &mut Module, globals: &[Global]) {
    let funcs: Vec<Func> = globals.iter().filter_map(|&global| module.as_func(global)).collect();
    let mut successors = FxHashMap::default();
    for &func in &funcs {
        if let Some((name, ty, attrs)) = current_form(module, func) {
            module.rename_global(func, None);
            successors.insert(Global::from(func), module.declare(name, ty, CallingConv::C, attrs));
        }
    }
    for &func in funcs.iter().filter(|_| !successors.is_empty()) {
        module.edit_body(func, |module, body| {
            for inst in body.insts().collect::<Vec<Inst>>() {
                if let Some(&successor) = body.callee(inst).and_then(|callee| successors.get(&callee.as_global()?)) {
                    redirect(module, body, inst, successor);
                }
            }
        });
    }
    for func in funcs {
        let is_debug = matches!(
            module.global_name(func),
            b"llvm.dbg.value" | b"llvm.dbg.declare" | b"llvm.dbg.assign" | b"llvm.dbg.label"
        );
        if successors.contains_key(&func.into())
            || (is_debug && module.dialect.debug_records && !is_called(module, func, globals))
        {
            module.remove_global(func);
        }
    }
}

/// Calls to `llvm.dbg.*` in forms that LLVM has retired are plain calls, which no record replaces.
fn is_called(module: &Module, callee: Func, globals: &[Global]) -> bool {
    let mut bodies = globals.iter().filter_map(|&global| module.body(module.as_func(global)?));
    bodies.any(|body| body.insts().any(|inst| module.called_function(body, inst) == Some(callee)))
}

/// The name, type and attributes that an intrinsic has in its module's dialect, unless it has them already.
fn current_form(module: &Module, func: Func) -> Option<(String, Type, AttrList)> {
    let (intrinsic, attrs) =
        (module.intrinsic(func).filter(|_| !module.dialect.typed_pointers)?, module.function(func).attrs);
    if let (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[_, object]) =
        (intrinsic, &*module.signature(func).params)
        && module.dialect.has(Feature::UnsizedLifetimes)
    {
        let name = format!("llvm.{intrinsic}.p{}", module.address_space(object)?);
        return Some((name, module.function_type(Type::VOID, &[object]), without_first_param(module, attrs)));
    }
    let (old, ty) = (module.global_text(func), module[func].value_type());
    // The name of a struct may have dots, so that there is no telling where it ends.
    let has_pointers =
        module.ty(ty).parts().any(|part| module.is_pointer(module.scalar_type(part))) && !old.contains("s_");
    let name = old.split('.').map(without_pointee).collect::<Vec<_>>().join(".");
    let is_free = module.find_global(&name).is_none_or(|holder| module[holder].value_type() == ty);
    (has_pointers && name != old && is_free).then_some((name, ty, attrs))
}

/// `p1` for `p1i8`, and `v4p0` for `v4p0f32`.
pub(super) fn without_pointee(overload: &str) -> &str {
    fn after_number(text: &str, letter: char) -> Option<&str> {
        let number = text.strip_prefix(letter).filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))?;
        Some(number.trim_start_matches(|digit: char| digit.is_ascii_digit()))
    }
    let pointee = after_number(after_number(overload, 'v').unwrap_or(overload), 'p').unwrap_or_default();
    &overload[..overload.len() - pointee.len()]
}

fn without_first_param(module: &Module, list: AttrList) -> AttrList {
    let sets = module.attr_sets(list);
    module.attr_list(sets.function(), sets.result(), sets.params().get(1..).unwrap_or_default())
}

fn redirect(module: &Module, body: &mut Body, inst: Inst, successor: Global) {
    let ty = module[successor].value_type();
    let (Op::Call(call), &[_, object]) = (body[inst].op, body.arguments(inst)) else {
        return body.set_operand(inst, body.operands(inst).len() - 1, successor);
    };
    if call.ty == ty {
        return body.set_operand(inst, body.operands(inst).len() - 1, successor);
    }
    // A marker may now name only a whole `alloca`. Without it the object just lives longer.
    match whole_alloca(module, body, object) {
        Some(alloca) => {
            body[inst].op = Op::Call(Call::new(ty, call.conv, without_first_param(module, call.attrs)));
            body.set_operands(inst, &[alloca, successor.into()]);
        }
        None => body.erase(inst),
    }
}

fn whole_alloca(module: &Module, body: &Body, mut pointer: Value) -> Option<Value> {
    // Unreachable code may hold a cycle.
    for _ in 0..body.inst_bound() {
        let inst = pointer.as_inst()?;
        let is_zero = |index: &Value| index.as_const().is_some_and(|index| module.is_zero(index));
        match body[inst].op {
            Op::Alloca { .. } => return Some(pointer),
            Op::Cast(CastOp::Bitcast) => {}
            Op::Gep(_) if body.operands(inst)[1..].iter().all(is_zero) => {}
            _ => return None,
        }
        pointer = body.operand(inst, 0);
    }
    None
}
