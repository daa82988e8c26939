//! What `nvvm::convert` writes, what it refuses, and that the result computes the same.

use sinter_gpu::nvvm;
use sinter_interp::{Interpreter, Options};
use sinter_ir::Module;

fn parse(text: &str) -> Module {
    let module = sinter_parser::parse(format!("target triple = \"nvptx64-nvidia-cuda\"\n{text}")).unwrap();
    module.verify().unwrap();
    module
}

fn convert(module: &Module) -> Module {
    let converted = nvvm::convert(module).unwrap();
    converted.verify().unwrap();
    converted
}

/// `text` has `CHECK` lines for its conversion.
#[track_caller]
fn check(text: &str) {
    let once = convert(&parse(text));
    let converted = once.to_string();
    assert_eq!(convert(&once).to_string(), converted);
    sinter_filecheck::check(text, &converted, &["CHECK"]).unwrap_or_else(|error| panic!("{error}\n{converted}"));
}

#[test]
fn kernels_and_the_version_are_in_metadata() {
    check(
        r#"; CHECK: target datalayout = "e-p:64:64:64-i1:8:8
           ; CHECK: @_a_b = internal global i32 0
           ; CHECK: @"_a_b$1" = internal global i32 0
           ; CHECK: define void @k() #0 {
           ; CHECK: attributes #0 = { nounwind }
           ; CHECK-DAG: @k, !"maxntidx", i32 64}
           ; CHECK-DAG: @k, !"kernel", i32 1}
           ; CHECK-DAG: !{i32 2, i32 0}
           @a.b = internal global i32 0
           @a-b = internal global i32 0
           $k = comdat any
           define hidden ptx_kernel void @k() nounwind uwtable "nvvm.maxntid"="64" section ".text" comdat { ret void }"#,
    );
}

#[test]
fn only_what_may_be_contracted_is_left_to_be() {
    check(
        r#"; CHECK: %loose = fmul contract float %x, %x
           ; CHECK: %fenced = call float asm "mul.rn.f32 $0, $1, 0f3F800000;", "=f,f"(float %loose)
           ; CHECK: %strict = call float @llvm.nvvm.mul.rn.f(float %fenced, float %x)
           ; CHECK: %negated = fsub float -0.000000e+00, %strict
           ; CHECK: %sum = call float @llvm.nvvm.add.rn.f(float %negated, float %x)
           define float @f(float %x) {
             %loose = fmul contract float %x, %x
             %fenced = call float @llvm.arithmetic.fence.f32(float %loose)
             %strict = fmul float %fenced, %x
             %negated = fneg float %strict
             %sum = fadd float %negated, %x
             ret float %sum
           }
           ; CHECK: @llvm.nvvm.mul.rn.ftz.f(
           ; CHECK: @llvm.nvvm.mul.rn.ftz.f(
           ; CHECK: @llvm.nvvm.mul.rn.d(
           define void @flushing(<2 x float> %x, double %y) "denormal-fp-math-f32"="preserve-sign" {
             %a = fmul <2 x float> %x, %x
             %b = fmul double %y, %y
             ret void
           }"#,
    );
}

#[test]
fn atomics_keep_their_ordering_and_scope() {
    check(
        r#"; CHECK: load volatile i32
           ; CHECK: "ld.acquire.sys.b8 $0, [$1];", "=h,l,~{memory}"
           ; CHECK: "fence.sc.gpu; st.release.gpu.shared.b32 [$0], $1;"
           ; CHECK: atomicrmw add {{.*}} syncscope("block") monotonic
           ; CHECK: "atom.relaxed.sys.min.u64 $0, [$1], $2;", "=l,l,n,~{memory}"
           ; CHECK: "atom.release.cta.add.f32 $0, [$1], $2;"
           ; CHECK: "atom.acq_rel.sys.cas.b64 $0, [$1], $2, $3;"
           ; CHECK: "fence.acq_rel.sys;"
           define void @f(ptr %p, ptr addrspace(3) %shared) {
             %a = load atomic i32, ptr %p monotonic, align 4
             %b = load atomic i8, ptr %p acquire, align 1
             store atomic float 1.0, ptr addrspace(3) %shared syncscope("device") seq_cst, align 4
             %c = atomicrmw add ptr %p, i32 1 syncscope("block") monotonic
             %d = atomicrmw umin ptr %p, i64 1 monotonic
             %e = atomicrmw fadd ptr %p, float 1.0 syncscope("block") release
             %f = cmpxchg ptr %p, ptr null, ptr %p release acquire
             fence acquire
             ret void
           }"#,
    );
}

#[test]
fn intrinsics_become_those_of_nvidia_its_library_or_ptx() {
    check(
        r#"; CHECK: call void @llvm.nvvm.barrier0()
           ; CHECK: asm sideeffect "bar.sync $0;", "n,~{memory}"(i32 1)
           ; CHECK: "redux.sync.max.u32 $0, $1, $2;"
           ; CHECK: "mov.u32 $0, %cluster_ctaid.x;"
           ; CHECK: call float @__nv_expf(
           ; CHECK: call double @__nv_powi(double %y, i32 %n)
           ; CHECK: call double @__nv_fmod(
           ; CHECK: call double @llvm.nvvm.round.d(
           ; CHECK-NOT: @llvm.exp
           define void @f(half %x, double %y, i32 %n) {
             call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
             call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 1)
             %a = call i32 @llvm.nvvm.redux.sync.umax(i32 %n, i32 -1)
             %b = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctaid.x()
             %c = call half @llvm.exp.f16(half %x)
             %d = call double @llvm.powi.f64.i32(double %y, i32 %n)
             %e = frem double %y, %y
             %f = call double @llvm.roundeven.f64(double %y)
             ret void
           }"#,
    );
}

#[test]
fn what_libnvvm_lacks_is_named() {
    for (text, part) in [
        ("target triple = \"nvptx-nvidia-cuda\"", "compiles for nvptx64"),
        ("target datalayout = \"e-p3:32:32\"  @g = global ptr addrspace(3) null", "lays `ptr addrspace(3)` out"),
        ("@g = addrspace(3) global i32 0", "`@g` needs an initializer for shared memory"),
        ("@g = thread_local global i32 0", "`thread_local`"),
        ("@a.b = global i32 0", "`@a.b` needs other characters in a visible name"),
        ("define void @f(ptr %p) { %a = atomicrmw add ptr %p, i128 1 monotonic  ret void }", "an atomic `i128`"),
        ("define void @f() { call void @llvm.nvvm.wgmma.fence.sync.aligned()  ret void }", "`@llvm.nvvm.wgmma."),
        ("define void @f() { %a = call float @llvm.copysign.f32(float 1.0)  ret void }", "`@llvm.copysign.f32`"),
        ("define void @f(bfloat %x) { ret void }", "`bfloat`"),
    ] {
        let module = sinter_parser::parse(format!("target triple = \"nvptx64\"\n{text}")).unwrap();
        let error = nvvm::convert(&module).unwrap_err().to_string();
        assert!(error.contains(part), "{text}\ngives {error}");
    }
}

/// `code` leaves the same in `%r` after conversion, and has no `gone` then.
#[track_caller]
fn check_same(gone: &str, result: &str, code: &str) {
    let module = parse(&format!("define {result} @f() {{\n{code}\nret {result} %r\n}}"));
    let converted = convert(&module);
    assert!(!converted.to_string().contains(gone), "{converted}");
    let [before, after] = [&module, &converted].map(|module| {
        let result = Interpreter::new(module, Options::default()).call("f", &[]);
        result.unwrap_or_else(|error| panic!("{error}\n{module}")).to_string()
    });
    assert_eq!(before, after, "{code}");
}

fn corners(width: u32) -> Vec<i128> {
    let least = i128::MIN >> (128 - width);
    let root = 1 << (width / 2);
    vec![0, 1, -1, 2, -3, root, root - 1, -root / 2, least, !least, !least / 3]
}

#[test]
fn checked_arithmetic_of_any_width_keeps_its_results() {
    for (width, name) in [8, 128].into_iter().flat_map(|width| {
        ["sadd", "uadd", "ssub", "usub", "smul", "umul"].map(|op| (width, format!("@llvm.{op}.with.overflow.i{width}")))
    }) {
        for (left, right) in corners(width).into_iter().flat_map(|a| corners(width).into_iter().map(move |b| (a, b))) {
            let result = format!("{{ i{width}, i1 }}");
            check_same(&name, &result, &format!("%r = call {result} {name}(i{width} {left}, i{width} {right})"));
        }
    }
}

#[test]
fn bit_counts_and_swaps_of_any_width_keep_their_results() {
    for (width, value) in
        [48, 80, 128].into_iter().flat_map(|width| corners(width).into_iter().map(move |a| (width, a)))
    {
        for (op, more) in [("ctpop", ""), ("bswap", ""), ("ctlz", ", i1 false"), ("cttz", ", i1 false")] {
            let (ty, name) = (format!("i{width}"), format!("@llvm.{op}.i{width}"));
            check_same(&name, &ty, &format!("%r = call {ty} {name}({ty} {value}{more})"));
        }
    }
}

#[test]
fn roundings_and_signs_keep_their_results() {
    for value in ["0.5", "-2.5", "3.5", "-0.25", "-0.0", "f0x3EFFFFFF", "8388609.0", "-inf"] {
        for op in ["round", "rint", "trunc", "fabs"] {
            let name = format!("@llvm.{op}.f32");
            check_same(&name, "float", &format!("%r = call float {name}(float {value})"));
        }
        check_same("copysign", "float", &format!("%r = call float @llvm.copysign.f32(float -3.0, float {value})"));
        check_same("fsub float 1", "float", &format!("%r = fsub float 1.0, {value}"));
    }
    check_same("fmul", "<2 x half>", "%r = fmul <2 x half> <half 0xH3C01, half 0xH0001>, <half 0xH3C01, half 0.5>");
}

#[test]
fn small_atomics_leave_their_neighbours_alone() {
    let relaxed = "syncscope(\"device\") monotonic";
    for (ty, offset) in [("i8", 0), ("i8", 1), ("i8", 3), ("i16", 2)] {
        for (update, result) in [
            (format!("atomicrmw add ptr %at, {ty} -1 {relaxed}"), ty.to_owned()),
            (format!("atomicrmw xchg ptr %at, {ty} -2 {relaxed}"), ty.to_owned()),
            (format!("cmpxchg ptr %at, {ty} 2, {ty} -1 {relaxed} monotonic"), format!("{{ {ty}, i1 }}")),
        ] {
            let both = format!("{{ {result}, i32 }}");
            let code = format!(
                "%word = alloca i32\nstore i32 u0x00020201, ptr %word\n%at = getelementptr i8, ptr %word, i32 {offset}\n\
                 %old = {update}\n%new = load i32, ptr %word\n%half = insertvalue {both} poison, {result} %old, 0\n\
                 %r = insertvalue {both} %half, i32 %new, 1"
            );
            check_same("atomicrmw", &both, &code);
        }
    }
}
