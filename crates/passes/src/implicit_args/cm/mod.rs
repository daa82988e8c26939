//! `cmimpparam`: the implicit parameters of vector-compute kernels.
//!
//! Each call of an intrinsic becomes a load of a private global. A kernel fills the globals from new parameters, and a
//! function whose signature is fixed fills them from a buffer. Subroutines keep their signatures.

mod buffer;
mod effects;
mod globals;
mod linearize;
mod metadata;
mod reach;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use sinter_ir::{
    Align, Attr, AttrKind, Builder, CallingConv, CastOp, Func, Global, MemoryEffects, ModRef, Module, Name, Param,
};

pub use buffer::Payload;
use metadata::Kernel;
use reach::Reach;
use value::Implicit;

use super::append::NewParams;
use super::attrs::{edit_attrs, has_string_attr};
use super::calls::{Calls, Site};
use super::error::{ImplicitArgError, Result};
use crate::analysis::GlobalUses;
use crate::{Context, ModulePass, PassError, PassOptions, PipelineError, Preserved};

/// What launches the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Runtime {
    /// The CM runtime, which has scoreboards and no implicit-arguments buffer.
    #[default]
    Cm,
    /// OpenCL or Level Zero.
    OpenCl,
}

/// Gives the kernels of `!genx.kernels` a parameter for each `llvm.genx.*` value that they read.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct CmImplicitParams {
    /// What launches the kernels.
    pub runtime: Runtime,
    /// Where their threads find the buffer.
    pub payload: Payload,
}

/// What one kernel gains.
struct Prologue {
    kernel: Func,
    requires_buffer: bool,
    params: BTreeMap<Implicit, Param>,
}

type Globals = BTreeMap<Implicit, Global>;

impl ModulePass for CmImplicitParams {
    fn name(&self) -> &'static str {
        "cmimpparam"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let calls = Calls::new(module, &cx.analysis::<GlobalUses>(module));
        let mut kernels = metadata::read(module)?;
        let reads = self.find_reads(module, &calls, &kernels)?;
        if reads.is_empty() && kernels.is_empty() {
            return Ok(Preserved::ALL);
        }
        let reach = Reach::new(module, &calls, &kernels.iter().map(|kernel| kernel.func).collect(), &reads)?;
        if self.runtime == Runtime::Cm
            && let Some(&func) = reach.fixed.iter().find(|&&func| reach.wants_buffer(func))
        {
            return Err(ImplicitArgError::BufferUnsupported { function: module.global_text(func).into() }.into());
        }
        let mut new = NewParams::default();
        let plans = kernels.iter_mut().map(|kernel| self.plan(module, &calls, &reach, kernel, &mut new));
        let prologues: Vec<Prologue> = plans.collect::<Result<_>>()?;
        new.check(module)?;
        let readers: Vec<Func> = reach.fixed.iter().copied().filter(|&func| reach.needs(func).count() > 0).collect();
        let uses_buffer = !readers.is_empty() || prologues.iter().any(Prologue::publishes_buffer);
        if uses_buffer {
            self.payload.check_names(module)?;
        }

        let globals = load_from_globals(module, &reads);
        if uses_buffer {
            self.payload.declare_variables(module);
        }
        for &func in &readers {
            let values = reach.needs(func).map(|value| (value, globals[&value]));
            at_entry(module, func, |build| self.payload.fill(build, values));
        }
        new.apply(module);
        prologues.iter().for_each(|prologue| prologue.emit(module, &globals));
        metadata::write(module, &kernels);

        let writers = prologues.iter().filter(|prologue| prologue.writes(&globals)).map(|prologue| prologue.kernel);
        effects::allow(module, &calls, reads.iter().map(|(site, _)| site.caller), ModRef::Read);
        effects::allow(module, &calls, writers.chain(readers), ModRef::ReadWrite);
        Ok(Preserved::CFG)
    }
}

impl CmImplicitParams {
    pub(crate) fn from_options(options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        let (cm, in_memory) = (options.flag("cmrt")?, options.flag("payload-in-memory")?);
        Ok(Self {
            runtime: if cm.unwrap_or(true) { Runtime::Cm } else { Runtime::OpenCl },
            payload: if in_memory.unwrap_or(true) { Payload::Memory } else { Payload::Registers },
        })
    }

    /// Each call of an intrinsic, with the value that is to answer it.
    fn find_reads(self, module: &Module, calls: &Calls, kernels: &[Kernel]) -> Result<Vec<(Site, Implicit)>> {
        let has_short_ids = self.runtime == Runtime::OpenCl
            || kernels.iter().any(|kernel| has_string_attr(module, kernel.func, "oclrt"));
        let mut reads = Vec::new();
        for func in module.functions() {
            let Some(value) = Implicit::of(module, func) else { continue };
            let intrinsic = module.global_text(func).into();
            if value.is_scoreboard() && self.runtime != Runtime::Cm {
                return Err(ImplicitArgError::Scoreboard { intrinsic });
            }
            let sites = calls.to_intrinsic(module, func)?;
            let types = [module[func].value_type(), module.function_type(value.ty(module), &[])];
            if !sites.is_empty() && types[0] != types[1] {
                let [found, expected] = types.map(|ty| module.speller().ty(ty));
                return Err(ImplicitArgError::IntrinsicType { intrinsic, found, expected });
            }
            let value = if has_short_ids && value == Implicit::LocalId { Implicit::LocalId16 } else { value };
            reads.extend(sites.iter().map(|&site| (site, value)));
        }
        Ok(reads)
    }

    /// Plans the parameters of `kernel`, and describes them in its metadata.
    fn plan(
        self,
        module: &Module,
        calls: &Calls,
        reach: &Reach,
        kernel: &mut Kernel,
        new: &mut NewParams,
    ) -> Result<Prologue> {
        let func = kernel.func;
        if let Some(site) = calls.to(func).first() {
            let [caller, kernel] = [site.caller, func].map(|func| module.global_text(func).into());
            return Err(ImplicitArgError::KernelCalled { caller, kernel });
        }
        let (requires_buffer, is_opencl) = (reach.requires_buffer(func), self.runtime == Runtime::OpenCl);
        let mut values: BTreeSet<Implicit> = reach.needs(func).collect();
        if requires_buffer && self.payload == Payload::Registers {
            values.extend([Implicit::LocalId16, Implicit::BufferAddress]);
        }
        values.extend(is_opencl.then_some(Implicit::PrivateBase));

        let mut params = BTreeMap::new();
        for value in values {
            params.insert(value, new.push(module, func, format!("impl.arg.{}", value.name()), value.ty(module)));
            kernel.kinds.push(value.kind());
        }
        if !params.is_empty() {
            kernel.linearized = Some(if is_opencl { linearize::linearize(module, kernel, new)? } else { Vec::new() });
        }
        Ok(Prologue { kernel: func, requires_buffer, params })
    }
}

impl Prologue {
    fn publishes_buffer(&self) -> bool {
        self.params.contains_key(&Implicit::BufferAddress)
    }

    fn writes(&self, globals: &Globals) -> bool {
        self.publishes_buffer() || self.params.keys().any(|value| globals.contains_key(value))
    }

    fn emit(&self, module: &mut Module, globals: &Globals) {
        if self.requires_buffer {
            let attr = Attr::String(module.name("RequiresImplArgsBuffer"), Name::EMPTY);
            edit_attrs(module, self.kernel, |_| true, attr);
        }
        at_entry(module, self.kernel, |build| {
            if self.publishes_buffer() {
                buffer::publish(build, self.params[&Implicit::BufferAddress], self.params[&Implicit::LocalId16]);
            }
            for (value, &param) in &self.params {
                if let Some(&global) = globals.get(value) {
                    build.store(param, global, Align::ONE);
                }
            }
        });
    }
}

fn at_entry(module: &mut Module, func: Func, emit: impl FnOnce(&mut Builder<'_>)) {
    module.edit_body(func, |module, body| {
        let position = body.start_of(body.entry());
        emit(&mut Builder::new(module, body, position));
    });
}

/// Replaces each read by a load. The globals are added in the order in which their intrinsics are declared.
fn load_from_globals(module: &mut Module, reads: &[(Site, Implicit)]) -> Globals {
    if reads.iter().any(|&(site, value)| Implicit::of(module, site.callee) != Some(value)) {
        let attrs = module.memory_attrs(MemoryEffects::NONE).chain([Attr::Flag(AttrKind::NoUnwind)]);
        let ty = module.function_type(Implicit::LocalId16.ty(module), &[]);
        module.declare("llvm.genx.local.id16.v3i16", ty, CallingConv::C, module.function_attr_list(attrs));
    }
    let read: BTreeSet<Implicit> = reads.iter().map(|&(_, value)| value).collect();
    let declared: Vec<Implicit> = module.functions().filter_map(|func| Implicit::of(module, func)).collect();
    let mut globals = Globals::new();
    for value in declared.into_iter().chain(read.iter().copied()).filter(|value| read.contains(value)) {
        globals.entry(value).or_insert_with(|| globals::add_global(module, value));
    }
    for &(Site { caller, call, .. }, value) in reads {
        module.edit_body(caller, |module, body| {
            let (ty, name) = (body[call].ty, body[call].name);
            let mut build = Builder::before(module, body, call);
            let loaded = build.load(value.ty(module), globals[&value], Align::ONE);
            let result = build.cast(CastOp::ZExt, loaded, ty);
            if result != loaded {
                build.named(loaded, [name.map_or(&[][..], |name| module.bytes(name)), b".i16"].concat());
            }
            body.set_name(result, name);
            body.replace(call, result);
        });
    }
    globals
}
