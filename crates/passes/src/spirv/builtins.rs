//! Translation between OpenCL C's builtins and SPIR-V's.

use sinter_ir::Module;
use sinter_spirv::translate::{self, OpenClVersion, Untranslated};

use crate::{Context, ModulePass, PassError, Preserved, RemarkKind};

/// Turns calls to OpenCL C's builtins into calls to SPIR-V's, in a module that was compiled from OpenCL C.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct OclToSpirv {
    /// Whether work-item values are loaded from globals instead of being asked for by calls.
    pub builtin_globals: bool,
}

impl ModulePass for OclToSpirv {
    fn name(&self) -> &'static str {
        "ocl-to-spirv"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        if !translate::is_opencl_c(module) {
            cx.remark(
                RemarkKind::Missed,
                "neither `!opencl.ocl.version` nor `!spirv.Source` says that this is OpenCL C",
            );
            return Ok(Preserved::ALL);
        }
        warn(cx, translate::opencl_to_spirv(module));
        if self.builtin_globals {
            translate::work_item_calls_to_globals(module);
        }
        Ok(Preserved::NONE)
    }
}

/// Turns SPIR-V's builtin calls and globals into calls to OpenCL C's builtins.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct SpirvToOcl {
    /// The version to call; without one, the one that the module needs.
    pub version: Option<OpenClVersion>,
}

impl ModulePass for SpirvToOcl {
    fn name(&self) -> &'static str {
        "spirv-to-ocl"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let version = self.version.unwrap_or_else(|| translate::version_of(module));
        warn(cx, translate::spirv_to_opencl(module, version));
        Ok(Preserved::NONE)
    }
}

fn warn(cx: &mut Context, untranslated: Vec<Untranslated>) {
    untranslated.iter().for_each(|left| cx.remark(RemarkKind::Warning, left.to_string()));
}
