//! What the caller decides about a binary.

use std::fmt;
use std::str::FromStr;

use sinter_ir::Module;

/// A version of SPIR-V that can be written. It prints and parses as `1.2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Version {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
}

impl Version {
    const ALL: [Self; 5] = [Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3, Self::V1_4];

    /// That of the binary that `module` was read from.
    pub(super) fn of(module: &Module) -> Option<Self> {
        let numbers = module.node(*module.named_metadata("spirv.Version")?.first()?);
        Self::ALL.get(usize::try_from(module.md_as_u64(numbers.operand(1)?)?).ok()?).copied()
    }

    pub(super) fn word(self) -> u32 {
        1 << 16 | (self as u32) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", *self as u32)
    }
}

/// Text that names no [`Version`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected a version of SPIR-V from 1.0 to 1.4")]
#[non_exhaustive]
pub struct UnknownVersion;

impl FromStr for Version {
    type Err = UnknownVersion;

    fn from_str(text: &str) -> Result<Self, UnknownVersion> {
        Self::ALL.into_iter().find(|version| version.to_string() == text).ok_or(UnknownVersion)
    }
}

/// How to write a binary.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The newest version that the driver takes. A hint that needs a newer one, such as `nsw`, is dropped, and anything
    /// else that does is an error. The header always names the oldest version that has all that the binary uses.
    ///
    /// `None` allows 1.4, but adds no hint that would make a module newer than the binary that it was read from.
    pub max_version: Option<Version>,
}
