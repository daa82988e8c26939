//! Ways for a module to grow. Between them they give every pass work, by more functions and by one larger function.

use sinter_passes::Registry;

use crate::inputs::{chain, front_end_output, implicit_argument_users, ladder};

/// What grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Growth {
    /// The number of functions.
    Functions,
    /// One function.
    Body,
}

/// A family of modules.
#[derive(Debug)]
pub struct Shape {
    /// What it looks like.
    pub name: &'static str,
    /// What grows.
    pub growth: Growth,
    /// The member of a size, which counts repeated parts of some ten instructions each.
    pub text: fn(usize) -> String,
}

const fn functions(name: &'static str, text: fn(usize) -> String) -> Shape {
    Shape { name, growth: Growth::Functions, text }
}

const fn body(name: &'static str, text: fn(usize) -> String) -> Shape {
    Shape { name, growth: Growth::Body, text }
}

/// Every shape.
pub const SHAPES: &[Shape] = &[
    functions("small-functions", |size| front_end_output(size / 2, 2)),
    functions("redundant-functions", |size| {
        (0..size).map(|at| one_block(1).replace("@f", &format!("@f{at}"))).collect()
    }),
    functions("branching-functions", |size| {
        (0..size).map(|at| diamonds(2).replace("@f", &format!("@f{at}"))).collect()
    }),
    functions("counted-functions", |size| {
        (0..size).map(|at| counted_loops(1).replace("@f", &format!("@f{at}"))).collect()
    }),
    functions("internal-call-chain", |size| call_chain(size, "internal", "", STRAIGHT_LINK)),
    functions("external-call-chain", |size| call_chain(size, "", "", STRAIGHT_LINK)),
    functions("forced-call-chain", |size| call_chain(size, "internal", "alwaysinline", STRAIGHT_LINK)),
    functions("branching-call-chain", |size| call_chain(size, "internal", "", BRANCHING_LINK)),
    functions("forced-branching-call-chain", |size| call_chain(size, "internal", "alwaysinline", BRANCHING_LINK)),
    functions("call-cycle", call_cycle),
    functions("chained-comdats", chained_comdats),
    functions("kernels", |size| kernels(size / 4, 1)),
    functions("implicit-chain", |size| implicit_argument_users(&chain(size))),
    functions("implicit-ladder", |size| implicit_argument_users(&ladder(size / 2))),
    functions("analysed-ladder", |size| analysed(&implicit_argument_users(&ladder(size / 2)))),
    functions("reflecting-functions", |size| reflections(size, 1)),
    functions("copying-functions", |size| repeat(size, &neighbouring_copies(2).replace("@f", "@f{i}"))),
    body("one-block", one_block),
    body("arithmetic-chain", arithmetic_chain),
    body("neighbouring-copies", |size| neighbouring_copies(2 * size)),
    body("block-chain", block_chain),
    body("diamonds", diamonds),
    body("early-exits", early_exits),
    body("switch", switch),
    body("nested-branches", nested_branches),
    body("loops", |size| front_end_output(1, size)),
    body("counted-loops", counted_loops),
    body("nested-loops", nested_loops),
    body("lasting-variables", lasting_variables),
    body("large-array", large_array),
    body("copied-structs", copied_structs),
    body("straight-calls", |size| calls(size, STRAIGHT_LINK)),
    body("branching-calls", |size| calls(size, BRANCHING_LINK)),
    body("forwarding-calls", |size| calls(size, "store volatile i32 %x, ptr %p  ret i32 %x")),
    body("invokes", invokes),
    body("kernel", |size| kernels(1, size)),
    body("reflections", |size| reflections(1, size)),
    body("implicit-calls", |size| implicit_argument_users(&vec![vec![1; 4 * size], Vec::new()])),
    body("analysed-calls", |size| analysed(&implicit_argument_users(&vec![vec![1; 4 * size], Vec::new()]))),
];

/// `part` for each number below `count`, with that number for `{i}` and the next for `{j}`.
fn repeat(count: usize, part: &str) -> String {
    (0..count).map(|i| part.replace("{i}", &i.to_string()).replace("{j}", &(i + 1).to_string()) + "\n").collect()
}

/// `@f`, with the parameters that the shapes share.
fn function(code: &[&str]) -> String {
    format!("define i32 @f(ptr %p, i32 %v0) {{\n{}\n}}\n", code.join("\n"))
}

fn one_block(size: usize) -> String {
    let part = "%three{i} = add i32 1, 2
        %at{i} = getelementptr i32, ptr %p, i64 {i}
        %old{i} = load i32, ptr %at{i}
        %sum{i} = add i32 %v{i}, %old{i}
        %same{i} = add i32 %old{i}, %v{i}
        %unused{i} = mul i32 %same{i}, 7
        store i32 %sum{i}, ptr %at{i}
        %scaled{i} = mul i32 %same{i}, 8
        %v{j} = add i32 %scaled{i}, %three{i}
        store i32 %v{j}, ptr %at{i}";
    function(&[&repeat(size, part), &format!("ret i32 %v{size}")])
}

/// One function of ten instructions for each unit of `size`, each of which uses the one before.
pub fn arithmetic_chain(size: usize) -> String {
    let part = "%sum{i} = add i32 %v{i}, 12345
        %scaled{i} = mul i32 %sum{i}, 77
        %high{i} = lshr i32 %scaled{i}, 13
        %mixed{i} = xor i32 %scaled{i}, %high{i}
        %v{j} = sub i32 %mixed{i}, %v{i}";
    function(&[&repeat(2 * size, part), &format!("ret i32 %v{}", 2 * size)])
}

fn block_chain(size: usize) -> String {
    let part = "br label %b{i}
        b{i}: %next{i} = add i32 %v{i}, 1
        store i32 %next{i}, ptr %p
        br i1 true, label %c{i}, label %never
        c{i}: %v{j} = phi i32 [ %next{i}, %b{i} ]";
    function(&[&repeat(2 * size, part), &format!("ret i32 %v{}", 2 * size), "never: ret i32 0"])
}

fn diamonds(size: usize) -> String {
    let part = "%low{i} = icmp slt i32 %v{i}, {i}
        br i1 %low{i}, label %yes{i}, label %no{i}
        yes{i}: store i32 %v{i}, ptr %p
        store i32 {i}, ptr %variable
        br label %join{i}
        no{i}: br label %join{i}
        join{i}: %was_low{i} = phi i1 [ true, %yes{i} ], [ false, %no{i} ]
        %kept{i} = load i32, ptr %variable
        br i1 %was_low{i}, label %then{i}, label %end{i}
        then{i}: %more{i} = add i32 %kept{i}, 5
        br label %end{i}
        end{i}: %v{j} = phi i32 [ %more{i}, %then{i} ], [ %kept{i}, %join{i} ]";
    function(&[
        "%variable = alloca i32  store i32 %v0, ptr %variable",
        &repeat(size, part),
        &format!("ret i32 %v{size}"),
    ])
}

fn early_exits(size: usize) -> String {
    let part = "b{i}: %v{j} = load volatile i32, ptr %p
        store i32 %v{i}, ptr %variable
        %stop{i} = icmp eq i32 %v{j}, {i}
        br i1 %stop{i}, label %leave{i}, label %b{j}
        leave{i}: br label %exit";
    function(&[
        "%variable = alloca i32  br label %b0",
        &repeat(size, part),
        &format!("b{size}: br label %exit\nexit: %which = phi i32"),
        &repeat(size, "[ {i}, %leave{i} ],"),
        &format!("[ -1, %b{size} ]  %last = load i32, ptr %variable  %sum = add i32 %which, %last  ret i32 %sum"),
    ])
}

fn switch(size: usize) -> String {
    let cases = "empty{i}: br label %join
        case{i}: %own{i} = mul i32 %v0, {i}
        store i32 %own{i}, ptr %variable
        store i32 %own{i}, ptr %p
        br label %join";
    function(&[
        "entry: %variable = alloca i32  switch i32 %v0, label %join [",
        &repeat(size, "i32 {i}0, label %case{i}  i32 {i}1, label %empty{i}  i32 {i}2, label %join"),
        "]",
        &repeat(size, cases),
        "join: %chosen = phi i32",
        &repeat(size, "[ %own{i}, %case{i} ], [ {i}, %empty{i} ], [ 0, %entry ],"),
        "[ 0, %entry ]  %last = load i32, ptr %variable  %sum = add i32 %chosen, %last  ret i32 %sum",
    ])
}

fn nested_branches(size: usize) -> String {
    let part = "in{i}: %v{j} = load volatile i32, ptr %p
        store i32 %v{j}, ptr %variable
        %deeper{i} = icmp sgt i32 %v{j}, %v{i}
        br i1 %deeper{i}, label %in{j}, label %out{i}
        out{j}: %seen{i} = load i32, ptr %variable
        store i32 %seen{i}, ptr %p
        br label %out{i}";
    function(&[
        "%variable = alloca i32  br label %in0",
        &repeat(size, part),
        &format!("in{size}: br label %out{size}\nout0: ret i32 0"),
    ])
}

fn counted_loops(size: usize) -> String {
    let part = "before{i}: br label %loop{i}
        loop{i}: %count{i} = phi i32 [ 0, %before{i} ], [ %next{i}, %loop{i} ]
        %sum{i} = phi i32 [ %v{i}, %before{i} ], [ %v{j}, %loop{i} ]
        %at{i} = getelementptr i32, ptr %p, i32 %count{i}
        %item{i} = load volatile i32, ptr %at{i}
        %v{j} = add i32 %sum{i}, %item{i}
        %next{i} = add i32 %count{i}, 1
        %again{i} = icmp ult i32 %next{i}, 3
        br i1 %again{i}, label %loop{i}, label %before{j}";
    function(&[&repeat(size, part), &format!("before{size}: ret i32 %v{size}")])
}

fn nested_loops(size: usize) -> String {
    let part = "head{i}: %old{i} = load i32, ptr %variable
        %new{i} = add i32 %old{i}, 1
        store i32 %new{i}, ptr %variable
        br label %head{j}
        latch{j}: %limit{i} = load volatile i32, ptr %p
        %again{i} = icmp slt i32 %new{i}, %limit{i}
        br i1 %again{i}, label %head{i}, label %latch{i}";
    function(&[
        "%variable = alloca i32  store i32 %v0, ptr %variable  br label %head0",
        &repeat(size, part),
        &format!("head{size}: br label %latch{size}\nlatch0: ret i32 0"),
    ])
}

/// Each variable is set at the start, may be changed on the way, and is read at the end.
fn lasting_variables(size: usize) -> String {
    let change = "%low{i} = icmp slt i32 %v0, {i}
        br i1 %low{i}, label %set{i}, label %next{i}
        set{i}: store i32 {i}, ptr %variable{i}
        br label %next{i}
        next{i}:";
    function(&[
        &repeat(size, "%variable{i} = alloca i32  store i32 %v0, ptr %variable{i}"),
        &repeat(size, change),
        &repeat(size, "%last{i} = load i32, ptr %variable{i}  %v{j} = xor i32 %v{i}, %last{i}"),
        &format!("ret i32 %v{size}"),
    ])
}

fn large_array(size: usize) -> String {
    function(&[
        &format!("%array = alloca [{} x i32]", 2 * size),
        &repeat(2 * size, "%at{i} = getelementptr i32, ptr %array, i64 {i}  store i32 {i}, ptr %at{i}"),
        &repeat(2 * size, "%item{i} = load i32, ptr %at{i}  %v{j} = xor i32 %v{i}, %item{i}"),
        &format!("ret i32 %v{}", 2 * size),
    ])
}

fn copied_structs(size: usize) -> String {
    let part = "call void @llvm.memcpy.p0.p0.i64(ptr %pair{j}, ptr %pair{i}, i64 8, i1 false)
        %field{i} = getelementptr { i32, float }, ptr %pair{j}, i32 0, i32 0
        %old{i} = load i32, ptr %field{i}
        %v{j} = add i32 %old{i}, %v{i}
        store i32 %v{j}, ptr %field{i}";
    function(&[
        &repeat(size + 1, "%pair{i} = alloca { i32, float }"),
        "store i32 %v0, ptr %pair0",
        &repeat(size, part),
        &format!("ret i32 %v{size}"),
    ]) + "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"
}

/// Bodies around `{call}`, which gives a number.
const STRAIGHT_LINK: &str = "store volatile i32 %x, ptr %p  %got = {call}  %sum = add i32 %got, %x  ret i32 %sum";
const BRANCHING_LINK: &str = "%zero = icmp eq i32 %x, 0  br i1 %zero, label %early, label %late
    early: store volatile i32 %x, ptr %p  ret i32 0
    late: %got = {call}  %sum = add i32 %got, %x  ret i32 %sum";

fn links(count: usize, linkage: &str, attribute: &str, link: &str) -> String {
    let code = link.replace("{call}", "call i32 @link{j}(ptr %p, i32 %x)");
    repeat(count, &format!("define {linkage} i32 @link{{i}}(ptr %p, i32 %x) {attribute} {{ {code} }}"))
}

fn call_chain(size: usize, linkage: &str, attribute: &str, link: &str) -> String {
    links(size, linkage, attribute, link)
        + &format!("declare i32 @link{size}(ptr, i32)\n")
        + &function(&["%got = call i32 @link0(ptr %p, i32 %v0)  ret i32 %got"])
}

fn call_cycle(size: usize) -> String {
    links(size, "internal", "alwaysinline", BRANCHING_LINK)
        + &function(&["%got = call i32 @link0(ptr %p, i32 %v0)  ret i32 %got"]).replace("@f", &format!("@link{size}"))
}

/// Each comdat is kept by a member that the one before it uses.
fn chained_comdats(size: usize) -> String {
    let part = "$group{i} = comdat any
        define linkonce_odr void @used{i}() alwaysinline comdat($group{i}) { ret void }
        define linkonce_odr ptr @partner{i}() alwaysinline comdat($group{i}) { ret ptr @used{j} }";
    repeat(size, part) + &format!("declare void @used{size}()  @first = global ptr @used0")
}

fn calls(size: usize, link: &str) -> String {
    let code = link.replace("{call}", "load i32, ptr %p");
    format!("define internal i32 @callee(ptr %p, i32 %x) alwaysinline {{ {code} }}\n")
        + &function(&[&repeat(size, "%v{j} = call i32 @callee(ptr %p, i32 %v{i})"), &format!("ret i32 %v{size}")])
}

/// All unwind to one handler.
fn invokes(size: usize) -> String {
    let callee = "declare void @may_throw(i32)  declare i32 @personality(...)
        define internal i32 @callee(i32 %x) alwaysinline personality ptr @personality {
          invoke void @may_throw(i32 %x) to label %done unwind label %pad
          done: call void @may_throw(i32 0)  ret i32 %x
          pad: %thrown = landingpad { ptr, i32 } cleanup  resume { ptr, i32 } %thrown
        }\n";
    let caller = function(&[
        &repeat(size, "b{i}: %v{j} = invoke i32 @callee(i32 %v{i}) to label %b{j} unwind label %handler"),
        &format!("b{size}: invoke void @may_throw(i32 0) to label %done unwind label %handler"),
        "done: ret i32 0\nhandler: %where = phi i32",
        &repeat(size, "[ {i}, %b{i} ],"),
        &format!("[ -1, %b{size} ]  %thrown = landingpad {{ ptr, i32 }} cleanup  ret i32 %where"),
    ]);
    callee.to_owned() + &caller.replacen(") {", ") personality ptr @personality {", 1)
}

/// An array is moved up by a long way, one element after another.
fn neighbouring_copies(size: usize) -> String {
    let part = "%from{i} = getelementptr i32, ptr %p, i64 {i}
        %to{i} = getelementptr i32, ptr %from{i}, i64 10000000
        %v{j} = load i32, ptr %from{i}
        store i32 %v{j}, ptr %to{i}";
    function(&[&repeat(size, part), "ret i32 %v0"])
}

/// Functions that branch on how they are compiled, as those of libdevice do.
fn reflections(count: usize, size: usize) -> String {
    let part = "%answer{i} = call i32 @__nvvm_reflect(ptr @question)
        %flushes{i} = icmp ne i32 %answer{i}, 0
        br i1 %flushes{i}, label %fast{i}, label %exact{i}
        fast{i}: store i32 0, ptr %p
        br label %join{i}
        exact{i}: %next{i} = add i32 %v{i}, 1
        br label %join{i}
        join{i}: %v{j} = phi i32 [ 0, %fast{i} ], [ %next{i}, %exact{i} ]";
    let one = function(&[&repeat(size, part), &format!("ret i32 %v{size}")]);
    r#"@question = private constant [11 x i8] c"__CUDA_FTZ\00"  declare i32 @__nvvm_reflect(ptr)
        "#
    .to_owned()
        + &repeat(count, &one.replace("@f", "@f{i}"))
}

/// As `igc-add-implicit-args` expects it.
fn analysed(text: &str) -> String {
    let mut module = sinter_parser::parse(text).expect("the generated text is valid");
    let analysis = Registry::default().parse("igc-callgraphscc-analysis").expect("the pass is registered");
    analysis.run(&mut module).expect("the module can be analysed");
    module.to_string()
}

/// Kernels with builtins of both spellings, flat pointers, decorations, and every request of the SYCL passes.
fn kernels(count: usize, size: usize) -> String {
    let part = "%id{i} = call spir_func i64 @_Z13get_global_idj(i32 0)
        %at{i} = getelementptr float, ptr addrspace(4) %flat, i64 %id{i}
        %item{i} = load float, ptr addrspace(4) %at{i}
        %root{i} = call spir_func float @_Z4sqrtf(float %item{i})
        %v{j} = call spir_func float @_Z16__spirv_ocl_fmaxff(float %root{i}, float %v{i})
        %own{i} = getelementptr float, ptr addrspace(1) %temporary, i64 %id{i}
        store float %v{j}, ptr addrspace(1) %own{i}
        call spir_func void @share(ptr addrspace(1) %shared, float %v{j})
        %out{i} = getelementptr float, ptr addrspace(1) %data, i64 {i}, !spirv.Decorations !{!{i32 6443, i32 0, i32 1}}
        store float %v{j}, ptr addrspace(1) %out{i}";
    let kernel = format!(
        r#"define spir_kernel void @k{{i}}(ptr addrspace(1) %data, ptr addrspace(1) %temporary,
            ptr addrspace(1) %shared, float %v0)
            !sycl.kernel.promote !{{!"none", !"private", !"local", !"none"}}
            !sycl.kernel.promote.localsize !{{!"", i64 1, i64 4, !""}}
            !sycl.kernel.promote.elemsize !{{!"", i64 4, i64 4, !""}}
            !sycl.kernel.constants !{{!"", !"", !"", !"\00\00\80\3F"}} {{
          %flat = addrspacecast ptr addrspace(1) %data to ptr addrspace(4)
          {}ret void
        }}
        declare !sycl.kernel.fused !{{!"fused{{i}}", !{{!"k{{i}}", !"k{{i}}"}}}} !sycl.kernel.nd-ranges !{{!0, !0}}
            !sycl.kernel.nd-range !0 void @stub{{i}}()
        !sycl.moduleinfo = !{{!{{!"k{{i}}", !{{!"Pointer", !"Pointer", !"Pointer", !"StdLayout"}},
            !{{i8 1, i8 1, i8 1, i8 1}}}}}}"#,
        repeat(size, part)
    );
    r#"target triple = "spir64"
        declare spir_func i64 @_Z13get_global_idj(i32)
        declare spir_func float @_Z4sqrtf(float)
        declare spir_func float @_Z16__spirv_ocl_fmaxff(float, float)
        define spir_func void @share(ptr addrspace(1) %p, float %x) { store float %x, ptr addrspace(1) %p  ret void }
        !0 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
        !opencl.ocl.version = !{!{i32 2, i32 0}}
        !IGCMetadata = !{!{!"ModuleMD", !{!"compOpt", !{!"StoreCacheDefault", i32 2}}}}
        "#
    .to_owned()
        + &repeat(count, &kernel)
}
