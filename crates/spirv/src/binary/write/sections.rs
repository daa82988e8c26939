//! The parts of a binary, and the capabilities, extensions and version that they call for.

use std::collections::BTreeSet;

use rspirv::dr::Operand;
use rspirv::spirv::{AddressingModel, Capability, MAGIC_NUMBER, MemoryModel, Op};

use super::options::Version;
use crate::binary::refusal::{Result, refuse};

pub(super) type Id = u32;

/// An instruction's length has 16 bits, and counts its first word.
pub(super) const MAX_OPERANDS: usize = 0xFFFE;

#[derive(Default)]
pub(super) struct Section(pub(super) Vec<u32>);

impl Section {
    /// Adds an instruction with a few operands.
    pub(super) fn push<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.0.push((N as u32 + 1) << 16 | op as u32);
        self.0.extend(operands);
    }

    /// Adds an instruction with these runs of operands.
    pub(super) fn push_all(&mut self, op: Op, runs: &[&[u32]]) -> Result {
        let count: usize = runs.iter().map(|run| run.len()).sum();
        if count > MAX_OPERANDS {
            return refuse(format!("Op{op:?} would need {count} operands, and SPIR-V allows {MAX_OPERANDS}"));
        }
        self.0.push((count as u32 + 1) << 16 | op as u32);
        runs.iter().for_each(|run| self.0.extend_from_slice(run));
        Ok(())
    }

    /// Adds an instruction whose last operand only describes something, and may therefore be cut short or mended.
    pub(super) fn push_described(&mut self, op: Op, id: Id, text: &[u8]) {
        let text = String::from_utf8_lossy(&text[..text.len().min(1 << 14)]).replace('\0', "\u{FFFD}");
        self.push_all(op, &[&[id], &words_of(&text)]).unwrap_or_else(|_| unreachable!("the text was cut short"));
    }
}

fn words_of(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    text.bytes().enumerate().for_each(|(at, byte)| words[at / 4] |= u32::from(byte) << (at % 4 * 8));
    words
}

/// A string that must arrive as it is.
pub(super) fn string(text: &[u8]) -> Result<Vec<u32>> {
    match str::from_utf8(text) {
        Ok(text) if !text.contains('\0') => Ok(words_of(text)),
        _ => refuse("SPIR-V's names are UTF-8 without zero bytes"),
    }
}

/// Whether OpenCL or Level Zero has a use for it. Most capabilities that shaders add imply `Shader`.
fn is_for_kernels(capability: Capability) -> bool {
    use Capability::*;
    let ranges = [
        Addresses..=Int64Atomics,
        ImageBasic..=LiteralSampler,
        Sampled1D..=Image1D,
        SampledBuffer..=ImageBuffer,
        SubgroupDispatch..=SubgroupDispatch,
        GroupNonUniform..=GroupNonUniformQuad,
        DenormPreserve..=RoundingModeRTZ,
        DotProductInputAll..=DotProduct,
    ];
    let name = format!("{capability:?}");
    ranges.iter().any(|range| range.contains(&capability))
        || matches!(capability, Int8 | Int16 | GenericPointer | SubgroupBallotKHR | SubgroupVoteKHR | ShaderClockKHR)
        || matches!(capability, BitInstructions | GroupNonUniformRotateKHR | GroupUniformArithmeticKHR | FMAKHR)
        || matches!(capability, ExpectAssumeKHR | OptNoneEXT | ArithmeticFenceEXT | CooperativeMatrixKHR)
        || name.starts_with("AtomicFloat")
        || name.ends_with("INTEL")
        || name.ends_with("ALTERA")
}

pub(super) struct Sections {
    next_id: Id,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    pub(super) version: Version,
    /// The newest version that the meaning may call for.
    limit: Version,
    /// The newest version that a hint may call for.
    hint_limit: Version,
    opencl_set: Option<Id>,
    pub(super) entry_points: Section,
    pub(super) modes: Section,
    pub(super) sources: Section,
    pub(super) names: Section,
    pub(super) decorations: Section,
    /// Types, constants and variables.
    pub(super) globals: Section,
    /// Declarations, and then definitions.
    pub(super) code: Section,
}

impl Sections {
    pub(super) fn new(limit: Version, hint_limit: Version) -> Self {
        let [entry_points, modes, sources, names, decorations, globals, code] = Default::default();
        Self {
            next_id: 1,
            capabilities: [Capability::Addresses as u32, Capability::Kernel as u32].into(),
            extensions: BTreeSet::new(),
            version: Version::V1_0,
            limit,
            hint_limit,
            opencl_set: None,
            entry_points,
            modes,
            sources,
            names,
            decorations,
            globals,
            code,
        }
    }

    pub(super) fn fresh_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    pub(super) fn opencl_set(&mut self) -> Id {
        let id = self.opencl_set.unwrap_or_else(|| self.fresh_id());
        *self.opencl_set.insert(id)
    }

    pub(super) fn require_version(&mut self, version: Version) -> Result {
        if version > self.limit {
            return refuse(format!("it needs SPIR-V {version}, and {} is the newest allowed", self.limit));
        }
        self.version = self.version.max(version);
        Ok(())
    }

    /// Whether something that the code is right without may be written, given that it needs `version`.
    pub(super) fn admits_hint(&mut self, version: Version) -> bool {
        version <= self.hint_limit && self.require_version(version).is_ok()
    }

    pub(super) fn require(&mut self, capability: Capability) -> Result {
        use Capability::*;
        if !self.capabilities.insert(capability as u32) {
            return Ok(());
        }
        // Core SPIR-V numbers its own from 0, and hands out ranges from 4096 on to extensions.
        if capability as u32 >= 4096 {
            let offered = Operand::Capability(capability).required_extensions();
            self.extensions.extend(offered.iter().find(|name| !name.contains("ALTERA")).or(offered.first()));
        }
        match capability {
            SubgroupDispatch | NamedBarrier | PipeStorage => self.require_version(Version::V1_1),
            _ if (GroupNonUniform..=GroupNonUniformQuad).contains(&capability) => self.require_version(Version::V1_3),
            ShaderLayer | ShaderViewportIndex | UniformDecoration => refuse("it needs a SPIR-V that is newer than 1.4"),
            _ => Ok(()),
        }
    }

    /// Declares the most basic of these capabilities, any of which enables something.
    pub(super) fn require_any(&mut self, choices: &[Capability]) -> Result {
        use Capability::{Addresses, Kernel};
        if choices.is_empty() || choices.contains(&Kernel) || choices.contains(&Addresses) {
            return Ok(());
        }
        match choices.iter().filter(|&&choice| is_for_kernels(choice)).min() {
            Some(&choice) => self.require(choice),
            None => refuse("SPIR-V has it for shaders only"),
        }
    }

    /// Declares a capability that the grammar no longer lists.
    pub(super) fn require_retired(&mut self, capability: u32) {
        self.capabilities.insert(capability);
    }

    pub(super) fn require_extension(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    pub(super) fn into_words(mut self, pointer_bits: u32) -> Vec<u32> {
        // A module must have an entry point, or be a library.
        if self.entry_points.0.is_empty() {
            self.capabilities.insert(Capability::Linkage as u32);
        }
        if self.capabilities.contains(&(Capability::Float16 as u32)) {
            self.capabilities.remove(&(Capability::Float16Buffer as u32));
        }
        let mut head = Section(vec![MAGIC_NUMBER, self.version.word(), 0, self.next_id, 0]);
        self.capabilities.iter().for_each(|&capability| head.push(Op::Capability, [capability]));
        for extension in self.extensions {
            head.push_all(Op::Extension, &[&words_of(extension)]).unwrap_or_else(|_| unreachable!("its name is short"));
        }
        if let Some(set) = self.opencl_set {
            head.push_described(Op::ExtInstImport, set, b"OpenCL.std");
        }
        let addressing = if pointer_bits == 32 { AddressingModel::Physical32 } else { AddressingModel::Physical64 };
        head.push(Op::MemoryModel, [addressing as u32, MemoryModel::OpenCL as u32]);
        let parts =
            [head, self.entry_points, self.modes, self.sources, self.names, self.decorations, self.globals, self.code];
        parts.map(|part| part.0).concat()
    }
}
