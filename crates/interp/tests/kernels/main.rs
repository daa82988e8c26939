//! Kernels, run from launch plans.

mod collectives;
mod compare;
mod cuda;
mod harness;
mod launches;
