//! Writing a module in the format that its file's extension asks for.

use std::path::Path;

use sinter_ir::Module;
use sinter_spirv::{Version, WriteOptions};

use crate::failure::{Failure, say};
use crate::output::{self, Staged};

#[derive(clap::Args)]
pub(crate) struct Format {
    /// The newest version, from 1.0 to 1.4, that a .spv output may have
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<Version>,
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl Format {
    /// Refuses what cannot be written, before any work is done.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Failure> {
        if has_extension(path, "bc") {
            let path = path.display();
            return Err(Failure::usage(format!(
                "cannot write bitcode to {path}; write a .ll file and convert it with llvm-as"
            )));
        }
        if self.spirv_version.is_some() && !has_extension(path, "spv") {
            return Err(Failure::usage("`--spirv-version` needs an output whose name ends in .spv"));
        }
        Ok(())
    }

    pub(crate) fn stage(&self, path: &Path, module: &Module) -> Result<Staged, Failure> {
        if !has_extension(path, "spv") {
            return output::stage(path, |out| module.write_to(out));
        }
        let mut options = WriteOptions::default();
        options.max_version = self.spirv_version;
        let binary = sinter_spirv::write_with(module, &options)
            .map_err(|error| Failure::error(format!("{}: {error}", path.display())))?;
        binary.warnings.iter().for_each(|warning| say(format_args!("warning: {}: {warning}", path.display())));
        output::stage(path, |out| out.write_all(&binary.to_bytes()))
    }
}
