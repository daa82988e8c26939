//! From bytes to instructions, which borrow their operands from the file's words.

use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::error::{Fault, ReadError, Result, needed};

pub(super) type Id = u32;

const HEADER_WORDS: usize = 5;

/// Whether `bytes` start as a SPIR-V binary does, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The file's words, of which there are at least those of the header.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    if !is_binary(bytes) {
        return Err(ReadError::NotSpirv);
    }
    let (words, rest) = bytes.as_chunks::<4>();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        let within = if rest.is_empty() { "its header" } else { "a word" };
        return Err(Fault::Malformed(format!("the file ends in the middle of {within}")).at(words.len()));
    }
    let swapped = words[0] != MAGIC_NUMBER.to_le_bytes();
    Ok(words.iter().map(|&word| if swapped { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }).collect())
}

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub(super) op: Op,
    /// The word at which it starts.
    pub(super) at: usize,
    pub(super) operands: Operands<'a>,
}

impl<'a> Instruction<'a> {
    /// Runs `read` on the operands, and blames this instruction for a failure.
    pub(super) fn read<T>(self, read: impl FnOnce(Op, Operands<'a>) -> Result<T>) -> Result<T, ReadError> {
        read(self.op, self.operands).map_err(|fault| match fault {
            Fault::Malformed(reason) => Fault::Malformed(format!("Op{:?}: {reason}", self.op)).at(self.at),
            fault => fault.at(self.at),
        })
    }
}

/// The instruction whose operands `op` goes on with, where there are too many for one.
fn continues(op: Op) -> Option<Op> {
    match op {
        Op::TypeStructContinuedINTEL => Some(Op::TypeStruct),
        Op::ConstantCompositeContinuedINTEL => Some(Op::ConstantComposite),
        Op::SpecConstantCompositeContinuedINTEL => Some(Op::SpecConstantComposite),
        _ => None,
    }
}

/// The operands of a continuation are moved up to those before them, so that each instruction is one run of words.
pub(super) fn instructions(words: &mut [u32]) -> Result<Vec<Instruction<'_>>, ReadError> {
    // Each instruction's operation, its first word, and the end of its operands.
    let (mut all, mut at) = (Vec::<(Op, usize, usize)>::new(), HEADER_WORDS);
    while let Some(&first) = words.get(at) {
        let (len, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        if len == 0 || at + len > words.len() {
            let reason = match len {
                0 => "an instruction has a length of 0".to_owned(),
                _ => format!("the file ends after {} of this instruction's {len} words", words.len() - at),
            };
            return Err(Fault::Malformed(reason).at(at));
        }
        let op = Op::from_u32(opcode).ok_or_else(|| Fault::Unsupported(format!("opcode {opcode}")).at(at))?;
        match (continues(op), all.last_mut()) {
            (Some(continued), Some((previous, _, end))) if *previous == continued => {
                words.copy_within(at + 1..at + len, *end);
                *end += len - 1;
            }
            (Some(_), _) => return Err(Fault::Malformed(format!("Op{op:?} continues nothing")).at(at)),
            // Without this, the instruction before it would be blamed for being too short.
            _ if op == Op::CompositeConstructContinuedINTEL => {
                return Err(Fault::Unsupported(format!("Op{op:?}")).at(at));
            }
            _ => all.push((op, at, at + len)),
        }
        at += len;
    }
    Ok(all.into_iter().map(|(op, at, end)| Instruction { op, at, operands: Operands(&words[at + 1..end]) }).collect())
}

/// The operands that have yet to be read.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a>(pub(super) &'a [u32]);

impl<'a> Operands<'a> {
    pub(super) fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub(super) fn word(&mut self) -> Result<u32> {
        self.array().map(|[word]| word)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u32; N]> {
        Ok(self.take(N)?.try_into().expect("that many were taken"))
    }

    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u32]> {
        needed(self.0.split_off(..count), "it has too few operands")
    }

    /// A string, without the zero that ends it.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let bytes = self.0.iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        needed(self.0.split_off(..text.len() / 4 + 1), "a string does not end")?;
        Ok(text)
    }

    /// The bytes of a number of this many bits, lowest first.
    pub(super) fn number(&mut self, bits: u32) -> Result<smallvec::SmallVec<[u8; 8]>> {
        Ok(self.take(bits.div_ceil(32) as usize)?.iter().flat_map(|word| word.to_le_bytes()).collect())
    }
}
