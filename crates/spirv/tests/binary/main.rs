//! Binaries in and out.

mod assembly;
mod meaning;
mod reading;
mod writing;
