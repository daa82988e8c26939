//! What the SYCL runtime knows of each kernel: its host arguments, which of them it takes, and its work-group sizes.

use std::fmt;

use indexmap::IndexMap;
use sinter_gpu::ParamKind;
use sinter_ir::{Func, Module};

use super::operand::Operand;
use crate::error::FusionError;
use sinter_opt::{Context, ModulePass, PassError, Preserved};

const KEY: &str = "sycl.moduleinfo";
pub(super) const REQUIRED_SIZE: &str = "reqd_work_group_size";
pub(super) const SIZE_HINT: &str = "work_group_size_hint";

/// What a host argument is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "named as the SYCL runtime names them")]
pub enum SlotKind {
    Accessor,
    StdLayout,
    Sampler,
    Pointer,
    SpecConstantBuffer,
    Stream,
    Invalid,
}

impl SlotKind {
    fn from_name(name: &[u8]) -> Self {
        let known =
            [Self::Accessor, Self::StdLayout, Self::Sampler, Self::Pointer, Self::SpecConstantBuffer, Self::Stream];
        known.into_iter().find(|kind| format!("{kind:?}").as_bytes() == name).unwrap_or(Self::Invalid)
    }
}

/// The host's view of one kernel.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The kind of each host argument.
    pub kinds: Vec<SlotKind>,
    /// For each host argument, the bits [`Self::USED`], [`Self::PRIVATE`] and [`Self::LOCAL`].
    pub mask: Vec<u8>,
    /// `reqd_work_group_size` and `work_group_size_hint`, where given.
    pub attributes: Vec<(&'static str, [u64; 3])>,
}

impl KernelInfo {
    /// The host passes this argument; such slots match the kernel's parameters in order.
    pub const USED: u8 = 1;
    /// The buffer has moved to private memory.
    pub const PRIVATE: u8 = 16;
    /// The buffer has moved to local memory, which the host must pass instead.
    pub const LOCAL: u8 = 32;

    /// For a kernel that the runtime has not described.
    fn derive(module: &Module, func: Func) -> Self {
        let kind = |position| match ParamKind::of(module, func, position) {
            ParamKind::Buffer | ParamKind::Local => SlotKind::Pointer,
            _ => SlotKind::StdLayout,
        };
        let count = module.signature(func).params.len();
        let attribute = |key| Some((key, Operand::attached(module, func, key)?.triple()?));
        let attributes = [REQUIRED_SIZE, SIZE_HINT].into_iter().filter_map(attribute).collect();
        Self { kinds: (0..count).map(kind).collect(), mask: vec![Self::USED; count], attributes }
    }

    fn read(entry: Operand<'_>) -> Option<(Vec<u8>, Self)> {
        let [name, kinds, mask, attributes @ ..] = &entry.items()?[..] else { return None };
        let attribute = |attribute: &Operand<'_>| {
            let [key, x, y, z] = attribute.tuple()?;
            let key = [REQUIRED_SIZE, SIZE_HINT].into_iter().find(|known| key.bytes() == Some(known.as_bytes()))?;
            Some((key, [x.int()?, y.int()?, z.int()?]))
        };
        let info = Self {
            kinds: kinds.each(|kind| kind.bytes().map(SlotKind::from_name))?,
            mask: mask.each(|slot| u8::try_from(slot.int()?).ok())?,
            attributes: attributes.iter().map(attribute).collect::<Option<_>>()?,
        };
        Some((name.bytes()?.to_vec(), info))
    }

    /// The slots that the host passes, which match the parameters in order.
    pub(super) fn used_slots(&mut self) -> impl Iterator<Item = &mut u8> {
        self.mask.iter_mut().filter(|slot| **slot & Self::USED != 0)
    }

    pub(super) fn attribute(&self, key: &str) -> Option<[u64; 3]> {
        self.attributes.iter().find(|attribute| attribute.0 == key).map(|attribute| attribute.1)
    }
}

/// The [`KernelInfo`] of a module's kernels, by name. In a pipeline it is [shared state](Context::state).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ModuleInfo {
    kernels: IndexMap<Vec<u8>, KernelInfo>,
}

impl ModuleInfo {
    /// Moves the entries of `!sycl.moduleinfo` here, out of the module.
    pub fn load(&mut self, module: &mut Module) -> Result<(), FusionError> {
        let read = |&entry| {
            let problem = || {
                format!(
                    "has the entry {}, which is not a name, kinds, a mask and attributes",
                    module.speller().node(entry)
                )
            };
            KernelInfo::read(Operand::new(module, entry))
                .ok_or_else(|| FusionError::Malformed { key: KEY, problem: problem() })
        };
        self.kernels
            .extend(module.named_metadata(KEY).unwrap_or_default().iter().map(read).collect::<Result<Vec<_>, _>>()?);
        module.remove_named_metadata(KEY);
        Ok(())
    }

    pub(super) fn of<'a>(module: &mut Module, cx: &'a mut Context) -> Result<&'a mut Self, PassError> {
        let info = cx.state_mut::<Self>();
        info.load(module).map_err(PassError::new)?;
        Ok(info)
    }

    /// What is known of the kernel of this name.
    pub fn kernel(&self, name: impl AsRef<[u8]>) -> Option<&KernelInfo> {
        self.kernels.get(name.as_ref())
    }

    pub(super) fn kernel_mut(&mut self, name: &[u8]) -> Option<&mut KernelInfo> {
        self.kernels.get_mut(name)
    }

    pub(super) fn known_or_derived(&self, module: &Module, func: Func) -> KernelInfo {
        self.kernel(module.global_name(func)).cloned().unwrap_or_else(|| KernelInfo::derive(module, func))
    }

    pub(super) fn insert(&mut self, name: &[u8], info: KernelInfo) {
        self.kernels.insert(name.to_vec(), info);
    }
}

impl fmt::Display for ModuleInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn row<T: fmt::Debug>(f: &mut fmt::Formatter<'_>, label: &str, items: &[T]) -> fmt::Result {
            let items: Vec<String> = items.iter().map(|item| format!("{item:?}")).collect();
            writeln!(f, "{:25} {}", format!("    {label}:"), items.join(", "))
        }
        for (name, info) in &self.kernels {
            writeln!(f, "{:25} {}\n  Args:", "KernelName:", String::from_utf8_lossy(name))?;
            row(f, "Kinds", &info.kinds)?;
            row(f, "Mask", &info.mask)?;
            if !info.attributes.is_empty() {
                writeln!(f, "  Attributes:")?;
            }
            info.attributes.iter().try_for_each(|(key, sizes)| row(f, key, sizes))?;
        }
        Ok(())
    }
}

/// `print-sycl-module-info`: prints the [`ModuleInfo`].
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct PrintModuleInfo;

impl ModulePass for PrintModuleInfo {
    fn name(&self) -> &'static str {
        "print-sycl-module-info"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let text = ModuleInfo::of(module, cx)?.to_string();
        cx.print(&text);
        Ok(Preserved::ALL)
    }
}
