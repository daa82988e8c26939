//! The entry points: calling a function and running a plan.

use std::collections::BTreeSet;

use sinter_gpu::Plan;
use sinter_ir::{Func, Global, Module};

use crate::code::{Pc, Program};
use crate::contraction::Joins;
use crate::error::{Fault, Location, RunError, unsupported};
use crate::host::{Externals, Host};
use crate::lane::Lane;
use crate::launch::{self, Buffers};
use crate::machine::Machine;
use crate::memory::{Memory, Site};
use crate::object::Role;
use crate::options::Options;
use crate::outcome::{Contents, Outcome};
use crate::shape::lane_count;
use crate::sharing::Sharing;
use crate::value::Val;

/// What a run shows to [`compare`](crate::compare()).
pub(crate) struct Observation {
    pub(crate) outcome: Outcome,
    /// The buffers of which it read a byte that it had not written.
    pub(crate) inputs: BTreeSet<String>,
    pub(crate) steps: u64,
}

/// Runs the functions of one module, which must be [valid](Module::verify). Globals keep their values between runs.
pub struct Interpreter<'a> {
    module: &'a Module,
    options: Options,
    program: Program,
    memory: Memory,
    externals: Externals<'a>,
    /// Why the globals could not be set up, after which nothing can run.
    broken: Option<RunError>,
}

impl std::fmt::Debug for Interpreter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interpreter").field("options", &self.options).finish_non_exhaustive()
    }
}

impl<'a> Interpreter<'a> {
    /// An interpreter for `module`. Functions are lowered, and globals set up, when they are first needed.
    pub fn new(module: &'a Module, options: Options) -> Self {
        let memory = Memory::new(module, options.memory_limit);
        let broken = module.data_layout().is_big_endian().then(|| unsupported("big-endian targets").into());
        Self { module, options, program: Program::default(), memory, externals: Externals::default(), broken }
    }

    /// Supplies a function that the module only declares. If that is done before anything runs, it also takes the
    /// place of a builtin of this name.
    pub fn define(
        &mut self,
        name: &str,
        function: impl FnMut(&mut Host<'_>, &[Val]) -> Result<Val, Box<dyn std::error::Error>> + 'a,
    ) {
        self.externals.insert(name.into(), Box::new(function));
    }

    /// The program's memory, to set up arguments and read results.
    pub fn host(&mut self) -> Host<'_> {
        Host { memory: &mut self.memory, site: Site { module: self.module, program: &self.program, pc: Pc::MAX } }
    }

    /// Calls a function that the module defines.
    pub fn call(&mut self, name: &str, arguments: &[Val]) -> Result<Val, RunError> {
        let module = self.module;
        let func = module.find_function(name).filter(|&func| module.is_defined(func));
        let func = func.ok_or_else(|| Fault::UndefinedSymbol(name.into()))?;
        let signature = module.signature(func);
        if signature.params.len() != arguments.len() {
            let (expected, found) = (format!("{} arguments", signature.params.len()), arguments.len().to_string());
            return Err(Fault::Mismatch { expected, found }.into());
        }
        lane_count(module, signature.result)?;
        let mut lanes = Vec::new();
        for (argument, &ty) in arguments.iter().zip(&signature.params) {
            lane_count(module, ty)?;
            argument.write(module, ty, &mut lanes)?;
        }
        self.prepare(func.into())?;
        let mut machine = self.machine();
        let routine = machine.program.routines[func].as_ref().expect("it was just lowered");
        let thread = machine.run_alone(routine, &lanes)?;
        Ok(Val::read(module, signature.result, &mut &thread.registers[..]))
    }

    /// What a variable that the module defines holds now.
    pub fn global(&mut self, name: &str) -> Result<Contents, RunError> {
        let is_variable =
            |&global: &Global| self.module[global].as_variable().is_some() && self.module.is_defined(global);
        let global = self.module.find_global(name).filter(is_variable);
        let address = self.prepare(global.ok_or_else(|| Fault::UndefinedSymbol(name.into()))?)?;
        Ok(self.memory.object_mut(address).contents())
    }

    /// Runs the launches of a plan on fresh buffers.
    ///
    /// ```
    /// let module = sinter_parser::parse(
    ///     r#"target triple = "spir64"
    ///     define spir_kernel void @mark(ptr addrspace(1) %out) { store i8 7, ptr addrspace(1) %out  ret void }"#,
    /// )?;
    /// let plan = sinter_gpu::Plan::from_json(br#"{"buffers": {"out": {"type": "u8", "len": 2}},
    ///     "launches": [{"kernel": "mark", "global": [1], "args": [{"buffer": "out"}]}]}"#)?;
    /// let outcome = sinter_interp::Interpreter::new(&module, Default::default()).run(&plan)?;
    /// assert_eq!(outcome.buffers["out"].bytes(), [7, 0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&mut self, plan: &Plan) -> Result<Outcome, RunError> {
        self.observe(plan, None).map(|observation| observation.outcome)
    }

    pub(crate) fn location(&self, pc: Pc) -> Option<Location> {
        Site { module: self.module, program: &self.program, pc }.location(pc)
    }

    pub(crate) fn observe(&mut self, plan: &Plan, joins: Option<&mut Joins>) -> Result<Observation, RunError> {
        let kernels = plan.bind(self.module).map_err(Fault::from)?;
        kernels.iter().try_for_each(|&kernel| self.prepare(kernel.into()).map(drop))?;
        let mut buffers = Buffers::default();
        let outcome = self.run_on(plan, &kernels, &mut buffers, joins);
        plan.buffers.names().filter_map(|name| buffers.get(name)).for_each(|&buffer| self.memory.free(buffer));
        outcome
    }

    fn run_on<'p>(
        &mut self,
        plan: &'p Plan,
        kernels: &[Func],
        buffers: &mut Buffers<'p>,
        joins: Option<&mut Joins>,
    ) -> Result<Observation, RunError> {
        for (name, buffer) in plan.buffers.iter() {
            let (role, fill) = (Role::Named(format!("the buffer `{name}`")), || buffer.initial_contents().ok());
            buffers.insert(name, self.memory.provide((buffer.byte_size(), 1), role, Sharing::Global, fill)?);
        }
        let options = self.options;
        let mut machine = Machine { joins, ..self.machine() };
        for (index, launch) in plan.launches.iter().zip(kernels.iter().copied()).enumerate() {
            if let Some(joins) = &mut machine.joins {
                joins.start_launch(index, machine.module, launch.1);
            }
            let result = launch::run(&mut machine, launch, buffers, &options);
            result.map_err(|error| RunError { launch: Some(index), ..error })?;
        }
        let steps = machine.steps;
        let inputs = plan.buffers.names().filter(|name| self.memory.object_mut(buffers[name]).is_input);
        let inputs = inputs.map(str::to_owned).collect();
        let kept = plan.buffers.iter().filter(|(_, buffer)| !buffer.temp);
        let contents = kept.map(|(name, _)| (name.to_owned(), self.memory.object_mut(buffers[name]).contents()));
        Ok(Observation { outcome: Outcome { buffers: contents.collect() }, inputs, steps })
    }

    fn machine(&mut self) -> Machine<'_, 'a> {
        let Self { module, program, memory, externals, options, .. } = self;
        Machine {
            module,
            program,
            memory,
            externals,
            place: None,
            joins: None,
            step_limit: options.step_limit,
            steps: 0,
        }
    }

    /// Lowers and initialises all that `root` can reach, and returns its address.
    fn prepare(&mut self, root: Global) -> Result<Lane, RunError> {
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        self.try_prepare(root).inspect_err(|error| self.broken = Some(error.clone()))
    }

    fn try_prepare(&mut self, root: Global) -> Result<Lane, RunError> {
        let Self { module, program, memory, externals, .. } = self;
        let is_external = |name: &[u8]| externals.contains_key(name);
        let library = crate::lower::Library { is_external: &is_external, builtin: crate::builtins::lower_call };
        let lowered = crate::lower::reachable_from(module, program, memory, library, root)?;
        for (address, initialiser) in lowered.initialisers {
            let sharing = std::mem::take(&mut self.memory.object_mut(address).sharing);
            self.machine().run_alone(&initialiser, &[])?;
            self.memory.object_mut(address).sharing = sharing;
        }
        Ok(lowered.address)
    }
}
