//! Whether all the work-items that a barrier or collective waits for arrive at it.
//!
//! Divergence starts at the local ids, at loaded data and at whatever else is not understood. It spreads to the values
//! that are computed from these, and from a branch on one to all that lies between the branch and its post-dominator.
//! A branch escapes only if the plan's numbers prove that it cannot tell two of the work-items apart. With 30 rows and
//! a warp for each, `if (4*group + local/32 >= 30) return` splits the last group, but no warp: a shuffle may follow,
//! and a barrier may not.

use sinter_affine::{IntegerSet, Solver};
use sinter_gpu::{Library, Query, Target};
use sinter_ir::{Block, HandleSet, Inst, Module, Op};

use super::evaluate::Evaluator;
use crate::kernel::Kernel;
use crate::space::{Grid, Role, Space, linearize, other};

/// A block with a barrier or collective.
pub(super) struct Wait {
    pub(super) block: Block,
    pub(super) within_sub_group: bool,
}

pub(super) struct Uniformity<'a> {
    pub(super) module: &'a Module,
    pub(super) target: Target,
    pub(super) kernel: &'a Kernel,
    pub(super) solver: &'a Solver,
    pub(super) grid: Grid,
}

impl Uniformity<'_> {
    pub(super) fn all_arrive(&self, waits: &[Wait], evaluator: &mut Evaluator<'_>) -> bool {
        // Warps and wavefronts are runs of the local ids in their linear order. A wavefront has at most 64.
        let sub_group = match self.target {
            Target::Nvptx => 32,
            Target::Amdgcn => 64,
            _ => self.grid.group_size(),
        };
        [(false, self.grid.group_size()), (true, sub_group)].into_iter().all(|(within_sub_group, together)| {
            let blocks: Vec<Block> =
                waits.iter().filter(|wait| wait.within_sub_group == within_sub_group).map(|wait| wait.block).collect();
            blocks.is_empty() || self.grid.group_size() == 1 || self.arrive_in_runs(&blocks, together, evaluator)
        })
    }

    /// Whether each run of `together` work-items reaches `waits` as one.
    fn arrive_in_runs(&self, waits: &[Block], together: u64, evaluator: &mut Evaluator<'_>) -> bool {
        let Kernel { body, flow, .. } = self.kernel;
        let mut pending: Vec<Inst> = body.insts().filter(|&inst| self.is_source(inst)).collect();
        let mut divergent: HandleSet<Inst> = pending.iter().copied().collect();
        while let Some(inst) = pending.pop() {
            let mut affected: Vec<Inst> = body.users(inst).collect();
            let block = body.block_of(inst);
            if body[inst].op.is_terminator() && flow.cfg.is_reachable(block) && flow.cfg.successors(block).len() > 1 {
                let region = self.region(block);
                if !region.iter().any(|block| waits.contains(block)) {
                    let joins = flow.post_dominators.ipdom(block).into_iter().flat_map(|join| body.phis(join));
                    affected.extend(region.iter().flat_map(|&block| body.block_insts(block)).chain(joins));
                } else if !self.is_decided_alike(block, together, evaluator) {
                    return false;
                }
            }
            pending.extend(affected.into_iter().filter(|&user| divergent.insert(user)));
        }
        true
    }

    fn is_source(&self, inst: Inst) -> bool {
        let Kernel { body, queries, inputs, .. } = self.kernel;
        if let Some(site) = queries.get(&inst) {
            return site.query.is_id() && site.query != Query::GroupId;
        }
        match body[inst].op {
            Op::Call(_) => {
                !matches!(Library::called_by(self.module, body, inst), Some(Library::Pure | Library::Integer(..)))
            }
            Op::Load(_) => !inputs.iter().any(|input| input.fields.iter().any(|field| field.inst == inst)),
            Op::Alloca { .. } | Op::Freeze => true,
            op => op.access().is_some(),
        }
    }

    /// The blocks that run or not, or more or less often, depending on the branch that ends `from`.
    fn region(&self, from: Block) -> Vec<Block> {
        let flow = &self.kernel.flow;
        let mut seen: HandleSet<Block> = flow.post_dominators.ipdom(from).into_iter().collect();
        let (mut region, mut pending) = (Vec::new(), vec![from]);
        while let Some(block) = pending.pop() {
            let new: Vec<Block> =
                flow.cfg.successors(block).iter().copied().filter(|&next| seen.insert(next)).collect();
            region.extend(&new);
            pending.extend(new);
        }
        region
    }

    /// Whether two work-items of one run, in the same iterations, surely leave `block` the same way.
    fn is_decided_alike(&self, block: Block, together: u64, evaluator: &mut Evaluator<'_>) -> bool {
        let apart = |var| matches!(Role::of(var), Role::Local | Role::Data).then(|| other(var));
        let run = linearize(Space::own(self.grid).identity().local, self.grid.local).floor_div(together.into());
        let domain = evaluator.domain(block);
        let pair =
            IntegerSet::all([IntegerSet::equal(&run, &run.substitute(&apart)), domain.substitute(&apart), domain]);
        self.kernel.flow.cfg.successors(block).iter().skip(1).all(|&next| {
            let taken = evaluator.branch(block, next);
            self.solver.implies(&(&pair & &taken), &taken.substitute(&apart))
        })
    }
}
