//! `fuse` on small pipelines. Whatever it decides, the interpreter must find no race and the same results.

mod accesses;
mod harness;
mod lengths;
mod promises;
mod ranges;
mod requests;
mod results;
mod temporaries;
