//! What a launch passes to its kernel, in terms of the host's own buffers.

use sinter_gpu::plan::Scalar;

/// A piece of the device's memory. Buffers with different ids never overlap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Buffer {
    /// The host's own name for it, such as a handle or an address.
    pub id: u64,
    /// Its bytes.
    pub size: u64,
}

/// A place in a buffer, or just past its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    /// The buffer.
    pub buffer: Buffer,
    /// The distance from its start, in bytes.
    pub offset: u64,
}

/// A pointer inside an argument that is passed by value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PointerField {
    /// The first byte of the pointer within the value.
    pub at: u64,
    /// What it points to.
    pub address: Address,
}

/// What a launch passes for one parameter. A [`Buffer`], an [`Address`] and a number each convert into one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Arg {
    /// A pointer into a buffer.
    Buffer(Address),
    /// A null pointer.
    Null,
    /// This many bytes of uninitialised memory for each work-group.
    Local(u64),
    /// An integer or a float.
    Scalar(Scalar),
    /// A struct or a vector.
    Bytes {
        /// Its image in memory, padding included.
        bytes: Vec<u8>,
        /// Where it holds addresses. A pointer that is not listed may point into any buffer.
        pointers: Vec<PointerField>,
    },
}

impl Buffer {
    /// The buffer that the host calls `id`, which has `size` bytes.
    pub fn new(id: u64, size: u64) -> Self {
        Self { id, size }
    }

    /// The place `offset` bytes into it.
    pub fn at(self, offset: u64) -> Address {
        Address { buffer: self, offset }
    }
}

impl Arg {
    /// All the places in buffers that it points to.
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        let (own, fields) = match self {
            Self::Buffer(address) => (Some(*address), &[][..]),
            Self::Bytes { pointers, .. } => (None, &pointers[..]),
            Self::Null | Self::Local(_) | Self::Scalar(_) => (None, &[][..]),
        };
        own.into_iter().chain(fields.iter().map(|field| field.address))
    }

    /// Its bytes, if it is a number or a value, and otherwise none.
    pub(crate) fn value(&self) -> &[u8] {
        match self {
            Self::Scalar(scalar) => scalar.bytes(),
            Self::Bytes { bytes, .. } => bytes,
            Self::Buffer(_) | Self::Null | Self::Local(_) => &[],
        }
    }
}

impl From<Buffer> for Arg {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer.at(0))
    }
}

impl From<Address> for Arg {
    fn from(address: Address) -> Self {
        Self::Buffer(address)
    }
}

impl<T: Into<Scalar>> From<T> for Arg {
    fn from(number: T) -> Self {
        Self::Scalar(number.into())
    }
}
