//! Moving a promoted temporary: its accesses in each launch's code, and then its storage in the fused kernel.
//!
//! Until the launches share a function, the buffer's parameter, cast to the new address space, stands for the storage.

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{
    BinaryOp, Body, Builder, CastOp, Flags, Func, GepStep, GlobalData, GlobalKind, HandleSet, Inst, Linkage, Module,
    Op, Param, Position, Type, Use, Value, Variable,
};

use super::promotion::{Folding, Promoted};
use crate::sycl::Memory;

impl Promoted {
    fn pointer_type(&self, module: &Module) -> Type {
        module.pointer_to(
            Type::I8,
            if self.memory == Memory::Private { module.data_layout().alloca_space() } else { Target::LOCAL_SPACE },
        )
    }

    /// Makes the accesses of one launch go through `params`, which are all the buffer, to their folded places.
    pub(super) fn redirect(&self, module: &Module, body: &mut Body, launch: usize, params: &[Param]) {
        let own = || self.accesses.iter().filter(|access| access.0 == launch);
        let varying = own()
            .filter(|access| access.2.is_none())
            .map(|access| body.operand(access.1.user, access.1.position))
            .collect();
        let offsets = mirror_as_offsets(module, body, varying);
        let old: Vec<Value> = own().map(|access| body.operand(access.1.user, access.1.position)).collect();
        params.iter().for_each(|&param| body.replace_uses(param, module.poison(body[param].ty)));
        let position = body.start_of(body.entry());
        let storage = Builder::new(module, body, position).pointer_cast(params[0], self.pointer_type(module));

        for (&(_, Use { user, position }, slot), pointer) in own().zip(old) {
            let mut build = Builder::before(module, body, user);
            let slot = match slot {
                Some(slot) => build.int(Type::I64, slot as i64),
                None => self.folding.slot(&mut build, offsets[&pointer]),
            };
            let ty = build.type_of(if position == 0 { user.into() } else { build.body.operand(user, 0) });
            let place = build.gep(Flags::GEP_INBOUNDS, Type::I8, storage, &[slot]);
            let place = build.pointing_to(place, ty);
            body.set_operand(user, position, place);
            if let Op::Load(access) | Op::Store(access) = &mut body[user].op {
                access.align = access.align.at_offset(self.folding.window);
            }
        }
    }

    /// Makes the storage in the fused kernel, and puts it in place of what has stood for it.
    pub(super) fn allocate(&self, module: &mut Module, func: Func, body: &mut Body, name: &str, params: &[Param]) {
        let (element, align) = self.element;
        let len = self.folding.size() / module.alloc_size(element).unwrap_or(1);
        let ty = if len == 1 { element } else { module.array_type(element, len) };
        let variable = (self.memory == Memory::Local).then(|| {
            let kind = GlobalKind::Variable(Variable::new(Some(module.undef(ty))));
            let mut data =
                GlobalData::new(Some(local_name(module, func, name.as_bytes())), ty, Target::LOCAL_SPACE, kind);
            (data.symbol.linkage, data.symbol.align) = (Linkage::Internal, Some(align));
            module.add_global(data)
        });
        let position = body.start_of(body.entry());
        let mut build = Builder::new(module, body, position);
        let storage = variable.map(Value::from).unwrap_or_else(|| {
            let alloca = build.alloca(ty, align);
            build.named(alloca, name)
        });
        for index in (0..len).filter(|_| self.is_zeroed) {
            let place = build.gep(Flags::GEP_INBOUNDS, element, storage, &[build.int(Type::I64, index as i64)]);
            build.store(module.const_zero(element), place, module.align_of(element));
        }
        let storage = build.pointer_cast(storage, self.pointer_type(module));
        let mut pending: Vec<Value> = params.iter().map(|&param| param.into()).collect();
        while let Some(stand_in) = pending.pop() {
            if module.type_of(body, stand_in) == self.pointer_type(module) {
                body.replace_uses(stand_in, storage);
            } else {
                pending
                    .extend(body.users(stand_in).filter(|&user| matches!(body[user].op, Op::Cast(_))).map(Value::from));
            }
        }
    }
}

/// Drivers tell which kernel a variable in local memory belongs to by the start of its name.
pub(super) fn local_name(module: &Module, kernel: Func, own: &[u8]) -> sinter_ir::Name {
    let own: Vec<u8> = own.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }).collect();
    module.name([module.global_name(kernel), b".", &own].concat())
}

impl Folding {
    fn slot(self, build: &mut Builder<'_>, offset: Value) -> Value {
        let by = |build: &mut Builder<'_>, op, value: Value, number: u64| {
            build.binary(op, value, build.int(Type::I64, number as i64))
        };
        let column = by(build, BinaryOp::URem, offset, self.window);
        if self.rows == 1 {
            return column;
        }
        let steps = [(BinaryOp::UDiv, self.pitch), (BinaryOp::URem, self.rows), (BinaryOp::Mul, self.window)];
        let row = steps.into_iter().fold(offset, |value, (op, number)| by(build, op, value, number));
        build.binary(BinaryOp::Add, row, column)
    }
}

/// Computes beside each of `pointers`, and those that they come from, its distance from its parameter as an `i64`.
fn mirror_as_offsets(module: &Module, body: &mut Body, pointers: Vec<Value>) -> FxHashMap<Value, Value> {
    let zero = Value::from(module.const_int(Type::I64, 0));
    let mut offsets: FxHashMap<Value, Value> = pointers.iter().map(|&pointer| (pointer, zero)).collect();
    let (mut pending, mut seen, mut mirrors) = (pointers, HandleSet::<Inst>::default(), Vec::new());
    while let Some(pointer) = pending.pop() {
        let Some(inst) = pointer.as_inst().filter(|&inst| seen.insert(inst)) else { continue };
        // The pointers among the mirror's operands are swapped for their own mirrors once all exist.
        let (operands, mut build) = (body.operands(inst).to_vec(), Builder::new(module, body, Position::Before(inst)));
        let mirror = match build.body[inst].op {
            op @ (Op::Phi | Op::Select) => build.inst(op, Type::I64, &operands),
            Op::Gep(source) => {
                let distance =
                    module.gep_steps(source, &operands[1..]).into_iter().flatten().fold(zero, |sum, step| {
                        let (index, stride) = match step {
                            GepStep::Field(offset) => (build.int(Type::I64, 1), offset),
                            GepStep::Element { index, stride } => {
                                (build.resize(CastOp::SExt, index, Type::I64), stride)
                            }
                        };
                        let step = build.binary(BinaryOp::Mul, index, build.int(Type::I64, stride as i64));
                        build.binary(BinaryOp::Add, step, sum)
                    });
                build.inst(Op::Binary(BinaryOp::Add), Type::I64, &[operands[0], distance])
            }
            // Any other pointer comes in on a path that this launch never takes.
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Freeze => {
                build.inst(Op::Binary(BinaryOp::Add), Type::I64, &[operands[0], zero])
            }
            _ => continue,
        };
        offsets.insert(pointer, mirror.into());
        mirrors.push(mirror);
        pending.extend(operands.into_iter().filter(|&operand| module.is_pointer(module.type_of(body, operand))));
    }
    for mirror in mirrors {
        let is_pointer = |&operand: &Value| module.is_pointer(module.type_of(body, operand));
        let operands: Vec<Value> = body
            .operands(mirror)
            .iter()
            .map(|operand| if is_pointer(operand) { offsets.get(operand).copied().unwrap_or(zero) } else { *operand })
            .collect();
        body.set_operands(mirror, &operands);
    }
    offsets
}
