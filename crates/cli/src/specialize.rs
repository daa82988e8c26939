//! `--spec-const`, which fixes specialisation constants in the modules that a command reads.

use std::cell::RefCell;
use std::collections::BTreeSet;

use sinter_ir::Module;
use sinter_spirv::{Decoded, ReadError, ReadOptions, SpecConstants, SpecValue};

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Specialization {
    /// Fix a SPIR-V specialisation constant in all its uses; may be repeated
    #[arg(long, value_name = "ID=VALUE", value_parser = setting, action = clap::ArgAction::Append)]
    spec_const: Vec<(u32, SpecValue)>,

    /// The ids that some input has had.
    #[arg(skip)]
    met: RefCell<BTreeSet<u32>>,
}

fn setting(text: &str) -> Result<(u32, SpecValue), &'static str> {
    let (id, value) = text.split_once('=').ok_or("expected an id, `=` and a value, as in `3=16`")?;
    Ok((id.trim().parse().map_err(|_| "the id is not a number")?, value.trim().parse()?))
}

impl Specialization {
    pub(crate) fn is_empty(&self) -> bool {
        self.spec_const.is_empty()
    }

    fn values(&self) -> SpecConstants {
        self.spec_const.iter().copied().collect()
    }

    pub(crate) fn decode(&self, binary: &[u8]) -> Result<Decoded, String> {
        let mut options = ReadOptions::default();
        options.spec_constants = self.values();
        let decoded = sinter_spirv::read_with(binary, &options).map_err(|error| match error {
            ReadError::OpenConstant { id, .. } => format!("{error}; give it one with `--spec-const {id}=VALUE`"),
            _ => error.to_string(),
        })?;
        self.met.borrow_mut().extend(&decoded.specialized);
        Ok(decoded)
    }

    /// Fixes those that are calls, as they are in IR.
    pub(crate) fn apply(&self, module: &mut Module) -> Result<(), Failure> {
        let met = sinter_spirv::specialize(module, &self.values()).map_err(Failure::error)?;
        self.met.borrow_mut().extend(met);
        Ok(())
    }

    /// Once all inputs are read, refuses an id that none of them had.
    pub(crate) fn finish(&self) -> Result<(), Failure> {
        match self.values().into_keys().find(|id| !self.met.borrow().contains(id)) {
            Some(id) => Err(Failure::error(format!("no input has a specialisation constant with the id {id}"))),
            None => Ok(()),
        }
    }
}
