//! Which functions are kernels, and what they demand of a launch.

use sinter_ir::{Attr, AttrKind, Func, Global, Metadata, Module, Name, Node, Type};

use crate::target::Target;

/// The function that an entry of an annotation list is about.
fn subject(module: &Module, entry: Node) -> Option<Func> {
    module.function_under_casts(module.node(entry).operand(0)?.as_const()?)
}

impl Target {
    /// Each key and value that `!nvvm.annotations`, or AMD's like list, has for `func`.
    #[doc(hidden)]
    pub fn annotations(self, module: &Module, func: Func) -> impl Iterator<Item = (Name, Metadata)> {
        let entries = self.annotation_list().and_then(|list| module.named_metadata(list)).unwrap_or_default();
        let about_func = entries.iter().filter(move |&&entry| subject(module, entry) == Some(func));
        let pairs = about_func.flat_map(|&entry| module.node(entry).operands[1..].chunks_exact(2));
        pairs.filter_map(|pair| Some((pair[0]?.as_string()?, pair[1]?)))
    }

    /// The number that the annotation list gives `func` under `key`.
    fn annotation(self, module: &Module, func: Func, key: &str) -> Option<u64> {
        module.md_as_u64(self.annotations(module, func).find(|pair| module.bytes(pair.0) == key.as_bytes())?.1)
    }

    /// Whether the host can launch `func`.
    pub fn is_kernel(self, module: &Module, func: Func) -> bool {
        module.function(func).conv == self.kernel_conv() || self.annotation(module, func, "kernel") == Some(1)
    }

    /// Lists `func` as a kernel in the annotation list, if the target has one.
    #[doc(hidden)]
    pub fn annotate_kernel(self, module: &mut Module, func: Func) {
        self.annotate(module, func, module.name("kernel"), module.md_int(Type::I32, 1));
    }

    /// Adds an entry about `func` to the annotation list, if the target has one.
    #[doc(hidden)]
    pub fn annotate(self, module: &mut Module, func: Func, key: Name, value: Metadata) {
        if let Some(list) = self.annotation_list() {
            let entry = module.tuple([func.into(), Metadata::string(key), value]);
            module.named_metadata_mut(list).push(entry);
        }
    }

    /// Removes unused globals, and the annotation list's entries for the functions among them.
    #[doc(hidden)]
    pub fn remove_globals(self, module: &mut Module, globals: &[Global]) {
        globals.iter().for_each(|&global| module.remove_global(global));
        if let Some(list) = self.annotation_list()
            && let Some(entries) = module.named_metadata(list)
        {
            let is_stale = |entry| subject(module, entry).is_some_and(|func| module.is_removed(func));
            let kept = entries.iter().copied().filter(|&entry| !is_stale(entry)).collect();
            *module.named_metadata_mut(list) = kept;
        }
    }

    /// The only local size with which `func` may be launched, if it names one.
    pub fn required_local_size(self, module: &Module, func: Func) -> Option<[u64; 3]> {
        let padded = |sizes: Vec<u64>| {
            (!sizes.is_empty()).then(|| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
        };
        let from_metadata = || {
            let node = module.find_attached(module[func].attachments, "reqd_work_group_size")?;
            padded(module.node(node).operands.iter().map(|&size| module.md_as_u64(size?)).collect::<Option<_>>()?)
        };
        let from_attribute = || {
            let sizes = module.string_attr(func, "nvvm.reqntid")?;
            padded(sizes.split(',').map(|size| size.trim().parse().ok()).collect::<Option<_>>()?)
        };
        let from_annotations = || {
            let sizes = ["reqntidx", "reqntidy", "reqntidz"].map(|key| self.annotation(module, func, key));
            sizes.iter().any(Option::is_some).then(|| sizes.map(|size| size.unwrap_or(1)))
        };
        from_metadata().or_else(from_attribute).or_else(from_annotations)
    }

    /// The most work-items that a group of `func` may have, if it is compiled for a limit such as `__launch_bounds__`.
    pub fn largest_group(self, module: &Module, func: Func) -> Option<u64> {
        let numbers = |key| -> Option<Vec<u64>> {
            module.string_attr(func, key)?.split(',').map(|number| number.trim().parse().ok()).collect()
        };
        let attached = |key| -> Option<Vec<u64>> {
            let node = module.node(module.find_attached(module[func].attachments, key)?);
            node.operands.iter().map(|&size| module.md_as_u64(size?)).collect()
        };
        let annotated = ["maxntidx", "maxntidy", "maxntidz"].map(|key| self.annotation(module, func, key));
        let shapes = [
            numbers("nvvm.maxntid"),
            numbers("amdgpu-flat-work-group-size").and_then(|limits| Some(vec![*limits.get(1)?])),
            attached("max_linear_work_group_size"),
            attached("max_work_group_size"),
            annotated.iter().any(Option::is_some).then(|| annotated.into_iter().flatten().collect()),
        ];
        shapes.into_iter().flatten().map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul)).min()
    }
}

/// What a kernel's parameter takes from the host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParamKind {
    /// A pointer to a buffer.
    Buffer,
    /// A pointer to memory that the work-group shares.
    Local,
    /// A value of this type.
    Value(Type),
    /// A value of this type behind a `byval` or `byref` pointer.
    Indirect(Type),
}

impl ParamKind {
    /// What the parameter of `func` at `position` takes.
    pub fn of(module: &Module, func: Func, position: usize) -> Self {
        let ty = module.signature(func).params[position];
        let attrs = module.param_attrs(module.function(func).attrs, position);
        match (attrs.get(AttrKind::ByVal).or(attrs.get(AttrKind::ByRef)), module.address_space(ty)) {
            (Some(Attr::Type(_, value)), _) => Self::Indirect(value),
            (_, Some(Target::LOCAL_SPACE)) => Self::Local,
            (_, Some(_)) => Self::Buffer,
            (_, None) => Self::Value(ty),
        }
    }
}
