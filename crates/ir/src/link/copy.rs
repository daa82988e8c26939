//! Carrying out a [`Resolution`]: copying globals and metadata into the destination. Nothing here can fail.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comdats::{Winner, base_object};
use super::flags;
use super::symbols::Resolution;
use crate::conv::CallingConv;
use crate::global::{Function, GlobalData, GlobalKind, Linkage, Symbol, Variable, Visibility};
use crate::handle::{Attachments, AttrList, Global, Name, Node};
use crate::module::Module;
use crate::remap::Remap;
use crate::types::StructBody;
use crate::value::Const;

struct Copier<'a> {
    dest: &'a mut Module,
    source: &'a Module,
    plan: Resolution,
    map: Remap,
    /// Globals of the source, each with the new global that gets its contents.
    copies: Vec<(Global, Global)>,
    /// Globals of the destination whose successors have another type, so that their uses need a cast.
    superseded: Vec<(Global, Const)>,
    /// The nameless copy of each shadowed global.
    shadows: FxHashMap<Global, Global>,
    /// What each appending array held before.
    earlier: FxHashMap<Option<Name>, Vec<Const>>,
}

/// Returns the globals that `dest` has gained, or has had defined anew.
pub(super) fn bring(dest: &mut Module, source: &Module, plan: Resolution, only_needed: bool) -> Vec<Global> {
    let (map, copies, superseded, shadows, earlier) = Default::default();
    let mut copier = Copier { dest, source, plan, map, copies, superseded, shadows, earlier };
    copier.merge_structs();
    copier.drop_displaced_comdats();
    copier.make_headers();
    for (global, copy) in copier.copies.clone() {
        copier.fill(global, copy);
    }
    copier.merge_named_metadata(only_needed);

    let Copier { dest, map, copies, superseded, .. } = copier;
    map.finish(dest);
    if !superseded.is_empty() {
        dest.replace_globals(&superseded);
        superseded.iter().for_each(|&(old, _)| dest.remove_global(old));
    }
    dest.adopt_preamble(source);
    copies.into_iter().map(|(_, copy)| copy).collect()
}

impl Copier<'_> {
    fn merge_structs(&mut self) {
        for (&theirs, &ours) in &self.plan.structs.same {
            self.map.map_type(theirs, ours);
        }
        // Mapping fields may number new structs, which must not depend on the order of a hash map.
        let mut completed: Vec<_> = self.plan.structs.completed.drain().collect();
        completed.sort_by_cached_key(|&(ours, _)| self.dest.speller().ty(ours));
        for (ours, body) in completed.into_iter().filter_map(|pair| Some((pair.0, self.source.struct_body(pair.1)?))) {
            let fields = body.fields.iter().map(|&field| self.map.between(self.source, self.dest).ty(field)).collect();
            self.dest.set_struct_body(ours, StructBody { fields, packed: body.packed });
        }
    }

    fn drop_displaced_comdats(&mut self) {
        let displaced = &self.plan.comdats.displaced;
        for global in self.dest.globals().filter(|global| displaced.contains(global)).collect::<Vec<_>>() {
            if self.dest[global].symbol.linkage.is_local() {
                self.dest[global].symbol.comdat = None;
            } else {
                let declared = declaration(self.dest, self.dest[global].clone());
                self.dest.redefine_global(global, declared);
            }
        }
    }

    fn make_headers(&mut self) {
        let mut namesakes: FxHashMap<Global, Global> = self.plan.namesakes.iter().copied().collect();
        for global in self.source.globals() {
            let is_intrinsic = self.source.as_func(global).is_some_and(|func| self.source.intrinsic(func).is_some());
            let namesake = if is_intrinsic { self.same_intrinsic(global) } else { namesakes.remove(&global) };
            if self.plan.shadowed.contains(global) && !self.plan.defined.contains(global) {
                self.add_shadow(global);
            }
            let ours = match namesake {
                _ if self.plan.defined.contains(global) => self.define(global, namesake),
                Some(ours) => self.keep(ours, global),
                None if self.plan.mentioned.contains(global) => self.declare(global, is_intrinsic),
                None => continue,
            };
            let ty = self.map.between(self.source, self.dest).ty(self.source.const_type(global.into()));
            self.map.map_global(global, self.dest.const_pointer_cast(ours.into(), ty));
        }
    }

    /// Intrinsics are matched only now, since the upgrade may have replaced the destination's.
    fn same_intrinsic(&mut self, global: Global) -> Option<Global> {
        let ours = self.dest.find_global(self.source.global_name(global))?;
        let ty = self.map.between(self.source, self.dest).ty(self.source[global].value_type());
        (self.dest[ours].value_type() == ty).then_some(ours)
    }

    fn header(&mut self, global: Global) -> GlobalData {
        let mut header = self.map.between(self.source, self.dest).global_header(&self.source[global]);
        if let Some((name, comdat)) = header.symbol.comdat.zip(self.plan.comdats.of(self.source, global)) {
            match comdat.winner {
                Winner::Dest => header.symbol.comdat = None,
                Winner::Source | Winner::Both => self.dest.set_comdat(name, comdat.kind),
            }
        }
        header
    }

    /// Adds a global under its own name if other modules can see it; a local one that has the name gives way.
    fn add(&mut self, header: GlobalData) -> Global {
        let name = header.name().filter(|_| !header.symbol.linkage.is_local());
        let holder = name.and_then(|name| self.dest.global_named(name));
        holder.inspect(|&holder| self.dest.rename_global(holder, None));
        let added = self.dest.add_global(header);
        holder.inspect(|&holder| self.dest.rename_global(holder, name));
        added
    }

    fn declare(&mut self, global: Global, is_intrinsic: bool) -> Global {
        let header = self.header(global);
        if self.source.is_defined(global) {
            return self.add(declaration(self.dest, header));
        }
        let copy = if is_intrinsic { self.dest.add_global(header) } else { self.add(header) };
        self.copies.push((global, copy));
        copy
    }

    fn add_shadow(&mut self, global: Global) {
        let mut header = self.header(global);
        header.symbol.make_local(Linkage::Private);
        header.name = None;
        let copy = self.dest.add_global(header);
        self.copies.push((global, copy));
        self.shadows.insert(global, copy);
    }

    /// Lets the destination's global stand for the source's.
    fn keep(&mut self, ours: Global, global: Global) -> Global {
        let (theirs, is_used) = (&self.source[global], self.plan.mentioned.contains(global));
        let data = &mut self.dest[ours];
        merge_symbols(&mut data.symbol, theirs.symbol);
        if is_used && data.symbol.linkage == Linkage::ExternWeak && theirs.symbol.linkage != Linkage::ExternWeak {
            data.symbol.linkage = Linkage::External;
        }
        if let (GlobalKind::Variable(ours @ Variable { initializer: None, .. }), Some(theirs)) =
            (&mut data.kind, theirs.as_variable())
        {
            ours.constant &= theirs.constant;
        }
        ours
    }

    fn define(&mut self, global: Global, namesake: Option<Global>) -> Global {
        let mut header = self.header(global);
        if let Some(elements) = self.plan.appended.get(&global)
            && let Some(element) = self.dest.member_type(header.value_type, 0)
        {
            let earlier = namesake.map_or(0, |ours| elements_of(self.dest, ours).count());
            header.value_type = self.dest.array_type(element, (earlier + elements.len()) as u64);
        }
        let copy = match namesake {
            Some(ours) => self.supersede(ours, header),
            None => self.add(header),
        };
        self.copies.push((global, copy));
        copy
    }

    fn supersede(&mut self, ours: Global, mut header: GlobalData) -> Global {
        merge_symbols(&mut header.symbol, self.dest[ours].symbol);
        if header.symbol.linkage == Linkage::Appending {
            self.earlier.insert(self.dest[ours].name(), elements_of(self.dest, ours).collect());
        }
        if self.dest.pointer_to(header.value_type, header.address_space) == self.dest.const_type(ours.into()) {
            self.dest.redefine_global(ours, header);
            return ours;
        }
        self.dest.rename_global(ours, None);
        let successor = self.dest.add_global(header);
        self.superseded.push((ours, successor.into()));
        successor
    }

    fn fill(&mut self, global: Global, copy: Global) {
        let (source, mut data) = (self.source, self.dest[copy].clone());
        let mut mapper = self.map.between(source, self.dest);
        match (self.plan.appended.get(&global), &mut data.kind) {
            (Some(added), GlobalKind::Variable(variable)) => {
                let mut elements = self.earlier.remove(&data.name).unwrap_or_default();
                elements.extend(added.iter().map(|&element| mapper.constant(element)));
                variable.initializer = Some(self.dest.const_aggregate(data.value_type, &elements));
                data.attachments = mapper.attachments(data.attachments);
            }
            _ => mapper.global_contents(&mut data),
        }
        if let Some((body, copy)) = mapper.body_of(global).zip(self.dest.as_func(copy)) {
            self.dest.set_body(copy, body);
        }
        if let GlobalKind::Alias(target) = &mut data.kind
            && let Some((base, &shadow)) =
                base_object(source, global).and_then(|base| self.shadows.get_key_value(&base))
            && let Some(winner) = self.dest.find_global(source.global_name(*base))
        {
            let mut redirect = Remap::default();
            redirect
                .map_global(winner, self.dest.const_pointer_cast(shadow.into(), self.dest.const_type(winner.into())));
            *target = redirect.within(self.dest).constant(*target);
        }
        self.dest[copy] = data;
    }

    fn merge_named_metadata(&mut self, only_needed: bool) {
        let (source, mut units) = (self.source, &[][..]);
        for (name, nodes) in source.all_named_metadata() {
            match source.bytes(name) {
                flags::LIST => flags::merge_into(self.dest, source, &mut self.map),
                b"llvm.dbg.cu" => {
                    units = nodes;
                    self.append_nodes(b"llvm.dbg.cu", if only_needed { &[] } else { nodes });
                }
                name => {
                    let kept: Vec<Node> = nodes.iter().copied().filter(|&node| self.still_holds(node)).collect();
                    self.append_nodes(name, &kept);
                }
            }
        }
        let reached: Vec<Node> = units.iter().copied().filter(|&unit| self.map.copy_of(unit).is_some()).collect();
        self.append_nodes(b"llvm.dbg.cu", &reached);
    }

    /// Whether an entry of named metadata says nothing about a global that was left behind.
    fn still_holds(&self, entry: Node) -> bool {
        self.source.subjects(entry).all(|global| {
            let is_declared = !self.source.is_defined(global) && self.plan.mentioned.contains(global);
            is_declared || self.plan.defined.contains(global)
        })
    }

    fn append_nodes(&mut self, list: &[u8], nodes: &[Node]) {
        let known: FxHashSet<Node> = self.dest.named_metadata(list).unwrap_or_default().iter().copied().collect();
        let mut mapper = self.map.between(self.source, self.dest);
        let mut added: Vec<Node> = nodes.iter().map(|&node| mapper.node(node)).collect();
        added.retain(|node| !known.contains(node));
        if !added.is_empty() || self.source.named_metadata(list) == Some(&[]) {
            self.dest.named_metadata_mut(list).extend(added);
        }
    }
}

fn elements_of(module: &Module, global: Global) -> impl Iterator<Item = Const> {
    let list = module[global].as_variable().and_then(|variable| variable.initializer);
    (0..).map_while(move |index| module.const_member(list?, index))
}

/// What two modules say of one symbol: the stricter visibility, and only the freedoms that both grant.
fn merge_symbols(kept: &mut Symbol, other: Symbol) {
    let strictness = |visibility| [Visibility::Protected, Visibility::Hidden].iter().position(|&is| is == visibility);
    kept.visibility = std::cmp::max_by_key(kept.visibility, other.visibility, |&visibility| strictness(visibility));
    kept.dso_local |= kept.visibility != Visibility::Default;
    kept.unnamed_addr = kept.unnamed_addr.min(other.unnamed_addr);
    if (kept.linkage, other.linkage) == (Linkage::Common, Linkage::Common) {
        kept.align = kept.align.max(other.align);
    }
}

/// What remains of a definition that is given up.
fn declaration(module: &Module, mut data: GlobalData) -> GlobalData {
    (data.symbol.linkage, data.symbol.comdat, data.attachments) = (Linkage::External, None, Attachments::NONE);
    data.kind = match data.kind {
        GlobalKind::Function(function) => GlobalKind::Function(Function::new(function.conv, function.attrs)),
        GlobalKind::Variable(variable) => GlobalKind::Variable(Variable { initializer: None, ..variable }),
        _ if module.as_signature(data.value_type).is_some() => {
            GlobalKind::Function(Function::new(CallingConv::C, AttrList::EMPTY))
        }
        _ => GlobalKind::Variable(Variable::new(None)),
    };
    data
}
