//! `sycl-kernel-fusion`: one fused kernel for each request.

use sinter_gpu::{Builtins, Fences, Target};
use sinter_ir::{Builder, Func, Global, HandleSet, Inst, IntPredicate, Module, Op, Type};

use super::dense;
use super::getters::{Getters, call_getter};
use super::module_info::{KernelInfo, ModuleInfo, REQUIRED_SIZE, SIZE_HINT};
use super::ranges::common_offset;
use super::remap::{Mapping, Remapper, is_instrumentation};
use super::request::{Promotion, Request};
use super::stub::Stub;
use crate::error::FusionError;
use crate::merge::{ArgMetadata, Guard, Merge, OPENCL_ARG_KEYS, Step, set_sizes};
use sinter_opt::analysis::named_callee;
use sinter_opt::{Context, ModulePass, PassError, Preserved, RemarkKind};

/// `sycl-kernel-fusion`: fuses the kernels that each stub lists, with a barrier between neighbours.
///
/// A stub that cannot be fused is removed with a warning, and changes nothing else.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct KernelFusion {
    /// What the barriers order; [`Fences::NONE`] leaves them out.
    pub fences: Fences,
    /// Reproduces two defects of intel/llvm's pass: remapped ids are transposed, and AMDGCN's barrier has no fence
    /// after it. This is only for comparing output with that pass.
    pub upstream_compat: bool,
}

impl Default for KernelFusion {
    fn default() -> Self {
        Self { fences: Fences::ALL, upstream_compat: false }
    }
}

impl ModulePass for KernelFusion {
    fn name(&self) -> &'static str {
        "sycl-kernel-fusion"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let stubs: Vec<Func> = module.functions().filter(|&func| Stub::new(module, func).is_some()).collect();
        if stubs.is_empty() {
            return Ok(Preserved::ALL);
        }
        let target = Target::of(module).map_err(PassError::new)?;
        let mut session = Session::new(*self, target, ModuleInfo::of(module, cx)?);
        let (mut inputs, mut spared) = (Vec::new(), Vec::new());
        for &func in &stubs {
            let Some(stub) = Stub::new(module, func) else { continue };
            let listed: Vec<Func> =
                stub.names().iter().flat_map(|names| &names.1).filter_map(|name| module.find_function(name)).collect();
            match stub.request().and_then(|request| session.fuse(module, &request)) {
                Ok(_) => inputs.extend(listed),
                Err(why) => {
                    session
                        .warnings
                        .push(format!("the kernels of `@{}` are not fused: {why}", module.global_text(func)));
                    spared.extend(listed);
                }
            }
        }
        let spared: HandleSet<Func> = spared.into_iter().collect();
        inputs.retain(|&input| !spared.contains(input));
        let Session { remapper, warnings, .. } = session;
        remove_unused(module, target, [stubs, remapper.made, inputs].concat());
        warnings.into_iter().for_each(|warning| cx.remark(RemarkKind::Warning, warning));
        Ok(Preserved::NONE)
    }
}

impl KernelFusion {
    /// Carries out one request, with no stub, and returns the fused kernel. The inputs stay in the module.
    ///
    /// ```
    /// use sinter_fusion::{KernelFusion, ModuleInfo, ParamRef, Request};
    ///
    /// # let mut module = sinter_gpu::Target::Spir.new_module();
    /// # let mut k = sinter_gpu::KernelBuilder::new(&mut module, "double")?;
    /// # let (from, to) = (k.buffer_param("from", sinter_ir::Type::I8), k.buffer_param("to", sinter_ir::Type::I8));
    /// # let i = k.global_id(0);
    /// # let x = k.load(from, i);
    /// # let doubled = k.add(x, x);
    /// # k.store(to, i, doubled);
    /// # k.finish()?;
    /// // `module` has a kernel `double`, whose parameters are an input and an output.
    /// let launch = (module.find_function("double").unwrap(), sinter_gpu::NdRange::new(&[64], Some(&[8]), None)?);
    /// let mut request = Request::new("quadruple", vec![launch, launch])?;
    /// request.identities.push((ParamRef { input: 1, param: 0 }, ParamRef { input: 0, param: 1 }));
    /// let fused = KernelFusion::default().fuse(&mut module, &request, &mut ModuleInfo::default())?;
    /// assert_eq!(module.signature(fused).params.len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fuse(&self, module: &mut Module, request: &Request, info: &mut ModuleInfo) -> Result<Func, FusionError> {
        let target = Target::of(module)?;
        let mut session = Session::new(*self, target, info);
        let fused = session.fuse(module, request)?;
        remove_unused(module, target, session.remapper.made);
        Ok(fused)
    }
}

fn remove_unused(module: &mut Module, target: Target, funcs: Vec<Func>) {
    let unused = module.unreached_among(&funcs.into_iter().map(Global::from).collect::<Vec<_>>());
    target.remove_globals(module, &unused);
}

/// What the requests on one module share.
struct Session<'a> {
    options: KernelFusion,
    target: Target,
    info: &'a mut ModuleInfo,
    remapper: Remapper,
    warnings: Vec<String>,
}

impl<'a> Session<'a> {
    fn new(options: KernelFusion, target: Target, info: &'a mut ModuleInfo) -> Self {
        Self {
            options,
            target,
            info,
            remapper: Remapper::new(Getters::new(target, options.upstream_compat)),
            warnings: Vec::new(),
        }
    }

    fn fuse(&mut self, module: &mut Module, request: &Request) -> Result<Func, FusionError> {
        let kernels: Vec<Func> = request.inputs.iter().map(|input| input.0).collect();
        if module.find_global(&request.name).is_some() {
            return Err(FusionError::NameTaken { name: String::from_utf8_lossy(&request.name).into() });
        }
        let merge = Merge::new(module, kernels.clone(), &request.identities)?;
        let is_remapped = self.check_ranges(module, request)?;
        let info = self.fused_info(module, &merge, &kernels)?;
        let (constants, promotions) = (fused_constants(&merge, request)?, self.fused_promotions(&merge, request)?);

        let names = merge.params.names(module, &kernels);
        let keys = match self.target {
            Target::Spir => OPENCL_ARG_KEYS,
            _ => &["kernel_arg_buffer_location", "kernel_arg_runtime_aligned", "kernel_arg_exclusive_ptr"],
        };
        let func = merge.declare(module, &request.name, &names, ArgMetadata { keys, fills_gaps: false });
        self.target.annotate_kernel(module, func);
        info.attributes.iter().for_each(|&(key, sizes)| set_sizes(module, func, key, sizes));
        self.info.insert(&request.name, info);
        if !request.promotions.is_empty() {
            dense::write_promotions(module, func, &promotions);
        }
        if !request.constants.is_empty() {
            dense::write_constants(module, func, &constants);
        }

        let steps: Vec<Step<'_>> =
            (0..kernels.len()).map(|input| self.step(module, request, input, is_remapped)).collect();
        let (builtins, KernelFusion { fences, upstream_compat }) = (Builtins::native(self.target), self.options);
        let barrier = if upstream_compat { Builtins::barrier_without_acquire } else { Builtins::barrier };
        for (callee, why) in merge.define(module, func, &names, &steps, |build| barrier(builtins, build, fences)) {
            self.warnings.push(format!(
                "`@{}` stays a call in `@{}`: {why}",
                module.global_text(callee),
                module.global_text(func)
            ));
        }
        if self.target == Target::Spir {
            instrument_once(module, func);
        }
        Ok(func)
    }

    /// Returns whether the inputs need remapping.
    fn check_ranges(&self, module: &Module, request: &Request) -> Result<bool, FusionError> {
        let (fused, first) = (request.range, request.inputs[0].1);
        common_offset(request.inputs.iter().map(|input| &input.1))?;
        let shape = |range: &sinter_gpu::NdRange| (range.dims(), range.global(), range.offset());
        let is_remapped = request.inputs.iter().any(|input| input.1 != first)
            || shape(&first) != shape(&fused)
            || first.local().is_some_and(|local| fused.local() != Some(local));
        if is_remapped && self.target.index_type(module) == Type::I32 && fused.count() > u32::MAX.into() {
            return Err(FusionError::RangeTooLarge);
        }
        for &(kernel, source) in &request.inputs {
            if source.count() > fused.count() {
                return Err(FusionError::RangeTooSmall { kernel: module.global_text(kernel).into() });
            }
            let mapping = Mapping { target: self.target, source, fused };
            mapping.check_groups(module, kernel, is_remapped)?;
            if is_remapped {
                mapping.check_remappable(module, kernel)?;
            }
        }
        Ok(is_remapped)
    }

    fn fused_info(&self, module: &Module, merge: &Merge, kernels: &[Func]) -> Result<KernelInfo, FusionError> {
        let mut inputs: Vec<KernelInfo> =
            kernels.iter().map(|&kernel| self.info.known_or_derived(module, kernel)).collect();
        let mut fused = KernelInfo::default();
        for key in [REQUIRED_SIZE, SIZE_HINT] {
            let mut given =
                kernels.iter().zip(&inputs).filter_map(|(&kernel, info)| Some((kernel, info.attribute(key)?)));
            let Some((first, sizes)) = given.next() else { continue };
            match given.find(|other| other.1 != sizes) {
                None => fused.attributes.push((key, sizes)),
                Some((second, _)) if key == REQUIRED_SIZE => {
                    let [first, second] = [first, second].map(|kernel| module.global_text(kernel).into());
                    return Err(FusionError::Conflict { property: key.into(), first, second });
                }
                Some(_) => {}
            }
        }
        for (input, info) in inputs.iter_mut().enumerate() {
            for (param, (slot, &position)) in info.used_slots().zip(&merge.params.positions[input]).enumerate() {
                let first = merge.params.fused[position].members[0];
                if (first.input, first.param) != (input, param) {
                    *slot = 0;
                }
            }
            fused.kinds.append(&mut info.kinds);
            fused.mask.append(&mut info.mask);
        }
        Ok(fused)
    }

    /// A buffer moves only if all who ask agree, and no other parameter reaches it.
    fn fused_promotions(&mut self, merge: &Merge, request: &Request) -> Result<Vec<Option<Promotion>>, FusionError> {
        let mut asked = vec![Vec::new(); merge.params.fused.len()];
        for &(at, promotion) in &request.promotions {
            asked[merge.params.position(at)?].push(promotion);
        }
        let settle = |(position, asked): (usize, Vec<Promotion>)| {
            let first = *asked.first()?;
            let why = if merge.params.fused[position].has_twin {
                "another parameter gets the same buffer under another type"
            } else if asked.iter().any(|&other| other != first) {
                "the requests for it differ"
            } else {
                return Some(first);
            };
            self.warnings.push(format!(
                "parameter {position} of `@{}` is not promoted: {why}",
                String::from_utf8_lossy(&request.name)
            ));
            None
        };
        Ok(asked.into_iter().enumerate().map(settle).collect())
    }

    fn step(&mut self, module: &mut Module, request: &Request, input: usize, is_remapped: bool) -> Step<'static> {
        let ((kernel, source), fused) = (request.inputs[input], request.range);
        let guard = (source.count() != fused.count()).then(|| -> Guard<'static> {
            let linear_id = self.remapper.getters.linear_id(module, &fused);
            Box::new(move |build| {
                let id = call_getter(build, linear_id, &[]);
                build.icmp(IntPredicate::Ult, id, build.int(build.type_of(id), source.count() as i64))
            })
        });
        let callee = if is_remapped {
            self.remapper.remap(module, kernel, Mapping { target: self.target, source, fused })
        } else {
            kernel
        };
        Step { callee, guard, barrier_before: input > 0 && self.options.fences != Fences::NONE }
    }
}

/// Of several values for one fused parameter, the first wins.
fn fused_constants(merge: &Merge, request: &Request) -> Result<Vec<Vec<u8>>, FusionError> {
    let mut constants = vec![Vec::new(); merge.params.fused.len()];
    for (at, bytes) in request.constants.iter().rev() {
        constants[merge.params.position(*at)?].clone_from(bytes);
    }
    Ok(constants)
}

/// The profiler is to see one kernel start and finish, not each input.
fn instrument_once(module: &mut Module, func: Func) {
    let wrapper = |name| {
        module.find_function(name).filter(|&func| module.is_defined(func) && module.signature(func).params.is_empty())
    };
    let wrappers = wrapper("__itt_offload_wi_start_wrapper").zip(wrapper("__itt_offload_wi_finish_wrapper"));
    module.edit_body(func, |module, body| {
        let loc = body.insts().last().and_then(|last| body[last].loc);
        for inst in body.insts().collect::<Vec<Inst>>() {
            if matches!(body[inst].op, Op::Call(_))
                && named_callee(module, body, inst).is_some_and(|callee| is_instrumentation(module, callee))
            {
                Builder::erase(module, body, inst);
            } else if let Some((_, finish)) = wrappers.filter(|_| body[inst].op == Op::Ret) {
                Builder::before(module, body, inst).call(finish, &[]);
            }
        }
        if let Some((start, _)) = wrappers {
            let entry = body.start_of(body.entry());
            Builder::new(module, body, entry).with_loc(loc).call(start, &[]);
        }
    });
}
