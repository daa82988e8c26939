//! Plans held against the kernels of a module.

use sinter_gpu::plan::{Arg, Buffer, Launch, PointerField, Scalar, ScalarType};
use sinter_gpu::{NdRange, Plan};

const WIDE: &str = r#"target triple = "spir64""#;
const NARROW: &str = "target triple = \"spir\"\ntarget datalayout = \"e-p:32:32\"";

/// Launches a kernel with one parameter once for each argument.
fn bind(header: &str, param: &str, args: impl IntoIterator<Item = Arg>) -> Result<(), String> {
    let module =
        sinter_parser::parse(format!("{header}\ndefine spir_kernel void @k({param} %p) {{ ret void }}")).unwrap();
    let launches = args.into_iter().map(|arg| Launch::new("k", NdRange::new(&[1], None, None).unwrap(), [arg]));
    let plan = Plan::new([("x", Buffer::new(ScalarType::U8, 4))], launches);
    plan.bind(&module).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_pointer_parameter_takes_any_address_or_null() {
    assert_eq!(bind(WIDE, "ptr addrspace(1)", [Arg::buffer("x"), Arg::buffer_at("x", 4), Arg::Null]), Ok(()));
    let message = "argument 0 of launch 0 (`k`): the parameter takes `i64` (8 bytes), but a null pointer is given";
    assert_eq!(bind(WIDE, "i64", [Arg::Null]).unwrap_err(), message);
}

#[test]
fn every_launch_of_a_kernel_is_checked() {
    let message =
        "argument 0 of launch 1 (`k`): the parameter takes `half` (2 bytes), but a value of type `u16` is given";
    assert_eq!(bind(WIDE, "half", [Arg::scalar(Scalar::f16(1.0)), Arg::scalar(1_u16)]).unwrap_err(), message);
    assert!(bind(WIDE, "bfloat", [Arg::scalar(Scalar::f16(1.0))]).is_err());
}

#[test]
fn pointers_in_a_value_are_as_wide_as_the_modules() {
    let value = |starts: &[u64]| [Arg::bytes([0; 12], starts.iter().map(|&at| PointerField::new(at, "x", 0)))];
    let param = "ptr byval([3 x i32])";
    assert_eq!(bind(NARROW, param, value(&[0, 4, 8])), Ok(()));
    assert_eq!(bind(WIDE, param, value(&[4])), Ok(()));
    let place = "argument 0 of launch 0 (`k`)";
    let outside = format!("{place}: the pointer at byte 8 does not fit in the value, which has 12 bytes");
    assert_eq!(bind(WIDE, param, value(&[8])), Err(outside));
    assert_eq!(bind(WIDE, param, value(&[0, 4])), Err(format!("{place}: the pointers at bytes 0 and 4 overlap")));
}
