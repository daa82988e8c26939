//! Joining loads or stores of neighbouring numbers into one of a vector.
//!
//! Where each work-item touches `a[4*i]` to `a[4*i + 3]` one by one, a driver that runs work-items as lanes sees four
//! accesses with a stride, and gathers each. One access of 16 bytes it sees to be contiguous.
//!
//! Loads move up to the first of them and stores down to the last, within their block. The vector has the alignment
//! of its first lane, which may be less than its size.

use indexmap::IndexMap;
use sinter_ir::{Align, Block, Body, Builder, Flags, Inst, Module, Op, Type, Value};

use crate::analysis::{Aliases, LinearAddress, Location, View};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// The widest vector that GPUs move at once, in bytes.
const WIDEST: u64 = 16;
/// No access moves past more instructions than this.
const FARTHEST_MOVE: usize = 512;

/// Replaces loads or stores of neighbouring numbers with one of a vector.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct LoadStoreVectorizer;

impl FunctionPass for LoadStoreVectorizer {
    fn name(&self) -> &'static str {
        "load-store-vectorizer"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, mut changed) = (cx.module(), false);
        let mut aliases = Aliases::new(module, cx.func());
        for block in body.blocks().collect::<Vec<Block>>() {
            for chain in chains(View::new(module, body), block) {
                if chain.can_gather(View::new(module, body), &mut aliases) {
                    chain.join(module, body);
                    changed = true;
                }
            }
        }
        Ok(Preserved::CFG.if_changed(changed))
    }
}

/// What the accesses of one vector have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Family {
    is_store: bool,
    element: Type,
    /// With an offset of 0.
    start: LinearAddress,
}

#[derive(Clone, Copy)]
struct Lane {
    inst: Inst,
    /// Where it was in its block.
    position: usize,
    offset: i64,
    align: Align,
}

/// Accesses without a gap between them, in the order of their addresses.
struct Chain {
    family: Family,
    lanes: Vec<Lane>,
}

fn chains(view: View<'_>, block: Block) -> Vec<Chain> {
    let View { module, body } = view;
    let mut families = IndexMap::<Family, Vec<Lane>>::new();
    for (position, inst) in body.block_insts(block).enumerate() {
        let (is_store, element, pointer, align) = match (body[inst].op, body.operands(inst)) {
            (Op::Load(access), &[pointer]) => (false, body[inst].ty, pointer, access.align),
            (Op::Store(access), &[value, pointer]) => (true, view.ty(value), pointer, access.align),
            _ => continue,
        };
        let is_number = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64].contains(&element);
        let Some(mut start) = is_number.then(|| LinearAddress::of(view, pointer)).flatten() else { continue };
        // What is on the stack is better off in pieces, which can become registers.
        if module.is_simple_access(body, inst) && !matches!(view.definition(start.base), Some((Op::Alloca { .. }, _))) {
            let offset = std::mem::take(&mut start.offset);
            families.entry(Family { is_store, element, start }).or_default().push(Lane {
                inst,
                position,
                offset,
                align,
            });
        }
    }
    let mut chains = Vec::new();
    for (family, mut lanes) in families {
        let size = family.element_size(module);
        lanes.sort_by_key(|lane| lane.offset);
        for mut run in lanes.chunk_by(|left, right| left.offset.checked_add(size as i64) == Some(right.offset)) {
            while run.len() > 1 {
                let (first, rest) = run.split_at(1 << run.len().min((WIDEST / size) as usize).ilog2());
                chains.push(Chain { family: family.clone(), lanes: first.to_vec() });
                run = rest;
            }
        }
    }
    chains
}

impl Family {
    fn element_size(&self, module: &Module) -> u64 {
        module.store_size(self.element).expect("a number has a size")
    }
}

impl Chain {
    fn first(&self) -> Lane {
        *self.lanes.iter().min_by_key(|lane| lane.position).expect("a chain has lanes")
    }

    fn last(&self) -> Lane {
        *self.lanes.iter().max_by_key(|lane| lane.position).expect("a chain has lanes")
    }

    fn pointer(&self, body: &Body, lane: Lane) -> Value {
        body.operand(lane.inst, usize::from(self.family.is_store))
    }

    /// Whether nothing between the first and the last lane minds that all happen at once.
    fn can_gather(&self, view: View<'_>, aliases: &mut Aliases) -> bool {
        let (first, last) = (self.first(), self.last());
        let object = Location::new(view, self.pointer(view.body, first), None);
        let following = std::iter::successors(Some(first.inst), |&inst| view.body.next_inst(inst));
        // The lanes that move past the instruction at hand: the stores behind it, or the loads ahead.
        let mut moving = if self.family.is_store { Vec::new() } else { self.lanes.clone() };
        for inst in following.filter(|&inst| !view.body[inst].op.is_debug()).take(FARTHEST_MOVE) {
            if inst == last.inst {
                return true;
            } else if let Some(&lane) = self.lanes.iter().find(|lane| lane.inst == inst) {
                if self.family.is_store {
                    moving.push(lane)
                } else {
                    moving.retain(|other| other.inst != inst)
                }
                continue;
            } else if self.is_beside(view, inst, &moving) {
                continue;
            }
            let access = aliases.access(view, inst, &object);
            let goes_on = view.is_removable(inst) || view.module.is_simple_access(view.body, inst);
            if !goes_on || access.writes() || (self.family.is_store && access.reads()) {
                return false;
            }
        }
        false
    }

    /// Whether `inst` is a plain access at constant distances that keep it clear of `lanes`.
    fn is_beside(&self, view: View<'_>, inst: Inst, lanes: &[Lane]) -> bool {
        let access = view.body[inst].op.access().filter(|_| view.module.is_simple_access(view.body, inst));
        let address = access.and_then(|(_, position)| LinearAddress::of(view, view.body.operand(inst, position)));
        let Some((mut address, size)) = address.and_then(|address| Some((address, Location::of(view, inst)?.size?)))
        else {
            return false;
        };
        let offset = i128::from(std::mem::take(&mut address.offset));
        let is_clear = |lane: &Lane| {
            let distance = offset - i128::from(lane.offset);
            // A distance of half the addresses or more might come round from the other side.
            distance.abs() < 1 << 30
                && (distance >= self.family.element_size(view.module).into() || -distance >= size.into())
        };
        address == self.family.start && lanes.iter().all(is_clear)
    }

    fn join(&self, module: &Module, body: &mut Body) {
        let (element, lowest) = (self.family.element, self.lanes[0]);
        let ty = module.vector_type(element, self.lanes.len() as u32);
        if self.family.is_store {
            let (pointer, mut vector) = (self.pointer(body, lowest), Value::from(module.undef(ty)));
            let mut build = Builder::before(module, body, self.last().inst);
            for (index, lane) in self.lanes.iter().enumerate() {
                vector =
                    build.insert_element(vector, build.body.operand(lane.inst, 0), build.int(Type::I32, index as i64));
            }
            build.store(vector, pointer, lowest.align);
            self.lanes.iter().for_each(|lane| body.erase(lane.inst));
        } else {
            // Only the pointer of the first load is sure to be there already.
            let (first, mut pointer) = (self.first(), self.pointer(body, self.first()));
            let mut build = Builder::before(module, body, first.inst);
            if first.offset != lowest.offset {
                pointer =
                    build.gep(Flags::empty(), Type::I8, pointer, &[build.int(Type::I32, lowest.offset - first.offset)]);
            }
            let vector = build.load(ty, pointer, lowest.align);
            let values: Vec<Value> = (0..self.lanes.len())
                .map(|index| build.extract_element(vector, build.int(Type::I32, index as i64)))
                .collect();
            self.lanes.iter().zip(values).for_each(|(lane, value)| body.replace(lane.inst, value));
        }
    }
}
