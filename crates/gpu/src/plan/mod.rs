//! Launch plans: buffers, and the kernel launches that run on them one after another.
//!
//! A plan names kernels but knows nothing of the module that defines them.

mod arg;
mod buffer;
mod buffers;
mod error;
#[cfg(feature = "json")]
mod json;
mod scalar;

pub use self::arg::{Address, Arg, PointerField};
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
    /// The bytes of CUDA's `extern __shared__` memory for each work-group. All such arrays start at one address.
    pub dynamic_local: u64,
}

impl Launch {
    /// A launch of the kernel with this name.
    pub fn new(kernel: impl Into<String>, range: NdRange, args: impl IntoIterator<Item = Arg>) -> Self {
        Self { kernel: kernel.into(), range, args: args.into_iter().collect(), dynamic_local: 0 }
    }

    /// The same launch with this many bytes of `extern __shared__` memory.
    #[must_use]
    pub fn with_dynamic_local(self, bytes: u64) -> Self {
        Self { dynamic_local: bytes, ..self }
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

    /// Checks what the types cannot: that every buffer is addressable, that every address lies in a buffer that exists,
    /// and that the pointers in a value lie inside it and apart.
    ///
    /// Only a module says how wide a pointer is, so [`bind`](Self::bind) may refuse pointers that pass here.
    pub fn validate(&self) -> Result<(), PlanError> {
        const NARROWEST_POINTER: u64 = 4;
        self.validate_for(NARROWEST_POINTER)
    }

    pub(crate) fn validate_for(&self, pointer_size: u64) -> Result<(), PlanError> {
        if let Some((name, buffer)) = self.buffers.iter().find(|(_, buffer)| buffer.byte_size() > i64::MAX as u64) {
            return Err(Fault::BufferTooLarge { ty: buffer.ty, len: buffer.len }.at(Place::Buffer(name.to_owned())));
        }
        for (launch, Launch { kernel, args, .. }) in self.launches.iter().enumerate() {
            for (index, arg) in args.iter().enumerate() {
                let place = || Place::Arg { launch, kernel: kernel.clone(), index };
                self.check_arg(arg, pointer_size).map_err(|fault| fault.at(place()))?;
            }
        }
        Ok(())
    }

    fn check_arg(&self, arg: &Arg, pointer_size: u64) -> Result<(), Fault> {
        arg.addresses().try_for_each(|address| self.check_address(address))?;
        match arg {
            Arg::Bytes { bytes, pointers, .. } => check_pointers(pointers, bytes.len() as u64, pointer_size),
            _ => Ok(()),
        }
    }

    fn check_address(&self, Address { buffer: name, offset }: &Address) -> Result<(), Fault> {
        let Some(buffer) = self.buffers.get(name) else {
            let nearest = sinter_ir::nearest(name, self.buffers.names()).map(str::to_owned);
            return Err(Fault::UnknownBuffer { name: name.clone(), nearest });
        };
        if *offset > buffer.byte_size() {
            return Err(Fault::OffsetOutsideBuffer { name: name.clone(), offset: *offset, size: buffer.byte_size() });
        }
        Ok(())
    }
}

fn check_pointers(pointers: &[PointerField], value_size: u64, pointer_size: u64) -> Result<(), Fault> {
    let mut starts: Vec<u64> = pointers.iter().map(|pointer| pointer.at).collect();
    starts.sort_unstable();
    if let Some(&at) = starts.iter().find(|at| at.saturating_add(pointer_size) > value_size) {
        return Err(Fault::PointerOutsideValue { at, size: value_size });
    }
    match starts.windows(2).find(|pair| pair[0] + pointer_size > pair[1]) {
        Some(pair) => Err(Fault::PointersOverlap { first: pair[0], second: pair[1] }),
        None => Ok(()),
    }
}
