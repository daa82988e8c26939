//! The parameters of a fused kernel: which of the inputs' are one, and what still holds of each.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use sinter_gpu::ParamKind;
use sinter_ir::{Attr, AttrKind, AttrSet, Func, Handle, Module, Name, Param, Type};

use crate::error::FusionError;

/// One parameter of one of the kernels that are being fused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParamRef {
    /// The kernel's position in the list, from 0.
    pub input: usize,
    /// The parameter's position, from 0.
    pub param: usize,
}

pub(crate) struct FusedParam {
    pub(crate) ty: Type,
    /// The parameters that it stands for, in order. A pointer that was taken out of a value has none.
    pub(crate) members: Vec<ParamRef>,
    /// Whether another fused parameter gets the same value, under another type.
    pub(crate) has_twin: bool,
}

pub(crate) struct Params {
    pub(crate) fused: Vec<FusedParam>,
    /// For each input, where each of its parameters went.
    pub(crate) positions: Vec<Vec<usize>>,
}

impl Params {
    pub(super) fn new(
        module: &Module,
        kernels: &[Func],
        identities: &[(ParamRef, ParamRef)],
    ) -> Result<Self, FusionError> {
        let params_of = |(input, &kernel): (usize, &Func)| {
            (0..module.signature(kernel).params.len()).map(move |param| ParamRef { input, param })
        };
        let all: Vec<ParamRef> = kernels.iter().enumerate().flat_map(params_of).collect();
        let number = |at: ParamRef| {
            all.binary_search(&at).map_err(|_| FusionError::NoSuchParam { input: at.input, param: at.param })
        };
        let mut classes = UnionFind::new(all.len());
        for &(left, right) in identities {
            classes.union(number(left)?, number(right)?);
        }

        let mut params = Self { fused: Vec::new(), positions: vec![Vec::new(); kernels.len()] };
        let (mut by_class_and_type, mut by_class) = (FxHashMap::default(), FxHashMap::default());
        for (number, &at) in all.iter().enumerate() {
            let (class, ty) = (classes.find_mut(number), module.signature(kernels[at.input]).params[at.param]);
            let position =
                *by_class_and_type.entry((class, passing(module, kernels[at.input], at.param))).or_insert_with(|| {
                    params.fused.push(FusedParam { ty, members: Vec::new(), has_twin: false });
                    params.fused.len() - 1
                });
            let first = *by_class.entry(class).or_insert(position);
            if first != position {
                (params.fused[first].has_twin, params.fused[position].has_twin) = (true, true);
            }
            params.fused[position].members.push(at);
            params.positions[at.input].push(position);
        }
        Ok(params)
    }

    pub(crate) fn position(&self, at: ParamRef) -> Result<usize, FusionError> {
        let position = self.positions.get(at.input).and_then(|positions| positions.get(at.param));
        position.copied().ok_or(FusionError::NoSuchParam { input: at.input, param: at.param })
    }

    /// `<kernel>_<parameter>` for each, with a number where that is taken.
    pub(crate) fn names(&self, module: &Module, kernels: &[Func]) -> Vec<Name> {
        let (mut taken, mut clashes) = (FxHashSet::default(), 0);
        let name = |fused: &FusedParam| {
            let (kernel, param) = (kernels[fused.members[0].input], Param::from_index(fused.members[0].param));
            let own = module.body(kernel).and_then(|body| body.name(param));
            let own = own.map_or(param.index().to_string().into_bytes(), |own| module.bytes(own).to_vec());
            let wanted = [module.global_name(kernel), b"_", &own].concat();
            let mut name = module.name(&wanted);
            while !taken.insert(name) {
                clashes += 1;
                name = module.name([&wanted, clashes.to_string().as_bytes()].concat());
            }
            name
        };
        self.fused.iter().map(name).collect()
    }
}

/// How a parameter is passed. Typed pointers are alike whatever they point to, as they are once opaque.
fn passing(module: &Module, kernel: Func, param: usize) -> (Type, Option<Attr>) {
    let (ty, attrs) =
        (module.signature(kernel).params[param], module.param_attrs(module.function(kernel).attrs, param));
    (erase_pointee(module, ty), attrs.get(AttrKind::ByVal).or(attrs.get(AttrKind::ByRef)))
}

/// One type for all pointers into an address space, apart from handles such as images.
pub(crate) fn erase_pointee(module: &Module, ty: Type) -> Type {
    let is_opaque_handle = module.pointee(ty).is_some_and(|pointee| module.layout(pointee).is_none());
    module.address_space(ty).filter(|_| !is_opaque_handle).map_or(ty, |space| module.pointer_to(Type::I8, space))
}

impl FusedParam {
    /// What all its members promise, and what still holds with other kernels in the same function.
    pub(super) fn attrs(&self, module: &Module, kernels: &[Func]) -> AttrSet {
        let sets = self.members.iter().map(|at| module.param_attrs(module.function(kernels[at.input]).attrs, at.param));
        let Some(&first) = self.members.first() else { return AttrSet::EMPTY };
        let is_copied = matches!(ParamKind::of(module, kernels[first.input], first.param), ParamKind::Indirect(_));
        let holds = |attr: &Attr| match attr.kind() {
            AttrKind::SignExt | AttrKind::ZeroExt | AttrKind::InReg => true,
            // Another input may reach the same memory through a parameter of its own.
            AttrKind::NoAlias | AttrKind::Initializes | AttrKind::DeadOnReturn | AttrKind::DeadOnUnwind
                if !is_copied && kernels.len() > 1 =>
            {
                false
            }
            // Making each input's copy reads it.
            AttrKind::WriteOnly | AttrKind::ReadNone | AttrKind::Initializes if is_copied => false,
            AttrKind::Returned => false,
            _ => sets.clone().all(|set| set.iter().any(|other| other == *attr)),
        };
        let align = sets.clone().filter_map(|set| set.bytes(AttrKind::Align)).max();
        let shared = sets.clone().take(1).flat_map(|set| set.iter()).filter(holds);
        module.attr_set(shared.chain(align.map(|bytes| Attr::Bytes(AttrKind::Align, bytes))))
    }
}
