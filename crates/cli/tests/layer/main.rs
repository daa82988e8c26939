//! `sinter exec` and `sinter record`, on programs that use the mock driver. `.ci/run` tries real drivers.
//!
//! This binary is those programs too: with the arguments `--program NAME` it runs one of `programs`.

#[cfg(has_layer)]
mod cases;
#[cfg(has_layer)]
mod harness;
#[cfg(has_layer)]
mod kernels;
#[cfg(has_layer)]
mod programs;
#[cfg(has_layer)]
mod random;

#[cfg(has_layer)]
fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag, name] if flag == "--program" => programs::run(name),
        _ => libtest_mimic::run(&libtest_mimic::Arguments::from_args(), cases::all()).exit(),
    }
}

#[cfg(not(has_layer))]
fn main() {}
