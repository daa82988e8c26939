//! Finding the instructions of a body that ask about the launch, be they calls or loads.

use sinter_ir::{Body, CastOp, Const, ConstKind, Global, Inst, Module, Op, Type, Value};

use crate::builtin::Builtin;
use crate::query::{Query, Record};

/// Which axis an instruction asks about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// This one; 0 for a query that has no axis.
    Fixed(u64),
    /// The one that this value names at run time.
    Chosen(Value),
    /// One for each lane of the result, from this one on.
    Lanes(u64),
}

/// An instruction whose result is the answer to a query, zero-extended or truncated to its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuerySite {
    /// A call or a load.
    pub inst: Inst,
    /// What it asks.
    pub query: Query,
    /// About which axis.
    pub axis: Axis,
    /// What it loads from, unless it is a call.
    pub record: Option<Record>,
}

/// All that one body asks about its launch, apart from what its callees do.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct QuerySites {
    /// The queries, in program order.
    pub sites: Vec<QuerySite>,
    /// Instructions that learn something about the launch in a way that is not understood.
    pub unclear: Vec<Inst>,
}

impl Record {
    /// What `global` is, if it is a variable such as `@__spirv_BuiltInWorkgroupId`.
    pub fn of_variable(module: &Module, global: Global) -> Option<Self> {
        module[global].as_variable()?;
        let lane = module.store_size(module.scalar_type(module[global].value_type()))?;
        Some(Self::Variable(Query::from_spirv_name(module.global_name(global))?, lane))
    }

    /// Whether `module` expects the layout that [`Record::fields`] gives.
    pub fn is_understood(self, module: &Module) -> bool {
        understood(module, self).is_some()
    }
}

/// A pointer into a record, if that is one that sinter knows, with its offset if that is constant.
type Pointer = (Option<Record>, Option<i64>);

impl QuerySites {
    /// Finds them in `body`.
    pub fn of(module: &Module, body: &Body) -> Self {
        let mut found = Self::default();
        let mut pending: Vec<(Inst, usize, Pointer)> = Vec::new();
        let follow = |pending: &mut Vec<_>, from: Inst, pointer: Pointer| {
            pending.extend(body.uses(from).map(|used| (used.user, used.position, pointer)));
        };
        for inst in body.insts().filter(|&inst| !body[inst].op.is_debug()) {
            match Builtin::called_by(module, body, inst) {
                Some(Builtin::Query(query, axis)) => found.call(module, body, inst, query, axis),
                Some(Builtin::Record(record)) => follow(&mut pending, inst, (understood(module, record), Some(0))),
                Some(Builtin::Hardware) => found.unclear.push(inst),
                _ => {}
            }
            let pointers = body.operands(inst).iter().map(|operand| into_variable(module, operand.as_const()?));
            pending.extend(pointers.enumerate().filter_map(|(position, pointer)| Some((inst, position, pointer?))));
        }
        // In unreachable code an instruction may use itself.
        let mut seen = sinter_ir::HandleSet::default();
        while let Some((inst, position, (record, offset))) = pending.pop() {
            match (body[inst].op, position) {
                (Op::Load(_), _) => found.load(module, inst, body[inst].ty, (record, offset)),
                (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Gep(_), 0) if seen.insert(inst) => {
                    follow(&mut pending, inst, (record, moved(module, offset, body[inst].op, body.operands(inst))));
                }
                _ => found.unclear.push(inst),
            }
        }
        if found.sites.iter().any(|site| site.record.is_some()) {
            let mut rank = sinter_ir::SideTable::default();
            body.insts().enumerate().for_each(|(at, inst)| rank[inst] = at);
            found.sites.sort_by_key(|site| rank[site.inst]);
        }
        found
    }

    fn call(&mut self, module: &Module, body: &Body, inst: Inst, query: Query, axis: Option<u8>) {
        let is_int = |value: Value| module.int_width(module.type_of(body, value)).is_some();
        let axis = match (axis, body.arguments(inst)) {
            _ if !is_int(inst.into()) || body[inst].op.is_terminator() => return self.unclear.push(inst),
            (Some(axis), []) => Axis::Fixed(axis.into()),
            (None, []) if !query.has_axis() => Axis::Fixed(0),
            (None, &[chosen]) if is_int(chosen) => module.as_u64(chosen).map_or(Axis::Chosen(chosen), Axis::Fixed),
            _ => return self.unclear.push(inst),
        };
        self.sites.push(QuerySite { inst, query, axis, record: None });
    }

    fn load(&mut self, module: &Module, inst: Inst, ty: Type, pointer: Pointer) {
        let (Some(record), Some(Ok(start)), Some(size)) =
            (pointer.0, pointer.1.map(u64::try_from), module.store_size(ty))
        else {
            return self.unclear.push(inst);
        };
        let mut touched = record
            .fields()
            .filter(|field| start < field.offset + field.size * field.axes() && field.offset < start + size);
        let Some(field) = touched.next() else { return };
        let lane = module.int_width(module.scalar_type(ty)).map_or(0, |bits| u64::from(bits.div_ceil(8)));
        let within = start.checked_sub(field.offset).filter(|within| within.is_multiple_of(field.size));
        let axis = match (within, module.scalar_type(ty) == ty) {
            (Some(within), true) if (1..=field.size).contains(&lane) => Axis::Fixed(within / field.size),
            (Some(within), false) if lane == field.size && touched.next().is_none() => Axis::Lanes(within / field.size),
            _ => return self.unclear.push(inst),
        };
        self.sites.push(QuerySite { inst, query: field.query, axis, record: Some(record) });
    }
}

fn moved(module: &Module, offset: Option<i64>, op: Op, operands: &[Value]) -> Option<i64> {
    match op {
        Op::Gep(source) => offset?.checked_add(module.gep_offset(source, &operands[1..])?),
        Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => offset,
        _ => None,
    }
}

/// Where a constant points, if that is into a builtin variable.
fn into_variable(module: &Module, mut constant: Const) -> Option<Pointer> {
    let mut offset = Some(0);
    while let ConstKind::Expr(expr) = &module.constant(constant).kind {
        let operands: Vec<Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
        (constant, offset) = (expr.operands[0], moved(module, offset, expr.op, &operands));
    }
    let global = constant.as_global().filter(|&global| module[global].as_variable().is_some())?;
    module.global_name(global).starts_with(b"__spirv_BuiltIn").then(|| (Record::of_variable(module, global), offset))
}

/// The implicit arguments had another layout before code object version 5.
fn understood(module: &Module, record: Record) -> Option<Record> {
    let version = |&flag| {
        let flag = module.node(flag);
        module
            .md_as_bytes(flag.operand(1)?)?
            .ends_with(b"_code_object_version")
            .then(|| module.md_as_u64(flag.operand(2)?))?
    };
    let stated = module.named_metadata("llvm.module.flags").unwrap_or_default().iter().find_map(version);
    let is_current = stated.map_or(module.dialect.version >= 19, |version| version >= 500);
    (record != Record::ImplicitArgs || is_current).then_some(record)
}
