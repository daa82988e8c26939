//! What holds with no option set: the same bits, and nothing merged or moved that is not understood.

use sinter_fusion::{FuseOptions, Fusion, Obstacle, Resource, fuse};
use sinter_gpu::plan::{Arg, Launch, PointerField};
use sinter_gpu::{Plan, Target};
use sinter_ir::Module;

use crate::harness::*;

const CUDA: &str = r#"target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare void @llvm.nvvm.barrier0() convergent
declare i32 @llvm.nvvm.barrier0.popc(i32) convergent
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) convergent
declare i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1), i32)
"#;

/// A CUDA kernel whose `code` computes `%new` from `%old`, or from its address `%from`.
fn cuda(name: &str, attributes: &str, code: &str) -> String {
    format!(
        "define ptx_kernel void @{name}(ptr addrspace(1) %in, ptr addrspace(1) %out) {attributes} {{
        entry:
          %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
          %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()  %first = mul i32 %block, %size  %x = add i32 %first, %lane
          %from = getelementptr i32, ptr addrspace(1) %in, i32 %x  %old = load i32, ptr addrspace(1) %from
          {code}
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %x  store i32 %new, ptr addrspace(1) %to
          br label %leave
        leave:
          ret void
        }}\n"
    )
}

const TRIPLE: &str = "%new = mul i32 %old, 3";

/// `@first` into `mid` and `@second` out of it, in two warps.
fn chain() -> Plan {
    plan([launch("first", &[64], &[32], ["a", "mid"]), launch("second", &[64], &[32], ["mid", "b"])])
}

/// Fuses with the default options. It runs nothing, since the interpreter may know these kernels no better.
#[track_caller]
fn fuse_text(text: &str, plan: &Plan) -> (Module, Fusion) {
    let mut module = parse(text);
    let fusion = fuse(&mut module, plan, &FuseOptions::default()).unwrap();
    module.verify().unwrap();
    (module, fusion)
}

#[track_caller]
fn fuse_cuda(kernels: &[String], plan: &Plan) -> (Module, Fusion) {
    fuse_text(&format!("{CUDA}{}", kernels.concat()), plan)
}

#[track_caller]
fn fuse_spir(kernels: &[String], plan: &Plan) -> (Module, Fusion) {
    fuse_text(&module(kernels).to_string(), plan)
}

fn obstacle(fusion: &Fusion) -> Option<&Obstacle> {
    fusion.groups.iter().find_map(|group| Some(&group.apart.as_ref()?.obstacle))
}

/// Small floats, with `operation` applied.
fn on_floats(operation: &str) -> String {
    format!("%f = bitcast i32 %old to float  %g = {operation}  %new = bitcast float %g to i32")
}

#[test]
fn a_stored_product_is_not_contracted_but_one_within_a_kernel_may_be() {
    let kernels = [
        cuda("first", "", &on_floats("fmul contract float %f, %f")),
        cuda(
            "second",
            "",
            &format!(
                "%own = bitcast i32 %lane to float {}",
                on_floats("fmul contract float %own, %own  %h = fsub contract float %f, %g")
                    .replace("float %g to", "float %h to")
            ),
        ),
    ];
    let (module, fusion) = fuse_cuda(&kernels, &chain());
    assert_eq!(fusion.groups.len(), 1);
    assert_same_results((&parse(&format!("{CUDA}{}", kernels.concat())), &chain()), (&module, &fusion.plan));
    let text = module.to_string();
    assert_eq!(
        ["fmul float", "fmul contract", "fsub contract"].map(|words| text.matches(words).count()),
        [1, 1, 1],
        "{text}"
    );
}

#[test]
fn for_libnvvm_a_stored_product_is_rounded_by_name() {
    let kernels = [
        cuda("first", "", &on_floats("fmul float %f, %f")),
        cuda("second", "", &on_floats("fadd float %f, 1.0")),
        "!nvvmir.version = !{!0}  !0 = !{i32 2, i32 0}".to_owned(),
    ];
    let text = fuse_cuda(&kernels, &chain()).0.to_string();
    assert!(
        text.contains("call float @llvm.nvvm.mul.rn.f(") && !text.contains("call float @llvm.arithmetic.fence"),
        "{text}"
    );
}

#[test]
fn nothing_follows_work_items_that_may_leave_ahead_of_others() {
    let waits = [
        "call void @llvm.nvvm.barrier0()  %new = add i32 %old, 1",
        "%new = call i32 @llvm.nvvm.barrier0.popc(i32 %old)",
        "%new = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %old, i32 1, i32 31)",
    ];
    let tests = [
        ("icmp ult i32 %x, 50", true),
        ("icmp ne i32 %x, 7", true),
        ("icmp sgt i32 %old, 0", true),
        ("icmp ult i32 %x, 64", false),
        ("icmp eq i32 %block, 0", false),
    ];
    for (wait, (test, diverges)) in waits.into_iter().flat_map(|wait| tests.map(|test| (wait, test))) {
        let leaves =
            cuda("first", "", &format!("%stays = {test}  br i1 %stays, label %stay, label %leave  stay: {wait}"));
        let fusion = fuse_cuda(&[leaves, cuda("second", "", wait)], &chain()).1;
        assert_eq!(matches!(obstacle(&fusion), Some(Obstacle::DivergentExit(_))), diverges, "{test}; {wait}\n{fusion}");
        assert_eq!(fusion.groups.len(), 1 + usize::from(diverges));
    }
}

#[test]
fn no_load_of_what_is_written_goes_through_a_read_only_cache() {
    let loads = [
        "%new = call i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1) %from, i32 4)",
        "%new = load i32, ptr addrspace(1) %from, !invariant.load !{}",
        r#"%new = call i32 asm "ld.global.nc.u32 $0, [$1];", "=r,l"(ptr addrspace(1) %from) readnone"#,
    ];
    for load in loads {
        let (module, fusion) = fuse_cuda(&[cuda("first", "", TRIPLE), cuda("second", "", load)], &chain());
        let text = module.to_string();
        assert!(
            fusion.groups.len() == 1
                && !["call i32 @llvm.nvvm.ldg", "invariant", ".nc", "readnone\n"]
                    .iter()
                    .any(|hint| text.contains(hint)),
            "{text}"
        );
    }
}

#[test]
fn a_variable_that_is_written_is_not_read_through_the_cache() {
    let kernels = [
        "@total = addrspace(1) global [64 x i32] zeroinitializer\n".to_owned(),
        cuda(
            "first",
            "",
            &format!(
                "{TRIPLE}  %slot = getelementptr i32, ptr addrspace(1) @total, i32 %x  store i32 %old, ptr addrspace(1) %slot"
            ),
        ),
        cuda(
            "second",
            "",
            "%slot = getelementptr i32, ptr addrspace(1) @total, i32 %x  %new = call i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1) %slot, i32 4)",
        ),
    ];
    let (module, fusion) = fuse_cuda(&kernels, &chain());
    assert!(fusion.groups.len() == 1 && !module.to_string().contains("call i32 @llvm.nvvm.ldg"), "{module}");
}

#[test]
fn the_fused_kernel_states_its_group_and_keeps_within_every_bound() {
    let kernels = [cuda("first", r#""nvvm.maxntid"="128""#, TRIPLE), cuda("second", r#""nvvm.maxntid"="16""#, TRIPLE)];
    for first in [&[64][..], &[]] {
        let (module, fusion) = fuse_cuda(
            &kernels,
            &plan([launch("first", &[64], first, ["a", "mid"]), launch("second", &[64], &[], ["mid", "b"])]),
        );
        let [Launch { kernel, range, .. }] = &fusion.plan.launches[..] else { panic!("{fusion}") };
        assert_eq!(range.local(), Some([16, 1, 1]));
        assert_eq!(Target::Nvptx.largest_group(&module, module.find_function(kernel).unwrap()), Some(16));
    }
}

#[test]
fn float_modes_and_unknown_properties_must_be_equal_and_are_kept() {
    for property in [
        r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
        r#""unsafe-fp-math"="true""#,
        r#""nvvm.cluster_dim"="2""#,
        r#""not-yet-invented"="1""#,
    ] {
        let (module, fusion) = fuse_cuda(&["first", "second"].map(|name| cuda(name, property, TRIPLE)), &chain());
        assert!(fusion.groups.len() == 1 && module.to_string().contains(property), "{module}");
        let fusion = fuse_cuda(&[cuda("first", property, TRIPLE), cuda("second", "", TRIPLE)], &chain()).1;
        assert_eq!(
            obstacle(&fusion),
            Some(&Obstacle::Incompatible { property: property.split('"').nth(1).unwrap().to_owned() })
        );
    }
}

#[test]
fn execution_modes_must_be_equal_and_are_kept() {
    let towards_zero = |kernels: &[&str]| {
        let entries: Vec<String> =
            kernels.iter().map(|kernel| format!("!{{ptr @{kernel}, i32 4463, i32 32}}")).collect();
        let nodes: String =
            entries.iter().enumerate().map(|(number, entry)| format!("!{number} = {entry}\n")).collect();
        let list = format!("!spirv.ExecutionMode = !{{{}}}\n{nodes}", ["!0", "!1"][..kernels.len()].join(", "));
        fuse_spir(&[mapper("first", "", "%x", "%x"), mapper("second", "", "%x", "%x"), list], &chain())
    };
    assert_eq!(towards_zero(&["first"]).1.groups.len(), 2);
    let text = towards_zero(&["first", "second"]).0.to_string();
    assert!(
        text.contains("!{ptr @fused_first_second, i32 4463, i32 32}") && text.matches("4463").count() == 1,
        "{text}"
    );
}

#[test]
fn an_unknown_function_pins_its_launch_whatever_it_is_called() {
    for (declaration, call) in [
        ("declare i32 @_Z4stepii(i32, i32) readnone", "call i32 @_Z4stepii(i32 1, i32 2)"),
        ("declare i32 @llvm.nvvm.yet.to.be.invented() readnone", "call i32 @llvm.nvvm.yet.to.be.invented()"),
    ] {
        let kernels =
            [cuda("first", "", TRIPLE), cuda("second", "", &format!("%new = {call}")), declaration.to_owned()];
        let plan = plan([launch("first", &[128], &[64], ["a", "mid"]), launch("second", &[32], &[16], ["mid", "b"])]);
        let fusion = fuse_cuda(&kernels, &plan).1;
        assert_eq!(fusion.plan.launches.last().unwrap().range, plan.launches[1].range, "{fusion}");
    }
}

#[test]
fn a_helper_with_other_float_modes_is_not_inlined() {
    let helper = r#"define float @flushing(float %v) "denormal-fp-math-f32"="preserve-sign" { %w = fmul float %v, %v  ret float %w }"#;
    let calls = cuda("second", "", &on_floats("call float @flushing(float %f)"));
    let (module, fusion) = fuse_cuda(&[cuda("first", "", TRIPLE), calls, helper.to_owned()], &chain());
    assert!(fusion.groups.len() == 1 && module.to_string().contains("call float @flushing("), "{module}");
}

#[test]
fn a_pointer_in_a_value_may_point_anywhere_unless_the_plan_says_where() {
    let through = "define spir_kernel void @through(ptr byval({ptr addrspace(1)}) %slice) {
        %x = call i64 @_Z13get_global_idj(i32 0)  %start = load ptr addrspace(1), ptr %slice
        %to = getelementptr i32, ptr addrspace(1) %start, i64 %x  store i32 7, ptr addrspace(1) %to  ret void }";
    let launches_left = |pointers: &[PointerField]| {
        let writes = Launch::new("through", usual("own", ["a", "b"]).range, [Arg::bytes([0; 8], pointers.to_vec())]);
        fuse_spir(&[through.to_owned(), own()], &plan([writes, usual("own", ["mid", "b"])])).1.groups.len()
    };
    assert_eq!([launches_left(&[]), launches_left(&[PointerField::new(0, "mid", 0)])], [2, 1]);
}

#[test]
fn sub_groups_keep_their_shape() {
    let sums = kernel(
        "sums",
        "",
        &format!(
            "%v = trunc i64 %x to i32  %sum = call i32 @_Z20sub_group_reduce_addi(i32 %v)  %row = mul i64 %y, 8  %i = add i64 %row, %x  %w = zext i32 %sum to i64  %j = and i64 %w, 63 {}",
            copy("%j", "%i", "")
        ),
    );
    let kernels = [sums, own(), "declare i32 @_Z20sub_group_reduce_addi(i32) convergent".to_owned()];
    let fusion = fused(&kernels, &plan([launch("sums", &[8, 8], &[4, 4], ["a", "mid"]), usual("own", ["mid", "b"])])).1;
    assert_eq!((fusion.groups.len(), fusion.plan.launches[0].range.local()), (1, Some([4, 4, 1])));
}

#[test]
fn what_is_really_passed_fits_the_device() {
    let chain_with = |parameter: &str, code: &str, arg: &dyn Fn(usize) -> Arg| {
        let with_extra = |step| {
            let mut launch = usual("step", ["a", "a"]);
            launch.args.push(arg(step));
            launch
        };
        let step = kernel(
            "step",
            parameter,
            &format!(
                "{code}  %j = and i64 %k, 63  %from = getelementptr i32, ptr addrspace(1) %in, i64 %x  %old = load i32, ptr addrspace(1) %from  %n = trunc i64 %j to i32  %new = add i32 %old, %n  store i32 %new, ptr addrspace(1) %from"
            ),
        );
        let fusion = fuse_spir(&[step], &plan((0..10).map(with_extra).collect::<Vec<_>>())).1;
        obstacle(&fusion).cloned()
    };
    let tables = chain_with(", ptr addrspace(2) %table", "%k = load i64, ptr addrspace(2) %table", &|step| {
        Arg::buffer(format!("table{step}"))
    });
    assert_eq!(tables, Some(Obstacle::Limit { resource: Resource::ConstantArguments, needed: 9, limit: 8 }));
    let large = |step| Arg::Bytes { bytes: vec![step as u8; 400], constant: true, pointers: Vec::new() };
    let structs = chain_with(
        ", ptr byval([50 x i64]) %table",
        "%at = getelementptr i64, ptr %table, i64 %local  %k = load i64, ptr %at",
        &large,
    );
    assert!(
        matches!(structs, Some(Obstacle::Limit { resource: Resource::ParameterBytes, limit: 1024, .. })),
        "{structs:?}"
    );
}

#[test]
fn an_image_is_not_written_and_read_in_one_kernel() {
    let kernels = [
        "%opencl.image1d_wo_t = type opaque  %opencl.image1d_ro_t = type opaque
         declare void @_Z12write_imagei14ocl_image1d_woiDv4_i(ptr addrspace(1), i32, <4 x i32>)
         declare <4 x i32> @_Z11read_imagei14ocl_image1d_roi(ptr addrspace(1), i32) readonly\n"
            .to_owned(),
        kernel(
            "first",
            "",
            "%i = trunc i64 %x to i32  call void @_Z12write_imagei14ocl_image1d_woiDv4_i(ptr addrspace(1) %out, i32 %i, <4 x i32> zeroinitializer)",
        ),
        kernel(
            "second",
            "",
            "%i = trunc i64 %x to i32  %v = call <4 x i32> @_Z11read_imagei14ocl_image1d_roi(ptr addrspace(1) %in, i32 %i)  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i64 %x  store <4 x i32> %v, ptr addrspace(1) %to",
        ),
    ];
    let one_group = plan([launch("first", &[16], &[16], ["a", "mid"]), launch("second", &[16], &[16], ["mid", "b"])]);
    assert_eq!(
        obstacle(&fuse_spir(&kernels, &one_group).1),
        Some(&Obstacle::ConstantCache { buffer: "mid".to_owned() })
    );
}

#[test]
fn the_report_names_a_budget_that_ran_out() {
    let report = |change: fn(&mut FuseOptions)| {
        let mut options = aggressive();
        change(&mut options);
        let kernels =
            [mapper("first", "%i = xor i64 %x, 5", "%x", "%i"), mapper("second", "%i = xor i64 %x, 9", "%i", "%x")];
        fuse(&mut module(&kernels), &chain(), &options).unwrap().to_string()
    };
    assert!(report(|options| options.code_budget = 10).contains("the budget for fused code is 10"));
    assert!(report(|options| options.solver_budget = 1).contains("the solver's budget ran out"));
    assert!(!report(|_| ()).contains("budget"));
}
