//! What a host gets for its batches, held against the interpreter.

mod cache;
mod harness;
mod random;
mod steps;
