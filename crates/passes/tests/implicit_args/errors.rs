//! Each refusal says why, and leaves the module as it was.

use sinter_passes::{Context, Preserved, Registry};

use crate::parse;

const OPENCL: &str = "cmimpparam<no-cmrt>";
const ANALYSIS: &str = "igc-callgraphscc-analysis";
const ADD: &str = "igc-add-implicit-args";

const WIDTH: &str = r#", !{i32 21, !{!"explicit_arg_num", i32 0}}"#;

#[track_caller]
fn refuses(passes: &str, text: &str, message: &str) {
    let mut module = parse(text);
    let before = module.to_string();
    let error = Registry::default().parse(passes).unwrap().run(&mut module).expect_err(text).to_string();
    assert!(error.contains(message), "{error}");
    assert_eq!(module.to_string(), before);
}

/// A vector-compute kernel `@k`.
fn cm(params: &str, kinds: &str, rest: &str) -> String {
    format!(
        r#"define dllexport spir_kernel void @k({params}) {{ ret void }}
           {rest}
           !genx.kernels = !{{!0}}
           !0 = !{{ptr @k, !"k", !{{{kinds}}}, i32 0, i32 0, !{{}}, !{{}}}}"#
    )
}

/// A kernel `@k` and a function `@f`, each with the entries of its list.
fn igc(body: &str, kernel_list: &str, list: &str) -> String {
    format!(
        r#"declare void @unknown(ptr)
           define void @k(ptr %a, ptr %b, i1 %c) {{ {body} ret void }}
           define void @f(ptr %image) {{ ret void }}
           !igc.functions = !{{!0, !1}}
           !0 = !{{ptr @k, !{{!{{!"function_type", i32 0}}, !{{!"implicit_arg_desc"{kernel_list}}}}}}}
           !1 = !{{ptr @f, !{{!{{!"function_type", i32 2}}, !{{!"implicit_arg_desc"{list}}}}}}}"#
    )
}

#[test]
fn malformed_kernel_metadata_names_the_node() {
    let good = cm("", "", "");
    refuses(OPENCL, &cm("i32 %n", "", ""), "`!genx.kernels`: in node !0, there are 0 kinds for the 1 parameters");
    refuses(OPENCL, &cm("i32 %n", "null", ""), "in node !1, operand 0 must be an integer");
    refuses(OPENCL, &good.replace("ptr @k", "ptr null"), "in node !0, operand 0 must be a function");
    refuses(OPENCL, &good.replace("i32 0, i32 0,", "i32 0,"), "6 operands instead of 7 to 9");
    refuses(OPENCL, &good.replace("dllexport", ""), "must be a definition with `dllexport`");
    refuses(OPENCL, &good.replace("!{!0}", "!{!0, !0}"), "`@k` is listed again");
    let lowered = "!genx.kernel.internal = !{!1}  !1 = !{ptr @k, null, null, null, null}";
    refuses(OPENCL, &cm("", "", lowered), "already in `!genx.kernel.internal`");
}

#[test]
fn misused_kernels_and_intrinsics() {
    let with = |rest| cm("", "", rest);
    let reader = "declare i64 @llvm.genx.print.buffer()
                  define void @f() { call i64 @llvm.genx.print.buffer() ret void }";
    refuses("cmimpparam", &with(reader), "`@f`: Implicit arguments buffer is required but it is not supported");
    let clash = format!("%vc.ia.local.id.type = type {{ i8 }} {reader}");
    refuses(OPENCL, &with(&clash), "`%vc.ia.local.id.type` is reserved");
    refuses(OPENCL, &with("declare i32 @llvm.genx.get.scoreboard.bti()"), "supported only for CM RT");
    refuses(OPENCL, &with("define void @f() { call spir_kernel void @k() ret void }"), "`@f` calls the kernel `@k`");
    let narrow = "declare <3 x i16> @llvm.genx.local.size.v3i16()
                  define void @f() { call <3 x i16> @llvm.genx.local.size.v3i16() ret void }";
    refuses(OPENCL, &with(narrow), "must have type `<3 x i32> ()`");
    refuses(OPENCL, &cm("ptr byval([100000000 x i8]) %p", "i32 0", ""), "more than 65536 fields");
}

#[test]
fn malformed_function_metadata_names_the_node() {
    for pass in [ANALYSIS, ADD] {
        refuses(pass, &igc("", ", !{i32 59}", ""), "`!igc.functions`: in node !4, 59 is no implicit argument");
        refuses(pass, &igc("", ", !{i32 21}", ""), "`imageWidth` needs `explicit_arg_num`");
        refuses(pass, &igc("", ", i32 2", ""), "operand 1 must be a tuple");
        refuses(pass, &igc("", "", &WIDTH.replace("i32 0", "i32 1")), "`@f` has no parameter 1");
        refuses(pass, &igc("", "", "").replace("function_type", "other"), "`function_type` is missing");
    }
}

#[test]
fn functions_that_cannot_be_handled() {
    let (plain, needy) = (igc("", "", ""), igc("", "", ", !{i32 2}"));
    refuses(ANALYSIS, &plain.replace("!{!0, !1}", "!{!0}"), "Invalid user defined function being processed: f()");
    refuses(ANALYSIS, &plain.replace("%image", "%image, ..."), "f(): it is variadic");
    let exported = needy.replace("%image)", r#"%image) "visaStackCall" "referenced-indirectly""#);
    refuses(&format!("{ANALYSIS}<lib-compile-errors>"), &exported, "Exported functions does not support implicit");
    let stored = format!("@p = global ptr @f {needy}");
    refuses(&format!("{ADD}<no-function-pointers>"), &stored, "undefined reference to `jmp()'");
    let tail = igc("musttail call void @k(ptr %a, ptr %b, i1 %c)", ", !{i32 2}", "");
    let tail = tail.replace("call void @k", "call void %a");
    refuses(ADD, &tail, "`@k` has a `musttail` call");
}

#[test]
fn arguments_that_the_caller_lacks() {
    let call = "call void @f(ptr %a)";
    refuses(ADD, &igc(call, "", ", !{i32 11}"), "`@k` cannot pass `globalBase` to `@f`");
    refuses(ADD, &igc(call, "", ", !{i32 11}").replace("!{!0, !1}", "!{!1}"), "`@k` cannot pass `globalBase`");
    let piece = r#", !{i32 17, !{!"explicit_arg_num", i32 0}, !{!"struct_arg_offset", i32 4}}"#;
    for pass in [ANALYSIS, ADD] {
        refuses(pass, &igc(call, piece, piece), "`const_reg_dword` to `@f`: only the host supplies it");
    }
}

#[test]
fn images_of_unknown_origin() {
    let slot =
        |writes| format!("%slot = alloca [2 x ptr]  store ptr %a, ptr %slot  {writes}  %x = load ptr, ptr %slot");
    let origins = [
        "%x = select i1 %c, ptr %a, ptr %b".into(),
        "%x = inttoptr i64 1 to ptr".into(),
        slot("store ptr %b, ptr %slot"),
        slot("call void @unknown(ptr %slot)"),
        slot("%any = getelementptr ptr, ptr %slot, i1 %c  store ptr %b, ptr %any"),
        slot("%byte = getelementptr i8, ptr %slot, i32 1  store i8 0, ptr %byte"),
        "br label %walk  walk: %x = phi ptr [%a, %0], [%next, %walk]  %next = load ptr, ptr %x
         br i1 %c, label %walk, label %end  end:"
            .into(),
    ];
    for origin in origins {
        for pass in [ANALYSIS, ADD] {
            let text = igc(&format!("{origin}  call void @f(ptr %x)"), WIDTH, WIDTH);
            refuses(pass, &text, "`imageWidth` to `@f`: operand 0 of the call does not come from one parameter");
        }
    }
}

#[test]
fn the_analysis_reports_a_change_only_if_it_made_one() {
    let mut module = parse(&igc("call void @f(ptr %a)", "", WIDTH));
    let pipeline = Registry::default().parse(ANALYSIS).unwrap();
    let runs = [(); 2].map(|()| pipeline.run_with(&mut module, &mut Context::default()).unwrap());
    assert_eq!(runs, [Preserved::CFG, Preserved::ALL]);
}
