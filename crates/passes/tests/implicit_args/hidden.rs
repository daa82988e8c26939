//! The lowering for other toolchains.

use sinter_interp::{Interpreter, Options, Val};
use sinter_ir::{Module, Type};
use sinter_passes::implicit_args::{HiddenParam, HiddenParams, KernelLayout};
use sinter_passes::{Context, Pipeline};

use crate::parse;

const KERNELS: &str = "
    @seen = global i64 0
    declare i64 @offset(i32)
    define internal i64 @origin(i32 %axis) { %x = call i64 @offset(i32 %axis)  ret i64 %x }
    define spir_kernel void @k(i32 %axis) { %x = call i64 @origin(i32 %axis)  store i64 %x, ptr @seen  ret void }
    define spir_kernel void @idle(i8 %flag, ptr byval([3 x i32]) %sizes) { ret void }
    define i64 @read() { %x = load i64, ptr @seen  ret i64 %x }";

fn offset(module: &Module, element: Type) -> HiddenParams {
    HiddenParams(vec![HiddenParam::new("offset", "at", module.vector_type(element, 2))])
}

#[test]
fn an_index_picks_a_lane_or_gives_zero() {
    let mut module = parse(KERNELS);
    offset(&module, Type::I64).lower(&mut module).unwrap();
    module.verify().unwrap();
    let mut interpreter = Interpreter::new(&module, Options::default());
    for (axis, expected) in [(0, 10), (1, 20), (2, 0), (-1, 0)] {
        let at = Val::Aggregate(vec![Val::int(64, 10), Val::int(64, 20)]);
        interpreter.call("k", &[Val::int(32, axis), at]).unwrap();
        assert_eq!(interpreter.call("read", &[]).unwrap(), Val::int(64, expected));
    }
}

#[test]
fn a_pipeline_keeps_the_layout_of_every_kernel() {
    let (mut module, mut cx) = (parse(KERNELS), Context::default());
    Pipeline::new().module_pass(offset(&module, Type::I64)).run_with(&mut module, &mut cx).unwrap();
    let places = |layout: &KernelLayout| layout.args.iter().map(|arg| (arg.hidden, arg.offset, arg.size)).collect();
    let found: Vec<Vec<_>> = cx.state::<Vec<KernelLayout>>().unwrap().iter().map(places).collect();
    assert_eq!(found, [[(None, 0, 4), (Some(0), 16, 16)], [(None, 0, 1), (None, 4, 12)]]);
}

#[test]
fn what_cannot_be_lowered_is_left_as_it_was() {
    let cases = [
        (KERNELS.replace("internal", ""), Type::I64, "`@origin` needs `at`, but other modules may call it"),
        (format!("@p = global ptr @origin {KERNELS}"), Type::I64, "`@origin` needs `at`, but its address is taken"),
        (format!("@p = global ptr @offset {KERNELS}"), Type::I64, "`@offset` is used other than by a plain `call`"),
        (KERNELS.into(), Type::I32, "`@offset` has type `i64 (i32)`"),
    ];
    for (text, element, message) in cases {
        let mut module = parse(&text);
        let before = module.to_string();
        let error = offset(&module, element).lower(&mut module).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(module.to_string(), before);
    }
}
