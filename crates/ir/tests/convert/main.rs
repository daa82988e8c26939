//! Runs each `.ll` file here as a test of conversion.
//!
//! `; LLVM:` lists the versions. For each, the `CHECK` lines and those with a prefix such as `LLVM7` see the error or
//! the module.

use std::error::Error;
use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use sinter_ir::{Dialect, Module};

fn main() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/convert")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|is| is == "ll"));
    let mut trials = Vec::new();
    for path in files {
        let text = fs::read_to_string(&path).unwrap();
        let versions = text.lines().find_map(|line| line.strip_prefix("; LLVM:")).expect("a test lists its versions");
        for version in versions.split_whitespace().map(|version| version.parse().unwrap()) {
            let (name, text) = (format!("{}::{version}", path.file_stem().unwrap().display()), text.clone());
            trials.push(Trial::test(name, move || check(&text, version).map_err(|error| error.to_string().into())));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn read(text: &str) -> Result<Module, Box<dyn Error>> {
    let module = sinter_parser::parse(text)?;
    module.verify()?;
    Ok(module)
}

fn check(text: &str, version: u8) -> Result<(), Box<dyn Error>> {
    let (mut module, dialect) = (read(text)?, Dialect::llvm(version));
    let before = module.to_string();
    let shown = match module.convert_to(dialect) {
        Ok(()) => {
            let printed = module.to_string();
            module.verify().map_err(|errors| format!("{errors}\n\n{printed}"))?;
            let again =
                read(&printed).map_err(|error| format!("the output does not read back: {error}\n\n{printed}"))?;
            assert!(again.dialect.version <= version.max(Dialect::OLDEST), "the output needs {:?}", again.dialect);
            assert_eq!(module.converted_to(dialect)?.to_string(), printed, "a second conversion changes it");
            printed
        }
        Err(error) => {
            assert_eq!(module.to_string(), before, "an error changed the module");
            format!("error: {error}\n")
        }
    };
    let own = format!("LLVM{version}");
    let prefixes: Vec<&str> =
        ["CHECK", &own].into_iter().filter(|prefix| text.contains(&format!("; {prefix}:"))).collect();
    Ok(sinter_filecheck::check(text, &shown, &prefixes).map_err(|mismatch| format!("{mismatch}\n\n{shown}"))?)
}
