//! Short ways to write kernels and plans, and the one check that all tests share.

use sinter_fusion::{FuseOptions, Fusion, fuse};
use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};
use sinter_gpu::{NdRange, Plan};
use sinter_interp::{Interpreter, Options};
use sinter_ir::Module;

const PRELUDE: &str = r#"target triple = "spir64"
declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z12get_group_idj(i32)
declare i64 @_Z15get_global_sizej(i32)
declare void @_Z7barrierj(i32) convergent
declare i64 @_Z3minmm(i64, i64)
"#;

/// A kernel of `%in`, `%out` and `extra` parameters, whose `code` can use the ids `%x`, `%y`, `%local`, `%group` and `%width`.
pub(crate) fn kernel(name: &str, extra: &str, code: &str) -> String {
    format!(
        "define spir_kernel void @{name}(ptr addrspace(1) %in, ptr addrspace(1) %out{extra}) {{
        entry:
          %x = call i64 @_Z13get_global_idj(i32 0)
          %y = call i64 @_Z13get_global_idj(i32 1)
          %local = call i64 @_Z12get_local_idj(i32 0)
          %group = call i64 @_Z12get_group_idj(i32 0)
          %width = call i64 @_Z15get_global_sizej(i32 0)
          {code}
          ret void
        }}\n"
    )
}

/// `out[write] = 3 * in[read]`, with names that end in `tag`.
pub(crate) fn copy(read: &str, write: &str, tag: &str) -> String {
    format!(
        "%from{tag} = getelementptr i32, ptr addrspace(1) %in, i64 {read}
         %old{tag} = load i32, ptr addrspace(1) %from{tag}
         %new{tag} = mul i32 %old{tag}, 3
         %to{tag} = getelementptr i32, ptr addrspace(1) %out, i64 {write}
         store i32 %new{tag}, ptr addrspace(1) %to{tag}\n"
    )
}

/// A kernel that copies from element `read` to element `write`, once `code` has computed them.
pub(crate) fn mapper(name: &str, code: &str, read: &str, write: &str) -> String {
    kernel(name, "", &format!("{code}\n{}", copy(read, write, "")))
}

/// `@own` copies each work-item's own element.
pub(crate) fn own() -> String {
    mapper("own", "", "%x", "%x")
}

/// An empty `local` leaves the local size open.
pub(crate) fn launch(kernel: &str, global: &[u64], local: &[u64], buffers: [&str; 2]) -> Launch {
    let range = NdRange::new(global, Some(local).filter(|local| !local.is_empty()), None).unwrap();
    Launch::new(kernel, range, buffers.map(Arg::buffer))
}

/// 64 work-items in groups of 16.
pub(crate) fn usual(kernel: &str, buffers: [&str; 2]) -> Launch {
    launch(kernel, &[64], &[16], buffers)
}

/// Buffers have 256 random elements. `temp` is a temporary, and `zeros` one that starts out as zeros.
pub(crate) fn plan(launches: impl Into<Vec<Launch>>) -> Plan {
    let mut plan = Plan::default();
    plan.launches = launches.into();
    for (seed, arg) in (1..).zip(plan.launches.iter().flat_map(|launch| &launch.args)) {
        if let Arg::Buffer(sinter_gpu::plan::Address { buffer: name, .. }) = arg
            && plan.buffers.get(name).is_none()
        {
            let init = if name == "zeros" { Init::Zero } else { Init::Random(seed) };
            let is_temp = name == "temp" || name == "zeros";
            plan.buffers.insert(name, Buffer::new(ScalarType::U32, 256).with_init(init).with_temp(is_temp));
        }
    }
    plan
}

pub(crate) fn module(kernels: &[String]) -> Module {
    sinter_parser::parse_verified(format!("{PRELUDE}{}", kernels.concat()), &Default::default())
        .unwrap_or_else(|error| panic!("{error}"))
        .module
}

#[track_caller]
pub(crate) fn assert_same_results(before: (&Module, &Plan), after: (&Module, &Plan)) {
    after.0.verify().unwrap_or_else(|errors| panic!("{errors}\n{}", after.0));
    let run = |(module, plan): (&Module, &Plan)| {
        Interpreter::new(module, Options::default()).run(plan).unwrap_or_else(|error| panic!("{error}\n{module}"))
    };
    run(after).refines(&run(before)).unwrap_or_else(|difference| panic!("{difference}\n{}", after.0));
}

#[track_caller]
pub(crate) fn fused(kernels: &[String], plan: &Plan) -> (Module, Fusion) {
    let original = module(kernels);
    let mut module = original.clone();
    let fusion = fuse(&mut module, plan, &FuseOptions::default()).unwrap();
    assert_same_results((&original, plan), (&module, &fusion.plan));
    (module, fusion)
}

/// Checks the report, less its lines that only name the fused kernel or count launches.
#[track_caller]
pub(crate) fn check(kernels: &[String], launches: impl Into<Vec<Launch>>, expected: &[&str]) {
    let report = fused(kernels, &plan(launches)).1.to_string();
    let lines = report.lines().filter(|line| !line.contains("are fused into") && !line.starts_with("launches:"));
    assert_eq!(lines.map(str::trim).collect::<Vec<_>>(), expected, "{report}");
}
