//! Just enough of an assembler and a disassembler to write tests as text.

use std::collections::HashMap;

use rspirv::binary::Disassemble;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv;

/// One instruction on each line, as in `%sum = IAdd %int %a %b`. Enumerants are written as `Class.Function`.
pub(crate) fn assemble(text: &str) -> Vec<u8> {
    let mut ids = HashMap::new();
    let mut words = vec![spirv::MAGIC_NUMBER, 0x0001_0400, 0, u32::MAX, 0];
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let mut tokens: Vec<&str> = line.split_whitespace().collect();
        let result = (tokens.get(1) == Some(&"=")).then(|| tokens.drain(..2).next().unwrap());
        let name = tokens.remove(0);
        let entry = INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name).expect(name);
        if let Some(result) = result {
            tokens.insert(usize::from(entry.operands[0].kind == OperandKind::IdResultType), result);
        }
        let operands: Vec<u32> = tokens.into_iter().flat_map(|token| operand(token, &mut ids)).collect();
        words.push((operands.len() as u32 + 1) << 16 | entry.opcode as u32);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn operand<'a>(token: &'a str, ids: &mut HashMap<&'a str, u32>) -> Vec<u32> {
    if let Some(text) = token.strip_prefix('"') {
        let padded = [text.trim_end_matches('"').as_bytes(), &[0; 4]].concat();
        return padded.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    }
    let next = ids.len() as u32 + 1;
    vec![match token.split_once('.') {
        _ if token.starts_with('%') => *ids.entry(token).or_insert(next),
        Some(("Class", name)) => name.parse::<spirv::StorageClass>().unwrap() as u32,
        Some(("Decoration", name)) => name.parse::<spirv::Decoration>().unwrap() as u32,
        Some(("Mode", name)) => name.parse::<spirv::ExecutionMode>().unwrap() as u32,
        Some(("Model", name)) => name.parse::<spirv::ExecutionModel>().unwrap() as u32,
        Some(("Capability", name)) => name.parse::<spirv::Capability>().unwrap() as u32,
        _ => token.parse().expect(token),
    }]
}

/// rspirv cannot load an `OpSpecConstantOp` of an access chain, so each `OpSpecConstantOp` shows as an `OpUndef`.
pub(crate) fn disassemble(words: &[u32]) -> String {
    let (mut loadable, mut rest) = (words[..5].to_vec(), &words[5..]);
    while let Some(&first) = rest.first() {
        match rest.split_off(..first as usize >> 16).unwrap() {
            &[_, ty, id, ..] if first as u16 == spirv::Op::SpecConstantOp as u16 => {
                loadable.extend([3 << 16 | spirv::Op::Undef as u32, ty, id]);
            }
            instruction => loadable.extend(instruction),
        }
    }
    rspirv::dr::load_words(loadable).unwrap().disassemble()
}
