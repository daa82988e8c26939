//! A runtime that fuses each plan as it arrives, and reuses a fused module for as long as its facts hold.
//!
//! ```sh
//! cargo run --example cache_fusions
//! ```

use std::error::Error;

use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};
use sinter_gpu::{BindError, NdRange, Plan};
use sinter_interp::Interpreter;
use sinter_ir::Module;
use sinter_passes::fusion::{FuseOptions, Fusion, fuse};

const KERNELS: &str = r#"
target triple = "spir64"
declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @scale(ptr addrspace(1) %in, ptr addrspace(1) %out, float %factor) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  %x = load float, ptr addrspace(1) %from
  %y = fmul float %x, %factor
  store float %y, ptr addrspace(1) %to
  ret void
}"#;

struct Runtime {
    library: Module,
    /// A real runtime would keep the driver's compiled program beside each module.
    cache: Vec<(Module, Fusion)>,
}

impl Runtime {
    /// A module and the plan to run on it, which together do what `plan` asks.
    fn prepare(&mut self, plan: &Plan) -> Result<(&Module, Plan), BindError> {
        let hit = self.cache.iter().enumerate().find_map(|(at, (_, fusion))| Some((at, fusion.reuse_for(plan)?)));
        if let Some((at, fused)) = hit {
            return Ok((&self.cache[at].0, fused));
        }
        // Copying the kernels out costs what they cost, however large the library is.
        let mut module = self.library.extract(plan.bind(&self.library)?.into_iter().map(Into::into));
        let fusion = fuse(&mut module, plan, &FuseOptions::default())?;
        let (at, fused) = (self.cache.len(), fusion.plan.clone());
        self.cache.push((module, fusion));
        Ok((&self.cache[at].0, fused))
    }
}

/// Scales `len` floats by `gain`, which may be baked in, and then by `volume`, which may not.
fn plan(len: u64, gain: f32, volume: f32) -> Result<Plan, Box<dyn Error>> {
    let (range, floats) = (NdRange::new(&[len], None, None)?, Buffer::new(ScalarType::F32, len));
    let scale = |from, to, factor| Launch::new("scale", range, [Arg::buffer(from), Arg::buffer(to), factor]);
    Ok(Plan::new(
        [("in", floats.with_init(Init::Iota)), ("mid", floats.with_temp(true)), ("out", floats)],
        [scale("in", "mid", Arg::constant(gain)), scale("mid", "out", Arg::scalar(volume))],
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    let library = sinter_parser::parse_verified(KERNELS, &Default::default())?.module;
    let mut runtime = Runtime { library, cache: Vec::new() };
    for (len, gain, volume) in [(256, 2.0, 0.5), (256, 2.0, 0.25), (256, 3.0, 0.25), (512, 3.0, 0.25), (256, 2.0, 1.0)]
    {
        let (plan, cached) = (plan(len, gain, volume)?, runtime.cache.len());
        let expected = Interpreter::new(&runtime.library, Default::default()).run(&plan)?;
        let (module, fused) = runtime.prepare(&plan)?;
        Interpreter::new(module, Default::default()).run(&fused)?.refines(&expected)?;
        let how = if runtime.cache.len() == cached { "from the cache" } else { "fused anew" };
        println!("{len} elements, gain {gain}, volume {volume}: {how}");
    }
    assert_eq!(runtime.cache.len(), 3, "only the volume may change without a new fusion");
    Ok(())
}
