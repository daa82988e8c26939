//! The module's globals: their order, their names, and the lending of function bodies.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::sync::Mutex;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Module;
use crate::arena::Arena;
use crate::body::{Body, ParamData};
use crate::constant::{ConstData, ConstKind};
use crate::conv::CallingConv;
use crate::global::{Function, GlobalData, GlobalKind};
use crate::handle::{AttrList, Func, Global, Handle, Name, Node, Type};
use crate::intern::lock;
use crate::intrinsic::Intrinsic;
use crate::types::Signature;

#[derive(Clone)]
struct Entry {
    data: GlobalData,
    address: ConstData,
    intrinsic: Option<Intrinsic>,
    /// Holds while the body is lent out, too.
    has_body: bool,
    removed: bool,
    /// Where `order` lists it. Moving it lists it again, which leaves the earlier place stale.
    rank: usize,
}

#[derive(Default)]
pub(super) struct GlobalTable {
    entries: Arena<Entry>,
    order: Vec<Global>,
    by_name: FxHashMap<Name, Global>,
    /// Declarations made through `&Module`. They come after all of `order`, and join it at the next chance.
    recent: Mutex<IndexMap<Name, Global, FxBuildHasher>>,
    /// The number that the last clash of names was given.
    last_suffix: u64,
}

impl Clone for GlobalTable {
    fn clone(&self) -> Self {
        let recent = Mutex::new(lock(&self.recent).clone());
        let entries = self.entries.clone();
        Self { entries, order: self.order.clone(), by_name: self.by_name.clone(), recent, ..*self }
    }
}

impl GlobalTable {
    #[inline]
    fn entry(&self, global: Global) -> &Entry {
        self.entries.get(global.index())
    }

    fn entry_mut(&mut self, global: Global) -> &mut Entry {
        self.entries.get_mut(global.index())
    }

    #[inline]
    pub(super) fn address(&self, global: Global) -> &ConstData {
        &self.entry(global).address
    }

    fn list_last(&mut self, global: Global) {
        self.entry_mut(global).rank = self.order.len();
        self.order.push(global);
    }

    fn settle_recent(&mut self) {
        let recent = std::mem::take(&mut *lock(&self.recent));
        for (name, global) in recent {
            self.by_name.insert(name, global);
            self.list_last(global);
        }
    }
}

impl Module {
    /// Every global, in the order in which they were added.
    pub fn globals(&self) -> impl Iterator<Item = Global> + '_ {
        let table = &self.globals;
        let is_current = |&(rank, global): &(usize, Global)| table.entry(global).rank == rank;
        let recent: Vec<Global> = lock(&table.recent).values().copied().collect();
        table.order.iter().copied().enumerate().filter(is_current).map(|(_, global)| global).chain(recent)
    }

    /// Every function, declarations included.
    pub fn functions(&self) -> impl Iterator<Item = Func> + '_ {
        self.globals().filter_map(|global| self.as_func(global))
    }

    /// Every function that has a body, with that body.
    pub fn bodies(&self) -> impl Iterator<Item = (Func, &Body)> {
        self.functions().filter_map(|func| Some((func, self.body(func)?)))
    }

    /// One more than the index of any global so far.
    pub fn global_bound(&self) -> usize {
        self.globals.entries.len()
    }

    /// A key that sorts globals into the order of [`Module::globals`].
    pub(crate) fn global_rank(&self, global: Global) -> (usize, Option<usize>) {
        let recent = self[global].name.and_then(|name| lock(&self.globals.recent).get_index_of(&name));
        (self.globals.entry(global).rank, recent)
    }

    /// The global of this name.
    #[inline]
    pub fn global_named(&self, name: Name) -> Option<Global> {
        self.globals.by_name.get(&name).copied().or_else(|| lock(&self.globals.recent).get(&name).copied())
    }

    /// The global of this name, given without the `@`.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        self.global_named(self.find_name(name)?)
    }

    /// The function of this name, given without the `@`.
    pub fn find_function(&self, name: impl AsRef<[u8]>) -> Option<Func> {
        self.as_func(self.find_global(name)?)
    }

    /// `global` as a function, if it is one.
    #[inline]
    pub fn as_func(&self, global: Global) -> Option<Func> {
        self[global].as_function().map(|_| Func::from_index(global.index()))
    }

    /// The name of a global, without the `@`; empty if it has none.
    #[inline]
    pub fn global_name(&self, global: impl Into<Global>) -> &[u8] {
        self.bytes(self[global.into()].name.unwrap_or(Name::EMPTY))
    }

    /// The name of a global as text, for messages.
    pub fn global_text(&self, global: impl Into<Global>) -> Cow<'_, str> {
        String::from_utf8_lossy(self.global_name(global))
    }

    /// What only a function's header has.
    #[inline]
    pub fn function(&self, func: Func) -> &Function {
        self[func].as_function().expect("a `Func` is a function")
    }

    /// What only a function's header has, to change.
    pub fn function_mut(&mut self, func: Func) -> &mut Function {
        match &mut self[func].kind {
            GlobalKind::Function(function) => function,
            _ => unreachable!("a `Func` is a function"),
        }
    }

    /// What a function takes and returns.
    #[inline]
    pub fn signature(&self, func: Func) -> &Signature {
        self.as_signature(self[func].value_type).expect("a function has a function type")
    }

    /// The intrinsic that a function is.
    #[inline]
    pub fn intrinsic(&self, func: Func) -> Option<Intrinsic> {
        self.globals.entry(func.into()).intrinsic
    }

    /// A function's `DISubprogram`.
    pub fn subprogram(&self, func: Func) -> Option<Node> {
        self.attached(self[func].attachments, Name::DBG)
    }

    /// Whether this module defines `global`, and does not only declare it.
    #[inline]
    pub fn is_defined(&self, global: impl Into<Global>) -> bool {
        let entry = self.globals.entry(global.into());
        match &entry.data.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            GlobalKind::Function(_) => entry.has_body,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
        }
    }

    /// Whether `global` has been removed. Metadata that still mentions it holds `null` in its place.
    #[inline]
    pub fn is_removed(&self, global: impl Into<Global>) -> bool {
        self.globals.entry(global.into()).removed
    }

    fn entry_for(&self, data: GlobalData, global: Global) -> Entry {
        let ty = self.pointer_to(data.value_type, data.address_space);
        let intrinsic = data.as_function().and(data.name).and_then(|name| Intrinsic::from_name(self.bytes(name)));
        let address = ConstData { ty, kind: ConstKind::Global(global) };
        Entry { data, address, intrinsic, has_body: false, removed: false, rank: usize::MAX }
    }

    fn push_entry(&self, data: GlobalData) -> Global {
        Global::from_index(self.globals.entries.push_with(|index| self.entry_for(data, Global::from_index(index))))
    }

    /// Adds a global after all others. If its name is taken it gets a number, as in LLVM: `name.1`.
    pub fn add_global(&mut self, mut data: GlobalData) -> Global {
        self.globals.settle_recent();
        data.name = data.name.map(|name| self.free_name(name));
        let (name, global) = (data.name, self.push_entry(data));
        self.globals.by_name.extend(name.map(|name| (name, global)));
        self.globals.list_last(global);
        self.note_uncounted(global);
        global
    }

    /// Adds a function without a body after all others. If its name is taken it gets a number.
    pub fn add_function(&mut self, name: impl AsRef<[u8]>, ty: Type, conv: CallingConv, attrs: AttrList) -> Func {
        let data = self.function_data(self.name(name), ty, conv, attrs);
        Func::from_index(self.add_global(data).index())
    }

    /// The global of this name, which is first declared as such a function if there is none.
    /// One that was there keeps its own type; [`Builder::call_as`](crate::Builder::call_as) allows for that.
    pub fn declare(&self, name: impl AsRef<[u8]>, ty: Type, conv: CallingConv, attrs: AttrList) -> Global {
        let name = self.name(name);
        self.globals.by_name.get(&name).copied().unwrap_or_else(|| {
            let declare = || self.push_entry(self.function_data(name, ty, conv, attrs));
            *lock(&self.globals.recent).entry(name).or_insert_with(declare)
        })
    }

    fn function_data(&self, name: Name, ty: Type, conv: CallingConv, attrs: AttrList) -> GlobalData {
        let kind = GlobalKind::Function(Function::new(conv, attrs));
        GlobalData::new(Some(name), ty, self.data_layout.program_space(), kind)
    }

    fn free_name(&mut self, wanted: Name) -> Name {
        // PTX allows no dots in names.
        let dot: &[u8] = if self.triple.starts_with("nvptx") { b"" } else { b"." };
        let mut name = wanted;
        while self.globals.by_name.contains_key(&name) {
            self.globals.last_suffix += 1;
            name = self.name([self.bytes(wanted), dot, self.globals.last_suffix.to_string().as_bytes()].concat());
        }
        name
    }

    /// Makes `global` something else, under the same name and handle, and moves it after all others.
    pub fn redefine_global(&mut self, global: Global, data: GlobalData) {
        self.globals.settle_recent();
        self.drop_body(global);
        *self.globals.entry_mut(global) = self.entry_for(GlobalData { name: self[global].name, ..data }, global);
        self.globals.list_last(global);
    }

    fn edit_entry(&mut self, global: Global, edit: impl FnOnce(&mut GlobalData)) {
        let Entry { mut data, has_body, removed, rank, .. } = self.globals.entry(global).clone();
        edit(&mut data);
        *self.globals.entry_mut(global) = Entry { has_body, removed, rank, ..self.entry_for(data, global) };
    }

    /// Renames a global. If the name is taken it gets a number.
    pub fn rename_global(&mut self, global: impl Into<Global>, name: Option<Name>) {
        let global = global.into();
        self.forget_name(global);
        let name = name.map(|name| self.free_name(name));
        self.globals.by_name.extend(name.map(|name| (name, global)));
        self.edit_entry(global, |data| data.name = name);
    }

    /// Changes the type of what a global holds, or a function's type. Its uses are the caller's to mend.
    pub(crate) fn set_value_type(&mut self, global: impl Into<Global>, ty: Type) {
        self.edit_entry(global.into(), |data| data.value_type = ty);
    }

    /// Removes a global that only metadata still mentions.
    pub fn remove_global(&mut self, global: impl Into<Global>) {
        let global = global.into();
        self.forget_name(global);
        self.drop_body(global);
        let entry = self.globals.entry_mut(global);
        (entry.removed, entry.rank) = (true, usize::MAX);
    }

    fn forget_name(&mut self, global: Global) {
        self.globals.settle_recent();
        if let Some(name) = self[global].name.filter(|_| !self.is_removed(global)) {
            self.globals.by_name.remove(&name);
        }
    }

    fn drop_body(&mut self, global: Global) -> Option<Body> {
        self.uncount(global);
        self.globals.entry_mut(global).has_body = false;
        self.bodies.get_mut(global.index())?.take().map(|body| *body)
    }

    /// The body of a function, unless it is a declaration or the body is lent out.
    #[inline]
    pub fn body(&self, func: Func) -> Option<&Body> {
        self.bodies.get(func.index())?.as_deref()
    }

    /// The body of a function, to change without looking at the module.
    pub fn body_mut(&mut self, func: Func) -> Option<&mut Body> {
        self.uncount(func.into());
        self.bodies.get_mut(func.index())?.as_deref_mut()
    }

    /// A body with unnamed parameters for `func`, and no blocks yet.
    pub fn new_body(&self, func: Func) -> Body {
        Body::new(self.signature(func).params.iter().map(|&ty| ParamData { ty, name: None }))
    }

    /// Gives a function a body, or gives back the one that [`Module::take_body`] lent.
    pub fn set_body(&mut self, func: Func, body: Body) {
        if self.bodies.len() <= func.index() {
            self.bodies.resize_with(func.index() + 1, || None);
        }
        self.uncount(func.into());
        self.bodies[func.index()] = Some(Box::new(body));
        // A new definition is counted now, so that the first question about a loaded module is as cheap as any.
        if !std::mem::replace(&mut self.globals.entry_mut(func.into()).has_body, true) {
            self.count(func.into(), drop);
        }
    }

    /// Lends out a body, so that it can be edited beside the module. The function still counts as defined.
    pub fn take_body(&mut self, func: Func) -> Option<Body> {
        self.uncount(func.into());
        self.bodies.get_mut(func.index())?.take().map(|body| *body)
    }

    /// Makes a function a declaration, and returns the body that it had.
    pub fn remove_body(&mut self, func: Func) -> Option<Body> {
        self.drop_body(func.into())
    }

    /// Lends the body of `func` to `edit`, with the rest of the module. Returns `None` for a declaration.
    pub fn edit_body<R>(&mut self, func: Func, edit: impl FnOnce(&mut Module, &mut Body) -> R) -> Option<R> {
        let mut body = self.take_body(func)?;
        let result = edit(self, &mut body);
        self.set_body(func, body);
        Some(result)
    }

    /// Lends the bodies of `funcs` to `edit` all at once, for threads to share out. Whatever it declares is then
    /// ranked by name, so that the order does not depend on which thread came first.
    pub fn edit_bodies<R>(&mut self, funcs: &[Func], edit: impl FnOnce(&Module, &mut [(Func, Body)]) -> R) -> R {
        self.settle();
        self.resume_editing_bodies(funcs, edit)
    }

    /// Makes all that has been added so far quicker to look up.
    #[doc(hidden)]
    pub fn settle(&mut self) {
        self.globals.settle_recent();
        self.globals.entries.settle();
        self.settle_interned();
    }

    /// Goes on from [`Module::edit_bodies`]: what both declare is ranked as if one call had declared it all.
    #[doc(hidden)]
    pub fn resume_editing_bodies<R>(
        &mut self,
        funcs: &[Func],
        edit: impl FnOnce(&Module, &mut [(Func, Body)]) -> R,
    ) -> R {
        let mut lent: Vec<_> = funcs.iter().filter_map(|&func| Some((func, self.take_body(func)?))).collect();
        let result = edit(self, &mut lent);
        lock(&self.globals.recent).sort_by(|&left, _, &right, _| self.bytes(left).cmp(self.bytes(right)));
        lent.into_iter().for_each(|(func, body)| self.set_body(func, body));
        self.settle_interned();
        result
    }
}

impl<G: Into<Global>> Index<G> for Module {
    type Output = GlobalData;

    #[inline]
    fn index(&self, global: G) -> &GlobalData {
        &self.globals.entry(global.into()).data
    }
}

impl<G: Into<Global>> IndexMut<G> for Module {
    fn index_mut(&mut self, global: G) -> &mut GlobalData {
        let global = global.into();
        self.uncount(global);
        &mut self.globals.entry_mut(global).data
    }
}
