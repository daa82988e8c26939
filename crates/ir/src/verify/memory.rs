//! Instructions that reach memory.
//!
//! - What is allocated, loaded or stored has a size, and a typed pointer points to it.
//! - An `alloca` counts with an integer; since LLVM 21, one for AMDGPU lies in address space 5.
//! - A load does not release, a store does not acquire, and a fence does one or both.
//! - `cmpxchg` and `atomicrmw` are at least `monotonic`, and a failed `cmpxchg` does not release.
//! - Atomics work on the class of type that suits them, at a size that is a power of two, in bytes.

use super::operation::Operation;
use super::types::{TypeClass, expect_pointer_to, expect_type};
use super::{Fault, Verdict};
use crate::handle::Type;
use crate::op::Ordering::{self, AcqRel, Acquire, Monotonic, Release, Unordered};
use crate::op::{Access, Flags, RmwOp};

impl Operation<'_> {
    pub(super) fn check_alloca(&self, allocated: Type) -> Verdict {
        const AMDGPU_PRIVATE: u32 = 5;
        let module = self.module;
        TypeClass::Sized.expect(module, "what is allocated", allocated)?;
        self.operand_of(0, "the count", TypeClass::Int)?;
        if module.dialect.version >= 21 && module.triple.starts_with("amdgcn") {
            let is_private = module.address_space(self.ty) == Some(AMDGPU_PRIVATE);
            ensure!(is_private, AllocaSpace { expected: AMDGPU_PRIVATE as usize });
        }
        expect_pointer_to(module, "the result", self.ty, allocated)
    }

    #[inline]
    pub(super) fn check_load(&self, access: Access) -> Verdict {
        self.check_access(0, self.ty)?;
        self.check_if_atomic(access, self.ty, [Release, AcqRel])
    }

    #[inline]
    pub(super) fn check_store(&self, access: Access) -> Verdict {
        let stored = self.operand_type(0);
        self.check_access(1, stored)?;
        self.check_if_atomic(access, stored, [Acquire, AcqRel])?;
        self.gives(Type::VOID)
    }

    pub(super) fn check_fence(&self, ordering: Ordering) -> Verdict {
        forbid(ordering, &[Unordered, Monotonic])?;
        self.gives(Type::VOID)
    }

    pub(super) fn check_cmpxchg(&self, access: Access, on_failure: Ordering) -> Verdict {
        let compared = self.operand_type(1);
        expect_type("the new value", self.operand_type(2), compared)?;
        self.check_update(access, compared, TypeClass::IntOrPointer)?;
        forbid(on_failure, &[Unordered, Release, AcqRel])?;
        self.gives(self.module.struct_type(&[compared, Type::I1]))
    }

    pub(super) fn check_rmw(&self, op: RmwOp, access: Access) -> Verdict {
        let operand = self.operand_type(1);
        let class = match op {
            RmwOp::Xchg if self.module.float_kind(operand).is_some() => TypeClass::Floats,
            RmwOp::Xchg => TypeClass::IntOrPointer,
            _ if op.is_float() => TypeClass::Floats,
            _ if self.flags.contains(Flags::ELEMENTWISE) => TypeClass::Ints,
            _ => TypeClass::Int,
        };
        self.check_update(access, operand, class)?;
        self.gives(operand)
    }

    #[inline]
    fn check_access(&self, pointer: usize, value: Type) -> Verdict {
        expect_pointer_to(self.module, "the address", self.operand_type(pointer), value)?;
        TypeClass::Sized.expect(self.module, "the value", value)
    }

    #[inline]
    fn check_if_atomic(&self, access: Access, value: Type, forbidden: [Ordering; 2]) -> Verdict {
        let Some(ordering) = access.ordering else {
            ensure!(access.scope.is_none(), OrderingMissing);
            return Ok(());
        };
        forbid(ordering, &forbidden)?;
        self.check_atomic_type(value, TypeClass::Primitive)
    }

    fn check_update(&self, access: Access, value: Type, class: TypeClass) -> Verdict {
        self.check_access(0, value)?;
        forbid(access.ordering.ok_or(Fault::OrderingMissing)?, &[Unordered])?;
        self.check_atomic_type(value, class)
    }

    fn check_atomic_type(&self, ty: Type, class: TypeClass) -> Verdict {
        class.expect(self.module, "the value", ty)?;
        let bits = self.module.layout(ty).filter(|layout| !layout.is_scalable()).map_or(0, |layout| layout.bits());
        ensure!(bits >= 8 && bits.is_power_of_two(), AtomicSize { ty });
        Ok(())
    }
}

fn forbid(ordering: Ordering, forbidden: &[Ordering]) -> Verdict {
    ensure!(!forbidden.contains(&ordering), OrderingNotAllowed { ordering });
    Ok(())
}
