//! Short ways to write kernels and plans, and the one check that all tests share.

use sinter_fusion::{
    Fate, FuseOptions, FusedLaunch, Fusion, LaunchId, Obstacle, Reach, Schedule, analyze, apply, fuse,
};
use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};
use sinter_gpu::{NdRange, Plan};
use sinter_interp::{Options, Workload, compare};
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

/// A kernel that writes the sum of elements `first` and `second` to `write`, once `code` has computed them.
pub(crate) fn adder(name: &str, code: &str, [first, second]: [&str; 2], write: &str) -> String {
    let sum = format!(
        "%p = getelementptr i32, ptr addrspace(1) %in, i64 {first}  %u = load i32, ptr addrspace(1) %p
         %q = getelementptr i32, ptr addrspace(1) %in, i64 {second}  %v = load i32, ptr addrspace(1) %q
         %sum = add i32 %u, %v  %to = getelementptr i32, ptr addrspace(1) %out, i64 {write}  store i32 %sum, ptr addrspace(1) %to"
    );
    kernel(name, "", &format!("{code}\n{sum}"))
}

/// `@stencil` adds each element to the next, so no group has all that it reads.
pub(crate) fn stencil() -> String {
    adder("stencil", "%i = add i64 %x, 1", ["%x", "%i"], "%x")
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

pub(crate) fn parse(text: &str) -> Module {
    sinter_parser::parse_verified(text, &Default::default()).unwrap_or_else(|error| panic!("{error}")).module
}

pub(crate) fn module(kernels: &[String]) -> Module {
    parse(&format!("{PRELUDE}{}", kernels.concat()))
}

#[track_caller]
pub(crate) fn assert_same_results(before: (&Module, &Plan), after: (&Module, &Plan)) {
    after.0.verify().unwrap_or_else(|errors| panic!("{errors}\n{}", after.0));
    let [before, after] = [before, after].map(|(module, plan)| Workload { module, plan });
    compare(before, after, Options::default()).unwrap_or_else(|mismatch| panic!("{mismatch}\n{}", after.module));
}

/// The plans of these tests are too small for a cost to mean anything.
pub(crate) fn aggressive() -> FuseOptions {
    let mut options = FuseOptions::default();
    options.aggressive = true;
    options
}

#[track_caller]
pub(crate) fn fused(kernels: &[String], plan: &Plan) -> (Module, Fusion) {
    let original = module(kernels);
    let mut module = original.clone();
    let fusion = fuse(&mut module, plan, &aggressive()).unwrap();
    assert_same_results((&original, plan), (&module, &fusion.plan));
    (module, fusion)
}

/// Checks the report, less its lines that name the fused kernel, give advice or estimates, or count launches.
#[track_caller]
pub(crate) fn check(kernels: &[String], launches: impl Into<Vec<Launch>>, expected: &[&str]) {
    let report = fused(kernels, &plan(launches)).1.to_string();
    let is_left_out = |line: &str| {
        ["are fused into", "to fuse them:", "estimate:", "launches: "].iter().any(|words| line.contains(words))
    };
    assert_eq!(
        report.lines().filter(|line| !is_left_out(line)).map(str::trim).collect::<Vec<_>>(),
        expected,
        "{report}"
    );
}

/// How far the dependences between two launches of one range reach if every work-item keeps its place.
///
/// This asks the checker, with no search that could find a better place for them. What it accepts is run.
#[track_caller]
pub(crate) fn reach_in_place(kernels: &[String], launches: [Launch; 2]) -> Reach {
    let (original, plan) = (module(kernels), plan(launches));
    let mut analysed = original.clone();
    let analysis = analyze(&mut analysed, &plan, &aggressive()).unwrap();
    for (reach, after_barrier) in [(Reach::Item, false), (Reach::Group, true)] {
        let [mut both, second] = [0, 1].map(|launch| FusedLaunch::alone(&analysis, LaunchId::new(launch)));
        both.phases.extend(second.phases);
        both.phases[1].after_barrier = after_barrier;
        let mut module = analysed.clone();
        match apply(&mut module, &analysis, &Schedule { launches: vec![both] }) {
            Ok(fusion) => {
                assert_same_results((&original, &plan), (&module, &fusion.plan));
                return reach;
            }
            Err(Obstacle::Dependence(_)) => {}
            Err(other) => panic!("{other}"),
        }
    }
    Reach::Launch
}

/// The launch and the argument behind each argument of the first fused launch.
pub(crate) fn sources(fusion: &Fusion) -> Vec<(usize, usize)> {
    fusion.groups[0].arguments.iter().map(|source| (source.launch.index(), source.arg.index())).collect()
}

/// What became of the temporaries of the first fused launch.
pub(crate) fn fates(fusion: &Fusion) -> Vec<Fate> {
    fusion.groups[0].temporaries.iter().map(|temporary| temporary.fate).collect()
}
