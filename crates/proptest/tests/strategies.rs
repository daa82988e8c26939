//! What the strategies promise, and that reading and printing undo each other.

use sinter_ir::Module;
use sinter_proptest::proptest::strategy::Strategy;
use sinter_proptest::{Sample, Search, constants, functions, modules, pipelines, tensor_pipelines, types};

fn round_trip(module: &Module) -> Result<(), String> {
    module.verify().map_err(|errors| errors.to_string())?;
    let printed = module.to_string();
    let again = sinter_parser::parse(&printed).map_err(|error| error.to_string())?.to_string();
    if again == printed { Ok(()) } else { Err(format!("it prints as\n{printed}\nand then as\n{again}")) }
}

fn round_trip_text(text: String) -> Result<(), String> {
    round_trip(&sinter_parser::parse(text).map_err(|error| error.to_string())?)
}

#[track_caller]
fn check_samples(cases: u32, strategy: impl Strategy<Value: Sample>) {
    let result = Search::new(cases, 1).check(strategy, |sample| {
        let module = sample.module();
        round_trip(&module)?;
        let reread = sinter_parser::parse(module.to_string()).map_err(|error| error.to_string())?;
        sample.check(&reread).map_err(|violation| violation.to_string())
    });
    result.unwrap_or_else(|found| panic!("{found}"));
}

#[test]
fn types_and_constants_are_valid() {
    Search::default().check(types(), |ty| round_trip_text(format!("@g = external global {ty}"))).unwrap();
    Search::default().check(constants(), |constant| round_trip_text(format!("@g = global {constant}"))).unwrap();
}

#[test]
fn functions_are_valid_run_and_survive_printing() {
    check_samples(64, functions());
}

#[test]
fn modules_are_valid_run_and_survive_printing() {
    check_samples(128, modules());
}

#[test]
fn pipelines_are_valid_free_of_races_and_survive_printing() {
    check_samples(96, pipelines());
    check_samples(48, tensor_pipelines());
}

#[test]
fn pipelines_shrink_to_two_plain_launches() {
    let has_atomics = |text: &str| text.contains("atomic");
    let found =
        Search::default().check(pipelines(), |sample| if has_atomics(sample.text()) { Err("atomic") } else { Ok(()) });
    let sample = found.unwrap_err().sample;
    assert_eq!(sample.plan().launches.len(), 2);
    assert!(
        has_atomics(sample.text()) && sample.module().bodies().all(|(_, body)| body.insts().count() < 12),
        "{sample}"
    );
    sample.check(&sample.module()).unwrap();
}
