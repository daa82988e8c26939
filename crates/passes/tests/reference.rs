//! `docs/passes.md` lists exactly the passes and options that the registry has.

use std::collections::{BTreeMap, BTreeSet};

use sinter_passes::Registry;

const PAGE: &str = include_str!("../../../docs/passes.md");

/// Each pass in the reference's tables, with its options as they are written there.
fn documented() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let reference = PAGE.split("\n## ").find(|section| section.starts_with("Reference")).unwrap();
    let quoted = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect::<Vec<_>>();
    reference.lines().filter(|line| line.starts_with("| `")).map(move |row| {
        let cells: Vec<_> = row.split('|').map(quoted).collect();
        (cells[1][0], cells[2].clone())
    })
}

#[test]
fn the_reference_names_every_pass_and_option() {
    let key = |option: &str| option.split('=').next().unwrap().trim_start_matches("no-").to_owned();
    let registry = Registry::default();
    let registered: BTreeMap<&str, BTreeSet<String>> =
        registry.passes().map(|(name, options)| (name, options.iter().map(|option| key(option)).collect())).collect();
    let listed = documented().map(|(name, options)| (name, options.into_iter().map(key).collect())).collect();
    assert_eq!(registered, listed);
}

#[test]
fn options_are_accepted_as_the_reference_spells_them() {
    for (name, options) in documented() {
        _ = Registry::default().parse(&format!("{name}<{}>", options.join(";"))).unwrap();
    }
}
