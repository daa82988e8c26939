//! What has meaning in a binary is kept, or else the binary is refused.

use sinter_interp::{Interpreter, Options, Val};
use sinter_spirv::translate::{OpenClVersion, spirv_to_opencl, version_of};
use sinter_spirv::{ReadError, ReadOptions, read, read_with, write};

use crate::assembly::{assemble, disassemble};
use crate::reading::{fails_with, library, reads_as};

/// What is written of what is read.
fn rewritten(binary: &[u8]) -> String {
    disassemble(&write(&read(binary).unwrap().module).unwrap().words)
}

/// The bits that the library's function stores through `%p`, given `%a` and `%b`.
fn stored(binary: &[u8], a: u32, b: u32) -> u32 {
    let module = read(binary).unwrap().module;
    let mut interpreter = Interpreter::new(&module, Options::default());
    let place = interpreter.host().allocate(&[0; 4]).unwrap();
    let arguments = [Val::int(32, a.into()), Val::int(32, b.into()), Val::Undef, Val::Pointer(place)];
    interpreter.call("f", &arguments).unwrap();
    u32::from_le_bytes(interpreter.host().read(place, 4).unwrap()[..].try_into().unwrap())
}

/// An empty kernel, or one with this `code`.
fn kernel(modes: &str, globals: &str, code: &str) -> Vec<u8> {
    assemble(&format!(
        r#"MemoryModel 2 2
        EntryPoint Model.Kernel %k "k"
        {modes}
        %void = TypeVoid
        %int = TypeInt 32 0
        %float = TypeFloat 32
        %type = TypeFunction %void %float
        {globals}
        %k = Function %void 0 %type
        %x = FunctionParameter %float
        %entry = Label
        {code}
        Return
        FunctionEnd"#
    ))
}

#[test]
fn arithmetic_keeps_its_rounding_mode() {
    let rounded = |operation: &str| {
        let code = format!(
            "%x = Bitcast %float %a\n%y = Bitcast %float %b\n%r = {operation}\n%bits = Bitcast %int %r\nStore %p %bits"
        );
        library("Decorate %r Decoration.FPRoundingMode 2", "", &code)
    };
    let [sum, fused] = ["FAdd %float %x %y", "ExtInst %float %std 26 %x %x %y"].map(rounded);
    for binary in [&sum, &fused] {
        assert_eq!(stored(binary, 1_f32.to_bits(), 1e-10_f32.to_bits()), 1_f32.to_bits() + 1);
        assert!(rewritten(binary).contains("FPRoundingMode RTP"));
    }
    let left = spirv_to_opencl(&mut read(&fused).unwrap().module, OpenClVersion::Cl12);
    assert_eq!(left[0].reason, "OpenCL's functions have no rounding modes");
    fails_with(&rounded("CopyObject %float %x"), "a rounding mode or saturation on OpCopyObject");
}

#[test]
fn pure_and_const_both_allow_reads() {
    for (control, expected) in [(4, "readonly"), (8, "readonly"), (12, "readnone")] {
        let function = format!("%g = Function %void {control} %type\n%start = Label\nReturn\nFunctionEnd");
        reads_as(
            &assemble(&format!("MemoryModel 2 2\n%void = TypeVoid\n%type = TypeFunction %void\n{function}")),
            &[expected],
        );
    }
}

#[test]
fn a_layout_is_opencls_or_is_refused() {
    let types = "%pair = TypeStruct %int %long\n%row = TypeArray %long %one";
    let decorated = |annotation: &str| library(annotation, types, "");
    let natural = "MemberDecorate %pair 1 Decoration.Offset 8\nDecorate %row Decoration.ArrayStride 8";
    assert!(read(&decorated(natural)).unwrap().warnings.is_empty());
    assert_eq!(read(&decorated("MemberDecorate %pair 0 Decoration.NonWritable")).unwrap().warnings.len(), 1);
    for (annotation, expected) in [
        ("MemberDecorate %pair 1 Decoration.Offset 4", "a member of a struct with an Offset that is not OpenCL's"),
        ("MemberDecorate %pair 1 Decoration.Alignment 64", "with an Alignment that is not OpenCL's"),
        ("MemberDecorate %pair 0 Decoration.Volatile", "with the decoration Volatile"),
        ("Decorate %g Decoration.Volatile\n%g = DecorationGroup\nGroupMemberDecorate %g %pair 0", "Volatile"),
        ("Decorate %row Decoration.ArrayStride 16", "a type with an ArrayStride that is not OpenCL's"),
        ("Decorate %one Decoration.BuiltIn 25", "a constant that is a builtin"),
    ] {
        fails_with(&decorated(annotation), expected);
    }
}

#[test]
fn a_specialisation_constant_outside_code_needs_a_value() {
    let open = "%size = SpecConstant %int 8\n%twice = SpecConstantOp %int 128 %size %size";
    let variable = |ty: &str, value: &str| {
        format!(
            "{open}\n%held = {ty}\n%place = TypePointer Class.CrossWorkgroup %held\n%g = Variable %place Class.CrossWorkgroup {value}"
        )
    };
    let id = "Decorate %size Decoration.SpecId 3";
    let with = |binary: &[u8], value: &str| {
        let mut options = ReadOptions::default();
        options.spec_constants.insert(3, value.parse().unwrap());
        read_with(binary, &options).map(|decoded| (decoded.module.to_string(), decoded.specialized))
    };
    let initial = variable("TypeStruct %int\n%both = SpecConstantComposite %held %twice", "%both");
    for (binary, expected) in [
        (kernel(id, &variable("TypeArray %int %twice", ""), ""), "[32 x i32]"),
        (kernel(id, &initial, ""), "{ i32 32 }"),
        (
            kernel(&format!("ExecutionModeId %k Mode.LocalSizeId %twice %size %size\n{id}"), open, ""),
            "!{i32 32, i32 16, i32 16}",
        ),
    ] {
        assert!(matches!(read(&binary), Err(ReadError::OpenConstant { id: 3, .. })));
        let (text, specialized) = with(&binary, "16").unwrap();
        assert!(text.contains(expected) && specialized.contains(&3), "{text}");
    }
    let in_code = library(id, open, "Store %p %twice");
    assert!(with(&in_code, "-1").unwrap().0.contains("store i32 -2"));
    for unfit in ["4294967296", "1.5"] {
        let message = format!("specialisation constant 3 has the type `i32`, which cannot hold {unfit}");
        assert_eq!(with(&in_code, unfit).unwrap_err().to_string(), message);
    }
}

#[test]
fn operations_on_constants_are_worked_out() {
    let known = "%seven = Constant %int 7\n%less = Constant %int 4294967293\n%int2 = TypeVector %int 2
        %pair = ConstantComposite %int2 %seven %one\n%half = Constant %float 1056964608";
    // Each is an operation's number and operands, with `%t` for the one before it.
    for (steps, expected) in [
        (&["%int 134 %seven %one", "%int 196 %t %one"][..], 14),
        (&["%int 139 %less %seven"], 4),
        (&["%bool 177 %less %one", "%int 169 %t %seven %one"], 7),
        (&["%int2 132 %pair %pair", "%int2 79 %pair %t 1 2", "%int2 82 %seven %t 0", "%int 81 %t 1"], 49),
        (&["%float 111 %seven", "%float 136 %t %half", "%int 109 %t"], 14),
    ] {
        let step = |(at, step): (usize, &&str)| {
            format!("%t{} = SpecConstantOp {}\n", at + 1, step.replace("%t", &format!("%t{at}")))
        };
        let chain: String = steps.iter().enumerate().map(step).collect();
        let array = format!("%row = TypeArray %int %t{}\n%own = TypePointer Class.Function %row", steps.len());
        let binary = library("", &format!("{known}\n{chain}{array}"), "%slot = Variable %own Class.Function");
        reads_as(&binary, &[&format!("alloca [{expected} x i32]")]);
    }
}

#[test]
fn execution_modes_survive_as_the_translator_lists_them() {
    let binary = kernel("ExecutionMode %k Mode.RoundingModeRTZ 32\nExecutionMode %k Mode.DenormPreserve 16", "", "");
    reads_as(&binary, &["!spirv.ExecutionMode = ", "!{ptr @k, i32 4463, i32 32}", "!{ptr @k, i32 4459, i32 16}"]);
    let text = rewritten(&binary);
    assert!(text.contains("RoundingModeRTZ 32") && text.contains("DenormPreserve 16"), "{text}");
}

#[test]
fn contraction_is_allowed_only_where_the_binary_allows_it() {
    let code = "%square = FMul %float %x %x\n%sum = FAdd %float %square %x";
    let by_default = |mask| {
        kernel("ExecutionModeId %k Mode.FPFastMathDefault %float %mask", &format!("%mask = Constant %int {mask}"), code)
    };
    reads_as(&by_default(0x1_0001), &["fmul nnan contract float", "fadd nnan contract float"]);
    for (binary, is_strict) in [
        (kernel("", "", code), false),
        (by_default(0x1_0000), false),
        (by_default(0), true),
        (kernel("Decorate %sum Decoration.NoContraction", "", code), true),
    ] {
        assert_eq!(rewritten(&binary).contains("ContractionOff"), is_strict);
    }
    let fenced = kernel("", "", "%square = FMul %float %x %x\n%kept = ArithmeticFenceEXT %float %square");
    reads_as(&fenced, &["call float @llvm.arithmetic.fence.f32("]);
    assert!(rewritten(&fenced).contains("ContractionOff"));
}

#[test]
fn carries_and_wide_products_are_plain_instructions() {
    for (op, a, b, expected) in [
        ("IAddCarry", u32::MAX, 3, [2, 1]),
        ("IAddCarry", u32::MAX, 0, [u32::MAX, 0]),
        ("ISubBorrow", 2, 3, [u32::MAX, 1]),
        ("UMulExtended", u32::MAX, 4, [u32::MAX - 3, 3]),
        ("SMulExtended", u32::MAX, 4, [u32::MAX - 3, u32::MAX]),
    ] {
        let half = |index| {
            let code = format!("%both = {op} %pair %a %b\n%r = CompositeExtract %int %both {index}\nStore %p %r");
            stored(&library("", "%pair = TypeStruct %int %int", &code), a, b)
        };
        assert_eq!([0, 1].map(half), expected, "{op}");
    }
}

#[test]
fn what_newer_versions_and_extensions_add_is_read() {
    let words = "%words = Bitcast %int2 %p\n%again = Bitcast %ptr %words\nStore %again %a";
    assert_eq!(stored(&library("", "%int2 = TypeVector %int 2", words), 5, 0), 5);

    let structs = "%first = TypeStruct %int\nTypeStructContinuedINTEL %int\n%second = TypeStruct %int %int
        %two = Constant %int 2\n%value = ConstantComposite %first %one\nConstantCompositeContinuedINTEL %two";
    let copy = "%copy = CopyLogical %second %value\n%r = CompositeExtract %int %copy 1\nStore %p %r";
    assert_eq!(stored(&library("", structs, copy), 0, 0), 2);
    assert_eq!(stored(&library("", "", "%size = SizeOf %int %p\nStore %p %size"), 0, 0), 4);

    let prefetch = library("", "", "SubgroupBlockPrefetchINTEL %p %one\nSubgroupBlockPrefetchINTEL %p %one 2 16");
    reads_as(&prefetch, &["(ptr addrspace(1) %p, i32 1)", "(ptr addrspace(1) %p, i32 1, i32 2, i32 16)"]);
    assert!(rewritten(&prefetch).contains("Aligned 16"));
}

#[test]
fn an_old_binary_keeps_the_wrap_flags_that_its_extension_gave_it() {
    let annotations = "Extension \"SPV_KHR_no_integer_wrap_decoration\"\nDecorate %x Decoration.NoSignedWrap";
    let mut binary = library(annotations, "", "%x = IAdd %int %a %b");
    binary[4..8].copy_from_slice(&0x0001_0000_u32.to_le_bytes());
    let text = rewritten(&binary);
    assert!(
        ["Version: 1.0", "no_integer_wrap_decoration", "NoSignedWrap"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn an_ordered_atomic_calls_for_opencl_2() {
    for (semantics, expected) in [(0x200, OpenClVersion::Cl12), (0x202, OpenClVersion::Cl20)] {
        let binary = library("", &format!("%order = Constant %int {semantics}"), "%x = AtomicLoad %int %p %one %order");
        assert_eq!(version_of(&read(&binary).unwrap().module), expected);
    }
}
