//! Values as the embedder sees them.

use std::fmt;

use sinter_ir::{Float, Int, Module, Type, TypeKind};

use crate::error::{Fault, Result};
use crate::lane::{Lane, NOWHERE, Origin};
use crate::shape::{lane_widths, members, scalar_width};

/// An address, and the object that it may be used to reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    address: u64,
    origin: Origin,
}

impl Pointer {
    /// The null pointer.
    pub const NULL: Self = Self { address: 0, origin: NOWHERE };

    /// What `ptrtoint` gives.
    pub fn address(self) -> u64 {
        self.address
    }

    /// The pointer that lies `bytes` further on.
    pub fn offset(self, bytes: i64) -> Self {
        Self { address: self.address.wrapping_add_signed(bytes), ..self }
    }

    pub(crate) fn of(lane: Lane) -> Self {
        Self { address: lane.bits, origin: lane.origin }
    }

    pub(crate) fn lane(self) -> Lane {
        Lane { origin: self.origin, ..Lane::of(self.address) }
    }
}

/// An argument or a result.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Val {
    /// What a `void` function returns.
    Void,
    /// An integer.
    Int(Int),
    /// A float.
    Float(Float),
    /// A pointer.
    Pointer(Pointer),
    /// The fields, elements or lanes of a struct, array or vector.
    Aggregate(Vec<Val>),
    /// A scalar with at least one uninitialised bit.
    Undef,
    /// A scalar that is poison.
    Poison,
}

impl Val {
    /// An integer of `width` bits.
    pub fn int(width: u32, value: i64) -> Self {
        Self::Int(Int::from_i64(width, value))
    }

    /// Whether a transform may turn a program that gives `original` into one that gives this value.
    /// Poison may become anything, an uninitialised value anything but poison, and a NaN any other NaN.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (_, Self::Poison) => true,
            (_, Self::Undef) => *self != Self::Poison,
            (Self::Aggregate(new), Self::Aggregate(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| new.refines(old))
            }
            (&Self::Float(new), &Self::Float(old)) if crate::real::is_nan(old) => crate::real::is_nan(new),
            _ => self == original,
        }
    }

    /// Takes a value of type `ty` off the front of `lanes`.
    pub(crate) fn read(module: &Module, ty: Type, lanes: &mut &[Lane]) -> Self {
        let Some(width) = scalar_width(module, ty) else {
            let members = members(module, ty).map(|member| Self::read(module, member, lanes));
            return if ty == Type::VOID { Self::Void } else { Self::Aggregate(members.collect()) };
        };
        let limbs;
        (limbs, *lanes) = lanes.split_at(width.div_ceil(64) as usize);
        match *module.ty(ty) {
            _ if limbs.iter().any(|limb| limb.poison) => Self::Poison,
            _ if limbs.iter().any(|limb| limb.unknown != 0) => Self::Undef,
            TypeKind::Ptr { .. } => Self::Pointer(Pointer::of(limbs[0])),
            TypeKind::Float(kind) => {
                Self::Float(Float::from_bits(kind, Lane::join(limbs, width).to_u128().unwrap_or_default()))
            }
            _ => Self::Int(Lane::join(limbs, width)),
        }
    }

    /// Appends the lanes of this value, if it has the type `ty`.
    pub(crate) fn write(&self, module: &Module, ty: Type, lanes: &mut Vec<Lane>) -> Result<()> {
        match (self, module.ty(ty)) {
            (Self::Void, TypeKind::Void) => {}
            (Self::Poison, _) => lanes.extend(lane_widths(module, ty).iter().map(|_| Lane::POISON)),
            (Self::Undef, _) => lanes.extend(lane_widths(module, ty).into_iter().map(Lane::undef)),
            (Self::Int(value), &TypeKind::Int(width)) if value.width() == width => lanes.extend(Lane::split(value)),
            (Self::Float(value), &TypeKind::Float(kind)) if value.kind() == kind => {
                lanes.extend(Lane::split(&Int::from_u128(kind.bits(), value.bits())));
            }
            (Self::Pointer(pointer), TypeKind::Ptr { .. }) => lanes.push(pointer.lane()),
            (Self::Aggregate(values), _) if module.member_count(ty) == Some(values.len() as u64) => {
                values.iter().zip(members(module, ty)).try_for_each(|(value, ty)| value.write(module, ty, lanes))?;
            }
            _ => {
                let expected = format!("a value of type `{}`", module.speller().ty(ty));
                return Err(Fault::Mismatch { expected, found: format!("`{self}`") }.into());
            }
        }
        Ok(())
    }
}

impl From<f32> for Val {
    fn from(value: f32) -> Self {
        Self::Float(Float::from_f32(value))
    }
}

impl From<f64> for Val {
    fn from(value: f64) -> Self {
        Self::Float(Float::from_f64(value))
    }
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(value) => write!(f, "i{} {value}", value.width()),
            Self::Float(value) => write!(f, "{} {value}", value.kind().keyword()),
            Self::Pointer(pointer) => write!(f, "ptr {:#x}", pointer.address),
            Self::Aggregate(values) => {
                write!(f, "{{ {} }}", values.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Undef => f.write_str("undef"),
            Self::Poison => f.write_str("poison"),
        }
    }
}
