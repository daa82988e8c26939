//! What a run leaves in memory, and how two runs are compared.

use std::collections::BTreeMap;

/// The bytes of a buffer or a global.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contents {
    bytes: Vec<u8>,
    /// The bits of each byte that are uninitialised or poison; empty if there are none.
    unknown: Vec<u8>,
}

impl Contents {
    pub(crate) fn new(bytes: Vec<u8>, mut unknown: Vec<u8>) -> Self {
        if unknown.iter().all(|&bits| bits == 0) {
            unknown.clear();
        }
        Self { bytes, unknown }
    }

    /// The bytes. Those that are uninitialised or poison hold some value that the program could have written.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The offset of the first byte that is uninitialised or poison.
    pub fn first_undefined(&self) -> Option<usize> {
        self.unknown.iter().position(|&bits| bits != 0)
    }

    /// The offset of the first byte in which a bit that `original` defines is different or undefined here.
    pub fn first_change(&self, original: &Self) -> Option<usize> {
        let unknown = |contents: &Self, at: usize| contents.unknown.get(at).copied().unwrap_or(0);
        let common = self.bytes.len().min(original.bytes.len());
        let changed =
            |&at: &usize| (self.bytes[at] ^ original.bytes[at] | unknown(self, at)) & !unknown(original, at) != 0;
        (0..common).find(changed).or((self.bytes.len() != original.bytes.len()).then_some(common))
    }
}

/// The result of a plan.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The buffers that are not temporary.
    pub buffers: BTreeMap<String, Contents>,
}

/// How the outcome of a transformed plan departs from the original's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Difference {
    #[error("the buffer `{buffer}` is missing")]
    Missing { buffer: String },
    #[error("the buffer `{buffer}` differs at byte {offset}")]
    Changed { buffer: String, offset: usize },
}

impl Outcome {
    /// Checks that all that `original` defines is the same here.
    pub fn refines(&self, original: &Self) -> Result<(), Difference> {
        original.buffers.iter().try_for_each(|(name, expected)| {
            let found = self.buffers.get(name).ok_or_else(|| Difference::Missing { buffer: name.clone() })?;
            let change = found.first_change(expected);
            change.map_or(Ok(()), |offset| Err(Difference::Changed { buffer: name.clone(), offset }))
        })
    }
}
