//! The contents of one register: up to 64 bits of a value.

use sinter_ir::Int;

use crate::error::{Fault, Result};
use crate::freedom::Freedom;

/// Which object a pointer was derived from; see [`Memory`](crate::memory::Memory). The top bit is never set.
pub(crate) type Origin = u32;

/// The origin of integers and of pointers to nothing.
pub(crate) const NOWHERE: Origin = 0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Lane {
    /// Zero beyond the value's width.
    pub(crate) bits: u64,
    /// The bits that are uninitialised.
    pub(crate) unknown: u64,
    pub(crate) origin: Origin,
    pub(crate) poison: bool,
    pub(crate) freedom: Freedom,
}

/// The low `width` bits, for a width from 1 to 64.
#[inline]
pub(crate) fn mask(width: u8) -> u64 {
    u64::MAX >> (64 - width)
}

#[inline]
pub(crate) fn signed(bits: u64, width: u8) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The widths of the lanes that hold an integer of `width` bits, lowest first.
pub(crate) fn limb_widths(width: u32) -> impl Iterator<Item = u8> + Clone {
    (0..width).step_by(64).map(move |start| (width - start).min(64) as u8)
}

impl Lane {
    pub(crate) const POISON: Self =
        Self { bits: 0, unknown: 0, origin: NOWHERE, poison: true, freedom: Freedom::empty() };

    #[inline]
    pub(crate) fn of(bits: u64) -> Self {
        Self { bits, ..Self::default() }
    }

    #[inline]
    pub(crate) fn undef(width: u8) -> Self {
        Self { unknown: mask(width), ..Self::default() }
    }

    #[inline]
    pub(crate) fn with_unknown_freedom(self) -> Self {
        Self { freedom: Freedom::empty(), ..self }
    }

    #[inline]
    pub(crate) fn is_defined(self) -> bool {
        self.unknown == 0 && !self.poison
    }

    /// The bits, for a use in which they decide something.
    #[inline]
    pub(crate) fn decide(self, what: &'static str) -> Result<u64> {
        match self {
            Self { poison: true, .. } => Err(Fault::Poison { what }.into()),
            Self { unknown: 1.., .. } => Err(Fault::Uninitialised { what }.into()),
            _ => Ok(self.bits),
        }
    }

    pub(crate) fn join(limbs: &[Self], width: u32) -> Int {
        match limbs {
            [only] => Int::new(width, only.bits),
            _ => Int::from_le_bytes(width, &limbs.iter().flat_map(|limb| limb.bits.to_le_bytes()).collect::<Vec<_>>()),
        }
    }

    pub(crate) fn split(value: &Int) -> impl Iterator<Item = Self> {
        (0..value.width()).step_by(64).map(|start| Self::of(value.lshr(start).low_u64()))
    }
}
