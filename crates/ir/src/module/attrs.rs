//! Making, reading and editing sets and lists of attributes.

use smallvec::SmallVec;

use super::Module;
use crate::attr::{
    Attr, AttrKind, AttrListData, AttrSetData, Captures, DenormalEnv, DenormalMode, MemoryEffects, MemoryRegion, ModRef,
};
use crate::handle::{AttrList, AttrSet, Handle};

impl Module {
    /// The attributes in `set`.
    #[inline]
    pub fn attrs(&self, set: AttrSet) -> &AttrSetData {
        self.attr_sets.get(set.index())
    }

    /// The sets in `list`.
    #[inline]
    pub fn attr_sets(&self, list: AttrList) -> &AttrListData {
        self.attr_lists.get(list.index())
    }

    /// The attributes that `list` gives a function or call as a whole.
    #[inline]
    pub fn function_attrs(&self, list: AttrList) -> &AttrSetData {
        self.attrs(self.attr_sets(list).function)
    }

    /// The attributes that `list` gives one parameter.
    #[inline]
    pub fn param_attrs(&self, list: AttrList, position: usize) -> &AttrSetData {
        self.attrs(self.attr_sets(list).param(position))
    }

    /// Interns a set. Of two attributes of one kind or key, the later wins.
    pub fn attr_set(&self, attrs: impl IntoIterator<Item = Attr>) -> AttrSet {
        let key = |attr: &Attr| match *attr {
            Attr::String(key, _) => (AttrKind::String, self.bytes(key)),
            other => (other.kind(), &[][..]),
        };
        let mut attrs: SmallVec<[Attr; 16]> = attrs.into_iter().collect();
        attrs.reverse();
        attrs.sort_by_key(key);
        attrs.dedup_by_key(|attr| key(attr));
        let make = |attrs: &[Attr]| AttrSetData {
            attrs: attrs.into(),
            kinds: attrs.iter().fold(0, |kinds, attr| kinds | 1 << attr.kind() as u8),
        };
        AttrSet::from_index(self.attr_sets.intern(&attrs[..], |known, attrs| *known.attrs == **attrs, make))
    }

    /// Interns a list.
    pub fn attr_list(&self, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> AttrList {
        let used = params.iter().rposition(|&set| set != AttrSet::EMPTY).map_or(0, |last| last + 1);
        AttrList::from_index(self.attr_lists.intern(
            (function, result, &params[..used]),
            |known, key| (known.function, known.result, &*known.params) == *key,
            |(function, result, params)| AttrListData { function, result, params: params.into() },
        ))
    }

    /// A list with these attributes on the function or call as a whole, and no others.
    pub fn function_attr_list(&self, attrs: impl IntoIterator<Item = Attr>) -> AttrList {
        self.attr_list(self.attr_set(attrs), AttrSet::EMPTY, &[])
    }

    /// `set` with `more` added.
    pub fn add_attrs(&self, set: AttrSet, more: impl IntoIterator<Item = Attr>) -> AttrSet {
        self.attr_set(self.attrs(set).iter().chain(more))
    }

    /// The attributes of `set` that `keep` accepts.
    pub fn retain_attrs(&self, set: AttrSet, mut keep: impl FnMut(Attr) -> bool) -> AttrSet {
        self.attr_set(self.attrs(set).iter().filter(|&attr| keep(attr)))
    }

    /// `list` with another set for the function or call as a whole.
    pub fn with_function_attrs(&self, list: AttrList, set: AttrSet) -> AttrList {
        let old = self.attr_sets(list);
        self.attr_list(set, old.result, &old.params)
    }

    /// `list` with another set for one parameter.
    pub fn with_param_attrs(&self, list: AttrList, position: usize, set: AttrSet) -> AttrList {
        let old = self.attr_sets(list);
        let mut params = old.params.to_vec();
        params.resize(params.len().max(position + 1), AttrSet::EMPTY);
        params[position] = set;
        self.attr_list(old.function, old.result, &params)
    }

    /// Gives `"key"="value"` to every function that has no such key.
    pub fn set_default_function_attr(&mut self, key: &str, value: &str) {
        let default = Attr::String(self.name(key), self.name(value));
        for func in self.functions().collect::<Vec<_>>() {
            let list = self.function(func).attrs;
            let attrs = self.attr_set([default].into_iter().chain(self.function_attrs(list).iter()));
            self.function_mut(func).attrs = self.with_function_attrs(list, attrs);
        }
    }

    /// The function attributes that promise `effects`, or as much of that as the dialect can say.
    pub fn memory_attrs(&self, effects: MemoryEffects) -> impl Iterator<Item = Attr> + use<> {
        let within = |regions: &[MemoryRegion]| {
            regions.iter().fold(effects, |rest, &region| rest.with(region, ModRef::None)) == MemoryEffects::NONE
        };
        let access = match (effects.reads(), effects.writes()) {
            (false, false) => Some(AttrKind::ReadNone),
            (true, false) => Some(AttrKind::ReadOnly),
            (false, true) => Some(AttrKind::WriteOnly),
            (true, true) => None,
        };
        let (arguments, inaccessible) = (MemoryRegion::Arguments, MemoryRegion::Inaccessible);
        let place = match (within(&[arguments]), within(&[inaccessible])) {
            (true, true) => None,
            (true, false) => Some(AttrKind::ArgMemOnly),
            (false, true) => Some(AttrKind::InaccessibleMemOnly),
            (false, false) => within(&[arguments, inaccessible]).then_some(AttrKind::InaccessibleMemOrArgMemOnly),
        };
        let attrs = if self.dialect.version >= AttrKind::Memory.since() {
            [(effects != MemoryEffects::UNKNOWN).then_some(Attr::Memory(effects)), None]
        } else {
            [access.map(Attr::Flag), place.map(Attr::Flag)]
        };
        attrs.into_iter().flatten()
    }

    /// What these function attributes say of denormal floats, in either spelling.
    pub fn denormal_env(&self, set: AttrSet) -> DenormalEnv {
        if let Some(Attr::DenormalFpEnv(env)) = self.attrs(set).get(AttrKind::DenormalFpEnv) {
            return env;
        }
        let [default, float] = DenormalEnv::OLD_KEYS
            .map(|key| DenormalMode::from_old_text(&self.text(self.attrs(set).string(self.find_name(key)?)?)));
        DenormalEnv { default: default.unwrap_or_default(), float: float.or(default).unwrap_or_default() }
    }

    /// The function attributes that state `env`, as the dialect spells it.
    pub fn denormal_attrs(&self, env: DenormalEnv) -> impl Iterator<Item = Attr> + use<> {
        let attrs = if self.dialect.version >= AttrKind::DenormalFpEnv.since() {
            [(env != DenormalEnv::default()).then_some(Attr::DenormalFpEnv(env)), None]
        } else {
            let [default_key, float_key] = DenormalEnv::OLD_KEYS;
            let string = |key, mode: DenormalMode| Attr::String(self.name(key), self.name(mode.old_text()));
            [
                (env.default != DenormalMode::default()).then(|| string(default_key, env.default)),
                (env.float != env.default).then(|| string(float_key, env.float)),
            ]
        };
        attrs.into_iter().flatten()
    }

    /// `nocapture` or `captures(none)`, as the dialect spells it.
    pub fn never_captured_attr(&self) -> Attr {
        if self.dialect.version >= AttrKind::Captures.since() {
            Attr::Captures { other: Captures::empty(), result: Captures::empty() }
        } else {
            Attr::Flag(AttrKind::NoCapture)
        }
    }
}
