//! From bitcode to a module: first everything but the bodies, and then those that are wanted, on any number of threads.

mod attrs;
mod body;
mod budget;
mod calls;
mod constants;
mod container;
mod debug_info;
mod decoder;
mod entries;
mod expressions;
mod globals;
mod insts;
mod memory;
mod metadata;
mod needed;
mod top_level;
mod types;

pub use budget::MAX_NESTING;
use rustc_hash::FxHashSet;
use sinter_ir::{Block, Dialect, Func, Handle, Module, SideTable, parallel};

use self::decoder::{BlockAddress, Decoder, State, Tables};
use crate::error::{Decoded, Fault, ReadError};
use crate::stream::Span;

/// About how many bits an instruction takes.
const BITS_PER_INST: usize = 64;

/// A module whose function bodies have yet to be decoded.
///
/// ```
/// use sinter_ir::LinkOptions;
///
/// let library = sinter_parser::parse("define i32 @one() { ret i32 1 }  define i32 @two() { ret i32 2 }")?;
/// let library = sinter_bitcode::write(&library)?;
///
/// let mut program = sinter_parser::parse("declare i32 @one()")?;
/// let needed = sinter_bitcode::Lazy::open(&library)?.read_needed_by(&program)?;
/// assert_eq!(needed.find_function("two"), None);
/// needed.verify()?;
///
/// let mut options = LinkOptions::default();
/// options.only_needed = true;
/// program.link(&needed, &options)?;
/// assert!(program.is_defined(program.find_function("one").unwrap()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Lazy<'a> {
    module: Module,
    tables: std::sync::Arc<Tables<'a>>,
    /// Where each body is, until it has been decoded.
    spans: SideTable<Func, Option<Span>>,
    /// One for each thread so far.
    states: Vec<State>,
    block_addresses: Vec<BlockAddress>,
}

impl std::fmt::Debug for Lazy<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lazy").field("module", &self.module).finish_non_exhaustive()
    }
}

impl<'a> Lazy<'a> {
    /// Reads everything but the bodies. A clone of the result saves doing that again.
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        Ok(top_level::read(&container::open(bytes)?)?)
    }

    /// The triple of the module.
    pub fn triple(&self) -> &str {
        &self.module.triple
    }

    /// Decodes every body.
    pub fn read_all(mut self) -> Result<Module, ReadError> {
        self.decode(&self.module.functions().collect::<Vec<_>>())?;
        Ok(self.finish()?)
    }

    /// Decodes the bodies of those `funcs` that still have one to decode.
    fn decode(&mut self, funcs: &[Func]) -> Decoded<()> {
        let jobs: Vec<(Func, Span)> = funcs.iter().filter_map(|&func| Some((func, self.spans[func].take()?))).collect();
        let workers = parallel::worker_count(jobs.iter().map(|(_, span)| span.bits()).sum::<usize>() / BITS_PER_INST);
        while self.states.len() < workers {
            self.states.push(self.states[0].clone());
        }
        let decoder = |state| (Decoder::new(&self.module, &self.tables, state), false);
        let mut decoders: Vec<_> = self.states.drain(..).map(decoder).collect();
        // A thread stops at its first error. All that it skips lies later in the list.
        let bodies = parallel::map(&mut decoders[..workers], &jobs, |(decoder, failed), &(func, span)| {
            (!*failed).then(|| decoder.body(func, span).inspect_err(|_| *failed = true))
        });
        self.states = decoders.into_iter().map(|(decoder, _)| decoder.state).collect();

        for (&(func, _), decoded) in jobs.iter().zip(bodies.into_iter().flatten()) {
            let (body, attachments) = decoded?;
            attachments.into_iter().for_each(|attachments| self.module[func].attachments = attachments);
            self.module.set_body(func, body);
        }
        self.apply_deferred();
        Ok(())
    }

    /// Does what the decoders could not do to a module that they shared.
    fn apply_deferred(&mut self) {
        for state in &mut self.states {
            for (node, data) in state.unfinished_nodes.drain(..) {
                self.module.set_node(node, data);
            }
            self.module.dialect.debug_records &= !state.saw_debug_calls;
            self.block_addresses.append(&mut state.block_addresses);
        }
    }

    fn finish(mut self) -> Decoded<Module> {
        self.block_addresses.sort_by_key(|address| address.at);
        let mut seen = FxHashSet::default();
        for &BlockAddress { func, block, key, at } in &self.block_addresses {
            if !self.module.is_removed(func) && seen.insert((func, block)) {
                let body = self.module.body_mut(func).filter(|body| block < body.block_bound());
                let body = body.ok_or_else(|| Fault::from("this `blockaddress` names no block").at(at))?;
                body.address_block(key, Block::from_index(block));
            }
        }
        if self.states.iter().any(|state| state.saw_debug_records) {
            self.module.dialect.debug_records = true;
        }
        if self.module.dialect.version == Dialect::NVVM {
            self.module.upgrade_memory_intrinsics();
        }
        self.module.settle();
        Ok(self.module)
    }
}
