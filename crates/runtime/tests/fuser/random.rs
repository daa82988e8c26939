//! Random batches, each flushed several times with other numbers, so that a wrong hit would show.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinter_runtime::Batch;

use crate::harness::*;

#[derive(Debug, Clone)]
struct Call {
    factor: u32,
    from: u64,
    /// How many ids after `from` the output is.
    ahead: u64,
    releases_input: bool,
}

#[derive(Debug, Clone)]
struct Numbers {
    items: u64,
    key: i32,
    shift: i64,
    first_id: u64,
}

fn call() -> impl Strategy<Value = Call> {
    (3..5_u32, 0..4_u64, 1..3_u64, any::<bool>()).prop_map(|(factor, from, ahead, releases_input)| Call {
        factor,
        from,
        ahead,
        releases_input,
    })
}

fn numbers() -> impl Strategy<Value = Numbers> {
    (prop::sample::select(&[64, 100, 300][..]), any::<i32>(), prop::sample::select(&[0, 0, 1][..]), 0..BUFFERS)
        .prop_map(|(items, key, shift, first_id)| Numbers { items, key, shift, first_id })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn steps_do_what_their_batch_does(
        calls in prop::collection::vec(call(), 2..6),
        rounds in prop::collection::vec(numbers(), 5),
        aggressive: bool,
    ) {
        let fuser = fuser_with(|options| (options.fusion.aggressive, options.limits.launches) = (aggressive, 4));
        for numbers in rounds {
            let (mut batch, mut released) = (Batch::default(), Vec::new());
            for call in &calls {
                let [from, to] = [call.from, call.from + call.ahead].map(|id| (id + numbers.first_id) % BUFFERS);
                batch.launch(&kernel(call.factor), range(numbers.items), args(from, to, numbers.key, numbers.shift));
                released.retain(|&id| id != from && id != to);
                if call.releases_input {
                    batch.release(buffer(from));
                    released.push(from);
                }
            }
            check(&fuser, &batch, &released);
        }
    }
}
