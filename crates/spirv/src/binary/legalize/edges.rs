//! Several edges from one block into the phis of another.
//!
//! SPIR-V's phis have one entry for each predecessor and LLVM's one for each edge, and drivers that go through LLVM do
//! not convert between the two. With a block in between, both rules hold.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Block, Body, Builder, Handle, Module, Position};

pub(super) fn merge_parallel_edges(module: &Module, body: &mut Body) {
    // The block in between, for each pair of blocks that needs one.
    let mut detours = FxHashMap::<(Block, Block), Block>::default();
    for from in body.blocks().collect::<Vec<Block>>() {
        let Some(branch) = body.terminator(from).filter(|&branch| body.targets(branch).nth(1).is_some()) else {
            continue;
        };
        let mut joins: Vec<Block> = body.targets(branch).filter(|&target| body.phis(target).next().is_some()).collect();
        joins.sort_unstable_by_key(|&join| join.index());
        for edges in joins.chunk_by(Block::eq).filter(|edges| edges.len() > 1) {
            let detour = body.create_block(None);
            body.place_block(detour, body.next_block(from));
            Builder::new(module, body, Position::End(detour)).br(edges[0]);
            detours.insert((from, edges[0]), detour);
        }
        body.map_operands(branch, |operand| {
            operand.as_block().and_then(|to| detours.get(&(from, to))).map_or(operand, |&detour| detour.into())
        });
    }
    if detours.is_empty() {
        return;
    }
    for phi in body.blocks().flat_map(|block| body.phis(block)).collect::<Vec<_>>() {
        let (join, mut seen) = (body.block_of(phi), FxHashSet::default());
        let entries = body.entries(phi).filter(|&(_, from)| seen.insert(from));
        let operands: Vec<_> =
            entries.flat_map(|(value, from)| [value, (*detours.get(&(from, join)).unwrap_or(&from)).into()]).collect();
        body.set_operands(phi, &operands);
    }
}
