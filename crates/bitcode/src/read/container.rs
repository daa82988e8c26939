//! What lies around the module: the wrapper, the producer's name and the string table.

use crate::error::{Decoded, Fault};
use crate::schema::codes::{MAGIC, WRAPPER_MAGIC, block, identification, only};
use crate::stream::{Bits, BlockInfo, BlockReader, Entry, Span};

pub(super) struct Container<'a> {
    /// The input, up to the end of the bitcode.
    pub(super) bytes: &'a [u8],
    pub(super) module: Span,
    pub(super) strings: &'a [u8],
    /// The major version of the LLVM that wrote it, if it says.
    pub(super) producer: Option<u8>,
}

pub(super) fn open(input: &[u8]) -> Decoded<Container<'_>> {
    let (start, bytes) = unwrap(input)?;
    if !bytes[start..].starts_with(&MAGIC) {
        return Err(Fault::from("this is not LLVM bitcode").at(8 * start));
    }
    let (no_info, mut record) = (BlockInfo::default(), Vec::new());
    let mut top = BlockReader::top_level(Bits { bytes, at: 8 * (start + MAGIC.len()) });
    let (mut module, mut strings, mut producer) = (None, &[][..], None);
    // Archives and wrappers pad bitcode with zeros or newlines.
    while top.rest().iter().any(|byte| !matches!(byte, 0 | b'\n')) {
        let Entry::Block(span) = top.next(&mut record)? else {
            return Err(Fault::from("only blocks may stand outside the module").at(top.entry_at));
        };
        let mut contents = BlockReader::enter(bytes, span, &no_info);
        match span.id {
            block::IDENTIFICATION => producer = identify(contents)?,
            block::MODULE if module.replace(span).is_some() => {
                return Err(Fault::from("this file holds several modules; split it first").at(top.entry_at));
            }
            block::STRING_TABLE => {
                if let Entry::Record(only::STRING_TABLE) = contents.next(&mut record)? {
                    strings = contents.blob;
                }
            }
            _ => {}
        }
    }
    let module = module.ok_or_else(|| Fault::from("there is no module; is the file cut short?").at(8 * bytes.len()))?;
    Ok(Container { bytes, module, strings, producer })
}

/// Where the bitcode starts, and the input up to its end.
fn unwrap(input: &[u8]) -> Decoded<(usize, &[u8])> {
    if !input.starts_with(&WRAPPER_MAGIC) {
        return Ok((0, input));
    }
    let word = |position: usize| Some(u32::from_le_bytes(*input.get(4 * position..)?.first_chunk()?) as usize);
    let inside = word(2).zip(word(3)).and_then(|(start, len)| Some((start, input.get(..start.checked_add(len)?)?)));
    let inside = inside.filter(|(start, _)| start.is_multiple_of(4));
    inside.ok_or_else(|| "the wrapper does not fit the file; is that cut short?".into())
}

fn identify(contents: BlockReader<'_, '_>) -> Decoded<Option<u8>> {
    let mut version = None;
    contents.records(|code, mut fields| {
        match code {
            identification::PRODUCER => {
                let name: String = fields.bytes().map(char::from).collect();
                version = name.strip_prefix("LLVM").and_then(|rest| rest.split('.').next()?.parse().ok());
            }
            identification::EPOCH if fields.next()? != 0 => return Err("this is a newer epoch of bitcode".into()),
            _ => {}
        }
        Ok(())
    })?;
    Ok(version)
}
