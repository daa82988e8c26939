//! `sinter opt` as a user meets it: arguments, files, messages and exit codes.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

const MODULE: &str = "define internal i32 @one() alwaysinline {\n  ret i32 1\n}\n\
                      define i32 @f(i32* %p) \"target-cpu\"=\"own\" {\n  %x = call i32 @one()\n  ret i32 %x\n}\n";
const INVALID: &str = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n";

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

fn start(args: &[&str], input: &[u8]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinter"));
    command.arg("opt").args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A usage error ends the command before it reads.
    let _ = child.stdin.take().unwrap().write_all(input);
    child
}

fn finish(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), out, err }
}

#[track_caller]
fn succeeds(args: &[&str], input: &str) -> Outcome {
    let outcome = finish(start(args, input.as_bytes()));
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    outcome
}

#[track_caller]
fn fails(status: i32, args: &[&str], input: impl AsRef<[u8]>, message: &str) -> String {
    let outcome = finish(start(args, input.as_ref()));
    assert_eq!((outcome.status, &*outcome.out), (status, ""), "{}", outcome.err);
    assert!(outcome.err.contains(message), "{}", outcome.err);
    outcome.err
}

#[test]
fn options_take_one_dash_or_two() {
    let expected = succeeds(&["-S", "-passes=always-inline"], MODULE).out;
    assert!(expected.contains("ret i32 1") && !expected.contains("@one"));
    for args in [
        &["--passes", "always-inline", "--S", "-", "-o", "-"][..],
        &["-passes", "default<O0>", "-verify-each", "-threads=1"],
        &["-p", "module(always-inline)", "--threads", "3", "-o", "/dev/stdout"],
    ] {
        assert_eq!(succeeds(args, MODULE).out, expected);
    }
}

#[test]
fn target_and_pointer_options_apply() {
    let out = succeeds(&["-mcpu=given", "-mtriple=spir64", "-opaque-pointers"], MODULE).out;
    assert!(out.contains("target triple = \"spir64\"") && out.contains("@f(ptr %p)"), "{out}");
    assert!(out.contains("{ alwaysinline \"target-cpu\"=\"given\" }") && out.contains("{ \"target-cpu\"=\"own\" }"));
}

#[test]
fn instrumentation_goes_to_standard_error() {
    let outcome = succeeds(&["-passes=always-inline", "-print-after-all", "-time-passes", "-disable-output"], MODULE);
    assert_eq!(outcome.out, "");
    assert!(outcome.err.contains("IR Dump After always-inline") && outcome.err.contains("ms  always-inline"));
    assert!(succeeds(&["-print-passes"], "").out.contains("  always-inline\n"));
}

#[test]
fn bad_usage_gets_the_nearest_name() {
    fails(2, &["-passes=always-inlin"], MODULE, "did you mean `always-inline`?");
    fails(2, &["-verify-eahc"], MODULE, "--verify-each");
    fails(2, &["-opaque-pointer"], MODULE, "--opaque-pointers");
    fails(2, &["--threads=0"], MODULE, "--threads");
    fails(2, &["-o", "out.spv", "--llvm", "14"], MODULE, "not for a .spv output");
}

#[test]
fn a_syntax_error_shows_its_place() {
    let err = fails(1, &[], "define void @f() {\n  rte void\n}\n", "<stdin>:2:3");
    assert!(err.ends_with(":2:3\n  |\n2 |   rte void\n  |   ^^^\n"), "{err}");

    let long = format!("@g = global [2001 x i8] [{} i8 oops{}]", "i8 1, ".repeat(1000), ", i8 1".repeat(1000));
    let err = fails(1, &[], &long, &format!("<stdin>:1:{}", long.find("oops").unwrap() + 1));
    assert!(err.contains("i8 oops") && err.len() < 600, "{err}");
}

#[test]
fn what_is_not_ir_gets_one_line() {
    let folder = tempfile::tempdir().unwrap();
    for err in [
        fails(1, &[], b"BC\xC0\xDE\x35\x14\0\0", "at bit 32 (byte 0x4)"),
        fails(1, &[folder.path().to_str().unwrap()], "", "directory"),
        fails(1, &["no-such-file.ll"], "", "no-such-file.ll"),
    ] {
        assert_eq!(err.lines().count(), 1, "{err}");
    }
}

#[test]
fn typed_pointers_that_do_not_fit_get_a_warning_with_their_line() {
    let outcome = succeeds(&[], "define void @f(i8* %p) {\n  store i32 0, i8* %p\n  ret void\n}");
    assert!(outcome.out.contains("store i32 0, ptr %p"));
    let expected = "reading the typed pointers as opaque ones: this pointer points to another type";
    assert_eq!(outcome.err, format!("warning: <stdin>:2: {expected}\n"));
    assert_eq!(succeeds(&[], MODULE).err, "");
}

#[test]
fn invalid_ir_is_refused_unless_verifying_is_off() {
    fails(1, &[], INVALID, "%b");
    assert!(succeeds(&["-disable-verify"], INVALID).out.contains("%a = add i32 %b, 1"));
}

#[test]
fn invalid_debug_info_is_dropped_with_a_warning() {
    let text = "define void @f() !dbg !1 {\n  ret void\n}\n!llvm.module.flags = !{!0}\n\
                !0 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
                !1 = distinct !DISubprogram(name: \"f\", spFlags: DISPFlagDefinition)\n";
    let outcome = succeeds(&[], text);
    assert!(outcome.err.starts_with("warning:") && !outcome.out.contains("!dbg"), "{}", outcome.err);
}

#[test]
fn a_file_is_replaced_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.ll");
    fs::write(&path, "precious").unwrap();
    fails(1, &["-o", path.to_str().unwrap()], INVALID, "not valid");
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");

    succeeds(&[&format!("-o{}", path.display())], MODULE);
    assert!(fs::read_to_string(&path).unwrap().contains("define i32 @f"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    fails(1, &["-o", folder.path().join("missing/out.ll").to_str().unwrap()], MODULE, "cannot write");
}

#[cfg(unix)]
#[test]
fn links_and_devices_are_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link.ll"), folder.path().join("target.ll"));
    fs::write(&target, "").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    succeeds(&["-o", link.to_str().unwrap()], MODULE);
    assert!(link.is_symlink() && fs::read_to_string(&target).unwrap().contains("@f"));
    assert_eq!(succeeds(&["-o", "/dev/null"], MODULE).out, "");
}

#[test]
fn a_closed_pipe_is_silent() {
    let text: String = (0..20_000).map(|number| format!("@g{number} = global i32 0\n")).collect();
    let mut child = start(&[], text.as_bytes());
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let outcome = finish(child);
    assert_eq!((outcome.status, &*outcome.err), (0, ""));
}

#[test]
fn a_file_beyond_the_limit_is_refused_unread() {
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(3 << 30).unwrap();
    fails(1, &[sparse.path().to_str().unwrap()], "", "is larger than the limit of 2 GiB");
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let function = |number: usize| {
        let steps = (1..20).map(|at| {
            format!("%{} = add i32 %{at}, {}, !kind{} !{{i32 {at}}}\n", at + 1, number * at, (number + at) % 7)
        });
        format!(
            "define i32 @f{number}(ptr %p) {{ %1 = load i32, ptr %p\n{} %n = call i32 @llvm.ctpop.i32(i32 %20) ret i32 %n }}\n",
            steps.collect::<String>()
        )
    };
    let module: String = (0..1600).map(function).collect();
    let [alone, shared] =
        ["1", "4"].map(|threads| succeeds(&["-S", "-passes=instsimplify,dce", "--threads", threads], &module).out);
    assert!(alone == shared && alone.len() > module.len() / 2);
}

#[test]
fn spirv_is_told_by_its_extension_going_out_and_by_its_magic_number_coming_in() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.SPV");
    let out = path.to_str().unwrap();
    let kernel = "target triple = \"spir64\"\ndefine i32 @f(i32 %a) {\n  %b = add nsw i32 %a, 1\n  ret i32 %b\n}";
    succeeds(&["-o", out, "--spirv-version", "1.2"], kernel);
    let binary = fs::read(out).unwrap();
    assert!(finish(start(&[], &binary)).out.contains("%b = add i32 %a, 1"));
    fails(1, &[], &binary[..binary.len() - 4], "<stdin>: word ");

    // What cannot be written leaves the old file alone.
    fails(1, &["-o", out], "define void @f(ptr %g) {\n  call void %g()\n  ret void\n}", "`call void %g()` in `@f`");
    assert_eq!(fs::read(out).unwrap(), binary);
    fails(2, &["--spirv-version", "1.2"], kernel, "ends in .spv");
    fails(2, &["-o", out, "--spirv-version", "1.9"], kernel, "from 1.0 to 1.4");
    fs::write(out, "").unwrap();
    fails(1, &[out], "", "not a SPIR-V binary");
}
