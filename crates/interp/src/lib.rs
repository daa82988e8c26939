//! An interpreter for functions and GPU launch plans, which reports races and undefined behaviour.
//!
//! Each function is lowered once to scalar steps on a flat register file. Work-groups run one after another, and the
//! work-items of a group take turns between barriers and collectives, so a run is deterministic. [`compare()`] holds a
//! transformed plan against its original.
//!
//! ```
//! use sinter_interp::{Interpreter, Options, Val};
//!
//! let module = sinter_parser::parse("define i8 @twice(i8 %x) { %y = add nsw i8 %x, %x  ret i8 %y }")?;
//! let mut interpreter = Interpreter::new(&module, Options::default());
//! assert_eq!(interpreter.call("twice", &[Val::int(8, 21)])?, Val::int(8, 42));
//! assert_eq!(interpreter.call("twice", &[Val::int(8, 100)])?, Val::Poison);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attributes;
mod builtins;
mod code;
mod compare;
mod contraction;
mod error;
mod freedom;
mod host;
mod interpreter;
mod lane;
mod launch;
mod lower;
mod machine;
mod memory;
mod object;
mod options;
mod outcome;
mod race;
mod real;
mod scalar;
mod shape;
mod sharing;
mod thread;
mod value;

pub use compare::{Comparison, Mismatch, Workload, compare};
pub use error::{AccessKind, Fault, Location, RunError};
pub use host::Host;
pub use interpreter::Interpreter;
pub use options::Options;
pub use outcome::{Contents, Difference, Outcome};
pub use value::{Pointer, Val};
