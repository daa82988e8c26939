//! Whether two modules are for the same machine.

use super::error::{LinkError, LinkWarning};
use crate::module::Module;

/// A triple without the parts that say nothing, so that `nvptx64--` is `nvptx64-unknown-unknown`.
fn normalized(triple: &str) -> Vec<&str> {
    let usual = |part| match part {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "i486" | "i586" | "i686" => "i386",
        other => other,
    };
    triple.split('-').filter(|part| !matches!(*part, "" | "unknown")).map(usual).collect()
}

/// What code must share to run together. SPIR and SPIR-V differ in their container alone, and a version is no matter.
fn family(architecture: &str) -> &str {
    match architecture {
        "spir" => "spirv32",
        "spir64" => "spirv64",
        _ if architecture.starts_with("spirv32") || architecture.starts_with("spirv64") => &architecture[..7],
        _ if architecture.starts_with("armv") || architecture.starts_with("thumbv") => "arm",
        _ => architecture,
    }
}

/// A module that names no triple or layout goes with any.
pub(super) fn compare(dest: &Module, source: &Module, warnings: &mut Vec<LinkWarning>) -> Result<(), LinkError> {
    // NVIDIA's libdevice has a triple and a layout of its own, and serves every module for that architecture.
    // What comes of it is still checked by `layouts`.
    if source.triple.ends_with("-nvidia-gpulibs") && dest.triple.starts_with("nvptx64") {
        return Ok(());
    }
    let (ours, theirs) = (normalized(&dest.triple), normalized(&source.triple));
    if let Some((our_architecture, their_architecture)) = ours.first().zip(theirs.first())
        && ours != theirs
    {
        let (existing, added) = (dest.triple.clone(), source.triple.clone());
        if family(our_architecture) != family(their_architecture) {
            return Err(LinkError::Architectures { existing, added });
        }
        warnings.push(LinkWarning::Triples { existing, added });
    }
    let (existing, added) = (dest.data_layout().as_str(), source.data_layout().as_str());
    if !existing.is_empty() && !added.is_empty() && existing != added {
        warnings.push(LinkWarning::DataLayouts { existing: existing.into(), added: added.into() });
    }
    Ok(())
}

/// Fills in what `dest` does not say about its target.
pub(super) fn adopt(dest: &mut Module, source: &Module) {
    if normalized(&dest.triple).is_empty() && !source.triple.is_empty() {
        dest.triple.clone_from(&source.triple);
    }
    if dest.data_layout().as_str().is_empty() {
        dest.set_data_layout(source.data_layout().clone());
    }
}
