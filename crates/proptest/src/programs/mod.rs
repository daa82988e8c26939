//! Programs that always end, and whose behaviour is the list of values that they hand to `@observe.*`.
//!
//! A value that may be poison is only computed with and observed. It never reaches a branch, a divisor, memory or a
//! `freeze`, so a program has no undefined behaviour and only one right outcome.

mod arithmetic;
mod control;
mod debug_info;
mod function;
mod memory;
mod module;

use std::cell::RefCell;
use std::fmt;

use proptest::strategy::Strategy;
use sinter_interp::{Interpreter, RunError, Val};
use sinter_ir::Module;

use crate::behaviour::{Sample, Violation, limits, validate};
use crate::recipe::Recipes;
use crate::types::debug_as_display;

/// A module, and arguments for its `i32 @test.main(i32, i64, i8)`.
///
/// The names of all that it defines start with `test.`. It declares `void @observe.int(i64)` and
/// `void @observe.float(double)`.
#[derive(Clone, PartialEq, Eq)]
pub struct Program {
    text: String,
    version: u8,
    inputs: Vec<(i32, i64, i8)>,
}

/// Programs of one function, with branches, loops, phis, vectors, intrinsics and memory.
pub fn functions() -> impl Strategy<Value = Program> + Clone {
    Recipes { rows: 0..=40, build: |settings, rows| module::build(settings, rows, false) }
}

/// Programs like [`functions`], which also have globals, calls, recursion, metadata and debug info.
pub fn modules() -> impl Strategy<Value = Program> + Clone {
    Recipes { rows: 0..=70, build: |settings, rows| module::build(settings, rows, true) }
}

impl Program {
    /// The arguments of each call to `@test.main`.
    pub fn inputs(&self) -> &[(i32, i64, i8)] {
        &self.inputs
    }

    /// Makes the calls on `module`, one after another, and lists what each observes and then what it returns.
    pub fn observations(&self, module: &Module) -> Result<Vec<Val>, RunError> {
        let seen = RefCell::new(Vec::new());
        let mut interpreter = Interpreter::new(module, limits());
        for name in ["observe.int", "observe.float"] {
            interpreter.define(name, |_, arguments| {
                seen.borrow_mut().extend_from_slice(arguments);
                Ok(Val::Void)
            });
        }
        for &(a, b, c) in &self.inputs {
            let result =
                interpreter.call("test.main", &[Val::int(32, a.into()), Val::int(64, b), Val::int(8, c.into())])?;
            seen.borrow_mut().push(result);
        }
        Ok(seen.take())
    }
}

impl Sample for Program {
    fn text(&self) -> &str {
        &self.text
    }

    fn llvm_version(&self) -> u8 {
        self.version
    }

    fn check(&self, transformed: &Module) -> Result<(), Violation> {
        validate(transformed)?;
        let expected = self.observations(&self.module()).unwrap_or_else(|error| panic!("a sample must run: {error}"));
        let found = self.observations(transformed)?;
        match expected.iter().zip(&found).position(|(expected, found)| !found.refines(expected)) {
            Some(index) => {
                Err(Violation::Value { index, expected: expected[index].clone(), found: found[index].clone() })
            }
            None if expected.len() != found.len() => {
                Err(Violation::Count { expected: expected.len(), found: found.len() })
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inputs.iter().try_for_each(|(a, b, c)| writeln!(f, "; @test.main(i32 {a}, i64 {b}, i8 {c})"))?;
        f.write_str(&self.text)
    }
}

debug_as_display!(Program);
