//! What comparing a plan with its original finds beyond other bits.

use sinter_gpu::Plan;
use sinter_interp::{Comparison, Fault, Mismatch, Options, Workload};

/// `@product` and `@sum` are the originals, and `@both` stands for them. Each has `%x` loaded, and `%t` and `%o`.
struct Case {
    triple: &'static str,
    product: &'static str,
    sum: &'static str,
    /// More keys of the buffer `t`.
    temporary: &'static str,
}

const CONTRACTING: Case = Case {
    triple: "spir64",
    product: "%p = fmul contract float %x, %x  store float %p, ptr addrspace(1) %t",
    sum: "%v = load float, ptr addrspace(1) %t  %s = fsub contract float %x, %v  store float %s, ptr addrspace(1) %o",
    temporary: "",
};

impl Case {
    fn compare(&self, both: &str) -> Result<Comparison, Mismatch> {
        let convention = if self.triple == "spir64" { "spir_kernel" } else { "ptx_kernel" };
        let kernel = |(name, body)| {
            let params = "ptr addrspace(1) %in, ptr addrspace(1) %t, ptr addrspace(1) %o";
            format!(
                "define {convention} void @{name}({params}) {{ %x = load float, ptr addrspace(1) %in  {body}  ret void }}\n"
            )
        };
        let kernels = [("product", self.product), ("sum", self.sum), ("both", both)].map(kernel).concat();
        let declarations =
            "declare float @llvm.arithmetic.fence.f32(float)  declare float @llvm.nvvm.mul.rn.f(float, float)
            declare void @_Z7barrierj(i32)  declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
        let text = format!("target triple = \"{}\"\n{declarations}\n{kernels}", self.triple);
        let module = &sinter_parser::parse(text).unwrap();
        let plan = |kernels: &[&str]| {
            let args = r#""global": [1], "args": [{"buffer": "in"}, {"buffer": "t"}, {"buffer": "o"}]"#;
            let launches: Vec<_> = kernels.iter().map(|name| format!(r#"{{"kernel": "{name}", {args}}}"#)).collect();
            let (one, more) = (r#""type": "f32", "len": 1"#, self.temporary);
            let buffers = format!(
                r#""in": {{{one}, "init": {{"random": 1}}}}, "t": {{{one}, "temp": true{more}}}, "o": {{{one}}}"#
            );
            Plan::from_json(format!(r#"{{"buffers": {{{buffers}}}, "launches": [{}]}}"#, launches.join(",")).as_bytes())
                .unwrap()
        };
        let (original, new) = (&plan(&["product", "sum"]), &plan(&["both"]));
        sinter_interp::compare(Workload { module, plan: original }, Workload { module, plan: new }, Options::default())
    }

    /// Whether a contraction is reported where `path` takes the product `%p` to the `%v` that is subtracted.
    #[track_caller]
    fn contracts(&self, path: &str) -> bool {
        let sum = "%s = fsub contract float %x, %v  store float %s, ptr addrspace(1) %o";
        match self.compare(&format!("%p = fmul contract float %x, %x  {path}  {sum}")) {
            Ok(_) => false,
            Err(Mismatch::Contraction { launch: 0, at }) if at.instruction.starts_with("%s = fsub") => true,
            Err(other) => panic!("{other}"),
        }
    }
}

const FENCE: &str = "%v = call float @llvm.arithmetic.fence.f32(float %p)";

#[test]
fn a_product_may_not_reach_the_sum_of_the_next_launch() {
    for path in [
        "%v = select i1 true, float %p, float %x",
        "%n = fneg float %p  %v = fneg float %n",
        "%l = insertelement <2 x float> poison, float %p, i32 1  %v = extractelement <2 x float> %l, i32 1",
        "store float %p, ptr addrspace(1) %t  %v = load float, ptr addrspace(1) %t",
        "%a = alloca float  %b = alloca float  store float %p, ptr %a  call void @_Z7barrierj(i32 3)
         call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)  %v = load float, ptr %b",
    ] {
        assert!(CONTRACTING.contracts(path), "{path}");
    }
}

#[test]
fn what_a_compiler_cannot_see_through_keeps_them_apart() {
    for path in [
        FENCE,
        "%v = fmul float %x, %x",
        "store float %p, ptr addrspace(1) %t  %v = load volatile float, ptr addrspace(1) %t",
        "store float %p, ptr addrspace(1) %t  call void @_Z7barrierj(i32 2)  %v = load float, ptr addrspace(1) %t",
    ] {
        assert!(!CONTRACTING.contracts(path), "{path}");
    }
    let nvptx = Case { triple: "nvptx64", ..CONTRACTING };
    assert!(nvptx.contracts(FENCE));
    assert!(!nvptx.contracts("%v = call float @llvm.nvvm.mul.rn.f(float %x, float %x)"));
}

#[test]
fn a_launch_keeps_its_own_contractions_and_gains_none() {
    let own = "%p = fmul contract float %x, %x  %s = fsub contract float %x, %p  store float %s, ptr addrspace(1) %o";
    assert!(!Case { sum: own, ..CONTRACTING }.contracts("%v = freeze float %p"));
    let strict = "%p = fmul float %x, %x  %s = fsub float %x, %p  store float %s, ptr addrspace(1) %o";
    assert!(Case { sum: strict, ..CONTRACTING }.contracts("%v = freeze float %p"));
}

#[test]
fn sums_of_two_launches_may_not_be_reassociated() {
    let case = Case {
        product: "%p = fadd reassoc float %x, 3.0  store float %p, ptr addrspace(1) %t",
        sum: "%v = load float, ptr addrspace(1) %t  %s = fadd reassoc float %v, 5.0  store float %s, ptr addrspace(1) %o",
        ..CONTRACTING
    };
    let both = |path| {
        format!(
            "%p = fadd reassoc float %x, 3.0  {path}  %s = fadd reassoc float 5.0, %v  store float %s, ptr addrspace(1) %o"
        )
    };
    assert!(matches!(case.compare(&both("%v = freeze float %p")), Err(Mismatch::Reassociation { .. })));
    assert_eq!(case.compare(&both(FENCE)), Ok(Comparison::default()));
}

#[test]
fn a_temporary_may_start_as_anything() {
    let copy = "%v = load float, ptr addrspace(1) %t  store float %v, ptr addrspace(1) %o";
    let case = Case { product: "", sum: copy, ..CONTRACTING };
    assert_eq!(case.compare(copy), Ok(Comparison::default()));
    let error = case.compare("store float 0.0, ptr addrspace(1) %o").unwrap_err().to_string();
    assert_eq!(error, "with other contents in `t` before the first launch, the buffer `o` differs at byte 0");

    // The original writes it first, and the new plan leaves that out.
    let case = Case { product: "store float 0.0, ptr addrspace(1) %t", ..case };
    assert!(matches!(case.compare(copy), Err(Mismatch::OtherContents { .. })));
}

#[test]
fn contents_that_the_original_cannot_take_are_no_fault_of_the_new_plan() {
    // The index is in bounds only for the first number of seed 7.
    let lookup = "%bits = load i32, ptr addrspace(1) %t  %at = xor i32 %bits, u0x3EC797C2
        %to = getelementptr float, ptr addrspace(1) %o, i32 %at  store float %x, ptr addrspace(1) %to";
    let case = Case { product: "", sum: lookup, temporary: r#", "init": {"random": 7}"#, ..CONTRACTING };
    assert_eq!(case.compare(lookup).unwrap().unvaried, ["t"]);
    let mismatch = Case { temporary: "", ..case }.compare(lookup).unwrap_err();
    assert!(matches!(mismatch, Mismatch::OriginalFails(error) if matches!(*error.fault, Fault::OutOfBounds { .. })));
}
