//! What a launch passes to its kernel.

use super::Scalar;

/// What a launch passes for one parameter.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arg {
    /// A pointer into a buffer.
    Buffer(Address),
    /// A null pointer.
    Null,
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
        /// Its image in memory, padding included. What it holds in the place of a pointer is ignored.
        bytes: Vec<u8>,
        /// Whether it may be baked into the kernel, apart from its pointers.
        constant: bool,
        /// Where it holds addresses. A pointer that is not listed may point into any buffer.
        pointers: Vec<PointerField>,
    },
}

/// A place in a buffer, or just past its end.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    /// The buffer's name.
    pub buffer: String,
    /// The distance from its start, in bytes.
    pub offset: u64,
}

/// A pointer inside an argument that is passed by value, as in a SYCL lambda, a CUDA functor or a Rust slice.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PointerField {
    /// The first byte of the pointer within the value. It is as wide as the module's pointers to global memory.
    pub at: u64,
    /// What it points to.
    pub address: Address,
}

impl Address {
    /// The place `offset` bytes into the buffer with this name.
    pub fn new(buffer: impl Into<String>, offset: u64) -> Self {
        Self { buffer: buffer.into(), offset }
    }
}

impl PointerField {
    /// A pointer at byte `at` of its value, to the place `offset` bytes into the buffer with this name.
    pub fn new(at: u64, buffer: impl Into<String>, offset: u64) -> Self {
        Self { at, address: Address::new(buffer, offset) }
    }
}

impl Arg {
    /// The start of the buffer with this name.
    pub fn buffer(name: impl Into<String>) -> Self {
        Self::buffer_at(name, 0)
    }

    /// The place `offset` bytes into the buffer with this name.
    pub fn buffer_at(name: impl Into<String>, offset: u64) -> Self {
        Self::Buffer(Address::new(name, offset))
    }

    /// A number that stays an argument.
    pub fn scalar(value: impl Into<Scalar>) -> Self {
        Self::Scalar { value: value.into(), constant: false }
    }

    /// A number that may be baked into the kernel.
    pub fn constant(value: impl Into<Scalar>) -> Self {
        Self::Scalar { value: value.into(), constant: true }
    }

    /// A struct or a vector that stays an argument, and the pointers in it.
    ///
    /// ```
    /// # use sinter_gpu::plan::{Arg, PointerField};
    /// // Rust's `&x[..1000]`: an address, then a length.
    /// let slice = Arg::bytes([0, 1000].map(u64::to_le_bytes).concat(), [PointerField::new(0, "x", 0)]);
    /// assert_eq!(slice.addresses().count(), 1);
    /// ```
    pub fn bytes(bytes: impl Into<Vec<u8>>, pointers: impl IntoIterator<Item = PointerField>) -> Self {
        Self::Bytes { bytes: bytes.into(), constant: false, pointers: pointers.into_iter().collect() }
    }

    /// All the places in buffers that the plan says this argument points to.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        let (own, fields) = match self {
            Self::Buffer(address) => (Some(address), &[][..]),
            Self::Bytes { pointers, .. } => (None, &pointers[..]),
            Self::Null | Self::Local(_) | Self::Scalar { .. } => (None, &[][..]),
        };
        own.into_iter().chain(fields.iter().map(|field| &field.address))
    }
}
