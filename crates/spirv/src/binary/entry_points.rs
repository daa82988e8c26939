//! Kernels that are also called, which neither SPIR-V nor a recent LLVM allows.

use rustc_hash::FxHashMap;
use sinter_ir::{CallingConv, Func, Inst, Linkage, Module, Symbol, Type};

pub(super) fn is_kernel(module: &Module, func: Func) -> bool {
    module.function(func).conv == CallingConv::SPIR_KERNEL && module.is_defined(func)
}

/// Makes the callers of each kernel call an ordinary function that does the same.
pub(super) fn separate_called_kernels(module: &mut Module) {
    let mut copies = FxHashMap::<Func, Func>::default();
    let mut callers: Vec<Func> = module.functions().collect();
    while let Some(caller) = callers.pop() {
        for (call, kernel) in kernel_calls(module, caller) {
            let copy = *copies.entry(kernel).or_insert_with(|| {
                callers.push(copy_as_function(module, kernel));
                callers[callers.len() - 1]
            });
            let callee = module.const_pointer_cast(copy.into(), callee_type(module, caller, call));
            let body = module.body_mut(caller).expect("it has a call");
            body.set_operand(call, body.operands(call).len() - 1, callee);
            body[call].op.as_call_mut().expect("it is a call").conv = CallingConv::SPIR_FUNC;
        }
    }
}

fn callee_type(module: &Module, caller: Func, call: Inst) -> Type {
    let body = module.body(caller).expect("it has a call");
    module.type_of(body, body.callee(call).expect("it is a call"))
}

fn kernel_calls(module: &Module, caller: Func) -> Vec<(Inst, Func)> {
    let Some(body) = module.body(caller) else { return Vec::new() };
    let callee = |call| module.function_under_casts(body.callee(call)?);
    body.insts().filter_map(|call| Some((call, callee(call).filter(|&func| is_kernel(module, func))?))).collect()
}

fn copy_as_function(module: &mut Module, kernel: Func) -> Func {
    let copy = module.clone_function(kernel, [module.global_name(kernel), b".called"].concat());
    module.function_mut(copy).conv = CallingConv::SPIR_FUNC;
    module[copy].symbol = internal();
    copy
}

/// The symbol of something that only its module sees.
pub(super) fn internal() -> Symbol {
    let mut symbol = Symbol::default();
    (symbol.linkage, symbol.dso_local) = (Linkage::Internal, true);
    symbol
}
