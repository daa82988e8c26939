//! OpenCL programs that know nothing of sinter. Each ends by telling how many launches the driver got.

use std::sync::{Arc, Mutex};

use sinter_mock_opencl::{Client, signals};

use crate::kernels::*;
use crate::random;

pub(crate) fn run(name: &str) {
    match name {
        "random" => random::run(20, 1),
        "random-repeated" => random::run(4, 6),
        "three-forms" => three_forms(),
        "save-binary" => {
            let cl = Client::load();
            std::fs::write("binary", cl.binary(from_source(cl, 7))).unwrap();
        }
        "loop" => repeat_until(|launches| launches == 1),
        "exit-while-building" => repeat_until(|_| Client::is_building_slowly()),
        "no-flush" => callback_without_a_flush(),
        "extension" => extension(),
        "gated-read" => gated_read(),
        "threads" => threads(),
        "hoarder" => hoarder(),
        "signals" => {
            signals::watch_for_children();
            three_forms();
            signals::take_a_signal();
            println!("has noticed a child: {}", signals::has_noticed_a_child());
        }
        _ => panic!("there is no program `{name}`"),
    }
    eprintln!("launches {}", Client::launches());
    std::process::exit(3);
}

/// A pair of launches from SPIR-V, one from source and one from a binary.
fn three_forms() {
    let cl = Client::load();
    let (queue, a, b) = (cl.queue(), numbers(cl, 1, BYTES), numbers(cl, 2, BYTES));
    for program in [from_spirv(cl, 3), from_source(cl, 5), from_binary(cl, 7)] {
        pair(cl, queue, program, [a, b], 1, None);
        show(cl, queue, b);
    }
}

/// Repeats a step until `is_done` says so, given the launches that the driver got for it. Without a layer it makes one.
fn repeat_until(is_done: impl Fn(u64) -> bool) {
    let cl = Client::load();
    let (queue, program, a) = (cl.queue(), from_source(cl, 3), numbers(cl, 1, BYTES));
    let mut results = Vec::new();
    until(|| {
        let (before, b) = (Client::launches(), numbers(cl, 2, BYTES));
        pair(cl, queue, program, [a, b], 1, None);
        results.push(digest(&cl.read(queue, b, BYTES, &[])));
        cl.release_buffer(b);
        is_done(Client::launches() - before) || std::env::var_os("OPENCL_LAYERS").is_none()
    });
    results.dedup();
    println!("{results:?}");
}

/// Its callback also takes a lock that the program holds while it calls OpenCL.
fn callback_without_a_flush() {
    let cl = Client::load();
    let (queue, program, a, b) = (cl.queue(), from_spirv(cl, 3), numbers(cl, 1, BYTES), numbers(cl, 2, BYTES));
    for flushes in [false, true] {
        let (mut event, has_come) = (Client::NONE, Arc::new(Mutex::new(false)));
        pair(cl, queue, program, [a, b], 1, Some(&mut event));
        let flag = has_come.clone();
        cl.on_complete(event, move |_, _| *flag.lock().unwrap() = true);
        if flushes {
            let _held = has_come.lock().unwrap();
            cl.flush(queue);
        }
        until(|| *has_come.lock().unwrap());
    }
    show(cl, queue, b);
}

/// A function that no layer sees waits for a launch of another queue.
fn extension() {
    let cl = Client::load();
    let (queues, program, a, b) =
        ([cl.queue(), cl.queue()], from_spirv(cl, 3), numbers(cl, 1, BYTES), numbers(cl, 2, BYTES));
    let [mut launched, mut marked] = [Client::NONE; 2];
    pair(cl, queues[0], program, [a, b], 1, Some(&mut launched));
    cl.marker_by_extension(queues[1], &[launched], Some(&mut marked));
    cl.wait(marked);
    pair(cl, queues[0], program, [b, a], 2, None);
    show(cl, queues[0], a);
}

/// A buffer is released, but a read that another queue has been given earlier is still to come.
fn gated_read() {
    let cl = Client::load();
    let (queues, program, gate) = ([cl.queue(), cl.queue()], from_spirv(cl, 3), cl.user_event());
    let [a, between, b] = [1, 2, 3].map(|seed| numbers(cl, seed, BYTES));
    let read = cl.read_later(queues[1], between, BYTES, &[gate]);
    launch(cl, queues[0], program, [a, between], 1, None);
    launch(cl, queues[0], program, [between, b], 2, None);
    cl.release_buffer(between);
    show(cl, queues[0], b);
    cl.complete(gate);
    println!("{}", digest(&read()));
}

/// Two threads share a queue, and two have their own.
fn threads() {
    let cl = Client::load();
    let (shared, program) = (cl.queue(), from_source(cl, 3));
    let work = move |(seed, queue)| {
        let (a, b) = (numbers(cl, seed, BYTES), numbers(cl, 9, BYTES));
        for key in 0..10 {
            pair(cl, queue, program, [a, b], key, None);
            pair(cl, queue, program, [b, a], key, None);
            cl.finish(queue);
        }
        digest(&cl.read(queue, a, BYTES, &[]))
    };
    let threads = (0..).zip([shared, shared, cl.queue(), cl.queue()]).map(|job| std::thread::spawn(move || work(job)));
    threads.collect::<Vec<_>>().into_iter().for_each(|thread| println!("{}", thread.join().unwrap()));
}

/// It never waits, and releases far more than the device has.
fn hoarder() {
    let cl = Client::load();
    let (queue, program, mut last, mut most_alive) = (cl.queue(), from_spirv(cl, 3), numbers(cl, 1, 4096), 0);
    for key in 0..100 {
        let next = numbers(cl, 2, 4096);
        launch(cl, queue, program, [last, next], key, None);
        cl.release_buffer(std::mem::replace(&mut last, next));
        most_alive = most_alive.max(Client::live_objects());
    }
    show(cl, queue, last);
    println!("within the device's memory: {}", most_alive < 32);
}
