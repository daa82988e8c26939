//! Writing kernels from a front end, the same way for every target.
//!
//! Each file here adds one family of operations to [`KernelBuilder`]. They check their operands before they emit
//! anything, so the plain [`Builder`] below them never meets a type that it cannot work with.

mod arithmetic;
mod control;
mod error;
mod expr;
mod header;
mod math;
mod memory;
mod source;
mod work_items;

use std::sync::atomic::{AtomicU64, Ordering};

pub use error::{BuildError, Misuse};
pub use expr::Expr;
pub use math::Math;
pub use memory::{Array, Var};
use sinter_ir::{Block, Body, Builder, Func, Global, Handle, Module, Name, Node, ParamData, Position};

use self::source::Source;
use crate::emit::Builtins;
use crate::target::Target;

/// The named metadata that a kernel may add to.
const LISTS: [&str; 2] = ["llvm.dbg.cu", "llvm.module.flags"];

/// Builds one kernel, for whichever target its module has.
///
/// ```
/// use sinter_gpu::{KernelBuilder, Target};
/// use sinter_ir::{IntPredicate, Type};
///
/// let mut module = Target::Nvptx.new_module();
/// let mut k = KernelBuilder::new(&mut module, "scale")?;
/// let (data, len) = (k.buffer_param("data", Type::F32), k.value_param("len", Type::I64));
/// let i = k.global_id(0);
/// let is_inside = k.icmp(IntPredicate::Ult, i, len);
/// k.if_then(is_inside, |k| {
///     let x = k.load(data, i);
///     let doubled = k.mul(x, 2.0);
///     k.store(data, i, doubled);
/// });
/// k.finish()?;
/// assert!(module.to_string().contains("define ptx_kernel void @scale(ptr addrspace(1) %data, i64 %len)"));
/// # Ok::<(), sinter_gpu::BuildError>(())
/// ```
///
/// A Rust number can stand for an [`Expr`] wherever its type follows from another operand.
///
/// No operation returns a `Result`. The first misuse is kept, what follows it does nothing, and
/// [`finish`](Self::finish) returns it. A kernel that is not finished leaves the module as it was.
#[derive(Debug)]
#[must_use = "the kernel is added by `finish`"]
pub struct KernelBuilder<'m> {
    module: &'m mut Module,
    target: Target,
    builtins: Builtins,
    name: String,
    /// Sets this kernel's expressions and arrays apart from those of all others.
    id: u64,
    params: Vec<(ParamData, String)>,
    body: Body,
    block: Block,
    source: Source,
    error: Option<BuildError>,
    /// What to go back to, until the kernel is finished.
    before: Option<Snapshot>,
}

#[derive(Debug)]
struct Snapshot {
    global_bound: usize,
    lists: [Option<Vec<Node>>; 2],
}

impl<'m> KernelBuilder<'m> {
    /// Starts a kernel with no parameters. The module must have a GPU's triple, as [`Target::new_module`] gives it.
    pub fn new(module: &'m mut Module, name: &str) -> Result<Self, BuildError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let refuse = |misuse| BuildError::new(name, None, misuse);
        let target = Target::of(module).map_err(|unknown| refuse(unknown.into()))?;
        if name.is_empty() || name.contains('\0') || name.starts_with("llvm.") {
            return Err(refuse(Misuse::BadName));
        } else if module.find_global(name).is_some() {
            return Err(refuse(Misuse::NameTaken));
        }
        let builtins = Builtins::used_by(target, module.globals().map(|global| module.global_name(global)));
        let lists = LISTS.map(|list| module.named_metadata(list).map(<[Node]>::to_vec));
        let before = Some(Snapshot { global_bound: module.global_bound(), lists });
        let mut body = Body::new([]);
        let block = body.append_block(Some(module.name("entry")));
        let (name, id) = (name.to_owned(), NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let (params, source, error) = Default::default();
        Ok(Self { module, target, builtins, name, id, params, body, block, source, error, before })
    }

    /// The module, to make types and find functions in.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// Verifies the kernel and adds it to the module.
    pub fn finish(mut self) -> Result<Func, BuildError> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        if !self.has_left_block() {
            self.ret();
        }
        let func = self.add_header();
        self.source.finish(self.module, func, &mut self.body);
        self.module.set_body(func, std::mem::replace(&mut self.body, Body::new([])));
        let verdict = self.module.body(func).map_or(Ok(()), |body| self.module.verify_function(func, body));
        verdict.map_err(|errors| BuildError::new(&self.name, None, errors.into()))?;
        self.before = None;
        Ok(func)
    }

    /// Carries out one operation, unless an earlier one was a misuse.
    fn attempt<T>(&mut self, operation: impl FnOnce(&mut Self) -> Result<T, Misuse>) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        let outcome = operation(self).map_err(|misuse| BuildError::new(&self.name, self.source.place(), misuse));
        outcome.map_err(|error| _ = self.error.get_or_insert(error)).ok()
    }

    /// The name of a parameter or variable, unless the text could not spell it.
    fn local_name(&self, name: &str) -> Option<Name> {
        (!name.is_empty() && !name.contains('\0')).then(|| self.module.name(name))
    }

    fn has_left_block(&self) -> bool {
        self.body.terminator(self.block).is_some()
    }

    /// A builder at the end of the current block. What follows a `ret` gets a block that nothing reaches.
    fn build(&mut self) -> Builder<'_> {
        if self.has_left_block() {
            self.block = self.body.append_block(Some(self.module.name("dead")));
        }
        let mut build = Builder::new(self.module, &mut self.body, Position::End(self.block));
        build.loc = self.source.location();
        build
    }
}

impl Drop for KernelBuilder<'_> {
    fn drop(&mut self) {
        let Some(before) = self.before.take() else { return };
        for index in before.global_bound..self.module.global_bound() {
            self.module.remove_global(Global::from_index(index));
        }
        for (list, nodes) in LISTS.into_iter().zip(before.lists) {
            match nodes {
                Some(nodes) => *self.module.named_metadata_mut(list) = nodes,
                None => _ = self.module.remove_named_metadata(list),
            }
        }
    }
}
