//! Rewriting the uses that hide which bytes of an `alloca` they reach.

use sinter_ir::{Access, Body, Builder, Flags, Inst, Module, Op, Position, Type, Value};
use smallvec::SmallVec;

use crate::analysis::{Address, Location, View};
use crate::scalar::edges::ends_in_branch;

/// The most members of an aggregate that is loaded or stored one member at a time.
const MEMBER_LIMIT: usize = 64;
/// How far below a phi a load of it may stand.
const DISTANCE_LIMIT: usize = 32;

/// Splits the loads and stores of aggregates among `insts`, and moves the loads of phis and selects to their operands.
/// Returns false, changing nothing, unless all of them can go.
pub(super) fn remove_obstacles(module: &Module, body: &mut Body, insts: &[Inst]) -> bool {
    let view = View::new(module, body);
    let can_go = |&inst: &Inst| match body[inst].op {
        Op::Phi | Op::Select => is_only_loaded(view, inst),
        _ => leaves(module, accessed_type(view, inst)).is_some(),
    };
    if !insts.iter().all(can_go) {
        return false;
    }
    for &inst in insts {
        match body[inst].op {
            _ if !body.contains(inst) => {}
            Op::Load(access) | Op::Store(access) => split_aggregate(module, body, inst, access),
            _ => load_operands(module, body, inst),
        }
    }
    true
}

fn accessed_type(view: View<'_>, inst: Inst) -> Type {
    view.ty(if let Op::Load(_) = view.body[inst].op { inst.into() } else { view.body.operand(inst, 0) })
}

struct Leaf {
    path: SmallVec<[u32; 4]>,
    ty: Type,
    offset: u64,
}

/// The scalars and vectors in `ty`, unless they are too many.
fn leaves(module: &Module, ty: Type) -> Option<Vec<Leaf>> {
    let (mut leaves, mut pending, mut seen) = (Vec::new(), vec![Leaf { path: SmallVec::new(), ty, offset: 0 }], 0);
    while let Some(outer) = pending.pop() {
        if !module.is_aggregate(outer.ty) {
            module.store_size(outer.ty)?;
            leaves.push(outer);
            continue;
        }
        for index in (0..module.member_count(outer.ty)?).rev() {
            seen = Some(seen + 1).filter(|&seen| seen <= MEMBER_LIMIT)?;
            let path = outer.path.iter().copied().chain([index as u32]).collect();
            let offset = outer.offset + module.member_offset(outer.ty, index)?;
            pending.push(Leaf { path, ty: module.member_type(outer.ty, index)?, offset });
        }
    }
    Some(leaves)
}

/// `pointer` moved on by `offset` bytes, within its object.
pub(super) fn advance(build: &mut Builder<'_>, pointer: Value, offset: u64) -> Value {
    if offset == 0 {
        return pointer;
    }
    let module = build.module;
    let space = module.address_space(build.type_of(pointer)).unwrap_or(0);
    let index = if module.data_layout().index_bits(space) > 32 { Type::I64 } else { Type::I32 };
    build.gep(Flags::GEP_INBOUNDS, Type::I8, pointer, &[build.int(index, offset as i64)])
}

fn split_aggregate(module: &Module, body: &mut Body, inst: Inst, access: Access) {
    let ty = accessed_type(View::new(module, body), inst);
    let (stored, pointer) = match *body.operands(inst) {
        [value, pointer] => (Some(value), pointer),
        _ => (None, body.operand(inst, 0)),
    };
    let mut build = Builder::before(module, body, inst);
    let mut loaded = Value::from(module.undef(ty));
    for Leaf { path, ty, offset } in leaves(module, ty).unwrap_or_default() {
        let (address, align) = (advance(&mut build, pointer, offset), access.align.at_offset(offset));
        if let Some(whole) = stored {
            let member = build.extract_value(whole, &path);
            build.store(member, address, align);
        } else {
            let member = build.load(ty, address, align);
            loaded = build.insert_value(loaded, member, &path);
        }
    }
    body.replace(inst, loaded);
}

/// Whether every use of a phi or select is a load that each of its operands could serve instead.
fn is_only_loaded(view: View<'_>, choice: Inst) -> bool {
    let View { module, body } = view;
    let is_phi = body[choice].op.is_phi();
    let can_move = |load: Inst| {
        let size = module.store_size(body[load].ty);
        let mut pointers = body.operands(choice).iter().filter(|&&operand| module.is_pointer(view.ty(operand)));
        matches!(body[load].op, Op::Load(_))
            && module.is_simple_access(body, load)
            && pointers.all(|&pointer| is_always_readable(view, pointer, size))
            && (!is_phi || follows_phis_without_writes(view, choice, load))
    };
    body.users(choice).all(can_move) && (!is_phi || body.targets(choice).all(|from| ends_in_branch(body, from)))
}

fn is_always_readable(view: View<'_>, pointer: Value, size: Option<u64>) -> bool {
    let (module, address) = (view.module, Address::of(view, pointer));
    let object = match view.definition(address.base) {
        Some((Op::Alloca { ty, .. }, &[count])) if module.as_u64(count) == Some(1) => Some(ty),
        _ => address
            .base
            .as_global()
            .filter(|&global| module.is_defined(global))
            .map(|global| module[global].value_type()),
    };
    let whole = Location::new(view, address.base, object.and_then(|ty| module.alloc_size(ty)));
    whole.covers(&Location { address, size })
}

fn follows_phis_without_writes(view: View<'_>, phi: Inst, load: Inst) -> bool {
    let earlier = std::iter::successors(view.body.prev_inst(load), |&inst| view.body.prev_inst(inst));
    let mut between = earlier.filter(|&inst| !view.body[inst].op.is_debug()).take(DISTANCE_LIMIT);
    between.find(|&inst| inst == phi || view.memory_access(inst).writes()) == Some(phi)
}

/// Replaces each load of a chosen pointer with a choice between loads.
fn load_operands(module: &Module, body: &mut Body, choice: Inst) {
    for load in body.users(choice).collect::<Vec<_>>() {
        let (ty, operands) = (body[load].ty, body.operands(choice).to_vec());
        // The load's alignment was a promise about the chosen pointer alone.
        let read = |build: &mut Builder<'_>, pointer: Value| {
            let address = Address::of(View::new(module, build.body), pointer);
            let base = match address.base.as_inst().map(|inst| build.body[inst].op) {
                Some(Op::Alloca { align, .. }) => Some(align),
                _ => address.base.as_global().and_then(|global| module[global].symbol.align),
            };
            build.load(ty, pointer, base.unwrap_or(sinter_ir::Align::ONE).at_offset(address.offset as u64))
        };
        let mut build = Builder::before(module, body, load);
        let value = if build.body[choice].op.is_phi() {
            let mut entries: Vec<_> = build.body.entries(choice).collect();
            let mut loads = rustc_hash::FxHashMap::default();
            for (value, from) in &mut entries {
                build.position = build.body.before_terminator(*from);
                *value = *loads.entry(*from).or_insert_with(|| read(&mut build, *value));
            }
            build.position = Position::Before(choice);
            build.phi(ty, &entries).into()
        } else {
            let (yes, no) = (read(&mut build, operands[1]), read(&mut build, operands[2]));
            build.select(operands[0], yes, no)
        };
        body.replace(load, value);
    }
    Builder::erase(module, body, choice);
}
