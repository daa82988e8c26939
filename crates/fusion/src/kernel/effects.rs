//! Everything that a body does beyond computing values. Each instruction is either understood here, or counts as able
//! to do anything.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_gpu::collective::SubGroupQuery;
use sinter_gpu::ptx::{Direction, MemoryAccess, Semantics, StateSpace};
use sinter_gpu::{Builtin, Library, QuerySites, Target, VectorLayout};
use sinter_ir::{
    AttrKind, Body, CastOp, ConstKind, Func, Global, HandleSet, Inst, Intrinsic, ModRef, Module, Op, Value,
};

use super::flow::Flow;
use super::origins::{Origin, OriginList, Origins, derived_from};
use crate::ids::{InputId, SiteId};
use crate::obstacle::Opacity;

/// One way in which an instruction touches memory.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub(crate) inst: Inst,
    /// The operand that is the address, if there is one.
    pub(crate) operand: usize,
    pub(crate) pointer: Option<Value>,
    pub(crate) origins: OriginList,
    pub(crate) access: ModRef,
    pub(crate) extent: Extent,
    pub(crate) form: Form,
    /// The length of the vector that it loads or stores, or else 1.
    pub(crate) lanes: u64,
    /// Its `file:line`, if there is debug info.
    pub(crate) source: Option<String>,
}

/// The bytes that are touched, from a pointer on.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Extent {
    /// `size` bytes at this distance.
    Fixed { offset: i64, size: u64 },
    /// `size` bytes at `index` times `stride`.
    Indexed { index: Value, stride: u64, size: u64 },
    /// As many as this value says.
    Counted(Value),
    /// Any of the object.
    Unknown,
}

/// How an access is spelled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// A load or store that is neither volatile nor atomic.
    Plain,
    Vector(VectorLayout),
    /// Inline PTX for the same.
    Assembly,
    /// `llvm.nvvm.ldg` and its kin.
    CachedLoad,
    /// One side of a `memcpy`.
    Copy,
    /// It goes through a cache that never sees writes, and has no other spelling.
    Incoherent,
    Print,
    Other,
}

/// What ties a work-item to others, or to its launch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Event {
    /// It waits for its whole group.
    Barrier,
    /// It works together with its sub-group.
    SubGroupCollective,
    /// It works together with its group, and perhaps by way of sub-groups.
    Collective,
    SubGroupQuery,
    /// A fence, or an atomic or volatile access, whose scope may be the group.
    Synchronisation,
    /// It may learn of the launch in a way that cannot be redirected.
    UnknownQuery,
    /// It may end the work-item, or wait for others only sometimes.
    MayExit,
    Trap,
    Opaque(Opacity),
}

#[derive(Debug, Default)]
pub(crate) struct Effects {
    /// In the order of [`Flow::order`].
    sites: Vec<Site>,
    pub(crate) events: Vec<(Inst, Event)>,
    /// The variables in local memory that it mentions. One without an initialiser is CUDA's `extern __shared__`.
    pub(crate) local_variables: Vec<Global>,
    pub(crate) constant_variables: Vec<Global>,
    /// The inputs whose address is used for more than reaching memory and comparing with itself or null.
    pub(crate) observed: FxHashSet<InputId>,
}

struct Finder<'a> {
    module: &'a Module,
    target: Target,
    body: &'a Body,
    origins: &'a Origins,
    effects: Effects,
    self_contained: FxHashMap<Func, bool>,
}

impl Effects {
    pub(super) fn new(
        module: &Module,
        target: Target,
        body: &Body,
        flow: &Flow,
        origins: &Origins,
        queries: &QuerySites,
    ) -> Self {
        let mut finder =
            Finder { module, target, body, origins, effects: Self::default(), self_contained: FxHashMap::default() };
        let answered: HandleSet<Inst> = queries.sites.iter().map(|site| site.inst).collect();
        for inst in flow.order.iter().flat_map(|&block| body.block_insts(block)) {
            let first_site = finder.effects.sites.len();
            if !answered.contains(inst) && !body[inst].op.is_debug() {
                finder.note_instruction(inst);
                finder.note_operands(inst, first_site);
            }
        }
        for &inst in &queries.unclear {
            let event =
                if loads_sub_group_query(module, body, inst) { Event::SubGroupQuery } else { Event::UnknownQuery };
            finder.event(inst, event);
        }
        if !flow.is_reducible || !body.addressed_blocks().is_empty() {
            finder.event(body.terminator(body.entry()).expect("a block ends"), Event::Opaque(Opacity::ControlFlow));
        }
        finder.effects
    }

    pub(crate) fn sites(&self) -> impl Iterator<Item = (SiteId, &Site)> {
        self.sites.iter().enumerate().map(|(index, site)| (SiteId::new(index), site))
    }
}

impl std::ops::Index<SiteId> for Effects {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }
}

impl Finder<'_> {
    fn event(&mut self, inst: Inst, event: Event) {
        self.effects.events.push((inst, event));
    }

    fn site(&mut self, inst: Inst, operand: usize, access: ModRef, extent: Extent, form: Form) {
        let pointer = self.body.operand(inst, operand);
        let pointer = match pointer.as_inst().filter(|&cast| self.body[cast].op == Op::Cast(CastOp::PtrToInt)) {
            Some(cast) => self.body.operand(cast, 0),
            None => pointer,
        };
        let origins = self.origins.of(self.module, self.body, pointer);
        let is_constant =
            self.module.address_space(self.module.type_of(self.body, pointer)) == Some(self.target.constant_space());
        let form = if is_constant { Form::Incoherent } else { form };
        self.effects.sites.push(Site {
            inst,
            operand,
            pointer: Some(pointer),
            origins,
            access,
            extent,
            form,
            lanes: self.lanes(inst, access),
            source: self.source(inst),
        });
    }

    fn site_without_pointer(&mut self, inst: Inst, access: ModRef, form: Form) {
        let origins = [Origin::Unknown].into_iter().collect();
        self.effects.sites.push(Site {
            inst,
            operand: 0,
            pointer: None,
            origins,
            access,
            extent: Extent::Unknown,
            form,
            lanes: 1,
            source: self.source(inst),
        });
    }

    fn lanes(&self, inst: Inst, access: ModRef) -> u64 {
        let data = if access.writes() { self.body.operand(inst, 0) } else { inst.into() };
        let ty = self.module.type_of(self.body, data);
        self.module.member_count(ty).filter(|_| !self.module.is_aggregate(ty)).unwrap_or(1)
    }

    fn source(&self, inst: Inst) -> Option<String> {
        let location = self.module.location(self.body[inst].loc?).filter(|location| location.line > 0)?;
        let file = self.module.node(self.module.node(location.scope).node_field("file")?).field("filename")?;
        Some(format!("{}:{}", String::from_utf8_lossy(self.module.md_as_bytes(file)?), location.line))
    }

    fn extent_of(&self, value: impl Into<Value>) -> Extent {
        let size = self.module.store_size(self.module.type_of(self.body, value));
        size.map_or(Extent::Unknown, |size| Extent::Fixed { offset: 0, size })
    }

    /// Lets `call` read and write any part of what its pointers point into.
    fn touch_arguments(&mut self, call: Inst) {
        for (position, &argument) in self.body.arguments(call).iter().enumerate() {
            if self.module.is_pointer(self.module.type_of(self.body, argument)) {
                self.site(call, position, ModRef::ReadWrite, Extent::Unknown, Form::Other);
            }
        }
    }

    fn note_instruction(&mut self, inst: Inst) {
        let (op, operands) = (self.body[inst].op, self.body.operands(inst));
        let is_simple = self.module.is_simple_access(self.body, inst);
        let form = if is_simple { Form::Plain } else { Form::Other };
        match op {
            Op::Load(_) => self.site(inst, 0, ModRef::Read, self.extent_of(inst), form),
            Op::Store(_) => self.site(inst, 1, ModRef::Write, self.extent_of(operands[0]), form),
            Op::CmpXchg(..) | Op::AtomicRmw(..) => {
                self.site(inst, 0, ModRef::ReadWrite, self.extent_of(operands[1]), form)
            }
            Op::Call(_) => self.note_call(inst),
            Op::Fence(..) => self.event(inst, Event::Synchronisation),
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable => {}
            _ if self.module.has_effects(self.body, inst) => self.event(inst, Event::Opaque(Opacity::Unwinding)),
            _ => {}
        }
        if op.access().is_some() && !is_simple {
            self.event(inst, Event::Synchronisation);
        }
    }

    fn note_call(&mut self, call: Inst) {
        let Self { module, body, .. } = *self;
        if let Some(library) = Library::called_by(module, body, call) {
            return self.note_library_call(call, library);
        } else if let Some(ConstKind::Asm(asm)) = body.callee(call).and_then(|callee| module.const_kind(callee)) {
            let is_ptx = self.target == Target::Nvptx;
            return match is_ptx.then(|| MemoryAccess::of_call(module, body, call)).flatten() {
                Some(access) => self.note_assembly(call, &access),
                // Reading a register such as `%laneid`.
                None if is_ptx && only_moves(&module.text(asm.text)) => self.event(call, Event::UnknownQuery),
                None => self.event(call, Event::Opaque(Opacity::Assembly)),
            };
        }
        let Some(callee) = module.called_function(body, call) else {
            return self.event(call, Event::Opaque(Opacity::IndirectCall));
        };
        let arguments = body.arguments(call);
        match (Builtin::of(module, callee), module.intrinsic(callee)) {
            (Some(builtin), _) => self.note_builtin(call, callee, builtin),
            (_, Some(intrinsic @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))) => {
                let is_volatile = module.as_u64(arguments[3]) != Some(0);
                let form = if intrinsic == Intrinsic::Memcpy && !is_volatile { Form::Copy } else { Form::Other };
                if intrinsic != Intrinsic::Memset {
                    self.site(call, 1, ModRef::Read, Extent::Counted(arguments[2]), form);
                }
                self.site(call, 0, ModRef::Write, Extent::Counted(arguments[2]), form);
            }
            (_, Some(Intrinsic::StackSave | Intrinsic::StackRestore)) => {}
            _ if self.is_self_contained(callee) => self.touch_arguments(call),
            _ => self.note_unknown_call(call, callee),
        }
    }

    fn note_builtin(&mut self, call: Inst, callee: Func, builtin: Builtin) {
        let event = match builtin {
            // The search for queries has told which of these are understood.
            Builtin::Query(..) | Builtin::Record(_) => return,
            Builtin::Barrier => Event::Barrier,
            Builtin::Fence => Event::Synchronisation,
            Builtin::Collective if Builtin::stays_in_sub_group(self.module, callee) => Event::SubGroupCollective,
            Builtin::Collective => Event::Collective,
            Builtin::SubGroupQuery => Event::SubGroupQuery,
            _ => Event::UnknownQuery,
        };
        self.event(call, event);
        self.touch_arguments(call);
    }

    fn note_unknown_call(&mut self, call: Inst, callee: Func) {
        let Self { module, body, .. } = *self;
        let name = module.global_text(callee).into_owned();
        if module.is_defined(callee) {
            return self.event(call, Event::Opaque(Opacity::NotInlined(name)));
        } else if module.call_has(body, call, AttrKind::NoReturn) || name == "llvm.nvvm.exit" {
            return self.event(call, Event::Opaque(Opacity::Exit(name)));
        }
        self.event(call, Event::UnknownQuery);
        if module.call_has(body, call, AttrKind::Convergent) {
            self.event(call, Event::Collective);
        }
        let access = module.memory_access(body, call);
        if access != ModRef::None {
            self.site_without_pointer(call, access, Form::Incoherent);
        }
        if access.writes() {
            self.event(call, Event::MayExit);
        }
    }

    fn note_library_call(&mut self, call: Inst, library: Library) {
        let arguments = self.body.arguments(call);
        match library {
            Library::Pure | Library::Integer(..) => {}
            Library::VectorLoad(layout) => {
                self.site(
                    call,
                    1,
                    ModRef::Read,
                    self.vector_extent(call.into(), arguments[0], layout),
                    Form::Vector(layout),
                );
            }
            Library::VectorStore(layout) => {
                self.site(
                    call,
                    2,
                    ModRef::Write,
                    self.vector_extent(arguments[0], arguments[1], layout),
                    Form::Vector(layout),
                );
            }
            Library::CachedLoad => self.site(call, 0, ModRef::Read, self.extent_of(call), Form::CachedLoad),
            Library::ImageRead => self.site(call, 0, ModRef::Read, Extent::Unknown, Form::Incoherent),
            Library::ImageWrite => self.site(call, 0, ModRef::Write, Extent::Unknown, Form::Incoherent),
            Library::Print => {
                self.site_without_pointer(call, ModRef::ReadWrite, Form::Print);
                self.event(call, Event::Synchronisation);
            }
            Library::Trap => self.event(call, Event::Trap),
            Library::Atomic => {
                self.event(call, Event::Synchronisation);
                // One that returns a truth value or nothing does not show its width, and may have a second pointer.
                match self.extent_of(call) {
                    extent @ Extent::Fixed { size: 2.., .. } => {
                        self.site(call, 0, ModRef::ReadWrite, extent, Form::Other)
                    }
                    _ => self.touch_arguments(call),
                }
            }
            _ => self.touch_arguments(call),
        }
    }

    fn vector_extent(&self, data: Value, index: Value, layout: VectorLayout) -> Extent {
        let ty = self.module.type_of(self.body, data);
        let lanes = self.module.member_count(ty).unwrap_or(1);
        let lane =
            if layout == VectorLayout::Packed { self.module.store_size(self.module.scalar_type(ty)) } else { Some(2) };
        let stepped = if lanes == 3 && layout == VectorLayout::AlignedHalves { 4 } else { lanes };
        lane.map_or(Extent::Unknown, |lane| Extent::Indexed { index, stride: stepped * lane, size: lanes * lane })
    }

    fn note_assembly(&mut self, call: Inst, access: &MemoryAccess) {
        let kind = if access.direction == Direction::Load { ModRef::Read } else { ModRef::Write };
        let extent = Extent::Fixed { offset: access.offset, size: access.bytes() };
        let has_pointer =
            self.module.is_pointer(self.module.type_of(self.body, self.body.operand(call, access.address)));
        let form = match access.space {
            StateSpace::Generic | StateSpace::Global if access.semantics == Semantics::Weak && has_pointer => {
                Form::Assembly
            }
            StateSpace::Generic | StateSpace::Global => Form::Incoherent,
            _ => return self.event(call, Event::Opaque(Opacity::Assembly)),
        };
        if access.semantics != Semantics::Weak {
            self.event(call, Event::Synchronisation);
        }
        self.site(call, access.address, kind, extent, form);
    }

    /// Whether `func` and all that it calls only compute, and touch only their own stack, constants and arguments.
    fn is_self_contained(&mut self, func: Func) -> bool {
        let Self { module, target, .. } = *self;
        let is_quiet = |func: Func| {
            let Some(body) = module.body(func).filter(|_| !module[func].symbol.linkage.is_interposable()) else {
                return matches!(Library::of(module, target, func), Some(Library::Pure | Library::Integer(..)));
            };
            let origins = Origins::new(module, target, body, &Flow::new(body));
            let is_own = |&operand: &Value| {
                let is_pointer =
                    module.is_pointer(module.type_of(body, operand)) && module.function_under_casts(operand).is_none();
                let is_own =
                    |origin| matches!(origin, Origin::Input(_) | Origin::Private | Origin::ReadOnly | Origin::Null);
                !is_pointer || origins.of(module, body, operand).into_iter().all(is_own)
            };
            let queries = QuerySites::of(module, body);
            let is_known = |inst: Inst| match body[inst].op {
                Op::Call(_) => {
                    module.called_function(body, inst).is_some() || Library::called_by(module, body, inst).is_some()
                }
                Op::Load(_) | Op::Store(_) => module.is_simple_access(body, inst),
                op => op.is_terminator() || !module.has_effects(body, inst),
            };
            let mut insts = body.insts().filter(|&inst| !body[inst].op.is_debug());
            queries.sites.is_empty()
                && queries.unclear.is_empty()
                && insts.all(|inst| is_known(inst) && body.operands(inst).iter().all(is_own))
        };
        if !module.is_defined(func) {
            return false;
        }
        let is_hint = |func| {
            matches!(
                module.intrinsic(func),
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Assume)
            )
        };
        let known = &mut self.self_contained;
        crate::reach::reachable(module, func)
            .into_iter()
            .all(|func| is_hint(func) || *known.entry(func).or_insert_with(|| is_quiet(func)))
    }

    /// Notes the variables that `inst` mentions, and the addresses that it uses other than at its sites.
    fn note_operands(&mut self, inst: Inst, first_site: usize) {
        let Self { module, body, .. } = *self;
        let operands = body.operands(inst);
        for (position, &operand) in operands.iter().enumerate() {
            let mut pending: Vec<_> = operand.as_const().into_iter().collect();
            while let Some(constant) = pending.pop() {
                pending.extend(module.constant(constant).kind.operands());
                constant.as_global().into_iter().for_each(|global| self.note_variable(global));
            }
            if !operand.is_local() || !module.is_pointer(module.type_of(body, operand)) {
                continue;
            }
            let origins = self.origins.of(module, body, operand);
            let is_harmless = match body[inst].op {
                Op::ICmp(_) => {
                    let other = self.origins.of(module, body, operands[1 - position]);
                    origins.len() == 1 && (other == origins || other[..] == [Origin::Null])
                }
                _ => derived_from(body, inst).is_some() && module.is_pointer(body[inst].ty),
            };
            if !is_harmless
                && !self.effects.sites[first_site..]
                    .iter()
                    .any(|site| site.operand == position && site.pointer.is_some())
            {
                let inputs = origins
                    .into_iter()
                    .filter_map(|origin| if let Origin::Input(input) = origin { Some(input) } else { None });
                self.effects.observed.extend(inputs);
            }
        }
    }

    fn note_variable(&mut self, global: Global) {
        let list = match self.module[global].address_space() {
            _ if self.module[global].as_variable().is_none() => return,
            Target::LOCAL_SPACE => &mut self.effects.local_variables,
            space if space == self.target.constant_space() => &mut self.effects.constant_variables,
            _ => return,
        };
        list.extend((!list.contains(&global)).then_some(global));
    }
}

/// SPIR-V has variables for what OpenCL C asks with calls such as `get_sub_group_id()`.
fn loads_sub_group_query(module: &Module, body: &Body, inst: Inst) -> bool {
    let variable = matches!(body[inst].op, Op::Load(_)).then(|| body.operand(inst, 0).as_global()).flatten();
    variable.is_some_and(|variable| SubGroupQuery::from_name(module.global_name(variable)).is_some())
}

fn only_moves(ptx: &str) -> bool {
    ptx.split(';').map(str::trim).all(|statement| statement.is_empty() || statement.starts_with("mov."))
}
