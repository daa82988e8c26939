//! The parameters of a flattened kernel. Pointers inside by-value arguments become parameters of their own.

use sinter_gpu::plan::{Arg, Launch};
use sinter_gpu::{ParamKind, Target};
use sinter_ir::{
    Align, AttrKind, Body, Builder, CastOp, Func, Handle, Inst, Intrinsic, Module, NewParam, Op, Param,
    SignatureChange, Type, Value,
};
use sinter_opt::scalar;

use super::flatten;
use crate::ids::{ArgId, ArgPart};
use crate::merge::erase_pointee;

/// A parameter of a flattened kernel.
#[derive(Debug, Clone)]
pub(crate) struct Input {
    pub(crate) arg: ArgId,
    pub(crate) part: ArgPart,
    pub(crate) kind: ParamKind,
    pub(crate) passing: Passing,
    /// The alignment of its place among the arguments.
    pub(crate) align: u64,
    /// The instructions that read a fixed part of a by-value argument.
    pub(crate) fields: Vec<Field>,
    /// Whether its value is sure to be known wherever it is used, so that it can be baked in.
    pub(crate) is_plain_data: bool,
}

/// How a parameter is passed. Those of different kernels can be one if they get the same value in the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Passing {
    /// Typed pointers are alike whatever they point to.
    ty: Type,
    pub(crate) is_constant: bool,
}

impl Passing {
    fn of(module: &Module, target: Target, ty: Type) -> Self {
        Self { ty: erase_pointee(module, ty), is_constant: module.address_space(ty) == Some(target.constant_space()) }
    }
}

/// A load from a `byval` parameter, or an `extractvalue` of an aggregate one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Field {
    pub(crate) inst: Inst,
    pub(crate) offset: u64,
}

/// Where the by-value arguments of a launch hold pointers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct PointerLayout(Vec<(ArgId, u64)>);

impl Input {
    /// Whether it is passed as bytes that could be a constant instead.
    pub(crate) fn is_value(&self) -> bool {
        self.is_plain_data && matches!(self.kind, ParamKind::Value(_) | ParamKind::Indirect(_))
    }
}

impl PointerLayout {
    pub(crate) fn of(launch: &Launch) -> Self {
        let mut places = Vec::new();
        for (index, arg) in launch.args.iter().enumerate() {
            if let Arg::Bytes { pointers, .. } = arg {
                places.extend(pointers.iter().map(|pointer| (ArgId::new(index), pointer.at)));
            }
        }
        Self(places)
    }

    fn within(&self, arg: ArgId) -> impl Iterator<Item = u64> {
        self.0.iter().filter(move |place| place.0 == arg).map(|place| place.1)
    }
}

/// How a body uses a by-value parameter.
#[derive(Default)]
struct Uses {
    fields: Vec<Field>,
    /// Whether it also reads parts that are not fixed.
    reads_anywhere: bool,
    /// Whether it may write the value, or let its address get away.
    may_write: bool,
}

impl Uses {
    fn of(module: &Module, body: &Body, param: Param, kind: ParamKind) -> Self {
        let mut uses = Self::default();
        let mut pending: Vec<(Value, Option<u64>)> = vec![(param.into(), Some(0))];
        while let Some((value, offset)) = pending.pop() {
            for used in body.uses(value) {
                let (inst, operands) = (used.user, body.operands(used.user));
                let mut read = |offset: Option<u64>| match offset {
                    Some(offset) => uses.fields.push(Field { inst, offset }),
                    None => uses.reads_anywhere = true,
                };
                match (kind, body[inst].op, used.position) {
                    (ParamKind::Value(_), Op::ExtractValue(path), _) => {
                        let within = member_offset(module, module.type_of(body, value), module.indices(path));
                        let offset = offset.zip(within).map(|(offset, within)| offset + within);
                        if module.is_aggregate(body[inst].ty) {
                            pending.push((inst.into(), offset))
                        } else {
                            read(offset)
                        }
                    }
                    (ParamKind::Value(_), ..) => read(None),
                    (_, Op::Load(_), _) => read(offset),
                    (_, Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), _) => pending.push((inst.into(), offset)),
                    (_, Op::Gep(source), 0) => {
                        let step = module.gep_offset(source, &operands[1..]);
                        pending.push((inst.into(), offset.zip(step).and_then(|(at, by)| at.checked_add_signed(by))));
                    }
                    (_, _, 1) if module.called_intrinsic(body, inst) == Some(Intrinsic::Memcpy) => read(None),
                    _ => (uses.reads_anywhere, uses.may_write) = (true, true),
                }
            }
        }
        uses
    }
}

fn member_offset(module: &Module, mut ty: Type, path: &[u32]) -> Option<u64> {
    let mut offset = 0;
    for &index in path {
        offset += module.member_offset(ty, index.into())?;
        ty = module.member_type(ty, index.into())?;
    }
    Some(offset)
}

/// Gives `flat` a parameter for each pointer that it reads from a by-value argument, and describes all its parameters.
/// A value whose pointers may be read in some other way keeps them, and they then count as of unknown origin.
pub(super) fn separate(module: &mut Module, target: Target, flat: Func, pointers: &PointerLayout) -> Vec<Input> {
    let count = module.signature(flat).params.len();
    let kinds: Vec<ParamKind> = (0..count).map(|position| ParamKind::of(module, flat, position)).collect();
    copy_written_values(module, flat, &kinds);

    let body = module.body(flat).expect("a flattened kernel has a body");
    let pointer_size = u64::from(module.data_layout().pointer_bits(Target::GLOBAL_SPACE) / 8);
    let (mut inputs, mut taken_out) = (Vec::new(), Vec::new());
    for (param, &kind) in body.params().zip(&kinds) {
        let arg = ArgId::new(param.index());
        let passing = Passing::of(module, target, body[param].ty);
        let align = match kind {
            ParamKind::Indirect(ty) => module.align_of(ty).bytes().max(16),
            _ => module.align_of(body[param].ty).bytes(),
        };
        let mut input =
            Input { arg, part: ArgPart::Whole, kind, passing, align, fields: Vec::new(), is_plain_data: false };
        if let ParamKind::Value(_) | ParamKind::Indirect(_) = kind {
            let Uses { mut fields, reads_anywhere, .. } = Uses::of(module, body, param, kind);
            let size = |field: &Field| module.store_size(body[field.inst].ty).unwrap_or(u64::MAX);
            let touches = |field: &Field, at: u64| {
                field.offset < at + pointer_size && at < field.offset.saturating_add(size(field))
            };
            let is_exactly = |field: &Field, at: u64| {
                let ty = body[field.inst].ty;
                let is_address = module.int_width(ty).is_some()
                    || [Target::GLOBAL_SPACE, target.flat_space()].map(Some).contains(&module.address_space(ty));
                field.offset == at && size(field) == pointer_size && is_address
            };
            let is_separable =
                |at| !reads_anywhere && fields.iter().all(|field| !touches(field, at) || is_exactly(field, at));
            input.is_plain_data = pointers.within(arg).all(is_separable);
            for at in pointers.within(arg).filter(|_| input.is_plain_data) {
                let reads: Vec<Inst> =
                    fields.extract_if(.., |field| field.offset == at).map(|field| field.inst).collect();
                taken_out.push(TakenOut { arg, at, reads });
                input.part = ArgPart::WithoutPointers;
            }
            input.fields = fields;
        }
        inputs.push(input);
    }
    inputs.extend(taken_out.iter().map(|pointer| Input {
        arg: pointer.arg,
        part: ArgPart::Pointer(pointer.at),
        kind: ParamKind::Buffer,
        passing: Passing::of(module, target, pointer_type(module, target)),
        align: pointer_size,
        fields: Vec::new(),
        is_plain_data: false,
    }));
    pass_pointers_apart(module, target, flat, &taken_out);
    inputs
}

/// A pointer within a by-value argument, and the instructions that read it.
struct TakenOut {
    arg: ArgId,
    at: u64,
    reads: Vec<Inst>,
}

/// The type of a kernel's parameter for a buffer. CUDA's are flat pointers.
fn pointer_type(module: &Module, target: Target) -> Type {
    module.pointer_to(Type::I8, if target == Target::Nvptx { 0 } else { Target::GLOBAL_SPACE })
}

fn pass_pointers_apart(module: &mut Module, target: Target, flat: Func, pointers: &[TakenOut]) {
    if pointers.is_empty() {
        return;
    }
    let ty = pointer_type(module, target);
    let mut change = SignatureChange::new(module, flat);
    let first = change.params.len();
    change.params.extend(pointers.iter().map(|_| NewParam::new(ty)));
    module.change_signatures(&[change], |_, _| unreachable!("nothing calls a flattened kernel"));
    module.edit_body(flat, |module, body| {
        for (position, pointer) in (first..).zip(pointers) {
            for &read in &pointer.reads {
                let (param, ty) = (Param::from_index(position), body[read].ty);
                let mut build = Builder::before(module, body, read);
                let value = if module.is_pointer(ty) {
                    build.pointer_cast(param, ty)
                } else {
                    build.cast(CastOp::PtrToInt, param, ty)
                };
                body.replace(read, value);
            }
        }
    });
}

/// Takes `byval` off the parameters, and gives the body a copy of each one that it may write.
/// Inlining then copies nothing, and what is loaded from a parameter is what the host passed.
fn copy_written_values(module: &mut Module, flat: Func, kinds: &[ParamKind]) {
    let mut has_copies = false;
    for (position, &kind) in kinds.iter().enumerate() {
        let list = module.function(flat).attrs;
        let (ParamKind::Indirect(ty), true) = (kind, module.param_attrs(list, position).has(AttrKind::ByVal)) else {
            continue;
        };
        let stated = module.param_attrs(list, position).bytes(AttrKind::Align).and_then(Align::new);
        let (param, align) = (Param::from_index(position), stated.unwrap_or(module.align_of(ty)));
        let attrs = module.retain_attrs(module.attr_sets(list).param(position), |attr| attr.kind() != AttrKind::ByVal);
        module.function_mut(flat).attrs = module.with_param_attrs(list, position, attrs);
        module.edit_body(flat, |module, body| {
            if Uses::of(module, body, param, kind).may_write {
                let (users, start) = (body.uses(param).collect::<Vec<_>>(), body.start_of(body.entry()));
                let (mut build, own_align) =
                    (Builder::new(module, body, start), align.max(module.preferred_align_of(ty)));
                let copy = build.alloca(ty, own_align);
                build.memcpy((copy, own_align), (param.into(), align), module.store_size(ty).unwrap_or(0));
                let copy = build.pointer_cast(copy, build.body[param].ty);
                users.into_iter().for_each(|used| body.set_operand(used.user, used.position, copy));
                has_copies = true;
            }
        });
    }
    if has_copies {
        flatten::run_passes(module, &scalar::canonicalize(), &[flat]);
    }
}
