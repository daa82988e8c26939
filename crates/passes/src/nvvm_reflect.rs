//! `__nvvm_reflect("name")`, by which libdevice asks how it is being compiled.

use sinter_ir::{Body, ConstKind, Func, Inst, Module, Op, Type};

use crate::scalar::Sccp;
use crate::{Context, ModulePass, PassError, PassOptions, Pipeline, PipelineError, Preserved, RemarkKind};

/// Answers the calls of `__nvvm_reflect`, and removes the code that the answers rule out.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct NvvmReflect {
    /// `__CUDA_FTZ`. The default is the module flag `nvvm-reflect-ftz`, or else no.
    pub flush_to_zero: Option<bool>,
    /// The compute capability, such as 80, of which `__CUDA_ARCH` is ten times. The default is the `"target-cpu"` that
    /// the module's functions agree on.
    pub architecture: Option<u16>,
    /// `__CUDA_PREC_SQRT`
    pub precise_sqrt: bool,
    /// `__CUDA_PREC_DIV`
    pub precise_division: bool,
}

impl Default for NvvmReflect {
    fn default() -> Self {
        Self { flush_to_zero: None, architecture: None, precise_sqrt: true, precise_division: true }
    }
}

impl NvvmReflect {
    pub(crate) fn from_options(options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        Ok(Self {
            flush_to_zero: options.flag("ftz")?,
            architecture: options.value("arch")?,
            precise_sqrt: options.flag("prec-sqrt")?.unwrap_or(true),
            precise_division: options.flag("prec-div")?.unwrap_or(true),
        })
    }

    fn answer(&self, question: Option<&[u8]>) -> Result<i64, &'static str> {
        match question.ok_or("its argument is not a constant string")? {
            b"__CUDA_FTZ" => Ok((self.flush_to_zero == Some(true)).into()),
            b"__CUDA_PREC_SQRT" => Ok(self.precise_sqrt.into()),
            b"__CUDA_PREC_DIV" => Ok(self.precise_division.into()),
            b"__CUDA_ARCH" => {
                let known = self.architecture.map(|capability| i64::from(capability) * 10);
                known.ok_or("the architecture is not known; give it as in `nvvm-reflect<arch=80>`")
            }
            _ => Ok(0),
        }
    }
}

impl ModulePass for NvvmReflect {
    fn name(&self) -> &'static str {
        "nvvm-reflect"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let settings = Self {
            flush_to_zero: self.flush_to_zero.or_else(|| flushes_to_zero(module)),
            architecture: self.architecture.or_else(|| architecture(module)),
            ..*self
        };
        let mut changed = Vec::new();
        for func in cx.functions(module) {
            let answers = settings.answers_in(module, func, cx);
            if !answers.is_empty() {
                module.edit_body(func, |module, body| {
                    answers
                        .into_iter()
                        .for_each(|(call, answer)| body.replace(call, module.const_int(Type::I32, answer)));
                });
                cx.invalidate_function(func, Preserved::CFG);
                changed.push(func);
            }
        }
        Pipeline::new().function_pass(Sccp::default()).run_on(module, &changed, cx)?;
        Ok(Preserved::NONE.if_changed(!changed.is_empty()))
    }
}

impl NvvmReflect {
    fn answers_in(&self, module: &Module, func: Func, cx: &mut Context) -> Vec<(Inst, i64)> {
        let Some(body) = module.body(func) else { return Vec::new() };
        let answered = body.insts().filter(|&inst| is_reflection(module, body, inst)).filter_map(|call| {
            let answer = self.answer(question(module, body, call)).inspect_err(|why| {
                let func = module.speller().global(func);
                cx.remark(RemarkKind::Warning, format!("a call of `__nvvm_reflect` stays in `{func}`: {why}"));
            });
            Some((call, answer.ok()?))
        });
        answered.collect()
    }
}

fn is_reflection(module: &Module, body: &Body, inst: Inst) -> bool {
    let is_call = matches!(body[inst].op, Op::Call(_)) && body[inst].ty == Type::I32;
    let is_named =
        |func| matches!(module.global_name(func), b"__nvvm_reflect" | b"__nvvm_reflect_ocl" | b"llvm.nvvm.reflect");
    is_call && body.callee(inst).and_then(|callee| module.function_under_casts(callee)).is_some_and(is_named)
}

fn question<'m>(module: &'m Module, body: &Body, call: Inst) -> Option<&'m [u8]> {
    let mut pointer = *body.arguments(call).first()?;
    if let Some(cast) = pointer.as_inst().filter(|&inst| matches!(body[inst].op, Op::Cast(_))) {
        pointer = body.operand(cast, 0);
    }
    let mut constant = module.strip_const_casts(pointer.as_const()?);
    if let ConstKind::Expr(expr) = &module.constant(constant).kind {
        let (&base, indices) = expr.operands.split_first().filter(|_| matches!(expr.op, Op::Gep(_)))?;
        constant = indices.iter().all(|&index| module.is_zero(index)).then(|| module.strip_const_casts(base))?;
    }
    let variable = module[constant.as_global()?].as_variable().filter(|variable| variable.constant)?;
    let ConstKind::Bytes(bytes) = &module.constant(variable.initializer?).kind else { return None };
    bytes.split(|&byte| byte == 0).next()
}

fn flushes_to_zero(module: &Module) -> Option<bool> {
    let mut flags = module.named_metadata("llvm.module.flags")?.iter().map(|&flag| module.node(flag));
    let flag =
        flags.find(|flag| flag.operand(1).and_then(|key| module.md_as_bytes(key)) == Some(b"nvvm-reflect-ftz"))?;
    Some(module.md_as_u64(flag.operand(2)?)? != 0)
}

fn architecture(module: &Module) -> Option<u16> {
    let mut stated = module.functions().filter_map(|func| {
        module.string_attr(func, "target-cpu")?.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
    });
    stated.next().filter(|&first| stated.all(|other| other == first))
}
