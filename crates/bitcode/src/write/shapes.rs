//! The abbreviations of each block. They change nothing but the size of the file.

use crate::schema::codes::{block, constant, inst, metadata, names, only, types};
use crate::stream::Tail::{Blob, Characters, Nothing, Numbers};
use crate::stream::{Shape, Shapes};

pub(super) static IDENTIFICATION: Shapes = Shapes::new(block::IDENTIFICATION, &[]);
pub(super) static MODULE: Shapes = Shapes::new(block::MODULE, &[]);
pub(super) static ATTR_GROUPS: Shapes = Shapes::new(block::ATTR_GROUPS, &[]);
pub(super) static ATTR_LISTS: Shapes = Shapes::new(block::ATTR_LISTS, &[]);
pub(super) static METADATA_KINDS: Shapes = Shapes::new(block::METADATA_KINDS, &[]);
pub(super) static BUNDLE_TAGS: Shapes = Shapes::new(block::BUNDLE_TAGS, &[]);
pub(super) static SYNC_SCOPES: Shapes = Shapes::new(block::SYNC_SCOPES, &[]);
pub(super) static ATTACHMENTS: Shapes = Shapes::new(block::ATTACHMENTS, &[]);
pub(super) static TYPES: Shapes = Shapes::new(block::TYPES, &[Shape::new(types::NAME, &[], Characters)]);
pub(super) static STRING_TABLE: Shapes = Shapes::new(block::STRING_TABLE, &[Shape::new(only::STRING_TABLE, &[], Blob)]);

/// The blocks that each function may have.
pub(super) static REPEATED: [&Shapes; 4] = [&FUNCTION, &CONSTANTS, &METADATA, &NAMES];

pub(super) static NAMES: Shapes = Shapes::new(
    block::NAMES,
    &[Shape::new(names::VALUE, &[8], Characters), Shape::new(names::BLOCK, &[6], Characters)],
);

pub(super) static CONSTANTS: Shapes = Shapes::new(
    block::CONSTANTS,
    &[
        Shape::new(constant::SET_TYPE, &[7], Nothing),
        Shape::new(constant::INTEGER, &[7], Nothing),
        Shape::new(constant::FLOAT, &[17], Nothing),
        Shape::new(constant::NULL, &[], Nothing),
        Shape::new(constant::UNDEF, &[], Nothing),
        Shape::new(constant::POISON, &[], Nothing),
        Shape::new(constant::STRING, &[], Characters),
    ],
);

pub(super) static METADATA: Shapes = Shapes::new(
    block::METADATA,
    &[
        Shape::new(metadata::STRINGS, &[6, 6], Blob),
        Shape::new(metadata::VALUE, &[7, 9], Nothing),
        Shape::new(metadata::TUPLE, &[], Numbers(8)),
    ],
);

pub(super) static FUNCTION: Shapes = Shapes::new(
    block::FUNCTION,
    &[
        Shape::new(inst::BINARY, &[6, 6, 4], Nothing),
        Shape::new(inst::BINARY, &[6, 6, 4, 4], Nothing),
        Shape::new(inst::CAST, &[6, 7, 5], Nothing),
        Shape::new(inst::CAST, &[6, 7, 5, 3], Nothing),
        Shape::new(inst::COMPARE, &[6, 6, 7], Nothing),
        Shape::new(inst::SELECT, &[6, 6, 5], Nothing),
        Shape::new(inst::LOAD, &[6, 7, 4, 2], Nothing),
        Shape::new(inst::STORE, &[6, 6, 4, 2], Nothing),
        Shape::new(inst::GEP, &[3, 7, 6, 6], Nothing),
        Shape::new(inst::GEP, &[3, 7, 6], Numbers(6)),
        Shape::new(inst::EXTRACT_ELEMENT, &[6, 6], Nothing),
        Shape::new(inst::INSERT_ELEMENT, &[6, 4, 6], Nothing),
        Shape::new(inst::SHUFFLE, &[6, 6, 6], Nothing),
        Shape::new(inst::CALL, &[7, 19, 7, 8], Numbers(6)),
        Shape::new(inst::PHI, &[7, 6, 6, 6, 6], Nothing),
        Shape::new(inst::PHI, &[7], Numbers(6)),
        Shape::new(inst::BR, &[6], Nothing),
        Shape::new(inst::BR, &[6, 6, 3], Nothing),
        Shape::new(inst::RET, &[], Nothing),
        Shape::new(inst::RET, &[4], Nothing),
        Shape::new(inst::LOCATION, &[7, 7, 8, 8], Nothing),
        Shape::new(inst::SAME_LOCATION, &[], Nothing),
        Shape::new(inst::SIMPLE_DEBUG_VALUE, &[8, 8, 8, 6], Nothing),
        Shape::new(inst::DEBUG_VALUE, &[8, 8, 8, 8], Nothing),
        Shape::new(inst::DEBUG_DECLARE, &[8, 8, 8, 8], Nothing),
    ],
);
