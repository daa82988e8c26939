//! The call editor, on the first call of a small function.

use sinter_ir::{Builder, Module, Type};
use sinter_spirv::{Access, Arg, CallEditor, EditError, Image, Opaque, Recorded, Rules, Spelling};

/// Renames `call` to `g`, and gives the new call as it is printed.
fn try_edit(
    declarations: &str,
    call: &str,
    rules: Rules,
    edit: impl FnOnce(CallEditor, &mut Builder<'_>) -> CallEditor,
) -> Result<String, EditError> {
    let text = format!("{declarations}\ndefine void @main(ptr %p, ptr addrspace(1) %q) {{\n{call}\nret void\n}}");
    let mut module = sinter_parser::parse(text.as_bytes()).unwrap();
    let before = module.to_string();
    let outcome = module.edit_body(module.find_function("main").unwrap(), |module, body| {
        let call = body.insts().next().unwrap();
        let editor = CallEditor::new(module, body, call, "g", rules)?;
        let mut build = Builder::before(module, body, call);
        edit(editor, &mut build).commit(&mut build)
    });
    module.verify().unwrap();
    let after = module.to_string();
    outcome.unwrap().inspect_err(|_| assert_eq!(before, after))?;
    Ok(after.lines().find(|line| line.contains("call ")).unwrap().trim().to_owned())
}

fn edit(declaration: &str, call: &str, edit: impl FnOnce(CallEditor, &mut Builder<'_>) -> CallEditor) -> String {
    try_edit(declaration, call, Rules::Spirv, edit).unwrap()
}

fn seven(build: &Builder<'_>) -> Arg {
    Arg::new(build, build.int(Type::I32, 7))
}

#[test]
fn attributes_belong_to_their_argument() {
    let check = |change: fn(CallEditor, &mut Builder<'_>) -> CallEditor, wanted: &str| {
        let declaration = "declare void @_Z1fcsf(i8 signext, i16 zeroext, float)";
        let call = edit(declaration, "call void @_Z1fcsf(i8 signext 1, i16 zeroext 2, float undef)", change);
        assert_eq!(call, format!("call spir_func void @_Z1g{wanted}"));
    };
    check(|call, build| call.insert_arg(0, seven(build)), "icsf(i32 7, i8 signext 1, i16 zeroext 2, float undef)");
    check(|call, _| call.remove_arg(0), "sf(i16 zeroext 2, float undef)");
    check(|call, _| call.remove_args(0..2).remove_args(1..1), "f(float undef)");
    check(|call, _| call.move_arg(0, 2), "sfc(i16 zeroext 2, float undef, i8 signext 1)");
    check(|call, _| call.move_arg(1, 0), "scf(i16 zeroext 2, i8 signext 1, float undef)");
    check(|call, build| call.replace_arg(0, seven(build)), "isf(i32 7, i16 zeroext 2, float undef)");
    check(|call, build| call.set_args([seven(build)]).append_arg(seven(build)), "ii(i32 7, i32 7)");
    check(|call, _| call.map_args(|arg| arg), "csf(i8 1, i16 2, float undef)");
}

#[test]
fn without_rules_the_name_is_used_as_it_is() {
    let call = try_edit("declare void @f(i32)", "call void @f(i32 1)", Rules::None, |call, _| call);
    assert_eq!(call.unwrap(), "call spir_func void @g(i32 1)");
}

#[test]
fn a_new_result_type_drops_what_described_the_old_one() {
    let constant = |ty| move |build: &mut Builder<'_>, _| build.module.const_zero(ty).into();
    let call = edit("declare signext i32 @f()", "%r = call signext i32 @f(), !range !{i32 0, i32 2}", |call, build| {
        call.returning(build.module.vector_type(Type::I32, 2), constant(Type::I32))
    });
    assert_eq!(call, "%1 = call spir_func <2 x i32> @_Z1gv()");
    let call = edit("declare float @f()", "%r = call fast float @f()", |call, _| {
        call.returning(Type::I8, constant(Type::F32))
    });
    assert_eq!(call, "%1 = call spir_func i8 @_Z1gv()");
    assert_eq!(
        edit("declare float @f()", "%r = call fast float @f()", |call, _| call),
        "%r = call fast spir_func float @_Z1gv()"
    );
}

#[test]
fn each_argument_of_a_variadic_call_counts() {
    let call = "call void (i32, ...) @_Z1fiz(i32 1, i64 2, i8 3)";
    let call = edit("declare void @_Z1fiz(i32, ...)", call, |call, _| call.remove_arg(1));
    assert_eq!(call, "call spir_func void @_Z1gic(i32 1, i8 3)");
}

#[test]
fn bundles_and_the_tail_marker_stay() {
    let call =
        edit("declare void @f(i32)", r#"notail call void @f(i32 1) [ "x"(i32 2) ]"#, |call, _| call.remove_arg(0));
    assert_eq!(call, r#"notail call spir_func void @_Z1gv() [ "x"(i32 2) ]"#);
}

#[test]
fn what_cannot_be_done_changes_nothing() {
    let (declaration, call) =
        ("declare void @f(ptr, ptr addrspace(1))", "musttail call void @f(ptr %p, ptr addrspace(1) %q)");
    assert_eq!(try_edit(declaration, call, Rules::Spirv, |call, _| call.remove_arg(0)), Err(EditError::MustTail));
    assert_eq!(try_edit("", "call void %p()", Rules::Spirv, |call, _| call), Err(EditError::NotDirectCall));
    let clash =
        try_edit("declare void @f(i32) declare i32 @_Z1gi(i32)", "call void @f(i32 1)", Rules::Spirv, |call, _| call);
    assert_eq!(clash, Err(EditError::NameClash { name: "_Z1gi".to_owned() }));
}

#[test]
fn pointees_come_from_the_name() {
    for (types, old, new) in [
        (&["ptr addrspace(1)"; 2][..], "PU3AS1Dv4_fS1_", "PU3AS1Dv4_fS1_"),
        (&["ptr addrspace(7)"], "PU3AS7Kf", "PU3AS7f"),
        (&["ptr addrspace(5)"], "PU3AS1j", "PU3AS5i"),
        (&["ptr", "ptr", "ptr"], "P3FooPbPv", "P3FooPbPc"),
        (&["ptr addrspace(4)"], "PU3AS49ocl_event", "PU3AS49ocl_event"),
        (&["ptr addrspace(1)"], "PU3AS115__spirv_Pipe__0", "PU3AS115__spirv_Pipe__0"),
        (&["ptr addrspace(4)"], "U13block_pointerFvvE", "U13block_pointerFvvE"),
        (&["ptr addrspace(1)", "ptr", "i32", "i32"], "PU3AS1VU7_AtomiciPi12memory_orderS4_", "PU3AS1iPiii"),
        (&["ptr", "i32"], "PfRi", "Pci"),
        (&["ptr"], "PfPf", "Pc"),
    ] {
        let args: Vec<String> = types.iter().map(|ty| format!("{ty} undef")).collect();
        let (declaration, args) = (format!("declare void @_Z1f{old}({})", types.join(", ")), args.join(", "));
        let call = edit(&declaration, &format!("call void @_Z1f{old}({args})"), |call, _| call);
        assert_eq!(call, format!("call spir_func void @_Z1g{new}({args})"));
    }
}

#[test]
fn an_opaque_type_has_three_spellings() {
    let module = sinter_parser::parse(b"declare void @f(i8*)").unwrap();
    let shape = Image { dim: 1, depth: false, arrayed: false, multisampled: false };
    let (image, spirv) =
        (Opaque::image(Type::VOID, shape, Access::Write), "_Z1fPU3AS133__spirv_Image__void_1_0_0_0_0_0_1");
    for (spelling, name) in
        [(Spelling::OpenCl, "_Z1f14ocl_image2d_wo"), (Spelling::Struct, spirv), (Spelling::Target, spirv)]
    {
        let ty = Recorded::of(&module, image.to_type(&module, spelling));
        assert_eq!(ty, Recorded::Opaque(image.clone(), spelling));
        assert_eq!(Rules::Spirv.mangle(&module, "f", [&ty]), name);
        assert_eq!(Rules::OpenCl.mangle(&module, "f", [&ty]), "_Z1f14ocl_image2d_wo");
    }
    for sampled in [Type::F64, Type::I8, Type::I16] {
        let image = Opaque::image(sampled, shape, Access::Read);
        for spelling in [Spelling::Struct, Spelling::Target] {
            assert_eq!(Opaque::from_type(&module, image.to_type(&module, spelling)), Some((image.clone(), spelling)));
        }
    }
    assert_eq!(image.with_kind("Pipe", "SampledImage"), None);
    assert_eq!(Spelling::of(&module), Spelling::Struct);
    assert_eq!(Spelling::of(&Module::new(sinter_ir::Dialect::llvm(19))), Spelling::Target);
}
