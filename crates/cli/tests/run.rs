//! `sinter run` and `sinter fuse --check` as a user meets them.

use std::fs;
use std::process::Command;

/// `shift` copies each element from `distance` places further on.
const MODULE: &str = r#"
target triple = "spir64"
declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone
define spir_kernel void @shift(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %distance) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %j = add i64 %i, %distance
  %from = getelementptr i8, ptr addrspace(1) %in, i64 %j
  %to = getelementptr i8, ptr addrspace(1) %out, i64 %i
  %x = load i8, ptr addrspace(1) %from
  store i8 %x, ptr addrspace(1) %to
  ret void
}"#;

/// Returns the exit status, all that was printed, and whether `out.ll` was written.
fn sinter(command: &str, flags: &[&str], launches: &[(&str, &str, u32)]) -> (i32, String, bool) {
    let launch = |(from, to, distance): &(&str, &str, u32)| {
        let args = format!(r#"[{{"buffer": "{from}"}}, {{"buffer": "{to}"}}, {{"i64": {distance}}}]"#);
        format!(r#"{{"kernel": "shift", "global": [4], "local": [2], "args": {args}}}"#)
    };
    let buffers = r#"{"a": {"type": "i8", "len": 8, "init": "iota", "temp": true},
        "t": {"type": "i8", "len": 8, "temp": true}, "out": {"type": "u8", "len": 4}}"#;
    let launches = launches.iter().map(launch).collect::<Vec<_>>().join(", ");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), MODULE).unwrap();
    fs::write(folder.path().join("plan.json"), format!(r#"{{"buffers": {buffers}, "launches": [{launches}]}}"#))
        .unwrap();
    let mut sinter = Command::new(env!("CARGO_BIN_EXE_sinter"));
    let output = sinter.args([command, "in.ll", "plan.json"]).args(flags).current_dir(&folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text, folder.path().join("out.ll").exists())
}

#[test]
fn run_prints_the_digest_and_head_of_each_buffer_that_is_kept() {
    // The SHA-256 of the bytes 1, 2, 3 and 4.
    let digest = "9f64a747e1b97f131fabb6b447296c9b6f0201e79fb3c5356e6c77e89b6a806a";
    let expected = format!("{{\"buffers\":{{\"out\":{{\"head\":[1,2,3,4],\"sha256\":\"{digest}\"}}}}}}\n");
    assert_eq!(sinter("run", &[], &[("a", "out", 1)]), (0, expected, false));
}

#[test]
fn run_reports_races_unless_told_not_to() {
    let (status, text, _) = sinter("run", &[], &[("a", "a", 1)]);
    assert_eq!(status, 1);
    assert_eq!(
        text,
        "error: launch 0: data race at offset 1 of the buffer `a`: nothing orders this write and an earlier read\n  \
         here:    work-item (1, 0, 0) in @shift: store i8 %x, ptr addrspace(1) %to, align 1\n  \
         earlier: work-item (0, 0, 0) in @shift: %x = load i8, ptr addrspace(1) %from, align 1\n"
    );
    assert_eq!(sinter("run", &["--no-races"], &[("a", "a", 1)]).0, 0);
}

#[test]
fn a_limit_names_the_option_that_raises_it() {
    for option in ["--max-steps", "--max-memory"] {
        let (status, text, _) = sinter("run", &[option, "0"], &[("a", "out", 0)]);
        assert!(status == 1 && text.contains(option), "{text}");
    }
}

#[test]
fn fuse_writes_nothing_unless_its_check_passes() {
    let (status, text, is_written) =
        sinter("fuse", &["--check", "--all", "-o", "out.ll"], &[("a", "t", 1), ("t", "out", 0)]);
    assert!(status == 0 && is_written && text.contains("checked:"), "{text}");

    let (status, text, _) = sinter("fuse", &["--check"], &[("a", "out", 5)]);
    assert!(status == 1 && text.contains("before it is fused: launch 0: out-of-bounds read"), "{text}");
}
