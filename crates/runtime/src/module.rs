//! The fused kernels of a batch, for the host to compile.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sinter_ir::Module;

/// A hash of the content of a [`FusedModule`], which is the same in every process. It prints in hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModuleKey([u8; 32]);

impl fmt::Display for ModuleKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Fused kernels. The host compiles one such module for each key.
///
/// It is kept as text, which takes less room than a [`Module`] and is needed only once.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct FusedModule {
    key: ModuleKey,
    text: Box<str>,
}

impl FusedModule {
    pub(crate) fn new(module: &Module) -> Self {
        let text = module.to_string();
        Self { key: ModuleKey(Sha256::digest(&text).into()), text: text.into() }
    }

    /// What the host keeps its compiled program under.
    pub fn key(&self) -> ModuleKey {
        self.key
    }

    /// Its LLVM IR.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its kernels, to be written in the form that the driver takes.
    pub fn to_module(&self) -> Module {
        sinter_parser::parse(self.text()).expect("the parser reads what the printer writes")
    }
}

impl fmt::Debug for FusedModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FusedModule({})", self.key)
    }
}
