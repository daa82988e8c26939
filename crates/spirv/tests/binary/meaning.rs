//! What SPIR-V lacks is rewritten into something that computes the same: each case runs before and after a round trip.

use sinter_interp::{Interpreter, Options, Val};

const INTS: [&str; 13] =
    ["i1", "i2", "i10", "i24", "i32", "i33", "i64", "i65", "i128", "i200", "<4 x i1>", "<5 x i16>", "<2 x i10>"];

/// Bit patterns at the edges of many widths, as integers and as floats.
const EDGES: [u64; 14] = [
    0,
    1,
    2,
    9,
    64,
    u64::MAX,
    u64::MAX >> 1,
    1 << 63,
    0x8000_0000_8080_8202,
    0x7FF8_0000_7FC0_7E00,
    0xFFF0_0000_FF80_FC00,
    0x40C3_4567_4612_3456,
    0xC004_0000_C020_C100,
    0x0123_4567_89AB_CDEF,
];

/// `body` makes `%r` of type `result` from `%a`, `%b` and `%c` of type `ty`. They come from memory, and go back there.
#[track_caller]
fn agrees(ty: &str, result: &str, declarations: &str, body: &str) {
    let load = |name| {
        format!(
            "%{name}.at = alloca [4 x i64], align 64\nstore [4 x i64] %{name}.bits, ptr %{name}.at\n%{name} = load {ty}, ptr %{name}.at, align 8\n"
        )
    };
    let text = format!(
        "target triple = \"spir64\"\ntarget datalayout = \"e-i64:64\"\n{declarations}
        define {result} @own([4 x i64] %a.bits, [4 x i64] %b.bits, [4 x i64] %c.bits) {{\n{}{body}\nret {result} %r\n}}
        define [64 x i8] @f([4 x i64] %a, [4 x i64] %b, [4 x i64] %c) {{
          %r = call {result} @own([4 x i64] %a, [4 x i64] %b, [4 x i64] %c)
          %out = alloca [64 x i8], align 64
          store {result} %r, ptr %out, align 8
          %bytes = load [64 x i8], ptr %out
          ret [64 x i8] %bytes
        }}",
        ["a", "b", "c"].map(load).concat()
    );
    let before = sinter_parser::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let binary = sinter_spirv::write(&before).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let after = sinter_spirv::read(&binary.to_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).module;
    let [mut before, mut after] = [&before, &after].map(|module| Interpreter::new(module, Options::default()));
    let operand = |seed: usize| {
        let limb =
            |limb| if seed.is_multiple_of(3) && limb > 0 { 0 } else { EDGES[(seed + limb * (seed / 7)) % EDGES.len()] };
        Val::Aggregate((0..4).map(|index| Val::int(64, limb(index) as i64)).collect())
    };
    let mut compared = 0;
    for seed in 0..60 {
        let arguments = [operand(seed), operand(seed * 5 + seed / 14), operand(seed * 3)];
        // Some operands make a division undefined.
        let Ok(expected) = before.call("f", &arguments) else { continue };
        let found = after.call("f", &arguments).unwrap_or_else(|error| panic!("{error}\n{body} on {ty}"));
        assert!(found.refines(&expected), "{body}\non {arguments:?}\nshould give {expected}\nbut gives {found}");
        compared += usize::from(matches!(expected, Val::Aggregate(bytes) if matches!(bytes[0], Val::Int(_))));
    }
    assert!(compared > 0, "{body} never gives a value");
}

fn suffix(ty: &str) -> String {
    ty.replace('<', "v")
        .replace(" x ", "")
        .replace('>', "")
        .replace("float", "f32")
        .replace("double", "f64")
        .replace("half", "f16")
}

/// `ty` with other lanes.
fn like(ty: &str, lane: &str) -> String {
    ty.split_once(" x ").map_or(lane.to_owned(), |(len, _)| format!("{len} x {lane}>"))
}

/// Truth values are widened, so that they fill their bytes.
#[track_caller]
fn tests_alike(ty: &str, declarations: &str, test: &str) {
    let (truths, bytes) = (like(ty, "i1"), like(ty, "i8"));
    agrees(ty, &bytes, declarations, &format!("%t = {test}\n%r = sext {truths} %t to {bytes}"));
}

/// So are integers, as the bytes of an odd one are only partly defined.
#[track_caller]
fn computes_alike(ty: &str, own: &str, declarations: &str, body: &str) {
    let wide = like(
        own,
        match own.starts_with('<') {
            true if own.contains("i65") => "i72",
            true => "i64",
            false => "i256",
        },
    );
    let body = body.replace("%r =", "%narrow =");
    agrees(ty, &wide, declarations, &format!("{body}\n%r = zext {own} %narrow to {wide}"));
}

#[track_caller]
fn intrinsic_alike(name: &str, ty: &str, count: usize, flag: &str) {
    let name = format!("@llvm.{name}.{}", suffix(ty));
    let arguments = ["a", "b", "c"].map(|value| format!("{ty} %{value}"))[..count].join(", ");
    let declaration = format!("declare {ty} {name}({}{})", vec![ty; count].join(", "), &flag[..flag.len().min(4)]);
    let check = if ty.contains('i') { computes_alike } else { agrees };
    check(ty, ty, &declaration, &format!("%r = call {ty} {name}({arguments}{flag})"));
}

#[test]
fn arithmetic_at_any_width() {
    for ty in INTS {
        let divides = ["udiv", "sdiv", "urem", "srem"].into_iter().filter(|_| !matches!(ty, "i200" | "<4 x i1>"));
        for op in ["add", "sub", "mul", "and", "xor", "shl", "lshr", "ashr"].into_iter().chain(divides) {
            computes_alike(ty, ty, "", &format!("%r = {op} {ty} %a, %b"));
        }
        for predicate in ["eq", "ne", "ult", "uge", "sle", "sgt"] {
            tests_alike(ty, "", &format!("icmp {predicate} {ty} %a, %b"));
        }
    }
    for distance in [0, 1, 63, 64, 65, 199] {
        for op in ["shl", "lshr", "ashr"] {
            computes_alike("i200", "i200", "", &format!("%r = {op} i200 %a, {distance}"));
        }
    }
}

#[test]
fn conversions_between_any_widths() {
    let widths = [1, 2, 10, 16, 33, 64, 65, 200];
    for (position, narrow) in widths.iter().enumerate() {
        for wide in &widths[position + 1..] {
            let (narrow, wide) = (format!("i{narrow}"), format!("i{wide}"));
            computes_alike(&wide, &narrow, "", &format!("%r = trunc {wide} %a to {narrow}"));
            computes_alike(&narrow, &wide, "", &format!("%r = sext {narrow} %a to {wide}"));
        }
    }
    for ty in ["i1", "i10", "i33", "i65", "i128"] {
        for (there, back) in [("sitofp", "fptosi"), ("uitofp", "fptoui")] {
            agrees(ty, "float", "", &format!("%r = {there} {ty} %a to float"));
            agrees(ty, "double", "", &format!("%r = {there} {ty} %a to double"));
            computes_alike(
                "float",
                ty,
                "",
                &format!("%big = fmul float %a, 0x43F0000000000000\n%r = {back} float %big to {ty}"),
            );
            computes_alike("float", ty, "", &format!("%r = {back} float %a to {ty}"));
        }
    }
}

#[test]
fn bitcasts_of_truths_and_odd_vectors() {
    let pairs = [
        ("<4 x i1>", "i4"),
        ("<32 x i1>", "<2 x i16>"),
        ("<3 x i32>", "i96"),
        ("<6 x i16>", "<3 x i32>"),
        ("<1 x i64>", "i64"),
    ];
    for (first, second) in pairs {
        for (from, to) in [(first, second), (second, first)] {
            let check = if to == "i4" { computes_alike } else { agrees };
            let to_bytes = if to == "<4 x i1>" { computes_alike } else { check };
            to_bytes(from, to, "", &format!("%r = bitcast {from} %a to {to}"));
        }
    }
    agrees("i128", "<4 x float>", "", "%r = bitcast i128 %a to <4 x float>");
}

#[test]
fn lanes_and_members() {
    for ty in ["<5 x i16>", "<4 x i16>"] {
        let index = format!("%low = extractelement {ty} %c, i32 0\n%i = trunc i16 %low to i2");
        agrees(ty, "i16", "", &format!("{index}\n%r = extractelement {ty} %a, i2 %i"));
        agrees(ty, ty, "", &format!("{index}\n%r = insertelement {ty} %a, i16 7, i2 %i"));
        agrees(ty, "<3 x i16>", "", &format!("%r = shufflevector {ty} %a, {ty} %b, <3 x i32> <i32 7, i32 0, i32 4>"));
        agrees(ty, "<1 x i16>", "", &format!("%r = shufflevector {ty} %a, {ty} %b, <1 x i32> <i32 5>"));
    }
    for ty in ["<4 x i16>", "<5 x i16>", "i128", "{ i24, [2 x i16], i64 }"] {
        agrees(ty, ty, "", &format!("%t = load i1, ptr %c.at\n%r = select i1 %t, {ty} %a, {ty} %b"));
    }
    let odd = "{ i8, i1, <5 x i8>, [0 x i32], i24 }";
    agrees(
        "i1",
        "i8",
        "",
        &format!(
            "%i = sub i1 0, %b\n%p = getelementptr {odd}, ptr %a.at, i32 0, i32 2, i32 4\n%q = getelementptr i8, ptr %p, i1 %i\n%r = load i8, ptr %q"
        ),
    );
}

#[test]
fn integer_intrinsics() {
    for ty in ["i2", "i10", "i32", "i64", "i128", "<4 x i8>", "<5 x i16>"] {
        for name in ["smax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
            intrinsic_alike(name, ty, 2, "");
        }
        ["ctpop", "bitreverse"].into_iter().for_each(|name| intrinsic_alike(name, ty, 1, ""));
        ["abs", "ctlz", "cttz"].into_iter().for_each(|name| intrinsic_alike(name, ty, 1, ", i1 false"));
        ["fshl", "fshr"].into_iter().for_each(|name| intrinsic_alike(name, ty, 3, ""));
        for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
            let (name, pair) =
                (format!("@llvm.{name}.with.overflow.{}", suffix(ty)), format!("{{ {ty}, {} }}", like(ty, "i1")));
            let call = format!("%pair = call {pair} {name}({ty} %a, {ty} %b)\n%r = extractvalue {pair} %pair, 1");
            computes_alike(ty, &like(ty, "i1"), &format!("declare {pair} {name}({ty}, {ty})"), &call);
        }
        let (name, bytes) = (format!("@llvm.scmp.{}.{}", suffix(&like(ty, "i8")), suffix(ty)), like(ty, "i8"));
        agrees(
            ty,
            &bytes,
            &format!("declare {bytes} {name}({ty}, {ty})"),
            &format!("%r = call {bytes} {name}({ty} %a, {ty} %b)"),
        );
    }
    ["i16", "i48", "i128", "<2 x i32>"].into_iter().for_each(|ty| intrinsic_alike("bswap", ty, 1, ""));
    ["ctlz", "cttz"].into_iter().for_each(|name| intrinsic_alike(name, "i200", 1, ", i1 false"));
    for name in ["add", "mul", "or", "smin", "umax"] {
        let name = format!("@llvm.vector.reduce.{name}.v5i16");
        agrees(
            "<5 x i16>",
            "i16",
            &format!("declare i16 {name}(<5 x i16>)"),
            &format!("%r = call i16 {name}(<5 x i16> %a)"),
        );
    }
}

#[test]
fn float_intrinsics() {
    for ty in ["half", "float", "<2 x double>", "<5 x float>"] {
        ["fabs", "roundeven", "floor"].into_iter().for_each(|name| intrinsic_alike(name, ty, 1, ""));
        for mask in (0..10).map(|class| 1 << class).chain([0x207]) {
            let (name, truths) = (format!("@llvm.is.fpclass.{}", suffix(ty)), like(ty, "i1"));
            tests_alike(
                ty,
                &format!("declare {truths} {name}({ty}, i32)"),
                &format!("call {truths} {name}({ty} %a, i32 {mask})"),
            );
        }
        for (name, lane) in [
            ("fptosi", "i32"),
            ("fptosi", "i10"),
            ("fptoui", "i1"),
            ("fptoui", "i33"),
            ("fptosi", "i65"),
            ("fptoui", "i65"),
        ] {
            let to = like(ty, lane);
            let name = format!("@llvm.{name}.sat.{}.{}", suffix(&to), suffix(ty));
            computes_alike(ty, &to, &format!("declare {to} {name}({ty})"), &format!("%r = call {to} {name}({ty} %a)"));
        }
    }
    for name in ["minimum", "maximum", "minimumnum", "maximumnum"].map(|name| format!("@llvm.{name}.f64")) {
        // Which NaN results is open, so all become one.
        let body = format!(
            "%m = call double {name}(double %a, double %b)\n%nan = fcmp uno double %m, 0.0\n%r = select i1 %nan, double 7.0, double %m"
        );
        agrees("double", "double", &format!("declare double {name}(double, double)"), &body);
    }
    let frexp = "%pair = call { float, i32 } @llvm.frexp.f32.i32(float %a)\n%r = extractvalue { float, i32 } %pair, 1";
    agrees("float", "i32", "declare { float, i32 } @llvm.frexp.f32.i32(float)", frexp);
}

#[test]
fn atomics() {
    let ints =
        ["xchg", "add", "nand", "umin", "max", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"].map(|op| (op, "i64"));
    for (op, ty) in ints.into_iter().chain([("fadd", "float"), ("fmaximum", "double"), ("xchg", "float")]) {
        let update = format!(
            "%old = atomicrmw {op} ptr %a.at, {ty} %b seq_cst\n%new = load atomic {ty}, ptr %a.at acquire, align 8"
        );
        let pair = format!(
            "%half = insertelement <2 x {ty}> poison, {ty} %old, i32 0\n%r = insertelement <2 x {ty}> %half, {ty} %new, i32 1"
        );
        agrees(ty, &format!("<2 x {ty}>"), "", &format!("{update}\n{pair}"));
    }
    let exchange = "%pair = cmpxchg ptr %a.at, i32 %b, i32 %c release acquire\n%t = extractvalue { i32, i1 } %pair, 1";
    agrees("i32", "i32", "", &format!("{exchange}\n%now = load i32, ptr %a.at\n%r = select i1 %t, i32 %now, i32 5"));
}

#[test]
fn filling_and_moving_memory() {
    let declarations =
        "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\ndeclare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)";
    let start = "%len = and i64 %b, 15\n%byte = trunc i64 %c to i8\n%next = getelementptr i8, ptr %a.at, i64 4";
    for len in ["0", "7", "12", "%len"] {
        for call in [
            format!("memset.p0.i64(ptr align 4 %next, i8 %byte, i64 {len}, i1 false)"),
            format!("memset.p0.i64(ptr align 4 %next, i8 -86, i64 {len}, i1 false)"),
            format!("memmove.p0.p0.i64(ptr align 4 %next, ptr align 4 %a.at, i64 {len}, i1 false)"),
            format!("memmove.p0.p0.i64(ptr %a.at, ptr %next, i64 {len}, i1 false)"),
        ] {
            agrees(
                "i64",
                "[32 x i8]",
                declarations,
                &format!("{start}\ncall void @llvm.{call}\n%r = load [32 x i8], ptr %a.at"),
            );
        }
    }
}

#[test]
fn initialisers_that_are_long_or_odd() {
    let numbers: Vec<String> = (0..70_000).map(|number| format!("i32 {}", number % 251)).collect();
    let table = format!("@table = internal addrspace(2) constant [70000 x i32] [{}]", numbers.join(", "));
    let read =
        "%i = add i16 %a, -1\n%wide = zext i16 %i to i64\n%p = getelementptr i32, ptr addrspace(2) @table, i64 %wide";
    agrees("i16", "i32", &table, &format!("{read}\n%r = load i32, ptr addrspace(2) %p"));
    let odd =
        "@odd = addrspace(1) global { i1, i24, <5 x i8> } { i1 true, i24 -2, <5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5> }";
    agrees(
        "i8",
        "<5 x i8>",
        odd,
        "%p = getelementptr i8, ptr addrspace(1) @odd, i64 8\n%r = load <5 x i8>, ptr addrspace(1) %p",
    );
}

#[test]
fn float_intrinsics_that_opencl_spells_otherwise() {
    for (ty, suffix) in [("float", "f32"), ("<2 x double>", "v2f64"), ("<5 x float>", "v5f32")] {
        let pair = format!("{{{ty}, {ty}}}");
        for (name, index) in ["sincos", "sincospi", "modf"].into_iter().flat_map(|name| [(name, 0), (name, 1)]) {
            let function = format!("{pair} @llvm.{name}.{suffix}");
            let body = format!("%both = call {function}({ty} %a)\n%r = extractvalue {pair} %both, {index}");
            agrees(ty, ty, &format!("declare {function}({ty})"), &body);
        }
    }
    let call = |ty: &str, result: &str, name: &str, before: &str| {
        let body =
            format!("{before}\n%r = call {result} @llvm.{name}({ty} {})", if before.is_empty() { "%a" } else { "%x" });
        agrees(ty, result, &format!("declare {result} @llvm.{name}({ty})"), &body);
    };
    // Halves and quarters of small numbers, since what does not fit is unspecified.
    let small = "%bits = bitcast float %a to i32\n%low = trunc i32 %bits to i8\n%whole = sitofp i8 %low to float\n%x = fmul float %whole, 0.25";
    ["lround.i32.f32", "lrint.i32.f32"].into_iter().for_each(|name| call("float", "i32", name, small));
    call("float", "i16", "convert.to.fp16.f32", small);
    call("i16", "float", "convert.from.fp16.f32", "%x = and i16 %a, 28671");
    let finite = "%bits = bitcast <3 x float> %a to <3 x i32>\n%x = sitofp <3 x i32> %bits to <3 x float>";
    ["vector.reduce.fmaximum.v3f32", "vector.reduce.fminimum.v3f32"]
        .into_iter()
        .for_each(|name| call("<3 x float>", "float", name, finite));
}
