//! Groups of attributes, each for one place, and the lists that are made of them.

use rustc_hash::FxHashMap;
use sinter_ir::{Attr, AttrSet, Const, Feature, Int, Name};

use super::encoder::Encoder;
use super::shapes;
use crate::schema::attrs::{FUNCTION_PLACE, form, number_of};
use crate::schema::codes::only;
use crate::schema::{Coded, encode_wide};
use crate::stream::to_signed;

impl Encoder<'_> {
    pub(super) fn attrs(&mut self) {
        let (mut group_ids, mut lists) = (FxHashMap::default(), Vec::new());
        self.out.enter(&shapes::ATTR_GROUPS);
        for &list in &self.survey.attr_lists.items()[1..] {
            let sets = self.module.attr_sets(list);
            let places = [(FUNCTION_PLACE, sets.function()), (0, sets.result())].into_iter();
            let mut ids = Vec::new();
            for (place, set) in places.chain((1..).zip(sets.params().iter().copied())) {
                if set != AttrSet::EMPTY {
                    let next_id = group_ids.len() as u64 + 1;
                    ids.push(*group_ids.entry((place, set)).or_insert_with(|| self.attr_group(next_id, place, set)));
                }
            }
            lists.push(ids);
        }
        self.out.leave();
        self.out.enter(&shapes::ATTR_LISTS);
        lists.iter().for_each(|ids| self.out.record(only::ATTR_LIST, ids));
        self.out.leave();
    }

    fn attr_group(&mut self, id: u64, place: u64, set: AttrSet) -> u64 {
        self.fields.extend([id, place]);
        self.module.attrs(set).iter().for_each(|attr| self.attr(attr));
        self.emit(only::ATTR_GROUP);
        id
    }

    fn attr(&mut self, attr: Attr) {
        let module = self.module;
        let int = |bound: Const| module.as_int(bound).expect("a range has integers as its bounds");
        match attr {
            Attr::String(key, value) => {
                self.push(if value == Name::EMPTY { form::KEY } else { form::KEY_AND_VALUE });
                for text in [Some(key), Some(value).filter(|&value| value != Name::EMPTY)].into_iter().flatten() {
                    self.push_text(module.bytes(text));
                    self.push(0u64);
                }
            }
            Attr::Type(kind, ty) if module.dialect.has(Feature::TypedAttributes) => {
                self.fields.extend([form::TYPE, kind.code()]);
                self.push_type(ty);
            }
            Attr::Range(low, high) => {
                self.fields.extend([form::RANGE, attr.kind().code(), int(low).width().into()]);
                self.push_range(int(low), int(high));
            }
            Attr::Initializes(list) => {
                let bounds: Vec<Const> = (0..).map_while(|index| module.const_member(list, index)).collect();
                self.fields.extend([form::RANGES, attr.kind().code(), bounds.len() as u64 / 2, u64::BITS.into()]);
                bounds.chunks_exact(2).for_each(|pair| self.push_range(int(pair[0]), int(pair[1])));
            }
            _ => match number_of(attr, module.dialect) {
                Some(number) => self.fields.extend([form::NUMBER, attr.kind().code(), number]),
                None => self.fields.extend([form::FLAG, attr.kind().code()]),
            },
        }
    }

    pub(super) fn push_range(&mut self, low: &Int, high: &Int) {
        match low.to_i64().zip(high.to_i64()) {
            Some((start, end)) if low.width() <= 64 => self.fields.extend([start, end].map(to_signed)),
            _ => {
                let (low, high) = (encode_wide(low), encode_wide(high));
                self.push(low.len() as u64 | (high.len() as u64) << 32);
                self.fields.extend(low.into_iter().chain(high));
            }
        }
    }
}
