//! Bringing a copy of a kernel into the one form that is analysed, whichever compiler and options it came from.

use sinter_ir::{AttrKind, Block, Body, Builder, CastOp, Func, Inst, Intrinsic, Module, Op, Position, Value};
use sinter_opt::analysis::named_callee;
use sinter_opt::ipo::inline::{InlineOptions, Series};
use sinter_opt::{Context, Pipeline, scalar};

/// Inlining stops at this many instructions, which also ends recursion.
const LARGEST_BODY: usize = 20_000;
const DEEPEST_CALL: usize = 64;

pub(crate) fn run_passes(module: &mut Module, pipeline: &Pipeline, funcs: &[Func]) {
    pipeline.run_on(module, funcs, &mut Context::default()).expect("the scalar passes do not fail");
}

/// Adds a copy of `kernel` with every call that can be inlined, `noinline` or not, since the callees' accesses and ids
/// must be seen and changed.
pub(super) fn flatten(module: &mut Module, kernel: Func) -> Func {
    let flat = module.clone_function(kernel, [module.global_name(kernel), b".flat"].concat());
    let list = module.function(flat).attrs;
    let attrs = module.retain_attrs(module.attr_sets(list).function(), |attr| attr.kind() != AttrKind::OptNone);
    module.function_mut(flat).attrs = module.with_function_attrs(list, attrs);
    module.edit_body(flat, |module, body| {
        inline_all(module, flat, body);
        drop_assumptions(module, body);
    });
    run_passes(module, &scalar::canonicalize(), &[flat]);
    flat
}

fn inline_all(module: &mut Module, flat: Func, body: &mut Body) {
    // Shallow calls come first, so that what the budget leaves out is deep in the maths.
    let (mut calls, mut series) = (body.insts().collect::<Vec<Inst>>(), Series::default());
    for _ in 0..DEEPEST_CALL {
        for call in std::mem::take(&mut calls) {
            if let Some(callee) = named_callee(module, body, call).filter(|_| body.inst_bound() < LARGEST_BODY)
                && let Ok(inlined) = series.inline(module, body, flat, call, callee, InlineOptions::KEEP_ATTRIBUTES)
            {
                calls.extend(inlined.insts);
            }
        }
    }
    series.finish(module, body);
}

/// Some drivers refuse these intrinsics.
fn drop_assumptions(module: &Module, body: &mut Body) {
    use Intrinsic::{Assume, LifetimeEnd, LifetimeStart, NoAliasScopeDecl};
    for inst in body.insts().collect::<Vec<Inst>>() {
        if matches!(module.called_intrinsic(body, inst), Some(Assume | NoAliasScopeDecl | LifetimeStart | LifetimeEnd))
        {
            Builder::erase(module, body, inst);
        }
    }
}

/// Undoes the spellings that would hide where a pointer comes from, or when a loop ends.
pub(super) fn simplify_index_arithmetic(module: &mut Module, flat: Func) {
    let edit = |module: &mut Module, body: &mut Body| rejoin_pointers(module, body) | test_flags_early(module, body);
    if module.edit_body(flat, edit) == Some(true) {
        run_passes(module, &scalar::canonicalize().function_pass(scalar::Dce::default()), &[flat]);
    }
}

/// A pointer that went through an integer unchanged is that pointer. Rust's slices and unoptimised HIP do this.
fn rejoin_pointers(module: &Module, body: &mut Body) -> bool {
    let mut changed = false;
    for inst in body.insts().filter(|&inst| body[inst].op == Op::Cast(CastOp::IntToPtr)).collect::<Vec<_>>() {
        let Some(number) = body.operand(inst, 0).as_inst() else { continue };
        if body[number].op != Op::Cast(CastOp::PtrToInt) {
            continue;
        }
        let (pointer, ty) = (body.operand(number, 0), body[inst].ty);
        let bits = |ty| module.address_space(ty).map(|space| module.data_layout().pointer_bits(space));
        let spaces = [module.type_of(body, pointer), ty].map(|ty| module.address_space(ty));
        let flat = sinter_gpu::Target::from_triple(&module.triple).map(sinter_gpu::Target::flat_space);
        // Only a global address has the same bits in the flat space.
        let is_same_address = spaces[0] == spaces[1]
            || spaces.iter().all(|&space| space == flat || space == Some(sinter_gpu::Target::GLOBAL_SPACE));
        let width = module.int_width(body[number].ty);
        if is_same_address && width.is_some() && bits(ty) == width && bits(module.type_of(body, pointer)) == width {
            let rejoined = Builder::before(module, body, inst).pointer_cast(pointer, ty);
            body.replace(inst, rejoined);
            changed = true;
        }
    }
    changed
}

/// Where a block only branches on one of its phis, has its predecessors branch on their values of it instead.
///
/// DPC++ writes the loop over a rounded range so: the header tests a flag that the iteration before has computed.
fn test_flags_early(module: &Module, body: &mut Body) -> bool {
    let mut changed = false;
    for header in body.blocks().collect::<Vec<Block>>() {
        let Some(FlagTest { branch, flag, inside, exit }) = FlagTest::of(body, header) else { continue };
        for (value, from) in body.entries(flag).collect::<Vec<(Value, Block)>>() {
            let jump = body.terminator(from).expect("a predecessor has a terminator");
            Builder::before(module, body, jump).cond_br(value, header, exit);
            body.erase(jump);
        }
        body.erase(branch);
        Builder::new(module, body, Position::End(header)).br(inside);
        changed = true;
    }
    changed
}

struct FlagTest {
    branch: Inst,
    flag: Inst,
    inside: Block,
    exit: Block,
}

impl FlagTest {
    /// The exit must simply return, so that it needs none of the header's values.
    fn of(body: &Body, header: Block) -> Option<Self> {
        let branch = body.block_insts(header).find(|&inst| !body[inst].op.is_phi() && !body[inst].op.is_debug())?;
        let (Op::CondBr, &[flag, inside, exit]) = (body[branch].op, body.operands(branch)) else { return None };
        let (flag, inside, exit) = (flag.as_inst()?, inside.as_block()?, exit.as_block()?);
        let only_jumps = |from: Block| body.terminator(from).is_some_and(|last| body[last].op == Op::Br);
        let only_returns = body.first_inst(exit).is_some_and(|first| body[first].op == Op::Ret);
        let is_flag = body[flag].op.is_phi() && body.block_of(flag) == header;
        (is_flag && only_returns && inside != exit && body.predecessors(header).all(only_jumps)).then_some(Self {
            branch,
            flag,
            inside,
            exit,
        })
    }
}
