//! Binaries in and out.

mod assembly;
mod keeping;
mod meaning;
mod reading;
mod writing;
