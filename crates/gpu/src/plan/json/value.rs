//! JSON values, decoded one level at a time.
//!
//! `serde_json::Value` would forget two things that a plan needs: keys that are given twice, and how a number was
//! spelled (`-0` is an integer, and so a positive zero, while `-0.0` is negative).

use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::plan::{Fault, PlanError};

/// Well-formed JSON, and the key under which it was found.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    raw: &'a RawValue,
    key: Option<&'static str>,
}

impl<'a> Value<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, PlanError> {
        let raw = serde_json::from_str(text).map_err(|error| {
            let (line, column, full) = (error.line(), error.column(), error.to_string());
            let message = full.trim_end_matches(&format!(" at line {line} column {column}")).to_owned();
            PlanError::Syntax { line, column: column.max(1), message }
        })?;
        Ok(Self { raw, key: None })
    }

    pub(super) fn text(self) -> &'a str {
        self.raw.get()
    }

    pub(super) fn unexpected(self, expected: &'static str) -> Fault {
        let found = match self.text() {
            text if text.starts_with('{') => "an object".to_owned(),
            text if text.starts_with('[') => "a list".to_owned(),
            text => format!("`{text:.60}`"),
        };
        Fault::WrongValue { key: self.key, expected, found }
    }

    fn decode<T: Deserialize<'a>>(self, expected: &'static str) -> Result<T, Fault> {
        serde_json::from_str(self.text()).map_err(|_| self.unexpected(expected))
    }

    pub(super) fn string(self) -> Result<String, Fault> {
        self.decode("a string")
    }

    pub(super) fn flag(self) -> Result<bool, Fault> {
        self.decode("`true` or `false`")
    }

    pub(super) fn unsigned(self) -> Result<u64, Fault> {
        self.decode("an integer from 0 to 2^64 - 1")
    }

    pub(super) fn list(self) -> Result<impl Iterator<Item = Self>, Fault> {
        Ok(self.decode::<Vec<_>>("a list")?.into_iter().map(move |raw| Self { raw, ..self }))
    }

    /// The members of an object whose keys are free.
    pub(super) fn members(self) -> Result<IndexMap<String, Self>, Fault> {
        let mut members = IndexMap::new();
        for (key, raw) in self.decode::<Members<'a>>("an object")?.0 {
            if members.contains_key(&key) {
                return Err(Fault::DuplicateKey { key });
            }
            members.insert(key, Self { raw, key: None });
        }
        Ok(members)
    }

    /// The members of an object that may have only the given keys.
    pub(super) fn record(self, keys: &[&'static str]) -> Result<Record<'a>, Fault> {
        let field = |(key, value): (String, Self)| {
            let key = keys[choose("key", key, keys)?];
            Ok((key, Self { key: Some(key), ..value }))
        };
        self.members()?.into_iter().map(field).collect::<Result<_, _>>().map(Record)
    }
}

/// Finds a word among those that are valid.
pub(super) fn choose(what: &'static str, word: String, valid: &[&'static str]) -> Result<usize, Fault> {
    let position = valid.iter().position(|&candidate| candidate == word);
    position.ok_or_else(|| {
        let nearest = sinter_ir::nearest(&word, valid.iter().copied());
        Fault::UnknownWord { what, word, nearest, valid: valid.to_vec() }
    })
}

/// An object whose keys are known and distinct.
pub(super) struct Record<'a>(Vec<(&'static str, Value<'a>)>);

impl<'a> Record<'a> {
    pub(super) fn fields(&self) -> impl Iterator<Item = (&'static str, Value<'a>)> {
        self.0.iter().copied()
    }

    pub(super) fn get(&self, key: &str) -> Option<Value<'a>> {
        self.fields().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    pub(super) fn require(&self, key: &'static str) -> Result<Value<'a>, Fault> {
        self.get(key).ok_or(Fault::MissingKey { key })
    }

    /// A number that is zero when it is left out.
    pub(super) fn count(&self, key: &str) -> Result<u64, Fault> {
        self.get(key).map_or(Ok(0), Value::unsigned)
    }

    /// A flag that is false when it is left out.
    pub(super) fn flag(&self, key: &str) -> Result<bool, Fault> {
        self.get(key).map_or(Ok(false), Value::flag)
    }
}

/// An object as it was written, duplicates included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
