//! Writes a pass, makes it known to pipeline text, and tests it on generated programs.
//!
//! ```sh
//! cargo run --example custom_pass
//! ```

use std::error::Error;

use sinter_ir::{BinaryOp, Body, Builder, Inst, Module, Op};
use sinter_passes::{FunctionContext, FunctionPass, PassError, Preserved, Registry, RemarkKind};

/// Turns multiplications by a power of two into shifts.
struct MulToShift {
    /// The longest shift to make.
    most_bits: u32,
}

impl MulToShift {
    fn shift_for(&self, module: &Module, body: &Body, inst: Inst) -> Option<u32> {
        let (Op::Binary(BinaryOp::Mul), &[_, factor]) = (body[inst].op, body.operands(inst)) else { return None };
        let factor = module.as_splat_int(factor).filter(|factor| factor.count_ones() == 1)?;
        Some(factor.trailing_zeros()).filter(|&bits| bits <= self.most_bits)
    }
}

impl FunctionPass for MulToShift {
    fn name(&self) -> &'static str {
        "mul-to-shift"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let found: Vec<_> = body.insts().filter_map(|inst| Some((inst, self.shift_for(module, body, inst)?))).collect();
        for &(product, bits) in &found {
            let (value, ty) = (body.operand(product, 0), body[product].ty);
            let mut build = Builder::before(module, body, product);
            // The shift gets no flags: `nsw` does not mean the same on it where the factor is the sign bit.
            let shifted = build.binary(BinaryOp::Shl, value, build.int(ty, bits.into()));
            body.replace(product, shifted);
            cx.remark(RemarkKind::Done, format!("a shift by {bits} in `@{}`", module.global_text(cx.func())));
        }
        Ok(Preserved::CFG.if_changed(!found.is_empty()))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut registry = Registry::default();
    registry.add_function_pass("mul-to-shift", |options| {
        Ok(MulToShift { most_bits: options.value("most-bits")?.unwrap_or(u32::MAX) })
    });

    let mut module = sinter_parser::parse(
        "define i32 @offset(i32 %row) {
           %stride = add i32 8, 8
           %offset = mul i32 %row, %stride
           ret i32 %offset
         }",
    )?;
    let report = registry.parse("instsimplify,mul-to-shift<most-bits=8>")?.run(&mut module)?;
    report.remarks.iter().for_each(|remark| println!("{remark}"));
    println!("{module}");

    // This belongs in a `#[test]`. If the pass is wrong, it panics with the smallest program that shows it.
    sinter_proptest::assert_preserves_behaviour(registry.parse("mul-to-shift")?);
    println!("the pass preserves the behaviour of every generated program");
    Ok(())
}
