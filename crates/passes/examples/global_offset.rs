//! Gives kernels their global offset as a hidden parameter, for hardware that has no such register.
//!
//! ```sh
//! cargo run -p sinter-passes --example global_offset -- kernels.ll
//! ```
//!
//! Prints the lowered module, after comments that tell the host where each argument goes.

use std::error::Error;
use std::fmt::Write;
use std::process::ExitCode;

use sinter_ir::Type;
use sinter_passes::Pipeline;
use sinter_passes::implicit_args::{HiddenParam, HiddenParams};
use sinter_passes::ipo::Internalize;

fn lower(text: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut module = sinter_parser::parse(text)?;
    module.verify()?;
    // A helper can only gain a parameter if no other module calls it.
    Pipeline::new().module_pass(Internalize::default()).run(&mut module)?;

    let offset = HiddenParam::new("_Z17get_global_offsetj", "global_offset", module.vector_type(Type::I64, 3));
    let layouts = HiddenParams(vec![offset]).lower(&mut module)?;
    module.verify()?;

    let (mut out, mut speller) = (String::new(), module.speller());
    for layout in layouts {
        writeln!(out, "; {}", speller.global(layout.kernel))?;
        for arg in layout.args {
            let note = if arg.hidden.is_some() { " (hidden)" } else { "" };
            writeln!(out, ";   bytes {}..{}: {}{note}", arg.offset, arg.offset + arg.size, speller.ty(arg.ty))?;
        }
    }
    Ok(out + &module.to_string())
}

fn run() -> Result<String, Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: global_offset FILE.ll")?;
    lower(&std::fs::read(path)?)
}

fn main() -> ExitCode {
    match run() {
        Ok(text) => print!("{text}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn functions_keep_their_subprograms_and_locations() {
    let text = br#"
        target triple = "spir64"
        declare spir_func i64 @_Z17get_global_offsetj(i32)
        define spir_func i64 @row() !dbg !3 {
          %y = call spir_func i64 @_Z17get_global_offsetj(i32 1), !dbg !DILocation(line: 2, scope: !3)
          ret i64 %y
        }
        define spir_kernel void @k(i32 %n) !dbg !4 {
          %y = call spir_func i64 @row(), !dbg !DILocation(line: 5, scope: !4)
          ret void
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "row.cl", directory: ".")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "row", spFlags: DISPFlagDefinition, unit: !0)
        !4 = distinct !DISubprogram(name: "k", spFlags: DISPFlagDefinition, unit: !0)"#;
    let lowered = lower(text).unwrap();
    for expected in [
        ";   bytes 32..64: <3 x i64> (hidden)",
        "%y = extractelement <3 x i64> %global_offset, i32 1, !dbg",
        "%y = call spir_func i64 @row(<3 x i64> %global_offset), !dbg",
    ] {
        assert!(lowered.contains(expected), "{lowered}");
    }
    assert_eq!(lowered.matches("DISubprogram").count(), 2);
}
