//! Giving pointers their pointees, in a copy in which each `ptr` has become an `i8*`.
//!
//! A pointer stays that wherever it is stored, passed or merged. Only what LLVM types by itself gets another pointee:
//! the address of a global, an `alloca`, a `getelementptr`, and a parameter whose attribute or intrinsic names one.
//! Casts go wherever the two kinds meet.

use rustc_hash::FxHashMap;

use crate::attr::{Attr, AttrKind};
use crate::body::{Body, Position};
use crate::builder::Builder;
use crate::constant::ConstKind;
use crate::dialect::intrinsics::after_stem;
use crate::global::GlobalKind;
use crate::handle::{AttrList, Block, Func, Global, Inst, Type};
use crate::module::Module;
use crate::op::{Call, CastOp, Op};
use crate::types::{Signature, TypeKind};
use crate::value::{Const, Value};

pub(super) fn add_casts(module: &mut Module) {
    // The type that each function was called with, before its parameters got their pointees.
    let plain_types: FxHashMap<Func, Type> = module.functions().map(|func| (func, module[func].value_type())).collect();
    retype_functions(module);
    for global in module.globals().collect::<Vec<Global>>() {
        cast_operands_of_global(module, global);
    }
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            let mut caster = Caster {
                module,
                body,
                plain_types: &plain_types,
                plain: FxHashMap::default(),
                casts: FxHashMap::default(),
            };
            caster.body(func);
        });
        name_after_pointees(module, func);
    }
}

/// `pointer`, or each of its lanes, pointing to `pointee`.
fn pointing_to(module: &Module, pointer: Type, pointee: Type) -> Type {
    match module.address_space(module.scalar_type(pointer)) {
        Some(space) => module.shaped_like(pointer, module.pointer_to(pointee, space)),
        None => pointer,
    }
}

/// The function type `ty`, with the pointees that the attributes of its parameters name.
fn with_stated_pointees(module: &Module, ty: Type, attrs: AttrList) -> Type {
    let mut signature = module.as_signature(ty).expect("functions and calls have function types").clone();
    for (position, param) in signature.params.iter_mut().enumerate() {
        if let Some(pointee) = stated_pointee(module, attrs, position) {
            *param = pointing_to(module, *param, pointee);
        }
    }
    module.intern_type(TypeKind::Function(signature))
}

fn stated_pointee(module: &Module, attrs: AttrList, position: usize) -> Option<Type> {
    module.param_attrs(attrs, position).iter().find_map(|attr| match attr {
        Attr::Type(_, pointee) => Some(pointee),
        Attr::Flag(AttrKind::SwiftError) => Some(module.pointer_to(Type::I8, 0)),
        _ => None,
    })
}

/// The parameter of an intrinsic that may not be an `i8*`, and what it points to.
fn fixed_pointee(module: &Module, name: &[u8], signature: &Signature) -> Option<(usize, Type)> {
    let is = |stems: &[&str]| stems.iter().any(|stem| after_stem(name, stem).is_some());
    let (result, stored, slot) = (signature.result, *signature.params.first()?, module.pointer_to(Type::I8, 0));
    Some(match () {
        () if is(&["masked.load", "nvvm.ldg.global", "nvvm.ldu.global", "nvvm.atomic"]) => (0, result),
        () if is(&["amdgcn.atomic", "amdgcn.ds.fadd", "amdgcn.ds.fmin", "amdgcn.ds.fmax"]) => (0, result),
        () if is(&["masked.gather", "masked.expandload", "matrix.column.major.load"]) => {
            (0, module.scalar_type(result))
        }
        () if is(&["masked.store"]) => (1, stored),
        () if is(&["masked.scatter", "masked.compressstore", "matrix.column.major.store"]) => {
            (1, module.scalar_type(stored))
        }
        () if is(&["nvvm.mbarrier", "nvvm.cp.async.mbarrier"]) => (0, Type::I64),
        () if is(&["gcroot"]) => (0, slot),
        () if is(&["stackprotector"]) => (1, slot),
        () => return None,
    })
}

fn retype_functions(module: &mut Module) {
    let mut retyped = Vec::new();
    for func in module.functions() {
        let mut signature = module.signature(func).clone();
        if let Some((position, pointee)) = fixed_pointee(module, module.global_name(func), &signature)
            && let Some(param) = signature.params.get_mut(position)
        {
            *param = pointing_to(module, *param, pointee);
        }
        let ty = with_stated_pointees(
            module,
            module.intern_type(TypeKind::Function(signature)),
            module.function(func).attrs,
        );
        retyped.extend((ty != module[func].value_type()).then_some((func, ty)));
    }
    // Every use of a function is a cast to `i8*`, which holds whatever type the function has.
    retyped.into_iter().for_each(|(func, ty)| module.set_value_type(func, ty));
}

/// `constant` as the pointer type `ty`, through at most one `bitcast`.
fn recast(module: &Module, constant: Const, ty: Type) -> Const {
    module.const_pointer_cast(module.without_bitcast(constant), ty)
}

fn cast_operands_of_global(module: &mut Module, global: Global) {
    let (data, address) = (&module[global], module.const_type(global.into()));
    module[global].kind = match data.kind {
        GlobalKind::Alias(target) => GlobalKind::Alias(recast(module, target, address)),
        GlobalKind::IFunc(resolver) => {
            let ty = pointing_to(module, module.const_type(resolver), module.function_type(address, &[]));
            GlobalKind::IFunc(recast(module, resolver, ty))
        }
        _ if matches!(module.global_name(global), b"llvm.global_ctors" | b"llvm.global_dtors") => {
            return retype_constructors(module, global);
        }
        _ => return,
    };
}

/// The second field of each entry is a `void ()*`.
fn retype_constructors(module: &mut Module, global: Global) {
    let ty = module[global].value_type();
    let Some(entry) = module.member_type(ty, 0).and_then(|entry| module.struct_body(entry)) else { return };
    let (mut fields, len) = (entry.fields.to_vec(), module.member_count(ty).unwrap_or(0));
    let Some(function) = fields.get_mut(1) else { return };
    *function = pointing_to(module, *function, module.function_type(Type::VOID, &[]));
    let entry = module.struct_type(&fields);
    let retyped = |old: Const| {
        let mut members: Vec<Const> = (0..).map_while(|index| module.const_member(old, index)).collect();
        members[1] = recast(module, members[1], fields[1]);
        module.const_aggregate(entry, &members)
    };
    let (ty, list) =
        (module.array_type(entry, len), module[global].as_variable().and_then(|variable| variable.initializer));
    let entries = |list| (0..).map_while(|index| module.const_member(list, index)).map(retyped).collect::<Vec<_>>();
    let list = list.map(|list| module.const_aggregate(ty, &entries(list)));
    module.set_value_type(global, ty);
    if let GlobalKind::Variable(variable) = &mut module[global].kind {
        variable.initializer = list;
    }
}

/// `llvm.memcpy.p0i8.p1i8.i64` for `llvm.memcpy.p0.p1.i64`.
fn name_after_pointees(module: &mut Module, func: Func) {
    if module.intrinsic(func).is_none() {
        return;
    }
    let fixed = fixed_pointee(module, module.global_name(func), module.signature(func));
    let pointee = module.overload_name(fixed.map_or(Type::I8, |(_, pointee)| pointee));
    let is_pointer = |part: &str| {
        let lane = part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        lane.strip_prefix('p').is_some_and(|space| space.parse::<u32>().is_ok())
    };
    let old = module.global_text(func);
    let parts: Vec<&str> = old.split('.').collect();
    // The pointer that is accessed is named last; any other is a value.
    let last = parts.iter().rposition(|part| is_pointer(part));
    let spell = |(position, &part): (usize, &&str)| match is_pointer(part) {
        true => format!("{part}{}", if Some(position) == last { &pointee } else { "i8" }),
        false => part.to_owned(),
    };
    if last.is_some() {
        let name = module.name(parts.iter().enumerate().map(spell).collect::<Vec<_>>().join("."));
        module.rename_global(func, Some(name));
    }
}

struct Caster<'a> {
    module: &'a Module,
    body: &'a mut Body,
    plain_types: &'a FxHashMap<Func, Type>,
    /// The type that its users expect, for each value that has got another.
    plain: FxHashMap<Value, Type>,
    /// The casts that the block so far has made.
    casts: FxHashMap<(Value, Type, Block), Value>,
}

impl Caster<'_> {
    fn body(&mut self, func: Func) {
        let module = self.module;
        for (param, &ty) in self.body.params().zip(&module.signature(func).params) {
            let plain = std::mem::replace(&mut self.body[param].ty, ty);
            self.plain.extend((plain != ty).then_some((param.into(), plain)));
        }
        let insts: Vec<Inst> = self.body.insts().collect();
        for &inst in &insts {
            let pointee = match self.body[inst].op {
                Op::Alloca { ty, .. } => ty,
                Op::Gep(source) => module.indexed_type(source, &self.body.operands(inst)[1..]).unwrap_or(Type::I8),
                _ => continue,
            };
            let plain = self.body[inst].ty;
            self.body[inst].ty = pointing_to(module, plain, pointee);
            self.plain.extend((plain != self.body[inst].ty).then_some((inst.into(), plain)));
        }
        insts.into_iter().for_each(|inst| self.inst(inst));
    }

    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    fn plain_type(&self, value: Value) -> Type {
        self.plain.get(&value).copied().unwrap_or_else(|| self.type_of(value))
    }

    fn inst(&mut self, inst: Inst) {
        let (module, op) = (self.module, self.body[inst].op);
        let accessed = match op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => return self.call(inst, call),
            Op::Debug(_) => {
                // Metadata has no type to keep up, and the callee is called as what it is.
                let without_cast = |used: Const| module.without_bitcast(used).into();
                return self.body.map_operands(inst, |operand| operand.as_const().map_or(operand, without_cast));
            }
            Op::Cast(CastOp::PtrToInt | CastOp::AddrSpaceCast) => return,
            Op::Gep(source) => Some((0, source)),
            Op::Load(_) => Some((0, self.body[inst].ty)),
            Op::Store(_) => Some((1, self.plain_type(self.body.operand(inst, 0)))),
            Op::CmpXchg(..) | Op::AtomicRmw(..) => Some((0, self.plain_type(self.body.operand(inst, 1)))),
            _ => None,
        };
        for position in 0..self.body.operands(inst).len() {
            let plain = self.plain_type(self.body.operand(inst, position));
            let pointee = accessed.filter(|&(pointer, _)| pointer == position);
            self.cast_operand(
                inst,
                position,
                pointee.map_or(plain, |(_, pointee)| pointing_to(module, plain, pointee)),
            );
        }
    }

    fn call(&mut self, inst: Inst, mut call: Call) {
        let (module, last) = (self.module, self.body.operands(inst).len() - 1);
        let callee = self.body.operand(inst, last);
        let direct = module.function_under_casts(callee).filter(|func| self.plain_types[func] == call.ty);
        call.ty = with_stated_pointees(module, direct.map_or(call.ty, |func| module[func].value_type()), call.attrs);
        *self.body[inst].op.as_call_mut().expect("it is a call") = call;

        let params = &module.as_signature(call.ty).expect("a call has a function type").params;
        for position in 0..last {
            let plain = self.plain_type(self.body.operand(inst, position));
            match (params.get(position), stated_pointee(module, call.attrs, position)) {
                (Some(&Type::METADATA), _) => {}
                (Some(&param), _) => self.cast_operand(inst, position, param),
                (None, stated) => {
                    self.cast_operand(inst, position, stated.map_or(plain, |ty| pointing_to(module, plain, ty)))
                }
            }
        }
        let ty = pointing_to(module, self.type_of(callee), call.ty);
        match module.const_kind(callee) {
            Some(asm @ ConstKind::Asm(_)) => self.body.set_operand(inst, last, module.intern_const(ty, asm.clone())),
            _ => self.cast_operand(inst, last, ty),
        }
    }

    fn cast_operand(&mut self, user: Inst, position: usize, ty: Type) {
        let (module, value) = (self.module, self.body.operand(user, position));
        if self.type_of(value) == ty {
            return;
        }
        let cast = match value.as_const() {
            Some(constant) => recast(module, constant, ty).into(),
            None => {
                // Nothing may stand ahead of a phi or a pad. They only ever want the plain type, of a value that is
                // a parameter, an `alloca` or a `getelementptr`, so there is room right after that.
                let is_pinned = self.body[user].op.is_phi() || self.body[user].op.is_exception_pad();
                let (place, block) = match value.as_inst() {
                    _ if !is_pinned => (Position::Before(user), self.body.block_of(user)),
                    Some(definition) => (self.body.after(definition), self.body.block_of(definition)),
                    None => (self.body.start_of(self.body.entry()), self.body.entry()),
                };
                let loc = self.body[user].loc.filter(|_| !is_pinned);
                let make = || Builder::new(module, self.body, place).with_loc(loc).cast(CastOp::Bitcast, value, ty);
                *self.casts.entry((value, ty, block)).or_insert_with(make)
            }
        };
        self.body.set_operand(user, position, cast);
    }
}
