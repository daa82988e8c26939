//! `--spec-const`

mod common;

#[test]
fn a_specialisation_constant_is_fixed_in_text_and_in_binaries() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| common::sinter(folder.path(), &[&["opt"], args].concat());
    let text = "target triple = \"spir64\"  declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
        define i32 @f() { %n = call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 8)  ret i32 %n }";
    std::fs::write(folder.path().join("k.ll"), text).unwrap();
    run(&["k.ll", "-o", "k.spv"]).unwrap();
    for input in ["k.ll", "k.spv"] {
        assert!(run(&[input, "--spec-const", "3=0x10"]).unwrap().contains("ret i32 16"));
        let error = run(&[input, "--spec-const", "4=1", "--spec-const", "3=1"]).unwrap_err();
        assert_eq!(error, "error: no input has a specialisation constant with the id 4\n");
    }
}
