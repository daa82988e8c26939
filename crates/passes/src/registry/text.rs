//! The syntax of pipeline text: `a,b<options>,function(c,d)`.

/// How deep parentheses and aliases may nest.
pub(super) const NESTING_LIMIT: usize = 64;

/// Why text is not a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PipelineError {
    #[error("expected {expected} at column {column} of the pipeline")]
    Syntax { expected: &'static str, column: usize },
    #[error("the pipeline nests more than {NESTING_LIMIT} deep")]
    TooDeep,
    #[error("there is no pass `{name}`{}", suggest(nearest))]
    UnknownPass { name: String, nearest: Option<String> },
    #[error("`{pass}` has no option `{option}`{}", suggest(nearest))]
    UnknownOption { pass: String, option: String, nearest: Option<String> },
    #[error("option `{option}` of `{pass}` {problem}")]
    BadOption { pass: String, option: String, problem: String },
    #[error("`{pass}` is a {level} pass, and cannot run inside `{within}(...)`")]
    WrongLevel { pass: String, level: &'static str, within: &'static str },
    #[error("`{pass}` holds no other passes; only `module`, `cgscc` and `function` do")]
    NotAGroup { pass: String },
}

fn suggest(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// One entry of a list.
pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    /// What stands between `<` and `>`.
    pub(super) options: &'a str,
    /// What stands between `(` and `)`.
    pub(super) inner: Option<Vec<Element<'a>>>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Element<'_>>, PipelineError> {
    let mut reader = Reader { text, rest: text.trim_start() };
    let elements = reader.list(0)?;
    if reader.rest.is_empty() { Ok(elements) } else { Err(reader.expected("`,`")) }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn list(&mut self, depth: usize) -> Result<Vec<Element<'a>>, PipelineError> {
        if depth > NESTING_LIMIT {
            return Err(PipelineError::TooDeep);
        }
        if self.rest.is_empty() || self.rest.starts_with(')') {
            return Ok(Vec::new());
        }
        let mut elements = vec![self.element(depth)?];
        while self.eat(',') {
            elements.push(self.element(depth)?);
        }
        Ok(elements)
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>, PipelineError> {
        let name = self.take_until(|next| next.is_whitespace() || ",<>()".contains(next));
        if name.is_empty() {
            return Err(self.expected("the name of a pass"));
        }
        let mut element = Element { name, options: "", inner: None };
        if self.eat('<') {
            element.options = self.take_until(|next| next == '>');
            self.expect('>', "`>`")?;
        }
        if self.eat('(') {
            element.inner = Some(self.list(depth + 1)?);
            self.expect(')', "`,` or `)`")?;
        }
        Ok(element)
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, mark: char, expected: &'static str) -> Result<(), PipelineError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(expected)) }
    }

    fn expected(&self, expected: &'static str) -> PipelineError {
        PipelineError::Syntax { expected, column: self.text[..self.text.len() - self.rest.len()].chars().count() + 1 }
    }
}
