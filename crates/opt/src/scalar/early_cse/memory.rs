//! What memory is known to hold.
//!
//! The writes on the way to each point form a chain that leads up the dominator tree. Where paths join, the chain takes
//! in the writes of all the blocks in between. A value that was loaded or stored earlier is still there if no write in
//! the chain since then can touch it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use sinter_ir::{Block, Body, Builder, Cfg, Dominators, Inst, Module, Op, SideTable, Value};
use smallvec::SmallVec;

use super::keep_shared_promises;
use crate::analysis::{Aliases, Location, View};
use crate::scalar::convert::{convert, is_convertible};

/// How many writes a load looks past.
const WRITE_LIMIT: usize = 64;
/// How many blocks may lie between a join and its dominator.
const BLOCK_LIMIT: usize = 32;

/// A point in the chain, as a position in [`Memory::chain`].
type Point = usize;

pub(super) struct Memory<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    aliases: Aliases,
    /// Each write with the point before it; `None` for writes that are not known.
    chain: Vec<(Option<Inst>, Point)>,
    now: Point,
    block_ends: SideTable<Block, Point>,
    block_writes: SideTable<Block, Option<SmallVec<[Inst; 4]>>>,
    /// The last load or store of each location, and the point after it. The entries are large, and this kind of map
    /// scatters only their positions.
    contents: IndexMap<Location, (Inst, Point), FxBuildHasher>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(cfg: &'a Cfg, dominators: &'a Dominators, aliases: Aliases) -> Self {
        let (block_ends, block_writes, contents) = Default::default();
        Self { cfg, dominators, aliases, chain: vec![(None, 0)], now: 0, block_ends, block_writes, contents }
    }

    fn record(&mut self, write: Option<Inst>) {
        self.chain.push((write, self.now));
        self.now = self.chain.len() - 1;
    }

    pub(super) fn enter(&mut self, view: View<'_>, block: Block) {
        let Some(dominator) = self.dominators.idom(block) else { return };
        self.now = self.block_ends[dominator];
        if self.cfg.predecessors(block).len() > 1 && !self.contents.is_empty() {
            match self.writes_between(view, dominator, block) {
                Some(writes) => writes.into_iter().for_each(|write| self.record(Some(write))),
                None => self.record(None),
            }
        }
    }

    pub(super) fn leave(&mut self, block: Block) {
        self.block_ends[block] = self.now;
    }

    fn writes_between(&mut self, view: View<'_>, dominator: Block, join: Block) -> Option<SmallVec<[Inst; 8]>> {
        let (mut between, mut writes) = (SmallVec::<[Block; BLOCK_LIMIT]>::new(), SmallVec::new());
        let mut searched = 0;
        let mut block = Some(join);
        while let Some(current) = block {
            for &from in self.cfg.predecessors(current) {
                if from == dominator || between.contains(&from) {
                    continue;
                }
                between.push(from);
                let own = self.block_writes[from].get_or_insert_with(|| {
                    view.body.block_insts(from).filter(|&inst| view.memory_access(inst).writes()).collect()
                });
                if between.len() == BLOCK_LIMIT || writes.len() + own.len() > WRITE_LIMIT {
                    return None;
                }
                writes.extend_from_slice(own);
            }
            block = between.get(searched).copied();
            searched += 1;
        }
        Some(writes)
    }

    /// The load or store whose value `location` still holds in `block`.
    fn source(&mut self, view: View<'_>, location: &Location, block: Block) -> Option<Inst> {
        let &(source, since) = self.contents.get(location)?;
        if !self.dominators.dominates(view.body.block_of(source), block) {
            return None;
        }
        let mut point = self.now;
        for _ in 0..WRITE_LIMIT {
            if point == since {
                return Some(source);
            }
            let (write, earlier) = self.chain[point];
            if view.body.contains(write?) && self.aliases.access(view, write?, location).writes() {
                return None;
            }
            point = earlier;
        }
        None
    }

    /// Takes in what `inst` does, and erases it if it loads or stores what is known to be there.
    pub(super) fn visit(&mut self, module: &Module, body: &mut Body, inst: Inst) -> bool {
        let view = View::new(module, body);
        let is_simple = module.is_simple_access(body, inst);
        let location = is_simple.then(|| Location::of(view, inst)).flatten().filter(|location| location.size.is_some());
        let source = location.as_ref().and_then(|location| self.source(view, location, body.block_of(inst)));
        match (body[inst].op, source.map(|source| (source, accessed_value(body, source)))) {
            (Op::Store(_), Some((_, known))) if known == body.operand(inst, 0) => body.erase(inst),
            (Op::Load(_), Some((source, known))) if can_forward(module, view.ty(known), body[inst].ty) => {
                if known == source.into() {
                    keep_shared_promises(module, body, source, inst);
                }
                let ty = body[inst].ty;
                let value = convert(&mut Builder::before(module, body, inst), known, ty);
                body.replace(inst, value);
            }
            _ => {
                if view.memory_access(inst).writes() {
                    self.record(Some(inst));
                }
                self.contents.extend(location.map(|location| (location, (inst, self.now))));
                return false;
            }
        }
        true
    }
}

fn accessed_value(body: &Body, access: Inst) -> Value {
    if let Op::Store(_) = body[access].op { body.operand(access, 0) } else { access.into() }
}

/// Pointers are not made from integers, and a vector is not read from a wider lane that one poison byte spoils.
fn can_forward(module: &Module, from: sinter_ir::Type, to: sinter_ir::Type) -> bool {
    let lanes = |ty| module.member_count(ty).unwrap_or(1);
    from == to
        || (is_convertible(module, from, to)
            && module.address_space(from) == module.address_space(to)
            && lanes(from) >= lanes(to))
}
