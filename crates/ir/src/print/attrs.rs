//! Attributes.

use super::printer::Printer;
use crate::attr::{Attr, AttrKind, Captures, DenormalEnv, DenormalMode, MemoryEffects, MemoryRegion, ModRef};
use crate::dialect::Feature;
use crate::handle::{AttrSet, Name};

impl Printer<'_> {
    /// The attributes of a parameter or result, each after a space.
    #[inline]
    pub(super) fn attr_set(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY && !self.attr_sets.replay(set, &mut self.out) {
            let start = self.out.len();
            self.spaced_attrs(self.in_print_order(set));
            self.attr_sets.remember(set, &self.out[start..]);
        }
    }

    /// ` #N`, for the attributes of a function, call or variable.
    pub(super) fn attr_group_ref(&mut self, set: AttrSet) {
        if let Some(number) = self.numbering.attr_groups.get_index_of(&set) {
            self.numbered(" #", number as u64, "");
        }
    }

    pub(super) fn attr_group(&mut self, number: usize, set: AttrSet) {
        self.numbered("attributes #", number as u64, " = {");
        for attr in self.in_print_order(set) {
            self.put(" ");
            match attr {
                Attr::Bytes(kind @ (AttrKind::Align | AttrKind::AlignStack), bytes) => {
                    self.numbered(&format!("{kind}="), bytes, "")
                }
                _ => self.attr(attr),
            }
        }
        self.put(" }\n");
    }

    pub(super) fn attr_comment(&mut self, set: AttrSet) {
        if self.attr_comments.replay(set, &mut self.out) {
            return;
        }
        let start = self.out.len();
        let mut attrs = self.in_print_order(set).take_while(|attr| attr.kind() != AttrKind::String).peekable();
        if attrs.peek().is_some() {
            self.put("; Function Attrs:");
            self.spaced_attrs(attrs);
            self.put("\n");
            self.attr_comments.remember(set, &self.out[start..]);
        }
    }

    /// `uwtable` had no value in LLVM 14, and so stood among the bare words; `dead_on_return` left them in LLVM 23.
    fn in_print_order(&self, set: AttrSet) -> impl Iterator<Item = Attr> + use<> {
        let mut attrs: smallvec::SmallVec<[Attr; 16]> = self.module.attrs(set).iter().collect();
        if self.module.dialect.typed_pointers && self.module.dialect.version <= 14 {
            attrs.sort_by_key(|attr| if attr.kind() == AttrKind::UwTable { AttrKind::SwiftSelf } else { attr.kind() });
        } else if self.has(Feature::SizedDeadOnReturn) {
            attrs.sort_by_key(|attr| match attr.kind() {
                AttrKind::DeadOnReturn => AttrKind::DenormalFpEnv,
                kind => kind,
            });
        }
        attrs.into_iter()
    }

    fn spaced_attrs(&mut self, attrs: impl Iterator<Item = Attr>) {
        for attr in attrs {
            self.put(" ");
            self.attr(attr);
        }
    }

    fn attr(&mut self, attr: Attr) {
        if let Attr::String(key, value) = attr {
            self.quoted("", key);
            if value != Name::EMPTY {
                self.quoted("=", value);
            }
            return;
        }
        self.put(attr.kind().keyword());
        match attr {
            Attr::Flag(_) | Attr::UwTable { sync: false } => {}
            Attr::Type(..) if !self.has(Feature::TypedAttributes) => {}
            Attr::Bytes(AttrKind::Align, bytes) => self.numbered(" ", bytes, ""),
            _ => {
                self.put("(");
                self.attr_value(attr);
                self.put(")");
            }
        }
    }

    fn attr_value(&mut self, attr: Attr) {
        let module = self.module;
        match attr {
            Attr::Flag(_) | Attr::String(..) => {}
            Attr::Type(_, ty) => self.ty(ty),
            Attr::Bytes(_, bytes) => self.numbered("", bytes, ""),
            Attr::UwTable { .. } => self.put("sync"),
            Attr::AllocSize(size, count) => {
                self.separated(",", [size].into_iter().chain(count), |p, n| p.numbered("", n, ""))
            }
            Attr::VScaleRange(least, most) => self.separated(",", [least, most], |p, n| p.numbered("", n, "")),
            Attr::AllocKind(bits) => {
                let words = Attr::ALLOC_KINDS.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1);
                self.put("\"");
                self.separated(",", words, |p, (word, _)| p.put(word));
                self.put("\"");
            }
            Attr::NoFpClass(mut rest) => {
                let taken = |&(_, bits): &(&str, u16)| (rest & bits == bits).then(|| rest &= !bits).is_some();
                self.separated(" ", Attr::FLOAT_CLASSES.into_iter().filter(taken), |p, (word, _)| p.put(word));
            }
            Attr::DenormalFpEnv(env) => self.denormal_env(env),
            Attr::Memory(effects) => self.memory_effects(effects),
            Attr::Captures { other, result } => {
                if !other.is_empty() || other == result {
                    self.captures(other);
                }
                if other != result {
                    self.put(if other.is_empty() { "ret: " } else { ", ret: " });
                    self.captures(result);
                }
            }
            Attr::Range(start, end) => {
                self.ty(module.const_type(start));
                self.put(" ");
                self.list([start, end].into_iter().filter_map(|bound| module.as_int(bound)), |p, bound| {
                    bound.write_signed(&mut p.out)
                });
            }
            Attr::Initializes(bounds) => {
                let range = |at: u64| module.const_member(bounds, 2 * at).zip(module.const_member(bounds, 2 * at + 1));
                self.list((0..).map_while(range), |p, (start, end)| {
                    p.put("(");
                    p.list([start, end], Self::constant);
                    p.put(")");
                });
            }
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let usual = effects.on(MemoryRegion::Other);
        let default = (usual != ModRef::None || effects == MemoryEffects::NONE).then_some(MemoryRegion::Other);
        let joins_targets = self.has(Feature::AllTargetMemory)
            && effects.on(MemoryRegion::Target0) == effects.on(MemoryRegion::Target1);
        let is_listed =
            |&region: &_| effects.on(region) != usual && !(joins_targets && region == MemoryRegion::Target1);
        let exceptions = MemoryRegion::ALL.iter().copied().filter(is_listed);
        self.list(default.into_iter().chain(exceptions), |p, region| {
            if region != MemoryRegion::Other {
                p.put(if joins_targets && region == MemoryRegion::Target0 { "target_mem" } else { region.keyword() });
                p.put(": ");
            }
            p.put(effects.on(region).keyword());
        });
    }

    fn denormal_env(&mut self, env: DenormalEnv) {
        let default = (env.default != DenormalMode::default() || env.float == env.default).then_some(("", env.default));
        let float = (env.float != env.default).then_some(("float: ", env.float));
        self.list(default.into_iter().chain(float), |p, (label, mode)| {
            p.put(label);
            p.put(mode.output.keyword());
            if mode.input != mode.output {
                p.put("|");
                p.put(mode.input.keyword());
            }
        });
    }

    fn captures(&mut self, captures: Captures) {
        let strongest =
            |choices: [(Captures, &'static str); 2]| choices.into_iter().find(|choice| captures.contains(choice.0));
        let address = strongest([(Captures::ADDRESS, "address"), (Captures::ADDRESS_IS_NULL, "address_is_null")]);
        let provenance =
            strongest([(Captures::PROVENANCE, "provenance"), (Captures::READ_PROVENANCE, "read_provenance")]);
        self.put(if captures.is_empty() { "none" } else { "" });
        self.list(address.into_iter().chain(provenance), |p, (_, word)| p.put(word));
    }
}
