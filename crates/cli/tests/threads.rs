//! The libraries with threads turned on, as the command has them.

use rayon::ThreadPoolBuilder;
use sinter_gpu::Plan;
use sinter_passes::Registry;
use sinter_passes::fusion::{FuseOptions, fuse};

/// Each function is the first to mention a type, a constant, an attribute, a kind of metadata and an intrinsic, in an
/// order that is not that of their definitions.
fn module(functions: usize) -> String {
    let function = |at: usize| {
        let (own, shared) = (functions - 1 - at, at * 7 % 13);
        format!(
            r#"%type{at} = type {{ i32, [{at} x i8] }}
            define internal i32 @helper{at}(i32 %x) {{ %sum = add i32 %x, {at}  ret i32 %sum }}
            define i32 @f{at}(ptr %p, i32 %x) {{
              %slot = alloca %type{own}
              store i32 %x, ptr %slot, !kind{own} !{{i32 {shared}}}
              %field = getelementptr %type{shared}, ptr %p, i64 {own}
              %old = load i32, ptr %slot
              %new = call i32 @helper{own}(i32 %old) "note"="{shared}"
              %wide = zext i32 %new to i{width}
              %ones = call i{width} @llvm.ctpop.i{width}(i{width} %wide)
              store i{width} %ones, ptr %field, !kind{shared} !{{i32 {own}}}
              ret i32 %new
            }}
            "#,
            width = 33 + own,
        )
    };
    (0..functions).map(function).collect()
}

fn printed_and_optimised(text: &str) -> [String; 2] {
    let mut module = sinter_parser::parse_verified(text, &Default::default()).unwrap().module;
    let printed = module.to_string();
    Registry::default().parse("sroa,early-cse,inline,instcombine,globaldce").unwrap().run(&mut module).unwrap();
    module.verify().unwrap();
    [printed, module.to_string()]
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let text = module(2000);
    let [one, others @ ..] = [1, 2, 7].map(|threads| {
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| printed_and_optimised(&text))
    });
    assert!(one[0] != one[1] && others.iter().all(|other| *other == one));
}

#[test]
fn small_modules_start_no_threads() {
    printed_and_optimised(&module(50));
    let mut kernels = sinter_parser::parse(include_str!("../../../examples/audio/kernels.ll")).unwrap();
    let plan = Plan::from_json(include_bytes!("../../../examples/audio/plan.json")).unwrap();
    fuse(&mut kernels, &plan, &FuseOptions::default()).unwrap();
    ThreadPoolBuilder::new().build_global().expect("nothing has started the global pool");
}
