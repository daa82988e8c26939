//! Groups of attributes, each for one place, and the lists that are made of them.

use sinter_ir::{Attr, AttrKind, AttrList, AttrSet, Const, Int, MAX_INT_WIDTH, Module, Name, Type};

use super::decoder::{Tables, look_up, missing, name};
use super::entries::{AttrTable, Group, List};
use crate::error::{Decoded, Fault};
use crate::schema::attrs::{FUNCTION_PLACE, POINTEE, decode_number, form, has_type};
use crate::schema::codes::{block, only};
use crate::schema::{Coded, decode_wide};
use crate::stream::{Fields, Span, from_signed};

impl Tables<'_> {
    pub(super) fn read_attrs(&mut self, module: &Module, span: Span) -> Decoded<()> {
        let mut table = std::mem::take(&mut self.attrs);
        self.enter(span).records(|code, mut fields| {
            match (span.id, code) {
                (block::ATTR_GROUPS, only::ATTR_GROUP) => {
                    table.groups.insert(fields.next()?, self.group(module, fields)?);
                }
                (block::ATTR_LISTS, only::ATTR_LIST) => table.lists.push(self.list(module, &table, fields)?),
                _ => return Err(Fault::unknown("record of attributes", code)),
            }
            Ok(())
        })?;
        self.attrs = table;
        Ok(())
    }

    /// The attributes with this id, for parameters or arguments of these types.
    #[inline]
    pub(super) fn attr_list(&self, module: &Module, id: u64, types: impl Iterator<Item = Type>) -> Decoded<AttrList> {
        let Some(index) = id.checked_sub(1) else { return Ok(AttrList::EMPTY) };
        let List { list, lacks_types } = look_up(&self.attrs.lists, index, "list of attributes")?;
        if lacks_types { self.with_pointees(module, list, types) } else { Ok(list) }
    }

    #[cold]
    fn with_pointees(
        &self,
        module: &Module,
        list: AttrList,
        mut types: impl Iterator<Item = Type>,
    ) -> Decoded<AttrList> {
        let sets = module.attr_sets(list);
        let mut params = Vec::new();
        for &set in sets.params() {
            let pointee = types.next().and_then(|ty| module.pointee(ty));
            let fill = |attr| match attr {
                Attr::Type(kind, POINTEE) => pointee.map(|ty| Attr::Type(kind, ty)),
                other => Some(other),
            };
            self.budget.spend(1 + module.attrs(set).iter().len() as u64)?;
            let attrs: Option<Vec<Attr>> = module.attrs(set).iter().map(fill).collect();
            params.push(module.attr_set(attrs.ok_or("an attribute without a type needs a typed pointer")?));
        }
        Ok(module.attr_list(sets.function(), sets.result(), &params))
    }

    fn list(&self, module: &Module, table: &AttrTable, ids: Fields<'_>) -> Decoded<List> {
        // The function, the result, and the parameters.
        let (mut sets, mut lacks_types) = (vec![AttrSet::EMPTY; 2], false);
        for &id in ids.0 {
            let group = table.groups.get(&id).ok_or_else(|| missing("group of attributes", id))?;
            let position = if group.place == FUNCTION_PLACE { 0 } else { group.place + 1 };
            if position >= sets.len() as u64 {
                self.budget.spend(position + 1 - sets.len() as u64)?;
                sets.resize(position as usize + 1, AttrSet::EMPTY);
            }
            if std::mem::replace(&mut sets[position as usize], group.set) != AttrSet::EMPTY {
                return Err("this list has two groups of attributes for one place".into());
            }
            lacks_types |= group.lacks_types;
        }
        Ok(List { list: module.attr_list(sets[0], sets[1], &sets[2..]), lacks_types })
    }

    fn group(&self, module: &Module, mut fields: Fields<'_>) -> Decoded<Group> {
        let (place, mut attrs) = (fields.next_u32()?.into(), Vec::new());
        while let Some(form) = fields.optional() {
            attrs.extend(self.attr(module, form, &mut fields)?);
        }
        let lacks_types = attrs.iter().any(|attr| matches!(attr, Attr::Type(_, POINTEE)));
        Ok(Group { place, set: module.attr_set(attrs), lacks_types })
    }

    fn attr(&self, module: &Module, form: u64, fields: &mut Fields<'_>) -> Decoded<Option<Attr>> {
        if let form::KEY | form::KEY_AND_VALUE = form {
            let key = name(module, fields.until_nul()?);
            let value = if form == form::KEY { Name::EMPTY } else { name(module, fields.until_nul()?) };
            return Ok(Some(Attr::String(key, value)));
        }
        Ok(Some(match (form, AttrKind::decode(fields.next()?)?) {
            (form::FLAG, kind) if kind.is_flag() => Attr::Flag(kind),
            (form::FLAG, AttrKind::UwTable) => Attr::UwTable { sync: false },
            (form::FLAG | form::NO_TYPE, kind) if has_type(kind) => Attr::Type(kind, POINTEE),
            (form::TYPE, kind) if has_type(kind) => Attr::Type(kind, self.ty(fields.next()?)?),
            (form::NUMBER, kind) => return decode_number(kind, fields.next()?, module.dialect),
            (form::RANGE, AttrKind::Range) => {
                let width = fields.next_u32()?;
                let [low, high] = self.range(width, fields)?.map(|bound| module.const_wide(bound));
                Attr::Range(low, high)
            }
            (form::RANGES, AttrKind::Initializes) => {
                let (count, _width, mut bounds) = (fields.next()?, fields.next()?, Vec::<Const>::new());
                for _ in 0..count {
                    bounds.extend(self.range(u64::BITS, fields)?.map(|bound| module.const_wide(bound)));
                }
                Attr::Initializes(module.const_aggregate(module.array_type(Type::I64, bounds.len() as u64), &bounds))
            }
            (_, kind) => return Err(format!("`{kind}` cannot have this kind of value").into()),
        }))
    }

    /// The two bounds of a range of integers of this width.
    pub(super) fn range(&self, width: u32, fields: &mut Fields<'_>) -> Decoded<[Int; 2]> {
        match width {
            1..=64 => Ok([fields.next()?, fields.next()?].map(|bound| Int::from_i64(width, from_signed(bound)))),
            65..=MAX_INT_WIDTH => {
                self.budget.spend((width / 4).into())?;
                let counts = fields.next()?;
                Ok([fields.take(counts & u64::from(u32::MAX))?, fields.take(counts >> 32)?]
                    .map(|words| decode_wide(width, words.0)))
            }
            _ => Err("this range has an impossible width".into()),
        }
    }
}
