//! Bitcode, `--llvm` and `--nvvm` as a user meets them. The format and the conversions are tested in their own crates.

mod common;

use std::fs;

use common::sinter;
use tempfile::TempDir;

const LIBRARY: &str = "define float @used(ptr captures(none) %p) { %x = load float, ptr %p  %y = fneg float %x  ret float %y }\n\
                       define void @unused() { ret void }";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lib.ll"), LIBRARY).unwrap();
    let main = "define float @main(ptr %p) { %x = call float @used(ptr %p)  ret float %x }  declare float @used(ptr)";
    fs::write(folder.path().join("main.ll"), main).unwrap();
    folder
}

#[test]
fn an_output_is_bitcode_by_its_name_and_an_input_by_its_contents() {
    let folder = folder();
    sinter(folder.path(), &["opt", "lib.ll", "-o", "lib.bc"]).unwrap();
    fs::rename(folder.path().join("lib.bc"), folder.path().join("lib")).unwrap();
    assert!(fs::read(folder.path().join("lib")).unwrap().starts_with(b"BC"));
    assert_eq!(sinter(folder.path(), &["opt", "lib"]), sinter(folder.path(), &["opt", "lib.ll"]));
}

#[test]
fn a_library_of_llvm_7_is_linked_in_part() {
    let folder = folder();
    sinter(folder.path(), &["opt", "lib.ll", "--llvm", "7", "-o", "lib.bc"]).unwrap();
    let library = sinter(folder.path(), &["opt", "lib.bc"]).unwrap();
    assert!(library.contains("@used(i8* nocapture %p)") && library.contains("fsub"), "{library}");
    assert!(sinter(folder.path(), &["opt", "lib.bc", "-opaque-pointers"]).unwrap().contains("@used(ptr nocapture %p)"));
    let linked = sinter(folder.path(), &["link", "main.ll", "lib.bc", "--only-needed", "--llvm", "22"]).unwrap();
    assert!(linked.contains("define float @used(ptr captures(none) %p)") && !linked.contains("@unused"), "{linked}");
}

#[test]
fn what_cannot_be_converted_leaves_no_file() {
    let folder = folder();
    fs::write(folder.path().join("new.ll"), "declare bfloat @f()").unwrap();
    let error = sinter(folder.path(), &["opt", "new.ll", "--llvm", "7", "-o", "old.bc"]).unwrap_err();
    assert_eq!(error, "error: old.bc: `@f` needs the type `bfloat`, which LLVM 7 cannot express\n");
    assert!(!folder.path().join("old.bc").exists());
    assert!(sinter(folder.path(), &["opt", "new.ll", "--llvm", "9"]).unwrap_err().contains("7 and 14 to 23"));
}

#[test]
fn libdevice_serves_the_intrinsics_that_nvptx_lacks() {
    let folder = folder();
    let library = "target triple = \"nvptx64-nvidia-gpulibs\"\n\
                   define float @__nv_expf(float %x) { ret float %x }  define float @__nv_logf(float %x) { ret float %x }";
    let kernel = "target triple = \"nvptx64-nvidia-cuda\"\n\
                  define float @f(float %x) { %y = call float @llvm.exp.f32(float %x)  ret float %y }";
    fs::write(folder.path().join("lib.ll"), library).unwrap();
    fs::write(folder.path().join("k.ll"), kernel).unwrap();
    sinter(folder.path(), &["opt", "lib.ll", "-o", "lib.bc"]).unwrap();
    for library in ["lib.ll", "lib.bc"] {
        let linked = sinter(folder.path(), &["link", "k.ll", library, "--only-needed", "--nvvm"]).unwrap();
        assert!(linked.contains("define float @__nv_expf") && linked.contains("!nvvmir.version"), "{linked}");
        assert!(!linked.contains("llvm.exp") && !linked.contains("__nv_logf"), "{linked}");
    }
}
