//! Generated modules survive bitcode, and compute the same in the dialect of every LLVM. So do the intrinsics that
//! older versions lack, at their corner values.

use proptest::strategy::Strategy;
use sinter_interp::{Interpreter, Options};
use sinter_ir::{Dialect, Module};
use sinter_proptest::{Sample, Search, functions, modules, pipelines};

fn through_bitcode(module: &Module) -> Module {
    sinter_bitcode::read(&sinter_bitcode::write(module).unwrap()).unwrap()
}

fn check_round_trip(samples: impl Strategy<Value: Sample>, cases: u32) {
    let result = Search::new(cases, 0).check(samples, |sample| {
        let module = sample.module();
        // LLVM 7 has nothing to stand for `bfloat`.
        let oldest = if module.to_string().contains("bfloat") { Dialect::OLDEST } else { Dialect::NVVM };
        for version in [oldest, 14, 15, 19, Dialect::NEWEST] {
            let module = module.converted_to(Dialect::llvm(version)).map_err(|error| error.to_string())?;
            let again = through_bitcode(&module);
            again.verify().map_err(|errors| format!("LLVM {version}: {errors}"))?;
            if again.to_string() != module.to_string() {
                return Err(format!("LLVM {version}: bitcode changes it to\n{again}"));
            }
            sample.check(&again).map_err(|error| format!("LLVM {version}: {error}"))?;
        }
        Ok(())
    });
    result.unwrap_or_else(|found| panic!("{found}"));
}

#[test]
fn programs_survive_conversion_and_bitcode() {
    check_round_trip(functions(), 48);
    check_round_trip(modules(), 48);
}

#[test]
fn kernels_survive_conversion_and_bitcode() {
    check_round_trip(pipelines(), 8);
}

const BYTES: [&str; 8] = ["0", "1", "5", "100", "127", "-128", "-100", "-1"];
const FLOATS: [&str; 14] = [
    "0.0",
    "-0.0",
    "1.0",
    "-2.5",
    "3.5",
    "127.5",
    "-129.0",
    "300.0",
    "f0x00000001",
    "f0x807FFFFF",
    "f0x7F7FFFFF",
    "+inf",
    "-inf",
    "+qnan",
];
const EXPONENTS: [&str; 11] =
    ["0", "1", "-1", "127", "128", "-126", "-150", "-277", "277", "2147483647", "-2147483648"];

/// `@f` gives the same before and after it has been converted for LLVM 7, and needs no `newer` there.
#[track_caller]
fn check_expansion(newer: &str, result: &str, code: &str) {
    let module = sinter_parser::parse(format!("define {result} @f() {{\n{code}\nret {result} %r\n}}")).unwrap();
    let older = module.converted_to(Dialect::llvm(Dialect::NVVM)).unwrap();
    older.verify().unwrap();
    assert!(!older.to_string().contains(newer), "{older}");
    let [before, after] = [&module, &older].map(|module| {
        let result = Interpreter::new(module, Options::default()).call("f", &[]);
        result.unwrap_or_else(|error| panic!("{error}\n{module}")).to_string()
    });
    assert!(before == after || before == "poison", "{code}\ngives {before}, and then {after}");
}

/// Tries each of `firsts` with each of `seconds`.
#[track_caller]
fn check_intrinsic(result: &str, name: &str, (first_type, firsts): (&str, &[&str]), seconds: Option<(&str, &[&str])>) {
    let seconds =
        seconds.map_or(vec![String::new()], |(ty, all)| all.iter().map(|one| format!(", {ty} {one}")).collect());
    for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
        let name = format!("@llvm.{name}");
        check_expansion(&name, result, &format!("%r = call {result} {name}({first_type} {first}{second})"));
    }
}

#[test]
fn intrinsics_on_integers_keep_their_results() {
    let bytes = ("i8", &BYTES[..]);
    for name in ["smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
        check_intrinsic("i8", &format!("{name}.i8"), bytes, Some(bytes));
    }
    check_intrinsic("i8", "abs.i8", bytes, Some(("i1", &["false"])));
    check_intrinsic("i2", "scmp.i2.i8", bytes, Some(bytes));
    check_intrinsic("i32", "ucmp.i32.i8", bytes, Some(bytes));
    for name in ["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"] {
        check_intrinsic("i8", &format!("vector.reduce.{name}.v3i8"), ("<3 x i8>", &["<i8 7, i8 -3, i8 13>"]), None);
    }
}

#[test]
fn intrinsics_on_floats_keep_their_results() {
    let floats = ("float", &FLOATS[..]);
    for name in ["minimum", "maximum", "minimumnum", "maximumnum"] {
        check_intrinsic("float", &format!("{name}.f32"), floats, Some(floats));
    }
    let classes = ["1", "2", "4", "8", "16", "32", "64", "128", "256", "512", "519"];
    check_intrinsic("i1", "is.fpclass.f32", floats, Some(("i32", &classes)));
    check_intrinsic("float", "ldexp.f32.i32", floats, Some(("i32", &EXPONENTS)));
    check_intrinsic(
        "half",
        "ldexp.f16.i32",
        ("half", &["1.0", "0xH0001", "0xHFBFF"]),
        Some(("i32", &["-40", "-24", "15", "39"])),
    );
    check_intrinsic("{ float, i32 }", "frexp.f32.i32", ("float", &FLOATS[..11]), None);
    check_intrinsic("float", "roundeven.f32", floats, None);
    check_intrinsic("i8", "fptosi.sat.i8.f32", floats, None);
    check_intrinsic("i8", "fptoui.sat.i8.f32", floats, None);
    let lanes = ("<3 x float>", &["<float 1.0e8, float 1.0, float -1.0e8>"][..]);
    check_intrinsic("float", "vector.reduce.fadd.v3f32", ("float", &["0.5"]), Some(lanes));
    check_intrinsic("float", "vector.reduce.fmax.v3f32", lanes, None);
}

#[test]
fn atomic_updates_keep_their_results() {
    let ints = ["uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"].map(|op| (op, "i8", ["0", "5", "-1"]));
    let floats =
        ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"].map(|op| (op, "float", ["1.0", "-2.5", "+qnan"]));
    for (op, ty, values) in ints.into_iter().chain(floats) {
        for (old, operand) in values.iter().flat_map(|old| values.iter().map(move |operand| (old, operand))) {
            let code = format!(
                "%p = alloca {ty}\nstore {ty} {old}, ptr %p\n%old = atomicrmw {op} ptr %p, {ty} {operand} monotonic\n\
                 %new = load {ty}, ptr %p\n%one = insertvalue [2 x {ty}] poison, {ty} %old, 0\n\
                 %r = insertvalue [2 x {ty}] %one, {ty} %new, 1"
            );
            check_expansion("atomicrmw", &format!("[2 x {ty}]"), &code);
        }
    }
}
