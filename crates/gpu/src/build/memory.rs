//! Arrays in global, local and private memory, and variables.

use sinter_ir::{
    Access, Builder, CastOp, Flags, GlobalData, GlobalKind, Linkage, Op, Ordering, RmwOp, Type, Value, Variable,
};

use super::{Expr, KernelBuilder, Misuse};
use crate::target::Target;

/// Elements of one type, which a kernel loads and stores by index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Array {
    start: Expr,
    element: Type,
    len: Option<u64>,
}

/// A value of one work-item that can be changed, in branches and loops too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Var(Array);

impl Array {
    /// A pointer to the first element, for [`KernelBuilder::call`] and [`KernelBuilder::raw`].
    pub fn pointer(self) -> Expr {
        self.start
    }
}

impl KernelBuilder<'_> {
    /// Adds a parameter that takes a buffer.
    pub fn buffer_param(&mut self, name: &str, element: Type) -> Array {
        let start = self.compute(|k| k.pointer_param("buffer_param", name, element, Target::GLOBAL_SPACE));
        Array { start, element, len: None }
    }

    /// Adds a parameter that takes local memory, whose size the launch gives.
    pub fn local_param(&mut self, name: &str, element: Type) -> Array {
        let start = self.compute(|k| k.pointer_param("local_param", name, element, Target::LOCAL_SPACE));
        Array { start, element, len: None }
    }

    /// `len` uninitialised elements that a work-group shares.
    pub fn local_array(&mut self, name: &str, element: Type, len: u64) -> Array {
        let start = self.compute(|k| {
            let ty = k.array_type("local_array", element, len)?;
            // PoCL gives each work-group its own copy only of a variable that is named after the kernel.
            let name = Some(k.module.name(format!("{}.{}", k.name, name.replace('\0', ""))));
            let kind = GlobalKind::Variable(Variable::new(Some(k.module.undef(ty))));
            let mut data = GlobalData::new(name, ty, Target::LOCAL_SPACE, kind);
            (data.symbol.linkage, data.symbol.dso_local) = (Linkage::Internal, true);
            data.symbol.align = Some(k.module.align_of(element));
            let global = k.module.add_global(data);
            Ok(k.build().pointing_to(global, element))
        });
        Array { start, element, len: Some(len) }
    }

    /// `len` uninitialised elements for each work-item.
    pub fn private_array(&mut self, name: &str, element: Type, len: u64) -> Array {
        let start = self.compute(|k| {
            let ty = k.array_type("private_array", element, len)?;
            let entry = k.body.start_of(k.body.entry());
            let mut build = Builder::new(k.module, &mut k.body, entry);
            let slot = build.alloca(if len == 1 { element } else { ty }, k.module.align_of(element));
            k.body.set_name(slot, k.local_name(name));
            Ok(slot)
        });
        Array { start, element, len: Some(len) }
    }

    /// A variable of type `ty`, set to `initial`.
    pub fn var(&mut self, name: &str, ty: Type, initial: impl Into<Expr>) -> Var {
        let var = Var(self.private_array(name, ty, 1));
        self.set(var, initial);
        var
    }

    /// What a variable holds now.
    pub fn get(&mut self, var: Var) -> Expr {
        self.read("get", var.0, 0.into())
    }

    /// Changes a variable.
    pub fn set(&mut self, var: Var, value: impl Into<Expr>) {
        self.write("set", var.0, 0.into(), value.into());
    }

    /// `array[index]`. An index is an integer of any width, read as signed.
    pub fn load(&mut self, array: Array, index: impl Into<Expr>) -> Expr {
        self.read("load", array, index.into())
    }

    /// `array[index] = value`
    pub fn store(&mut self, array: Array, index: impl Into<Expr>, value: impl Into<Expr>) {
        self.write("store", array, index.into(), value.into());
    }

    /// Combines `array[index]` with `value` in one step, which orders no other access, and gives what it held before.
    pub fn atomic(&mut self, op: RmwOp, array: Array, index: impl Into<Expr>, value: impl Into<Expr>) -> Expr {
        self.compute(|k| {
            let value = k.typed("atomic", value.into(), array.element)?;
            let (is_int, is_float) = ([Type::I32, Type::I64], [Type::F32, Type::F64]);
            let fits = (is_int.contains(&array.element) && !op.is_float())
                || (is_float.contains(&array.element) && (op.is_float() || op == RmwOp::Xchg));
            k.expect("atomic", value, fits, || if op.is_float() { "`float` or `double`" } else { "`i32` or `i64`" })?;
            let address = k.address("atomic", array, index.into())?;
            let access = Access::new(k.module.align_of(array.element), Some(Ordering::Monotonic), None);
            Ok(k.build().inst(Op::AtomicRmw(op, access), array.element, &[address, value]).into())
        })
    }

    fn read(&mut self, operation: &'static str, array: Array, index: Expr) -> Expr {
        self.compute(|k| {
            let (address, align) = (k.address(operation, array, index)?, k.module.align_of(array.element));
            Ok(k.build().load(array.element, address, align))
        })
    }

    fn write(&mut self, operation: &'static str, array: Array, index: Expr, value: Expr) {
        self.attempt(|k| {
            let (address, align) = (k.address(operation, array, index)?, k.module.align_of(array.element));
            let value = k.typed(operation, value, array.element)?;
            Ok(k.build().store(value, address, align))
        });
    }

    fn address(&mut self, operation: &'static str, array: Array, index: Expr) -> Result<Value, Misuse> {
        let start = self.value(operation, array.start)?;
        match (index.as_integer(), array.len) {
            (Some(0), _) => return Ok(self.build().pointing_to(start, array.element)),
            (Some(index), len) if !(0..len.unwrap_or(u64::MAX).into()).contains(&index) => {
                let expected = len.map_or("an index from 0 on".to_owned(), |len| format!("an index below {len}"));
                return Err(Misuse::operand(operation, expected, index));
            }
            _ => {}
        }
        let index = self.typed(operation, index, self.type_of(index).unwrap_or(Type::I64))?;
        let is_index = self.module.int_width(self.ty(index)).is_some_and(|width| width > 1);
        self.expect(operation, index, is_index, || "an integer as its index")?;
        let mut build = self.build();
        let index = build.resize(CastOp::SExt, index, Type::I64);
        Ok(build.gep(Flags::GEP_INBOUNDS, array.element, start, &[index]))
    }

    fn array_type(&self, operation: &'static str, element: Type, len: u64) -> Result<Type, Misuse> {
        let bytes = self.size_of(operation, element)?.checked_mul(len);
        match bytes.and_then(|bytes| u32::try_from(bytes).ok()) {
            Some(1..) => Ok(self.module.array_type(element, len)),
            _ => Err(Misuse::operand(operation, "more than 0 bytes and less than 4 GiB", format!("{len} elements"))),
        }
    }

    pub(super) fn size_of(&self, operation: &'static str, ty: Type) -> Result<u64, Misuse> {
        self.module.alloc_size(ty).ok_or_else(|| Misuse::operand(operation, "a type that has a size", self.spell(ty)))
    }
}
