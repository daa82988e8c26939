//! Inputs for the benchmarks, the measurement of scaling, and LLVM's tools to set beside them.

pub mod inputs;
mod opt;
pub mod scaling;

pub use opt::Opt;

/// Keeps the libraries on this thread, since a build of the whole workspace turns their `parallel` feature on.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has used the pool yet");
}

/// The passes that are compared with LLVM's of the same names.
pub const SCALAR_PASSES: &str = "always-inline,sroa,sccp,instsimplify,early-cse,simplifycfg,adce,globaldce";
