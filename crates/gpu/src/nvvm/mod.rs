//! What NVIDIA's compiler, libNVVM, takes: LLVM 7's dialect, less what it rejects or quietly gives another meaning.
//!
//! ```
//! let module = sinter_parser::parse(
//!     r#"target triple = "nvptx64-nvidia-cuda"
//!        define ptx_kernel void @square(ptr %p) {
//!          %x = load float, ptr %p  %y = fmul float %x, %x  store float %y, ptr %p  ret void
//!        }"#,
//! )?;
//! let text = sinter_gpu::nvvm::convert(&module)?.to_string();
//! assert!(text.contains("%y = call float @llvm.nvvm.mul.rn.f(float %x, float %x)"));
//! assert!(text.contains(r#"!{void (i8*)* @square, !"kernel", i32 1}"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomics;
mod floats;
mod header;
mod inline_ptx;
mod intrinsics;
mod ints;
mod libdevice;
mod symbols;

pub use libdevice::{LIBDEVICE_TRIPLE, call_libdevice};
use sinter_ir::{Body, ConvertError, Dialect, Func, Global, Handle, Inst, Module};

/// Why a module cannot be given to libNVVM. Names and types are as the text spells them.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum NvvmError {
    #[error("libNVVM compiles for nvptx64, but the module's triple is \"{triple}\"")]
    #[non_exhaustive]
    Target { triple: String },
    #[error("the module's data layout lays `{ty}` out otherwise than libNVVM does")]
    #[non_exhaustive]
    Layout { ty: String },
    #[error("`{symbol}` needs {what}, which libNVVM does not have")]
    #[non_exhaustive]
    Unsupported { symbol: String, what: String },
    #[error(transparent)]
    Convert(#[from] ConvertError),
}

/// What a step has no replacement for. Whoever called it knows the global.
struct Lacking(String);

impl Lacking {
    fn in_global(self, module: &Module, global: impl Into<Global>) -> NvvmError {
        NvvmError::Unsupported { symbol: module.speller().global(global), what: self.0 }
    }
}

/// Makes a module for libNVVM that means what this one does, which must be valid.
pub fn convert(source: &Module) -> Result<Module, NvvmError> {
    let mut module = source.clone();
    header::retarget(&mut module)?;
    // These come first, since they have better code for some of what LLVM 7 lacks than its own expansions are.
    call_libdevice(&mut module);
    rewrite(&mut module, |module, _, body, inst| {
        inline_ptx::replace_newer_intrinsic(module, body, inst);
        if body.contains(inst) { atomics::lower(module, body, inst) } else { Ok(()) }
    })?;
    symbols::remove_unused_declarations(&mut module);

    module.convert_to(Dialect::llvm(Dialect::NVVM))?;
    // What NVIDIA's own front ends write may call intrinsics that only they and libNVVM know.
    let trusts_intrinsics = source.dialect.version == Dialect::NVVM;
    rewrite(&mut module, |module, func, body, inst| {
        floats::state_rounding(module, func, body, inst)?;
        if body.contains(inst) { intrinsics::lower(module, body, inst, trusts_intrinsics) } else { Ok(()) }
    })?;
    symbols::legalize(&mut module)?;
    header::describe(&mut module);
    Ok(module)
}

/// Gives `step` every instruction, and then those that it has added.
fn rewrite(
    module: &mut Module,
    mut step: impl FnMut(&Module, Func, &mut Body, Inst) -> Result<(), Lacking>,
) -> Result<(), NvvmError> {
    for func in module.functions().collect::<Vec<Func>>() {
        let done = module.edit_body(func, |module, body| {
            let mut index = 0;
            while index < body.inst_bound() {
                let inst = Inst::from_index(index);
                if body.contains(inst) {
                    step(module, func, body, inst)?;
                }
                index += 1;
            }
            Ok(())
        });
        done.unwrap_or(Ok(())).map_err(|lacking: Lacking| lacking.in_global(module, func))?;
    }
    module.settle();
    Ok(())
}

/// The name of the intrinsic that `inst` calls, after `llvm.`.
fn called_intrinsic<'m>(module: &'m Module, body: &Body, inst: Inst) -> Option<&'m str> {
    let func = module.called_function(body, inst).filter(|_| matches!(body[inst].op, sinter_ir::Op::Call(_)))?;
    str::from_utf8(module.global_name(func).strip_prefix(b"llvm.")?).ok()
}
