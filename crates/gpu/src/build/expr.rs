//! The values of a kernel, and the checks of their types.

use sinter_ir::{Builder, Const, Float, Int, Type, Value};

use super::{KernelBuilder, Misuse};

/// A value that a [`KernelBuilder`] has made, or a number that takes its type from where it is used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Expr(Kind);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Made {
        kernel: u64,
        value: Value,
    },
    Int(i128),
    Float(f64),
    /// What an operation gives after a misuse.
    Failed,
}

macro_rules! numbers {
    ($($kind:ident: $($ty:ty)*;)*) => {$($(
        impl From<$ty> for Expr {
            fn from(number: $ty) -> Self {
                Self(Kind::$kind(number.into()))
            }
        }
    )*)*};
}

numbers! {
    Int: bool i32 u32 i64 u64;
    Float: f32 f64;
}

impl Expr {
    pub(super) const FAILED: Self = Self(Kind::Failed);

    /// The integer, if this is one from Rust.
    pub(super) fn as_integer(self) -> Option<i128> {
        if let Kind::Int(number) = self.0 { Some(number) } else { None }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self.0, Kind::Int(_) | Kind::Float(_))
    }
}

impl KernelBuilder<'_> {
    /// `number` as a `ty`. A vector has it in every lane.
    pub fn constant(&mut self, ty: Type, number: impl Into<Expr>) -> Expr {
        self.compute(|k| k.typed("constant", number.into(), ty))
    }

    /// The type of a value that this kernel has made.
    pub fn type_of(&self, expr: Expr) -> Option<Type> {
        self.value("type_of", expr).ok().map(|value| self.ty(value))
    }

    /// Adds instructions that have no method here. `emit` gets the values of `operands`, and must stay in its block.
    ///
    /// ```
    /// # let mut module = sinter_gpu::Target::Spir.new_module();
    /// # let mut k = sinter_gpu::KernelBuilder::new(&mut module, "example")?;
    /// # use sinter_ir::Type;
    /// let pixel = k.value_param("pixel", k.module().vector_type(Type::F32, 4));
    /// let alpha = k.raw(&[pixel], |build, values| build.extract_element(values[0], build.int(Type::I32, 3)));
    /// assert_eq!(k.type_of(alpha), Some(Type::F32));
    /// # Ok::<(), sinter_gpu::BuildError>(())
    /// ```
    pub fn raw(&mut self, operands: &[Expr], emit: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value) -> Expr {
        self.compute(|k| {
            let values = operands.iter().map(|&operand| k.value("raw", operand)).collect::<Result<Vec<_>, _>>()?;
            Ok(emit(&mut k.build(), &values))
        })
    }

    pub(super) fn compute(&mut self, operation: impl FnOnce(&mut Self) -> Result<Value, Misuse>) -> Expr {
        self.attempt(operation).map_or(Expr::FAILED, |value| self.expr(value))
    }

    pub(super) fn expr(&self, value: Value) -> Expr {
        Expr(Kind::Made { kernel: self.id, value })
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        self.module.type_of(&self.body, value)
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        format!("`{}`", self.module.speller().ty(ty))
    }

    /// An operand that has a type of its own.
    pub(super) fn value(&self, operation: &'static str, expr: Expr) -> Result<Value, Misuse> {
        match expr.0 {
            Kind::Made { kernel, value } if kernel == self.id => Ok(value),
            Kind::Made { .. } | Kind::Failed => Err(Misuse::Foreign { operation }),
            Kind::Int(number) => Err(Misuse::UntypedNumber { operation, number: number.to_string() }),
            Kind::Float(number) => Err(Misuse::UntypedNumber { operation, number: format!("{number:?}") }),
        }
    }

    /// An operand that must be a `ty`.
    pub(super) fn typed(&self, operation: &'static str, expr: Expr, ty: Type) -> Result<Value, Misuse> {
        let lane = self.module.scalar_type(ty);
        let (number, found) = match expr.0 {
            Kind::Int(number) => (self.integer(lane, number), number.to_string()),
            Kind::Float(number) => (self.float(lane, number), format!("{number:?}")),
            _ => {
                let value = self.value(operation, expr)?;
                return self.expect(operation, value, self.ty(value) == ty, || self.spell(ty));
            }
        };
        let number = number.ok_or_else(|| Misuse::operand(operation, self.spell(ty), found))?;
        Ok(self.module.const_splat(ty, number).into())
    }

    /// Operands of one type, which at least one of them must have of its own.
    pub(super) fn alike(&self, operation: &'static str, exprs: &[Expr]) -> Result<Vec<Value>, Misuse> {
        let typed = exprs.iter().find(|expr| !expr.is_number()).unwrap_or(&exprs[0]);
        let ty = self.ty(self.value(operation, *typed)?);
        exprs.iter().map(|&expr| self.typed(operation, expr, ty)).collect()
    }

    pub(super) fn expect<T: Into<String>>(
        &self,
        operation: &'static str,
        value: Value,
        fits: bool,
        expected: impl FnOnce() -> T,
    ) -> Result<Value, Misuse> {
        if fits { Ok(value) } else { Err(Misuse::operand(operation, expected(), self.spell(self.ty(value)))) }
    }

    /// `number` if it fits, read as signed or as unsigned. A float type takes it too.
    fn integer(&self, ty: Type, number: i128) -> Option<Const> {
        let Some(width) = self.module.int_width(ty) else { return self.float(ty, number as f64) };
        let fits = width > 64 || (-(1 << (width - 1))..1 << width).contains(&number);
        fits.then(|| self.module.const_wide(Int::from_i128(width, number)))
    }

    fn float(&self, ty: Type, number: f64) -> Option<Const> {
        Some(self.module.const_float(Float::nearest(self.module.float_kind(ty)?, number)?))
    }
}
