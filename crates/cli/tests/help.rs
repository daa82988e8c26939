//! What the command says about itself, and whether the manual keeps up with it.

mod common;

const COMMANDS: [&str; 9] = ["fuse", "bench", "exec", "record", "opt", "link", "run", "graph", "completions"];

fn sinter(args: &[&str]) -> String {
    common::sinter(".".as_ref(), args).unwrap()
}

#[test]
fn every_command_has_an_example_and_every_option_is_in_the_manual() {
    let manual = include_str!("../../../docs/cli.md");
    for command in COMMANDS {
        let help = sinter(&[command, "--help"]);
        assert!(help.contains(&format!("\n  sinter {command} ")), "{help}");
        let options = help.split([' ', '\n']).filter_map(|word| word.strip_prefix("--"));
        for option in options.filter(|option| option.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')) {
            assert!(manual.contains(&format!("-{option}")), "docs/cli.md lacks `{command} --{option}`");
        }
    }
}

#[test]
fn version_and_completions() {
    assert_eq!(sinter(&["--version"]), concat!("sinter ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(sinter(&["completions", shell]).contains("only-needed"));
    }
}
