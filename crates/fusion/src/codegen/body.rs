//! The body of a fused kernel: its storage, and then each phase with its barrier, loops and guards.

use sinter_affine::{IntegerSet, Solver, Var};
use sinter_gpu::{Builtins, Fences, NdRange, Query, Target};
use sinter_ir::{
    Align, BinaryOp, Block, Body, Builder, Func, Global, GlobalData, GlobalKind, Inst, IntPredicate, Linkage, Location,
    Module, Name, Node, Position, Type, Value, Variable,
};

use super::lower::{Values, exactly};
use super::member::Instance;
use super::numbers::Bounded;
use super::signature::Signature;
use crate::analysis::Analysis;
use crate::ids::LaunchId;
use crate::legality::Recipes;
use crate::schedule::{FusedLaunch, Member, Phase, Scope, Storage};
use crate::space::Space;
use crate::summary::Binding;

/// What all storage is aligned to, which is enough for the vectors that GPUs load at once.
pub(super) const STORAGE_ALIGN: u64 = 16;

/// All that is needed to write one fused kernel.
pub(super) struct Emitter<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) solver: &'a Solver,
    pub(super) fused: &'a FusedLaunch,
    pub(super) recipes: &'a Recipes,
    pub(super) signature: &'a Signature,
    /// The flattened function of each callee.
    pub(super) flat: &'a [Func],
    pub(super) func: Func,
    pub(super) builtins: Builtins,
    pub(super) range: NdRange,
    /// Whether values must be rounded on their way from one launch to another.
    pub(super) seals: bool,
    /// A pointer to each piece of storage.
    pub(super) storage: Vec<Value>,
    /// The location of the code that belongs to no launch.
    pub(super) loc: Option<Node>,
}

/// A loop that is being written.
struct OpenLoop {
    header: Block,
    counter: Inst,
    trips: Value,
}

impl Emitter<'_> {
    pub(super) fn emit(&mut self, module: &mut Module, names: &[Name]) {
        let mut body = module.new_body(self.func);
        body.params().zip(names).for_each(|(param, &name)| body[param].name = Some(name));
        let mut block = body.append_block(Some(module.name("entry")));
        self.loc = module.subprogram(self.func).map(|scope| module.location_node(Location::new(0, 0, scope), false));
        self.storage = self.fused.storage.iter().map(|storage| self.allocate(module, &mut body, storage)).collect();
        let mut values = self.ids(&mut self.at_end(module, &mut body, block));
        for phase in &self.fused.phases {
            block = self.phase(module, &mut body, block, phase, &mut values);
        }
        self.at_end(module, &mut body, block).ret(None);
        module.set_body(self.func, body);
    }

    pub(super) fn at_end<'b>(&self, module: &'b Module, body: &'b mut Body, block: Block) -> Builder<'b> {
        Builder::new(module, body, Position::End(block)).with_loc(self.loc)
    }

    /// Where a launch's `extern __shared__` memory starts in that of the fused launch.
    pub(super) fn dynamic_local_offset(&self, launch: LaunchId) -> u64 {
        dynamic_local(
            self.analysis,
            self.signature.callees.iter().map(|callee| callee.launch).take_while(|&other| other < launch),
        )
        .next_multiple_of(STORAGE_ALIGN)
    }

    fn allocate(&self, module: &mut Module, body: &mut Body, storage: &Storage) -> Value {
        let name = self.analysis.buffer_name(storage.buffer).replace('\0', "");
        let buffer = self.analysis.plan.buffers[storage.buffer.index()].ty;
        let element = match (buffer.is_float(), buffer.size()) {
            (true, 4) => Type::F32,
            (true, 8) => Type::F64,
            (_, size) => module.int_type(8 * size as u32),
        };
        let ty = module.array_type(element, storage.folding.size().div_ceil(buffer.size() as u64));
        if storage.scope == Scope::Group {
            let kind = GlobalKind::Variable(Variable::new(Some(module.undef(ty))));
            return self.local_variable(module, name.as_bytes(), ty, kind, Align::new(STORAGE_ALIGN)).into();
        }
        let mut build = Builder::new(module, body, Position::End(body.entry()));
        let alloca = build.alloca(ty, Align::covering(STORAGE_ALIGN));
        build.named(alloca, name)
    }

    /// Drivers tell which kernel a variable in local memory belongs to by the start of its name.
    pub(super) fn local_variable(
        &self,
        module: &mut Module,
        own: &[u8],
        ty: Type,
        kind: GlobalKind,
        align: Option<Align>,
    ) -> Global {
        let own: Vec<u8> = own.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }).collect();
        let name = module.name([module.global_name(self.func), b".", &own].concat());
        let mut data = GlobalData::new(Some(name), ty, Target::LOCAL_SPACE, kind);
        (data.symbol.linkage, data.symbol.align) = (Linkage::Internal, align);
        module.add_global(data)
    }

    fn ids(&self, build: &mut Builder<'_>) -> Values {
        let (space, index) = (Space::fused(self.fused.grid, &[]), self.builtins.index_type(build.module));
        let mut ask = |query, axis: usize, extent: u64| {
            if extent > 1 { self.builtins.query(build, query, axis) } else { build.int(index, 0) }
        };
        let grid = self.fused.grid;
        let mut positions = self
            .builtins
            .has_global_id()
            .then(|| [0, 1, 2].map(|axis| ask(Query::GlobalId, axis, grid.global()[axis])));
        let mut ids = [0, 1, 2]
            .map(|axis| [ask(Query::LocalId, axis, grid.local[axis]), ask(Query::GroupId, axis, grid.groups[axis])]);
        for (axis, position) in positions.iter_mut().flatten().enumerate().filter(|&(axis, _)| grid.global()[axis] > 1)
        {
            if self.range.offset()[axis] != 0 {
                *position = build.binary(BinaryOp::Sub, *position, build.int(index, self.range.offset()[axis] as i64));
            }
            if self.range.local().is_none() {
                let size = build.int(index, grid.local[axis] as i64);
                ids[axis] = [BinaryOp::URem, BinaryOp::UDiv].map(|op| build.binary(op, *position, size));
            }
        }
        let mut values = Values::new(index, space.clone(), positions, self.analysis.options.general);
        values
            .of_var
            .extend((0..3).flat_map(|axis| [(space.local[axis], ids[axis][0]), (space.group[axis], ids[axis][1])]));
        values
    }

    /// Writes a phase from the end of `block` on, and returns the block in which it ends.
    fn phase(
        &self,
        module: &mut Module,
        body: &mut Body,
        mut block: Block,
        phase: &Phase,
        values: &mut Values,
    ) -> Block {
        if phase.after_barrier {
            self.builtins.barrier(&mut self.at_end(module, body, block), Fences::ALL);
        }
        let mut loops = Vec::new();
        for &counter in Space::fused(self.fused.grid, &phase.trips).counters.iter().rev() {
            loops.push(self.open_loop(module, body, block, counter, values));
            block = loops[loops.len() - 1].header;
        }
        let guarded: Vec<(IntegerSet, &Member)> =
            phase.members.iter().map(|member| (self.guard(member), member)).collect();
        for run in guarded.chunk_by(|left, right| left.0 == right.0) {
            let guard = &run[0].0;
            let is_free = run.iter().all(|(_, member)| self.analysis.binding(member.launch) == Binding::Free);
            let skip = if self.analysis.options.general && is_free {
                let Bounded { position, limit, rest } = Bounded::new(guard, &Space::fused(self.fused.grid, &[]));
                let mut build = self.at_end(module, body, block);
                let (is_inside, holds) = (values.is_below(&mut build, &position, limit), values.set(&mut build, &rest));
                let both = build.binary(BinaryOp::And, is_inside, holds);
                Some(self.branch_on(module, body, &mut block, both))
            } else {
                (*guard != IntegerSet::UNIVERSE).then(|| self.enter_if(module, body, &mut block, guard, values))
            };
            for (_, member) in run {
                let instance = Instance {
                    launch: member.launch,
                    item: member.map.item.clone(),
                    context: guard.clone(),
                    only_store: None,
                };
                block = self.instantiate(module, body, block, &instance, values.clone());
            }
            block = skip.map_or(block, |skip| self.join(module, body, block, skip));
        }
        loops.into_iter().rev().fold(block, |block, open| self.close_loop(module, body, block, &open))
    }

    /// Where a member has something to do. Its own tests of that are then decided.
    fn guard(&self, member: &Member) -> IntegerSet {
        let (summary, map) = (self.analysis.summary(member.launch), &member.map);
        let live = summary.live(map.is_by_iteration()).substitute(&summary.space(map.is_by_iteration()).at(&map.item));
        &map.guard & &live.gist(&map.guard, self.solver)
    }

    /// Goes on in a new block if `condition` holds. Returns the block that is jumped to otherwise, not yet placed.
    pub(super) fn enter_if(
        &self,
        module: &Module,
        body: &mut Body,
        block: &mut Block,
        condition: &IntegerSet,
        values: &Values,
    ) -> Block {
        let holds = values.set(&mut self.at_end(module, body, *block), condition);
        self.branch_on(module, body, block, holds)
    }

    fn branch_on(&self, module: &Module, body: &mut Body, block: &mut Block, holds: Value) -> Block {
        let (inside, skip) = (new_block_after(body, *block), body.create_block(None));
        self.at_end(module, body, *block).cond_br(holds, inside, skip);
        *block = inside;
        skip
    }

    pub(super) fn join(&self, module: &Module, body: &mut Body, block: Block, skip: Block) -> Block {
        body.place_block(skip, body.next_block(block));
        self.at_end(module, body, block).br(skip);
        skip
    }

    fn open_loop(&self, module: &Module, body: &mut Body, block: Block, var: Var, values: &mut Values) -> OpenLoop {
        let (header, ty) = (new_block_after(body, block), values.type_for(var.extent() as u128));
        let trips = values.trips(&mut self.at_end(module, body, block), ty, var.extent());
        self.at_end(module, body, block).br(header);
        let mut build = self.at_end(module, body, header);
        let counter = build.phi(ty, &[(build.int(ty, 0), block)]);
        values.of_var.insert(var, counter.into());
        OpenLoop { header, counter, trips }
    }

    fn close_loop(&self, module: &Module, body: &mut Body, block: Block, open: &OpenLoop) -> Block {
        let (exit, ty) = (new_block_after(body, block), body[open.counter].ty);
        let mut build = self.at_end(module, body, block);
        let one = build.int(ty, 1);
        let next = exactly(&mut build, BinaryOp::Add, open.counter.into(), one);
        let goes_on = build.icmp(IntPredicate::Slt, next, open.trips);
        build.cond_br(goes_on, open.header, exit);
        body.push_entry(open.counter, next, block);
        exit
    }
}

pub(super) fn new_block_after(body: &mut Body, block: Block) -> Block {
    let new = body.create_block(None);
    body.place_block(new, body.next_block(block));
    new
}

/// The `extern __shared__` memory of these launches, one after the other.
pub(super) fn dynamic_local(analysis: &Analysis<'_>, launches: impl Iterator<Item = LaunchId>) -> u64 {
    let sizes = launches.map(|launch| analysis.launch(launch).dynamic_local).filter(|&bytes| bytes > 0);
    sizes.fold(0, |start: u64, bytes| start.next_multiple_of(STORAGE_ALIGN) + bytes)
}
