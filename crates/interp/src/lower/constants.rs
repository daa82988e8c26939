//! Constants, and the objects behind globals. A constant expression is lowered like an instruction wherever it is used.

use sinter_gpu::collective::SubGroupQuery;
use sinter_gpu::{Record, Target};
use sinter_ir::{Access, Align, Const, ConstKind, Global, GlobalKind, Int, Type, Value};

use super::{Lowering, Reg};
use crate::code::Step;
use crate::error::{Result, unsupported};
use crate::lane::Lane;
use crate::object::Role;
use crate::shape::{lane_count, lane_widths};
use crate::sharing::Sharing;

/// How many aliases may lead to each other, and so how deep lowering them recurses.
const MAX_ALIASES: u32 = 16;
/// Enough for the dispatch packet and for the implicit arguments.
const RECORD_SIZE: u64 = 256;

impl Lowering<'_> {
    pub(super) fn constant(&mut self, constant: Const) -> Result<Reg> {
        self.constant_within(constant, MAX_ALIASES)
    }

    fn constant_within(&mut self, constant: Const, aliases: u32) -> Result<Reg> {
        if let Some(&reg) = self.registers.get(&constant.into()) {
            return Ok(reg);
        }
        let (module, ty) = (self.module, self.module.const_type(constant));
        lane_count(module, ty)?;
        let mut lanes = Vec::new();
        if self.plain_lanes(constant, &mut lanes)? {
            let reg = self.preset(ty, lanes)?;
            self.registers.insert(constant.into(), reg);
            return Ok(reg);
        }
        let result = self.temporary(ty)?;
        match (constant.as_global().map(|global| &module[global].kind), &module.constant(constant).kind) {
            (Some(&GlobalKind::Alias(target)), _) => {
                let aliases = aliases.checked_sub(1).ok_or_else(|| unsupported("so long a chain of aliases"))?;
                let target = self.constant_within(target, aliases)?;
                self.copy(result, target);
            }
            (_, &ConstKind::DsoLocalEquivalent(target) | &ConstKind::NoCfi(target)) => {
                return self.constant_within(target, aliases);
            }
            (_, ConstKind::Expr(expr)) => {
                let registers = expr.operands.iter().map(|&operand| self.constant_within(operand, aliases));
                let registers = registers.collect::<Result<Vec<_>>>()?;
                let operands: Vec<Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
                self.operation(expr.op, expr.flags, result, &registers, &operands)?;
            }
            (_, ConstKind::Aggregate(_) | ConstKind::Splat(_)) => {
                for (index, to) in self.members(result).into_iter().enumerate() {
                    let member = module.const_member(constant, index as u64).expect("an aggregate has its members");
                    let from = self.constant_within(member, aliases)?;
                    self.copy(to, from);
                }
            }
            (_, ConstKind::Asm(_)) => return Err(unsupported("inline assembly")),
            _ => return Err(unsupported(format!("the constant `{}`", module.speller().value(constant)))),
        }
        Ok(result)
    }

    /// Appends the lanes of `constant`, and says whether that took no computing.
    fn plain_lanes(&mut self, constant: Const, lanes: &mut Vec<Lane>) -> Result<bool> {
        let (module, data) = (self.module, self.module.constant(constant));
        match &data.kind {
            ConstKind::Int(value) => lanes.extend(Lane::split(value)),
            ConstKind::Float(value) => lanes.extend(Lane::split(&Int::from_u128(value.kind().bits(), value.bits()))),
            ConstKind::Zero => lanes.extend(lane_widths(module, data.ty).iter().map(|_| Lane::of(0))),
            ConstKind::Poison => lanes.extend(lane_widths(module, data.ty).iter().map(|_| Lane::POISON)),
            ConstKind::Undef => lanes.extend(lane_widths(module, data.ty).into_iter().map(Lane::undef)),
            ConstKind::Bytes(bytes) => lanes.extend(bytes.iter().map(|&byte| Lane::of(byte.into()))),
            &ConstKind::Global(global)
                if matches!(module[global].kind, GlobalKind::Variable(_) | GlobalKind::Function(_)) =>
            {
                lanes.push(self.address(global)?);
            }
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                for member in
                    (0..module.member_count(data.ty).unwrap_or(0)).filter_map(|at| module.const_member(constant, at))
                {
                    if !self.plain_lanes(member, lanes)? {
                        return Ok(false);
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The address of a function or variable, which gets its object now if it has none.
    pub(super) fn address(&mut self, global: Global) -> Result<Lane> {
        if let Some(address) = self.program.addresses[global] {
            return Ok(address);
        }
        if self.module.data_layout().pointer_bits(self.module[global].address_space()) < 32 {
            return Err(unsupported("pointers of fewer than 32 bits"));
        }
        let address = match self.module.as_func(global) {
            Some(func) => {
                let address = self.memory.allocate(0, 1, Role::Function(func), Sharing::Constant)?;
                self.pending.push((global, address));
                address
            }
            None => self.variable(global)?,
        };
        self.program.addresses[global] = Some(address);
        Ok(address)
    }

    fn variable(&mut self, global: Global) -> Result<Lane> {
        let (module, data) = (self.module, &self.module[global]);
        let (role, align) = (Role::Variable(global), data.symbol.align.unwrap_or(Align::ONE).bytes());
        let record = Record::of_variable(module, global).filter(|record| record.fields().all(|field| field.size <= 8));
        if let Some(record) = record {
            let address = self.memory.allocate(self.size_of(data.value_type())?, align, role, Sharing::Constant)?;
            self.program.records.push((record, address));
            return Ok(address);
        }
        if let Some(query) = SubGroupQuery::from_name(module.global_name(global)).filter(|_| !module.is_defined(global))
        {
            let address = self.memory.allocate(self.size_of(data.value_type())?, align, role, Sharing::Constant)?;
            self.program.sub_group_variables.push((query, address));
            return Ok(address);
        }
        let is_local = data.address_space() == Target::LOCAL_SPACE && Target::of(module).is_ok();
        let size = self.size_of(data.value_type());
        // NVPTX ignores the size of an array that is only declared.
        if is_local && (size == Ok(0) || !module.is_defined(global) && Target::of(module) == Ok(Target::Nvptx)) {
            return self.dynamic_local();
        }
        if is_local {
            let address = self.memory.allocate(size?, align, role, Sharing::Local)?;
            self.program.local_variables.push(address);
            return Ok(address);
        }
        if !module.is_defined(global) {
            return self.memory.allocate(0, 1, Role::Missing(global), Sharing::Constant);
        }
        let (size, is_constant) = (size?, data.as_variable().is_some_and(|variable| variable.constant));
        let sharing = if is_constant { Sharing::Constant } else { Sharing::Global };
        let address = self.memory.provide((size, align), role, sharing, || Some(vec![0; size as usize]))?;
        self.pending.push((global, address));
        Ok(address)
    }

    fn dynamic_local(&mut self) -> Result<Lane> {
        /// The most that CUDA's programs ask for, for the swizzled tiles of tensor cores.
        const ALIGN: u64 = 1024;
        if let Some(address) = self.program.dynamic_local {
            return Ok(address);
        }
        let role = Role::Named("the launch's `dynamic_local` memory".to_owned());
        let address = self.memory.allocate_resizable(ALIGN, role, Sharing::Local)?;
        self.program.dynamic_local = Some(address);
        self.program.local_variables.push(address);
        Ok(address)
    }

    /// The address of a record that a builtin returns.
    pub(crate) fn record(&mut self, record: Record, ty: Type) -> Result<Reg> {
        if !record.is_understood(self.module) {
            return Err(unsupported("the implicit arguments of code objects before version 5"));
        }
        let known = self.program.records.iter().find(|entry| entry.0 == record).map(|entry| entry.1);
        let role = Role::Named("the description of the launch".to_owned());
        let address = known.map_or_else(|| self.memory.allocate(RECORD_SIZE, 1, role, Sharing::Constant), Ok)?;
        if known.is_none() {
            self.program.records.push((record, address));
        }
        self.preset(ty, [address])
    }

    /// Emits a routine that writes `value` to an object that holds zeros.
    pub(super) fn initialiser(&mut self, address: Lane, value: Const) -> Result<()> {
        let module = self.module;
        let mut parts = vec![(0, value)];
        while let Some((offset, part)) = parts.pop() {
            let data = module.constant(part);
            match &data.kind {
                ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
                ConstKind::Bytes(bytes) => {
                    self.memory.object_mut(address).bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
                }
                ConstKind::Aggregate(members) if module.is_aggregate(data.ty) => {
                    let start = |index| offset + module.member_offset(data.ty, index).expect("the variable has a size");
                    parts.extend((0..).zip(members).map(|(index, &member)| (start(index), member)));
                }
                _ => {
                    let pointer = self.preset(Type::I64, [Lane { bits: address.bits + offset, ..address }])?;
                    let value = self.constant(part)?;
                    self.store(value, pointer, Access::from(Align::ONE))?;
                }
            }
        }
        self.emit(Step::Return { first: 0, count: 0 });
        Ok(())
    }
}
