//! What the commands that need a driver say without one. `.ci/run` tries them on real drivers.

use std::process::Command;

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/layer/kernels.ll");
const PLAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/layer/plan.json");

/// The exit status and the error of the command, on a machine whose loader, if it has one, finds no driver.
fn without_a_driver(args: &[&str]) -> (i32, String) {
    let empty = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinter"));
    let output =
        command.args(args).env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES").output().unwrap();
    assert!(output.stdout.is_empty());
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_each_command_says_what_to_install() {
    for args in [&["bench", KERNELS, PLAN][..], &["bench", "--calibrate"], &["fuse", KERNELS, PLAN, "--measure"]] {
        let (status, error) = without_a_driver(args);
        assert!(status == 1 && error.contains("install a driver that takes SPIR-V"), "{args:?}: {error}");
    }
}

#[test]
fn a_module_for_another_target_is_refused_before_a_driver_is_looked_for() {
    let module = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&module, "target triple = \"nvptx64-nvidia-cuda\"").unwrap();
    let (status, error) = without_a_driver(&["bench", module.path().to_str().unwrap(), PLAN]);
    assert!(status == 1 && error.contains("is for `nvptx64-nvidia-cuda`"), "{error}");
}

#[test]
fn options_that_would_have_no_effect_are_bad_usage() {
    for args in [
        &["fuse", KERNELS, PLAN, "--on", "cpu"][..],
        &["fuse", KERNELS, PLAN, "--measure", "--aggressive"],
        &["bench", "--calibrate", "--device", "cpu"],
        &["bench", KERNELS],
    ] {
        assert_eq!(without_a_driver(args).0, 2, "{args:?}");
    }
}
