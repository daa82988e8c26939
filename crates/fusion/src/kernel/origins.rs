//! What each pointer of a body may point into.

use rustc_hash::FxHashMap;
use sinter_gpu::{Builtin, Target};
use sinter_ir::{Body, CastOp, Const, ConstKind, Global, Handle, Inst, Module, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::flow::Flow;
use crate::ids::InputId;

/// The object that a pointer is derived from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Input(InputId),
    /// A variable in global memory that may be written.
    Variable(Global),
    /// A constant, or the description of the launch.
    ReadOnly,
    Private,
    Local,
    Null,
    /// It may point into any buffer or variable.
    Unknown,
}

/// Past this many, a pointer counts as of unknown origin.
const MOST_ORIGINS: usize = 16;

pub(crate) type OriginList = SmallVec<[Origin; 2]>;

pub(crate) struct Origins {
    target: Target,
    of_inst: FxHashMap<Inst, OriginList>,
}

/// The pointers that the result of `inst` is computed from, if it is not a new one.
pub(crate) fn derived_from(body: &Body, inst: Inst) -> Option<SmallVec<[Value; 2]>> {
    let operands = body.operands(inst);
    match body[inst].op {
        Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Some(operands[..1].into()),
        Op::Select => Some(operands[1..].into()),
        Op::Phi => Some(body.entries(inst).map(|entry| entry.0).collect()),
        Op::Freeze => Some(operands.into()),
        _ => None,
    }
}

impl Origins {
    pub(super) fn new(module: &Module, target: Target, body: &Body, flow: &Flow) -> Self {
        let mut origins = Self { target, of_inst: FxHashMap::default() };
        let insts = flow.order.iter().flat_map(|&block| body.block_insts(block));
        let mut pending: Vec<Inst> = insts.filter(|&inst| module.is_pointer(body[inst].ty)).collect();
        pending.reverse();
        while let Some(inst) = pending.pop() {
            let found: OriginList = match derived_from(body, inst) {
                Some(sources) => sources.into_iter().flat_map(|source| origins.of(module, body, source)).collect(),
                None => [origins.of_new_pointer(module, body, inst)].into_iter().collect(),
            };
            let is_new = !origins.of_inst.contains_key(&inst);
            let known = origins.of_inst.entry(inst).or_default();
            let count = known.len();
            for origin in found {
                let origin =
                    if known.len() < MOST_ORIGINS || known.contains(&origin) { origin } else { Origin::Unknown };
                known.extend((!known.contains(&origin)).then_some(origin));
            }
            if is_new || known.len() > count {
                pending.extend(body.users(inst).filter(|user| origins.of_inst.contains_key(user)));
            }
        }
        origins
    }

    /// None for a pointer that is undefined.
    pub(crate) fn of(&self, module: &Module, body: &Body, pointer: Value) -> OriginList {
        match pointer.kind() {
            _ if !module.is_pointer(module.type_of(body, pointer)) => [Origin::Unknown].into_iter().collect(),
            ValueKind::Inst(inst) => self.of_inst.get(&inst).cloned().unwrap_or_default(),
            ValueKind::Param(param) => [Origin::Input(InputId::new(param.index()))].into_iter().collect(),
            ValueKind::Const(constant) => self.of_constant(module, constant).into_iter().collect(),
            _ => OriginList::new(),
        }
    }

    fn of_new_pointer(&self, module: &Module, body: &Body, inst: Inst) -> Origin {
        let space = module.address_space(body[inst].ty);
        let is_private = space == Some(self.target.private_space()) && space != Some(self.target.flat_space());
        match body[inst].op {
            Op::Alloca { .. } => Origin::Private,
            _ if is_private => Origin::Private,
            _ if space == Some(Target::LOCAL_SPACE) => Origin::Local,
            _ if matches!(Builtin::called_by(module, body, inst), Some(Builtin::Record(_))) => Origin::ReadOnly,
            _ => Origin::Unknown,
        }
    }

    fn of_constant(&self, module: &Module, mut constant: Const) -> Option<Origin> {
        while let ConstKind::Expr(expr) = &module.constant(constant).kind
            && let Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) = expr.op
        {
            constant = expr.operands[0];
        }
        let Some(global) = constant.as_global() else {
            return match module.constant(constant).kind {
                ConstKind::Undef | ConstKind::Poison => None,
                ConstKind::Zero => Some(Origin::Null),
                _ => Some(Origin::Unknown),
            };
        };
        Some(match module[global].as_variable() {
            // An alias may stand for any variable.
            None => Origin::Unknown,
            Some(_) if module[global].address_space() == Target::LOCAL_SPACE => Origin::Local,
            Some(variable) if variable.constant || module.global_name(global).starts_with(b"__spirv_BuiltIn") => {
                Origin::ReadOnly
            }
            Some(_) => Origin::Variable(global),
        })
    }
}
