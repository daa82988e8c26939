//! The body of a fused kernel: each input in turn, inlined, with guards around and barriers between.

use sinter_ir::{AttrSet, Builder, Call, Func, Handle, Location, Module, Name, Param, Position, Value};

use super::{Merge, hints};
use sinter_opt::ipo::inline::{InlineOptions, NotInlined, inline_call};

/// Computes whether a work-item takes part.
pub(crate) type Guard<'a> = Box<dyn Fn(&mut Builder<'_>) -> Value + 'a>;

/// How one input runs in the fused kernel.
pub(crate) struct Step<'a> {
    /// The input, or a version of it with the same parameters.
    pub(crate) callee: Func,
    pub(crate) guard: Option<Guard<'a>>,
    pub(crate) barrier_before: bool,
}

impl Merge {
    /// Gives `func` its body. Returns the inputs that are still called because they could not be inlined.
    pub(crate) fn define(
        &self,
        module: &mut Module,
        func: Func,
        names: &[Name],
        steps: &[Step<'_>],
        barrier: impl Fn(&mut Builder<'_>),
    ) -> Vec<(Func, NotInlined)> {
        let mut body = module.new_body(func);
        body.params().zip(names).for_each(|(param, &name)| body[param].name = Some(name));
        let entry = body.append_block(Some(module.name("entry")));
        let mut build = Builder::new(module, &mut body, Position::End(entry));
        build.loc = module.subprogram(func).map(|scope| module.location_node(Location::new(0, 0, scope), false));

        let mut calls = Vec::new();
        for (step, positions) in steps.iter().zip(&self.params.positions) {
            if step.barrier_before {
                barrier(&mut build);
            }
            let exit = step.guard.as_ref().map(|guard| {
                let (takes_part, inside, exit) =
                    (guard(&mut build), build.body.append_block(None), build.body.append_block(None));
                build.cond_br(takes_part, inside, exit);
                build.position = Position::End(inside);
                exit
            });
            let arguments: Vec<Value> = positions.iter().map(|&position| Param::from_index(position).into()).collect();
            let callee = module.function(step.callee);
            let call = Call::new(
                module[step.callee].value_type(),
                callee.conv,
                module.with_function_attrs(callee.attrs, AttrSet::EMPTY),
            );
            calls.push((build.call_as(call, step.callee, &arguments), step.callee));
            if let Some(exit) = exit {
                build.br(exit);
                build.position = Position::End(exit);
            }
        }
        build.ret(None);

        let options = InlineOptions::KEEP_ATTRIBUTES;
        let inline =
            |(call, callee)| Some((callee, inline_call(module, &mut body, func, call, callee, options).err()?));
        let kept = calls.into_iter().filter_map(inline).collect();
        module.set_body(func, body);
        hints::forget_launch_facts(module, self.target, func, steps.len() > 1);
        kept
    }
}
