//! Removal of stores that nothing can read.
//!
//! A store is dead if a later one in its block overwrites it first, if its `alloca` dies first, or if its `alloca` is
//! never read at all. A barrier reads all memory that other work-items can reach.

use sinter_ir::{Block, Body, CastOp, Inst, Intrinsic, ModRef, Op};

use super::dce::erase_with_operands;
use super::mem2reg::entry_allocas;
use crate::analysis::{Aliases, Location, View, is_transfer};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// How many later accesses a store is held against.
const SCAN_LIMIT: usize = 64;

/// Removes dead stores, `memset`s and `memcpy`s.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Dse;

impl FunctionPass for Dse {
    fn name(&self) -> &'static str {
        "dse"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, view) = (cx.module(), View::new(cx.module(), body));
        let mut aliases = Aliases::new(module, cx.func());
        let mut dead: Vec<Inst> =
            entry_allocas(body).into_iter().filter_map(|alloca| unread_writes(view, alloca)).flatten().collect();
        dead.extend(body.blocks().flat_map(|block| overwritten(view, &mut aliases, block)));
        dead.iter().for_each(|&inst| erase_with_operands(module, body, inst));
        Ok(Preserved::CFG.if_changed(!dead.is_empty()))
    }
}

fn is_plain_write(view: View<'_>, inst: Inst) -> bool {
    (matches!(view.body[inst].op, Op::Store(_)) && view.module.is_simple_access(view.body, inst))
        || is_transfer(view, inst)
}

/// The writes to `alloca` and its lifetime markers, if it has no other use.
fn unread_writes(view: View<'_>, alloca: Inst) -> Option<Vec<Inst>> {
    let (mut writes, mut pointers) = (Vec::new(), vec![alloca]);
    while let Some(pointer) = pointers.pop() {
        for found in view.body.uses(pointer) {
            let op = view.body[found.user].op;
            let destination = op.access().map_or(0, |(_, position)| position);
            match op {
                Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => pointers.push(found.user),
                _ if is_plain_write(view, found.user) && found.position == destination => writes.push(found.user),
                _ if view.is_lifetime_marker(found.user) => writes.push(found.user),
                _ => return None,
            }
        }
    }
    Some(writes)
}

/// An instruction that touches memory or may leave its block.
struct Event {
    inst: Inst,
    /// What it reads, if it is a plain load or copy.
    read: Option<Location>,
    /// What it writes, if it is a plain store, copy or fill.
    written: Option<Location>,
}

impl Event {
    fn of(view: View<'_>, inst: Inst) -> Option<Self> {
        let View { module, body } = view;
        let written = is_plain_write(view, inst).then(|| Location::of(view, inst)).flatten();
        let read = match (body[inst].op, &written) {
            (Op::Load(_), _) if module.is_simple_access(body, inst) => Location::of(view, inst),
            (Op::Call(_), Some(written)) if module.is_pointer(view.ty(body.operand(inst, 1))) => {
                Some(Location::new(view, body.operand(inst, 1), written.size))
            }
            _ => None,
        };
        (view.memory_access(inst) != ModRef::None || may_leave(view, inst)).then_some(Self { inst, read, written })
    }

    /// Whether an earlier write to `location` is dead, if this event settles that.
    fn kills(&self, view: View<'_>, aliases: &mut Aliases, location: &Location) -> Option<bool> {
        let (inst, base) = (self.inst, location.address.base);
        if self.read.as_ref().is_some_and(|read| aliases.may_alias(view, read, location)) {
            return Some(false);
        }
        match view.body[inst].op {
            _ if self.read.is_some() || self.written.is_some() => {
                self.written.as_ref()?.covers(location).then_some(true)
            }
            Op::Ret => Some(matches!(view.definition(base), Some((Op::Alloca { .. }, _)))),
            op if op.is_terminator() => Some(false),
            _ if view.module.called_intrinsic(view.body, inst) == Some(Intrinsic::LifetimeEnd) => {
                ends_life_of(view, inst, location).then_some(true)
            }
            _ if aliases.access(view, inst, location).reads() => Some(false),
            _ => (may_leave(view, inst) && !aliases.is_private(view, base)).then_some(false),
        }
    }
}

/// The writes in `block` whose bytes are overwritten or gone before anything can read them.
fn overwritten(view: View<'_>, aliases: &mut Aliases, block: Block) -> Vec<Inst> {
    let events: Vec<Event> = view.body.block_insts(block).filter_map(|inst| Event::of(view, inst)).collect();
    let dead = |(at, event): (usize, &Event)| {
        let (location, later) = (event.written.as_ref()?, &events[at + 1..]);
        later.iter().take(SCAN_LIMIT).find_map(|later| later.kills(view, aliases, location))?.then_some(event.inst)
    };
    events.iter().enumerate().filter_map(dead).collect()
}

/// Whether what follows `inst` in its block might not run.
fn may_leave(view: View<'_>, inst: Inst) -> bool {
    !view.module.always_continues(view.body, inst) && !view.is_query(inst)
}

fn ends_life_of(view: View<'_>, marker: Inst, location: &Location) -> bool {
    match *view.body.arguments(marker) {
        [pointer] => pointer == location.address.base,
        [size, pointer] => Location::new(view, pointer, view.module.as_u64(size)).covers(location),
        _ => false,
    }
}
