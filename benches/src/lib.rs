//! Inputs for the benchmarks, and LLVM's tools to set beside them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The kernels of the example that ships with sinter.
pub const EXAMPLE_KERNELS: &str = include_str!("../../examples/audio/kernels.ll");

/// The launch plan for [`EXAMPLE_KERNELS`].
pub const EXAMPLE_PLAN: &str = include_str!("../../examples/audio/plan.json");

/// A module as a front end leaves it: `functions` functions of `loops` loops each, with their variables on the stack,
/// a helper to inline, and a debug location on each call. Its nodes start at `!100`, so it can follow the example.
pub fn front_end_output(functions: usize, loops: usize) -> String {
    let mut text = String::from(
        "define internal float @blend(float %a, float %b) alwaysinline {\n  %half = fmul float %b, 5.0e-01\n  %sum = fadd float %a, %half\n  ret float %sum\n}\n\
         !llvm.dbg.cu = !{!100}\n!llvm.module.flags = !{!102}\n\
         !100 = distinct !DICompileUnit(language: DW_LANG_C99, file: !101, emissionKind: LineTablesOnly)\n\
         !101 = !DIFile(filename: \"sums.c\", directory: \".\")\n!102 = !{i32 2, !\"Debug Info Version\", i32 3}\n!103 = !DISubroutineType(types: !{})\n",
    );
    for function in 0..functions {
        write_function(&mut text, function, loops).expect("writing to a string does not fail");
    }
    text
}

fn write_function(text: &mut String, function: usize, loops: usize) -> std::fmt::Result {
    let scope = 104 + function * (loops + 1);
    writeln!(text, "define float @sum{function}(ptr %data, i32 %len) !dbg !{scope} {{")?;
    writeln!(
        text,
        "  %i = alloca i32, align 4\n  %total = alloca float, align 4\n  store float 0.0, ptr %total, align 4\n  br label %start0"
    )?;
    for n in 0..loops {
        let (next, location) = (n + 1, scope + 1 + n);
        writeln!(
            text,
            "start{n}:\n  store i32 {n}, ptr %i, align 4\n  br label %test{n}\n\
             test{n}:\n  %at{n} = load i32, ptr %i, align 4\n  %more{n} = icmp slt i32 %at{n}, %len\n  br i1 %more{n}, label %body{n}, label %start{next}\n\
             body{n}:\n  %index{n} = sext i32 %at{n} to i64\n  %place{n} = getelementptr inbounds float, ptr %data, i64 %index{n}\n  \
             %item{n} = load float, ptr %place{n}, align 4\n  %old{n} = load float, ptr %total, align 4\n  \
             %new{n} = call float @blend(float %old{n}, float %item{n}), !dbg !{location}\n  store float %new{n}, ptr %total, align 4\n  \
             %step{n} = add nsw i32 %at{n}, 1\n  store i32 %step{n}, ptr %i, align 4\n  br label %test{n}"
        )?;
    }
    writeln!(text, "start{loops}:\n  %result = load float, ptr %total, align 4\n  ret float %result\n}}")?;
    writeln!(
        text,
        "!{scope} = distinct !DISubprogram(name: \"sum{function}\", file: !101, type: !103, spFlags: DISPFlagDefinition, unit: !100)"
    )?;
    (1..=loops).try_for_each(|line| writeln!(text, "!{} = !DILocation(line: {line}, scope: !{scope})", scope + line))
}

/// LLVM's `opt`, and a file for it to read.
#[derive(Debug)]
pub struct Opt {
    program: &'static str,
    input: PathBuf,
}

impl Opt {
    /// Writes `text` to `input`, if there is an `opt` on `PATH` to read it. Says so if there is none.
    pub fn on(text: &str, input: &Path) -> Option<Self> {
        let answers = |program: &&str| Command::new(program).arg("--version").output().is_ok();
        let Some(program) = ["opt-22", "opt"].into_iter().find(answers) else {
            eprintln!("LLVM's opt is not on PATH, so its rows are left out");
            return None;
        };
        std::fs::write(input, text).expect("the benchmark's input can be written");
        Some(Self { program, input: input.to_owned() })
    }

    /// Runs it as a process of its own.
    pub fn run(&self, arguments: &[&str]) {
        let status = Command::new(self.program).args(arguments).arg(&self.input).stdout(Stdio::null()).status();
        assert!(status.is_ok_and(|status| status.success()), "{} failed", self.program);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_module_is_valid_with_its_debug_info() {
        let read = sinter_parser::parse_verified(super::front_end_output(3, 2), &Default::default()).unwrap();
        assert_eq!((read.module.bodies().count(), read.dropped_debug_info), (4, None));
    }
}
