//! What a module says of itself: its target, its kernels and its version.

use sinter_ir::{CallingConv, DataLayout, Func, Handle, Module, Type};

use super::NvvmError;
use crate::target::Target;

const TRIPLE: &str = "nvptx64-nvidia-cuda";
const LAYOUT: &str = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-\
                      v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";
const IR_VERSION: [i64; 2] = [2, 0];
const DEBUG_INFO_VERSION: [i64; 2] = [3, 1];

/// Sets libNVVM's triple and data layout, provided that nothing moves in memory by that.
pub(super) fn retarget(module: &mut Module) -> Result<(), NvvmError> {
    if module.triple.split('-').next() != Some("nvptx64") {
        return Err(NvvmError::Target { triple: module.triple.clone() });
    }
    TRIPLE.clone_into(&mut module.triple);
    // A module that states no layout has its target's.
    let stated = if *module.data_layout() == DataLayout::default() { Vec::new() } else { layouts(module) };
    module.set_data_layout(LAYOUT.parse().expect("this layout is valid"));
    match stated.iter().zip(layouts(module)).position(|(before, after)| *before != after) {
        Some(index) => Err(NvvmError::Layout { ty: module.speller().ty(Type::from_index(index)) }),
        None => Ok(()),
    }
}

/// The size of each type that has one, and then the offsets of its fields.
fn layouts(module: &Module) -> Vec<Option<Vec<u64>>> {
    let of_type = |index| {
        let layout = module.layout(Type::from_index(index))?;
        Some([&[layout.alloc_size()], layout.field_offsets()].concat())
    };
    (0..module.type_bound()).map(of_type).collect()
}

pub(super) fn describe(module: &mut Module) {
    let is_marked = |&func: &Func| module.function(func).conv == CallingConv::PTX_KERNEL;
    for kernel in module.functions().filter(is_marked).collect::<Vec<Func>>() {
        module.function_mut(kernel).conv = CallingConv::C;
        if !Target::Nvptx.is_kernel(module, kernel) {
            Target::Nvptx.annotate_kernel(module, kernel);
        }
    }
    let has_debug_info = module.named_metadata("llvm.dbg.cu").is_some_and(|units| !units.is_empty());
    let numbers = IR_VERSION.into_iter().chain(DEBUG_INFO_VERSION.into_iter().filter(|_| has_debug_info));
    let version = module.tuple(numbers.map(|number| module.md_int(Type::I32, number)));
    *module.named_metadata_mut("nvvmir.version") = vec![version];
    module.settle();
}
