//! `sinter link` as a user meets it. The rules of linking are tested in `sinter-ir`.

mod common;

use std::fs;

use common::sinter;

#[test]
fn later_modules_give_what_earlier_ones_need() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("main.ll", "define void @main() { call void @used()  ret void }  declare void @used()"),
        ("lib.ll", "define void @used() { ret void }  define void @unused() { ret void }"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let link = |args: &[&str]| sinter(folder.path(), &[&["link"], args].concat());

    let whole = link(&["main.ll", "lib.ll"]).unwrap();
    assert!(whole.contains("define void @used") && whole.contains("@unused"), "{whole}");
    let lean = link(&["-only-needed", "--internalize", "-S", "main.ll", "lib.ll"]).unwrap();
    assert!(lean.contains("define void @main") && lean.contains("define internal void @used"), "{lean}");
    assert!(!lean.contains("@unused"), "{lean}");

    let error = link(&["main.ll", "lib.ll", "lib.ll", "-o", "out.ll"]).unwrap_err();
    assert_eq!(error, "error: linking lib.ll: `@used` is defined in both modules\n");
    assert!(!folder.path().join("out.ll").exists());
}
