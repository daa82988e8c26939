//! What the reader makes of binaries that our writer would not produce, and of broken ones.

use sinter_spirv::{ReadError, read};

use crate::assembly::assemble;

/// A library whose function `@f(i32 %a, i32 %b, <4 x float> %v, ptr %p)` has this `code`.
pub(crate) fn library(annotations: &str, globals: &str, code: &str) -> Vec<u8> {
    assemble(&format!(
        r#"%std = ExtInstImport "OpenCL.std"
        MemoryModel 2 2
        Name %a "a"
        Name %b "b"
        Name %v "v"
        Name %p "p"
        Decorate %f Decoration.LinkageAttributes "f" 0
        {annotations}
        %void = TypeVoid
        %bool = TypeBool
        %int = TypeInt 32 0
        %long = TypeInt 64 0
        %float = TypeFloat 32
        %float2 = TypeVector %float 2
        %float4 = TypeVector %float 4
        %ptr = TypePointer Class.CrossWorkgroup %int
        %type = TypeFunction %void %int %int %float4 %ptr
        %one = Constant %int 1
        {globals}
        %f = Function %void 0 %type
        %a = FunctionParameter %int
        %b = FunctionParameter %int
        %v = FunctionParameter %float4
        %p = FunctionParameter %ptr
        %entry = Label
        {code}
        Return
        FunctionEnd"#
    ))
}

#[track_caller]
pub(crate) fn reads_as(binary: &[u8], expected: &[&str]) {
    let text = read(binary).unwrap().module.to_string();
    expected.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

#[track_caller]
pub(crate) fn fails_with(binary: &[u8], expected: &str) {
    let message = read(binary).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn either_byte_order_gives_the_same_module() {
    let little = library("", "", "%sum = IAdd %int %a %b");
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(read(&big).unwrap().module.to_string(), read(&little).unwrap().module.to_string());
}

#[test]
fn instructions_without_a_counterpart_are_expanded() {
    let code = "%m = SMod %int %a %b
        %wide = UConvert %long %a
        %s = ShiftLeftLogical %long %wide %b
        %x = CompositeExtract %float %v 3
        %two = CompositeConstruct %float2 %x %x
        %mixed = VectorShuffle %float4 %two %v 1 2 5 4294967295
        %scaled = VectorTimesScalar %float4 %mixed %x
        CopyMemory %p %p";
    let expected = [
        "srem i32 %a, %b",
        "select i1 %6, i32 %7, i32 %1",
        "zext i32 %b to i64",
        "<4 x float> %v, <4 x i32> <i32 1, i32 4, i32 7, i32 undef>",
        "fmul <4 x float>",
        "(ptr addrspace(1) align 4 %p, ptr addrspace(1) align 4 %p, i64 4, i1 false)",
    ];
    reads_as(&library("", "", code), &expected);
}

#[test]
fn a_phi_gets_an_entry_for_each_edge() {
    let code = "Switch %a %join 1 %join 2 %other\n%other = Label\nBranch %join\n%join = Label\n%x = Phi %int %a %entry %b %other";
    reads_as(&library("", "", code), &["phi i32 [ %a, %0 ], [ %a, %0 ], [ %b, %1 ]"]);
}

#[test]
fn a_block_may_come_before_its_dominator() {
    let code = "Branch %first\n%second = Label\nStore %p %x\nBranch %end\n%first = Label\n%x = IAdd %int %a %b\nBranch %second\n%end = Label";
    reads_as(&library("Name %x \"x\"", "", code), &["store i32 %x, ptr addrspace(1) %p"]);
}

#[test]
fn specialisation_constants_stay_open() {
    let globals = "%size = SpecConstant %int 8\n%next = SpecConstantOp %int 128 %size %one";
    let binary = library("Decorate %size Decoration.SpecId 3", globals, "Store %p %next");
    reads_as(&binary, &["%1 = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 3, i32 8)", "add i32 %1, 1"]);
}

#[test]
fn groups_decorate_their_targets() {
    let annotations = "Decorate %group Decoration.NoSignedWrap\n%group = DecorationGroup\nGroupDecorate %group %x %y";
    reads_as(&library(annotations, "", "%x = IAdd %int %a %b\n%y = IMul %int %a %b"), &["add nsw", "mul nsw"]);
}

#[test]
fn a_struct_may_point_to_itself() {
    let globals = "TypeForwardPointer %link Class.CrossWorkgroup\n%node = TypeStruct %int %link\n%link = TypePointer Class.CrossWorkgroup %node
        %slot = TypePointer Class.CrossWorkgroup %link";
    let code = "%head = Bitcast %link %p\n%at = InBoundsAccessChain %slot %head %one\n%next = Load %link %at";
    reads_as(
        &library("Name %node \"node\"", globals, code),
        &["%node = type { i32, ptr addrspace(1) }", "%p, i32 0, i32 1"],
    );
}

#[test]
fn a_library_that_defines_a_builtin_does_not_call_itself() {
    let text = r#"%std = ExtInstImport "OpenCL.std"
        MemoryModel 2 2
        Decorate %f Decoration.LinkageAttributes "_Z15__spirv_ocl_cosf" 0
        %float = TypeFloat 32
        %type = TypeFunction %float %float
        %f = Function %float 0 %type
        %x = FunctionParameter %float
        %entry = Label
        %y = ExtInst %float %std 14 %x
        ReturnValue %y
        FunctionEnd"#;
    reads_as(&assemble(text), &["call spir_func float @_Z18__spirv_ocl_cos_R1f("]);
}

/// The Khronos translator's shape: the entry point `k` only calls the exported function `k`.
fn wrapped_kernel(more: &str) -> Vec<u8> {
    assemble(&format!(
        r#"MemoryModel 1 2
        EntryPoint Model.Kernel %outer "k"
        ExecutionMode %outer Mode.LocalSize 8 4 1
        Decorate %inner Decoration.LinkageAttributes "k" 0
        %void = TypeVoid
        %type = TypeFunction %void
        %inner = Function %void 0 %type
        %first = Label
        Unreachable
        FunctionEnd
        %outer = Function %void 0 %type
        %second = Label
        %nothing = FunctionCall %void %inner
        Return
        FunctionEnd
        {more}"#
    ))
}

#[test]
fn a_wrapped_kernel_is_one_function_unless_others_call_it() {
    let module = read(&wrapped_kernel("")).unwrap().module;
    assert_eq!((module.functions().count(), module.triple.as_str()), (1, "spir-unknown-unknown"));
    reads_as(&wrapped_kernel(""), &["define spir_kernel void @k()", "!reqd_work_group_size", "unreachable"]);
    let caller = "%g = Function %void 0 %type\n%third = Label\n%none = FunctionCall %void %inner\nReturn\nFunctionEnd";
    reads_as(&wrapped_kernel(caller), &["define spir_kernel void @k()", "call spir_func void @internal.k()"]);
}

#[test]
fn shaders_are_told_apart() {
    for text in [
        "Capability Capability.Shader\nMemoryModel 0 0",
        "MemoryModel 0 1",
        "MemoryModel 2 2\nEntryPoint Model.GLCompute %f \"main\"",
    ] {
        assert!(matches!(read(&assemble(text)), Err(ReadError::Shader { .. })), "{text}");
    }
}

#[test]
fn a_kernel_may_borrow_the_capability_of_shaders() {
    let kernel = "Capability Capability.Shader\nMemoryModel 2 2";
    assert_eq!(read(&assemble(kernel)).unwrap().module.triple, "spir64-unknown-unknown");
}

#[test]
fn faults_are_placed_at_their_word() {
    let start = library("", "", "").len() / 4 - 2;
    let cases = [
        ("%x = IAdd %int %a %nowhere", "is not a value"),
        ("%x = IAdd %int %a", "OpIAdd: it has the wrong number of operands"),
        ("%x = FAdd %int %a %b", ""),
        ("%x = CompositeExtract %float %v 4", "an index does not fit"),
        ("%x = Load %int %p 2 3", "not a power of two"),
        ("%a = IAdd %int %b %b", "defined twice"),
        ("%x = CopyObject %int %x", ""),
    ];
    for (code, expected) in cases {
        fails_with(&library("", "", code), &format!("word {start}: "));
        fails_with(&library("", "", code), expected);
    }
}

#[test]
fn every_truncation_is_an_error() {
    // Up to the end of OpMemoryModel, each is a valid library with nothing in it.
    for (whole, empty) in [(wrapped_kernel(""), 32), (library("", "", ""), 52)] {
        (0..whole.len()).filter(|&len| len != empty).for_each(|len| fails_with(&whole[..len], "word "));
    }
}

#[test]
fn any_damaged_word_gives_a_module_or_an_error() {
    let module = sinter_parser::parse(include_str!("modules/images-spir.ll")).unwrap();
    let words = sinter_spirv::write(&module).unwrap().words;
    let mut refused = 0;
    for at in 0..words.len() {
        for damage in [0, u32::MAX, words[at] ^ 1, words[at].wrapping_add(1 << 16), words[at / 2]] {
            let damaged = words.iter().enumerate().map(|(index, &word)| if index == at { damage } else { word });
            match read(&damaged.flat_map(u32::to_le_bytes).collect::<Vec<u8>>()) {
                Ok(decoded) => decoded.module.verify().unwrap(),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > words.len());
}

#[test]
fn a_small_file_cannot_stand_for_a_huge_module() {
    let mut doubling =
        "%two = Constant %int 2\n%t0 = TypeArray %int %two\n%c0 = ConstantComposite %t0 %one %two".to_owned();
    for level in 1..40 {
        let below = level - 1;
        doubling += &format!(
            "\n%t{level} = TypeArray %t{below} %two\n%c{level} = ConstantComposite %t{level} %c{below} %c{below}"
        );
    }
    fails_with(&library("", &doubling, ""), "a constant of more than");

    let sums = (1..60).map(|level| format!("\n%s{level} = SpecConstantOp %int 128 %s{0} %s{0}", level - 1));
    let sums = format!("%s0 = SpecConstant %int 1{}", sums.collect::<String>());
    fails_with(
        &library("Decorate %s0 Decoration.SpecId 0", &sums, "Store %p %s59"),
        "expands to so many times its size",
    );
}
