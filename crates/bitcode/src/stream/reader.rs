//! Reading the records of one block. Blocks inside it are stepped over, and can be entered at any later time.

use rustc_hash::FxHashMap;

use super::*;
use crate::error::{Decoded, Fault};

/// A literal costs no bits, so each one lets a record stand for more than its size. LLVM's abbreviations have a few.
const MOST_LITERALS: usize = 32;

const CHAR6_ALPHABET: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How a number is encoded. All encodings have one form, so that reading a field does not branch on which it has.
#[derive(Clone, Copy)]
struct Scalar {
    /// The value, if it takes no bits.
    literal: u64,
    /// The bit of a VBR chunk that says that another follows.
    more: u64,
    width: u32,
    is_char6: bool,
}

impl Scalar {
    const CHAR6: Self = Self { is_char6: true, ..Self::fixed(6) };

    const fn fixed(width: u32) -> Self {
        Self { literal: 0, more: 0, width, is_char6: false }
    }

    const fn vbr(width: u32) -> Self {
        Self { more: 1 << (width - 1), ..Self::fixed(width) }
    }

    const fn literal(literal: u64) -> Self {
        Self { literal, ..Self::fixed(0) }
    }
}

#[derive(Clone, Copy)]
enum Ending {
    Nothing,
    Array(Scalar),
    Blob,
}

struct Abbreviation {
    code: Scalar,
    scalars: Vec<Scalar>,
    ending: Ending,
}

/// The abbreviations that all blocks of an id start with.
#[derive(Default)]
pub(crate) struct BlockInfo(FxHashMap<u32, Vec<Abbreviation>>);

/// Where the contents of a block lie, in bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub(crate) id: u32,
    id_width: u32,
    pub(crate) start: usize,
    end: usize,
}

impl Span {
    pub(crate) fn bits(self) -> usize {
        self.end - self.start
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// With its code. Its numbers have been put in the list that was given.
    Record(u32),
    Block(Span),
    End,
}

pub(crate) struct BlockReader<'a, 'i> {
    bits: Bits<'a>,
    end: usize,
    id_width: u32,
    inherited: &'i [Abbreviation],
    own: Vec<Abbreviation>,
    /// Where the last entry starts.
    pub(crate) entry_at: usize,
    /// The bytes of the last record that had any.
    pub(crate) blob: &'a [u8],
}

impl<'a, 'i> BlockReader<'a, 'i> {
    /// The blocks that follow a magic number.
    pub(crate) fn top_level(bits: Bits<'a>) -> Self {
        let (end, id_width) = (8 * bits.bytes.len(), TOP_LEVEL_ID_WIDTH);
        Self { bits, end, id_width, inherited: &[], own: Vec::new(), entry_at: bits.at, blob: &[] }
    }

    pub(crate) fn enter(bytes: &'a [u8], span: Span, info: &'i BlockInfo) -> Self {
        let (bits, inherited) = (Bits { bytes, at: span.start }, info.0.get(&span.id).map_or(&[][..], Vec::as_slice));
        Self { end: span.end, id_width: span.id_width, inherited, ..Self::top_level(bits) }
    }

    /// The whole bytes that have not been read.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.bits.bytes.get(self.bits.at / 8..).unwrap_or_default()
    }

    /// Calls `each` for every record, and places its errors.
    pub(crate) fn records(mut self, mut each: impl FnMut(u32, Fields<'_>) -> Decoded<()>) -> Decoded<()> {
        let mut record = Vec::new();
        loop {
            match self.next(&mut record)? {
                Entry::Record(code) => each(code, Fields(&record)).map_err(|fault| fault.at(self.entry_at))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self, record: &mut Vec<u64>) -> Decoded<Entry> {
        match self.entry(record) {
            Ok(entry) if self.bits.at <= self.end => Ok(entry),
            failed => Err(failed.err().unwrap_or_else(too_long).at(self.entry_at)),
        }
    }

    #[inline(always)]
    fn entry(&mut self, record: &mut Vec<u64>) -> Decoded<Entry> {
        record.clear();
        loop {
            self.entry_at = self.bits.at;
            // A copy stays in registers.
            let mut bits = self.bits;
            let code = match bits.fixed(self.id_width) {
                UNABBREVIATED => {
                    let code = bits.vbr(6)?;
                    array(&mut bits, self.end, Scalar::vbr(6), record)?;
                    code
                }
                id @ FIRST_ABBREVIATION.. => {
                    let abbreviation = self.abbreviation((id - FIRST_ABBREVIATION) as usize)?;
                    let code = scalar(&mut bits, abbreviation.code)?;
                    for &encoding in &abbreviation.scalars {
                        record.push(scalar(&mut bits, encoding)?);
                    }
                    match abbreviation.ending {
                        Ending::Nothing => {}
                        Ending::Array(element) => array(&mut bits, self.end, element, record)?,
                        Ending::Blob => (bits, self.blob) = blob(bits, self.end)?,
                    }
                    code
                }
                id => {
                    self.bits = bits;
                    match self.structure(id)? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
            };
            self.bits = bits;
            return Ok(Entry::Record(code.try_into().unwrap_or(u32::MAX)));
        }
    }

    #[inline(always)]
    fn abbreviation(&self, index: usize) -> Decoded<&Abbreviation> {
        let found = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        found.ok_or_else(|| "this record has an abbreviation that was never defined".into())
    }

    /// What is not a record. The definition of an abbreviation is no entry at all.
    #[inline(never)]
    fn structure(&mut self, id: u64) -> Decoded<Option<Entry>> {
        match id {
            ENTER_BLOCK => self.step_over_block().map(|span| Some(Entry::Block(span))),
            END_BLOCK => {
                self.bits.skip_to_word();
                if self.bits.at < self.end {
                    Err("this block ends before its stated length".into())
                } else {
                    Ok(Some(Entry::End))
                }
            }
            _ => {
                let abbreviation = self.define_abbreviation()?;
                self.own.push(abbreviation);
                if self.bits.at > self.end { Err(too_long()) } else { Ok(None) }
            }
        }
    }

    fn step_over_block(&mut self) -> Decoded<Span> {
        let (id, id_width) = (self.bits.vbr(8)?, self.bits.vbr(4)?);
        self.bits.skip_to_word();
        let (words, start) = (self.bits.fixed(32), self.bits.at);
        if start > self.end || words > (self.end - start) as u64 / 32 {
            return Err("this block is longer than what holds it; is the file cut short?".into());
        } else if !(2..=32).contains(&id_width) {
            return Err("the abbreviation ids of a block have 2 to 32 bits".into());
        }
        self.bits.at += 32 * words as usize;
        Ok(Span { id: id.try_into().unwrap_or(u32::MAX), id_width: id_width as u32, start, end: self.bits.at })
    }

    fn define_abbreviation(&mut self) -> Decoded<Abbreviation> {
        let (mut scalars, mut ending) = (Vec::new(), Ending::Nothing);
        let mut left = self.bits.vbr(5)?;
        while left > 0 {
            left -= 1;
            match (self.operand_encoding()?, left) {
                (Ok(scalar), _) => scalars.push(scalar),
                (Err(BLOB), 0) => ending = Ending::Blob,
                (Err(ARRAY), 1) => match self.operand_encoding()? {
                    Ok(Scalar { width: 0, .. }) | Err(_) => {
                        return Err("the elements of this array take no bits".into());
                    }
                    Ok(element) => (ending, left) = (Ending::Array(element), 0),
                },
                _ => return Err("this abbreviation has an operand that is unknown or out of place".into()),
            }
        }
        if scalars.iter().filter(|scalar| scalar.width == 0).count() > MOST_LITERALS {
            return Err(format!("an abbreviation has at most {MOST_LITERALS} literals").into());
        } else if scalars.is_empty() {
            return Err("this abbreviation has no code".into());
        }
        Ok(Abbreviation { code: scalars.remove(0), scalars, ending })
    }

    /// A scalar, or else the number of another encoding.
    fn operand_encoding(&mut self) -> Decoded<Result<Scalar, u64>> {
        if self.bits.fixed(1) == 1 {
            return Ok(Ok(Scalar::literal(self.bits.vbr(8)?)));
        }
        Ok(match self.bits.fixed(3) {
            CHAR6 => Ok(Scalar::CHAR6),
            encoding @ (FIXED | VBR) => Ok(match (encoding, self.bits.vbr(5)?) {
                (_, 0) => Scalar::literal(0),
                (FIXED, width @ ..=32) => Scalar::fixed(width as u32),
                (VBR, width @ 2..=32) => Scalar::vbr(width as u32),
                _ => return Err("this abbreviation has an operand of an impossible width".into()),
            }),
            other => Err(other),
        })
    }
}

impl BlockInfo {
    pub(crate) fn read(&mut self, bytes: &[u8], span: Span) -> Decoded<()> {
        let (nothing, mut record, mut subject) = (Self::default(), Vec::new(), None);
        let mut block = BlockReader::enter(bytes, span, &nothing);
        loop {
            let entry = block.next(&mut record)?;
            // What has been defined since the last record is for the block that was named last.
            if let Some(subject) = subject {
                self.0.entry(subject).or_default().append(&mut block.own);
            }
            match entry {
                Entry::Record(SET_BLOCK_ID) => subject = record.first().and_then(|&id| u32::try_from(id).ok()),
                Entry::End => return Ok(()),
                _ => {}
            }
        }
    }
}

#[cold]
fn too_long() -> Fault {
    "this record goes past the end of its block".into()
}

#[inline(always)]
fn scalar(bits: &mut Bits<'_>, encoding: Scalar) -> Decoded<u64> {
    match bits.fixed(encoding.width) {
        chunk if chunk & encoding.more != 0 => bits.vbr_from(chunk, encoding.width),
        chunk if encoding.is_char6 => Ok(CHAR6_ALPHABET[chunk as usize].into()),
        chunk => Ok(chunk | encoding.literal),
    }
}

#[inline(always)]
fn array(bits: &mut Bits<'_>, end: usize, element: Scalar, record: &mut Vec<u64>) -> Decoded<()> {
    let len = bits.vbr(6)?;
    if len > end.saturating_sub(bits.at) as u64 {
        return Err(too_long());
    }
    for _ in 0..len {
        record.push(scalar(bits, element)?);
    }
    Ok(())
}

#[cold]
fn blob(mut bits: Bits<'_>, end: usize) -> Decoded<(Bits<'_>, &[u8])> {
    let len = bits.vbr(6)?;
    bits.skip_to_word();
    let room = bits.bytes.get(bits.at / 8..end / 8).unwrap_or_default();
    let blob = usize::try_from(len).ok().and_then(|len| room.get(..len)).ok_or_else(too_long)?;
    bits.at += 8 * blob.len();
    bits.skip_to_word();
    Ok((bits, blob))
}
