//! Launch plans: buffers, and the kernel launches that run on them one after another.
//!
//! A plan names kernels but knows nothing of the module that defines them.

mod buffer;
mod error;
#[cfg(feature = "json")]
mod json;
mod scalar;

use indexmap::IndexMap;

pub use self::buffer::{Buffer, Init};
pub use self::error::{Fault, Place, PlanError};
pub use self::scalar::{Scalar, ScalarType};
use crate::NdRange;

/// Buffers and the launches that use them. Each launch finishes before the next starts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Plan {
    /// The buffers by name. They never overlap.
    pub buffers: IndexMap<String, Buffer>,
    /// The launches, in the order in which they run.
    pub launches: Vec<Launch>,
}

/// One run of a kernel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// The kernel's name in the module, without the `@`.
    pub kernel: String,
    /// The work-items that run it.
    pub range: NdRange,
    /// One argument for each parameter.
    pub args: Vec<Arg>,
}

/// What a launch passes for one parameter.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Arg {
    /// The start of the buffer with this name.
    Buffer(String),
    /// This many bytes of uninitialised memory for each work-group.
    Local(u64),
    /// An integer or a float.
    Scalar {
        /// The number, with its type.
        value: Scalar,
        /// Whether it may be baked into the kernel.
        constant: bool,
    },
    /// A struct or a vector, passed by value.
    Bytes {
        /// Its image in memory, padding included.
        bytes: Vec<u8>,
        /// Whether it may be baked into the kernel.
        constant: bool,
    },
}

impl Plan {
    /// Checks what the types cannot: that every buffer is addressable, and that arguments name buffers that exist.
    pub fn validate(&self) -> Result<(), PlanError> {
        if let Some((name, buffer)) = self.buffers.iter().find(|(_, buffer)| buffer.byte_size() > i64::MAX as u64) {
            return Err(Fault::BufferTooLarge { ty: buffer.ty, len: buffer.len }.at(Place::Buffer(name.clone())));
        }
        for (launch, Launch { kernel, args, .. }) in self.launches.iter().enumerate() {
            for (index, arg) in args.iter().enumerate() {
                if let Arg::Buffer(name) = arg
                    && !self.buffers.contains_key(name)
                {
                    let nearest = sinter_ir::nearest(name, self.buffers.keys()).cloned();
                    let place = Place::Arg { launch, kernel: kernel.clone(), index };
                    return Err(Fault::UnknownBuffer { name: name.clone(), nearest }.at(place));
                }
            }
        }
        Ok(())
    }
}
