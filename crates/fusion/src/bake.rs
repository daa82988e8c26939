//! Putting a value that is known at launch in place of a parameter.

use sinter_gpu::{ParamKind, Target};
use sinter_ir::{
    Align, AttrKind, Body, Builder, CastOp, Const, Flags, Float, Func, GlobalData, GlobalKind, Handle, Int, Linkage,
    Module, Op, Param, Position, Type, TypeKind, Value, Variable,
};

/// An integer, float, pointer or vector within a value.
pub(super) struct Leaf {
    pub(super) ty: Type,
    path: Vec<u32>,
    offset: usize,
}

/// The leaves of `ty` in the order of declaration, if `len` bytes hold them all.
pub(super) fn leaves(module: &Module, ty: Type, len: usize) -> Option<Vec<Leaf>> {
    let (mut leaves, mut pending) = (Vec::new(), vec![Leaf { ty, path: Vec::new(), offset: 0 }]);
    while let Some(part) = pending.pop() {
        let size = module.store_size(part.ty)?;
        if !module.is_aggregate(part.ty) {
            leaves.push(
                Some(part).filter(|leaf| size.checked_add(leaf.offset as u64).is_some_and(|end| end <= len as u64))?,
            );
        } else if size > 0 {
            // No more members than bytes can be given, which also bounds the work for a huge array.
            let count = module
                .member_count(part.ty)
                .filter(|&count| count <= len as u64 || module.struct_body(part.ty).is_some())?;
            for index in (0..count).rev() {
                let offset = part.offset.checked_add(module.member_offset(part.ty, index)?.try_into().ok()?)?;
                let path = [&part.path[..], &[index as u32]].concat();
                pending.push(Leaf { ty: module.member_type(part.ty, index)?, path, offset });
            }
        }
    }
    Some(leaves)
}

/// The integer, float, pointer or vector of them that little-endian `bytes` start with.
pub(super) fn decode(module: &Module, ty: Type, bytes: &[u8]) -> Option<Const> {
    let bytes = bytes.get(..usize::try_from(module.store_size(ty)?).ok()?)?;
    match *module.ty(ty) {
        TypeKind::Int(width) => Some(module.const_wide(Int::from_le_bytes(width, bytes))),
        TypeKind::Float(kind) => {
            Some(module.const_float(Float::from_bits(kind, Int::from_le_bytes(128, bytes).to_u128()?)))
        }
        TypeKind::Ptr { .. } => {
            let address = module.const_wide(Int::from_le_bytes(8 * bytes.len() as u32, bytes));
            let cast = || module.const_expr(ty, Op::Cast(CastOp::IntToPtr), Flags::empty(), &[address]);
            Some(if module.is_zero(address) { module.const_zero(ty) } else { cast() })
        }
        TypeKind::Vector { element, .. } => {
            let bits = Some(module.layout(element)?.bits()).filter(|bits| bits.is_multiple_of(8))?;
            let lanes = bytes.chunks(bits as usize / 8).map(|lane| decode(module, element, lane));
            Some(module.const_aggregate(ty, &lanes.collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}

/// Bakes parameters of one function, each after the one before and all ahead of its original code.
pub(super) struct Baker<'a> {
    module: &'a mut Module,
    func: Func,
    body: &'a mut Body,
    position: Position,
    /// Whether the bytes between a struct's fields are kept. They matter if it stands for a union.
    keeps_padding: bool,
}

impl<'a> Baker<'a> {
    pub(super) fn new(module: &'a mut Module, func: Func, body: &'a mut Body, keeps_padding: bool) -> Self {
        Self { module, func, position: body.start_of(body.entry()), body, keeps_padding }
    }

    /// Makes all uses of a parameter see `bytes`. Returns false, with nothing changed, if its type has no such value.
    pub(super) fn bake(&mut self, position: usize, bytes: &[u8]) -> bool {
        let param = Param::from_index(position);
        let attrs = self.module.param_attrs(self.module.function(self.func).attrs, position);
        let (is_shared, align) =
            (attrs.has(AttrKind::ByRef), Align::covering(attrs.bytes(AttrKind::Align).unwrap_or(1)));
        let value = match ParamKind::of(self.module, self.func, position) {
            ParamKind::Value(ty) => self.value(ty, bytes),
            ParamKind::Indirect(ty) if is_shared => self.constant_global(param, ty, align, bytes),
            ParamKind::Indirect(ty) => self.stack_copy(param, ty, align, bytes),
            _ => None,
        };
        value.map(|value| self.body.replace_uses(param, value)).is_some()
    }

    fn decoded_leaves(&self, ty: Type, bytes: &[u8]) -> Option<Vec<(Leaf, Const)>> {
        let decoded = |leaf: Leaf| decode(self.module, leaf.ty, &bytes[leaf.offset..]).map(|value| (leaf, value));
        leaves(self.module, ty, bytes.len())?.into_iter().map(decoded).collect()
    }

    fn value(&mut self, ty: Type, bytes: &[u8]) -> Option<Value> {
        if !self.module.is_aggregate(ty) {
            return decode(self.module, ty, bytes).map(Value::from);
        }
        let leaves = self.decoded_leaves(ty, bytes)?;
        let mut build = Builder::new(self.module, self.body, self.position);
        let empty = Value::from(build.module.const_zero(ty));
        Some(leaves.into_iter().fold(empty, |whole, (leaf, value)| build.insert_value(whole, value, &leaf.path)))
    }

    fn stack_copy(&mut self, param: Param, ty: Type, align: Align, bytes: &[u8]) -> Option<Value> {
        let (module, leaves) = (&*self.module, self.decoded_leaves(ty, bytes)?);
        let reachable_spaces =
            [Some(module.data_layout().alloca_space()), Target::of(module).ok().map(Target::flat_space)];
        if !reachable_spaces.contains(&module.address_space(self.body[param].ty)) {
            return None;
        }
        let align = align.max(module.preferred_align_of(ty));
        let mut build = Builder::new(module, self.body, self.position);
        let copy = build.alloca(ty, align);
        let mut is_padding = vec![self.keeps_padding; bytes.len()];
        for (leaf, value) in leaves {
            let indices: Vec<Value> =
                [0].iter().chain(&leaf.path).map(|&index| build.int(Type::I32, index.into())).collect();
            let field = build.gep(Flags::GEP_INBOUNDS, ty, copy, &indices);
            build.store(value, field, module.align_of(leaf.ty).min(align.at_offset(leaf.offset as u64)));
            is_padding[leaf.offset..][..module.store_size(leaf.ty)? as usize].fill(false);
        }
        for (offset, &byte) in bytes.iter().enumerate().filter(|&(offset, _)| is_padding[offset]) {
            let gap = build.gep(Flags::GEP_INBOUNDS, Type::I8, copy, &[build.int(Type::I32, offset as i64)]);
            build.store(build.int(Type::I8, byte.into()), gap, Align::ONE);
        }
        Some(build.pointer_cast(copy, build.body[param].ty))
    }

    fn constant_global(&mut self, param: Param, ty: Type, align: Align, bytes: &[u8]) -> Option<Value> {
        let module = &mut *self.module;
        let (pointer, contents) = (self.body[param].ty, module.const_bytes(bytes));
        let mut variable = Variable::new(Some(contents));
        variable.constant = true;
        let name = module.name([module.global_name(self.func), b".argument"].concat());
        let mut data = GlobalData::new(
            Some(name),
            module.const_type(contents),
            module.address_space(pointer)?,
            GlobalKind::Variable(variable),
        );
        (data.symbol.linkage, data.symbol.align) = (Linkage::Private, Some(align.max(module.align_of(ty))));
        let global = module.add_global(data);
        Some(module.const_pointer_cast(global.into(), pointer).into())
    }
}
