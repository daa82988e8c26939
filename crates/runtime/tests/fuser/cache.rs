//! What hits the cache and what must not, its limits, and saving it.

use sinter_gpu::Device;
use sinter_runtime::{Batch, Fuser};

use crate::harness::*;

#[test]
fn other_buffers_other_scalars_and_a_copy_of_the_kernel_hit() {
    let fuser = Fuser::default();
    assert!(fuser.cached(&pair(&kernel(3), [0, 1, 2], 64, 5)).is_none());
    check(&fuser, &pair(&kernel(3), [0, 1, 2], 64, 5), &[1]);
    let flushed = check(&fuser, &pair(&kernel(3), [6, 4, 0], 64, 77), &[4]);
    assert!(flushed.decisions[0].is_cached && flushed.decisions[0].to_string().contains("are fused into"));
    let counters = fuser.counters();
    assert_eq!((counters.proofs, counters.cache_hits, counters.launches_in, counters.launches_out), (1, 1, 4, 2));
}

#[test]
fn another_kernel_range_or_sharing_of_buffers_misses() {
    let fuser = Fuser::default();
    fuser.flush(&pair(&kernel(3), [0, 1, 2], 64, 5));
    for other in
        [pair(&kernel(5), [0, 1, 2], 64, 5), pair(&kernel(3), [0, 1, 2], 65, 5), pair(&kernel(3), [0, 1, 0], 64, 5)]
    {
        assert!(fuser.cached(&other).is_none());
    }
}

#[test]
fn a_scalar_or_an_offset_that_a_proof_used_is_proved_again() {
    let (fuser, kernel) = (Fuser::default(), kernel(3));
    for (shift, offset) in [(0, 0), (1, 0), (0, 4), (100, 0), (0, 0), (1, 0)] {
        let mut batch = Batch::default();
        batch.launch(&kernel, range(128), args(0, 1, 5, 0));
        batch.launch(
            &kernel,
            range(128),
            [buffer(1).at(offset).into(), buffer(2).into(), 6.into(), i64::from(shift).into()],
        );
        check(&fuser, &batch, &[]);
    }
    assert_eq!((fuser.counters().proofs, fuser.counters().cache_hits), (4, 2));
}

#[test]
fn many_lengths_share_a_module_and_each_is_proved() {
    let (fuser, kernel) = (Fuser::default(), kernel(3));
    let mut modules = std::collections::HashSet::new();
    for items in (70..300).step_by(23) {
        // The ranges differ, so the fused kernel needs a length for its guard.
        let mut batch = Batch::default();
        batch.launch(&kernel, range(items + 9), args(0, 1, 5, 0));
        batch.launch(&kernel, range(items), args(1, 2, 6, 0));
        modules.extend(check(&fuser, &batch, &[]).modules().map(|module| module.key()));
        assert_eq!(check(&fuser, &batch, &[]).steps.len(), 1);
    }
    assert_eq!((modules.len(), fuser.counters().proofs), (2, 10));
}

#[test]
fn a_shape_has_a_limited_number_of_modules_and_variants() {
    let fuser = fuser_with(|options| (options.limits.modules, options.limits.variants) = (1, 2));
    let batch = |items| pair(&kernel(3), [0, 1, 2], items, 5);
    let steps = [64, 65, 66].map(|items| check(&fuser, &batch(items), &[1]).steps.len());
    assert_eq!((steps[0], fuser.counters().modules), (1, 1));
    assert_eq!([64, 65, 66].map(|items| fuser.cached(&batch(items)).is_some()), [false, true, true]);
}

#[test]
fn the_shapes_that_were_used_longest_ago_go_first() {
    let fuser = fuser_with(|options| options.limits.cache_bytes = 20_000);
    let batch = |factor| pair(&kernel(factor), [0, 1, 2], 64, 5);
    for factor in 2..30 {
        fuser.flush(&batch(factor));
        assert!(fuser.cached(&batch(2)).is_some() && fuser.counters().cached_bytes <= 20_000);
    }
    assert!(fuser.cached(&batch(3)).is_none() && fuser.cached(&batch(29)).is_some());
}

fn saved() -> Vec<u8> {
    let fuser = Fuser::default();
    [3, 5].iter().for_each(|&factor| drop(fuser.flush(&pair(&kernel(factor), [0, 1, 2], 64, 5))));
    fuser.save()
}

#[test]
fn a_saved_cache_serves_another_fuser() {
    let fuser = Fuser::default();
    assert_eq!([fuser.load(&saved()), fuser.load(&saved())], [2, 0]);
    assert_eq!(check(&fuser, &pair(&kernel(5), [3, 4, 5], 64, 9), &[4]).steps.len(), 1);
    assert_eq!(fuser.counters().proofs, 0);
}

#[test]
fn a_damaged_or_foreign_entry_is_ignored() {
    let bytes = saved();
    assert_eq!(fuser_with(|options| options.fusion.device = Some(Device::cpu())).load(&bytes), 0);
    assert_eq!(Fuser::default().load(&bytes[..bytes.len() - 9]), 1);
    // The first entry ends at the first zero.
    for at in (0..bytes.iter().position(|&byte| byte == 0).unwrap()).step_by(37) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        assert_eq!(Fuser::default().load(&damaged), 1, "byte {at}");
    }
}

#[test]
fn threads_share_a_fuser() {
    let fuser = Fuser::default();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let fuser = &fuser;
            scope.spawn(move || {
                (0..4).for_each(|key| drop(check(fuser, &pair(&kernel(3 + thread % 2), [0, 1, 2], 64, key), &[1])))
            });
        }
    });
    let counters = fuser.counters();
    assert_eq!((counters.launches_out, counters.modules, counters.cached_shapes), (16, 2, 2));
}
