//! Linking one module into another, by the rules of LLVM's `llvm-link`.
//!
//! Everything that can fail is decided first, from shared references. Only then is the destination edited.

mod agreement;
mod calls;
mod comdats;
mod copy;
mod error;
mod flags;
mod layouts;
mod structs;
mod symbols;
mod target;

pub use error::{LinkError, LinkWarning};

use self::symbols::Resolution;
use crate::convert::upgrade;
use crate::dialect::Dialect;
use crate::handle::Global;
use crate::module::Module;

/// Choices about what [`Module::link`] brings, and how.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Bring only the definitions that the destination declares, and what they lead to.
    pub only_needed: bool,
    /// [Internalize](Module::internalize) the definitions that are brought.
    pub internalize: bool,
}

/// What [`Module::link`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Linked {
    /// The globals of the destination whose definitions came from the source.
    pub defined: Vec<Global>,
    /// What the user should know about.
    pub warnings: Vec<LinkWarning>,
}

impl Module {
    /// Adds what `source` defines to this module. Both must be valid. After an error this module is as it was.
    ///
    /// ```
    /// use sinter_ir::LinkOptions;
    ///
    /// let mut program = sinter_parser::parse("declare i32 @one()")?;
    /// let library = sinter_parser::parse("define i32 @one() { ret i32 1 }  define i32 @two() { ret i32 2 }")?;
    ///
    /// let mut options = LinkOptions::default();
    /// options.only_needed = true;
    /// program.link(&library, &options)?;
    /// assert!(program.is_defined(program.find_function("one").unwrap()));
    /// assert_eq!(program.find_function("two"), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// The result has the newer of the two dialects. Handles into this module stay valid, with two exceptions: a global
    /// whose definition has another pointer type is replaced, and a module whose pointers become opaque is made anew.
    pub fn link(&mut self, source: &Module, options: &LinkOptions) -> Result<Linked, LinkError> {
        let dialect = newer(self.dialect, source.dialect);
        if dialect.typed_pointers != self.dialect.typed_pointers {
            let mut opaque = self.with_opaque_pointers();
            let linked = opaque.link_from(self.dialect, source, options)?;
            *self = opaque;
            return Ok(linked);
        }
        self.link_from(self.dialect, source, options)
    }

    /// Links into a module that has its final pointer style, and is otherwise still spelled in `own` dialect.
    fn link_from(&mut self, own: Dialect, source: &Module, options: &LinkOptions) -> Result<Linked, LinkError> {
        let (dialect, mut warnings) = (newer(own, source.dialect), Vec::new());
        target::compare(self, source, &mut warnings)?;
        flags::rehearse(self, source, dialect, &mut warnings)?;
        let resolution = Resolution::new(self, source, options.only_needed, &mut warnings)?;
        layouts::check(source, source.globals().filter(|&global| resolution.brings(global)), self.data_layout())?;

        self.dialect = dialect;
        if self.dialect != own {
            self.upgrade(&self.globals().collect::<Vec<_>>(), &mut warnings);
        }
        target::adopt(self, source);
        let mut brought = copy::bring(self, source, resolution, options.only_needed);
        if self.dialect != source.dialect {
            self.upgrade(&brought, &mut warnings);
        }
        brought.retain(|&global| self.is_defined(global));
        if options.internalize {
            self.internalize(brought.iter().copied());
        }
        Ok(Linked { defined: brought, warnings })
    }

    fn upgrade(&mut self, globals: &[Global], warnings: &mut Vec<LinkWarning>) {
        for upgrade::Stuck { global, operation } in upgrade::respell(self, globals) {
            let (symbol, version) = (self.speller().global(global), self.dialect.version);
            warnings.push(LinkWarning::RetiredConstant { symbol, operation, version });
        }
    }
}

fn newer(first: Dialect, second: Dialect) -> Dialect {
    Dialect {
        version: first.version.max(second.version),
        typed_pointers: first.typed_pointers && second.typed_pointers,
        debug_records: first.debug_records || second.debug_records,
        splats: first.splats || second.splats,
        decimal_halves: first.decimal_halves || second.decimal_halves,
    }
}
