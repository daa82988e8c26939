//! The instructions that come before the functions.

use rspirv::dr::Operand;
use rspirv::spirv::{AddressingModel, Decoration, ExecutionModel, MemoryModel, Op, SourceLanguage};

use super::error::{Fault, Result, ensure, malformed, needed, unsupported};
use super::file::{Entry, EntryPoint, File};
use super::stream::{Instruction, Operands};
use super::{constants, globals, types};
use crate::binary::counterparts::{KEPT_EXTENSIONS, WRAP_EXTENSION, data_layout};
use crate::binary::grammar::is_id;

pub(super) fn declare<'a>(file: &mut File<'a>, inst: Instruction<'a>) -> Result {
    use Op::*;
    let mut operands = inst.operands;
    match inst.op {
        // A kernel may declare `Shader` to get at an instruction, so only the models tell a shader.
        Capability => {
            file.limits_contraction |= operands.word()? == rspirv::spirv::Capability::FloatControls2 as u32;
            Ok(())
        }
        Extension => {
            if operands.string()? == WRAP_EXTENSION.as_bytes() {
                let name = file.module.tuple([file.module.md_string(WRAP_EXTENSION)]);
                *file.module.named_metadata_mut(KEPT_EXTENSIONS) = vec![name];
            }
            Ok(())
        }
        Nop
        | Line
        | NoLine
        | MemberName
        | ModuleProcessed
        | SourceContinued
        | SourceExtension
        | AliasDomainDeclINTEL
        | AliasScopeDeclINTEL
        | AliasScopeListDeclINTEL => Ok(()),
        DecorationGroup => file.define(operands.word()?, Entry::Group),
        ExtInstImport => import(file, operands),
        MemoryModel => memory_model(file, operands),
        EntryPoint => entry_point(file, inst),
        ExecutionMode | ExecutionModeId => {
            needed(file.entry_points.get_mut(&operands.word()?), "it is not about an entry point")?.modes.push(inst);
            Ok(())
        }
        Source => source(file, operands),
        String => file.define(operands.word()?, Entry::Text(file.module.name(operands.string()?))),
        Name => {
            file.annotations.set_name(operands.word()?, file.module.name(operands.string()?));
            Ok(())
        }
        Decorate | DecorateString | DecorateId => decorate(file, inst.op, operands),
        GroupDecorate => {
            let decorations = file.annotations.of(operands.word()?).0.to_vec();
            let words: usize = decorations.iter().map(|decoration| decoration.len()).sum();
            file.spend(words.saturating_mul(operands.0.len() + 1))?;
            for &target in operands.0 {
                decorations.iter().for_each(|decoration| file.annotations.decorate(target, decoration));
            }
            Ok(())
        }
        MemberDecorate | MemberDecorateString => {
            let [id, member] = operands.array()?;
            ensure(!operands.0.is_empty(), "it has too few operands")?;
            file.annotations.decorate_member(id, member, operands.0);
            Ok(())
        }
        GroupMemberDecorate => {
            let decorations = file.annotations.of(operands.word()?).0.to_vec();
            file.spend(decorations.len().saturating_mul(operands.0.len() + 1))?;
            for &[id, member] in operands.0.as_chunks().0 {
                decorations.iter().for_each(|decoration| file.annotations.decorate_member(id, member, decoration));
            }
            Ok(())
        }
        ExtInst if matches!(file.entries.get(&operands.array::<3>()?[2]), Some(Entry::DescriptiveSet)) => Ok(()),
        _ if file.module.triple.is_empty() => malformed("it comes before OpMemoryModel"),
        Variable => globals::declare_variable(file, inst),
        op if op.is_type() => types::declare(file, op, operands),
        _ => constants::declare(file, inst),
    }
}

fn import(file: &mut File<'_>, mut operands: Operands<'_>) -> Result {
    let (id, name) = (operands.word()?, operands.string()?);
    let name = String::from_utf8_lossy(&name);
    match &*name {
        "OpenCL.std" => return file.define(id, Entry::OpenClSet),
        "GLSL.std.450" => return Err(Fault::Shader),
        _ if name.contains("DebugInfo") || name == "SPIRV.debug" => {
            file.warn("debug info is dropped, apart from the lines that OpLine gives");
        }
        _ if name.starts_with("NonSemantic.") => file.warn("non-semantic instructions are dropped"),
        _ => return unsupported(format!("the instruction set {name:?}")),
    }
    file.define(id, Entry::DescriptiveSet)
}

fn memory_model(file: &mut File<'_>, mut operands: Operands<'_>) -> Result {
    ensure(file.module.triple.is_empty(), "it is not the first")?;
    let [addressing, memory] = operands.array()?;
    let (triple, pointer_bits) = match (AddressingModel::from_u32(addressing), MemoryModel::from_u32(memory)) {
        (_, Some(MemoryModel::GLSL450 | MemoryModel::Vulkan)) => return Err(Fault::Shader),
        (Some(AddressingModel::Logical), Some(MemoryModel::Simple)) => return Err(Fault::Shader),
        (Some(AddressingModel::Physical32), Some(_)) => ("spir-unknown-unknown", 32),
        (Some(AddressingModel::Physical64), Some(_)) => ("spir64-unknown-unknown", 64),
        (Some(model), Some(_)) => return unsupported(format!("{model:?} addressing")),
        _ => return malformed("it names no known model"),
    };
    file.module.triple = triple.to_owned();
    file.module.set_data_layout(data_layout(pointer_bits));
    Ok(())
}

fn entry_point<'a>(file: &mut File<'a>, inst: Instruction<'a>) -> Result {
    let mut operands = inst.operands;
    let [model, id] = operands.array()?;
    if needed(ExecutionModel::from_u32(model), "it names no known execution model")? != ExecutionModel::Kernel {
        return Err(Fault::Shader);
    }
    // The interface says nothing that the code does not, and some producers leave it incomplete.
    let name = file.module.name(operands.string()?);
    file.public_names.insert(name);
    let earlier = file.entry_points.insert(id, EntryPoint { name, inst, modes: Vec::new() });
    earlier.map_or(Ok(()), |_| unsupported("a function with two entry points"))
}

fn source(file: &mut File<'_>, mut operands: Operands<'_>) -> Result {
    let [language, version] = operands.array()?;
    file.list_numbers("spirv.Source", &[language, version]);
    if language == SourceLanguage::OpenCL_C as u32 {
        file.list_numbers("opencl.ocl.version", &[version / 100_000, version / 1000 % 100]);
    }
    Ok(())
}

fn decorate<'a>(file: &mut File<'a>, op: Op, mut operands: Operands<'a>) -> Result {
    let (target, decoration) = (operands.word()?, operands.0);
    let kind = Decoration::from_u32(operands.word()?);
    if kind == Some(Decoration::LinkageAttributes) {
        file.public_names.insert(file.module.name(operands.string()?));
    }
    match kind {
        // These are promises, which the code is right without.
        Some(
            Decoration::AliasScopeINTEL
            | Decoration::NoAliasINTEL
            | Decoration::MaxByteOffsetId
            | Decoration::UniformId,
        ) => {}
        // Only shaders may have it, so it is not written back; `ContractionOff` takes its place.
        Some(Decoration::NoContraction) => file.limits_contraction = true,
        // Ids mean nothing in the IR.
        _ if kind != Some(Decoration::AlignmentId) && (op == Op::DecorateId || kind.is_some_and(has_id_operand)) => {
            return unsupported(format!("decoration {}, whose operands are ids,", decoration[0]));
        }
        _ => file.annotations.decorate(target, decoration),
    }
    Ok(())
}

fn has_id_operand(kind: Decoration) -> bool {
    Operand::Decoration(kind).additional_operands().iter().any(is_id)
}
