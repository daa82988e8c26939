//! Numbers that name the launches, buffers and arguments of a plan.

use std::fmt;

macro_rules! id {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(u32);

        impl $name {
            /// The one at this position, from 0.
            $vis fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its position, from 0.
            $vis fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// A launch of the plan that was given.
    pub LaunchId
}
id! {
    /// A buffer of the plan that was given.
    pub BufferId
}
id! {
    /// An argument of a launch.
    pub ArgId
}
id! {
    /// A parameter of a flattened kernel: one of the kernel's own, or a pointer that was taken out of one.
    pub(crate) InputId
}
id! {
    /// A flattened kernel.
    pub(crate) KernelId
}
id! {
    /// A summary, which all launches of a kernel with the same numbers share.
    pub(crate) SummaryId
}
id! {
    /// An instruction of a flattened kernel that touches memory. They are numbered in the order of execution.
    pub(crate) SiteId
}
id! {
    /// A loop of a flattened kernel.
    pub(crate) LoopId
}
id! {
    /// A summary under one map.
    pub(crate) PlacementId
}

/// Where an argument of a fused launch comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ArgSource {
    /// A launch of the plan that was given.
    pub launch: LaunchId,
    /// One of its arguments.
    pub arg: ArgId,
    /// Which part of that.
    pub part: ArgPart,
}

/// A part of an argument. Pointers inside a value become arguments of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ArgPart {
    /// All of it.
    Whole,
    /// The pointer that starts at this byte.
    Pointer(u64),
    /// The bytes alone, since nothing reads the pointers among them any more.
    WithoutPointers,
    /// None: it is this `i64`, which [`general`](crate::FuseOptions::general) passes instead of baking it in.
    Length(i64),
}

/// A set of inputs. The last bit stands for all from there on, so a set may hold more than was put in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct InputSet(u128);

impl InputSet {
    /// How many inputs have a bit of their own.
    pub(crate) const EXACT: usize = 127;

    pub(crate) fn of(input: InputId) -> Self {
        Self(1 << input.index().min(Self::EXACT))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl std::ops::BitOrAssign for InputSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
