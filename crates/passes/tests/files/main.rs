//! Runs the `RUN` lines of every `.ll` file under `tests/files`, in this process.
//!
//! ```text
//! ; RUN: [not] sinter opt <options> %s [2>&1] | FileCheck %s [--check-prefix A] [--check-prefixes=A,B]
//! ; RUN: sinter fuse %s %PLAN <options> | FileCheck %s
//! ```
//!
//! The module is verified after each pass, and what is printed must read back. `not` expects a failure. With `2>&1`,
//! remarks, warnings and the error come first in what is checked; without it, a warning fails the test.

mod fuse;

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use sinter_passes::{Context, Registry, RemarkKind};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trials = ll_files(&root)?.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || Ok(run_file(&path)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn ll_files(root: &Path) -> Outcome<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in path.read_dir()? {
                pending.push(entry?.path());
            }
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn run_file(path: &Path) -> Outcome {
    let text = fs::read_to_string(path)?;
    let lines: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("; RUN:")).collect();
    if lines.is_empty() {
        return Err("the file has no `; RUN:` line".into());
    }
    for line in lines {
        Run::parse(line).and_then(|run| run.check(&text)).map_err(|error| format!("RUN:{line}\n{error}"))?;
    }
    Ok(())
}

/// One `RUN` line.
#[derive(Default)]
struct Run<'a> {
    fails: bool,
    shows_messages: bool,
    disable_output: bool,
    remarks: bool,
    opaque_pointers: bool,
    passes: &'a str,
    cpu: Option<&'a str>,
    triple: Option<&'a str>,
    prefixes: Vec<&'a str>,
    /// The flags of `sinter fuse`, if that is the command.
    fuse: Option<Vec<&'a str>>,
}

impl<'a> Run<'a> {
    fn parse(line: &'a str) -> Outcome<Self> {
        let (command, checker) = line.trim().split_once("| FileCheck %s").ok_or("expected `| FileCheck %s`")?;
        let mut run = Self { fails: command.starts_with("not "), ..Self::default() };
        let command = command.trim_start_matches("not ");
        run.fuse = command.starts_with("sinter fuse ").then(Vec::new);
        let options = command
            .strip_prefix("sinter opt ")
            .or(command.strip_prefix("sinter fuse "))
            .ok_or("expected `sinter opt` or `sinter fuse`")?;
        let mut words = options.split_whitespace().chain(checker.split_whitespace());
        while let Some(word) = words.next() {
            let (key, attached) = word.split_once('=').map_or((word, None), |(key, value)| (key, Some(value)));
            let mut value = || {
                let value = attached.or_else(|| words.next()).ok_or(format!("`{key}` needs a value"));
                value.map(|value| value.trim_matches(['\'', '"']))
            };
            match key.trim_start_matches('-') {
                "%s" | "%PLAN" | "S" | "verify-each" => {}
                flag @ ("aggressive" | "explain" | "check") => {
                    run.fuse.as_mut().ok_or("only `fuse` has that")?.push(flag)
                }
                "device" if value()? == "cpu" => run.fuse.as_mut().ok_or("only `fuse` has that")?.push("device=cpu"),
                "2>&1" => run.shows_messages = true,
                "disable-output" => run.disable_output = true,
                "remarks" => run.remarks = true,
                "opaque-pointers" => run.opaque_pointers = true,
                "passes" => run.passes = value()?,
                "mcpu" => run.cpu = Some(value()?),
                "mtriple" => run.triple = Some(value()?),
                "check-prefix" | "check-prefixes" => run.prefixes.extend(value()?.split(',')),
                _ => return Err(format!("file tests have no option `{word}`").into()),
            }
        }
        if run.prefixes.is_empty() {
            run.prefixes.push("CHECK");
        }
        Ok(run)
    }

    fn check(&self, text: &str) -> Outcome {
        let (mut messages, mut output) = (String::new(), String::new());
        let outcome = match &self.fuse {
            Some(flags) => fuse::run(text, flags).map(|printed| output = printed),
            None => self.opt(text, &mut messages, &mut output),
        };
        match outcome {
            Ok(()) if self.fails => return Err("the command succeeded".into()),
            Ok(()) => {}
            Err(error) if self.fails => writeln!(messages, "error: {error}")?,
            Err(error) => return Err(error),
        }
        if !self.shows_messages && !messages.is_empty() {
            return Err(format!("messages that only `2>&1` would check:\n{messages}").into());
        }
        let shown = messages + &output;
        sinter_filecheck::check(text, &shown, &self.prefixes)
            .map_err(|mismatch| format!("{mismatch}\n\n{shown}").into())
    }

    fn opt(&self, text: &str, messages: &mut String, output: &mut String) -> Outcome {
        let pipeline = Registry::default().parse(self.passes)?;
        let mut options = sinter_parser::Options::default();
        options.opaque_pointers = self.opaque_pointers;
        let mut module = sinter_parser::parse_with(text.as_bytes(), &options)?;
        module.verify()?;
        if let Some(triple) = self.triple {
            module.triple = triple.into();
        }
        if let Some(cpu) = self.cpu {
            module.set_default_function_attr("target-cpu", cpu);
        }

        let mut cx = Context::default();
        cx.verify_each();
        let result = pipeline.run_with(&mut module, &mut cx);
        let report = cx.take_report();
        for remark in report.remarks.iter().filter(|remark| self.remarks || remark.kind == RemarkKind::Warning) {
            writeln!(messages, "{remark}")?;
        }
        *output = report.printed;
        result?;

        let printed = module.to_string();
        let reread = sinter_parser::parse(printed.as_bytes());
        reread.map_err(|error| format!("the output does not read back: {error}\n\n{printed}"))?.verify()?;
        if !self.disable_output {
            *output += &printed;
        }
        Ok(())
    }
}
