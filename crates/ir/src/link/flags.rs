//! Merging `!llvm.module.flags`, each by the behaviour that it states.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::error::{LinkError, LinkWarning};
use crate::dialect::Dialect;
use crate::handle::{Name, Node, Type};
use crate::metadata::{FlagBehavior, NodeData};
use crate::module::Module;
use crate::remap::Remap;
use crate::value::Metadata;

pub(super) const LIST: &[u8] = b"llvm.module.flags";

#[derive(Clone, Copy)]
struct Flag {
    behavior: FlagBehavior,
    value: Option<Metadata>,
}

/// Two lists of flags in one module, and what is wrong with their union.
struct Merge<'a> {
    module: &'a Module,
    flags: IndexMap<Name, Flag, FxBuildHasher>,
    requirements: Vec<Node>,
    error: Option<LinkError>,
    warnings: Vec<LinkWarning>,
}

/// Merges copies of the flags in a module of their own, to find conflicts while nothing has been changed.
pub(super) fn rehearse(
    dest: &Module,
    source: &Module,
    dialect: Dialect,
    warnings: &mut Vec<LinkWarning>,
) -> Result<(), LinkError> {
    let mut stage = Module::new(dialect);
    let [ours, theirs] = [dest, source].map(|module| {
        let mut map = Remap::default();
        let flags = copy_list(module, &stage, &mut map);
        map.finish(&mut stage);
        flags
    });
    let merge = Merge::new(&stage, &ours, &theirs);
    warnings.extend(merge.warnings);
    merge.error.map_or(Ok(()), Err)
}

pub(super) fn merge_into(dest: &mut Module, source: &Module, map: &mut Remap) {
    let theirs = copy_list(source, dest, map);
    map.fill_nodes(dest);
    let merged = match dest.named_metadata(LIST) {
        Some(ours) if !ours.is_empty() => Merge::new(dest, ours, &theirs).into_nodes(),
        _ => theirs,
    };
    *dest.named_metadata_mut(LIST) = merged;
}

fn copy_list(from: &Module, to: &Module, map: &mut Remap) -> Vec<Node> {
    from.named_metadata(LIST).unwrap_or_default().iter().map(|&flag| map.between(from, to).node(flag)).collect()
}

/// The key and contents of a flag, as the newest LLVM would read them.
fn read(module: &Module, node: Node) -> Option<(Name, Flag)> {
    use FlagBehavior::{Error, Max, Min};
    let data = module.node(node);
    let (stated, key) = (module.md_as_behavior(data.operand(0)?)?, data.operand(1)?.as_string()?);
    let behavior = match (stated, module.bytes(key)) {
        _ if module.dialect.version < 15 => stated,
        (Error | Max, b"PIC Level") | (Error, b"branch-target-enforcement") => Min,
        (Error, key) if key.starts_with(b"sign-return-address") => Min,
        (Error, b"PIE Level" | b"uwtable") => Max,
        _ => stated,
    };
    Some((key, Flag { behavior, value: data.operand(2) }))
}

impl<'a> Merge<'a> {
    fn new(module: &'a Module, ours: &[Node], theirs: &[Node]) -> Self {
        let (flags, requirements, error, warnings) = Default::default();
        let mut merge = Self { module, flags, requirements, error, warnings };
        let mut shared = FxHashSet::default();
        for (node, (key, flag)) in ours.iter().chain(theirs).filter_map(|&node| Some((node, read(module, node)?))) {
            if flag.behavior == FlagBehavior::Require {
                merge.requirements.extend((!merge.requirements.contains(&node)).then_some(node));
            } else if let Some(&existing) = merge.flags.get(&key) {
                merge.flags[&key] = merge.combine(key, existing, flag);
                shared.insert(key);
            } else {
                merge.flags.insert(key, flag);
            }
        }
        // A module that has flags, and is silent on a minimum, has 0.
        for (key, flag) in merge.flags.iter_mut().filter(|_| !ours.is_empty() && !theirs.is_empty()) {
            if flag.behavior == FlagBehavior::Min && !shared.contains(key) {
                flag.value =
                    flag.value.and_then(|old| Some(module.const_zero(module.const_type(old.as_const()?)).into()));
            }
        }
        merge.check_requirements();
        merge
    }

    fn combine(&mut self, key: Name, ours: Flag, theirs: Flag) -> Flag {
        use FlagBehavior::{Append, AppendUnique, Error, Max, Min, Override, Warning};
        let (module, differ) = (self.module, ours.value != theirs.value);
        let number = |flag: &Flag| flag.value.and_then(|value| module.md_as_u64(value));
        let [existing, added] = [ours, theirs].map(|flag| describe(module, flag.value));
        let behaviors = (ours.behavior, theirs.behavior);
        if differ && matches!(behaviors, (Warning, Warning | Max | Min) | (Max | Min, Warning)) {
            let (key, existing, added) = (module.text(key).into(), existing.clone(), added.clone());
            self.warnings.push(LinkWarning::ModuleFlag { key, existing, added });
        }
        let why = match behaviors {
            (Override, Override) | (Error, Error) if differ => {
                format!("it is `{existing}` in one module and `{added}` in the other")
            }
            (Override, _) | (Error, Error) | (Warning, Warning) => return ours,
            (_, Override) => return theirs,
            (Max, Max | Warning) | (Warning, Max) => {
                return Flag { behavior: Max, ..std::cmp::max_by_key(ours, theirs, number) };
            }
            (Min, Min | Warning) | (Warning, Min) => {
                return Flag { behavior: Min, ..std::cmp::min_by_key(ours, theirs, number) };
            }
            (Append, Append) | (AppendUnique, AppendUnique) => {
                let lists = [ours, theirs].into_iter().filter_map(|flag| flag.value?.as_node());
                let (all, mut seen) = (lists.flat_map(|list| &module.node(list).operands), FxHashSet::default());
                let operands = all.copied().filter(|&item| ours.behavior == Append || seen.insert(item)).collect();
                let list = module.intern_node(NodeData { kind: None, distinct: false, operands });
                return Flag { value: Some(list.into()), ..ours };
            }
            _ => "the modules give it different behaviours".to_owned(),
        };
        self.refuse(key, why);
        ours
    }

    fn check_requirements(&mut self) {
        let module = self.module;
        for flag in self.requirements.clone() {
            let Some(pair) = module.node(flag).operand(2).and_then(Metadata::as_node) else { continue };
            let (key, value) = (module.node(pair).operand(0), module.node(pair).operand(1));
            if let Some(key) = key.and_then(Metadata::as_string)
                && self.flags.get(&key).is_none_or(|flag| flag.value != value)
            {
                self.refuse(key, format!("one module requires it to be `{}`", describe(module, value)));
            }
        }
    }

    fn refuse(&mut self, key: Name, why: String) {
        self.error.get_or_insert(LinkError::ModuleFlag { key: self.module.text(key).into(), why });
    }

    fn into_nodes(self) -> Vec<Node> {
        let node = |(key, flag): (Name, Flag)| {
            let behavior = self.module.md_int(Type::I32, flag.behavior as i64);
            let operands = [Some(behavior), Some(Metadata::string(key)), flag.value][..].into();
            self.module.intern_node(NodeData { kind: None, distinct: false, operands })
        };
        self.flags.into_iter().map(node).chain(self.requirements).collect()
    }
}

fn describe(module: &Module, value: Option<Metadata>) -> String {
    let spell = |value: Option<Metadata>| match value.and_then(Metadata::as_value) {
        Some(value) if value.as_node().is_some() => "!{...}".to_owned(),
        Some(value) => module.speller().value(value),
        None => "null".to_owned(),
    };
    match value.and_then(Metadata::as_node) {
        Some(list) => {
            format!("!{{{}}}", module.node(list).operands.iter().copied().map(spell).collect::<Vec<_>>().join(", "))
        }
        None => spell(value),
    }
}
