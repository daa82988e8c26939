//! What the integers and addresses of a kernel are, as linear functions of its ids, and what can be proved of them.
//!
//! Nothing here knows of buffers or of other launches. A value that is not linear gets a variable of its own, with
//! whatever bounds are known, so every answer errs only towards "it may happen".

mod branches;
mod conditions;
mod describe;
mod eval;
mod lanes;
mod linear;
mod loops;
mod ops;
mod solver;
mod space;

pub(super) use conditions::Conditions;
pub(super) use eval::{Evaluator, Ids, Known};
pub(super) use linear::{Linear, gcd};
pub(super) use space::{Question, Side, Space, Varies};
