//! Passes that work within one function, under LLVM's names.
//!
//! None adds a flag, attribute or intrinsic that is newer than the module's dialect, an integer type of an unusual
//! width, an `llvm.assume` or a lifetime marker.

mod adce;
mod convert;
mod dce;
mod dse;
mod early_cse;
mod edges;
mod infer_address_spaces;
mod inst_combine;
mod inst_simplify;
mod jump_threading;
mod load_store_vectorizer;
mod loop_unroll;
mod mem2reg;
mod promote;
mod repair;
mod sccp;
mod simplify;
mod simplify_cfg;
mod sroa;
mod variables;
mod worklist;

pub use adce::Adce;
pub use dce::Dce;
pub use dse::Dse;
pub use early_cse::EarlyCse;
pub use infer_address_spaces::InferAddressSpaces;
pub use inst_combine::InstCombine;
pub use inst_simplify::InstSimplify;
pub use jump_threading::JumpThreading;
pub use load_store_vectorizer::LoadStoreVectorizer;
pub use loop_unroll::LoopUnroll;
pub use mem2reg::Mem2Reg;
pub use sccp::Sccp;
pub use simplify_cfg::SimplifyCfg;
pub use sroa::Sroa;

use crate::manager::Pipeline;

/// Cheap function passes that bring a front end's output into the form that analyses expect.
pub fn canonicalize() -> Pipeline {
    Pipeline::new().function_pass(Sroa).function_pass(EarlyCse).function_pass(SimplifyCfg).function_pass(InstSimplify)
}

/// The function passes of `default<O2>`.
pub fn optimize() -> Pipeline {
    let tidy = || Pipeline::new().function_pass(InstCombine).function_pass(EarlyCse);
    canonicalize()
        .function_pass(InferAddressSpaces)
        .function_pass(Sccp)
        .then(tidy())
        .function_pass(JumpThreading)
        .function_pass(SimplifyCfg)
        .function_pass(LoopUnroll::default())
        .function_pass(Sccp)
        .function_pass(SimplifyCfg)
        // Unrolling has made the indices into small arrays constant.
        .function_pass(Sroa)
        .then(tidy())
        .function_pass(JumpThreading)
        .function_pass(Dse)
        .function_pass(Adce)
        .function_pass(SimplifyCfg)
        .then(tidy())
}
