//! Lowering any toolchain's intrinsics to hidden parameters.

use rustc_hash::FxHashMap;
use sinter_gpu::{ParamKind, Target};
use sinter_ir::{
    Align, AttrKind, Builder, CallingConv, Func, Inst, IntPredicate, Module, Param, Signature, Type, TypeKind, Value,
};

use super::append::NewParams;
use super::calls::{Calls, Site};
use super::error::{ImplicitArgError, Result};
use crate::analysis::GlobalUses;
use crate::{Context, ModuleAnalysis, ModulePass, PassError, Preserved};

/// An intrinsic that is to become a parameter.
///
/// A call without operands gives the whole parameter. If that is a vector, a call may instead take an integer and give
/// that lane, or zero past the last.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HiddenParam {
    /// The declared function whose calls are replaced, without the `@`. A module need not have it.
    pub intrinsic: String,
    /// The name of the parameter.
    pub name: String,
    /// Its type, in the module that is lowered.
    pub ty: Type,
}

impl HiddenParam {
    /// A parameter `name` of type `ty`, in place of calls to `intrinsic`.
    pub fn new(intrinsic: impl Into<String>, name: impl Into<String>, ty: Type) -> Self {
        Self { intrinsic: intrinsic.into(), name: name.into(), ty }
    }
}

/// Replaces calls of intrinsics by parameters, which each function that needs them gains in this order and each call
/// forwards. Such a function must be a kernel, or be internal and only ever called directly.
///
/// As a pass, it leaves its `Vec<KernelLayout>` in [`Context::state`].
///
/// ```
/// use sinter_ir::Type;
/// use sinter_passes::implicit_args::{HiddenParam, HiddenParams};
///
/// let mut module = sinter_parser::parse(
///     "declare i64 @clock_rate()
///      define spir_kernel void @k(i32 %n) { %rate = call i64 @clock_rate()  ret void }",
/// )?;
/// let rate = HiddenParam::new("clock_rate", "rate", Type::I64);
/// let layouts = HiddenParams(vec![rate]).lower(&mut module)?;
/// assert!(module.to_string().contains("@k(i32 %n, i64 %rate)"));
/// assert_eq!(layouts[0].args[1].hidden, Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct HiddenParams(pub Vec<HiddenParam>);

/// What the host passes to a kernel.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLayout {
    /// The kernel.
    pub kernel: Func,
    /// One for each of its parameters.
    pub args: Vec<KernelArg>,
}

/// One argument of a kernel, and its place if all are packed into one buffer at their alignments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelArg {
    /// Which of the [`HiddenParams`] it is; `None` if the kernel had it before.
    pub hidden: Option<usize>,
    /// Its type, or what a `byval` or `byref` pointer stands for.
    pub ty: Type,
    /// Where it starts, in bytes.
    pub offset: u64,
    /// How many bytes it takes.
    pub size: u64,
}

impl HiddenParams {
    /// Lowers the intrinsics and removes their declarations. Returns the layout of every kernel, in the module's order.
    pub fn lower(&self, module: &mut Module) -> Result<Vec<KernelLayout>, ImplicitArgError> {
        let calls = Calls::new(module, &GlobalUses::compute(module));
        let intrinsics = self.intrinsics(module)?;
        let mut reads: Vec<(Site, usize)> = Vec::new();
        for &(intrinsic, hidden) in &intrinsics {
            reads.extend(calls.to_intrinsic(module, intrinsic)?.iter().map(|&site| (site, hidden)));
        }
        let own = reads.iter().map(|&(site, hidden)| (site.caller, hidden));
        let needs = calls.propagate(own, |_, hidden, _| Ok(Some(hidden)))?;

        let (mut new, mut params, mut layouts) = (NewParams::default(), FxHashMap::default(), Vec::new());
        for (func, _) in module.bodies() {
            if is_kernel(module, func) {
                layouts.push(self.layout(module, func, needs[func].iter().copied())?);
            } else if let Some(&hidden) = needs[func].first() {
                check_callers_are_known(module, &calls, func, &self.0[hidden])?;
            }
            for &hidden in &needs[func] {
                params.insert((func, hidden), new.push(module, func, &self.0[hidden].name, self.0[hidden].ty));
            }
        }
        for &site in module.bodies().flat_map(|(func, _)| calls.to(func)) {
            for &hidden in &needs[site.callee] {
                new.forward(site, params[&(site.caller, hidden)], params[&(site.callee, hidden)]);
            }
        }
        new.check(module)?;

        new.apply(module);
        for (site, hidden) in reads {
            module.edit_body(site.caller, |module, body| {
                let value =
                    read(&mut Builder::before(module, body, site.call), site.call, params[&(site.caller, hidden)]);
                body.replace(site.call, value);
            });
        }
        intrinsics.into_iter().for_each(|(intrinsic, _)| module.remove_global(intrinsic));
        Ok(layouts)
    }

    /// The intrinsics that the module declares, each with the position of the first parameter that names it.
    fn intrinsics(&self, module: &Module) -> Result<Vec<(Func, usize)>> {
        let mut found: Vec<(Func, usize)> = Vec::new();
        for (position, hidden) in self.0.iter().enumerate() {
            let Some(func) = module.find_function(&hidden.intrinsic) else { continue };
            if module.is_defined(func) || found.iter().any(|earlier| earlier.0 == func) {
                continue;
            }
            if !can_read(module, module.signature(func), hidden.ty) {
                let mut speller = module.speller();
                return Err(ImplicitArgError::IntrinsicType {
                    intrinsic: hidden.intrinsic.clone(),
                    found: speller.ty(module[func].value_type()),
                    expected: speller.ty(module.function_type(hidden.ty, &[])),
                });
            }
            found.push((func, position));
        }
        Ok(found)
    }

    fn layout(&self, module: &Module, kernel: Func, needs: impl Iterator<Item = usize>) -> Result<KernelLayout> {
        let explicit = module.signature(kernel).params.iter().enumerate().map(|(position, &ty)| {
            let ParamKind::Indirect(value) = ParamKind::of(module, kernel, position) else { return (None, ty, None) };
            let align = module.param_attrs(module.function(kernel).attrs, position).bytes(AttrKind::Align);
            (None, value, align.and_then(Align::new))
        });
        let (mut args, mut end) = (Vec::new(), 0);
        for (hidden, ty, align) in explicit.chain(needs.map(|hidden| (Some(hidden), self.0[hidden].ty, None))) {
            let size = module.alloc_size(ty).ok_or_else(|| ImplicitArgError::ParamLayout {
                kernel: module.global_text(kernel).into(),
                position: args.len(),
                reason: "its type has no fixed size".into(),
            })?;
            let offset = align.unwrap_or(module.align_of(ty)).pad(end);
            end = offset.saturating_add(size);
            args.push(KernelArg { hidden, ty, offset, size });
        }
        Ok(KernelLayout { kernel, args })
    }
}

impl ModulePass for HiddenParams {
    fn name(&self) -> &'static str {
        "hidden-params"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        *cx.state_mut() = self.lower(module)?;
        Ok(Preserved::CFG)
    }
}

fn is_kernel(module: &Module, func: Func) -> bool {
    [CallingConv::SPIR_KERNEL, CallingConv::PTX_KERNEL, CallingConv::AMDGPU_KERNEL]
        .contains(&module.function(func).conv)
        || Target::from_triple(&module.triple).is_some_and(|target| target.is_kernel(module, func))
}

fn check_callers_are_known(module: &Module, calls: &Calls, func: Func, hidden: &HiddenParam) -> Result<()> {
    let names = || (module.global_text(func).into(), hidden.name.clone());
    if calls.is_address_taken(func) {
        let (function, arg) = names();
        return Err(ImplicitArgError::AddressTaken { function, arg });
    }
    if !module[func].symbol.linkage.is_local() {
        let (function, arg) = names();
        return Err(ImplicitArgError::Exported { function, arg });
    }
    Ok(())
}

/// Whether an intrinsic of this signature gives a parameter of type `ty`, or a lane of it.
fn can_read(module: &Module, intrinsic: &Signature, ty: Type) -> bool {
    !intrinsic.variadic
        && match (&*intrinsic.params, module.ty(ty)) {
            ([], _) => intrinsic.result == ty,
            (&[index], &TypeKind::Vector { len, element, scalable: false }) => {
                element == intrinsic.result && module.int_width(index).is_some_and(|bits| bits > len.ilog2())
            }
            _ => false,
        }
}

/// What a call of an intrinsic gives, now that `param` holds the value.
fn read(build: &mut Builder<'_>, call: Inst, param: Param) -> Value {
    let Some(&index) = build.body.arguments(call).first() else { return param.into() };
    let lanes = build.module.member_count(build.type_of(param)).expect("an indexed parameter is a vector");
    let zero = build.module.const_zero(build.body[call].ty).into();
    let value = match build.module.as_u64(index) {
        Some(lane) if lane >= lanes => return zero,
        Some(_) => build.extract_element(param, index),
        None => {
            let in_range = build.icmp(IntPredicate::Ult, index, build.int(build.type_of(index), lanes as i64));
            let lane = build.extract_element(param, index);
            build.select(in_range, lane, zero)
        }
    };
    build.body.set_name(value, build.body[call].name);
    value
}
