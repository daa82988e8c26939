//! Writing blocks and records.
//!
//! Every abbreviation here is made of VBR numbers, so any record of the right code and length fits it, and nobody
//! who writes a record has to know which ones there are.

use super::*;

/// What follows the fields of a [`Shape`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tail {
    Nothing,
    /// Any more numbers, in chunks of this width.
    Numbers(u32),
    /// Any more numbers, which are all below 256.
    Characters,
    Blob,
}

/// An abbreviation: a code, the width of the chunks of each field, and the rest.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    code: u32,
    widths: &'static [u8],
    tail: Tail,
}

impl Shape {
    pub(crate) const fn new(code: u32, widths: &'static [u8], tail: Tail) -> Self {
        Self { code, widths, tail }
    }

    #[inline(always)]
    fn fits(&self, len: usize) -> bool {
        len == self.widths.len() || (len > self.widths.len() && self.tail != Tail::Nothing)
    }
}

/// The abbreviations of one kind of block. Those of one code stand together.
pub(crate) struct Shapes {
    block: u32,
    all: &'static [Shape],
    /// For each code, the position of its first shape.
    first: [u8; 128],
}

impl Shapes {
    pub(crate) const fn new(block: u32, all: &'static [Shape]) -> Self {
        let (mut first, mut position) = ([u8::MAX; 128], all.len());
        while position > 0 {
            position -= 1;
            first[all[position].code as usize] = position as u8;
        }
        Self { block, all, first }
    }

    fn id_width(&self) -> u32 {
        (FIRST_ABBREVIATION as usize + self.all.len()).next_power_of_two().ilog2()
    }

    #[inline(always)]
    fn find(&self, code: u32, len: usize) -> Option<(u64, &Shape)> {
        let mut position = usize::from(self.first[code as usize % 128]);
        loop {
            let shape = self.all.get(position).filter(|shape| shape.code == code)?;
            if shape.fits(len) {
                return Some((FIRST_ABBREVIATION + position as u64, shape));
            }
            position += 1;
        }
    }
}

static NO_SHAPES: Shapes = Shapes::new(BLOCK_INFO, &[]);

/// Bits that have yet to be written. A record mostly fits, so when to write is easy to predict.
#[derive(Clone, Copy, Default)]
struct Pending {
    bits: u64,
    len: u32,
}

impl Pending {
    /// `value` has at most `width` bits, which is at most 32.
    #[inline(always)]
    fn fixed(&mut self, out: &mut Vec<u8>, value: u64, width: u32) {
        if self.len + width >= u64::BITS {
            self.flush(out);
        }
        self.bits |= value << self.len;
        self.len += width;
    }

    /// Writes the whole bytes.
    #[inline(always)]
    fn flush(&mut self, out: &mut Vec<u8>) {
        let (whole, start) = (self.len / 8, out.len());
        out.extend_from_slice(&self.bits.to_le_bytes());
        out.truncate(start + whole as usize);
        (self.bits, self.len) = (self.bits >> (8 * whole), self.len % 8);
    }

    #[inline(always)]
    fn vbr(&mut self, out: &mut Vec<u8>, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(out, value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(out, value, width);
    }
}

#[derive(Clone)]
pub(crate) struct StreamWriter {
    bytes: Vec<u8>,
    pending: Pending,
    shapes: &'static Shapes,
    id_width: u32,
    /// For each open block: where its contents start, and the shapes of the one around it.
    open: Vec<(usize, &'static Shapes)>,
}

impl Default for StreamWriter {
    fn default() -> Self {
        Self::inside(&NO_SHAPES)
    }
}

impl StreamWriter {
    /// For blocks that will be [put inside](Self::leave_after) one of this kind.
    pub(crate) fn inside(shapes: &'static Shapes) -> Self {
        const { assert!(FIRST_ABBREVIATION == 1 << TOP_LEVEL_ID_WIDTH) };
        Self { bytes: Vec::new(), pending: Pending::default(), shapes, id_width: shapes.id_width(), open: Vec::new() }
    }

    /// What has been written since the last call, filled up to a whole word.
    pub(crate) fn take(&mut self) -> Vec<u8> {
        self.fill_word();
        std::mem::take(&mut self.bytes)
    }

    pub(crate) fn start_with(&mut self, magic: [u8; 4]) {
        self.bytes.extend_from_slice(&magic);
    }

    fn fixed(&mut self, value: u64, width: u32) {
        self.pending.fixed(&mut self.bytes, value, width);
    }

    pub(crate) fn vbr(&mut self, value: u64, width: u32) {
        self.pending.vbr(&mut self.bytes, value, width);
    }

    fn fill_word(&mut self) {
        self.fixed(0, self.pending.len.wrapping_neg() % 8);
        self.pending.flush(&mut self.bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Opens a block whose shapes [`Self::block_info`] has defined.
    pub(crate) fn enter(&mut self, shapes: &'static Shapes) {
        self.fixed(ENTER_BLOCK, self.id_width);
        self.vbr(shapes.block.into(), 8);
        self.id_width = shapes.id_width();
        self.vbr(self.id_width.into(), 4);
        self.fill_word();
        self.bytes.extend_from_slice(&[0; 4]);
        self.open.push((self.bytes.len(), std::mem::replace(&mut self.shapes, shapes)));
    }

    /// Opens a block that defines its own shapes.
    pub(crate) fn enter_defining(&mut self, shapes: &'static Shapes) {
        self.enter(shapes);
        shapes.all.iter().for_each(|shape| self.define(shape));
    }

    pub(crate) fn leave(&mut self) {
        self.close(0);
    }

    /// Leaves a block that ends in `len` more bytes of inner blocks, and returns where the caller must put those.
    pub(crate) fn leave_after(&mut self, len: usize) -> usize {
        let at = self.bytes.len();
        assert!(self.pending.len == 0 && at.is_multiple_of(4), "the last thing written is a block");
        self.close(len);
        at
    }

    fn close(&mut self, bytes_elsewhere: usize) {
        self.fixed(END_BLOCK, self.id_width);
        self.fill_word();
        let (start, outer) = self.open.pop().expect("a block is open");
        let words = ((self.bytes.len() - start + bytes_elsewhere) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        (self.shapes, self.id_width) = (outer, outer.id_width());
    }

    /// Defines the shapes of blocks that come more than once.
    pub(crate) fn block_info(&mut self, blocks: &[&Shapes]) {
        self.enter(&NO_SHAPES);
        for shapes in blocks {
            self.record(SET_BLOCK_ID, &[shapes.block.into()]);
            shapes.all.iter().for_each(|shape| self.define(shape));
        }
        self.leave();
    }

    fn define(&mut self, shape: &Shape) {
        let tail: &[(u64, Option<u32>)] = match shape.tail {
            Tail::Nothing => &[],
            Tail::Numbers(width) => &[(ARRAY, None), (VBR, Some(width))],
            Tail::Characters => &[(ARRAY, None), (FIXED, Some(8))],
            Tail::Blob => &[(BLOB, None)],
        };
        self.fixed(DEFINE_ABBREVIATION, self.id_width);
        self.vbr((1 + shape.widths.len() + tail.len()) as u64, 5);
        self.fixed(1, 1);
        self.vbr(shape.code.into(), 8);
        for (encoding, width) in shape.widths.iter().map(|&width| (VBR, Some(width.into()))).chain(tail.iter().copied())
        {
            self.fixed(0, 1);
            self.fixed(encoding, 3);
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
    }

    pub(crate) fn record(&mut self, code: u32, fields: &[u64]) {
        // A copy stays in registers.
        let (mut pending, out) = (self.pending, &mut self.bytes);
        let (rest, tail) = match self.shapes.find(code, fields.len()) {
            Some((id, shape)) => {
                pending.fixed(out, id, self.id_width);
                for (&field, &width) in fields.iter().zip(shape.widths) {
                    pending.vbr(out, field, width.into());
                }
                (&fields[shape.widths.len()..], shape.tail)
            }
            None => {
                pending.fixed(out, UNABBREVIATED, self.id_width);
                pending.vbr(out, code.into(), 6);
                (fields, Tail::Numbers(6))
            }
        };
        match tail {
            Tail::Nothing | Tail::Blob => {}
            Tail::Numbers(width) => {
                pending.vbr(out, rest.len() as u64, 6);
                rest.iter().for_each(|&field| pending.vbr(out, field, width));
            }
            Tail::Characters => {
                pending.vbr(out, rest.len() as u64, 6);
                rest.iter().for_each(|&character| pending.fixed(out, character, 8));
            }
        }
        pending.flush(out);
        self.pending = pending;
    }

    /// A record of `fields` and then the characters of `text`.
    pub(crate) fn text_record(&mut self, code: u32, fields: &[u64], text: &[u8]) {
        let all: smallvec::SmallVec<[u64; 32]> =
            fields.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect();
        self.record(code, &all);
    }

    /// A record whose shape ends in a blob.
    pub(crate) fn blob_record(&mut self, code: u32, fields: &[u64], blob: &[u8]) {
        self.record(code, fields);
        self.vbr(blob.len() as u64, 6);
        self.fill_word();
        self.bytes.extend_from_slice(blob);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}
