//! Every registered pass keeps samples valid and their results equal. A new pass joins by being registered.

use sinter_passes::Registry;
use sinter_proptest::{Search, modules, pipelines};

/// The passes and aliases that the registry lists, as pipeline text.
fn registered() -> Vec<String> {
    let listing = Registry::default().to_string();
    let names = listing.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    // This one refuses any module that Intel's front end has not described.
    names.filter(|&name| name != "igc-callgraphscc-analysis").map(str::to_owned).collect()
}

#[track_caller]
fn check(text: &str, cases: u32, seed: u64) {
    let pipeline = Registry::default().parse(text).unwrap();
    if let Err(found) = Search::new(cases, seed).preserves_behaviour(modules(), &pipeline) {
        panic!("; -passes={text}\n{found}");
    }
    if let Err(found) = Search::new(cases / 6, seed).preserves_behaviour(pipelines(), &pipeline) {
        panic!("; -passes={text}\n{found}");
    }
}

#[test]
fn each_pass_preserves_behaviour() {
    let passes = registered();
    assert!(passes.iter().any(|pass| pass == "sroa"), "the listing is not understood: {passes:?}");
    for (seed, pass) in (0..).zip(passes) {
        check(&pass, 12, seed);
    }
}

#[test]
fn the_default_pipeline_preserves_behaviour() {
    check("default<O2>", 96, 0);
}
