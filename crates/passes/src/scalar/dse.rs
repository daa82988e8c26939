//! Removal of stores that nothing can read.
//!
//! A store is dead if a later one in its block overwrites it first, if its `alloca` dies first, or if its `alloca` is
//! never read at all. A barrier reads all memory that other work-items can reach.

use sinter_ir::{Block, Body, CastOp, Inst, ModRef, Op};

use super::dce::erase_with_operands;
use super::mem2reg::entry_allocas;
use crate::analysis::{Aliases, Location, View, is_transfer};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// How many later accesses a store is held against.
const SCAN_LIMIT: usize = 64;

/// Removes dead stores, `memset`s and `memcpy`s.
#[derive(Debug, Clone, Copy, Default)]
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

/// The writes in `block` whose bytes are overwritten or gone before anything can read them.
fn overwritten(view: View<'_>, aliases: &mut Aliases, block: Block) -> Vec<Inst> {
    let View { module, body } = view;
    let matters = |&inst: &Inst| view.memory_access(inst) != ModRef::None || may_leave(view, inst);
    let written = |inst| (inst, is_plain_write(view, inst).then(|| Location::of(view, inst)).flatten());
    let events: Vec<(Inst, Option<Location>)> = body.block_insts(block).filter(matters).map(written).collect();
    let mut is_dead = |location: &Location, later: &[(Inst, Option<Location>)]| {
        let base = location.address.base;
        let is_on_stack = matches!(view.definition(base), Some((Op::Alloca { .. }, _)));
        let verdict = later.iter().take(SCAN_LIMIT).find_map(|&(inst, ref other)| match body[inst].op {
            Op::Ret => Some(is_on_stack),
            op if op.is_terminator() => Some(false),
            _ if module.called_intrinsic(body, inst) == Some(sinter_ir::Intrinsic::LifetimeEnd) => {
                ends_life_of(view, inst, location).then_some(true)
            }
            _ if aliases.access(view, inst, location).reads() => {
                // A `memset` or `memcpy` only writes its destination.
                let source = || Location::new(view, body.operand(inst, 1), None);
                let only_writes = other.is_some() && !aliases.may_alias(view, &source(), location);
                if only_writes { other.as_ref()?.covers(location).then_some(true) } else { Some(false) }
            }
            _ if may_leave(view, inst) && !aliases.is_private(view, base) => Some(false),
            _ => other.as_ref()?.covers(location).then_some(true),
        });
        verdict == Some(true)
    };
    let dead = |(at, (inst, location)): (usize, &(Inst, Option<Location>))| {
        is_dead(location.as_ref()?, &events[at + 1..]).then_some(*inst)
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
