//! Ten times the input, for every stage and pass on every shape, and ten times the launches for `fuse`. Words on the
//! command line choose shapes and passes by name, and a number is the size of the small module.
//! It fails if `fuse` is beyond its target.

use std::process::ExitCode;

use peak_alloc::PeakAlloc;
use sinter_benches::scaling::launches::{MOST_GROWTH, PLAN_SHAPES};
use sinter_benches::scaling::{Pair, Ratios, SHAPES, SMALL, Work};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --benches` runs this without the flag.
    if !words.iter().any(|word| word == "--bench") {
        return ExitCode::SUCCESS;
    }
    sinter_benches::use_one_thread();
    let size = words.iter().find_map(|word| word.parse().ok()).unwrap_or(SMALL);
    let works = Work::all();
    let shape_names = SHAPES.iter().map(|shape| shape.name).chain(PLAN_SHAPES.iter().map(|shape| shape.name));
    let shape_names = chosen(shape_names, &words);
    let work_names = chosen(works.iter().map(Work::name).chain(["fuse"]), &words);
    let works: Vec<&Work> = works.iter().filter(|work| work_names.contains(&work.name())).collect();

    println!("{:28} {:37} {:>9} {:>7} {:>7}", "shape", "work", "large", "time", "memory");
    for shape in SHAPES.iter().filter(|shape| shape_names.contains(&shape.name) && !works.is_empty()) {
        let pair = Pair::new(shape, size, &HEAP);
        for work in &works {
            if let Some(ratios) = pair.compare(work) {
                print_row(shape.name, work.name(), ratios);
            }
        }
    }
    let mut status = ExitCode::SUCCESS;
    for shape in PLAN_SHAPES.iter().filter(|shape| shape_names.contains(&shape.name) && work_names.contains(&"fuse")) {
        let ratios = shape.compare(&HEAP);
        print_row(shape.name, "fuse", ratios);
        if ratios.time >= MOST_GROWTH {
            println!("MISSED: the target is under {MOST_GROWTH}x");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn print_row(shape: &str, work: &str, Ratios { time, memory, large }: Ratios) {
    println!("{shape:28} {work:37} {large:9.1?} {time:6.1}x {memory:6.1}x");
}

/// The names that are among `words`, or all if none is.
fn chosen<'a>(names: impl Iterator<Item = &'a str> + Clone, words: &[String]) -> Vec<&'a str> {
    let named: Vec<&str> = names.clone().filter(|name| words.iter().any(|word| word == name)).collect();
    if named.is_empty() { names.collect() } else { named }
}
