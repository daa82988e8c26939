//! Plans read from JSON and written back.
#![cfg(feature = "json")]

use sinter_gpu::plan::{Arg, Buffer, Init, Plan, PlanError, PointerField, Scalar, ScalarType};

const PLAN: &str = r#"{
  "buffers": {
    "größe": {"type": "f32", "len": 64, "init": {"random": 7}},
    "a \"b\"": {"type": "u8", "len": 3, "init": "iota", "temp": true}
  },
  "launches": [
    {"kernel": "add", "global": [8, 8], "local": [4, 2], "offset": [0, 1],
     "args": [{"buffer": "größe"}, {"i32": -5, "const": true}, {"f32": 0.1}, {"local": 256}, {"bytes": "0aff"}]},
    {"kernel": "idle", "global": [1],
     "args": []}
  ]
}
"#;

fn read(text: &str) -> Result<Plan, PlanError> {
    Plan::from_json(text.as_bytes())
}

fn with_arg(arg: &str) -> String {
    PLAN.replace(r#"{"f32": 0.1}"#, arg)
}

#[track_caller]
fn check_error(from: &str, to: &str, message: &str) {
    assert_eq!(read(&PLAN.replacen(from, to, 1)).unwrap_err().to_string(), message);
}

#[track_caller]
fn check_arg_error(arg: &str, message: &str) {
    assert_eq!(read(&with_arg(arg)).unwrap_err().to_string(), format!("argument 2 of launch 0 (`add`): {message}"));
}

#[track_caller]
fn check_scalar(arg: &str, value: impl Into<Scalar>) {
    assert_eq!(read(&with_arg(arg)).unwrap().launches[0].args[2], Arg::Scalar { value: value.into(), constant: false });
}

#[test]
fn a_plan_is_read_and_written_back() {
    let plan = read(PLAN).unwrap();
    assert_eq!(plan.buffers[1], Buffer::new(ScalarType::U8, 3).with_init(Init::Iota).with_temp(true));
    assert_eq!(plan.launches[0].range.offset(), [0, 1, 0]);
    assert_eq!(plan.launches[0].args[1], Arg::Scalar { value: (-5_i32).into(), constant: true });
    assert_eq!(plan.launches[0].args[4], Arg::bytes([0x0a, 0xff], []));
    assert_eq!(plan.to_json(), PLAN);
    assert_eq!(read(&Plan::default().to_json()), Ok(Plan::default()));
}

#[test]
fn what_real_hosts_pass_is_read_and_written_back() {
    let text = r#"{
  "buffers": {
    "arena": {"type": "f16", "len": 8, "init": "unknown"}
  },
  "launches": [
    {"kernel": "k", "global": [1], "dynamic_local": 128,
     "args": [{"buffer": "arena", "offset": 16}, {"null": true}, {"f16": -1.5}, {"f16": "inf"}, {"bytes": "0000000000000000", "pointers": [{"at": 4, "buffer": "arena"}, {"at": 0, "buffer": "arena", "offset": 2}], "const": true}]}
  ]
}
"#;
    let plan = read(text).unwrap();
    assert_eq!(plan.buffers["arena"], Buffer::new(ScalarType::F16, 8).with_init(Init::Unknown));
    assert_eq!(plan.launches[0].dynamic_local, 128);
    let half = |bits| Arg::scalar(Scalar::from_bits(ScalarType::F16, bits));
    let pointers = vec![PointerField::new(4, "arena", 0), PointerField::new(0, "arena", 2)];
    let value = Arg::Bytes { bytes: vec![0; 8], constant: true, pointers };
    assert_eq!(plan.launches[0].args, [Arg::buffer_at("arena", 16), Arg::Null, half(0xBE00), half(0x7C00), value]);
    assert_eq!(plan.to_json(), text);
}

#[test]
fn addresses_lie_in_their_buffers_and_pointers_in_their_values() {
    let value = |pointers: &str| format!(r#"{{"bytes": "{}", "pointers": [{pointers}]}}"#, "00".repeat(16));
    let outside = "the offset 257 lies outside the buffer `größe`, which has 256 bytes";
    check_arg_error(r#"{"buffer": "größe", "offset": 257}"#, outside);
    check_arg_error(&value(r#"{"at": 0, "buffer": "größe", "offset": 257}"#), outside);
    check_arg_error(&value(r#"{"at": 0, "buffer": "x"}"#), "no buffer is named `x`");
    check_arg_error(&value(r#"{"buffer": "größe"}"#), "`at` is missing");
    for at in [13, u64::MAX] {
        let message = format!("the pointer at byte {at} does not fit in the value, which has 16 bytes");
        check_arg_error(&value(&format!(r#"{{"at": {at}, "buffer": "größe"}}"#)), &message);
    }
    let twice = value(r#"{"at": 3, "buffer": "größe"}, {"at": 0, "buffer": "größe"}"#);
    check_arg_error(&twice, "the pointers at bytes 0 and 3 overlap");
    check_arg_error(r#"{"local": 4, "offset": 0}"#, "`offset` applies to `buffer`, not to `local`");
    check_arg_error(r#"{"u64": 0, "pointers": []}"#, "`pointers` applies to `bytes`, not to `u64`");
    check_arg_error(r#"{"null": false}"#, "expected `true` in `null`, found `false`");
    check_arg_error(r#"{"f16": 65520}"#, "65520 is out of range for `f16`");
}

#[test]
fn editors_do_not_change_the_plan() {
    let saved = format!("\u{feff}{}", PLAN.replace('\n', "\r\n").replace("  ", "\t").replacen('ö', "\\u00f6", 1));
    assert_eq!(read(&saved).unwrap(), read(PLAN).unwrap());
    for mark in ["", "\u{feff}"] {
        let utf16: Vec<u8> = format!("{mark}{{}}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Plan::from_json(&utf16), Err(PlanError::NotUtf8));
    }
}

#[test]
fn literals_are_rounded_by_way_of_f64() {
    // Both lie just above a tie between two `f32`s, and exactly on it once rounded to `f64`.
    check_scalar(r#"{"f32": 1.00000005960464477539062500001}"#, 1.0_f32);
    check_scalar(r#"{"f32": 1152921573326323713}"#, (1_u64 << 60) as f32);
    check_scalar(r#"{"f64": -0}"#, 0.0_f64);
    check_scalar(r#"{"f64": -0.0}"#, -0.0_f64);
    check_scalar(r#"{"f32": "-inf"}"#, f32::NEG_INFINITY);
    check_scalar(r#"{"u64": 18446744073709551615}"#, u64::MAX);
    check_scalar(r#"{"i8": -128}"#, i8::MIN);
}

#[test]
fn scalars_survive_writing_bit_for_bit() {
    let random = (0..200_u64).map(|index| index.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    // 0x15AE43FD is an `f32` whose shortest digits give its neighbour when they are rounded twice.
    let awkward = [1, 0x15AE_43FD, 0x7F7F_FFFF, 0x7F80_0000, 0x7FC0_0000, 0x8000_0000, 1 << 63, u64::MAX];
    let values: Vec<_> =
        random.chain(awkward).flat_map(|bits| ScalarType::ALL.map(|ty| Scalar::from_bits(ty, bits))).collect();
    let mut plan = read(PLAN).unwrap();
    plan.launches[0].args = values.iter().map(|&value| Arg::Scalar { value, constant: false }).collect();
    let reread = read(&plan.to_json()).unwrap();
    assert_eq!(reread.launches[0].args.len(), values.len());
    for (arg, written) in reread.launches[0].args.iter().zip(values) {
        match arg {
            Arg::Bytes { bytes, .. } => assert_eq!((&bytes[..], &*written.to_string()), (written.bytes(), "NaN")),
            _ => assert_eq!(*arg, Arg::Scalar { value: written, constant: false }),
        }
    }
}

#[test]
fn misspellings_get_the_nearest_word() {
    check_error("launches", "lanches", "the plan: unknown key `lanches`; did you mean `launches`?");
    check_error("\"f32\"", "\"F32\"", "buffer `größe`: unknown type `F32`; did you mean `f32`?");
    check_error("random", "seed", "buffer `größe`: unknown key `seed`; expected `random`");
    check_error("offset", "ofset", "launch 0 (`add`): unknown key `ofset`; did you mean `offset`?");
    check_arg_error(r#"{"buffer": "gröse"}"#, "no buffer is named `gröse`; did you mean `größe`?");
}

#[test]
fn faults_name_their_place() {
    check_error("64,", "64", "invalid JSON at line 3, column 42: expected `,` or `}`");
    check_error(r#"a \"b\""#, "größe", "the plan: `größe` is given twice");
    check_error("\"len\": 64, ", "", "buffer `größe`: `len` is missing");
    check_error("64", "-1", "buffer `größe`: expected an integer from 0 to 2^64 - 1 in `len`, found `-1`");
    check_error(
        "64",
        "4611686018427387904",
        "buffer `größe`: 4611686018427387904 elements of `f32` are more than 64-bit offsets can reach",
    );
    check_error("[4, 2]", "[4]", "launch 0 (`add`): `local` needs as many dimensions as `global`: 2, not 1");
    check_error("\"idle\"", "[]", "launch 1: expected a string in `kernel`, found a list");
}

#[test]
fn bad_arguments_are_refused() {
    check_arg_error(r#"{"i8": 128}"#, "128 is out of range for `i8`");
    check_arg_error(r#"{"u32": -1}"#, "-1 is out of range for `u32`");
    check_arg_error(r#"{"f32": 1e39}"#, "1e39 is out of range for `f32`");
    check_arg_error(r#"{"i32": 1.5}"#, "expected an integer in `i32`, found `1.5`");
    check_arg_error(r#"{"f64": null}"#, "expected a number in `f64`, found `null`");
    check_arg_error(r#"{"i32": 1, "i32": 2}"#, "`i32` is given twice");
    check_arg_error(r#"{"i32": 1, "local": 2}"#, "an argument cannot be both `i32` and `local`");
    check_arg_error(r#"{"bytes": "0x01"}"#, "`bytes` needs two hexadecimal digits for each byte, found `0x`");
    check_arg_error(r#"{"bytes": "abc"}"#, "`bytes` needs two hexadecimal digits for each byte, found `c`");
    check_arg_error(r#"{"buffer": "größe", "const": true}"#, "`const` applies to scalars and `bytes`, not to `buffer`");
    check_arg_error("{}", "an argument needs one of `buffer`, `null`, `local`, `bytes` or a type such as `i32`");
    check_arg_error(
        &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        "expected an object in `args`, found a list",
    );
}
