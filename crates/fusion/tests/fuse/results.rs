//! What `fuse` leaves in the module, and what it refuses.

use sinter_fusion::{FuseOptions, fuse};
use sinter_gpu::plan::Arg;
use sinter_interp::{Fault, Interpreter, Options};

use crate::harness::*;

#[test]
fn only_kernels_that_no_launch_needs_are_removed() {
    let kernels = [own(), mapper("first", "", "%x", "%x"), stencil(), mapper("bystander", "", "0", "0")];
    let (module, _) =
        fused(&kernels, &plan([usual("first", ["a", "b"]), usual("own", ["b", "c"]), usual("stencil", ["c", "d"])]));
    let defined: Vec<_> = module.bodies().map(|(func, _)| module.global_text(func)).collect();
    assert_eq!(defined, ["stencil", "bystander", "fused_first_own"]);
}

#[test]
fn constants_are_baked_in_with_their_padding() {
    let code = "%byte = getelementptr i8, ptr %pair, i64 %local  %v = load i8, ptr %byte  %w = add i8 %v, %bias
        %to = getelementptr i8, ptr addrspace(1) %out, i64 %x  store i8 %w, ptr addrspace(1) %to";
    let mut spread = launch("spread", &[64], &[8], ["a", "b"]);
    spread.args.extend([
        Arg::Bytes { bytes: (1..=8).collect(), constant: true, pointers: Vec::new() },
        Arg::Scalar { value: 9u8.into(), constant: true },
    ]);
    let (_, fusion) = fused(
        &[own(), kernel("spread", ", ptr byval({i8, i32}) %pair, i8 %bias", code)],
        &plan([usual("own", ["a", "c"]), spread]),
    );
    assert_eq!(sources(&fusion), [(0, 0), (0, 1), (1, 1)]);
}

#[test]
fn a_kernel_that_cannot_be_followed_stays_apart() {
    let code = "%even = trunc i64 %x to i1  %callee = select i1 %even, ptr @left, ptr @right  call void %callee()";
    let kernels = [
        own(),
        kernel("choose", "", code),
        "define void @left() { ret void }  define void @right() { ret void }".to_owned(),
    ];
    check(
        &kernels,
        [usual("own", ["a", "b"]), usual("choose", ["c", "d"])],
        &["`choose` stays apart from `own`: `choose` calls through a pointer"],
    );
}

#[test]
fn a_stencil_fused_on_trust_has_a_race() {
    let mut module = module(&[own(), stencil()]);
    let mut options = aggressive();
    options.trusted = true;
    let fusion =
        fuse(&mut module, &plan([usual("own", ["a", "mid"]), usual("stencil", ["mid", "b"])]), &options).unwrap();
    let error = Interpreter::new(&module, Options::default()).run(&fusion.plan).unwrap_err();
    assert!(matches!(&*error.fault, Fault::Race { object, .. } if object == "the buffer `mid`"), "{error}");
}

#[test]
fn a_plan_that_does_not_fit_names_its_launch_and_changes_nothing() {
    let refusal = |launch| {
        let mut module = module(&[own()]);
        let (before, error) = (
            module.to_string(),
            fuse(&mut module, &plan([usual("own", ["a", "b"]), launch]), &FuseOptions::default()).unwrap_err(),
        );
        assert_eq!(module.to_string(), before);
        assert!(error.to_string().contains("launch 1"), "{error}");
        error.to_string().rsplit(": ").next().unwrap().to_owned()
    };
    assert_eq!(refusal(usual("onw", ["a", "b"])), "the module has no such kernel; did you mean `own`?");
    let mut launch = usual("own", ["a", "b"]);
    launch.args[1] = Arg::Scalar { value: 1.0f32.into(), constant: false };
    assert_eq!(refusal(launch.clone()), "the parameter takes a buffer, but a value of type `f32` is given");
    launch.args.pop();
    assert_eq!(refusal(launch), "the kernel takes 2 arguments, but 1 are given");
}

#[test]
fn a_long_plan_is_cut_into_kernels_that_drivers_take() {
    let launches = vec![launch("own", &[4], &[4], ["a", "a"]); 70];
    check(
        &[own()],
        launches,
        &["`own` stays apart from `own`: that would make 65 launches in one kernel, and the limit is 64"],
    );
}

#[test]
fn bounds_that_the_proof_used_are_no_longer_arguments() {
    let code = format!(
        "%inside = icmp ult i64 %x, %len  br i1 %inside, label %go, label %end  go: {} br label %end  end:",
        copy("%x", "%x", "")
    );
    let bounded = |buffers, len: u64| {
        let mut launch = usual("bounded", buffers);
        launch.args.push(Arg::Scalar { value: len.into(), constant: false });
        launch
    };
    let launches = [bounded(["a", "temp"], 50), bounded(["temp", "b"], 50), bounded(["b", "c"], 40)];
    let (_, fusion) = fused(&[kernel("bounded", ", i64 %len", &code)], &plan(launches));
    assert_eq!(sources(&fusion), [(0, 0), (1, 1), (2, 1)]);
    assert!(
        fusion.to_string().contains("argument 2 of `bounded` is baked in, since a proof needed its value"),
        "{fusion}"
    );
}
