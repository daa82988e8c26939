//! Writing a module for the LLVM that was asked for, in the format that its file's extension names.

use std::borrow::Cow;
use std::fmt::Display;
use std::mem::ManuallyDrop;
use std::path::Path;

use sinter_ir::{Dialect, Module};
use sinter_spirv::{Version, WriteOptions};

use crate::failure::{Failure, say};
use crate::output::{self, Staged};

#[derive(clap::Args)]
pub(crate) struct Format {
    /// Convert the output for this LLVM: 7, or 14 to 23 [default: the module's own]
    #[arg(long, value_name = "N", value_parser = llvm_version)]
    llvm: Option<u8>,

    /// Write what NVIDIA's compiler, libNVVM, takes
    #[arg(long, conflicts_with = "llvm")]
    nvvm: bool,

    /// The newest version, from 1.0 to 1.4, that a .spv output may have
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<Version>,
}

fn llvm_version(text: &str) -> Result<u8, String> {
    let (oldest, newest) = (Dialect::OLDEST, Dialect::NEWEST);
    let version = text.parse().ok().filter(|&version| Dialect::is_supported(version));
    version.ok_or_else(|| format!("the versions are {} and {oldest} to {newest}", Dialect::NVVM))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn cannot_write(path: &Path, why: impl Display) -> Failure {
    Failure::error(if path == "-" { why.to_string() } else { format!("{}: {why}", path.display()) })
}

fn verified(path: &Path, converted: Module) -> Result<Cow<'static, Module>, Failure> {
    let version = converted.dialect.version;
    let invalid = |errors| cannot_write(path, format_args!("the module is not valid for LLVM {version}:\n{errors}"));
    converted.verify().map_err(invalid)?;
    Ok(Cow::Owned(converted))
}

impl Format {
    /// Refuses what cannot be written, before any work is done.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Failure> {
        match has_extension(path, "spv") {
            false if self.spirv_version.is_some() => {
                Err(Failure::usage("`--spirv-version` needs an output whose name ends in .spv"))
            }
            true if self.llvm.is_some() || self.nvvm => {
                Err(Failure::usage("`--llvm` and `--nvvm` are for text and bitcode, not for a .spv output"))
            }
            _ => Ok(()),
        }
    }

    /// Whether writing to `path` works only for a valid module.
    pub(crate) fn needs_valid_module(&self, path: &Path) -> bool {
        self.llvm.is_some() || self.nvvm || has_extension(path, "bc")
    }

    pub(crate) fn stage(&self, path: &Path, module: &Module) -> Result<Staged, Failure> {
        if has_extension(path, "spv") {
            return self.stage_spirv(path, module);
        }
        // The process is about to end, which frees a copy faster than dropping it would.
        let module = ManuallyDrop::new(self.converted(path, module)?);
        if !has_extension(path, "bc") {
            return output::stage(path, |out| module.write_to(out));
        }
        let pieces = sinter_bitcode::write_pieces(&module).map_err(|error| cannot_write(path, error))?;
        output::stage(path, |out| pieces.iter().try_for_each(|piece| out.write_all(piece)))
    }

    fn converted<'m>(&self, path: &Path, module: &'m Module) -> Result<Cow<'m, Module>, Failure> {
        if self.nvvm {
            let converted = sinter_gpu::nvvm::convert(module).map_err(|error| cannot_write(path, error))?;
            return verified(path, converted);
        }
        // Passes may have added to a module of LLVM 7 what only later versions have.
        let own =
            (module.dialect.version < Dialect::OLDEST && module.verify().is_ok()).then_some(module.dialect.version);
        let Some(version) = self.llvm.or(own) else { return Ok(Cow::Borrowed(module)) };
        let converted = module.converted_to(Dialect::llvm(version)).map_err(|error| cannot_write(path, error))?;
        verified(path, converted)
    }

    fn stage_spirv(&self, path: &Path, module: &Module) -> Result<Staged, Failure> {
        let mut options = WriteOptions::default();
        options.max_version = self.spirv_version;
        let binary = sinter_spirv::write_with(module, &options).map_err(|error| cannot_write(path, error))?;
        binary.warnings.iter().for_each(|warning| say(format_args!("warning: {}: {warning}", path.display())));
        output::stage(path, |out| out.write_all(&binary.to_bytes()))
    }
}
