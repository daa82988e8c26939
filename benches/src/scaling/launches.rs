//! How the time and memory of `fuse` grow with the launches of a plan.

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use sinter_gpu::Plan;
use sinter_passes::fusion::{FuseOptions, fuse};

use super::{FACTOR, Ratios};

/// The launches of the small plan.
pub const FEW_LAUNCHES: usize = 1000;

/// The large plan must take less than this many times as long.
pub const MOST_GROWTH: f64 = 15.0;

const TRIES: usize = 3;

/// `step` reads its own element, and `mirror` one of another group, so that it cannot be fused with the launch before.
const KERNELS: &str = r#"target triple = "spir64"
    declare spir_func i64 @_Z13get_global_idj(i32)
    define spir_kernel void @step(ptr addrspace(1) %from, ptr addrspace(1) %to) {
      %i = call spir_func i64 @_Z13get_global_idj(i32 0)
      %source = getelementptr float, ptr addrspace(1) %from, i64 %i
      %x = load float, ptr addrspace(1) %source
      %y = fadd float %x, 1.0
      %target = getelementptr float, ptr addrspace(1) %to, i64 %i
      store float %y, ptr addrspace(1) %target
      ret void
    }
    define spir_kernel void @mirror(ptr addrspace(1) %from, ptr addrspace(1) %to) {
      %i = call spir_func i64 @_Z13get_global_idj(i32 0)
      %opposite = sub i64 65535, %i
      %source = getelementptr float, ptr addrspace(1) %from, i64 %opposite
      %x = load float, ptr addrspace(1) %source
      %target = getelementptr float, ptr addrspace(1) %to, i64 %i
      store float %x, ptr addrspace(1) %target
      ret void
    }"#;

/// One launch, with its buffers by number.
#[derive(Debug)]
struct Launch {
    kernel: &'static str,
    from: usize,
    to: usize,
}

/// A family of plans.
#[derive(Debug)]
pub struct PlanShape {
    /// What it looks like.
    pub name: &'static str,
    launch: fn(usize) -> Launch,
}

/// Every family.
pub const PLAN_SHAPES: &[PlanShape] = &[
    PlanShape { name: "launch-chain", launch: |at| Launch { kernel: "step", from: at, to: at + 1 } },
    PlanShape { name: "launches-in-place", launch: |_| Launch { kernel: "step", from: 0, to: 0 } },
    PlanShape { name: "launch-fan", launch: |at| Launch { kernel: "step", from: 0, to: at + 1 } },
    PlanShape {
        name: "launch-layers",
        launch: |at| Launch { kernel: if at % 4 == 0 { "mirror" } else { "step" }, from: at, to: at + 1 },
    },
];

impl PlanShape {
    /// A buffer is a temporary if one launch writes it and another reads it.
    fn plan(&self, count: usize) -> Plan {
        let launches: Vec<Launch> = (0..count).map(self.launch).collect();
        let last = launches.iter().map(|launch| launch.to).max().unwrap_or(0);
        let buffers = (0..=last).map(|number| {
            let is_temporary = number > 0 && launches.get(number).is_some_and(|next| next.from == number);
            format!(r#""b{number}": {{"type": "f32", "len": 65536, "temp": {is_temporary}}}"#)
        });
        let calls = launches.iter().map(|Launch { kernel, from, to }| {
            let args = format!(r#"[{{"buffer": "b{from}"}}, {{"buffer": "b{to}"}}]"#);
            format!(r#"{{"kernel": "{kernel}", "global": [65536], "local": [64], "args": {args}}}"#)
        });
        let (buffers, calls) = (Vec::from_iter(buffers).join(","), Vec::from_iter(calls).join(","));
        let json = format!(r#"{{"buffers": {{{buffers}}}, "launches": [{calls}]}}"#);
        Plan::from_json(json.as_bytes()).expect("the generated plan is valid")
    }

    /// Sets ten times [`FEW_LAUNCHES`] against that many. Time is the least of three tries, and `heap` is the global allocator.
    pub fn compare(&self, heap: &PeakAlloc) -> Ratios {
        let kernels = sinter_parser::parse(KERNELS).expect("the kernels are valid");
        let [(small, small_bytes), (large, large_bytes)] = [FEW_LAUNCHES, FACTOR * FEW_LAUNCHES].map(|count| {
            let plan = self.plan(count);
            let tries = (0..TRIES).map(|_| {
                let (mut module, before, start) = (kernels.clone(), heap.current_usage(), ThreadTime::now());
                heap.reset_peak_usage();
                fuse(&mut module, &plan, &FuseOptions::default()).expect("the plan fits the kernels");
                (start.elapsed(), heap.peak_usage() - before)
            });
            tries.min().expect("there is a try")
        });
        Ratios { time: large.div_duration_f64(small), memory: large_bytes as f64 / small_bytes as f64, large }
    }
}

#[cfg(test)]
mod tests {
    use super::{FuseOptions, KERNELS, PLAN_SHAPES, fuse};

    #[test]
    fn every_plan_has_launches_to_fuse() {
        for shape in PLAN_SHAPES {
            let mut module = sinter_parser::parse(KERNELS).unwrap();
            let fusion = fuse(&mut module, &shape.plan(8), &FuseOptions::default()).unwrap();
            assert!(fusion.plan.launches.len() < 8, "{}:\n{fusion}", shape.name);
        }
    }
}
