//! Modules to measure on, as text.

use std::fmt::Write;
use std::sync::LazyLock;

/// The kernels of the example that ships with sinter.
pub static EXAMPLE_KERNELS: LazyLock<String> = LazyLock::new(|| example("kernels.ll"));

/// The launch plan for [`EXAMPLE_KERNELS`].
pub static EXAMPLE_PLAN: LazyLock<String> = LazyLock::new(|| example("plan.json"));

/// Read at run time, since a package cannot include files from outside itself.
fn example(file: &str) -> String {
    let path = format!("{}/../examples/audio/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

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

/// The callees of each function. The first is the kernel, and the last, which calls none, needs the value.
pub type Calls = Vec<Vec<usize>>;

/// Each function calls the next.
pub fn chain(depth: usize) -> Calls {
    (1..=depth).map(|next| vec![next]).chain([Vec::new()]).collect()
}

/// Each rung calls two functions, which both call the next rung.
pub fn ladder(diamonds: usize) -> Calls {
    let diamond = |top: usize| [vec![top + 1, top + 2], vec![top + 3], vec![top + 3]];
    (0..diamonds).flat_map(|rung| diamond(3 * rung)).chain([Vec::new()]).collect()
}

/// A module that each of the implicit-argument lowerings has work in.
pub fn implicit_argument_users(calls: &Calls) -> String {
    let mut text = r#"declare i64 @llvm.genx.print.buffer()
        !genx.kernels = !{!0}
        !0 = !{ptr @f0, !"f0", !{i32 0}, i32 0, i32 0, !{}, !{}}
        !1 = !{!{!"function_type", i32 0}}
        !2 = !{!{!"function_type", i32 2}}
        !3 = !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 11}, !{i32 21, !{!"explicit_arg_num", i32 0}}}}
        "#
    .to_owned();
    for (func, callees) in calls.iter().enumerate() {
        let (header, info, read) = match (func, callees.len()) {
            (0, _) => ("dllexport spir_kernel", 1, ""),
            (_, 0) => ("internal", 3, "call i64 @llvm.genx.print.buffer()"),
            _ => ("internal", 2, ""),
        };
        let calls: Vec<String> = callees.iter().map(|callee| format!("call void @f{callee}(ptr %image)")).collect();
        _ = writeln!(text, "define {header} void @f{func}(ptr %image) {{ {read} {} ret void }}", calls.join(" "));
        _ = writeln!(text, "!igc.functions = !{{!{0}}}  !{0} = !{{ptr @f{func}, !{info}}}", func + 4);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_module_is_valid_with_its_debug_info() {
        let read = sinter_parser::parse_verified(super::front_end_output(3, 2), &Default::default()).unwrap();
        assert_eq!((read.module.bodies().count(), read.dropped_debug_info), (4, None));
    }
}
