//! The options of one pass in pipeline text: `<key=value;flag;no-flag>`.

use std::fmt::Display;
use std::str::FromStr;

use super::text::PipelineError;

/// The options that pipeline text gives a pass. Any that its constructor does not ask for is an error.
#[derive(Debug)]
pub struct PassOptions<'a> {
    pass: &'a str,
    /// Those not asked for yet.
    given: Vec<(&'a str, Option<&'a str>)>,
    known: Vec<String>,
}

impl<'a> PassOptions<'a> {
    pub(super) fn new(pass: &'a str, text: &'a str) -> Self {
        let options = text.split(';').map(str::trim).filter(|option| !option.is_empty());
        let split = |option: &'a str| option.split_once('=').map_or((option, None), |(key, value)| (key, Some(value)));
        Self { pass, given: options.map(split).collect(), known: Vec::new() }
    }

    /// `true` for `name` and `false` for `no-name`, whichever comes last.
    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, PipelineError> {
        match self.take(&[name, &format!("no-{name}")]) {
            Some((key, Some(_))) => Err(self.invalid(key, "takes no value")),
            found => Ok(found.map(|(key, _)| key == name)),
        }
    }

    /// The value of the last `key=value`.
    pub fn value<T: FromStr<Err: Display>>(&mut self, key: &str) -> Result<Option<T>, PipelineError> {
        let Some((_, text)) = self.take(&[key]) else { return Ok(None) };
        let text = text.ok_or_else(|| self.invalid(key, format!("needs a value, as in `{key}=...`")))?;
        text.parse().map(Some).map_err(|error| self.invalid(key, format!("cannot be `{text}`: {error}")))
    }

    /// The values of every `key=value`, in order.
    pub fn values(&mut self, key: &str) -> Result<Vec<&'a str>, PipelineError> {
        self.known.push(key.to_owned());
        let values: Option<_> = self.given.extract_if(.., |(given, _)| *given == key).map(|(_, value)| value).collect();
        values.ok_or_else(|| self.invalid(key, format!("needs a value, as in `{key}=...`")))
    }

    /// An error about one option; `problem` continues the sentence "option `x` of `pass` ...".
    pub fn invalid(&self, option: &str, problem: impl Into<String>) -> PipelineError {
        PipelineError::BadOption { pass: self.pass.into(), option: option.into(), problem: problem.into() }
    }

    fn take(&mut self, keys: &[&str]) -> Option<(&'a str, Option<&'a str>)> {
        self.known.extend(keys.iter().map(|&key| key.to_owned()));
        self.given.extract_if(.., |(key, _)| keys.contains(key)).last()
    }

    /// The options that the pass has asked for.
    pub(super) fn into_known(self) -> Vec<String> {
        self.known
    }

    pub(super) fn finish(self) -> Result<(), PipelineError> {
        let Some(&(option, _)) = self.given.first() else { return Ok(()) };
        let nearest = sinter_ir::nearest(option, self.known);
        Err(PipelineError::UnknownOption { pass: self.pass.into(), option: option.into(), nearest })
    }
}
