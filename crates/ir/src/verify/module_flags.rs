//! Module flags, and the other named metadata that LLVM reads.
//!
//! - A flag is a behaviour from 1 to 8, a string key and a value that suits the behaviour.
//! - A key is set once, and has the value that any `require` flag demands of it.
//! - The nodes of `!llvm.ident` and `!llvm.commandline` hold one string.

use rustc_hash::FxHashMap;

use super::{Fault, Site, Verdict, Verifier};
use crate::handle::{Name, Node};
use crate::metadata::FlagBehavior::{Append, AppendUnique, Max, Min, Require};
use crate::module::Module;
use crate::value::Metadata;

#[derive(Default)]
struct Flags {
    values: FxHashMap<Name, Option<Metadata>>,
    requirements: Vec<(Node, Name, Option<Metadata>)>,
}

impl Verifier<'_> {
    pub(super) fn check_module_flags(&mut self) {
        let module = self.module;
        let mut flags = Flags::default();
        for &flag in module.named_metadata("llvm.module.flags").unwrap_or_default() {
            self.report(Site::Node(flag), flags.add(module, flag));
        }
        for (flag, key, value) in flags.requirements {
            if flags.values.get(&key) != Some(&value) {
                self.faults.push((Site::Node(flag), Fault::UnmetModuleFlag { key }));
            }
        }
        for name in ["llvm.ident", "llvm.commandline"] {
            for &node in module.named_metadata(name).unwrap_or_default() {
                if !matches!(*module.node(node).operands, [Some(text)] if text.as_string().is_some()) {
                    self.faults.push((Site::Node(node), Fault::MalformedNamedMetadata { name: module.name(name) }));
                }
            }
        }
    }
}

impl Flags {
    fn add(&mut self, module: &Module, flag: Node) -> Verdict {
        let lacks = |needs| Fault::MalformedModuleFlag { needs };
        let [behaviour, key, value] = *module.node(flag).operands else { return Err(lacks("three operands")) };
        let behaviour = behaviour.and_then(|number| module.md_as_behavior(number));
        let behaviour = behaviour.ok_or(lacks("a behaviour from 1 to 8"))?;
        let key = key.and_then(Metadata::as_string).ok_or(lacks("a string as its key"))?;
        let list = value.and_then(Metadata::as_node).map(|list| module.node(list));
        match behaviour {
            Require => {
                let pair = list.filter(|pair| pair.operands.len() == 2);
                let required = pair.and_then(|pair| Some((flag, pair.operand(0)?.as_string()?, pair.operand(1))));
                self.requirements.push(required.ok_or(lacks("a key and a value to require"))?);
                return Ok(());
            }
            Append | AppendUnique if list.is_none() => return Err(lacks("a node to append")),
            Max | Min if value.and_then(|value| module.as_int(value.as_const()?)).is_none() => {
                return Err(lacks("an integer to compare"));
            }
            _ => {}
        }
        ensure!(self.values.insert(key, value).is_none(), DuplicateModuleFlag { key });
        Ok(())
    }
}
