//! What earlier releases wrote still opens, and means the same. Files under `stored/` are never edited.
//!
//! Each release adds a folder with what `sinter fuse --json` and `sinter run` made of the audio example, in both formats, and a plan that
//! has every key.

mod common;

use std::fs;
use std::path::PathBuf;

use common::sinter;
use serde_json::Value;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/layer");

fn releases() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored")).unwrap().map(|entry| entry.unwrap().path())
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Whether `new` has every key and item of `old`, with a value of the same kind.
fn has_shape_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| has_shape_of(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => old.iter().all(|old| new.iter().any(|new| has_shape_of(new, old))),
        (_, Value::Null) => true,
        _ => std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

#[test]
fn fused_modules_and_plans_compute_what_they_did() {
    for release in releases() {
        let expected = json(&fs::read_to_string(release.join("buffers.json")).unwrap());
        let files = fs::read_dir(&release).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        for module in files.filter(|name| !name.ends_with(".json")) {
            assert_eq!(json(&sinter(&release, &["run", &module, "fused.json"]).unwrap()), expected, "{module}");
        }
    }
}

#[test]
fn plans_open_whole() {
    for release in releases() {
        let stored = fs::read_to_string(release.join("every-key.json")).unwrap();
        let plan = sinter_gpu::Plan::from_json(stored.as_bytes()).unwrap();
        assert_eq!(json(&plan.to_json()), json(&stored));
    }
}

#[test]
fn the_report_keeps_its_keys() {
    let report = json(&sinter(EXAMPLE.as_ref(), &["fuse", "kernels.ll", "plan.json", "--json"]).unwrap());
    for release in releases() {
        let mut stored = json(&fs::read_to_string(release.join("report.json")).unwrap());
        // No proof rests on the size of a buffer, so that is never a fact.
        stored["facts"].as_array_mut().unwrap().retain(|fact| fact.get("most_bytes").is_none());
        assert!(has_shape_of(&report, &stored), "{report:#}");
    }
}
