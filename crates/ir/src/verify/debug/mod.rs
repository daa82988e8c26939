//! How debug info is tied to code. These are the rules that transforms can break.
//!
//! - A module with debug info says that its version is 3.
//! - A definition has one distinct subprogram, which no other has. That of a declaration is not distinct.
//! - A variable's `!dbg` is a `DIGlobalVariableExpression`.
//! - Locations, also those in `!llvm.loop`, lead through their call sites to the subprogram of their function.
//! - A call that could be inlined along with debug info has a location.
//! - A debug instruction has a location, in the subprogram of its variable or label, and operands that still exist.
//! - A fragment is a proper part of its variable, and an argument is described by one variable.

mod expression;
mod nodes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Placed;
use super::{Fault, Site, Verdict, Verifier, shape};
use crate::di::Kind;
use crate::handle::{Attachments, Func, Global, HandleSet, Name, Node, SideTable};
use crate::metadata::NodeData;
use crate::module::{Module, SoundNodes};
use crate::op::{DebugKind, DebugOp};
use crate::value::Metadata;

/// An operand of a node of a known kind, looked up at compile time.
macro_rules! field {
    ($data:expr, $kind:ident.$name:ident) => {
        $data
            .operand(const { $crate::di::Kind::$kind.field_index(stringify!($name)).expect("the kind has this field") })
    };
}
use field;

#[derive(Clone, Default)]
pub(super) struct Tables {
    checked: HandleSet<Node>,
    /// With the kinds of node that each was to hold.
    checked_lists: FxHashSet<(Node, u64)>,
    stack: Vec<Node>,
    listed_units: Option<FxHashSet<Node>>,
    version_is_checked: bool,
    functions: FxHashMap<Node, Global>,
    /// The subprogram that a scope lies in, or that a location was inlined into, once that is known.
    owners: SideTable<Node, Option<Option<Node>>>,
    /// Of the body that is being checked.
    subprogram: Option<Node>,
    last_location: Option<Node>,
    arguments: FxHashMap<i128, Node>,
}

fn listed_units(module: &Module) -> &[Node] {
    module.named_metadata("llvm.dbg.cu").unwrap_or_default()
}

impl Tables {
    pub(super) fn trust_sound_nodes(&mut self, module: &Module) {
        if let Some(sound) = module.sound_nodes.as_ref().filter(|sound| listed_units(module).starts_with(&sound.units))
        {
            self.checked.clone_from(&sound.nodes);
        }
    }

    /// For a walk that has found no fault.
    pub(super) fn into_sound_nodes(self, module: &Module) -> SoundNodes {
        SoundNodes { nodes: self.checked, units: listed_units(module).to_vec() }
    }

    pub(super) fn enter(&mut self, module: &Module, func: Func) {
        self.subprogram = module.subprogram(func).filter(|&node| module.node(node).is(Kind::Subprogram));
        self.last_location = None;
        self.arguments.clear();
    }

    #[inline]
    pub(super) fn expects_locations(&self) -> bool {
        self.subprogram.is_some()
    }

    fn owner(&mut self, module: &Module, start: Node) -> Option<Node> {
        let mut next = Some(start);
        let owner = loop {
            let Some(node) = next else { break None };
            if let Some(known) = self.owners[node] {
                break known;
            }
            // Whatever comes round to this node again lies in a cycle, and so in no subprogram.
            self.owners[node] = Some(None);
            self.stack.push(node);
            let data = module.node(node);
            let outer = match data.kind {
                Some(Kind::Subprogram) => break Some(node),
                Some(Kind::Location) => field!(data, Location.inlinedAt).or(field!(data, Location.scope)),
                Some(Kind::LexicalBlock) => field!(data, LexicalBlock.scope),
                Some(Kind::LexicalBlockFile) => field!(data, LexicalBlockFile.scope),
                Some(Kind::LocalVariable) => field!(data, LocalVariable.scope),
                Some(Kind::Label) => field!(data, Label.scope),
                _ => None,
            };
            next = outer.and_then(Metadata::as_node);
        };
        self.stack.drain(..).for_each(|node| self.owners[node] = Some(owner));
        owner
    }
}

impl Verifier<'_> {
    pub(super) fn check_module_debug_info(&mut self) {
        for &unit in listed_units(self.module) {
            let verdict = self.check_debug_node(unit, Kind::CompileUnit, "a `DICompileUnit`");
            self.report(Site::Node(unit), verdict);
        }
        self.module.globals().for_each(|global| self.check_global_debug_info(global));
    }

    pub(super) fn check_global_debug_info(&mut self, global: Global) {
        let attachments = self.module.attachments(self.module[global].attachments);
        for (position, attached) in attachments.iter().filter(|attached| attached.kind == Name::DBG).enumerate() {
            let verdict = match self.module.as_func(global) {
                Some(_) if position > 0 => Err(Fault::SeveralSubprograms),
                Some(_) => self.check_subprogram(global, attached.node),
                None => self.check_debug_node(
                    attached.node,
                    Kind::GlobalVariableExpression,
                    "a `DIGlobalVariableExpression`",
                ),
            };
            self.report(Site::Global(global), verdict);
        }
    }

    fn check_subprogram(&mut self, func: Global, node: Node) -> Verdict {
        self.check_debug_node(node, Kind::Subprogram, "a `DISubprogram`")?;
        let is_distinct = self.module.node(node).distinct;
        if !self.module.is_defined(func) {
            ensure!(!is_distinct, WrongDebugNode { node, expected: "a declaration, like its function" });
            return Ok(());
        }
        ensure!(is_distinct, WrongDebugNode { node, expected: "distinct, since its function is defined" });
        let other = *self.debug.functions.entry(node).or_insert(func);
        ensure!(other == func, SharedSubprogram { subprogram: node, other });
        Ok(())
    }

    /// The rule that `node` is of this kind, and the rules of all that it leads to.
    #[inline]
    fn check_debug_node(&mut self, node: Node, kind: Kind, expected: &'static str) -> Verdict {
        ensure!(self.module.node(node).is(kind), WrongDebugNode { node, expected });
        if !std::mem::replace(&mut self.debug.version_is_checked, true) && !has_current_version(self.module) {
            self.faults.push((Site::Module, Fault::DebugVersion));
        }
        if self.debug.checked.contains(node) { Ok(()) } else { self.check_reachable_nodes(node) }
    }

    #[inline]
    pub(super) fn check_inst_debug_info(&mut self, at: &Placed<'_>) {
        let data = at.data();
        let mut verdict = match data.loc {
            Some(location) if self.debug.last_location.replace(location) != Some(location) => {
                self.check_location(location)
            }
            None if self.debug.expects_locations() && is_inlinable_call(at) => Err(Fault::MissingLocation),
            _ => Ok(()),
        };
        if data.attachments != Attachments::NONE
            && at.op.is_terminator()
            && let Some(id) = at.module.attached(data.attachments, Name::LOOP)
        {
            let mut locations = at.module.node(id).nodes().filter(|&node| at.module.node(node).is(Kind::Location));
            verdict = verdict.and(locations.try_for_each(|location| self.check_location(location)));
        }
        self.report(at.site(), verdict);
    }

    fn check_location(&mut self, location: Node) -> Verdict {
        self.check_debug_node(location, Kind::Location, "a `DILocation`")?;
        let own = self.debug.subprogram;
        ensure!(own.is_none() || self.debug.owner(self.module, location) == own, ForeignLocation { location });
        Ok(())
    }

    pub(super) fn check_debug_inst(&mut self, at: &Placed<'_>, debug: DebugOp) -> Verdict {
        let module = at.module;
        ensure!(shape::is_printable(module, at.body, at.inst), MalformedDebugInst);
        at.operands
            .iter()
            .filter_map(|value| value.as_const())
            .try_for_each(|value| self.check_described_constant(value))?;
        let node = |position: usize| at.operands[position].as_node().ok_or(Fault::MalformedDebugInst);
        let variable = node(0)?;
        match debug.kind {
            DebugKind::Label => self.check_debug_node(variable, Kind::Label, "a `DILabel`")?,
            _ => {
                self.check_debug_node(variable, Kind::LocalVariable, "a `DILocalVariable`")?;
                self.check_debug_node(node(1)?, Kind::Expression, "a `DIExpression`")?;
                expression::check_fragment(module, variable, node(1)?)?;
            }
        }
        if debug.kind == DebugKind::Assign {
            self.check_debug_node(node(2)?, Kind::AssignId, "a `DIAssignID`")?;
            self.check_debug_node(node(4)?, Kind::Expression, "a `DIExpression`")?;
        }
        // An empty node stands for a value that is gone.
        let mut gone = at.operands[debug.locations(at.operands.len())].iter().filter_map(|value| value.as_node());
        ensure!(gone.all(|node| module.node(node).operands.is_empty()), MalformedDebugInst);

        // A location that is malformed is reported on its own.
        let Some(location) = module.location(at.data().loc.ok_or(Fault::MissingLocation)?) else { return Ok(()) };
        ensure!(
            self.debug.owner(module, variable) == self.debug.owner(module, location.scope),
            ScopeMismatch { variable }
        );
        if debug.kind != DebugKind::Label
            && location.inlined_at.is_none()
            && self.debug.expects_locations()
            && let Some(number) =
                field!(module.node(variable), LocalVariable.arg).and_then(|arg| module.md_as_number(arg))
        {
            let other = *self.debug.arguments.entry(number).or_insert(variable);
            ensure!(other == variable || number == 0, ConflictingArgument { variable, other });
        }
        Ok(())
    }
}

fn has_current_version(module: &Module) -> bool {
    let is_version = |flag: &NodeData| {
        flag.operand(1).and_then(|key| module.md_as_bytes(key)) == Some(b"Debug Info Version")
            && flag.operand(2).and_then(|value| module.md_as_u64(value)) == Some(3)
    };
    module.named_metadata("llvm.module.flags").unwrap_or_default().iter().any(|&flag| is_version(module.node(flag)))
}

fn is_inlinable_call(at: &Placed<'_>) -> bool {
    let module = at.module;
    module.called_function(at.body, at.inst).is_some_and(|callee| {
        module.is_defined(callee)
            && !module[callee].symbol.linkage.is_interposable()
            && module.subprogram(callee).is_some()
    })
}
