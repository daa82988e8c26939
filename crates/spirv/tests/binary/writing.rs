//! What the writer makes of a module.
//!
//! Each file in `modules` has `SPIRV` lines for its binary, and `BACK` lines for what is read from that.

use sinter_spirv::{Version, WriteOptions, read, write, write_with};

use crate::assembly::disassemble;

fn module(text: &str) -> sinter_ir::Module {
    sinter_parser::parse(format!("target triple = \"spir64\"\n{text}")).unwrap()
}

#[test]
fn modules_become_what_their_comments_say() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/binary/modules")).unwrap();
    let checked = files.map(|file| file.unwrap().path()).map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let binary = write(&sinter_parser::parse(&text).unwrap()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let back = read(&binary.to_bytes()).unwrap_or_else(|error| panic!("{path:?}: {error}")).module;
        for (prefix, output) in [("SPIRV", disassemble(&binary.words)), ("BACK", back.to_string())] {
            sinter_filecheck::check(&text, &output, &[prefix])
                .unwrap_or_else(|error| panic!("{path:?}: {error}\n{output}"));
        }
        write(&back).unwrap_or_else(|error| panic!("{path:?}, the second time: {error}"));
    });
    assert!(checked.count() > 0);
}

#[test]
fn what_cannot_be_expressed_is_named() {
    let cases = [
        (
            "define void @f(ptr %g) {\n call void %g()\n ret void }",
            "`call void %g()` in `@f`: SPIR-V has neither indirect",
        ),
        ("define void @f(i32 %n) {\n %a = alloca i8, i32 %n\n ret void }", "`%a = alloca i8, i32 %n, align 1` in `@f`"),
        ("define void @f() {\n br label %l\nl:\n %a = alloca i8\n br label %l }", "are made once in each call"),
        (
            "define i128 @f(i128 %a) {\n %1 = add i128 %a, 1\n switch i128 %1, label %2 []\n2:\n ret i128 %1 }",
            "`switch i128 %1, label %2",
        ),
        (
            "declare void @llvm.trap()\ndefine void @f() {\n call void @llvm.trap()\n unreachable }",
            "no way to stop a kernel",
        ),
        ("define void @f(fp128 %x) { ret void }", "`@f`: SPIR-V has no type `fp128`"),
        ("define void @f(ptr addrspace(9) %p) { ret void }", "no address space 9"),
        ("define void @f(...) { ret void }", "a variable number of arguments"),
        ("define ptr @f() { ret ptr @f }", "no pointers to functions"),
        ("@g = global i32 0", "`@g`: SPIR-V's variables are global, constant or local"),
        ("@g = addrspace(1) global ptr addrspace(1) @g", "with its own address"),
        ("define void @f(ptr %p) {\n %1 = atomicrmw add ptr %p, i8 1 monotonic\n ret void }", "32 or 64 bits"),
        (
            "define ptr addrspace(4) @f(ptr addrspace(2) %p) {\n %q = addrspacecast ptr addrspace(2) %p to ptr addrspace(4)\n ret ptr addrspace(4) %q }",
            "from UniformConstant to Generic",
        ),
        (
            "declare ptr @__spirv_SampledImage(ptr, ptr)
            define void @f(ptr %p) {\n %1 = call ptr @__spirv_SampledImage(ptr %p, ptr %p)\n ret void }",
            "what it samples with is not a sampler",
        ),
        ("define i32 @f() { ret void }", "not valid IR"),
    ];
    for (text, expected) in cases {
        let Ok(module) = sinter_parser::parse(format!("target triple = \"spir64\"\n{text}")) else { panic!("{text}") };
        let message = write(&module).expect_err(text).to_string();
        assert!(message.contains(expected), "{message}");
    }
    let cuda = sinter_parser::parse("target triple = \"nvptx64-nvidia-cuda\"").unwrap();
    assert!(write(&cuda).unwrap_err().to_string().starts_with("the module is for `nvptx64-nvidia-cuda`"));
}

#[test]
fn hints_give_way_to_the_version_and_meaning_does_not() {
    let limited = |module, version| {
        let mut options = WriteOptions::default();
        options.max_version = Some(version);
        write_with(module, &options)
    };
    let hinted = module("define i32 @f(i32 %a) {\n %b = add nsw i32 %a, 1\n ret i32 %b }");
    assert_eq!(write(&hinted).unwrap().words[1], 0x0001_0400);
    let old = limited(&hinted, Version::V1_2).unwrap();
    assert_eq!(old.words[1], 0x0001_0000);
    assert!(!disassemble(&old.words).contains("NoSignedWrap"));

    // A driver that was given 1.0 gets 1.0 back, whatever a pass has proved since.
    let mut back = read(&old.to_bytes()).unwrap().module;
    let body = back.body_mut(back.find_function("f").unwrap()).unwrap();
    let sum = body.insts().next().unwrap();
    body[sum].flags = sinter_ir::Flags::NSW;
    assert_eq!(write(&back).unwrap().words[1], 0x0001_0000);

    let vote = module(
        "declare i32 @_Z15sub_group_electv()\ndefine i32 @f() {\n %a = call i32 @_Z15sub_group_electv()\n ret i32 %a }",
    );
    assert_eq!(write(&vote).unwrap().words[1], 0x0001_0300);
    assert!(limited(&vote, Version::V1_2).unwrap_err().to_string().contains("needs SPIR-V 1.3, and 1.2 is the newest"));
}

#[test]
fn what_is_frozen_promises_nothing() {
    let frozen = module(
        "define i32 @f(i32 %a) {\n %b = add nsw i32 %a, undef\n %c = freeze i32 %b\n %d = mul nuw i32 %c, %a\n ret i32 %d }",
    );
    let text = disassemble(&write(&frozen).unwrap().words);
    assert!(!text.contains("NoSignedWrap") && !text.contains("OpUndef") && text.contains("NoUnsignedWrap"), "{text}");
}

#[test]
fn what_a_validator_would_reject_is_an_error() {
    let call = |result: &str, name: &str, arguments: &[&str]| {
        let types: Vec<&str> = arguments.iter().filter_map(|argument| Some(argument.rsplit_once(' ')?.0)).collect();
        let (types, arguments) = (types.join(", "), arguments.join(", "));
        let function = format!("define void @f() {{ call {result} @__spirv_{name}({arguments})  ret void }}");
        format!("declare {result} @__spirv_{name}({types})\n{function}")
    };
    let decorated = |ty: &str, numbers: &str| {
        format!("define void @f({ty} %p) !spirv.ParameterDecorations !{{!{{!{{{numbers}}}}}}} {{ ret void }}")
    };
    let with_modes = |modes: &str| {
        let kernel = "define spir_kernel void @k() !reqd_work_group_size !{i32 1, i32 1, i32 1} { ret void }";
        format!("{kernel}\n!spirv.ExecutionMode = !{{!0}}\n!0 = !{{ptr @k, {modes}}}")
    };
    let image = r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) undef"#;
    for (text, expected) in [
        (call("float", "ocl_sqrt", &["double 2.0"]), "sqrt cannot take what it gets as operand 0"),
        (call("i32", "ocl_sqrt", &["i32 2"]), "sqrt cannot give a `i32`"),
        (call("void", "ocl_prefetch", &["ptr addrspace(4) null", "i64 1"]), "prefetch cannot take"),
        (call("ptr", "GenericCastToPtrExplicit", &["ptr addrspace(4) null", "i32 0"]), "do not fit"),
        (call("i32", "AtomicIAdd", &["ptr addrspace(1) null", "i32 1", "i32 6", "i32 1"]), "as operand 2"),
        (call("i1", "GroupNonUniformElect", &["i32 1"]), "as operand 0"),
        (call("<4 x float>", "ImageRead", &[image, "i32 0"]), "do not fit the image"),
        (call("<4 x float>", "ImageRead", &[image, "<2 x i32> undef", "i32 64"]), "do not fit their mask"),
        (call("float", "DPdxFine", &["float 1.0"]), "for shaders only"),
        (decorated("i32", "i32 19"), "does not allow the decoration Restrict here"),
        (decorated("ptr", "i32 6442, i32 0"), "CacheControlLoadINTEL has the wrong operands"),
        (decorated("ptr", "i32 77777"), "decoration 77777, which is unknown"),
        (with_modes("i32 4463"), "does not have the literal operands"),
        (with_modes("i32 17, i32 2, i32 1, i32 1"), "contradict each other"),
        ("define void @f(ptr addrspace(2) %p) { store i8 0, ptr addrspace(2) %p  ret void }".into(), "constant memory"),
    ] {
        let message = write(&module(&text)).expect_err(&text).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn contraction_stays_as_the_binary_had_it() {
    for (flag, is_strict) in [("", true), ("contract", false)] {
        let body = format!("%y = fmul {flag} float %x, %x\nstore float %y, ptr addrspace(1) %p\nret void");
        let first =
            write(&module(&format!("define spir_kernel void @k(float %x, ptr addrspace(1) %p) {{ {body} }}"))).unwrap();
        let second = write(&read(&first.to_bytes()).unwrap().module).unwrap();
        assert_eq!([first, second].map(|binary| disassemble(&binary.words).contains("ContractionOff")), [is_strict; 2]);
    }
}

#[test]
fn dropped_debug_detail_is_a_warning() {
    let full = include_str!("modules/lines-spir.ll");
    let warnings = |text: &str| write(&sinter_parser::parse(text).unwrap()).unwrap().warnings;
    assert_eq!(warnings(full), ["debug info keeps its lines, but not its variables, types and scopes"]);
    assert!(warnings(&full.replace("FullDebug", "LineTablesOnly")).is_empty());
}
