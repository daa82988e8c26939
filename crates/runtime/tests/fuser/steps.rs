//! What is fused, and what runs as it was given.

use sinter_runtime::{Arg, Batch, Fuser, Kernel, KernelError, PointerField, Step};

use crate::harness::*;

fn names(step: &Step, id: u64) -> bool {
    matches!(step, Step::Fused(fused) if fused.args.contains(&buffer(id).into()))
}

#[test]
fn only_a_released_buffer_is_a_temporary() {
    let (fuser, kernel) = (Fuser::default(), kernel(3));
    assert!(!names(&check(&fuser, &pair(&kernel, [0, 1, 2], 64, 5), &[1]).steps[0], 1));

    let mut kept = Batch::default();
    kept.launch(&kernel, range(64), args(0, 1, 5, 0));
    kept.launch(&kernel, range(64), args(1, 2, 6, 0));
    assert!(!kept.release(buffer(7)));
    assert!(names(&check(&fuser, &kept, &[]).steps[0], 1));
}

#[test]
fn a_buffer_that_is_used_again_after_its_release_keeps_its_contents() {
    let mut batch = pair(&kernel(3), [0, 1, 2], 64, 5);
    batch.launch(&kernel(3), range(64), args(2, 1, 9, 0));
    assert_eq!(check(&Fuser::default(), &batch, &[]).steps.len(), 1);
}

#[test]
fn different_kernels_and_helpers_of_one_name_stay_different() {
    let mut batch = Batch::default();
    for (index, factor) in [3, 5, 3, 7].into_iter().enumerate() {
        batch.launch(&kernel(factor), range(64), args(index as u64, index as u64 + 1, 1, 0));
    }
    assert_eq!(check(&Fuser::default(), &batch, &[]).steps.len(), 1);
    let (_, plan) = batch.to_plan().unwrap();
    let kernels: Vec<&str> = plan.launches.iter().map(|launch| &*launch.kernel).collect();
    assert_eq!(kernels, ["step", "step_2", "step", "step_3"]);
}

#[test]
fn a_kernel_with_a_variable_of_its_module_runs_as_given_between_fused_ones() {
    let stateful = kernel_with("%y = load i32, ptr addrspace(1) @state", "@state = addrspace(1) global i32 4");
    let mut batch = pair(&kernel(3), [0, 1, 2], 64, 5);
    batch.launch(&stateful, range(64), args(2, 3, 0, 0));
    batch.launch(&kernel(3), range(64), args(3, 4, 0, 0));
    batch.launch(&kernel(5), range(64), args(4, 5, 0, 0));
    let flushed = check(&Fuser::default(), &batch, &[1]);
    assert!(matches!(flushed.steps[..], [Step::Fused(_), Step::AsGiven(2), Step::Fused(_)]));
    assert!(flushed.decisions[1].to_string().contains("`step` uses the variable `state`"));
}

#[test]
fn a_long_batch_is_full_and_is_fused_in_parts() {
    let (fuser, kernel) = (fuser_with(|options| options.limits.launches = 2), kernel(3));
    let mut batch = Batch::default();
    for id in 0..5 {
        assert_eq!(batch.is_full(fuser.limits()), id >= 2);
        batch.launch(&kernel, range(64), args(id, id + 1, 1, 0));
        batch.release(buffer(id));
    }
    assert_eq!(check(&fuser, &batch, &[0, 1, 2, 3, 4]).steps.len(), 3);
}

#[test]
fn released_memory_fills_a_batch() {
    let fuser = fuser_with(|options| options.limits.held_bytes = 8 * LEN);
    let mut batch = pair(&kernel(3), [0, 1, 2], 64, 5);
    batch.release(buffer(1));
    assert!(!batch.is_full(fuser.limits()));
    batch.release(buffer(0));
    assert!(batch.is_full(fuser.limits()));
}

#[test]
fn launches_that_do_not_fit_their_kernel_run_as_given_and_are_not_tried_again() {
    let (fuser, mut batch) = (Fuser::default(), pair(&kernel(3), [0, 1, 2], 64, 5));
    batch.launch(&kernel(3), range(64), [Arg::Null]);
    for _ in 0..2 {
        let flushed = fuser.flush(&batch);
        assert_eq!(flushed.steps, [0, 1, 2].map(Step::AsGiven));
        assert!(flushed.decisions[0].to_string().contains("takes 4 arguments"));
    }
    assert_eq!(fuser.counters().proofs, 1);
}

#[test]
fn a_module_that_does_not_compile_is_not_offered_again() {
    let (fuser, batch) = (Fuser::default(), pair(&kernel(3), [0, 1, 2], 64, 5));
    fuser.reject(fuser.flush(&batch).modules().next().unwrap().key());
    let again = fuser.flush(&batch);
    assert_eq!((again.modules().count(), again.steps), (0, vec![Step::AsGiven(0), Step::AsGiven(1)]));
}

#[test]
fn pointers_inside_values_follow_the_batch() {
    let module = sinter_parser::parse(
        r#"target triple = "spir64"
        %pair = type { ptr addrspace(1), ptr addrspace(1) }
        declare spir_func i64 @_Z13get_global_idj(i32)
        define spir_kernel void @next(ptr byval(%pair) %both) {
          %i = call spir_func i64 @_Z13get_global_idj(i32 0)
          %second = getelementptr %pair, ptr %both, i32 0, i32 1
          %in = load ptr addrspace(1), ptr %both
          %out = load ptr addrspace(1), ptr %second
          %from = getelementptr i32, ptr addrspace(1) %in, i64 %i
          %to = getelementptr i32, ptr addrspace(1) %out, i64 %i
          %x = load i32, ptr addrspace(1) %from
          %y = add i32 %x, 1
          store i32 %y, ptr addrspace(1) %to
          ret void
        }"#,
    )
    .unwrap();
    assert_eq!(Kernel::new(&module, "last").unwrap_err(), KernelError::Missing("last".into()));
    let (fuser, next) = (Fuser::default(), Kernel::new(&module, "next").unwrap());
    for ids in [[0, 1, 2], [5, 3, 4]] {
        let mut batch = Batch::default();
        for pair in ids.windows(2) {
            let pointers = [0, 1].map(|side| PointerField { at: 8 * side as u64, address: buffer(pair[side]).at(16) });
            batch.launch(&next, range(64), [Arg::Bytes { bytes: vec![0; 16], pointers: pointers.into() }]);
        }
        assert_eq!(check(&fuser, &batch, &[]).steps.len(), 1);
    }
    assert_eq!(fuser.counters().cache_hits, 1);
}
