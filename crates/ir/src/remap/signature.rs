//! Adding, removing, reordering and retyping the parameters of functions, in place.
//!
//! Handles to a function, and metadata that names it, stay valid. Direct calls follow the change. Any other use keeps
//! the type it had, through a `bitcast` in a typed module; that nothing calls it that way is the caller's to know.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Remap;
use crate::attr::Attr;
use crate::body::{Body, ParamData};
use crate::builder::Builder;
use crate::handle::{AttrList, AttrSet, Func, Handle, Inst, Name, Param, Type};
use crate::metadata::{NodeData, NodeOperands};
use crate::module::Module;
use crate::types::{Signature, TypeKind};
use crate::value::{Metadata, Value};

/// One parameter of a function as it is to be.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewParam {
    /// The position of the parameter whose uses it takes over. If the type differs, they are the caller's to mend.
    pub replaces: Option<usize>,
    /// Its type.
    pub ty: Type,
    /// Its attributes. Calls get them too, unless the type and attributes are those that the parameter had.
    pub attrs: AttrSet,
    /// Its name.
    pub name: Option<Name>,
    /// Its operand in each of [`SignatureChange::param_metadata`], where that is not the old parameter's.
    pub metadata: Vec<(Name, Metadata)>,
}

impl NewParam {
    /// A parameter that is new, with no attributes, name or metadata.
    pub fn new(ty: Type) -> Self {
        Self { replaces: None, ty, attrs: AttrSet::EMPTY, name: None, metadata: Vec::new() }
    }
}

/// The parameters that a function is to have.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SignatureChange {
    /// The function.
    pub func: Func,
    /// Its parameters. Uses of an old one that none of these replaces become `poison`.
    pub params: Vec<NewParam>,
    /// The kinds of attachment that have one operand for each parameter, such as `kernel_arg_type`.
    /// One that a new parameter has no operand for is dropped.
    pub param_metadata: Vec<Name>,
}

impl SignatureChange {
    /// No change yet: the parameters that `func` has, to be edited.
    pub fn new(module: &Module, func: Func) -> Self {
        let sets = module.attr_sets(module.function(func).attrs);
        let params = module.signature(func).params.iter().enumerate().map(|(position, &ty)| NewParam {
            replaces: Some(position),
            attrs: sets.param(position),
            name: module.body(func).and_then(|body| body.name(Param::from_index(position))),
            ..NewParam::new(ty)
        });
        Self { func, params: params.collect(), param_metadata: Vec::new() }
    }
}

/// A call that needs an argument for a new or retyped parameter.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct CallSite {
    /// The function that holds the call. Its own parameters have been changed already.
    pub caller: Func,
    /// The function that is called.
    pub callee: Func,
    /// The call, still with its old arguments.
    pub call: Inst,
    /// The position of the parameter among the new ones.
    pub position: usize,
    /// The argument that a retyped parameter had.
    pub old: Option<Value>,
}

/// A change, and what the function was before it.
struct Applied<'a> {
    change: &'a SignatureChange,
    old_type: Type,
    old_attrs: AttrList,
}

impl Module {
    /// Changes the parameters of some functions, each at most once, in one walk over the module if any is used.
    /// `argument` gives what a call passes for a new or retyped parameter; its builder stands before the call.
    ///
    /// ```
    /// use sinter_ir::{NewParam, SignatureChange, Type};
    ///
    /// let mut module = sinter_parser::parse("declare void @log()  define void @main() { call void @log()  ret void }")?;
    /// let mut change = SignatureChange::new(&module, module.find_function("log").unwrap());
    /// change.params.push(NewParam::new(Type::I32));
    /// module.change_signatures(&[change], |build, _| build.int(Type::I32, 7));
    /// assert!(module.to_string().contains("call void @log(i32 7)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn change_signatures(
        &mut self,
        changes: &[SignatureChange],
        mut argument: impl FnMut(&mut Builder<'_>, CallSite) -> Value,
    ) {
        let applied: FxHashMap<Func, Applied<'_>> = changes.iter().map(|own| (own.func, self.apply(own))).collect();
        let is_used = changes.iter().any(|change| self.is_mentioned(change.func.into()));
        let mut calls = Vec::new();
        for (caller, body) in is_used.then(|| self.bodies()).into_iter().flatten() {
            calls.extend(body.insts().filter_map(|call| {
                let callee = applied.get(&self.as_func(body.callee(call)?.as_global()?)?)?;
                (body[call].op.as_call()?.ty == callee.old_type).then_some((caller, call, callee))
            }));
        }
        if self.dialect.typed_pointers {
            let mut map = Remap::default();
            for Applied { change, old_type, .. } in changes.iter().map(|change| &applied[&change.func]) {
                let old_pointer = self.pointer_to(*old_type, self[change.func].address_space());
                map.map_global(change.func, self.const_pointer_cast(change.func.into(), old_pointer));
            }
            if is_used { self.replace_constants(map) } else { self.replace_constants_in_nodes(map) }
        }
        for calls in calls.chunk_by(|left, right| left.0 == right.0) {
            self.edit_body(calls[0].0, |module, body| {
                for &(caller, call, callee) in calls {
                    callee.rewrite_call(&mut Builder::before(module, body, call), caller, call, &mut argument);
                }
            });
        }
    }

    fn apply<'a>(&mut self, change: &'a SignatureChange) -> Applied<'a> {
        let func = change.func;
        let applied = Applied { change, old_type: self[func].value_type(), old_attrs: self.function(func).attrs };
        let params = change.params.iter().map(|param| param.ty).collect();
        let ty = self.intern_type(TypeKind::Function(Signature { params, ..*self.signature(func) }));
        self.set_value_type(func, ty);
        let sets: Vec<AttrSet> = change.params.iter().map(|param| param.attrs).collect();
        self.function_mut(func).attrs = applied.attr_list(self, applied.old_attrs, &sets);

        for &kind in &change.param_metadata {
            let Some(old) = self.attached(self[func].attachments, kind).map(|node| self.node(node)) else { continue };
            let operands = change.params.iter().map(|param| {
                let given = param.metadata.iter().find(|given| given.0 == kind).map(|given| Some(given.1));
                given.or_else(|| old.operands.get(param.replaces?).copied())
            });
            let operands: Option<NodeOperands> = operands.collect();
            let new = operands.map(|operands| self.intern_node(NodeData { operands, ..*old }));
            self[func].attachments = self.with_attachment(self[func].attachments, kind, new);
        }
        self.edit_body(func, |module, body| move_params(module, body, &change.params));
        applied
    }
}

fn move_params(module: &Module, body: &mut Body, params: &[NewParam]) {
    let mut moved: Vec<Value> = body.params().map(|old| module.poison(body[old].ty).into()).collect();
    for (position, param) in params.iter().enumerate() {
        if let Some(old) = param.replaces {
            moved[old] = Param::from_index(position).into();
        }
    }
    body.set_params(params.iter().map(|param| ParamData { ty: param.ty, name: param.name }));
    body.map_all_operands(|operand| operand.as_param().map_or(operand, |old| moved[old.index()]));
}

impl Applied<'_> {
    /// `list` with these parameters, and with `allocsize` following the ones that it names.
    fn attr_list(&self, module: &Module, list: AttrList, params: &[AttrSet]) -> AttrList {
        let moved =
            |old: u32| Some(self.change.params.iter().position(|new| new.replaces == Some(old as usize))? as u32);
        let function = module.attr_set(module.function_attrs(list).iter().filter_map(|attr| match attr {
            Attr::AllocSize(size, None) => Some(Attr::AllocSize(moved(size)?, None)),
            Attr::AllocSize(size, Some(count)) => Some(Attr::AllocSize(moved(size)?, Some(moved(count)?))),
            other => Some(other),
        }));
        module.attr_list(function, module.attr_sets(list).result(), params)
    }

    fn rewrite_call(
        &self,
        build: &mut Builder<'_>,
        caller: Func,
        call: Inst,
        argument: &mut impl FnMut(&mut Builder<'_>, CallSite) -> Value,
    ) {
        let (module, callee) = (build.module, self.change.func);
        let old_types = &module.as_signature(self.old_type).expect("a function has a function type").params;
        let old_operands = SmallVec::<[Value; 8]>::from_slice(build.body.operands(call));
        let old_attrs = build.body[call].op.as_call().expect("only calls were gathered").attrs;
        let old_sets = module.attr_sets(old_attrs);

        let (mut operands, mut sets) = (Vec::new(), Vec::new());
        for (position, param) in self.change.params.iter().enumerate() {
            let kept = param.replaces.filter(|&old| old_types[old] == param.ty);
            let old = param.replaces.map(|old| old_operands[old]);
            operands.push(old.filter(|_| kept.is_some()).unwrap_or_else(|| {
                let value = argument(build, CallSite { caller, callee, call, position, old });
                build.adapt(value, param.ty)
            }));
            let unchanged = kept.filter(|&old| module.attr_sets(self.old_attrs).param(old) == param.attrs);
            sets.push(unchanged.map_or(param.attrs, |old| old_sets.param(old)));
        }
        // Variadic arguments, bundles and an invoke's blocks follow as they were.
        operands.extend(&old_operands[old_types.len()..old_operands.len() - 1]);
        operands.push(callee.into());
        sets.extend(old_sets.params().iter().skip(old_types.len()));

        build.body.set_operands(call, &operands);
        if let Some(details) = build.body[call].op.as_call_mut() {
            (details.ty, details.attrs) = (module[callee].value_type(), self.attr_list(module, old_attrs, &sets));
        }
    }
}
