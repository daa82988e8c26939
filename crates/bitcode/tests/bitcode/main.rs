//! Bitcode as its users meet it: what LLVM wrote, round trips, libraries that are read in part, and damaged files.

mod damage;
mod lazy;
mod round_trip;

use std::fs;
use std::path::{Path, PathBuf};

use sinter_ir::Module;

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What `llvm-as` of this version made of `produced/kernel.ll`, once that had been converted for it.
fn produced_by(version: u8) -> Vec<u8> {
    fs::read(in_crate(&format!("tests/bitcode/produced/kernel-{version}.bc"))).unwrap()
}

fn parsed(text: impl AsRef<[u8]>) -> Module {
    sinter_parser::parse_verified(text, &Default::default()).unwrap_or_else(|error| panic!("{error}")).module
}

fn encoded(text: impl AsRef<[u8]>) -> Vec<u8> {
    sinter_bitcode::write(&parsed(text)).unwrap()
}
