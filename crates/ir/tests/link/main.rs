//! Runs each `.ll` file here as a test of linking.
//!
//! Lines of `; ---` part a file into modules, and each is linked into those before it. `; OPTIONS:` lists the options.
//! The `CHECK` lines see the warnings, then the error or the module.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use sinter_ir::{LinkOptions, Module};

fn main() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/link")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|is| is == "ll"));
    let trials = files.map(|path| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name, move || check(&fs::read_to_string(path)?).map_err(|error| error.to_string().into()))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn read(text: &str) -> Result<Module, Box<dyn Error>> {
    let module = sinter_parser::parse(text)?;
    module.verify()?;
    Ok(module)
}

fn check(text: &str) -> Result<(), Box<dyn Error>> {
    let mut options = LinkOptions::default();
    for word in text.lines().filter_map(|line| line.strip_prefix("; OPTIONS:")).flat_map(str::split_whitespace) {
        match word {
            "only-needed" => options.only_needed = true,
            "internalize" => options.internalize = true,
            _ => return Err(format!("there is no option `{word}`").into()),
        }
    }

    let (mut parts, mut shown) = (text.split("; ---"), String::new());
    let mut module = read(parts.next().unwrap_or_default())?;
    for part in parts {
        let before = module.to_string();
        match module.link(&read(part)?, &options) {
            Ok(linked) => linked.warnings.iter().try_for_each(|warning| writeln!(shown, "warning: {warning}"))?,
            Err(error) => {
                assert_eq!(module.to_string(), before, "an error changed the destination");
                writeln!(shown, "error: {error}")?;
            }
        }
    }
    let printed = module.to_string();
    module.verify().map_err(|errors| format!("{errors}\n\n{printed}"))?;
    read(&printed).map_err(|error| format!("the output does not read back: {error}\n\n{printed}"))?;

    let checks = |kind: &str| text.lines().filter(|line| line.contains("CHECK") && line.contains(kind)).count();
    let is_all_checked = shown.lines().count() == checks(" warning: ") + checks(" error: ");
    shown += &printed;
    sinter_filecheck::check(text, &shown, &["CHECK"]).map_err(|mismatch| format!("{mismatch}\n\n{shown}"))?;
    if is_all_checked { Ok(()) } else { Err(format!("a message is not checked:\n\n{shown}").into()) }
}
