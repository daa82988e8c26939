//! A build of a program, and its kernels, apart from any object of the driver's.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sinter_ir::Module;

use super::source::BuildOptions;
use crate::ffi::{Context, DeviceId};

/// All that decides what the kernels of a program do. This is also the note that is kept on a binary.
#[derive(Hash, Serialize, Deserialize)]
pub(super) struct Text {
    pub(super) language: Language,
    pub(super) bytes: Vec<u8>,
    pub(super) options: BuildOptions,
}

#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub(super) enum Language {
    Spirv,
    /// With what it includes put in.
    OpenClC,
}

/// One build of a program.
pub(super) struct Build {
    pub(super) text: Arc<Text>,
    pub(super) context: Context,
    /// They are all alike.
    pub(super) devices: Vec<DeviceId>,
    pub(super) module: OnceLock<Result<Module, String>>,
    pub(super) digest: u64,
}

/// A kernel of a build. It owns nothing of the driver's, so the layer's threads may keep it.
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) build: Arc<Build>,
    /// It is the same for each build of one text.
    pub(super) digest: u64,
    /// Its code, or why it is never fused, once the worker has read it.
    pub(super) reading: OnceLock<Result<sinter_runtime::Kernel, String>>,
    pub(super) is_requested: AtomicBool,
}
