//! The cache as bytes.
//!
//! Each entry is framed by zeros, so damage to one spares the others. Its checksum also covers the version of sinter
//! and the options, so one test refuses what is damaged and what was made for another device.

use sha2::{Digest, Sha256};
use sinter_fusion::FuseOptions;

use crate::cache::Entry;
use crate::shape::Shape;

fn checksum(options: &FuseOptions, payload: &[u8]) -> [u8; 32] {
    let origin = format!("sinter {} {options:?}\n", env!("CARGO_PKG_VERSION"));
    Sha256::new().chain_update(origin).chain_update(payload).finalize().into()
}

pub(crate) fn encode<'a>(options: &FuseOptions, entries: impl Iterator<Item = (&'a Shape, &'a Entry)>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in entries {
        let payload = postcard::to_allocvec(&entry).expect("an entry is plain data");
        bytes.extend(postcard::to_allocvec_cobs(&(checksum(options, &payload), payload)).expect("these are bytes"));
    }
    bytes
}

/// The entries that are whole, and were saved by this version with these options.
pub(crate) fn decode(options: &FuseOptions, bytes: &[u8]) -> impl Iterator<Item = (Shape, Entry)> {
    bytes.split_inclusive(|&byte| byte == 0).filter_map(|frame| {
        let (expected, payload): ([u8; 32], Vec<u8>) = postcard::from_bytes_cobs(&mut frame.to_vec()).ok()?;
        (checksum(options, &payload) == expected).then(|| postcard::from_bytes(&payload).ok())?
    })
}
