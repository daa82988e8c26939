//! Ten times the input, for every stage and pass on every shape. Words on the command line choose shapes and passes by
//! name, and a number is the size of the small input.

use peak_alloc::PeakAlloc;
use sinter_benches::scaling::{Pair, Ratios, SHAPES, SMALL, Work};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --benches` runs this without the flag.
    if !words.iter().any(|word| word == "--bench") {
        return;
    }
    sinter_benches::use_one_thread();
    let size = words.iter().find_map(|word| word.parse().ok()).unwrap_or(SMALL);
    let works = Work::all();
    println!("{:28} {:37} {:>9} {:>7} {:>7}", "shape", "work", "large", "time", "memory");
    for shape in chosen(SHAPES, &words, |shape| shape.name) {
        let pair = Pair::new(shape, size, &HEAP);
        for work in chosen(&works, &words, Work::name) {
            if let Some(Ratios { time, memory, large }) = pair.compare(work) {
                println!("{:28} {:37} {large:9.1?} {time:6.1}x {memory:6.1}x", shape.name, work.name());
            }
        }
    }
}

/// The items that `words` name, or all if they name none.
fn chosen<'a, T>(items: &'a [T], words: &[String], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let named: Vec<&T> = items.iter().filter(|item| words.iter().any(|word| word == name(item))).collect();
    if named.is_empty() { items.iter().collect() } else { named }
}
