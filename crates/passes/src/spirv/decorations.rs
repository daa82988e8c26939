//! Cache controls and host access for Intel's graphics compiler.

use sinter_ir::Module;
use sinter_spirv::igc;

use crate::{Context, ModulePass, PassError, PassOptions, PipelineError, Preserved};

/// Turns cache-control decorations into attachments and operands, and host access into an attribute.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct HandleDecorations {
    /// The platform and its defaults.
    pub options: igc::Options,
    /// Whether to keep silent about what cannot be applied.
    pub quiet: bool,
}

impl HandleDecorations {
    pub(crate) fn from_options(given: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        let mut options = igc::Options::default();
        options.platform = given.value("platform")?;
        options.load_cache_default = given.value("load-cache-default")?;
        options.store_cache_default = given.value("store-cache-default")?;
        Ok(Self { options, quiet: given.flag("warnings")? == Some(false) })
    }
}

impl ModulePass for HandleDecorations {
    fn name(&self) -> &'static str {
        "igc-handle-spirv-decoration-metadata"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let warnings = igc::apply_decorations(module, &self.options);
        if !self.quiet {
            warnings.iter().for_each(|warning| cx.warn_verbatim(warning.to_string()));
        }
        Ok(Preserved::CFG)
    }
}
