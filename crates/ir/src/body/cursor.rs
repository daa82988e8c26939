//! Walking over instructions while they are edited.

use super::Body;
use crate::handle::{Block, Inst};

/// A walk over instructions in program order that borrows nothing between its steps, so the loop can edit the body.
///
/// ```
/// use sinter_ir::{BinaryOp, Builder, Cursor, Op};
///
/// let mut module = sinter_parser::parse("define i32 @f(i32 %x) { %y = mul i32 %x, 2  ret i32 %y }")?;
/// module.edit_body(module.find_function("f").unwrap(), |module, body| {
///     let mut cursor = Cursor::new(body);
///     while let Some(inst) = cursor.next_inst(body) {
///         if let (Op::Binary(BinaryOp::Mul), &[value, factor]) = (body[inst].op, body.operands(inst))
///             && module.as_u64(factor) == Some(2)
///         {
///             let sum = Builder::before(module, body, inst).binary(BinaryOp::Add, value, value);
///             body.replace(inst, sum);
///         }
///     }
/// });
/// assert!(module.to_string().contains("add i32 %x, %x"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The cursor is one step ahead of the loop. So the instruction that it gave last, and all before that, may be erased or
/// moved, its block may be split, and what is inserted next to it is not visited. A pass that erases later instructions
/// needs a list instead.
#[derive(Debug, Clone)]
pub struct Cursor {
    upcoming: Option<Inst>,
    crosses_blocks: bool,
}

impl Cursor {
    /// A cursor over all of `body`.
    #[inline]
    pub fn new(body: &Body) -> Self {
        Self { upcoming: first_inst_from(body, body.first_block), crosses_blocks: true }
    }

    /// A cursor over one block.
    #[inline]
    pub fn in_block(body: &Body, block: Block) -> Self {
        Self { upcoming: body.first_inst(block), crosses_blocks: false }
    }

    /// The next instruction.
    ///
    /// # Panics
    /// If that has been erased since the last step.
    #[inline]
    pub fn next_inst(&mut self, body: &Body) -> Option<Inst> {
        let inst = self.upcoming?;
        assert!(body.contains(inst), "the instruction ahead of a cursor was erased");
        self.upcoming = match body.next_inst(inst) {
            None if self.crosses_blocks => first_inst_from(body, body.next_block(body.block_of(inst))),
            next => next,
        };
        Some(inst)
    }
}

/// A block may be empty while it is being built.
fn first_inst_from(body: &Body, first: Option<Block>) -> Option<Inst> {
    std::iter::successors(first, |&block| body.next_block(block)).find_map(|block| body.first_inst(block))
}

#[cfg(test)]
mod tests {
    use super::{Block, Body, Cursor, Inst};
    use crate::body::{InstData, Position};
    use crate::handle::Type;
    use crate::op::Op;

    fn add(body: &mut Body, position: Position) -> Inst {
        body.insert(position, InstData::new(Op::Unreachable, Type::VOID), &[])
    }

    fn blocks_of(lengths: &[usize]) -> (Body, Vec<Block>) {
        let mut body = Body::default();
        let blocks: Vec<Block> = lengths.iter().map(|_| body.append_block(None)).collect();
        for (&block, &length) in blocks.iter().zip(lengths) {
            (0..length).for_each(|_| _ = add(&mut body, Position::End(block)));
        }
        (body, blocks)
    }

    #[test]
    fn each_original_is_visited_once_whatever_happens_around_it() {
        let (mut body, _) = blocks_of(&[0, 3, 0, 1, 2, 0]);
        let originals: Vec<Inst> = body.insts().collect();
        let (mut cursor, mut visited) = (Cursor::new(&body), Vec::new());
        while let Some(inst) = cursor.next_inst(&body) {
            visited.push(inst);
            let after = body.after(inst);
            let added = add(&mut body, after);
            add(&mut body, Position::Before(inst));
            body.split_block(added, None);
            body.erase(inst);
        }
        assert_eq!(visited, originals);
    }

    #[test]
    fn a_cursor_in_a_block_ends_with_it() {
        let (body, blocks) = blocks_of(&[1, 2, 1]);
        let mut cursor = Cursor::in_block(&body, blocks[1]);
        assert!(std::iter::from_fn(|| cursor.next_inst(&body)).eq(body.block_insts(blocks[1])));
    }
}
