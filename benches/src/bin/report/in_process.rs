//! sinter against itself: ten times the input, and fusion amid much other code.

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use sinter_benches::inputs::{EXAMPLE_KERNELS, EXAMPLE_PLAN, front_end_output};
use sinter_benches::scaling::{Growth, Pair, Ratios, SHAPES, SMALL, Work};
use sinter_gpu::Plan;
use sinter_passes::fusion::{FuseOptions, fuse};

use crate::table::{MOST_GROWTH, Row, Target, median};

const OTHER_FUNCTIONS: usize = 10_000;

pub(crate) fn rows(heap: &PeakAlloc) -> Vec<Row> {
    let mut rows = vec![fusion_amid_other_code()];
    rows.extend(worst_scaling(Growth::Functions, "Ten times the functions", heap));
    rows.extend(worst_scaling(Growth::Body, "One function ten times as large", heap));
    rows
}

fn fusion_amid_other_code() -> Row {
    let plan = Plan::from_json(EXAMPLE_PLAN.as_bytes()).expect("the example's plan is valid");
    let texts = [OTHER_FUNCTIONS, 0].map(|functions| EXAMPLE_KERNELS.to_owned() + &front_end_output(functions, 2));
    // Both are loaded anew each time, so that each fusion is its module's first and starts with cold caches.
    let pair = |_| {
        let mut modules = texts.each_ref().map(|text| sinter_parser::parse(text).expect("the example is valid"));
        modules.each_mut().map(|module| {
            sinter_parser::parse(&texts[0]).expect("the example is valid");
            let start = ThreadTime::now();
            fuse(module, &plan, &FuseOptions::default()).expect("the plan fits the example");
            start.elapsed().as_secs_f64() * 1e3
        })
    };
    let pairs: Vec<[f64; 2]> = (0..9).map(pair).collect();
    Row {
        label: String::new(),
        work: format!("`fuse` in process, on the audio example amid {OTHER_FUNCTIONS} other functions"),
        against: "The example alone".to_owned(),
        own: format!("{:.1} ms CPU time", median(pairs.iter().map(|pair| pair[0]))),
        ratio: median(pairs.iter().map(|[amid, alone]| amid / alone)),
        target: Target::TimesAsMuch(2.0),
    }
}

fn worst_scaling(growth: Growth, description: &str, heap: &PeakAlloc) -> Vec<Row> {
    let (works, mut all) = (Work::all(), Vec::new());
    for shape in SHAPES.iter().filter(|shape| shape.growth == growth) {
        eprintln!("measuring: {}", shape.name);
        let pair = Pair::new(shape, SMALL, heap);
        all.extend(works.iter().filter_map(|work| Some((shape.name, work.name(), pair.compare(work)?))));
    }
    let worst = |name: &str, figure: fn(&Ratios) -> f64| {
        let (shape, work, ratios) = all.iter().max_by(|left, right| figure(&left.2).total_cmp(&figure(&right.2)))?;
        Some(Row {
            label: String::new(),
            work: format!("{description}: the worst of {} cases, `{work}` on `{shape}`", all.len()),
            against: "The small input".to_owned(),
            own: name.to_owned(),
            ratio: figure(ratios),
            target: Target::TimesAsMuch(MOST_GROWTH),
        })
    };
    [worst("CPU time", |ratios| ratios.time), worst("peak heap", |ratios| ratios.memory)]
        .into_iter()
        .flatten()
        .collect()
}
