//! `sinter fuse` and `sinter graph` on the example that ships with sinter.

mod common;

use std::fs;

use common::sinter;
use serde_json::{Value, json};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/layer/kernels.ll");
const PLAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/layer/plan.json");

#[test]
fn the_readme_shows_the_real_report_and_the_result_runs_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let report = sinter(folder.path(), &["fuse", KERNELS, PLAN, "-o", "fused.ll", "--plan-out", "fused.json"]).unwrap();
    assert!(include_str!("../../../README.md").contains(&report), "{report}");
    assert_eq!(
        sinter(folder.path(), &["run", "fused.ll", "fused.json"]).unwrap(),
        sinter(folder.path(), &["run", KERNELS, PLAN]).unwrap()
    );
}

#[test]
fn a_failure_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let error = sinter(folder.path(), &["fuse", KERNELS, PLAN, "--all", "-o", "fused.ll"]).unwrap_err();
    assert!(error.contains("`pool` stays apart from `weigh`"), "{error}");
    let error =
        sinter(folder.path(), &["fuse", KERNELS, PLAN, "--all", "--trust", "--check", "-o", "fused.ll"]).unwrap_err();
    assert!(error.contains("launch 0: data race"), "{error}");
    let error = sinter(folder.path(), &["fuse", KERNELS, PLAN, "-o", "fused.ll", "--plan-out", "missing/fused.json"])
        .unwrap_err();
    assert!(error.starts_with("error: cannot write missing/fused.json"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_misspelt_kernel_gets_the_nearest_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("plan.json"),
        fs::read_to_string(PLAN).unwrap().replace("\"rms_norm\"", "\"rms_nrm\""),
    )
    .unwrap();
    let error = sinter(folder.path(), &["fuse", KERNELS, "plan.json"]).unwrap_err();
    assert!(error.contains("launch 1") && error.ends_with("did you mean `rms_norm`?\n"), "{error}");
}

#[test]
fn the_report_comes_as_json_too() {
    let report: Value =
        serde_json::from_str(&sinter(".".as_ref(), &["fuse", KERNELS, PLAN, "--json"]).unwrap()).unwrap();
    assert_eq!(report["groups"][0]["launches"], json!([0, 1, 2]));
    assert_eq!(report["groups"][0]["temporaries"][1], json!({"buffer": "normal", "memory": "local"}));
    assert_eq!(report["groups"][1]["apart"]["dependence"]["index"], "i + 256*k");
    assert!(report["facts"].as_array().unwrap().contains(&json!({"launch": 1, "arg": 2, "bytes": "0001000000000000"})));
}

#[test]
fn graphs_show_launches_calls_and_blocks() {
    let graph = |args: &[&str]| sinter(".".as_ref(), &[&["graph", KERNELS], args].concat());
    let launches = graph(&["--plan", PLAN]).unwrap();
    for line in [
        "subgraph cluster_0 {",
        "0: add\\nmoved-to-item",
        "to fuse them: ",
        "l1 -> l2 [label=\" normal (barrier)\"",
        "l2 -> l3 [label=\" weighed (across launches)\"",
    ] {
        assert!(launches.contains(line), "{launches}");
    }
    assert_eq!(graph(&["--calls"]).unwrap().matches(" -> ").count(), 7);
    assert!(graph(&["--cfg", "add"]).unwrap().contains("%sum = fadd float %left, %right\\l"));
    assert!(graph(&["--cfg", "weig"]).unwrap_err().ends_with("did you mean `weigh`?\n"));
}

#[test]
#[cfg(unix)]
fn outputs_that_collide_are_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::copy(KERNELS, path("k.ll")).unwrap();
    fs::copy(PLAN, path("plan.json")).unwrap();
    std::os::unix::fs::symlink("new.ll", path("link")).unwrap();
    std::os::unix::fs::symlink(".", path("here")).unwrap();
    let fuse = |options: &str| {
        sinter(folder.path(), &["fuse", "k.ll", "plan.json"].into_iter().chain(options.split(' ')).collect::<Vec<_>>())
    };
    for (options, message) in [
        ("-o new.ll --plan-out ./new.ll", "the module and the plan cannot both go to ./new.ll"),
        ("-o new.ll --plan-out link", "the module and the plan cannot both go to link"),
        ("-o k.ll --plan-out here/k.ll", "the module and the plan cannot both go to here/k.ll"),
        ("-o /dev/fd/1 --plan-out -", "the module and the plan cannot both go to standard output"),
        ("-o here/plan.json", "the module cannot go to here/plan.json, which the plan is read from"),
        ("--plan-out k.ll", "the plan cannot go to k.ll, which the module is read from"),
        ("-o k.ll --plan-out new.json/", "cannot write new.json/: is a directory"),
        ("-o k.ll --plan-out here", "cannot write here: is a directory"),
    ] {
        assert_eq!(fuse(options), Err(format!("error: {message}\n")));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
        assert_eq!(fs::read(path("k.ll")).unwrap(), fs::read(KERNELS).unwrap());
    }
    assert!(sinter(folder.path(), &["graph", "k.ll", "--calls", "-o", "k.ll"]).is_err());

    fuse("-o link --plan-out plan.json").unwrap();
    assert!(path("link").is_symlink());
    assert_eq!(sinter(folder.path(), &["run", "new.ll", "plan.json"]), sinter(folder.path(), &["run", KERNELS, PLAN]));
}
