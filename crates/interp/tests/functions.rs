//! Single functions: what they give, and what stops them.

use sinter_interp::{Fault, Interpreter, Options, Val};

fn limits() -> Options {
    let mut options = Options::default();
    (options.step_limit, options.memory_limit) = (100_000, 1 << 20);
    options
}

/// Runs `@f`, which returns `%r` of type `ty` after `body`, beside some `globals`.
fn run(globals: &str, ty: &str, body: &str) -> String {
    let module = sinter_parser::parse(format!("{globals}\ndefine {ty} @f() {{\n{body}\nret {ty} %r\n}}")).unwrap();
    module.verify().unwrap();
    let result = Interpreter::new(&module, limits()).call("f", &[]);
    result.map_or_else(|error| error.fault.to_string(), |value| value.to_string())
}

#[track_caller]
fn gives(ty: &str, body: &str, expected: &str) {
    assert_eq!(run("", ty, body), expected, "{body}");
}

#[track_caller]
fn stops(globals: &str, body: &str, message: &str) {
    let found = run(globals, "i32", body);
    assert!(found.contains(message), "{body}\n{found}");
}

/// Calls a function that is only declared. Each argument is a type and a value.
#[track_caller]
fn builtin(ty: &str, name: &str, arguments: &[(&str, &str)], expected: &str) {
    let types: Vec<&str> = arguments.iter().map(|argument| argument.0).collect();
    let arguments: Vec<String> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
    let declaration = format!("declare {ty} @{name}({})", types.join(", "));
    assert_eq!(run(&declaration, ty, &format!("%r = call {ty} @{name}({})", arguments.join(", "))), expected, "{name}");
}

#[test]
fn broken_promises_are_poison_lane_by_lane() {
    gives("<2 x i8>", "%r = add nsw <2 x i8> <i8 127, i8 1>, <i8 1, i8 1>", "{ poison, i8 2 }");
    gives("i8", "%r = shl i8 1, 8", "poison");
    gives("i8", "%r = lshr exact i8 3, 1", "poison");
    gives("i8", "%r = trunc nuw i16 256 to i8", "poison");
    gives("i8", "%r = fptosi float 128.0 to i8", "poison");
    gives("i8", "%r = fptosi float -128.5 to i8", "i8 -128");
    gives("i8", "%r = select i1 true, i8 1, i8 poison", "i8 1");
    gives("i8", "%r = extractelement <2 x i8> zeroinitializer, i32 2", "poison");
    gives("<2 x i16>", "%r = bitcast <4 x i8> <i8 1, i8 2, i8 poison, i8 0> to <2 x i16>", "{ i16 513, poison }");
}

#[test]
fn wide_integers_and_narrow_floats_are_exact() {
    gives("i128", "%r = mul i128 18446744073709551616, -3", "i128 -55340232221128654848");
    gives("i200", "%x = shl i200 5, 150\n%r = lshr i200 %x, 149", "i200 10");
    gives("i128", "%r = mul nuw i128 18446744073709551616, 18446744073709551616", "poison");
    gives("half", "%r = fadd half 2048.0, 1.0", "half 0xH6800");
    gives("float", "%r = uitofp i64 -1 to float", "float 0x43F0000000000000");
    stops("", "%x = udiv i128 1, 0\n%r = trunc i128 %x to i32", "division by zero");
}

#[test]
fn uninitialised_bits_matter_only_where_they_decide() {
    let field = "%p = alloca i32\n%old = load i32, ptr %p\n%rest = and i32 %old, -8\n%new = or i32 %rest, 5\n";
    gives("i32", &format!("{field}%r = and i32 %new, 7"), "i32 5");
    gives("i32", &format!("{field}%r = and i32 %new, 15"), "undef");
    stops(
        "",
        &format!("{field}%c = icmp eq i32 %new, 5\nbr i1 %c, label %a, label %a\na:\n%r = add i32 0, 0"),
        "branch is uninitialised",
    );
    stops("", "%r = udiv i32 1, poison", "a divisor is poison");
    stops("declare i32 @g(i32 noundef)", "%r = call i32 @g(i32 undef)", "`noundef` argument is uninitialised");
}

#[test]
fn a_pointer_reaches_only_its_own_object() {
    let two = "%a = alloca [2 x i32]\n%b = alloca i32\nstore i32 7, ptr %b\n";
    stops(
        "",
        &format!("{two}%p = getelementptr i32, ptr %a, i32 2\n%r = load i32, ptr %p"),
        "read of 4 bytes at offset 8 of `%a = alloca",
    );
    let distance = "%x = ptrtoint ptr %a to i64\n%y = ptrtoint ptr %b to i64\n%d = sub i64 %y, %x\n";
    stops("", &format!("{two}{distance}%p = getelementptr i8, ptr %a, i64 %d\n%r = load i32, ptr %p"), "out-of-bounds");
    gives(
        "i32",
        &format!("{two}{distance}%z = add i64 %x, %d\n%p = inttoptr i64 %z to ptr\n%r = load i32, ptr %p"),
        "i32 7",
    );
    let parked = "%far = getelementptr i32, ptr %b, i32 -1000\nstore ptr %far, ptr %a, align 4\n%q = load ptr, ptr %a, align 4\n";
    gives("i32", &format!("{two}{parked}%p = getelementptr i32, ptr %q, i32 1000\n%r = load i32, ptr %p"), "i32 7");
}

#[test]
fn bad_accesses_are_named() {
    stops("", "%r = load i32, ptr null", "null, dangling or made up");
    stops(
        "define ptr @g() { %p = alloca i32\nret ptr %p }",
        "%p = call ptr @g()\n%q = alloca i32\n%r = load i32, ptr %p",
        "dangling",
    );
    stops("@c = constant i32 1", "%r = atomicrmw add ptr @c, i32 1 monotonic", "write to `@c`, which is constant");
    stops("@c = global i64 1", "%r = load i32, ptr getelementptr (i8, ptr @c, i32 2), align 4", "not aligned to 4");
    stops("@c = external global i32", "%r = load i32, ptr @c", "`@c` is not defined");
}

#[test]
fn globals_may_point_to_each_other_and_to_functions() {
    let globals = "@table = constant { i8, ptr, ptr } { i8 1, ptr @g, ptr getelementptr (i8, ptr @text, i32 1) }
        @text = global [2 x i8] c\"ab\"\n@alias = alias i8, ptr @table
        define i8 @g(ptr %p) { %x = load i8, ptr %p\nret i8 %x }";
    let body = "%t = load { i8, ptr, ptr }, ptr @alias\n%g = extractvalue { i8, ptr, ptr } %t, 1
        %p = extractvalue { i8, ptr, ptr } %t, 2\n%r = call i8 %g(ptr %p)";
    assert_eq!(run(globals, "i8", body), "i8 98");
}

#[test]
fn the_phis_of_a_block_change_at_once() {
    let body = "entry:\nbr label %loop\nloop:\n%r = phi i8 [1, %entry], [%b, %loop]\n%b = phi i8 [2, %entry], [%r, %loop]
        %n = phi i128 [0, %entry], [%m, %loop]\n%m = add i128 %n, 1\nswitch i128 %n, label %loop [ i128 2, label %end ]\nend:";
    gives("i8", body, "i8 1");
}

#[test]
fn runaway_programs_meet_a_limit() {
    stops("", "br label %loop\nloop:\nbr label %loop\nend:\n%r = add i32 0, 0", "within 100000 steps");
    stops("", "%r = call i32 @f()", "more than 1048576 bytes");
    stops("", "%p = alloca i64, i64 -1\n%r = load i32, ptr %p", "more than 1048576 bytes");
}

#[test]
fn what_is_unsupported_is_named_if_it_is_reached() {
    stops("", "%x = fadd fp128 zeroinitializer, zeroinitializer\n%r = add i32 0, 0", "arithmetic on `fp128`");
    stops("", "%r = call i32 asm \"nop\", \"=r\"()", "inline assembly");
    stops("declare i32 @mystery()", "%r = call i32 @mystery()", "`@mystery` is not defined");
    gives(
        "i32",
        "br label %end\nnever:\ncall void asm \"nop\", \"\"()\nbr label %end\nend:\n%r = add i32 1, 2",
        "i32 3",
    );
}

#[test]
fn builtins_take_their_signedness_and_rounding_from_their_names() {
    builtin("i32", "_Z3maxii", &[("i32", "-1"), ("i32", "1")], "i32 1");
    builtin("i32", "_Z3maxjj", &[("i32", "-1"), ("i32", "1")], "i32 -1");
    builtin("i32", "_Z17__spirv_ocl_u_maxii", &[("i32", "-1"), ("i32", "1")], "i32 -1");
    builtin("<2 x i8>", "_Z3minDv2_cc", &[("<2 x i8>", "<i8 -5, i8 9>"), ("i8", "3")], "{ i8 -5, i8 3 }");
    builtin("i8", "_Z7add_sathh", &[("i8", "200"), ("i8", "100")], "i8 -1");
    builtin("i8", "_Z17convert_uchar_sati", &[("i32", "-4")], "i8 0");
    builtin("i32", "_Z15convert_int_rtnf", &[("float", "-1.5")], "i32 -2");
    builtin("float", "_Z17convert_float_rtzj", &[("i32", "-1")], "float 0x41EFFFFFE0000000");
    builtin("i8", "_Z29__spirv_ConvertFToS_Rchar_satf", &[("float", "300.0")], "i8 127");
    builtin("float", "__nv_sqrtf", &[("float", "4.0")], "float 2.000000e+00");
    builtin("double", "__ocml_pow_f64", &[("double", "2.0"), ("double", "3.0")], "double 8.000000e+00");
    builtin(
        "<2 x i32>",
        "_Z5isnanDv2_f",
        &[("<2 x float>", "<float 0x7FF8000000000000, float 1.0>")],
        "{ i32 -1, i32 0 }",
    );
    builtin("i8", "llvm.fshl.i8", &[("i8", "1"), ("i8", "-128"), ("i8", "9")], "i8 3");
    builtin("i1", "llvm.is.fpclass.f32", &[("float", "-0.0"), ("i32", "32")], "i1 -1");
}

#[test]
fn vector_loads_step_by_whole_vectors() {
    let globals = "@data = constant [6 x i16] [i16 0, i16 1, i16 2, i16 3, i16 4, i16 15360]
        declare <3 x i16> @_Z6vload3mPKs(i64, ptr)\ndeclare float @_Z10vload_halfmPKDh(i64, ptr)";
    assert_eq!(
        run(globals, "<3 x i16>", "%r = call <3 x i16> @_Z6vload3mPKs(i64 1, ptr @data)"),
        "{ i16 3, i16 4, i16 15360 }"
    );
    assert_eq!(run(globals, "float", "%r = call float @_Z10vload_halfmPKDh(i64 5, ptr @data)"), "float 1.000000e+00");
}

#[test]
fn half_stores_round_as_they_are_told() {
    for (name, mode, expected) in [
        ("_Z11vstore_halffmPDh", "", "half 0xH6802"),
        ("_Z15vstore_half_rtzfmPDh", "", "half 0xH6801"),
        ("_Z25__spirv_ocl_vstore_half_rflPDhi", ", i32 1", "half 0xH6801"),
    ] {
        let declaration = format!("declare void @{name}(float, i64, ptr{})", mode.trim_end_matches(" 1"));
        let body =
            format!("%p = alloca half\ncall void @{name}(float 2051.0, i64 0, ptr %p{mode})\n%r = load half, ptr %p");
        assert_eq!(run(&declaration, "half", &body), expected);
    }
}

#[test]
fn an_embedder_supplies_functions_and_memory() {
    let text = "@count = global i8 0\ndeclare i8 @first(ptr)
        define void @f(ptr %p) { %x = call i8 @first(ptr %p)\nstore i8 %x, ptr @count\nstore i8 9, ptr %p\nret void }";
    let module = sinter_parser::parse(text).unwrap();
    let mut interpreter = Interpreter::new(&module, limits());
    interpreter.define("first", |host, arguments| {
        let [Val::Pointer(pointer)] = arguments else { return Err("not a pointer".into()) };
        Ok(Val::int(8, host.read(*pointer, 1)?[0].into()))
    });
    let pointer = interpreter.host().allocate(&[4, 5]).unwrap();
    assert_eq!(interpreter.call("f", &[Val::Pointer(pointer.offset(1))]), Ok(Val::Void));
    assert_eq!(interpreter.host().read(pointer, 2).unwrap(), [4, 9]);
    assert_eq!(interpreter.global("count").unwrap().bytes(), [5]);

    let mut fault = |argument| *interpreter.call("f", &[argument]).unwrap_err().fault;
    assert!(matches!(fault(Val::Pointer(pointer.offset(2))), Fault::OutOfBounds { offset: 2, .. }));
    assert!(matches!(fault(Val::Undef), Fault::External { .. }));
    assert!(matches!(fault(Val::int(8, 0)), Fault::Mismatch { .. }));
}

#[test]
fn a_specialisation_constant_has_its_default() {
    builtin("i16", "_Z20__spirv_SpecConstantis", &[("i32", "4"), ("i16", "9")], "i16 9");
}
