//! The bitstream that carries bitcode: nested blocks of records, each a code and a list of numbers.
//!
//! Nothing here knows about IR.

mod bits;
mod fields;
mod reader;
mod writer;

pub(crate) use bits::Bits;
pub(crate) use fields::{Fields, from_signed, to_signed};
pub(crate) use reader::{BlockInfo, BlockReader, Entry, Span};
pub(crate) use writer::{Shape, Shapes, StreamWriter, Tail};

// The abbreviation ids that every block has.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

// The encodings of an abbreviation's operands.
const FIXED: u64 = 1;
const VBR: u64 = 2;
const ARRAY: u64 = 3;
const CHAR6: u64 = 4;
const BLOB: u64 = 5;

/// The block that holds abbreviations for other blocks, and its record that says for which.
pub(crate) const BLOCK_INFO: u32 = 0;
const SET_BLOCK_ID: u32 = 1;

/// The width of abbreviation ids outside all blocks.
const TOP_LEVEL_ID_WIDTH: u32 = 2;
