//! Launch plans: buffers, and the kernel launches that run on them one after another.
//!
//! A plan names kernels but knows nothing of the module that defines them.

mod buffer;
mod buffers;
mod error;
#[cfg(feature = "json")]
mod json;
mod scalar;

pub use self::buffer::{Buffer, Init};
pub use self::buffers::Buffers;
pub use self::error::{Fault, Place, PlanError};
pub use self::scalar::{Scalar, ScalarType};
use crate::NdRange;

/// Buffers and the launches that use them. Each launch finishes before the next starts.
///
/// ```
/// use sinter_gpu::plan::{Arg, Buffer, Launch, ScalarType};
/// use sinter_gpu::{NdRange, Plan};
///
/// let scale = Launch::new("scale", NdRange::new(&[1024], None, None)?, [Arg::buffer("x"), Arg::constant(2.0_f32)]);
/// let plan = Plan::new([("x", Buffer::new(ScalarType::F32, 1024))], [scale]);
/// plan.validate()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The buffers by name. They never overlap.
    pub buffers: Buffers,
    /// The launches, in the order in which they run.
    pub launches: Vec<Launch>,
}

/// One run of a kernel.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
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

impl Launch {
    /// A launch of the kernel with this name.
    pub fn new(kernel: impl Into<String>, range: NdRange, args: impl IntoIterator<Item = Arg>) -> Self {
        Self { kernel: kernel.into(), range, args: args.into_iter().collect() }
    }
}

impl Arg {
    /// The buffer with this name.
    pub fn buffer(name: impl Into<String>) -> Self {
        Self::Buffer(name.into())
    }

    /// A number that stays an argument.
    pub fn scalar(value: impl Into<Scalar>) -> Self {
        Self::Scalar { value: value.into(), constant: false }
    }

    /// A number that may be baked into the kernel.
    pub fn constant(value: impl Into<Scalar>) -> Self {
        Self::Scalar { value: value.into(), constant: true }
    }
}

impl Plan {
    /// A plan of these named buffers and launches.
    pub fn new<N: Into<String>>(
        buffers: impl IntoIterator<Item = (N, Buffer)>,
        launches: impl IntoIterator<Item = Launch>,
    ) -> Self {
        Self { buffers: buffers.into_iter().collect(), launches: launches.into_iter().collect() }
    }

    /// Checks what the types cannot: that every buffer is addressable, and that arguments name buffers that exist.
    pub fn validate(&self) -> Result<(), PlanError> {
        if let Some((name, buffer)) = self.buffers.iter().find(|(_, buffer)| buffer.byte_size() > i64::MAX as u64) {
            return Err(Fault::BufferTooLarge { ty: buffer.ty, len: buffer.len }.at(Place::Buffer(name.to_owned())));
        }
        for (launch, Launch { kernel, args, .. }) in self.launches.iter().enumerate() {
            for (index, arg) in args.iter().enumerate() {
                if let Arg::Buffer(name) = arg
                    && self.buffers.get(name).is_none()
                {
                    let nearest = sinter_ir::nearest(name, self.buffers.names()).map(str::to_owned);
                    let place = Place::Arg { launch, kernel: kernel.clone(), index };
                    return Err(Fault::UnknownBuffer { name: name.clone(), nearest }.at(place));
                }
            }
        }
        Ok(())
    }
}
