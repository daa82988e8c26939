//! The parts of the optimiser that pipeline text cannot reach.

use sinter_ir::{Block, Cfg, Dominators};
use sinter_passes::analysis::Loops;
use sinter_passes::ipo::{Decision, Inline};
use sinter_passes::{Pipeline, Registry};

#[test]
fn a_policy_overrides_the_cost_but_not_noinline() {
    let text = "declare void @work()
                define void @small() { ret void }
                define void @large() { call void @work() call void @work() call void @work() ret void }
                define void @marked() noinline { ret void }
                define void @f() { call void @small() call void @large() call void @marked() ret void }";
    let mut module = sinter_parser::parse(text.as_bytes()).unwrap();
    let inline = Inline::default().threshold(0).policy(|call| match call.module.global_name(call.callee) {
        b"small" => Decision::Keep,
        _ => Decision::Inline,
    });
    Pipeline::new().scc_pass(inline).run(&mut module).unwrap();
    let printed = module.to_string();
    let is_called = |name| printed.contains(&format!("call void @{name}"));
    assert_eq!(["small", "large", "marked"].map(is_called), [true, false, true]);
}

#[test]
fn a_chain_of_single_uses_ends_up_in_its_one_caller() {
    let link =
        |n: usize| format!("define internal void @f{n}() {{ call void @work() call void @f{}() ret void }}\n", n + 1);
    let ends = "declare void @work()
                define internal void @f300() { ret void }
                define void @main() { call void @f0() ret void }";
    let mut module = sinter_parser::parse(((0..300).map(link).collect::<String>() + ends).as_bytes()).unwrap();
    Registry::default().parse("inline,globaldce").unwrap().run(&mut module).unwrap();
    assert_eq!(module.bodies().map(|(_, body)| body.insts().count()).collect::<Vec<_>>(), [301]);
}

#[test]
fn loops_nest_and_a_cycle_with_two_entries_is_none() {
    let text = "define void @f(i1 %c) {
                entry: br label %outer
                outer: br label %inner
                inner: br i1 %c, label %inner, label %latch
                latch: br i1 %c, label %outer, label %fork
                fork: br i1 %c, label %left, label %right
                left: br label %right
                right: br label %left
                }";
    let module = sinter_parser::parse(text.as_bytes()).unwrap();
    let (_, body) = module.bodies().next().unwrap();
    let cfg = Cfg::new(body);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let names = |blocks: &[Block]| {
        blocks.iter().map(|&block| module.text(body.name(block).unwrap())).collect::<Vec<_>>().join(" ")
    };
    let found: Vec<_> = loops.all().iter().map(|it| (names(&it.own_blocks), it.parent, it.is_innermost)).collect();
    assert_eq!(found, [("inner".into(), Some(1), true), ("outer latch".into(), None, false)]);
    assert!(body.blocks().skip(4).all(|block| loops.innermost(block).is_none()));
}
