//! One module for many lengths.

use std::collections::BTreeSet;

use sinter_fusion::fuse;
use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};

use crate::harness::*;

/// The different modules that the launches for each length fuse to. Each is run.
#[track_caller]
fn modules(kernels: &[String], lengths: &[u64], launches: impl Fn(u64) -> [Launch; 2]) -> BTreeSet<String> {
    let (original, mut options) = (module(kernels), aggressive());
    options.general = true;
    let fused = |&length: &u64| {
        let (mut module, mut plan) = (original.clone(), plan(launches(length)));
        for name in ["a", "temp", "b"] {
            plan.buffers.insert(
                name,
                Buffer::new(ScalarType::U32, 4 * length + 1).with_init(Init::Random(1)).with_temp(name == "temp"),
            );
        }
        let fusion = fuse(&mut module, &plan, &options).unwrap();
        assert!(fusion.groups.len() == 1 && fusion.plan.buffers.len() == 2, "{fusion}");
        assert_same_results((&original, &plan), (&module, &fusion.plan));
        module.to_string()
    };
    lengths.iter().map(fused).collect()
}

fn with_length(mut launch: Launch, length: u64) -> Launch {
    launch.args.push(Arg::scalar(length));
    launch
}

/// Copies the elements from `first` on, in steps of `step`, that are below the argument `%n`.
fn striding(name: &str, first: &str, step: &str, element: &str) -> String {
    let code = format!(
        "br label %test  test: %i = phi i64 [{first}, %entry], [%next, %body]  %more = icmp ult i64 %i, %n  br i1 %more, label %body, label %done
         body: {element}  {}  %next = add i64 %i, {step}  br label %test  done:",
        copy("%e", "%e", "")
    );
    kernel(name, ", i64 %n", &code)
}

const LENGTHS: [u64; 8] = [5, 15, 16, 17, 64, 100, 256, 333];

#[test]
fn a_bounds_check_serves_every_length() {
    let code = format!(
        "%inside = icmp ult i64 %x, %n  br i1 %inside, label %go, label %end  go: {} br label %end  end:",
        copy("%x", "%x", "")
    );
    let launches = |n: u64| {
        [["a", "temp"], ["temp", "b"]]
            .map(|buffers| with_length(launch("bounded", &[n.next_multiple_of(16)], &[16], buffers), n))
    };
    let found = modules(&[kernel("bounded", ", i64 %n", &code)], &LENGTHS, launches);
    assert_eq!(found.len(), 1, "{found:#?}");
}

#[test]
fn an_exact_range_serves_every_length() {
    let found = modules(&[own()], &LENGTHS, |n| {
        [["a", "temp"], ["temp", "b"]].map(|buffers| launch("own", &[n], &[], buffers))
    });
    assert_eq!(found.len(), 1, "{found:#?}");
}

#[test]
fn grid_stride_loops_serve_every_length() {
    let launches = |n: u64| {
        [["a", "temp"], ["temp", "b"]]
            .map(|buffers| with_length(launch("each", &[n.next_multiple_of(16).min(48)], &[16], buffers), n))
    };
    let found = modules(&[striding("each", "%x", "%width", "%e = add i64 %i, 0")], &LENGTHS, launches);
    assert_eq!(found.len(), 1, "{found:#?}");
}

#[test]
fn a_stencil_is_recomputed_at_every_length() {
    let found = modules(&[own(), stencil()], &[300, 333, 512, 700], |n| {
        [launch("own", &[n + 1], &[], ["a", "temp"]), launch("stencil", &[n], &[], ["temp", "b"])]
    });
    assert_eq!(found.len(), 1, "{found:#?}");
}

#[test]
fn rows_of_similar_lengths_share_a_kernel() {
    let rows = striding("rows", "%local", "16", "%start = mul i64 %group, %n  %e = add i64 %start, %i")
        .replace("  done:", "  done: call void @_Z7barrierj(i32 1)");
    let launches = |n: u64| {
        [with_length(launch("rows", &[64], &[16], ["a", "temp"]), n), launch("own", &[4 * n], &[], ["temp", "b"])]
    };
    let found = modules(&[rows, own()], &[130, 141, 170, 201, 255], launches);
    assert_eq!(found.len(), 1, "{found:#?}");
}
