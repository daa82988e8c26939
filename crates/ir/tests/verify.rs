//! The verifier, on the files in `verify/` and on modules that only an edit can make.
//!
//! In a file, `; error: TEXT` expects a finding on that line whose message has the text, and `; warning: TEXT` one
//! that is about debug info. There must be no other findings.

use std::fmt::Write;

use sinter_ir::{Body, Fault, Finding, Flags, Func, Inst, Module, Site, Type};

fn parse(text: &str) -> Module {
    sinter_parser::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

fn findings(module: &Module) -> Vec<Finding> {
    module.verify().err().map_or(Vec::new(), |errors| errors.findings().to_vec())
}

/// Whether `finding` is about `code`, a line that follows `header`.
fn is_about(finding: &Finding, code: &str, header: &str) -> bool {
    let quoted: Vec<&str> = finding.place.split('`').skip(1).step_by(2).collect();
    match finding.site {
        Site::Global(_) => code.contains(quoted[0]),
        Site::Block(..) => header.contains(quoted[1]) && code.starts_with(&quoted[0][1..]),
        // The printer numbers metadata and attributes afresh.
        Site::Inst(..) => {
            header.contains(quoted[1]) && code.starts_with(quoted[0].split(['!', '#']).next().unwrap().trim())
        }
        _ => code.starts_with('!'),
    }
}

fn check(text: &str) {
    let mut module = parse(text);
    let (mut unmatched, mut header) = (findings(&module), "");
    for line in text.lines().map(str::trim) {
        header = if line.starts_with("define") { line } else { header };
        for (marker, is_debug_info) in [("; error: ", false), ("; warning: ", true)] {
            let Some((code, expected)) = line.split_once(marker) else { continue };
            let position = unmatched.iter().position(|finding| {
                finding.message.contains(expected)
                    && finding.fault.is_debug_info() == is_debug_info
                    && is_about(finding, code, header)
            });
            unmatched.remove(position.unwrap_or_else(|| panic!("no finding for `{line}` among {unmatched:#?}")));
        }
    }
    assert_eq!(unmatched, []);
    module.strip_debug_info();
    assert_eq!(findings(&module).len(), text.matches("; error: ").count(), "stripping mends all warnings");
}

macro_rules! files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("verify/", stringify!($name), ".ll")));
        }
    )*};
}

files! { attachments attributes calls debug_info exceptions globals memory operations ssa }

const SUM: &str = "
    @total = global i32 0
    define i32 @sum(i32 %a) {
      %twice = add i32 %a, %a
      store i32 %twice, ptr @total
      ret i32 %twice
    }";

fn faults_after(text: &str, edit: impl FnOnce(&mut Module, &mut Body, &[Inst])) -> Vec<Fault> {
    let mut module = parse(text);
    let func: Func = module.find_function("sum").unwrap();
    module.edit_body(func, |module, body| edit(module, body, &body.insts().collect::<Vec<_>>()));
    findings(&module).iter().map(|finding| finding.fault).collect()
}

#[test]
fn edits_that_text_cannot_express_are_found() {
    let missing = Fault::MissingOperand { position: 0 };
    assert_eq!(faults_after(SUM, |_, body, insts| body.erase(insts[0])), [missing, missing]);
    assert_eq!(faults_after(SUM, |_, body, insts| body.erase(insts[2])), [Fault::MissingTerminator]);
    assert_eq!(faults_after(SUM, |_, body, _| body.erase_block(body.entry())), [Fault::NoBlocks]);
    let flags = Flags::EXACT;
    assert_eq!(faults_after(SUM, |_, body, insts| body[insts[0]].flags = flags), [Fault::FlagsNotAllowed { flags }]);
    let removed = faults_after(SUM, |module, _, _| module.remove_global(module.find_global("total").unwrap()));
    assert!(matches!(removed[..], [Fault::RemovedGlobal { .. }]));
}

#[test]
fn a_typed_pointer_must_point_to_what_is_stored() {
    let faults = faults_after(&SUM.replace("ptr", "i32*"), |module, body, insts| {
        body.set_operand(insts[1], 0, module.const_int(Type::I8, 1));
    });
    assert!(matches!(faults[..], [Fault::PointeeMismatch { expected: Type::I8, .. }]));
}

#[test]
fn a_lent_body_is_verified_and_named_as_written() {
    let mut module = parse(SUM);
    let func = module.find_function("sum").unwrap();
    let mut body = module.take_body(func).unwrap();
    assert_eq!(module.verify_function(func, &body), Ok(()));
    let add = body.insts().next().unwrap();
    body.place(add, body.before_terminator(body.entry()));
    assert_eq!(
        module.verify_function(func, &body).unwrap_err().to_string(),
        "`store i32 %twice, ptr @total, align 4` in `@sum`: `%twice` is not defined on every path to this use"
    );
}

#[test]
fn operand_lists_of_the_wrong_length_are_findings() {
    let texts = [include_str!("verify/calls.ll"), include_str!("verify/exceptions.ll"), include_str!("verify/ssa.ll")];
    for text in texts.into_iter().chain([include_str!("verify/debug_info.ll"), include_str!("verify/operations.ll")]) {
        let original = parse(text);
        for (func, body) in original.bodies() {
            for inst in body.insts().filter(|&inst| !matches!(body[inst].op, sinter_ir::Op::LandingPad { .. })) {
                for len in 0..body.operands(inst).len() {
                    let mut module = original.clone();
                    module.body_mut(func).unwrap().truncate_operands(inst, len);
                    let is_found = findings(&module).iter().any(|finding| finding.site == Site::Inst(func, inst));
                    // A shorter list can be a valid one, but only if something is left.
                    assert!(is_found || len > 0 || body[inst].op.is_phi() || body[inst].op == sinter_ir::Op::Ret);
                }
            }
        }
    }
}

#[test]
fn a_bad_constant_in_a_debug_instruction_is_an_error() {
    let text = include_str!("verify/debug_info.ll").replace("metadata i32 %n", "metadata i8 ptrtoint (i32 1 to i8)");
    assert!(findings(&parse(&text)).iter().any(|finding| matches!(finding.fault, Fault::InvalidCast { .. })));
}

#[test]
fn stripping_keeps_loop_hints_and_drops_their_locations() {
    let mut module = parse(include_str!("verify/debug_info.ll"));
    module.strip_debug_info();
    let body = module.body(module.find_function("loops").unwrap()).unwrap();
    let ids = body.insts().filter_map(|inst| module.attached(body[inst].attachments, sinter_ir::Name::LOOP));
    assert_eq!(ids.map(|id| module.node(id).operands.len()).collect::<Vec<_>>(), [2]);
    assert!(module.bodies().all(|(_, body)| body.insts().all(|inst| body[inst].loc.is_none())));
}

#[test]
fn long_chains_and_wide_phis_need_no_deep_stack() {
    const LEN: usize = 20_000;
    let mut text = "%t0 = type { i8 }\n@a0 = global i8 0\n".to_owned();
    for link in 0..LEN {
        writeln!(text, "%t{0} = type {{ %t{link} }}\n@a{0} = alias i8, ptr @a{link}", link + 1).unwrap();
    }
    writeln!(text, "define i32 @chain(i1 %more) {{\n%slot = alloca %t{LEN}\nbr label %b0").unwrap();
    for link in 0..LEN {
        writeln!(text, "b{link}:\n%v{link} = zext i1 %more to i32\nbr i1 %more, label %b{}, label %exit", link + 1)
            .unwrap();
    }
    let entries: Vec<String> = (0..LEN).rev().map(|link| format!("[%v{}, %b{link}]", link / 2)).collect();
    writeln!(text, "b{LEN}:\nret i32 0\nexit:\n%last = phi i32 {}\nret i32 %v1\n}}", entries.join(", ")).unwrap();
    let messages: Vec<String> = findings(&parse(&text)).into_iter().map(|finding| finding.message).collect();
    assert_eq!(messages, ["`%v1` is not defined on every path to this use"]);
}

#[test]
fn debug_info_that_has_passed_is_checked_again_after_a_change() {
    let mut module = parse(
        "define void @f() !dbg !3 { ret void }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
        !1 = !DIFile(filename: \"f.c\", directory: \"\")
        !2 = !{i32 2, !\"Debug Info Version\", i32 3}
        !3 = distinct !DISubprogram(file: !1, spFlags: DISPFlagDefinition, unit: !0)",
    );
    assert_eq!(module.verify_or_strip_debug_info(), Ok(None));

    let mut unlisted = module.clone();
    unlisted.remove_named_metadata("llvm.dbg.cu");
    assert!(matches!(findings(&unlisted)[..], [Finding { fault: Fault::UnlistedCompileUnit { .. }, .. }]));

    let subprogram = module.subprogram(module.find_function("f").unwrap()).unwrap();
    let (file, empty) = (module.node(subprogram).node_field("file").unwrap(), module.tuple::<sinter_ir::Node>([]));
    module.set_node(file, module.node(empty).clone());
    assert!(matches!(findings(&module)[0].fault, Fault::WrongDebugField { field: "file", .. }));
}
