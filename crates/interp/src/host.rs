//! What an embedder can do to the memory of a program, from outside or in an external function.

use rustc_hash::FxHashMap;

use crate::error::{AccessKind, Fault, RunError};
use crate::lane::Lane;
use crate::memory::{Memory, Site};
use crate::object::Role;
use crate::sharing::Sharing;
use crate::value::{Pointer, Val};

pub(crate) type External<'a> = Box<dyn FnMut(&mut Host<'_>, &[Val]) -> Result<Val, Box<dyn std::error::Error>> + 'a>;
pub(crate) type Externals<'a> = FxHashMap<Vec<u8>, External<'a>>;

/// The memory of a program. Accesses through it are checked like the program's own.
pub struct Host<'a> {
    pub(crate) memory: &'a mut Memory,
    pub(crate) site: Site<'a>,
}

impl std::fmt::Debug for Host<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").finish_non_exhaustive()
    }
}

impl Host<'_> {
    /// Makes an object that holds `bytes`, and lasts as long as the interpreter.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<Pointer, RunError> {
        let role = Role::Named("memory from the host".to_owned());
        let pointer = self.memory.provide((bytes.len() as u64, 1), role, Sharing::Global, || Some(bytes.to_vec()))?;
        Ok(Pointer::of(pointer))
    }

    /// Reads `len` bytes, all of which must be initialised.
    pub fn read(&mut self, pointer: Pointer, len: u64) -> Result<Vec<u8>, RunError> {
        if len == 0 {
            return Ok(Vec::new());
        }
        let (object, range) = self.memory.access(self.site, AccessKind::Read, pointer.lane(), (0, len), 0)?;
        let byte = |at| object.load(at..at + 1, 8).decide("a byte that the host reads").map(|bits| bits as u8);
        Ok(range.map(byte).collect::<Result<_, Box<Fault>>>()?)
    }

    /// Writes `bytes`.
    pub fn write(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<(), RunError> {
        if !bytes.is_empty() {
            let part = (0, bytes.len() as u64);
            let (object, range) = self.memory.access(self.site, AccessKind::Write, pointer.lane(), part, 0)?;
            range.zip(bytes).for_each(|(at, &byte)| object.store(at..at + 1, Lane::of(byte.into())));
        }
        Ok(())
    }
}
