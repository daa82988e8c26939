//! Files that are not LLVM text at all, named for what they are.

use crate::MAX_INPUT;
use crate::cursor::Cursor;
use crate::error::{BYTE_ORDER_MARK, ParseError};

pub(crate) fn refuse_by_form(text: &[u8]) -> Result<(), ParseError> {
    let cause = match text {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            "this is LLVM bitcode, not text; `sinter-bitcode` reads it"
        }
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => "this is a SPIR-V binary, not LLVM text",
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            "this text is UTF-16; save it as UTF-8"
        }
        _ if text.len() > MAX_INPUT => return Err(too_large()),
        _ => return Ok(()),
    };
    Err(ParseError::of_whole_input(cause))
}

pub(crate) fn too_large() -> ParseError {
    ParseError::of_whole_input("the input is larger than the limit of 2 GiB")
}

/// For text that failed to parse: whether it was copied from a terminal, or its first line of code looks like C.
pub(crate) fn refuse_as_source(text: &[u8]) -> Option<ParseError> {
    const OPENINGS: [&str; 16] = [
        "#include", "#define", "#pragma", "#if", "//", "kernel ", "__", "void ", "int ", "float ", "double ",
        "static ", "extern ", "typedef ", "struct ", "template",
    ];
    if memchr::memmem::find(text, b"\x1B[").is_some() {
        return Some(ParseError::of_whole_input("this text has a terminal's colour codes in it; save it without them"));
    }
    let mut cursor = Cursor::new(text, if text.starts_with(BYTE_ORDER_MARK) { 3 } else { 0 });
    cursor.skip_space();
    let looks_like_c = OPENINGS.iter().any(|opening| cursor.rest().starts_with(opening.as_bytes()));
    looks_like_c.then(|| {
        ParseError::of_whole_input(
            "this looks like C or OpenCL source, not LLVM IR; compile it with `clang -S -emit-llvm`",
        )
    })
}
