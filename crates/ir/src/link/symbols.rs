//! Deciding which of the source's globals come, and which of the destination's they meet.
//!
//! A definition comes if it beats its namesake. One that may be discarded (local, `linkonce`, `available_externally`)
//! and has no namesake comes only if something else that comes leads to it; with `only_needed` that holds for all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comdats::{Comdats, Winner, base_object};
use super::error::{LinkError, LinkWarning};
use super::structs::StructMatches;
use super::{agreement, calls};
use crate::global::{GlobalKind, Linkage};
use crate::handle::{Attachments, Global, HandleSet, Node};
use crate::module::Module;
use crate::value::Const;

/// What linking will do. Globals are the source's, unless it says otherwise.
pub(super) struct Resolution {
    /// Each with the destination's global of its name, in the source's order.
    pub(super) namesakes: Vec<(Global, Global)>,
    /// Those that come with their definitions.
    pub(super) defined: HandleSet<Global>,
    /// Those that what comes mentions.
    pub(super) mentioned: HandleSet<Global>,
    /// Definitions that lose their name but are still needed: by an alias, or by a comdat that keeps every copy.
    pub(super) shadowed: HandleSet<Global>,
    /// The elements that each appending array brings.
    pub(super) appended: FxHashMap<Global, Vec<Const>>,
    pub(super) comdats: Comdats,
    pub(super) structs: StructMatches,
}

struct Resolver<'a> {
    dest: &'a Module,
    source: &'a Module,
    only_needed: bool,
    plan: Resolution,
    /// Definitions whose contents have yet to be looked at.
    pending: Vec<Global>,
    seen_constants: HandleSet<Const>,
    seen_nodes: FxHashSet<Node>,
}

impl Resolution {
    pub(super) fn new(
        dest: &Module,
        source: &Module,
        only_needed: bool,
        warnings: &mut Vec<LinkWarning>,
    ) -> Result<Self, LinkError> {
        let (namesakes, defined, mentioned, shadowed, appended, structs) = Default::default();
        let comdats = Comdats::choose(dest, source)?;
        let plan = Self { namesakes, defined, mentioned, shadowed, appended, comdats, structs };
        let (pending, seen_constants, seen_nodes) = Default::default();
        let mut resolver = Resolver { dest, source, only_needed, plan, pending, seen_constants, seen_nodes };
        for global in source.globals() {
            resolver.offer(global)?;
        }
        while let Some(global) = resolver.pending.pop() {
            resolver.follow(global)?;
        }
        let mut plan = resolver.plan;
        let mut disputed = Vec::new();
        for &(theirs, ours) in &plan.namesakes {
            plan.structs.unify(dest, dest[ours].value_type(), source, source[theirs].value_type());
            let is_used = plan.defined.contains(theirs) || plan.mentioned.contains(theirs);
            if is_used && !agreement::agree((dest, ours), (source, theirs), &mut plan.structs, warnings)? {
                disputed.push(calls::Namesakes { ours, theirs });
            }
        }
        calls::check(dest, source, &disputed, &plan.defined, &mut plan.structs)?;
        plan.structs.match_by_name(dest, source);
        Ok(plan)
    }

    /// Whether the definition of `global` is copied.
    pub(super) fn brings(&self, global: Global) -> bool {
        self.defined.contains(global) || self.shadowed.contains(global)
    }
}

impl Resolver<'_> {
    fn namesake(&self, global: Global) -> Option<Global> {
        let data = &self.source[global];
        let name = data.name().filter(|_| !data.symbol.linkage.is_local())?;
        self.dest.find_global(self.source.bytes(name)).filter(|&ours| !self.dest[ours].symbol.linkage.is_local())
    }

    fn dest_defines(&self, ours: Global) -> bool {
        self.dest.is_defined(ours) && !self.plan.comdats.displaced.contains(&ours)
    }

    fn winner(&self, global: Global) -> Option<Winner> {
        self.plan.comdats.of(self.source, global).map(|comdat| comdat.winner)
    }

    fn offer(&mut self, global: Global) -> Result<(), LinkError> {
        let (linkage, namesake) = (self.source[global].symbol.linkage, self.namesake(global));
        self.plan.namesakes.extend(namesake.map(|ours| (global, ours)));
        let appends = |ours: Global| self.dest[ours].symbol.linkage == Linkage::Appending;
        if linkage == Linkage::Appending || namesake.is_some_and(appends) {
            return self.append(global, namesake);
        }
        let is_wanted = match namesake {
            Some(ours) => !self.only_needed || !self.dest_defines(ours),
            None => !self.only_needed && !linkage.is_discardable(),
        };
        if !is_wanted || !self.source.is_defined(global) || self.winner(global) == Some(Winner::Dest) {
            return Ok(());
        }
        if self.prevails(global)? {
            self.define(global);
        } else if self.winner(global) == Some(Winner::Both) && self.source[global].as_variable().is_some() {
            self.shadow(global);
        }
        Ok(())
    }

    /// Whether a definition of the source takes its name from whatever has it in the destination.
    fn prevails(&self, global: Global) -> Result<bool, LinkError> {
        use Linkage::{AvailableExternally, Common, LinkOnce, LinkOnceOdr, Weak, WeakOdr};
        let Some(ours) = self.namesake(global).filter(|&ours| self.dest_defines(ours)) else { return Ok(true) };
        let size = |module: &Module, global: Global| module.alloc_size(module[global].value_type());
        Ok(match (self.dest[ours].symbol.linkage, self.source[global].symbol.linkage) {
            (_, AvailableExternally) => false,
            (AvailableExternally, _) => true,
            (Common, Common) => size(self.source, global) > size(self.dest, ours),
            (LinkOnce | LinkOnceOdr | Weak | WeakOdr, Common) | (LinkOnce | LinkOnceOdr, Weak | WeakOdr) => true,
            (_, LinkOnce | LinkOnceOdr | Weak | WeakOdr | Common) => false,
            (LinkOnce | LinkOnceOdr | Weak | WeakOdr | Common, _) => true,
            _ => return Err(LinkError::DefinedTwice { symbol: self.source.speller().global(global) }),
        })
    }

    /// Whether a mention of `global` brings its definition.
    fn comes_on_demand(&self, global: Global) -> bool {
        let linkage = self.source[global].symbol.linkage;
        let is_final = |ours| self.dest_defines(ours) && self.dest[ours].symbol.linkage != Linkage::AvailableExternally;
        let is_free = !self.namesake(global).is_some_and(is_final) && self.winner(global) != Some(Winner::Dest);
        self.source.is_defined(global) && (linkage.is_local() || is_free)
    }

    fn define(&mut self, global: Global) {
        if self.plan.defined.insert(global) {
            self.pending.push(global);
        }
    }

    fn shadow(&mut self, global: Global) {
        if self.plan.shadowed.insert(global) {
            self.pending.push(global);
        }
    }

    fn append(&mut self, global: Global, namesake: Option<Global>) -> Result<(), LinkError> {
        let (dest, source) = (self.dest, self.source);
        let refuse = |why| Err(LinkError::Appending { symbol: source.speller().global(global), why });
        let Some(list) = source[global].as_variable().and_then(|variable| variable.initializer) else {
            return if source.is_defined(global) { refuse("only one has appending linkage") } else { Ok(()) };
        };
        let earlier = namesake.filter(|&ours| dest.is_defined(ours));
        agreement::check_arrays((dest, earlier), (source, global), &mut self.plan.structs).or_else(refuse)?;

        // A constructor that names the data it sets up goes if that data comes from elsewhere.
        let has_keys = matches!(source.global_name(global), b"llvm.global_ctors" | b"llvm.global_dtors");
        let mut kept = Vec::new();
        for element in (0..).map_while(|index| source.const_member(list, index)) {
            let key = source.const_member(element, 2).filter(|_| has_keys);
            let is_wanted = match key.and_then(|key| source.strip_const_casts(key).as_global()) {
                Some(key) if !self.comes_on_demand(key) => {
                    let may_come = source.is_defined(key) && self.winner(key) != Some(Winner::Dest);
                    may_come && !self.only_needed && self.prevails(key)?
                }
                _ => true,
            };
            kept.extend(is_wanted.then_some(element));
        }
        self.plan.appended.insert(global, kept);
        self.define(global);
        Ok(())
    }

    /// Brings or declares everything that the definition of `global` needs.
    fn follow(&mut self, global: Global) -> Result<(), LinkError> {
        let source = self.source;
        let mut constants: Vec<Const> = match self.plan.appended.get(&global) {
            Some(elements) => elements.clone(),
            None => source[global].kind.operands().collect(),
        };
        self.follow_metadata(source[global].attachments, &mut constants);
        if let Some(body) = source.as_func(global).and_then(|func| source.body(func)) {
            for inst in body.insts() {
                constants.extend(body.operands(inst).iter().filter_map(|operand| operand.as_const()));
                self.follow_metadata(body[inst].attachments, &mut constants);
            }
        }
        while let Some(constant) = constants.pop() {
            if !self.seen_constants.insert(constant) {
                continue;
            }
            constants.extend(source.constant(constant).kind.mentions());
            let Some(mentioned) = constant.as_global().filter(|&global| !source.is_removed(global)) else { continue };
            self.plan.mentioned.insert(mentioned);
            if self.comes_on_demand(mentioned) && self.prevails(mentioned)? {
                self.define(mentioned);
            }
        }

        if let GlobalKind::Alias(_) = source[global].kind
            && let Some(base) = base_object(source, global).filter(|&base| !self.plan.defined.contains(base))
        {
            self.shadow(base);
        }
        let comdat = source[global].symbol.comdat.and_then(|name| self.plan.comdats.offered.get_mut(&name));
        let comdat = comdat.filter(|comdat| comdat.winner != Winner::Dest);
        for member in comdat.map(|comdat| std::mem::take(&mut comdat.members)).unwrap_or_default() {
            let is_lazy = matches!(source[member].symbol.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr);
            if is_lazy && self.prevails(member)? {
                self.define(member);
            }
        }
        Ok(())
    }

    /// Tuples such as `!callees` need the globals that they name. Debug info makes do with `null`.
    fn follow_metadata(&mut self, list: Attachments, constants: &mut Vec<Const>) {
        let mut nodes: Vec<Node> = self.source.attachments(list).iter().map(|attached| attached.node).collect();
        while let Some(node) = nodes.pop() {
            let data = self.source.node(node);
            if data.kind.is_none() && self.seen_nodes.insert(node) {
                nodes.extend(data.nodes());
                constants.extend(data.operands.iter().flatten().filter_map(|operand| operand.as_const()));
            }
        }
    }
}
