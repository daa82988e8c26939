//! A pass with a wrong rewrite, and the small program on which the strategies show it.

use sinter_ir::{BinaryOp, Body, Op};
use sinter_passes::{FunctionContext, FunctionPass, PassError, Pipeline, Preserved};
use sinter_proptest::{Counterexample, Program, Sample, Search, modules};

/// Turns `sdiv x, 2` into `ashr x, 1`, which rounds a negative `x` the wrong way.
struct HalveByShifting;

impl FunctionPass for HalveByShifting {
    fn name(&self) -> &'static str {
        "halve-by-shifting"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        for inst in body.insts().collect::<Vec<_>>() {
            if body[inst].op == Op::Binary(BinaryOp::SDiv) && cx.module().as_u64(body.operand(inst, 1)) == Some(2) {
                body[inst].op = Op::Binary(BinaryOp::AShr);
                body.set_operand(inst, 1, cx.module().const_int(body[inst].ty, 1));
            }
        }
        Ok(Preserved::CFG)
    }
}

fn find(seed: u64) -> Counterexample<Program> {
    let passes = Pipeline::new().function_pass(HalveByShifting);
    Search::new(10_000, seed).preserves_behaviour(modules(), &passes).expect_err("the rewrite is wrong")
}

fn instructions(program: &Program) -> usize {
    program.module().bodies().map(|(_, body)| body.insts().count()).sum()
}

fn main() {
    let found = find(std::env::args().nth(1).map_or(0, |seed| seed.parse().expect("the seed is a number")));
    println!("{found}; {} instructions", instructions(&found.sample));
}

#[test]
fn it_is_found_and_shrunk() {
    let found = find(0);
    assert!(found.sample.text().contains("sdiv") && instructions(&found.sample) < 15, "{found}");
}
