//! The generated functions through which an input learns what its own launch would have told it.

use rustc_hash::FxHashMap;
use sinter_gpu::{Builtins, NdRange, Query, Target};
use sinter_ir::{
    Attr, AttrKind, AttrList, BinaryOp, Builder, Call, Const, Func, GlobalData, GlobalKind, Handle, Linkage,
    MemoryEffects, Module, Param, Position, Type, Value, Variable,
};

use super::ranges::tag;

const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    HardwareId(usize),
    LinearId(NdRange),
    /// The axis is `None` where the remapper takes it as an argument, or gives all three.
    Remapper(Query, Option<usize>, NdRange, NdRange),
    Offsets(NdRange, NdRange),
}

/// Makes each getter once, when it is first needed.
pub(super) struct Getters {
    target: Target,
    /// Whether remapped ids make x the slowest axis, as the reference does.
    transposed: bool,
    made: FxHashMap<Key, Func>,
}

/// Calls a getter, with its convention and attributes.
pub(super) fn call_getter(build: &mut Builder<'_>, getter: Func, arguments: &[Value]) -> Value {
    let function = build.module.function(getter);
    build.call_as(Call::new(build.module[getter].value_type(), function.conv, function.attrs), getter, arguments).into()
}

fn define(module: &mut Module, func: Func, compute: impl FnOnce(&mut Builder<'_>) -> Value) {
    let mut body = module.new_body(func);
    let entry = body.append_block(Some(module.name("entry")));
    let mut build = Builder::new(module, &mut body, Position::End(entry));
    let result = compute(&mut build);
    build.ret(Some(result));
    module.set_body(func, body);
}

fn by_constant(build: &mut Builder<'_>, op: BinaryOp, value: Value, constant: u64) -> Value {
    build.binary(op, value, build.int(build.type_of(value), constant as i64))
}

impl Getters {
    pub(super) fn new(target: Target, transposed: bool) -> Self {
        Self { target, transposed, made: FxHashMap::default() }
    }

    fn attrs(&self, module: &Module, returns_pointer: bool) -> AttrList {
        use AttrKind::{AlwaysInline, NoCallback, NoFree, NoSync, NoUnwind, Speculatable, WillReturn};
        let flags: &[_] = match self.target {
            Target::Spir => &[AlwaysInline, NoUnwind],
            _ if returns_pointer => &[AlwaysInline, NoUnwind, Speculatable],
            _ => &[AlwaysInline, NoCallback, NoFree, NoSync, NoUnwind, Speculatable, WillReturn],
        };
        let memory = module.memory_attrs(MemoryEffects::NONE).filter(|_| self.target != Target::Spir);
        module.function_attr_list(flags.iter().copied().map(Attr::from).chain(memory))
    }

    /// The getter for `key`. If it is new, it is declared and then handed to `fill`.
    fn get(
        &mut self,
        module: &mut Module,
        key: Key,
        name: &str,
        ty: (Type, &[Type]),
        fill: impl FnOnce(&mut Self, &mut Module, Func),
    ) -> Func {
        if let Some(&func) = self.made.get(&key) {
            return func;
        }
        let attrs = self.attrs(module, module.is_pointer(ty.0));
        let func = module.add_function(name, module.function_type(ty.0, ty.1), self.target.function_conv(), attrs);
        module[func].symbol.linkage = Linkage::Internal;
        self.made.insert(key, func);
        fill(self, module, func);
        func
    }

    /// The position in the fused range as one number, without the offset.
    pub(super) fn linear_id(&mut self, module: &mut Module, fused: &NdRange) -> Func {
        let (name, ty) = (format!("__global_linear_id_{}", tag(fused)), self.target.index_type(module));
        self.get(module, Key::LinearId(*fused), &name, (ty, &[]), |getters, module, func| {
            let order: &[usize] = [&[0][..], &[0, 1], &[2, 1, 0]][fused.dims() - 1];
            let mut hardware = [None; 3];
            for &axis in order.iter().filter(|_| getters.target != Target::Spir).collect::<Vec<_>>() {
                hardware[axis] = Some(getters.hardware_id(module, axis));
            }
            let id = |build: &mut Builder<'_>, axis: usize| match (hardware[axis], fused.offset()[axis]) {
                (Some(getter), _) => call_getter(build, getter, &[]),
                (None, 0) => Builtins::Spirv.query(build, Query::GlobalId, axis),
                (None, offset) => {
                    let id = Builtins::Spirv.query(build, Query::GlobalId, axis);
                    by_constant(build, BinaryOp::Sub, id, offset)
                }
            };
            let scaled = |build: &mut Builder<'_>, axis: usize| {
                let id = id(build, axis);
                by_constant(build, BinaryOp::Mul, id, fused.global()[..axis].iter().product())
            };
            define(module, func, |build| match fused.dims() {
                1 => id(build, 0),
                2 => {
                    let (x, y) = (id(build, 0), scaled(build, 1));
                    build.binary(BinaryOp::Add, x, y)
                }
                _ => {
                    let (z, y) = (scaled(build, 2), scaled(build, 1));
                    let (rows, x) = (build.binary(BinaryOp::Add, y, z), id(build, 0));
                    build.binary(BinaryOp::Add, x, rows)
                }
            });
        })
    }

    fn hardware_id(&mut self, module: &mut Module, axis: usize) -> Func {
        self.get(
            module,
            Key::HardwareId(axis),
            &format!("__global_id_{}", AXES[axis]),
            (Type::I32, &[]),
            |getters, module, func| {
                define(module, func, |build| Builtins::native(getters.target).query(build, Query::GlobalId, axis));
            },
        )
    }

    /// What answers `query` for `source`: along `axis`, or else along the one that its argument names.
    pub(super) fn remapper(
        &mut self,
        module: &mut Module,
        query: Query,
        axis: Option<usize>,
        source: &NdRange,
        fused: &NdRange,
    ) -> Func {
        let (ty, transposed) = (self.target.index_type(module), self.transposed);
        let name = remapper_name(query, axis, source, fused);
        let params: &[Type] = if axis.is_some() { &[] } else { &[Type::I32] };
        self.get(module, Key::Remapper(query, axis, *source, *fused), &name, (ty, params), |getters, module, func| {
            let linear_id = query.is_id().then(|| getters.linear_id(module, fused));
            let answer = |build: &mut Builder<'_>, axis| match linear_id {
                Some(getter) => remapped_id(build, getter, query, axis, source, transposed),
                None => build.int(ty, query.answer(axis as u64, source, local_size(source), [0; 3]) as i64),
            };
            define(module, func, |build| {
                let Some(axis) = axis else {
                    let answers = all_axes(build, ty, query, source, answer);
                    return build.extract_element(answers, Param::from_index(0));
                };
                answer(build, axis)
            });
        })
    }

    /// What stands in for `implicit.offset`, which returns a `pointer` to the three offsets.
    pub(super) fn offsets(&mut self, module: &mut Module, pointer: Type, source: &NdRange, fused: &NdRange) -> Func {
        let name = remapper_name(Query::GlobalOffset, (self.target == Target::Amdgcn).then_some(0), source, fused);
        self.get(module, Key::Offsets(*source, *fused), &name, (pointer, &[]), |getters, module, func| {
            let ty = module.array_type(Type::I32, 3);
            let mut variable = Variable::new(Some(
                module.const_aggregate(ty, &source.offset().map(|offset| module.const_int(Type::I32, offset as i64))),
            ));
            variable.constant = true;
            let name = module.name([module.global_name(func), b"__const"].concat());
            let mut data =
                GlobalData::new(Some(name), ty, getters.target.private_space(), GlobalKind::Variable(variable));
            data.symbol.linkage = Linkage::Internal;
            let offsets = module.add_global(data);
            define(module, func, |build| build.pointer_cast(offsets, pointer));
        })
    }
}

/// A range without a local size counts as one work-group.
fn local_size(range: &NdRange) -> [u64; 3] {
    range.local().unwrap_or(range.global())
}

fn remapper_name(query: Query, axis: Option<usize>, source: &NdRange, fused: &NdRange) -> String {
    let kind = match query {
        Query::GlobalId => "global_id",
        Query::LocalId => "local_id",
        Query::GroupId => "group_id",
        Query::GlobalSize => "global_size",
        Query::NumGroups => "num_work_groups",
        Query::GlobalOffset => "global_offset",
        _ => "local_size",
    };
    format!(
        "__{kind}_remapper_{}_{}{}",
        tag(source),
        tag(fused),
        axis.map_or(String::new(), |axis| format!("_{}", AXES[axis]))
    )
}

fn all_axes(
    build: &mut Builder<'_>,
    ty: Type,
    query: Query,
    source: &NdRange,
    answer: impl Fn(&mut Builder<'_>, usize) -> Value,
) -> Value {
    let (module, vector) = (build.module, build.module.vector_type(ty, 3));
    let mut lanes: [Const; 3] = [module.const_int(ty, query.answer(3, source, [1; 3], [0; 3]) as i64); 3];
    let mut whole = Value::from(module.const_aggregate(vector, &lanes));
    for axis in 0..source.dims() {
        let lane = answer(build, axis);
        whole = match lane.as_const() {
            Some(constant) => {
                lanes[axis] = constant;
                module.const_aggregate(vector, &lanes).into()
            }
            None => build.insert_element(whole, lane, build.int(Type::I32, axis as i64)),
        };
    }
    whole
}

fn remapped_id(
    build: &mut Builder<'_>,
    linear_id: Func,
    query: Query,
    axis: usize,
    source: &NdRange,
    transposed: bool,
) -> Value {
    let sizes = source.global();
    let (faster, rank) = if transposed { (&sizes[axis + 1..], 2 - axis) } else { (&sizes[..axis], axis) };
    let mut id = call_getter(build, linear_id, &[]);
    if rank > 0 {
        id = by_constant(build, BinaryOp::UDiv, id, faster.iter().product());
    }
    if rank < 2 {
        id = by_constant(build, BinaryOp::URem, id, sizes[axis]);
    }
    match (query, source.local(), source.offset()[axis]) {
        (Query::GlobalId, _, 0) | (Query::LocalId, None, _) => id,
        (Query::GlobalId, _, offset) => by_constant(build, BinaryOp::Add, id, offset),
        (Query::LocalId, Some(local), _) => by_constant(build, BinaryOp::URem, id, local[axis]),
        (_, Some(local), _) => by_constant(build, BinaryOp::UDiv, id, local[axis]),
        (_, None, _) => build.int(build.type_of(id), 0),
    }
}
