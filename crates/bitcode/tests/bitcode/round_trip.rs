//! Reading what LLVM wrote, and what sinter wrote.

use std::fs;

use sinter_bitcode::{read, write};
use sinter_ir::Dialect;

use crate::{encoded, in_crate, parsed, produced_by};

#[test]
fn a_module_gets_the_dialect_and_the_contents_that_its_producer_had() {
    let source = parsed(fs::read(in_crate("tests/bitcode/produced/kernel.ll")).unwrap());
    // LLVM gives intrinsics attributes of its own.
    let without_attrs = |text: String| {
        let lines = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with([';', 'a']) && !line.starts_with("declare"));
        lines.map(String::from).collect::<Vec<_>>()
    };
    for version in [7, 14, 19, 22, 23] {
        let module = read(&produced_by(version)).unwrap();
        module.verify().unwrap();
        assert_eq!(module.dialect, Dialect::llvm(version));
        let expected = source.converted_to(module.dialect).unwrap();
        assert_eq!(without_attrs(module.to_string()), without_attrs(expected.to_string()), "LLVM {version}");
    }
}

#[test]
fn every_construct_of_the_text_comes_back() {
    let files = fs::read_dir(in_crate("../parser/tests/round_trip")).unwrap().map(|entry| entry.unwrap().path());
    let texts: Vec<String> =
        files.filter(|path| path.extension().unwrap() == "ll").map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(texts.len() >= 10);
    for text in texts {
        let mut module = parsed(&text);
        // Bitcode does not say how splats were spelled.
        module.dialect.splats = Dialect::llvm(module.dialect.version).splats;
        let bytes = write(&module).unwrap();
        let again = read(&bytes).unwrap();
        again.verify().unwrap();
        assert_eq!(again.to_string(), module.to_string());
        assert_eq!(write(&again).unwrap(), bytes, "the same module gives other bytes");
    }
}

#[test]
fn a_wrapper_and_padding_are_stepped_over() {
    let inner = produced_by(22);
    let header = [0x0B17_C0DE, 0, 20, inner.len() as u32, 7].map(u32::to_le_bytes);
    let wrapped = [header.as_flattened(), &inner, b"anything"].concat();
    let padded = [&inner[..], b"\0\0\n"].concat();
    for bytes in [wrapped, padded] {
        assert!(sinter_bitcode::is_bitcode(&bytes));
        assert_eq!(read(&bytes).unwrap().to_string(), read(&inner).unwrap().to_string());
    }
}

#[test]
fn a_location_is_one_node_wherever_it_is_named() {
    let text = "define void @f() !dbg !1 {\nentry:\n  br label %loop, !dbg !3\nloop:\n  br label %loop, !llvm.loop !4\n}\n\
        !llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n!2 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: \"f.c\", directory: \"\"))\n\
        !1 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !0)\n\
        !3 = !DILocation(line: 1, scope: !1)\n!4 = distinct !{!4, !3}";
    assert_eq!(read(&encoded(text)).unwrap().to_string().matches("!DILocation").count(), 1);
}

#[test]
fn a_removed_global_is_null_in_metadata() {
    let mut module = parsed("@gone = global i8 0\n!list = !{!0}\n!0 = !{ptr @gone, i32 1}");
    module.remove_global(module.find_global("gone").unwrap());
    assert!(read(&write(&module).unwrap()).unwrap().to_string().contains("!{null, i32 1}"));
}

#[test]
fn the_old_form_of_memcpy_is_upgraded() {
    let text = "define void @f(i8* %to, i8* %from) {\n\
        call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %from, i64 8, i32 4, i1 false)\n  ret void\n}\n\
        declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)\n!nvvmir.version = !{}";
    let text = read(&encoded(text)).unwrap().to_string();
    assert!(text.contains("@llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %to, i8* align 4 %from, i64 8, i1 false)"), "{text}");
}

#[test]
fn what_bitcode_cannot_hold_is_named() {
    let refusal = |text: &str| write(&parsed(text)).unwrap_err().to_string();
    let extracted = "@g = global i8 extractvalue ({ i8 } { i8 1 }, 0)";
    assert_eq!(refusal(extracted), "bitcode cannot hold a constant `extractvalue`");
    assert!(refusal("declare void @f() \"key\"=\"a\\00b\"").contains("\"key\", which has a NUL"));
}

#[test]
fn only_intrinsics_that_llvm_knows_lose_mustprogress() {
    let keeps_it = |name: &str| {
        let module = sinter_parser::parse(format!("declare float @{name}(float) mustprogress")).unwrap();
        sinter_bitcode::read(&sinter_bitcode::write(&module).unwrap()).unwrap().to_string().contains("mustprogress")
    };
    assert_eq!(["llvm.fabs.f32", "llvm.nvvm.fabs.f", "llvm.genx.absf.f32"].map(keeps_it), [false, false, true]);
}
