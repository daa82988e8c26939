//! Quasi-affine expressions, integer sets and the Omega test. This crate knows nothing of IR.
//!
//! An [`AffineExpr`] is a sum of multiples of bounded [`Var`]s, and of quotients, remainders, minima and choices of
//! other such sums. An [`IntegerSet`] is the points at which a formula over them holds, and a [`Solver`] tells whether
//! it has any. All are plain values with no context, since each variable carries its own range.
//!
//! ```
//! use sinter_affine::{AffineExpr, IntegerSet, Solver, Var};
//!
//! // With groups of 64, can `i` and `j ^ 1` be equal in different groups?
//! let [i, j] = [0, 1].map(|id| AffineExpr::from(Var::new(id, 4096)));
//! let flipped = &j + 1 - j.modulo(2) * 2;
//! let meet = IntegerSet::equal(&i, &flipped);
//! assert!(Solver::default().implies(&meet, &IntegerSet::equal(&i.floor_div(64), &j.floor_div(64))));
//! assert!(!Solver::default().implies(&meet, &IntegerSet::equal(&i, &j)));
//! ```

mod formula;
mod gist;
mod interval;
mod invert;
mod linearise;
mod omega;
mod solver;

pub use formula::{AffineExpr, Atom, Formula, IntegerSet, Named, Operation, Term, Var};
pub use interval::{Interval, gcd};
pub use invert::Assignment;
pub use solver::Solver;
