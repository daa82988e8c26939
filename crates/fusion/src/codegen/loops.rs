//! The loops of an inlined launch: their counters, which of them stay rolled, and running one iteration alone.

use sinter_affine::Var;
use sinter_ir::{BinaryOp, Block, Body, Builder, CastOp, Flags, Metadata, Module, Name, Type};

use super::body::Emitter;
use super::lower::{exactly, is_computable};
use super::member::Copy;
use super::signature::{Diversion, diversion};
use crate::kernel::Event;
use crate::schedule::Scope;
use crate::summary::Access;

/// Whether the loop of this counter goes round, and its end is known.
fn is_counted(counter: Var) -> bool {
    counter.extent() > 1 && is_computable(counter.extent() as u128)
}

impl Emitter<'_> {
    /// The accesses of an instance that go to private memory.
    pub(super) fn private_accesses<'c>(&'c self, copy: &'c Copy<'_>) -> impl Iterator<Item = &'c Access> {
        copy.summary.accesses.iter().filter(|access| {
            let found = diversion(self.analysis, self.fused, self.recipes, copy.instance.launch, access);
            matches!(found, Some(Diversion::Storage(index)) if self.fused.storage[index].scope != Scope::Group)
        })
    }

    /// A loop over tiles has a constant count once the plan's numbers are in. Unrolled, its sums sink past the barriers
    /// and every tile is kept in registers, so fewer groups fit a compute unit.
    pub(super) fn keep_tile_loops_rolled(&self, module: &Module, body: &mut Body, copy: &Copy<'_>) {
        let kernel = copy.kernel;
        for &(id, counter) in &copy.summary.counters {
            let mut barriers = kernel.effects.events.iter().filter(|event| event.1 == Event::Barrier);
            if !is_counted(counter)
                || !barriers.any(|event| kernel.flow.contains(id, kernel.body.block_of(event.0)))
                || self.private_accesses(copy).any(|access| access.counters.contains(&counter))
            {
                continue;
            }
            let &[latch] = &kernel.flow[id].latches[..] else { continue };
            let branch = body.terminator(copy.block(body, latch)).expect("a block ends");
            let own = module.attached(body[branch].attachments, Name::LOOP);
            if !own.iter().flat_map(|&own| module.loop_hints(own)).any(|name| name.starts_with(b"llvm.loop.unroll.")) {
                let mut hints: Vec<_> = own.iter().flat_map(|&own| module.node(own).nodes().skip(1)).collect();
                hints.push(module.tuple([module.md_string("llvm.loop.unroll.disable")]));
                let operands =
                    |itself| [itself].into_iter().chain(hints).map(|node| Some(Metadata::from(node))).collect();
                let hints = module.distinct_node(None, operands);
                body[branch].attachments = module.with_attachment(body[branch].attachments, Name::LOOP, Some(hints));
            }
        }
    }
}

/// Gives each loop whose end is known a counter. One that no formula comes to use is removed again.
pub(super) fn count_iterations(module: &Module, body: &mut Body, copy: &mut Copy<'_>) {
    for &(id, var) in &copy.summary.counters {
        if !is_counted(var) || copy.own.counters.contains(&var) {
            continue;
        }
        let found = &copy.kernel.flow[id];
        let (header, ty) = (copy.block(body, found.header), copy.values.type_for(var.extent() as u128));
        let latches: Vec<Block> = found.latches.iter().map(|&latch| copy.block(body, latch)).collect();
        let counter = Builder::new(module, body, body.start_of(header)).phi(ty, &[]);
        let mut build = Builder::new(module, body, body.after_phis(header));
        let (zero, one) = (build.int(ty, 0), build.int(ty, 1));
        let next = exactly(&mut build, BinaryOp::Add, counter.into(), one);
        for from in body.predecessors(header).collect::<Vec<Block>>() {
            body.push_entry(counter, if latches.contains(&from) { next } else { zero }, from);
        }
        copy.values.of_var.insert(var, counter.into());
    }
}

/// Enters the outer loop with the values of the instance's iteration, and leaves for `end` instead of going round.
pub(super) fn run_one_iteration(module: &Module, body: &mut Body, copy: &Copy<'_>, end: Block) {
    let outer = copy.summary.outer_loop.as_ref().expect("a map by iteration has a loop");
    let found = &copy.kernel.flow[outer.id];
    let header = copy.block(body, found.header);
    let latches: Vec<Block> = found.latches.iter().map(|&latch| copy.block(body, latch)).collect();
    for &(phi, step) in &outer.steps {
        let (phi, position) = (copy.inst(phi), body.after_phis(header));
        let start = body.entries(phi).find(|entry| !latches.contains(&entry.1)).expect("a loop is entered").0;
        let mut build = Builder::new(module, body, position).with_loc(None);
        let (iteration, ty) = (copy.values.expr(&mut build, &copy.instance.item.counters[0]), build.body[phi].ty);
        let distance_type = if module.is_pointer(ty) { Type::I64 } else { ty };
        let iteration = build.resize(CastOp::ZExt, iteration, distance_type);
        let step = copy.values.number(&mut build, distance_type, step);
        let distance = build.binary(BinaryOp::Mul, iteration, step);
        let value = if module.is_pointer(ty) {
            build.gep(Flags::empty(), Type::I8, start, &[distance])
        } else {
            build.binary(BinaryOp::Add, start, distance)
        };
        let value = build.adapt(value, ty);
        body.replace(phi, value);
    }
    for latch in latches {
        let jump = body.terminator(latch).expect("a block ends");
        body.map_operands(jump, |operand| if operand == header.into() { end.into() } else { operand });
        body[jump].attachments = module.with_attachment(body[jump].attachments, Name::LOOP, None);
    }
}
