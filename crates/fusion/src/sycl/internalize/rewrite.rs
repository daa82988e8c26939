//! Moving the uses of a checked parameter to another address space, with their indices wrapped.

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{
    Align, AttrKind, BinaryOp, Body, Builder, CastOp, Flags, Func, Handle, Inst, Module, Op, Param, SignatureChange,
    Type, Use, Value,
};

use super::check::classify;
use crate::merge::param_metadata_kinds;
use crate::sycl::request::{Memory, Promotion};

pub(super) fn promote(module: &mut Module, target: Target, func: Func, position: usize, promotion: Promotion) {
    let space = if promotion.memory == Memory::Private { target.private_space() } else { Target::LOCAL_SPACE };
    let mut rewrite = Rewrite { promotion, space, copies: FxHashMap::default(), pending: Vec::new() };
    match promotion.memory {
        Memory::Local => rewrite.retype(module, func, position),
        Memory::Private => {
            let align = Align::covering(
                module.param_attrs(module.function(func).attrs, position).bytes(AttrKind::Align).unwrap_or(1),
            );
            module.edit_body(func, |module, body| {
                let (param, position) = (Param::from_index(position), body.start_of(body.entry()));
                let ty = rewrite.respaced(module, body[param].ty);
                let mut build = Builder::new(module, body, position);
                let bytes = build.int(Type::I64, (promotion.len * promotion.element_size) as i64);
                let storage =
                    build.inst(Op::Alloca { ty: Type::I8, align }, module.pointer_to(Type::I8, space), &[bytes]);
                let storage = build.adapt(storage, ty);
                body.replace_uses(param, storage);
                rewrite.pending.push((func, storage));
            });
        }
    }
    while let Some((func, root)) = rewrite.pending.pop() {
        module.edit_body(func, |module, body| rewrite.follow(module, body, root));
    }
}

struct Rewrite {
    promotion: Promotion,
    space: u32,
    /// The copy of each callee that takes the buffer at a position.
    copies: FxHashMap<(Func, usize), Func>,
    /// Pointers that have moved, and whose uses have yet to.
    pending: Vec<(Func, Value)>,
}

impl Rewrite {
    fn respaced(&self, module: &Module, pointer: Type) -> Type {
        module.pointer_to(module.pointee(pointer).unwrap_or(Type::I8), self.space)
    }

    fn retype(&mut self, module: &mut Module, func: Func, position: usize) {
        let mut change = SignatureChange::new(module, func);
        let param = &mut change.params[position];
        param.ty = self.respaced(module, param.ty);
        // Only part of the buffer is there, and address 0 is valid in some of these spaces.
        let is_stale =
            |kind| matches!(kind, AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull | AttrKind::NonNull);
        param.attrs = module.retain_attrs(param.attrs, |attr| !is_stale(attr.kind()));
        param.metadata.push((module.name("kernel_arg_addr_space"), module.md_int(Type::I32, self.space.into())));
        change.param_metadata = param_metadata_kinds(module, func);
        let ty = change.params[position].ty;
        module.change_signatures(&[change], |build, site| {
            build.pointer_cast(site.old.unwrap_or(build.module.poison(ty).into()), ty)
        });
        self.pending.push((func, Param::from_index(position).into()));
    }

    fn follow(&mut self, module: &mut Module, body: &mut Body, root: Value) {
        // With each pointer goes the index of its element, if that is not 0.
        let mut pointers = vec![(root, None)];
        while let Some((pointer, element)) = pointers.pop() {
            for Use { user, position } in body.uses(pointer).collect::<Vec<Use>>() {
                let element = match body[user].op {
                    Op::Call(_) => {
                        self.pass_on(module, body, user, position);
                        continue;
                    }
                    Op::Gep(source) => self.wrap(module, body, user, source, root, element),
                    Op::Cast(_) => element,
                    _ => continue,
                };
                body[user].ty = self.respaced(module, body[user].ty);
                pointers.push((user.into(), element));
            }
        }
    }

    /// Keeps a step within the owner's elements, and returns the index of the element that it reaches.
    fn wrap(
        &self,
        module: &Module,
        body: &mut Body,
        gep: Inst,
        source: Type,
        root: Value,
        base: Option<Value>,
    ) -> Option<Value> {
        let Promotion { len, element_size, .. } = self.promotion;
        let Some(step) = classify(module, body, gep, source, element_size).filter(|step| step.steps) else {
            return base;
        };
        let mut build = Builder::before(module, body, gep);
        let reduced = |number: i128| Value::from(module.const_int(Type::I64, number.rem_euclid(len.into()) as i64));
        let known = |value: Value| module.as_int(value).and_then(|number| number.to_i128());
        if len == 1 {
            build.body.set_operand(gep, 1, reduced(0));
            return None;
        }
        let written = build.body.operand(gep, 1);
        let own = match step.whole_elements.map(i128::from).or(known(written)) {
            Some(number) => reduced(number),
            None => build.resize(CastOp::SExt, written, Type::I64),
        };
        let index = match (base.map_or(Some(0), known), known(own)) {
            (Some(base), Some(own)) => reduced(base + own),
            _ => {
                let sum = base.map_or(own, |base| build.binary(BinaryOp::Add, base, own));
                build.binary(BinaryOp::URem, sum, build.int(Type::I64, len as i64))
            }
        };
        let element = if step.whole_elements.is_some() { element_type(module, element_size) } else { source };
        let rebased = build.pointing_to(root, element);
        build.body.set_operand(gep, 0, rebased);
        build.body.set_operand(gep, 1, index);
        build.body[gep].op = Op::Gep(element);
        if element != source && module.dialect.typed_pointers {
            // Its users still expect a pointer to the old type.
            let stepped = build.gep(build.body[gep].flags, element, rebased, &[index]);
            build.body.set_operands(gep, &[stepped]);
            (build.body[gep].op, build.body[gep].flags) = (Op::Cast(CastOp::Bitcast), Flags::empty());
        }
        Some(index)
    }

    fn pass_on(&mut self, module: &mut Module, body: &mut Body, call: Inst, argument: usize) {
        let Some(callee) = module.called_function(body, call) else { return };
        let copy = self.copies.get(&(callee, argument)).copied().unwrap_or_else(|| {
            let copy = module.clone_function(callee, Vec::from(module.global_name(callee)));
            self.retype(module, copy, argument);
            *self.copies.entry((callee, argument)).or_insert(copy)
        });
        body.set_operand(call, body.operands(call).len() - 1, copy);
        if let Some(call) = body[call].op.as_call_mut() {
            call.ty = module[copy].value_type();
            call.attrs = module.with_param_attrs(
                call.attrs,
                argument,
                module.attr_sets(module.function(copy).attrs).param(argument),
            );
        }
    }
}

/// A type of exactly `bytes` bytes.
fn element_type(module: &Module, bytes: u64) -> Type {
    let int = u32::try_from(bytes * 8).ok().filter(|&bits| bits <= 128).map(|bits| module.int_type(bits));
    int.filter(|&int| module.alloc_size(int) == Some(bytes)).unwrap_or_else(|| module.array_type(Type::I8, bytes))
}
