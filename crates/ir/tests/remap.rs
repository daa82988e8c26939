//! Cloning, replacing, extracting and changing signatures.

use sinter_ir::{CastOp, Global, Module, NewParam, SignatureChange, Type};

fn parse(text: &str) -> Module {
    let module = sinter_parser::parse(text.as_bytes()).unwrap();
    module.verify().unwrap();
    module
}

fn global(module: &Module, name: &str) -> Global {
    module.find_global(name).unwrap()
}

#[track_caller]
fn check(module: &Module, counts: &[(&str, usize)]) {
    module.verify().unwrap();
    let text = parse(&module.to_string()).to_string();
    for &(part, count) in counts {
        assert_eq!(text.matches(part).count(), count, "`{part}` in\n{text}");
    }
}

const DESCRIBED: &str = r#"
define void @f(ptr %p) !dbg !4 {
  br label %loop
loop:
  store ptr blockaddress(@f, %loop), ptr %p, !noalias !10
    #dbg_value(ptr %p, !6, !DIExpression(), !8)
  br label %loop, !dbg !8, !llvm.loop !9
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "f", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !1, retainedNodes: !{!6})
!5 = distinct !DILexicalBlock(scope: !4, file: !2)
!6 = !DILocalVariable(name: "p", scope: !5, type: !7)
!7 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "local", scope: !4, size: 4294967296)
!8 = !DILocation(line: 2, scope: !5)
!9 = distinct !{!9, !8}
!10 = !{!11}
!11 = distinct !{!11, !12, !"scope"}
!12 = distinct !{!12}
"#;

#[test]
fn a_clone_owns_what_is_scoped_to_it_and_shares_types_and_the_unit() {
    let mut module = parse(DESCRIBED);
    module.clone_function(module.find_function("f").unwrap(), "g");
    let own = ["!DISubprogram", "!DILexicalBlock", "!DILocalVariable", "!DILocation", "!\"scope\""];
    check(&module, &own.map(|part| (part, 2)));
    check(&module, &[("!DICompositeType", 1), ("!DICompileUnit", 1), ("blockaddress(@g, %loop)", 1)]);
}

#[test]
fn replacing_reaches_bodies_constants_and_metadata() {
    let mut module = parse(
        "@old = global i8 0
         @new = global i32 0
         @table = global { i8* } { i8* getelementptr (i8, i8* @old, i64 1) }
         define i8* @f() { ret i8* @old }
         !list = !{!0}
         !0 = !{i8* @old}",
    );
    module.replace_global(global(&module, "old"), global(&module, "new"));
    check(&module, &[("@old", 1), ("bitcast (i32* @new to i8*)", 2), ("!{i32* @new}", 1)]);
}

#[test]
fn extracting_everything_changes_nothing() {
    let typed = r#"%node = type { %node*, [2 x <4 x i8>] }
        $f = comdat largest
        @text = constant [2 x i8] c"hi", section "words"
        define i8 @f(%node* byval(%node) %p, { i8 } %s) "key"="value" comdat {
          fence syncscope("agent") acquire
          call void asm "nop", ""() [ "tag"(i8 1) ]
          %x = extractvalue { i8 } %s, 0, !custom !0
          ret i8 %x
        }
        !0 = !{!1, [2 x i8]* @text}
        !1 = !{!0, !"a cycle without a distinct node"}"#;
    for module in [parse(DESCRIBED), parse(typed)] {
        assert_eq!(module.extract(module.globals()).to_string(), module.to_string());
    }
}

#[test]
fn extraction_leaves_behind_what_only_metadata_mentions() {
    let module = parse(
        r#"@table = global ptr @helper
           declare void @helper()
           declare void @other()
           define ptr @kernel() { ret ptr @table, !peer !{ptr @other} }
           !nvvm.annotations = !{!0, !1}
           !0 = !{ptr @other, !"kernel", i32 1}
           !1 = !{ptr @kernel, !"kernel", i32 1}"#,
    );
    let copy = module.extract([global(&module, "kernel")]);
    check(&copy, &[("@other", 0), ("declare void @helper", 1), ("!\"kernel\"", 1), ("!{null}", 1)]);
}

#[test]
fn long_chains_of_metadata_are_copied_without_recursion() {
    let mut module = Module::default();
    let last = (0..100_000).fold(module.tuple([module.md_string("end")]), |next, _| module.tuple([next]));
    module.named_metadata_mut("chain").push(last);
    assert_eq!(module.extract([]).node_bound(), module.node_bound());
}

#[test]
fn a_signature_change_carries_attributes_metadata_calls_and_constants() {
    let mut module = parse(
        r#"@table = global { void (i8, i16, i32)*, i8* } { void (i8, i16, i32)* @f, i8* bitcast (void (i8, i16, i32)* @f to i8*) }
           define void @f(i8 %gone, i16 %grows, i32 noundef %kept) !names !0 {
             %x = add i32 %kept, 1
             ret void
           }
           define void @caller(i16 %n) { call void @f(i8 1, i16 %n, i32 inreg 3) ret void }
           !kernels = !{!1}
           !0 = !{!"gone", !"grows", !"kept"}
           !1 = !{void (i8, i16, i32)* @f}"#,
    );
    let mut change = SignatureChange::new(&module, module.find_function("f").unwrap());
    let mut added = NewParam::new(Type::I1);
    added.metadata.push((module.name("names"), module.md_string("added")));
    change.param_metadata.push(module.name("names"));
    change.params.remove(0);
    change.params[0].ty = Type::I64;
    change.params.push(added);
    module.change_signatures(&[change], |build, site| match site.old {
        Some(old) => build.cast(CastOp::ZExt, old, Type::I64),
        None => build.int(Type::I1, 1),
    });
    let expected = [
        "@f(i64 %grows, i32 noundef %kept, i1 %0)",
        "add i32 %kept, 1",
        "call void @f(i64 %1, i32 inreg 3, i1 true)",
        r#"!{!"grows", !"kept", !"added"}"#,
        "!{void (i64, i32, i1)* @f}",
        "bitcast (void (i64, i32, i1)* @f to void (i8, i16, i32)*)",
        "bitcast (void (i64, i32, i1)* @f to i8*)",
    ];
    check(&module, &expected.map(|part| (part, 1)));
}

#[test]
fn what_is_unreached_follows_every_kind_of_edit() {
    let mut module = parse(
        "@table = global [1 x ptr] [ptr @listed]
        define void @listed() { ret void }
        define void @ping() { call void @pong()  call void @leaf()  ret void }
        define void @pong() { call void @ping()  ret void }
        define void @leaf() { ret void }
        define void @main() { call void @pong()  store i64 ptrtoint (ptr @leaf to i64), ptr null  ret void }",
    );
    let unreached = |module: &mut Module| {
        let candidates = ["listed", "ping", "pong", "leaf"].map(|name| global(module, name));
        let unreached = module.unreached_among(&candidates);
        unreached.into_iter().map(|global| module.global_text(global)).collect::<Vec<_>>().join(" ")
    };
    let (main, table) = (module.find_function("main").unwrap(), global(&module, "table"));
    assert_eq!(unreached(&mut module), "");

    let copy = module.clone_function(main, "copy");
    module.edit_body(main, |_, body| body.erase(body.first_inst(body.entry()).unwrap()));
    assert_eq!(unreached(&mut module), "");
    module.remove_global(copy);
    assert_eq!(unreached(&mut module), "ping pong");

    let body = module.body_mut(main).unwrap();
    body.set_operand(body.first_inst(body.entry()).unwrap(), 0, sinter_ir::Const::TRUE);
    assert_eq!(unreached(&mut module.clone()), "ping pong leaf");

    let listing_ping = module.const_aggregate(module[table].value_type(), &[global(&module, "ping").into()]);
    module[table].kind = sinter_ir::GlobalKind::Variable(sinter_ir::Variable::new(Some(listing_ping)));
    assert_eq!(unreached(&mut module), "listed");
}
